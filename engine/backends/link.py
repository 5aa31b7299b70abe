"""Which of a document's facts answer one condition, as numbers that any back end can add up.

The linker makes a link from named features and fitted weights. Scores are whole numbers, so that every back end comes
to the same verdicts.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class LabelSet:
    """Some of a snapshot's labels, as a mask over them. Equal sets hash alike, so back ends can cache by them."""

    __slots__ = ("_bits", "empty", "mask")

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        self.mask = mask
        self.empty = not mask.any()
        self._bits = np.packbits(mask).tobytes()

    def __hash__(self) -> int:
        return hash(self._bits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LabelSet) and self._bits == other._bits


class Standing(IntEnum):
    """A fact's part in a verdict. One in doubt can make it `weak`, and no better."""

    NONE = 0
    IN_DOUBT = 1
    DECIDES = 2


class Occurrences(NamedTuple):
    """The facts, by position, that have a word or tag in their context, and its place in each."""

    word: str
    facts: Array
    places: Array


@dataclass(frozen=True, eq=False, slots=True)
class Link:
    """A fact's score is its label's, plus `odd_size` if it is of no usual size, plus that of each word by its place.

    A document's best facts decide, if they score at least 0. If none does, all are in doubt.

    Attributes:
        labels: The facts that can be compared with the condition. The rest have no standing.
        unsure: Those of them whose label and size alone may leave a fact under 0.
        scores: One for each label of the snapshot.
        sizes: For each label, the least and greatest usual magnitude. None if every size is usual.
        words: For each word or tag, its score in each place.
        tie: How far behind the best a fact may be, and still decide.
        doubt: How far behind it may be, and still be in doubt.
    """

    labels: LabelSet
    unsure: LabelSet
    scores: Array
    sizes: Array | None
    odd_size: int
    words: Mapping[str, Array]
    tie: int
    doubt: int

    def fact_scores(self, labels: Array, firsts: Array, occurrences: Iterable[Occurrences]) -> Array:
        """The score of each of some facts."""
        scores: Array = self.scores.take(labels)
        if self.sizes is not None:
            scores += self.odd_size * is_odd(self.sizes, labels, firsts)
        for word, facts, places in occurrences:
            scores[facts] += self.words[word].take(places)
        return scores

    def standings(self, scores: Array, owners: Array) -> Array:
        """The standing of each fact, given the scores of all of its owner's. `owners` ascend."""
        if not len(scores):
            return np.empty(0, np.int8)
        best = best_of_owner(scores, owners)
        in_doubt: Array = (scores >= best - self.doubt) | (best < 0)
        levels: Array = in_doubt.view(np.int8) + (scores >= np.maximum(best - self.tie, 0))
        return levels


def is_odd(sizes: Array, labels: Array, firsts: Array) -> Array:
    """Whether each fact lies outside its label's usual sizes."""
    magnitudes = np.abs(firsts)
    odd: Array = (magnitudes < sizes[:, 0].take(labels)) | (magnitudes > sizes[:, 1].take(labels))
    return odd


def best_of_owner(scores: Array, owners: Array) -> Array:
    """For each score, the highest in its run of equal owners."""
    starts = _starts(owners)
    if np.count_nonzero(starts) == len(scores):
        return scores
    best: Array = np.maximum.reduceat(scores, starts.nonzero()[0]).take(starts.cumsum() - 1)
    return best


def firsts_of(owners: Array) -> Array:
    """The position at which each run of equal owners starts."""
    return _starts(owners).nonzero()[0]


def distinct(values: Array) -> Array:
    """As `np.unique`, whose hashing takes several times as long on a few hundred integers."""
    ascending = np.sort(values)
    return ascending.compress(_starts(ascending))


def _starts(owners: Array) -> Array:
    starts = np.empty(len(owners), bool)
    starts[:1], starts[1:] = True, owners[1:] != owners[:-1]
    return starts
