"""When a client holds an index's documents, and how it follows the cluster."""

import urllib.request

import pytest
from contract_support import WordEncoder

from numseek import Index

pytest.importorskip("opensearchpy", reason='needs pip install ".[opensearch]"')

from numseek.engine.backends.opensearch import holding

LAMPS = [{"id": f"lamp{n}", "text": f"lamp for ${n}"} for n in range(1, 41)]


@pytest.fixture
def url(locations):
    return locations("held").partition("?")[0]


@pytest.fixture
def writer(url):
    with Index(url, encoder=WordEncoder()) as index:
        index.add(LAMPS)
        yield index


@pytest.fixture
def fetched(monkeypatch):
    """The hit of each document that is fetched to be held."""
    hits, table = [], holding._table
    monkeypatch.setattr(holding, "_table", lambda own, fields: hits.extend(own) or table(own, fields))
    return hits


def cheap(index):
    """The texts of the lamps under $4, and whether the client found them by itself."""
    results = index.search("lamp under $4", strict=True)
    return sorted(hit.text for hit in results), "client" in results.strategies[0]


def test_a_search_with_new_words_takes_one_round_trip(writer):
    cheap(writer)
    before = writer._backend.round_trips
    results = writer.search("brass lamp over $30", where={"id": ["lamp3", "lamp33"]}, facets=["id"])
    assert [hit.id for hit in results] == ["lamp33", "lamp3"]
    assert writer._backend.round_trips == before + 1


def test_only_what_another_client_changed_is_fetched_again(url, writer, fetched):
    reader = Index(url, encoder=WordEncoder())
    assert (len(reader), len(fetched)) == (40, 0)
    assert (cheap(reader), len(fetched)) == ((["lamp for $1", "lamp for $2", "lamp for $3"], True), 40)
    writer.add([{"id": "lamp1", "text": "lamp for $99"}, {"id": "new", "text": "new lamp for $2"}])
    assert (cheap(reader), len(fetched)) == ((["lamp for $2", "lamp for $3", "new lamp for $2"], True), 42)
    writer.delete(["lamp3"])
    assert (cheap(reader), len(fetched)) == ((["lamp for $2", "new lamp for $2"], True), 42)


def test_an_index_that_outgrows_the_limit_is_searched_on_the_shards(url, writer):
    reader = Index(f"{url}?hold=40", encoder=WordEncoder())
    texts, held = cheap(reader)
    writer.add([{"id": "more", "text": "lamp for $50"}])
    assert (held, cheap(reader)) == (True, (texts, False))
    writer.delete(["more"])
    assert cheap(reader) == (texts, True)


def test_records_that_are_too_large_are_not_held_or_fetched_twice(url, writer, fetched):
    writer.add([{"id": "lamp9", "text": "lamp for $9", "image": "x" * 41 * holding.BYTES_PER_PASSAGE}])
    reader = Index(f"{url}?hold=40", encoder=WordEncoder())
    assert cheap(reader) == (["lamp for $1", "lamp for $2", "lamp for $3"], False)
    writer.delete(["lamp1"])
    assert (cheap(reader), len(fetched)) == ((["lamp for $2", "lamp for $3"], False), 40)


def test_a_change_during_the_fetch_is_not_taken_for_the_state_before_it(url, writer):
    reader = Index(url, encoder=WordEncoder())
    snapshot = reader._backend.snapshot()
    writer.add([{"id": "lamp1", "text": "lamp for $99"}])
    assert len(snapshot.sample) == 40
    writer.add(LAMPS[:1])
    assert reader._backend.snapshot() is snapshot
    assert cheap(reader)[0] == ["lamp for $1", "lamp for $2", "lamp for $3"]


def test_a_blank_value_can_be_asked_for(location):
    with Index(location, encoder=WordEncoder()) as index:
        index.add([LAMPS[0] | {"shade": "red"}, LAMPS[1] | {"shade": ""}, LAMPS[2]])
        assert [hit.id for hit in index.search("lamp", where={"shade": ""})] == ["lamp2"]


def test_a_new_index_of_the_same_name_may_have_other_vectors(url, writer):
    reader = Index(url)
    assert reader.search("under $4").total == 3
    urllib.request.urlopen(urllib.request.Request(url, method="DELETE")).close()
    Index(url).add(LAMPS[1:])
    assert reader.search("under $4").total == 2
