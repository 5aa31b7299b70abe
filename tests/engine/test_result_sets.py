"""Totals, facets, groups, sorts and pages, on every back end."""

import random
import shutil
from collections import Counter

import pytest
from contract_support import NOUNS, WordEncoder

from numseek import Index, NumseekError, Sort
from support import ROOT

CARS = [
    {"id": "a", "text": "Aero hatchback car", "Price ($)": "$10,300", "brand": "Aero", "listed": "2024-03-01"},
    {"id": "b", "text": "Aero estate car", "Price ($)": "$9,950.50", "brand": "Aero", "listed": "2023-11-20"},
    {"id": "c", "text": "Bolt sports car", "Price ($)": 41000, "brand": "Bolt", "tags": ["new", "sale", "new"]},
    {"id": "d", "text": "Old family car", "Price ($)": "$2,000", "tags": ["sale"], "doors": 5, "listed": "2024-01-09"},
    {"id": "e", "text": "Crest city car", "brand": "Crest", "doors": 3, "code": "007"},
    {"id": "f", "text": "Cheese and pickle sandwich", "Price ($)": "$5", "brand": "Deli"},
]


@pytest.fixture(scope="module")
def cars(locations, backend):
    with Index(locations(backend)) as index:
        index.add(CARS[:3])
        index.add([*CARS[3:], {"id": "gone", "text": "Car", "brand": "Gone", "colour": "red"}])
        index.delete("gone")
        yield index


@pytest.fixture(scope="module")
def large(locations, backend):
    """More than is ranked whole, with many equal prices, and a number in doubt for some."""
    chance = random.Random(7)
    records = [
        {
            "id": str(n),
            "text": f"{chance.choice(NOUNS[:3])} {' '.join(chance.sample('abcdefghijkl', n % 4))} "
            f"for ${chance.randrange(5, 60) * 10}{', or $5000' * (n % 3 == 0)}",
            "maker": chance.choice("AAAAAABBC"),
            "stock": chance.randrange(40),
            **({"model": f"m{chance.randrange(900)}"} if n % 10 else {}),
        }
        for n in range(3200)
    ]
    with Index(locations(backend), encoder=WordEncoder()) as index:
        index.add(records)
        yield index


def ids(results):
    return "".join(hit.id for hit in results)


def test_on_topic_leaves_out_and_does_not_count_other_things(cars):
    assert [cars.search("car under $11000", on_topic=on).total for on in (None, False)] == [3, 4]
    results = cars.search("car under $11000", on_topic=True)
    assert (sorted(ids(results)[:3]), ids(results)[3:], results.total) == (list("abd"), "ce", 3)
    assert len(cars.search("car under $11000", on_topic=True, strict=True)) == 3


def test_facets_count_the_on_topic_matches(cars):
    results = cars.search("car", 1, facets=["brand", "tags", "doors"])
    assert list(results.facets["brand"].items()) == [("Aero", 2), ("Bolt", 1), ("Crest", 1)]
    assert results.facets["tags"] == {"sale": 2, "new": 1}
    assert (results.facets["doors"], results.to_dict()["facets"]["doors"]) == ({3: 1, 5: 1}, {"3": 1, "5": 1})
    assert results.total == 5
    assert cars.search("car under $10000", facets=["price"]).facets == {"price": {"$2,000": 1, "$9,950.50": 1}}
    assert cars.search("car under $1", facets=["brand"]).facets == {"brand": {}}


