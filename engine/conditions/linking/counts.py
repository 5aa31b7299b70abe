"""Counts, where the noun says what is measured as much as the attribute does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.labels import Array, Features, Overlap
from numseek.engine.conditions.linking.terms import SAME, Phrases, Term, terms_of
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import HINT, lexicon
from numseek.indexer.reading.quantities.nouns import PACK, PACK_NOUNS

KIND = "count"

# "Scored 600 times" and "sold 5m units" leave it to the verb to say what is counted.
_VAGUE_NOUNS = ("", "time", "unit", "item", PACK)
_TALLY = re.compile(r"\b(?:count|num|number|no|n|total)\b")


class Counted(NamedTuple):
    """Which labels count what is asked or might, which surely do, and their features."""

    comparable: Array
    agrees: Array
    features: Features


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
        self._is_vague = np.isin(self._spelled, _VAGUE_NOUNS).take(self._unit_of)

        concepts = lexicon().concepts
        roles = [concept for concept in concepts.values() if concept.people]
        self._is_people = (self._nouns.meaning([concepts["people"]]) > HINT).take(self._unit_of)
        self._is_some_people = (self._nouns.meaning(roles) > HINT).take(self._unit_of)
        self._names_people = self._is_bare & (attributes.meaning(roles) > HINT)  # "serves 6", "sleeps 4"
        self._is_one_word = np.array(
            [len(_TALLY.sub("", label.attribute).replace(" of ", "").split()) == 1 for label in labels]
        )
        self._is_tally = np.array([_is_tally(label.unit, label.attribute) for label in labels])

    def compare(self, unit: str, ask: Ask, overlap: Overlap) -> Counted:
        """`unit` is the query's noun, with any period."""
        noun, per = _split(unit)
        names_noun = self._noun_likeness(overlap.asked) >= SAME  # "80,000 seats" for a capacity
        in_topic = self._noun_likeness(terms_of(" ".join(ask.words), KIND)) >= SAME
        features = {
            "counts nothing named": self._is_bare & overlap.silent,
            "counts the measure": names_noun,
            "counts another of the query's words": in_topic & ~names_noun,
            "counts for another period" if per else "is a rate": (self._per != per).take(self._unit_of)
            & ~self._is_bare,
        }
        if noun not in _VAGUE_NOUNS or unit == PACK or (noun and not overlap.asked):
            comparable, agrees, own = self._by_noun(noun, names_noun, overlap)
            features |= own
        else:
            people = self._is_people & any(concept.people for term in overlap.asked for concept in term.senses)
            named = self._is_bare | names_noun | in_topic | ~overlap.silent | people
            comparable = named | (not overlap.asked or ask.question is not None)
            agrees = overlap.agrees | names_noun
            features |= {"counts people, who may be those asked for": people, "counts some other thing": ~named}
        terms = [*overlap.asked, *terms_of(noun, KIND)]
        if any(term.senses.get(lexicon().concepts["rating"], 0) > HINT for term in terms):
            comparable &= self._is_tally == _is_tally(noun, ask.attribute)
        return Counted(comparable, agrees & comparable, features)

    def labelled_as(self, unit: str) -> Array:
        """The labels whose attribute is a noun and no more: "bedrooms", "number of beds"."""
        terms = terms_of(_split(unit)[0], KIND)[-1:]
        labelled: Array = self._is_one_word & (self._attributes.likeness(terms[0]) >= SAME if terms else False)
        return labelled

    def is_unmoved(self, ask: Ask) -> bool:
        """Whether the ask's other words are like no noun that is counted."""
        return not any(map(self._nouns.kin, terms_of(" ".join(ask.words), KIND)))

    def _by_noun(self, noun: str, names_noun: Array, overlap: Overlap) -> Counted:
        terms = terms_of(noun, KIND)[-1:]
        likeness = np.maximum((self._spelled == noun).take(self._unit_of), self._noun_likeness(terms))
        # "A workforce of 300" and "employs 300 people" count employees.
        by_label = self._attributes.likeness(terms[0]) >= SAME if terms else np.zeros(len(likeness), bool)
        senses = terms[0].senses if terms else {}
        people, some_people = lexicon().concepts["people"] in senses, any(concept.people for concept in senses)
        # People may be passengers, and passengers are people.
        wider = self._is_people if some_people else (self._is_some_people | self._names_people) & people
        by_label &= (self._is_vague | wider) & (likeness <= HINT)
        by_measure = (self._is_vague & overlap.agrees) | (names_noun & (people or some_people))
        features = {
            "counts the noun asked for": likeness > HINT,
            "counts a noun like it": (likeness >= SAME) & (likeness <= HINT),
            "label is the noun asked for": by_label,
            "counts people, who may be those asked for": wider & (likeness < SAME),
            "a noun and a measure are asked for": np.full(len(likeness), bool(overlap.asked)),
        }
        return Counted((likeness >= SAME) | by_label | wider | by_measure, (likeness > HINT) | by_label, features)

    def _noun_likeness(self, terms: Sequence[Term]) -> Array:
        likeness = np.zeros(len(self._spelled), np.float32)
        for term in terms:
            np.maximum(likeness, self._nouns.likeness(term), out=likeness)
        return likeness.take(self._unit_of)


def _is_tally(unit: str, attribute: str) -> bool:
    """A rating of 4.5 is a level, while "1,200 ratings" and a "rating count" tell how many gave one."""
    return unit == "rating" or ("rating" in attribute and _TALLY.search(attribute) is not None)


def _split(unit: str) -> tuple[str, str]:
    noun, _, per = unit.partition(" / ")
    return PACK if noun in PACK_NOUNS else noun.replace("_", " "), per
