"""Table 1: does cosine similarity follow the distance between numbers?"""

import numpy as np

from numseek.eval.nekg.methods import Embed

_BLOCK = 500


def contrasts(embed: Embed, high: int, triples: int, seed: int) -> dict[str, float]:
    """The percentage of random numbers in [0, high] that are more like their nearest neighbour than like a rival.

    The rivals are all further numbers (OVA), a second nearest (SC) and the furthest (BC). A whole number has two
    nearest neighbours: one is drawn, and the other is no rival. "Order" is beyond the paper: of two random numbers
    on one side of n, is the nearer one more like it?
    """
    rng = np.random.default_rng(seed)
    # Neighbours' cosines differ by 1e-8, which float32 cannot hold.
    vectors = embed(np.arange(high + 1)).astype(np.float64)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    numbers = rng.integers(0, high + 1, triples)
    nearest, second = (numbers + distance * rng.choice([-1, 1], triples) for distance in (1, 2))
    nearest, second = (np.where((n < 0) | (n > high), 2 * numbers - n, n) for n in (nearest, second))
    furthest = np.where(numbers > high / 2, 0, high)

    best_rival = np.empty(triples)
    for start in range(0, triples, _BLOCK):
        block = numbers[start : start + _BLOCK]
        similarities = vectors[block] @ vectors.T
        for shift in (-1, 0, 1):
            similarities[np.arange(len(block)), np.clip(block + shift, 0, high)] = -np.inf
        best_rival[start : start + _BLOCK] = similarities.max(axis=1)

    own = vectors[numbers]
    to_nearest = np.vecdot(own, vectors[nearest])
    first, middle, last = vectors[np.sort([rng.choice(high + 1, 3, replace=False) for _ in range(triples)]).T]
    passed = {
        "OVA": to_nearest > best_rival,
        "SC": to_nearest > np.vecdot(own, vectors[second]),
        "BC": to_nearest > np.vecdot(own, vectors[furthest]),
        "Order": np.vecdot(first, middle) > np.vecdot(first, last),
    }
    return {name: 100 * float(outcomes.mean()) for name, outcomes in passed.items()}
