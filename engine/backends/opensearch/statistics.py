"""What a query needs to know of the whole index.

OpenSearch's own statistics count deleted documents and know nothing of passages. These are gathered by aggregations,
which each shard caches until it changes.
"""

import json
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.opensearch import scripts
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import label_name, token, unpacked
from numseek.engine.backends.opensearch.fields import ClusterFields
from numseek.engine.backends.opensearch.reading import BY_KEY, WITH_SOURCE, WITHOUT_SOURCE
from numseek.engine.backends.opensearch.schema import DOCUMENTS, HEADER_KEY
from numseek.engine.backends.opensearch.terms import TermCounts
from numseek.engine.backends.protocol import MIN_POOL, RANKED_WHOLE_UP_TO, SAMPLE_SIZE, Array, Vectors
from numseek.engine.memo import Memo
from numseek.indexer.label import Label

LABELS_PER_PAGE = 20_000  # within the default search.max_buckets of 65,535
_SUMS = ("checksum", "passages", "length")


class State(NamedTuple):
    """Changes with any document or the header, whoever wrote it and whether or not they lived to commit."""

    header: str
    documents: int
    checksum: int
    passages: int
    length: int


class Vocabulary(NamedTuple):
    """The labels in use, in order. `by_key` has the positions that sort their keys."""

    labels: list[Label]
    counts: Array
    tokens: list[str]
    sorted_keys: Array
    by_key: Array


def read_state(client: Client) -> State | None:
    """The index's present state, or None if it has no header yet."""
    sums = {name: {"sum": {"field": name}} for name in _SUMS}
    header = {"filter": {"term": {"key": HEADER_KEY}}, "aggs": {"only": {"top_hits": {"size": 1, **WITH_SOURCE}}}}
    # A search with no hits of its own is answered whole from each shard's cache, until that shard changes.
    body = {"size": 0, "aggs": {"header": header, "totals": {"filter": DOCUMENTS, "aggs": sums}}}
    found = client.search(body)["aggregations"]
    if not (headers := found["header"]["only"]["hits"]["hits"]):
        return None
    figures = (round(found["totals"][name]["value"]) for name in _SUMS)
    return State(headers[0]["_source"]["record"], found["totals"]["doc_count"], *figures)


class Statistics:
    """Each is fetched when it is first needed, and kept for as long as the state is the same."""

    def __init__(self, client: Client, state: State) -> None:
        self.mean_length = max(state.length, 1) / max(state.passages, 1)
        self.top_scores: Memo[tuple[tuple[str, float], ...], float] = Memo(4096)
        self._client = client
        self.documents, self.passages = state.documents, state.passages
        self.is_exhaustive = state.passages <= RANKED_WHOLE_UP_TO
        self.pool = state.passages + 1 if self.is_exhaustive else MIN_POOL
        self.fields = ClusterFields(client)
        self.terms = TermCounts(client, state.passages)
        self._vocabulary: Vocabulary | None = None
        self._lock = threading.Lock()

    @property
    def vocabulary(self) -> Vocabulary:
        """Every label of a live quantity, and how many have it."""
        with self._lock:  # two fetches could differ, and all threads must number the labels alike
            self._vocabulary = self._vocabulary or self._fetch_vocabulary()
            return self._vocabulary

    def _fetch_vocabulary(self) -> Vocabulary:
        counts = {label: bucket["doc_count"] for label, bucket in self._by_label({})}
        labels = sorted(counts)
        keys = np.array([label_name(label)[1] for label in labels], np.int64)
        tally = np.array([counts[label] for label in labels], np.int64)
        return Vocabulary(labels, tally, list(map(token, keys.tolist())), np.sort(keys), np.argsort(keys))

    def label_sizes(self) -> Array:
        """For each label of the vocabulary, the sums of label.size_moments."""
        logarithms = {"extended_stats": {"field": "quantities.first", "script": scripts.logarithm()}}
        stated = {"filter": {"bool": {"must_not": {"term": {"quantities.first": 0}}}}, "aggs": {"logs": logarithms}}
        found = {label: bucket["stated"]["logs"] for label, bucket in self._by_label({"stated": stated})}
        rows = [found.get(label, {}) for label in self.vocabulary.labels]
        sums = [[row.get(name) or 0.0 for name in ("count", "sum", "sum_of_squares")] for row in rows]
        return np.array(sums).reshape(-1, 3)

    def _by_label(self, aggregations: Json) -> Iterator[tuple[Label, Json]]:
        page: Json = {"size": LABELS_PER_PAGE, "sources": [{"name": {"terms": {"field": "quantities.name"}}}]}
        while True:
            facts = {"nested": {"path": "quantities"}, "aggs": {"labels": {"composite": page, "aggs": aggregations}}}
            found = self._client.search({"size": 0, "aggs": {"facts": facts}})["aggregations"]["facts"]["labels"]
            yield from ((Label(*json.loads(bucket["key"]["name"])), bucket) for bucket in found["buckets"])
            if len(found["buckets"]) < LABELS_PER_PAGE:
                return
            page = page | {"after": found["after_key"]}

    def sample(self, dimensions: int) -> Vectors:
        """The opening passages of the documents with the lowest keys."""
        body = {"query": DOCUMENTS, "sort": [BY_KEY], "size": SAMPLE_SIZE, "track_total_hits": False, **WITHOUT_SOURCE}
        hits = self._client.search(body | {"script_fields": {"opening": {"script": scripts.opening_vector()}}})
        rows = [unpacked(hit, "opening") for hit in hits["hits"]["hits"]]
        return np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), dimensions)
