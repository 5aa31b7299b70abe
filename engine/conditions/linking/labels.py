"""Features of how the words of labels stand to those of a query."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from numseek.engine.conditions.linking.ask import MOST_WORDS, Ask
from numseek.engine.conditions.linking.periods import is_pay
from numseek.engine.conditions.linking.terms import (
    ASIDE,
    CHANGE,
    FORMER,
    HINTED,
    MEASURE,
    MOST_TERMS,
    NOUN,
    RESTATES,
    SAME,
    SIDE,
    USUAL,
    VAGUE,
    VERB,
    WHOLE,
    Phrases,
    Term,
    terms_of,
)
from numseek.indexer.reading.facts.tags import KINDS_WITH_A_PRINCIPAL
from numseek.indexer.reading.lexicon import HINT, NAME, lexicon

Array = NDArray[Any]
Features = dict[str, Array]
# The query names a measure ("revenue"), only restates the kind ("weight"), has a topic that may be a label ("wireless
# licences of $2bn"), or names nothing. Each has its weights.
Mode = Literal["measure", "kind", "topic", "nothing", "question"]

# Flags beside a term's traits. The last five start a row of bits, one for each of the query's terms.
_OPPOSITE, _CONTRARY, _RELATED_TOPIC, _MEASURE_IN_TOPIC = (1 << bit for bit in range(12, 16))
_EXACT, _SYNONYM, _RELATED, _TOPIC = (16 + MOST_TERMS * row for row in range(4))
_LIKE_TOPIC = _TOPIC + MOST_WORDS
OTHER_LINE = "label is another line of the accounts"
OTHER_SUBSTANCE, NO_SUBSTANCE = "label is another substance", "label names no substance"
OTHER_KIND = "of a kind that cannot answer"
WEIGHT_CHANGE = "weight lost or gained, not asked for"
_CHANGES = {"percent": "a percent change, not asked for", "mass": WEIGHT_CHANGE}
_ONE_IS_PRINCIPAL = (*KINDS_WITH_A_PRINCIPAL, "count", "year")
_WHICH_MEASURE = ("label adds a measure", "label ends in another measure", "label is one side of a contrast")


def asked_terms(attribute: str, kind: str) -> list[Term]:
    """The terms that narrow down what is asked: not "speed" in "wind speed", nor "earned" in "earned revenue"."""
    terms = terms_of(attribute, kind)
    named = {concept for term in terms for concept, weight in term.senses.items() if weight > HINT}

    def is_idle(term: Term) -> bool:
        if term.traits & VAGUE and term is terms[-1] and len(terms) > 1:
            return terms[-2].traits & (MEASURE | HINTED | VAGUE) == MEASURE  # the "cost" of "shipping cost"
        if term.traits & HINTED and named:
            return not named.isdisjoint(term.senses) or lexicon().is_verb(term.text)
        return bool(term.traits & (RESTATES | WHOLE | FORMER))

    return [term for term in terms if term.traits & (SIDE | ASIDE) or not is_idle(term)][-MOST_TERMS:]


def is_usual(attribute: str, kind: str) -> bool:
    """Whether it names what a kind's quantities measure unless they say otherwise, as "price" does."""
    return all(term.traits & USUAL for term in asked_terms(attribute, kind))


def mode_of(ask: Ask, kind: str) -> Mode:
    """Which weights apply."""
    if ask.question:
        return "question"
    if asked_terms(ask.attribute, kind):
        return "measure"
    if any(term.traits & RESTATES for term in terms_of(ask.attribute, kind)):
        return "kind"
    return "topic" if ask.by_topic else "nothing"


def is_unmoved(phrases: Phrases, kind: str, ask: Ask) -> bool:
    """Whether an `Overlap` would be the same without the ask's other words."""
    words = " ".join(ask.words)
    return not (
        any(map(phrases.kin, terms_of(words, kind)))
        or (not ask.attribute and phrases.abbreviating(words))
        or (kind == "money" and is_pay(words))
    )


