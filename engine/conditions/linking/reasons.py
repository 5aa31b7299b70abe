"""Why a number decided. Nothing is worked out until somebody looks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from numseek.engine.backends.link import Occurrences
from numseek.engine.conditions.linking.labels import Array
from numseek.engine.conditions.linking.scorer import REPORT, Scorer, weights
from numseek.engine.conditions.reader.review import BY_READER


class Weighing:
    """The features of the candidates' facts, each times its weight."""

    def __init__(self, scorer: Scorer, facts: Array, occurrences: Sequence[Occurrences]) -> None:
        self._scorer, self._facts, self._occurrences = scorer, facts, occurrences

    def of(self, row: int) -> dict[str, float]:
        """One fact's, without those that add nothing."""
        names, table = self._table
        parts = [(name, round(part, 2)) for name, part in zip(names, table[row].tolist(), strict=True) if part]
        return {name: part for name, part in sorted(parts, key=lambda named: -abs(named[1])) if part}

    def compared(self) -> Array:
        """Whether each fact is of a kind that could be taken at all."""
        compared: Array = self._scorer.link.labels.mask.take(self._facts["label"])
        return compared

    def totals(self) -> Array:
        """Each fact's score."""
        totals: Array = self._table[1].sum(axis=1)
        return totals

    @cached_property
    def _table(self) -> tuple[list[str], Array]:
        """The names in order, and a column for each."""
        scorer, parts = self._scorer, defaultdict[str, Array](lambda: np.zeros(len(self._facts)))
        by_line = scorer.by_line(self._facts["label"])
        for mode, find, own in (scorer.mode, scorer.features, ~by_line), (REPORT, scorer.report_features, by_line):
            for name, values in find(self._facts, self._occurrences).items() if own.any() else ():
                parts[name] += values * own * weights()[mode].get(name, 0.0)
        names = sorted(name for name, values in parts.items() if values.any())
        return names, np.array([parts[name] for name in names]).reshape(len(names), len(self._facts)).T


class Reasons(Mapping[str, float]):
    """What each feature adds to one fact's score, the weightiest first. A reader may have made that score `odds`."""

    def __init__(self, weighed: Weighing, row: int, odds: float | None) -> None:
        self._weighed, self._row, self._odds = weighed, row, odds

    @cached_property
    def _parts(self) -> dict[str, float]:
        parts = self._weighed.of(self._row)
        return parts if self._odds is None else parts | {BY_READER: round(self._odds - sum(parts.values()), 2)}

    def __getitem__(self, name: str) -> float:
        return self._parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __repr__(self) -> str:
        return repr(self._parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._parts,)  # so that a copy of a hit is plain data
