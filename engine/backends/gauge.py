"""A ruler's keys as plain numbers, for a back end that cannot call Python."""

from collections.abc import Sequence
from itertools import takewhile
from math import inf
from typing import NamedTuple

from numseek.engine.backends.link import Array


class Band(NamedTuple):
    """Takes a fact that starts by `first_max`, ends from `last_min` on, and is `open` on that side unless this is 0.

    The first band of a list that takes a fact gives it `key`, or `doubted` if it does not decide.
    """

    first_max: float
    last_min: float
    open: int
    key: float
    doubted: float


class Line(NamedTuple):
    """A deciding fact's key is the least that `scale` times one of its ends, plus `shift`, comes to."""

    scale: float
    shift: float


class Distance(NamedTuple):
    """A deciding fact's key is its gap from an interval: times `step`, or if that is 0, as a share of both sizes."""

    low: float
    high: float
    step: float


Rule = list[Band] | Line | Distance


class Gauge(NamedTuple):
    """A fact takes the rule `first_routes[label]`, or one further for each of `edges[label]` that it starts from."""

    first_routes: Array
    edges: Array | None
    rules: Sequence[Rule]


def span_of(rule: Rule, at_most: float) -> tuple[float, float]:
    """The least and the greatest plain number that a rule may give such a key."""
    if not isinstance(rule, list):
        return -inf, inf
    bands = [band for band in rule if not band.open and min(band.key, band.doubted) <= at_most]
    return min((band.last_min for band in bands), default=inf), max((band.first_max for band in bands), default=-inf)


def fills_span(rule: Rule, at_most: float) -> bool:
    """Whether it gives such a key to every plain number in that span, if the number decides."""
    if not isinstance(rule, list):
        return False
    leading = takewhile(lambda band: band.key <= at_most, (band for band in rule if not band.open))
    return span_of(rule, at_most) in [(band.last_min, band.first_max) for band in leading]
