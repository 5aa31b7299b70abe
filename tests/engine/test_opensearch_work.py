"""A search of a large index on a cluster does little work, and still finds what an exhaustive one would."""

import zlib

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
