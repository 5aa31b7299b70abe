"""The part that a quantity may play in deciding a condition."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Role(IntEnum):
    """A document's agreeing quantities decide; failing those, its unlabelled ones do."""

    FOREIGN = 0
    OTHER = 1
    UNLABELLED = 2
    AGREES = 3


class Agreement(NamedTuple):
    """For each label, its role and how likely it is to be the quantity that was asked about, from 0 to 1."""

    roles: NDArray[np.int8]
    strength: NDArray[np.float32]


Rule = tuple[NDArray[np.bool_], Role, float]


def first_that_holds(rules: list[Rule], role: Role, strength: float) -> Agreement:
    """For each label, the outcome of the first rule that holds for it, or else the role and strength given."""
    chosen = np.full(len(rules[0][0]), len(rules), dtype=np.uint8)
    for number in range(len(rules) - 1, -1, -1):
        np.putmask(chosen, rules[number][0], number)
    roles = np.array([*(rule[1] for rule in rules), role], dtype=np.int8)
    strengths = np.array([*(rule[2] for rule in rules), strength], dtype=np.float32)
    return Agreement(roles.take(chosen), strengths.take(chosen))
