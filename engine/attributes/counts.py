"""Judges counts, where the noun says what is measured as much as the attribute does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from numseek.engine.attributes.measures import judge
from numseek.engine.attributes.roles import Agreement, Role, Rule, first_that_holds
from numseek.engine.attributes.terms import SAME, Phrases, Term, Trait, terms_of
from numseek.indexer.attributes.lexicon import HINT, lexicon
from numseek.indexer.quantities.label import Label

FOREIGN, OTHER, UNLABELLED, AGREES = Role
KIND = "count"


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
        self._bare = (self._spelled == "")[self._unit_of]

        concepts = lexicon().concepts
        self._people = [concept for concept in concepts.values() if concept.people]
        self._is_anyone = self._nouns.best_of(self._nouns.meaning([concepts["people"]]))[self._unit_of] > HINT
        self._is_someone = self._nouns.best_of(self._nouns.meaning(self._people))[self._unit_of] > HINT
        self._is_change = attributes.any_of(attributes.traits) & Trait.ASIDE != 0

    def judge(self, unit: str, attribute: str, topic: str) -> Agreement:
        noun, per = _split(unit)
        by_attribute = judge(self._attributes, KIND, attribute, topic)
        asked = [term for term in terms_of(attribute, KIND) if not term.traits & (Trait.RESTATES | Trait.WHOLE)]
        if noun:
            roles, strength = self._with_noun(noun, asked, by_attribute)
        elif asked:
            roles, strength = self._without_noun(asked, by_attribute)
        else:
            return by_attribute
        # A rate is not its count, and one period is not another.
        other_rate = (self._per != per)[self._unit_of] & ~self._bare
        roles[other_rate] = np.minimum(roles[other_rate], OTHER if per else UNLABELLED)
        strength[other_rate] *= 0.8
        return Agreement(roles, strength)

    def _with_noun(self, noun: str, asked: list[Term], by_attribute: Agreement) -> Agreement:
        nouns = terms_of(noun, KIND)[-1:]
        as_noun = np.maximum(_likeness(self._nouns, nouns), self._spelled == noun)[self._unit_of]
        same_noun = as_noun >= SAME
        # "a workforce of 300" and "employs 300 people" count employees.
        noun_in_attribute = _likeness(self._attributes, nouns) >= SAME
        senses = [concept for term in nouns for concept in term.senses]
        anyone = lexicon().concepts["people"] in senses
        someone = any(concept.people for concept in senses)
        may_be = self._bare | (self._is_anyone if someone else self._is_someone if anyone else False)

        if asked:
            agrees = by_attribute.roles == AGREES
            # "80,000 spectators" has the attribute "capacity" in its noun.
            attribute_in_noun = _likeness(self._nouns, asked[-1:])[self._unit_of] >= SAME
            compatible = same_noun | may_be
            rules: list[Rule] = [
                (compatible & agrees, AGREES, 0.95),
                (compatible & ~self._bare & (by_attribute.strength < 0.2) & self._is_change, OTHER, 0.1),
                (attribute_in_noun & (compatible | anyone | someone), AGREES, 0.8),
                (same_noun & (by_attribute.roles == OTHER), OTHER if anyone else UNLABELLED, 0.3),
                (same_noun, UNLABELLED, 0.6),
                (may_be & noun_in_attribute, UNLABELLED, 0.5),
                (may_be & ~self._bare, OTHER if anyone else UNLABELLED, 0.3),
            ]
        else:
            rules = [
                (same_noun & self._is_change, AGREES, 0.3),
                (as_noun > HINT, AGREES, 0.9),
                (may_be & noun_in_attribute & ~self._is_change, AGREES, 0.85),
                (same_noun, UNLABELLED, 0.65),
                (may_be & ~self._bare & self._names_a_measure() & someone, OTHER, 0.1),
                (may_be & ~self._bare, UNLABELLED, 0.4),
            ]
        roles, strength = first_that_holds(rules, FOREIGN, 0.0)
        return Agreement(roles, strength * (0.9 + 0.1 * by_attribute.strength))

    def _without_noun(self, asked: list[Term], by_attribute: Agreement) -> Agreement:
        """For "population over 5000", which "5,200 inhabitants" answers as well as "a population of 5,200"."""
        in_noun = _likeness(self._nouns, asked[-1:])[self._unit_of] >= SAME
        agrees = by_attribute.roles == AGREES
        of_people = any(concept.people for term in asked for concept in term.senses)
        rules: list[Rule] = [
            (in_noun & self._is_change, OTHER, 0.1),
            (in_noun & agrees, AGREES, 0.95),
            (in_noun, AGREES, 0.85),
            (agrees, AGREES, 0.6),
            (self._is_anyone & of_people & (by_attribute.roles == UNLABELLED), UNLABELLED, 0.4),
        ]
        roles, strength = first_that_holds(rules, FOREIGN, 0.0)
        return Agreement(
            np.where(self._bare, by_attribute.roles, roles), np.where(self._bare, by_attribute.strength, strength)
        )

    def _names_a_measure(self) -> NDArray[np.bool_]:
        named: NDArray[np.bool_] = self._attributes.heads != 0
        return named


def _split(unit: str) -> tuple[str, str]:
    noun, _, per = unit.partition(" / ")
    return noun.replace("_", " "), per


def _likeness(phrases: Phrases, terms: list[Term]) -> NDArray[np.float32]:
    """For each phrase, how nearly one of its words means the only term given."""
    if not terms:
        return np.zeros(phrases.slots.shape[1], dtype=np.float32)
    return phrases.best_of(phrases.likeness(terms[0], phrases.cosines(terms)[0]))
