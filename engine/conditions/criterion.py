"""A condition fitted to an index: the verdict that each fact gives."""

from enum import IntEnum
from math import inf, isinf, nextafter
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import NOTHING, Filter, Judged, Standing
from numseek.engine.backends.gauge import Band, Distance, Gauge
from numseek.engine.backends.link import Link
from numseek.engine.backends.protocol import Array
from numseek.engine.conditions.comparison import Comparison
from numseek.engine.conditions.conversion import Conversion
from numseek.engine.conditions.reader.review import Review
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


_, _BOUNDARY, _WEAK, _MISSED, _UNSTATED = map(int, Level)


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
    """`unit` is the condition's own, or the one that was found for it. As a ruler, its keys are levels."""

    def __init__(self, condition: Condition, unit: Unit, comparison: Comparison) -> None:
        self.condition = condition
        self.unit = unit
        self.comparison = comparison
        self.limits = [_limits(condition, route.conversion) for route in comparison.routes]
        self.link = comparison.link
        self.review: Review | None = None

    @property
    def answerable(self) -> bool:
        """Whether any quantity in the index can be compared with the condition."""
        return bool(self.limits)

    @property
    def unit_name(self) -> str | None:
        """The unit of the condition's numbers."""
        return self.unit.name if self.comparison.need.basis else self.condition.unit or self.unit.name

    def at_least(self, level: Level) -> Filter:
        """The documents with this verdict or a better one, down to MISSED."""
        judged = Judged(self, level.value) if self.limits else NOTHING
        return self.review.amended(judged, level.value) if self.review else judged

    @property
    def gauge(self) -> Gauge:
        """`keys`, for a script."""
        rules = [
            [
                Band(limits.high, limits.low, 0, Level.MET, _WEAK),
                *[Band(limits.also_high, limits.also_low, 0, Level.MET, _WEAK)] * (self.unit.kind == "data size"),
                Band(limits.outer_high, limits.outer_low, 0, _BOUNDARY, _UNSTATED),
                Band(limits.high, -inf, 1, _WEAK, _UNSTATED),
                Band(inf, limits.low, -1, _WEAK, _UNSTATED),
                Band(inf, -inf, 0, _MISSED, _UNSTATED),
            ]
            for limits in self.limits
        ]
        return Gauge(self.comparison.first_routes, self.comparison.edges, rules)

    def keys(self, facts: Standing) -> Array:
        """The verdict that each fact gives. One in doubt gives `weak` at best, and never `missed`."""
        first, last, opens = facts.first, facts.last, facts.open
        if not len(first):
            return np.empty(0, np.int8)
        limits = self.limits_of(facts)
        outside = _lie_outside(first, last, limits.low, limits.high)
        if self.unit.kind == "data size":
            outside &= _lie_outside(first, last, limits.also_low, limits.also_high)
        missed = outside & _lie_outside(first, last, limits.outer_low, limits.outer_high)
        levels: Array = missed.view(np.int8) * np.int8(_MISSED - _BOUNDARY)
        levels += outside.view(np.int8)  # which is BOUNDARY
        if np.count_nonzero(opens):
            levels[missed & (((opens > 0) & (first <= limits.high)) | ((opens < 0) & (last >= limits.low)))] = _WEAK
        if np.count_nonzero(facts.decides) < len(levels):
            levels = np.where(facts.decides, levels, np.where(outside, np.int8(_UNSTATED), np.int8(_WEAK)))
        return levels

    def limits_of(self, facts: Standing) -> Limits:
        """The limits in each fact's own unit."""
        if len(self.limits) == 1:
            return self.limits[0]
        return Limits(*np.array(self.limits).T.take(self.comparison.routes_of(facts.label, facts.first), axis=1))


class Nearness(NamedTuple):
    """Orders the deciding facts by their distance from what was asked, in the same order as NEKG's scales do."""

    criterion: Criterion

    @property
    def link(self) -> Link:
        return self.criterion.link

    @property
    def gauge(self) -> Gauge:
        """`keys`, for a script."""
        comparison, is_linear = self.criterion.comparison, self.criterion.unit.kind in _LINEAR_KINDS
        rules = [
            Distance(limits.aim_low, limits.aim_high, route.conversion.source.factor * is_linear)
            for limits, route in zip(self.criterion.limits, comparison.routes, strict=True)
        ]
        return Gauge(comparison.first_routes, comparison.edges, rules)

    def keys(self, facts: Standing) -> Array:
        """0 for a fact that overlaps the aim. Years and temperatures differ by steps, and the rest by ratios."""
        criterion = self.criterion
        limits = criterion.limits_of(facts)
        nearest = np.minimum(np.maximum(facts.first, limits.aim_low), facts.last)
        aim = np.minimum(np.maximum(nearest, limits.aim_low), limits.aim_high)
        if criterion.unit.kind in _LINEAR_KINDS:
            steps = np.array([route.conversion.source.factor for route in criterion.comparison.routes])
            scale = 1 / steps.take(criterion.comparison.routes_of(facts.label, facts.first))
        else:
            scale = np.maximum(np.abs(nearest) + np.abs(aim), 1e-300)
        return np.where(facts.decides, np.abs(nearest - aim) / scale, inf)


def _lie_outside(first: Array, last: Array, low: float, high: float) -> Array:
    """Most conditions have one end, which saves a pass over a long column."""
    if isinstance(low, float) and (low == -inf or high == inf):
        return first > high if low == -inf else last < low
    outside: Array = (first > high) | (last < low)
    return outside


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