def test_a_group_is_shown_by_its_best_hit_and_counted_once(cars):
    results = cars.search("car", group_by="brand", sort="price", on_topic=True, facets=["brand"])
    assert (ids(results), results.total) == ("dbce", 4)
    assert results.facets["brand"] == {"Aero": 1, "Bolt": 1, "Crest": 1}
    assert cars.search("car", group_by="doors").total == 5
    with pytest.raises(NumseekError, match="'tags' holds lists"):
        cars.search("car", group_by="tags")


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("price", "dbace"),
        ("-price", "cabde"),
        ("Price ($)", "dbace"),
        (Sort(attribute="price", descending=True), "cabde"),
        ("listed", "bda"),
        ("-listed", "adb"),
        ("-doors", "de"),
    ],
    ids=str,
)
def test_sorts(cars, sort, expected):
    results = cars.search("car", sort=sort)
    assert ids(results).startswith(expected) and results[-1].id == "f"
    assert results[0].sorted_by and results.plan.sort and not results.plan.notes
    assert [hit.score for hit in results] == sorted((hit.score for hit in results), reverse=True)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"brand": {"not": ["Aero", "Deli"]}}, "cde"),
        ({"tags": {"not": "new"}, "doors": {"not": {"lt": 4}}}, "abdf"),
        ({"brand": {"not": []}}, "abcdef"),
        ({"price": {"gte": 9000, "not": 41000}}, "ab"),
        ({"price": {"lt": "$10,300"}}, "bdf"),
        ({"price": [10300, "9950.5", "$41,000"]}, "abc"),
        ({"code": 7}, ""),
        ({"id": {"not": "a"}, "Brand": "Aero"}, "b"),
    ],
    ids=str,
)
def test_where(cars, where, expected):
    results = cars.search("car", where=where, on_topic=False)
    assert ("".join(sorted(ids(results))), results.total, results.plan.notes) == (expected, len(expected), ())


@pytest.mark.parametrize(
    "options", [{"where": {"brnad": "Aero"}}, {"facets": ["brnad"]}, {"group_by": "brnad"}, {"sort": "brnad"}]
)
def test_an_unknown_field_gets_the_nearest_name(cars, options):
    assert cars.search("car", **options).plan.notes[-1] == 'No document has a field "brnad". Did you mean "brand"?'


def test_a_deleted_documents_field_is_unknown(cars):
    assert cars.search("car", facets=["colour"]).plan.notes[0].startswith('No document has a field "colour".')


@pytest.mark.parametrize(
    "options",
    [
        {"sort": "-"},
        {"sort": 3},
        {"facets": [1]},
        {"facets": 5},
        {"group_by": ["brand"]},
        {"sort": "x", "mode": "text"},
    ],
    ids=str,
)
def test_bad_options_are_refused_by_name(cars, options):
    with pytest.raises(NumseekError, match=next(iter(options))):
        cars.search("car", **options)


def test_a_folder_of_format_1_is_counted_by_its_records(tmp_path):
    with Index(shutil.copytree(ROOT / "tests/fixtures/format-1.idx", tmp_path / "old.idx")) as index:
        brands = Counter(hit.fields["brand"] for hit in index.search("under $200", 100, strict=True))
        assert index.search("under $200", facets=["brand"]).facets == {"brand": brands}
        index.compact()
        assert index.search("under $200", group_by="brand").total == len(brands) == 2


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("tent under $300", {}),
        ("tent under $40", {}),
        ("tent around $300", {"strict": True, "on_topic": False}),
        ("tent", {"sort": "-price"}),
        ("tent under $300", {"sort": "stock", "on_topic": True}),
        ("tent under $300", {"group_by": "model"}),
    ],
    ids=str,
)
def test_pages_join_up(large, query, options):
    whole = large.search(query, 450, **options)
    pages = [large.search(query, k, offset=start, **options) for start, k in ((0, 10), (10, 85), (95, 20), (115, 335))]
    assert [hit.id for page in pages for hit in page] == [hit.id for hit in whole]
    assert len({hit.id for hit in whole}) == len(whole) == 450
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)


def test_counts_agree_with_the_hits_of_a_large_index(large):
    query = "tent under $200"
    matches = [hit for hit in large.search(query, 4000, strict=True) if hit.on_topic]
    results = large.search(query, 3, on_topic=True, facets=["maker"])
    assert results.total == len(matches) > 200
    assert results.facets["maker"] == Counter(hit.fields["maker"] for hit in matches)

    groups = {(hit.fields.get("model", hit.id), hit.fields["maker"]) for hit in matches}
    results = large.search(query, 4000, on_topic=True, strict=True, facets=["maker"], group_by="model")
    assert results.total == len(results) == len({model for model, _ in groups})
    assert results.facets["maker"] == Counter(maker for _, maker in groups)
    assert sorted(hit.fields["maker"] for hit in large.search(query, group_by="maker")) == list("ABC")

    stocks = [hit.fields["stock"] for hit in large.search(query, 150, sort="-stock")]
    assert stocks == sorted((hit.fields["stock"] for hit in matches), reverse=True)[:150]
