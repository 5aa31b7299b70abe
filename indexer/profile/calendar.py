"""Which period a report covers, and when its subject's year ends."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from numseek.indexer.reading.dates.calendar import Calendar, closing_of
from numseek.indexer.reading.dates.keys import phrases_in
from numseek.indexer.reading.dates.period import MONTHS, PARTS, Period
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.settings import Settings

_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DATE = (
    rf"(?:\d\d?(?:\w\w)?\s)?\b(?:{_MONTH})\b\.?(?:\s+\d\d?\b)?(?:,?\s+\d{{4}})?"
    r"|\d\d?[/.]\d\d?[/.]\d\d+|\d{4}-\d\d-\d\d"
)
# In a table's headers, other cells lie between "ended" and its date.
_ENDED = deferred(
    r"(?i)(ended|ending|to(?:(?<=year to)|(?<=months to)|(?<=weeks to))(?= (?:[a-z]+ )?\d))"
    rf"(?=(?:\s+on)?(?:\s*\|(?s:.){{0,400}}?|\s+)({_DATE}))"
)
_YEAR_ENDS = deferred(
    rf"(?i)\b(?:fiscal|financial) year[- ]end(?:s|ing)?\b[^.|\d]{{0,60}}?\b({_MONTH})\b(?:\s(\d\d?)\b)?"
)
_FISCAL_YEAR = deferred(r"(?:[Ff]iscal(?: [Yy]ear)?\s|FY ?)(?:20)?(\d\d)\b")
_YEAR_ALONE = deferred(r"(?<!\d,\s)(?<![\d/.$-])20(\d\d)\b")
_LONGEST_LENGTH = 40  # characters before "ended"
_MOST_PHRASES = 200
# Twelve months may end in any quarter, and three say nothing of the year.
_TRAILING_VOTE = 0.05
_LATEST_LAGGING_MONTH = 6


def calendar_of(text: str, cover: str, settings: Settings, last_month: int = 0) -> Calendar:
    """The calendar that a text's periods show. `last_month` is that of its year, if that is known."""
    ended = list(_ended(text, settings))
    calendar = Calendar(
        last_month or _last_month(text, cover, ended, settings),
        closings=frozenset(phrase.period for phrase, _, _ in ended if phrase.period.year and phrase.period.day),
    )
    if not calendar.closings or calendar.last_month > _LATEST_LAGGING_MONTH:
        return calendar
    closing = _closing(cover, settings) or max(calendar.closings)
    year, stated = calendar.quarter_ending(closing).year, _stated(cover, settings)
    if stated:
        return calendar._replace(lag=int(stated.year == year - 1))
    # A report speaks of its own year about as often as of the one before, and seldom of the next.
    written = _FISCAL_YEAR.findall(text)
    years = Counter(map(int, written if len(written) > 2 or calendar.last_month > 2 else _YEAR_ALONE.findall(text)))
    return calendar._replace(lag=int(3 * years[year % 100] < years[(year - 1) % 100]))


def period_of(cover: str, calendar: Calendar, settings: Settings) -> str | None:
    """The period that a document's first lines name."""
    for _, phrase in phrases_in(cover, settings):
        if phrase.length and phrase.period.month and phrase.period.year:
            return str(calendar.ending(phrase.period, phrase.length))
    stated = _stated(cover, settings)
    return str(stated._replace(part=stated.part or "FY")) if stated else None


def _ended(text: str, settings: Settings) -> Iterator[tuple[Phrase, int, bool]]:
    """The periods that are named by their ends: how often each is, and whether it is counted in months."""
    written = Counter(
        " ".join([*text[max(found.start() - _LONGEST_LENGTH, 0) : found.start()].split()[-3:], "ended", found[2]])
        for found in _ENDED.finditer(text)
    )
    for words, count in written.most_common(_MOST_PHRASES):
        for _, phrase in phrases_in(words, settings)[-1:]:
            if phrase.length and phrase.period.month:
                yield phrase, count, "months" in words.lower()


def _last_month(text: str, cover: str, ended: list[tuple[Phrase, int, bool]], settings: Settings) -> int:
    """Six or nine months start with the year, and a quarter that the cover names ends where the latest period does."""
    votes: dict[int, float] = defaultdict(float)
    for phrase, count, in_months in ended:
        if phrase.length > 3 and not closing_of(phrase.period).day:
            worth = _TRAILING_VOTE if in_months and phrase.length == 12 else 1.0
            votes[_month_after(phrase.period, 12 - phrase.length)] += count * worth * (1 + (phrase.length == 12))
    for month, day in _YEAR_ENDS.findall(text):
        votes[_month_after(Period(0, "", MONTHS[month.lower()], int(day or 0)), 0)] += 1
    stated = _stated(cover, settings) if ended else None
    if stated and stated.part in PARTS:
        votes[_month_after(max(phrase.period for phrase, _, _ in ended), 12 - stated.months[1])] += 1
    return max(votes, key=votes.__getitem__, default=12)


def _month_after(day: Period, months: int) -> int:
    return (closing_of(day).month + months - 1) % 12 + 1


def _closing(cover: str, settings: Settings) -> Period | None:
    return next(
        (phrase.period for _, phrase in phrases_in(cover, settings) if phrase.length and phrase.period.month), None
    )


def _stated(cover: str, settings: Settings) -> Period | None:
    """The fiscal year or part of one that a cover's title names."""
    phrases = [
        phrase for _, phrase in phrases_in(cover[:300], settings) if not phrase.period.month and not phrase.until
    ]
    years = [phrase.period.year for phrase in phrases if phrase.period.year > 1990]
    part = next((phrase.period.part for phrase in phrases if phrase.period.part), "")
    return Period(years[0], part) if years else None
