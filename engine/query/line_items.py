"""Keeps a line of the accounts whole, where only its last words or none were taken for a condition's measure."""

import re
from dataclasses import replace

from numseek.engine.query.plan import Condition, Plan
from numseek.indexer.reading.dates.keys import periods_asked
from numseek.indexer.reading.line_items import Term, terms_in
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.units import resolve

_WORD = deferred(r"[\w&]+")
_VALUE = deferred(r"[\d$€£¥]")
_LINK = deferred(r"(?i)(?:\W|\b(?:expenses?|costs?|charges|spend(?:ing)?|of|was|were|is|are)\b)*")
_SMALLEST_SUM = 1e5  # "inventory software under $500" and "cash register under $200" are for sale


def with_whole_lines(plan: Plan) -> Plan:
    """ "Selling, general and administrative expenses" is one measure, and none of its words is the topic."""
    for at, condition in enumerate(plan.conditions):
        if found := _line_of(plan, condition):
            start, end = found
            written = plan.query[start:end]
            attribute = " ".join(written.lower().split())
            conditions = list(plan.conditions)
            conditions[at] = replace(condition, attribute=attribute, start=min(start, condition.start))
            plan = replace(plan, conditions=tuple(conditions), topic=_without(plan.topic, written))
    return plan


def _line_of(plan: Plan, condition: Condition) -> tuple[int, int] | None:
    """The span of the last item before the value, if nothing but a period or a link lies between."""
    size = abs(condition.target or condition.high or 0.0)
    is_small = not condition.attribute and size < _SMALLEST_SUM
    if condition.unit != "percent" and (is_small or resolve(condition.unit).kind != "money"):
        return None
    text = plan.query
    for period in periods_asked(text[: condition.end]) if plan.topic else ():
        text = f"{text[: period.start]}{' ' * (period.end - period.start)}{text[period.end :]}"
    value = _VALUE.search(text, condition.start, condition.end)
    floor = max((other.end for other in plan.conditions if other.end <= condition.start), default=0)
    terms = [
        term for term in terms_in(text[: value.start() if value else 0]) if term.is_measure and term.start >= floor
    ]
    if not terms or (link := _LINK.match(text, terms[-1].end)) is None or link.end() < condition.start:
        return None
    last: Term = terms[-1]
    end = last.end + len(text[last.end : link.end()].rstrip()) * _is_noun(text[last.end : link.end()])
    taken = set(_WORD.findall(condition.attribute or ""))
    is_wider = taken < set(_WORD.findall(text[last.start : end].lower())) and (
        len(last.stems) > 1 or not (taken or last.is_loose)
    )
    return (last.start, end) if is_wider else None


def _is_noun(link: str) -> bool:
    return link.strip().lower() in ("expense", "expenses", "cost", "costs", "charges", "spend", "spending")


def _without(topic: str, measure: str) -> str:
    """The topic without as much of the measure's start as it has, and without what only led to that."""
    ends = [found.end() for found in _WORD.finditer(measure)]
    for end in reversed(ends):
        lead = r"(?:\b(?:with|having|whose|had|has)\s+(?:an?\s+|the\s+)?)?"
        if found := re.search(rf"{lead}(?<![\w&]){re.escape(measure[:end])}(?![\w&]),?", topic):
            return " ".join(f"{topic[: found.start()]} {topic[found.end() :]}".split())
    return topic
