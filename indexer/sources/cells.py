"""Giving a table's cells their types, a column at a time."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.records.headers import read_header, unit_named
from numseek.indexer.records.names import TEXT_NAMES, Role, field_key, name_words, role_of
from numseek.indexer.sources.numerals import read_numeral
from numseek.indexer.sources.source import Source

_MISSING = re.compile(
    r"n/?a|n\.a\.|<na>|nan|null|none|\\N|[-–—?]|--|[-+]?inf(?:inity)?|#(?:n/a|(?:div/0|value|ref|name|num|null)[!?])",
    re.IGNORECASE,
)
_BOOLEANS = {"true": True, "false": False}
_COORDINATES = frozenset({"lat", "latitude", "lon", "lng", "longitude"})
# Beside "007", 12 is a code too; beside "1,2,3", "1,2" is a list.
_CODE = re.compile(r"0\d+|\d+(?:[.,]\d+){2,}")
# One number with a currency or a unit: "1.299,00 €", "$949", "1,3 kg".
_AMOUNT = re.compile(r"(\D{0,5}?)(\d(?:[\d.,'’\s]*\d)?)(\D{0,12}[23]?)")
_SWAP_MARKS = str.maketrans(".,", ",.")

_DATE = re.compile(r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})(?:[ T](\d\d?:\d\d(?::\d\d)?))?", re.ASCII)
_DATE_WORDS = frozenset({"date", "datetime", "released", "published", "created", "updated"})
_SERIAL = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
_WORDED_DATES = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_WORDED_DATE = re.compile(r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4}")


def is_value(cell: Any) -> bool:
    """Whether a cell is a number or a date, as opposed to words."""
    return not isinstance(cell, str) or bool(_readings(cell) or _DATE.fullmatch(cell))


def is_number(cell: Any) -> bool:
    """Whether a cell is a number, or spells one."""
    return bool(_readings(cell)) if isinstance(cell, str) else isinstance(cell, int | float)


def is_missing(cell: str) -> bool:
    """Whether a cell stands for no value, as "n/a" does."""
    return _MISSING.fullmatch(cell) is not None


def make_columns(
    source: Source, names: Sequence[str], sample: Sequence[Sequence[Any]], usual_mark: str | None
) -> list["Column"]:
    """Choose each column's type from the first rows.

    Args:
        usual_mark: The decimal mark to assume if no cell shows one. With None, an ambiguous number is an error.
    """
    columns = [
        Column(source, name, [row[position] for row in sample if position < len(row) and row[position] is not None])
        for position, name in enumerate(names)
    ]
    shown = set().union(*(column.marks for column in columns))
    for column in columns:
        column.table_mark = usual_mark if not shown else next(iter(shown)) if len(shown) == 1 else None
    return columns


class Column:
    """Converts the cells of one column. A cell that doesn't fit the column's type stays as it is written."""

    def __init__(self, source: Source, name: str, sample: Sequence[Any]) -> None:
        self.name = name
        self.marks: set[str] = set()  # the decimal marks that its cells have shown
        self.table_mark: str | None = None
        self._options = source.options
        self._locale_mark = decimal_mark(source.options.settings.locale)
        self._day_first = None if source.options.dates is None else source.options.dates == "dmy"
        self.convert = self._as_written
        self.is_numeric = False

        role = role_of(name)
        chosen = [source.options.id_field or "", *source.options.text_fields]
        is_text = role is Role.TITLE or field_key(name) in (*TEXT_NAMES, *map(field_key, chosen))
        is_label = role is Role.CATEGORY or (role is Role.CODE and _COORDINATES.isdisjoint(name_words(name)))
        strings = [cell for cell in sample if isinstance(cell, str) and not _MISSING.fullmatch(cell)]
        typed = sum(isinstance(cell, int | float) for cell in sample)
        if (
            not _DATE_WORDS.isdisjoint(name_words(name))
            and sample
            and all(_SERIAL.fullmatch(str(cell)) for cell in sample)
        ):
            source.note(f"column {name!r} seems to hold a spreadsheet's day numbers; format it as dates to get dates")
        if is_text:
            self.convert = self._as_label
        elif strings and all(cell.lower() in _BOOLEANS for cell in strings):
            self.convert = self._as_boolean
        elif strings and 2 * sum(map(_looks_like_date, strings)) > len(strings):
            self._choose_dates(source, strings)
        elif is_label or any(map(_is_code, strings)):
            self.convert = self._as_label
        else:
            numerals = [readings for cell in strings if (readings := _readings(_numeral_in(cell)))]
            share = (len(numerals) + typed) / max(len(strings) + typed, 1)
            if share >= (1 if role is Role.PROSE else 0.5) or (not strings and role is Role.OTHER):
                self.convert, self.is_numeric = self._as_number, True
                self.marks = {mark for readings in numerals if len(readings) == 1 for mark in readings}

    def _as_written(self, cell: Any) -> Any:
        return cell

    def _as_label(self, cell: Any) -> Any:
        """A spreadsheet stores the postcode 10001 and the film 1917 as numbers."""
        return str(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else cell

    def _as_boolean(self, cell: Any) -> Any:
        return _BOOLEANS.get(cell.lower(), cell) if isinstance(cell, str) else cell

    def _as_number(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if cell.isascii() and cell.isdigit() and cell[0] != "0" and len(cell) < 19:
            return int(cell)
        if readings := _readings(cell):
            return readings[self._mark_of(cell, readings)]
        if _MISSING.fullmatch(cell):
            return None
        if (amount := _AMOUNT.fullmatch(cell)) and (readings := _readings(amount[2])):
            mark = self._mark_of(cell, readings)
            if self._repeats_header_unit(amount[1] + amount[3]):
                return readings[mark]
            # Any other amount stays text, to be read in the index's locale.
            if readings[mark] != readings.get(self._locale_mark):
                return amount[1] + amount[2].translate(_SWAP_MARKS) + amount[3]
        return cell

    def _repeats_header_unit(self, spelling: str) -> bool:
        header = read_header(self.name, self._options.settings)
        return header.unit is not None and header.unit == unit_named(spelling, self._options.settings)

    def _mark_of(self, cell: str, readings: dict[str, float]) -> str:
        if len(readings) == 1:
            self.marks.update(readings)
            return next(iter(readings))
        if readings["."] == readings[","]:
            return "."
        if self._options.decimal:
            return self._options.decimal
        if len(self.marks) == 1:
            return next(iter(self.marks))
        if self.table_mark and not self.marks:
            return self.table_mark
        raise AmbiguityError(
            f"{cell!r} in column {self.name!r} is {readings['.']} with a decimal point and {readings[',']} with a "
            "decimal comma. Say which with --decimal . or --decimal ,"
        )

    def _choose_dates(self, source: Source, strings: Sequence[str]) -> None:
        self.convert = self._as_date
        year_last = [found for cell in strings if (found := _DATE.fullmatch(cell)) and len(found[4]) == 4]
        if self._day_first is not None or not year_last:
            return
        day_first = any(int(found[1]) > 12 or found[2] == "." for found in year_last)
        if day_first != any(int(found[3]) > 12 for found in year_last):
            self._day_first = day_first
        else:
            source.note(
                f"dates such as {year_last[0][0]} in column {self.name!r} are kept as written, since either the day "
                "or the month may be first (--dates dmy or --dates mdy says which)"
            )

    def _as_date(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if found := _DATE.fullmatch(cell):
            first, _, second, third, time = found.groups()
            if len(first) == 4:
                year, month, day = first, second, third
            elif len(third) == 4 and self._day_first is not None:
                year, month, day = (third, second, first) if self._day_first else (third, first, second)
            else:
                return cell
            try:
                return datetime.datetime(int(year), int(month), int(day), *map(int, (time or "0").split(":")))  # type: ignore[arg-type]
            except ValueError:
                return cell
        if _WORDED_DATE.fullmatch(cell):
            for pattern in _WORDED_DATES:
                try:
                    return datetime.datetime.strptime(cell, pattern)
                except ValueError:
                    continue
        return None if _MISSING.fullmatch(cell) else cell


class AmbiguityError(NumseekError):
    """A cell has two readings. Skipping its row would hide a choice that affects the whole file."""


def _readings(text: str) -> dict[str, float]:
    """The value of a numeral under each decimal mark that can read it."""
    return {mark: value for mark in ".," if (value := read_numeral(text, mark)) is not None}


def _is_code(cell: str) -> bool:
    return _CODE.fullmatch(cell) is not None and not _readings(cell)


def _numeral_in(cell: str) -> str:
    amount = None if _readings(cell) else _AMOUNT.fullmatch(cell)
    return amount[2] if amount else cell


def _looks_like_date(cell: str) -> bool:
    found = _DATE.fullmatch(cell)
    return 4 in (len(found[1]), len(found[4])) if found else _WORDED_DATE.fullmatch(cell) is not None
