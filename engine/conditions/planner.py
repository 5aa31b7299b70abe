"""Turns a plan's conditions and sort into criteria for one index, finding any unit that the query left out."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from numseek.engine.backends.filters import Standing
from numseek.engine.backends.gauge import Gauge, Line
from numseek.engine.backends.link import Link
from numseek.engine.backends.protocol import Array
from numseek.engine.conditions.bases import is_ratio, split_attribute, split_unit
from numseek.engine.conditions.catalog import Catalog, side_of
from numseek.engine.conditions.comparison import Comparison, Need
from numseek.engine.conditions.conversion import Side, pay_period
from numseek.engine.conditions.criterion import Criterion
from numseek.engine.conditions.linking.ask import Ask, ask_of_condition, ask_of_question, ask_of_sort, without_time
from numseek.engine.conditions.linking.labels import is_usual
from numseek.engine.conditions.linking.periods import is_pay
from numseek.engine.conditions.linking.scorer import Scorer
from numseek.engine.conditions.linking.sought import (
    LACKS_LIGHT,
    Sought,
    sought_by_condition,
    sought_by_sort,
    sought_in,
    unnamed,
    words_sought,
)
from numseek.engine.conditions.reader.review import Finding
from numseek.engine.query.plan import Condition, Plan, Sort
from numseek.engine.query.question import read_question
from numseek.engine.query.vocabulary import OTHER_SIDE, SIDE
from numseek.indexer.profile.nouns import known_things, noun_key, sorts_of
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.units import Unit, resolve
from numseek.indexer.reading.quantity import DATE_KINDS
from numseek.indexer.records.names import listed

_NEGLIGIBLE = 0.02
_FAR_BELOW = 10
_PRICES_FIRST = 2.0  # a bare number after a product's name is nearly always its price


@dataclass(frozen=True)
class Sorting:
    """A sort fitted to an index. Keys are in `unit`, and negated for a descending sort."""

    sort: Sort
    unit: Unit
    comparison: Comparison

    @property
    def link(self) -> Link:
        return self.comparison.link

    @property
    def gauge(self) -> Gauge:
        """`keys`, for a script."""
        comparison, sign = self.comparison, -1 if self.sort.descending else 1
        rules = [Line(sign * way.scale, sign * way.shift) for way, _ in comparison.routes]
        return Gauge(comparison.first_routes, comparison.edges, rules)

    def keys(self, facts: Standing) -> Array:
        """Each deciding fact's place, least first. A range counts by its better end."""
        comparison = self.comparison
        ways = np.array([route.conversion[1:3] for route in comparison.routes])
        scales, shifts = ways.T.take(comparison.routes_of(facts.label, facts.first), axis=1)
        with np.errstate(over="ignore"):
            keys = -(facts.last * scales + shifts) if self.sort.descending else facts.first * scales + shifts
        return np.where(facts.decides, keys, math.inf)


@dataclass(frozen=True)
class FittedPlan:
    """`groups` leaves out any group that no document can answer, which must not upset the order of the rest.

    If the query is a question, `answering` gives the scorer for facts with some labels, and `reporting` is
    that for the facts of reports.
    """

    plan: Plan
    criteria: list[Criterion]
    groups: list[tuple[int, ...]]
    sorting: Sorting | None
    answering: Callable[[Array], Scorer] | None = None
    reporting: Scorer | None = None
    answers_read: tuple[Finding, ...] = ()

    @property
    def satisfiable(self) -> bool:
        """Whether every group can be answered."""
        return len(self.groups) == len(self.plan.groups)


