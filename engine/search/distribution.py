"""The values that a topic's documents have for each condition, as histograms in the condition's unit."""

import math
import sys
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from numseek.engine.backends.filters import NOTHING, Filter, Judged, all_of
from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import NO_TEXT, Array, Searcher
from numseek.engine.conditions.criterion import Criterion, Level, Nearness
from numseek.engine.conditions.verdicts import gather_evidence
from numseek.indexer.reading.dates.period import Period, day_at
from numseek.indexer.reading.quantity import DATE_KINDS

SAMPLE_SIZE = 2000

_MOST_BINS = 24
_FEW_SIZES = 8
_MOST_DAYS = 100
_MONTH_STEPS = (1, 3, 6)
_LOG_FROM_RATIO = 40
_LOG_STEPS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_LARGEST, _SMALLEST = 1e100, 1e-100  # so that no arithmetic on the edges overflows


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """One deciding value per document on the topic.

    Attributes:
        unit: The condition's unit, or the one that was found for it.
        edges: The ascending borders of the bins. Unless `discrete`, they also hold the condition's bounds.
        counts: The documents in each bin.
        met: How many of those meet this condition.
        spans: The least and the greatest value in each bin, or None for an empty one. A date counts to its end.
        discrete: Whether the documents have few values, each with a bin to itself. Then no bin is empty.
        sampled: Whether the topic has more documents, of which these are an even sample.
    """

    unit: str | None
    edges: tuple[float, ...]
    counts: tuple[int, ...]
    met: tuple[int, ...]
    spans: tuple[tuple[float, float] | None, ...]
    discrete: bool
    sampled: bool


def distribution(criterion: Criterion, scope: Filter, searcher: Searcher) -> Distribution | None:
    """None if no document in the scope has a value. The other conditions play no part."""
    deciding = Judged(Nearness(criterion), sys.float_info.max) if criterion.answerable else NOTHING
    stating = searcher.every(all_of(scope, deciding))
    if not len(stating):
        return None
    handles = stating[np.linspace(0, len(stating) - 1, min(len(stating), SAMPLE_SIZE)).round().astype(np.intp)]
    values, ends, met = _deciding_values(criterion, searcher, handles)
    condition = criterion.condition
    distinct = np.unique(values)
    is_timed = criterion.unit.kind in DATE_KINDS and not _are_whole(ends)
    if discrete := not is_timed and criterion.unit.kind != "money" and _are_sizes(distinct, len(values)):
        edges, bins = _edges_between(distinct), distinct.searchsorted(values)
    else:
        bounds = np.clip([end for end in (condition.low, condition.high) if end is not None], -_LARGEST, _LARGEST)
        reach = np.concatenate([values, bounds])
        wanted = min(max(round(4 * math.sqrt(len(values))), 10), _MOST_BINS)
        edges = calendar_edges(reach) if is_timed else round_edges(reach, wanted, whole=_are_whole(reach))
        # A value on a bound goes to the side that its verdict puts it on.
        closed_above = np.where(met, values == condition.high, values == condition.low)
        bins = np.where(closed_above, edges.searchsorted(values, "left"), edges.searchsorted(values, "right")) - 1
        bins = bins.clip(0, len(edges) - 2)
    members = bins == np.arange(len(edges) - 1)[:, None]
    return Distribution(
        unit=criterion.unit_name,
        edges=tuple(edges.tolist()),
        counts=tuple(members.sum(axis=1).tolist()),
        met=tuple((members & met).sum(axis=1).tolist()),
        spans=tuple((float(values[own].min()), float(ends[own].max())) if own.any() else None for own in members),
        discrete=discrete,
        sampled=len(handles) < len(stating),
    )


