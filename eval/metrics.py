"""nDCG, from listed judgments or from a mask of the relevant documents. The tests hold both to ir_measures."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

CUTOFF = 100
DEPTH = 200  # how far runs go, as in the NumQ study
JUDGED_ONLY_CUTOFF = 10
_DISCOUNTS = 1 / np.log2(np.arange(2, CUTOFF + 2))


def ndcg_from_mask(ranking: NDArray[np.intp], relevant: NDArray[np.bool_]) -> float:
    """nDCG@100 of a ranking of document positions."""
    gains = relevant[ranking[:CUTOFF]]
    # Summed alike, so that a perfect ranking scores exactly 1.
    ideal = _DISCOUNTS[: np.count_nonzero(relevant)].sum()
    return float(_DISCOUNTS[: len(gains)][gains].sum() / ideal) if ideal else 0.0


def ndcg_from_judgments(
    rankings: Mapping[str, Sequence[str]], judgments: Mapping[str, Mapping[str, int]], *, judged_only: bool = False
) -> dict[str, float]:
    """Each query's nDCG@100, or with `judged_only` its nDCG@10 once unjudged documents are dropped."""
    cutoff = JUDGED_ONLY_CUTOFF if judged_only else CUTOFF
    scores = {}
    for query, ranking in rankings.items():
        grades = judgments[query]
        found = [grades.get(document, 0) for document in ranking if not judged_only or document in grades]
        ideal = _discounted(sorted(grades.values(), reverse=True)[:cutoff])
        scores[query] = _discounted(found[:cutoff]) / ideal if ideal else 0.0
    return scores


def _discounted(grades: Sequence[int]) -> float:
    """As in trec_eval, a negative grade gains nothing."""
    return float(np.maximum(grades, 0) @ _DISCOUNTS[: len(grades)])
