"""Whatever a record may hold, `where` finds it by that very value."""

import datetime
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from index_support import opened

from numseek import NumseekError
from numseek.indexer.records.values import as_amount

VALUES = [
    np.float32(1.3),
    np.int8(7),
    np.bool_(True),
    np.str_("Aero"),
    np.array(2.5),
    Decimal("19.90"),
    np.datetime64("2024-03-02"),
    np.datetime64("2024-04-02T09:30:00.000000000"),
    pd.Timestamp("2024-05-02"),
    pd.Timestamp("2024-06-02 08:00", tz="UTC"),
    np.timedelta64(3, "m"),
    datetime.time(9, 30),
    uuid.UUID(int=5),
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    index = opened(tmp_path_factory.mktemp("index"))
    index.add({"id": number, "text": "Tent", "x": value} for number, value in enumerate(VALUES))
    return lambda wanted: sorted(int(hit.id) for hit in index.search("tent", 20, where={"x": wanted}))


def test_each_value_finds_its_record(found):
    assert [found(value) for value in VALUES] == [[number] for number in range(len(VALUES))]


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        *[("$10,300", 10300), ("10,300", 10300), ("1.299,50 €", 1299.5), ("USD 5", 5), ("£0.99", 0.99)],
        *[("($1,200.00)", -1200), ("-$5", -5), ("₹1,23,456", 123456), ("1 299 kr", 1299)],
        *((text, None) for text in ("007", "1.10", "1,2", "2 kg", "$5-10", "$5k", "1,200 mi", "$", "555 123 456")),
    ],
)
def test_amounts(text, amount):
    assert as_amount(text) == amount


def test_columns_and_limits(found):
    assert found(pd.Series(["2024-03-02", None], dtype="datetime64[ns]").unique()) == [6]
    assert found(np.array([1.3, np.nan], np.float32)) == [0]
    assert found({"gte": np.float32(1.3), "lte": np.float32(1.3)}) == [0]
    assert found({"gt": np.datetime64("2024-04-30T00:00:00.000000000"), "lt": np.inf}) == [8, 9]


@pytest.mark.parametrize("missing", [pd.NaT, pd.NA, np.nan, np.datetime64("NaT", "s"), None])
def test_a_missing_value_is_refused(found, missing):
    for wanted in missing, {"gte": missing}:
        with pytest.raises(NumseekError, match="missing value"):
            found(wanted)


@pytest.mark.parametrize("scale", [1, 10**3, 10**6])
def test_a_range_of_dates_holds_for_timestamps(indexed, scale):
    stamps = {"february": 1_738_800_000, "april": 1_744_000_000}
    index = indexed([{"id": id_, "text": "A house.", "listed_at": stamp * scale} for id_, stamp in stamps.items()])
    for key, wanted in ("gte", "april"), ("lt", "february"):
        assert [hit.id for hit in index.search("", where={"listed_at": {key: "2025-03-01"}})] == [wanted]


def test_a_spreadsheets_day_number_is_a_date_under_a_dates_name(indexed):
    rows = {"new": ("sale_date", 45366), "old": ("sale_date", 44592), "sum": ("sales to date", 45366)}
    index = indexed([{"id": id_, "text": "A house.", name: day} for id_, (name, day) in rows.items()])
    assert [hit.id for hit in index.search("houses after 2023", strict=True)] == ["new"]
