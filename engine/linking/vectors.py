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
_NEIGHBOUR_COSINE, _MOST_NEIGHBOURS = 0.68, 5


@cache
def _table() -> tuple[NDArray[np.bytes_], NDArray[np.int8]]:
    with np.load(TABLE, allow_pickle=False) as arrays:
        return arrays["stems"], arrays["vectors"]


def vectors_of(stems: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each stem, or zeros for one that the table lacks."""
    known, vectors = _table()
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


@lru_cache(maxsize=4096)
def neighbours(stem: str) -> tuple[str, ...]:
    """The few stems that may mean the same."""
    vector = vector_of(stem)
    if not vector.any():
        return ()
    cosines = _unit_vectors() @ vector
    near = (cosines >= _NEIGHBOUR_COSINE).nonzero()[0]
    return tuple(_table()[0][row].decode() for row in near[np.argsort(-cosines[near])][:_MOST_NEIGHBOURS])


@cache
def _unit_vectors() -> NDArray[np.float32]:
    vectors = _table()[1].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
