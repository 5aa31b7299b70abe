"""A few hundred kinds of thing, as the default encoder sees them, against which a topic is compared.

A bare similarity says little: rows about films are as near to "rentals" as job postings are to "vacancies". What tells
is that the films are nearer still to "movies".
"""

from functools import cache
from pathlib import Path

import numpy as np

from numseek.engine.backends.protocol import Array, Vectors

LANDMARKS = Path(__file__).parent / "data" / "landmarks.npz"
_NEAREST = 4


class Bearings:
    """For each of some unit vectors, its nearest landmarks and their mean similarity."""

    def __init__(self, places: Vectors) -> None:
        vectors, floors = _landmarks()
        similarities = (places @ vectors.T - floors) / (1 - floors)
        nearest = np.argsort(-similarities, axis=1, kind="stable")[:, :_NEAREST]
        self._nearest = nearest.T.copy()
        self.levels: Array = np.take_along_axis(similarities, nearest, axis=1).mean(axis=1)

    def kinship(self, cosines: Array) -> Array:
        """For each place, a topic's cosine with the likest of its landmarks, given `cosines_with_landmarks`."""
        kinship: Array = np.maximum.reduce(cosines.take(self._nearest))
        return kinship


def cosines_with_landmarks(topic: Vectors) -> Array:
    """How like each landmark a topic is."""
    return _landmarks()[0] @ topic


@cache
def _landmarks() -> tuple[Vectors, Array]:
    """Unit vectors, and each one's cosine with unrelated text."""
    with np.load(LANDMARKS, allow_pickle=False) as arrays:
        vectors = arrays["codes"].astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), arrays["floors"]
