"""The tables of any document format, written as Markdown's pipe tables."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numseek.indexer.sources.scripts import superscript

CURRENCY_SIGN = re.compile(r"\(?[A-Z]{0,2}[$€£¥₹₩]\(?|\(")
CLOSING_SIGN = re.compile(r"\)? ?%\)?|\)")
NUMBER_START = re.compile(r"[(+−–-]? ?\.?\d|[—–-]+$")
_BULLET = re.compile(r"[•◦▪■●○·*†‡]|\(\w{1,2}\)|⁽.{1,2}⁾")
_NOTE_MARK = re.compile(r"\(\d\)")
_HEADING_MARK = re.compile(r"^#{1,6} |^\\(?=#)", re.MULTILINE)
_BETWEEN_NUMBERS = re.compile(r"(?<=\d) ?\n\s*(?=\d)(?!(?:19|20)\d\d\b)")
_LONGEST_CELL = 1500
_WIDEST_PADDED = 64
_MOST_PLACES_PER_CELL = 40
_MOST_REPEATS = 100


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell's text, and how many columns and rows it spans."""

    text: str
    columns: int = 1
    rows: int = 1


@dataclass(frozen=True, slots=True)
class Placed:
    """A cell's text in one row, from its first column to its last."""

    text: str
    first: int
    last: int


def write_table(rows: Sequence[Sequence[Cell]], *, has_headers: bool = False) -> str:
    """A table whose rows list their cells as HTML does, without those that reach down from above.

    The cells hold Markdown. A table that only lays out a page gives their contents one after another.
    """
    texts = [cell.text for row in rows for cell in row if cell.text]
    if all(sum(bool(cell.text) for cell in row) < 2 for row in rows) or (not has_headers and any(map(_is_page, texts))):
        return "\n\n".join(texts)
    grid = to_grid(_place([[replace(cell, text=_flattened(cell.text)) for cell in row] for row in rows]))
    if all(len(row) == 2 and _BULLET.fullmatch(row[0]) for row in grid):
        return "\n".join(map(" ".join, grid))
    return write_grid(grid)


def write_grid(grid: Sequence[Sequence[str]]) -> str:
    """Rows of texts as a pipe table. One row or one column is no table, and gives plain lines."""
    width = max(map(len, grid), default=0)
    if width == 2 and all(row[0].endswith(":") for row in grid if len(row) > 1):  # a form, whose first row is no header
        return "\n".join(" ".join(row).strip() for row in grid)
    if width < 2 or len(grid) < 2:
        return "\n".join(" | ".join(filter(None, row)) for row in grid)
    lines = [
        "| " + " | ".join(text.replace("|", r"\|") for text in row) + " |" + "  |" * (padding - len(row))
        for at, row in enumerate(grid)
        for padding in [width if width <= _WIDEST_PADDED or not at else 0]
    ]
    return "\n".join([lines[0], "|" + "---|" * width, *lines[1:]])


def to_grid(rows: Sequence[Sequence[Placed]]) -> list[list[str]]:
    """The texts by row and column, without the rows and columns that only make space.

    A cell is repeated in each column that it spans, unless it is a row's label.
    """
    filled = [[replace(cell, text=text) for cell in row if (text := " ".join(cell.text.split()))] for row in rows]
    filled = _with_signs_attached([row for row in filled if row])
    columns: list[int] = []  # the fewest that leave every cell a place
    for last, first in sorted({(cell.last, cell.first) for row in filled for cell in row}):
        if not columns or columns[-1] < first:
            columns.append(last)
    grid: list[list[str]] = []
    for row in filled:
        texts: list[str] = []
        for cell in row:
            start, end = bisect_left(columns, cell.first), bisect_right(columns, cell.last)
            is_label = start == 0 and (len(row) == 1 or bool(grid))
            texts += [""] * (start - len(texts)) + [cell.text] * (1 if is_label else end - start)
        grid.append(texts)
    return grid


def _is_page(text: str) -> bool:
    """Whether a cell holds part of a page: a table, a section, or much prose."""
    return "\n|---|" in text or len(text) > (_LONGEST_CELL / 5 if _HEADING_MARK.search(text) else _LONGEST_CELL)


def _flattened(text: str) -> str:
    """A cell's Markdown for one line, on which numbers from two lines don't run together."""
    if "\n|---|" in text:
        text = (
            re.sub(r"(?m)^\|(?:---\|)+$|^\| ", "", text).replace(" |\n", "; ").removesuffix(" |").replace(" | ", ": ")
        )
    return _BETWEEN_NUMBERS.sub("; ", _HEADING_MARK.sub("", text))


def _place(rows: Sequence[Sequence[Cell]]) -> list[list[Placed]]:
    cells = [cell for row in rows for cell in row]
    area = sum(cell.columns * min(cell.rows, len(rows)) for cell in cells)
    width = max(map(len, rows), default=0)
    repeated = sum(len(cell.text) * min(cell.columns, width) * min(cell.rows, len(rows)) for cell in cells)
    own = sum(len(cell.text) for cell in cells)
    # No real table is like this, and repeating its cells would fill the memory.
    if area > _MOST_PLACES_PER_CELL * len(cells) + 1000 or repeated > _MOST_REPEATS * own:
        rows = [[Cell(cell.text) for cell in row] for row in rows]
    placed = []
    hanging: dict[int, tuple[Placed, int]] = {}  # by first column: a cell from above, and the last row it reaches
    for number, row in enumerate(rows):
        hanging = {first: held for first, held in hanging.items() if held[1] >= number}
        here, column = [held[0] for held in hanging.values()], 0
        for cell in row:
            while column in hanging:
                column = hanging[column][0].last + 1
            here.append(Placed(cell.text, column, column + cell.columns - 1))
            if cell.rows > 1:
                hanging[column] = here[-1], number + cell.rows - 1
            column += cell.columns
        placed.append(sorted(here, key=lambda cell: cell.first) if row else [])
    return placed


def _with_signs_attached(rows: list[list[Placed]]) -> list[list[Placed]]:
    """Statements keep `$`, `)` and `%` in columns of their own, to align the digits. A column of units has a header."""
    narrow: dict[int, list[str]] = defaultdict(list)
    for cell in (cell for row in rows for cell in row if cell.first == cell.last):
        narrow[cell.first].append(cell.text)
    started = {cell.first for row in rows for cell in row if not _NOTE_MARK.fullmatch(cell.text)}
    is_headed = bool(rows) and not any(_NOTE_MARK.fullmatch(cell.text) for cell in rows[0])
    attached = []
    for row in rows:
        cells = row[:1]
        for cell in row[1:]:
            before = cells[-1]
            opens = CURRENCY_SIGN.fullmatch(before.text) and NUMBER_START.match(cell.text)
            closes = cell.text in (")", ")%") or (
                cell.first == cell.last and all(map(CLOSING_SIGN.fullmatch, (cell.text, narrow[cell.first][0])))
            )
            # A footnote's mark in a column that has nothing else, not even a header, is no negative amount.
            is_mark = is_headed and before is not row[0] and started.isdisjoint(range(before.last + 1, cell.last + 1))
            if opens and cell.first == before.last + 1:
                cells[-1] = Placed(before.text + cell.text, cell.first, cell.last)
            elif closes and before.text[-1] in "0123456789)—":
                cells[-1] = replace(before, text=before.text + cell.text)
            elif is_mark:
                cells[-1] = replace(before, text=before.text + superscript(cell.text, ""))
            else:
                cells.append(cell)
        attached.append(cells)
    return attached
