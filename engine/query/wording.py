"""Writes intervals for people to read."""

from typing import Protocol

from numseek.indexer.reading import wordlists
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
    """A number with thousands separators and no trailing zeros."""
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


def describe_interval(condition: Interval) -> str:
    """A condition without its attribute, such as "< 3 lb" or "$5 to $10"."""
    is_year = condition.attribute == "year" and condition.unit is None
    before, after = _affixes(condition.unit, plural=(condition.target or condition.high) != 1)
    low, high, target = (
        "" if value is None else before + describe_number(value, year=is_year)
        for value in (condition.low, condition.high, condition.target)
    )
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


def _affixes(unit: str | None, *, plural: bool) -> tuple[str, str]:
    """What stands before and after a number of this unit: a currency sign leads, and a noun takes its plural."""
    after, known = describe_unit(unit), resolve(unit, DEFAULT_SETTINGS)
    sign, slash, period = after.strip().partition("/")
    if known.currency and known.factor == 1 and not sign[-1:].isalpha():
        return sign, slash + period
    if plural and sign == known.numerator and sign.isalpha() and known.kind in ("count", "duration", "area"):
        return "", f" {_plural(sign)}{slash}{period}"
    return "", after


def _plural(noun: str) -> str:
    if noun in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[noun]
    if noun.endswith("y") and noun[-2:-1] not in "aeou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"