def fit(plan: Plan, catalog: Catalog, topic_facts: Callable[[], Array], named: Sequence[str] = ()) -> FittedPlan:
    """`topic_facts` gives the facts of the documents nearest the topic, and is called only if a unit is in doubt.

    `named` has the query's names of subjects, which documents account for and their facts need not.
    """
    notes = list(plan.notes)
    criteria = []
    for condition in plan.conditions:
        need = _need_of(condition, plan, catalog, topic_facts)
        unit, ask = _whole_unit(need, catalog) if need.basis else need.side.unit, need.ask
        is_measured = ask.attribute or ask.by_topic or unit.kind in ("money", "count")
        if catalog.reports and is_measured and unit.kind != "year":
            noun = (unit.numerator or "").replace("_", " ") if unit.kind == "count" else ""
            need = need._replace(ask=_seeking(ask, sought_by_condition(plan, condition, named, noun), named))
        criteria.append(Criterion(condition, unit, catalog.compare(need)))
        if not criteria[-1].answerable:
            notes.append(_unanswerable(condition, unit, catalog, topic_facts))
        elif condition.unit is None and unit.kind not in ("count", "year") and (unit.name or unit.kind == "money"):
            notes.append(
                f'"{condition}" has no unit, and was taken as {"money" if unit.kind == "money" else unit.symbol}.'
            )
        notes += _unlabelled(criteria[-1], need)
    sorting = _fit_sort(plan.sort, plan, catalog, topic_facts, named) if plan.sort else None
    if plan.sort and not sorting:
        notes.append(f"No document states {plan.sort.attribute}, so the hits are not sorted by it.")
    groups = [group for group in plan.groups if any(criteria[position].answerable for position in group)]
    if len(notes) > len(plan.notes):
        plan = replace(plan, notes=tuple(dict.fromkeys(notes)))
    question = read_question(plan.query, catalog.settings)
    if not question and catalog.reports and not (plan.conditions or plan.sort) and _names_a_figure(plan.topic, named):
        question = read_question(f"What is {plan.topic}?", catalog.settings)
    if not question:
        return FittedPlan(plan, criteria, groups, sorting)
    ask = ask_of_question(plan.query, question)
    if catalog.reports and question.form not in ("when", "what year", "what day"):
        asked = plan.query if plan.conditions or plan.excluded else plan.topic
        sought = sorting.comparison.scorer.ask.sought if sorting else None
        ask = _seeking(ask, sought or sought_in(unnamed(asked, named)), named)
    return FittedPlan(plan, criteria, groups, sorting, partial(catalog.answering, ask), catalog.reporting(ask))


def _names_a_figure(topic: str, named: Sequence[str]) -> bool:
    """ "Acme revenue 2023" asks as much as a question does."""
    sought = sought_in(unnamed(topic, named))
    heads = [word for word in words_sought(sought.phrase) if word.lack != LACKS_LIGHT][-1:]
    return bool(named or sought.period) and any(word.term.is_measure for word in heads)


def _seeking(ask: Ask, sought: Sought, named: Sequence[str] = ()) -> Ask:
    sought = sought._replace(initial="".join(named)[:1].lower())
    return ask._replace(sought=sought) if words_sought(sought.phrase) else ask


def _need_of(condition: Condition, plan: Plan, catalog: Catalog, topic_facts: Callable[[], Array]) -> Need:
    amount, basis = condition, None
    if " / " in (condition.unit or "") or "per " in (condition.attribute or ""):
        name, in_unit = split_unit(condition.unit, catalog.settings)
        attribute, in_attribute = split_attribute(condition.attribute, catalog.settings)
        amount = replace(condition, unit=None if name == "count" else name, attribute=attribute)
        basis = in_unit or in_attribute
    unit = _unit_of(amount, plan.topic, catalog, topic_facts)
    if basis and unit.kind == "count" and not unit.name:  # the index may state only the rate
        unit = catalog.unit(_unit_of(condition, plan.topic, catalog, topic_facts).kind, None)
    if amount is not condition and not (basis and is_ratio(unit, basis, catalog.settings)):
        amount, basis, unit = condition, None, _unit_of(condition, plan.topic, catalog, topic_facts)
    side = _asked_side(unit, amount.attribute, plan.topic, _size(amount), basis)
    ask = ask_of_condition(plan, amount, unit)
    return Need(side, _per(ask, basis) if basis else ask, amount.unit is not None, basis)


def _per(ask: Ask, basis: Unit) -> Ask:
    """A ratio's size says nothing of its amount's, and one value of it is still the principal amount's."""
    return ask._replace(basis=basis.name, size=0.0, exact=False)


def _whole_unit(need: Need, catalog: Catalog) -> Unit:
    amount = need.side.unit
    if not need.basis:
        return amount
    name = f"{amount.name or 'count'} / {need.basis.name}"
    if amount.name:
        return resolve(name, catalog.settings)
    return replace(amount, name=name, symbol=f"per {need.basis.symbol}")


