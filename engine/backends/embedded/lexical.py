"""One query's BM25 scores in one segment."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.protocol import Array


class Term(NamedTuple):
    """`saturations` are the part of BM25 that depends on the passage, and `holding` counts the live ones with the term.

    A common term has no `passages`, and a saturation for every passage of the segment.
    """

    holding: int
    passages: Array | None
    saturations: Array
    highest: float


class LexicalScores:
    """Common terms are looked up only for the passages that are asked about.

    A passage that is not among `matching` scores `elsewhere` at most.
    """

    def __init__(self, weighted: Iterable[tuple[Term, float]], size: int) -> None:
        self.elsewhere = 0.0
        self._size = size
        self._rare: Array | None = None
        self._common: list[tuple[Array, np.float32]] = []
        self._matching: list[tuple[Array, Array | None]] = [(np.empty(0, np.int64), None)]
        for term, weight in weighted:
            if term.passages is None:
                self._common.append((term.saturations, np.float32(weight)))
                self.elsewhere += term.highest * weight
            elif term.holding:
                self._add(term.passages, term.saturations * np.float32(weight))

    def of(self, passages: Array) -> Array:
        """Some passages' scores."""
        scores: Array = np.zeros(len(passages), np.float32) if self._rare is None else self._rare.take(passages)
        for saturations, weight in self._common:
            scores += saturations.take(passages) * weight
        return scores

    def matching(self, mask: Array | None = None) -> Array:
        """The passages that have one of the rarer terms, each once, and are in a mask if one is given."""
        parts = []
        for passages, earlier in self._matching:
            kept = None if mask is None else mask.take(passages)
            if earlier is not None:
                kept = earlier == 0 if kept is None else kept & (earlier == 0)
            parts.append(passages if kept is None else passages.compress(kept))
        return np.concatenate(parts)

    def _add(self, passages: Array, scores: Array) -> None:
        if self._rare is None:
            self._rare = np.zeros(self._size, np.float32)
            self._matching.append((passages, None))
        else:
            earlier = self._rare.take(passages)
            scores += earlier
            self._matching.append((passages, earlier))
        self._rare[passages] = scores
