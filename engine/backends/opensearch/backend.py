"""An index on an OpenSearch cluster, behind the back-end protocol."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from numseek.engine.backends.opensearch import reading, schema
from numseek.engine.backends.opensearch.address import parse_address
from numseek.engine.backends.opensearch.client import Client, RefusalError
from numseek.engine.backends.opensearch.documents import PACKED_FIELDS, checksum, embedded_of, unpacked
from numseek.engine.backends.opensearch.header import parse_header
from numseek.engine.backends.opensearch.held import HeldIndex, HeldSearcher
from numseek.engine.backends.opensearch.holding import Holder
from numseek.engine.backends.opensearch.searcher import ClusterSearcher
from numseek.engine.backends.opensearch.statistics import State, Statistics, read_state
from numseek.engine.backends.opensearch.writer import ClusterWriter
from numseek.engine.backends.protocol import REMEMBERED_VALUES, SAMPLE_SIZE, Array, Searcher, TextQuery, Vectors
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Embedded
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.label import Label

_EAGER_SECONDS = 60  # how long hits bring their records, once a document has changed under a search
_MERGE_TIMEOUT = 86_400


class Caution:
    """Remembers that documents are changing under searches."""

    def __init__(self) -> None:
        self._until = float("-inf")

    def __bool__(self) -> bool:
        return time.monotonic() < self._until

    def renew(self) -> None:
        """Start or prolong it."""
        self._until = time.monotonic() + _EAGER_SECONDS


class ClusterSnapshot:
    """The statistics of one state of the index. Unless its documents are held, they are read as they are now."""

    def __init__(self, client: Client, state: State, holder: Holder, caution: Caution) -> None:
        self.state = state
        self.header = parse_header(state.header, client.address.location)
        self.size = state.documents
        self.spellings: Memo[int, Any] = Memo(REMEMBERED_VALUES)
        self._client = client
        self._statistics = Statistics(client, state)
        self._holder = holder
        self._caution = caution

    @property
    def labels(self) -> list[Label]:
        return self._statistics.vocabulary.labels

    @property
    def label_counts(self) -> Array:
        return self._statistics.vocabulary.counts

    @cached_property
    def label_sizes(self) -> Array:
        return self._statistics.label_sizes()

    @cached_property
    def sample(self) -> Vectors:
        if held := self._held:
            return held.table.fields["vectors"].rows[held.rows.passage_offsets[:-1][:SAMPLE_SIZE]]
        return self._statistics.sample(self.header.dimensions)

    def field_names(self) -> Iterator[str]:
        return self._statistics.fields.names()

    def searcher(self, text: TextQuery) -> Searcher:
        if self._held:
            return HeldSearcher(self._held, text)
        eager, renew = bool(self._caution), self._caution.renew
        return ClusterSearcher(
            self._client, self._statistics, self.header.settings, text, eager=eager, on_outdated=renew
        )

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        return reading.lookup(self._client, ids)

    def scan(self) -> Iterator[list[Embedded]]:
        return (list(map(embedded_of, hits)) for hits in reading.scan(self._client, ["spans", "vectors"]))

    def storage(self) -> dict[str, Any]:
        primaries = self._client.on_all_shards("GET", "/{index}/_stats/store,segments")["_all"]["primaries"]
        (index,) = self._client.request("GET", "/{index}/_settings")[1].values()
        return {
            "passages": self.state.passages,
            "bytes": primaries["store"]["size_in_bytes"],
            "segments": primaries["segments"]["count"],
            "shards": int(index["settings"]["index"]["number_of_shards"]),
            "replicas": int(index["settings"]["index"]["number_of_replicas"]),
            "format": schema.stored_format(self._client),
        }

    @cached_property
    def _held(self) -> HeldIndex | None:
        table = self._holder.documents(self.state, self.header.dimensions)
        return table and HeldIndex(table, self._statistics, self.header.settings)


class OpenSearchBackend:
    """Every call asks the shards for their state, and so sees what any process has committed."""

    def __init__(self, url: str) -> None:
        self._client = Client(parse_address(url))
        self.location = self._client.address.location
        self._snapshot: ClusterSnapshot | None = None
        self._holder = Holder(self._client)
        self._caution = Caution()

    @property
    def round_trips(self) -> int:
        """How many requests have been sent."""
        return self._client.round_trips

    def snapshot(self) -> ClusterSnapshot | None:
        known = self._snapshot
        state = self._state(mapping_checked=known is not None)
        if state is None:
            self._snapshot = None
            return None
        if known is None or known.state != state:
            known = self._snapshot = ClusterSnapshot(self._client, state, self._holder, self._caution)
        return known

    def writer(self, choose_header: Callable[[Header | None], Header]) -> ClusterWriter:
        return ClusterWriter(self._client, choose_header)

    def compact(self) -> None:
        # Only after a flush can a merge drop the copies of the requests that were kept for recovering replicas.
        self._client.on_all_shards("POST", "/{index}/_flush", timeout=_MERGE_TIMEOUT)
        merge = {"max_num_segments": 1}
        self._client.on_all_shards("POST", "/{index}/_forcemerge", params=merge, timeout=_MERGE_TIMEOUT)
        self._client.on_all_shards("POST", "/{index}/_refresh")

    def check(self) -> None:
        """Every shard must answer, and every document must match its checksum."""
        damaged = []
        for hits in reading.scan(self._client, ["checksum", *PACKED_FIELDS]):
            for hit in hits:
                record = hit.get("_source", {}).get("record")
                packed = (unpacked(hit, name) for name in PACKED_FIELDS)
                if not isinstance(record, str) or [checksum(record, packed)] != hit["fields"].get("checksum"):
                    damaged.append(hit["_id"])
        if damaged:
            raise NumseekError(
                f"the index {self.location} is damaged: {len(damaged):,} of its documents fail their checksums, "
                f"the first with _id {damaged[0]}. Restore a snapshot, or delete those and add them again."
            )

    def close(self) -> None:
        self._snapshot, self._holder = None, Holder(self._client)
        self._client.close()

    def _state(self, *, mapping_checked: bool) -> State | None:
        if not mapping_checked and not schema.exists(self._client):
            return None
        # Since the mapping was checked, the index may have been deleted, or its name have passed to somebody else's.
        try:
            state = read_state(self._client)
        except RefusalError:
            if schema.exists(self._client):
                raise
            return None
        if state is None:
            schema.exists(self._client)
        return state
