"""Inverted lists as flat arrays: sorted keys, their offsets, and the rows filed under each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numseek.indexer.storage.arrays import Array, offsets_of

_BLOCK = 1 << 18


class Postings(NamedTuple):
    """`owners` (documents, passages or facts) ascend under each key. `payload` has a value for each, or is None."""

    keys: Array
    offsets: Array
    owners: Array
    payload: Array | None = None


def invert(keys: Array, owners: Array, payload: Array | None = None) -> Postings:
    """Group (key, owner, payload) rows by key."""
    order = np.argsort(keys, kind="stable")
    distinct, sizes = np.unique(keys, return_counts=True)
    return Postings(distinct, offsets_of(sizes), owners[order], None if payload is None else payload[order])


def merge(parts: Sequence[Postings], renumberings: Sequence[Array]) -> Postings:
    """Join lists. Each renumbering gives its part's owners their new numbers, or -1 to drop them."""
    keys = np.unique(np.concatenate([part.keys for part in parts]))
    sizes = np.zeros(len(keys), np.int64)
    for part, renumbering in zip(parts, renumberings, strict=True):
        for slots, _ in _surviving(part, renumbering, keys):
            sizes[slots[0] : slots[-1] + 1] += np.bincount(slots - slots[0])
    cursors = offsets_of(sizes)
    owners = np.empty(cursors[-1], np.int32)
    payload = None if parts[0].payload is None else np.empty(len(owners), parts[0].payload.dtype)
    for part, renumbering in zip(parts, renumberings, strict=True):
        for slots, rows in _surviving(part, renumbering, keys):
            counts = np.bincount(slots - slots[0])
            targets = cursors[slots] + np.arange(len(slots)) - offsets_of(counts)[slots - slots[0]]
            owners[targets] = renumbering[part.owners[rows]]
            if payload is not None and part.payload is not None:
                payload[targets] = part.payload[rows]
            cursors[slots[0] : slots[-1] + 1] += counts
    return Postings(keys[sizes > 0], offsets_of(sizes[sizes > 0]), owners, payload)


def _surviving(part: Postings, renumbering: Array, keys: Array) -> Iterator[tuple[Array, Array]]:
    """A part's kept rows, and their keys' places among `keys`, in blocks so that temporaries stay small."""
    slots = keys.searchsorted(part.keys)
    for start in range(0, len(part.owners), _BLOCK):
        rows = start + np.flatnonzero(renumbering[part.owners[start : start + _BLOCK]] >= 0)
        if len(rows):
            yield slots[part.offsets.searchsorted(rows, "right") - 1], rows
