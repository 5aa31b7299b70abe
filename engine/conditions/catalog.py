"""What a snapshot's vocabulary can answer: which labels bear on a condition, and how each converts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from math import inf
from typing import Self

import numpy as np

from numseek.engine.backends.link import LabelSet
from numseek.engine.backends.protocol import Array
from numseek.engine.conditions.comparison import Comparison, Need, Route, Way
from numseek.engine.conditions.conversion import Conversion, Side, as_fluids, conversions, turned
from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.labels import mode_of
from numseek.engine.conditions.linking.periods import is_pay, stated_period
from numseek.engine.conditions.linking.reports import Reported, Reports
from numseek.engine.conditions.linking.scorer import RULED_OUT, STATES_THE_RATE, Scorer
from numseek.engine.conditions.linking.vocabulary import Described, Vocabulary
from numseek.engine.conditions.ratios import Ratio
from numseek.engine.memo import Memo
from numseek.indexer.label import Label, size_moments
from numseek.indexer.reading.lexicon import plain_kind
from numseek.indexer.reading.quantities.units import Unit, resolve
from numseek.indexer.settings import Settings

# A number with no unit says little in these, since each has several units in daily use.
_KINDS_OF_MANY_UNITS = frozenset({"mass", "length", "area", "volume", "duration", "speed", "temperature", "data size"})
_LONGEST_SIDE_UNIT = 1.0  # metres


class Catalog:
    """Built once per snapshot, and only for the kinds that are asked about."""

    def __init__(
        self, labels: Sequence[Label], counts: Array, moments: Callable[[], Array], settings: Settings
    ) -> None:
        self.labels = labels
        self.counts = counts
        self.settings = settings
        self._moments = moments
        self._sides: Memo[str, dict[Side, Array]] = Memo(256)
        self._known_ways: Memo[Side, dict[Way, Array]] = Memo(64)
        self._bare_attributes: Memo[str, bool] = Memo(1024)
        self._reports: Memo[Ask, Reported] = Memo(8)
        capacity = max(8, 300_000 // (len(labels) + 500))
        self._comparisons: Memo[Need, Comparison] = Memo(capacity)

    @classmethod
    def of_facts(cls, labels: Sequence[Label], facts: Array, settings: Settings) -> Self:
        """The catalog of facts that are in no index."""
        moments = partial(size_moments, facts["label"], facts["first"], len(labels))
        return cls(labels, np.bincount(facts["label"], minlength=len(labels)), moments, settings)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Matches attribute phrases by their words and meaning."""
        return Vocabulary(self.labels, self.counts, self._moments, self.settings)

    @cached_property
    def reports(self) -> Reports | None:
        """Matches the whole names of reports' facts, if there are any."""
        return Reports(self.labels, self.settings) if any(label.line for label in self.labels) else None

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

    def compare(self, need: Need) -> Comparison:
        """How every label stands to a need."""
        return self._comparisons.get(need, partial(self._compare, need))

    def answering(self, ask: Ask, labels: Array) -> Scorer:
        """The scorer for a question, which a quantity of any kind may answer, among facts with some labels."""
        present = np.zeros(len(self.labels), bool)
        present[labels] = True
        reported, plain = self._reported(ask), present.copy()
        plain[reported.members if reported else []] = False
        kinds = {
            kind: self.vocabulary.describe(kind, None, ask)
            for kind, members in self.vocabulary.kinds.items()
            if plain.take(members).any()
        }
        return Scorer(ask, "question", kinds, present, {}, reported)

    def reporting(self, ask: Ask) -> Scorer | None:
        """The scorer for a question among the facts of reports, if it seeks any."""
        return self.answering(ask, self.reports.lines.members) if self.reports and ask.sought else None

    def _reported(self, ask: Ask) -> Reported | None:
        reports, sought = self.reports, ask.sought
        return self._reports.get(ask, partial(reports.describe, ask, sought)) if reports and sought else None

    def _is_moved_by_words(self, need: Need) -> bool:
        kinds = {way.kind for way, _ in chain(self._measured(need), self._quotients(need))}
        kinds |= {"count"} if self._may_be_bare(need) else set()
        return not all(self.vocabulary.is_unmoved(kind, need.ask) for kind in kinds)

    def _compare(self, need: Need) -> Comparison:
        if not need.ask.words:
            return self._compare_anew(need)
        wordless = partial(self.compare, need._replace(ask=need.ask._replace(words=())))
        if not self._is_moved_by_words(need):
            # Most topics are like no label, and then one comparison serves them all.
            return replace(shared := wordless(), scorer=shared.scorer.with_words(need.ask.words))
        own = self._compare_anew(need)
        if not need.ask.sought:  # what is sought in reports seldom comes twice
            own.scorer.share(wordless().scorer)
        return own

    def _compare_anew(self, need: Need) -> Comparison:
        size, asked = len(self.labels), need.side.unit
        compared, divided = np.zeros((2, size), bool)
        merits: dict[str, Array] = defaultdict(partial(np.zeros, size, bool))
        first_routes, edges = np.zeros(size, np.intp), None
        routes: list[Route] = []
        kinds: dict[str, Described] = {}
        reported, by_line = self._reported(need.ask), np.zeros(size, bool)
        by_line[reported.members if reported else []] = True
        ways: Iterable[tuple[Way, Array]] = self._signed(need, reported)
        if ratio := need.basis and Ratio(need, need.basis, self.labels, self.settings, self.compare):
            ways = [*(own for way in ways for own in ratio.ways(*way)), *self._quotients(need)]
        for (kind, found, loose, is_divided, merit), members in ways:
            if not (is_kept := by_line.take(members)).all():
                kinds[kind] = self.vocabulary.describe(kind, asked.name if kind == asked.kind else None, need.ask)
                members = members[is_kept | kinds[kind].comparable.take(kinds[kind].members.searchsorted(members))]
            if not len(members):
                continue
            compared[members], divided[members], first_routes[members] = True, is_divided, len(routes)
            for name in filter(None, (merit, RULED_OUT * loose)):
                merits[name][members] = True
            if len(found) > 1:
                edges = np.full((size, 2), inf) if edges is None else edges
                edges[members, : len(found) - 1] = [conversion.start for conversion in found[1:]]
            taking = np.zeros(size, bool)
            taking[members] = True
            routes += [Route(conversion, LabelSet(taking)) for conversion in found]
        mode = mode_of(need.ask, plain_kind(asked.kind))
        divisor = ratio.divisor(divided) if ratio and divided.any() else None
        scorer = Scorer(need.ask, mode, kinds, compared, dict(merits), reported, divisor)
        is_labelled = bool(reported) or any(own.agrees.any() for own in kinds.values())
        return Comparison(need, scorer, first_routes, edges, routes, is_labelled)

    def _signed(self, need: Need, reported: Reported | None) -> Iterator[tuple[Way, Array]]:
        """The ways to compare, with a report's figures turned to the sign that the query gives them."""
        ways = chain(self._measured(need), self._bare(need))
        if not (self.reports and reported and need.ask.sought):
            yield from ways
            return
        turns = np.zeros(len(self.labels), np.int8)
        for turn, members in enumerate(self.reports.signs(reported, need.ask.sought), 1):
            turns[members] += turn
        for way, members in ways:
            own = turns.take(members) * (len(way.conversions) == 1 and way.kind in ("money", "percent"))
            for turn in np.unique(own).tolist():
                found = (
                    turned(way.conversions[0], negated=bool(turn & 1), unsigned=turn > 1) if turn else way.conversions
                )
                yield way._replace(conversions=found), members[own == turn]

    def _measured(self, need: Need) -> Iterator[tuple[Way, Array]]:
        """The labels whose units convert to the need's. What is said to be a weight is never a volume."""
        ways = self._known_ways.get(need.side, lambda: self._ways(need.side)).items()
        if need.side.unit.kind == "mass" and "weigh" in need.ask.attribute and not need.side.fluid:
            return ((way, members) for way, members in ways if way.kind != "volume")
        return iter(ways)

    def _quotients(self, need: Need) -> Iterator[tuple[Way, Array]]:
        """The labels that state a ratio which is a kind of its own, as watts per kilogram are."""
        if need.basis and need.side.unit.kind not in ("money", "count"):
            whole = resolve(f"{need.side.unit.name} / {need.basis.name}", self.settings)
            if whole.kind != need.side.unit.kind:
                ways = self._measured(Need(Side(whole, None, False), need.ask))
                yield from ((way._replace(merit=STATES_THE_RATE), own) for way, own in ways if way.kind == whole.kind)

    def _bare(self, need: Need) -> Iterator[tuple[Way, Array]]:
        """The labels that name the attribute but no unit, as in "HR 112". They count at face value."""
        if self._may_be_bare(need):
            described = self.vocabulary.describe("count", None, need.ask)
            named = described.agrees.take(described.members.searchsorted(self._unitless))
            loose = need.unit_stated and need.side.unit.kind in _KINDS_OF_MANY_UNITS
            yield Way("count", (Conversion(resolve(None), 1.0),), loose), self._unitless[named]

    def _may_be_bare(self, need: Need) -> bool:
        attribute = need.ask.attribute
        if not attribute or need.side.unit.kind in ("count", "year") or not len(self._unitless):
            return False
        return self._bare_attributes.get(
            attribute, lambda: bool(np.isin(self.vocabulary.worded("count", attribute), self._unitless).any())
        )

    @cached_property
    def _unitless(self) -> Array:
        return np.array([number for number in self.kinds.get("count", ()) if not self.labels[number].unit], np.intp)

    def _ways(self, asked: Side) -> dict[Way, Array]:
        ways: dict[Way, Array] = {}
        amount = self._amount(asked.unit)
        for kind in self.kinds:
            if kind != asked.unit.kind and (kind in ("money", "count") or amount.kind in ("money", "count")):
                continue
            for stored, members in self._sides.get(kind, partial(self._sides_of, kind)).items():
                loose = False
                if kind == asked.unit.kind == "length" and stored.unit.name is None:
                    taken = Side(self._unit_of_sides or asked.unit, None, False)
                    found = [way._replace(source=stored.unit) for way in conversions(taken, asked, self.settings)]
                elif kind == asked.unit.kind or (kind, asked.unit.kind) == ("date", "year"):
                    found = conversions(stored, asked, self.settings)
                elif self._amount(stored.unit).kind == amount.kind:
                    # "100 tons a year" and "500 tons" differ in kind, but one may be a loose way to say the other.
                    plain = Side(self._amount(stored.unit), None, False), Side(amount, None, False)
                    found = [way._replace(source=stored.unit) for way in conversions(*plain, self.settings)]
                    loose = stored.period != asked.period
                elif (pair := as_fluids(stored.unit, asked.unit, fluid=asked.fluid))[0].kind == pair[1].kind:
                    plain = Side(pair[0], None, False), Side(pair[1], None, False)
                    found = [way._replace(source=stored.unit) for way in conversions(*plain, self.settings)]
                else:
                    continue
                if found:
                    way = Way(kind, tuple(found), loose)
                    ways[way] = np.concatenate([ways.get(way, members[:0]), members])
        return ways

    @cached_property
    def _unit_of_sides(self) -> Unit | None:
        """The unit that "11 x 17" is taken in: the one that this index most often gives the sizes of things."""
        uses: Counter[str] = Counter()
        for number in self.kinds["length"]:
            name = self.labels[number].unit
            if name and resolve(name, self.settings).factor <= _LONGEST_SIDE_UNIT:
                uses[name] += int(self.counts[number])
        return resolve(uses.most_common(1)[0][0], self.settings) if uses else None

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
