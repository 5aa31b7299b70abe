"""Rows of cells to records: finding the header, and leaving out what surrounds the data."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.records.headers import read_header, unit_named
from numseek.indexer.records.names import ID_NAMES, TEXT_NAMES, field_key
from numseek.indexer.sources.cells import AmbiguityError, Column, is_missing, is_number, is_value, make_columns
from numseek.indexer.sources.source import Bad, Row, Source

SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 8_000_000
_LAST_HEADER_ROW = 50
_FAMILIAR = frozenset((*ID_NAMES, *TEXT_NAMES, "title", "name", "description"))
_PREAMBLE = re.compile(r"# (?!of ).*|.*:")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt)\s*:?", re.IGNORECASE)
_UNITS_LABEL = re.compile(r"[-–—]|[(\[]?(?:units?|text|date)[)\]]?:?", re.IGNORECASE)


def is_familiar_header(cells: Iterable[Any]) -> bool:
    """Whether one of these cells is a usual name for an id or a text."""
    return any(isinstance(cell, str) and len(cell) < 30 and field_key(cell) in _FAMILIAR for cell in cells)


def tidy_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """Trim the cells, make the empty ones None, and drop the empty rows."""
    for row in rows:
        if isinstance(row.value, Bad):
            yield row
            continue
        cells = [_tidy(cell) if isinstance(cell, str) else cell for cell in row.value]
        if cells.count(None) < len(cells):
            yield Row(row.unit, row.number, cells)


def _tidy(cell: str) -> str | None:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return cell.strip(" \t\r\n\x00\u2003\u3000") or None


def find_header(rows: Sequence[Row]) -> Row | None:
    """The first row that names every column in regular use. Titles and export details name only some."""
    rows = [row for row in rows if not isinstance(row.value, Bad)]
    filled = Counter(position for row in rows for position, cell in enumerate(row.value) if cell is not None)
    if not filled:
        return None
    used = sorted(position for position, count in filled.items() if 2 * count >= max(filled.values()))
    if len(filled) > 1 and len(used) == 1 and any(_count(row) > 1 and is_familiar_header(row.value) for row in rows):
        used = sorted(filled)  # The lines above the table outnumber its rows.
    first = None
    for at, row in enumerate(rows[:_LAST_HEADER_ROW]):
        named = [position for position in used if position < len(row.value) and row.value[position] is not None]
        follows_gap = at > 0 and rows[at - 1].number < row.number - 1
        familiar = is_familiar_header(row.value) and _could_be_names(row.value) and 2 * len(named) > len(used)
        if familiar and (first is None or follows_gap or _count(row) > _count(first)):
            return row
        # A DataFrame's index column has no name.
        if named != used and (len(used) == 1 or named != used[1:]):
            continue
        is_title = _count(row) == 1 and len(used) == 1 and any(_count(below) > 1 for below in rows[at + 1 : at + 2])
        if first is None and not is_title and not _PREAMBLE.fullmatch(str(row.value[used[0]])):
            first = row
        elif first is not None and follows_gap and _starts_the_numbers(rows, at, used):
            return row
    return first if first is not None and _could_be_names(first.value) else None


def _starts_the_numbers(rows: Sequence[Row], at: int, used: Sequence[int]) -> bool:
    """Whether a row of words heads a column that is all numbers below it, and mostly not above."""

    def numbers(part: Sequence[Row], position: int) -> int:
        return sum(position < len(row.value) and is_number(row.value[position]) for row in part)

    above, below = rows[:at], rows[at + 1 : at + 20]
    return (
        bool(below)
        and not any(cell is not None and (is_value(cell) or is_missing(cell)) for cell in rows[at].value)
        and any(numbers(below, place) == len(below) and 2 * numbers(above, place) < len(above) - 1 for place in used)
    )


def _count(row: Row) -> int:
    return int(len(row.value) - row.value.count(None))


def _could_be_names(cells: Sequence[Any]) -> bool:
    names = [cell for cell in cells if cell is not None]
    values = [cell for cell in names if is_value(cell)]
    if values:  # Years or months may head columns, but then there are several.
        dated = all(_YEAR.fullmatch(str(cell)) or hasattr(cell, "year") for cell in values)
        return (dated and len(values) > 1 and len(values) < len(names)) or is_familiar_header(names)
    return len(names) > 1 or names[0].count(" ") < 4 or names[0].endswith("?")


def read_table(source: Source, rows: Iterable[Row], *, usual_mark: str | None, delimited: bool) -> Iterator[Row]:
    """The records of a table.

    Args:
        usual_mark: The decimal mark to assume if no cell shows one.
        delimited: Whether a row of another length than the header's is a sign of damage.
    """
    remaining = tidy_rows(rows)
    sample = take_sample(remaining)
    if not sample:
        return
    header, sample = _split_at_header(source, sample)
    cells = [
        row.value for row in sample if not isinstance(row.value, Bad) and not (header and row.value == header.value)
    ]
    given = header.value if header else [None] * len(cells[0] if cells else ())
    names = _column_names(given)
    if header and given[0] is None and "index" not in names and all(str(row[0]).isdigit() for row in cells):
        names[0] = "index"  # a DataFrame's row numbers
    if header and len(cells) > 1 and (merged := _with_units(source, names, cells)):
        names, sample, cells = merged, [row for row in sample if row.value is not cells[0]], cells[1:]
    if not delimited:
        names = _column_names([*names, *[None] * (max(map(len, cells), default=0) - len(names))])
    columns = make_columns(source, names, cells, usual_mark)
    named = {position for position, name in enumerate(given) if name is not None or header is None}
    shortest = max(named, default=0) + 1 if delimited and not source.options.ragged else 0

    sums = [0.0] * len(columns)
    for row, is_last in _marking_last(chain(sample, remaining)):
        if isinstance(row.value, Bad):
            yield row
            continue
        if header and row.value == header.value:  # repeated where exports were joined
            continue
        if not delimited and len(row.value) > len(columns):
            names = _column_names([*names, *[None] * (len(row.value) - len(names))])
            columns += [Column(source, name, ()) for name in names[len(columns) :]]
            sums += [0.0] * (len(columns) - len(sums))
        try:
            values = [
                None if cell is None else column.convert(cell) for column, cell in zip(columns, row.value, strict=False)
            ]
        except AmbiguityError as error:
            raise AmbiguityError(f"{row.place(source.name)}: {error}") from None
        if is_last and _is_total(values, sums):
            source.note(f"left out the totals in {row.unit} {row.number}")
        elif fault := _length_fault(row.value, shortest, len(columns)):
            yield row._replace(value=Bad(fault))
        else:
            values += [None] * (len(columns) - len(values))
            record = {}
            for position, value in enumerate(values):
                if isinstance(value, int | float):
                    sums[position] += value
                if value is not None or position in named:
                    record[names[position]] = value
            yield Row(row.unit, row.number, record)


def take_sample(rows: Iterator[Row]) -> list[Row]:
    """The first rows, or fewer if they are large."""
    sample, characters = [], 0
    for row in islice(rows, SAMPLE_ROWS):
        sample.append(row)
        characters += sum(len(cell) for cell in row.value if isinstance(cell, str))
        if characters > _SAMPLE_CHARACTERS:
            break
    return sample


def _split_at_header(source: Source, sample: list[Row]) -> tuple[Row | None, list[Row]]:
    wanted = source.options.header_row
    if wanted == 0:
        return None, sample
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
    return header, [row for row in sample if row.number > header.number]


def _column_names(cells: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        text = f"column{position}" if cell is None else str(cell).removesuffix(" 00:00:00")
        name = base = " ".join(text.split())
        if name in names:
            name = next(new for copy in range(2, len(cells) + 2) if (new := f"{base} {copy}") not in names)
        names[name] = None
    return list(names)


def _with_units(source: Source, names: list[str], cells: Sequence[Sequence[Any]]) -> list[str] | None:
    """The names with their units, if the row below the header holds only units for columns of numbers."""
    settings = source.options.settings
    merged, found = list(names), False
    for position, cell in enumerate(cells[0][: len(names)]):
        if cell is None or (isinstance(cell, str) and _UNITS_LABEL.fullmatch(cell)):
            continue
        below = [row[position] for row in cells[1:20] if position < len(row) and row[position] is not None]
        if (
            is_value(cell)
            or len(cell) > 20
            or re.search(r"\d\d|^\d", cell)
            or 2 * sum(map(is_value, below)) <= len(below)
        ):
            return None
        unit = cell.strip("()[]")
        found = found or cell != unit or unit_named(unit, settings) is not None
        if read_header(names[position], settings).unit is None and is_value(below[0]):
            merged[position] = f"{names[position]} ({unit})"
    return merged if found else None


def _marking_last(rows: Iterator[Row]) -> Iterator[tuple[Row, bool]]:
    held = next(rows, None)
    while held is not None:
        following = next(rows, None)
        yield held, following is None
        held = following


def _is_total(values: Sequence[Any], sums: Sequence[float]) -> bool:
    """A row that says "Total" may be about the oil company, so it must also hold the sum of a column, or no number."""
    words = [value for value in values if isinstance(value, str) and re.search(r"[^\W\d]{3}", value)]
    if len(words) != 1 or not _TOTAL.fullmatch(words[0]) or not any(sums):
        return False
    numbers = [(value, total) for value, total in zip(values, sums, strict=False) if type(value) in (int, float)]
    return not numbers or any(math.isclose(value, total, rel_tol=0.005) for value, total in numbers)


def _length_fault(cells: Sequence[Any], shortest: int, longest: int) -> str | None:
    if len(cells) < shortest:
        return f"it has {len(cells)} of the header's {shortest} columns; if the last ones are just empty, pass --ragged"
    if any(cell is not None for cell in cells[longest:]):
        return f"it has {len(cells)} cells under a header of {longest}; a cell that holds the delimiter needs quotes"
    return None
