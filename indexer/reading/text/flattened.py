"""Finds tables that have lost their columns, as PDF converters leave them: "Total assets $ 172,400 $ 168,900"."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from numseek.indexer.reading.text.layout import BLANK, LONGEST_LABEL, Cell, Grid, Line, table_words
from numseek.indexer.reading.text.shapes import MONTH, NOTHING, SIGN, YEAR, figure, is_year, names_period, names_scale

_NUMBER = r"[-+−–±]?(?:\d[\d,.]*+(?<![,.])|\.\d++)"
_ITEM = rf"(?:{SIGN} ?)?(?:\(\ ?(?:{SIGN} ?)?{_NUMBER}%? ?\)|{_NUMBER}|{NOTHING})(?: ?%(?: ?\))?)?"
_VALUE = re.compile(rf"(?<!\S){_ITEM}(?!\S)")
_UNIT = re.compile(
    r" (?:[pnuµμmkMG]?(?:[AVWFHsgmlLJΩΩ]|Hz|Wh|Ah|Pa|[oO]hms?)|°[CF]|dBm?|ppm|rpm|[^\s\d]\S{0,7}/[^\s\d]{1,4})$"
)
_SMALL_UNIT = re.compile(r"[pnuµμm](?:[AVWFHsgm])")
_ENDS_IN_VALUE = re.compile(r"[\d)%—–-](?: \S{1,12})?\s*$")
_DATE = re.compile(
    rf"(?:(?:\d\d? )?[A-Z][a-z]{{2,8}}\.? (?:\d\d?, )?|(?:FY|[QH][1-4]) ?|\d\d?[./]\d\d?[./])?{YEAR}|FY ?\d\d\b"
)
_SPAN = re.compile(r"(?i)(?:(?:three|six|nine|twelve|\d\d?) (?:months|weeks)|(?:fiscal )?(?:year|quarter)s?) ended")
_WORD = re.compile(r"[^\s(]+(?: ?\([^()]{1,20}\))?")
_AWAITS_YEAR = re.compile(rf"(?i)\b(?:{MONTH}\.?(?: \d\d?,?)?|due|in|fiscal|through)$")  # "Balance at June 30, 2019"
_SENTENCE_BREAK = re.compile(r"[a-z]{4}[.!?] ")
_HEADER_WORDS = table_words("plain columns") | table_words("unit columns") | table_words("change columns")
_LONGEST_LINE = 400
_MOST_BETWEEN = 3
_MOST_ABOVE = 6


class _Row(NamedTuple):
    line: Line
    label: Cell
    values: list[Cell]
    unit: Cell


def flattened_grids(text: str, lines: list[Line]) -> Iterator[Grid]:
    """The tables among these lines, in order."""
    lines = [line for line in lines if line.text.strip()]
    at = floor = 0
    while at < len(lines):
        if not (first := _row(lines[at])):
            at += 1
            continue
        above = lines[max(floor, at - _MOST_ABOVE) : at]
        rows, at = _run(lines, at, first)
        if grid := _grid(above, rows):
            floor = at
            yield grid


def _row(line: Line) -> _Row | None:
    """A line as a label and the values at its end, if it ends in any and is no line of dates."""
    text = line.text.rstrip()
    if len(text) > _LONGEST_LINE or not _ENDS_IN_VALUE.search(text[-16:]):
        return None
    unit = _UNIT.search(text, max(len(text) - 14, 0))
    end = unit.start() if unit else len(text)
    values: list[Cell] = []
    for found in reversed(list(_VALUE.finditer(text, 0, end))):
        if text[found.end() : end].strip():
            break
        values.insert(0, _cell(line, *found.span()))
        end = found.start()
    label = _cell(line, 0, end)
    if values and is_year(values[0].text) and _AWAITS_YEAR.search(label.text):
        label = _cell(line, 0, values.pop(0).end - line.start)
    if _SENTENCE_BREAK.search(label.text):
        return None
    if not any(figure(cell.text.lstrip("±")) and not is_year(cell.text) for cell in values):
        return None
    if not label.text and len(values) > 1 and is_year(values[0].text):
        label = values.pop(0)
    return _Row(line, label, values, _cell(line, unit.start(), unit.end()) if unit else BLANK)


def _cell(line: Line, start: int, end: int) -> Cell:
    written = line.text[start:end]
    start += len(written) - len(written.lstrip())
    written = written.strip()
    return Cell(line.start + start, line.start + start + len(written), " ".join(written.split())) if written else BLANK


def _run(lines: list[Line], at: int, first: _Row) -> tuple[list[_Row], int]:
    """The rows from one on, with the section rows among them, and the position after the last."""
    rows, after = [first], at + 1
    between: list[_Row] = []
    for position in range(at + 1, len(lines)):
        line = lines[position]
        if row := _row(line):
            rows += *between, row
            between, after = [], position + 1
        elif len(between) < _MOST_BETWEEN and _is_label(line.text.strip()):
            between.append(_Row(line, _cell(line, 0, len(line.text)), [], BLANK))
        else:
            break
    return rows, after


def _is_label(text: str) -> bool:
    is_header = len(_DATE.findall(text)) > 1 and not names_period(_DATE.sub("", text)) and len(_DATE.sub("", text)) < 40
    return (
        len(text) < LONGEST_LABEL * 2 // 3
        and not text.endswith(".")
        and text[0] != "#"
        and not is_header
        and not names_scale(text)
    )


def _grid(above: list[Line], rows: list[_Row]) -> Grid | None:
    counts = [len(row.values) for row in rows if row.values]
    width = max(set(counts), key=lambda count: (counts.count(count) * min(count, 2), count))
    headers, top = _headers(above, rows, width)
    has_scale = any(
        names_scale(line.text) and len(line.text) < 120 and not line.text.rstrip().endswith(".") for line in above[-4:]
    )
    if not _is_table(rows, width, bool(headers), has_scale):
        return None
    width = len(headers[-1]) - 1 if headers else width
    has_units = any(row.unit.text for row in rows)
    if has_units and headers and headers[-1][-1].text.lower() in table_words("unit columns"):
        width -= 1
    body = [_cells(row, width, bool(headers), has_units) for row in rows]
    return Grid(
        (top or rows[0].line).start,
        rows[-1].line.end,
        [*headers, *body],
        marked=len(headers) if top and not any(row[0].text and len(row) == 1 for row in headers) else 0,
    )


def _is_table(rows: list[_Row], width: int, has_header: bool, has_scale: bool) -> bool:
    """Whether lines that end in numbers are rows, and not prose, names or numbers with spaces in them."""
    full = [row for row in rows if len(row.values) == width]
    if has_header:
        return True
    if all(row.label.text[:1].islower() or row.label.text.count(" ") > 10 for row in full):
        return False
    if has_scale:
        return any(row.label.text for row in full)
    if width < 2:
        return False
    apart = [row for row in full if _are_apart(row) and row.label.text]
    return len(apart) > 1 or (bool(apart) and _is_sure(apart[0]))


def _are_apart(row: _Row) -> bool:
    """Whether the values can be neither one number, as "1 250 000" can, nor a name's and a size, nor a range."""
    texts = [cell.text for cell in row.values]
    if len(texts) == 3 and texts[1] in "-–—":
        return False
    if row.unit.text:
        return len(texts) > 2 and (
            bool(_SMALL_UNIT.fullmatch(row.unit.text)) or not all(len(text) == 3 for text in texts[1:])
        )
    if len(texts) == 2 and (texts[0].isdecimal() or not figure(texts[0])):
        return False
    return not all(re.fullmatch(r"\d{3}(?:,\d\d?)?", text) for text in texts[1:]) or not texts[0].isdecimal()


