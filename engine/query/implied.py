"""Attributes and units that a query implies without naming them: "lighter than", "adults over 65", "mpg over 30"."""

from numseek.engine.query import vocabulary
from numseek.engine.query.vocabulary import ANY_MEASURE, COUNTED, ROOMS, TALLYING, singular
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.quantities.nouns import canonical_noun
from numseek.indexer.reading.quantities.operators import Adjective
from numseek.indexer.reading.quantities.reading import cues
from numseek.indexer.reading.quantities.units import read_unit

_DRIVING = cues("before a unit")
# People write the units of these kinds in place of an attribute: "mpg over 30", "calories under 500".
_NAMED_BY_UNIT = ("fuel economy", "energy", "area", "power", "rotation speed")
_OLDEST = 110


def read_comparative(words: Words, clause: Clause) -> None:
    """A comparative names the attribute, unless a noun has."""
    noun = implied(clause)
    if noun and not ANY_MEASURE.has_noun(clause.head):
        if clause.attribute and clause.attribute not in ANY_MEASURE.verbs:
            clause.kept += [at for at in range(clause.first, clause.at) if words[at] in clause.attribute.split()]
        clause.attribute = "height" if _is_about_stature(words, clause) else noun


def read_modifiers(_: Words, clause: Clause) -> None:
    """The words between a number and its count noun say which are counted."""
    if clause.is_count_noun and clause.value.rule != "score":
        clause.attribute = clause.modifiers or clause.attribute


def read_age(words: Words, clause: Clause) -> None:
    """A small number after a word for people is their age."""
    could_be_age = clause.number <= _OLDEST and (clause.is_bare or clause.value.unit in ("year", "month"))
    follows_person = not clause.attribute and singular(words[clause.first - 1]) in vocabulary.PEOPLE
    if clause.attribute in ("aged", "ages") or (
        could_be_age and follows_person and words[clause.first] not in TALLYING
    ):
        clause.attribute = "age"


def implied(clause: Clause) -> str | None:
    """The attribute that a clause's comparative names."""
    adjective = clause.operator and clause.operator.adjective
    return implied_by(adjective, clause) if adjective else None


def implied_by(adjective: Adjective, clause: Clause) -> str | None:
    """The attribute that an adjective names beside this value. "Higher than 5%" names none."""
    kind = clause.value.kind
    if clause.value.unit == "gauge":
        return None
    if kind == "duration" and adjective.noun in ("length", "speed"):
        return "duration" if adjective.noun == "length" else "time"
    if adjective.noun == "speed" and kind in ("data rate", "frequency", "rotation speed"):
        return "speed"
    if adjective.word in ("high", "low"):
        return adjective.noun if kind == "length" else None
    return adjective.noun or None if adjective.kind in (kind, "") or kind == "count" else None


def _is_about_stature(words: Words, clause: Clause) -> bool:
    """People are shorter in height, and ropes in length."""
    is_short = bool(clause.operator and "short" in clause.operator.phrase)
    near = (singular(words[clause.first - step]) for step in (1, 2, 3))
    return (
        is_short
        and clause.value.kind == "length"
        and ("'" in words.source(clause.at, clause.at + 1) or not vocabulary.PEOPLE.isdisjoint(near))
    )


def read_unit_before(words: Words, clause: Clause) -> None:
    """Find a bare number's unit in the words before it: "mpg over 30", "number of employees above 50"."""
    if not clause.is_bare or clause.value.unit or not (clause.sense or clause.is_range):
        return
    if words[clause.first - 1] in vocabulary.SORTING:
        clause.attribute, clause.first = None, clause.first + len((clause.attribute or "").split())
        return  # the word is the sort's: "most horsepower under 40k"
    is_named = clause.attribute is not None
    name = clause.attribute or (words[clause.first - 1] if clause.first > clause.floor else "")
    says_count = name.endswith(" count") or "number of" in words.phrase(clause.first, clause.at)
    rest, _, word = name.removesuffix(" count").rpartition(" ")
    noun = canonical_noun(word)
    is_plural = noun != word
    if (says_count and (is_plural or noun in COUNTED)) or (is_plural and noun in (COUNTED if is_named else ROOMS)):
        unit = words.reading.resolve(noun)
    elif len(word) > 2 and (not rest or rest in _DRIVING) and (is_named or clause.first > 1):
        unit = words.reading.resolve(read_unit(word, words.reading.settings))
        if unit.kind not in _NAMED_BY_UNIT or word == "hp":
            return
    else:
        return
    clause.value.unit, clause.value.kind, clause.attribute = unit.name, unit.kind, rest or None
    clause.first -= not is_named
    if unit.kind == "fuel economy" and clause.first > clause.floor and words[clause.first - 1] in _DRIVING:
        clause.first -= 1
        clause.attribute = words[clause.first]
