"""What vectors say of a word that documents do not spell out: that it is true of them all, or of some.

A bare similarity says little: rows about films are as near to "rentals" as job postings are to "vacancies". What tells
is that the films are nearer still to "movies". So a word is compared with *landmarks*, a few hundred kinds of thing.
The thresholds were set with `python -m numseek.eval.topics`.
"""

from collections.abc import Callable, Hashable
from functools import cached_property, partial, wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, Near, all_of, any_of
from numseek.engine.backends.protocol import Array, Vectors
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.scope import Scope
from numseek.engine.memo import Memo

_Given = TypeVarTuple("_Given")
_Found = TypeVar("_Found")

_SAMPLE_SIZE, _WITNESSES, FEWEST = 128, 24, 20  # documents
_REMEMBERED_FINDINGS = 2_000
_FEWEST_LET_THROUGH = 5  # of a larger index, by `where`
_NEIGHBOURS, _NEAREST_LANDMARKS = 8, 4
_NEARLY_EVERYWHERE = 0.15  # the share of places that may disagree
_KIN, _KIN_EVERYWHERE = 0.78, 0.5
_LEAD, _PLAUSIBLE = -0.08, 0.15
_EVEN, _LEVEL = 0.11, 0.08  # standard deviations of similarity
_PICKS_OUT, _GAIN = 0.06, 0.08
_DEVIATIONS, _USUAL_SHARE = 3.5, 0.7
_LIKE_WITNESSES, _LIKE_THOSE, _LIKE_PLACES, _WORD_WEIGHT = 0.45, 0.6, 0.3, 0.5
_NEAR_A_THING, _NEAR_A_THING_AMONG_FEW, _NEAR_A_BEARER, _CONCEIVABLE = 0.3, 0.2, 0.15, 0.05


class _Places(NamedTuple):
    """The middle of each sampled document's neighbourhood, its nearest landmarks, and their mean similarity."""

    middles: Vectors
    landmarks: Array
    levels: Array


def _remembered(find: Callable[["Likeness", *_Given], _Found]) -> Callable[["Likeness", *_Given], _Found]:
    """Queries share their nouns, and what a scope's vectors say of one does not change."""

    @wraps(find)
    def recall(likeness: "Likeness", *given: *_Given) -> _Found:
        found: _Found = likeness.known.get((find, *given), lambda: find(likeness, *given))
        return found

    return recall


