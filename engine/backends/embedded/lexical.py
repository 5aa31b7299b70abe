"""One query's BM25 scores in one segment."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.protocol import BM25_K1, Array


class LexicalScores:
    """Call `weigh` first. Common terms are looked up only for the passages that are asked about.

    A passage that is not among `matching` scores `elsewhere` at most.
    """

    def __init__(self, view: SegmentView, terms: Sequence[str]) -> None:
        self.postings = {term: view.postings(term) for term in terms}
        self.top = self.elsewhere = 0.0
        self._view = view
        self._rare: Array | None = None
        self._common: list[tuple[Array, np.float32]] = []
        self._matching = [np.empty(0, np.int64)]

    def weigh(self, weights: Mapping[str, float]) -> None:
        """Compute the scores, given each term's weight in the whole index."""
        view = self._view
        for term, (passages, counts) in self.postings.items():
            weight = np.float32(weights[term] * (BM25_K1 + 1))
            if len(passages) > view.common_beyond:
                saturations, highest = view.common_term(term)
                self._common.append((saturations, weight))
                self.elsewhere += float(highest * weight)
            elif len(passages):
                self._add(passages.astype(np.int64), counts, weight)
        if self._common:
            self.top = self._top_with_common_terms()

    def of(self, passages: Array) -> Array:
        """Some passages' scores."""
        scores: Array = np.zeros(len(passages), np.float32) if self._rare is None else self._rare.take(passages)
        for saturations, weight in self._common:
            scores += saturations.take(passages) * weight
        return scores

    @cached_property
    def matching(self) -> Array:
        """The passages that have one of the rarer terms."""
        return np.concatenate(self._matching)

    def _add(self, passages: Array, counts: Array, weight: np.float32) -> None:
        scores = self._view.saturations(passages, counts) * weight
        if self._rare is None:
            self._rare = np.zeros(self._view.stored_passages, np.float32)
            self._matching.append(passages)
        else:
            earlier = self._rare.take(passages)
            scores += earlier
            self._matching.append(passages[earlier == 0])
        self._rare[passages] = scores
        self.top = max(self.top, float(scores.max()))

    def _top_with_common_terms(self) -> float:
        if self._rare is not None and self.top >= self.elsewhere:
            contenders = self.matching[self._rare.take(self.matching) >= self.top - self.elsewhere]
            return float(self.of(contenders).max())
        if self._rare is None and len(self._common) == 1:
            return self.elsewhere
        scores = np.zeros(self._view.stored_passages, np.float32) if self._rare is None else self._rare.copy()
        for saturations, weight in self._common:
            scores += saturations * weight
        return float(scores.max())
