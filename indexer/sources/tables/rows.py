"""Rows of cells to records: naming the columns, and leaving out what surrounds the data."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_FIELDS
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.records.names import ID_NAMES, field_key
from numseek.indexer.sources.source import Bad, Row, Source
from numseek.indexer.sources.tables.cells import AmbiguityError, Column, make_columns
from numseek.indexer.sources.tables.header_row import count_cells, find_header
from numseek.indexer.sources.tables.header_tiers import as_name, with_joined_header, with_magnitude, with_units
from numseek.indexer.sources.tables.merges import DownwardFill, Merges
from numseek.indexer.sources.tables.stacked import split_tables
from numseek.indexer.sources.tables.totals import Totals, is_footer, marking_the_end

SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 8_000_000


def tidy_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """Trim the cells, make the empty ones None, and drop the empty rows."""
    return (row for row in map(_tidy_row, rows) if isinstance(row.value, Bad) or count_cells(row))


def _tidy_row(row: Row) -> Row:
    if isinstance(row.value, Bad):
        return row
    return Row(row.unit, row.number, [_tidy(cell) if isinstance(cell, str) else cell for cell in row.value])


def _tidy(cell: str) -> str | None:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return cell.strip(" \t\r\n\x00\u2003\u3000") or None


def read_tables(
    source: Source, rows: Iterable[Row], *, usual_mark: str | None, delimited: bool, merges: Merges | None = None
) -> Iterator[Row]:
    """The records of a file or a sheet. It is one table if the user said where the header is.

    Args:
        usual_mark: The decimal mark to assume if no cell shows one.
        delimited: Whether a row of another length than the header's is a sign of damage.
    """
    is_one = source.options.header_row is not None
    tables = [tidy_rows(rows)] if is_one else split_tables(source, map(_tidy_row, rows))
    for number, remaining in enumerate(tables):
        sample = _take_sample(remaining)
        if number == 1:
            source.note(
                f"another table starts at {sample[0].unit} {sample[0].number}; each was read under its own header "
                "(--header-row makes them one)"
            )
        if sample:
            table = _Table(source, *_split_at_header(source, sample, merges or {}), usual_mark, delimited)
            for row in table.records(chain(table.sample, remaining), merges or {}):
                yield row._replace(unit=f"table {number + 1}, {row.unit}") if number else row


class _Table:
    """A table's columns, named by its header and typed by the sample of rows below it."""

    def __init__(
        self,
        source: Source,
        above: list[Row],
        header: Row | None,
        sample: list[Row],
        usual_mark: str | None,
        delimited: bool,
    ) -> None:
        self._source, self._delimited = source, delimited
        self._header = header.value if header else None
        cells = [row.value for row in sample if not isinstance(row.value, Bad) and row.value != self._header]
        given = header.value if header else [None] * len(cells[0] if cells else ())
        if len(given) > MAX_FIELDS:
            raise NumseekError(f"{source.name}: it is over the limit of {MAX_FIELDS:,} columns")
        self._names = _Names()
        names = list(map(self._names.add, given))
        if header and given[0] is None and "index" not in names and all(str(row[0]).isdigit() for row in cells):
            names[0] = "index"  # a DataFrame's row numbers
        if header and len(cells) > 1 and (merged := with_units(names, cells, source.options.settings)):
            names, sample, cells = merged, [row for row in sample if row.value is not cells[0]], cells[1:]
        names = with_magnitude(names, above, source.options.settings)
        if given[:1] != [None] and any(pair == (None, given[0]) for pair in pairwise(given)):
            source.note(
                "it seems to hold two tables side by side, which were read as one; give each its own sheet or file"
            )
        if not delimited:
            names += [self._names.add(None) for _ in range(max(map(len, cells), default=0) - len(names))]
        self.sample = sample
        self._columns = make_columns(source, names, cells, usual_mark)
        self._named = {position for position, name in enumerate(given) if name is not None or header is None}
        self._shortest = max(self._named, default=0) + 1 if delimited and not source.options.ragged else 0

    def records(self, rows: Iterable[Row], merges: Merges) -> Iterator[Row]:
        """The records among the rows below the header."""
        options = self._source.options
        id_names = [field_key(options.id_field)] if options.id_field else ID_NAMES
        merged = DownwardFill(merges, {at for at, each in enumerate(self._columns) if field_key(each.name) in id_names})
        totals = Totals(decimal_mark(options.settings.locale))
        left_out: dict[str, list[Row]] = {"totals": [], "notes": []}
        has_ended = False
        for row, is_last in marking_the_end(rows):
            if isinstance(row.value, Bad):
                yield row
            elif row.value == self._header:
                continue  # repeated where exports were joined
            elif totals.sums_up(values := self._values(row), is_last=is_last):
                has_ended = is_last
                left_out["totals"].append(row._replace(value=None))
            elif is_last and len(self._named) > 1 and is_footer(row, below_footer=has_ended):
                has_ended = True
                left_out["notes"].append(row)
            elif fault := self._length_fault(row.value):
                yield row._replace(value=Bad(fault))
            else:
                if merges:
                    merged.fill(row.number, values)
                yield Row(row.unit, row.number, self._record(values))
        for what, found in left_out.items():
            if found:
                more = f" and {len(found) - 1:,} more" if len(found) > 1 else ""
                self._source.note(f"left out the {what} in {found[0].unit} {found[0].number}{more}")

    def _values(self, row: Row) -> list[Any]:
        while not self._delimited and len(self._columns) < len(row.value):
            self._columns.append(Column(self._source, self._names.add(None), ()))
        try:
            pairs = zip(self._columns, row.value, strict=False)
            values = [None if cell is None else column.convert(cell) for column, cell in pairs]
        except AmbiguityError as error:
            raise AmbiguityError(f"{row.place(self._source.name)}: {error}") from None
        return values + [None] * (len(self._columns) - len(values))

    def _record(self, values: Sequence[Any]) -> dict[str, Any]:
        return {
            self._columns[at].name: value for at, value in enumerate(values) if value is not None or at in self._named
        }

    def _length_fault(self, cells: Sequence[Any]) -> str | None:
        shortest, longest = self._shortest, len(self._columns)
        if len(cells) < shortest:
            remedy = "if the last ones are just empty, pass --ragged"
            return f"it has {len(cells)} of the header's {shortest} columns; {remedy}"
        if any(cell is not None for cell in cells[longest:]):
            return (
                f"it has {len(cells)} cells under a header of {longest}; a cell that holds the delimiter needs quotes"
            )
        return None


