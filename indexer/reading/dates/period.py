"""A stretch of the calendar, as exact as it was written."""

from calendar import isleap, monthrange
from datetime import date
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred

MONTHS = {name: int(number) for name, number in wordlists.pairs("time.txt", "months").items()}
MONTH_NAMES = {number: name.title() for name, number in reversed(MONTHS.items())}
# Each part of a year, with its first and last month.
PARTS = {
    **{f"Q{quarter}": (3 * quarter - 2, 3 * quarter) for quarter in (1, 2, 3, 4)},
    "H1": (1, 6),
    "H2": (7, 12),
    "9M": (1, 9),
    "FY": (1, 12),
}
# A date ends this long before the next begins, in years: half a minute.
INSTANT = 1e-6
_CANONICAL = deferred(
    rf"(?P<year>\d{{4}})?-?(?P<part>{'|'.join(PARTS)}|6M|12M)?-?(?:(?P<month>\d\d|[A-Z][a-z]+)(?:-(?P<day>\d\d))?)?"
)


class Period(NamedTuple):
    """A year, a part of one, a month or a day. What was not stated is 0 or empty.

    A part with a month is so many months that end there: "2023-12M-06".
    """

    year: int = 0
    part: str = ""
    month: int = 0
    day: int = 0

    @classmethod
    def parse(cls, time: str) -> "Period | None":
        """The period that `str` writes so."""
        if not time or not (found := _CANONICAL.fullmatch(time)):
            return None
        month = found["month"] or "0"
        number = int(month) if month.isdecimal() else MONTHS.get(month.lower(), 0)
        return cls(int(found["year"] or 0), found["part"] or "", number, int(found["day"] or 0))

    @classmethod
    def of_day(cls, day: date) -> "Period":
        return cls(day.year, "", day.month, day.day)

    def __str__(self) -> str:
        month = self.month and (f"{self.month:02}" if self.year else MONTH_NAMES[self.month])
        pieces = (self.year and f"{self.year:04}", self.part, month, self.day and f"{self.day:02}")
        return "-".join(piece for piece in pieces if piece)

    @property
    def is_year(self) -> bool:
        return not self.month and self.part in ("", "FY")

    @property
    def exists(self) -> bool:
        """Whether the calendar has it: there is no 30 February."""
        return self.month <= 12 and (not self.day or (self.month > 0 and self.day <= self._last_day(self.month)))

    @property
    def months(self) -> tuple[int, int]:
        """Its first and last month."""
        return (self.month, self.month) if self.month else PARTS[self.part or "FY"]

    @property
    def start(self) -> float:
        """When it starts, in fractional years. It must have a year."""
        return _fractional(date(self.year, self.months[0], self.day or 1), 0)

    @property
    def end(self) -> float:
        """Its last instant, which is never a whole number."""
        month = self.months[1]
        return _fractional(date(self.year, month, self.day or self._last_day(month)), 1) - INSTANT

    def shifted(self, months: int) -> "Period | None":
        """The like period some months later, or None if there is none: no year is a quarter before another."""
        if not months % 12:
            return self._replace(year=self.year and self.year + months // 12)
        first, last = self.months
        if months % (last - first + 1):
            return None
        years, month = divmod(first - 1 + months, 12)
        year = self.year and self.year + years
        if self.month:
            return Period(year, "", month + 1)
        return Period(year, part_of(month + 1, month + 1 + last - first))

    def _last_day(self, month: int) -> int:
        return monthrange(self.year or 2000, month)[1]


def describe_time(time: str) -> str:
    """A quantity's time in words.

    >>> [describe_time(time) for time in ("2024-Q2", "2023-FY", "2023-09-30", "2023-12M-06")]
    ['Q2 2024', 'fiscal 2023', '30 September 2023', '12 months to June 2023']
    """
    if (period := Period.parse(time)) is None:
        return time.replace("..", " to ")
    part = f"{period.part[:-1]} months {'to' if period.month else 'of'}" if period.part[-1:] == "M" else period.part
    pieces = "fiscal" if part == "FY" else part, period.day, MONTH_NAMES.get(period.month), period.year
    return " ".join(str(piece) for piece in pieces if piece)


def part_of(first: int, last: int) -> str:
    """The part of a year that runs from one month to another, if there is one."""
    return next((part for part, months in PARTS.items() if months == (first, last)), "")


def quarter_of(month: int) -> str:
    return f"Q{(month + 2) // 3}"


def day_at(years: float) -> date:
    """The day in which a moment, in fractional years, falls."""
    year = int(years)
    return date.fromordinal(date(year, 1, 1).toordinal() + int((years - year + INSTANT / 10) * (365 + isleap(year))))


def _fractional(day: date, days_on: int) -> float:
    return day.year + (day.toordinal() - date(day.year, 1, 1).toordinal() + days_on) / (365 + isleap(day.year))
