"""Reads whole documents back: by id, or all of them in the order of their keys."""

from collections.abc import Iterator, Sequence

from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import embedded_of, stored_id
from numseek.engine.backends.opensearch.schema import DOCUMENTS
from numseek.indexer.analysis import Embedded
from numseek.indexer.ingestion import BATCH_DOCUMENTS

PAGE = 5_000  # within the default index.max_result_window of 10,000
BY_KEY: Json = {"key": "asc"}
WITH_SOURCE: Json = {"_source": ["record"]}
WITHOUT_SOURCE: Json = {"stored_fields": "_none_"}  # spares the shard from decompressing anything
_BATCH_PASSAGES = 2_000


def lookup(client: Client, ids: Sequence[str]) -> dict[str, Embedded]:
    """Those of the documents that are in the index."""
    return {item.document.id: item for item in map(embedded_of, hits_with(client, ids))}


def hits_with(client: Client, ids: Sequence[str]) -> Iterator[Json]:
    """Their hits, each with its version."""
    for start in range(0, len(ids), BATCH_DOCUMENTS):
        wanted = list(map(stored_id, ids[start : start + BATCH_DOCUMENTS]))
        body = {"query": {"ids": {"values": wanted}}, "size": len(wanted), "docvalue_fields": ["spans", "vectors"]}
        yield from client.search(body | WITH_SOURCE | {"seq_no_primary_term": True})["hits"]["hits"]


def pages(client: Client, body: Json, limit: float = float("inf"), page: int = PAGE) -> Iterator[Json]:
    """The replies that hold a sorted search's first `limit` hits. No cursor is held, so none is lost with a node."""
    while limit > 0:
        size = int(min(page, limit))
        reply = client.search(body | {"size": size})
        yield reply
        hits = reply["hits"]["hits"]
        if len(hits) < size:
            return
        limit -= size
        body = body | {"search_after": hits[-1]["sort"], "track_total_hits": False}


def hits_of(client: Client, body: Json, limit: int) -> list[Json]:
    """A sorted search's first hits."""
    return [hit for reply in pages(client, {"track_total_hits": False} | body, limit) for hit in reply["hits"]["hits"]]


def scan(client: Client, fields: Sequence[str]) -> Iterator[list[Json]]:
    """Every document's hit, in batches of bounded size. A document that is there throughout is seen exactly once."""
    for low, high in _key_ranges(client):
        query = {"range": {"key": {"gte": low, "lte": high}}}
        body = {"query": query, "sort": [BY_KEY], "docvalue_fields": list(fields), **WITH_SOURCE}
        for reply in pages(client, body | {"seq_no_primary_term": True}):
            if hits := reply["hits"]["hits"]:
                yield hits


def version_of(hit: Json) -> Json:
    """The parameters that let a write replace only the version of a document that was read."""
    return {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}


def _key_ranges(client: Client) -> Iterator[tuple[int, int]]:
    listing = {"query": DOCUMENTS, "sort": [BY_KEY], "docvalue_fields": ["passages"], "track_total_hits": False}
    low = documents = passages = 0
    for reply in pages(client, listing | WITHOUT_SOURCE):
        for hit in reply["hits"]["hits"]:
            documents += 1
            passages += hit["fields"]["passages"][0]
            if documents >= BATCH_DOCUMENTS or passages >= _BATCH_PASSAGES:
                yield low, hit["sort"][0]
                low, documents, passages = hit["sort"][0] + 1, 0, 0
    if documents:
        yield low, (1 << 63) - 1
