"""What a snapshot's vocabulary can answer: which labels bear on a question, and how each converts."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import LabelSet
from numseek.engine.backends.protocol import Array
from numseek.engine.linking.agreement import Role, Vocabulary
from numseek.engine.linking.periods import is_pay, stated_period
from numseek.engine.memo import Memo
from numseek.engine.planning.conversion import Conversion, Side, conversions
from numseek.indexer.label import Label
from numseek.indexer.reading.quantities.units import Unit, resolve
from numseek.indexer.settings import Settings

# A number with no unit says little in these, since each has several units in daily use.
_KINDS_OF_MANY_UNITS = frozenset({"mass", "length", "area", "volume", "duration", "speed", "temperature", "data size"})
_SURELY_NAMED = 0.7


class Question(NamedTuple):
    """A condition or a sort, without its numbers. `unit_stated` is False if the unit was found for it."""

    side: Side
    attribute: str | None
    topic: str
    unit_stated: bool = True


class Route(NamedTuple):
    """A conversion, and the labels that take it in each role."""

    conversion: Conversion
    labels: dict[Role, LabelSet]


@dataclass(frozen=True)
class Comparison:
    """The answer to a question. The arrays have an entry for each label of the snapshot.

    A label takes the route `first_routes[label]`, or one of the next two if its value reaches `edges[label]`.
    """

    roles: Array
    strength: Array
    first_routes: Array
    edges: Array | None
    routes: list[Route]
    labels: dict[Role, LabelSet]

    def routes_of(self, labels: Array, values: Array) -> Array:
        """The route of each fact."""
        routes: Array = self.first_routes.take(labels)
        return routes if self.edges is None else routes + (values[:, None] >= self.edges[labels]).sum(axis=1)


# Labels that convert alike: their conversions, numbers, roles and strengths.
_Group = tuple[tuple[Conversion, ...], Array, Array, Array]
_Ways = dict[str, dict[tuple[tuple[Conversion, ...], Role], Array]]


class Catalog:
    """Built once per snapshot, and only for the kinds that are asked about."""

    def __init__(self, labels: Sequence[Label], counts: Array, settings: Settings) -> None:
        self.labels = labels
        self.counts = counts
        self.settings = settings
        self._sides: Memo[str, dict[Side, Array]] = Memo(256)
        self._known_ways: Memo[Side, _Ways] = Memo(64)
        capacity = max(8, 500_000 // (len(labels) + 500))
        self._comparisons: Memo[Question, Comparison] = Memo(capacity)
        self._assembled: Memo[Hashable, Comparison] = Memo(capacity)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Matches attribute phrases by their words and meaning."""
        return Vocabulary(self.labels, self.counts)

    @cached_property
    def kinds(self) -> dict[str, list[int]]:
        """The labels of each kind that live documents use."""
        kinds = defaultdict(list)
        for number in np.flatnonzero(self.counts).tolist():
            kinds[self.labels[number].kind].append(number)
        return dict(kinds)

    @cached_property
    def has_unit(self) -> Array:
        """Whether each label is a measure or an amount, and not a count."""
        return np.array([label.kind != "count" for label in self.labels], bool)

    def unit(self, kind: str, name: str | None) -> Unit:
        """A unit as one of a kind. A year or a price column has a kind, but no unit to tell it by."""
        unit = resolve(name or None, self.settings)
        return unit if unit.kind == kind else replace(unit, kind=kind)

    def compare(self, question: Question) -> Comparison:
        """How every label stands to a question."""
        return self._comparisons.get(question, lambda: self._compare(question))

    def _compare(self, question: Question) -> Comparison:
        groups = list(chain(self._measured(question), self._bare(question)))
        strength = np.zeros(len(self.labels), np.float32)
        for _, members, _, own_strength in groups:
            strength[members] = own_strength
        # A new topic seldom changes any label's role, and then shares the routes of an earlier one.
        key = tuple((found, members.tobytes(), roles.tobytes()) for found, members, roles, _ in groups)
        return replace(self._assembled.get(key, lambda: self._assemble(groups, strength)), strength=strength)

    def _assemble(self, groups: list[_Group], strength: Array) -> Comparison:
        size = len(self.labels)
        roles = np.zeros(size, np.int8)
        first_routes, edges = np.zeros(size, np.intp), np.full((size, 2), inf)
        routes: list[Route] = []
        for found, members, own_roles, _ in groups:
            if len(members):
                roles[members], first_routes[members] = own_roles, len(routes)
                edges[members, : len(found) - 1] = [conversion.start for conversion in found[1:]]
                taking = np.zeros(size, np.int8)
                taking[members] = own_roles
                routes += [Route(conversion, _by_role(taking)) for conversion in found]
        by_size = edges if np.isfinite(edges).any() else None
        return Comparison(roles, strength, first_routes, by_size, routes, _by_role(roles))

    def _measured(self, question: Question) -> Iterator[_Group]:
        """The labels whose units convert to the question's."""
        for kind, ways in self._known_ways.get(question.side, lambda: self._ways(question.side)).items():
            unit = question.side.unit.name if kind == question.side.unit.kind else None
            agreement = self.vocabulary.agreement(kind, unit, question.attribute, question.topic)
            for (found, best_role), members in ways.items():
                members = members[agreement.roles[members] != Role.FOREIGN]
                yield found, members, np.minimum(agreement.roles[members], best_role), agreement.strength[members]

    def _bare(self, question: Question) -> Iterator[_Group]:
        """The labels that name the attribute but no unit, as in "HR 112". They count at face value."""
        kind = question.side.unit.kind
        if question.attribute is None or kind in ("count", "year") or not len(self._unitless):
            return
        agreement = self.vocabulary.agreement("count", None, question.attribute, question.topic)
        named = (agreement.roles == Role.AGREES) & (agreement.strength >= _SURELY_NAMED)
        members = self._unitless[named[self._unitless]]
        role = Role.OTHER if question.unit_stated and kind in _KINDS_OF_MANY_UNITS else Role.AGREES
        yield (Conversion(resolve(None), 1.0),), members, np.full(len(members), role), agreement.strength[members]

    @cached_property
    def _unitless(self) -> Array:
        return np.array([number for number in self.kinds.get("count", ()) if not self.labels[number].unit], np.intp)

    def _ways(self, asked: Side) -> _Ways:
        """For each kind that bears on a side: its labels, by their conversions and the best role they may have."""
        ways: _Ways = defaultdict(dict)
        amount = self._amount(asked.unit)
        for kind in self.kinds:
            if kind != asked.unit.kind and (kind in ("money", "count") or amount.kind in ("money", "count")):
                continue
            for stored, members in self._sides.get(kind, partial(self._sides_of, kind)).items():
                if kind == asked.unit.kind:
                    found, role = conversions(stored, asked, self.settings), Role.AGREES
                elif self._amount(stored.unit).kind == amount.kind:
                    # "100 tons a year" and "500 tons" differ in kind, but one may be a loose way to say the other.
                    plain = Side(self._amount(stored.unit), None, False), Side(amount, None, False)
                    found = [way._replace(source=stored.unit) for way in conversions(*plain, self.settings)]
                    role = Role.AGREES if stored.period == asked.period else Role.OTHER
                else:
                    continue
                if found:
                    key = tuple(found), role
                    ways[kind][key] = np.concatenate([ways[kind].get(key, members[:0]), members])
        return ways

    def _amount(self, unit: Unit) -> Unit:
        """The unit without its period: tons for tons a year."""
        return resolve(unit.numerator, self.settings) if unit.per and unit.kind not in ("money", "count") else unit

    def _sides_of(self, kind: str) -> dict[Side, Array]:
        sides = defaultdict(list)
        for number in self.kinds[kind]:
            label = self.labels[number]
            unit = self.unit(kind, label.unit)
            if kind == "count":  # nouns never convert, so thousands of them can share a side
                unit = Unit(name=None, kind=kind, factor=unit.factor, per=unit.per)
            sides[side_of(unit, label.attribute)].append(number)
        return {side: np.array(members) for side, members in sides.items()}


def side_of(unit: Unit, attribute: str | None) -> Side:
    """A label's or a condition's side, from its own words."""
    period = unit.per or (stated_period(attribute) if attribute else None)
    return Side(unit, period, unit.kind == "money" and is_pay(attribute or ""))


def _by_role(roles: Array) -> dict[Role, LabelSet]:
    return {role: LabelSet(roles == role.value) for role in (Role.AGREES, Role.UNLABELLED, Role.OTHER)}
