"""For the search page: the number that came second to the one that decided."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.protocol import Array
from numseek.engine.search.results import Hit
from numseek.indexer.reading.quantity import Quantity


class Rival(NamedTuple):
    """`weights` are as in `Match.why`."""

    quantity: Quantity
    weights: Mapping[str, float]


class Contest(NamedTuple):
    """The weights of the number that was taken, and its rival if the hit has another number that compares."""

    weights: Mapping[str, float]
    rival: Rival | None


def contest_of(hit: Hit, position: int | None) -> Contest:
    """For a condition that the hit has a number for, or with None for its answer."""
    explanations, row = hit._explanation
    contest: Contest = explanations.contest(row, position)
    return contest


def runner_up(facts: Array, eligible: Array, scores: Array, chosen: int) -> int:
    """The row of the best eligible fact that has another value than the chosen one, or -1."""
    rows = np.flatnonzero(eligible & (np.abs(facts["first"]) != abs(facts["first"][chosen])))
    return int(rows[scores.take(rows).argmax()]) if len(rows) else -1
