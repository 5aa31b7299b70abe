"""Why a number decided. Nothing is worked out until somebody looks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
        weighted = self._weighted[self._by_line.item(row)]
        parts = [(name, round(value * weight, 2)) for name, values, weight in weighted if (value := values.item(row))]
        return {name: part for name, part in sorted(parts, key=lambda named: (-abs(named[1]), named[0])) if part}

    def only(self, rows: Array) -> "Weighing":
        """That of a few distinct facts, numbered afresh."""
        positions = np.full(len(self._facts), -1)
        positions[rows] = np.arange(len(rows))
        moved = ((word, positions.take(facts), places) for word, facts, places in self._occurrences)
        occurrences = [Occurrences(word, own[own >= 0], places[own >= 0]) for word, own, places in moved]
        return Weighing(self._scorer, self._facts.take(rows), occurrences)

    def compared(self) -> Array:
        """Whether each fact is of a kind that could be taken at all."""
        compared: Array = self._scorer.link.labels.mask.take(self._facts["label"])
        return compared

    def totals(self) -> Array:
        """Each fact's score."""
        plain, by_line = (sum([values * weight for _, values, weight in own], 0.0) for own in self._weighted)
        return np.where(self._by_line, by_line, plain)

    @cached_property
    def _by_line(self) -> Array:
        return self._scorer.by_line(self._facts["label"])

    @cached_property
    def _weighted(self) -> list[list[tuple[str, Array, float]]]:
        """Each feature's name, column and weight: for ordinary facts, and then for those that are judged by a line."""
        scorer, weighted = self._scorer, []
        ways = (scorer.mode, scorer.features, ~self._by_line), (REPORT, scorer.report_features, self._by_line)
        for mode, find, own in ways:
            features = find(self._facts, self._occurrences) if own.any() else {}
            weighted.append([(name, values, weights()[mode].get(name, 0.0)) for name, values in features.items()])
        return weighted


class Reasons(Mapping[str, float]):
    """What each feature adds to one fact's score, the weightiest first. A reader may have made that score `odds`."""

    def __init__(self, weights_of: Callable[[], dict[str, float]], odds: float | None) -> None:
        self._weights_of, self._odds = weights_of, odds

    @cached_property
    def _parts(self) -> dict[str, float]:
        parts = self._weights_of()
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
