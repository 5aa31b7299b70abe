"""Why a number decided. Nothing is worked out until somebody looks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from numseek.engine.backends.link import Occurrences
from numseek.engine.linking.labels import Array, Features
from numseek.engine.linking.scorer import Scorer, weights


class Weighed:
    """The features of the candidates' facts, each times its weight."""

    def __init__(self, scorer: Scorer, facts: Array, occurrences: Sequence[Occurrences]) -> None:
        self._scorer, self._facts, self._occurrences = scorer, facts, occurrences

    @cached_property
    def parts(self) -> Features:
        """A column for each feature."""
        weight = weights()[self._scorer.mode]
        features = self._scorer.features(self._facts, self._occurrences)
        return {name: values * weight.get(name, 0.0) for name, values in features.items()}


class Reasons(Mapping[str, float]):
    """What each feature adds to one fact's score, the weightiest first."""

    def __init__(self, weighed: Weighed, row: int) -> None:
        self._weighed, self._row = weighed, row

    @cached_property
    def _parts(self) -> dict[str, float]:
        parts = {name: round(float(values[self._row]), 2) for name, values in self._weighed.parts.items()}
        return {name: parts[name] for name in sorted(parts, key=lambda name: (-abs(parts[name]), name)) if parts[name]}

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
