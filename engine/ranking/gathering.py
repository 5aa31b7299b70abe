"""Collects candidates from the whole index, a verdict at a time, until there are enough on the topic."""

from collections.abc import Iterator, Sequence

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, Order, all_of, any_of, none_of
from numseek.engine.backends.protocol import Array, Searcher
from numseek.engine.planning.criterion import Level
from numseek.engine.planning.planner import FittedPlan
from numseek.engine.ranking.topic import Footing, Topic

# The engine adds to relevance after a back end has chosen by it, so the back end gives more than is asked for.
_POOL_FACTOR = 2
_MAX_GROUPS_TRIED = 4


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
        # In rising order, since a document that is also found as sure is that.
        gathered: dict[Footing, list[Array]] = {footing: [np.empty(0, np.int64)] for footing in Footing}
        wanted = depth
        for level, stage in self._stages(levels):
            found = searcher.best(all_of(stage, topic.names), topic.fusion, limit)
            gathered[Footing.OPEN].append(found.handles)
            on_topic = int(np.count_nonzero(found.relevance >= topic.threshold))
            if on_topic < len(found.handles) and topic.sure is not NOTHING:
                sure = searcher.best(all_of(stage, topic.names, topic.sure), topic.fusion, limit)
                gathered[Footing.SURE].append(sure.handles)
                on_topic += int(np.count_nonzero(sure.relevance < topic.threshold))
            if on_topic >= limit:  # there are more, and relevance is not all that orders them
                # Nearness alone orders misses, so few are needed beyond those that will be shown.
                few = max(wanted, limit // 4) if level == Level.MISSED else limit
                for part in topic.parts():
                    gathered[part.footing] += self._leaders(level, all_of(stage, part.filter), part.at_least, few)
            if (wanted := wanted - on_topic) <= 0:
                break
        rest = none_of(topic.names)
        # Relevance alone orders a query without numbers, unless the topic's filters are decisive.
        by_relevance = not (self._fitted.groups or self._fitted.sorting or topic.decisive)
        if rest is not NOTHING and (wanted > 0 or by_relevance):
            for _, stage in self._stages(levels):
                gathered[Footing.OFF].append(searcher.best(all_of(stage, rest), topic.fusion, limit).handles)
                if (wanted := wanted - len(gathered[Footing.OFF][-1])) <= 0:
                    break
        handles = np.unique(np.concatenate([each for own in gathered.values() for each in own]))
        footings = np.empty(len(handles), np.int8)
        for footing, own in gathered.items():
            footings[handles.searchsorted(np.concatenate(own))] = footing
        return handles, footings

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

    def _leaders(self, level: Level, stage: Filter, at_least: float, limit: int) -> Iterator[Array]:
        """The documents of a large stage that its numbers put first."""
        fitted = self._fitted
        if level == Level.MET and fitted.sorting:
            yield from self._first(stage, fitted.sorting.orders(), at_least, limit)
            return
        for group in fitted.groups[:_MAX_GROUPS_TRIED]:
            others = all_of(*(self._group(other, Level.MET) for other in fitted.groups if other != group))
            if level != Level.MET and others is not EVERYTHING:
                yield self._searcher.best(all_of(stage, others), self._topic.fusion, limit).handles
            for criterion in (fitted.criteria[position] for position in group):
                if level == Level.MET and (as_written := criterion.met_as_written()) is not NOTHING:
                    yield self._searcher.best(all_of(stage, as_written), self._topic.fusion, limit).handles
                around = level == Level.MET and criterion.condition.op == "around"
                if self._graded and (around or level == Level.MISSED):
                    yield from self._first(all_of(stage, others), criterion.nearness(inside=around), at_least, limit)

    def _first(self, stage: Filter, orders: Sequence[Order], at_least: float, limit: int) -> Iterator[Array]:
        if orders:
            yield self._searcher.first(stage, orders, self._topic.fusion, at_least, limit).handles
