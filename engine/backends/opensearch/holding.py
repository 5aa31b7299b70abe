"""Keeps a small index's documents in the client, and in step with the cluster.

A small index is ranked whole, so each search would otherwise fetch most of it.
"""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import (
    POSTING,
    STORED_VALUE,
    record_of,
    stored_values,
    unpacked,
    unshown_keys,
)
from numseek.engine.backends.opensearch.queries import among
from numseek.engine.backends.opensearch.reading import BY_KEY, WITH_SOURCE, WITHOUT_SOURCE, pages
from numseek.engine.backends.opensearch.rows import RANKED_FIELDS, Packed, packed_fields
from numseek.engine.backends.opensearch.schema import DOCUMENTS
from numseek.engine.backends.opensearch.statistics import State
from numseek.engine.backends.protocol import Array
from numseek.indexer.ingestion import BATCH_DOCUMENTS

BYTES_PER_PASSAGE = 20_000  # three times what prose takes. Only records with very large fields need more
_VERSION = np.dtype([("key", "<i8"), ("checksum", "<i8")])


class Table(NamedTuple):
    """Documents, each with its version, its record's JSON and its packed fields."""

    versions: Array
    records: Array
    fields: dict[str, Packed]

    @classmethod
    def joined(cls, parts: Sequence["Table"]) -> "Table":
        """The documents of several tables, in turn."""
        versions, records, fields = zip(*parts, strict=True)
        columns = {name: zip(*(own[name] for own in fields), strict=True) for name in fields[0]}
        packed = {name: Packed(*map(np.concatenate, column)) for name, column in columns.items()}
        return cls(np.concatenate(versions), np.concatenate(records), packed)

    @property
    def bytes(self) -> int:
        """About how much memory it takes."""
        return sum(map(len, self.records)) + sum(field.rows.nbytes for field in self.fields.values())

    def take(self, positions: Array) -> "Table":
        """Some of the documents."""
        fields = {name: field.take(positions) for name, field in self.fields.items()}
        return Table(self.versions.take(positions), self.records.take(positions), fields)


class Holder:
    """Has the documents of the latest state that was asked for. After a change it fetches only those that differ."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._room = client.address.hold * BYTES_PER_PASSAGE
        self._table: Table | None = None
        self._lock = threading.Lock()

    def documents(self, state: State, dimensions: int) -> Table | None:
        """A state's documents in the order of their keys, or None if they are too many or have changed since."""
        with self._lock:
            if self._room and 0 < state.passages <= self._client.address.hold:
                self._table = self._updated(state, dimensions)
            else:
                self._table = None
            table = self._table
        if table is None or (len(table.versions), table.versions["checksum"].sum()) != (
            state.documents,
            state.checksum,
        ):
            return None
        return table

    def _updated(self, state: State, dimensions: int) -> Table | None:
        old, parts, wanted = self._table, [], DOCUMENTS
        if old and old.fields["vectors"].rows.shape[1] == dimensions:
            listing = {"query": DOCUMENTS, "docvalue_fields": ["checksum"], **WITHOUT_SOURCE}
            listed = np.concatenate(list(map(_versions, self._batches(listing, state.documents))))
            same = np.isin(old.versions.view("V16"), listed.view("V16")).nonzero()[0]
            parts.append(old.take(same))
            wanted = among("key", np.setdiff1d(listed["key"], parts[0].versions["key"]).tolist())
        types = RANKED_FIELDS | {"postings": POSTING, "vectors": np.dtype(("<f4", (dimensions,)))}
        body = {"query": wanted, "docvalue_fields": ["checksum", "fields", *types], **WITH_SOURCE}
        size = sum(part.bytes for part in parts)
        for hits in self._batches(body, state.documents, BATCH_DOCUMENTS):
            parts.append(_table(hits, packed_fields(hits, types)))
            if (size := size + parts[-1].bytes) > self._room:
                self._room = 0  # or each change would fetch as much again
                return None
        table = Table.joined(parts)
        return table.take(np.argsort(table.versions["key"])) if old else table

    def _batches(self, body: Json, limit: int, *size: int) -> Iterator[list[Json]]:
        replies = pages(self._client, body | {"sort": [BY_KEY], "track_total_hits": False}, limit, *size)
        return (reply["hits"]["hits"] for reply in replies)


def _versions(hits: Sequence[Json]) -> Array:
    return np.array([(hit["sort"][0], hit["fields"]["checksum"][0]) for hit in hits], _VERSION)


def _table(hits: Sequence[Json], fields: dict[str, Packed]) -> Table:
    records = list(map(record_of, hits))
    # A document of format 1 has its values in its record alone.
    values = [
        unpacked(hit, "fields") or stored_values(record.fields).tobytes()
        for hit, record in zip(hits, records, strict=True)
    ]
    fields["fields"] = Packed.of(values, STORED_VALUE)
    fields["unshown"] = Packed.of([unshown_keys(record).tobytes() for record in records], np.dtype(np.int64))
    return Table(_versions(hits), np.array([hit["_source"]["record"] for hit in hits], object), fields)
