"""Browsing, ranges, later sort keys, suggestions and similar items, on each back end."""

import json
import random

import pytest
from contract_support import WordEncoder

from numseek import Index, NumseekError
from numseek.engine.search import run, similar


def product(id_, title, price, weight, rating, shop="north", **fields):
    return {"id": id_, "title": title, "price": price, "weight": weight, "rating": rating, "shop": shop, **fields}


SECRET = {"markup": 7, "supplier": "Quillon", "_hidden_fields": ["markup", "supplier"]}
SHOP = [
    product("t1", "Ridge hiking tent", "$200", "1.5 kg", 4.5, line="Ridge", added="2024-01-15", **SECRET),
    product("t2", "Ridge hiking tent", "$215", "3.5 lb", 4.5, line="Ridge", added="2024-03-01"),
    product("t3", "Ridge hiking tent", "$900", "9 kg", 4.8, line="Peak", added="2024-12-31"),
    product("t4", "Fell hiking tent", "$190", "1400 g", 4.1, line="Fell"),
    product("t5", "Tarn hiking tent", "$50", "6 kg", 4.8, "south", line="Fell"),
    product("k1", "Steel kettle", "$200", "1.5 kg", 4.5),
    product("p1", "Plush paper towels", "$20", "300 g", 4.0),
    product("p2", "Oak paper towel holder", "$15", "2 kg", 4.0),
    product("p3", "Zephyr paper plates", "$8", "1 kg", 3.0, "south"),
]


@pytest.fixture(scope="module")
def shop(locations, backend):
    with Index(locations(backend)) as index:
        index.add(SHOP)
        yield index


@pytest.fixture(scope="module")
def large(locations, backend):
    """More lamps with one text than any pool holds."""
    chance = random.Random(0)
    records = [
        {"id": f"l{n}", "title": "desk lamp", "price": f"${chance.randrange(10, 5000)}", "stars": chance.randrange(3)}
        | {"weight": f"{chance.randrange(1, 4)} kg"}
        for n in range(500)
    ]
    with Index(locations(backend), encoder=WordEncoder()) as index:
        index.add(records)
        yield index, records


def ids(results):
    return [hit.id for hit in results]


def dollars(record):
    return int(record["price"][1:])


def test_an_empty_query_browses(shop):
    assert shop.search("").total == shop.search("  ", strict=True).total == len(SHOP)
    assert ids(shop.search("", where={"shop": "south"}, sort="price")) == ["p3", "t5"]
    assert ids(shop.search("", 4)) + ids(shop.search("", 5, offset=4)) == ids(shop.search("", 9))


@pytest.mark.parametrize("field", ["price", "rating", "added"])
def test_a_range_of_a_field_counts_what_its_ends_would_leave(shop, field):
    ranges = shop.search("tent", ranges=[field]).ranges[field]
    assert sum(own["count"] for own in ranges) == (3 if field == "added" else 5)
    for own in ranges:
        assert shop.search("tent", where={field: {"gte": own["low"], "lt": own["high"]}}).total == own["count"]


def test_ranges_of_a_measure_convert_units(shop):
    ranges = shop.search("", ranges={"weight": [None, 0.3, 1.5, 2, None]}).ranges["weight"]
    assert [tuple(own.values()) for own in ranges] == [
        (None, 0.3, "kilogram", 0),
        (0.3, 1.5, "kilogram", 3),
        (1.5, 2, "kilogram", 3),
        (2, None, "kilogram", 3),
    ]
    assert sum(own["count"] for own in shop.search("tent under $500", ranges=["weight"]).ranges["weight"]) == 4


def test_ranges_count_groups_and_keep_within_where(shop):
    edges = {"price": [0, 100, 1000]}
    assert [own["count"] for own in shop.search("tent", ranges=edges, group_by="line").ranges["price"]] == [1, 3]
    ranges = shop.search("", ranges=["price", "weight"], where={"shop": "south"}).ranges
    assert ranges["price"][-1]["high"] < 100 and ranges["weight"][-1]["high"] < 9
    hidden = shop.search("", ranges=["markup"])
    assert hidden.ranges == {"markup": []} and "no ranges" in hidden.plan.notes[0]


@pytest.mark.parametrize("edges", [[], [1], [2, 1], [1, None, 3], [1, "many"], [1, float("nan")], 5, [True, 2]])
def test_bad_edges_are_refused(shop, edges):
    with pytest.raises(NumseekError, match="rising numbers"):
        shop.search("", ranges={"price": edges})


