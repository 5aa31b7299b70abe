"""A small table of word vectors, for words that the lexicon doesn't know.

It ships with the package, so agreement needs no model and is the same whichever encoder an index uses.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TABLE = Path(__file__).parent / "data" / "words.npz"
LONGEST_STEM = 14


class _Table(NamedTuple):
    """`stems` ascend. Each has the rows of its `neighbours`, nearest first, and then -1s."""

    stems: NDArray[np.bytes_]
    vectors: NDArray[np.int8]
    neighbours: NDArray[np.int16]


@cache
def _table() -> _Table:
    with np.load(TABLE, allow_pickle=False) as arrays:
        return _Table(*(arrays[name] for name in _Table._fields))


def vectors_of(stems: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each stem, or zeros for one that the table lacks."""
    known, vectors, _ = _table()
    wanted = np.array(
        [stem.encode(errors="replace")[: LONGEST_STEM + 1] for stem in stems], dtype=f"S{LONGEST_STEM + 1}"
    )
    rows = np.searchsorted(known, wanted.astype(known.dtype)).clip(max=len(known) - 1)
    found: NDArray[np.float32] = vectors[rows].astype(np.float32)
    found *= ((known[rows] == wanted) / np.sqrt(np.einsum("ij,ij->i", found, found)))[:, None]
    return found


@lru_cache(maxsize=4096)
def vector_of(stem: str) -> NDArray[np.float32]:
    vector: NDArray[np.float32] = vectors_of([stem])[0]
    return vector


def neighbours(stem: str) -> tuple[str, ...]:
    """The few stems that may mean the same."""
    stems, _, near = _table()
    wanted = stem.encode(errors="replace")
    row = int(stems.searchsorted(np.array(wanted, stems.dtype)))
    if row == len(stems) or stems.item(row) != wanted:
        return ()
    return tuple(stems.item(at).decode() for at in near[row].tolist() if at >= 0)