class _Names:
    """Gives each column a name that no earlier one has."""

    def __init__(self) -> None:
        self._last_copy: dict[str, int] = {}

    def add(self, cell: Any) -> str:
        name = base = f"column{len(self._last_copy) + 1}" if cell is None else as_name(cell)
        while name in self._last_copy:
            self._last_copy[base] += 1
            name = f"{base} {self._last_copy[base]}"
        self._last_copy[name] = 1
        return name


def _take_sample(rows: Iterator[Row]) -> list[Row]:
    """The first rows, or fewer if they are large."""
    sample, characters = [], 0
    for row in islice(rows, SAMPLE_ROWS):
        sample.append(row)
        characters += sum(len(cell) for cell in row.value if isinstance(cell, str))
        if characters > _SAMPLE_CHARACTERS:
            break
    return sample


def _split_at_header(source: Source, sample: list[Row], merges: Merges) -> tuple[list[Row], Row | None, list[Row]]:
    """The rows above the header, the header, and the rows below it."""
    wanted = source.options.header_row
    if wanted == 0:
        return [], None, sample
    if not wanted:
        joined = with_joined_header(sample, merges, source.options.settings)
        if len(joined) < len(sample):
            source.note(f"joined {len(sample) - len(joined) + 1} rows into the column names (--header-row takes one)")
        sample = joined
    header = next((row for row in sample if row.number == wanted), None) if wanted else find_header(sample)
    broken = next((row for row in sample if isinstance(row.value, Bad)), None)
    if broken and (broken is header or (header is None and not wanted)):
        raise NumseekError(f"{broken.place(source.name)}: {broken.value.cause}")
    if header is None and wanted:
        raise NumseekError(f"{source.name}: --header-row is {wanted}, but {sample[0].unit} {wanted} is empty")
    if header is None:
        raise NumseekError(
            f"{sample[0].place(source.name)}: no row of column names was found. "
            "Give its number with --header-row, or --header-row 0 if there is none"
        )
    if header is not sample[0] and not wanted:
        source.note(f"the header is {header.unit} {header.number}; what is above was left out (--header-row moves it)")
    above = [row for row in sample if row.number < header.number]
    return above, header, [row for row in sample if row.number > header.number]
