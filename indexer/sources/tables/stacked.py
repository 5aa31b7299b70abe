"""Several tables on one sheet, each below the last and under a header of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from numseek.indexer.records.headers import kinds_named, read_header
from numseek.indexer.records.names import field_key, listed, name_words
from numseek.indexer.sources.source import Bad, Row, Source
from numseek.indexer.sources.tables.cells import is_amount
from numseek.indexer.sources.tables.header_row import cell_at, count_cells, is_familiar_header, may_head_columns

_PROFILED_ROWS = 20
_MOST_TITLE_ROWS = 5


def split_tables(source: Source, rows: Iterable[Row]) -> Iterator[Iterator[Row]]:
    """The rows of each table, with its titles. The empty rows are dropped, once they have shown where tables part."""
    for _, numbered in groupby(_numbered(source, rows), key=lambda pair: pair[0]):
        yield (row for _, row in numbered)


def _numbered(source: Source, rows: Iterable[Row]) -> Iterator[tuple[int, Row]]:
    number, table = 0, _Table(source)
    titles: list[Row] = []  # They may be the next table's.
    gap = 0
    for row in rows:
        if not isinstance(row.value, Bad):
            cells = count_cells(row)
            if not cells:
                gap += 1
                continue
            if gap and cells == 1 and len(titles) < _MOST_TITLE_ROWS and may_head_columns(row.value):
                titles.append(row)
                continue
            if table.ends_before(row, gap, titled=bool(titles)):
                number, table = number + 1, _Table(source)
            table.add(row)
        yield from ((number, each) for each in (*titles, row))
        titles, gap = [], 0
    yield from ((number, title) for title in titles)


class _Table:
    """What the rows so far show of a table: its header, and which of its columns hold numbers."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._header: Row | None = None
        self._rows = 0
        self._amounts: Counter[int] = Counter()
        self._numeric: list[int] = []
        self._has_doubted = False

    def add(self, row: Row) -> None:
        if self._rows >= _PROFILED_ROWS:
            return
        is_wider = self._header is None or count_cells(row) > count_cells(self._header)
        if is_wider and not self._amounts and count_cells(row) > 1 and may_head_columns(row.value):
            self._header, self._rows = row, 0
        elif self._header is not None:
            self._rows += 1
            self._amounts.update(at for at, cell in enumerate(row.value) if is_amount(cell))
            self._numeric = [at for at, count in self._amounts.items() if 2 * count > self._rows]

    def ends_before(self, row: Row, gap: int, *, titled: bool) -> bool:
        """Whether a row is the header of another table. `gap` counts the empty rows above it."""
        header = self._header
        if header is None or not self._rows or (not gap and any(is_amount(cell_at(row, at)) for at in self._numeric)):
            return False
        if not gap and not self._numeric:
            return row.value != header.value and Counter(row.value) == Counter(header.value)
        if count_cells(row) < 2 or not may_head_columns(row.value) or row.value == header.value:
            return False
        names = [str(cell) for cell in row.value if cell is not None]
        if len(names) == 2 and names[0].endswith(":"):  # a note, such as "Source:"
            return False
        over_numbers = [str(cell) for at in self._numeric if (cell := cell_at(row, at)) is not None]
        if any(
            not listed("no number").isdisjoint(name_words(cell)) for cell in over_numbers
        ) and not is_familiar_header(names):
            return False
        if count_cells(header) == 2 and not self._is_more_than_details(header):
            return False
        known = {field_key(str(cell)) for cell in header.value if cell is not None}
        shared = sum(field_key(name) in known for name in names)
        if not gap:
            return bool(over_numbers) and 2 * shared >= len(names)
        if not over_numbers:
            return 2 * shared >= len(names) and is_familiar_header(names)
        words = [name for name in over_numbers if not name.isdigit()]  # A price may look like a year.
        if shared or (words and is_familiar_header(names)) or any(map(self._names_measure, words)):
            return True
        if words and (titled or gap > 1) and len(set(names)) == len(names):
            return True
        if words and not self._has_doubted and self._rows > 1:
            self._has_doubted = True
            self._source.note(
                f"{row.unit} {row.number} was read as a record, though it has words in a column of numbers. "
                "If it heads another table, leave two empty rows above it"
            )
        return False

    def _is_more_than_details(self, header: Row) -> bool:
        """Whether two columns are a table, as opposed to export details such as "Report, Stock" and "Rows, 30"."""
        is_all_numbers = self._rows in self._amounts.values()
        return (is_all_numbers and (self._rows > 1 or is_familiar_header(header.value))) or self._rows >= 10

    def _names_measure(self, name: str) -> bool:
        """Whether a cell is like "Population" or "Depth (cm)", as opposed to "see the price list"."""
        header = read_header(name, self._source.options.settings)
        words = name_words(header.attribute or "")
        return bool(words) and (header.unit is not None or (len(words) == 1 and bool(kinds_named(words))))