class Likeness:
    """Judges words against a fixed sample of a scope's documents."""

    def __init__(self, scope: Scope, meanings: Meanings) -> None:
        self._scope, self._meanings = scope, meanings
        self.known: Memo[Hashable, Any] = scope.remembered("likeness", partial(Memo, _REMEMBERED_FINDINGS))

    def near(self, text: str, similarity: float) -> Filter:
        """The documents that are this similar to a text, in any of its senses."""
        meanings = self._meanings
        return any_of(*[Near(sense, meanings.cosine_at(sense, similarity)) for sense in meanings.senses(text)])

    @_remembered
    def like(self, noun: str, witnesses: Filter, among: Filter) -> Filter:
        """Those of some documents that differ from the average one as a noun's witnesses do.

        Where many do, the thing mostly goes unnamed and its witnesses are odd ones, so those many are witnesses too.
        """
        word = self._meanings.of([noun])[0]
        alike = self._like(word, self._sample_of(witnesses), _LIKE_WITNESSES)
        found = self._sample_of(all_of(among, alike))
        return all_of(among, any_of(alike, self._like(word, found, _LIKE_THOSE)) if len(found) >= FEWEST else alike)

    @_remembered
    def of_the_kind(self, noun: str) -> Filter:
        """The documents that are similar to a noun, or like the places whose landmarks mean the same."""
        if self._scope.size < FEWEST:
            return self.near(noun, _NEAR_A_THING_AMONG_FEW)
        senses = self._meanings.senses(noun)
        own = self._kinship(senses, self._places.landmarks[:, :1]) >= _KIN
        if np.count_nonzero(own) < _NEIGHBOURS or own.all():
            return self.near(noun, _NEAR_A_THING)
        return self._like(senses[-1], self._sample[own], _LIKE_PLACES)

    @_remembered
    def bearing(self, noun: str, among_listings: bool) -> Filter:
        """For a noun that only says who has a measure: all documents, unless it is much nearer to some."""
        if not len(self._sample):
            return EVERYTHING
        similarities = self._similarities(self._sample, self._meanings.senses(noun)).max(axis=1)
        is_level = similarities.std() <= _LEVEL and (not among_listings or similarities.mean() >= _CONCEIVABLE)
        return EVERYTHING if is_level else self.near(noun, _NEAR_A_BEARER)

    @_remembered
    def usual(self) -> Filter:
        """The documents that are no outliers."""
        middle = _unit(self._sample.sum(axis=0))
        cosines = np.sort(self._sample @ middle)
        median, upper = cosines.item(len(cosines) // 2), cosines.item(len(cosines) * 5 // 6)
        least = (1 - _USUAL_SHARE) * (median - self._meanings.floor(middle))
        return Near(middle, median - max(_DEVIATIONS * (upper - median), least))

    @_remembered
    def is_general(self, word: str, holders: Filter) -> bool:
        """Whether a word is true of the whole index.

        Either it means the same as the landmarks that nearly every place is nearest, or it is about as near as they
        are, and no nearer to the documents that have it.
        """
        if self._scope.snapshot.size < FEWEST or self._scope.size < _FEWEST_LET_THROUGH:
            return False
        senses, places = self._meanings.senses(word), self._places
        similarities = self._similarities(self._sample, senses).max(axis=1)
        if similarities.std() > _EVEN:
            return False
        kinship = self._kinship(senses, places.landmarks)
        if kinship.mean() >= _KIN and _low(kinship) >= _KIN_EVERYWHERE:
            return True
        leads = self._similarities(places.middles, senses).max(axis=1) - places.levels
        return _low(leads) >= _LEAD and similarities.mean() >= _PLAUSIBLE and not self._picks_out(senses[0], holders)

    def completes(self, phrase: str, head: str, holders: Filter) -> bool:
        """Whether a phrase only says better what its head does, as "motion pictures" and "career openings" do."""
        whole, alone = vectors = np.array(self._meanings.of([phrase, head]))
        fits = self._similarities(self._sample, vectors).mean(axis=0)
        return bool(fits[0] - fits[1] >= _GAIN) and not self._picks_out(whole - alone, holders)

    def _like(self, word: Vectors, own: Vectors, share: float) -> Filter:
        average = self._sample.mean(axis=0)
        way = _unit(_unit(own.mean(axis=0) - average) + _WORD_WEIGHT * _unit(word - self._meanings.background))
        start, end = float(average @ way), float((own @ way).mean())
        return Near(way, start + share * (end - start))

    def _kinship(self, senses: Vectors, landmarks: Array) -> Array:
        """For each place, how nearly a noun means what one of its landmarks does."""
        kinship: Array = self._similarities(self._meanings.landmarks, senses).max(axis=1).take(landmarks).max(axis=1)
        return kinship

    def _picks_out(self, vector: Vectors, holders: Filter) -> bool:
        own = self._sample_of(holders)
        lift = (own @ vector).mean() - (self._sample @ vector).mean() if len(own) else 0.0
        return bool(lift >= _PICKS_OUT * (1 - max(self._meanings.floor(vector), 0)))

    def _similarities(self, rows: Vectors, columns: Vectors) -> Array:
        floors = np.minimum(columns @ self._meanings.background, 0.999)
        similarities: Array = (rows @ columns.T - floors) / (1 - floors)
        return similarities

    def _sample_of(self, filter_: Filter) -> Vectors:
        return self._scope.searcher.sample(all_of(self._scope.where, filter_), _WITNESSES)

    @cached_property
    def _sample(self) -> Vectors:
        return self._scope.remembered("sample", lambda: self._scope.searcher.sample(self._scope.where, _SAMPLE_SIZE))

    @cached_property
    def _places(self) -> _Places:
        return self._scope.remembered("places", self._find_places)

    def _find_places(self) -> _Places:
        sample = self._sample
        neighbours = np.argsort(-(sample @ sample.T), axis=1)[:, : min(_NEIGHBOURS, len(sample) // 5)]
        middles = _unit(sample[neighbours].sum(axis=1))
        similarities = self._similarities(middles, self._meanings.landmarks)
        nearest = np.argsort(-similarities, axis=1)[:, :_NEAREST_LANDMARKS]
        return _Places(middles, nearest, np.take_along_axis(similarities, nearest, axis=1).mean(axis=1))


class NoLikeness:
    """Stands in where nothing may be encoded. It finds no document alike, and no word general."""

    def _nothing(self, *_: object, **__: object) -> Filter:
        return NOTHING

    def _never(self, *_: object) -> bool:
        return False

    near = like = of_the_kind = bearing = usual = _nothing
    is_general = completes = _never


def _low(values: Array) -> float:
    """The value that nearly all reach."""
    low: float = np.sort(values).item(int(_NEARLY_EVERYWHERE * len(values)))
    return low


def _unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.add.reduce(vectors * vectors, axis=-1, keepdims=True))
    return np.divide(vectors, np.maximum(lengths, 1e-12), dtype=np.float32)
