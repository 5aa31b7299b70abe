"""Reads the values of records' fields by document, for facets, groups and sorts."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from numseek.engine.backends.protocol import Array, Column
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Record
from numseek.indexer.records.values import field_names
from numseek.indexer.storage.arrays import offsets_of, rows_of, run_of
from numseek.indexer.storage.segment import Segment


class FieldColumns:
    """The fields of a snapshot's segments. Documents are known by their handles."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._starts = [0, *accumulate(len(segment.live) for segment in segments)]
        self._columns: Memo[int, tuple[Array | None, Column]] = Memo(32)

    def names(self) -> Iterator[str]:
        """Those of one document of each segment come first, which often spares reading any more."""
        yield from self._some_names
        yield from self._all_names

    def column(self, key: int, handles: Array) -> Column:
        """Some documents' values of one field."""
        offsets, whole = self._columns.get(key, lambda: self._whole(key))
        rows, owners = (handles, np.arange(len(handles))) if offsets is None else rows_of(offsets, handles)
        return Column(owners, whole.codes.take(rows), whole.keys, whole.numbers)

    def _whole(self, key: int) -> tuple[Array | None, Column]:
        """Each document's offset among all the field's values, or None if each has exactly one."""
        parts = [field_run(segment, key) for segment in self._segments]
        owners = np.concatenate([own + np.int64(start) for (own, _), start in zip(parts, self._starts, strict=False)])
        sizes = np.bincount(owners, minlength=self._starts[-1])
        column = Column.of(owners, np.concatenate([values for _, values in parts]))
        return None if (sizes == 1).all() else offsets_of(sizes), column

    @cached_property
    def _some_names(self) -> list[str]:
        return [name for segment in self._segments for name in _names(segment, segment.live.nonzero()[0][:1])]

    @cached_property
    def _all_names(self) -> list[str]:
        return [name for segment in self._segments for name in _names(segment, _witnesses(segment))]


def field_run(segment: Segment, key: int) -> tuple[Array, Array]:
    """The documents that have a field, deleted ones included, and their values as storage.arrays.FIELD_VALUE."""
    keys, offsets, documents, values = segment.postings("field")
    assert values is not None
    run = run_of(keys, offsets, key)
    return documents[run], values[run]


def _witnesses(segment: Segment) -> Array:
    """Live documents that have every field between them."""
    _, offsets, documents, _ = segment.postings("field")
    rows = offsets[:-1]
    if not segment.live.all():
        live = segment.live.take(documents).nonzero()[0]
        rows = live.take(live.searchsorted(rows), mode="clip") if len(live) else live
    return np.unique(documents.take(rows))


def _names(segment: Segment, documents: Array) -> set[str]:
    return {name for own in segment.records(documents) for name in field_names(Record.from_stored(own).fields)}
