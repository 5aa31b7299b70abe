"""Counts matches in buckets of a field's numbers, or of a measure."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from math import inf, isfinite, nextafter
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import Filter, HasNumber, Judged, all_of, none_of
from numseek.engine.backends.link import distinct
from numseek.engine.backends.protocol import NO_TEXT, Array, Searcher
from numseek.engine.conditions.planner import Sorting
from numseek.engine.query.wording import describe_amount
from numseek.engine.search.counting import groups_of
from numseek.engine.search.distribution import calendar_edges, round_edges
from numseek.engine.search.field_names import showing
from numseek.engine.search.orders import LARGEST, MeasureOrder
from numseek.engine.search.results import Range
from numseek.indexer.analysis import Record
from numseek.indexer.reading.dates.period import Period, day_at
from numseek.indexer.records.values import as_number, is_date, leaves, name_key

_BUCKETS = 8  # about
_LOG_FROM = 20  # the ratio of the ends
_OUTLYING, _SAMPLED = 0.02, 200
_NOISE = 1e-13  # so that 300 g lies on the edge at 0.3 kg


class Counted(NamedTuple):
    """The matches, and the field whose groups are counted in their place, if there is one."""

    searcher: Searcher
    matches: Filter
    group_by: str | None

    def counts(self, filters: Sequence[Filter]) -> list[int]:
        """How many of them pass each filter."""
        searcher, within = self.searcher, [all_of(self.matches, each) for each in filters]
        if not self.group_by:
            return searcher.counts(within)
        return [len(distinct(groups_of(searcher, self.group_by, searcher.every(each)))) for each in within]


def field_ranges(counted: Counted, field: str, edges: Sequence[float | str] | None) -> list[Range] | None:
    """A bucket counts what `where` with its ends would leave. None unless the matches mostly have numbers there."""
    searcher, key = counted.searcher, name_key(field)
    shown = counted._replace(matches=all_of(counted.matches, showing(field)))
    handles = searcher.every(shown.matches)
    column = searcher.column(key, handles)
    numbers = column.numbers.take(column.codes)
    numeric = np.isfinite(numbers).nonzero()[0]
    if 2 * len(numeric) <= len(numbers):
        return None
    if edges is None:
        (example,) = map(Record.from_stored, searcher.records(handles[column.owners[numeric[:1]]]))
        are_dates = any(is_date(value) for name, value in leaves(example.fields) if name_key(name) == key)
        edges = (_dates_around if are_dates else _edges_around)(numbers.take(numeric))
    ends = [number for edge in edges if (number := as_number(edge)) is not None]
    counts = shown.counts([HasNumber(key, low, nextafter(high, -inf)) for low, high in pairwise(ends)])
    return _ranges(edges, counts, None)


def measure_ranges(
    counted: Counted, sorting: Callable[[bool], Sorting | None], edges: Sequence[float | str] | None
) -> list[Range]:
    """Each match counts once, where a sort would put it. `sorting` gives the order, descending or not."""
    searcher, rising, falling = counted.searcher, sorting(False), sorting(True)
    if not rising or not falling:
        return []
    firsts = [searcher.first(counted.matches, order, NO_TEXT, 1) for order in (rising, falling)]
    if not len(firsts[0]):
        return []
    is_given = edges is not None
    if edges is None:
        least, most = (MeasureOrder(own).keys(searcher, at) for own, at in zip((rising, falling), firsts, strict=True))
        stating = all_of(counted.matches, MeasureOrder(rising).stated)
        sample = MeasureOrder(rising).keys(searcher, searcher.best(stating, NO_TEXT, _SAMPLED))
        edges = _edges_around(np.concatenate([least, np.sort(sample)[1:-1], -most]))
    ends = [number for edge in edges if (number := as_number(edge)) is not None]
    below = [Judged(rising, min(nextafter(end - abs(end) * _NOISE, -inf), LARGEST)) for end in _bounded(ends)]
    counts = counted.counts([all_of(high, none_of(low)) for low, high in pairwise(below)])
    ranges = _ranges(edges, counts, rising.unit.name)
    # The edges reach the dearest variant, but its product counts at its cheapest.
    return ranges if is_given else ranges[: len(np.trim_zeros(counts, "b"))]


def describe_ranges(ranges: Sequence[Range]) -> str:
    """On one line: "$0 to $50 (12), $50 to $100 (3)"."""

    def end(edge: float | str | None, unit: str | None) -> str:
        return "…" if edge is None else edge if isinstance(edge, str) else describe_amount(edge, unit)

    parts = [f"{end(own['low'], own['unit'])} to {end(own['high'], own['unit'])} ({own['count']:,})" for own in ranges]
    return ", ".join(parts) or "none"


def _bounded(values: Sequence[float] | Array) -> list[float]:
    bounded: list[float] = np.clip(values, -LARGEST, LARGEST).tolist()
    return bounded


def _edges_around(values: Array) -> list[float]:
    """The buckets suit the usual values. A few far beyond those share one at each end."""
    values, whole = np.sort(values).clip(-LARGEST, LARGEST), bool((values == values.round()).all())
    spare = int(_OUTLYING * len(values))
    edges, widest = (round_edges(values[[at, -1 - at]], _BUCKETS, whole=whole, log_from=_LOG_FROM) for at in (spare, 0))
    edges = edges[max(edges.searchsorted(values[spare], "right") - 1, 0) :]
    below, above = widest[widest <= values[0]][-1:], widest[widest > values[-1]][:1]
    parts = [below] * int(values[0] < edges[0]) + [edges] + [above] * int(values[-1] >= edges[-1])
    enclosing: list[float] = np.concatenate(parts).tolist()
    return enclosing


def _dates_around(seconds: Array) -> list[str]:
    ends = np.clip([seconds.min(), seconds.max()], -6e10, 2.5e11).tolist()  # the years that a date can have
    days = [Period.of_day((datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=end)).date()) for end in ends]
    return [day_at(edge).isoformat() for edge in calendar_edges(np.array([day.start for day in days])).tolist()]


def _ranges(edges: Sequence[float | str], counts: list[int], unit: str | None) -> list[Range]:
    ends = [edge if isinstance(edge, str) or isfinite(edge) else None for edge in edges]
    pairs = zip(pairwise(ends), counts, strict=True)
    return [Range(low=low, high=high, unit=unit, count=count) for (low, high), count in pairs]
