"""One order of hits, whichever page of it is asked for.

A large index is ranked from a pool of candidates, and a deeper pool may hold one that belongs on an earlier page. So
ranks are filled in rounds whose depths no request changes, and what a later round finds goes after all earlier ranks.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from numseek.engine.backends.filters import HasValue, all_of, none_of
from numseek.engine.backends.protocol import MIN_POOL, Array
from numseek.engine.search.counting import group_column, groups_of
from numseek.engine.search.ranker import Ranked, Ranker

_FIRST_ROUND = MIN_POOL // 2
_GROWTH = 4


def rounds(ranker: Ranker, wanted: int, group_by: str | None) -> Iterator[Ranked]:
    """Each round's `order` has the next hits. There are at least `wanted` in all, if that many exist."""
    searcher, where = ranker.searcher, ranker.where
    # Where the pool holds everything, depth changes no order, and one round is enough.
    depth = (searcher.pool if group_by else wanted) if searcher.is_exhaustive else _FIRST_ROUND
    placed, grouped = np.empty(0, "V16"), np.empty(0, np.int64)
    while ranked := ranker.top(depth):
        order = ranked.order[:depth]
        if len(placed):
            order = order[~np.isin(_identities(ranked, order, group_by), placed)]
        if group_by:
            groups = groups_of(searcher, group_by, ranked.handles).take(order)
            order = order[np.sort(np.unique(groups, return_index=True)[1])]
        yield ranked._replace(order=order)
        if len(ranked.order) < depth or len(placed) + len(order) >= wanted:
            return
        placed = np.concatenate([placed, _identities(ranked, order, group_by)])
        depth = max(depth, _GROWTH * len(placed)) if len(order) else _GROWTH * depth
        if group_by:
            column = group_column(searcher, group_by, ranked.handles.take(order))
            grouped = np.concatenate([grouped, column.keys.take(column.codes)])
            ranker = replace(ranker, where=all_of(where, none_of(HasValue(tuple(grouped.tolist())))))


def _identities(ranked: Ranked, order: Array, group_by: str | None) -> Array:
    """What tells hits apart from round to round: the document, and which of its passages where each is a hit."""
    handles = ranked.handles.take(order)
    passages = np.zeros_like(order) if group_by else order - ranked.handles.searchsorted(handles)
    return np.column_stack([handles, passages]).astype(np.int64).view("V16").ravel()