def test_a_later_key_breaks_ties(shop):
    assert ids(shop.search("tent", strict=True, sort=["-rating", "price"])) == ["t5", "t3", "t1", "t2", "t4"]
    assert ids(shop.search("tent", strict=True, sort=["-rating", "-weight"])) == ["t3", "t5", "t2", "t1", "t4"]
    assert "not sorted by it" in shop.search("tent", sort=["price", "girth"]).plan.notes[0]


@pytest.mark.parametrize("first", ["stars", "weight"])
def test_later_keys_are_exact_beyond_the_first_pool(large, monkeypatch, first):
    monkeypatch.setattr(run, "RANKED_WHOLE_UP_TO", 0)
    index, records = large
    expected = sorted((record[first], -dollars(record)) for record in records)
    hits = index.search("", 220, sort=[first, "-price"])
    assert [(hit.fields[first], -dollars(hit.fields)) for hit in hits] == expected[:220]


def test_only_the_chosen_fields_are_returned(shop):
    (hit,) = shop.search("", where={"id": "t1"}).to_dict(["Title", "markup", "passage"])["hits"]
    assert hit["fields"] == {"title": "Ridge hiking tent"} and "passage" in hit and "text" not in hit


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("paper tow", ["paper towels"]),
        ("Ket", ["Kettle"]),
        ("pap", ["paper plates", "paper towels", "paper towel"]),  # nothing is a "paper"
        ("steel t", []),
        ("oak paper tow", ["oak paper towel holder"]),
        ("tent under $100 t", ["tent under $100 tarn"]),
        ("tent under $100 ri", []),
        ("tent under $60", ["tent under $60"]),
        ("ridge  tent ", ["ridge tent"]),
        ("", []),
        ("?", []),
        ("x" * 5000, []),
    ],
)
def test_suggestions_have_matches(shop, typed, expected):
    assert shop.suggest(typed) == expected
    assert all(shop.search(each).total for each in expected)


def test_suggestions_keep_within_where_and_out_of_hidden_fields(shop):
    assert shop.suggest("zep") == shop.suggest("zep", where={"shop": "south"}) == ["zephyr"]
    assert shop.suggest("zep", where={"shop": "north"}) == shop.suggest("quil") == []
    assert len(shop.suggest("t", 1)) == 1 < len(shop.suggest("t"))


def test_suggestions_encode_nothing(large):
    index, _ = large
    with Index(index.info()["location"]) as without_encoder:
        assert without_encoder.suggest("desk l") == ["desk lamp"]


def test_neighbours_are_alike_in_text_and_in_numbers(shop):
    results = shop.similar("t1")
    assert ids(results)[:2] == ["t2", "t4"] and results.total == len(results) == len(SHOP) - 1
    assert ids(results).index("k1") > ids(results).index("t3")  # equal numbers make no kettle a tent
    differences = {each.measure: each for each in results[0].differences}
    assert str(differences["price"]) == "price: $215 ($15 more)"
    assert (differences["weight"].change, differences["rating"].change) == (pytest.approx(0.0876, abs=1e-4), 0)
    assert "price: $215 ($15 more)" in results.to_context()


def test_neighbours_match_the_query_and_where(shop):
    results = shop.similar("t1", query="tent under $200")
    assert (ids(results), results.total, results[0].matches[0].verdict) == (["t4", "t5"], 2, "met")
    assert ids(shop.similar("t1", query="tent", group_by="line")) == ["t4", "t3"]
    assert ids(shop.similar("t1", query="over $5000")) == []
    with pytest.raises(NumseekError, match="no document with the id 'nope'"):
        shop.similar("nope")


def test_neighbours_tell_nothing_from_outside_where_or_from_hidden_fields(shop):
    outside = shop.similar("t1", where={"shop": "south"})
    assert ids(outside) == ["t5", "p3"] and not outside[0].differences and "$200" not in json.dumps(outside.to_dict())
    for results in shop.similar("t1"), shop.similar("t2"):
        assert "markup" not in json.dumps(results.to_dict())


def test_the_nearest_in_numbers_is_found_among_many_with_one_text(large, monkeypatch):
    monkeypatch.setattr(similar, "_POOL", 10)
    index, records = large
    own = records[0]
    twins = [each for each in records[1:] if (each["stars"], each["weight"]) == (own["stars"], own["weight"])]
    assert ids(index.similar("l0", 1)) == [min(twins, key=lambda each: abs(dollars(each) / dollars(own) - 1))["id"]]


def test_an_empty_index(location):
    index = Index(location)
    assert (index.suggest("a"), index.search("", ranges=["price"]).ranges) == ([], {"price": []})
    with pytest.raises(NumseekError, match="no document"):
        index.similar("a")
