"""A small table of word vectors, for words that the lexicon doesn't know.

It ships with the package, so agreement needs no model and is the same whichever encoder an index uses.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TABLE = Path(__file__).parent / "data" / "words.npz"
LONGEST_STEM = 14


@cache
def _table() -> tuple[NDArray[np.bytes_], NDArray[np.int8]]:
    with np.load(TABLE, allow_pickle=False) as arrays:
        return arrays["stems"], arrays["vectors"]


def vectors_of(stems: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each stem, or zeros for one that the table lacks."""
    known, vectors = _table()
    wanted = np.array([stem.encode()[: LONGEST_STEM + 1] for stem in stems], dtype=f"S{LONGEST_STEM + 1}")
    rows = np.searchsorted(known, wanted.astype(known.dtype)).clip(max=len(known) - 1)
    found: NDArray[np.float32] = vectors[rows].astype(np.float32)
    found *= ((known[rows] == wanted) / np.sqrt(np.einsum("ij,ij->i", found, found)))[:, None]
    return found


@lru_cache(maxsize=4096)
def vector_of(stem: str) -> NDArray[np.float32]:
    vector: NDArray[np.float32] = vectors_of([stem])[0]
    return vector
