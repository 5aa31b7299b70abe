"""Builds a clause around each value, and keeps those that ask for something."""

import re
from itertools import pairwise

from numseek.engine.query import attributes, comparisons, dates, vocabulary
from numseek.engine.query.vocabulary import ANY_MEASURE, ARTICLES, COUNTED, INTRODUCERS, LIGHT_VERBS, singular
from numseek.engine.query.words import Clause, Words
from numseek.indexer.quantities.nouns import canonical_noun
from numseek.indexer.quantities.operators import operators
from numseek.indexer.quantities.units import read_unit, resolve
from numseek.indexer.settings import Settings

_LIMITS = {"max": "at_most", "maximum": "at_most", "min": "at_least", "minimum": "at_least"}
_UPPER, _LOWER = ("less", "at_most"), ("more", "at_least")
_LETTERS = re.compile(r"[^\W\d_][\w'-]*")
_NUMBER_WORD = re.compile(
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[mbt]r?illion|dozen|half|quarter|lakh|crore|k|m|mm|mn|bn|b|cr|between|fewer|ish|odd)s?(?:-.*)?"
)
# Above this, a budget is a film's or a city's, and below it a shopper's.
_LARGEST_SHOPPING_BUDGET = 1_000_000


def read_clauses(words: Words, settings: Settings) -> list[Clause]:
    """The clauses of a query that are conditions, in order."""
    read: list[tuple[Clause, bool]] = []
    floor = 0
    for at, mentions in words.values.items():
        if at < floor:
            continue
        clause = Clause(at=at, mentions=mentions, floor=floor, first=at, last=at + 1)
        asks = _read(words, clause, settings)
        read.append((clause, asks))
        if asks:
            floor = clause.last
    wanted = {clause.at for clause, asks in read if asks}
    for (left, _), (right, _) in pairwise(read):
        if _share(words, left, right) and wanted & {left.at, right.at}:
            wanted |= {left.at, right.at}
    return [clause for clause, _ in read if clause.at in wanted]


def are_alternatives(words: Words, left: Clause, right: Clause) -> bool:
    """Whether "or" joins two neighbouring clauses."""
    between = [words[at] for at in range(left.last, right.first)]
    if "or" not in between:
        return False
    after = range(right.first - between[::-1].index("or"), right.first)
    return "or" in between[:2] and not words.is_content(left.last) or not any(map(words.is_content, after))


def _read(words: Words, clause: Clause, settings: Settings) -> bool:
    """Apply each rule in turn. Returns whether the clause is a condition, and not part of a name."""
    dates.settle_year(words, clause)
    _read_margin_before(words, clause, settings)
    comparisons.read_inside(words, clause)
    comparisons.read_before(words, clause)
    comparisons.read_after(words, clause)
    _read_margin_after(words, clause, settings)
    comparisons.read_range_words(words, clause)
    comparisons.read_negation(words, clause)
    if clause.value.kind == "year":
        asks_for_date = dates.read_date_words(words, clause)
        return asks_for_date or bool(clause.sense) or (clause.is_range and not _is_contrast(words, clause))
    attributes.read_before(words, clause)
    _read_operator_beyond_attribute(words, clause)
    attributes.read_after(words, clause)
    comparisons.read_after(words, clause)
    _read_budget(words, clause)
    asks = _asks(words, clause)
    _settle_attribute(words, clause, settings)
    return asks


def _read_operator_beyond_attribute(words: Words, clause: Clause) -> None:
    """ "over the age of 65", "max price $500", "minimum salary of"."""
    if not clause.attribute:
        return
    limit, _, rest = clause.attribute.partition(" ")
    if limit in _LIMITS and rest and not any(singular(word) in vocabulary.EXTREMES for word in rest.split()):
        clause.attribute = rest
        if clause.sense in (None, "around", "equal") and not clause.is_range:
            clause.sense = "at_most" if _LIMITS[limit] == "at_most" else "at_least"
    elif clause.sense is None and not clause.is_range:
        comparisons.read_before(words, clause)
        if clause.sense:
            comparisons.read_negation(words, clause)
    if clause.attribute in _LIMITS:
        clause.attribute = None


def _read_margin_before(words: Words, clause: Clause, settings: Settings) -> None:
    """ "within 10% of $500", "within 2 cm of 180 cm"."""
    if words[clause.at - 1] == "within" and words[clause.at + 1] == "of" and clause.at + 2 in words.values:
        margin = clause.value
        centre = words.values[clause.at + 2]
        if margin.kind in ("percent", centre[0].kind) and not clause.is_bare:
            clause.mentions, clause.first, clause.at, clause.last = centre, clause.at - 1, clause.at + 2, clause.at + 3
            _set_reach(clause, margin.high or 0.0, margin.unit, settings)


