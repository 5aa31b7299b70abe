"""Judges attribute phrases against the attribute that a condition names."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from numseek.engine.attributes.periods import is_pay
from numseek.engine.attributes.roles import Agreement, Role, Rule, first_that_holds
from numseek.engine.attributes.terms import MOST_TERMS, RELATED_COSINE, SAME, Phrases, Term, Trait, terms_of
from numseek.indexer.attributes.lexicon import HINT, lexicon

_, OTHER, UNLABELLED, AGREES = Role

_MOST_TOPIC_TERMS = 8
# Flags for a phrase's term, beside its traits. The bits above these say which of the asked terms it matches.
_TOPICAL, _OPPOSITE, _MATCH = 1 << 8, 1 << 9, 1 << 10
_MEASURE, _RESTATES, _ASIDE, _SIDE, _WHOLE, _NOUN, _VERB, _HINTED = map(int, Trait)


class Comparison:
    """How the terms of a set of phrases stand to those of one query.

    A phrase's term keeps its traits only while the query doesn't account for it. So a phrase that still has MEASURE
    names some other measure, and one that still has NOUN is about some other thing.
    """

    def __init__(self, phrases: Phrases, asked: Sequence[Term], topic: Sequence[Term]) -> None:
        cosines = phrases.cosines([*asked, *topic])
        flags = phrases.traits.copy()
        self._likeness = np.zeros(len(flags), dtype=np.float32)
        self._closeness = cosines.max(axis=0, initial=0)

        if topic:
            flags[(cosines[len(asked) :].max(axis=0) >= RELATED_COSINE) & (flags == _NOUN)] = _TOPICAL
        for term, row in zip(topic, cosines[len(asked) :], strict=True):
            alike = np.flatnonzero(phrases.likeness(term, row) >= SAME)
            flags[alike] = flags[alike] & (_MEASURE | _RESTATES | _HINTED) | _TOPICAL
        for number, (term, row) in enumerate(zip(asked, cosines, strict=False)):
            likeness = phrases.likeness(term, row)
            related = np.flatnonzero(likeness)
            flags[related] &= ~np.uint16(_MEASURE | _NOUN | _VERB | _HINTED)
            alike = related[likeness[related] >= SAME]
            flags[alike] |= _MATCH << number
            if term.traits & (_ASIDE | _SIDE):
                flags[alike] &= ~np.uint16(_ASIDE | _SIDE)
            flags[phrases.opposites(term)] |= _OPPOSITE
            np.maximum(self._likeness, likeness, out=self._likeness)

        self._phrases = phrases
        self._flags = phrases.any_of(flags)
        self.other_head: NDArray[np.bool_] = flags[phrases.heads] & _MEASURE != 0

    def has(self, flags: int) -> NDArray[np.bool_]:
        """The phrases with any of these flags."""
        found: NDArray[np.bool_] = self._flags & flags != 0
        return found

    def has_all(self, flags: int) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self._flags & flags == flags
        return found

    def refined(self, agreement: Agreement) -> Agreement:
        """Breaks ties in strength: for the exact word, for the whole, and for words near the query's."""
        likeness = self._phrases.best_of(self._likeness * np.float32(0.16) + self._closeness * np.float32(0.04))
        strength = agreement.strength + likeness + self.has(_WHOLE) * np.float32(0.04)
        return Agreement(agreement.roles, strength.clip(0, 1))


def judge(phrases: Phrases, kind: str, attribute: str, topic: str) -> Agreement:
    """Each phrase's role for a condition on this attribute."""
    terms = terms_of(attribute, kind)
    topical = terms_of(topic.lower(), kind)[:_MOST_TOPIC_TERMS]
    asked = _telling(terms)
    comparison = Comparison(phrases, asked, topical)
    if asked:
        return comparison.refined(_specific(comparison, asked))
    if any(term.traits & _RESTATES for term in terms):
        return comparison.refined(_generic(comparison))
    return comparison.refined(_unnamed(comparison, phrases, kind, topic))


