"""Orders and counts the documents, or the passages, that pass one filter."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter, IsLong, all_of, none_of
from numseek.engine.backends.protocol import Array, Candidates, Searcher
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.gathering import Footed, Gatherer, joined
from numseek.engine.ranking.nekg_only import graded_scores
from numseek.engine.ranking.scoring import Scored, score
from numseek.engine.ranking.topic import Footing, Part, Topic
from numseek.engine.search.field_order import FieldOrder
from numseek.engine.search.passage_hits import by_passage, in_some_passage
from numseek.indexer.limits import MAX_DEPTH

Mode = Literal["full", "intervals", "nekg", "text", "dense"]

_NEKG_ONLY_TEXT_WEIGHT = 0.3


class Ranked(NamedTuple):
    """Candidates with their documents' handles. `order` has the positions of those that may be hits, best first."""

    handles: Array
    candidates: Candidates
    scored: Scored
    order: Array


@dataclass(frozen=True, kw_only=True)
class Ranker:
    """With `passages`, a back end's filters judge only the documents of one passage. The others are judged here."""

    fitted: FittedPlan
    topic: Topic
    searcher: Searcher
    where: Filter
    mode: Mode
    strict: bool
    passages: bool
    on_topic: bool
    field_order: FieldOrder | None

    def top(self, depth: int) -> Ranked | None:
        """The best `depth` and some more, or all if there are fewer, or None if there are none."""
        gathered = self._gathered(depth)
        found: list[Footed] = []
        if self.field_order:
            handles, footings = self._on_topic
            leading = np.argsort(self.field_order.keys(self.searcher, handles), kind="stable")[:depth]
            found.append((handles[leading], footings[leading]))
        elif self.on_topic and len(self._on_topic[0]) <= 2 * depth:
            found.append(self._on_topic)  # an approximate search must not lose a match that the total counts
        if self.passages:
            found.append(self._long(in_some_passage(self._meeting) if self.strict else EVERYTHING))
        return self._ranked(*(joined([gathered, *found]) if found else gathered))

    def count(self) -> int:
        """How many documents or passages meet the conditions, and are on the topic if that is asked."""
        if self.on_topic:
            return len(self.matches(on_topic=True))
        return self.searcher.count(self._gatherer.satisfying()) + len(self._long_matches[0])

    def matches(self, *, on_topic: bool) -> Array:
        """The handles of the documents that meet the conditions, repeated with `passages` for each one that does."""
        long, is_on_topic = self._long_matches
        if on_topic:
            return np.concatenate([self._on_topic[0], long[is_on_topic]])
        return np.concatenate([self.searcher.every(self._gatherer.satisfying(), self.topic.fusion, -inf), long])

    def _gathered(self, depth: int) -> tuple[Array, Array]:
        if self.mode in ("full", "intervals"):
            return self._gatherer.gather(depth, strict=self.strict)
        scope = self._gatherer.satisfying() if self.strict else self._scope
        handles = self.searcher.best(scope, self.topic.fusion, MAX_DEPTH if self.mode == "nekg" else depth).handles
        return np.sort(handles), np.full(len(handles), Footing.OPEN.value, np.int8)

    @cached_property
    def _scope(self) -> Filter:
        return all_of(self.where, none_of(IsLong())) if self.passages else self.where

    @cached_property
    def _gatherer(self) -> Gatherer:
        return Gatherer(self.fitted, self.topic, self.searcher, self._scope, graded=self.mode == "full")

    @cached_property
    def _meeting(self) -> Filter:
        return Gatherer(self.fitted, self.topic, self.searcher, EVERYTHING, graded=False).satisfying()

    @cached_property
    def _on_topic(self) -> tuple[Array, Array]:
        """The matches on the topic that a back end can judge."""
        return self._every(self._gatherer.satisfying(), self.topic.parts())

    @cached_property
    def _long_matches(self) -> tuple[Array, Array]:
        """For each passage of a long document that meets the conditions, its handle and whether it is on the topic."""
        found = self.passages and self._ranked(*joined([self._long(in_some_passage(self._meeting))]))
        if not found:
            return np.empty(0, np.int64), np.empty(0, bool)
        return found.handles[found.scored.satisfied], found.scored.on_topic[found.scored.satisfied]

    def _long(self, filter_: Filter) -> tuple[Array, Array]:
        parts = self.topic.parts()
        if not self.on_topic:
            parts = [part._replace(at_least=-inf) for part in parts]
            parts.append(Part(Footing.OFF, all_of(*(none_of(part.filter) for part in parts)), -inf))
        return self._every(all_of(self.where, IsLong(), filter_), parts)

    def _every(self, filter_: Filter, parts: list[Part]) -> tuple[Array, Array]:
        found = [self.searcher.every(all_of(filter_, part.filter), self.topic.fusion, part.at_least) for part in parts]
        footings = np.array([part.footing for part in parts], np.int8).repeat([len(handles) for handles in found])
        return np.concatenate([np.empty(0, np.int64), *found]), footings

    def _ranked(self, handles: Array, footings: Array) -> Ranked | None:
        if not len(handles):
            return None
        candidates = self.searcher.candidates(handles)
        if self.passages:
            handles, footings = handles.take(candidates.passage_owners), footings.take(candidates.passage_owners)
            candidates = by_passage(candidates)
        scored = self._scored(candidates, footings)
        order = scored.order(candidates.id_keys)
        if self.field_order:
            matching = scored.on_topic & scored.satisfied
            keys = np.where(matching, self.field_order.keys(self.searcher, handles), inf)
            order = order[np.lexsort((keys[order], ~matching[order]))]
        if self.strict and self.passages:
            order = order[scored.satisfied[order]]
        return Ranked(handles, candidates, scored, order[scored.on_topic[order]] if self.on_topic else order)

    def _scored(self, candidates: Candidates, footings: Array) -> Scored:
        fitted, vectors = self.fitted, self.searcher.number_vectors
        scored = score(fitted, self.topic, candidates, footings, vectors if self.mode == "full" else None)
        if self.mode in ("full", "intervals"):
            return scored
        # The verdicts are still reported, but play no part in the order.
        plain = score(FittedPlan(Plan(), [], [], None), self.topic, candidates, footings, None)
        if self.mode == "nekg" and fitted.groups:
            numeric = graded_scores(fitted, scored.evidence, len(footings), vectors)
            plain = plain._replace(scores=numeric + _NEKG_ONLY_TEXT_WEIGHT * plain.scores, numeric=numeric)
        return scored.ranked_by(plain.scores)._replace(passages=plain.passages, numeric=plain.numeric)