def _read_margin_after(words: Words, clause: Clause, settings: Settings) -> None:
    """ "$500 give or take 50"."""
    if clause.operator and clause.operator.phrase == "give or take" and clause.last in words.values:
        margin = words.values[clause.last][0]
        if margin.unit is None or margin.kind in ("percent", clause.value.kind):
            clause.last += 1
            _set_reach(clause, margin.high or 0.0, margin.unit, settings)


def _set_reach(clause: Clause, margin: float, unit: str | None, settings: Settings) -> None:
    if unit == "percent" and clause.value.unit != "percent":
        margin *= clause.number / 100
    elif unit and clause.value.unit:
        margin *= resolve(unit, settings).factor / resolve(clause.value.unit, settings).factor
    clause.sense, clause.reach = "around", abs(margin)


def _read_budget(words: Words, clause: Clause) -> None:
    """A shopper's budget is a ceiling on the price: "my budget is $500", "I have $500 to spend"."""
    if clause.value.kind != "money" and not clause.is_bare:
        return
    attribute = (clause.attribute or "").split()
    if words[clause.last] == "to" and words[clause.last + 1] == "spend":
        clause.last += 2
    elif attribute[-1:] == ["budget"]:
        owner = words[clause.first - 1 - (words[clause.first - 1] in ("a", "an"))]
        is_its_own = clause.number >= _LARGEST_SHOPPING_BUDGET or (
            owner in ("with", "whose") and clause.sense in _LOWER
        )
        if (is_its_own or "production" in attribute) and owner not in ("my", "our"):
            return
    elif attribute not in (["spend"], ["pay"]) or not {"i", "we", "to", "can"} & {
        words[clause.first - 1],
        words[clause.first - 2],
    }:
        return
    clause.attribute = None
    if clause.sense is None and not clause.is_range:
        clause.sense = "at_most"


def _asks(words: Words, clause: Clause) -> bool:
    """Whether a value is a condition. With no operator, a number may belong to a name."""
    value, before = clause.value, words[clause.first - 1 - (words[clause.first - 1] in ARTICLES)]
    is_loose = bool(clause.operator and clause.operator.phrase in ("about", "near", "around", "by"))
    if clause.sense and not (is_loose and value.kind == "count" and clause.number < 10):
        return not (clause.is_bare and _is_version(words, clause))
    if words[clause.at - 1] in vocabulary.NOT_AMOUNT_AFTER and not clause.attribute:
        return value.kind not in ("count", "duration") and words[clause.at - 1] not in ("no", "without")
    if value.kind != "count" or clause.attribute or value.rule == "period":
        return not (
            clause.is_bare and (clause.attribute or "").split()[-1:] in (["level"], ["number"], ["office"], ["point"])
        )
    if clause.is_range and not _is_contrast(words, clause):
        return not clause.is_bare or _says_between(words, clause) or clause.first < clause.at or clause.number >= 100
    if clause.is_bare:
        return False
    introduced = before in INTRODUCERS or before in LIGHT_VERBS or clause.first < clause.at
    return (value.unit or "").partition(" / ")[0] in COUNTED or introduced or (before == "and" and clause.floor > 0)


def _is_version(words: Words, clause: Clause) -> bool:
    """ "android 12 or higher", "python 3.9+": a small number straight after a name, with its operator after it."""
    follows_name = clause.first == clause.at and words.is_content(clause.at - 1)
    is_age = singular(words[clause.at - 1]) in vocabulary.PEOPLE or _implied(clause) == "age"
    is_newer = bool(
        clause.operator and clause.operator.adjective and clause.operator.adjective.word in ("new", "late", "early")
    )
    return is_newer or (follows_name and clause.number < 30 and not clause.attribute and not is_age)


def _says_between(words: Words, clause: Clause) -> bool:
    return words.phrase(clause.at, clause.at + 1).startswith(("between", "from"))


def _is_contrast(words: Words, clause: Clause) -> bool:
    """ "the difference between 2 and 3"."""
    return words[clause.at - 1] in operators("queries").not_after["between"]


def _implied(clause: Clause) -> str | None:
    adjective = clause.operator and clause.operator.adjective
    return attributes.implied_by(adjective, clause) if adjective else None


