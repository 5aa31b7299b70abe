"""A condition fitted to an index. The same limits select documents in a back end and judge them in the engine."""

from collections.abc import Callable
from enum import IntEnum
from math import inf, isinf, nextafter
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import NOTHING, ByNearness, Filter, HasQuantity, any_of
from numseek.engine.backends.link import Standing
from numseek.engine.backends.protocol import Array
from numseek.engine.conditions.catalog import Comparison, Route
from numseek.engine.conditions.conversion import Conversion
from numseek.engine.query.plan import Condition
from numseek.indexer.reading.quantities.units import Unit
from numseek.indexer.reading.quantity import DATE_KINDS

_ROUNDING = 1e-13  # conversion leaves errors of a few units in the last place
_INSTANT = 1e-6  # of a year: a date ends this much before the next begins
_LINEAR_KINDS = ("year", "temperature")


class Level(IntEnum):
    """The verdicts, best first."""

    MET = 0
    BOUNDARY = 1
    WEAK = 2
    MISSED = 3
    UNSTATED = 4


class Limits(NamedTuple):
    """A condition in a stored unit. Every limit is inclusive.

    `low` to `high` is the interval, and `outer_low` to `outer_high` adds any bound that the wording excludes.
    `also_low` to `also_high` is Equal's other reading of a data size. `aim_low` to `aim_high` is what closeness is
    measured from: Around's target, or else the interval.
    """

    low: float
    high: float
    outer_low: float
    outer_high: float
    also_low: float
    also_high: float
    aim_low: float
    aim_high: float


class Criterion:
    """`unit` is the condition's own, or the one that was found for it."""

    def __init__(self, condition: Condition, unit: Unit, comparison: Comparison) -> None:
        self.condition = condition
        self.unit = unit
        self.comparison = comparison
        self.limits = [_limits(condition, route.conversion) for route in comparison.routes]
        self._filters: dict[Level, Filter] = {}

    @property
    def answerable(self) -> bool:
        """Whether any quantity in the index can be compared with the condition."""
        return bool(self.limits)

    def at_least(self, level: Level) -> Filter:
        """The documents with this verdict or a better one, down to MISSED."""
        if level not in self._filters:
            self._filters[level] = self._build(level)
        return self._filters[level]

    def _build(self, level: Level) -> Filter:
        if level == Level.MET:
            return self._inside(Standing.DECIDES)
        if level == Level.BOUNDARY:
            if all(limits[:2] == limits[2:4] for limits in self.limits):
                return self.at_least(Level.MET)
            on_bound = self._any(lambda limits: [(limits.outer_low, limits.outer_high, 0)])
            return any_of(self.at_least(Level.MET), on_bound)
        if level == Level.WEAK:
            open_towards = self._any(lambda limits: [(-inf, limits.high, 1), (limits.low, inf, -1)])
            return any_of(self.at_least(Level.BOUNDARY), open_towards, self._inside(Standing.IN_DOUBT))
        return any_of(self.at_least(Level.WEAK), deciding(self.comparison))

    def met_as_written(self) -> Filter:
        """The documents that meet it with no guess at a period, or none if no guess is ever made."""
        routes = self.comparison.routes
        if not any(route.conversion.guessed for route in routes):
            return NOTHING
        leaves = [
            overlapping(self.comparison, route, limits.low, limits.high)
            for route, limits in zip(routes, self.limits, strict=True)
            if not route.conversion.guessed
        ]
        return any_of(*leaves)

    def _inside(self, standing: Standing) -> Filter:
        return self._any(
            lambda limits: [(limits.low, limits.high, 0), (limits.also_low, limits.also_high, 0)], standing
        )

    def _any(
        self, intervals: Callable[[Limits], list[tuple[float, float, int]]], standing: Standing = Standing.DECIDES
    ) -> Filter:
        leaves = [
            overlapping(self.comparison, route, low, high, side, standing)
            for route, limits in zip(self.comparison.routes, self.limits, strict=True)
            for low, high, side in intervals(limits)
            if low < inf
        ]
        return any_of(*leaves)

    def nearness(self, *, inside: bool) -> list[ByNearness]:
        """Orders the deciding facts by closeness: those inside the interval, or all of them."""
        orders = []
        for route, limits in zip(self.comparison.routes, self.limits, strict=True):
            facts = overlapping(self.comparison, route, *(limits[:2] if inside else (-inf, inf)))
            step = route.conversion.source.factor if self.unit.kind in _LINEAR_KINDS else None
            orders.append(ByNearness(facts, limits.aim_low, limits.aim_high, step))
        return orders

    def levels(self, first: Array, last: Array, opens: Array, routes: Array) -> Array:
        """The verdict that each fact gives, if it decides."""
        table = self.limits[0] if len(self.limits) == 1 else Limits(*np.array(self.limits).T[:, routes])
        levels = np.full(len(first), Level.MISSED.value, np.int8)
        if opens.any():
            levels[((opens > 0) & (first <= table.high)) | ((opens < 0) & (last >= table.low))] = Level.WEAK.value
        levels[(first <= table.outer_high) & (last >= table.outer_low)] = Level.BOUNDARY.value
        levels[(first <= table.high) & (last >= table.low)] = Level.MET.value
        if self.unit.kind == "data size":
            levels[(first <= table.also_high) & (last >= table.also_low)] = Level.MET.value
        return levels


