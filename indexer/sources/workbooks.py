"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO, Any

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.records.names import field_key
from numseek.indexer.sources.records import find_field, list_names
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import check_expansion
from numseek.indexer.sources.tables import SAMPLE_ROWS, find_header, is_familiar_header, read_table, tidy_rows

_ZERO_PADDED = re.compile("00+")
_PERCENTAGE = re.compile(r"[0#.,]+ ?%(?:;.*)?")
_ESCAPED = re.compile("_x00([01][0-9A-F])_")


def read_workbook(source: Source) -> Iterator[Row]:
    """The records of the sheets that were asked for, or else of those that hold the data."""
    with source.path.open("rb") as file:
        with zipfile.ZipFile(file) as archive:
            expanded = sum(member.file_size for member in archive.infolist())
        check_expansion(source.name, expanded, source.path.stat().st_size)
        with closing(_load(file, values=True)) as workbook:
            mark = decimal_mark(source.options.settings.locale)
            for sheet in _choose_sheets(source, workbook):
                _check_formulas(source, sheet)
                unit = f"sheet {sheet.title!r}, row" if len(workbook.worksheets) > 1 else "row"
                yield from read_table(source, _rows(sheet, unit), usual_mark=mark, delimited=False)


def _load(file: IO[bytes], *, values: bool) -> Any:
    openpyxl = require("openpyxl", "files")
    warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and extensions that aren't read.
    workbook = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Some programs state too small a size, which would cut rows off.
    return workbook


def _rows(sheet: Any, unit: str = "row") -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(unit, number, [_value(cell) for cell in cells])


def _value(cell: Any) -> Any:
    """A cell's value, with what its format adds to the meaning."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return None
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value).replace("\r\n", "\n")
    if type(value) not in (int, float):
        return value
    if _PERCENTAGE.fullmatch(cell.number_format):
        percent = f"{value * 100:.12g}"
        # A fourth decimal keeps 1.125% from looking like a thousand.
        return f"{percent}0%" if re.search(r"\.\d{3}$", percent) else f"{percent}%"
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # as Excel shows it: 0.1 + 0.2 is 0.3
        value = int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, int) and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value


def _choose_sheets(source: Source, workbook: Any) -> list[Any]:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if source.options.sheets:
        titles = [find_field(sheets, wanted) for wanted in source.options.sheets]
        if None in titles:
            wanted = source.options.sheets[titles.index(None)]
            raise NumseekError(f"{source.name}: it has no sheet {wanted!r}; its sheets are {list_names(sheets)}")
        return [sheets[title] for title in dict.fromkeys(titles)]

    ranks, layouts = {}, {}
    for title, sheet in sheets.items():
        sample = list(islice(tidy_rows(_rows(sheet)), 100))
        if sample and sheet.sheet_state == "visible":
            header = find_header(sample)
            names = (
                [str(name) for name in header.value if name is not None] if header and header is not sample[-1] else []
            )
            layouts[title] = frozenset(map(field_key, names))
            ranks[title] = (is_familiar_header(names), len(names) > 1, bool(names))
    best = [title for title in ranks if ranks[title] == max(ranks.values())]
    if len({layouts[title] for title in best}) > 1:
        raise NumseekError(
            f"{source.name}: the sheets {list_names(best)} hold different tables. Name each one to index with --sheet"
        )
    if len(sheets) > 1 and best:
        others = [title for title in sheets if title not in best]
        left_out = f", and left out {list_names(others)} (--sheet chooses)" if others else ""
        source.note(f"read the sheet{'s' * (len(best) > 1)} {list_names(best)}{left_out}")
    return [sheets[title] for title in best]


def _check_formulas(source: Source, sheet: Any) -> None:
    """Programs that write workbooks often leave formulas uncalculated, and those would pass for empty cells."""
    # A formula whose result is an empty string has another data type.
    blanks = {
        (cell.row, cell.column)
        for cells in islice(sheet.iter_rows(), SAMPLE_ROWS)
        for cell in cells
        if cell.value is None and cell.data_type == "n" and hasattr(cell, "row")
    }
    if not blanks:
        return
    with source.path.open("rb") as file, closing(_load(file, values=False)) as workbook:
        for cells in islice(workbook[sheet.title].iter_rows(), SAMPLE_ROWS):
            for cell in cells:
                if cell.data_type == "f" and (cell.row, cell.column) in blanks:
                    source.note(
                        f"formulas such as the one in {cell.coordinate} have no saved result, and count as empty; "
                        "a spreadsheet program calculates them when it saves the file"
                    )
                    return
