"""BM25 scores in one segment."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np

from numseek.engine.backends.protocol import BM25_B, BM25_K1, Array
from numseek.engine.memo import Memo
from numseek.indexer.storage.arrays import run_of, shared
from numseek.indexer.storage.segment import Segment
from numseek.indexer.terms import key_of

_COMMON_SHARE, _COMMON_BEYOND = 1 / 12, 8_192
_LARGE_SEGMENT = 250_000  # passages
_SOUGHT_UP_TO_SHARE = 0.002  # of a segment's passages: so few are sought in the terms' lists, which are then not read


class Term:
    """The live passages that have a term. A *saturation* is the part of BM25 that depends on the passage."""

    def __init__(self, passages: Array, counts: Array, lengths: Array, mean_length: float) -> None:
        self.holding = len(passages)
        self.is_common = _is_common(self.holding, len(lengths))
        self._passages, self._counts, self._lengths, self._mean_length = passages, counts, lengths, mean_length

    def among(self, passages: Array) -> tuple[Array, Array]:
        """The positions of those that have it, and their saturations."""
        positions, rows = shared(passages.astype(self._passages.dtype), self._passages)
        return positions, self._saturations(passages.take(positions), self._counts.take(rows))

    @cached_property
    def listed(self) -> tuple[Array, Array]:
        """Its passages and their saturations."""
        passages = self._passages.astype(np.intp)
        return passages, self._saturations(passages, self._counts)

    @cached_property
    def spread_out(self) -> tuple[Array, float]:
        """A saturation for every passage of the segment, and the highest."""
        saturations = np.zeros(len(self._lengths), np.float32)
        saturations[self._passages] = own = self._saturations(self._passages, self._counts)
        return saturations, float(own.max(initial=0))

    def _saturations(self, passages: Array, counts: Array) -> Array:
        frequencies, lengths = counts.astype(np.float32), self._lengths.take(passages).astype(np.float32)
        norms = lengths * (BM25_K1 * BM25_B / self._mean_length) + BM25_K1 * (1 - BM25_B)
        saturations: Array = frequencies / (frequencies + norms)
        return saturations


class SegmentText:
    """One segment's terms. Recent ones are kept for the next query."""

    def __init__(self, segment: Segment, mean_length: float) -> None:
        self.size = len(segment.arrays["passage_lengths"])
        self._arrays, self._mean_length = segment.arrays, mean_length
        self._live = None if segment.live.all() else segment.live_passages
        self._common: Memo[str, Term] = Memo(16)
        self._rare: Memo[str, Term] = Memo(256 if self.size < _LARGE_SEGMENT else 64)

    def term(self, term: str) -> Term:
        """One that no passage has is empty."""
        if known := self._rare.peek(term) or self._common.peek(term):
            return known
        run = run_of(self._arrays["term_keys"], self._arrays["term_offsets"], key_of(term))
        kept = self._common if _is_common(run.stop - run.start, self.size) else self._rare
        return kept.get(term, partial(self._term, run))

    def _term(self, run: slice) -> Term:
        passages, counts = self._arrays["term_passages"][run], self._arrays["term_counts"][run]
        if self._live is not None:
            live = self._live.take(passages)
            passages, counts = passages[live], counts[live]
        return Term(passages, counts, self._arrays["passage_lengths"], self._mean_length)


class LexicalScores:
    """One query's. Common terms are looked up only for the passages that are asked about."""

    def __init__(self, weighted: Iterable[tuple[Term, float]], size: int) -> None:
        terms = [(term, np.float32(weight)) for term, weight in weighted if term.holding]
        self._rare = [each for each in terms if not each[0].is_common]
        self._common = [each for each in terms if each[0].is_common]
        self._size = size
        self._summed: Array | None = None  # of the rare terms, for every passage
        self._matching: list[tuple[Array, Array | None]] = [(np.empty(0, np.int64), None)]

    @property
    def elsewhere(self) -> float:
        """The most that a passage scores if it is not among `matching`."""
        return sum([term.spread_out[1] * float(weight) for term, weight in self._common])

    def of(self, passages: Array) -> Array:
        """Some passages' scores."""
        if self._summed is None and len(passages) <= _SOUGHT_UP_TO_SHARE * self._size:
            scores = np.zeros(len(passages), np.float32)
            for term, weight in self._rare + self._common:
                positions, saturations = term.among(passages)
                scores[positions] += saturations * weight
            return scores
        scores = self._sums().take(passages)
        for term, weight in self._common:
            scores += term.spread_out[0].take(passages) * weight
        return scores

    def matching(self, mask: Array | None = None) -> Array:
        """The passages that have one of the rarer terms, each once, and are in a mask if one is given."""
        self._sums()
        parts = []
        for passages, earlier in self._matching:
            kept = None if mask is None else mask.take(passages)
            if earlier is not None:
                kept = earlier == 0 if kept is None else kept & (earlier == 0)
            parts.append(passages if kept is None else passages.compress(kept))
        return np.concatenate(parts)

    def _sums(self) -> Array:
        if self._summed is None:
            self._summed = np.zeros(self._size, np.float32)
            for at, (term, weight) in enumerate(self._rare):
                passages, saturations = term.listed
                earlier = self._summed.take(passages) if at else None
                self._summed[passages] = saturations * weight if earlier is None else earlier + saturations * weight
                self._matching.append((passages, earlier))
        return self._summed


def _is_common(holding: int, size: int) -> bool:
    return holding > max(_COMMON_SHARE * size, _COMMON_BEYOND)
