"""Finding the row that names a table's columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from numseek.indexer.records.names import ID_NAMES, TEXT_NAMES, field_key
from numseek.indexer.sources.source import Bad, Row
from numseek.indexer.sources.tables.cells import is_amount, is_missing, is_number, is_value

LAST_HEADER_ROW = 50
_FAMILIAR = frozenset((*ID_NAMES, *TEXT_NAMES, "title", "name", "description"))
_PREAMBLE = re.compile(r"# (?!of ).*|.*:")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST_NAME = 100


def is_familiar_header(cells: Iterable[Any]) -> bool:
    """Whether one of these cells is a usual name for an id or a text."""
    return any(isinstance(cell, str) and len(cell) < 30 and field_key(cell) in _FAMILIAR for cell in cells)


def may_head_columns(cells: Sequence[Any]) -> bool:
    """Whether a row holds only short words, years and dates, as a header or a title does."""
    return not any(
        is_amount(cell) or (isinstance(cell, str) and (len(cell) > _LONGEST_NAME or is_missing(cell)))
        for cell in cells
        if cell is not None
    )


def cell_at(row: Row, position: int) -> Any:
    """A row's cell, or None past its end."""
    return row.value[position] if position < len(row.value) else None


def count_cells(row: Row) -> int:
    """How many of a row's cells hold something."""
    return int(len(row.value) - row.value.count(None))


def find_header(rows: Sequence[Row]) -> Row | None:
    """The first row that names every column in regular use. Titles and export details name only some."""
    rows = [row for row in rows if not isinstance(row.value, Bad)]
    filled = Counter(position for row in rows for position, cell in enumerate(row.value) if cell is not None)
    if not filled:
        return None
    most = max(filled.values())
    used = sorted(position for position, count in filled.items() if 2 * count >= most)
    if (
        len(filled) > 1
        and len(used) == 1
        and any(count_cells(row) > 1 and is_familiar_header(row.value) for row in rows)
    ):
        used = sorted(filled)  # The lines above the table outnumber its rows.
    first = None
    for at, row in enumerate(rows[:LAST_HEADER_ROW]):
        named = [position for position in used if cell_at(row, position) is not None]
        follows_gap = at > 0 and rows[at - 1].number < row.number - 1
        familiar = is_familiar_header(row.value) and _could_be_names(row.value) and 2 * len(named) > len(used)
        if familiar and (first is None or follows_gap or count_cells(row) > count_cells(first)):
            return row
        # A DataFrame's index column has no name.
        if named != used and (len(used) == 1 or named != used[1:]):
            continue
        is_title = (
            count_cells(row) == 1 and len(used) == 1 and any(count_cells(below) > 1 for below in rows[at + 1 : at + 2])
        )
        if first is None and not is_title and not _PREAMBLE.fullmatch(str(row.value[used[0]])):
            first = row
        elif first is not None and follows_gap and _starts_the_numbers(rows, at, used):
            return row
    return first if first is not None and _could_be_names(first.value) else None


def _starts_the_numbers(rows: Sequence[Row], at: int, used: Sequence[int]) -> bool:
    """Whether a row of words heads a column that is all numbers below it, and mostly not above."""

    def numbers(part: Sequence[Row], position: int) -> int:
        return sum(is_number(cell_at(row, position)) for row in part)

    above, below = rows[:at], rows[at + 1 : at + 20]
    return (
        bool(below)
        and not any(cell is not None and (is_value(cell) or is_missing(cell)) for cell in rows[at].value)
        and any(numbers(below, place) == len(below) and 2 * numbers(above, place) < len(above) - 1 for place in used)
    )


def _could_be_names(cells: Sequence[Any]) -> bool:
    names = [cell for cell in cells if cell is not None]
    values = [cell for cell in names if is_value(cell)]
    if values:  # Years or months may head columns, but then there are several.
        dated = all(_YEAR.fullmatch(str(cell)) or hasattr(cell, "year") for cell in values)
        return (dated and len(values) > 1 and len(values) < len(names)) or is_familiar_header(names)
    return len(names) > 1 or names[0].count(" ") < 4 or names[0].endswith("?")
