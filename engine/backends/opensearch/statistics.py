"""What queries need to know of the whole index. It is fetched when it is first needed, and kept until a change.

OpenSearch's own statistics count deleted documents and know nothing of passages, so these come from aggregations.
"""

import json
import threading
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from numseek.engine.backends.opensearch import scripts
from numseek.engine.backends.opensearch.cells import Atlas, read_atlases
from numseek.engine.backends.opensearch.client import Client, Json, to_line
from numseek.engine.backends.opensearch.documents import label_name, unit_key
from numseek.engine.backends.opensearch.header import parse_header
from numseek.engine.backends.opensearch.reading import WITH_SOURCE
from numseek.engine.backends.opensearch.schema import DOCUMENTS, FORMAT_VERSION, HEADER_ID
from numseek.engine.backends.protocol import Array
from numseek.engine.memo import Memo
from numseek.indexer.errors import NumseekError
from numseek.indexer.label import Label

NAMES_PER_PAGE = 10_000
_SUMS = ("format", "checksum", "passages", "length", "_seq_no", "cells")


class State(NamedTuple):
    """Changes with any document or the header, whoever wrote it and whether or not they lived to commit.

    `versions` tells apart the same documents after some were written again, and `cells` after a rebuild.
    """

    header: str
    documents: int
    format: int
    checksum: int
    passages: int
    length: int
    versions: int
    cells: int

    def require_current(self, location: str) -> None:
        """Raise if some documents are of an older format, which can only be read back."""
        if self.format != FORMAT_VERSION * self.documents:
            raise NumseekError(
                f"the index {location} has documents in an older format. To bring them up to date, which embeds "
                f"nothing, run: numseek reread --index {location}"
            )


class Vocabulary(NamedTuple):
    """The labels in use, in order, with their keys, their counts and the sums of label.size_moments.

    `kinds` are equal for labels of one kind, and `units` has each one's documents.unit_key.
    """

    labels: list[Label]
    keys: Array
    by_key: Array
    counts: Array
    sizes: Array
    kinds: Array
    units: Array


class Cells(NamedTuple):
    """The atlases, and how many documents are in each of their cells."""

    atlases: list[Atlas]
    sizes: Array


def name_of(query: Json | None) -> bytes | None:
    """A short key for what is remembered of a query."""
    return blake2b(to_line(query), digest_size=16).digest() if query else None


def read_state(client: Client) -> State | None:
    """The index's present state, or None if it has no header yet."""
    sums = {name: {"sum": {"field": name}} for name in _SUMS}
    header = {"filter": {"ids": {"values": [HEADER_ID]}}, "aggs": {"only": {"top_hits": {"size": 1, **WITH_SOURCE}}}}
    # A search with no hits of its own is answered whole from each shard's cache, until that shard changes.
    body = {"size": 0, "aggs": {"header": header, "totals": {"filter": DOCUMENTS, "aggs": sums}}}
    found = client.search(body)["aggregations"]
    if not (headers := found["header"]["only"]["hits"]["hits"]):
        return None
    figures = (round(found["totals"][name]["value"]) for name in _SUMS)
    return State(headers[0]["_source"]["record"], found["totals"]["doc_count"], *figures)


class Statistics:
    """Those of one state."""

    def __init__(self, client: Client, state: State) -> None:
        self.client, self.state = client, state
        self.header = parse_header(state.header, client.address.location)
        self.bulky: Memo[tuple[bytes | None, str | int], Any] = Memo(128)
        self._vocabulary: Vocabulary | None = None
        self._lock = threading.Lock()
        self._known: dict[Any, Any] = {}

    @property
    def known(self) -> dict[Any, Any]:
        """Where searchers keep answers that depend on the state alone. It starts afresh when it is full."""
        if len(self._known) > 50_000:
            self._known = {}
        return self._known

    @property
    def vocabulary(self) -> Vocabulary:
        """That of the live facts."""
        with self._lock:  # two fetches could differ, and all threads must number the labels alike
            self._vocabulary = self._vocabulary or self._fetch_vocabulary()
            return self._vocabulary

    @cached_property
    def field_names(self) -> list[str]:
        """The dotted name of every field."""
        return list(self._fetch_names())

    @cached_property
    def cells(self) -> Cells | None:
        """None if there is no atlas, or if a copy of a shard has yet to show one of them."""
        atlases = read_atlases(self.client)
        if [atlas.first for atlas in atlases] != [0, *(atlas.end for atlas in atlases[:-1])]:
            return None
        sizes = np.zeros(atlases[-1].end)
        query, terms = {"range": {"cells": {"gte": 0}}}, {"field": "cells", "size": len(sizes) + 1}
        reply = self.client.search({"query": query, "size": 0, "aggs": {"cells": {"terms": terms}}})
        for bucket in reply["aggregations"]["cells"]["buckets"]:
            if 0 <= bucket["key"] < len(sizes):
                sizes[bucket["key"]] = bucket["doc_count"]
        return Cells(atlases, sizes)

    def _fetch_vocabulary(self) -> Vocabulary:
        self.state.require_current(self.client.address.location)
        rows = scripts.rows_in(self.client.search(scripts.table("labels", DOCUMENTS)))
        named = {name: Label(*json.loads(name)) for name in {name for name, _ in rows}}
        labels = sorted(named.values())
        numbers, sums = {label: number for number, label in enumerate(labels)}, np.zeros((len(labels), 4))
        if rows:
            np.add.at(sums, [numbers[named[name]] for name, _ in rows], np.array([own for _, own in rows], float))
        keys = np.array([label_name(label)[1] for label in labels], np.int64)
        kinds = np.unique([label.kind for label in labels], return_inverse=True)[1]
        units = np.array(list(map(unit_key, labels)), np.int64)
        return Vocabulary(labels, keys, keys.argsort(), sums[:, 0].astype(np.int64), sums[:, 1:], kinds, units)

    def _fetch_names(self) -> Iterator[str]:
        page: Json = {"size": NAMES_PER_PAGE, "sources": [{"name": {"terms": {"field": "names"}}}]}
        while True:
            found = self.client.search({"size": 0, "aggs": {"names": {"composite": page}}})["aggregations"]["names"]
            yield from (json.loads(bucket["key"]["name"]) for bucket in found["buckets"])
            if len(found["buckets"]) < NAMES_PER_PAGE:
                return
            page = page | {"after": found["after_key"]}
