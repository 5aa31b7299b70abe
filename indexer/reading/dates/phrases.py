"""Finds the phrases that name a period: "5 May 2020", "FY23", "the nine months ended June 30", "a year earlier"."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import MONTHS, Period, part_of
from numseek.indexer.reading.dates.rules import Phrase, phrases_at
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading

PREPOSITIONS = wordlists.words("time.txt", "prepositions")
_PERIOD_WORDS = wordlists.words("time.txt", "period words") | set(MONTHS)
_OPENERS = wordlists.words("time.txt", "period openers") | set(MONTHS)
_BEFORE_MONTH = PREPOSITIONS | {"of", "last", "early", "mid", "late", "-", "to", "and", "with", "ended", "ending"}
_RUN = deferred(r"\d+|[^\W\d_]+")
_LONGEST_LEAD = 5  # tokens before a phrase's first period word


def may_name_a_period(text: str) -> bool:
    """A quick test, which spares reading a text that has no number and no word for a period."""
    runs = _RUN.findall(text.lower())
    return any(map(str.isdecimal, runs)) or not _PERIOD_WORDS.isdisjoint(runs)


def find_phrases(reading: Reading) -> list[Phrase]:
    """The periods of a text, in order. Any four digits may be a year here; only the scanner knows which are."""
    phrases: list[Phrase] = []
    free = 0
    for at in _starts(reading):
        if at >= free and (phrase := _phrase_at(reading, at)):
            free = phrase.after
            if not (phrases and _extend(reading, phrases[-1], phrase)):
                phrases.append(phrase)
    return phrases


def _starts(reading: Reading) -> list[int]:
    """The tokens at which a phrase may start. Matching is slow, so most are ruled out by their neighbours."""
    lower = reading.lower
    starts = set()
    for at in reading.numerals:
        word = lower[at]
        if (len(word) == 4 and word.isdecimal()) or lower[at + 1] in ("/", "-", "m") or word.count(".") == 2:
            starts.add(at)
    for at in reading.positions(_PERIOD_WORDS):
        for place in range(max(at - _LONGEST_LEAD, 0), at + 1):
            if lower[place] in _OPENERS or lower[place].isdecimal():
                starts.add(place)
    return sorted(starts)


def _phrase_at(reading: Reading, at: int) -> Phrase | None:
    if not reading.gaps[at] and (reading.raw[at - 1].isalnum() or reading.raw[at - 1] in ("$", "£", "€", "#")):
        return None
    for phrase, end in phrases_at(reading, reading.start(at)):
        phrase.first, phrase.after = at, reading.after(at, end)
        phrase.dated_at = reading.after(at, phrase.dated_at)
        if phrase.rule != "month" or phrase.period.year or _is_month(reading, phrase):
            return phrase
    return None


def _is_month(reading: Reading, phrase: Phrase) -> bool:
    """Without a year, "may", "APR" and "Theresa May" are no dates."""
    names = [word for word in reading.raw[phrase.first : phrase.after] if word.lower() in MONTHS]
    is_typed_name = reading.query and bool(names) and len(names[0]) > 3 and names[0] != "march"
    if not (is_typed_name or (names and names[0].istitle())):
        return False
    following = reading.raw[phrase.after]
    is_name = following.istitle() and following.lower() not in MONTHS
    is_span = following in ("-", "to") and reading.lower[phrase.after + 1] in MONTHS
    return bool(phrase.period.day) or is_span or (reading.lower[phrase.first - 1] in _BEFORE_MONTH and not is_name)


def _extend(reading: Reading, left: Phrase, right: Phrase) -> bool:
    """Makes one span of "2018 to 2020" and "between May and July 2021", and one part of "January-September"."""
    if right.first != left.after + 1 or left.until or right.until or left.shift or right.shift or left.length:
        return False
    link, opener = reading.lower[left.after], reading.lower[left.first - 1]
    if link not in ("-", "—", "to", "through", "until") and (link, opener) != ("and", "between"):
        return False
    start, end = left.period._replace(year=left.period.year or right.period.year), right.period
    is_earlier = (start.year, start.months, start.day or 31) < (end.year, end.months, end.day)
    if not start.exists or bool(start.year) != bool(end.year) or not is_earlier:
        return False
    whole_months = start.year == end.year and start.month and end.month and not (start.day or end.day)
    part = part_of(start.month, end.month) if whole_months else ""
    left.period, left.until = (Period(start.year, part), None) if part else (start, end)
    left.after, left.rule = right.after, left.rule if left.rule == right.rule else "span"
    return True
