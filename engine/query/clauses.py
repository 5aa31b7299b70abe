"""Builds a clause around each value by applying the rules in turn."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from operator import attrgetter

from numseek.engine.query import comparisons, dates, implied, labels, names, pairs, vocabulary, worded
from numseek.engine.query.comparisons import LIMITS
from numseek.engine.query.vocabulary import AUXILIARIES, NEGATORS, RELATIVES, query_class, singular
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.facts.binding import bind
from numseek.indexer.reading.quantities.rates import KINDS_WITH_A_BASIS, basis_at
from numseek.indexer.reading.quantity import Mention

Rules = Mapping[str, Callable[[Words, Clause], object]]

_state = attrgetter("first", "last", "sense", "negated", "attribute", "value.kind")
# Above this, a budget is a film's or a city's, and below it a shopper's.
_LARGEST_SHOPPING_BUDGET = 1_000_000
_YEARLY = ("year", "annum", "month")


def read_clauses(words: Words, is_traced: bool) -> list[Clause]:
    """The clauses of a query that are conditions, in order."""
    if not (clauses := _with_operators(words, is_traced)):
        return []
    _bind(words, clauses)
    wanted: set[int] = set()
    floor = 0
    for clause in clauses:
        clause.floor, clause.first = floor, min(max(clause.first, floor), clause.at)
        if clause.at >= floor and _asks(words, clause):
            wanted.add(clause.at)
            floor = clause.last
    for left, right in pairwise([clause for clause in clauses if clause.at >= clause.floor]):
        if pairs.share(words, left, right) and wanted & {left.at, right.at}:
            wanted |= {left.at, right.at}
        elif wanted >= {left.at, right.at}:
            pairs.share_operator(words, left, right)
    return [clause for clause in clauses if clause.at in wanted]


def _with_operators(words: Words, is_traced: bool) -> list[Clause]:
    clauses = []
    floor = 0
    for at, mentions in words.values_at.items():
        clause = Clause(at=at, mentions=mentions, floor=floor, first=at, last=at + 1, is_traced=is_traced)
        is_basis = words[at - 1] == "per" and mentions[0].kind in ("mass", "volume")  # "cheapest per 100 g"
        if at >= floor and not is_basis and not names.names_a_group(words, clause):
            _apply(_OPERATOR_RULES, words, clause)
            clauses.append(clause)
            floor = clause.last if clause.sense else floor
    return clauses


def _bind(words: Words, clauses: list[Clause]) -> None:
    """Runs the binder of documents over the query."""
    operators: set[int] = set()
    bound: list[Mention] = []
    for clause in clauses:
        clause.bound = list(map(Mention.copy, clause.mentions))
        bound += clause.bound
        operators.update(*words.tokens[_lead_start(words, clause) : clause.at])
        operators.update(*words.tokens[clause.at + 1 : clause.last])
    bind(words.reading, bound, operators)
    for clause in clauses:
        clause.named = words.holding([token for mention in clause.bound for token in mention.named_at])


def _lead_start(words: Words, clause: Clause) -> int:
    """Where an operator starts, counting words such as "that should not" before it."""
    first = at = clause.first
    while at > clause.floor and (words[at - 1] in AUXILIARIES or words[at - 1] in NEGATORS):
        at -= 1
        first = at if words[at] in NEGATORS else first
    return at - 1 if clause.floor < at < clause.first and words[at - 1] in RELATIVES else first


def _asks(words: Words, clause: Clause) -> bool:
    """Finishes a clause. Returns whether it is a condition, and not part of a name."""
    if clause.is_date:
        if names.names_a_style(words, clause):
            return False
        asks_for_date = dates.read_date_words(words, clause)
        return asks_for_date or bool(clause.sense) or (clause.is_range and not names.is_contrast(words, clause))
    _apply(_ATTRIBUTE_RULES, words, clause)
    asks = names.is_condition(words, clause)
    _apply(_CLOSING_RULES, words, clause)
    return asks


def _apply(rules: Rules, words: Words, clause: Clause) -> None:
    """Applies each rule in turn, and notes those that changed the clause."""
    if not clause.is_traced:
        for rule in rules.values():
            rule(words, clause)
        return
    before = _state(clause)
    for name, rule in rules.items():
        rule(words, clause)
        if before != (before := _state(clause)):
            clause.rules.append(name)


def _read_basis(words: Words, clause: Clause) -> None:
    """What a value is per, where that stands apart, is no topic: "5 g of sugar per serving", "8% a year"."""
    mark, value = words[clause.last], clause.value
    if value.kind in KINDS_WITH_A_BASIS and value.unit and " / " not in value.unit:
        if mark == "per" and (basis := basis_at(words.reading, words.tokens[clause.last].start)):
            value.unit, clause.last = f"{value.unit} / {basis[0]}", words.holding([basis[1] - 1])[0] + 1
            return
        if value.kind == "money" and mark in ("each", "apiece"):
            value.unit, clause.last = f"{value.unit} / item", clause.last + 1
            return
    is_yearly = value.kind == "percent" and mark in ("a", "per") and words[clause.last + 1] in _YEARLY
    is_base = mark == "per" and clause.last + 1 in words.values_at  # "per 100 g", "per 100,000 people"
    if is_yearly or is_base or (clause.attribute and mark == "per" and words.is_content(clause.last + 1)):
        clause.last += 2


def _read_operator_beyond_attribute(words: Words, clause: Clause) -> None:
    """As in "over the age of 65", "max price $500", "minimum salary of"."""
    if not clause.attribute:
        return
    limit, _, rest = clause.attribute.partition(" ")
    if limit in LIMITS and rest and not any(singular(word) in vocabulary.EXTREMES for word in rest.split()):
        clause.attribute = rest
        if clause.sense in (None, "around", "equal") and not clause.is_range:
            clause.sense = LIMITS[limit]
    elif clause.sense is None and not clause.is_range:
        comparisons.read_before(words, clause)
        if clause.sense:
            comparisons.read_negation(words, clause)
    if clause.attribute in LIMITS:
        clause.attribute = None


def _read_margin_before(words: Words, clause: Clause) -> None:
    """As in "within 10% of $500", "within 2 cm of 180 cm"."""
    if words[clause.at - 1] == "within" and words[clause.at + 1] == "of" and clause.at + 2 in words.values_at:
        margin = clause.value
        centre = words.values_at[clause.at + 2]
        if margin.kind in ("percent", centre[0].kind) and not clause.is_bare:
            clause.mentions, clause.first, clause.at, clause.last = centre, clause.at - 1, clause.at + 2, clause.at + 3
            clause.value = centre[0]
            _set_reach(words, clause, margin.high or 0.0, margin.unit)


def _read_margin_after(words: Words, clause: Clause) -> None:
    """As in "$500 give or take 50"."""
    if clause.operator and clause.operator.phrase == "give or take" and clause.last in words.values_at:
        margin = words.values_at[clause.last][0]
        if margin.unit is None or margin.kind in ("percent", clause.value.kind):
            clause.last += 1
            _set_reach(words, clause, margin.high or 0.0, margin.unit)


def _set_reach(words: Words, clause: Clause, margin: float, unit: str | None) -> None:
    if unit == "percent" and clause.value.unit != "percent":
        margin *= clause.number / 100
    elif unit and clause.value.unit:
        margin *= words.reading.resolve(unit).factor / words.reading.resolve(clause.value.unit).factor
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
        while words[clause.first - 1] in query_class("before_afford") and clause.first > clause.floor:
            clause.first -= 1
    elif clause.attribute not in ("spend", "pay") or not lead & query_class("spenders"):
        return
    clause.attribute = None
    if clause.sense is None and not clause.is_range:
        clause.sense = "at_most"


_OPERATOR_RULES: Rules = {
    "year or amount": dates.settle_year,
    "margin before": _read_margin_before,
    "sign or digits": worded.read_sense,
    "operator inside": comparisons.read_inside,
    "operator before": comparisons.read_before,
    "operator after": comparisons.read_after,
    "chain of signs": comparisons.read_chain,
    "margin after": _read_margin_after,
    "range words": comparisons.read_range_words,
    "negation": comparisons.read_negation,
}
_ATTRIBUTE_RULES: Rules = {
    "attribute before": labels.take_before,
    "operator before attribute": _read_operator_beyond_attribute,
    "attribute after": labels.take_after,
    "basis": _read_basis,
    "operator after attribute": comparisons.read_after,
    "operator after thing": comparisons.read_after_thing,
    "budget": _read_budget,
}
_CLOSING_RULES: Rules = {
    "comparative": implied.read_comparative,
    "modifiers": implied.read_modifiers,
    "unit before": implied.read_unit_before,
    "age": implied.read_age,
    "value in words": worded.settle,
}
