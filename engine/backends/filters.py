"""The questions that the engine asks of a back end: which documents, and in what order.

Verdicts and `where` are compiled into these once. A back end only has to evaluate them, and knows nothing of their
meaning.
"""

from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from numseek.engine.backends.link import LabelSet, Link, Standing


@dataclass(frozen=True, slots=True)
class HasQuantity:
    """The document has a fact with one of these labels, inside these inclusive limits (see analysis.Fact).

    A non-zero `open` also requires the fact to be open on that side. With a `link`, it must have at least this
    `standing` among the document's facts.
    """

    labels: LabelSet
    first_min: float = -inf
    first_max: float = inf
    last_min: float = -inf
    open: int = 0
    link: Link | None = None
    standing: Standing = Standing.DECIDES


@dataclass(frozen=True, slots=True)
class HasTerm:
    """Some passage of the document has this term."""

    term: str


@dataclass(frozen=True, slots=True)
class HasValue:
    """The document has a field value with one of these keys (see values.value_key)."""

    keys: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class HasNumber:
    """The field with this name key has a value from `low` to `high`, both included (see values.as_number)."""

    key: int
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class HasAmount:
    """As HasNumber, for the values that are written like "$10,300" (see values.as_amount).

    If there are `exactly` values, it must be one of those.
    """

    key: int
    low: float
    high: float
    exactly: tuple[float, ...] = ()

    def holds(self, amounts: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether each amount passes."""
        return np.isin(amounts, self.exactly) if self.exactly else (amounts >= self.low) & (amounts <= self.high)


@dataclass(frozen=True, slots=True)
class IsLong:
    """The document has more than one passage."""


@dataclass(frozen=True, slots=True)
class AllOf:
    """Every part holds. With no parts, this is every document."""

    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Some part holds. With no parts, this is no document."""

    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Not:
    """The part does not hold."""

    part: "Filter"


Leaf = HasQuantity | HasTerm | HasValue | HasNumber | HasAmount | IsLong
Filter = Leaf | AllOf | AnyOf | Not

EVERYTHING = AllOf(())
NOTHING = AnyOf(())


def all_of(*parts: Filter) -> Filter:
    """The intersection, in its simplest form."""
    needed = tuple(part for part in parts if part is not EVERYTHING)
    if any(part is NOTHING for part in needed):
        return NOTHING
    return AllOf(needed) if len(needed) > 1 else needed[0] if needed else EVERYTHING


def any_of(*parts: Filter) -> Filter:
    """The union, in its simplest form."""
    needed = tuple(part for part in parts if part is not NOTHING)
    if any(part is EVERYTHING for part in needed):
        return EVERYTHING
    return AnyOf(needed) if len(needed) > 1 else needed[0] if needed else NOTHING


def none_of(part: Filter) -> Filter:
    """The complement, in its simplest form."""
    return EVERYTHING if part is NOTHING else NOTHING if part is EVERYTHING else Not(part)


@dataclass(frozen=True, slots=True)
class ByValue:
    """Orders facts by value * scale + shift, least first. A negative scale gives the greatest first."""

    facts: HasQuantity
    scale: float
    shift: float

    def keys(self, first: NDArray[np.float64], last: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each fact's sort key. A range counts by its better end."""
        return (first if self.scale > 0 else last) * self.scale + self.shift


@dataclass(frozen=True, slots=True)
class ByNearness:
    """Orders facts by their distance from an interval, in the same order as NEKG's scales do.

    With a `step`, that is the difference times the step. Without, it is the difference relative to the two values.
    """

    facts: HasQuantity
    low: float
    high: float
    step: float | None

    def keys(self, first: NDArray[np.float64], last: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each fact's sort key, which is 0 if it overlaps the interval."""
        nearest = np.minimum(np.maximum(first, self.low), last)
        aim = np.minimum(np.maximum(nearest, self.low), self.high)
        difference = np.abs(nearest - aim)
        if self.step is not None:
            return np.asarray(difference * self.step)
        return np.asarray(difference / np.maximum(np.abs(nearest) + np.abs(aim), 1e-300))


Order = ByValue | ByNearness