def _unlabelled(criterion: Criterion, need: Need) -> list[str]:
    """A note if the words that name the measure label nothing here."""
    comparison = criterion.comparison
    if not criterion.answerable or comparison.is_labelled or comparison.scorer.mode != "measure":
        return []
    if is_usual(need.ask.attribute, criterion.unit.kind):
        return []
    return [
        f'No number here is labelled "{need.ask.attribute}", so only its unit, its size and the words near it tell.'
    ]


def _size(condition: Condition) -> float:
    return next(number for number in (condition.target, condition.high, condition.low) if number is not None)


def _asked_side(unit: Unit, attribute: str | None, topic: str, size: float, basis: Unit | None) -> Side:
    side = side_of(unit, attribute)
    if unit.kind == "money" and not basis and (side.pay or (attribute is None and is_pay(topic))):
        return Side(unit, side.period or pay_period(size, unit), pay=True)
    sized = basis or unit
    return side._replace(fluid=True) if (sized.name == "ounce" or sized.kind == "volume") and _is_fluid(topic) else side


def _is_fluid(topic: str) -> bool:
    """Whether the last listed noun of a topic is a liquid: "energy drinks", but not "water bottle"."""
    nouns = [key for key in map(noun_key, topic.lower().split()) if key in known_things() or key in _liquids()]
    return bool(nouns) and nouns[-1] in _liquids()


@cache
def _liquids() -> frozenset[str]:
    keys = set(map(noun_key, listed("liquids")))
    return frozenset(keys.union(*(sorts_of(key) for key in keys - {"drink"})))


def _unit_of(condition: Condition, topic: str, catalog: Catalog, topic_facts: Callable[[], Array]) -> Unit:
    if (condition.unit or "").startswith("count / ") and resolve(
        condition.unit
    ).kind == "count":  # "1800 a month" is of nothing named
        found, rate = (
            _unit_of(replace(condition, unit=None), topic, catalog, topic_facts),
            catalog.unit("count", condition.unit),
        )
        return replace(found, per=rate.per) if found.kind == "money" else rate
    if condition.unit is not None:
        return resolve(condition.unit, catalog.settings)
    if condition.attribute == "year":
        return catalog.unit("year", None)
    if condition.attribute in (SIDE, OTHER_SIDE):
        return catalog.unit("length", None)
    size = _size(condition)
    named = _named_labels(condition.attribute, catalog)
    if condition.attribute is None:
        named = _named_by_topic(topic, catalog)
    facts = topic_facts()
    if condition.attribute is None and _is_a_price(condition, facts[facts["passage"] < 0], named, catalog):
        return catalog.unit("money", None)
    # Among the units that the attribute names, or else among all, take the one whose values are of a like size.
    likeness = np.exp(-np.abs(np.log((np.abs(facts["first"]) + 1e-9) / (abs(size) + 1e-9))) / 1.5)
    weights = np.bincount(facts["label"], likeness, len(catalog.labels)) + 1e-6 * catalog.counts / catalog.counts.sum()
    if named.any():
        # Plain numbers are compared whichever unit is taken, so any unit is better than none.
        measured = named & catalog.has_unit & (weights >= _NEGLIGIBLE * (weights * named).max())
        kind, name = _heaviest(weights * (measured if measured.any() else named), catalog)
    elif condition.attribute is None:
        kind, name = _heaviest(weights, catalog, skipping=DATE_KINDS)
        if kind == "count" and condition.op == "less" and _is_a_shops(catalog):
            kind = "money"  # a budget, even where no price could be read
    else:
        kind, name = "count", None
    return catalog.unit(kind, None if kind in ("count", "money") else name)


def _is_a_price(condition: Condition, columns: Array, named: Array, catalog: Catalog) -> bool:
    """A bare bound is on the column of prices, unless the topic names another, or it is a floor far below them all."""
    prices = columns["first"][_named_labels("price", catalog).take(columns["label"])]
    prices = prices[prices > 0]
    if not len(prices) or condition.op == "equal" or named.take(columns["label"]).any():
        return False
    return condition.op == "less" or _size(condition) * _FAR_BELOW >= prices.min()


def _is_a_shops(catalog: Catalog) -> bool:
    """Whether the index counts reviews, stock or the like."""
    return any(
        catalog.labels[number].attribute in listed("a shop's counts") for number in catalog.kinds.get("count", ())
    )


