"""Sorts by a field's numbers or dates as they are stored, and by several keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from numseek.engine.backends.filters import Filter, HasNumber, Judged, all_of
from numseek.engine.backends.link import least_of
from numseek.engine.backends.protocol import NO_TEXT, Array, Searcher, Snapshot
from numseek.engine.conditions.planner import Sorting
from numseek.engine.query.plan import Sort
from numseek.engine.search.field_names import FieldNames
from numseek.engine.search.results import Hit
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.dates import date_quantities
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.names import name_words
from numseek.indexer.records.values import leaves, name_key
from numseek.indexer.settings import Settings

LARGEST = 1e100  # of the keys that are told apart


@dataclass(frozen=True)
class FieldOrder:
    """`key` is that of the field's name."""

    key: int
    descending: bool

    @classmethod
    def of(cls, sort: Sort, names: FieldNames, snapshot: Snapshot) -> "FieldOrder | None":
        """None if the sort is by a quantity: it names no numeric field, or it labels numbers that have units."""
        attribute = " ".join(name_words(sort.attribute))
        kinds = {label.kind for label in snapshot.labels if label.attribute == attribute}
        if sort.unit or kinds - {"count", *DATE_KINDS} or (name := names.find(sort.attribute)) is None:
            return None
        key = name_key(name)
        (numeric,) = snapshot.searcher().counts([HasNumber(key, -inf, inf)])
        return cls(key, sort.descending) if numeric else None

    @property
    def stated(self) -> Filter:
        """The documents that have a place."""
        return HasNumber(self.key, -inf, inf)

    def keys(self, searcher: Searcher, handles: Array) -> Array:
        """Each document's place, least first. It is infinite for one that has no such number."""
        column = searcher.column(self.key, handles)
        keys = np.full(len(handles), inf)
        np.fmin.at(keys, column.owners, column.numbers.take(column.codes) * (-1 if self.descending else 1))
        return keys

    def quantity(self, hit: Hit, settings: Settings) -> Quantity | None:
        """The field's value in a hit, if it reads as a quantity and is not hidden."""
        own = {name: value for name, value in leaves(without_hidden(hit.fields)) if name_key(name) == self.key}
        return next(iter(date_quantities(own, settings) or field_quantities(own, settings)), None)


@dataclass(frozen=True)
class MeasureOrder:
    """The same for a measure."""

    sorting: Sorting

    @property
    def stated(self) -> Filter:
        """The documents that have a place."""
        return Judged(self.sorting, LARGEST)

    def keys(self, searcher: Searcher, handles: Array) -> Array:
        """Each document's place, least first. It is infinite for one that does not state the measure."""
        if not len(handles):
            return np.empty(0)
        weighed = self.sorting.link.weigh(searcher.candidates(handles, NO_TEXT))
        return least_of(weighed, self.sorting.keys(weighed), len(handles))


Order = FieldOrder | MeasureOrder


def leading(orders: Sequence[Order], searcher: Searcher, filter_: Filter, size: int) -> Array:
    """The `size` that come first. Later keys are read only for those that the first key leaves in the running."""
    if isinstance(first := orders[0], MeasureOrder):
        keys = first.keys(searcher, searcher.first(filter_, first.sorting, NO_TEXT, size))
        filter_ = all_of(filter_, Judged(first.sorting, keys.max())) if len(keys) == size else filter_
    handles = searcher.every(filter_)
    keys = first.keys(searcher, handles)
    running = keys <= (np.partition(keys, size - 1)[size - 1] if len(keys) > size else inf)
    handles, keys = handles[running], keys[running]
    later = [order.keys(searcher, handles) for order in reversed(orders[1:])]
    return np.sort(handles.take(np.lexsort((searcher.id_keys(handles), *later, keys))[:size]))
