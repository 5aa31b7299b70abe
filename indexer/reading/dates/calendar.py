"""A subject's fiscal calendar, which says what it calls the periods that end on a day."""

from typing import NamedTuple

from numseek.indexer.reading.dates.period import PARTS, Period, part_of

# Accounts close on a month's last day, or on a weekday near it.
FIRST_CLOSING_DAY, LAST_CLOSING_DAY = 25, 7


class Calendar(NamedTuple):
    """When a year ends, and what it is called.

    Attributes:
        lag: 1 if a year is named for the one in which it starts, as some shops' "2023" ends in January 2024.
        closings: The days on which periods are said to end. Those of whole weeks may lie far from a month's end.
    """

    last_month: int = 12
    lag: int = 0
    closings: frozenset[Period] = frozenset()

    def quarter_ending(self, day: Period) -> Period:
        """The quarter whose end is nearest to a day, or to the end of a month."""
        return self._quarter(day, round(self._months_at(day) / 3))

    def quarter_holding(self, day: Period) -> Period:
        """The quarter in which a day or a month lies."""
        return self._quarter(day, -int(-self._months_at(day) // 3))

    def ending(self, day: Period, months: int) -> Period:
        """The name of the months that end on a day. Twelve that end in mid-year have no name but their end."""
        quarter = self.quarter_ending(day)
        last = quarter.months[1]
        part = part_of(last - months + 1, last)
        return quarter._replace(part=part) if part else closing_of(day)._replace(part=f"{months}M", day=0)

    def last_month_of(self, period: Period) -> Period:
        """The calendar month in which a fiscal period ends."""
        months = 12 * (period.year + self.lag - 1) + self.last_month + PARTS[period.part or "FY"][1] - 1
        return Period(months // 12, "", months % 12 + 1)

    def closes(self, day: Period) -> bool:
        """Whether a quarter ends on a day."""
        month = closing_of(day)
        return day in self.closings or (not month.day and (month.month - self.last_month) % 3 == 0)

    def _months_at(self, day: Period) -> float:
        return 12 * day.year + day.month - 1 + (day.day or 31) / 31 - self.last_month

    def _quarter(self, day: Period, quarters: int) -> Period:
        year, quarter = divmod(quarters - 1, 4)
        return Period(day.year and year + 1 - self.lag, f"Q{quarter + 1}")


def closing_of(day: Period) -> Period:
    """The month whose end a day stands for, or else the day itself."""
    if 0 < day.day <= LAST_CLOSING_DAY:
        return Period(day.year, "", day.month - 1) if day.month > 1 else Period(day.year and day.year - 1, "", 12)
    return day._replace(day=0) if day.day >= FIRST_CLOSING_DAY else day
