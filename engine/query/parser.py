"""Reads a query into a plan."""

import math
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from numseek.engine.query import dates, worded
from numseek.engine.query.clauses import read_clauses
from numseek.engine.query.leaning import LOW_PRICES, cheap_word
from numseek.engine.query.line_items import with_whole_lines
from numseek.engine.query.model_years import leading_year, names_a_vehicle, with_year
from numseek.engine.query.negation import read_negations
from numseek.engine.query.packs import read_packs
from numseek.engine.query.pairs import are_alternatives
from numseek.engine.query.plan import Condition, Plan, around
from numseek.engine.query.sorting import counts_results, read_order
from numseek.engine.query.synonyms import with_synonyms
from numseek.engine.query.topic import left_out, topic_of
from numseek.engine.query.vocabulary import FUNCTION_WORDS, OTHER_SIDE, PARTS, SIDE
from numseek.engine.query.words import Clause, Words
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.operators import NEGATED, Sense, sense_for
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

# It opens with the digit, which lets the search skip ahead.
_HUGE = deferred(r"\d(?:(?<![\w.]\d)\d*+(?:\.\d++)?[eE]\+?\d{2,}+\b|\d{80,}+)")
# The scanner reads nothing larger.
_LARGEST = 1e80
# 15% of a year's number would be three centuries.
_YEARS_AROUND = 5.0
_KIND = attrgetter("kind")


class Parsed(NamedTuple):
    """A plan, and for each of its conditions the names of the rules that read it."""

    plan: Plan
    rules: list[tuple[str, ...]]


def parse(query: str, settings: Settings = DEFAULT_SETTINGS) -> Plan:
    """Read a query's topic, exclusions, numeric conditions and sort order. It needs no model and no index.

    Whatever cannot be read as a condition stays in the topic, and is searched as text.

    Raises:
        NumseekError: If the query is empty, too long or not a string.
    """
    return _parsed(query, settings, negations=True, is_traced=False)[0]


def parse_with_rules(query: str, settings: Settings = DEFAULT_SETTINGS, *, negations: bool = True) -> Parsed:
    """As `parse`, and says which rules fired. Without `negations`, they stay in the topic."""
    return Parsed(*_parsed(query, settings, negations=negations, is_traced=True))


def _parsed(query: str, settings: Settings, *, negations: bool, is_traced: bool) -> tuple[Plan, list[tuple[str, ...]]]:
    _check(query, settings)
    reading = Reading(query, settings, query=True)
    mentions, notes = _values(reading)
    words = Words(reading, mentions)
    clauses = read_clauses(words, is_traced)
    taken: set[int] = set()
    kept: list[int] = []
    for clause in clauses:
        taken.update(range(clause.first, clause.last), clause.apart)
        kept += clause.kept
    if order := read_order(words, taken):
        taken.update(order.positions)
    excluded: list[str] = []
    for negation in read_negations(words, taken) if negations else ():
        taken.update(negation.positions)
        excluded += negation.phrases
    topic, conditions, fired = query, [], []
    if taken:
        gone = left_out(words, taken.difference(kept))
        topic = topic_of(words, gone, query) or _part_sought(clauses)
        for condition, rules in _conditions(words, clauses, gone - taken):
            conditions.append(condition)
            fired.append(rules)
    plan = Plan(
        topic=topic,
        conditions=conditions,
        sort=order.sort if order else None,
        query=query,
        notes=notes + _contradictions(conditions),
        excluded=list(dict.fromkeys(excluded)),
        leaning=LOW_PRICES if not order and cheap_word(topic) else None,
    )
    if (year := leading_year(plan)) and names_a_vehicle(topic):
        plan, fired = with_year(plan, year), [("model year",), *fired]
    return with_synonyms(with_whole_lines(plan), settings), fired


def _check(query: object, settings: object) -> None:
    if not isinstance(query, str):
        raise NumseekError(f"a query must be a string, not {type(query).__name__}")
    if not isinstance(settings, Settings):
        raise NumseekError(f"settings must be a numseek.Settings, not {type(settings).__name__}")
    if not query.strip():
        raise NumseekError("the query is empty; give some words or a condition, such as 'tent under 2 kg'")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise NumseekError(f"the query has {len(query):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}")


def _values(reading: Reading) -> tuple[list[Mention], list[str]]:
    """The query's values, and a note if a number in it is too large to compare."""
    text, mentions = reading.written, scan(reading)
    if "count" in map(_KIND, mentions):
        read_packs(reading, mentions)
    periods = list(dates.periods(reading, mentions))
    for period in periods:
        period.after = reading.after(0, period.end)
        period.first = reading.after(0, period.start + 1) - 1
    periods += worded.values(reading)
    huge = [found for found in _HUGE.finditer(text) if float(found[0]) >= _LARGEST]
    if huge or periods:
        covered = {at for found in huge for at in range(*found.span())}
        covered.update(at for period in periods for at in range(period.start, period.end))
        mentions = [mention for mention in mentions if covered.isdisjoint(range(mention.start, mention.end))]
    values = [each for each in mentions if each.kind != "count" or not counts_results(text[each.start : each.end])]
    notes = [f"{huge[0][0][:20]} is too large to compare, so it is searched as text."] if huge else []
    return values + periods, notes


