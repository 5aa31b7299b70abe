"""Tells a number that asks for something from one that belongs to a name: "windows 11", "12 angry men"."""

from numseek.engine.query import vocabulary
from numseek.engine.query.implied import implied
from numseek.engine.query.vocabulary import (
    ARTICLES,
    COUNTED,
    INTRODUCERS,
    LIGHT_VERBS,
    ROOMS,
    query_class,
    singular,
)
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.quantities.operators import operators


def is_condition(words: Words, clause: Clause) -> bool:
    """Whether a value is a condition. With no operator, a number may belong to a name."""
    value, before = clause.value, words[clause.first - 1 - (words[clause.first - 1] in ARTICLES)]
    is_loose = bool(clause.operator and clause.operator.phrase in query_class("loose"))
    if clause.sense and not (is_loose and value.kind == "count" and clause.number < 10):
        return not (clause.is_bare and _is_version(words, clause))
    if words[clause.at - 1] in vocabulary.NOT_AMOUNT_AFTER and not clause.attribute:
        return value.kind not in ("count", "duration") and words[clause.at - 1] not in ("no", "without")
    if _is_round_the_clock(words, clause) or _is_code(words, clause):
        return False
    if clause.is_bare and value.rule == "fraction" and clause.first == clause.at:
        return False  # "1/2 price"
    if clause.is_bare and clause.attribute and not clause.is_range:
        is_linked = not words.is_content(clause.at - 1) and clause.first < clause.at
        return is_linked or clause.head in vocabulary.VALUED or value.rule == "period"
    if value.kind != "count" or clause.attribute or value.rule == "period":
        return True
    if clause.is_range and not is_contrast(words, clause):
        follows_people = singular(words[clause.at - 1]) in vocabulary.PEOPLE
        return (
            not clause.is_bare
            or follows_people
            or _says_between(words, clause)
            or clause.first < clause.at
            or clause.number >= 100
        )
    if clause.is_bare:
        return value.unit is not None
    return _counts(words, clause, before)


def is_contrast(words: Words, clause: Clause) -> bool:
    """As in "the difference between 2 and 3"."""
    return words[clause.at - 1] in operators("queries").not_after["between"]


def _counts(words: Words, clause: Clause, before: str) -> bool:
    """Whether a count noun with no operator is a condition: "3 bedroom house" is, and "12 angry men" is a title."""
    written, noun = words.phrase(clause.at, clause.at + 1), (clause.value.unit or "").partition(" / ")[0]
    if noun in ROOMS:
        return True
    introduced = before in INTRODUCERS or before in LIGHT_VERBS or (before == "and" and clause.floor > 0)
    if noun in COUNTED:
        return introduced or not (clause.modifiers or written.startswith("one "))
    is_adjective = "-" in written and words.is_content(clause.at + 1)
    return (introduced or clause.first < clause.at) and not is_adjective


def names_a_group(words: Words, clause: Clause) -> bool:
    """As in "under-5 mortality" and "over-65 insurance"."""
    is_compound = (
        words[clause.at - 1] == "-" and words.touches_previous(clause.at - 1) and words.touches_previous(clause.at)
    )
    is_age = clause.is_bare and clause.number < 100 and words[clause.at - 2] in ("under", "over")
    return is_compound and is_age and words.is_content(clause.at + 1)


def _is_round_the_clock(words: Words, clause: Clause) -> bool:
    """As in "24 hour pharmacy" and "gym open 24 hours". A "24 hour battery" names what it measures."""
    if (clause.value.unit, clause.number) != ("hour", 24) or clause.is_range or clause.attribute:
        return False
    is_adjective = words.is_content(clause.at + 1) and not words.phrase(clause.at, clause.at + 1).endswith("s")
    return is_adjective or words[clause.at - 1] == "open"


def _is_code(words: Words, clause: Clause) -> bool:
    """As in "faucet 596-2210". People round the ends of a range, or end a price in 9."""
    ends = words.phrase(clause.at, clause.at + 1).split("-")
    is_pair = clause.is_bare and not clause.attribute and len(ends) == 2 and all(map(str.isdecimal, ends))
    return is_pair and clause.first == clause.at and any(len(end) > 2 and end[-1] not in "059" for end in ends)


def names_a_style(words: Words, clause: Clause) -> bool:
    """As in "60s inspired dress" and "retro 1950s fridge", which may be new."""
    following = words[clause.at + 1 + (words[clause.at + 1] == "-")]
    is_styled = following in query_class("styles") or words[clause.at - 1] == "retro"
    return clause.value.rule == "period" and not clause.sense and is_styled


def _is_version(words: Words, clause: Clause) -> bool:
    """As in "android 12 or higher", "python 3.9+": a small number straight after a name, with its operator after it."""
    follows_name = clause.first == clause.at and words.is_content(clause.at - 1)
    is_age = singular(words[clause.at - 1]) in vocabulary.PEOPLE or implied(clause) == "age"
    is_newer = bool(
        clause.operator and clause.operator.adjective and clause.operator.adjective.word in ("new", "late", "early")
    )
    return is_newer or (follows_name and clause.number < 30 and not clause.attribute and not is_age)


def _says_between(words: Words, clause: Clause) -> bool:
    written = words.phrase(clause.at, clause.at + 1)
    return written.startswith(("between", "from")) or (" to " in written and clause.number >= 10)
