import json
import re
import runpy

import pytest

from numseek.indexer.errors import NumseekError
from numseek.indexer.extraction import extract
from numseek.indexer.settings import Settings
from support import ROOT, shared

QUANTULUM = Settings(extractor="quantulum3")
DOCUMENTED = re.findall(
    r"\| `([^`]+)` \| `([^`]+)` \|$", (ROOT / "docs/quantities.md").read_text("utf-8"), re.MULTILINE
)


@pytest.mark.parametrize(("text", "expected"), DOCUMENTED)
def test_the_tables_in_the_docs(text, expected):
    def show(quantity):
        ends = ["" if end is None else f"{end:.12g}" for end in (quantity.low, quantity.high)]
        return f"{'..'.join(dict.fromkeys(ends))} {quantity.unit or ''}".strip()

    assert ("; ".join(map(show, extract(text))) or "nothing") == expected


def test_the_tables_in_the_docs_are_found():
    assert len(DOCUMENTED) > 40


def test_extract_gives_bounds_attributes_and_spans():
    text = "The tent has a weight of 1.9 kg and sleeps up to 3 people."
    weight, people = extract(text)
    assert (weight.low, weight.high, weight.unit, weight.kind) == (1.9, 1.9, "kilogram", "mass")
    assert "weight" in weight.attribute
    assert (people.low, people.high, people.unit) == (None, 3, "person")
    assert people.text == text[people.start : people.end] == "3 people"


@pytest.mark.parametrize("arguments", [(None,), (b"5 kg",), (5,), ("5 kg", {"locale": "de"})])
def test_wrong_types_are_refused(arguments):
    with pytest.raises(NumseekError):
        extract(*arguments)


def test_quantulum3_is_read_in_our_units():
    found = extract("It costs $40, weighs 3 lb, covers 5 square meters and runs at 10-20 km/h.", QUANTULUM)
    assert [(q.low, q.high, q.unit) for q in found] == [
        (40, 40, "USD"),
        (3, 3, "pound"),
        (5, 5, "meter ** 2"),
        (10, 20, "kilometer / hour"),
    ]


def test_the_setting_chooses_the_extractor():
    assert extract("Boeing 747") == []
    assert [q.low for q in extract("Boeing 747", QUANTULUM)] == [747]


@pytest.mark.parametrize(("name", "values", "measures"), [("newsquant", 0.93, 0.95), ("pitfalls", 1, 1)])
def test_labelled_sentences(name, values, measures):
    score_texts = runpy.run_path(str(shared("tools/score_reading.py")))["score_texts"]
    lines = shared(f"data/reading/{name}.jsonl").read_text(encoding="utf-8").splitlines()
    scores = score_texts([json.loads(line) for line in lines], extract)
    assert scores["value F1"] >= values
    assert scores["measures"] >= measures


def test_a_change_is_two_values_since_none_between_them_is_stated():
    found = [(q.low, q.high, q.attribute) for q in extract("The price was cut from $1,299 to $999.")]
    assert found == [(1299, 1299, "price previous"), (999, 999, "price")]
