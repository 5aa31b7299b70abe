"""Reads decades and centuries, tells years from amounts, and dates that are asked for from those that say when."""

import re
from collections.abc import Iterator

from numseek.engine.query.periods import WINDOW, calendar_periods
from numseek.engine.query.vocabulary import ANY_MEASURE, ARTICLES, AUXILIARIES, DATED
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import Period
from numseek.indexer.reading.dates.whens import MILESTONES, REPORTED
from numseek.indexer.reading.patterns import Cued, deferred
from numseek.indexer.reading.quantities.operators import operators
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

_EVENTS = DATED | MILESTONES
_QUESTIONS = wordlists.words("time.txt", "questions")
_PART = r"(?:\b(?P<part>early|mid|late)[ -]?)?"
_DECADE = Cued(
    _PART + r"(?<![\w$€£.,])['’]?(?=\d+CUE)(?P<digits>(?:1[0-9]|20)?\d0)['’]?s\b", ("0s", "0's", "0’s"), re.IGNORECASE
)
_CENTURY = Cued(_PART + r"(?<![\w.,])(?P<digits>1\d|2[01])(?:st|th)[ -]CUE\b(?! fox)", ["century"], re.IGNORECASE)
_IN_THEIR = deferred(r"\bin (?:their|his|her|my|your|our) $", re.IGNORECASE)
_DATE_FOLLOWS = deferred(r"(?:\bthe |\bfrom |^)$", re.IGNORECASE)
_OPERATOR = deferred(r"(?:\b(?:over|under|than|within|least|most|max|in)|[<>=])[ -]?$", re.IGNORECASE)
_FIGURES = Cued(r"\b(?P<digits>[5-9]|five|six|seven|eight|nine)[ -]CUEs?\b", ["figure"], re.IGNORECASE | re.ASCII)
_PREFIXED_YEAR = Cued(r"\bCUE(1[5-9]\d\d|20\d\d)(?![\w.,'’-]\w|\w)", ("pre ", "pre-", "post ", "post-"), re.IGNORECASE)
_NO_YEAR_IS_WRITTEN_SO = deferred(r"\d[,.]\d|\d[kK]")
_FREEZING = Cued(
    r"\b(?:below|under|above|sub)[ -]?(CUE(?:(?<!zero)|(?= temp| weather)))\b", ("freezing", "zero"), re.IGNORECASE
)
_PERIODS = {"week": "week", "pw": "week", "month": "month", "mo": "month", "pcm": "month", "year": "year", "yr": "year"}
_DIGITS = {"five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_THIRDS = {"early": (0.0, 0.4), "mid": (0.3, 0.7), "late": (0.6, 1.0), "": (0.0, 1.0)}


def periods(reading: Reading, scanned: list[Mention]) -> Iterator[Mention]:
    """The values that the scanner leaves: "March 2021", "last year", "the 1990s", "in their 30s", "six figures"."""
    yield from calendar_periods(reading, scanned)
    text = reading.written
    for found in _DECADE.all_in(text):
        before, first = text[max(found.start() - 12, 0) : found.start()], int(found["digits"])
        is_date = found["part"] or _DATE_FOLLOWS.search(before) or (first >= 50 and not _OPERATOR.search(before))
        if first < 100 and _IN_THEIR.search(before):
            yield _period(found, first, 10, "year", "duration", "age")
        elif first >= 1000:
            yield _period(found, first, 100 if first % 100 == 0 and first < 2000 else 10, None, "year", "year")
        elif is_date and first != 10:
            yield _period(found, first + (1900 if first else 2000), 10, None, "year", "year")
    for found in _CENTURY.all_in(text):
        yield _period(found, (int(found["digits"]) - 1) * 100, 100, None, "year", "year")
    for found in _FIGURES.all_in(text):
        digits = _DIGITS.get(found["digits"].lower()) or int(found["digits"])
        yield Mention(10.0 ** (digits - 1), 10.0**digits - 1, None, "count", *found.span(), "period")
    for found in _FREEZING.all_in(text):
        yield Mention(0.0, 0.0, "degree_Celsius", "temperature", *found.span(1), "measure")
    for found in _PREFIXED_YEAR.all_in(text):
        yield Mention(float(found[1]), float(found[1]), None, "year", *found.span(1), "period", "year")


def settle_year(words: Words, clause: Clause) -> None:
    """Decide from the words around it whether a number is a year: "before 2000" is, and "under 2000" isn't."""
    value = clause.value
    if value.rule == "period" or value.unit or not (clause.is_bare or value.kind == "year"):
        return
    ends = low, high = value.low or 0.0, value.high or 0.0
    in_range = 1000 <= low <= 2100 and 1000 <= high <= 2100 and low.is_integer() and high.is_integer()
    if not in_range or _NO_YEAR_IS_WRITTEN_SO.search(words.source(clause.at, clause.at + 1)):
        return
    if _is_year(words, clause, ends):
        value.kind = value.attribute = "year"
        return
    value.kind, value.attribute = "count", None
    # The scanner reads no period after what it takes for a year.
    length = 1 + (words[clause.last] in ("a", "per", "/"))
    period = _PERIODS.get(words[clause.last + length - 1])
    if period and (length == 2 or words[clause.last] in ("pcm", "pw")):
        value.unit, clause.last = f"count / {period}", clause.last + length


def _is_year(words: Words, clause: Clause, ends: tuple[float, float]) -> bool:
    known = operators("queries", "years")
    before, start = known.before.ending(words.lower, clause.at) or (None, clause.at)
    after, _ = known.after.starting(words.lower, clause.at + 1) or (None, 0)
    head = start - 1
    while head > clause.at - 6 and (words[head] in AUXILIARIES or words[head] in ("of", "in", ":", "not", "no")):
        head -= 1
    if words[head] in _EVENTS or words[clause.at - 1] in ("in", "during", "before", "circa"):
        return True
    if any(operator and operator.adjective and operator.adjective.noun == "age" for operator in (before, after)):
        return True
    if before and not operators("queries").before.ending(words.lower, clause.at):
        return True  # Only years take "since" and "until".
    is_round = not any(end % 100 for end in ends)
    is_recent = all(1900 < end <= 2040 for end in ends) and any(end % 50 for end in ends)
    is_measured = ANY_MEASURE.has_noun(words[head]) or words[head] == "priced"
    if before and before.phrase == "from":
        return is_recent or not (is_measured or (is_round and ends[0] < 1800))
    if is_measured and (before or not is_recent or words[head + 1] in ("of", ":")):
        return False
    if before and before.sense != "around":
        return is_recent and not before.phrase[0].isalpha()
    seems_year = clause.value.kind == "year" or is_recent
    if before or after or clause.is_range:
        return bool(after and "onward" in after.phrase) or (seems_year and not is_round and ends[0] > 1400)
    return seems_year


def read_date_words(words: Words, clause: Clause) -> bool:
    """Take "published in the" and the like into a year's clause. Returns whether they ask for that date."""
    at = clause.first
    at -= words[at - 1] in ARTICLES
    if words[at - 1] == "year" and words[at - 2] == "the":
        at -= 2
    at += words[at] == "in" and at == clause.at - 1  # which was taken as the frame of a range
    preposition = words[at - 1] if words[at - 1] in ("in", "on", "from", "during", "of", ":") else ""
    at -= bool(preposition)
    verb = at - 1
    while verb > at - 4 and (words[verb] in AUXILIARIES or words[verb] in ("not", "no")):
        verb -= 1
    dated = words[verb] in _EVENTS and verb >= clause.floor and (words[verb] != "model" or bool(clause.sense))
    if dated:
        at = verb - (words[verb] in ("year", "date") and words[verb - 1] in _EVENTS)
    clause.first, clause.attribute = max(at, clause.floor), "year"
    value, period = clause.value, Period.parse(clause.value.time or "")
    if period and not period.year:
        asks = False
        clause.sense = clause.sense if clause.sense in ("more", "at_least") else None  # "since March" is the last one
    else:
        asks = dated or preposition == "from" or _stands_alone(words, clause, preposition)
    if value.time and not (asks or clause.sense):
        value.high = value.low  # or it would be a condition, as any range is
    return asks


def _stands_alone(words: Words, clause: Clause, preposition: str) -> bool:
    """Whether a period is what the query asks for, and not just when another value holds."""
    others = [mention for mentions in words.values_at.values() for mention in mentions if mention.kind != "year"]
    time = clause.value.time or ""
    if time == WINDOW:
        return REPORTED.isdisjoint(words.lower) and all(mention.kind != "percent" for mention in others)
    is_adverbial = (
        preposition in ("in", "during") or (preposition == "on" and bool(time)) or time.startswith(("last ", "this "))
    )
    is_span = words[clause.at - 1] in ("between", "from")
    return (is_adverbial or is_span) and not others and words[0] not in _QUESTIONS


def _period(found: re.Match[str], first: int, length: int, unit: str | None, kind: str, attribute: str) -> Mention:
    start, end = _THIRDS[(found["part"] or "").lower()]
    low, high = first + round(start * length), first + round(end * length) - 1
    return Mention(float(low), float(high), unit, kind, *found.span(), "period", attribute)
