"""Collects candidates from the whole index, a verdict at a time, until there are enough on the topic."""

from collections.abc import Iterator, Sequence

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, Order, all_of, any_of, none_of
from numseek.engine.backends.protocol import Array, Searcher
from numseek.engine.planning.criterion import Level
from numseek.engine.planning.planner import FittedPlan
from numseek.engine.ranking.topic import Topic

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
        """Ascending handles that include the best `depth` documents, and whether each has the topic's names."""
        limit = max(_POOL_FACTOR * depth, self._searcher.pool)
        topic, searcher = self._topic, self._searcher
        levels = list(Level) if not strict else [Level.MET] if self._fitted.satisfiable else []
        named = [np.empty(0, np.int64)]
        wanted = depth
        for level, stage in self._stages(levels):
            stage = all_of(stage, topic.names)
            found = searcher.best(stage, topic.fusion, limit)
            named.append(found.handles)
            on_topic = int(np.count_nonzero(found.relevance >= topic.threshold))
            if on_topic == limit:  # there are more, and relevance is not all that orders them
                # Nearness alone orders misses, so few are needed beyond those that will be shown.
                named += self._leaders(level, stage, max(wanted, limit // 4) if level == Level.MISSED else limit)
            if (wanted := wanted - on_topic) <= 0:
                break
        unnamed = [np.empty(0, np.int64)]
        if topic.names is not EVERYTHING and wanted > 0:
            for _, stage in self._stages(levels):
                unnamed.append(searcher.best(all_of(stage, none_of(topic.names)), topic.fusion, limit).handles)
                if (wanted := wanted - len(unnamed[-1])) <= 0:
                    break
        handles = np.unique(np.concatenate(named + unnamed))
        has_names = np.ones(len(handles), bool)
        has_names[handles.searchsorted(np.concatenate(unnamed))] = False
        return handles, has_names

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

    def _leaders(self, level: Level, stage: Filter, limit: int) -> Iterator[Array]:
        """The documents of a large stage that its numbers put first."""
        fitted = self._fitted
        if level == Level.MET and fitted.sorting:
            yield from self._first(stage, fitted.sorting.orders(), limit)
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
                    yield from self._first(all_of(stage, others), criterion.nearness(inside=around), limit)

    def _first(self, stage: Filter, orders: Sequence[Order], limit: int) -> Iterator[Array]:
        if orders:
            yield self._searcher.first(stage, orders, self._topic.fusion, self._topic.threshold, limit).handles
