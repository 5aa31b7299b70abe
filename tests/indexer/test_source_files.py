"""JSON, whole-file formats, folders and the limits on files."""

import contextlib
import gzip
import json
import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek.indexer import limits
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.reader import Reader
from numseek.indexer.sources.source import ReadOptions
from numseek.indexer.sources.tables import json_records

RECORDS = [{"id": "a", "text": "Café table", "price": 1949.5}, {"id": "b", "text": "Stool", "price": None}]
EXPECTED = [Document("a", "Café table", {"price": 1949.5}), Document("b", "Stool", {"price": None})]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
KEYED_BY_ID = {r["id"]: {"text": r["text"], "price": r["price"]} for r in RECORDS}
SAVED = {
    "lines": LINES,
    "crlf and blanks": "\r\n" + LINES.replace("\n", "\r\n \r\n"),
    "commas": LINES.replace("\n", ",\n"),
    "comment": "// exported\n" + LINES,
    "nan": LINES.replace("null", "NaN"),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped twice": json.dumps({"errors": [{"code": 1}], "page": {"items": RECORDS}}, indent=1),
    "gzip": gzip.compress(LINES.encode("utf-16")),
    **{name: LINES.encode(name) for name in ("cp1252", "utf-8-sig", "utf-16")},
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def reader(*names, **options):
    return Reader(names, ReadOptions(**options), index=Path("shop.idx"))


def read(name, content, **options):
    return list(reader(write(name, content), **options))


@pytest.mark.parametrize("name", ["shop.json", "shop.JSONL"])
@pytest.mark.parametrize("variant", SAVED)
def test_json_however_it_was_saved(name, variant):
    assert read(name, SAVED[variant]) == EXPECTED


@pytest.mark.parametrize("products", [{"count": 2, "products": RECORDS, "next": None}, KEYED_BY_ID])
def test_an_object_that_holds_the_records(products):
    assert read("shop.json", json.dumps(products)) == EXPECTED


@pytest.mark.parametrize("chunk", [1, 3, 7, 50])
def test_records_may_straddle_chunks(monkeypatch, chunk):
    monkeypatch.setattr(json_records, "CHUNK", chunk)
    assert read("shop.json", json.dumps({"total": 1234567.125, "data": RECORDS * 3}, indent=1)) == EXPECTED * 3


def test_an_array_is_read_as_it_comes():
    documents = iter(reader(write("shop.json", json.dumps(RECORDS * 5000)[:-9])))
    assert next(documents) == EXPECTED[0]
    with pytest.raises(NumseekError, match="not valid JSON"):
        list(documents)


def test_a_record_with_a_list_in_it_is_one_record():
    assert [d.id for d in read("tent.json", json.dumps({"id": "t", "text": "Tent", "reviews": RECORDS}))] == ["t"]


def test_several_lists_need_a_choice():
    content = json.dumps({"shops": [{"name": "North"}], "stock": RECORDS})
    with pytest.raises(NumseekError, match=r"'shops', 'stock'.*--records"):
        read("shop.json", content)
    with pytest.raises(NumseekError, match="no records under 'stok'"):
        read("shop.json", content, records="stok")
    assert read("shop.json", content, records="stock") == EXPECTED


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"text": "cut', "not valid JSON"), ("42", "type int"), ('{"id": "c"}', "--text"), ("[" * 9999, "nested")],
    ids=lambda value: value[:15],
)
def test_a_bad_line_stops_the_run_or_is_skipped(line, cause):
    name = write("shop.jsonl", LINES.replace("\n", f"\n{line}\n", 1))
    with pytest.raises(NumseekError, match=f"shop.jsonl, line 2: .*{cause}"):
        list(reader(name))
    lenient = reader(name, skip_bad=True)
    assert (list(lenient), lenient.skipped_count) == (EXPECTED, 1)


@pytest.mark.parametrize("line", ['{"text": "cut', "[1, 2", "{"])
def test_a_bad_first_line_can_be_skipped(line):
    assert read("shop.jsonl", f"{line}\n{LINES}", skip_bad=True) == EXPECTED


def test_chosen_fields():
    content = '{"Ref": 1, "id": "x", "Head": "Tent", "Body": "Sleeps two"}\n'
    (document,) = read("shop.jsonl", content, id_field="ref", text_fields=("body", "head"))
    assert (document.id, document.text, document.fields["id"]) == ("1", "Sleeps two\nTent", "x")
    with pytest.raises(NumseekError, match="--text names 'bdy', but the fields are 'Ref', 'id'"):
        read("shop.jsonl", content, text_fields=("bdy",), skip_bad=True)


def test_a_key_column_is_the_id_only_if_it_never_repeats():
    rows = "sku,name\n" + "".join(f"s{number},Tent {number}\n" for number in range(1500))
    assert read("shop.csv", rows)[0].id == "s0"
    assert len({document.id for document in read("shop.csv", rows + "s0,Stove\n")}) == 1501


def test_text_is_one_document_or_one_a_line():
    assert read("notes.txt", "Tent, 2 kg\r\n\r\nMat, 1 kg\r\n") == [Document("notes.txt", "Tent, 2 kg\n\nMat, 1 kg")]
    assert [d.text for d in reader("notes.txt", format="lines")] == ["Tent, 2 kg", "Mat, 1 kg"]


def test_a_walk_leaves_out_hidden_files_indexes_and_other_formats():
    hidden = [".git/a.txt", ".a.txt", "~$a.xlsx", "old.idx/numseek.json", "old.idx/a.txt", "shop.idx/a.txt", "a.png"]
    for name in ["b/a.txt", "a/a.txt", *hidden]:
        write(name, "Tent")
    Path("a/loop").symlink_to("..")
    found = reader(".", "a/a.txt")
    assert [document.id for document in found] == ["a/a.txt", "b/a.txt"]
    assert found.notes == [".: passed over files in other formats (.png: 1)"]
    with pytest.raises(NumseekError, match="is a numseek index"):
        reader("old.idx")


def test_a_files_id_does_not_depend_on_the_working_folder(tmp_path, monkeypatch):
    write("docs/a.txt", "Tent")
    monkeypatch.chdir("docs")
    assert [document.id for document in Reader(["a.txt"], index=tmp_path / "shop.idx")] == ["docs/a.txt"]


def test_a_file_name_that_is_not_utf8():
    assert read(os.fsdecode(b"caf\xe9.txt"), "Tent")[0].id == "caf\\xe9.txt"


def test_missing_files_are_reported_before_any_reading():
    with pytest.raises(NumseekError, match=r"^b.csv, c: no such file"):
        reader(write("a.csv", "text\nTent\n"), "b.csv", "c")


def test_places_of_duplicates():
    found = reader(write("a.jsonl", LINES), write("b.csv", "id,text\nc,Mat\nb,Stool\n"), id_field="id")
    assert found.estimate_total() == len(list(found)) == 4
    assert found.places(["b"]) == {"b": ["a.jsonl, line 2", "b.csv, line 3"]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"PK\x03\x04 cut", "cannot be read as xlsx"),
        ("a.parquet", b"PAR1 cut", "cannot be read as parquet"),
        ("a.pdf", b"%PDF cut", "cannot be read as pdf"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as xlsx"),
        ("a.bin", b"data\x00\x01\x02", "not text"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-12], "cannot be read"),
        ("a.csv", "text\nTent".encode("utf-16")[:-1], "--encoding"),
        ("a.json", b'[\n{"text": "a"},\n{"text" "b"}]', "line 3: it is not valid JSON"),
        ("a.json", b'{"text": {"0": "Tent"}, "price": {"0": 80}}', "orient='records'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_named(name, content, cause):
    with pytest.raises(NumseekError, match=f"^{name}.*{cause}"):
        read(name, content)


def test_an_unreadable_file_among_others_can_be_skipped():
    found = reader(write("a.pdf", "%PDF cut"), write("b.jsonl", LINES), skip_bad=True)
    assert (list(found), found.skipped_count) == (EXPECTED, 1)


def test_an_ambiguous_file_among_others_is_not_skipped():
    with pytest.raises(NumseekError, match="--decimal"):
        list(reader(write("a.csv", "text;price\nYurt;1.250\n"), write("b.jsonl", LINES), skip_bad=True))


def test_compressed_files_may_not_expand_without_bound():
    megabytes = limits.EXPANSION_ALLOWANCE_BYTES // 10**6 + 1
    write("a.csv.gz", gzip.compress(b"\n" * 10**6) * megabytes)
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 10**6 * megabytes)
    for name in ("a.csv.gz", "a.xlsx"):
        with pytest.raises(NumseekError, match="expands to over 500 times"):
            list(reader(name))


def test_a_file_over_the_document_limit():
    with pytest.raises(NumseekError, match="20,000,000 characters"):
        read("a.txt", "x" * (limits.MAX_DOCUMENT_CHARACTERS + 1))


PIECES = [*'\n\n,,;\t"{}[]:<>\x00é', "id", "text", '"text"', "kg", "1", "1,234", "2.5", "1/2/2024", "Total", "---\n"]


@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=30),
    suffix=st.sampled_from(["csv", "json", "jsonl", "txt", "md", "html", "dat"]),
    skip_bad=st.booleans(),
)
def test_any_content_gives_documents_or_a_message(tmp_path_factory, pieces, suffix, skip_bad):
    with contextlib.suppress(NumseekError):
        for document in read(str(tmp_path_factory.getbasetemp() / f"any.{suffix}"), "".join(pieces), skip_bad=skip_bad):
            assert json.loads(json.dumps(document.to_dict(), allow_nan=False))["id"]
