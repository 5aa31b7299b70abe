"""Finds tables whose columns are lined up with spaces."""

from collections import Counter
from collections.abc import Iterator

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import BLANK, MOST_COLUMNS, Cell, Grid, Line
from numseek.indexer.reading.text.shapes import SIGN, figure, is_nothing, is_value, is_year, names_period, names_scale

# Two spaces or a row of dots end a cell, but a currency sign keeps its figure however far off that is.
_CELL = deferred(rf"(?:{SIGN} ++(?=[(\d—–-]))?\S++(?: \S++)*+")
_LEADER = deferred(r"(?:\. ?){4,}+")
_GAP = deferred(r"\S(?:  |\.\.\.\.| \. \. )")
_RULE = deferred(r"[\s=_─-]*+")
_SENTENCE = deferred(r"[a-z]{3}[.!?][\"')]?$")
_HEADING = deferred("#+ ")
_INDENT = " " * 8
_MOST_BETWEEN = 3  # section rows, rules and blank lines between two rows
_LABEL_WORDS, _VALUE_WORDS = 14, 4


def aligned_grids(text: str, lines: list[Line]) -> Iterator[Grid]:
    """The tables among these lines, in order."""
    run: list[list[Cell]] = []
    between: list[list[Cell]] = []
    skipped = 0
    for line in lines:
        if not (run or line.text.startswith(_INDENT) or _GAP.search(line.text.rstrip())):
            continue
        cells = [] if _RULE.fullmatch(line.text) else _cells(line)
        is_row = len(cells) > 1 or (bool(cells) and skipped < 2 and _stands_in_column(line, cells[0]))
        if any(map(_is_prose, cells)) or len(cells) > MOST_COLUMNS or (not is_row and skipped >= _MOST_BETWEEN):
            yield from _grid(text, run)
            run, between, skipped = [], [], 0
        elif not is_row:
            between += [cells] if run and cells else []
            skipped += bool(run)
        else:
            if skipped and _is_other_table(run, cells):
                yield from _grid(text, run)
                run, between = [], []
            run += *between, cells
            between, skipped = [], 0
    yield from _grid(text, run)


def _cells(line: Line) -> list[Cell]:
    without_leaders = _LEADER.sub(lambda dots: " " * len(dots[0]), line.text)
    return [line.cell(*found.span()) for found in _CELL.finditer(without_leaders) if found[0].strip("\u200b")]


def _stands_in_column(line: Line, cell: Cell) -> bool:
    """Whether a cell that is alone on its line is a column's header or total."""
    is_short = line.text.startswith(_INDENT) and cell.text.count(" ") < _VALUE_WORDS
    return is_short and bool(figure(cell.text) or names_period(cell.text) or names_scale(cell.text))


def _is_prose(cell: Cell) -> bool:
    words = cell.text.count(" ") + 1
    return words > _LABEL_WORDS or bool(_HEADING.match(cell.text) or (words > 3 and _SENTENCE.search(cell.text)))


def _is_other_table(run: list[list[Cell]], cells: list[Cell]) -> bool:
    """Whether a row after a break is the header of a new table."""
    is_header = not any(is_value(cell.text) and not is_year(cell.text) for cell in cells)
    return is_header and bool(run) and _has_value(run[-1])


def _has_value(row: list[Cell]) -> bool:
    return any(is_value(cell.text) and cell.text.count(" ") < _VALUE_WORDS for cell in row[1:])


def _has_only_figures(row: list[Cell]) -> bool:
    return all(figure(cell.text) or is_nothing(cell.text) for cell in row[1:])


def _grid(text: str, run: list[list[Cell]]) -> Iterator[Grid]:
    rows = [row for row in run if len(row) > 1]
    valued = [row for row in rows if _has_value(row)]
    if len(rows) < 2 or 3 * len(valued) < len(rows):
        return
    widths = Counter(map(len, valued))
    width = max(widths, key=lambda one: (3 * widths[one] >= len(valued), one))
    places = [[_place(text, cell) for cell in row] for row in valued if len(row) == width]
    # Prose with double spaces has lines that open in lower case, and gaps that are not under each other.
    is_wrapped = any(row[0].text.islower() and not _has_only_figures(row) for row in valued)
    if is_wrapped and len({_place(text, row[1])[0] for row in rows}) > 1:
        return
    if len(valued) == 1 and abs(len(rows[0]) - width) > 1 and not _has_only_figures(valued[0]):
        return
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
