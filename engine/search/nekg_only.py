"""The ablation that ranks by NEKG alone: no interval decides anything."""

import numpy as np

from numseek.engine.backends.protocol import Array
from numseek.engine.conditions.criterion import Criterion
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.conditions.verdicts import Evidence, NumberVectors, aims_of, vectors_of
from numseek.indexer.nekg import scales

_SOFTNESS = 0.05  # in NEKG distance: about 5% of a value


def graded_scores(fitted: FittedPlan, evidence: list[Evidence], count: int, vectors: NumberVectors) -> Array:
    """From 0 to 1 for each candidate: the mean over groups of its best quantity's score."""
    total = np.zeros(count)
    for group in fitted.groups:
        best = np.zeros(count)
        for position in group:
            own = evidence[position]
            if len(own.routes):
                np.maximum.at(
                    best,
                    own.weighed.owners,
                    _fact_scores(fitted.criteria[position], own, vectors) * own.weighed.decides,
                )
        total += best
    return total / max(len(fitted.groups), 1)


def _fact_scores(criterion: Criterion, evidence: Evidence, vectors: NumberVectors) -> Array:
    """Order comes from the projection on isLessThan, and closeness from distance."""
    low, high = aims_of(criterion)[1][evidence.routes].swapaxes(0, 1)
    first, last = (vectors_of(criterion, evidence, np.array(is_first), vectors) for is_first in (True, False))
    if criterion.condition.op in ("equal", "around"):
        closeness: Array = 1 / (1 + np.minimum(scales.gap(first, low), scales.gap(last, low)) / _SOFTNESS)
        return closeness
    past_low = np.inf if criterion.condition.low is None else scales.ahead(last, low)
    short_of_high = np.inf if criterion.condition.high is None else -scales.ahead(first, high)
    inside = np.minimum(past_low, short_of_high)
    order: Array = 0.5 + 0.5 * np.tanh(inside / _SOFTNESS)
    return order
