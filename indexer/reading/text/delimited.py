"""Finds tables whose cells are parted by pipes or tabs."""

from collections.abc import Iterator
from itertools import groupby

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import BLANK, MOST_COLUMNS, Cell, Grid, Line, cell_at
from numseek.indexer.reading.text.shapes import SIGN, figure, is_nothing, is_value, is_year

_RULE = deferred(r"[\s|:+]*+[-=─]{1,}+[-=─\s|:+┼├┤]*+")
_BOX_RULE = deferred(r"\s*[+├╞][-=─═]{2}")
_FRAMED = deferred(r"[|+].*[|+]")
_CURRENCY = deferred(SIGN)
_UNIT = deferred(r"[^\s\d]{1,8}(?:/\S{1,8})?|\S{1,8}/\S{1,4}")
_LABEL_WORDS, _VALUE_WORDS = 6, 3


def delimited_grids(text: str, lines: list[Line]) -> Iterator[Grid]:
    """The tables among these lines, in order."""
    for mark, group in groupby(lines, _delimiter):
        if mark and (grid := _grid(text, list(group), mark)):
            yield grid


def _delimiter(line: Line) -> str:
    if "|" in line.text or _BOX_RULE.match(line.text):
        return "|"
    return "\t" if "\t" in line.text.strip() or line.text.endswith("\t") else ""


def _grid(text: str, lines: list[Line], mark: str) -> Grid | None:
    grid = Grid(lines[0].start, lines[-1].end)
    is_framed = mark == "|" and all(_FRAMED.fullmatch(line.text.strip()) for line in lines)
    for line in lines:
        if line.text.count(mark) > MOST_COLUMNS:
            return None
        if not _RULE.fullmatch(line.text) or (grid.marked and "--" not in line.text):
            grid.rows.append(_cells(text, line, mark))
        elif not grid.marked:
            grid.marked = len(grid.rows)
    if not grid.rows:
        return None
    if mark == "\t" and len({len(row) for row in grid.rows}) > 1:
        grid.rows = _without_padding(grid.rows)
    if not (is_framed or grid.marked) and _lacks_corner(grid.rows):
        grid.rows[0].insert(0, BLANK)
    return grid if is_framed or grid.marked or _is_regular(grid.rows) else None


def _lacks_corner(rows: list[list[Cell]]) -> bool:
    is_short = len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1
    return is_short and not any(is_value(cell.text) and not is_year(cell.text) for cell in rows[0])


def _without_padding(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Rows in which several tabs only line the cells up."""
    squeezed = [row[:1] + [cell for cell in row[1:] if cell.text] for row in rows]
    return squeezed if len({len(row) for row in squeezed if len(row) > 1}) == 1 else rows


def _cells(text: str, line: Line, mark: str) -> list[Cell]:
    cells, start = [], line.start
    for part in line.text.split(mark):
        cells.append(cell_at(text, start, start + len(part)))
        start += len(part) + 1
    if mark == "|" and line.text.rstrip().endswith("|") and line.text.lstrip().startswith("|"):
        return cells[1:-1] or [BLANK]
    return cells


def _is_regular(rows: list[list[Cell]]) -> bool:
    """Whether lines that nothing marks as a table are one, and not titles or prose with a stray delimiter."""
    if len(rows) > 1 and any(figure(cell.text) for row in rows for cell in row):
        widths = [len(row) for row in rows]
        if 2 * widths.count(max(widths)) > len(rows):
            return True
    if len(rows) > 1 and len({len(row) for row in rows}) == 1:
        return any(_is_short_value(cell) for row in rows for cell in row[1:])
    return all(map(_is_labelled_row, rows))


def _is_labelled_row(row: list[Cell]) -> bool:
    """Whether a row is a label with its values, as "Glucose | mg/dL | 212" is and "Flat | 2 beds | $900" is not."""
    label, *others = (cell.text for cell in row)
    if not others or not label or is_value(label) or label.count(" ") >= _LABEL_WORDS or label[-1] in ".!?":
        return False
    if len(others) == 1:  # a name and a price make a listing's title
        return _is_short_value(row[1]) and not _CURRENCY.search(others[0]) and not any(map(str.isdecimal, label))
    figures = [text for text in others if figure(text)]
    rest = [text.replace(" - ", "-") for text in others if not (figure(text) or is_nothing(text))]
    has_bare_figure = len(figures) > 1 or any(not _CURRENCY.search(text) for text in figures)
    return has_bare_figure and all(_UNIT.fullmatch(text) or (is_value(text) and " " not in text) for text in rest)


def _is_short_value(cell: Cell) -> bool:
    return is_value(cell.text) and cell.text.count(" ") < _VALUE_WORDS
