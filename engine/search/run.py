"""Searches, from plans to explained hits, on any back end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from math import inf
from typing import Any, NamedTuple, TypeVar

import numpy as np

from numseek.engine.backends.filters import NOTHING, Filter, all_of
from numseek.engine.backends.protocol import Array, OutdatedError, Searcher, Snapshot, Vectors
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.planner import FittedPlan, Sorting, fit
from numseek.engine.matching.hints import settled
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.reports import with_facts
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.topic import Topic, exact_holders, topic_of
from numseek.engine.matching.wording import Wording
from numseek.engine.memo import Memo
from numseek.engine.query.plan import Plan, Sort, noting
from numseek.engine.search.buckets import Buckets
from numseek.engine.search.checking import checked_in_index
from numseek.engine.search.counting import facet, groups_of
from numseek.engine.search.declining import with_reason
from numseek.engine.search.explanation import Lacks, explain
from numseek.engine.search.field_names import FieldNames
from numseek.engine.search.orders import MeasureOrder, Order
from numseek.engine.search.paging import RANKED_WHOLE_UP_TO, Pager, Round
from numseek.engine.search.ranges import Counted, field_ranges, measure_ranges
from numseek.engine.search.request import Request
from numseek.engine.search.results import Hit, Range, Results

_Outcome = TypeVar("_Outcome")
_ENCODED_TOGETHER = 32
_WITNESSES = 20  # the documents whose facts show what unit a bare number has


class Source(NamedTuple):
    """A snapshot, with what its searches share."""

    snapshot: Snapshot
    catalog: Catalog
    meanings: Meanings
    findings: Memo[str, Any]


class Search:
    """One query. Making it settles the plan's words, so that several can then be encoded together."""

    def __init__(self, source: Source, plan: Plan, request: Request) -> None:
        self._source, self._request = source, request
        self._scope = Scope(source.snapshot, request.where, source.findings)
        self._exact: Filter = NOTHING
        if request.mode != "dense":
            self._exact = exact_holders(plan.query, self._scope)
            as_code = Plan(topic=plan.query, query=plan.query) if self._exact is not NOTHING else None
            plan = as_code or settled(plan, self._scope, source.catalog)
        self._plan = plan
        self.wording = Wording.of(plan, whole_query=request.mode == "dense")
        self.vectors: list[Vectors] = []

    def pager(self) -> Pager:
        """The plan fitted to the index, ready to be paged."""
        (snapshot, catalog, meanings, findings), request = self._source, self._request
        text = self.wording.text(meanings, self.vectors or meanings.of(self.wording.texts))
        topic = topic_of(self._plan, self._scope, meanings, text, catalog.settings, self._exact, request.passages)
        searcher = snapshot.searcher(passages=True) if request.passages else self._scope.searcher
        searcher.expect(on_topic := all_of(request.where, topic.filter), text)

        def topic_facts() -> Array:
            handles = searcher.best(on_topic, text, _WITNESSES)
            handles = handles if len(handles) else searcher.best(request.where, text, _WITNESSES)
            return searcher.candidates(handles, text).facts

        fitted = self._fitted(topic, topic_facts)
        if request.check:
            fitted = checked_in_index(fitted, topic, text, findings, searcher, request, catalog.settings)
        topic = with_facts(topic, fitted) if catalog.reports else topic
        self._topic_facts = topic_facts
        fitted, orders = self._with_later_keys(fitted)
        return Pager(fitted, topic, text, searcher, request, snapshot.passages <= RANKED_WHOLE_UP_TO, orders)

    def results(self) -> Results:
        """The page that was asked for, and the counts."""
        pager = self.pager()
        buckets = Buckets(pager.fitted, pager.topic, self._request)
        hits = self._hits(pager, buckets)
        total, facets = self._counts(pager.searcher, buckets.counted)
        plan, strategies = pager.fitted.plan, pager.searcher.strategies()
        ranges: dict[str, list[Range]] = {}
        for name in self._request.ranges:
            ranges[name] = self._ranges(Counted(pager.searcher, buckets.counted, self._request.group_by), name)
            if total and not ranges[name]:
                plan = noting(plan, f'No match has a number for "{name[:100]}", so it has no ranges.')
        results = Results(hits=tuple(hits), plan=plan, total=total, strategies=strategies, facets=facets, ranges=ranges)
        if (scorer := pager.fitted.reporting) and not pager.fitted.criteria:
            return with_reason(results, scorer, pager.topic, self._scope, self._source.catalog)
        return results

    def _sorting(self, sort: Sort) -> Sorting | None:
        plan = Plan(topic=self._plan.topic, sort=sort)
        return fit(plan, self._source.catalog, self._topic_facts).sorting

    def _with_later_keys(self, fitted: FittedPlan) -> tuple[FittedPlan, tuple[Order, ...]]:
        """The keys of a sort by a field, or by several things. One that nothing states gets a note."""
        request = self._request
        orders: list[Order] = [request.field_order] if request.field_order else []
        orders += [MeasureOrder(fitted.sorting)] if request.then and fitted.sorting else []
        for key, field_order in request.then:
            order = field_order or (MeasureOrder(sorting) if (sorting := self._sorting(key)) else None)
            if order and self._scope.count(order.stated):
                orders.append(order)
            else:
                note = f"No document states {key.attribute[:100]}, so the hits are not sorted by it."
                fitted = replace(fitted, plan=noting(fitted.plan, note))
        return fitted, tuple(orders)

    def _ranges(self, counted: Counted, name: str) -> list[Range]:
        field, edges = self._request.ranges[name]
        found = field_ranges(counted, field, edges) if field else None
        return found or measure_ranges(
            counted, lambda down: self._sorting(Sort(attribute=name, descending=down)), edges
        )

    def _fitted(self, topic: Topic, topic_facts: Callable[[], Array]) -> FittedPlan:
        plan, request = self._plan, self._request
        if request.sort:
            plan = replace(plan, sort=None if request.field_order else request.sort)
        fitted = fit(plan, self._source.catalog, topic_facts, [one.name for one in topic.subjects])
        notes = request.notes + topic.notes
        if request.sort and not request.field_order and not fitted.sorting:
            names = FieldNames(self._source.snapshot)
            names.within = request.where
            names.resolve(request.sort.attribute)
            notes += tuple(names.notes)
        if notes or request.field_order:
            notes = tuple(dict.fromkeys(fitted.plan.notes + notes))
            return replace(fitted, plan=replace(fitted.plan, sort=request.sort or fitted.plan.sort, notes=notes))
        return fitted

    def _hits(self, pager: Pager, buckets: Buckets) -> list[Hit]:
        request, snapshot = self._request, self._source.snapshot
        hits: list[Hit] = []
        shown: set[int] = set()
        start, stop, lowest = request.offset, request.offset + request.k, inf
        for round_ in pager.rounds(buckets):
            handles, candidates, scored, order = round_
            # Scores follow the order, even where a round or a field has set it.
            scored.scores[order] = np.minimum.accumulate(np.minimum(scored.scores.take(order), lowest))
            page, lowest = order[max(start, 0) : stop], scored.scores[order[-1]]
            if len(page := _unshown(page, handles, shown)):
                lacks = _lacks(pager, round_, page)  # on a cluster, this brings the records too
                records = pager.searcher.records(handles.take(page))
                hits += explain(page, records, pager.fitted, pager.text, candidates, scored, snapshot.labels, lacks)
            start, stop = start - len(order), stop - len(order)
            if stop <= 0:
                break
        if request.field_order:
            for hit in hits:
                hit.sorted_by = request.field_order.quantity(hit, snapshot.header.settings)
        return hits

    def _counts(self, searcher: Searcher, counted: Filter) -> tuple[int, dict[str, dict[Any, int]]]:
        """The total and the facets. Both count what a hit is: a document, a passage or a group."""
        request, spellings = self._request, self._source.snapshot.spellings
        if not request.facets and not request.group_by:
            return searcher.counts([counted])[0], {}
        matches = searcher.every(counted)
        groups = groups_of(searcher, request.group_by, matches) if request.group_by else None
        facets = {name: facet(searcher, own, matches, groups, spellings) for name, own in request.facets.items()}
        return len(matches) if groups is None else int(np.count_nonzero(np.bincount(groups))), facets


