"""The questions that the engine asks of a back end: which documents, and in what order.

Words, verdicts and `where` are compiled into these once. A back end only has to evaluate them. Where passages are
searched, each has what is true of its document, and only HasTerm, Near, Judged, Apart and Among differ.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from numseek.engine.backends.gauge import Gauge
from numseek.engine.backends.link import LabelSet, Link

Array = NDArray[Any]


class Standing(Protocol):
    """The columns of some facts that have a standing: see storage.arrays.FACT, and `decides` of link.Weighed."""

    @property
    def first(self) -> Array: ...

    @property
    def last(self) -> Array: ...

    @property
    def open(self) -> Array: ...

    @property
    def label(self) -> Array: ...

    @property
    def decides(self) -> Array: ...


class Ruler(Protocol):
    """Gives each fact that has a standing under its link a key. A document has the least key of its facts."""

    @property
    def link(self) -> Link: ...

    @property
    def gauge(self) -> Gauge:
        """The same keys as plain numbers."""
        ...

    def keys(self, facts: Standing) -> Array:
        """A verdict's level, or a place in an order. It is infinite for a fact that has no place."""
        ...


@dataclass(frozen=True, slots=True)
class HasEntry:
    """The document is filed under one of these entries of the dictionary (see indexer/dictionary.py)."""

    entries: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class HasEntryBetween:
    """The document is filed under an entry from `low` up to, but not including, `high`."""

    low: str
    high: str


@dataclass(frozen=True, slots=True)
class HasTerm:
    """The passage, or some passage of the document, has one of these terms."""

    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class HasValue:
    """The document has a field value with one of these keys (see values.value_key)."""

    keys: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class HasField:
    """The document has a value in the field with this name key."""

    key: int


@dataclass(frozen=True, slots=True)
class HasNumber:
    """The field with this name key has a number, a date or an amount from `low` to `high`, both included."""

    key: int
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class HasAmount:
    """The field with this name key has one of these values, written like "$10,300" (see values.as_amount)."""

    key: int
    amounts: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class HasLabel:
    """The document has a fact with one of these labels."""

    labels: LabelSet


@dataclass(frozen=True, slots=True, eq=False)
class Among:
    """It is one of these, which the same searcher gave."""

    handles: Array


@dataclass(frozen=True, slots=True, eq=False)
class Near:
    """The passage, or some passage of the document, has this cosine with a unit vector or a higher one."""

    vector: NDArray[np.float32]
    at_least: float


@dataclass(frozen=True, slots=True, eq=False)
class Judged:
    """A ruler gives it a key of `at_most` or less."""

    ruler: Ruler
    at_most: float


@dataclass(frozen=True, slots=True, eq=False)
class Apart:
    """Some of these groups of alternatives hold only within one list, and on no one item of it."""

    groups: tuple[tuple[Judged, ...], ...]


@dataclass(frozen=True, slots=True)
class AllOf:
    """Every part holds. With no parts, this is every document. A part need only be tried where those before it hold."""

    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Some part holds. With no parts, this is no document."""

    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Not:
    """The part does not hold."""

    part: "Filter"


Lookup = HasEntry | HasEntryBetween | HasTerm | HasValue | HasField | HasNumber | HasAmount | HasLabel
Filter = Lookup | Among | Near | Judged | Apart | AllOf | AnyOf | Not

EVERYTHING = AllOf(())
NOTHING = AnyOf(())


def all_of(*parts: Filter) -> Filter:
    """The intersection, in its simplest form. Give the cheaper parts first."""
    needed = []
    for part in parts:
        if part is NOTHING:
            return NOTHING
        if part is not EVERYTHING:
            needed.append(part)
    return AllOf(tuple(needed)) if len(needed) > 1 else needed[0] if needed else EVERYTHING


def any_of(*parts: Filter) -> Filter:
    """The union, in its simplest form. Give the cheaper parts first."""
    needed = []
    for part in parts:
        if part is EVERYTHING:
            return EVERYTHING
        if part is not NOTHING:
            needed.append(part)
    return AnyOf(tuple(needed)) if len(needed) > 1 else needed[0] if needed else NOTHING


def none_of(part: Filter) -> Filter:
    """The complement, in its simplest form."""
    return EVERYTHING if part is NOTHING else NOTHING if part is EVERYTHING else Not(part)
