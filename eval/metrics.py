"""nDCG, from listed judgments through ir_measures, or from a mask of the relevant documents."""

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
    import ir_measures

    if not rankings:
        return {}
    cutoff = JUDGED_ONLY_CUTOFF if judged_only else CUTOFF
    run = {}
    for query, ranking in rankings.items():
        kept = [document for document in ranking if not judged_only or document in judgments[query]]
        # Scores come from ranks, because trec_eval would reorder a system's ties by document id.
        run[query] = {document: float(cutoff - rank) for rank, document in enumerate(kept[:cutoff])}
    results = ir_measures.iter_calc([ir_measures.nDCG @ cutoff], {query: judgments[query] for query in run}, run)
    return dict.fromkeys(rankings, 0.0) | {result.query_id: float(result.value) for result in results}
