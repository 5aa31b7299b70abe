"""Approximate search in a large segment: finds the passages that are worth scoring exactly.

Each list of the segment's codes gets a ceiling, a cosine that hardly any of its passages will exceed. The most
promising passages are scored first, and set a bar. What cannot reach the bar from its ceiling is never read. So a
query far from every cluster, or a filter that removes the nearest ones, reads more of the segment by itself.
"""

import math
from functools import cached_property

import numpy as np

from numseek.engine.backends.embedded.lexical import LexicalScores
from numseek.engine.backends.protocol import Array, TextQuery, Vectors
from numseek.indexer.storage.codes import CompressedVectors
from numseek.indexer.storage.vectors import FlatVectors

# These were set on real embeddings. Sizes are multiples of the number of passages wanted.
_LEAST_HEADROOM = 3.5  # spreads above a list's centre
_OPENING = 2  # scored to set the bar
_FIRST_SCAN = 25  # passing passages in the lists that are scanned first
_ESTIMATES = 6  # kept from a scan
_WORD_MATCHES = 8  # scored for their words alone
_ERROR_MARGIN = 3.5  # standard deviations of the codes' error
_LEAST_WANTED = 32
_HEADROOM_OF_A_BAR = 8.0
_FIRST_REACH, _REACH_GROWTH, _SAMPLED_ERRORS = 1024, 5, 64  # passages