def _unshown(page: Array, handles: Array, shown: set[int]) -> Array:
    """Those of a page that are new to `shown`, which gains them. A document that changes may be in two buckets."""
    is_new = []
    for handle in handles.take(page).tolist():
        is_new.append(handle not in shown)
        shown.add(handle)
    return page.compress(is_new)


def _lacks(pager: Pager, round_: Round, page: Array) -> Lacks:
    """Which of a page's hits fail each need of the topic."""
    off = ~round_.scored.on_topic.take(page)
    if not np.count_nonzero(off):
        return ()
    needs, order = pager.topic.needs, page.argsort()
    passing = pager.searcher.passing([need.filter for need in needs], round_.handles.take(page.take(order)))
    return [(need, off & ~own.take(order.argsort())) for need, own in zip(needs, passing, strict=True)]


def search_all(source: Source, plans: Sequence[Plan], request: Request) -> list[Results]:
    """Each plan's results, in order. If no plan has a topic, the encoder is not even loaded."""
    results = []
    for start in range(0, len(plans), _ENCODED_TOGETHER):
        batch = plans[start : start + _ENCODED_TOGETHER]
        searches = [twice(Search, source, plan, request) for plan in batch]
        if len(searches) > 1:
            vectors = iter(source.meanings.of([text for search in searches for text in search.wording.texts]))
            for search in searches:
                search.vectors = list(islice(vectors, len(search.wording.texts)))
        for plan, search in zip(batch, searches, strict=True):
            try:
                results.append(search.results())
            except OutdatedError:
                results.append(Search(source, plan, request).results())
    return results


def no_results(plan: Plan, request: Request) -> Results:
    """What an empty index gives."""
    return Results(
        hits=(),
        plan=plan,
        total=0,
        facets={name: {} for name in request.facets},
        ranges={name: [] for name in request.ranges},
    )


def twice(attempt: Callable[..., _Outcome], *arguments: object) -> _Outcome:
    """Try again if a document changed meanwhile."""
    try:
        return attempt(*arguments)
    except OutdatedError:
        return attempt(*arguments)
