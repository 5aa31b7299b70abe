"""Cuts the documents that `where` lets through into sets that share a footing and a verdict, in the order of hits."""

from collections.abc import Iterator
from typing import NamedTuple

from numseek.engine.backends.filters import (
    EVERYTHING,
    NOTHING,
    Apart,
    Filter,
    Judged,
    Not,
    Ruler,
    all_of,
    any_of,
    none_of,
)
from numseek.engine.conditions.criterion import Level, Nearness
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.matching.subjects import owned_by
from numseek.engine.matching.topic import Topic
from numseek.engine.search.request import Request
from numseek.engine.search.scoring import Footing


class Bucket(NamedTuple):
    """Its best are the first in one of `orders`, or else the most relevant. A `footing` of None is each one's own."""

    filter: Filter
    footing: Footing | None
    orders: tuple[Ruler, ...] = ()
    matches: bool = False


class Buckets:
    """`counted` has what `total` and the facets count, and what a strict search returns."""

    def __init__(self, fitted: FittedPlan, topic: Topic, request: Request) -> None:
        self._fitted, self._topic, self._request = fitted, topic, request
        self._met = self._at_least(Level.MET)
        self._on = all_of(request.where, topic.filter)
        self._matches = all_of(self._on, self._met)
        counted = all_of(request.where, self._met) if request.on_topic is False else self._matches
        self.counted = counted if fitted.satisfiable else NOTHING

    def stages(self) -> Iterator[list[Bucket]]:
        """The buckets, in lists that are worth counting together. A later one is made only if it is needed."""
        request, topic = self._request, self._topic
        if request.strict and self.counted is NOTHING:
            return
        if not request.is_ruled:
            yield [Bucket(self.counted if request.strict else request.where, None)]
            return
        orders = self._orders(Level.MET)
        if topic.exact is NOTHING:
            yield [Bucket(self._matches, Footing.ON, orders, matches=True)]
        else:
            parts = topic.exact, none_of(topic.exact)
            yield [Bucket(all_of(self._matches, part), Footing.ON, orders, matches=True) for part in parts]
        if request.strict and request.on_topic is not False:
            return
        doubtful = NOTHING if request.on_topic else all_of(request.where, topic.doubtful)
        verdicts = self._verdicts()[:1] if request.strict else self._verdicts()
        near = [Bucket(all_of(self._on, having), Footing.ON, self._orders(level)) for level, having in verdicts[1:]]
        # One in doubt comes after those on the topic that are on a bound, and before those that fare worse.
        # Its vector is tried last, since most of an index is fairly near.
        for place, (_, having) in zip((1, 2, 4), verdicts, strict=False):
            near.insert(place, Bucket(all_of(doubtful, having, topic.fairly_near), Footing.IN_DOUBT))
        yield near
        if not request.on_topic:
            placed = all_of(doubtful, self._met if request.strict else self._at_least(Level.WEAK), topic.fairly_near)
            off = all_of(request.where, none_of(topic.filter), none_of(placed))
            own = owned_by(topic.subjects)
            for part in (off,) if own is EVERYTHING else (all_of(own, off), all_of(none_of(own), off)):
                yield from ([Bucket(all_of(part, having), Footing.OFF)] for _, having in verdicts)

    def _at_least(self, level: Level) -> Filter:
        """The documents whose worst verdict is no worse. A group that nothing can answer plays no part."""
        criteria = self._fitted.criteria
        each = [any_of(*[criteria[at].at_least(level) for at in group]) for group in self._fitted.groups]
        if len(each) < 2 or level == Level.MISSED:
            return all_of(*each)
        answerable = [[criteria[at] for at in group if criteria[at].answerable] for group in self._fitted.groups]
        judged = tuple([tuple([Judged(own, level.value) for own in group]) for group in answerable])
        return all_of(*each, Not(Apart(judged)))

    def _verdicts(self) -> list[tuple[Level, Filter]]:
        """Each level, with the documents whose worst verdict it is."""
        if not self._fitted.groups:
            return [(Level.MET, EVERYTHING)]
        bounds = [self._met, *map(self._at_least, list(Level)[1:-1]), EVERYTHING]
        return [
            (level, all_of(bound, none_of(better)))
            for level, bound, better in zip(Level, bounds, [NOTHING, *bounds], strict=False)
        ]

    def _orders(self, level: Level) -> tuple[Ruler, ...]:
        fitted = self._fitted
        if level == Level.MET and fitted.sorting:
            return (fitted.sorting,)
        if level not in (Level.MET, Level.MISSED) or self._request.mode != "full":
            return ()
        criteria = [fitted.criteria[at] for group in fitted.groups for at in group]
        by_nearness = [each for each in criteria if level == Level.MISSED or each.condition.op == "around"]
        return tuple([Nearness(criterion) for criterion in by_nearness if criterion.answerable])
