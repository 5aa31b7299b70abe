"""The ablation that ranks by NEKG alone: no interval decides anything."""

import numpy as np

from numseek.engine.backends.protocol import Array
from numseek.engine.planning.criterion import Criterion
from numseek.engine.planning.planner import FittedPlan
from numseek.engine.ranking.verdicts import Evidence, NumberVectors, limits_of
from numseek.indexer.nekg import scales

_SOFTNESS = 0.05  # in NEKG distance: about 5% of a value


def graded_scores(fitted: FittedPlan, evidence: list[Evidence], count: int, vectors: NumberVectors) -> Array:
    """From 0 to 1 for each candidate: the mean over groups of its best quantity's score."""
    total = np.zeros(count)
    for group in fitted.groups:
        best = np.zeros(count)
        for position in group:
            own = evidence[position]
            if len(own.rows):
                np.maximum.at(best, own.owners, _fact_scores(fitted.criteria[position], own, vectors) * own.decides)
        total += best
    return total / max(len(fitted.groups), 1)


def _fact_scores(criterion: Criterion, evidence: Evidence, vectors: NumberVectors) -> Array:
    """Order comes from the projection on isLessThan, and closeness from distance."""
    limits = limits_of(criterion, np.arange(len(criterion.limits)))
    low, high = (
        scales.embed(criterion.unit.kind, np.asarray(aim * limits.factor + limits.offset))[evidence.routes]
        for aim in (limits.aim_low, limits.aim_high)
    )
    first, last = vectors(evidence.facts["first_vector"]), vectors(evidence.facts["last_vector"])
    if criterion.condition.op in ("equal", "around"):
        closeness: Array = 1 / (1 + np.minimum(scales.gap(first, low), scales.gap(last, low)) / _SOFTNESS)
        return closeness
    inside = np.minimum(scales.ahead(last, low), -scales.ahead(first, high))
    order: Array = 0.5 + 0.5 * np.tanh(inside / _SOFTNESS)
    return order
