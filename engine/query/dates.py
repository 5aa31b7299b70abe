"""Reads decades and centuries, and tells years from amounts that look like them."""

import re
from collections.abc import Iterator

from numseek.engine.query.vocabulary import ANY_MEASURE, ARTICLES, AUXILIARIES, DATED
from numseek.engine.query.words import Clause, Words
from numseek.indexer.quantities.operators import operators
from numseek.indexer.quantities.quantity import Mention

_PART = r"(?:\b(?P<part>early|mid|late)[ -]?)?"
_DECADE = re.compile(_PART + r"(?<![\w$€£.,])['’]?(?P<digits>(?:1[0-9]|20)?\d0)['’]?s\b", re.IGNORECASE)
_CENTURY = re.compile(_PART + r"(?<![\w.,])(?P<digits>1\d|2[01])(?:st|th)[ -]century\b(?! fox)", re.IGNORECASE)
_IN_THEIR = re.compile(r"\bin (?:their|his|her|my|your|our) $", re.IGNORECASE)
_DATE_FOLLOWS = re.compile(r"(?:\bthe |\bfrom |^)$", re.IGNORECASE)
_OPERATOR = re.compile(r"(?:\b(?:over|under|than|within|least|most|max|in)|[<>=]) ?$", re.IGNORECASE)
_FIGURES = re.compile(r"\b(?P<digits>[5-9]|five|six|seven|eight|nine)[ -]figures?\b", re.IGNORECASE | re.ASCII)
_PREFIXED_YEAR = re.compile(r"\b(?:pre|post)[ -](1[5-9]\d\d|20\d\d)(?![\w.,'’-]\w|\w)", re.IGNORECASE)
_MAY_HAVE_PERIOD = re.compile(r"0['’]?s|century|figure|pre|post", re.IGNORECASE)
_DIGITS = {"five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_THIRDS = {"early": (0.0, 0.4), "mid": (0.3, 0.7), "late": (0.6, 1.0), "": (0.0, 1.0)}


def periods(text: str) -> Iterator[Mention]:
    """The values that only queries have: "the 1990s", "19th century", "in their 30s", "six figures", "pre-2000"."""
    if not _MAY_HAVE_PERIOD.search(text):
        return
    for found in _DECADE.finditer(text):
        before, first = text[max(found.start() - 12, 0) : found.start()], int(found["digits"])
        is_date = found["part"] or _DATE_FOLLOWS.search(before) or (first >= 50 and not _OPERATOR.search(before))
        if first < 100 and _IN_THEIR.search(before):
            yield _period(found, first, 10, "year", "duration", "age")
        elif first >= 1000:
            yield _period(found, first, 100 if first % 100 == 0 and first < 2000 else 10, None, "year", "year")
        elif is_date and first != 10:
            yield _period(found, first + (1900 if first else 2000), 10, None, "year", "year")
    for found in _CENTURY.finditer(text):
        yield _period(found, (int(found["digits"]) - 1) * 100, 100, None, "year", "year")
    for found in _FIGURES.finditer(text):
        digits = _DIGITS.get(found["digits"].lower()) or int(found["digits"])
        yield Mention(10.0 ** (digits - 1), 10.0**digits - 1, None, "count", *found.span(), "period")
    for found in _PREFIXED_YEAR.finditer(text):
        yield Mention(float(found[1]), float(found[1]), None, "year", *found.span(1), "period", "year")


def settle_year(words: Words, clause: Clause) -> None:
    """Decide from the words before it whether a number is a year: "before 2000" is, and "under 2000" isn't."""
    value = clause.value
    if value.rule == "period" or value.unit or not (clause.is_bare or value.kind == "year"):
        return
    written = words.source(clause.at, clause.at + 1)
    ends = (value.low or 0.0, value.high or 0.0)
    if not all(1000 <= end <= 2100 and end.is_integer() for end in ends) or re.search(r"\d[,.]\d|\dk", written):
        return
    general = operators("queries").before.ending(words.lower, clause.at)
    dated = operators("queries", "years").before.ending(words.lower, clause.at)
    after = operators("queries", "years").after.starting(words.lower, clause.at + 1)
    head = (dated[1] if dated else clause.at) - 1
    while head > clause.at - 6 and (
        words[head] in AUXILIARIES or words[head] in ("of", "in", "from", ":", "not", "no")
    ):
        head -= 1
    adjective = (general and general[0].adjective) or (after and after[0].adjective)
    plausible = all(1900 < end <= 2040 for end in ends) and any(end % 50 for end in ends)
    if (
        words[head] in DATED
        or (dated and dated != general)
        or (adjective and adjective.noun == "age")
        or words[clause.at - 1] in ("in", "during")
        or (after and "onward" in after[0].phrase)
    ):
        is_year = True
    elif ANY_MEASURE.has_noun(words[head]) and (general or not plausible or words[head + 1] in ("of", ":")):
        is_year = False
    elif general and general[0].sense != "around":
        is_year = plausible and not general[0].phrase[0].isalpha()
    elif general or after or clause.is_range:
        is_year = any(end % 100 for end in ends) and min(ends) > 1400 and (value.kind == "year" or plausible)
    else:
        is_year = value.kind == "year" or plausible
    value.kind, value.attribute = ("year", "year") if is_year else ("count", None)


def read_date_words(words: Words, clause: Clause) -> bool:
    """Take "published in the" and the like into a year's clause. Returns whether they ask for that date."""
    at = clause.first
    at -= words[at - 1] in ARTICLES
    if words[at - 1] == "year" and words[at - 2] == "the":
        at -= 2
    preposition = words[at - 1] if words[at - 1] in ("in", "from", "during", "of", ":") else ""
    at -= bool(preposition)
    verb = at - 1
    while verb > at - 4 and (words[verb] in AUXILIARIES or words[verb] in ("not", "no")):
        verb -= 1
    dated = words[verb] in DATED and verb >= clause.floor and (words[verb] != "model" or bool(clause.sense))
    if dated:
        at = verb - (words[verb] in ("year", "date") and words[verb - 1] in DATED)
    clause.first, clause.attribute = max(at, clause.floor), "year"
    return dated or preposition == "from" or (preposition in ("in", "during") and len(words.values) == 1)


def _period(found: re.Match[str], first: int, length: int, unit: str | None, kind: str, attribute: str) -> Mention:
    start, end = _THIRDS[(found["part"] or "").lower()]
    low, high = first + round(start * length), first + round(end * length) - 1
    return Mention(float(low), float(high), unit, kind, *found.span(), "period", attribute)
