"""Reads the year before a model: "2020 jeep wrangler"."""

import re
from dataclasses import replace

from numseek.engine.query.periods import today
from numseek.engine.query.phrases import listed, without
from numseek.engine.query.plan import Condition, Plan
from numseek.engine.query.vocabulary import FUNCTION_WORDS, singular
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.terms import WORD

_YEAR = deferred(r"(?:19|20)(?<!\S..)\d\d(?= +[^\W\d])")  # digits first, so that the search skips ahead
_YEARS_AHEAD = 2
_MOST_WORDS = 8


def leading_year(plan: Plan) -> re.Match[str] | None:
    """The year that opens a plan's topic, if it may be the date of the thing that follows."""
    found = _YEAR.search(plan.topic)
    if not found or int(found[0]) > today().year + _YEARS_AHEAD or len(plan.topic.split()) > _MOST_WORDS:
        return None
    before, after = plan.topic[: found.start()].lower().split(), plan.topic[found.end() :].lower().split()
    opens = all(word in listed("conditions of sale") or word in listed("cheap") for word in before)
    is_dated = any(condition.attribute == "year" for condition in plan.conditions)
    is_event = not listed("not vehicles").isdisjoint(WORD.findall((plan.query or plan.topic).lower()))
    return found if opens and after[0] not in FUNCTION_WORDS and not (is_dated or is_event) else None


def names_a_vehicle(topic: str) -> bool:
    """Vehicles go by their model years, so for them no index need be asked."""
    return any(
        word in listed("vehicles") or singular(word) in listed("vehicles") for word in WORD.findall(topic.lower())
    )


def with_year(plan: Plan, year: re.Match[str]) -> Plan:
    """The plan with the year of its topic as its first condition."""
    start = plan.query.find(year[0])
    start, end = (start, start + len(year[0])) if start >= 0 else (0, 0)
    condition = Condition(op="equal", target=int(year[0]), attribute="year", start=start, end=end)
    return replace(plan, topic=without(plan.topic, year.span()), conditions=(condition, *plan.conditions))


def model_year(plan: Plan) -> Condition | None:
    """The condition that `with_year` made, if the plan has one."""
    first = plan.conditions[0] if plan.conditions else None
    is_bare = (
        first and first.attribute == "year" and _YEAR.match(plan.query, first.start) and first.end - first.start == 4
    )
    return first if is_bare and first and first.op == "equal" and first.group is None else None
