"""What the rules for attributes share, and the choice among what they find.

A wrong attribute hides good documents, while a missing one only lets more quantities decide. So an unknown word is
taken only where the wording leaves little doubt.
"""

import re

from numseek.engine.query import vocabulary
from numseek.engine.query.vocabulary import (
    ANY_MEASURE,
    ARTICLES,
    COUNTED,
    INTRODUCERS,
    MODIFIERS,
    ROOMS,
    Measures,
    measures_of,
    singular,
)
from numseek.engine.query.words import VALUE, Clause, Words
from numseek.indexer.reading.quantities.nouns import canonical_noun
from numseek.indexer.reading.quantities.operators import Adjective
from numseek.indexer.reading.quantities.reading import cues
from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.settings import Settings

# The most words that an attribute has.
LONGEST = 4
TALLYING = ("measur", "total", "averag")

_LETTERS = re.compile(r"[^\W\d_][\w'-]*")
_NUMBER_WORD = re.compile(
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[mbt]r?illion|dozen|half|quarter|lakh|crore|k|m|mm|mn|bn|b|cr|between|fewer|ish|odd)s?(?:-.*)?"
)
# People write these units in place of an attribute: "mpg over 30", "calories under 500".
_DRIVING = cues("before a unit")
_NAMED_BY_UNIT = ("fuel economy", "energy", "area", "power", "rotation speed")


def settle(words: Words, clause: Clause, settings: Settings) -> None:
    """Choose among the attribute's sources: the words around the value, a comparative, and a noun's modifiers."""
    noun = implied(clause)
    if noun and not ANY_MEASURE.has_noun(clause.head):
        if clause.attribute and clause.attribute not in ANY_MEASURE.verbs:
            clause.kept += [at for at in range(clause.first, clause.at) if words[at] in clause.attribute.split()]
        clause.attribute = "height" if _is_about_stature(words, clause) else noun
    if clause.is_count_noun and clause.value.rule != "score":
        clause.attribute = modifiers(words, clause) or clause.attribute
    if clause.is_bare and not clause.value.unit and (clause.sense or clause.is_range):
        _read_unit_before(words, clause, settings)
    if clause.attribute == "off":
        clause.attribute, clause.kept = "discount", []
    could_be_age = clause.number <= 110 and (clause.is_bare or clause.value.unit in ("year", "month"))
    follows_person = not clause.attribute and singular(words[clause.first - 1]) in vocabulary.PEOPLE
    if clause.attribute in ("aged", "ages") or (could_be_age and follows_person and not is_tallied(words, clause)):
        clause.attribute = "age"


def is_tallied(words: Words, clause: Clause) -> bool:
    """Whether a clause opens with a verb that says nothing of what is measured: "averaging over 25"."""
    return words[clause.first].startswith(TALLYING)


def measures_for(clause: Clause) -> Measures:
    """The words that can name what a clause's value measures. A bare number can be any measure."""
    return ANY_MEASURE if clause.is_bare else measures_of(clause.value.kind)


def known_start(words: Words, measures: Measures, start: int, end: int) -> int:
    """Where the attribute that ends at `end` starts, going back over known words only."""
    first = max(words.compound_start(end - 1), start)
    for _ in range(LONGEST - 1):
        word = words[first - 1]
        is_part = measures.has_thing(word) and singular(word) == word
        if first <= start or not (word in MODIFIERS or measures.has_noun(word) or (first - 1 > start and is_part)):
            break
        first = max(words.compound_start(first - 1), start)
    return first


def is_introduced(words: Words, start: int) -> bool:
    """Whether the phrase at `start` describes something named earlier, as it does after "with"."""
    at = start - 1 - (words[start - 1] in ARTICLES)
    at -= words[at] == "/"
    if words[at] in ("and", ",", "but", "or", ";"):
        return any(word in INTRODUCERS or word == VALUE for word in words.lower[max(at - 12, 1) : at])
    return words[at] in INTRODUCERS and at > 0 and words[at - 1] not in ("i", "we", "you")


