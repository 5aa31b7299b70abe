"""An index on an OpenSearch cluster, behind the back-end protocol."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from numseek.engine.backends.opensearch import reading, schema
from numseek.engine.backends.opensearch.address import parse_address
from numseek.engine.backends.opensearch.client import Client, RefusalError
from numseek.engine.backends.opensearch.documents import checksum, embedded_of, unpacked
from numseek.engine.backends.opensearch.rows import Caution
from numseek.engine.backends.opensearch.searcher import ClusterSearcher
from numseek.engine.backends.opensearch.statistics import State, Statistics, read_state
from numseek.engine.backends.opensearch.writer import ClusterWriter
from numseek.engine.backends.protocol import REMEMBERED_VALUES, Array
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Embedded
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.label import Label

_MERGE_TIMEOUT = 86_400


class ClusterSnapshot:
    """The statistics of one state of the index. Its documents are read as they are now."""

    def __init__(self, client: Client, state: State, caution: Caution) -> None:
        self.state, self.size, self.passages = state, state.documents, state.passages
        self.spellings: Memo[int, Any] = Memo(REMEMBERED_VALUES)
        self._client, self._statistics, self._caution = client, Statistics(client, state), caution
        self.header = self._statistics.header

    @property
    def labels(self) -> list[Label]:
        return self._statistics.vocabulary.labels

    @property
    def label_counts(self) -> Array:
        return self._statistics.vocabulary.counts

    @property
    def label_sizes(self) -> Array:
        return self._statistics.vocabulary.sizes

    def field_names(self) -> Iterator[str]:
        return iter(self._statistics.field_names)

    def searcher(self, *, passages: bool = False) -> ClusterSearcher:
        passages &= self.passages > self.size
        return ClusterSearcher(self._statistics, self._caution, passages=passages)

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


class OpenSearchBackend:
    """Every call asks the shards for their state, and so sees what any process has committed."""

    def __init__(self, url: str) -> None:
        self._client = Client(parse_address(url))
        self.location = self._client.address.location
        self._snapshot: ClusterSnapshot | None = None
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
            known = self._snapshot = ClusterSnapshot(self._client, state, self._caution)
        return known

    def writer(self, choose_header: Callable[[Header | None], Header], *, rereading: bool = False) -> ClusterWriter:
        return ClusterWriter(self._client, choose_header, rereading=rereading)

    def compact(self) -> None:
        # Only after a flush can a merge drop the copies of the requests that were kept for recovering replicas.
        self._client.on_all_shards("POST", "/{index}/_flush", timeout=_MERGE_TIMEOUT)
        merge = {"max_num_segments": 1}
        self._client.on_all_shards("POST", "/{index}/_forcemerge", params=merge, timeout=_MERGE_TIMEOUT)
        self._client.on_all_shards("POST", "/{index}/_refresh")

    def check(self) -> None:
        """Every shard must answer, and every document must match its checksum."""
        damaged = []
        for hits in reading.scan(self._client, ["checksum", *schema.PACKED_FIELDS]):
            for hit in hits:
                record = hit.get("_source", {}).get("record")
                packed = (unpacked(hit, name) for name in schema.PACKED_FIELDS)
                if not isinstance(record, str) or [checksum(record, packed)] != hit["fields"].get("checksum"):
                    damaged.append(hit["_id"])
        if damaged:
            raise NumseekError(
                f"the index {self.location} is damaged: {len(damaged):,} of its documents fail their checksums, "
                f"the first with _id {damaged[0]}. Restore a snapshot, or delete those and add them again."
            )

    def close(self) -> None:
        self._snapshot = None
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