def _deciding_values(criterion: Criterion, searcher: Searcher, handles: Array) -> tuple[Array, Array, Array]:
    """Each document's value with the best verdict, where that ends if it is a date, and whether it is met."""
    evidence = gather_evidence(criterion, searcher.candidates(handles, NO_TEXT))
    levels = criterion.keys(evidence.weighed)
    ways = [route.conversion for route in criterion.comparison.routes]
    scales, shifts = np.array([(way.scale, way.shift) for way in ways]).T[:, evidence.routes]
    condition = criterion.condition
    aim = condition.target if condition.target is not None else (condition.low or 0.0) / 2 + (condition.high or 0.0) / 2
    with np.errstate(over="ignore"):
        first, last = (
            (evidence.weighed.facts[end] * scales + shifts).clip(-_LARGEST, _LARGEST) for end in ("first", "last")
        )
    nearest = np.clip(aim, first, last)
    order = np.lexsort(
        (np.abs(nearest - aim), -evidence.strength, levels, ~evidence.weighed.decides, evidence.weighed.owners)
    )
    chosen = order[firsts_of(evidence.weighed.owners)]
    met = levels[chosen] == Level.MET.value
    if criterion.unit.kind in DATE_KINDS:
        return first[chosen], last[chosen], met
    # A range counts at the end that a limit looks at.
    values = _rounded({"less": first, "more": last}.get(condition.op, nearest)[chosen])
    return values, values, met


def _are_whole(values: Array) -> bool:
    return bool((values == values.round()).all())


def _are_sizes(distinct: Array, documents: int) -> bool:
    """Whether things come in a few fixed sizes, as memory and bedrooms do."""
    if len(distinct) <= _FEW_SIZES and _are_whole(distinct):
        return True
    return len(distinct) <= _MOST_BINS and documents >= 2 * len(distinct)


def _edges_between(distinct: Array) -> Array:
    halves = np.diff(distinct) / 2 if len(distinct) > 1 else np.array([0.5])
    return np.concatenate([distinct[:1] - halves[0], distinct + np.append(halves, halves[-1])[: len(distinct)]])


def calendar_edges(moments: Array) -> Array:
    """The starts of days, months or years that enclose some moments, all in fractional years."""
    first, last = (day_at(moment) for moment in np.clip([moments.min(), moments.max()], 1, date.max.year - 1))
    if (days := (last - first).days + 1) <= _MOST_DAYS:
        step = math.ceil(days / _MOST_BINS)
        return np.array([Period.of_day(first + timedelta(day)).start for day in range(0, days + step, step)])
    start, stop = (12 * day.year + day.month - 1 for day in (first, last))
    for step in _MONTH_STEPS:
        if stop // step - start // step < _MOST_BINS:
            months = range(start // step * step, stop + step + 1, step)
            return np.array([Period(month // 12, month=month % 12 + 1).start for month in months])
    return round_edges(np.array([first.year, last.year + 1.0]), _MOST_BINS, whole=True)


def round_edges(values: Array, wanted: int, *, whole: bool, log_from: float = _LOG_FROM_RATIO) -> Array:
    """About `wanted` round numbers that enclose the values, and that are `whole` if those are."""
    least, most = float(values.min()), float(values.max())
    if least > _SMALLEST and most / least >= log_from:
        return _logarithmic_edges(least, most, wanted)
    size = max(abs(least), abs(most))
    width = max((most - least) / wanted or size / 10, size * 1e-9, 1.0 if whole else _SMALLEST) if size else 1.0
    decade = 10.0 ** math.floor(math.log10(width))
    step = next(decade * multiple for multiple in (1, 2, 5, 10) if decade * multiple >= width * 0.8)
    return _rounded(np.arange(math.ceil(least / step - 1.000001), math.floor(most / step + 1.000001) + 1) * step)


def _logarithmic_edges(least: float, most: float, wanted: int) -> Array:
    powers = np.arange(math.floor(math.log10(least)) - 1, math.ceil(math.log10(most)) + 2)
    for steps in _LOG_STEPS:
        edges = _rounded(np.outer(10.0**powers, steps).ravel())
        edges = edges[edges.searchsorted(least, "left") - 1 : edges.searchsorted(most, "right") + 1]
        if len(edges) <= wanted + 4:
            return edges
    return np.append(edges[: -1 : math.ceil(len(edges) / wanted)], edges[-1])


def _rounded(values: Array) -> Array:
    """Without the noise of conversion, so that 300 g lies on the edge at 0.3 kg."""
    return np.array([float(f"{value:.12g}") for value in values.tolist()])