class Overlap:
    """The flags of each label of one kind.

    A label's term keeps its traits only while the query doesn't account for it. So a label that still has MEASURE
    names some other measure, and one that still has NOUN is about some other thing.

    Attributes:
        names_it: The labels that have all the words of what is asked.
        agrees: Those of them that surely mean it.
        silent: The labels that have none of its words.
    """

    def __init__(self, phrases: Phrases, kind: str, ask: Ask) -> None:
        self._phrases, self._kind, self._ask = phrases, kind, ask
        self.asked = asked_terms(ask.attribute, kind)
        self._topic = terms_of(" ".join(ask.words), kind)[-MOST_WORDS:]
        self._stated = _traits_of(terms_of(ask.attribute, kind))
        flags = phrases.traits.copy()
        self._mark_topic(flags)
        self._closeness = self._mark_asked(flags)
        self._flags = phrases.any_of(flags)
        self._other_head = (flags & MEASURE != 0).take(phrases.heads)
        same, others = phrases.by_line(ask.attribute) if kind == "money" and self.asked else ([], [])
        self._is_other_line = (
            np.isin(np.arange(len(self._flags)), others) if others else np.zeros(len(self._flags), bool)
        )
        same = [
            at
            for at in same
            if (self._flags[at] >> np.uint64(_EXACT)) & np.uint64((1 << len(self.asked)) - 1)
            != (1 << len(self.asked)) - 1
        ]
        if same := same + phrases.abbreviating(ask.attribute or " ".join(ask.words)):
            every = (1 << len(self.asked)) - 1 << _SYNONYM if self.asked else (1 << len(self._topic)) - 1 << _LIKE_TOPIC
            self._flags[same], self._other_head[same] = every, False

        self._having: dict[int, Array] = {}
        self._matched = self._bits(_SYNONYM, len(self.asked))
        self._is_full = self._matched == (1 << len(self.asked)) - 1
        # "Gross and net" is both.
        self._is_opposite = self.has(_OPPOSITE) & (
            self._lacks(SIDE | CHANGE) | (not _traits_of(self.asked) & (SIDE | CHANGE))
        )
        self.names_it = self._is_full if self.asked else self.has(RESTATES) & bool(self._stated & RESTATES)
        self.agrees = (
            self.names_it & ~self._other_head & ~self.has(ASIDE | CHANGE) & ~self._is_opposite & ~self._is_other_line
        )
        self.silent = self._matched == 0

    def has(self, flags: int) -> Array:
        """The labels with any of these flags."""
        if flags not in self._having:
            self._having[flags] = (self._flags & flags).astype(bool)
        return self._having[flags]

    @property
    def in_topic(self) -> Array:
        """The labels with one of the query's other words."""
        found: Array = self._bits(_LIKE_TOPIC, len(self._topic)) != 0
        return found

    def features(self) -> Features:
        """Named columns, with a row for each label."""
        return self._own_features() | self._topic_features() | (self._asked_features() if self.asked else {})

    def substance_features(self) -> Features:
        """For an assay, where no value stands in for another: urea is no creatinine, however alike the words are."""
        is_named = self.has(MEASURE | NOUN)
        return {OTHER_SUBSTANCE: self.silent & is_named, NO_SUBSTANCE: self.silent & ~is_named & ~self.has(VERB)}

    def _own_features(self) -> Features:
        has = self.has
        # "Winds" may be the "wind gusts" that are asked for.
        fits = self._is_full | (~self.silent & ~self._lacks(SIDE, others=True))
        has_measure, has_noun, has_change = has(MEASURE), has(NOUN), has(CHANGE)
        is_hint = has(HINTED) & (self._phrases.heads == 0)
        # Any object has a height or a price, so the name of one is no sign that something else is measured.
        is_intrinsic = any(concept.intrinsic for term in self.asked for concept in term.senses)
        any_object = is_intrinsic and not _traits_of(self.asked) & ASIDE
        # With nothing else asked for, what a shelf holds may be meant, but a saving is never a price.
        is_apart = has(ASIDE) & has_measure & (self._kind != "money" and not self._ask.attribute)
        features = {
            "a sum or a share with no label" if self._kind in ("money", "percent") else "no label": self._phrases.slots[
                -1
            ]
            == 0,
            "label adds a measure": fits & has_measure & ~is_hint & ~(has(VAGUE) & ~self._other_head),
            "label adds a thing": fits & has_noun,
            "label swaps a word of the measure": ~fits & ~self.silent & has(NOUN | MEASURE | SIDE),
            "label is another measure": ~fits & self.silent & has_measure & ~is_hint,
            "label is another measure of it": ~fits & ~self.silent & has_measure & ~is_hint,
            "label is a measure among the other words": self.silent & ~fits & has(_MEASURE_IN_TOPIC),
            "label hints at another measure": is_hint & has_measure,
            "label ends in another measure": self._other_head,
            "label is an object's name" if any_object else "label is another thing": ~fits & has_noun,
            "label is some verb": has(VERB),
            "label is one side of a contrast": has(SIDE),
            "label is a part or an extra": has(ASIDE) & ~is_apart,
            "label is a measure apart": is_apart,
            _CHANGES.get(self._kind, "a change, not asked for"): has_change,
            "label restates the kind": has(RESTATES),
            "label is the whole, as asked" if self._stated & WHOLE else "label is the whole": has(WHOLE),
            "the opposite of what is asked": self._is_opposite,
            OTHER_LINE: self._is_other_line,
        }
        if "former" not in self._ask.statuses and not self._ask.time:
            features["a former value, by its label"] = has(FORMER)
        if not self._ask.attribute and not self._ask.by_topic and self._kind not in _ONE_IS_PRINCIPAL:
            for name in _WHICH_MEASURE:  # a width is as much a thing's size as a height is
                del features[name]
        if not self.asked:
            is_for_work = self._kind == "money" and is_pay(" ".join(self._ask.words))
            usual = self._phrases.meaning([lexicon().concepts["pay"]]) >= HINT if is_for_work else has(USUAL)
            features["label is the kind's usual measure"] = usual
        return features

    def _topic_features(self) -> Features:
        if not (count := len(self._topic)):
            return {}
        exact, alike = self._bits(_TOPIC, count), self._bits(_LIKE_TOPIC, count)
        each = np.float32(1 / math.sqrt(count))
        return {
            "label has the query's other words": np.bitwise_count(exact) * each,
            "label has their synonyms": np.bitwise_count(alike & ~exact) * each,
            "label has the last of them": exact >> (count - 1) != 0,
            "label is on their subject": self.has(_RELATED_TOPIC),
            "label is contrary to them": self.has(_CONTRARY),
        }

    def _asked_features(self) -> Features:
        count, matched = len(self.asked), self._matched
        exact, each = self._bits(_EXACT, count), np.float32(1 / count)
        is_part = ~self._is_full & ~self.silent & (~self.has(MEASURE | NOUN | SIDE) | ~self._lacks(SIDE, others=True))
        return {
            "label has the measure's words": np.bitwise_count(exact) * each,
            "label has the measure's synonyms": np.bitwise_count(matched & ~exact) * each,
            "label has words related to the measure": np.bitwise_count(self._bits(_RELATED, count) & ~matched) * each,
            "label has all of the measure": self._is_full,
            "a sum's label has part of it" if self._kind == "money" else "label has part of it": is_part,
            "label has the measure's last word": matched >> (count - 1) != 0,
            "label is near the measure in meaning": self._phrases.best_of(self._closeness) * self.silent,
            "label lacks the part asked for": self._lacks(ASIDE),
            "label lacks the side asked for": self._lacks(SIDE),
            "label lacks the change asked for": self._lacks(CHANGE),
            "label lacks a word that no lexicon knows": self._lacks(NOUN),
            "the kind's usual measure is asked for": self.silent
            & ~self.has(MEASURE)
            & is_usual(self._ask.attribute, self._kind),
            "a measure that anything has is asked for": self.silent & all(map(_is_intrinsic, self.asked)),
        }

    def _mark_topic(self, flags: Array) -> None:
        for place, term in enumerate(self._topic):
            if not (kin := self._phrases.kin(term)):
                continue
            flags[kin.related[flags[kin.related] == NOUN]] = _RELATED_TOPIC
            for number, likeness in kin.alike.items():
                if likeness >= SAME:
                    # The thing sought may share a word with a measure, as a "cost calculator" does.
                    kept = flags.item(number) & ~(MEASURE | HINTED | NOUN | VERB | SIDE | ASIDE | CHANGE)
                    kept |= _MEASURE_IN_TOPIC * bool(flags.item(number) & MEASURE)
                    flags[number] = kept | 1 << _LIKE_TOPIC + place | (likeness == NAME) << _TOPIC + place
            if kin.opposites:
                flags[kin.opposites] |= np.uint64(_OPPOSITE if term.traits & CHANGE else _CONTRARY)

    def _mark_asked(self, flags: Array) -> Array:
        """Also gives each term's closeness to the measure."""
        phrases = self._phrases
        closeness = np.zeros(len(flags), np.float32)
        for place, term in enumerate(self.asked):
            cosines = phrases.cosines(term)
            np.maximum(closeness, cosines, out=closeness)
            for number, likeness in phrases.alike(term, cosines).items():
                kept = (
                    flags.item(number) & ~(MEASURE | HINTED | NOUN | VERB | _MEASURE_IN_TOPIC) | 1 << _RELATED + place
                )
                if likeness >= SAME:
                    kept = kept & ~(term.traits & (ASIDE | SIDE | CHANGE)) | 1 << _SYNONYM + place
                flags[number] = kept | (likeness == NAME) << _EXACT + place
        for term in self.asked:
            flags[phrases.opposites(term)] |= np.uint64(_OPPOSITE)
        return closeness

    def _lacks(self, traits: int, *, others: bool = False) -> Array:
        """The labels that lack some asked term with these traits, or with `others`, one without."""
        wanted = sum(1 << place for place, term in enumerate(self.asked) if bool(term.traits & traits) != others)
        lacks: Array = self._matched & wanted != wanted
        return lacks

    def _bits(self, first: int, count: int) -> Array:
        bits: Array = (self._flags >> np.uint64(first)).astype(np.uint16) & (1 << count) - 1
        return bits


def _traits_of(terms: Sequence[Term]) -> int:
    return reduce(or_, (term.traits for term in terms), 0)


def _is_intrinsic(term: Term) -> bool:
    return any(concept.intrinsic for concept in term.senses)
