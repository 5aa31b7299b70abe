"""Judges attribute phrases against the attribute that a condition names."""

from numseek.engine.linking.comparison import MATCH, OPPOSITE, TOPICAL, Comparison
from numseek.engine.linking.periods import is_pay
from numseek.engine.linking.roles import Agreement, Role, Rule, first_that_holds
from numseek.engine.linking.terms import (
    ASIDE,
    HINTED,
    MEASURE,
    MOST_TERMS,
    NOUN,
    RESTATES,
    SIDE,
    VERB,
    WHOLE,
    Phrases,
    Term,
    terms_of,
)
from numseek.indexer.reading.lexicon import HINT, lexicon

OTHER, UNLABELLED, AGREES = Role.OTHER, Role.UNLABELLED, Role.AGREES

_MOST_TOPIC_TERMS = 6


def judge(phrases: Phrases, kind: str, attribute: str, topic: str) -> Agreement:
    """Each phrase's role for a condition on this attribute."""
    terms = terms_of(attribute, kind)
    asked = _telling(terms)
    comparison = Comparison(phrases, asked, terms_of(topic.lower(), kind)[:_MOST_TOPIC_TERMS])
    whole = any(term.traits & WHOLE for term in terms)
    if asked:
        return comparison.refined(_specific(comparison, asked, whole))
    if any(term.traits & RESTATES for term in terms):
        return comparison.refined(_generic(comparison, whole))
    return comparison.refined(_unnamed(comparison, phrases, kind, topic))


def _telling(terms: list[Term]) -> list[Term]:
    """The terms that narrow down what is asked: not "speed" in "wind speed", nor "earned" in "earned revenue"."""
    named = {concept for term in terms for concept, weight in term.senses.items() if weight > HINT}

    def is_idle(term: Term) -> bool:
        if term.traits & HINTED and named:
            return not named.isdisjoint(term.senses) or lexicon().is_verb(term.text)
        return bool(term.traits & (RESTATES | WHOLE))

    return [term for term in terms if term.traits & (SIDE | ASIDE) or not is_idle(term)][-MOST_TERMS:]


def _specific(comparison: Comparison, asked: list[Term], whole: bool) -> Agreement:
    def matching(traits: int) -> int:
        return sum(MATCH << place for place, term in enumerate(asked) if term.traits & traits)

    has, has_all = comparison.has, comparison.has_all
    every, asides, sides, measures = matching(~0), matching(ASIDE), matching(SIDE), matching(MEASURE)
    other_noun, other_measure, off_topic = has(NOUN), has(MEASURE), ~has(TOPICAL)
    full_match, some_match, has_sides = has_all(every), has(every), has_all(sides)
    # Any object has a height or a price, so the name of one is no sign that something else is measured.
    is_intrinsic = any(concept.intrinsic for term in asked for concept in term.senses)
    any_object = not asides and (is_intrinsic or not matching(NOUN | MEASURE))
    rules: list[Rule] = [
        (has(OPPOSITE) & ~has_sides, OTHER, 0.0),
        (has(ASIDE) | comparison.other_head, OTHER, 0.05),
        (full_match & other_noun & ~has(WHOLE) & whole, UNLABELLED, 0.4),
        (full_match & other_measure, AGREES, 0.5),
        (full_match & has(NOUN | SIDE), AGREES, 0.65),
        (full_match, AGREES, 0.8),
        (~has_all(asides) & has(WHOLE | every), OTHER, 0.1),
        (some_match & other_measure, OTHER, 0.15),
        (some_match & other_noun, UNLABELLED if measures else OTHER, 0.3),
        (some_match & (~has_sides | has(WHOLE)), UNLABELLED, 0.45),
        (some_match, AGREES, 0.6),
        (other_measure, OTHER, 0.1),
        (other_noun & off_topic, UNLABELLED if any_object else OTHER, 0.15),
        (has(RESTATES | sides), UNLABELLED, 0.45),
        (has(SIDE | VERB) & off_topic, UNLABELLED, 0.2),
    ]
    return first_that_holds(rules, UNLABELLED, 0.3)


def _generic(comparison: Comparison, whole: bool) -> Agreement:
    """For an attribute that only restates the kind: "weight", "speed"."""
    has = comparison.has
    restates, topical = has(RESTATES), has(TOPICAL)
    rules: list[Rule] = [
        (has(ASIDE), OTHER, 0.05),
        (has(WHOLE) & whole, AGREES, 0.9),
        (restates & has(MEASURE | NOUN if whole else MEASURE) & ~topical, UNLABELLED, 0.7),
        (restates & has(NOUN) & ~topical, AGREES, 0.7),
        (restates, AGREES, 0.9),
        (topical, UNLABELLED, 0.7),
        (has(NOUN), UNLABELLED, 0.4),
    ]
    return first_that_holds(rules, UNLABELLED, 0.6)


def _unnamed(comparison: Comparison, phrases: Phrases, kind: str, topic: str) -> Agreement:
    """With no attribute everything agrees, and strength prefers what the kind usually measures."""
    concepts = lexicon().concepts
    if kind == "money":
        usual = [concepts["pay"]] if is_pay(topic) else [concepts["price"], concepts["rent"]]
    else:
        usual = [concept for concept in concepts.values() if kind in concept.default]
    has = comparison.has
    rules: list[Rule] = [
        (has(ASIDE), AGREES, 0.2),
        (has(TOPICAL) | (phrases.meaning(usual) >= HINT), AGREES, 0.9),
        (has(MEASURE | NOUN), AGREES, 0.6),
    ]
    return first_that_holds(rules, AGREES, 0.8)
