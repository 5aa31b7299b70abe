"""The periods that a query or a header names, and which times agree."""

from functools import lru_cache
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.calendar import FIRST_CLOSING_DAY, Calendar, closing_of
from numseek.indexer.reading.dates.mentions import periods_among
from numseek.indexer.reading.dates.period import PARTS, Period, quarter_of
from numseek.indexer.reading.dates.phrases import find_phrases, may_name_a_period
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

_LEADING = wordlists.words("time.txt", "leading a period")
_ENDS = wordlists.words("time.txt", "ends")


class Named(NamedTuple):
    """A period in a short text. Its span takes in the words that lead to it, such as "at the end of".

    Attributes:
        time: As a quantity's time is written, by the common calendar.
        key: What `names_of` calls it, by any calendar.
        is_end: Whether its last day is meant.
    """

    start: int
    end: int
    time: str
    key: str
    is_end: bool


def periods_in(text: str, settings: Settings = DEFAULT_SETTINGS) -> list[tuple[int, int, str]]:
    """The span and canonical string of each period in a short text. "Last year" and the like name none.

    >>> periods_in("revenue in Q3 2023")
    [(11, 18, '2023-Q3')]
    """
    return [
        (*reading.plain.span(reading.start(phrase.first), reading.end(phrase.after - 1)), phrase.time)
        for reading, phrase in phrases_in(text, settings)
    ]


def phrases_in(text: str, settings: Settings = DEFAULT_SETTINGS) -> list[tuple[Reading, Phrase]]:
    """The phrases of a short text that name a period outright."""
    if not may_name_a_period(text):
        return []
    reading = Reading(text, settings, query=True)
    if not (phrases := find_phrases(reading)):
        return []
    return [(reading, phrase) for phrase, _ in periods_among(reading, scan(reading), phrases) if not phrase.shift]


@lru_cache(maxsize=256)
def periods_asked(topic: str) -> tuple[Named, ...]:
    """The spans of a query's topic that say when, and so are none of its words.

    >>> periods_asked("cash at the end of FY23")
    (Named(start=5, end=23, time='2023', key='2023-FY', is_end=True),)
    """
    found, floor = [], 0
    for reading, phrase in phrases_in(topic):
        first, after, lower = phrase.first, phrase.after, reading.lower
        while first > floor and lower[first - 1] in _LEADING:
            first -= 1
        while first < phrase.first and (
            lower[first] == "-" or (lower[first] in _ENDS and lower[first + 1] in ("in", "for"))
        ):
            first += 1  # "high end in 2020"
        trailing = next((n for n in (3, 2) if lower[after] in ("year", "quarter") and lower[after + n - 1] == "end"), 0)
        floor = after = after + trailing
        is_end = not phrase.length and (bool(phrase.period.day) or not _ENDS.isdisjoint(lower[first:after]))
        key = _key(phrase, by_calendar=not {"cy", "calendar"}.isdisjoint(lower[first:after]))
        found.append(Named(*reading.plain.span(reading.start(first), reading.end(after - 1)), phrase.time, key, is_end))
    return tuple(found)


def _key(phrase: Phrase, *, by_calendar: bool) -> str:
    period = phrase.period
    if phrase.until:
        return phrase.time
    if period.month:
        return f"{closing_of(period)}/{phrase.length}" if phrase.length else str(closing_of(period))
    if by_calendar and period.year:
        first, last = period.months
        return f"{Period(period.year, '', last)}/{last - first + 1}"
    return str(period._replace(part=period.part or "FY"))


@lru_cache(maxsize=4096)
def names_of(time: str, calendar: Calendar) -> tuple[frozenset[str], frozenset[str]]:
    """The keys of the periods that a report's time is or closes, and of those that it only lies in.

    A key is a fiscal period, such as "2024-Q2", a closing, such as "2023-07", or a length after one: "2023-07/3".
    """
    period = Period.parse(time)
    if period is None or not period.year:
        return frozenset({time}), frozenset()
    if period.part and period.month:
        return frozenset({f"{period._replace(part='')}/{period.part[:-1]}"}), frozenset()
    if period.month and not (period.day and calendar.closes(period)):
        quarter = calendar.quarter_holding(period)
        around = quarter, quarter._replace(part="FY"), Period(period.year, "FY"), period._replace(day=0)
        own = {str(closing_of(period) if period.day else period)}
        return frozenset(own), frozenset(set(map(str, around)) - own)
    if period.month:
        quarter = calendar.quarter_ending(period)
        parts = [part for part, (_, last) in PARTS.items() if last == quarter.months[1]]
    else:
        quarter, parts = calendar.quarter_ending(calendar.last_month_of(period)), [period.part or "FY"]
    closings = {closing_of(day) for day in calendar.closings if calendar.quarter_ending(day) == quarter}
    closings |= {calendar.last_month_of(quarter), *(day._replace(day=0) for day in closings)}
    lengths = ["", *(f"/{PARTS[part][1] - PARTS[part][0] + 1}" for part in parts)]
    names = {f"{quarter.year}-{part}" for part in parts} | {f"{day}{length}" for day in closings for length in lengths}
    return frozenset(names), frozenset()


@lru_cache(maxsize=4096)
def period_keys(time: str) -> dict[str, frozenset[str]]:
    """For each facet that a time states, the values that agree with it. Two times differ if a shared facet does.

    The facets are "year", "part", "month" and "day". A month lies in its quarter, and its last days also close a
    half, nine months or a fiscal year. A span's year is the span itself, unless it lies within one year.
    """
    period = Period.parse(time)
    if period is None:
        start, _, end = time.partition("..")
        if start[:4].isdecimal() and start[:4] == end[:4]:
            return {"year": frozenset({start[:4]}), "part": frozenset({time})}
        return {"year" if start[:4].isdecimal() else "part": frozenset({time})} if time else {}
    parts = {quarter_of(period.month) if period.month else period.part}
    if period.day >= FIRST_CLOSING_DAY:
        parts |= {"FY", *(part for part, (_, last) in PARTS.items() if last == period.month)}
    stated = {"year": period.year, "month": period.month, "day": period.day}
    keys = {facet: frozenset({f"{value:02}"}) for facet, value in stated.items() if value}
    return keys if parts == {""} else keys | {"part": frozenset(parts)}
