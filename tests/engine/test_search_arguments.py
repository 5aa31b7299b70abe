"""`where`, odd queries and bad arguments."""

import datetime
import json

import numpy as np
import pytest

from numseek import Index, NumseekError, Plan

RECORDS = [
    {
        "id": "a",
        "text": "Tent, $100.",
        "brand": "Aero",
        "stock": 5,
        "new": True,
        "tags": ["x", "y"],
        "added": "2024-03-01",
    },
    {
        "id": "b",
        "text": "Tent, $200.",
        "brand": "Bolt",
        "stock": 0,
        "new": False,
        "zip": "01234",
        "added": "2025-01-15",
    },
    {"id": "c", "text": "Tent, $300.", "brand": "Crag", "stock": 2.5, "maker": {"country": "NO"}},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("shop"))
    index.add(RECORDS)
    return index


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({}, "abc"),
        ({"brand": "Aero"}, "a"),
        ({"BRAND": ["Aero", "Bolt"]}, "ab"),
        ({"brand": []}, ""),
        ({"brand": "Aero", "stock": 0}, ""),
        ({"stock": "5"}, "a"),
        ({"stock": np.int64(5)}, "a"),
        ({"stock": "2.5"}, "c"),
        ({"stock": {"gt": 0, "lte": 5}}, "ac"),
        ({"stock": {"lt": 5}}, "bc"),
        ({"stock": range(5)}, "bc"),
        ({"new": False}, "b"),
        ({"zip": "01234"}, "b"),
        ({"zip": 1234}, ""),
        ({"tags": "y"}, "a"),
        ({"maker.country": "NO"}, "c"),
        ({"added": {"gte": datetime.date(2025, 1, 1)}}, "b"),
        ({"id": ["a", "c"]}, "ac"),
        ({"unknown": 1}, ""),
    ],
)
def test_where_is_a_hard_filter(index, where, expected):
    results = index.search("tent under $1000", where=where)
    assert ("".join(sorted(hit.id for hit in results)), results.total) == (expected, len(expected))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": None}, "query"),
        ({"query": "x" * 100_000}, "limit"),
        ({"k": 0}, "k must be at least 1"),
        ({"k": 10**9}, "at most"),
        ({"k": "5"}, "whole numbers"),
        ({"offset": -1}, "offset"),
        ({"mode": "fast"}, "mode"),
        ({"where": "brand=Aero"}, "where must map"),
        ({"where": {"stock": {"above": 1}}}, "gte"),
        ({"where": {"stock": {"gt": "many"}}}, "number or an ISO date"),
        ({"where": {"stock": object()}}, "cannot compare"),
    ],
)
def test_bad_arguments_are_clear_errors(index, arguments, message):
    with pytest.raises(NumseekError, match=message):
        index.search(**{"query": "tent"} | arguments)


@pytest.mark.parametrize(
    "query",
    ["tent under $1e999", "tent over $1e300", "under $0", "tent below -5 kg", "?!", "the", "\x00\ud800", "🏕", Plan()],
    ids=ascii,
)
def test_odd_queries_get_an_answer(index, query):
    results = index.search(query)
    assert len(results) == 3
    json.dumps(results.to_dict(), allow_nan=False)


def test_an_index_with_no_documents_gives_no_hits(tmp_path):
    index = Index(tmp_path / "new.idx")
    assert (len(index), len(index.search("tent under $5")), index.get("a")) == (0, 0, None)
    index.add(["Tent"])
    index.delete([index.search("tent")[0].id])
    assert index.search("tent under $5").total == 0


def test_an_index_with_no_quantities_answers_conditions_and_sorts(indexed):
    index = indexed(["Canvas tent", ""])
    for query in "tent under $5", "tent under 5", "cheapest tent", "tent with rating over 4":
        assert index.search(query)[0].text == "Canvas tent"


def test_a_plan_round_trips_through_a_search(index):
    results = index.search("tent under 250")
    again = index.search(Plan.from_dict(results.plan.to_dict()))
    assert again.to_dict() == results.to_dict()


def test_results_read_well_in_a_repl(index):
    assert repr(index.search("tent under $150", k=2)).splitlines() == [
        '<Results for "tent"; < $150: 2 shown, 1 matching>',
        "  <Hit 'a' met: 'Tent, $100.'>",
        "  <Hit 'b' missed: 'Tent, $200.'>",
    ]
