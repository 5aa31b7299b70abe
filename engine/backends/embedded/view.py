"""One segment as a part of a snapshot: turns the leaves of a filter into masks over its documents."""

from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import HasNumber, HasQuantity, HasTerm, HasValue, LabelSet
from numseek.engine.backends.protocol import BM25_B, BM25_K1, Array
from numseek.engine.memo import Memo
from numseek.indexer.quantities.label import Label
from numseek.indexer.storage.arrays import rows_of, run_of
from numseek.indexer.storage.segment import Segment
from numseek.indexer.terms import key_of


class _Column(NamedTuple):
    """Rows of the sorted columns. `allowed` is a mask over the segment's labels, or None if all in the column are."""

    start: int
    stop: int
    ranges: bool
    allowed: Array | None


class SegmentView:
    """Masks that it returns may be shared, and must not be changed."""

    def __init__(self, segment: Segment, numbering: dict[Label, int], mean_length: float) -> None:
        self.segment = segment
        self.arrays = segment.arrays
        self.size = len(segment.live)
        self.labels = np.array([numbering[label] for label in segment.labels], np.int32)
        self.live: Array | None = None if segment.live.all() else segment.live
        self.live_passages: Array | None = None if self.live is None else segment.live_passages
        self.stored_passages = len(self.arrays["passage_lengths"])
        self.passages = self.stored_passages if self.live_passages is None else int(self.live_passages.sum())
        self.one_passage_each = self.stored_passages == self.size
        self._mean_length = mean_length
        self._columns: Memo[LabelSet, list[_Column]] = Memo(256)
        self._presence: Memo[LabelSet, Array] = Memo(32)

    def label_counts(self) -> Array:
        """How many live facts have each of the segment's labels."""
        labels = self.arrays["column_labels"]
        if self.live is not None:
            labels = labels[self.live[self.arrays["column_documents"]]]
        return np.bincount(labels, minlength=len(self.labels))

    @cached_property
    def length_norms(self) -> Array:
        """The part of BM25's denominator that depends on a passage's length."""
        lengths = self.arrays["passage_lengths"].astype(np.float32)
        norms: Array = lengths * np.float32(BM25_K1 * BM25_B / self._mean_length) + np.float32(BM25_K1 * (1 - BM25_B))
        return norms

    def postings(self, term: str) -> tuple[Array, Array]:
        """The live passages with a term, and its count in each."""
        run = run_of(self.arrays["term_keys"], self.arrays["term_offsets"], key_of(term))
        passages, counts = self.arrays["term_passages"][run], self.arrays["term_counts"][run]
        if self.live_passages is None:
            return passages, counts
        live = self.live_passages[passages]
        return passages[live], counts[live]

    def documents_of(self, passages: Array) -> Array:
        """Each passage's document."""
        return passages if self.one_passage_each else self.arrays["passage_documents"].take(passages)

    def passages_of(self, documents: Array) -> tuple[Array, Array]:
        """The documents' passages, and each one's owner as a position among the documents."""
        if self.one_passage_each:
            return documents, np.arange(len(documents))
        return rows_of(self.arrays["passage_offsets"], documents)

    def mask(self, leaf: HasQuantity | HasTerm | HasValue | HasNumber) -> Array:
        """The documents for which a leaf holds, deleted ones included."""
        if isinstance(leaf, HasQuantity) and leaf == HasQuantity(leaf.labels):
            return self._presence.get(leaf.labels, lambda: self._marked(leaf))
        return self._marked(leaf)

    def _marked(self, leaf: HasQuantity | HasTerm | HasValue | HasNumber) -> Array:
        arrays = self.arrays
        mask = np.zeros(self.size, bool)
        match leaf:
            case HasQuantity():
                for rows, passing in self.column_rows(leaf):
                    documents = arrays["column_documents"][rows]
                    mask[documents if passing is None else documents[passing]] = True
            case HasTerm():
                mask[self.documents_of(self.postings(leaf.term)[0])] = True
            case HasValue():
                for key in leaf.keys:
                    mask[arrays["value_documents"][run_of(arrays["value_keys"], arrays["value_offsets"], key)]] = True
            case HasNumber():
                run = run_of(arrays["number_keys"], arrays["number_offsets"], leaf.key)
                values = arrays["number_values"][run]
                mask[arrays["number_documents"][run][(values >= leaf.low) & (values <= leaf.high)]] = True
        return mask

    def column_rows(self, leaf: HasQuantity) -> Iterator[tuple[slice, Array | None]]:
        """Stretches of the columns, found by binary search, each with a mask of its rows that pass, or None for all."""
        arrays = self.arrays
        for column in self._columns.get(leaf.labels, lambda: self._columns_with(leaf.labels)):
            firsts = arrays["column_firsts"][column.start : column.stop]
            lowest = leaf.first_min if column.ranges else max(leaf.first_min, leaf.last_min)
            start = column.start + int(firsts.searchsorted(lowest))
            rows = slice(start, column.start + int(firsts.searchsorted(leaf.first_max, "right")))
            if rows.start >= rows.stop:
                continue
            tests = []
            if column.allowed is not None:
                tests.append(column.allowed.take(arrays["column_labels"][rows]))
            if column.ranges and leaf.last_min > -inf:
                tests.append(arrays["column_lasts"][rows] >= leaf.last_min)
            if leaf.open:
                tests.append(arrays["column_opens"][rows] == leaf.open)
            yield rows, np.logical_and.reduce(tests) if len(tests) > 1 else tests[0] if tests else None

    def _columns_with(self, labels: LabelSet) -> list[_Column]:
        allowed = labels.mask[self.labels]
        homes, offsets = self.arrays["label_columns"], self.arrays["column_offsets"].tolist()
        mixed = set(homes[~allowed].tolist())
        return [
            _Column(offsets[column], offsets[column + 1], column > home, allowed if home in mixed else None)
            for home in set(homes[allowed].tolist())
            for column in (home, home + 1)
            if offsets[column] < offsets[column + 1]
        ]
