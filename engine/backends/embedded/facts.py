"""Gathers the facts of a snapshot's documents, across its segments."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import accumulate
from operator import or_

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of
from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.link import Facts, LabelSet, Occurrences, distinct
from numseek.engine.backends.protocol import Array, Vectors
from numseek.engine.memo import Memo
from numseek.indexer.label import Label
from numseek.indexer.nekg import scales
from numseek.indexer.storage.arrays import rows_of, run_of, shared
from numseek.indexer.terms import key_of

_WEIGHED_TOGETHER = 32_768  # documents, since weighing takes 150 bytes a fact
_LOOKED_UP_FROM_SHARE = 0.05  # of the rows that some span: a table of so many is quicker than a search for each


class FactTable:
    """Facts come out with their labels numbered as in the snapshot, and their vectors across the segments."""

    def __init__(self, layout: Layout, labels: Sequence[Label]) -> None:
        self._layout, segments = layout, layout.segments
        numbering = {label: number for number, label in enumerate(labels)}
        self._labels = [np.array([numbering[label] for label in segment.labels], np.int32) for segment in segments]
        self._vector_starts = np.array([0, *accumulate(segment.number_vectors.rows for segment in segments)])
        self._postings: Memo[tuple[int, str], tuple[Array, Array]] = Memo(4096)
        self._with_word: Memo[str, Bits] = Memo(layout.remembered_sets // 8)
        self._with_labels: Memo[LabelSet, Bits] = Memo(layout.remembered_sets // 8)

    def live(self) -> Iterator[tuple[Array, Array]]:
        """For each segment, the labels and the first numbers of its live facts."""
        for segment, labels in zip(self._layout.segments, self._labels, strict=True):
            facts, live = segment.arrays["facts"], slice(None) if self._layout.is_whole else segment.live_facts
            yield labels.take(facts["label"][live]), facts["first"][live]

    def with_labels(self, labels: LabelSet) -> Bits:
        """The documents that have a fact with one of some labels."""
        return self._with_labels.get(labels, partial(self._labelled, labels))

    def of(self, documents: Array, labels: LabelSet | None = None) -> Facts:
        """The facts of some documents, or only those with some labels."""
        facts, owners, placed, before = [], [], [], 0
        for number, own in self._layout.split(documents, self._layout.document_starts):
            arrays = self._layout.segments[number].arrays
            rows, holders = rows_of(arrays["fact_offsets"], own)
            part = arrays["facts"].take(rows)
            part["label"] = renumbered = self._labels[number].take(part["label"])
            if labels and len(kept := labels.mask.take(renumbered).nonzero()[0]) < len(rows):
                rows, holders, part = rows.take(kept), holders.take(kept), part.take(kept)
            if number:
                part["first_vector"] += self._vector_starts[number]
                part["last_vector"] += self._vector_starts[number]
            facts.append(part)
            owners.append(holders + before if before else holders)
            placed.append((number, rows.astype(np.int32)))
            before += len(own)
        return Facts(joined(facts), joined(owners), partial(self._occurrences, placed), None)

    def of_passages(self, passages: Array, labels: LabelSet | None = None) -> Facts:
        """The same for some passages."""
        homes = self._layout.passage_documents.take(passages)
        documents = distinct(homes)
        numbers = passages - self._layout.passage_offsets.take(homes)
        return self.of(documents, labels).by_passage(documents.searchsorted(homes), numbers)

    def in_blocks(self, handles: Array, labels: LabelSet, *, passages: bool) -> Iterator[tuple[Array, Facts]]:
        """Some of many documents or passages at a time, with their facts that have some labels."""
        gather = self.of_passages if passages else self.of
        for start in range(0, len(handles), _WEIGHED_TOGETHER):
            block = handles[start : start + _WEIGHED_TOGETHER]
            yield block, gather(block, labels)

    def with_words(self, words: Iterable[str]) -> Bits:
        """The documents that have one of some words in a fact's context."""
        each = [self._with_word.get(word, partial(self._worded, word)) for word in words]
        return reduce(or_, each, np.zeros_like(self._layout.live))

    def number_vectors(self, handles: Array) -> Vectors:
        """The NEKG vectors that facts refer to."""
        segments = self._layout.segments
        if len(segments) == 1:
            return segments[0].number_vectors.take(handles)
        vectors = np.empty((len(handles), scales.DIMENSIONS), np.float32)
        homes = self._vector_starts.searchsorted(handles, "right") - 1
        for number, segment in enumerate(segments):
            own = homes == number
            vectors[own] = segment.number_vectors.take(handles[own] - self._vector_starts[number])
        return vectors

    def _occurrences(self, placed: list[tuple[int, Array]], words: Iterable[str]) -> list[Occurrences]:
        """Where words stand in the contexts of some facts, given their ascending rows in each segment."""
        found, before = [], 0
        for number, rows in placed:
            finder = _Finder(rows)
            for word in words if len(rows) else ():
                facts, places = self._postings.get((number, word), partial(self._context_postings, number, word))
                if len(facts):
                    positions, filed = finder.shared(facts)
                    found.append(Occurrences(word, positions + before, places.take(filed)))
            before += len(rows)
        return found

    def _labelled(self, labels: LabelSet) -> Bits:
        pairs = zip(self._layout.segments, self._labels, strict=True)
        masks = (labels.mask.take(own).take(segment.arrays["facts"]["label"]) for segment, own in pairs)
        return self._holders(mask.nonzero()[0] for mask in masks)

    def _worded(self, word: str) -> Bits:
        return self._holders(self._context_postings(number, word)[0] for number in range(len(self._labels)))

    def _holders(self, rows: Iterable[Array]) -> Bits:
        """The documents that have some facts, given their rows in each segment."""
        layout = self._layout
        found = [
            segment.arrays["fact_offsets"].searchsorted(own, "right") + (start - 1)
            for segment, start, own in zip(layout.segments, layout.document_starts, rows, strict=False)
        ]
        return bits_of(found, layout.document_starts[-1])

    def _context_postings(self, number: int, word: str) -> tuple[Array, Array]:
        arrays = self._layout.segments[number].arrays
        run = run_of(arrays["context_keys"], arrays["context_offsets"], key_of(word))
        return arrays["context_facts"][run], arrays["context_places"][run]


class _Finder:
    """Finds some ascending rows of facts in one list of postings after another."""

    def __init__(self, rows: Array) -> None:
        self._rows = rows

    def shared(self, facts: Array) -> tuple[Array, Array]:
        """The positions, among the rows and among some ascending facts, of those that are in both."""
        rows = self._rows
        first, last = rows.item(0), rows.item(-1)
        if len(rows) < _LOOKED_UP_FROM_SHARE * (last - first):
            return shared(rows, facts) if len(facts) >= len(rows) else shared(facts, rows)[::-1]
        start, stop = facts.searchsorted(np.array([first, last + 1], facts.dtype)).tolist()
        positions = self._positions.take(facts[start:stop] - first)
        filed = (positions >= 0).nonzero()[0]
        return positions.take(filed), filed + start

    @cached_property
    def _positions(self) -> Array:
        """For each row from the first to the last, its position or -1."""
        rows = self._rows
        positions = np.full(rows[-1] - rows[0] + 1, -1)
        positions[rows - rows[0]] = np.arange(len(rows))
        return positions
