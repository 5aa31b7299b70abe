"""One change to an index on a cluster. Each document is atomic and durable by itself, and writers take no lock."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Self

import numpy as np

from numseek.engine.backends.opensearch import bulk, cells, reading, schema
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import embedded_of, to_source
from numseek.engine.backends.opensearch.header import read_header, swap_header
from numseek.engine.backends.opensearch.statistics import read_state
from numseek.engine.backends.protocol import Array, Vectors
from numseek.indexer.analysis import Analysis, Embedded
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.ingestion import require_dimensions

_MAX_REJECTED = 100  # beyond this the fault is the cluster's, and going on would only make the list longer
_MAX_ROUNDS = 50


class ClusterWriter:
    """The index is created by the first write, so input that is bad from the start leaves nothing behind."""

    def __init__(self, client: Client, choose_header: Callable[[Header | None], Header], *, rereading: bool) -> None:
        self._client = client
        self._bulk = bulk.Bulk(client)
        self._format = schema.stored_format(client)
        stored = read_header(client) if self._format else None
        self._base = stored.header if stored else None
        self.header = choose_header(self._base)
        self._passages = 0  # in the index, counting as new those that this writer has replaced
        if stored:
            # A writer that died may have left documents unrefreshed, and `lookup` must not call those unchanged.
            self._refresh()
            if state := read_state(client):
                self._passages = state.passages
                if not rereading:
                    state.require_current(client.address.location)
        self._atlas: cells.Atlas | None = None
        self._claimed: dict[str, Json] = {}
        self._rounds = 0
        # The cluster indexes one batch while this process reads the next.
        self._sender = ThreadPoolExecutor(1)
        self._sending: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sender.shutdown()

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that the index holds."""
        return reading.lookup(self._client, ids) if self._base else {}

    def claim(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """The same, for documents that will be written back only over the versions that were read."""
        return self._claim(reading.hits_with(self._client, ids)) if self._base else {}

    def overtaken(self) -> list[str]:
        """The ids that another writer changed between their claim and their write. Its changes are then visible."""
        self._finish_sending()
        ids, self._bulk.overtaken = self._bulk.overtaken, []
        self._rounds += 1
        if ids and self._rounds > _MAX_ROUNDS:
            raise NumseekError(f"other writers keep changing {ids[0][:100]!r}. The rest is stored; run this again.")
        if ids:
            self._refresh()
        return ids

    def scan(self) -> Iterator[list[Embedded]]:
        """Every document. Each batch is claimed until the next is taken."""
        for hits in reading.scan(self._client, ["spans", "vectors"]) if self._base else ():
            yield list(self._claim(hits).values())
            self._claimed = {}

    def encode(self, texts: Sequence[str], encoder: CheckedEncoder) -> Vectors:
        """The passages' vectors. An interrupted run resumes from the documents that it stored."""
        return encoder.encode(texts)

    def write(self, analyses: Sequence[Analysis], vectors: Vectors) -> None:
        """Add or replace documents."""
        require_dimensions(self.header, vectors)
        self.header = replace(self.header, dimensions=vectors.shape[1])
        if self._base is None or not self._base.dimensions:
            self._store_header()
        if self._format and self._format < schema.FORMAT_VERSION:
            schema.upgrade(self._client)
            self._format = schema.FORMAT_VERSION
        edges = np.cumsum([len(analysis.spans) for analysis in analyses])[:-1]
        parts = np.split(vectors, edges), np.split(self._cells_of(vectors), edges)
        actions = [
            bulk.indexing(analysis.record.id, to_source(analysis, *own), self._claimed.pop(analysis.record.id, {}))
            for analysis, *own in zip(analyses, *parts, strict=True)
        ]
        self._finish_sending()
        if len(self._bulk.rejected) >= _MAX_REJECTED:
            raise self._rejections("The run stopped there, and what it had stored is kept.")
        self._sending = self._sender.submit(self._send, actions)

    def delete(self, ids: Sequence[str]) -> int:
        """Remove documents, and say how many of them were there."""
        self._finish_sending()
        before = self._bulk.deleted
        self._send(map(bulk.deleting, dict.fromkeys(ids)))
        return self._bulk.deleted - before

    def commit(self) -> None:
        """Make the change visible, and then report any documents that were rejected."""
        self._finish_sending()
        # A bulk request re-creates an index that was deleted under it, with a mapping of OpenSearch's own.
        if self._base and not schema.exists(self._client):
            raise NumseekError(f"the index {self._client.address.location} was deleted during this change")
        if self.header != self._base and not self._bulk.rejected:
            self._store_header()
        self._refresh()
        if self._bulk.rejected:
            raise self._rejections("The rest of the change is stored.")

    def _cells_of(self, vectors: Vectors) -> Array:
        """Those of some passages that are about to be written, in a new atlas if the index has outgrown the last."""
        self._passages += len(vectors)
        if self._passages >= cells.due_at(self._atlas):
            self._atlas = next(iter(cells.read_atlases(self._client, 1)), None)
        if self._passages >= cells.due_at(self._atlas):
            self._finish_sending()
            self._refresh()
            self._passages = len(vectors) + (state.passages if (state := read_state(self._client)) else 0)
        if self._passages >= cells.due_at(self._atlas):
            self._atlas = cells.add_atlas(self._client, self._atlas.end if self._atlas else 0, self._passages, vectors)
        return self._atlas.cells_of(vectors) if self._atlas else np.full(len(vectors), cells.NO_CELL)

    def _claim(self, hits: Iterable[Json]) -> dict[str, Embedded]:
        found = {}
        for hit in hits:
            item = embedded_of(hit)
            found[item.document.id], self._claimed[item.document.id] = item, reading.version_of(hit)
        return found

    def _send(self, actions: Iterable[bulk.Action]) -> None:
        try:
            self._bulk.send(actions)
        except NumseekError as error:
            rejected = f"\n{self._rejections('')}" if self._bulk.rejected else ""
            raise NumseekError(
                f"{error}\nPart of this change may be stored. It is safe to run it again.{rejected}"
            ) from None

    def _finish_sending(self) -> None:
        sending, self._sending = self._sending, None
        if sending:
            sending.result()

    def _refresh(self) -> None:
        self._client.on_all_shards("POST", "/{index}/_refresh")

    def _store_header(self) -> None:
        if self._base is None:
            schema.create(self._client)
        while True:
            stored = read_header(self._client)
            if stored and stored.header != self._base:
                self._join(stored.header)
            if (stored and stored.header == self.header) or swap_header(self._client, stored, self.header):
                self._base = self.header
                return

    def _join(self, theirs: Header) -> None:
        """Go on only if another writer's new header is the one that this writer's documents were made for."""
        dimensions = self.header.dimensions or theirs.dimensions
        self.header = replace(self.header, dimensions=dimensions)
        if replace(theirs, dimensions=theirs.dimensions or dimensions) != self.header:
            raise NumseekError(
                f"another process gave {self._client.address.location} a different encoder or different settings "
                "during this change. Run it again."
            )

    def _rejections(self, outcome: str) -> NumseekError:
        ids: dict[str, list[str]] = defaultdict(list)
        for id_, reason in self._bulk.rejected.items():
            ids[reason].append(repr(id_))
        count, location = len(self._bulk.rejected), self._client.address.location
        summary = f"the cluster at {location} rejected {count:,} document{'s' * (count != 1)}. {outcome}".strip()
        return NumseekError("\n".join([summary, *(f"  {', '.join(own)}: {reason}" for reason, own in ids.items())]))
