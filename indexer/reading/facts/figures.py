"""Reads a cell that is only a figure: "$ (1,234.5)", "12.5%", "1.234,5 €"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from numseek.indexer.reading.facts.scale_notes import currency_named
from numseek.indexer.reading.text.shapes import figure
from numseek.indexer.settings import Settings

_POINT_DECIMAL = re.compile(r"(?:\d{1,3}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(?:(?!0)\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?")
_GROUPING = str.maketrans("", "", " '’")
_LONGEST = 15  # digits: a longer run is a code


class Figure(NamedTuple):
    """A figure's value, the unit that is written with it, and its length without footnote marks."""

    value: float
    unit: str | None
    decimals: int
    length: int
    is_multiple: bool = False


def has_decimal_comma(texts: Iterable[str], usual: bool) -> bool:
    """Whether a table's figures have decimal commas, going by those that can be read in one way only."""
    lead = 0
    for parts in filter(None, map(figure, texts)):
        digits = parts["digits"].translate(_GROUPING)
        lead += bool(_COMMA_DECIMAL.fullmatch(digits)) - bool(_POINT_DECIMAL.fullmatch(digits))
    return lead > 0 if lead else usual


def read_figure(text: str, decimal_comma: bool, settings: Settings) -> Figure | None:
    """The figure that a cell is, if it is one."""
    if not (parts := figure(text)):
        return None
    digits = parts["digits"].translate(_GROUPING)
    if (digits[0] == "0" and digits[1:2].isdecimal()) or (len(digits) > _LONGEST and digits.isdecimal()):
        return None
    by_point, by_comma = _POINT_DECIMAL.fullmatch(digits), _COMMA_DECIMAL.fullmatch(digits)
    if not (by_point or by_comma):
        return None
    is_european = by_comma and (decimal_comma or not by_point)
    digits = digits.replace(".", "").replace(",", ".") if is_european else digits.replace(",", "")
    is_negative = any(mark in parts["before"] for mark in "-−–(")
    unit = "percent" if parts["suffix"] == "%" else currency_named(parts["sign"] or parts["suffix"] or "", settings)
    value = (-1 if is_negative else 1) * float(digits) + 0.0
    return Figure(value, unit, len(digits.partition(".")[2]), len(parts["figure"].rstrip()), parts["suffix"] == "x")
