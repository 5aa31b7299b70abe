"""What the page shows of a distribution. A bar names only values that documents have, and a click asks for them."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from math import inf
from typing import Any

import numpy as np

from numseek.engine.query.plan import Condition
from numseek.engine.query.wording import describe_interval, describe_unit
from numseek.engine.search.distribution import Distribution
from numseek.indexer.reading.dates.period import day_at
from numseek.server.amounts import amount, is_date, short

_WRITTEN_DIGITS = 7  # A value with more is taken to come from a conversion.
_DECIMAL_DIGITS = range(3, 13)


def histogram(condition: Condition, found: Distribution) -> dict[str, Any]:
    """Bins are drawn equally wide. `low` and `high` place the asked range, as shares of the whole width."""
    edges, dated = found.edges, is_date(condition)
    spans = found.spans if dated else _tidied(found.spans)
    borders = np.linspace(0, 1, len(edges))

    def place(bound: float | None, *, after_equals: bool) -> float | None:
        if bound is None:
            return None
        if not found.discrete:
            return float(np.interp(bound, edges, borders))
        values = [span[0] for span in found.spans if span]
        return float(borders[np.searchsorted(values, bound, "right" if after_equals else "left")])

    if found.discrete:
        middles = (borders[:-1] + borders[1:]) / 2
        ticks = [(at, short(span[0], year=dated)) for at, span in zip(middles.tolist(), spans, strict=True) if span]
    else:
        ticks = list(zip(borders.tolist(), _calendar_ticks(edges) if dated else map(short, edges), strict=True))
    return {
        "unit": describe_unit(found.unit).strip(),
        "logarithmic": not (found.discrete or dated) and edges[-1] - edges[-2] > 1.5 * (edges[1] - edges[0]),
        "bins": [
            span
            and {"label": _label(*span, found.unit, dated), "count": count, "met": met, "asks": _asks(condition, *span)}
            for span, count, met in zip(spans, found.counts, found.met, strict=True)
        ],
        "ticks": ticks,
        "low": place(condition.low, after_equals=not condition.low_inclusive),
        "high": place(condition.high, after_equals=condition.high_inclusive),
        "sampled": found.sampled,
    }


def _asks(condition: Condition, least: float, most: float) -> dict[str, Any]:
    """A limit moves to take in a bar, and any other condition becomes the bar."""
    if condition.op == "less":
        return {"op": "less", "high": most, "high_inclusive": True}
    if condition.op == "more":
        return {"op": "more", "low": least, "low_inclusive": True}
    return {"op": "equal" if least == most else "between", "low": least, "high": most}


def _label(least: float, most: float, unit: str | None, dated: bool) -> str:
    if dated and least != most:
        return describe_interval(Condition(op="between", low=least, high=most, attribute="year")).removeprefix("= ")
    return " to ".join(dict.fromkeys(amount(end, unit, year=dated) for end in (least, most)))


def _tidied(spans: tuple[tuple[float, float] | None, ...]) -> list[tuple[float, float] | None]:
    """The spans with converted values rounded outwards, though never so far as to take in another bar's."""
    ends = [end for span in spans if span for end in span]
    return [
        span
        and (
            _rounded(span[0], ROUND_FLOOR, max((end for end in ends if end < span[0]), default=-inf)),
            _rounded(span[1], ROUND_CEILING, min((end for end in ends if end > span[1]), default=inf)),
        )
        for span in spans
    ]


def _rounded(value: float, direction: str, neighbour: float) -> float:
    if value in (round(value, 2), float(f"{value:.{_WRITTEN_DIGITS}g}")):
        return value
    nearby = (float(Context(digits, direction).create_decimal(value)) for digits in _DECIMAL_DIGITS)
    return next((near for near in nearby if abs(near - value) < abs(neighbour - value)), value)


def _calendar_ticks(edges: tuple[float, ...]) -> list[str]:
    """Years, months or days, whichever the edges are."""
    if edges[-1] - edges[-2] >= 1:
        return [f"{edge:.15g}" for edge in edges]
    days = [day_at(edge) for edge in edges]
    if all(day.day == 1 for day in days):
        return [f"{day:%b %Y}" for day in days]
    return [f"{day.day} {day:%b}" for day in days]