def deciding(comparison: Comparison) -> Filter:
    """The documents that have a deciding quantity."""
    link = comparison.link
    return NOTHING if link.labels.empty else HasQuantity(link.labels, link=link)


def overlapping(
    comparison: Comparison, route: Route, low: float, high: float, side: int = 0, standing: Standing = Standing.DECIDES
) -> HasQuantity:
    """Facts that take a route, and whose stated numbers reach into an interval."""
    start, stop = route.conversion.start, route.conversion.stop
    below_next = stop if isinf(stop) else nextafter(stop, -inf)
    return HasQuantity(route.labels, start, min(high, below_next), low, side, comparison.link, standing)


def _date_limits(condition: Condition, *, whole_years: bool) -> Limits:
    """A whole number stands for all of its year, whether it is a bound or is stored. Other dates are fractions.

    A stored year that only partly lies inside is on the boundary.
    """
    low, high = -inf if condition.low is None else condition.low, inf if condition.high is None else condition.high
    aim = (condition.target or 0.0,) * 2 if condition.op == "around" else (low, high)
    start = low + (not condition.low_inclusive) if low.is_integer() else low
    end = high + condition.high_inclusive - _INSTANT if high.is_integer() else high
    if not whole_years:
        # An excluded fraction is the first or last instant of a day, and that of a stored date may equal it.
        start += _INSTANT / 2 * (not low.is_integer() and not condition.low_inclusive)
        end -= _INSTANT / 2 * (not high.is_integer() and not condition.high_inclusive)
        return Limits(start, end, start, end, inf, -inf, *aim)
    first, last = float(np.ceil(start - 2 * _INSTANT)), float(np.floor(end + 2 * _INSTANT) - 1)
    return Limits(first, last, float(np.floor(low)), float(np.floor(high)), inf, -inf, *aim)


def _limits(condition: Condition, conversion: Conversion) -> Limits:
    if conversion.source.kind in DATE_KINDS:
        return _date_limits(condition, whole_years=conversion.source.kind == "year")

    if conversion.scale < 0:
        plain = _limits(condition, conversion._replace(scale=-conversion.scale))
        return Limits(*(-plain[at ^ 1] for at in range(len(plain))))

    def stored(value: float | None, default: float) -> float:
        return default if value is None else (value - conversion.shift) / conversion.scale

    def nudged(value: float, direction: int) -> float:
        """Past any rounding error, so that 0.3 kg is neither less nor more than 300 g."""
        if isinf(value):
            return value
        slack = (abs(value) + abs(conversion.shift / conversion.scale)) * _ROUNDING
        return nextafter(value + direction * slack, direction * inf)

    low, high = stored(condition.low, -inf), stored(condition.high, inf)
    aim = (stored(condition.target, 0.0),) * 2 if condition.op == "around" else (low, high)
    also = inf, -inf
    if condition.op == "equal":
        reach = abs(condition.target or 0.0) * conversion.tolerance / conversion.scale
        low, high = low - reach, high + reach
        if conversion.binary_scale:
            binary = (condition.target or 0.0) / conversion.binary_scale
            also = nudged(binary, -1), nudged(binary, 1)
    inner = nudged(low, -1 if condition.low_inclusive else 1), nudged(high, 1 if condition.high_inclusive else -1)
    return Limits(*inner, nudged(low, -1), nudged(high, 1), *also, *aim)
