"""Writes an edited plan back as a query, so that the search box and the URL always say what is being searched."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from numseek.engine.query.plan import Condition, Plan, Sort
from numseek.engine.query.vocabulary import DATED
from numseek.indexer.reading.dates.whens import MILESTONES
from numseek.server.amounts import amount, date_ends, in_words, is_date

# The words that tie a condition to the rest of a query, and are left hanging without it.
_TIE = r"(?:[,;]|\b(?:and|or|but|with|that|which|is|are|has|have|an?|of|for)\b)"
_TIES_BEFORE = re.compile(rf"(?:\s|{_TIE}){{0,12}}$", re.IGNORECASE)
_JOIN_AFTER = re.compile(r"^\s*(?:[,;]|(?:and|or|but)\b)\s*(?:and\b)?", re.IGNORECASE)
_FOR_AMOUNTS = "over", "at least", "under", "at most", "exactly"
_FOR_YEARS = "after", "since", "before", "no later than", "in"


class Phrasing(NamedTuple):
    """`exact` says whether parsing `query` gives the plan again."""

    query: str
    exact: bool


def rephrase(plan: Plan, parse: Callable[[str], Plan]) -> Phrasing:
    """Keep the user's own words where they still say the right thing. The plan's spans tell what was edited."""
    query = ""
    for query in _wordings(plan, parse):
        if query and _meaning(parse(query)) == _meaning(plan):
            return Phrasing(query, True)
    return Phrasing(query, not query)


def condition_words(condition: Condition) -> str:
    """A condition as someone would type it."""
    year = is_date(condition)
    low, high, target = (
        "" if value is None else in_words(amount(value, condition.unit))
        for value in (condition.low, condition.high, condition.target)
    )
    op = condition.op
    if year:
        dates = date_ends(condition)
        low, high, target = dates[0], dates[-1], dates[0]
        op = "equal" if op == "between" and len(dates) == 1 else op
    over, at_least, under, at_most, exactly = _FOR_YEARS if year else _FOR_AMOUNTS
    above = f"{at_least if condition.low_inclusive else over} {low}"
    below = f"{at_most if condition.high_inclusive else under} {high}"
    closed = condition.low_inclusive and condition.high_inclusive
    words = {
        "less": below,
        "more": above,
        "equal": f"{exactly} {target}",
        "around": f"around {target}",
        "between": f"between {low} and {high}" if closed else f"{above} and {below}",
    }[op]
    return f"{condition.attribute} {words}" if condition.attribute and not year else words


def order_words(sort: Sort) -> str:
    """An order as someone would type it."""
    if sort.attribute == "year":
        return "newest first" if sort.descending else "oldest first"
    return f"{'highest' if sort.descending else 'lowest'} {sort.attribute} first"


def _wordings(plan: Plan, parse: Callable[[str], Plan]) -> Iterator[str]:
    order = order_words(plan.sort) if plan.sort else ""
    if plan.query.strip():
        original = parse(plan.query)
        yield (spliced := _spliced(plan, original, ""))
        yield _spliced(plan, original, ",")
        if order and not original.sort:
            yield f"{spliced}, {order}"
    groups = [" or ".join(condition_words(plan.conditions[position]) for position in group) for group in plan.groups]
    excluded = [f"not {phrase}" for phrase in plan.excluded]
    yield ", ".join(filter(None, [plan.topic, *excluded, *groups, order]))


def _spliced(plan: Plan, original: Plan, separator: str) -> str:
    edited = {(condition.start, condition.end): condition for condition in plan.conditions}
    query = plan.query
    for old in sorted(original.conditions, key=lambda condition: -condition.start):
        before, after, new = query[: old.start], query[old.end :], edited.get((old.start, old.end))
        if new is None and (joined := _JOIN_AFTER.match(after)):
            query = f"{before.rstrip()} {after[joined.end() :].lstrip()}"
        elif new is None:
            query = f"{_TIES_BEFORE.sub('', before)} {after.lstrip()}"
        elif new != old:
            lead = f"{_TIES_BEFORE.sub('', before)}{separator} " if separator else before
            query = f"{lead}{_event(query[old.start : old.end]) if is_date(new) else ''}{condition_words(new)}{after}"
    return query.strip(" ,;")


def _event(words: str) -> str:
    """The words that open a date's condition by saying which date is meant, such as "built "."""
    return "".join(f"{word} " for word in takewhile(lambda word: word.lower() in DATED | MILESTONES, words.split()))


def _meaning(plan: Plan) -> object:
    groups = [[replace(plan.conditions[at], start=0, end=0, group=None) for at in group] for group in plan.groups]
    return plan.topic, groups, plan.sort, plan.excluded, plan.leaning