def _part_sought(clauses: list[Clause]) -> str:
    """With no other words, "32GB RAM" asks for RAM."""
    named = {clause.attribute for clause in clauses if clause.attribute}
    return named.pop() if len(named) == 1 and named <= PARTS else ""


def _conditions(words: Words, clauses: list[Clause], dangling: set[int]) -> Iterator[tuple[Condition, tuple[str, ...]]]:
    # In "1, 2 or 3 bedrooms", the commas are "or" too.
    joined = [False] * (len(clauses) + 1)
    for at in reversed(range(1, len(clauses))):
        left, right = clauses[at - 1], clauses[at]
        in_list = joined[at + 1] and words.source(left.last, right.first) == "," and left.value.unit == right.value.unit
        joined[at] = in_list or are_alternatives(words, left, right)
    group = -1
    for at, clause in enumerate(clauses):
        start, end = _span(words, clause, dangling)
        for position, mention in enumerate(clause.mentions):
            group += not (joined[at] and position == 0)
            attribute = _attribute(clause, mention)
            rules = tuple(dict.fromkeys((mention.rule, *clause.rules)))
            for interval in _intervals(clause, mention, words.reading.settings):
                yield (
                    Condition(**interval, unit=mention.unit, attribute=attribute, start=start, end=end, group=group),
                    rules,
                )


def _span(words: Words, clause: Clause, dangling: set[int]) -> tuple[int, int]:
    """Where a condition lies in the query. It holds each telling word that left the topic for its sake."""
    first, last = clause.first, clause.last - 1
    if clause.apart:
        first, last = min(first, *clause.apart), max(last, *clause.apart)
    at = first - 1
    while at in dangling:
        first = at if words[at].isalpha() and words[at] not in FUNCTION_WORDS else first
        at -= 1
    return words.reading.plain.span(words.spans[first][0], words.spans[last][1])


def _attribute(clause: Clause, mention: Mention) -> str | None:
    """Where one phrase has several values, as "140/90" and '24"W x 36"L' do, each has its own attribute."""
    if len(clause.mentions) > 1:
        if mention.kind != "length" or mention.attribute:
            return mention.attribute
        alike = (other for other in clause.mentions if (other.low, other.unit) == (mention.low, mention.unit))
        is_repeated = next(alike) is not mention and clause.sense in (None, "equal")
        return OTHER_SIDE if is_repeated else None if mention.unit else SIDE
    return clause.attribute or mention.attribute


def _sense(clause: Clause) -> Sense | None:
    sense = clause.sense
    if clause.operator and clause.operator.sense == sense:
        sense = sense_for(clause.operator, clause.value)
    return NEGATED[sense or "equal"] if clause.negated else sense


def _intervals(clause: Clause, mention: Mention, settings: Settings) -> list[dict[str, Any]]:
    """The operator and ends of a value's condition. "Not between" makes two alternatives."""
    low, high = sorted((mention.low or 0.0, mention.high or 0.0))
    sense = _sense(clause)
    if clause.sense == "around" and low == high:
        reach = _YEARS_AROUND if clause.is_date and clause.reach is None else clause.reach
        target = low
        low, high = around(target, settings.around) if reach is None else (target - reach, target + reach)
        if sense == "around" and math.isfinite(high - low):
            return [{"op": "around", "low": low, "high": high, "target": target}]
    # "Before the 1990s" is before they began, while "under $500-600" is under the larger.
    is_period = mention.rule == "period"
    inclusive = settings.inclusive
    match sense:
        case "less":
            return [{"op": "less", "high": low if is_period else high, "high_inclusive": inclusive}]
        case "at_most":
            return [{"op": "less", "high": high, "high_inclusive": True}]
        case "more":
            return [
                {
                    "op": "more",
                    "low": high if is_period and mention.kind != "count" else low,
                    "low_inclusive": inclusive,
                }
            ]
        case "at_least":
            return [{"op": "more", "low": low, "low_inclusive": True}]
        case "unequal":
            return [{"op": "less", "high": low}, {"op": "more", "low": high}]
    return [{"op": "equal" if low == high else "between", "low": low, "high": high}]


def _contradictions(conditions: list[Condition]) -> list[str]:
    """A note where neighbouring conditions must both hold, and no one value can meet them."""
    for left, right in pairwise(conditions):
        if left.group != right.group and (left.unit, left.attribute) == (right.unit, right.attribute):
            less, more = (left, right) if left.op == "less" else (right, left)
            if (less.op, more.op) == ("less", "more") and (less.target or 0.0) < (more.target or 0.0):
                return [f'No one value is both {left} and {right}. Join them with "or" to accept either.']
    return []
