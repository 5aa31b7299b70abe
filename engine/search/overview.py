"""For the search page: how many documents a query's topic has, and what values they state."""

from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import Filter, all_of, any_of
from numseek.engine.conditions.criterion import Level
from numseek.engine.query.plan import Plan
from numseek.engine.search.counting import groups_of
from numseek.engine.search.distribution import Distribution, distribution
from numseek.engine.search.request import Request
from numseek.engine.search.run import Search, Source


class Overview(NamedTuple):
    """Of the `documents` on the topic, `stating` have a number for every group of conditions, met or not."""

    documents: int
    stating: int
    distributions: list[Distribution | None]


def overview_of(source: Source, plan: Plan, request: Request) -> Overview:
    """The topic is that of a search for the same plan. With `group_by`, the two counts are of groups."""
    pager = Search(source, plan, request).pager()
    searcher, criteria, groups = pager.searcher, pager.fitted.criteria, pager.fitted.plan.groups
    scope = all_of(request.where, pager.topic.filter)
    stated = (any_of(*(criteria[at].at_least(Level.MISSED) for at in group)) for group in groups)

    def count(filter_: Filter) -> int:
        if not request.group_by:
            return searcher.counts([filter_])[0]
        return len(np.unique(groups_of(searcher, request.group_by, searcher.every(filter_))))

    distributions = [distribution(criterion, scope, searcher) for criterion in criteria]
    return Overview(count(scope), count(all_of(scope, *stated)), distributions)
