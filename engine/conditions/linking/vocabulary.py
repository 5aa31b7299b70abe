"""An index's labels, and how each stands to what a query asks."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from numseek.engine.conditions.linking import counts as counting
from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.labels import OTHER_KIND, Array, Features, Overlap, is_unmoved, is_usual
from numseek.engine.conditions.linking.terms import (
    ASIDE,
    CHANGE,
    FORMER,
    MEASURE,
    NOUN,
    RESTATES,
    SIDE,
    USUAL,
    WHOLE,
    Phrases,
    terms_of,
)
from numseek.engine.memo import Memo
from numseek.engine.query.question import Question
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import is_assay, plain_kind
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import DATE_KINDS
from numseek.indexer.records.names import listed
from numseek.indexer.settings import Settings

# Ratios of these say nothing, or their nouns already say what they count.
_SIZELESS_KINDS = (*DATE_KINDS, "temperature", "percent", "count", "signal level", "sound level")
# Usual sizes lie within so many deviations of the mean logarithm of the labelled ones, and a factor beyond. A few
# values tell little of their spread, so it is drawn towards a prior, which is wider for money.
_DEVIATIONS, _FACTOR_BEYOND, _PRIOR_VALUES = 2.5, 3.0, 2.0
_PRIOR_SPREAD, _PRIOR_SPREAD_OF_MONEY = 0.5, 1.5
_NO_SUBSTANCES = {"concentration", "density"}
_FACTOR_FROM_QUERY = 40.0  # where nothing is labelled
_FACTOR_ABOVE_QUERY = 150.0  # where no measure is named


class Described(NamedTuple):
    """The labels of one kind, numbered as in `members`.

    Attributes:
        comparable: Those that may have any part in a verdict.
        agrees: Those that surely name what is asked.
        owned: Those that name it and nothing else, so that a column with one is the record's own value.
        sizes: For each, the least and greatest magnitude that the measure usually has, or None if that is no evidence.
    """

    members: Array
    comparable: Array
    agrees: Array
    owned: Array
    features: Features
    sizes: Array | None


class Vocabulary:
    """All the labels of one snapshot of an index.

    Args:
        labels: Each distinct kind, unit and attribute.
        counts: How many quantities have each label.
        moments: Gives the sums of label.size_moments for each.
    """

    def __init__(
        self, labels: Sequence[Label], counts: Array, moments: Callable[[], Array], settings: Settings
    ) -> None:
        self.labels, self.counts, self.settings = labels, counts, settings
        self._moments = moments
        places: dict[str, list[int]] = {}
        for place, label in enumerate(labels):
            places.setdefault(label.kind, []).append(place)
        self.kinds = {kind: np.array(found, dtype=np.intp) for kind, found in places.items()}
        self._kinds: Memo[str, _Kind] = Memo(1024)
        self._described: Memo[tuple[str, str, Ask], Described] = Memo(64)
        self._named: Memo[str, Array] = Memo(64)

    @cached_property
    def moments(self) -> Array:
        """Fetched only if a query needs them."""
        return self._moments()

    def describe(self, kind: str, unit: str | None, ask: Ask) -> Described:
        """`unit` matters only for counts, where it is the noun."""
        noun = (unit or "") if kind == counting.KIND else ""
        return self._described.get((kind, noun, ask), lambda: self._kind(kind).describe(noun, ask, self))

    def is_unmoved(self, kind: str, ask: Ask) -> bool:
        """Whether a kind's labels would be described alike without the ask's other words."""
        return self._kind(kind).is_unmoved(ask)

    def worded(self, kind: str, attribute: str) -> Array:
        """The labels of a kind that have all of an attribute's words. No other can agree with it."""
        return self._kind(kind).worded(attribute)

    def named(self, attribute: str) -> Array:
        """Which labels, of any kind, an attribute names: "price" names bare amounts of money too."""
        return self._named.get(attribute, lambda: self._name(attribute))

    def _kind(self, kind: str) -> "_Kind":
        return self._kinds.get(kind, lambda: _Kind(self, kind))

    def _name(self, attribute: str) -> Array:
        named, at_home = np.zeros((2, len(self.labels)), bool)
        for kind, members in self.kinds.items():
            terms = terms_of(attribute, _words_kind(kind))
            if not terms or kind in DATE_KINDS:
                continue
            named[members] = self._kind(kind).named(attribute)
            # "5% salary increase" has the word, but a salary is money.
            at_home[members] = kind == counting.KIND or is_assay(kind) or bool(terms[-1].traits & (MEASURE | RESTATES))
        return named & at_home if (named & at_home).any() else named


