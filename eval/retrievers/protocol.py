"""What an evaluation asks of a system."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class Retriever(Protocol):
    """Ranks the documents of one corpus at a time. It may also have a `close()`, which is called at the end."""

    def index(self, documents: Mapping[str, str], /) -> None:
        """Take these texts by id in place of any earlier corpus."""
        ...

    def search(self, queries: Sequence[str], k: int, /) -> Sequence[Sequence[str]]:
        """For each query, at most `k` ids, best first."""
        ...


def best_ids(ids: Sequence[str], scores: NDArray[np.floating], k: int) -> list[str]:
    """The ids with the highest scores. Ties keep the corpus's order."""
    floor = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    candidates = np.flatnonzero(scores >= floor)
    return [ids[position] for position in candidates[np.argsort(-scores[candidates], kind="stable")[:k]].tolist()]
