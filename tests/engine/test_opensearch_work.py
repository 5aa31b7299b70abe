"""A search of a large index on a cluster does little work, and still finds what an exhaustive one would."""

import zlib
from functools import partial

import numpy as np
import pytest

from numseek import Index
from numseek.engine.backends.filters import EVERYTHING, HasEntry
from numseek.engine.backends.opensearch import cells, searcher
from numseek.engine.backends.opensearch.client import Client
from numseek.engine.backends.protocol import TextQuery

pytest.importorskip("opensearchpy", reason='needs pip install ".[opensearch]"')

SIZE, KINDS, WANTED = 4_500, 60, 20
COLOURS = ["red", "green", "blue", "black", "white", "pink", "brown"]
SHOP = [{"id": f"{noun}{n}", "text": f"{noun} for ${n}"} for noun in ("tent", "lamp") for n in (10, 20, 30, 40)]


class KindEncoder:
    """A text lies near the others with its first word, and no other word shows in its vector."""

    name = "kinds"

    def encode(self, texts):
        vectors = np.array([self._draw(text.split()[0]) + 0.5 * self._draw(f"all of {text}") for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def _draw(self, text):
        return np.random.default_rng(zlib.crc32(text.encode())).normal(size=96)


@pytest.fixture(scope="module")
def twins(locations):
    """The last few documents are of a kind that no atlas has seen."""
    texts = [f"kind{n % KINDS} lamp in {COLOURS[n % 7]} for ${n + 1}" for n in range(SIZE)]
    url = locations("opensearch")
    with Index(locations("embedded"), encoder=KindEncoder()) as embedded, Index(url, encoder=KindEncoder()) as cluster:
        for index in embedded, cluster:
            index.add(texts)
            index.add([f"novel stool for ${n}" for n in range(1, 11)])
        yield embedded, cluster


@pytest.fixture
def sent(monkeypatch):
    """The searches of each round trip. The index counts as large."""
    monkeypatch.setattr(searcher, "_LEAST_WANTED", WANTED)
    monkeypatch.setattr(searcher, "_FIRST_REACH", 5)
    trips, search_many = [], Client.search_many

    def recording(client, bodies):
        trips.extend([bodies] if bodies else [])
        return search_many(client, bodies)

    monkeypatch.setattr(Client, "search_many", recording)
    return trips


def best(index, filter_, text):
    own = index._backend.snapshot().searcher()
    return sorted(own.id_keys(own.best(filter_, text, WANTED)).tolist())


def count(cluster, query):
    return cluster._backend._client.search({"query": query, "size": 0})["hits"]["total"]["value"]


@pytest.mark.parametrize(
    ("near", "terms", "filter_"),
    [
        ("kind7", {}, EVERYTHING),
        ("kind7", {"kind7": 1.0, "red": 1.0}, EVERYTHING),
        ("kind7", {"kind8": 1.0}, HasEntry(("h:blue", "h:red", "h:green"))),
        ("kind7", {"kind9": 1.0, "pink": 2.0, "lamp": 1.0}, EVERYTHING),
    ],
)
def test_the_best_are_found_among_a_few(twins, sent, near, terms, filter_):
    text = TextQuery(KindEncoder().encode([near])[0], terms, 1.0, 1.0, -0.2)
    assert best(twins[0], filter_, text) == best(twins[1], filter_, text)
    scored = [body["query"]["script_score"]["query"] for (body,) in sent if "script_score" in body.get("query", ())]
    assert 0 < sum(count(twins[1], query) for query in scored) < SIZE / 2


@pytest.mark.parametrize(("near", "filter_"), [("novel", EVERYTHING), ("kind7", HasEntry(("h:kind8", "h:stool")))])
def test_the_best_are_found_where_no_cell_is_near(twins, sent, near, filter_):
    text = TextQuery(KindEncoder().encode([near])[0], {}, 1.0, 1.0)
    assert best(twins[0], filter_, text) == best(twins[1], filter_, text)


def test_what_is_unlike_the_atlas_is_in_no_cell(twins):
    novel = [{"term": {"terms": "novel"}}, {"term": {"cells": cells.NO_CELL}}]
    assert count(twins[1], {"bool": {"filter": novel}}) == 10


def test_atlases_come_as_the_index_grows_and_a_racing_writer_takes_the_winners(twins):
    client = twins[1]._backend._client
    first, second = cells.read_atlases(client)
    assert second.first == first.end and second.passages >= 4 * first.passages
    late = cells.add_atlas(client, second.first, 2 * SIZE, KindEncoder().encode(["a latecomer"]))
    assert np.array_equal(late.centroids, second.centroids)
    twins[1].check()
    assert len(twins[1]) == SIZE + 10


def test_a_small_topic_is_fetched_once_and_judged_here(twins, sent):
    twins[1].search("kind3 lamp under $900")
    sent.clear()
    ours, theirs = (index.search("kind4 lamp under $300", 30) for index in twins)
    assert [(hit.id, hit.matches) for hit in ours] == [(hit.id, hit.matches) for hit in theirs]
    assert ours.total == theirs.total == 5
    assert len(sent) <= 5  # the state, the tallies, the topic's size, its hits and the records
    assert "['Judged'," not in str(sent)


def test_an_index_rebuilt_from_the_same_documents_is_searched_by_its_own_cells(locations, sent):
    texts, url = [f"kind{n % KINDS} lamp {COLOURS[n % 7]} {n}" for n in range(1_500)], locations("opensearch")
    queries = [TextQuery(KindEncoder().encode([f"kind{n}"])[0], {"lamp": 1.0}, 1.0, 1.0) for n in range(10)]
    with Index(url, encoder=KindEncoder()) as reader, Index(url, encoder=KindEncoder()) as writer:
        writer.add(texts)
        before = [best(reader, EVERYTHING, text) for text in queries]
        writer._backend._client.request("DELETE", "/{index}")
        writer.add(reversed(texts))
        assert [best(reader, EVERYTHING, text) for text in queries] == before


@pytest.fixture
def shop(locations, monkeypatch):
    """A reader and a writer. The reader calls each of its `interruptions` before one of its requests."""
    url, search_many = locations("opensearch"), Client.search_many
    with Index(url, encoder=KindEncoder()) as reader, Index(url, encoder=KindEncoder()) as writer:

        def interrupted(client, bodies):
            if client is reader._backend._client and bodies:
                next(reader.interruptions, int)()
            return search_many(client, bodies)

        writer.add(SHOP)
        monkeypatch.setattr(Client, "search_many", interrupted)
        yield reader, writer


def test_a_search_ends_though_its_hits_change_before_every_request(shop):
    reader, writer = shop
    reader.interruptions = (partial(writer.add, [item | {"version": n} for item in SHOP]) for n in range(100))
    results = reader.search("tent under $25", check=False)
    assert results.total == 2 and len({hit.id for hit in results}) == len(SHOP)


@pytest.mark.parametrize("requests", range(4, 7))
def test_what_was_counted_while_a_document_was_away_is_forgotten_when_it_is_back(shop, monkeypatch, requests):
    monkeypatch.setattr(searcher, "_FETCHED_WHOLE_UP_TO", -1)
    reader, writer = shop
    reader.interruptions = iter([*[int] * requests, partial(writer.delete, "tent10")])
    reader.search("tent under $25", check=False)
    writer.add(SHOP)
    assert reader.search("tent under $25", check=False).total == 2


@pytest.mark.parametrize("requests", range(5, 10))
def test_a_document_that_leaves_the_topic_in_mid_search_is_shown_once(shop, requests):
    reader, writer = shop
    writer.add(f"stool {n}" for n in range(50))
    reader.interruptions = iter([*[int] * requests, partial(writer.add, [{"id": "tent10", "text": "lamp for $10"}])])
    assert [hit.id for hit in reader.search("tent under $25", 60, check=False)].count("tent10") == 1