def _telling(terms: list[Term]) -> list[Term]:
    """The terms that narrow down what is asked: not "speed" in "wind speed", nor "earned" in "earned revenue"."""
    has_name = any(term.traits & (_MEASURE | _RESTATES) and not term.traits & (_HINTED | _ASIDE) for term in terms)
    kept = [
        term
        for term in terms
        if not term.traits & (_RESTATES | _WHOLE) or term.traits & _SIDE
        if not (has_name and term.traits & _HINTED and not term.traits & (_SIDE | _ASIDE))
    ]
    return kept[-MOST_TERMS:]


def _specific(comparison: Comparison, asked: list[Term]) -> Agreement:
    def bits(traits: int) -> int:
        return sum(_MATCH << number for number, term in enumerate(asked) if term.traits & traits)

    has, has_all = comparison.has, comparison.has_all
    every, asides, sides, measures = bits(~0), bits(_ASIDE), bits(_SIDE), bits(_MEASURE)
    other_noun, other_measure = has(_NOUN), has(_MEASURE)
    whole_match, some_match = has_all(every), has(every & ~sides) | has(sides & measures)
    # Any object has a height or a price, so the name of one is no sign that something else is measured.
    any_object = not asides and (
        any(concept.intrinsic for term in asked for concept in term.senses)
        or not bits(~(_VERB | _HINTED | _MEASURE | _SIDE))
        and not bits(_MEASURE)
    )
    rules: list[Rule] = [
        (has(_OPPOSITE) & ~has_all(sides) if sides else has(_OPPOSITE), OTHER, 0.0),
        (has(_ASIDE) | comparison.other_head, OTHER, 0.05),
        (whole_match & other_measure, AGREES, 0.5),
        (whole_match & (other_noun | has(_SIDE)), AGREES, 0.65),
        (whole_match, AGREES, 0.8),
        (~has_all(asides) & has(_WHOLE | every), OTHER, 0.1),
        (some_match & other_noun, UNLABELLED if measures else OTHER, 0.3),
        (some_match & ~has_all(sides), UNLABELLED, 0.5),
        (some_match, AGREES, 0.6),
        (other_measure & ~has(_TOPICAL), OTHER, 0.1),
        (other_noun & ~has(_TOPICAL), UNLABELLED if any_object else OTHER, 0.2),
        (has(_TOPICAL | _RESTATES | sides), UNLABELLED, 0.45),
    ]
    return first_that_holds(rules, UNLABELLED, 0.4)


def _generic(comparison: Comparison) -> Agreement:
    """For an attribute that only restates the kind: "weight", "speed"."""
    has = comparison.has
    restates = has(_RESTATES)
    rules: list[Rule] = [
        (has(_ASIDE), OTHER, 0.05),
        (restates & has(_MEASURE) & ~has(_TOPICAL), UNLABELLED, 0.7),
        (restates & has(_NOUN) & ~has(_TOPICAL), AGREES, 0.7),
        (restates, AGREES, 0.9),
        (has(_TOPICAL), UNLABELLED, 0.7),
        (has(_NOUN), UNLABELLED, 0.4),
    ]
    return first_that_holds(rules, UNLABELLED, 0.6)


def _unnamed(comparison: Comparison, phrases: Phrases, kind: str, topic: str) -> Agreement:
    """With no attribute everything agrees, and strength prefers what the kind usually measures."""
    concepts = lexicon().concepts
    usual = [concept for concept in concepts.values() if kind in concept.default]
    if kind == "money":
        usual = [concepts["pay"]] if is_pay(topic) else [concepts["price"], concepts["rent"]]
    is_usual = phrases.best_of(phrases.meaning(usual)) >= HINT
    has = comparison.has
    rules: list[Rule] = [
        (has(_ASIDE), AGREES, 0.2),
        (has(_TOPICAL) | is_usual, AGREES, 0.9),
        (has(_MEASURE | _NOUN), AGREES, 0.6),
    ]
    return first_that_holds(rules, AGREES, 0.8)
