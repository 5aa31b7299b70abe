"""The shards' scripts repeat what the engine does in NumPy, and must come to the same answers."""

import random
from collections import Counter
from math import inf

import numpy as np
import pytest
from contract_support import WordEncoder

from numseek import Index
from numseek.corpora import demo
from numseek.engine.backends import filters
from numseek.engine.backends.filters import EVERYTHING, AllOf, AnyOf, Judged, Not
from numseek.engine.backends.protocol import NO_TEXT
from numseek.engine.conditions.criterion import Nearness
from numseek.engine.search.request import request_of
from numseek.engine.search.run import Search
from numseek.indexer.records.values import name_key, value_key

pytest.importorskip("opensearchpy", reason='needs pip install ".[opensearch]"')

QUERIES = [
    *demo.QUERIES,
    "jobs paying over $40 an hour, highest salary first",
    "exactly 1 TB",
    "around 20 °C",
    "before March 2021",
    "heaviest",
    "under $100 or over 3 kg",
]


@pytest.fixture(scope="module")
def twins(locations):
    """Short and long documents, some with fields, on both back ends."""
    texts, generator = [item["text"] for item in demo.documents()], random.Random(0)
    texts = [*generator.sample(texts, 150), "Nurse, salary $45", "Nurse, salary $95,000", "Disk of 1024 GB, from $90"]
    texts += ["\n\n".join(generator.sample(texts, 25)) for _ in range(12)]
    fields = [{}, {"brand": "Aero", "Weight (kg)": 2.5}, {"brand": ["Bolt", "Aero"], "price": "$1,200", "stock": -3}]
    url = locations("opensearch")
    with Index(locations("embedded"), encoder=WordEncoder()) as embedded, Index(url, encoder=WordEncoder()) as cluster:
        embedded.add({"id": str(at), "text": text, **fields[at % 3]} for at, text in enumerate(texts))
        embedded.copy(url)
        yield embedded, cluster


@pytest.fixture(params=["a small topic whole", "only the best"])
def fetching(request, monkeypatch):
    if request.param == "only the best":
        monkeypatch.setattr("numseek.engine.backends.opensearch.searcher._FETCHED_WHOLE_UP_TO", -1)


def units(searcher, handles):
    found = searcher.candidates(handles, NO_TEXT)
    return sorted(zip(found.id_keys.take(found.passage_owners).tolist(), found.passage_numbers.tolist(), strict=True))


def rulers_of(index, query):
    snapshot = index._backend.snapshot()
    fitted = Search(index._source(snapshot, snapshot.header), index.parse(query), request_of(snapshot)).pager().fitted
    criteria = [criterion for criterion in fitted.criteria if criterion.answerable]
    return criteria, [*map(Nearness, criteria), *filter(None, [fitted.sorting])]


@pytest.mark.parametrize("passages", [False, True])
def test_every_ruler_gives_the_same_verdicts_and_orders(twins, passages):
    answers = []
    for index in twins:
        searcher, found = index._backend.snapshot().searcher(passages=passages), []
        for criteria, orders in (rulers_of(index, query) for query in QUERIES):
            found += searcher.counts([Judged(criterion, level) for criterion in criteria for level in range(4)])
            found += [units(searcher, searcher.first(EVERYTHING, order, NO_TEXT, 7)) for order in orders]
        answers.append(found)
    assert answers[0] == answers[1] and sum(map(bool, answers[0])) > 3 * len(QUERIES)


