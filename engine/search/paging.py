"""One order of hits, whichever page of it is asked for.

A large bucket is ranked from a pool of its best, and a deeper pool may hold one that belongs on an earlier page. So
ranks are filled in rounds whose depths no request changes, and what a later round finds goes after all earlier ranks.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Among, Filter, HasValue, all_of, none_of
from numseek.engine.backends.link import distinct, least_of
from numseek.engine.backends.protocol import Array, Candidates, Searcher, TextQuery
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.matching.topic import Topic
from numseek.engine.query.plan import Plan
from numseek.engine.search.buckets import Bucket, Buckets
from numseek.engine.search.counting import group_column, groups_of
from numseek.engine.search.nekg_only import graded_scores
from numseek.engine.search.orders import Order, leading
from numseek.engine.search.request import Request
from numseek.engine.search.scoring import Footing, Scored, score
from numseek.indexer.limits import MAX_DEPTH
from numseek.indexer.records.values import value_key

RANKED_WHOLE_UP_TO = 3000  # passages in the index
_FIRST_ROUND, _GROWTH = 100, 4
_POOL_PER_RANK = 1.5
_NEKG_ONLY_TEXT_WEIGHT = 0.3


class Round(NamedTuple):
    """Candidates with their handles. `order` has the positions of the next hits, best first."""

    handles: Array
    candidates: Candidates
    scored: Scored
    order: Array


@dataclass
class Pager:
    """`is_small` says that the index is small enough for every bucket to be ranked whole.

    `orders` sort the matches by a field, or by several keys. One measure alone is the fitted plan's to sort by.
    """

    fitted: FittedPlan
    topic: Topic
    text: TextQuery
    searcher: Searcher
    request: Request
    is_small: bool
    orders: tuple[Order, ...] = ()

    def rounds(self, buckets: Buckets) -> Iterator[Round]:
        """Every hit in order, for as long as the caller goes on asking."""
        request, is_whole = self.request, self.is_small or self.request.mode == "nekg"
        grouped: list[int] = []
        waiting: list[tuple[Bucket, Array]] = []
        # Ranking a few costs about as much as ranking a hundred, so small buckets wait for those that fill the page.
        # They cannot where a hit's place depends on the others in its round.
        is_alone = self.fitted.answering or self.fitted.sorting or self.orders or request.group_by
        unfilled = 0 if is_alone else request.offset + request.k
        for bucket, left in self._counted(buckets, exactly=is_whole):
            placed, depth = np.empty(0, np.int64), _FIRST_ROUND
            while left:
                fresh = none_of(Among(placed)) if len(placed) else EVERYTHING
                ungrouped = none_of(HasValue(tuple(grouped))) if grouped else EVERYTHING
                size = min(left if is_whole else round(_POOL_PER_RANK * depth), MAX_DEPTH)
                if not len(handles := self._pool(bucket, all_of(bucket.filter, fresh, ungrouped), size, left)):
                    break
                is_last = len(handles) >= left or len(handles) < size
                taken = len(handles) if is_last or is_whole else min(depth, len(handles))
                unfilled -= taken
                if is_last and unfilled > 0:
                    waiting.append((bucket, handles))
                    break
                ranked = self._ranked([*waiting, (bucket, handles)])
                if bucket.matches and not is_last and size < MAX_DEPTH:
                    taken = min(taken, self._surely_first(ranked))
                waited = len(ranked.handles) - len(handles)
                order = ranked.order[: waited + taken]
                placed = np.sort(np.concatenate([placed, ranked.handles.take(order[waited:])]))
                if request.group_by and taken:
                    order = self._first_of_each_group(request.group_by, handles, order, grouped)
                if len(order):
                    yield ranked._replace(order=order)
                left = 0 if is_last else left - taken
                depth *= _GROWTH
                waiting.clear()
        if waiting:
            yield self._ranked(waiting)

    def _counted(self, buckets: Buckets, *, exactly: bool) -> Iterator[tuple[Bucket, int]]:
        """Each bucket, with its size. One that is not on the topic may be most of an index, and is taken as endless."""
        for stage in buckets.stages():
            stage = [bucket for bucket in stage if bucket.filter is not NOTHING]
            are_counted = [exactly or bucket.footing not in (Footing.OFF, Footing.IN_DOUBT) for bucket in stage]
            counts = iter(self.searcher.counts([bucket.filter for bucket in compress(stage, are_counted)]))
            for bucket, is_counted in zip(stage, are_counted, strict=True):
                yield bucket, next(counts) if is_counted else sys.maxsize

    def _pool(self, bucket: Bucket, filter_: Filter, size: int, left: int) -> Array:
        searcher = self.searcher
        if left <= size:
            return searcher.best(filter_, self.text, size)
        if self.orders and bucket.matches:
            return searcher.best(all_of(Among(leading(self.orders, searcher, filter_, size)), filter_), self.text, size)
        pools = [searcher.first(filter_, order, self.text, size) for order in bucket.orders]
        if not pools or len(pools[0]) < size or (bucket.matches and not self.fitted.sorting):
            pools.append(searcher.best(filter_, self.text, size))
        return pools[0] if len(pools) == 1 else distinct(np.concatenate(pools))

    def _ranked(self, pools: list[tuple[Bucket, Array]]) -> Round:
        """Each bucket's pool in order, after those before it."""
        fitted, searcher, request = self.fitted, self.searcher, self.request
        bucket, handles = pools[0]
        homes = np.arange(len(pools)).repeat([len(own) for _, own in pools])
        if len(pools) > 1:
            ascending = (handles := np.concatenate([own for _, own in pools])).argsort()
            handles, homes = handles.take(ascending), homes.take(ascending)
        with_facts = bool(fitted.criteria or fitted.sorting or fitted.answering)
        candidates = searcher.candidates(handles, self.text, with_facts=with_facts)
        if bucket.footing is None:
            footings = searcher.passing([self.topic.filter], handles)[0] * np.int8(Footing.ON)
        else:
            footings = np.array([own.footing for own, _ in pools], np.int8).take(homes)
        vectors = searcher.number_vectors if request.mode == "full" else None
        scored = score(fitted, self.text, candidates, footings, vectors, general=self.topic.is_general)
        if not request.is_ruled:
            scored = self._by_scores_alone(scored, candidates)
        order = scored.order(candidates.id_keys, homes)
        if self.orders and bucket.matches:
            keys = [least_of(*scored.sort, len(handles))] if scored.sort else []
            keys += [each.keys(searcher, handles) for each in self.orders[len(keys) :]]
            order = order[np.lexsort([own.take(order) for own in reversed(keys)])]
        return Round(handles, candidates, scored, order)

    def _surely_first(self, ranked: Round) -> int:
        """How many of a sorted pool nothing outside it can beat.

        A back end chooses by each record's best item, but a hit has the place of the item that meets the conditions.
        """
        count, sort = len(ranked.handles), ranked.scored.sort
        if not sort or not self.fitted.sorting or not np.count_nonzero(sort[0].facts["item"]):
            return count
        last = least_of(sort[0], self.fitted.sorting.keys(sort[0]), count).max()
        return int(np.count_nonzero(least_of(*sort, count) <= last))

    def _by_scores_alone(self, scored: Scored, candidates: Candidates) -> Scored:
        """The topic and the verdicts are still reported, but play no part in the order."""
        count = len(scored.scores)
        plain = score(FittedPlan(Plan(), [], [], None), self.text, candidates, np.full(count, Footing.ON), None)
        if self.request.mode == "nekg" and self.fitted.groups:
            numeric = graded_scores(self.fitted, scored.evidence, count, self.searcher.number_vectors)
            plain = plain._replace(scores=numeric + _NEKG_ONLY_TEXT_WEIGHT * plain.scores, numeric=numeric)
        return scored.ranked_by(plain.scores)._replace(passages=plain.passages, numeric=plain.numeric)

    def _first_of_each_group(self, field: str, handles: Array, order: Array, grouped: list[int]) -> Array:
        """Adds the keys of their groups to `grouped`. A document without the field is known by its id."""
        groups = groups_of(self.searcher, field, handles).take(order)
        order = order[np.sort(np.unique(groups, return_index=True)[1])]
        column = group_column(self.searcher, field, chosen := np.sort(handles.take(order)))
        grouped += column.keys.take(column.codes).tolist()
        if self.request.passages:
            alone = np.delete(chosen, column.owners)
            grouped += [value_key("id", id_) for id_, _, _ in self.searcher.records(alone)]
        return order
