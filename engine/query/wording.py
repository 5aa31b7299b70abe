"""Writes intervals for people to read."""

from typing import TYPE_CHECKING

from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import DEFAULT_SETTINGS

if TYPE_CHECKING:
    from numseek.engine.query.plan import Condition


def describe_number(value: float, *, year: bool = False) -> str:
    """A number with thousands separators and no trailing zeros."""
    return f"{value:.15g}" if year else f"{value:,.15g}"


def describe_unit(unit: str | None) -> str:
    """A unit's symbol after a space, or its name if only the user's settings know it."""
    if unit is None:
        return ""
    try:
        from numseek.indexer.quantities.units import resolve

        symbol = resolve(unit, DEFAULT_SETTINGS).symbol or unit
    except (NumseekError, ImportError):
        symbol = unit
    return symbol if symbol == "%" else f" {symbol}"


def describe_interval(condition: "Condition") -> str:
    """A condition without its attribute, such as "< 3 lb"."""
    unit, year = describe_unit(condition.unit), condition.attribute == "year" and condition.unit is None
    low, high, target = (
        "" if value is None else describe_number(value, year=year)
        for value in (condition.low, condition.high, condition.target)
    )
    above, below = "≥" if condition.low_inclusive else ">", "≤" if condition.high_inclusive else "<"
    match condition.op:
        case "less":
            return f"{below} {high}{unit}"
        case "more":
            return f"{above} {low}{unit}"
        case "equal":
            return f"= {target}{unit}"
        case "around":
            return f"≈ {target}{unit} ({low} to {high})"
    if condition.low_inclusive and condition.high_inclusive:
        return f"{low} to {high}{unit}"
    return f"{above} {low} and {below} {high}{unit}"
