"""How the words of an index's phrases stand to those of one query."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from numseek.engine.linking.roles import Agreement
from numseek.engine.linking.terms import (
    ASIDE,
    HINTED,
    MEASURE,
    NOUN,
    RELATED_COSINE,
    RESTATES,
    SAME,
    SIDE,
    VERB,
    WHOLE,
    Phrases,
    Term,
)

# Flags beside a term's traits. OPPOSITE is across a contrast from the attribute, and CONTRARY from the topic.
# MATCH shifted by n says that it matches the nth term asked for.
TOPICAL, OPPOSITE, CONTRARY, MATCH = 1 << 8, 1 << 9, 1 << 10, 1 << 11


class Comparison:
    """The flags of each phrase.

    A phrase's term keeps its traits only while the query doesn't account for it. So a phrase that still has MEASURE
    names some other measure, and one that still has NOUN is about some other thing.

    Attributes:
        other_head: The phrases whose last measure word is not the one asked for, as in "sales tax" for sales.
    """

    def __init__(self, phrases: Phrases, asked: Sequence[Term], topic: Sequence[Term]) -> None:
        flags = phrases.traits.copy()
        closeness = np.zeros(len(flags), dtype=np.float32)
        topical: list[int] = []
        contrary = [number for term in topic for number in phrases.opposites(term)]
        for term in topic:
            cosines = phrases.cosines(term)
            np.maximum(closeness, cosines, out=closeness)
            topical += [number for number, likeness in phrases.alike(term, cosines).items() if likeness >= SAME]
        if topic:
            flags[(closeness >= RELATED_COSINE) & (flags == NOUN)] = TOPICAL
            flags[topical] = flags[topical] & (MEASURE | RESTATES | HINTED) | TOPICAL

        best: dict[int, float] = {}
        for place, term in enumerate(asked):
            cosines = phrases.cosines(term)
            np.maximum(closeness, cosines, out=closeness)
            for number, likeness in phrases.alike(term, cosines).items():
                kept = flags.item(number) & ~(MEASURE | HINTED | NOUN | VERB)
                if likeness >= SAME:
                    kept = kept & ~(term.traits & (ASIDE | SIDE)) | MATCH << place
                flags[number] = kept
                best[number] = max(likeness, best.get(number, 0))
            for number in phrases.opposites(term):
                flags[number] |= OPPOSITE

        self._bonus = closeness * np.float32(0.04)
        self._bonus[list(best)] += np.array(list(best.values()), dtype=np.float32) * np.float32(0.16)
        flags[contrary] |= CONTRARY
        self._phrases = phrases
        self._flags = phrases.any_of(flags)
        self.other_head: NDArray[np.bool_] = (flags & MEASURE != 0).take(phrases.heads)

    def has(self, flags: int) -> NDArray[np.bool_]:
        """The phrases with any of these flags."""
        return (self._flags & flags).astype(np.bool_)

    def has_all(self, flags: int) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self._flags & flags == flags
        return found

    def refined(self, agreement: Agreement) -> Agreement:
        """Breaks ties in strength: for the very word, for the whole, and for words near the query's."""
        strength = agreement.strength + self._phrases.best_of(self._bonus) + self.has(WHOLE) * np.float32(0.04)
        np.multiply(strength, 0.5, out=strength, where=self.has(CONTRARY))
        return Agreement(agreement.roles, np.minimum(strength, np.float32(1)))
