"""Reads a query's days, months and quarters, and the periods that it counts from today."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from numseek.indexer.reading.dates.mentions import periods_among
from numseek.indexer.reading.dates.period import Period, quarter_of
from numseek.indexer.reading.dates.phrases import find_phrases
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.patterns import Cued
from numseek.indexer.reading.quantities.number_words import SMALL
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

# The `time` of a mention that runs up to today or from it.
WINDOW = "window"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "week": 7}
_STEPS = {"last": -1, "this": 0, "next": 1, "yesterday": -1, "today": 0, "tomorrow": 1}
_WINDOW = Cued(
    r"\b(?:(?:(?:in|within|over|during|for|from)\s)(?:the\s|(?=\w+\s\w+\s\w+s\b))|the\s|(?=past\s))"
    r"(?P<way>CUE)\s"
    rf"(?:(?P<count>\d{{1,3}}|{'|'.join(SMALL)})[\s-])?(?P<unit>hour|day|week|month|quarter|year|decade)s?\b(?!\sof\b)",
    ("last", "past", "previous", "next", "coming"),
    re.IGNORECASE | re.ASCII,
)
# In lower case only, since "Last Year at Marienbad" and "USA Today" are names.
_NEAR = Cued(
    r"(?=(?i:CUE))(?:(?<![Tt]he\s)\b(?P<way>[Ll]ast|[Tt]his|[Nn]ext)\s(?P<unit>week|month|quarter|year)\b"
    r"|(?<!\bto\s)\b(?P<day>yesterday|today|tomorrow)\b)",
    _STEPS,
)


def today() -> date:
    """The day that "last year" and "the past 30 days" are counted from."""
    return date.today()


def calendar_periods(reading: Reading, scanned: list[Mention]) -> Iterator[Mention]:
    """Each period but the bare years, which the scanner reads. A single period has its `time`, and a span has none."""
    text = reading.text
    taken: set[int] = set()
    for found in _WINDOW.all_in(text):
        taken.update(range(*found.span()))
        yield _mention(*found.span(), *_window(found), WINDOW)
    for found in _NEAR.all_in(text):
        if found.start() not in taken:
            first, last = _near(found)
            yield _mention(*found.span(), first, last, found[0].lower())
    for phrase, _ in periods_among(reading, scanned, find_phrases(reading)):
        is_bare_year = phrase.rule == "year" and (phrase.until or phrase.after - phrase.first == 1)
        if not (phrase.shift or is_bare_year or reading.start(phrase.first) in taken):
            yield _stated(reading, phrase)


def _stated(reading: Reading, phrase: Phrase) -> Mention:
    first, last, at, time = phrase.named, phrase.until or phrase.named, phrase.first, phrase.time
    if not first.year:
        now, way = Period.of_day(today()), reading.lower[at - 1]
        year = now.year - (first.months[0] > now.month or (way == "last" and first.months[1] >= now.month))
        if way == "next":
            year = now.year + (first.months[0] <= now.month)
        # The 29th of February is in no year but a leap year.
        first, last = (
            end._replace(year=year, day=min(end.day, 28) if end.month == 2 else end.day) for end in (first, last)
        )
        if way in ("last", "next"):
            at, time = at - 1, str(first)
    span = reading.start(at), reading.end(phrase.after - 1)
    return _mention(*span, first, last, None if phrase.until and phrase.period.year else time)


def _mention(start: int, end: int, first: Period, last: Period, time: str | None) -> Mention:
    low, high = (float(first.year), float(last.year)) if first.is_year and last.is_year else (first.start, last.end)
    return Mention(low, high, None, "year", start, end, "period", "year", time=time)


def _window(found: re.Match[str]) -> tuple[Period, Period]:
    """The first and last day of "the last 5 years" or "the next 30 days"."""
    written, unit, now = (found["count"] or "1").lower(), found["unit"].lower(), today()
    count = int(SMALL.get(written) or (written if written.isdecimal() else 0))
    count *= 1 if found["way"].lower() in ("next", "coming") else -1
    if unit in _MONTHS_IN:
        years, month = divmod(now.month - 1 + count * _MONTHS_IN[unit], 12)
        other = date(min(max(now.year + years, date.min.year), date.max.year - 1), month + 1, 1) + timedelta(
            now.day - 1
        )
    else:
        other = now + timedelta(count * _DAYS_IN[unit] if unit in _DAYS_IN else count // 24)
    return Period.of_day(min(now, other)), Period.of_day(max(now, other))


def _near(found: re.Match[str]) -> tuple[Period, Period]:
    """The start and end of "last month" or "today". A week starts on Monday."""
    step, unit, now = _STEPS[(found["way"] or found["day"]).lower()], found["unit"] or "day", today()
    if unit in _DAYS_IN:
        first = now + timedelta(step * _DAYS_IN[unit] - (now.weekday() if unit == "week" else 0))
        return Period.of_day(first), Period.of_day(first + timedelta(_DAYS_IN[unit] - 1))
    current = Period(now.year, quarter_of(now.month) if unit == "quarter" else "", now.month if unit == "month" else 0)
    period = current.shifted(step * _MONTHS_IN[unit]) or current
    return period, period
