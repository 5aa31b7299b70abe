"""A snapshot's segments laid end to end. A handle is the number that this gives a document or a passage."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of, empty_mask, mask_of, packed
from numseek.engine.backends.protocol import Array
from numseek.indexer.storage.arrays import rows_of
from numseek.indexer.storage.segment import Segment

_REMEMBERED_BITS = 1 << 28
_LOWEST_KEYED = 4_096


class Layout:
    """`size` and `passages` count live ones, and the starts count deleted ones too."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.document_starts = [0, *accumulate(len(segment.live) for segment in segments)]
        self.passage_starts = [0, *accumulate(len(segment.arrays["passage_lengths"]) for segment in segments)]
        self.size = sum(int(np.count_nonzero(segment.live)) for segment in segments)
        self.is_whole = self.size == self.document_starts[-1]
        self.one_passage_each = self.passage_starts[-1] == self.document_starts[-1]

    @property
    def remembered_sets(self) -> int:
        """How many sets of documents are worth the memory that they take."""
        return _REMEMBERED_BITS // (self.passage_starts[-1] + 65_536) + 8

    @cached_property
    def passages(self) -> int:
        if self.is_whole:
            return self.passage_starts[-1]
        return sum(int(np.count_nonzero(segment.live_passages)) for segment in self.segments)

    @cached_property
    def mean_length(self) -> float:
        """In terms."""
        lengths = (
            segment.arrays["passage_lengths"][slice(None) if self.is_whole else segment.live_passages]
            for segment in self.segments
        )
        return max(sum(int(part.sum()) for part in lengths), 1) / max(self.passages, 1)

    @cached_property
    def live(self) -> Bits:
        mask = empty_mask(self.document_starts[-1])
        mask[: self.document_starts[-1]] = np.concatenate([mask[:0], *(segment.live for segment in self.segments)])
        return packed(mask)

    @cached_property
    def id_keys(self) -> Array:
        return self._joined("id_keys", [0] * len(self.segments))

    @cached_property
    def lowest_keyed(self) -> Bits:
        """A few thousand live documents, which have the lowest id keys."""
        last = min(_LOWEST_KEYED, len(self.id_keys)) - 1
        lowest = (self.id_keys <= np.partition(self.id_keys, last)[last]).nonzero()[0]
        return bits_of([lowest], len(self.id_keys)) & self.live

    @cached_property
    def passage_documents(self) -> Array:
        return self._joined("passage_documents", self.document_starts).astype(np.intp)

    @cached_property
    def passage_offsets(self) -> Array:
        return np.append(self._joined("passage_offsets", self.passage_starts, -1), self.passage_starts[-1])

    def passages_of(self, documents: Array) -> tuple[Array, Array]:
        """Some documents' passages, and each one's owner as a position among the documents."""
        if self.one_passage_each:
            return documents, np.arange(len(documents))
        return rows_of(self.passage_offsets, documents)

    def passages_in(self, documents: Bits) -> Bits:
        """The passages of a set of documents."""
        if self.one_passage_each:
            return documents
        mask = empty_mask(self.passage_starts[-1])
        mask[: self.passage_starts[-1]] = mask_of(documents).take(self.passage_documents)
        return packed(mask)

    def split(self, handles: Array, starts: list[int]) -> list[tuple[int, Array]]:
        """Ascending handles as each segment's own numbers. A segment that has none is left out, unless all are."""
        if len(self.segments) == 1 or not len(handles):
            return [(0, handles)]
        edges = handles.searchsorted(starts).tolist()
        pieces = enumerate(pairwise(edges))
        return [(number, handles[low:high] - starts[number]) for number, (low, high) in pieces if low < high]

    def _joined(self, name: str, shifts: list[int], stop: int | None = None) -> Array:
        parts = [segment.arrays[name][:stop] for segment in self.segments]
        return joined([part + shift if shift else part for part, shift in zip(parts, shifts, strict=False)])


def joined(parts: Sequence[Array]) -> Array:
    """Arrays end to end. A lone one is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
