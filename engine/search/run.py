"""One search, from a plan to explained hits, on any back end."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter
from numseek.engine.backends.protocol import Array, OutdatedError, Searcher, Snapshot
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.planner import FittedPlan, fit
from numseek.engine.query.plan import Plan, Sort
from numseek.engine.ranking.explanation import explain
from numseek.engine.ranking.topic import SURVEY_SIZE, Topic, survey
from numseek.engine.ranking.wording import Wording
from numseek.engine.search.counting import facet, groups_of
from numseek.engine.search.field_names import FieldNames
from numseek.engine.search.field_order import FieldOrder
from numseek.engine.search.paging import rounds
from numseek.engine.search.ranker import Mode as Mode
from numseek.engine.search.ranker import Ranker
from numseek.engine.search.results import Hit, Results
from numseek.indexer.analysis import Record
from numseek.indexer.extraction import EXTRACTOR_VERSION

_READ_BY_AN_OLDER_RELEASE = (
    "An older numseek read this index, and kept less of what each number means. `numseek reread` would improve the "
    "verdicts, and embeds nothing."
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """Everything about a search but its query. `facets` has each name as it was asked, and as it is stored."""

    k: int
    offset: int
    strict: bool
    where: Filter
    mode: Mode
    passages: bool = False
    on_topic: bool = False
    facets: Mapping[str, str] = field(default_factory=dict)
    group_by: str | None = None
    sort: Sort | None = None
    field_order: FieldOrder | None = None
    notes: tuple[str, ...] = ()


def search(snapshot: Snapshot, catalog: Catalog, plan: Plan, wording: Wording, request: Request) -> Results:
    """Gather candidates, score them, and explain the page that was asked for."""
    try:
        return _search(snapshot, catalog, plan, wording, request)
    except OutdatedError:
        return _search(snapshot, catalog, plan, wording, request)


def _search(snapshot: Snapshot, catalog: Catalog, plan: Plan, wording: Wording, request: Request) -> Results:
    searcher = snapshot.searcher(wording.text)
    topic = survey(plan, wording, snapshot, searcher)  # before `sort` is applied, which must only reorder the matches
    ranker = Ranker(
        fitted=_fitted(snapshot, catalog, plan, request, topic, searcher),
        topic=topic,
        searcher=searcher,
        where=request.where,
        mode=request.mode,
        strict=request.strict,
        passages=request.passages,
        on_topic=request.on_topic,
        field_order=request.field_order,
    )
    hits = tuple(_hits(snapshot, ranker, request))
    total, facets = _counts(snapshot, ranker, request)
    return Results(hits=hits, plan=ranker.fitted.plan, total=total, strategies=searcher.strategies(), facets=facets)


def _fitted(
    snapshot: Snapshot, catalog: Catalog, plan: Plan, request: Request, topic: Topic, searcher: Searcher
) -> FittedPlan:
    if request.sort:
        plan = replace(plan, sort=None if request.field_order else request.sort)
    fitted = fit(plan, catalog, lambda: topic_facts(topic, searcher))
    notes = request.notes
    if request.sort and not request.field_order and not fitted.sorting:
        names = FieldNames(snapshot.field_names)
        names.resolve(request.sort.attribute)
        notes += tuple(names.notes)
    if snapshot.header.extractor_version < EXTRACTOR_VERSION and (plan.conditions or fitted.answering):
        notes += (_READ_BY_AN_OLDER_RELEASE,)
    if notes or request.field_order:
        notes = tuple(dict.fromkeys(fitted.plan.notes + notes))
        return replace(fitted, plan=replace(fitted.plan, sort=request.sort or fitted.plan.sort, notes=notes))
    return fitted


def _hits(snapshot: Snapshot, ranker: Ranker, request: Request) -> list[Hit]:
    hits: list[Hit] = []
    start, stop, lowest = request.offset, request.offset + request.k, inf
    for handles, candidates, scored, order in rounds(ranker, stop, request.group_by):
        if not len(order):
            continue
        # Scores follow the order, even where a round or a field has set it.
        scores = scored.scores.copy()
        scores[order] = np.minimum.accumulate(np.minimum(scores.take(order), lowest))
        page, lowest = order[max(start, 0) : stop], scores[order[-1]]
        start, stop = start - len(order), stop - len(order)
        if len(page):
            records = _records(ranker, handles.take(page))
            scored = scored._replace(scores=scores)
            hits += explain(page, records, ranker.fitted, ranker.topic, candidates, scored, snapshot.labels)
    if request.field_order:
        for hit in hits:
            hit.sorted_by = request.field_order.quantity(hit, snapshot.header.settings)
    return hits


def _records(ranker: Ranker, handles: Array) -> list[Record]:
    if not ranker.passages:
        return ranker.searcher.records(handles)
    documents, positions = np.unique(handles, return_inverse=True)  # a long text is read once for all its hits
    records = ranker.searcher.records(documents)
    return [records[position] for position in positions.tolist()]


def _counts(snapshot: Snapshot, ranker: Ranker, request: Request) -> tuple[int, dict[str, dict[Any, int]]]:
    """The total and the facets. Both count what a hit is: a document, a passage or a group."""
    searcher, group_by = ranker.searcher, request.group_by
    matches = ranker.matches(on_topic=True) if request.facets or request.on_topic else np.empty(0, np.int64)
    groups = groups_of(searcher, group_by, matches) if group_by else None
    facets = {name: facet(searcher, own, matches, groups, snapshot.spellings) for name, own in request.facets.items()}
    if not group_by:
        return ranker.count(), facets
    if groups is None or not request.on_topic:
        groups = groups_of(searcher, group_by, ranker.matches(on_topic=False))
    return int(np.count_nonzero(np.bincount(groups))), facets


def topic_facts(topic: Topic, searcher: Searcher) -> Array:
    """The facts of the documents nearest the topic."""
    found = topic.nearest if len(topic.nearest.handles) else searcher.best(EVERYTHING, topic.fusion, 5 * SURVEY_SIZE)
    on_topic = found.relevance * topic.fusion.dense_weight + topic.fusion.bias >= topic.threshold
    return searcher.candidates(np.sort(found.handles[on_topic] if on_topic.any() else found.handles)).facts