@pytest.mark.parametrize("passages", [False, True])
def test_any_filter_passes_the_same(twins, passages):
    def answers(index):
        generator, searcher = random.Random(1), index._backend.snapshot().searcher(passages=passages)
        (price,), _ = rulers_of(index, "under $500")
        leaves = [
            filters.HasEntry(("h:laptop", "@priced")),
            filters.HasEntryBetween("w:b", "w:c"),
            filters.HasTerm(("year", "laptop")),
            filters.HasValue((value_key("brand", "Aero"),)),
            filters.HasField(name_key("brand")),
            filters.HasNumber(name_key("stock"), -inf, -0.5),
            filters.HasAmount(name_key("price"), (1200.0,)),
            filters.HasLabel(price.link.labels),
            filters.Among(searcher.best(filters.HasTerm(("year",)), NO_TEXT, 9)),
            filters.Near(WordEncoder().encode(["the price of a laptop"])[0], 0.3),
            *(Judged(price, level) for level in (0, 3)),
        ]

        def tree(depth):
            parts = tuple(tree(depth - 1) for _ in range(generator.choice([0, 2, 2, 2, 3]) if depth else 0))
            node = generator.choice([AllOf, AnyOf])(parts) if depth else generator.choice(leaves)
            return Not(node) if generator.random() < 0.3 else node

        trees = [*leaves, *(tree(depth) for depth in (1, 2, 3) * 12)]
        return searcher.counts(trees), [units(searcher, searcher.every(each)) for each in trees]

    counts, _ = expected = answers(twins[0])
    assert answers(twins[1]) == expected and all(counts[:12]) and max(Counter(counts).values()) < len(counts) / 3


def test_the_dictionary_is_the_same(twins):
    ours, theirs = (index._backend.snapshot().searcher() for index in twins)
    for within in EVERYTHING, filters.HasField(name_key("brand")):
        for prefix in "w:s", "j:", "w:é", 'w:.*"':
            assert ours.entries(prefix, within) == theirs.entries(prefix, within)
        entries = ["w:" + word for word in ours.entries("w:c", EVERYTHING)] + ["@titled", "w:" + "é" * 40]
        assert ours.tally(entries, within) == theirs.tally(entries, within)
        assert np.array_equal(ours.sample(within, 20), theirs.sample(within, 20))


@pytest.mark.parametrize(
    "options",
    [{"passages": True, "facets": ["brand"]}, {"passages": True, "group_by": "price"}, {"sort": "-stock"}],
    ids=str,
)
def test_searches_give_the_same_hits_and_counts(twins, options, fetching):
    for query in QUERIES[::3]:
        ours, theirs = (index.search(query, 30, **options) for index in twins)
        assert [(hit.id, hit.passage, hit.matches, hit.missing) for hit in ours] == [
            (hit.id, hit.passage, hit.matches, hit.missing) for hit in theirs
        ]
        assert (ours.total, ours.facets) == (theirs.total, theirs.facets)


def test_ratios_items_and_numbers_that_are_not_plain_are_judged_the_same(locations, fetching):
    texts = ["Tent, was $40", "Tent, $40", "Tent from $30", "Tent, $20-90", "Tent for $4 a night", "Disk of 1024 GB"]
    texts += ["Tent, 30 EUR", "Tent, $50", "Tent weighing 900 tonnes", "Tent for 4 people", "Tent with 4 doors"]
    queries = ["tent under $50", "exactly 1 TB", "tent over 1 kg", "tent for at least 3 people"]
    queries += ["coffee under $8 per lb", "cheapest coffee per lb", "ssd with at least 1000 GB under $100"]
    records = [{"title": f"Coffee, {size}", "price": price} for size, price in [("5 lb", 30), ("4 oz", 7), ("tin", 3)]]
    for variants in [(500, 60), (2000, 190)], [(500, 45), (2000, 95)], [(None, 45), (2000, None)]:
        records.append({"title": "SSD", "variants": [{"capacity_gb": gb, "price": price} for gb, price in variants]})
    url = locations("opensearch")
    with Index(locations("embedded"), encoder=WordEncoder()) as embedded, Index(url, encoder=WordEncoder()) as cluster:
        embedded.add([*texts, *({"id": str(at), **record} for at, record in enumerate(records))])
        embedded.copy(url)
        for query in queries:
            ours, theirs = (index.search(query, 8, check=False) for index in (embedded, cluster))
            assert (ours.total, [hit.id for hit in ours]) == (theirs.total, [hit.id for hit in theirs]), query
