"""Giving a table's cells their types, a column at a time."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.records.headers import read_header, shares_symbol, unit_named
from numseek.indexer.records.names import TEXT_NAMES, Role, field_key, listed, name_words, role_of
from numseek.indexer.settings import Settings
from numseek.indexer.sources.numerals import narrowed, read_numeral, without_minus
from numseek.indexer.sources.source import Source
from numseek.indexer.sources.tables.number_formats import Formatted, rounded
from numseek.indexer.sources.values import Dressed

_MISSING = re.compile(
    r"n/?a|n\.a\.|<na>|nan|null|none|\\N|[-–—?]|--|[-+]?inf(?:inity)?|#(?:n/a|(?:div/0|value|ref|name|num|null)[!?])",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_BOOLEANS = {"true": True, "false": False}
# Beside "007", 12 is a code too; beside "1,2,3", "1,2" is a list.
_CODE = re.compile(r"0\d+|\d+(?:[.,]\d+){2,}")
# One number with a currency or a unit: "1.299,00 €", "$949", "1,3 kg".
_AMOUNT = re.compile(r"(\D{0,5}?)(\d(?:[\d.,'’\s]*\d)?)(\D{0,12}[23]?)")
# Unlike that, this leaves out "Q1" and "Option 2".
_SURE_AMOUNT = re.compile(r"(?:[A-Z]{0,2}[$€£¥₹₩₽] ?|[A-Z]{3} )?(\d(?:[\d.,'’ ]{0,30}\d)?) ?[^\d\s]{0,6}")
_YEAR = re.compile(r"(?:19|20)\d\d[A-F]?")  # with a letter for actual, estimated or forecast
_SWAP_MARKS = str.maketrans(".,", ",.")

_DATE = re.compile(r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})(?:[ T](\d\d?:\d\d(?::\d\d)?))?", re.ASCII)
_SERIAL = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
_DAY = re.compile(r"\d+")
_RECENT_DAYS = (40_000, 48_000)  # 2009 to 2031
_WORDED_DATE = re.compile(r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4}")


def is_value(cell: Any) -> bool:
    """Whether a cell is a number or a date, as opposed to words."""
    return not isinstance(cell, str) or bool(_readings(cell) or _DATE.fullmatch(cell))


def is_number(cell: Any) -> bool:
    """Whether a cell is a number, or spells one."""
    return bool(_readings(cell)) if isinstance(cell, str) else isinstance(cell, int | float)


def is_amount(cell: Any) -> bool:
    """Whether a cell is a number, perhaps with a currency or a unit, and can't be a year."""
    return (amount_in(cell, ".") is not None or amount_in(cell, ",") is not None) and not _YEAR.fullmatch(str(cell))


