"""Finds a text's tables, in whatever way they are laid out."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.aligned import aligned_grids
from numseek.indexer.reading.text.delimited import delimited_grids
from numseek.indexer.reading.text.flattened import flattened_grids
from numseek.indexer.reading.text.layout import LONGEST_LINE, Cell, Grid, Line
from numseek.indexer.reading.text.rewrite import Rewrite
from numseek.indexer.reading.text.shapes import is_value, names_period
from numseek.indexer.reading.text.tables import Table, read_table

# A line break before a word in lower case is taken for a wrapped sentence's, so it parts no cells.
_SPACE = deferred(r"[^\S\n\f](?!\|)|\n(?=[ \t]*[a-z])")
_LINE = deferred(r"[^\n\f]*+[\n\f]?")


def find_tables(text: str, marked_up: list[Grid]) -> tuple[list[Table], str]:
    """The tables, and the text with their cells parted."""
    tables: list[Table] = []
    grids = _grids(text, marked_up)
    for grid in grids:
        table = read_table(text, grid, tables[-1].end if tables else 0)
        texts = (cell.text for row in table.rows for cell in row.cells)
        if table.rows and (grid.marked or any(is_value(one) or names_period(one) for one in texts)):
            tables.append(table)
    return tables, _with_cells_parted(text, grids) if grids else text


def _grids(text: str, marked_up: list[Grid]) -> list[Grid]:
    """All the tables. Each finder is given the stretches that those before it have left."""
    grids = sorted(marked_up, key=attrgetter("start"))
    has_lines = "\n" in text
    finders = [delimited_grids] if "|" in text or "\t" in text else []
    finders += [aligned_grids] if has_lines and any(gap in text for gap in ("  ", "...", ". . ")) else []
    finders += [flattened_grids] if has_lines or len(text) <= LONGEST_LINE else []
    for find in finders:
        edges = [0, *(edge for grid in grids for edge in (grid.start, grid.end)), len(text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            grids += find(text, list(_lines(text, start, end)))
        grids.sort(key=attrgetter("start"))
    return grids


def _lines(text: str, start: int, end: int) -> Iterator[Line]:
    return (Line(found.start(), found[0].rstrip("\r\n\f")) for found in _LINE.finditer(text, start, end) if found[0])


def _with_cells_parted(text: str, grids: list[Grid]) -> str:
    """The text, at the same length, with a pipe after each cell, or a colon after the label of a lone value."""
    marks: dict[int, str] = {}
    for row in (row for grid in grids for row in grid.rows):
        marks |= {cell.end: "|" for cell in row if cell.text and _SPACE.match(text, cell.end)}
        if len(row) == 2 and _is_label_of(*row):
            label, value = row
            marks[label.end] = ("" if label.text.endswith(":") else ":").ljust(value.start - label.end)
    parted = Rewrite(text)
    for (at, mark), following in pairwise([*sorted(marks.items()), (len(text), "")]):
        parted.replace(at, min(at + len(mark), following[0]), mark[: following[0] - at])
    return parted.text()


def _is_label_of(label: Cell, value: Cell) -> bool:
    is_label = label.text and not (is_value(label.text) or label.text[-1].isdecimal() or label.text.endswith("%)"))
    return bool(is_label) and label.end < value.start
