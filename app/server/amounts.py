"""Writes a number with its unit, in full or short enough for an axis."""

import re
from collections.abc import Collection

from numseek.engine.query.plan import Condition
from numseek.engine.query.wording import describe_amount, describe_number
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import DEFAULT_SETTINGS

_TENTHS = re.compile(r"\.\d\b")
_MAGNITUDES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def amount(value: float, unit: str | None, *, year: bool = False) -> str:
    """Such as "$1,000", "$7.50", "2.5 kg" or "3 bedrooms"."""
    if year:
        return describe_number(value, year=True)
    words = describe_amount(value, unit)
    return _TENTHS.sub(r"\g<0>0", words, count=1) if is_money(unit) else words


def approximate(value: float, unit: str | None, limits: Collection[float | None] = ()) -> str:
    """To about three digits, or as many more as it takes not to be mistaken for one of the limits."""
    if 100 <= abs(value) < 1e15 or (is_money(unit) and 1 <= abs(value) < 100):
        rounded = round(value, 0 if abs(value) >= 100 else 2)
    else:
        rounded = float(f"{value:.3g}")
    finer = (float(f"{value:.{digits}g}") for digits in range(4, 13))
    return amount(next((near for near in (rounded, *finer) if near not in limits), value), unit)


def is_date(condition: Condition) -> bool:
    """Whether a condition's numbers are years, with days and months as their fractions."""
    return condition.attribute == "year" and condition.unit is None


def is_money(unit: str | None) -> bool:
    """Whether a unit is a currency, or a rate of one."""
    return bool(resolve(unit, DEFAULT_SETTINGS).currency)


def short(value: float, *, year: bool = False) -> str:
    """Such as "2.5M"."""
    if not year and 10_000 <= abs(value) < 1e15:
        size, letter = next(pair for pair in _MAGNITUDES if abs(value) >= pair[0])
        return f"{value / size:.6g}{letter}"
    return describe_number(value, year=year)
