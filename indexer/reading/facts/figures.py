"""Reads a cell that is only a figure: "$ (1,234.5)", "12.5%", "1.234,5 €"."""

from collections.abc import Iterable
from typing import NamedTuple

from numseek.indexer.numerals import OTHER_MARK, plain_digits
from numseek.indexer.reading.facts.scale_notes import currency_named
from numseek.indexer.reading.text.shapes import figure
from numseek.indexer.settings import Settings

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
        lead += bool(plain_digits(parts["digits"], ",")) - bool(plain_digits(parts["digits"], "."))
    return lead > 0 if lead else usual


def read_figure(text: str, decimal_comma: bool, settings: Settings) -> Figure | None:
    """The figure that a cell is, if it is one."""
    if not (parts := figure(text)):
        return None
    written, mark = parts["digits"], "," if decimal_comma else "."
    digits = plain_digits(written, mark) or plain_digits(written, OTHER_MARK[mark])
    if (
        not digits
        or (digits[0] == "0" and digits[1:2].isdecimal())
        or (len(written) > _LONGEST and written.isdecimal())
    ):
        return None
    is_negative = any(mark in parts["before"] for mark in "-−–(")
    unit = "percent" if parts["suffix"] == "%" else currency_named(parts["sign"] or parts["suffix"] or "", settings)
    value = (-1 if is_negative else 1) * float(digits) + 0.0
    return Figure(value, unit, len(digits.partition(".")[2]), len(parts["figure"].rstrip()), parts["suffix"] == "x")
