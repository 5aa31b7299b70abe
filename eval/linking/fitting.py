"""Fits weights so that the right fact outscores the others and 0, and so that without it none reaches 0."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from numseek.engine.conditions.linking.labels import Array, Mode
from numseek.eval.linking.choices import Choice
from numseek.eval.linking.examples import DATA
from numseek.indexer.errors import require

Weights = dict[str, dict[str, float]]

_MODES: tuple[Mode, ...] = get_args(Mode)
_SHARED_PENALTY, _OWN_PENALTY = 0.05, 0.3  # on a weight's distance from 0, and on a mode's from the other conditions'
# The worth of a text with its right fact taken out. With no measure named, the next best would often do as well.
_WITHOUT_ANSWER = {"measure": 0.15, "kind": 0.03, "topic": 0.1, "nothing": 0.01, "question": 0.02}
# Added to every score. With no measure named, a text's only such quantity decides unless it is an aside.
_LENIENCY = {"kind": 1.0, "nothing": 2.0}
_LARGEST_SOURCE = 1500  # choices; a larger source counts for no more than this


def fit_weights(choices: Sequence[Choice]) -> Weights:
    """Softmax over a text's facts and a last option, "none", whose score is 0."""
    optimize, sparse = require("scipy.optimize", "research"), require("scipy.sparse", "research")
    choices = [choice for choice in choices if choice.is_readable and len(choice.right)]
    limits = _limits()
    names = sorted({name for choice in choices for name in choice.features} | limits.keys())
    matrix, starts, answers, worths = _contests(choices, {name: at for at, name in enumerate(names)}, sparse)
    owners = np.repeat(np.arange(len(starts)), np.diff(starts, append=matrix.shape[0]))

    is_condition = np.array([mode != "question" for mode in _MODES])
    size_penalties = np.where(is_condition, _SHARED_PENALTY / is_condition.sum(), _OWN_PENALTY)[:, None]

    def loss(flat: Array) -> tuple[float, Array]:
        scores = matrix @ flat
        peaks = np.maximum(np.maximum.reduceat(scores, starts), 0)
        odds = np.exp(scores - peaks[owners])
        totals = np.add.reduceat(odds, starts) + np.exp(-peaks)
        errors = worths[owners] * (odds / totals[owners] - answers)
        table = flat.reshape(len(_MODES), -1)
        apart = (table - table[is_condition].mean(axis=0)) * is_condition[:, None]
        penalty = (size_penalties * table**2).sum() + _OWN_PENALTY * (apart**2).sum()
        slope = 2 * size_penalties * table + 2 * _OWN_PENALTY * apart
        misfit = worths @ (np.log(totals) + peaks) - (worths[owners] * answers) @ scores
        return float(misfit + penalty), matrix.T @ errors + slope.ravel()

    bounds = [_bounds(limits.get(name, {}), mode) for mode in _MODES for name in names]
    found = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
    table = found.x.reshape(len(_MODES), -1)
    table[:, names.index("any fact")] += [_LENIENCY.get(mode, 0.0) for mode in _MODES]
    return {
        mode: {name: round(weight, 2) for name, weight in zip(names, row.tolist(), strict=True) if abs(weight) >= 0.005}
        for mode, row in zip(_MODES, table, strict=True)
    }


def scores_of(choice: Choice, weights: Weights) -> Array:
    """Each fact's score."""
    own = weights[choice.mode]
    return sum((values * own.get(name, 0.0) for name, values in choice.features.items()), np.zeros(len(choice.right)))


def deciding(choice: Choice, weights: Weights) -> Array:
    """Which facts would decide."""
    scores = scores_of(choice, weights)
    chosen: Array = scores >= max(scores.max(initial=0) - choice.tie, 0)
    return chosen & (chosen.cumsum() == 1) if choice.mode == "question" else chosen


def _contests(choices: Sequence[Choice], columns: Mapping[str, int], sparse: Any) -> tuple[Any, Array, Array, Array]:
    """A row for each fact of each contest, where each starts, which rows win, and what each is worth.

    Each right fact competes with the wrong ones alone, since equally right ones are no rivals.
    """
    sizes = Counter(choice.source for choice in choices)
    blocks, answers, worths = [], [], []
    for choice in choices:
        dense = np.zeros((len(choice.right), len(columns)), np.float32)
        for name, values in choice.features.items():
            dense[:, columns[name]] = values
        worth = min(_LARGEST_SOURCE / sizes[choice.source], 1.0)
        right, wrong = np.flatnonzero(choice.right), np.flatnonzero(~choice.right)
        contests = [(np.append(row, wrong), 1.0, worth / len(right)) for row in right]
        if len(wrong):
            share = _WITHOUT_ANSWER[choice.mode] if len(right) else 1.0
            contests.append((wrong, 0.0, worth * share))
        for rows, wins, own_worth in contests:
            blocks.append((dense[rows], _MODES.index(choice.mode)))
            answers += [wins] + [0.0] * (len(rows) - 1)
            worths.append(own_worth)
    heights = [len(block) for block, _ in blocks]
    flat = sparse.coo_array(np.concatenate([block for block, _ in blocks]))
    shifted = flat.col + len(columns) * np.repeat([mode for _, mode in blocks], heights)[flat.row]
    matrix = sparse.csr_array((flat.data, (flat.row, shifted)), shape=(sum(heights), len(_MODES) * len(columns)))
    return matrix, np.cumsum([0, *heights[:-1]]), np.array(answers), np.array(worths)


def _limits() -> dict[str, dict[str, Any]]:
    groups = tomllib.loads((DATA / "limits.toml").read_text("utf-8"))
    return {name: group for group in groups.values() for name in group["features"]}


def _bounds(limit: Mapping[str, Any], mode: Mode) -> tuple[float | None, float | None]:
    limit = limit.get(mode, limit)
    return limit.get("least"), limit.get("most")