class Neighbourhood:
    """Where one query lies among a segment's lists."""

    def __init__(self, exact: FlatVectors, codes: CompressedVectors, vector: Vectors) -> None:
        self.exact, self.codes, self.vector = exact, codes, vector
        self.centres, self._spreads = codes.expected(vector)

    @cached_property
    def _nearest_first(self) -> tuple[Array, Array]:
        order = (-_LEAST_HEADROOM * self._spreads - self.centres).argsort()
        return order, self.codes.list_sizes.take(order).cumsum()

    def nearest(self, passages: float) -> Array:
        """The nearest lists that hold this many passages between them."""
        order, sizes = self._nearest_first
        nearest: Array = order[: sizes.searchsorted(int(passages)) + 1]
        return nearest

    def ceilings(self, passing: int, wanted: int) -> Array:
        """Cosines have a long upper tail: the smaller the share that is wanted, the higher the ceilings."""
        ceilings: Array = self.centres + max(math.log(passing / (2 * wanted)), _LEAST_HEADROOM) * self._spreads
        return ceilings

    def reaching(self, at_least: float, most: int) -> Array | None:
        """The passages that may have this cosine, in ascending order. None if they are likely more than `most`.

        FAISS takes three times as long to scan with a filter, so this takes none.
        """
        lists, size = (self.centres + _HEADROOM_OF_A_BAR * self._spreads >= at_least).nonzero()[0], _FIRST_REACH
        while len(lists):
            passages, estimates = self.codes.scan(self.vector, lists, self.centres, None, size)
            sampled = slice(None, _FIRST_REACH, _FIRST_REACH // _SAMPLED_ERRORS)
            errors = self.exact.dot(self.vector, passages[sampled]) - estimates[sampled]
            lowest = at_least - (_margin(errors) if len(errors) >= _LEAST_WANTED else 2.0)
            if len(passages) < size or estimates[-1] < lowest:
                return np.sort(passages[estimates >= lowest])
            if (size := size * _REACH_GROWTH) > most:
                return None
        return lists


class Shortlist:
    """The passages that one search has scored. `allowed` is a mask of those that pass, of which there are `passing`."""

    def __init__(
        self, around: Neighbourhood, lexical: LexicalScores, allowed: Array, passing: int, text: TextQuery, wanted: int
    ) -> None:
        self._passages: Array = np.empty(0, np.int64)
        self._relevance: Array = np.empty(0)
        self._around, self._lexical, self._text = around, lexical, text
        self._allowed, self._passing = allowed, passing
        self._wanted = max(wanted, _LEAST_WANTED)
        self._bar = -math.inf
        self._ceilings = around.ceilings(passing, self._wanted)

    def pruned(self) -> tuple[Array, Array]:
        """Consider each passing passage by its ceiling. This suits a filter that passes few."""
        passages = self._allowed.nonzero()[0]
        self._score_promising(passages, self._ceilings_of(passages), len(passages))
        return self._best()

    def scanned(self) -> tuple[Array, Array]:
        """Estimate cosines from the codes, in the nearest lists and then in any others that might reach the bar."""
        around, text = self._around, self._text
        stored = self._allowed.size
        mask, bitmap = (self._allowed, _bitmap(self._allowed)) if self._passing < stored else (None, None)
        size, worded = _ESTIMATES * self._wanted, self._lexical.matching(mask)
        lists = around.nearest(_FIRST_SCAN * self._wanted * stored / self._passing)
        passages, estimates = around.codes.scan(around.vector, lists, around.centres, bitmap, size)
        opening = _highest(text.relevance(estimates, self._lexical.of(passages)), _OPENING * self._wanted)
        errors = self._score(passages[opening]) - estimates[opening]
        margin = _margin(errors) if len(errors) >= _LEAST_WANTED else 2.0
        if len(passages) == size:
            self._ceilings[lists] = np.minimum(self._ceilings[lists], estimates[-1] + margin)

        promise = text.relevance(self._ceilings, self._score_word_matches(worded))
        promise[lists] = np.nan
        if len(lists := (promise >= self._bar).nonzero()[0]):
            further = around.codes.scan(around.vector, lists, around.centres, bitmap, size)
            passages, estimates = np.concatenate([passages, further[0]]), np.concatenate([estimates, further[1]])
        fresh = ~self._scored.take(passages)
        self._score_promising(passages[fresh], estimates[fresh] + margin, len(passages))
        return self._best()

    def _best(self) -> tuple[Array, Array]:
        """The passages that reach the bar, and their relevance."""
        kept = (self._relevance >= self._bar).nonzero()[0]
        return self._passages[kept], self._relevance[kept]

    def _score_word_matches(self, passages: Array) -> Array:
        """Score passages that their words may lift over the bar. Returns each list's highest BM25 among the rest."""
        lexical, lists = self._lexical, self._around.codes.passage_lists
        highest = np.full(len(self._ceilings), lexical.elsewhere, np.float32)
        if self._text.lexical_weight > 0 and len(passages):
            shortfalls = self._bar - self._text.relevance(self._ceilings, np.zeros(1))
            needed = (shortfalls / self._text.lexical_weight).astype(np.float32)
            passages = passages.compress(lexical.of(passages) >= needed.take(lists.take(passages)))
            left = self._score_promising(passages, self._ceilings_of(passages), _WORD_MATCHES * self._wanted)
            np.maximum.at(highest, lists.take(left), lexical.of(left))
        return highest

    def _score_promising(self, passages: Array, ceilings: Array, at_most: int) -> Array:
        """Score those that could reach the bar, raising it on the way. Returns any for which there was no room."""
        promise = self._text.relevance(ceilings, self._lexical.of(passages))
        for room in _OPENING * self._wanted, at_most:
            chosen = _highest(promise, room, self._bar)
            promise[chosen] = np.nan
            if len(chosen):
                self._score(self._unscored(passages.take(chosen)))
            if len(chosen) < room:
                return passages[:0]
        left: Array = passages[promise >= self._bar]
        return left

    def _ceilings_of(self, passages: Array) -> Array:
        return self._ceilings.take(self._around.codes.passage_lists.take(passages))

    def _unscored(self, passages: Array) -> Array:
        return passages.compress(~self._scored.take(passages))

    @cached_property
    def _scored(self) -> Array:
        return np.zeros(self._allowed.size, bool)

    def _score(self, passages: Array) -> Vectors:
        """Add passages with their exact relevance, and return their cosines."""
        around = self._around
        cosines = around.exact.dot(around.vector, passages)
        self._scored[passages] = True
        self._passages = np.concatenate([self._passages, passages])
        self._relevance = np.concatenate([self._relevance, self._text.relevance(cosines, self._lexical.of(passages))])
        if len(passages) and len(self._relevance) >= self._wanted:
            self._bar = float(np.partition(self._relevance, -self._wanted)[-self._wanted])
        return cosines


def _bitmap(mask: Array) -> Array:
    """Bytes whose lowest bit comes first, as FAISS reads them."""
    return np.packbits(mask, bitorder="little")


def _margin(errors: Vectors) -> float:
    """By how much hardly any estimate falls short, given how some did."""
    mean = float(np.add.reduce(errors)) / len(errors)
    return mean + _ERROR_MARGIN * math.sqrt(max(float(errors @ errors) / len(errors) - mean**2, 0.0))


def _highest(values: Array, count: int, at_least: float = -math.inf) -> Array:
    """The positions of up to `count` of the highest values. One that is not a number is never chosen."""
    positions: Array = (values >= at_least).nonzero()[0]
    return (
        positions if len(positions) <= count else positions.take(values.take(positions).argpartition(-count)[-count:])
    )
