import datetime
import itertools
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from numseek.indexer import limits
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.records import to_documents


def one(record):
    (document,) = to_documents([record])
    return document


@pytest.mark.parametrize("name", ["id", "_id", "ID", " Id ", "doc_id", "docId", "UUID"])
@pytest.mark.parametrize("value", [7, "7", 7.0, np.int64(7), {"$oid": "7"}])
def test_finds_the_id(name, value):
    assert one({name: value, "Text": " A tent ", "brand": "Alp"}) == Document("7", " A tent ", {"brand": "Alp"})


def test_a_lone_record_is_not_iterated():
    assert [document.text for document in to_documents("A tent")] == ["A tent"]
    assert [document.id for document in to_documents({"id": "a", "text": "A tent"})] == ["a"]


def test_is_lazy():
    assert next(to_documents(str(number) for number in itertools.count())).text == "0"


def test_ids_made_from_content_are_stable_and_distinct():
    tent = one({"name": "Tent", "price": 80})
    assert tent.id == one({"PRICE": 80.0, "Name": "Tent", "colour": None}).id
    assert tent.id != one({"name": "Tent", "price": 81}).id
    assert one("A tent").id == one({"text": "A tent"}).id


def test_a_foreign_key_is_not_the_id():
    first, second = to_documents([{"shop_id": 1, "text": "Tent"}, {"shop_id": 1, "text": "Stove"}])
    assert first.id != second.id


def test_a_title_beside_a_text_stays_a_field():
    assert one({"id": "a", "title": "Tent", "text": "Sleeps two"}) == Document("a", "Sleeps two", {"title": "Tent"})


def test_joins_descriptive_fields_and_keeps_them():
    record = {"url": "https://example.org/a", "colour": "Green", "description": "Sleeps two", "name": "Ridge 2"}
    document = one(record)
    assert (document.text, document.fields) == ("Ridge 2\nSleeps two", record)


def test_without_prose_every_field_of_words_is_text():
    record = {"city": "Oslo", "mass": "1.3 kg", "sku": "AB-1", "tags": ["tent", "camping"], "name": 1917, "ok": "yes"}
    assert one(record).text == "1917\ntent, camping\nOslo"


def test_an_empty_text_is_allowed():
    assert one({"id": "a", "text": ""}) == Document("a", "", {})
    assert one({"id": "a", "text": None, "title": "Tent"}) == Document("a", "Tent", {"title": "Tent"})


def test_reads_back_an_exported_document():
    document = Document("a", "Tent", {"price": 80})
    assert one(document.to_dict()) == one(document) == document


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (datetime.date(2024, 3, 2), "2024-03-02"),
        (datetime.datetime(2024, 3, 2, 9, 30), "2024-03-02T09:30:00"),
        (np.datetime64("2024-03-02T09:30:00.000000000"), "2024-03-02T09:30:00"),
        (np.datetime64("NaT", "s"), None),
        (pd.NaT, None),
        (pd.NA, None),
        (datetime.timedelta(minutes=2), "120 seconds"),
        (float("nan"), None),
        (float("inf"), None),
        (10**400, None),
        (np.float32(1.3), 1.3),
        (np.bool_(True), True),
        (np.array([1, 2]), [1, 2]),
        (Decimal("19.90"), 19.9),
        ({"b", "a"}, ["a", "b"]),
        ({1: (2, 3)}, {"1": [2, 3]}),
        ("cut \ud83d", "cut \ufffd"),
        ("\ud83d\ude00", "😀"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_fields_become_json_values(value, plain):
    found = one({"text": "Tent", "x": value}).fields["x"]
    assert (found, type(found)) == (plain, type(plain))


def test_reads_a_dataframe_with_its_named_index():
    frame = pd.DataFrame({"id": [1, 2], "text": ["Tent", "Stove"], "kg": np.array([1.3, np.nan], np.float32)})
    expected = [Document("1", "Tent", {"kg": 1.3}), Document("2", "Stove", {"kg": None})]
    assert list(to_documents(frame)) == list(to_documents(frame.set_index("id"))) == expected


def test_reads_named_tuples_and_dataclasses():
    @dataclass
    class Product:
        id: int
        text: str

    assert one(Product(1, "Tent")) == one(namedtuple("Product", "id text")(1, "Tent")) == Document("1", "Tent")


def circular():
    record = {"text": "Tent"}
    record["self"] = record
    return record


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (lambda: 42, "type int"),
        (lambda: None, "null"),
        (lambda: {"id": "a"}, "no text"),
        (lambda: {"id": "a", "price": 5}, "no text; its fields are 'id', 'price'"),
        (lambda: {"id": "", "text": "Tent"}, "id is empty"),
        (lambda: {"id": [1], "text": "Tent"}, "id must be a string or a number"),
        (lambda: {"id": "x" * (limits.MAX_ID_CHARACTERS + 1), "text": "Tent"}, "id is over the limit"),
        (lambda: {"text": "Tent", "x": object()}, "'x' holds a value of type object"),
        (lambda: {"text": "Tent", "x": b"\xff"}, "binary data"),
        (lambda: "x" * (limits.MAX_DOCUMENT_CHARACTERS + 1), "20,000,000 characters"),
        (lambda: {"text": "Tent", "x": [0] * limits.MAX_FIELDS}, "100,000 values"),
        (circular, "nested deeper"),
        (lambda: Document("a", half := "x" * (limits.MAX_DOCUMENT_CHARACTERS // 2), {"x": half}), "characters"),
        (lambda: Document("a", None), "text must be a string"),
    ],
)
def test_errors_name_the_record_and_the_cause(record, cause):
    with pytest.raises(NumseekError, match=f"^record 2: .*{cause}"):
        list(to_documents(["Stove", record()]))
