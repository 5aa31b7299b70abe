"""Terms, field values and facts: what is derived from one document."""

from datetime import date, datetime

import pytest

from numseek import Document, Settings
from numseek.indexer import ingestion
from numseek.indexer.analysis import IN_FIELD, Record, analyse, passage_texts
from numseek.indexer.header import Header
from numseek.indexer.passages import split_passages
from numseek.indexer.records.values import as_number, leaves, name_key, value_key
from numseek.indexer.terms import terms


def analysed(text, **fields):
    return analyse(Document("a", text, fields), split_passages(text), Settings())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Running shoes", ["run", "shoe"]),
        ("CAFÉ cafe\u0301 ｃａｆｅ", ["cafe"] * 3),
        ("Core™ i5", ["core", "i5"]),
        ('<p class="x">tent</p><br/>pole', ["tent", "pole"]),
        ("price <5 kg> weight_kg", ["price", "5", "kg", "weight", "kg"]),
        ("\0\x1b", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_leaves_have_dotted_names_and_skip_nulls():
    fields = {"a": {"b": [1, {"c": "x"}], "d": None}, "e": [], "f": False}
    assert list(leaves(fields)) == [("a.b", 1), ("a.b.c", "x"), ("f", False)]


def test_values_share_a_key_only_where_a_file_cannot_tell_them_apart():
    groups = [
        [5, 5.0, "5", "5.0"],
        [1.5, "1.5"],
        ["1.50"],
        ["05"],
        [1, "1"],
        [True, "true"],
        [2**63 + 1, str(2**63 + 1)],
        [2**63],
        [date(2024, 3, 1), datetime(2024, 3, 1), "2024-03-01"],
        [datetime(2024, 3, 1, 9), "2024-03-01T09:00:00"],
    ]
    keys = [{value_key("field", value) for value in group} for group in groups]
    assert all(len(group) == 1 for group in keys)
    assert len(set.union(*keys)) == len(groups)
    assert name_key("Unit Price") == name_key("unit_price") != name_key("unit")
    assert value_key("a", 5) != value_key("b", 5)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("-2.5", -2.5),
        ("1970-01-02", 86400),
        (date(1970, 1, 2), 86400),
        ("1970-01-01T02:00:00+01:00", 3600),
        *((value, None) for value in ("2024-13-45", "5 kg", "nan", True, float("nan"), 10**400)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_values_place_in_a_range(value, expected):
    assert as_number(value) == expected


def test_facts_keep_their_written_unit_their_ends_and_their_place():
    text = "Weighs 2-3 lb. " + "It folds flat and packs away in the boot of a car. " * 25 + "Holds up to 90 kg."
    analysis = analysed(text, length_cm=180)
    facts = [(*fact[:3], fact.label.unit, fact.passage) for fact in analysis.facts]
    assert facts == [(2, 3, 0, "pound", 0), (90, 90, -1, "kilogram", 1), (180, 180, 0, "centimeter", IN_FIELD)]
    assert text[analysis.facts[0].start : analysis.facts[0].end] == "2-3 lb"
    assert analysis.record.cells[analysis.facts[2].cell][0] == "length_cm"


def test_short_fields_are_searchable_without_counting_twice():
    (counts,) = analysed("tent tent", brand="Fell tent", notes="ridge " * 50).term_counts
    assert counts == {"tent": 2, "fell": 1}


def test_a_title_is_embedded_with_each_passage_that_lacks_it():
    document = Document("a", "Tarn tent. Two doors.", {"Title": " Tarn tent "})
    assert passage_texts(document, [(0, 11), (11, 21)]) == ["Tarn tent. ", "Tarn tent\nTwo doors."]


def test_records_and_headers_round_trip():
    record = Record("é", "a\nb", {"n": [1, None]}, [], subject="Tarn")
    assert Record.from_stored(record.stored()) == record
    header = Header(settings=Settings(ton="long"), encoder="a/b", loadable=True, dimensions=3, extractor_version=1)
    assert Header.from_dict(header.to_dict()) == header


def test_batches_are_bounded_by_count_and_by_size():
    short, long = Document("a", "x"), Document("b", "x" * 300_000)
    assert [len(batch) for batch in ingestion.batches([short] * 600)] == [512, 88]
    assert [len(batch) for batch in ingestion.batches([long] * 5)] == [2, 2, 1]


def test_a_long_table_keeps_its_headers_in_each_passage():
    text = "| Depot | Tonnage shipped |\n|---|---|\n" + "".join(f"| Yard {n} | {n + 7} |\n" for n in range(200))
    analysis = analysed(text)
    assert len(analysis.spans) > 2
    assert all("Tonnage shipped" in passage for passage in passage_texts(analysis.record.document, analysis.spans))
    assert all(counts["tonnag"] == 1 for counts in analysis.term_counts)
