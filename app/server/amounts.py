"""Writes a number with its unit, in full or short enough for an axis."""

import re
from collections.abc import Collection
from math import isclose

from numseek.engine.query.plan import Condition
from numseek.engine.query.wording import describe_amount, describe_number
from numseek.engine.search.figures import amount_of
from numseek.indexer.reading.dates.period import INSTANT, Period, day_at
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.settings import DEFAULT_SETTINGS

_TENTHS = re.compile(r"\.\d\b")
_MAGNITUDES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
_SCALES = {"thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12}
_FIGURE = re.compile(r"\W*(\d[\d,]*(?:\.\d+)?)\W*")
_MILLIONS = re.compile(r"(?<![\d,.])[1-9]\d{0,2}(?:,\d{3}){2,4}(?![,.]?\d)")
_NUMERAL = re.compile(r"\d[\d,.]*")


def amount(value: float, unit: str | None, *, year: bool = False) -> str:
    """Such as "$1,000", "$7.50", "2.5 kg" or "3 bedrooms"."""
    if year:
        return describe_number(value, year=True)
    words = describe_amount(value, unit)
    return _TENTHS.sub(r"\g<0>0", words, count=1) if is_money(unit) else words


def in_words(text: str) -> str:
    """With "$3 billion" for "$3,000,000,000". A number that would need many digits is left as it is."""

    def worded(found: re.Match[str]) -> str:
        value = int(found[0].replace(",", ""))
        word = next(word for word in ("trillion", "billion", "million") if value >= _SCALES[word])
        return f"{value / _SCALES[word]:g} {word}" if len(str(value).rstrip("0")) <= 4 else found[0]

    return _MILLIONS.sub(worded, text)


def stated(quantity: Quantity) -> str:
    """A quantity as it is written, with what its digits alone don't say: a scale, a unit or a price's last 0."""
    if quantity.derivation:
        return quantity.derivation
    if quantity.field is None or scale_of(quantity):
        return " ".join(amount_of(quantity).replace("|", " ").split())
    if not _NUMERAL.fullmatch(quantity.text):
        return quantity.text
    if quantity.unit and quantity.low is not None:
        return amount(quantity.low, quantity.unit)
    return _TENTHS.sub(r"\g<0>0", quantity.text) if quantity.kind == "money" else quantity.text


def scale_of(quantity: Quantity) -> str | None:
    """The word that a bare figure lacks, such as "million"."""
    if not (figure := _FIGURE.fullmatch(quantity.text)) or not quantity.low or quantity.derivation:
        return None
    digits = float(figure[1].replace(",", ""))
    return next((word for word, size in _SCALES.items() if isclose(digits * size, abs(quantity.low))), None)


def date_ends(condition: Condition) -> list[str]:
    """The one or two dates that a condition names. Whole months are written as months."""
    ends = [(condition.low, condition.low_inclusive), (condition.high, not condition.high_inclusive)]
    named = [(condition.target, True)] if condition.op == "around" else ends
    places = [(end, opens) for end, opens in named if end is not None]
    dates = [describe_number(end, year=True) for end, _ in places]
    if any("-" in each[1:] for each in dates) and all(1 <= end < 9999 for end, _ in places):
        days = [day_at(end) for end, _ in places]
        months = [Period(day.year, month=day.month) for day in days]
        edges = (month.start if opens else month.end for month, (_, opens) in zip(months, places, strict=True))
        if all(abs(edge - end) < INSTANT / 2 for edge, (end, _) in zip(edges, places, strict=True)):
            dates = [f"{day:%B %Y}" for day in days]
    return list(dict.fromkeys(dates))


def approximate(value: float, unit: str | None, limits: Collection[float | None] = ()) -> str:
    """To about three digits, or as many more as it takes not to be mistaken for one of the limits."""
    if 100 <= abs(value) < 1e15 or (is_money(unit) and 1 <= abs(value) < 100):
        rounded = round(value, 0 if abs(value) >= 100 else 2)
    else:
        rounded = float(f"{value:.3g}")
    finer = (float(f"{value:.{digits}g}") for digits in range(4, 13))
    return in_words(amount(next((near for near in (rounded, *finer) if near not in limits), value), unit))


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
