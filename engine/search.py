"""One search, from a plan to explained hits, on any back end."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter
from numseek.engine.backends.protocol import Array, OutdatedError, Searcher, Snapshot
from numseek.engine.planning.catalog import Catalog
from numseek.engine.planning.planner import FittedPlan, fit
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.explanation import explain
from numseek.engine.ranking.gathering import Gatherer
from numseek.engine.ranking.nekg_only import graded_scores
from numseek.engine.ranking.scoring import score
from numseek.engine.ranking.topic import SURVEY_SIZE, Topic, survey
from numseek.engine.ranking.wording import Wording
from numseek.engine.results import Results
from numseek.indexer.extraction import EXTRACTOR_VERSION
from numseek.indexer.limits import MAX_DEPTH

Mode = Literal["full", "intervals", "nekg", "text", "dense"]

_NEKG_ONLY_TEXT_WEIGHT = 0.3
_READ_BY_AN_OLDER_RELEASE = (
    "An older numseek read this index, and kept less of what each number means. `numseek reread` would improve the "
    "verdicts, and embeds nothing."
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """Everything about a search but its query."""

    k: int
    offset: int
    strict: bool
    where: Filter
    mode: Mode


def search(snapshot: Snapshot, catalog: Catalog, plan: Plan, wording: Wording, request: Request) -> Results:
    """Gather candidates, score them, and explain the page that was asked for."""
    try:
        return _search(snapshot, catalog, plan, wording, request)
    except OutdatedError:
        return _search(snapshot, catalog, plan, wording, request)


def _search(snapshot: Snapshot, catalog: Catalog, plan: Plan, wording: Wording, request: Request) -> Results:
    searcher = snapshot.searcher(wording.text)
    topic = survey(plan, wording, snapshot, searcher)
    fitted = fit(plan, catalog, lambda: topic_facts(topic, searcher))
    if snapshot.header.extractor_version < EXTRACTOR_VERSION and (plan.conditions or fitted.answering):
        fitted = replace(fitted, plan=replace(fitted.plan, notes=(*fitted.plan.notes, _READ_BY_AN_OLDER_RELEASE)))
    gatherer = Gatherer(fitted, topic, searcher, request.where, graded=request.mode == "full")
    depth = request.offset + request.k
    by_verdict = request.mode in ("full", "intervals")
    if by_verdict:
        handles, has_names = gatherer.gather(depth, strict=request.strict)
    else:
        limit = MAX_DEPTH if request.mode == "nekg" else depth
        scope = gatherer.satisfying() if request.strict else request.where
        handles = np.sort(searcher.best(scope, topic.fusion, limit).handles)
        has_names = np.ones(len(handles), bool)
    total = searcher.count(gatherer.satisfying())
    if not len(handles):
        return Results(hits=(), plan=fitted.plan, total=total, strategies=searcher.strategies())

    candidates = searcher.candidates(handles)
    scored = score(fitted, topic, candidates, has_names, searcher.number_vectors if request.mode == "full" else None)
    if not by_verdict:
        # The verdicts are still reported, but play no part in the order.
        plain = score(FittedPlan(Plan(), [], [], None), topic, candidates, has_names, None)
        if request.mode == "nekg" and fitted.groups:
            numeric = graded_scores(fitted, scored.evidence, len(handles), searcher.number_vectors)
            plain = replace(plain, scores=numeric + _NEKG_ONLY_TEXT_WEIGHT * plain.scores, numeric=numeric)
        scored = replace(scored, scores=plain.scores, passages=plain.passages, numeric=plain.numeric)
    page = np.lexsort((candidates.id_keys, -scored.scores))[request.offset : depth]
    hits = explain(page, searcher.records(handles[page]), fitted, topic.fusion, candidates, scored, snapshot.labels)
    return Results(hits=hits, plan=fitted.plan, total=total, strategies=searcher.strategies())


def topic_facts(topic: Topic, searcher: Searcher) -> Array:
    """The facts of the documents nearest the topic."""
    found = topic.nearest if len(topic.nearest.handles) else searcher.best(EVERYTHING, topic.fusion, 5 * SURVEY_SIZE)
    on_topic = found.relevance * topic.fusion.dense_weight + topic.fusion.bias >= topic.threshold
    return searcher.candidates(np.sort(found.handles[on_topic] if on_topic.any() else found.handles)).facts
