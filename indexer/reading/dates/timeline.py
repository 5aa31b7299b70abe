"""Follows the period that a text speaks of, for the quantities whose own sentence names none."""

import re
from functools import lru_cache
from itertools import pairwise

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.attaching import attach, resolved
from numseek.indexer.reading.dates.calendar import Calendar
from numseek.indexer.reading.dates.mentions import periods_among
from numseek.indexer.reading.dates.period import Period
from numseek.indexer.reading.dates.phrases import find_phrases
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.dates.whens import MILESTONES, REPORTED, When, whens_of
from numseek.indexer.reading.facts.scale_notes import without_scale
from numseek.indexer.reading.facts.statements import Statement
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import About, Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.reading.quantity import Headers, Mention
from numseek.indexer.reading.text.shapes import MONTH, YEAR
from numseek.indexer.settings import Settings

_PRESENT = wordlists.words("time.txt", "present")
_UNSTATED = Period()
_LONGEST_TITLE = 25  # tokens
_LONGEST_HEADER = 400  # characters
_BARE_SPAN = deferred(r"(?i)\b(?:three|six|nine|twelve) months\b(?! end)")
_LENGTH_ALONE = deferred(r"(?i)\b(?:\w+[ -](?:months|weeks)|years?|quarters?) ended\b(?=:?$| \()")
_BALANCE = deferred(r"(?i)balances?\b|as (?:of|at) |at ")
_DAY = deferred(rf"(?i)\b{MONTH}\b\.? \d|\b\d\d?/\d\d?/")
_CLOSING_DAY = deferred(r"(?i)\bmonths( ended [a-z]+\.? \d\d?)\b")


class Timeline:
    """Sets the times of a text's statements, which must come in order."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._title: Period | None = None
        self._spoken: set[Period] = set()
        self._latest: Period | None = None
        self._quarter: Period | None = None
        self._heading: tuple[str, ...] = ()

    def read(self, statement: Statement) -> None:
        if statement.opens_paragraph and len(self._spoken) > 1:
            self._latest = None
        if statement.values and statement.values[0].heading != self._heading:
            self._heading = statement.values[0].heading
            self._latest = None if self._of_heading() else self._latest
        whens = whens_of(self._reading, statement) if statement.phrases else []
        if not (whens or statement.values):
            return
        context = self._context(statement)
        if not (whens or context or self._reading.plain.tables):
            return
        dated = attach(self._reading, statement, whens) if whens else {}
        own = _own_period(whens, context)
        for value in statement.values:
            if value.headers and (time := self._of_cell(value.headers)):
                _set(value, time, "time of header")
            elif found := dated.get(value.first):
                self._date(statement, value, *found, own, _shared_year(whens) or context)
            elif value.first not in dated and context and self._inherits(statement, value):
                _set(value, str(context), "time of text")
        self._note(statement, own)

    def _context(self, statement: Statement) -> Period | None:
        """The period spoken of, unless the statement speaks of a quarter and that is none, or the other way round."""
        context = self._latest or self._of_heading() or self._title
        words = self._reading.lower[statement.first : statement.after]
        if context and not statement.phrases:
            if "quarter" in words and not context.part.startswith("Q"):
                return self._quarter
            if "annual" in words and not context.is_year:
                return None
        return context

    def _date(
        self,
        statement: Statement,
        value: Mention,
        phrase: Phrase,
        when: When,
        own: Period | None,
        context: Period | None,
    ) -> None:
        """Sets a value's time from its phrase, and marks it as former if it is compared with a later one."""
        is_baseline = value.first in statement.baselines
        base = (own or context) if is_baseline else own if phrase.shift else context
        if value.status == "forecast" and not (is_baseline or phrase.shift or _is_ahead(phrase.named, base)):
            base = None
        time = resolved(phrase, base, is_baseline=is_baseline)
        _set(value, f"{time}.." if time and when.since else time, "time of sentence")
        lower = self._reading.lower
        looks_back = not {"ago", "earlier"}.isdisjoint(lower[phrase.first : phrase.after])
        is_contrasted = phrase.shift < 0 and (looks_back or _speaks_of_present(lower[value.after : statement.after]))
        if not value.status and (is_contrasted or (is_baseline and (phrase.shift < 0 or _is_earlier(time, base)))):
            value.status = "former"
            value.later_rules += ("earlier value",)

    def _inherits(self, statement: Statement, value: Mention) -> bool:
        if value.status in ("former", "forecast") or value.first in statement.baselines:
            return False
        if _speaks_of_present(self._reading.lower[statement.first : value.first]):
            return False
        # A bridge's length is not of the year in which its toll was last mentioned.
        is_framed = not self._latest or bool(self._latest.part) or self._latest == self._title
        return is_framed or value.kind == "percent" or value.kind.startswith("money")

    def _note(self, statement: Statement, period: Period | None) -> None:
        """Takes a statement's period as the one spoken of, if it reports on that period."""
        if not period or any(value.status == "forecast" for value in statement.values):
            return
        is_report = bool(period.part) or not REPORTED.isdisjoint(self._reading.lower[statement.first : statement.after])
        if is_report and statement.first == 0 and statement.after <= _LONGEST_TITLE and not statement.values:
            self._title = period
        self._spoken.add(period)
        self._quarter = period if period.part.startswith("Q") else self._quarter
        self._latest = period if is_report else None

    def _of_heading(self) -> Period | None:
        return (
            _combined("", self._heading[::-1], self._reading.settings, self._reading.calendar)
            if self._heading
            else None
        )

    def _of_cell(self, headers: Headers) -> str | None:
        column = _whole_column(headers.column, headers.section, headers.caption, self._heading)
        others = headers.row, headers.section, headers.caption
        if _BALANCE.match(headers.row) and _DAY.search(headers.row) and re.search(YEAR, headers.row):
            column = headers.row
        period = _combined(column, others, self._reading.settings, self._reading.calendar)
        if period and not period.year and (outer := self._of_heading() or self._title):
            period = period._replace(year=outer.year)
        return str(period) if period else None