def _is_sure(row: _Row) -> bool:
    """Whether one line alone is a row: its sums are all large, or it ends in a unit."""
    return bool(row.unit.text) or all("," in cell.text for cell in row.values)


def _cells(row: _Row, width: int, has_header: bool, has_units: bool) -> list[Cell]:
    """A row's cells. Numbers too many are the label's, and a row with too few can't be put under the headers."""
    label, values = row.label, row.values
    if len(values) > width and label.text:
        surplus, values = values[:-width], values[-width:]
        label = Cell(label.start, surplus[-1].end, " ".join([label.text, *(cell.text for cell in surplus)]))
    units = [row.unit] if has_units else []
    if len(values) < width and has_header and values:
        return [label, *[BLANK] * width, *units, *values]
    return [label, *values, *[BLANK] * (width - len(values)), *units]


def _headers(above: list[Line], rows: list[_Row], width: int) -> tuple[list[list[Cell]], Line | None]:
    """The rows of headers among the lines above, with the lines from there on as section rows, and the first line."""
    for at in reversed(range(len(above))):
        line = above[at]
        if len(line.text) > _LONGEST_LINE or (line.text.rstrip().endswith(".") and len(line.text) > 60):
            break
        if header := _dates(line, width) or (_words(line, rows[0], width) if at == len(above) - 1 else None):
            rows[:0] = [_Row(one, _cell(one, 0, len(one.text)), [], BLANK) for one in above[at + 1 :]]
            for earlier in reversed(above[max(at - 2, 0) : at]):
                spans = [_cell(earlier, *found.span()) for found in _SPAN.finditer(earlier.text)]
                if len(spans) > 1 and (len(header) - 1) % len(spans) == 0:
                    each = (len(header) - 1) // len(spans)
                    return [[BLANK, *(span for span in spans for _ in range(each))], header], earlier
            return [header], line
    return [], None


