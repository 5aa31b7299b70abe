"""The number embeddings under comparison."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.nekg.embedding import NEKG

Embed = Callable[[ArrayLike], NDArray[np.float32]]

RANDOM, DICE, PAPER_NEKG, PATH_NEKG = "Random", "DICE", "NEKG, paper's form", "NEKG, path-trained"
PAPER_DIMENSIONS = 100


class Dice:
    """DICE (Sundararaman et al., 2020), vectorised: a number is an angle in [0, π], turned into a unit vector."""

    def __init__(self, low: float, high: float, dimensions: int = PAPER_DIMENSIONS, seed: int = 0) -> None:
        self._low, self._high = low, high
        rotation, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(dimensions, dimensions)))
        self._rotation = rotation.astype(np.float32)
        self._exponents = np.arange(dimensions, dtype=np.float32)

    def embed(self, values: ArrayLike) -> NDArray[np.float32]:
        """Coordinate d is sinᵈθ·cos θ, except that the last has no cosine. Then comes a fixed random rotation."""
        numbers = np.clip(np.asarray(values, dtype=np.float64), self._low, self._high)
        angles = (numbers.ravel() - self._low) / (self._high - self._low) * np.pi
        # Powers by way of logarithms take one vectorised pass. The floor keeps out subnormal floats, which would
        # slow DICE several times over and add nothing to a unit vector.
        logarithms = np.log(np.maximum(np.sin(angles), 1e-12)).astype(np.float32)
        polar = logarithms[:, None] * self._exponents
        np.exp(np.maximum(polar, -28, out=polar), out=polar)
        polar[:, :-1] *= np.cos(angles).astype(np.float32)[:, None]
        vectors: NDArray[np.float32] = polar @ self._rotation
        return vectors.reshape(*numbers.shape, len(self._rotation))


def random_vectors(high: int, seed: int) -> Embed:
    """An unrelated vector, of about unit length, for each whole number from 0 to `high`."""
    table = np.random.default_rng(seed).standard_normal((high + 1, PAPER_DIMENSIONS), dtype=np.float32)
    table /= PAPER_DIMENSIONS**0.5
    return lambda values: table[np.asarray(values, dtype=np.intp)]


def methods(high: int, seed: int) -> dict[str, Embed]:
    """Each method on the whole numbers from 0 to `high`, by name."""
    return {RANDOM: random_vectors(high, seed), **continuous_methods(high, seed)}


def continuous_methods(high: float, seed: int) -> dict[str, Embed]:
    """The methods that embed any number from 0 to `high`. Without torch, the paper's form is left out."""
    found: dict[str, Embed] = {DICE: Dice(0, high, seed=seed).embed}
    if missing("torch", "models") is None:
        trained = _paper_form(seed)
        found[PAPER_NEKG] = NEKG(trained.table, trained.relation, 0, high).embed
    return {**found, PATH_NEKG: NEKG.pretrained(0, high).embed}


def missing(module: str, extra: str) -> str | None:
    """How to install a module, or None if it is there."""
    try:
        require(module, extra)
    except NumseekError as error:
        return str(error)
    return None


@cache
def _paper_form(seed: int) -> NEKG:
    # The graph is the same for every range, so one training serves them all.
    return NEKG.train(0, 1, form="paper", seed=seed)