def names_measure(words: Words, clause: Clause, start: int, end: int) -> bool:
    """For a head with several meanings: a "market cap" is an amount of money, and a "baseball cap" is not."""
    if singular(words[end - 1]) not in ("range", "cap", "office", "point", "flow", "tag"):
        return True
    if clause.value.kind != "money" and not (clause.is_bare and words[end - 1] in ("cap", "office", "tag")):
        return True
    return end - start > 1 and words[end - 2] in ("market", "mkt", "box", "price", "cash", "salary")


def implied(clause: Clause) -> str | None:
    """The attribute that a clause's comparative names."""
    adjective = clause.operator and clause.operator.adjective
    return implied_by(adjective, clause) if adjective else None


def implied_by(adjective: Adjective, clause: Clause) -> str | None:
    """The attribute that an adjective names beside this value. "Higher than 5%" names none."""
    kind = clause.value.kind
    if kind == "duration" and adjective.noun in ("length", "speed"):
        return "duration" if adjective.noun == "length" else "time"
    if adjective.noun == "speed" and kind in ("data rate", "frequency", "rotation speed"):
        return "speed"
    if adjective.word in ("high", "low"):
        return adjective.noun if kind == "length" else None
    return adjective.noun or None if adjective.kind in (kind, "") or kind == "count" else None


def modifiers(words: Words, clause: Clause) -> str:
    """The words between a number and its count noun: "10 Olympic gold medals"."""
    inside = _LETTERS.findall(words.phrase(clause.at, clause.at + 1))
    noun = (clause.value.unit or "").partition(" / ")[0]
    last = next((at for at, word in enumerate(inside) if canonical_noun(word) == noun), 0)
    return " ".join(
        word for word in inside[:last] if word not in vocabulary.FUNCTION_WORDS and not _NUMBER_WORD.fullmatch(word)
    )


def _is_about_stature(words: Words, clause: Clause) -> bool:
    """People are shorter in height, and ropes in length."""
    is_short = bool(clause.operator and "short" in clause.operator.phrase)
    near = (singular(words[clause.first - step]) for step in (1, 2, 3))
    return (
        is_short
        and clause.value.kind == "length"
        and ("'" in words.source(clause.at, clause.at + 1) or not vocabulary.PEOPLE.isdisjoint(near))
    )


def _read_unit_before(words: Words, clause: Clause, settings: Settings) -> None:
    """Find a bare number's unit in the words before it: "mpg over 30", "number of employees above 50"."""
    if words[clause.first - 1] in ("most", "least", "highest", "lowest", "best"):
        clause.attribute, clause.first = None, clause.first + len((clause.attribute or "").split())
        return  # the word is the sort's: "most horsepower under 40k"
    is_named = clause.attribute is not None
    name = clause.attribute or (words[clause.first - 1] if clause.first > clause.floor else "")
    says_count = name.endswith(" count") or "number of" in words.phrase(clause.first, clause.at)
    rest, _, word = name.removesuffix(" count").rpartition(" ")
    noun = canonical_noun(word)
    is_plural = noun != word
    if (says_count and (is_plural or noun in COUNTED)) or (is_plural and noun in (COUNTED if is_named else ROOMS)):
        unit = resolve(noun, settings)
    elif len(word) > 2 and (not rest or rest in _DRIVING) and (is_named or clause.first > 1):
        unit = resolve(read_unit(word, settings), settings)
        if unit.kind not in _NAMED_BY_UNIT or word == "hp":
            return
    else:
        return
    clause.value.unit, clause.value.kind, clause.attribute = unit.name, unit.kind, rest or None
    clause.first -= not is_named
    if unit.kind == "fuel economy" and clause.first > clause.floor and words[clause.first - 1] in _DRIVING:
        clause.first -= 1
        clause.attribute = words[clause.first]
