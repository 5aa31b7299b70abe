"""Tests of significance on per-query scores. Those that need SciPy import it when they run."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.errors import require

Scores = NDArray[np.float64]
_NEGLIGIBLE = 1e-12  # a perfect system has no variance, and rounding must not pass for an effect
_SIGN_FLIPS = 9_999


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted for being tested together."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def randomization_test(first: Scores, second: Scores) -> float:
    """The two-sided p-value of a paired difference, from seeded random flips of its signs."""
    differences, rng = first - second, np.random.default_rng(0)
    observed = abs(differences.sum()) - _NEGLIGIBLE
    flipped = (differences @ (rng.integers(2, size=len(differences)) * 2.0 - 1) for _ in range(_SIGN_FLIPS))
    return float(1 + sum(abs(total) >= observed for total in flipped)) / (1 + _SIGN_FLIPS)


def paired_t_test(first: Scores, second: Scores) -> float:
    """The two-sided p-value of a paired difference."""
    differences = first - second
    effect = len(differences) * differences.mean() ** 2
    return float(_f_test(effect, 1, _squares(differences), len(differences) - 1)["p"])


def tukey_hsd(groups: Mapping[str, Scores]) -> list[dict[str, Any]]:
    """Every pair's difference in means and its p-value, in the Tukey–Kramer form that allows unequal groups."""
    residual = sum(_squares(scores) for scores in groups.values())
    freedom = sum(len(scores) - 1 for scores in groups.values())
    pairs = []
    for (first, a), (second, b) in itertools.combinations(groups.items(), 2):
        difference = float(a.mean() - b.mean())
        if abs(difference) < _NEGLIGIBLE or not freedom:
            p = 1.0
        elif residual < _NEGLIGIBLE:
            p = 0.0
        else:
            statistic = abs(difference) / math.sqrt(residual / freedom * (1 / len(a) + 1 / len(b)) / 2)
            p = float(_stats().studentized_range.sf(statistic, len(groups), freedom))
        pairs.append({"first": first, "second": second, "difference": difference, "p": p})
    return pairs


def one_way_anova(groups: Sequence[Scores]) -> dict[str, Any]:
    """Whether the groups' means differ: F and its p-value."""
    mean = np.concatenate(groups).mean()
    effect = sum(len(scores) * (scores.mean() - mean) ** 2 for scores in groups)
    return _f_test(effect, len(groups) - 1, sum(map(_squares, groups)), sum(len(scores) - 1 for scores in groups))


def two_way_anova(scores: Scores) -> list[dict[str, Any]]:
    """F and p for the first factor, the second and their interaction. The axes are the two factors and the queries."""
    rows, columns, queries = scores.shape
    cells = scores.mean(axis=2)
    first, second = columns * queries * _squares(cells.mean(axis=1)), rows * queries * _squares(cells.mean(axis=0))
    interaction = queries * _squares(cells) - first - second
    residual = float(((scores - cells[..., None]) ** 2).sum())
    effects = (first, rows - 1), (second, columns - 1), (interaction, (rows - 1) * (columns - 1))
    return [_f_test(effect, freedom, residual, rows * columns * (queries - 1)) for effect, freedom in effects]


def _f_test(effect: float, effect_freedom: int, residual: float, residual_freedom: int) -> dict[str, Any]:
    """F is None where it is undefined."""
    if effect < _NEGLIGIBLE or not effect_freedom or not residual_freedom:
        return {"F": None, "p": 1.0}
    if residual < _NEGLIGIBLE:
        return {"F": None, "p": 0.0}
    statistic = float(effect / effect_freedom / (residual / residual_freedom))
    return {"F": statistic, "p": float(_stats().f.sf(statistic, effect_freedom, residual_freedom))}


def _squares(scores: Scores) -> float:
    return float(((scores - scores.mean()) ** 2).sum())


def _stats() -> Any:
    return require("scipy.stats", "research")
