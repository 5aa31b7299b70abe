"""The entries of an index's attribute vocabulary."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Label(NamedTuple):
    """Everything about a quantity but its value and place. A missing unit or attribute is the empty string.

    `line` is the whole name of a report's fact, as a `Line` writes itself, and is empty for any other.
    """

    kind: str
    unit: str
    attribute: str
    line: str = ""


def size_moments(labels: NDArray[Any], firsts: NDArray[Any], count: int) -> NDArray[np.float64]:
    """For each of `count` labels: how many of its values are not zero, and the sums of their logarithms and squares."""
    labels, logarithms = labels[firsts != 0], np.log(np.abs(firsts[firsts != 0]))
    sums = [np.bincount(labels, weights, count) for weights in (None, logarithms, logarithms**2)]
    return np.stack(sums, axis=1).astype(np.float64)
