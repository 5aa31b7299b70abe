"""Brings a grid to one column for each column that a reader sees."""

from itertools import pairwise

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import BLANK, Cell
from numseek.indexer.reading.text.shapes import SIGN, figure, is_year

_OPENER = deferred(rf"{SIGN} ?\(?|\(")
_CLOSER = deferred(r"\) ?%?|% ?\)?")
_UNIT_HEADER = deferred(r"(?i)units?|currency")


def visible_columns(rows: list[list[Cell]]) -> list[list[Cell]]:
    """The rows at one width, with the signs and brackets that had cells of their own joined to their figures."""
    rows = [row for row in rows if any(cell.text for cell in row)]
    width = max(map(len, rows), default=0)
    rows = [row + [BLANK] * (width - len(row)) for row in rows]
    has_unit_column = any(_UNIT_HEADER.fullmatch(cell.text) for row in rows[:2] for cell in row)
    if not has_unit_column:
        rows = [_with_marks_joined(row) for row in rows]
    columns: list[list[Cell]] = []
    for column in zip(*rows, strict=True):
        if columns and _are_one(columns[-1], column):
            columns[-1] = [left if left.text else right for left, right in zip(columns[-1], column, strict=True)]
        elif any(cell.text for cell in column):
            columns.append(list(column))
    return [list(row) for row in zip(*columns, strict=True)]


def _with_marks_joined(row: list[Cell]) -> list[Cell]:
    """A sign and its figure become one cell that spans both places."""
    row = row.copy()
    filled = [at for at, cell in enumerate(row) if cell.text and (at == 0 or cell != row[at - 1])]
    for left, right in pairwise(filled):
        one, other = row[left], row[right]
        opens = len(one.text) < 6 and left > 0 and _OPENER.fullmatch(one.text)
        if not (opens or (len(other.text) < 4 and _CLOSER.fullmatch(other.text))):
            continue
        joined = Cell(one.start, other.end, one.text + other.text)
        if (figure(joined.text) or (opens and other.text in "-–—")) and not is_year(one.text):
            row = [joined if cell in (one, other) else cell for cell in row]
    return row


def _are_one(left: list[Cell], right: tuple[Cell, ...]) -> bool:
    """Whether two columns never differ where both are filled, and some cell spans both or is repeated in both."""
    pairs = [(one, other) for one, other in zip(left, right, strict=True) if one.text and other.text]
    is_spanned = any(one == other or not figure(one.text) or is_year(one.text) for one, other in pairs)
    return is_spanned and all(one.text == other.text for one, other in pairs)