@lru_cache(maxsize=256)
def _whole_column(column: str, section: str, caption: str, heading: tuple[str, ...]) -> str:
    """A column's header, completed by what stands over it."""
    column = _with_closing_day(without_scale(column).strip(), (caption, *heading[::-1]))
    if "ended" not in column.lower() and (length := _LENGTH_ALONE.search(f"{caption} {section}".strip())):
        return _DAY.sub(lambda day: f"{length[0]} {day[0]}", column, 1)  # the corner has "Years Ended"
    return column


def _with_closing_day(column: str, above: tuple[str, ...]) -> str:
    """Completes a column's "Six Months" from a caption or heading: "for the three and six months ended June 30"."""
    span = _BARE_SPAN.search(column)
    closing = span and next(filter(None, map(_CLOSING_DAY.search, above)), None)
    return f"{column[: span.end()]}{closing[1]},{column[span.end() :]}" if span and closing else column


def _set(value: Mention, time: str | None, rule: str) -> None:
    if time:
        value.time = time
        value.later_rules += (rule,)


def _own_period(whens: list[When], context: Period | None) -> Period | None:
    """The one period that a statement is about."""
    phrases = [phrase for when in whens if not (when.compares or when.since) for phrase in when.phrases]
    periods = {phrase.named for phrase in phrases if not (phrase.shift or phrase.until)}
    if len(periods) != 1:
        return None
    period = periods.pop()
    return period._replace(year=period.year or (context.year if context else 0))


def _shared_year(whens: list[When]) -> Period | None:
    """The one period of a statement that states its year, which lends it to the others: "in Q2 2023, and in Q1"."""
    dated = {phrase.named for when in whens for phrase in when.phrases if phrase.period.year and not when.compares}
    return dated.pop() if len(dated) == 1 else None


def _speaks_of_present(words: list[str]) -> bool:
    return not _PRESENT.isdisjoint(words) or ("this", "year") in pairwise(words)


def _is_ahead(period: Period, base: Period | None) -> bool:
    """Whether a forecast for a period can be for the year spoken of: after Q4, "Q1" is next year's."""
    return base is not None and not base.is_year and period.months[1] > base.months[1]


def _is_earlier(time: str | None, base: Period | None) -> bool:
    period = Period.parse(time or "")
    if not period or not base:
        return bool(period)
    return (period.year, period.months[1]) < (base.year, base.months[1]) if period.year and base.year else True


@lru_cache(maxsize=1024)
def _combined(column: str, others: tuple[str, ...], settings: Settings, calendar: Calendar | None) -> Period | None:
    """The period of the first text that names one, completed by the others: "2019" under "Quarter ended June 30"."""
    year, rest = 0, _UNSTATED
    for periods in (_named(text, settings, calendar, at == 0) for at, text in enumerate((column, *others))):
        if not periods:
            continue
        years = {period.year for period in periods} - {0}
        rests = {period._replace(year=0) for period in periods} - {_UNSTATED}
        if len(years) > 1 and not year:
            break
        if len(rests) == 1 and rest == _UNSTATED and (not year or not years or year in years):
            rest = rests.pop()
        year = year or min(years, default=0)
    return rest._replace(year=year) if year or rest != _UNSTATED else None


@lru_cache(maxsize=1024)
def _named(text: str, settings: Settings, calendar: Calendar | None, is_column: bool) -> list[Period]:
    """The periods that a header names. A year in a name, as in "2019 Honda Civic" or "Notes due 2025", is none."""
    reading = Reading(text[:_LONGEST_HEADER], settings, query=False, about=About(calendar=calendar))
    if not (found := find_phrases(reading)):
        return []
    phrases = [
        phrase for phrase, _ in periods_among(reading, scan(reading), found) if not (phrase.shift or phrase.until)
    ]
    if is_column and not phrases:  # the scanner takes the year of "Net revenue 2023" for an amount
        phrases = [
            phrase for phrase in found if phrase.rule == "year" and phrase.after == reading.count and not phrase.until
        ]
    in_phrases = {at for phrase in phrases for at in range(phrase.first, phrase.after)}
    words = {word for at, word in enumerate(reading.lower) if word.isalpha() and at not in in_phrases}
    if not words or (is_column and MILESTONES.isdisjoint(words)):
        return [phrase.named for phrase in phrases]
    whens = whens_of(reading, Statement(0, reading.count, True, phrases=phrases))
    is_report = not REPORTED.isdisjoint(words) and MILESTONES.isdisjoint(words)
    said = [phrase for when in whens for phrase in when.phrases] or (phrases if is_report else [])
    return [phrase.named for phrase in said]
