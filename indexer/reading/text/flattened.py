"""Finds tables that have lost their columns, as PDF converters leave them."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.flat_headers import date_headers, word_headers
from numseek.indexer.reading.text.flat_rows import FlatRow, flat_row
from numseek.indexer.reading.text.layout import BLANK, Cell, Grid, Line, table_words
from numseek.indexer.reading.text.shapes import YEAR, figure, names_period, names_scale

_SMALL_UNIT = deferred(r"[pnuµμm][AVWFHsgm]")
_GROUP = deferred(r"\d{3}(?:,\d\d?)?")
_LINE_OF_YEARS = deferred(rf"{YEAR}\s+{YEAR}|^{YEAR}$")
_UNIT_HEADERS = table_words("unit columns")
_MOST_BETWEEN, _MOST_ABOVE = 6, 24  # lines
_LONGEST_SECTION, _LABEL_WORDS = 160, 10


def flattened_grids(text: str, lines: list[Line]) -> Iterator[Grid]:
    """The tables among these lines, in order."""
    lines = [line for line in lines if line.text.strip()]
    rows = list(map(flat_row, lines))
    for at, row in enumerate(rows[:-1]):
        # A sentence that happens to wrap after a number goes on in lower case.
        if row and len(row.values) == 1 and not rows[at + 1] and lines[at + 1].text.lstrip()[0].islower():
            rows[at] = None
    at = floor = 0
    while at < len(lines):
        if not rows[at]:
            at += 1
            continue
        above = list(takewhile(_is_short, reversed(lines[max(floor, at - _MOST_ABOVE) : at])))[::-1]
        run, at = _run(lines, rows, at)
        if grid := _grid(text, above, run):
            floor = at
            yield grid


def _is_short(line: Line) -> bool:
    text = line.text.strip()
    return len(text) < _LONGEST_SECTION and not (text.endswith(".") and text.count(" ") > 4)


def _run(lines: list[Line], rows: list[FlatRow | None], at: int) -> tuple[list[FlatRow], int]:
    """The rows from one on, with the section rows among them, and the position after the last."""
    run: list[FlatRow] = []
    between: list[FlatRow] = []
    for position in range(at, len(lines)):
        line, row = lines[position], rows[position]
        if row:
            if between and row.label.text[:1].islower():
                first_half = between.pop().label
                row = row._replace(label=Cell(first_half.start, row.label.end, f"{first_half.text} {row.label.text}"))
            run += *between, row
            between, at = [], position + 1
        elif len(between) < _MOST_BETWEEN and _is_section(line):
            between.append(_section(line))
        else:
            break
    return run, at


def _is_section(line: Line) -> bool:
    text = line.text.strip()
    return _is_short(line) and text[0] != "#" and not _LINE_OF_YEARS.search(text) and not names_scale(text)


def _section(line: Line) -> FlatRow:
    return FlatRow(line, line.cell(0, len(line.text)))


def _grid(text: str, above: list[Line], rows: list[FlatRow]) -> Grid | None:
    counts = Counter(len(row.values) for row in rows if row.values)
    width = max(counts, key=lambda count: (counts[count] * min(count, 2), count))
    headers = (word_headers(above[-1], rows[0], width) if above else []) or date_headers(text, above, width)
    if not headers and not _is_table([row for row in rows if len(row.values) == width], above):
        return None
    has_units = any(row.unit.text for row in rows)
    names = [cell.text for cell in headers[-1][1:]] if headers else [""] * width
    if has_units and names[-1].lower() in _UNIT_HEADERS:
        names.pop()
    start = min((cell.start for header in headers for cell in header if cell.text), default=rows[0].line.start)
    end = max((cell.end for header in headers for cell in header), default=start)
    sections = [_section(line) for line in above if line.start >= end]
    body = [_cells(row, names, has_units) for row in (*sections, *rows)]
    return Grid(start, rows[-1].line.end, [*headers, *body], marked=len(headers))


def _is_table(rows: list[FlatRow], above: list[Line]) -> bool:
    """Whether lines with no header are rows, and not prose, names or numbers with spaces in them."""
    rows = [row for row in rows if row.label.text[:1].isupper() and row.label.text.count(" ") < _LABEL_WORDS]
    is_wide = bool(rows) and len(rows[0].values) > 1
    if rows and any(names_scale(line.text) for line in (above if is_wide else above[-3:])):
        return True
    apart = [row for row in rows if is_wide and _are_apart(row)]
    return len(apart) > 1 or any(row.unit.text or all("," in cell.text for cell in row.values) for row in apart)


def _are_apart(row: FlatRow) -> bool:
    """Whether the values can be neither one number, as "1 250 000" can, nor a name's and a size, nor a range."""
    first, *others = (cell.text for cell in row.values)
    if not figure(first) or (len(others) == 2 and others[0] in "-–—"):
        return False
    may_be_one = first.isdecimal() and all(map(_GROUP.fullmatch, others))
    if row.unit.text:  # nobody writes millions of milliamperes
        return len(others) > 1 and (not may_be_one or bool(_SMALL_UNIT.fullmatch(row.unit.text)))
    return not may_be_one and not (first.isdecimal() and len(others) == 1)


def _cells(row: FlatRow, names: list[str], has_units: bool) -> list[Cell]:
    """A row's cells. Numbers too many are the label's, and too few go under no header unless they fit the dates."""
    label, values, width = row.label, list(row.values), len(names)
    if len(values) > width and label.text:
        surplus, values = values[:-width], values[-width:]
        label = Cell(label.start, surplus[-1].end, " ".join(cell.text for cell in (label, *surplus)))
    units = [row.unit] if has_units else []
    dated = [at for at, name in enumerate(names) if names_period(name) and " vs" not in name]
    if len(values) == len(dated):
        placed = dict(zip(dated, values, strict=True))
        return [label, *(placed.get(at, BLANK) for at in range(width)), *units]
    if len(values) < width and any(names):
        return [label, *[BLANK] * width, *units, *values]
    return [label, *values, *[BLANK] * (width - len(values)), *units]
