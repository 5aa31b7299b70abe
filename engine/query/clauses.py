"""Builds a clause around each value by applying the rules in turn."""

from itertools import pairwise

from numseek.engine.query import (
    attribute_after,
    attribute_before,
    attributes,
    comparisons,
    dates,
    names,
    pairs,
    vocabulary,
)
from numseek.engine.query.vocabulary import singular
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import Settings

_LIMITS = {"max": "at_most", "maximum": "at_most", "min": "at_least", "minimum": "at_least"}
# Above this, a budget is a film's or a city's, and below it a shopper's.
_LARGEST_SHOPPING_BUDGET = 1_000_000


def read_clauses(words: Words, settings: Settings) -> list[Clause]:
    """The clauses of a query that are conditions, in order."""
    read: list[tuple[Clause, bool]] = []
    floor = 0
    for at, mentions in words.values.items():
        if at < floor:
            continue
        clause = Clause(at=at, mentions=mentions, floor=floor, first=at, last=at + 1)
        asks = _read(words, clause, settings)
        read.append((clause, asks))
        if asks:
            floor = clause.last
    wanted = {clause.at for clause, asks in read if asks}
    for (left, _), (right, _) in pairwise(read):
        if pairs.share(words, left, right) and wanted & {left.at, right.at}:
            wanted |= {left.at, right.at}
        elif wanted >= {left.at, right.at}:
            pairs.share_operator(words, left, right)
    return [clause for clause, _ in read if clause.at in wanted]


def _read(words: Words, clause: Clause, settings: Settings) -> bool:
    """Apply each rule in turn. Returns whether the clause is a condition, and not part of a name."""
    dates.settle_year(words, clause)
    _read_margin_before(words, clause, settings)
    comparisons.read_inside(words, clause)
    comparisons.read_before(words, clause)
    comparisons.read_after(words, clause)
    comparisons.read_chain(words, clause)
    _read_margin_after(words, clause, settings)
    comparisons.read_range_words(words, clause)
    comparisons.read_negation(words, clause)
    if clause.value.kind == "year":
        asks_for_date = dates.read_date_words(words, clause)
        return asks_for_date or bool(clause.sense) or (clause.is_range and not names.is_contrast(words, clause))
    attribute_before.read(words, clause)
    _read_operator_beyond_attribute(words, clause)
    attribute_after.read(words, clause)
    _skip_basis(words, clause)
    comparisons.read_after(words, clause)
    comparisons.read_after_thing(words, clause)
    _read_budget(words, clause)
    asks = names.is_condition(words, clause)
    attributes.settle(words, clause, settings)
    return asks


def _skip_basis(words: Words, clause: Clause) -> None:
    """What a value is per, where its unit doesn't say, is no topic: "5 g of sugar per serving", "8% a year"."""
    mark, noun = words[clause.last], words[clause.last + 1]
    is_yearly = clause.value.kind == "percent" and mark in ("a", "per") and noun in ("year", "annum", "month")
    is_base = mark == "per" and clause.last + 1 in words.values  # "per 100 g", "per 100,000 people"
    if is_yearly or is_base or (clause.attribute and mark == "per" and words.is_content(clause.last + 1)):
        clause.last += 2


def _read_operator_beyond_attribute(words: Words, clause: Clause) -> None:
    """As in "over the age of 65", "max price $500", "minimum salary of"."""
    if not clause.attribute:
        return
    limit, _, rest = clause.attribute.partition(" ")
    if limit in _LIMITS and rest and not any(singular(word) in vocabulary.EXTREMES for word in rest.split()):
        clause.attribute = rest
        if clause.sense in (None, "around", "equal") and not clause.is_range:
            clause.sense = "at_most" if _LIMITS[limit] == "at_most" else "at_least"
    elif clause.sense is None and not clause.is_range:
        comparisons.read_before(words, clause)
        if clause.sense:
            comparisons.read_negation(words, clause)
    if clause.attribute in _LIMITS:
        clause.attribute = None


def _read_margin_before(words: Words, clause: Clause, settings: Settings) -> None:
    """As in "within 10% of $500", "within 2 cm of 180 cm"."""
    if words[clause.at - 1] == "within" and words[clause.at + 1] == "of" and clause.at + 2 in words.values:
        margin = clause.value
        centre = words.values[clause.at + 2]
        if margin.kind in ("percent", centre[0].kind) and not clause.is_bare:
            clause.mentions, clause.first, clause.at, clause.last = centre, clause.at - 1, clause.at + 2, clause.at + 3
            _set_reach(clause, margin.high or 0.0, margin.unit, settings)


def _read_margin_after(words: Words, clause: Clause, settings: Settings) -> None:
    """As in "$500 give or take 50"."""
    if clause.operator and clause.operator.phrase == "give or take" and clause.last in words.values:
        margin = words.values[clause.last][0]
        if margin.unit is None or margin.kind in ("percent", clause.value.kind):
            clause.last += 1
            _set_reach(clause, margin.high or 0.0, margin.unit, settings)


def _set_reach(clause: Clause, margin: float, unit: str | None, settings: Settings) -> None:
    if unit == "percent" and clause.value.unit != "percent":
        margin *= clause.number / 100
    elif unit and clause.value.unit:
        margin *= resolve(unit, settings).factor / resolve(clause.value.unit, settings).factor
    clause.sense, clause.reach = "around", abs(margin)


def _read_budget(words: Words, clause: Clause) -> None:
    """A shopper's budget is a ceiling on the price: "my budget is $500", "I have $500 to spend"."""
    if clause.value.kind != "money" and not clause.is_bare:
        return
    lead = {words[clause.first - 1], words[clause.first - 2]}
    if words[clause.last] == "to" and words[clause.last + 1] == "spend":
        clause.last += 2
    elif clause.attribute and clause.attribute.endswith("budget"):
        is_stated = bool(lead & {"with", "whose"}) and clause.sense not in (None, "at_most")
        is_its_own = is_stated or clause.number >= _LARGEST_SHOPPING_BUDGET or "production" in clause.attribute
        if is_its_own and not lead & {"my", "our"}:
            return
    elif words[clause.first - 1] == "afford":
        clause.first -= 1
        while words[clause.first - 1] in ("only", "can", "could", "just") and clause.first > clause.floor:
            clause.first -= 1
    elif clause.attribute not in ("spend", "pay") or not lead & {"i", "we", "to", "wanna"}:
        return
    clause.attribute = None
    if clause.sense is None and not clause.is_range:
        clause.sense = "at_most"
