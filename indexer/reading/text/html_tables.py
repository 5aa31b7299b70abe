"""Lays an HTML table's cells on a grid. End tags may be missing, as HTML allows."""

import re
from dataclasses import dataclass, field

from numseek.indexer.reading.patterns import Cued
from numseek.indexer.reading.text.layout import BLANK, MOST_COLUMNS, Cell, Grid, cell_at

_SPAN = Cued(r"""\b(col|row)CUE\s*=\s*["']?(\d{1,4})""", ["span"], re.IGNORECASE)
_PARTS = frozenset(("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th"))


@dataclass(slots=True)
class _Written:
    start: int
    end: int = -1
    columns: int = 1
    rows: int = 1
    is_header: bool = False


@dataclass(slots=True)
class _Open:
    start: int
    end: int = 0
    rows: list[list[_Written]] = field(default_factory=list)
    caption: _Written | None = None
    current: _Written | None = None
    in_head: bool = False
    holds_table: bool = False


class TableBuilder:
    """Takes the tags in order. A table that holds another only arranges the page, and is left out."""

    def __init__(self) -> None:
        self._open: list[_Open] = []
        self._closed: list[_Open] = []

    def add(self, name: str, closes: bool, attributes: str, start: int, end: int) -> None:
        """Notes a tag, with the span of what stands for it in the text without markup."""
        if name not in _PARTS or (closes and not self._open):
            return
        if not self._open or (name == "table" and not closes):
            if self._open:
                self._open[-1].holds_table = True
            self._open.append(_Open(start))
        table = self._open[-1]
        table.end = end
        if table.current:
            table.current.end, table.current = start, None
        if name in ("thead", "tbody", "tfoot"):
            table.in_head = name == "thead" and not closes
        elif closes:
            if name == "table":
                self._closed.append(self._open.pop())
        elif name == "caption":
            table.caption = table.current = _Written(end)
        elif name == "tr":
            table.rows.append([])
        elif name != "table":
            spans = {found[1].lower(): max(int(found[2]), 1) for found in _SPAN.all_in(attributes)}
            table.current = _Written(end, -1, spans.get("col", 1), spans.get("row", 1), table.in_head or name == "th")
            if not table.rows:
                table.rows.append([])
            table.rows[-1].append(table.current)

    def grids(self, text: str) -> list[Grid]:
        """The tables, in order."""
        for table in self._open[-1:]:
            if table.current:
                table.current.end = table.end = len(text)
        return [_grid(table, text) for table in self._closed + self._open if not table.holds_table]


def _grid(table: _Open, text: str) -> Grid:
    grid = Grid(table.start, table.end)
    if table.caption:
        grid.caption = cell_at(text, table.caption.start, table.caption.end).text
    hanging: dict[int, tuple[Cell, int]] = {}  # by column: a cell, and the row before which it ends
    for number, written in enumerate(table.rows):
        placed = {column: cell for column, (cell, last) in hanging.items() if number < last}
        column = 0
        for one in written:
            while column in placed:
                column += 1
            cell = cell_at(text, one.start, one.end)
            for spanned in range(column, min(column + one.columns, MOST_COLUMNS)):
                placed[spanned] = cell
                if one.rows > 1:
                    hanging[spanned] = cell, number + one.rows
            column += one.columns
        grid.rows.append([placed.get(column, BLANK) for column in range(max(placed, default=-1) + 1)])
        if grid.marked == number and all(one.is_header or not text[one.start : one.end].strip() for one in written):
            grid.marked += 1
    return grid
