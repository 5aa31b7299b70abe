"""Finds the headers of rows that have lost their columns: a line of dates, or of labels."""

import re
from itertools import groupby

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.flat_rows import FlatRow
from numseek.indexer.reading.text.layout import BLANK, LONGEST_LINE, Cell, Line, cell_at, table_words
from numseek.indexer.reading.text.shapes import MONTH, YEAR, names_scale

_DATE = rf"(?:(?:\d\d?\s+)?\b{MONTH}\.?\s+(?:\d\d?,\s+)?|(?:FY|[QH][1-4])\s?|\d\d?[./]\d\d?[./])?{YEAR}|FY\s?\d\d\b"
_COLUMN = deferred(
    rf"""(?P<change>(?:[$%]\s?)?(?:change|variance|growth)\b(?:\s?\(?%\)?(?!\s?change))?|\d{{2,4}}\ vs\.?\ \d{{2,4}})
    | (?P<date>{_DATE}) | (?P<aside>\([^()]{{1,80}}\)|\*+) | \S+""",
    re.VERBOSE | re.IGNORECASE,
)
_SPAN = deferred(r"(?i)(?:(?:three|six|nine|twelve|\d\d?) (?:months|weeks)(?: ended)?|(?:year|quarter)s? ended)")
_WORD = deferred(r"[^\s(]+(?: ?\([^()]{1,20}\))?")
_HEADER_WORDS = table_words("plain columns") | table_words("unit columns") | table_words("change columns")
_MOST_WORDS_AFTER = 24  # between the dates and the first row


def date_headers(text: str, above: list[Line], width: int) -> list[list[Cell]]:
    """The last run of dates in some lines, which may wrap, as a row under the spans of time that it repeats for."""
    if not above:
        return []
    parts = [part for part in _COLUMN.finditer(text, above[0].start, above[-1].end) if not part["aside"]]
    runs = [list(run) for is_column, run in groupby(parts, lambda part: bool(part.lastgroup)) if is_column]
    run = next((run for run in reversed(runs) if sum(bool(part["date"]) for part in run) >= min(width, 2)), None)
    if not run or sum(part.start() > run[-1].start() for part in parts) > _MOST_WORDS_AFTER:
        return []
    while not run[0]["date"]:
        run.pop(0)
    line = next(line for line in above if run[0].start() < line.end)
    corner = cell_at(text, line.start, run[0].start())
    if run[-1]["change"]:
        run += run[-1:] * (width - len(run))
    if len(run) < width or (width == 1 and not names_scale(corner.text) and (corner.text or len(run) == 1)):
        return []
    header = [corner, *(cell_at(text, *part.span()) for part in run)]
    spans = [
        cell_at(text, *span.span()) for span in _SPAN.finditer(text, max(above[0].start, line.start - 80), line.start)
    ]
    if len(spans) < 2 or len(run) % len(spans):
        return [header]
    return [[BLANK, *(span for span in spans for _ in range(len(run) // len(spans)))], header]


def word_headers(line: Line, first: FlatRow, width: int) -> list[list[Cell]]:
    """A line of labels as a row: "Parameter Min Typ Max Unit", or one label for each value."""
    words = [line.cell(*found.span()) for found in _WORD.finditer(line.text[:LONGEST_LINE])]
    if width < 2 or any(word.text[0].isdecimal() for word in words):
        return []
    are_labels = not any(word.text.islower() for word in words)
    if not first.label.text:
        return [[BLANK, *words]] if are_labels and len(words) == width else []
    count = next(
        (at for at, word in enumerate(reversed(words)) if word.text.lower().strip(".") not in _HEADER_WORDS), len(words)
    )
    if count < width and are_labels and len(words) == width + 1 and (width > 2 or "(" in line.text):
        count = width
    return [[line.cell(0, words[-count].start - line.start), *words[-count:]]] if count >= width else []