def _settle_attribute(words: Words, clause: Clause, settings: Settings) -> None:
    """Choose among the attribute's sources, and find a unit in it: "mpg over 30", "number of employees above 50"."""
    value, implied = clause.value, _implied(clause)
    if implied and not (clause.attribute and ANY_MEASURE.has_noun(clause.attribute.split()[-1])):
        if clause.attribute and clause.attribute not in ANY_MEASURE.verbs:
            clause.kept += [at for at in range(clause.first, clause.at) if words[at] in clause.attribute.split()]
        clause.attribute = implied
    if value.kind == "count" and value.unit:
        clause.attribute = _modifiers(words, clause) or clause.attribute
    if clause.is_bare and (clause.sense or clause.is_range):
        _read_unit_before(words, clause, settings)
    previous = words[clause.first - 1]
    if not clause.attribute and singular(previous) in vocabulary.PEOPLE and clause.number <= 110:
        if clause.is_bare or value.unit in ("year", "month"):
            clause.attribute = "age"


def _modifiers(words: Words, clause: Clause) -> str:
    """The words between a number and its count noun: "10 Olympic gold medals"."""
    inside = _LETTERS.findall(words.phrase(clause.at, clause.at + 1))
    noun = (clause.value.unit or "").partition(" / ")[0]
    last = next((at for at, word in enumerate(inside) if canonical_noun(word) == noun), 0)
    return " ".join(
        word for word in inside[:last] if word not in vocabulary.FUNCTION_WORDS and not _NUMBER_WORD.fullmatch(word)
    )


def _read_unit_before(words: Words, clause: Clause, settings: Settings) -> None:
    named = clause.attribute is not None
    name = (clause.attribute or words[clause.first - 1]).removesuffix(" count")
    if not name or (not named and clause.first <= clause.floor):
        return
    noun = canonical_noun(name.split()[-1])
    counts = "number of" in words.phrase(clause.first, clause.at) or (named and name != clause.attribute)
    is_plural = noun != name.split()[-1]
    if (
        noun in ("bedroom", "bathroom")
        or (counts and (is_plural or noun in COUNTED))
        or (named and is_plural and noun in COUNTED)
    ):
        unit, rest = noun, name.rpartition(" ")[0]
    elif (
        len(name) > 2
        and (named or clause.first > 1)
        and (spelled := read_unit(name, settings))
        and not ANY_MEASURE.has_thing(name)
    ):
        unit, rest = spelled, ""
        if not named and resolve(unit, settings).kind not in (
            "fuel economy",
            "energy",
            "area",
            "power",
            "rotation speed",
        ):
            return
    else:
        return
    clause.value.unit, clause.value.kind = unit, resolve(unit, settings).kind
    clause.attribute = rest or None
    clause.first -= not named


def _share(words: Words, left: Clause, right: Clause) -> bool:
    """Let a pair such as "over 2 but under 4 kg" or "8 or 16GB of RAM" share its unit and attribute."""
    between = [words[at] for at in range(left.last, min(right.first, left.last + 4))]
    if not set(between) <= {"and", "or", "but", ",", "&", "yet", "to", "-", "/", "a", "is", "with"} or len(between) > 3:
        return False
    senses = [None if clause.negated else clause.sense for clause in (left, right)]
    upper = [
        sense in _UPPER or (clause.negated and clause.sense in _LOWER)
        for sense, clause in zip(senses, (left, right), strict=True)
    ]
    bounded = left.sense in _UPPER + _LOWER and right.sense in _UPPER + _LOWER
    listed = "or" in between or (
        between == [","] and not left.sense and not right.sense and words[right.last] in ("or", ",")
    )
    if not listed and not (bounded and upper[0] != upper[1]):
        return False
    if left.is_bare != right.is_bare:
        bare, full = (left, right) if left.is_bare else (right, left)
        sizes = sorted((abs(bare.number), abs(full.number)))
        ordered = listed or (left.number >= right.number) == upper[0]
        if (
            bare.attribute not in (None, full.attribute)
            and full.attribute
            or not ordered
            or sizes[1] > 20 * max(sizes[0], 1)
        ):
            return False
        if (
            bare.attribute
            and not vocabulary.measures_of(full.value.kind).has(bare.attribute.split()[-1])
            and bare.attribute not in ANY_MEASURE.verbs
        ):
            return False
        if listed and not bare.sense and words.is_content(bare.first - 1) and bare.number > full.number:
            return False
        bare.value.unit, bare.value.kind = full.value.unit, full.value.kind
    if left.value.kind != right.value.kind or (left.value.kind == "count" and left.value.unit != right.value.unit):
        return False
    if not right.attribute and not right.value.attribute:
        right.attribute = left.attribute
    elif not left.attribute and (right.last > right.at + 1 or listed):
        left.attribute = right.attribute
    return True