def _dates(line: Line, width: int) -> list[Cell] | None:
    """A line of years or dates as a header, with the words after them, such as "Change", for the columns left."""
    found = list(_DATE.finditer(line.text))
    if not found or any(
        line.text[one.end() : other.start()].strip(" $€£%Change(1)*") for one, other in pairwise(found)
    ):
        return None
    corner, rest = _cell(line, 0, found[0].start()), _cell(line, found[-1].end(), len(line.text))
    if (
        corner.text.count(" ") > 12
        or rest.text.count(" ") > 6
        or (len(found) == 1 and (width > 1 or rest.text or not names_scale(corner.text)))
    ):
        return None
    cells = []
    for one, end in zip(found, [*(other.start() for other in found[1:]), len(line.text)], strict=True):
        cells.append(_cell(line, *one.span()))
        cells += (
            _cell(line, *word.span())
            for word in re.compile(r"(?:[$%] )?[A-Z][a-z]+|[$%]").finditer(line.text, one.end(), end)
        )
    return [corner, *cells] if len(cells) >= width > 1 or len(cells) == width else None


def _words(line: Line, first: _Row, width: int) -> list[Cell] | None:
    """A line of labels as a header: "Parameter Min Typ Max Unit", or one for each value of a line with no label."""
    words = [_cell(line, *found.span()) for found in _WORD.finditer(line.text)]
    if width < 2 or any(word.text[0].isdecimal() for word in words):
        return None
    if not first.label.text:
        return [BLANK, *words] if len(words) == width and all(not word.text.islower() for word in words) else None
    count = 0
    while count < len(words) and words[-1 - count].text.lower().strip(".") in _HEADER_WORDS:
        count += 1
    if (
        count < 2
        and len(words) == width + 1
        and all(not word.text.islower() for word in words)
        and (width > 2 or "(" in line.text)
    ):
        count = width
    if count < max(width, 2):
        return None
    return [_cell(line, 0, words[-count].start - line.start), *words[-count:]]
