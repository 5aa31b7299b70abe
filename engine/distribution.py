"""The values that a topic's documents have for each condition, as histograms in the condition's unit."""

import math
from dataclasses import dataclass

import numpy as np

from numseek.engine.backends.filters import all_of
from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import Array, OutdatedError, Searcher, Snapshot
from numseek.engine.planning.catalog import Catalog
from numseek.engine.planning.criterion import Criterion, Level, deciding
from numseek.engine.planning.planner import fit
from numseek.engine.query.plan import Condition, Plan
from numseek.engine.ranking.topic import Topic, survey
from numseek.engine.ranking.verdicts import fact_levels, gather_evidence
from numseek.engine.ranking.wording import Wording
from numseek.engine.search import topic_facts

SAMPLE_SIZE = 2000

_MOST_BINS = 24
_LOG_FROM_RATIO = 40
_LOG_STEPS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_LARGEST, _SMALLEST = 1e100, 1e-100  # so that no arithmetic on the edges overflows


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """One deciding value per document on the topic.

    Attributes:
        unit: The condition's unit, or the one that was found for it.
        edges: The ascending borders of the bins. They reach far enough to hold the condition's bounds.
        counts: The documents in each bin.
        met: How many of those meet this condition.
        discrete: Whether each bin holds one whole number, at its middle.
        sampled: Whether the topic has more documents, of which these are the most relevant.
    """

    unit: str | None
    edges: tuple[float, ...]
    counts: tuple[int, ...]
    met: tuple[int, ...]
    discrete: bool
    sampled: bool


def distributions(snapshot: Snapshot, catalog: Catalog, plan: Plan, wording: Wording) -> list[Distribution | None]:
    """One for each condition, or None where no document on the topic has a value. The other conditions play no part."""
    try:
        return _distributions(snapshot, catalog, plan, wording)
    except OutdatedError:
        return _distributions(snapshot, catalog, plan, wording)


def _distributions(snapshot: Snapshot, catalog: Catalog, plan: Plan, wording: Wording) -> list[Distribution | None]:
    searcher = snapshot.searcher(wording.text)
    topic = survey(plan, wording, snapshot, searcher)
    fitted = fit(plan, catalog, lambda: topic_facts(topic, searcher))
    return [_distribution(criterion, topic, searcher) for criterion in fitted.criteria]


def _distribution(criterion: Criterion, topic: Topic, searcher: Searcher) -> Distribution | None:
    if not criterion.answerable:
        return None
    found = searcher.best(all_of(topic.names, deciding(criterion.comparison)), topic.fusion, SAMPLE_SIZE)
    handles = np.sort(found.handles[found.relevance >= topic.threshold])
    if not len(handles):
        return None
    values, met = _deciding_values(criterion, searcher, handles)
    condition = criterion.condition
    bounds = np.clip([end for end in (condition.low, condition.high) if end is not None], -_LARGEST, _LARGEST)
    whole = criterion.unit.kind in ("count", "year")
    edges, discrete = _edges(np.concatenate([values, bounds]), len(values), whole=whole)
    # A value on a bound goes to the side that its verdict puts it on.
    closed_above = np.where(met, values == condition.high, values == condition.low)
    bins = np.where(closed_above, edges.searchsorted(values, "left"), edges.searchsorted(values, "right")) - 1
    bins = bins.clip(0, len(edges) - 2)
    return Distribution(
        unit=condition.unit or criterion.unit.name,
        edges=tuple(edges.tolist()),
        counts=tuple(np.bincount(bins, minlength=len(edges) - 1).tolist()),
        met=tuple(np.bincount(bins[met], minlength=len(edges) - 1).tolist()),
        discrete=discrete,
        sampled=len(handles) == SAMPLE_SIZE,
    )


def _deciding_values(criterion: Criterion, searcher: Searcher, handles: Array) -> tuple[Array, Array]:
    """Each document's value with the best verdict, and whether it is met. A range counts where it comes closest."""
    evidence = gather_evidence(criterion.comparison, searcher.candidates(handles))
    levels = fact_levels(criterion, evidence)
    ways = [route.conversion for route in criterion.comparison.routes]
    scales, shifts = np.array([(way.scale, way.shift) for way in ways]).T[:, evidence.routes]
    aim = _aim(criterion.condition)
    with np.errstate(over="ignore"):
        first, last = (evidence.facts[end] * scales + shifts for end in ("first", "last"))
        values = np.clip(aim, first, last).clip(-_LARGEST, _LARGEST)
    chosen = np.lexsort((np.abs(values - aim), -evidence.strength, levels, ~evidence.decides, evidence.owners))[
        firsts_of(evidence.owners)
    ]
    return _rounded(values[chosen]), levels[chosen] == Level.MET.value


def _aim(condition: Condition) -> float:
    """A number inside the interval, if it has room for one."""
    match condition.op, condition.target:
        case "less", float(bound) if not condition.high_inclusive:
            return bound - abs(bound) * 1e-9
        case "more", float(bound) if not condition.low_inclusive:
            return bound + abs(bound) * 1e-9
        case _, float(target):
            return target
    return (condition.low or 0.0) / 2 + (condition.high or 0.0) / 2


def _edges(values: Array, documents: int, *, whole: bool) -> tuple[Array, bool]:
    """Round numbers that enclose the values, and whether there is a bin to each whole number."""
    least, most = float(values.min()), float(values.max())
    if whole and most - least < _MOST_BINS and most < 1e9 and least > -1e9 and (values == values.round()).all():
        return np.arange(least - 0.5, most + 1), True
    wanted = min(max(round(4 * math.sqrt(documents)), 10), _MOST_BINS)
    if least > _SMALLEST and most / least >= _LOG_FROM_RATIO:
        return _logarithmic_edges(least, most, wanted), False
    size = max(abs(least), abs(most))
    width = max((most - least) / wanted or size / 10, size * 1e-9, _SMALLEST) if size else 1.0
    decade = 10.0 ** math.floor(math.log10(width))
    step = next(decade * multiple for multiple in (1, 2, 5, 10) if decade * multiple >= width * 0.8)
    return _rounded(np.arange(math.ceil(least / step - 1.000001), math.floor(most / step + 1.000001) + 1) * step), False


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
