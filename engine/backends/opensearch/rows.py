"""The documents that one search has fetched, as the flat arrays that the engine ranks."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from numseek.engine.backends.link import Facts, Occurrences
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import POSTING, SPAN, STORED_FACT, term_code, unpacked
from numseek.engine.backends.opensearch.statistics import Vocabulary
from numseek.engine.backends.protocol import Array, Candidates, Vectors
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import FACT, offsets_of, rows_of
from numseek.indexer.storage.number_vectors import RebuiltVectors

RANKED_FIELDS = ["checksum", "spans", "facts", "contexts", "cells"]
_EAGER_SECONDS = 60


@dataclass
class Caution:
    """Once a document has changed under a search, hits bring their records for a while, so that none can again."""

    until: float = -np.inf

    def __bool__(self) -> bool:
        return time.monotonic() < self.until

    def renew(self) -> None:
        """Start or prolong it."""
        self.until = time.monotonic() + _EAGER_SECONDS


class Rows:
    """Of all the facts that it has given, fact n has the NEKG vectors 2n and 2n + 1."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        self._vocabulary, self._settings = vocabulary, settings
        self._facts = np.empty(0, FACT)

    def candidates(self, hits: Sequence[Json], passages: tuple[Array, Array] | None, *, with_facts: bool) -> Candidates:
        """Those of some documents, or of some of their passages: each by its document's position and its number."""
        keys = np.array([hit["sort"][-1] for hit in hits], np.int64)
        spans, offsets = _joined(hits, "spans", SPAN)
        scores = scores_of(hits)
        stated = self._stated(hits if with_facts else [])
        if passages is None:
            rows, owners = rows_of(offsets, np.arange(len(hits)))
            numbers = rows - offsets.take(owners)
        else:
            documents, numbers = passages
            keys, rows, owners = keys.take(documents), offsets.take(documents) + numbers, np.arange(len(numbers))
            stated = stated.by_passage(documents, numbers)
        facts = stated.facts, stated.fact_owners, stated.occurrences, stated.whole
        (starts, ends), (cosines, bm25) = spans.take(rows, axis=0).T, scores[rows].astype(np.float32).T
        return Candidates(*facts, keys, owners, numbers, starts, ends, cosines, bm25)

    def number_vectors(self, handles: Array) -> Vectors:
        """The table is shipped with numseek, so these are cheaper to make than to fetch."""
        facts = self._facts[handles // 2]
        used, facts["label"] = np.unique(facts["label"], return_inverse=True)
        table = RebuiltVectors(facts, [self._vocabulary.labels[number] for number in used.tolist()], self._settings)
        return table.take(np.where(handles % 2, facts["last_vector"], facts["first_vector"]))

    def _stated(self, hits: Sequence[Json]) -> Facts:
        keys, by_key = self._vocabulary.keys, self._vocabulary.by_key
        stored, offsets = _joined(hits, "facts", STORED_FACT)
        places = keys.searchsorted(stored["label"], sorter=by_key)
        # A label that is newer than the vocabulary is in no filter of this query, so it is no evidence either.
        known = keys.searchsorted(stored["label"], "right", sorter=by_key) > places
        facts = np.empty(np.count_nonzero(known), FACT)
        facts[list(STORED_FACT.names or ())] = stored[known]
        facts["label"] = by_key.take(places[known])
        facts["first_vector"] = 2 * (len(self._facts) + np.arange(len(facts)))
        facts["last_vector"] = facts["first_vector"] + 1
        self._facts = np.concatenate([self._facts, facts])
        contexts, sizes = _joined(hits, "contexts", POSTING)
        holders = offsets[:-1].repeat(np.diff(sizes)) + (contexts["place"] >> 8)
        codes, positions = np.where(known.take(holders), contexts["word"] >> 16, 0), known.cumsum().take(holders) - 1

        def occurrences(words: Iterable[str]) -> Iterator[Occurrences]:
            for word in words:
                if len(found := (codes == term_code(word)).nonzero()[0]):
                    yield Occurrences(word, positions.take(found), contexts["place"].take(found).astype(np.uint8))

        return Facts(facts, np.arange(len(hits)).repeat(np.diff(offsets))[known], occurrences, None)


def scores_of(hits: Sequence[Json]) -> Array:
    """The cosine and the BM25 score of each of their passages."""
    return np.array([score for hit in hits for score in hit["fields"]["scores"]]).reshape(-1, 2)


def _joined(hits: Sequence[Json], name: str, layout: np.dtype[Any]) -> tuple[Array, Array]:
    """The rows of a packed field, and each hit's offset among them."""
    parts = [unpacked(hit, name) for hit in hits]
    return np.frombuffer(b"".join(parts), layout), offsets_of(list(map(len, parts))) // layout.itemsize
