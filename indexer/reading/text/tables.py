"""Tells a table's headers, section rows and caption from its body."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.columns import visible_columns
from numseek.indexer.reading.text.layout import LONGEST_LABEL, Cell, Grid, table_words
from numseek.indexer.reading.text.shapes import (
    figure,
    is_nothing,
    is_period,
    is_value,
    is_year,
    names_period,
    names_scale,
)

_MOST_HEADER_ROWS, _MOST_CAPTION_LINES, _ROWS_AHEAD = 6, 4, 9
_LEAD = 3000  # how far before a table its scale may be stated
_BRACKETED = deferred(r"\([^()]*\)|\[[^\[\]]*\]")
_SENTENCE_END = deferred(r"(?<=[a-z\d)]{2}[.!?])\s+(?=[A-Z])")
_PLAIN = table_words("plain columns")
_POINTS_TO_TABLE = deferred(r"(?i)\b(?:tables?|follow(?:s|ing)|below)\b")
_TOTAL = deferred(r"(?i)(?:sub-?)?total\b")


class Row(NamedTuple):
    """A row of the body, with the header of each column and the section row above it."""

    cells: list[Cell]
    columns: tuple[str, ...]
    section: str
    titles: tuple[str, ...] = ()  # the section rows right above it


@dataclass(slots=True)
class Table:
    """A table, with offsets in the text without markup.

    Attributes:
        top: Where its caption starts, or `start` if that is inside it or there is none.
        body: Where its headers end.
        lead: The text between it and the table before it, as far as that may speak of it.
        titles: The header rows that hold one text for the whole table, such as "(in millions)".
        grid: Every row as a reader sees it, headers and section rows too.
    """

    top: int
    start: int
    body: int
    end: int
    caption: str
    lead: str
    titles: list[str] = field(default_factory=list)
    header_cells: list[Cell] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    grid: list[list[Cell]] = field(default_factory=list)


def read_table(text: str, grid: Grid, floor: int) -> Table:
    """The table that a grid holds. Nothing before `floor` belongs to it."""
    lead = text[max(floor, grid.start - _LEAD) : grid.start]
    caption = "" if grid.caption else _caption(lead)
    top = grid.start - len(lead) + lead.rindex(caption) if caption else grid.start
    table = Table(top, grid.start, grid.start, grid.end, grid.caption or " ".join(caption.split()).lstrip("# "), lead)
    marked = sum(any(cell.text for cell in row) for row in grid.rows[: grid.marked])
    table.grid = visible_columns(grid.rows)
    _sort_rows(table, table.grid, marked)
    return table


def _sort_rows(table: Table, rows: list[list[Cell]], marked: int) -> None:
    """Takes each row as a header, a section row or a row of the body."""
    headers: list[list[Cell]] = []
    columns: tuple[str, ...] = ("",) * len(rows[0]) if rows else ()
    section, in_header, follows_section = "", True, False
    titles: list[str] = []
    when = ""  # a section that is a period holds over the sections and totals inside it
    for number, row in enumerate(rows):
        below = rows[number + 1 : number + _ROWS_AHEAD]
        if in_header:
            in_header = bool(below) and _continues_header(row, headers, number < marked, below)
        elif below and _starts_new_header(row, headers):
            headers, in_header = [], True
        title = _only_text(row)
        if in_header:
            headers.append(row)
            columns, section = _column_headers(headers), section if not table.rows else ""
            when = when if not table.rows else ""
            table.header_cells += (cell for cell in row if cell.text)
            if not table.rows:
                table.body = max(cell.end for cell in row)
                if title and not _is_partial_note(row):
                    table.titles.append(title)
        elif _is_section(title, row, below):
            section = (f"{section} {title}" if follows_section else title)[-LONGEST_LABEL:]
            titles.append(title)
            when = title if is_period(title) or is_year(title) else when
            in_header, follows_section = not table.rows and (not headers or names_scale(title)), True
        else:
            table.rows.append(
                Row(row, columns, section if when in section else f"{when} {section}".strip(), tuple(titles))
            )
            titles.clear()
            section, follows_section = "" if _TOTAL.match(row[0].text) else section, False


def _is_section(title: str, row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether a row's only text heads the rows below. A year does so unless it is one of a list of years."""
    if is_year(title):
        return bool(row[0].text) and len(row) > 2 and bool(below) and not is_value(below[0][0].text)
    return bool(title) and not is_value(title) and (bool(row[0].text) or names_period(title) or names_scale(title))


def _is_partial_note(header: list[Cell]) -> bool:
    """Whether a scale spans only the later columns, which have another than the rest."""
    places = [at for at, cell in enumerate(header) if cell.text]
    return len(places) > 1 and places[0] > 2 and names_scale(_only_text(header))


def _caption(lead: str) -> str:
    """The line that introduces a table, with those before it while it is only a note or a period."""
    caption = ""
    rest = lead.rstrip()
    for _ in range(_MOST_CAPTION_LINES):
        start = max(rest.rfind("\n"), rest.rfind("\f")) + 1
        line = _SENTENCE_END.split(rest[start:])[-1].strip()
        is_other_prose = line.endswith(".") and line.count(" ") > 6 and not _POINTS_TO_TABLE.search(line)
        if not line.strip("-=_*") or is_other_prose or len(caption) + len(line) > LONGEST_LABEL * 2:
            break
        caption = lead[rest.rindex(line) :].rstrip()
        is_aside = line[0] == "(" or (len(line) < 40 and line[-1] != ":" and (names_period(line) or names_scale(line)))
        if not (is_aside or line[0].islower()) or line[0] == "#" or line != rest[start:].strip():
            break
        rest = rest[:start].rstrip()
    return caption