def amount_in(cell: Any, mark: str) -> float | None:
    """The number in a cell that holds one number, perhaps with a currency or a unit."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, int | float) and not isinstance(cell, bool) and abs(cell) < 1e300 else None
    if len(cell) > 40 or not _DIGIT.search(cell):
        return None
    if cell.isascii() and cell.isdigit() and cell[0] != "0" and len(cell) < 19:
        return int(cell)
    positive = without_minus(cell := narrowed(cell))
    found = _SURE_AMOUNT.fullmatch(positive or cell)
    value = read_numeral(found[1] if found else cell, mark)
    return -value if found and positive and value else value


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
        self._convert = self._as_written
        self._units = {cell.notation.unit for cell in sample if isinstance(cell, Formatted)}

        role = role_of(name)
        chosen = [source.options.id_field or "", *source.options.text_fields]
        is_text = role is Role.TITLE or field_key(name) in (*TEXT_NAMES, *map(field_key, chosen))
        is_label = role is Role.CATEGORY or (role is Role.CODE and listed("coordinates").isdisjoint(name_words(name)))
        strings = [cell for cell in sample if isinstance(cell, str) and not _MISSING.fullmatch(cell)]
        typed = sum(isinstance(cell, int | float) for cell in sample)
        if _seem_day_numbers(name, sample, source.options.settings):
            source.note(f"column {name!r} seems to hold a spreadsheet's day numbers; format it as dates to get dates")
        if is_text:
            self._convert = self._as_label
        elif strings and all(cell.lower() in _BOOLEANS for cell in strings):
            self._convert = self._as_boolean
        elif strings and 2 * sum(map(_looks_like_date, strings)) > len(strings):
            self._choose_dates(source, strings)
        elif is_label or any(map(_is_code, strings)):
            self._convert = self._as_label
        else:
            numerals = [readings for cell in strings if (readings := _readings(_numeral_in(cell)))]
            share = (len(numerals) + typed) / max(len(strings) + typed, 1)
            if share >= (1 if role is Role.PROSE else 0.5) or (not strings and role is Role.OTHER):
                self._convert = self._as_number
                self.marks = {mark for readings in numerals if len(readings) == 1 for mark in readings}

    def convert(self, cell: Any) -> Any:
        """A cell's value."""
        if isinstance(cell, Formatted):
            return self._as_amount(cell) if self._convert == self._as_number else self._convert(cell.bare)
        return self._convert(cell)

    def _as_amount(self, cell: Formatted) -> int | float | str:
        """A number with its format's currency or unit, unless the header says as much."""
        settings = self._options.settings
        header, notation = read_header(self.name, settings), cell.notation
        shows_unit = notation.unit is not None and resolve(notation.unit, settings).kind != "money"
        value = cell.bare
        if notation.divisor > 1 and (notation.divisor == header.scale or shows_unit):
            value = rounded(value / notation.divisor)
        if not (notation.before or notation.after) or header.may_be_year:
            return value
        if header.unit is not None and (not notation.multiplies or header.scale != 1):
            stated, shown = resolve(header.unit, settings), resolve(notation.unit, settings)
            # A format of another kind than the header's was meant for the column beside it.
            if shown.name in (stated.name, stated.numerator) or shown.kind != stated.kind:
                return value
            if shares_symbol(header.unit, notation.before + notation.after, settings):
                return value
        numeral = format(Decimal(str(abs(value))), "f").replace(".", self._locale_mark)
        text = f"{'-' * (value < 0)}{notation.before}{numeral}{notation.after}"
        # Where formats differ within a column, they may be all that tells two records apart.
        return Dressed.of(cell.bare, text) if {notation.unit} == self._units else text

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
        self._convert = self._as_date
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
        with suppress(ValueError):
            if found := _DATE.fullmatch(cell):
                return self._in_digits(found) or cell
            if _WORDED_DATE.fullmatch(cell):
                return _in_words(cell) or cell
        return None if _MISSING.fullmatch(cell) else cell

    def _in_digits(self, found: re.Match[str]) -> datetime.datetime | None:
        """Not by dateutil, which swaps a day and a month that don't fit the column's order."""
        first, _, second, third, time = found.groups()
        if len(first) == 4:
            year, month, day = first, second, third
        elif len(third) == 4 and self._day_first is not None:
            year, month, day = (third, second, first) if self._day_first else (third, first, second)
        else:
            return None
        return datetime.datetime(int(year), int(month), int(day), *map(int, (time or "0").split(":")))  # type: ignore[arg-type]


def _in_words(cell: str) -> datetime.datetime | None:
    from dateutil.parser import parse

    moment = parse(cell, ignoretz=True)
    # dateutil fills in what is missing from today's date, as in "Mon 5, 2024".
    is_stated = f"{moment:%b}".lower() in cell.lower() and cell.endswith(str(moment.year))
    return moment if is_stated and moment.day == int(_DAY.findall(cell)[0]) else None


class AmbiguityError(NumseekError):
    """A cell has two readings. Skipping its row would hide a choice that affects the whole file."""


def _readings(text: str) -> dict[str, float]:
    """The value of a numeral under each decimal mark that can read it."""
    return {mark: value for mark in ".," if (value := read_numeral(text, mark)) is not None}


def _seem_day_numbers(name: str, sample: Sequence[Any], settings: Settings) -> bool:
    if not sample or not all(_SERIAL.fullmatch(str(cell)) for cell in sample):
        return False
    if not listed("date").isdisjoint(name_words(name)):
        return True
    are_recent = len(sample) > 2 and all(_RECENT_DAYS[0] < float(cell) < _RECENT_DAYS[1] for cell in sample)
    return are_recent and role_of(name) is Role.OTHER and read_header(name, settings).kind == "count"


def _is_code(cell: str) -> bool:
    return _CODE.fullmatch(cell) is not None and not _readings(cell)


def _numeral_in(cell: str) -> str:
    amount = None if _readings(cell) else _AMOUNT.fullmatch(cell)
    return amount[2] if amount else cell


def _looks_like_date(cell: str) -> bool:
    found = _DATE.fullmatch(cell)
    return 4 in (len(found[1]), len(found[4])) if found else _WORDED_DATE.fullmatch(cell) is not None
