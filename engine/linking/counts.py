"""Judges counts, where the noun says what is measured as much as the attribute does."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from numseek.engine.linking.measures import judge
from numseek.engine.linking.roles import Agreement, Role, Rule, first_that_holds
from numseek.engine.linking.terms import ASIDE, RESTATES, SAME, WHOLE, Phrases, Term, terms_of
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import HINT, lexicon

FOREIGN, OTHER, UNLABELLED, AGREES = Role
KIND = "count"

# "Scored 600 times" and "sold 5m units" leave it to the verb to say what is counted.
_VAGUE_NOUNS = ("time", "unit", "item", "piece", "count")
_TALLY = re.compile(r"\b(?:count|num|number|no|n|total)\b")


class Counts:
    """The labels of the kind "count"."""

    def __init__(self, labels: Sequence[Label], attributes: Phrases) -> None:
        self._attributes = attributes
        units = {unit: number for number, unit in enumerate(dict.fromkeys(label.unit for label in labels))}
        self._unit_of = np.array([units[label.unit] for label in labels], dtype=np.intp)
        split = [_split(unit) for unit in units]
        self._nouns = Phrases([noun for noun, _ in split], KIND)
        self._spelled = np.array([noun for noun, _ in split], dtype=np.str_)
        self._per = np.array([per for _, per in split], dtype=np.str_)
        self._is_bare = (self._spelled == "").take(self._unit_of)
        self._is_vague = np.isin(self._spelled, ("", *_VAGUE_NOUNS)).take(self._unit_of)

        concepts = lexicon().concepts
        roles = [concept for concept in concepts.values() if concept.people]
        self._is_people = (self._nouns.meaning([concepts["people"]]) > HINT).take(self._unit_of)
        self._is_some_people = (self._nouns.meaning(roles) > HINT).take(self._unit_of)
        self._names_people = self._is_bare & (attributes.meaning(roles) > HINT)  # "serves 6", "sleeps 4"
        self._rating = concepts["rating"]
        self._is_tally = np.array([_is_tally(label.unit, label.attribute) for label in labels])
        self._is_change = attributes.any_of(attributes.traits) & ASIDE != 0

    def judge(self, unit: str, attribute: str, topic: str) -> Agreement:
        noun, per = _split(unit)
        by_attribute = judge(self._attributes, KIND, attribute, topic)
        asked = [term for term in terms_of(attribute, KIND) if not term.traits & (RESTATES | WHOLE)]
        if asked and noun in ("", *_VAGUE_NOUNS):
            roles, strength = self._by_attribute(asked[-1], by_attribute)
        elif noun:
            roles, strength = self._by_noun(noun, asked[-1] if asked else None, by_attribute)
        else:
            return by_attribute
        if any(term.senses.get(self._rating, 0) > HINT for term in [*asked, *terms_of(noun, KIND)]):
            wrong = self._is_tally != _is_tally(noun, attribute)
            roles[wrong], strength[wrong] = FOREIGN, 0
        # A rate is not its count, and one period is not another.
        other_rate = (self._per != per).take(self._unit_of) & ~self._is_bare
        roles[other_rate & (roles > OTHER)] = OTHER if per else UNLABELLED
        strength[other_rate] *= 0.8
        return Agreement(roles, strength)

    def _by_noun(self, noun: str, asked: Term | None, by_attribute: Agreement) -> Agreement:
        term = next(reversed(terms_of(noun, KIND)), None)
        as_noun = (self._spelled == noun).astype(np.float32)
        in_attribute: NDArray[np.bool_] = np.zeros(len(self._unit_of), dtype=np.bool_)
        if term:
            as_noun = np.maximum(as_noun, self._nouns.likeness(term))
            in_attribute = self._attributes.likeness(term) >= SAME  # "a workforce of 300", "employs 300 people"
        as_noun = as_noun.take(self._unit_of)
        same_noun = as_noun >= SAME
        senses = term.senses if term else {}
        people, some_people = lexicon().concepts["people"] in senses, any(concept.people for concept in senses)
        # People may be passengers, and passengers are people.
        wider = self._is_people if some_people else self._is_some_people & people
        may_be = self._is_vague | wider

        if asked:
            in_noun = (self._nouns.likeness(asked) >= SAME).take(self._unit_of)  # "80,000 seats" for a capacity
            rules: list[Rule] = [
                ((same_noun | may_be) & (by_attribute.roles == AGREES), AGREES, 0.95),
                ((same_noun | wider) & self._is_change, OTHER, 0.1),
                (in_noun & (same_noun | people | some_people), AGREES, 0.8),
                (same_noun & (by_attribute.strength < 0.05), OTHER, 0.1),
                (same_noun & (by_attribute.roles == OTHER), OTHER if people else UNLABELLED, 0.3),
                (same_noun, UNLABELLED, 0.6),
                (may_be & in_attribute, UNLABELLED, 0.5),
                (wider, OTHER if people else UNLABELLED, 0.3),
            ]
        else:
            rules = [
                (same_noun & self._is_change, UNLABELLED, 0.3),
                (as_noun > HINT, AGREES, 0.9),
                (may_be & in_attribute & ~self._is_change, AGREES, 0.85),
                (same_noun, UNLABELLED, 0.65),
                (wider & (self._attributes.heads != 0) & some_people, OTHER, 0.1),
                (wider | (self._names_people & people), UNLABELLED, 0.4),
            ]
        roles, strength = first_that_holds(rules, FOREIGN, 0.0)
        return Agreement(roles, strength * (0.9 + 0.1 * by_attribute.strength))

    def _by_attribute(self, asked: Term, by_attribute: Agreement) -> Agreement:
        """For "population over 5000", which "5,200 inhabitants" answers as well as "a population of 5,200"."""
        in_noun = (self._nouns.likeness(asked) >= SAME).take(self._unit_of)
        agrees = by_attribute.roles == AGREES
        some_people = any(concept.people for concept in asked.senses)
        rules: list[Rule] = [
            (in_noun & self._is_change, OTHER, 0.1),
            (in_noun & agrees, AGREES, 0.95),
            (in_noun, AGREES, 0.85),
            (agrees, AGREES, 0.6),
            (self._is_people & some_people & (by_attribute.roles == UNLABELLED), UNLABELLED, 0.4),
        ]
        roles, strength = first_that_holds(rules, FOREIGN, 0.0)
        as_bare = self._is_bare | (self._is_vague & agrees)
        roles = np.where(as_bare, by_attribute.roles, roles)
        # With neither a unit nor a word to go by, a number could be anything.
        roles[self._is_bare & (roles == UNLABELLED) & (self._attributes.likeness(asked) == 0)] = OTHER
        return Agreement(roles, np.where(as_bare, by_attribute.strength, strength))


def _is_tally(unit: str, attribute: str) -> bool:
    """A rating of 4.5 is a level, while "1,200 ratings" and a "rating count" tell how many gave one."""
    return unit == "rating" or ("rating" in attribute and _TALLY.search(attribute) is not None)


def _split(unit: str) -> tuple[str, str]:
    noun, _, per = unit.partition(" / ")
    return noun.replace("_", " "), per
