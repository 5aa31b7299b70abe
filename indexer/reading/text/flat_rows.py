"""Reads a line as a label and the values at its end: "Total assets $ 172,400 $ 168,900"."""

import re
from typing import NamedTuple

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import BLANK, Cell, Line, may_be_row
from numseek.indexer.reading.text.shapes import MONTH, NOTHING, SIGN, figure, is_nothing, is_year

_NUMBER = r"[-+−–±]?(?:\d[\d,.]*+(?<![,.])|\.\d++)"
_VALUE = deferred(
    rf"(?<!\S)(?:{SIGN}\s*)?(?:\( ?(?:{SIGN} ?)?{_NUMBER}%? ?\)|{_NUMBER}|{NOTHING})(?: ?%(?: ?\))?)?(?!\S)"
)
_UNIT = deferred(
    r" (?:[pnuµμmkMG]?(?:[AVWFHsgmlLJΩ\u2126]|Hz|Wh|Ah|Pa|[oO]hms?)|°[CF]|dBm?|ppm|rpm|[^\s\d]\S{0,7}/[^\s\d]{1,4})$"
)
_AWAITS_YEAR = deferred(rf"(?i)\b(?:{MONTH}\.?(?: \d\d?,?)?|due|in|of|fiscal|through)$")
_SENTENCE_BREAK = deferred(r"[a-z]{4}[.!?] ")
_FOOTNOTE = deferred(r"\(\d\)")


class FlatRow(NamedTuple):
    """A row, or with no values a section row."""

    line: Line
    label: Cell
    values: tuple[Cell, ...] = ()
    unit: Cell = BLANK


def flat_row(line: Line) -> FlatRow | None:
    """The row that a line is, if it ends in values and is no line of dates."""
    if not may_be_row(line.text):
        return None
    text = line.text.rstrip()
    unit = _UNIT.search(text, max(len(text) - 14, 0))
    end = unit.start() if unit else len(text)
    values: list[Cell] = []
    for found in reversed(list(_VALUE.finditer(text, 0, end))):
        if text[found.end() : end].strip():
            break
        values.insert(0, line.cell(*found.span()))
        end = found.start()
    label = line.cell(0, end)
    if values and _ends_label(label.text, values):
        label = line.cell(0, values.pop(0).end - line.start)
    has_amount = any(figure(cell.text.lstrip("±")) and not is_year(cell.text) for cell in values)
    is_empty_row = label.text and len(values) > 1 and all(is_nothing(cell.text) for cell in values)
    is_page_number = not label.text and len(values) == 1 and values[0].text.isdecimal()
    if not (has_amount or is_empty_row) or is_page_number or _SENTENCE_BREAK.search(label.text):
        return None
    return FlatRow(line, label, tuple(values), line.cell(*unit.span()) if unit else BLANK)


def _ends_label(label: str, values: list[Cell]) -> bool:
    """Whether the first number is the label's: the year of "Balance at June 30, 2019", or a footnote's mark."""
    first, *others = (cell.text for cell in values)
    if is_year(first):
        return bool(_AWAITS_YEAR.search(label) or (others and not label))
    return bool(_FOOTNOTE.fullmatch(first)) and (not others or bool(re.match(SIGN, others[0])))
