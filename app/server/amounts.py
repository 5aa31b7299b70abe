"""Writes a number with its unit, in full or short enough for an axis."""

from numseek.engine.query.wording import describe_amount, describe_number

_MAGNITUDES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def amount(value: float, unit: str | None, *, year: bool = False) -> str:
    """Such as "$1,000", "2.5 kg" or "3 bedrooms"."""
    return describe_number(value, year=True) if year else describe_amount(value, unit)


def rounded(value: float) -> float:
    """Three significant digits, but every digit of the whole part."""
    return float(round(value) if 100 <= abs(value) < 1e15 else f"{value:.3g}")


def short(value: float, *, year: bool = False) -> str:
    """Such as "2.5M"."""
    if not year and 10_000 <= abs(value) < 1e15:
        size, letter = next(pair for pair in _MAGNITUDES if abs(value) >= pair[0])
        return f"{value / size:.6g}{letter}"
    return describe_number(value, year=year)
