"""A condition fitted to an index. The same limits select documents in a back end and judge them in the engine."""

from collections.abc import Callable
from enum import IntEnum
from math import inf, isinf, nextafter
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import NOTHING, ByNearness, Filter, HasQuantity, LabelSet, all_of, any_of, none_of
from numseek.engine.backends.protocol import Array
from numseek.engine.linking.agreement import Role
from numseek.engine.planning.catalog import Comparison
from numseek.engine.planning.conversion import Conversion
from numseek.engine.query.plan import Condition
from numseek.indexer.reading.quantities.units import Unit

_ROUNDING = 1e-13  # conversion leaves errors of a few units in the last place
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
            return self._deciding(self._inside)
        if level == Level.BOUNDARY:
            if all(limits[:2] == limits[2:4] for limits in self.limits):
                return self.at_least(Level.MET)
            return any_of(self.at_least(Level.MET), self._deciding(self._on_bound))
        decided = any_of(stating(self.comparison, Role.AGREES), stating(self.comparison, Role.UNLABELLED))
        if level == Level.WEAK:
            other = all_of(none_of(decided), self._inside(Role.OTHER))
            return any_of(self.at_least(Level.BOUNDARY), self._deciding(self._open_towards), other)
        return any_of(self.at_least(Level.WEAK), decided)

    def met_as_written(self) -> Filter:
        """The documents that meet it with no guess at a period, or none if no guess is ever made."""
        routes = self.comparison.routes
        if not any(route.conversion.guessed for route in routes):
            return NOTHING
        leaves = [
            overlapping(route.labels[role], route.conversion, limits.low, limits.high)
            for route, limits in zip(routes, self.limits, strict=True)
            for role in (Role.AGREES, Role.UNLABELLED)
            if not route.conversion.guessed and not route.labels[role].empty
        ]
        return any_of(*leaves)

    def _deciding(self, test: Callable[[Role], Filter]) -> Filter:
        """Quantities whose attribute agrees decide. Unlabelled ones do in documents that have none."""
        unlabelled = all_of(none_of(stating(self.comparison, Role.AGREES)), test(Role.UNLABELLED))
        return any_of(test(Role.AGREES), unlabelled)

    def _inside(self, role: Role) -> Filter:
        return self._any(role, lambda limits: [(limits.low, limits.high, 0), (limits.also_low, limits.also_high, 0)])

    def _on_bound(self, role: Role) -> Filter:
        return self._any(role, lambda limits: [(limits.outer_low, limits.outer_high, 0)])

    def _open_towards(self, role: Role) -> Filter:
        return self._any(role, lambda limits: [(-inf, limits.high, 1), (limits.low, inf, -1)])

    def _any(self, role: Role, intervals: Callable[[Limits], list[tuple[float, float, int]]]) -> Filter:
        leaves = [
            overlapping(route.labels[role], route.conversion, low, high, side)
            for route, limits in zip(self.comparison.routes, self.limits, strict=True)
            if not route.labels[role].empty
            for low, high, side in intervals(limits)
            if low < inf
        ]
        return any_of(*leaves)

    def nearness(self, role: Role, *, inside: bool) -> list[ByNearness]:
        """Orders a role's facts by closeness: those inside the interval, or all of them."""
        orders = []
        for route, limits in zip(self.comparison.routes, self.limits, strict=True):
            if not route.labels[role].empty:
                facts = overlapping(route.labels[role], route.conversion, *(limits[:2] if inside else (-inf, inf)))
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


def stating(comparison: Comparison, role: Role) -> Filter:
    """The documents that have any quantity in a role."""
    labels = comparison.labels[role]
    return NOTHING if labels.empty else HasQuantity(labels)


def overlapping(labels: LabelSet, conversion: Conversion, low: float, high: float, side: int = 0) -> HasQuantity:
    """Facts that take a conversion, and whose stated numbers reach into an interval."""
    below_next = conversion.stop if isinf(conversion.stop) else nextafter(conversion.stop, -inf)
    return HasQuantity(labels, conversion.start, min(high, below_next), low, side)


def _limits(condition: Condition, conversion: Conversion) -> Limits:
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
