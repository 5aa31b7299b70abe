"""Gives every candidate its verdict on a condition, and finds the quantity that decided it."""

from collections.abc import Callable
from math import isfinite
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.link import Weighed, distinct, firsts_of
from numseek.engine.backends.protocol import Array, Candidates, Vectors
from numseek.engine.conditions.criterion import Criterion, Level
from numseek.engine.conditions.linking.scorer import POINT
from numseek.engine.conditions.reader.review import revised
from numseek.indexer.nekg import scales

NumberVectors = Callable[[Array], Vectors]

_SURE_SCORE = 8 * POINT  # a fact's strength, from 0 to 1, grows little beyond this
_GUESSED_STRENGTH = -0.5
_DISSENT_WEIGHT = 0.25
_RANGE_GAP = 0.0025  # a range that holds a value is not quite that value


class Evidence(NamedTuple):
    """The candidates' facts that bear on a condition: Weighed, with the route and the strength of each.

    `odds` has the log-odds of those that the reader judged, by their rows.
    """

    weighed: Weighed
    routes: Array
    strength: Array
    odds: dict[int, float]


class Ruling(NamedTuple):
    """One entry per candidate. `choices` index the evidence, and are -1 where the verdict is UNSTATED.

    `gaps` are NEKG distances from what was asked, and `remoteness` from the nearest number that the query states.
    `confidence` is how surely the deciding quantity is the one meant.
    """

    levels: Array
    choices: Array
    gaps: Array
    remoteness: Array
    confidence: Array


def gather_evidence(criterion: Criterion, candidates: Candidates) -> Evidence:
    """The facts that decide, and those in doubt."""
    comparison, review = criterion.comparison, criterion.review
    weighed, odds = revised(comparison.link.weigh(candidates), review.findings if review else (), candidates)
    routes = comparison.routes_of(weighed.facts["label"], weighed.facts["first"])
    strength = 0.5 + 0.5 * np.tanh(weighed.scores / _SURE_SCORE)
    if comparison.edges is not None:
        # A period guessed from an amount's size is weaker evidence than a figure that needs no converting.
        guessed = np.array([way.guessed for way, _ in comparison.routes])
        strength[guessed[routes]] = _GUESSED_STRENGTH
    return Evidence(weighed, routes, strength, odds)


def rule(
    criterion: Criterion, evidence: Evidence, levels: Array, passages: Array, vectors: NumberVectors | None
) -> Ruling:
    """Take each candidate's best evidence. `passages` has the passage that each one is shown by."""
    count = len(passages)
    gaps = remoteness = np.zeros(len(levels))
    if vectors is not None and len(levels):
        gaps, remoteness = _distances(criterion, evidence, vectors)
        if criterion.condition.op not in ("around", "equal"):
            gaps *= levels == Level.MISSED.value
        elif criterion.condition.op == "equal":
            gaps = np.maximum(gaps, _RANGE_GAP * (evidence.weighed.facts["first"] < evidence.weighed.facts["last"]))

    chosen, confidence = firsts_of(evidence.weighed.owners), evidence.strength + np.minimum(evidence.strength, 0)
    if len(chosen) < len(levels):
        stated_in = evidence.weighed.facts["passage"]
        elsewhere = (
            (stated_in >= 0) & (stated_in != passages.take(evidence.weighed.owners)) & (levels != Level.MISSED.value)
        )
        starts = chosen
        chosen = np.lexsort((remoteness, -evidence.strength, gaps, elsewhere, levels, evidence.weighed.owners)).take(
            starts
        )
        confidence = _confidence(evidence, levels, starts, levels.take(chosen))
    stated = (levels.take(chosen) != Level.UNSTATED.value).nonzero()[0]
    ruling = Ruling(np.full(count, Level.UNSTATED.value, np.int8), np.full(count, -1), *np.zeros((3, count)))
    ruling.confidence[evidence.weighed.owners.take(chosen)] = confidence
    chosen = chosen.take(stated)
    owners = evidence.weighed.owners.take(chosen)
    ruling.levels[owners], ruling.choices[owners] = levels.take(chosen), chosen
    ruling.gaps[owners], ruling.remoteness[owners] = gaps.take(chosen), remoteness.take(chosen)
    return ruling


def _confidence(evidence: Evidence, levels: Array, starts: Array, verdicts: Array) -> Array:
    """A match counts for less if its document has a likelier quantity that fails, or many as likely.

    Each document's evidence begins at one of `starts`, and gives it one of `verdicts`.
    """
    documents = starts.searchsorted(np.arange(len(levels)), "right") - 1
    concurring = levels == verdicts.take(documents)
    supporting = np.maximum.reduceat(evidence.strength * concurring, starts)
    opposing = np.maximum.reduceat(evidence.strength * ~concurring, starts)
    rivals = evidence.strength >= supporting.take(documents)
    dissent = np.bincount(documents, rivals & ~concurring) / np.maximum(np.bincount(documents, rivals), 1)
    confidence: Array = supporting - np.maximum(opposing - supporting, 0) - _DISSENT_WEIGHT * dissent
    return confidence


def aims_of(criterion: Criterion) -> tuple[Array, Vectors]:
    """For each route, the lowest and highest number that the query states, in the stored unit and as NEKG vectors."""
    ends = [[end for end in (limits.aim_low, limits.aim_high) if isfinite(end)] or [0.0] for limits in criterion.limits]
    aims = np.array([(stated[0], stated[-1]) for stated in ends])
    sources = [route.conversion.source for route in criterion.comparison.routes]
    pairs = zip(sources, aims, strict=True)
    return aims, np.array([scales.embed(source.kind, aim * source.factor + source.offset) for source, aim in pairs])


def vectors_of(criterion: Criterion, evidence: Evidence, firsts: Array, vectors: NumberVectors) -> Vectors:
    """The NEKG vector of each fact's first number, or else its last. No index holds those of a ratio."""
    facts = evidence.weighed.facts
    if evidence.weighed.divisors is None:
        return vectors(np.where(firsts, facts["first_vector"], facts["last_vector"]))
    values, made = (
        np.where(firsts, facts["first"], facts["last"]),
        np.empty((len(facts), scales.DIMENSIONS), np.float32),
    )
    for route in distinct(evidence.routes).tolist():
        source, own = criterion.comparison.routes[route].conversion.source, evidence.routes == route
        made[own] = scales.embed(source.kind, values[own] * source.factor + source.offset)
    return made


def _distances(criterion: Criterion, evidence: Evidence, vectors: NumberVectors) -> tuple[Array, Array]:
    """Each fact's gap and remoteness. They differ only far inside an interval that is open at one end."""
    aims, aim_vectors = aims_of(criterion)
    low, high = aims.T
    facts, routes = evidence.weighed.facts, evidence.routes
    above, below = facts["first"] > high.take(routes), facts["last"] < low.take(routes)
    stored = vectors_of(criterion, evidence, above, vectors)
    remoteness = scales.gap(stored, aim_vectors[routes, above.view(np.int8)]) * (above | below)
    outside = (above & (criterion.condition.high is not None)) | (below & (criterion.condition.low is not None))
    return remoteness * outside, remoteness
