"""Answers what needs only a snapshot's inverted lists: the dictionary, terms and fields."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of, mask_of
from numseek.engine.backends.embedded.facts import FactTable
from numseek.engine.backends.embedded.fields import field_run
from numseek.engine.backends.embedded.layout import Layout
from numseek.engine.backends.filters import (
    HasAmount,
    HasEntry,
    HasEntryBetween,
    HasField,
    HasLabel,
    HasNumber,
    HasTerm,
    HasValue,
    Lookup,
)
from numseek.engine.backends.protocol import Array
from numseek.engine.memo import Memo
from numseek.indexer.dictionary import LONGEST_ENTRY, fitted
from numseek.indexer.storage.arrays import SCHEMA, offsets_of, rows_of, shared
from numseek.indexer.storage.segment import Segment
from numseek.indexer.terms import key_of

_LONGEST_REMEMBERED = 64  # keys in one leaf
_REMEMBERED_TALLIES = 50_000
_SLICED_UP_TO = 16  # keys


class Lookups:
    """The sets that it gives include deleted documents."""

    def __init__(self, layout: Layout, facts: FactTable) -> None:
        self._layout, self._facts = layout, facts
        self._sets: Memo[tuple[Lookup, bool], Bits] = Memo(layout.remembered_sets)
        self._tallies: dict[str, int] = {}

    def holders(self, leaf: Lookup, *, passages: bool) -> Bits:
        """The documents, or the passages, for which a leaf holds."""
        if isinstance(leaf, HasValue) and len(leaf.keys) > _LONGEST_REMEMBERED:
            return self._holders(leaf, passages)
        return self._sets.get((leaf, passages), partial(self._holders, leaf, passages))

    def tally(self, entries: Sequence[str], within: Bits | None) -> list[int]:
        """How many of some documents, or of all, are filed under each entry."""
        if within is not None:
            return self._tally(entries, within)
        known = self._tallies = self._tallies if len(self._tallies) < _REMEMBERED_TALLIES else {}
        if fresh := [entry for entry in entries if entry not in known]:
            known.update(zip(fresh, self._tally(fresh, None), strict=True))
        return [known[entry] for entry in entries]

    def entries(self, prefix: str, within: Bits | None) -> dict[str, int]:
        """The tallies of the entries that begin with a prefix. Those that were cut short are left out."""
        found: Counter[bytes] = Counter()
        for segment, mask in self._masks(within):
            keys = segment.arrays["entry_keys"]
            positions = np.arange(*keys.searchsorted(np.array([fitted(prefix), fitted(prefix) + b"\xff"], keys.dtype)))
            found.update(
                dict(zip(keys.take(positions).tolist(), _sizes(segment, positions, mask).tolist(), strict=True))
            )
        return {key[2:].decode(): count for key, count in found.items() if count and len(key) < LONGEST_ENTRY}

    def _tally(self, entries: Sequence[str], within: Bits | None) -> list[int]:
        wanted, counts = _keys_of(entries), np.zeros(len(entries), np.int64)
        for segment, mask in self._masks(within):
            known, positions = shared(wanted, segment.arrays["entry_keys"])
            counts[known] += _sizes(segment, positions, mask)
        tally: list[int] = counts.tolist()
        return tally

    def _masks(self, within: Bits | None) -> list[tuple[Segment, Array | None]]:
        layout = self._layout
        if within is None and layout.is_whole:
            return [(segment, None) for segment in layout.segments]
        mask = mask_of(layout.live if within is None else within)
        return [
            (segment, mask[start:]) for segment, start in zip(layout.segments, layout.document_starts, strict=False)
        ]

    def _holders(self, leaf: Lookup, passages: bool) -> Bits:
        layout, by_passage = self._layout, passages and isinstance(leaf, HasTerm)
        starts = layout.passage_starts if by_passage else layout.document_starts
        if isinstance(leaf, HasLabel):
            bits = self._facts.with_labels(leaf.labels)
        else:
            found = zip(starts, self._filed(leaf, by_passage), strict=False)
            bits = bits_of([own + start if start else own for start, own in found], starts[-1])
        return layout.passages_in(bits) if passages and not by_passage else bits

    def _filed(self, leaf: Lookup, by_passage: bool) -> Iterator[Array]:
        for segment in self._layout.segments:
            match leaf:
                case HasEntry():
                    yield _under(segment, "entry", _keys_of(leaf.entries))
                case HasEntryBetween():
                    keys, offsets, documents, _ = segment.postings("entry")
                    yield documents[slice(*offsets.take(keys.searchsorted(_keys_of([leaf.low, leaf.high]))))]
                case HasTerm():
                    found = _under(segment, "term", np.array(list(map(key_of, leaf.terms)), np.int64))
                    yield found if by_passage else segment.arrays["passage_documents"].take(found)
                case HasValue():
                    yield _under(segment, "value", np.array(leaf.keys, np.int64))
                case HasField():
                    yield field_run(segment, leaf.key)[0]
                case HasNumber():
                    documents, values = field_run(segment, leaf.key)
                    yield documents[(values["number"] >= leaf.low) & (values["number"] <= leaf.high)]
                case HasAmount():
                    documents, values = field_run(segment, leaf.key)
                    yield documents[values["is_amount"] & np.isin(values["number"], leaf.amounts)]


def _keys_of(entries: Sequence[str]) -> Array:
    return np.array([entry.encode(errors="replace") for entry in entries], SCHEMA["entry_keys"])


def _under(segment: Segment, postings: str, wanted: Array) -> Array:
    keys, offsets, owners, _ = segment.postings(postings)
    if len(positions := shared(wanted, keys)[1]) > _SLICED_UP_TO:
        return owners.take(rows_of(offsets, positions)[0])
    return np.concatenate([owners[:0], *[owners[offsets.item(at) : offsets.item(at + 1)] for at in positions.tolist()]])


def _sizes(segment: Segment, positions: Array, mask: Array | None) -> Array:
    """How many documents of a mask each of some entries has."""
    offsets = segment.arrays["entry_offsets"]
    sizes: Array = offsets[1:].take(positions) - offsets.take(positions)
    if mask is None or not len(positions):
        return sizes
    inside = mask.take(segment.arrays["entry_documents"].take(rows_of(offsets, positions)[0]))
    return np.add.reduceat(inside, offsets_of(sizes)[:-1], dtype=np.int64)
