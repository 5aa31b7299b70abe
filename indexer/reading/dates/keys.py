"""The periods that a query or a header names, and which times agree."""

from functools import lru_cache

from numseek.indexer.reading.dates.mentions import periods_among
from numseek.indexer.reading.dates.period import PARTS, Period, quarter_of
from numseek.indexer.reading.dates.phrases import may_name_a_period
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

# Accounts close on a month's last day, or on a weekday near it.
_FIRST_CLOSING_DAY = 25


def periods_in(text: str, settings: Settings = DEFAULT_SETTINGS) -> list[tuple[int, int, str]]:
    """The span and canonical string of each period in a short text. "Last year" and the like name none.

    >>> periods_in("revenue in Q3 2023")
    [(11, 18, '2023-Q3')]
    """
    if not may_name_a_period(text):
        return []
    reading = Reading(text, settings, query=True)
    return [
        (*reading.plain.span(reading.start(phrase.first), reading.end(phrase.after - 1)), phrase.time)
        for phrase, _ in periods_among(reading, scan(reading))
        if not phrase.shift
    ]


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
    if period.day >= _FIRST_CLOSING_DAY:
        parts |= {"FY", *(part for part, (_, last) in PARTS.items() if last == period.month)}
    stated = {"year": period.year, "month": period.month, "day": period.day}
    keys = {facet: frozenset({f"{value:02}"}) for facet, value in stated.items() if value}
    return keys if parts == {""} else keys | {"part": frozenset(parts)}
