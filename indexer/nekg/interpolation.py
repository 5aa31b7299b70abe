"""Vectors for the numbers that lie between a table's entities."""

import numpy as np
from numpy.typing import NDArray


class Interpolator:
    """Linear interpolation between the rows of a table, whose first row stands at `start` and last at `stop`."""

    def __init__(self, table: NDArray[np.float32], start: float, stop: float) -> None:
        self._table = table
        # s₁·e₁ + s₂·e₂ is e₁ + s₂·(e₂ − e₁). The last entity has no successor, and is only met with s₂ = 0.
        self._steps = np.diff(table, axis=0, append=table[-1:])
        self._start, self._stop = start, stop

    def __call__(self, positions: NDArray[np.float64]) -> NDArray[np.float32]:
        """One vector for each position in a flat array. Positions beyond an end get that end's vector."""
        inside = np.minimum(np.maximum(positions, self._start), self._stop)
        rows = (inside - self._start) / (self._stop - self._start) * (len(self._table) - 1)
        below = rows.astype(np.intp)
        vectors: NDArray[np.float32] = self._steps.take(below, axis=0)
        vectors *= (rows - below).astype(np.float32)[:, None]
        vectors += self._table.take(below, axis=0)
        return vectors