class _Kind:
    """The labels of one kind."""

    def __init__(self, vocabulary: Vocabulary, kind: str) -> None:
        self._kind = kind
        self._members = vocabulary.kinds[kind]
        labels = [vocabulary.labels[place] for place in self._members.tolist()]
        # A date with no event has the attribute "year", which says nothing.
        attributes = ["" if kind in DATE_KINDS and label.attribute == "year" else label.attribute for label in labels]
        self._attributes = Phrases(attributes, _words_kind(kind))
        self._is_a_things_year = np.zeros(len(labels), bool)
        if kind == "year":
            self._is_a_things_year[:] = [label.attribute in ("year", *listed("year events")) for label in labels]
        units: dict[str, int] = {}
        self._unit_of = np.array([units.setdefault(label.unit, len(units)) for label in labels], dtype=np.intp)
        self._units = list(units)
        self._uses = vocabulary.counts[self._members].astype(np.float64)
        self._counts = counting.Counts(labels, self._attributes) if kind == counting.KIND else None

    def describe(self, noun: str, ask: Ask, vocabulary: Vocabulary) -> Described:
        overlap = Overlap(self._attributes, _words_kind(self._kind), ask)
        features = overlap.features()
        comparable, agrees, sizes = np.ones(len(self._members), bool), overlap.agrees, None
        if self._counts:
            comparable, agrees, own = self._counts.compare(noun, ask, overlap)
            features |= own
        if is_assay(self._kind) and not ask.question and {term.text for term in overlap.asked} - _NO_SUBSTANCES:
            features |= overlap.substance_features()
        if ask.question:
            features |= self._answer_features(ask.question)
        elif self._kind in DATE_KINDS:
            features["a date"] = comparable
        elif not self._counts and not is_usual(ask.attribute, _words_kind(self._kind)):
            features["a unit that the measure seldom has here"] = overlap.silent * self._rarity_of_unit(agrees)
            if self._kind not in _SIZELESS_KINDS:
                sizes = self._usual_sizes(agrees, ask.size, vocabulary)
                sizes[~overlap.silent] = 0.0, np.inf
        elif not ask.attribute and ask.size and self._kind not in (*_SIZELESS_KINDS, "money"):
            sizes = np.outer(1 / self._factors(vocabulary), [0.0, ask.size * _FACTOR_ABOVE_QUERY])
        return Described(self._members, comparable, agrees, self._owned(noun, ask, overlap, agrees), features, sizes)

    def _owned(self, noun: str, ask: Ask, overlap: Overlap, agrees: Array) -> Array:
        """A column says nothing of other times. A selling price has a mark of its own, and a bare size is any side."""
        owned: Array = np.zeros(len(agrees), bool)
        if ask.question or ask.time or ask.statuses or (self._kind == "money" and is_usual(ask.attribute, "money")):
            return owned
        if self._counts and noun and not overlap.asked:
            owned = agrees & self._counts.labelled_as(noun)
        elif overlap.asked:
            owned = agrees & overlap.agrees & ~overlap.has(NOUN | SIDE | FORMER)
        elif self._kind in DATE_KINDS:  # the topic may name the event: "homes sold after 2020"
            owned = overlap.in_topic if overlap.in_topic.any() else self._is_a_things_year
        elif ask.attribute or not (ask.exact or ask.by_topic or self._kind == "length"):
            owned = overlap.has(RESTATES) & ~overlap.has(MEASURE | NOUN | ASIDE | SIDE | CHANGE | FORMER)
        return owned

    def is_unmoved(self, ask: Ask) -> bool:
        by_nouns = not self._counts or self._counts.is_unmoved(ask)
        return by_nouns and is_unmoved(self._attributes, _words_kind(self._kind), ask)

    def worded(self, attribute: str) -> Array:
        worded: Array = self._members[Overlap(self._attributes, _words_kind(self._kind), Ask(attribute)).names_it]
        return worded

    def named(self, attribute: str) -> Array:
        ask, kind = Ask(attribute), _words_kind(self._kind)
        overlap = Overlap(self._attributes, kind, ask)
        if self._counts:
            return self._counts.compare("", ask, overlap).agrees
        # Unlabelled amounts are named only by a word for what they usually are, and not by "shipping cost".
        terms = terms_of(attribute, kind)
        named: Array = overlap.agrees
        if any(term.traits & USUAL for term in terms) and all(
            term.traits & (MEASURE | RESTATES | WHOLE) and not term.traits & ASIDE for term in terms
        ):
            named = named | ~overlap.has(MEASURE | ASIDE | CHANGE)
        return named

    def _answer_features(self, question: Question) -> Features:
        everyone = np.ones(len(self._members), bool)
        sort = {"year": "year", "date": "date", "money": "sum", "percent": "share", "duration": "duration"}
        features = {f"{question.form}: a {sort.get(self._kind, 'count' if self._counts else 'measure')}": everyone}
        if question.kinds:
            fit = "of the kind" if plain_kind(self._kind) in question.kinds else "not of the kind"
            features[f"{question.form}: {fit} asked for"] = everyone
        if question.is_exclusive and plain_kind(self._kind) not in (*question.kinds, "percent", counting.KIND):
            features[OTHER_KIND] = everyone
        if question.unit:
            features["in the unit asked for"] = np.array([unit == question.unit for unit in self._units]).take(
                self._unit_of
            )
        return features

    def _rarity_of_unit(self, agrees: Array) -> Array:
        """From 0 to 1, how much less often than others each label's unit has the measure: no altitude is in miles."""
        agreeing, uses = np.bincount(self._unit_of, self._uses * agrees), np.bincount(self._unit_of, self._uses)
        expected = uses * agreeing.sum() / max(uses.sum(), 1)
        rarity: Array = (np.log((expected + 1) / (agreeing + 1)) / 2).clip(0, 1).take(self._unit_of)
        return rarity

    def _factors(self, vocabulary: Vocabulary) -> Array:
        return np.array([resolve(unit or None, vocabulary.settings).factor for unit in self._units]).take(self._unit_of)

    def _usual_sizes(self, agrees: Array, asked: float, vocabulary: Vocabulary) -> Array:
        shifts = np.log(self._factors(vocabulary))
        count = 0.0
        if agrees.any():
            (counts, sums, squares), shift = vocabulary.moments[self._members[agrees]].T, shifts[agrees]
            count = counts.sum()
        if count:
            mean = (sums + counts * shift).sum() / count
            scatter = max((squares + 2 * sums * shift + counts * shift**2).sum() - count * mean**2, 0.0)
            prior = _PRIOR_SPREAD_OF_MONEY if self._kind == "money" else _PRIOR_SPREAD
            spread = math.sqrt((scatter + _PRIOR_VALUES * prior**2) / (count + _PRIOR_VALUES))
            reach = _DEVIATIONS * spread + math.log(_FACTOR_BEYOND)
        else:
            mean, reach = (math.log(asked), math.log(_FACTOR_FROM_QUERY)) if asked else (0.0, math.inf)
        # Rounded, since back ends add up the moments in different orders.
        ends = np.array([mean - reach, mean + reach]).round(2)
        with np.errstate(over="ignore"):
            sizes: Array = np.exp(ends - shifts[:, None])
        return sizes if any(self._units) or count else np.tile([0.0, np.inf], (len(shifts), 1))


def _words_kind(kind: str) -> str:
    """The kind under which the lexicon lists a kind's words."""
    return "year" if kind in DATE_KINDS else plain_kind(kind)
