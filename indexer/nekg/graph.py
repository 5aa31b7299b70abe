"""The knowledge graph of numbers: evenly spaced entities, linked by the one relation `isLessThan`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Triples(NamedTuple):
    """Row i says that `hops[i]` steps of `isLessThan` lead from entity `heads[i]` to entity `tails[i]`."""

    heads: NDArray[np.int64]
    hops: NDArray[np.int64]
    tails: NDArray[np.int64]


def chain(entities: int) -> Triples:
    """The paper's graph: each entity is less than the next."""
    heads = np.arange(entities - 1, dtype=np.int64)
    return Triples(heads, np.ones_like(heads), heads + 1)


def paths(entities: int) -> Triples:
    """The chain, plus its paths of 2, 4, 8... hops, which tie any two entities together in a few triples."""
    lengths = [1 << power for power in range((entities - 1).bit_length())]
    heads = np.concatenate([np.arange(entities - length, dtype=np.int64) for length in lengths])
    hops = np.concatenate([np.full(entities - length, length, dtype=np.int64) for length in lengths])
    return Triples(heads, hops, heads + hops)
