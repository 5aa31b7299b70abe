"""Gathers the facts of a snapshot's documents, across its segments."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.link import Facts, LabelSet, Link, Occurrences, Weighed, distinct
from numseek.engine.backends.protocol import Array, Vectors
from numseek.engine.memo import Memo
from numseek.indexer.label import Label
from numseek.indexer.nekg import scales
from numseek.indexer.storage.arrays import rows_of, run_of
from numseek.indexer.terms import key_of

_WEIGHED_TOGETHER = 32_768  # documents, since weighing takes 150 bytes a fact
_REMEMBERED_FACTS = 2_000_000
_MOST_REMEMBERED_LINKS = 8


class _Whole(NamedTuple):
    """Every document weighed by a link. `leads` has, for each segment's facts, the points that one can lose and still
    decide as it does: none if it has a rival."""

    blocks: list[Weighed]
    leads: list[Array]


class FactTable:
    """Facts come out with their labels numbered as in the snapshot, and their vectors across the segments."""

    def __init__(self, layout: Layout, labels: Sequence[Label]) -> None:
        self._layout, segments = layout, layout.segments
        numbering = {label: number for number, label in enumerate(labels)}
        self._labels = [np.array([numbering[label] for label in segment.labels], np.int32) for segment in segments]
        self._vector_starts = np.array([0, *accumulate(segment.number_vectors.rows for segment in segments)])
        self._postings: Memo[tuple[int, str], tuple[Array, Array]] = Memo(4096)
        self._every: Memo[Link, _Whole] = Memo(
            min(max(_REMEMBERED_FACTS // (layout.size + 1), 1), _MOST_REMEMBERED_LINKS)
        )

    def live(self) -> Iterator[tuple[Array, Array]]:
        """For each segment, the labels and the first numbers of its live facts."""
        for segment, labels in zip(self._layout.segments, self._labels, strict=True):
            facts, live = segment.arrays["facts"], slice(None) if self._layout.is_whole else segment.live_facts
            yield labels.take(facts["label"][live]), facts["first"][live]

    def holders(self, labels: LabelSet) -> Iterator[Array]:
        """For each segment, its documents that have a fact with one of these labels."""
        for segment, own in zip(self._layout.segments, self._labels, strict=True):
            rows = labels.mask.take(own).take(segment.arrays["facts"]["label"]).nonzero()[0]
            yield segment.arrays["fact_offsets"].searchsorted(rows, "right") - 1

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

    def weighed(self, link: Link, handles: Array, *, passages: bool) -> Iterator[Weighed]:
        """The facts that have a standing, a block at a time, with handles as their owners."""
        gather = self.of_passages if passages else self.of
        for start in range(0, len(handles), _WEIGHED_TOGETHER):
            block = handles[start : start + _WEIGHED_TOGETHER]
            _, owners, facts, scores, decides, *_ = link.weigh(gather(block, link.needed))
            yield Weighed(owners[:0], block.take(owners), facts, scores, decides, [])

    def all_weighed(self, link: Link) -> tuple[list[Weighed], Array]:
        """`weighed` for every document, deleted ones included, and the documents for which that may not hold.

        It is kept for the next query that shares the link. A topic's words can change few verdicts.
        """
        shared, layout = link.shared or link, self._layout
        whole, moved, loss = self._every.get(shared, partial(self._weigh_all, shared)), [np.empty(0, np.intp)], 0
        words = [word for word in {*link.words, *shared.words} if link.words.get(word) is not shared.words.get(word)]
        for word in words:
            loss -= min(int(np.min(link.words.get(word, 0) - shared.words.get(word, 0))), 0)
        for number, (segment, leads) in enumerate(zip(layout.segments, whole.leads, strict=True)):
            for word in words:
                facts = self._postings.get((number, word), partial(self._context_postings, number, word))[0]
                after = segment.arrays["fact_offsets"].searchsorted(facts.compress(leads.take(facts) < loss), "right")
                moved.append(after + (layout.document_starts[number] - 1))
        return whole.blocks, distinct(np.concatenate(moved))

    def _weigh_all(self, link: Link) -> _Whole:
        starts = self._layout.document_starts
        weighed, leads = self.weighed(link, np.arange(starts[-1]), passages=False), []
        blocks = [block._replace(facts=_by_column(block.facts)) for block in weighed]
        by_document = np.full(starts[-1], np.iinfo(np.int32).max, np.int32)
        for block in blocks:
            by_document[block.owners] = block.scores
        for segment, start, holders in zip(self._layout.segments, starts, self.holders(link.labels), strict=False):
            sizes = np.diff(segment.arrays["fact_offsets"])
            has_rivals = np.bincount(holders, minlength=len(sizes)) > 1
            leads.append(np.where(has_rivals, np.int32(-1), by_document[start : start + len(sizes)]).repeat(sizes))
        return _Whole(blocks, leads)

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
            for word in words if len(rows) else ():
                facts, places = self._postings.get((number, word), partial(self._context_postings, number, word))
                if len(facts) >= len(rows):
                    positions, filed = _shared(rows, facts)
                elif len(facts):
                    filed, positions = _shared(facts, rows)
                else:
                    continue
                found.append(Occurrences(word, positions + before, places.take(filed)))
            before += len(rows)
        return found

    def _context_postings(self, number: int, word: str) -> tuple[Array, Array]:
        arrays = self._layout.segments[number].arrays
        run = run_of(arrays["context_keys"], arrays["context_offsets"], key_of(word))
        return arrays["context_facts"][run], arrays["context_places"][run]


def _by_column(facts: Array) -> Array:
    """What rulers read of some facts, as one record of whole columns, which are several times quicker to compare."""
    names = "first", "last", "label", "item", "open"
    columns = np.empty((), [(name, facts.dtype[name], (len(facts),)) for name in names])
    for name in names:
        columns[name] = facts[name]
    return columns


def _shared(few: Array, many: Array) -> tuple[Array, Array]:
    """The positions, in each of two ascending arrays, of the values that both have."""
    positions = many.searchsorted(few)
    found = (many.take(positions, mode="clip") == few).nonzero()[0]
    return found, positions.take(found)