def _only_text(row: list[Cell]) -> str:
    """The one text that a row holds, or "" if it has several."""
    texts = {cell.text for cell in row} - {""}
    return texts.pop() if len(texts) == 1 else ""


def _continues_header(row: list[Cell], above: list[list[Cell]], is_marked: bool, below: list[list[Cell]]) -> bool:
    """Whether a row with only headers above it is one too."""
    corner, others = row[0].text, [cell.text for cell in row[1:] if cell.text and cell != row[0]]
    if len(above) >= _MOST_HEADER_ROWS or len(row) == 1:
        return False
    if not others:
        is_title = not above and (is_marked or names_period(corner)) and not corner.endswith(":")
        return (is_title or _is_note(corner)) and not is_value(corner)
    values = [text for text in others if is_value(text) and not is_year(text)]
    if any(map(figure, values)):
        return is_marked and not corner and not above and len(others) > 1
    is_open = not corner or _is_note(corner)
    if any(map(is_year, others)):
        has_years = any(is_year(cell.text) for header in above for cell in header)
        are_headers = _are_close_years(others) and (len(others) > 1 or is_marked or names_period(corner))
        has_unit = not is_marked and corner.endswith(")") and not names_period(corner)  # "Battery (mAh) | 2000 | 2010"
        return is_open or (are_headers and not has_years and not has_unit)
    if figure(corner) or (all(map(is_nothing, others)) and corner):
        return False
    if is_open or is_marked or (above and corner == above[-1][0].text):
        return not values or len(row) > 2
    # Below a title, or below headers that span with no corner, the last row of headers is still to come.
    is_awaited = all(_only_text(header) or (not header[0].text and _has_spans(header)) for header in above)
    if len(row) == 2 and above:
        return is_awaited and not values and (names_period(others[0]) or names_scale(others[0]))
    return is_awaited and 2 * len(values) < len(others) and not _opens_spec_list(row, below)


def _has_spans(header: list[Cell]) -> bool:
    return len({cell.text for cell in header} - {""}) < len(header) - 1


def _is_note(text: str) -> bool:
    return bool(_BRACKETED.fullmatch(text)) or (names_scale(text) and len(text) < 100)


def _opens_spec_list(row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether a row such as "Colour | Red" is the first of a list of labels and values, and no header."""
    if len(row) != 2 or not row[0].text or not row[1].text or row[0] == row[1]:
        return False
    is_header = (
        names_period(row[1].text) or names_scale(row[1].text) or "(" in row[1].text or row[1].text.lower() in _PLAIN
    )
    return not is_header and len({re.sub(r"[\d.,() -]", "", other[1].text) for other in below} - {""}) > 1


def _are_close_years(texts: list[str]) -> bool:
    """Whether the bare years in a row could head columns: "2019 | 2018", but not "1998 | 1954"."""
    years = [int(text[:4]) for text in texts if is_year(text)]
    steps = [abs(one - other) for one, other in pairwise(years)]
    return bool(years) and all(step <= 10 for step in steps)


def _starts_new_header(row: list[Cell], headers: list[list[Cell]]) -> bool:
    """Whether a row in the body heads the rows below it: the header again, or other periods."""
    texts = [cell.text for cell in row]
    if any(texts == [cell.text for cell in header] for header in headers[:1]):
        return True
    others = [text for text in texts[1:] if text]
    is_open = not texts[0] or bool(_BRACKETED.fullmatch(texts[0]))
    return is_open and len(others) > 1 and all(map(names_period, others))


def _column_headers(headers: list[list[Cell]]) -> tuple[str, ...]:
    """Each column's headers from top to bottom, joined. The first is the corner's."""
    rows = [[cell.text for cell in row] for row in headers]
    for number, row in enumerate(rows):
        title = _only_text(headers[number])
        if _is_partial_note(headers[number]):
            continue
        if title and (names_period(title) or names_scale(title)) and not is_year(title):
            is_for_all = names_period(title) or not row[0]
            row[1:] = [title if is_for_all else ""] * (len(row) - 1)
        elif number < len(rows) - 1:
            row[1:] = _spread(row[1:], rows[number + 1][1:])
        elif number == 0 and not row[-1]:  # a year over its sum and its share
            for at in range(2, len(row)):
                row[at] = row[at] or (row[at - 1] if is_year(row[at - 1]) else "")
    return tuple(" ".join(dict.fromkeys(filter(None, column)))[:LONGEST_LABEL] for column in zip(*rows, strict=True))


def _spread(row: list[str], below: list[str]) -> list[str]:
    """A row of headers with each in the blank cells that it spans."""
    places = [at for at, text in enumerate(row) if text]
    if not places or len(places) == len(row):
        return row
    # Headers that repeat below show the spans, wherever in its span each text was put.
    size, left = divmod(len(row), len(places))
    repeats = below[:size] * len(places) == below and (len(places) > 1 or all(map(names_period, below)))
    if repeats and not left and all(at // size == block for block, at in enumerate(places)):
        return [row[places[at // size]] for at in range(len(row))]
    spread = row.copy()
    for at in range(1, len(row)):
        if not row[at] and below[at] and names_period(below[at]) == names_period(below[at - 1]):
            spread[at] = spread[at - 1]
    return spread
