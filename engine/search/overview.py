"""For the search page: how many documents a query's topic has, and what values they state."""

from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import Filter, all_of, any_of
from numseek.engine.backends.protocol import OutdatedError, Snapshot
from numseek.engine.conditions.criterion import Level
from numseek.engine.conditions.planner import fit
from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.respelling import respelled
from numseek.engine.ranking.topic import survey
from numseek.engine.search.counting import groups_of
from numseek.engine.search.distribution import Distribution, distribution, on_topic
from numseek.engine.search.field_names import FieldNames
from numseek.engine.search.run import topic_facts
from numseek.engine.search.where import Where, where_filter


class Overview(NamedTuple):
    """Of the `documents` on the topic, `stating` have a number for every group of conditions, met or not."""

    documents: int
    stating: int
    distributions: list[Distribution | None]


def overview(index: Index, plan: Plan, where: Where | None = None, group_by: str | None = None) -> Overview:
    """The topic is that of `Index.search` for the same plan. With `group_by`, the two counts are of groups."""
    snapshot = index._backend.snapshot()
    if snapshot is None or not snapshot.size:
        return Overview(0, 0, [None] * len(plan.conditions))
    try:
        return _overview(index, snapshot, plan, where, group_by)
    except OutdatedError:
        return _overview(index, snapshot, plan, where, group_by)


def _overview(index: Index, snapshot: Snapshot, plan: Plan, where: Where | None, group_by: str | None) -> Overview:
    header = index._header(snapshot.header)
    plan, _ = asked = respelled(plan, snapshot, header.settings)
    (wording,) = index._wordings([asked], header, whole_query=False)
    searcher = snapshot.searcher(wording.text)
    topic = survey(plan, wording, snapshot, searcher)
    criteria = fit(plan, index._catalog_of(snapshot, header.settings), lambda: topic_facts(topic, searcher)).criteria
    scope = where_filter(where, FieldNames(snapshot.field_names).resolve)
    stated = (any_of(*(criteria[at].at_least(Level.MISSED) for at in group)) for group in plan.groups)

    def count(filter_: Filter) -> int:
        handles = on_topic(filter_, topic, searcher)
        return len(np.unique(groups_of(searcher, group_by, handles)) if group_by else handles)

    return Overview(
        documents=count(scope),
        stating=count(all_of(scope, *stated)),
        distributions=[distribution(criterion, scope, topic, searcher) for criterion in criteria],
    )
