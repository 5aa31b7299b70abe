"""Finds tables whose columns are lined up with spaces."""

import re
from collections.abc import Iterator

from numseek.indexer.reading.text.layout import BLANK, MOST_COLUMNS, Cell, Grid, Line
from numseek.indexer.reading.text.shapes import SIGN, figure, is_nothing, is_value, is_year

# Two spaces or a row of dots end a cell, but a currency sign keeps its figure however far off that is.
_CELL = re.compile(rf"(?:{SIGN} ++(?=[(\d—–-]))?\S++(?: \S++)*+")
_LEADER = re.compile(r"(?:\. ?){4,}+")
_GAP = re.compile(r"\S(?:  |\.\.\.\.| \. \. )")
_RULE = re.compile(r"[\s=_─-]*+")
_SENTENCE = re.compile(r"[a-z]{3}[.!?][\"')]?$")
_MOST_BETWEEN = 3  # section rows, rules and blank lines between two rows
_LABEL_WORDS, _VALUE_WORDS = 14, 4


def aligned_grids(text: str, lines: list[Line]) -> Iterator[Grid]:
    """The tables among these lines, in order."""
    run: list[list[Cell]] = []
    between: list[list[Cell]] = []
    skipped = 0
    for line in lines:
        is_row = ("  " in line.text or ".." in line.text or ". ." in line.text) and _GAP.search(line.text.rstrip())
        if not (is_row or run):
            continue
        cells = [] if _RULE.fullmatch(line.text) else _cells(line)
        if any(map(_is_prose, cells)) or len(cells) > MOST_COLUMNS or (len(cells) < 2 and skipped >= _MOST_BETWEEN):
            yield from _grid(text, run)
            run, between, skipped = [], [], 0
        elif len(cells) < 2:
            between += filter(None, [cells] if run else [])
            skipped += 1
        else:
            if skipped and _is_other_table(run, cells):
                yield from _grid(text, run)
                run, between = [], []
            run += *between, cells
            between, skipped = [], 0
    yield from _grid(text, run)


def _cells(line: Line) -> list[Cell]:
    found = _CELL.finditer(_LEADER.sub(lambda dots: " " * len(dots[0]), line.text))
    return [Cell(line.start + one.start(), line.start + one.end(), " ".join(one[0].split())) for one in found]


def _is_prose(cell: Cell) -> bool:
    spaces = cell.text.count(" ")
    return (
        spaces >= _LABEL_WORDS
        or (cell.text[0] == "#" and spaces > 0)
        or (spaces > 2 and bool(_SENTENCE.search(cell.text)))
    )


def _is_other_table(run: list[list[Cell]], cells: list[Cell]) -> bool:
    """Whether a row after a break is the header of a new table."""
    return (
        bool(run) and _has_value(run[-1]) and not any(is_value(cell.text) and not is_year(cell.text) for cell in cells)
    )


def _has_value(row: list[Cell]) -> bool:
    return any(is_value(cell.text) and cell.text.count(" ") < _VALUE_WORDS for cell in row[1:])


def _grid(text: str, run: list[list[Cell]]) -> Iterator[Grid]:
    rows = [row for row in run if len(row) > 1]
    valued = [row for row in rows if _has_value(row)]
    if len(rows) < 2 or not valued or 3 * len(valued) < len(rows):
        return
    widths = [len(row) for row in valued]
    width = (
        max(widths, key=lambda one: (3 * widths.count(one) >= len(widths), one)) if len(widths) < 50 else max(widths)
    )
    # Wrapped prose with double spaces has lines that open in lower case and values that run on into words.
    is_tidy = all(
        not row[0].text.islower() or all(figure(cell.text) or is_nothing(cell.text) for cell in row[1:])
        for row in valued
    )
    full = [row for row in valued if len(row) == width]
    if not is_tidy and len({_place(text, row[1])[0] for row in full}) > 1:
        return
    if len(valued) == 1 and abs(len(rows[0]) - width) > 1 and not all(figure(cell.text) for cell in valued[0][1:]):
        return
    places = [[_place(text, cell) for cell in row] for row in full[:20]]
    spans = [(min(start for start, _ in column), max(end for _, end in column)) for column in zip(*places, strict=True)]
    yield Grid(run[0][0].start, run[-1][-1].end, [_placed(text, row, spans) for row in run])


def _place(text: str, cell: Cell) -> tuple[int, int]:
    """A cell's span within its line."""
    floor = max(cell.start - 1000, 0)
    line_start = max(text.rfind("\n", floor, cell.start) + 1, text.rfind("\f", floor, cell.start) + 1, floor)
    return cell.start - line_start, cell.end - line_start


def _placed(text: str, row: list[Cell], spans: list[tuple[int, int]]) -> list[Cell]:
    """A row that lacks some cells, with each of the others in the column that it stands in."""
    if len(row) >= len(spans):
        return row
    if len(row) == len(spans) - 1 and all(is_year(cell.text) for cell in row):
        return [BLANK, *row]
    placed, free = [BLANK] * len(spans), 0
    for number, cell in enumerate(row):
        start, end = _place(text, cell)
        possible = range(free, len(spans) - (len(row) - number) + 1)
        column = max(possible, key=lambda at: min(end, spans[at][1]) - max(start, spans[at][0]))
        placed[column], free = cell, column + 1
    return placed
