"""Judgments that follow from true values, for query sets whose judgments are too many to list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Need:
    """What makes a document relevant: a value in the closed interval, and the same facets. `None` is an open end."""

    low: float | None
    high: float | None
    facets: Mapping[str, str] = field(default_factory=dict)


class Truth:
    """Each document's true value and facets, in corpus order. No retriever is ever given this."""

    def __init__(self, values: Sequence[float], facets: Sequence[Mapping[str, str]]) -> None:
        self._values = np.array(values, dtype=np.float64)
        self._codes: dict[str, int] = {}
        self._facets = {
            name: np.array([self._codes.setdefault(row.get(name, ""), len(self._codes)) for row in facets])
            for name in {name for row in facets for name in row}
        }

    def in_range(self, need: Need) -> NDArray[np.bool_]:
        """A mask of the documents that meet the numeric condition."""
        low = -np.inf if need.low is None else need.low
        high = np.inf if need.high is None else need.high
        return (self._values >= low) & (self._values <= high)

    def relevant(self, need: Need) -> NDArray[np.bool_]:
        """A mask of the documents that meet the numeric condition and have the facets."""
        mask = self.in_range(need)
        for name, wanted in need.facets.items():
            mask &= self._facets.get(name, -2) == self._codes.get(wanted, -1)
        return mask