def _named_labels(attribute: str | None, catalog: Catalog) -> Array:
    if attribute is None:
        return np.zeros(len(catalog.labels), bool)
    named: Array = catalog.vocabulary.named(attribute.lower()) & (catalog.counts > 0)
    return named


def _named_by_topic(topic: str, catalog: Catalog) -> Array:
    """The labels that a topic's last two or three words name, as in "Acme paid memberships over 2 million"."""
    words = without_time(topic, "")[0].split()
    while words and words[-1].lower() in lexicon().grammatical:
        words.pop()
    found = (_named_labels(" ".join(words[-count:]), catalog) for count in (3, 2) if count <= len(words))
    return next((named for named in found if named.any()), _named_labels(None, catalog))


def _heaviest(weights: Array, catalog: Catalog, skipping: tuple[str, ...] = ()) -> tuple[str, str | None]:
    """The kind whose labels weigh most, and its weightiest unit."""
    kinds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for number in np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), 200)].tolist():
        kind, unit, *_ = catalog.labels[number]
        if kind not in skipping:
            kinds[kind][unit] += weights[number] * (_PRICES_FIRST if kind == "money" else 1.0)
    if not kinds:
        return "count", None
    kind = max(kinds, key=lambda kind: sum(kinds[kind].values()))
    return kind, max(kinds[kind], key=kinds[kind].__getitem__) or None


def _fit_sort(
    sort: Sort, plan: Plan, catalog: Catalog, topic_facts: Callable[[], Array], named: Sequence[str]
) -> Sorting | None:
    name, in_unit = split_unit(sort.unit, catalog.settings)
    measure, in_attribute = split_attribute(sort.attribute, catalog.settings)
    attribute, basis, unit = measure or sort.attribute, in_unit or in_attribute, None
    if basis:
        amount = replace(sort, attribute=attribute, unit=name)
        found = _sort_unit(amount, catalog, topic_facts) or _sort_unit(sort, catalog, topic_facts)
        unit = found and catalog.unit(found.kind, split_unit(found.name, catalog.settings).rest)
    if not (basis and unit and is_ratio(unit, basis, catalog.settings)):
        attribute, basis, unit = sort.attribute, None, _sort_unit(sort, catalog, topic_facts)
    if not unit:
        return None
    # Hourly and yearly pay must be put on one scale to be sorted.
    side, ask = _asked_side(unit, attribute, plan.topic, math.inf, basis), ask_of_sort(plan, attribute)
    if catalog.reports and unit.kind != "year":
        ask = _seeking(ask, sought_by_sort(sort.attribute, plan.topic), named)
    need = Need(side, _per(ask, basis) if basis else ask, sort.unit is not None, basis)
    comparison = catalog.compare(need)
    link = comparison.link
    is_stated = ask.sought or (link.scores[link.labels.mask] >= 0).any()
    return Sorting(sort, _whole_unit(need, catalog), comparison) if is_stated else None


def _sort_unit(sort: Sort, catalog: Catalog, topic_facts: Callable[[], Array]) -> Unit | None:
    if sort.unit is not None:
        return resolve(sort.unit, catalog.settings)
    if sort.attribute == "year":
        return catalog.unit("year", None)
    wanted = _named_labels(sort.attribute, catalog)
    if sort.kind in catalog.kinds:
        wanted = np.isin(np.arange(len(wanted)), catalog.kinds[sort.kind])
    near_topic = np.bincount(topic_facts()["label"], minlength=len(wanted))
    kind, name = _heaviest(wanted * (near_topic + catalog.counts / (catalog.counts.sum() + 1)), catalog)
    return catalog.unit(kind, name) if wanted.any() else None


def _unanswerable(condition: Condition, unit: Unit, catalog: Catalog, topic_facts: Callable[[], Array]) -> str:
    note = f'No document states a quantity that "{condition}" can be compared with.'
    # Only the topic's own facts are named, since the others may lie outside `where`.
    labels = [catalog.labels[number] for number in np.unique(topic_facts()["label"])] if unit.currency else []
    currencies = {resolve(label.unit or None, catalog.settings).currency or "" for label in labels} - {""}
    if currencies and unit.currency not in currencies:
        note += (
            f" Amounts here are in {', '.join(sorted(currencies)[:5])}; currencies convert only if settings give rates."
        )
    return note
