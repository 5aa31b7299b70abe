"""Finds documents by their quantities, in a segment's sorted columns."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import ByValue, HasQuantity, Order
from numseek.engine.backends.link import LabelSet
from numseek.engine.backends.protocol import Array
from numseek.engine.memo import Memo

_BANDS = 255
# Stretches with more rows than both of these are wide.
_BANDED_BEYOND = 8_192
_BANDED_SHARE = 1 / 32


class _Column(NamedTuple):
    """Rows of the sorted columns. `allowed` is a mask over the segment's labels, or None if all in the column are."""

    start: int
    stop: int
    ranges: bool
    allowed: Array | None


class _Bands(NamedTuple):
    """A column cut into bands of equal length, so that a wide stretch is a comparison and not a scattered write.

    `bands` has one of each document's bands, or _BANDS. Its other rows are the `extra` ones.
    """

    width: int
    bands: Array
    extra_rows: Array
    extra_documents: Array


class QuantityColumns:
    """`labels` gives each of the segment's labels its number in the snapshot."""

    def __init__(self, arrays: dict[str, Array], labels: Array, size: int) -> None:
        self._arrays, self._labels, self._size = arrays, labels, size
        self._documents, self._firsts = arrays["column_documents"], arrays["column_firsts"]
        self._columns: Memo[LabelSet, list[_Column]] = Memo(256)
        self._bands: Memo[tuple[LabelSet, int], _Bands] = Memo(32)

    def mask(self, leaf: HasQuantity) -> Array:
        """The documents that have such a fact, deleted ones included."""
        mask = None
        for column, rows in self._stretches(leaf):
            stretches = [rows]
            if bands := self._worthwhile_bands(leaf, column, rows):
                first, stop = -((column.start - rows.start) // bands.width), (rows.stop - column.start) // bands.width
                inner = bands.bands < stop if not first else bands.bands - np.uint8(first) < stop - first
                mask = inner if mask is None else np.logical_or(mask, inner, out=mask)
                edges = column.start + first * bands.width, column.start + stop * bands.width
                mask[bands.extra_documents[slice(*bands.extra_rows.searchsorted(edges))]] = True
                stretches = [slice(rows.start, edges[0]), slice(edges[1], rows.stop)]
            if mask is None:
                mask = np.zeros(self._size, bool)
            for stretch in stretches:
                mask.put(self._documents[stretch][self._passing(leaf, column, stretch)], True)
        return np.zeros(self._size, bool) if mask is None else mask

    def leading(self, order: Order, reach: int) -> tuple[Array, Array, float]:
        """The documents and keys of facts up to `reach` rows into an order, and the least key of any other."""
        documents, keys, below = [np.empty(0, np.int64)], [np.empty(0)], inf
        lasts = self._arrays["column_lasts"]
        for column, rows in self._stretches(order.facts):
            if not column.ranges:  # ranges are sorted by only one of their ends
                window = self._window(order, rows, reach)
                beyond = [row for row in (window.start - 1, window.stop) if rows.start <= row < rows.stop]
                below = min([below, *order.keys(self._firsts[beyond], lasts[beyond]).tolist()])
                rows = window
            passing = self._passing(order.facts, column, rows)
            documents.append(self._documents[rows][passing])
            keys.append(order.keys(self._firsts[rows][passing], lasts[rows][passing]))
        return np.concatenate(documents), np.concatenate(keys), below

    def _window(self, order: Order, rows: slice, reach: int) -> slice:
        if isinstance(order, ByValue):
            start = stop = rows.start if order.scale > 0 else rows.stop
        else:
            firsts = self._firsts[rows]
            start = rows.start + int(firsts.searchsorted(order.low))
            stop = rows.start + int(firsts.searchsorted(order.high, "right"))
        return slice(max(start - reach, rows.start), min(stop + reach, rows.stop))

    def _stretches(self, leaf: HasQuantity) -> Iterator[tuple[_Column, slice]]:
        """The rows of each column whose first number may be in the limits, found by binary search."""
        for column in self._columns.get(leaf.labels, lambda: self._columns_with(leaf.labels)):
            firsts = self._firsts[column.start : column.stop]
            lowest = leaf.first_min if column.ranges else max(leaf.first_min, leaf.last_min)
            start, stop = int(firsts.searchsorted(lowest)), int(firsts.searchsorted(leaf.first_max, "right"))
            if start < stop and not (leaf.open and not self._has_open_rows(column)):
                yield column, slice(column.start + start, column.start + stop)

    def _passing(self, leaf: HasQuantity, column: _Column, rows: slice) -> Array | slice:
        """Picks those of some rows that pass the rest of a leaf's tests."""
        tests = []
        if column.allowed is not None:
            tests.append(column.allowed.take(self._arrays["column_labels"][rows]))
        if column.ranges and leaf.last_min > -inf:
            tests.append(self._arrays["column_lasts"][rows] >= leaf.last_min)
        if leaf.open:
            tests.append(self._arrays["column_opens"][rows] == leaf.open)
        return (np.logical_and.reduce(tests) if len(tests) > 1 else tests[0]).nonzero()[0] if tests else slice(None)

    def _has_open_rows(self, column: _Column) -> bool:
        return bool(np.count_nonzero(self._arrays["column_opens"][column.start : column.stop].view(bool)))

    def _worthwhile_bands(self, leaf: HasQuantity, column: _Column, rows: slice) -> _Bands | None:
        length = rows.stop - rows.start
        if length <= max(_BANDED_BEYOND, _BANDED_SHARE * self._size, 2 * (column.stop - column.start) // _BANDS + 2):
            return None
        if leaf.open or (column.ranges and leaf.last_min > -inf):
            return None
        key = leaf.labels, column.start
        return self._bands.get(key, lambda: self._banded(leaf.labels, column))

    def _banded(self, labels: LabelSet, column: _Column) -> _Bands:
        whole = slice(column.start, column.stop)
        passing = self._passing(HasQuantity(labels), column, whole)
        rows, documents = (
            np.arange(column.stop - column.start, dtype=np.int32)[passing],
            self._documents[whole][passing],
        )
        width = -((column.start - column.stop) // _BANDS)
        own, bands = (rows // width).astype(np.uint8), np.full(self._size, _BANDS, np.uint8)
        bands[documents] = own
        extra = bands.take(documents) != own
        return _Bands(width, bands, rows[extra].astype(np.int64) + column.start, documents[extra])

    def _columns_with(self, labels: LabelSet) -> list[_Column]:
        allowed = labels.mask[self._labels]
        homes, offsets = self._arrays["label_columns"], self._arrays["column_offsets"].tolist()
        mixed = set(homes[~allowed].tolist())
        return [
            _Column(offsets[column], offsets[column + 1], column > home, allowed if home in mixed else None)
            for home in set(homes[allowed].tolist())
            for column in (home, home + 1)
            if offsets[column] < offsets[column + 1]
        ]
