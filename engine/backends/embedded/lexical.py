"""One query's BM25 scores in one segment."""

from collections.abc import Mapping, Sequence

import numpy as np

from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.protocol import BM25_K1, Array


class LexicalScores:
    """Call `weigh` first. Common terms are looked up only for the passages that are asked about.

    A passage that is not among `matching` scores `elsewhere` at most.
    """

    def __init__(self, view: SegmentView, terms: Sequence[str]) -> None:
        self.terms = {term: view.term(term) for term in terms}
        self.top = self.elsewhere = 0.0
        self._view = view
        self._rare: Array | None = None
        self._common: list[tuple[Array, np.float32]] = []
        self._matching: list[tuple[Array, Array | None]] = [(np.empty(0, np.int64), None)]

    def weigh(self, weights: Mapping[str, float]) -> None:
        """Compute the scores, given each term's weight in the whole index."""
        # The longest list goes first, where there are no earlier scores to read.
        for name, term in sorted(self.terms.items(), key=lambda item: -item[1].holding):
            weight = np.float32(weights[name] * (BM25_K1 + 1))
            if term.passages is None:
                self._common.append((term.saturations, weight))
                self.elsewhere += float(term.highest * weight)
            elif term.holding:
                self._add(term.passages.astype(np.int64), term.saturations * weight)
        if self._common:
            self.top = self._top_with_common_terms()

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

    def leading(self, count: int) -> Array:
        """About `count` good matches, some perhaps twice: the best of those with the rarest terms."""
        found = [np.empty(0, np.int64)]
        for passages, _ in reversed(self._matching):
            if len(passages) > count:
                return np.concatenate([*found, passages.take(self.of(passages).argpartition(-count)[-count:])])
            found.append(passages)
            if not (count := count - len(passages)):
                break
        return np.concatenate(found)

    def _add(self, passages: Array, scores: Array) -> None:
        if self._rare is None:
            self._rare = np.zeros(self._view.stored_passages, np.float32)
            self._matching.append((passages, None))
        else:
            earlier = self._rare.take(passages)
            scores += earlier
            self._matching.append((passages, earlier))
        self._rare[passages] = scores
        self.top = max(self.top, float(scores.max()))

    def _top_with_common_terms(self) -> float:
        if self._rare is not None and self.top >= self.elsewhere:
            matching = self.matching()
            contenders = matching[self._rare.take(matching) >= self.top - self.elsewhere]
            return float(self.of(contenders).max())
        if self._rare is None and len(self._common) == 1:
            return self.elsewhere
        scores = np.zeros(self._view.stored_passages, np.float32) if self._rare is None else self._rare.copy()
        for saturations, weight in self._common:
            scores += saturations * weight
        return float(scores.max())
