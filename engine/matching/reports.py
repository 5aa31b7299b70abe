"""What changes for the topic where the index has reports, whose facts account for a query's measure and period."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from numseek.engine.backends.filters import NOTHING, Filter, HasEntry, Judged, all_of, any_of
from numseek.engine.conditions.answers import Deciding
from numseek.engine.conditions.linking.scorer import Scorer
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.subjects import owned_by, subjects_in, with_subjects_as_topic
from numseek.engine.matching.topic import Topic
from numseek.engine.query.plan import Plan
from numseek.indexer import dictionary
from numseek.indexer.reading.dates.keys import periods_asked
from numseek.indexer.reading.line_items import measures_in
from numseek.indexer.settings import Settings
from numseek.indexer.terms import WORD, folded

IS_REPORT = HasEntry((dictionary.REPORT,))
_MOSTLY = 0.5


def as_asked_of_reports(plan: Plan, scope: Scope, settings: Settings) -> Plan:
    """The year of "highest revenue in 2023" is its fact's period, and no condition on whatever date a text has."""
    if scope.share(dictionary.HAS_SUBJECT) and (plan.conditions or plan.sort):
        plan = with_subjects_as_topic(plan, scope, settings)
    years = [one for one in plan.conditions if one.attribute == "year" and one.op != "more" and one.op != "less"]
    if not years or not scope.share(dictionary.REPORT):
        return plan
    if not subjects_in(plan.topic, scope) and (
        scope.share(dictionary.REPORT) < _MOSTLY and not measures_in(plan.query)
    ):
        return plan
    for period in periods_asked(plan.query):
        if own := [
            one for one in years if period.start <= one.start < period.end or one.start <= period.start < one.end
        ]:
            topic = f"{plan.topic} {plan.query[period.start : period.end]}".strip()
            plan = replace(plan, topic=topic, conditions=tuple(one for one in plan.conditions if one not in own))
    return plan


def with_facts(topic: Topic, fitted: FittedPlan) -> Topic:
    """A report need not have a word that its deciding fact accounts for, as "cost of sales" does for "COGS".

    What answers a question is on its topic, and comes first.
    """
    needs = list(topic.needs)
    for scorer in _scorers(fitted):
        sought, deciding = set(WORD.findall(folded(scorer.phrase))), _deciding(scorer)
        for at, need in enumerate(needs):
            if sought.issuperset(WORD.findall(folded(need.word))):
                # With no such fact, a report that has the word may still be near the topic.
                needs[at] = need._replace(filter=any_of(need.filter, deciding), is_dear=True)
    topic = topic.needing(needs)
    if not fitted.reporting or fitted.criteria or fitted.sorting:
        return topic
    excluded = [need.filter for need in needs if need.word in fitted.plan.excluded]
    answering = all_of(owned_by(topic.subjects), *excluded, _deciding(fitted.reporting))
    exact = answering if topic.exact is NOTHING else topic.exact
    return topic._replace(filter=any_of(answering, topic.filter), exact=exact)


def deciding_reports(topic: Topic, scorer: Scorer) -> Filter:
    """The reports of the query's subjects in which some fact is what a scorer seeks."""
    return all_of(owned_by(topic.subjects), _deciding(scorer))


def _deciding(scorer: Scorer) -> Filter:
    return all_of(IS_REPORT, Judged(Deciding(scorer.link), sys.float_info.max))


def _scorers(fitted: FittedPlan) -> Iterator[Scorer]:
    comparisons = [one.comparison for one in fitted.criteria if one.answerable]
    comparisons += [fitted.sorting.comparison] if fitted.sorting else []
    yield from (one.scorer for one in comparisons if one.scorer.reported)
