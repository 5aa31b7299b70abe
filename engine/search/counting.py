"""Counts matches by the values of their fields: groups and facets."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import Array, Column, OutdatedError, Searcher
from numseek.engine.memo import Memo
from numseek.engine.search.field_names import showing
from numseek.indexer.analysis import Record
from numseek.indexer.errors import NumseekError
from numseek.indexer.records.values import leaves, name_key, value_key

MAX_FACET_VALUES = 1000

Spellings = Memo[int, Any]


def group_column(searcher: Searcher, field: str, handles: Array) -> Column:
    """The values that put documents in groups."""
    column = searcher.column(name_key(field), handles)
    if (column.owners[1:] == column.owners[:-1]).any():
        raise NumseekError(f"group_by needs one value in each document, and {field[:100]!r} holds lists")
    return column


def groups_of(searcher: Searcher, field: str, handles: Array) -> Array:
    """A number for each document's group. One without the field is a group of its own."""
    column = group_column(searcher, field, handles)
    if len(column.owners) == len(handles):
        return column.codes
    groups: Array = len(column.keys) + np.unique(searcher.id_keys(handles), return_inverse=True)[1]
    groups[column.owners] = column.codes
    return groups


def facet(searcher: Searcher, field: str, handles: Array, groups: Array | None, known: Spellings) -> dict[Any, int]:
    """How many of some documents, or of their groups, have each value of a field that they show."""
    (shown,) = searcher.passing([showing(field)], handles)
    handles, groups = handles[shown], groups if groups is None else groups[shown]
    column = searcher.column(name_key(field), handles)
    codes, size = column.codes, len(column.keys)
    if groups is not None and size:
        pairs = np.sort(groups.take(column.owners) * size + codes)
        codes = pairs.take(firsts_of(pairs)) % size
    counts = np.bincount(codes, minlength=size)
    shown = counts.nonzero()[0]
    shown = shown[np.argsort(-counts.take(shown), kind="stable")[:MAX_FACET_VALUES]]
    tally: Counter[Any] = Counter()
    values = _values(searcher, field, handles, column, shown, known)
    for value, count in zip(values, counts.take(shown).tolist(), strict=True):
        tally[value] += count
    return dict(sorted(tally.items(), key=lambda item: (-item[1], str(item[0]))))


def _values(
    searcher: Searcher, field: str, handles: Array, column: Column, codes: Array, known: Spellings
) -> list[Any]:
    """The values with some codes. One that was not met before is read from a document that has it."""
    read: dict[int, Any] = {}

    def spelled(key: int) -> Any:
        if not read:
            holders = np.empty(len(column.keys), np.int64)
            holders[column.codes] = column.owners
            for record in map(Record.from_stored, searcher.records(np.unique(handles.take(holders.take(codes))))):
                own = (value for name, value in leaves(record.fields) if name_key(name) == name_key(field))
                read.update({value_key(field, value): value for value in own})
        if key not in read:
            raise OutdatedError("a document changed during the search; try again")
        return read[key]

    return [known.get(key, partial(spelled, key)) for key in column.keys.take(codes).tolist()]
