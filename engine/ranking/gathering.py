"""Collects candidates from the whole index, a verdict at a time, until there are enough on the topic."""

from collections.abc import Iterator, Sequence

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, Order, all_of, any_of, none_of
from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import Array, Bar, Searcher
from numseek.engine.conditions.criterion import Level
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.ranking.topic import Footing, Topic

# The engine adds to relevance after a back end has chosen by it, so the back end gives more than is asked for.
_POOL_FACTOR = 2
_MAX_GROUPS_TRIED = 4

Footed = tuple[Array, Array | Footing]  # handles, and the Footing of each or of all


def joined(found: list[Footed]) -> tuple[Array, Array]:
    """Each document once, with its surest footing, in the order of their handles."""
    handles = np.concatenate([np.empty(0, np.int64), *(own for own, _ in found)])
    footings = np.concatenate([np.empty(0, np.int8), *(np.full(len(own), each, np.int8) for own, each in found)])
    order = np.lexsort((-footings, handles))
    kept = order.take(firsts_of(handles.take(order)))
    return handles.take(kept), footings.take(kept)


class Gatherer:
    """The documents of a stage share their worst verdict."""

    def __init__(self, fitted: FittedPlan, topic: Topic, searcher: Searcher, where: Filter, *, graded: bool) -> None:
        self._fitted = fitted
        self._topic = topic
        self._searcher = searcher
        self._where = where
        self._graded = graded
        self._reached: dict[Level, Filter] = {Level.UNSTATED: EVERYTHING}

    def satisfying(self) -> Filter:
        """The documents that meet the conditions."""
        return all_of(self._where, self._at_least(Level.MET)) if self._fitted.satisfiable else NOTHING

    def gather(self, depth: int, *, strict: bool) -> tuple[Array, Array]:
        """Ascending handles that include the best `depth` documents, and each one's Footing."""
        limit = max(_POOL_FACTOR * depth, self._searcher.pool)
        topic, searcher = self._topic, self._searcher
        levels = list(Level) if not strict else [Level.MET] if self._fitted.satisfiable else []
        gathered: list[Footed] = []
        wanted = depth
        for level, stage in self._stages(levels):
            named = all_of(stage, topic.names)
            if level == Level.MISSED and self._nearness_suffices(named, limit):
                on_topic = limit
            else:
                relevant, on_topic = self._most_relevant(named, limit)
                gathered += relevant
            if on_topic >= limit:  # there are more, and relevance is not all that orders them
                # Nearness alone orders misses, so few are needed beyond those that will be shown.
                few = max(wanted, limit // 4) if level == Level.MISSED else limit
                gathered += self._leaders(level, named, few)
            if (wanted := wanted - on_topic) <= 0:
                break
        rest = none_of(topic.names)
        # Relevance alone orders a query without numbers, unless the topic's filters are decisive.
        by_relevance = not (self._fitted.groups or self._fitted.sorting or topic.decisive)
        if rest is not NOTHING and (wanted > 0 or by_relevance):
            for _, stage in self._stages(levels):
                found = searcher.best(all_of(stage, rest), topic.fusion, limit)
                gathered.append((found.handles, Footing.OFF))
                if (wanted := wanted - len(found.handles)) <= 0:
                    break
        return joined(gathered)

    def _stages(self, levels: list[Level]) -> Iterator[tuple[Level, Filter]]:
        better: Filter = NOTHING
        for level in levels:
            reached = self._at_least(level)
            if reached is not better and reached is not NOTHING:
                yield level, all_of(self._where, reached, none_of(better))
            better = reached

    def _at_least(self, level: Level) -> Filter:
        if level not in self._reached:
            self._reached[level] = all_of(*(self._group(group, level) for group in self._fitted.groups))
        return self._reached[level]

    def _group(self, group: tuple[int, ...], level: Level) -> Filter:
        return any_of(*(self._fitted.criteria[position].at_least(level) for position in group))

    def _nearness_suffices(self, missed: Filter, limit: int) -> bool:
        """Whether so many misses are surely on the topic that the most relevant ones need not be found."""
        if not self._graded or len(self._fitted.groups) > 1 or self._searcher.is_exhaustive:
            return False
        return self._searcher.count(all_of(missed, self._topic.sure)) >= limit

    def _most_relevant(self, stage: Filter, limit: int) -> tuple[list[Footed], int]:
        """A stage's best documents, and how many of them are on the topic."""
        topic, searcher = self._topic, self._searcher
        found = searcher.best(stage, topic.fusion, limit)
        relevant: list[Footed] = [(found.handles, Footing.OPEN)]
        on_topic = int(np.count_nonzero(found.relevance >= topic.threshold))
        if on_topic < len(found.handles) and topic.sure is not NOTHING:
            sure = searcher.best(all_of(stage, topic.sure), topic.fusion, limit)
            relevant.append((sure.handles, Footing.SURE))
            on_topic += int(np.count_nonzero(sure.relevance < topic.threshold))
        return relevant, on_topic

    def _leaders(self, level: Level, stage: Filter, limit: int) -> Iterator[Footed]:
        """The documents of a large stage that its numbers put first."""
        fitted = self._fitted
        if level == Level.MET and fitted.sorting:
            yield from self._first(stage, fitted.sorting.orders(), limit)
            return
        for group in fitted.groups[:_MAX_GROUPS_TRIED]:
            others = all_of(*(self._group(other, Level.MET) for other in fitted.groups if other != group))
            if level != Level.MET and others is not EVERYTHING:
                yield from self._best_of_each_part(all_of(stage, others), limit)
            for criterion in (fitted.criteria[position] for position in group):
                if level == Level.MET and (as_written := criterion.met_as_written()) is not NOTHING:
                    yield from self._best_of_each_part(all_of(stage, as_written), limit)
                around = level == Level.MET and criterion.condition.op == "around"
                if self._graded and (around or level == Level.MISSED):
                    yield from self._first(all_of(stage, others), criterion.nearness(inside=around), limit)

    def _best_of_each_part(self, stage: Filter, limit: int) -> Iterator[Footed]:
        for part in self._topic.parts():
            yield self._searcher.best(all_of(stage, part.filter), self._topic.fusion, limit).handles, part.footing

    def _first(self, stage: Filter, orders: Sequence[Order], limit: int) -> Iterator[Footed]:
        topic = self._topic
        if orders:
            found = self._searcher.first(stage, orders, Bar(topic.fusion, topic.threshold, topic.sure), limit)
            yield found.handles, np.where(found.relevance < topic.threshold, Footing.SURE.value, Footing.OPEN.value)
