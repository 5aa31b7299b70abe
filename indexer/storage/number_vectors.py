"""Derives a segment's NEKG vectors from its facts."""

from collections.abc import Iterator

import numpy as np

from numseek.indexer.label import Label
from numseek.indexer.nekg import scales
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import Array
from numseek.indexer.storage.vectors import Vectors

_VALUES_PER_BLOCK = 1 << 15


class NumberVectors:
    """One NEKG vector for each distinct value of each kind."""

    def __init__(self, settings: Settings) -> None:
        self.rows = 0
        self._settings = settings
        self._values: list[tuple[str, Array]] = []

    def assign(self, facts: Array, labels: list[Label]) -> None:
        """Point each fact at the vectors of its two stated numbers."""
        units = [resolve(label.unit or None, self._settings) for label in labels]
        factors, offsets = np.array([unit.factor for unit in units]), np.array([unit.offset for unit in units])
        kinds, label_kinds = np.unique(np.array([label.kind for label in labels], str), return_inverse=True)
        fact_kinds = label_kinds.astype(np.int32)[facts["label"]]

        def stated(rows: Array) -> Array:
            own = facts["label"][rows]
            with np.errstate(over="ignore"):  # the scales clamp what is out of their range
                ends: Array = np.stack([facts["first"][rows], facts["last"][rows]]) * factors[own] + offsets[own]
            return ends

        for number, kind in enumerate(kinds.tolist()):
            # In blocks, so that temporaries stay small beside the facts.
            every = np.flatnonzero(fact_kinds == number)
            blocks = np.split(every, range(_VALUES_PER_BLOCK, len(every), _VALUES_PER_BLOCK))
            values = np.unique(np.concatenate([np.unique(stated(rows)) for rows in blocks]))
            for rows in blocks:
                facts["first_vector"][rows], facts["last_vector"][rows] = self.rows + values.searchsorted(stated(rows))
            self._values.append((kind, values))
            self.rows += len(values)

    def blocks(self) -> Iterator[Vectors]:
        """The vectors, in the order that `assign` numbered them."""
        for kind, values in self._values:
            for start in range(0, len(values), _VALUES_PER_BLOCK):
                yield scales.embed(kind, values[start : start + _VALUES_PER_BLOCK])


class RebuiltVectors:
    """Stands in for a segment's NEKG file. It points the facts at vectors that this version's table makes."""

    dimensions = scales.DIMENSIONS

    def __init__(self, facts: Array, labels: list[Label], settings: Settings) -> None:
        numbers = NumberVectors(settings)
        numbers.assign(facts, labels)
        self.rows = numbers.rows
        self._vectors = np.concatenate([np.empty((0, self.dimensions), np.float32), *numbers.blocks()])

    def take(self, rows: Array) -> Vectors:
        """Copies of some vectors."""
        return self._vectors.take(rows, axis=0)
