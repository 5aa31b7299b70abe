"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.records.names import Role, role_of
from numseek.indexer.settings import DEFAULT_SETTINGS
from numseek.indexer.sources.source import Bad, Row, Source
from numseek.indexer.sources.streams import has_undecoded, read_head, read_lines, undecoded_cause
from numseek.indexer.sources.tables.cells import is_amount, is_number
from numseek.indexer.sources.tables.header_row import find_header, is_familiar_header
from numseek.indexer.sources.tables.rows import read_tables, tidy_rows

_DELIMITERS = "\t;,|"  # A tie goes to the earlier, since commas are common inside cells.
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)
_CODE_FENCE = re.compile(r"```\w*\s*")


def read_delimited(source: Source, encoding: str) -> Iterator[Row]:
    """The records of a text table."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    head = read_head(source, encoding)
    delimiter = source.options.delimiter or find_delimiter(head)
    locale = source.options.settings.locale
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark, so they leave "1.234" open.
    usual_mark = None if delimiter == ";" and locale == DEFAULT_SETTINGS.locale else decimal_mark(locale)
    if delimiter == ",":
        usual_mark = "."
    return read_tables(source, _rows(source, encoding, delimiter, head), usual_mark=usual_mark, delimited=True)


def find_delimiter(head: str) -> str:
    """The delimiter that gives the most rows of one length.

    `csv.Sniffer` is misled by titles and decimal commas, and CleverCSV by cells that hold lists, such as "red;xl;new".
    """
    if hint := _EXCEL_HINT.match(head):
        return hint[1]

    def fit(delimiter: str) -> tuple[bool, float]:
        rows = _first_rows(head, delimiter)
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        familiar = any(len(row) > 1 and is_familiar_header(row) for row in rows[:10])
        return familiar, max(lengths.values(), default=0) / max(len(rows), 1)

    best = max(_DELIMITERS, key=fit)
    familiar, share = fit(best)
    return best if familiar or (share > 0.3 and not _is_sentences(_first_rows(head, best))) else _ONE_COLUMN


def _is_sentences(rows: list[list[str]]) -> bool:
    """Whether rows are one column under a name like "review", which only the commas in its sentences divide."""
    if len(rows[0]) > 1 or " " in rows[0][0].strip() or role_of(rows[0][0]) not in (Role.TITLE, Role.PROSE):
        return False
    return is_familiar_header(rows[0]) or not any(is_number(cell) for row in rows for cell in row)


def looks_like_table(head: str, delimiters: str = _DELIMITERS) -> bool:
    """Whether text of unknown format is a table, as opposed to sentences with commas in them."""
    delimiter = find_delimiter(head)
    if delimiter not in delimiters:
        return False
    rows = list(tidy_rows(Row("line", number, row) for number, row in enumerate(_first_rows(head, delimiter), 1)))
    header = find_header(rows)
    if header is None:
        return False
    names = [name for name in header.value if name is not None]
    body = [row for row in rows if row.number > header.number]
    regular = 10 * sum(len(row.value) == len(header.value) for row in body) >= 8 * len(body) > 0
    terse = all(len(name) < 40 and not re.search(r"(?<!\w)\d+(?!\w)|\w{4}[.!]$", name) for name in names)
    return len(names) > 1 and (is_familiar_header(names) or (regular and terse and header is rows[0]))


def _first_rows(head: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
    return list(islice((row for row in reader if "".join(row).strip()), 100))


def _usual_width(head: str, delimiter: str) -> int:
    widths = Counter(map(len, _first_rows(head, delimiter)))
    return max(widths, key=widths.__getitem__, default=0)


def _is_quoted(head: str, delimiter: str) -> bool:
    """Many programs write TSV with no quoting, so that a quotation mark at the start of a cell is part of it."""
    if delimiter != "\t":
        return True
    try:
        deque(csv.reader(io.StringIO(head), delimiter=delimiter, strict=True), maxlen=0)
    except csv.Error as error:
        return "unexpected end" in str(error)
    return True


def _rows(source: Source, encoding: str, delimiter: str, head: str) -> Iterator[Row]:
    lines = read_lines(source, encoding)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            if not taken and (_CODE_FENCE.fullmatch(line[1]) or (line[0] == 1 and _EXCEL_HINT.match(line[1]))):
                continue
            taken.append(line)
            yield line[1]

    def row(lines: list[tuple[int, str]], cells: list[str]) -> Row:
        undecoded = any(has_undecoded(line) for _, line in lines)
        return Row("line", lines[0][0], Bad(undecoded_cause(encoding)) if undecoded else cells)

    def unquoted(number: int, line: str) -> Row:
        if '"' in line and not noted:
            noted.append(number)
            source.note(f"took the quotation marks from line {number} on as part of their cells, like inch marks")
        return row([(number, line)], _split(line, delimiter))

    noted: list[int] = []
    width = _usual_width(head, delimiter)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if _is_quoted(head, delimiter) else csv.QUOTE_NONE
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, quoting=quoting, skipinitialspace=delimiter != " ", strict=True
            ):
                if (len(taken) > 1 or len(cells) < width) and _has_stray_quotes(taken, cells, delimiter, width):
                    yield from (unquoted(*line) for line in taken)
                else:
                    yield row(taken, cells)
                taken.clear()
            return
        except csv.Error as error:
            cause = 'a quotation mark is not closed, or one inside a quoted cell is not doubled ("")'
            if "field limit" in str(error):
                cause = f"a cell is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters, or a quote is not closed"
            is_whole = delimiter == "\t" and len(_split(taken[0][1], delimiter)) == width > 1
            yield unquoted(*taken[0]) if is_whole else Row("line", taken[0][0], Bad(cause))
            # An open quote swallows the lines after it, which may be sound.
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _split(line: str, delimiter: str) -> list[str]:
    return line.removesuffix("\n").split(delimiter)


def _has_stray_quotes(lines: list[tuple[int, str]], cells: list[str], delimiter: str, width: int) -> bool:
    """Whether what passed for a quoted cell is two stray marks, such as those of `"Big` and `27"`, and all between.

    Then each of its lines is a whole row.
    """
    rows = [_split(line, delimiter) for _, line in lines if line.strip()]
    if width < 2 or not rows or any(len(row) != width for row in rows):
        return False
    if delimiter != "\t" and (len(lines) == 1 or any(f"{delimiter} " in cell and "\n" in cell for cell in cells)):
        return False  # A space after a comma is a sign of prose.
    # Two lines of two cells are easily had by chance, so they must also have their numbers in the same places.
    return width > 2 or len({tuple(is_amount(cell.strip('"')) for cell in row) for row in rows}) == 1
