"""A small set that a search is about. It is fetched once, and questions about its parts are answered here."""

from functools import reduce

import numpy as np

from numseek.engine.backends.filters import AllOf, Among, AnyOf, Apart, Filter, Judged, Not, Ruler
from numseek.engine.backends.items import held_apart
from numseek.engine.backends.link import Weighed, firsts_of, least_of
from numseek.engine.backends.protocol import Array, Candidates, TextQuery

ANSWERABLE = {Judged, Apart, Among}


class Expected:
    """Some documents, in the order of their keys, with their scores for a text."""

    def __init__(self, candidates: Candidates, text: TextQuery) -> None:
        self.keys, self.text, self._candidates = candidates.id_keys, text, candidates
        self._ruled: dict[int, tuple[Ruler, Weighed, Array]] = {}

    def passing(self, filter_: Filter) -> Array:
        """Whether each passes a filter whose leaves are all ANSWERABLE."""
        match filter_:
            case AllOf(parts):
                return reduce(np.logical_and, map(self.passing, parts), np.ones(len(self.keys), bool))
            case AnyOf(parts):
                return reduce(np.logical_or, map(self.passing, parts), np.zeros(len(self.keys), bool))
            case Not(part):
                return ~self.passing(part)
            case Among(handles):
                return np.isin(self.keys, handles)
            case Judged(ruler, at_most):
                return self.places(ruler) <= at_most
            case Apart(groups):
                meeting = [np.hstack(list(map(self._meeting, group))) for group in groups if group]
                apart = held_apart([(owners, items) for owners, items in meeting]) if meeting else ()
                return np.isin(np.arange(len(self.keys)), apart)
        raise AssertionError(filter_)

    def places(self, ruler: Ruler) -> Array:
        """The key that a ruler gives each."""
        return least_of(*self._keyed(ruler), len(self.keys))

    def relevance(self) -> Array:
        """That of each one's best passage."""
        own = self._candidates
        return np.maximum.reduceat(self.text.relevance(own.cosines, own.bm25), firsts_of(own.passage_owners))

    def least(self, places: Array, mask: Array, limit: int) -> Array:
        """The keys of those of a mask with the least places."""
        return np.sort(self.keys[mask].take(places[mask].argsort(kind="stable")[:limit]))

    def _meeting(self, judged: Judged) -> Array:
        """The owners and the items of the facts that pass."""
        weighed, keys = self._keyed(judged.ruler)
        return np.vstack([weighed.owners, weighed.facts["item"]]).compress(keys <= judged.at_most, axis=1)

    def _keyed(self, ruler: Ruler) -> tuple[Weighed, Array]:
        if id(ruler) not in self._ruled:
            weighed = ruler.link.weigh(self._candidates)
            self._ruled[id(ruler)] = ruler, weighed, ruler.keys(weighed)
        return self._ruled[id(ruler)][1:]
