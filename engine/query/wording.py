"""Writes intervals for people to read."""

from datetime import date
from typing import Protocol

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import INSTANT, Period, day_at
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import DEFAULT_SETTINGS

_IRREGULAR_PLURALS = {noun: plural for plural, noun in reversed(wordlists.pairs("nouns.txt", "irregular").items())}


class Interval(Protocol):
    """What is read here of a condition."""

    @property
    def op(self) -> str: ...

    @property
    def low(self) -> float | None: ...

    @property
    def high(self) -> float | None: ...

    @property
    def target(self) -> float | None: ...

    @property
    def unit(self) -> str | None: ...

    @property
    def attribute(self) -> str | None: ...

    @property
    def low_inclusive(self) -> bool: ...

    @property
    def high_inclusive(self) -> bool: ...


def describe_number(value: float, *, year: bool = False) -> str:
    """A number with thousands separators and no trailing zeros. A year with a fraction is the day that it falls in."""
    if year and _is_date(value):
        return day_at(value).isoformat()
    return f"{value:.15g}" if year else f"{value:,.15g}"


def describe_unit(unit: str | None) -> str:
    """A unit's symbol as it follows a number, or its name if only the user's settings know it."""
    if unit is None:
        return ""
    symbol = (resolve(unit, DEFAULT_SETTINGS).symbol or unit).removeprefix("count/")
    if unit.startswith("count / "):
        return f"/{symbol}"
    return symbol if symbol in ("%", "°") else f" {symbol}"


def describe_amount(value: float, unit: str | None) -> str:
    """A value as people write it: "$1,000", "$70/h", "3 bedrooms", "1.3 kg"."""
    before, after = _affixes(unit, plural=value != 1)
    return f"{'-' if value < 0 else ''}{before}{describe_number(abs(value))}{after}"


def describe_attribute(condition: Interval) -> str:
    """What a condition measures. A year is a "date" where its ends are finer than years."""
    is_year = condition.attribute == "year" and condition.unit is None
    return "date" if is_year and any(map(_is_date, (condition.low, condition.high))) else condition.attribute or ""


def describe_interval(condition: Interval) -> str:
    """A condition without its attribute, such as "< 3 lb" or "$5 to $10"."""
    is_year = condition.attribute == "year" and condition.unit is None
    before, after = _affixes(condition.unit, plural=(condition.target or condition.high) != 1)
    low, high, target = (
        "" if value is None else before + describe_number(value, year=is_year)
        for value in (condition.low, condition.high, condition.target)
    )
    if is_year and any(_is_date(end) for end in (condition.low, condition.high)):
        low, high = _dates(condition.low, condition.high)
        if low == high and condition.low_inclusive and condition.high_inclusive:
            return f"= {low}"
    above, below = "≥" if condition.low_inclusive else ">", "≤" if condition.high_inclusive else "<"
    match condition.op:
        case "less":
            return f"{below} {high}{after}"
        case "more":
            return f"{above} {low}{after}"
        case "equal":
            return f"= {target}{after}"
        case "around":
            return f"≈ {target}{after} ({low} to {high})"
    if condition.low_inclusive and condition.high_inclusive:
        return f"{low} to {high}{after}"
    return f"{above} {low} and {below} {high}{after}"


def _is_date(years: float | None) -> bool:
    return years is not None and 1 <= years < date.max.year and not float(years).is_integer()


def _dates(*ends: float | None) -> list[str]:
    """The ends of an interval as days, or as months if each is a month's first or last instant."""
    days = [day_at(end) if end is not None and 1 <= end < date.max.year else None for end in ends]
    months = [(end, Period(day.year, month=day.month)) for end, day in zip(ends, days, strict=True) if end and day]
    are_months = all(min(abs(end - month.start), abs(end - month.end)) < INSTANT / 2 for end, month in months)
    written = [day.isoformat()[: 7 if are_months else 10] if day else "" for day in days]
    if ends[-1] is not None and not _is_date(ends[-1]):
        written[-1] = describe_number(ends[-1], year=True)  # a whole number is that whole year
    return written


def _affixes(unit: str | None, *, plural: bool) -> tuple[str, str]:
    """What stands before and after a number of this unit: a currency sign leads, and a noun takes its plural."""
    after, known = describe_unit(unit), resolve(unit, DEFAULT_SETTINGS)
    sign, slash, period = after.strip().partition("/")
    if known.currency and known.factor == 1 and not sign[-1:].isalpha():
        return sign, slash + period
    if (
        plural
        and sign == known.numerator
        and sign.isalpha()
        and known.kind in ("count", "duration", "area")
        and sign != "gauge"
    ):
        return "", f" {_plural(sign)}{slash}{period}"
    return "", after


def _plural(noun: str) -> str:
    if noun in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[noun]
    if noun.endswith("y") and noun[-2:-1] not in "aeou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"
