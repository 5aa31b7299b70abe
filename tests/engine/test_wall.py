"""Nothing from outside `where`, or from a hidden field, shows in any output or changes which hits match."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import numseek

OWN = [
    ("Dome tent for two", "Fell", 120),
    ("Ridge tent with a porch", "Tarn", 240),
    ("Gas stove", "Fell", 30),
    ("Canvas shelter without poles", "Tarn", 80),
    ("Paddle for canoes", "Fell", 45),
]
HIDDEN = {"supplier": "Quorvex", "category": "Kilnware", "margin": "$98765"}
OUTSIDE = [
    {"title": f"Zephyrine {thing} {number}", "brand": "Obrantis", "price": "€54321", "layoffs": number, "mass": "7 kg"}
    for number in range(8)
    for thing in ("tent", "centrifuge", "stove")
]
SECRETS = (
    "zephyrine",
    "obrantis",
    "centrifuge",
    "layoffs",
    "54321",
    "54,321",
    "quorvex",
    "kilnware",
    "98765",
    "98,765",
)
WORDS = [
    "tent",
    "stove",
    "shelter",
    "gear",
    "fell",
    "zeph",
    "zephyrin",
    "obrants",
    "centrifug",
    "quorv",
    "kilnwar",
    "tnet",
    "cheapest",
]
ENDINGS = ["", "", "under $100", "under 100", "over 1 kg", "without poles", "by price", "with margin over $5", "?"]
OPTIONS = {
    "strict": st.booleans(),
    "facets": st.sampled_from([["brand"], ["supplier", "category"], ["layoff"], ["brands"]]),
    "sort": st.sampled_from(["-price", "margin", "layofs", "supplier", ["price", "margin"], ["margin", "layofs"]]),
    "ranges": st.sampled_from([["price"], ["margin"], ["layofs"], ["mass", "weight"]]),
    "group_by": st.sampled_from(["brand", "supplier"]),
    "passages": st.booleans(),
}


@pytest.fixture(scope="module")
def indexes(locations, backend):
    """One tenant among others and with hidden fields, and the same tenant alone and with none."""
    own = [
        {"id": title, "text": title, "brand": brand, "price": f"${price}", "tenant": "a"} for title, brand, price in OWN
    ]
    with numseek.Index(locations(backend)) as shared, numseek.Index(locations("embedded")) as alone:
        shared.add(record | HIDDEN | {"_hidden_fields": list(HIDDEN)} for record in own)
        shared.add(record | {"tenant": "b"} for record in OUTSIDE)
        alone.add(own)
        yield shared, alone


queries = st.tuples(st.lists(st.sampled_from(WORDS), min_size=1, max_size=2), st.sampled_from(ENDINGS)).map(
    lambda parts: " ".join([*parts[0], parts[1]]).strip()
)


@settings(max_examples=80)
@given(queries, st.fixed_dictionaries({}, optional=OPTIONS))
def test_no_output_tells_of_them(indexes, query, options):
    try:
        results = indexes[0].search(query, where={"tenant": "a"}, **options)
        shown = json.dumps(results.to_dict()) + results.to_context() + repr(results)
    except numseek.NumseekError as error:
        shown = str(error)
    assert [secret for secret in SECRETS if secret in shown.lower()] == []


@settings(max_examples=60)
@given(queries)
def test_the_matches_are_those_of_the_tenant_alone(indexes, query):
    among_others, alone = (index.search(query, where={"tenant": "a"}, strict=True) for index in indexes)
    assert {hit.id for hit in among_others} == {hit.id for hit in alone}


def test_suggestions_are_those_of_the_tenant_alone(indexes):
    starts = {secret[:length] for secret in (*SECRETS, *WORDS) for length in (1, 3)}
    for typed in sorted(starts | {f"tent {start}" for start in starts}):
        among_others, alone = (index.suggest(typed, where={"tenant": "a"}) for index in indexes)
        assert among_others == alone, typed


@pytest.mark.parametrize("name", ["price", "margin", "layoffs", "mass", "weight"])
def test_ranges_and_later_keys_are_those_of_the_tenant_alone(indexes, name):
    among_others, alone = (
        index.search("", where={"tenant": "a"}, ranges=[name], sort=["-price", name]) for index in indexes
    )
    assert among_others.ranges == alone.ranges
    assert name in HIDDEN or among_others.plan.notes == alone.plan.notes  # a hidden field may still order hits
    assert [hit.id for hit in among_others] == [hit.id for hit in alone]


@pytest.mark.parametrize("query", ["", "tnet", "zephyrin", "with margin over $5", "over 1 kg"])
def test_similar_items_tell_nothing_of_them(indexes, query):
    (outsider,) = indexes[0].search("centrifuge", 1, where={"tenant": "b"})
    for id_ in OWN[0][0], outsider.id:
        results = indexes[0].similar(id_, query=query, where={"tenant": "a"})
        shown = json.dumps(results.to_dict(["supplier", "margin", "text"])) + results.to_context() + repr(results)
        assert [secret for secret in SECRETS if secret in shown.lower()] == []
    among_others, alone = (index.similar(OWN[0][0], query=query, where={"tenant": "a"}) for index in indexes)
    assert [(hit.id, hit.differences) for hit in among_others] == [(hit.id, hit.differences) for hit in alone]


def test_an_update_keeps_hidden_fields_hidden(location):
    with numseek.Index(location) as index:
        index.add([{"id": "a", "title": "Dome tent", "description": "From Kilnware", "brand": "Fell"}])
        index.update([{"id": "a", "supplier": "Quorvex", "_hidden_fields": ["supplier", "description"]}])
        index.update([{"id": "a", "Supplier": "Obrantis", "title": "Ridge tent"}])
        shown = json.dumps([index.search("").to_dict(), *map(index.suggest, ("k", "q", "o"))])
        assert "Ridge tent" in shown and [secret for secret in SECRETS if secret in shown.lower()] == []


@pytest.mark.parametrize(
    "names",
    [["Supplier", "terms.note"], "supplier, terms.note", "supplier|terms", '["SUPPLIER", "terms"]'],
    ids=["other case and nested", "a cell with commas", "a cell with bars", "a list saved as text"],
)
def test_hidden_fields_may_be_listed_in_any_way(indexed, names):
    secrets = {"supplier": "Quorvex", "terms": {"note": "Kilnware"}}
    index = indexed([{"text": "Dome tent", "brand": "Fell", "_hidden_fields": names} | secrets])
    shown = json.dumps([index.search("tent").to_dict(), *map(index.suggest, ("k", "q"))])
    assert "Fell" in shown and [secret for secret in SECRETS if secret in shown.lower()] == []
