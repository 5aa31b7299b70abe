"""A sheet's rows and merges, in time that grows with the cells that are stored."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import Settings
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import CHUNK
from numseek.indexer.sources.tables.merges import Merge, Merges, by_top_row
from numseek.indexer.sources.tables.number_formats import as_shown

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_ESCAPED = re.compile("_x00([01][0-9A-F])_")
_LONGEST_GAP = 3  # empty rows, beyond which more say nothing
_EMPTY_CELLS_ALLOWED, _EMPTY_CELLS_PER_CELL = 5_000_000, 500


def read_cells(source: Source, sheet: Any, unit: str = "row") -> Iterator[Row]:
    """The values of each row, with what their formats add to the meaning."""
    from openpyxl.cell.read_only import ReadOnlyCell

    last, spare = 0, _EMPTY_CELLS_ALLOWED
    for number, stored in _stored_rows(source, sheet):
        cells = {cell["column"]: ReadOnlyCell(sheet, **cell) for cell in stored if cell["value"] is not None}
        if not cells:
            continue
        width = max(cells)
        if (spare := spare + _EMPTY_CELLS_PER_CELL * len(cells) - width) < 0:
            raise NumseekError(
                f"{source.name}, {unit} {number}: the sheet is over the limit of {_EMPTY_CELLS_PER_CELL} empty cells "
                "for each value. Delete the empty columns"
            )
        yield from (Row(unit, empty, []) for empty in range(last + 1, number)[:_LONGEST_GAP])
        values: list[Any] = [None] * width
        for column, cell in cells.items():
            values[column - 1] = _value(cell, source.options.settings)
        yield Row(unit, last := number, values)


def read_merges(sheet: Any) -> Merges:
    """They are listed after the rows, and openpyxl gives them only if it holds the whole sheet in memory."""
    from openpyxl.utils import range_boundaries

    ranges: set[bytes] = set()
    with sheet._get_source() as stream:
        text = b""
        while chunk := stream.read(CHUNK):
            text = text[-100:] + chunk
            ranges.update(_MERGE.findall(text))
    corners = (range_boundaries(each.decode()) for each in sorted(ranges))
    return by_top_row(Merge(top, left - 1, bottom, right - 1) for left, top, right, bottom in corners)


def _stored_rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """openpyxl's own rows fill every gap, and can't show a formula together with its result."""
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    book, has_noted = sheet.parent, False
    # Programs that write workbooks leave a formula's result out, or store 0 and ask for it to be calculated.
    stand_ins = (None, 0) if _is_uncalculated(book._archive) else (None,)

    def parse_cell(element: Any) -> Any:
        nonlocal has_noted
        cell = WorkSheetParser.parse_cell(parser, element)
        # A formula whose result is an empty string has another data type.
        if cell["data_type"] == "n" and cell["value"] in stand_ins and element.find(FORMULA_TAG) is not None:
            if not has_noted:
                source.note(
                    f"formulas such as the one in {element.get('r')} have no saved result, and count as empty; "
                    "a spreadsheet program calculates them when it saves the file"
                )
            cell["value"], has_noted = None, True
        return cell

    with sheet._get_source() as stream:
        formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        parser = WorkSheetParser(stream, sheet._shared_strings, data_only=True, epoch=book.epoch, **formats)
        parser.parse_cell = parse_cell
        yield from parser.parse()


def _is_uncalculated(archive: zipfile.ZipFile) -> bool:
    """openpyxl reports this setting as on wherever it is absent."""
    return "xl/workbook.xml" in archive.NameToInfo and bool(_NEVER_CALCULATED.search(archive.read("xl/workbook.xml")))


def _value(cell: Any, settings: Settings) -> Any:
    value = cell.value
    if cell.data_type == "e":
        return None
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value).replace("\r\n", "\n")
    return as_shown(value, cell.number_format, settings) if type(value) in (int, float) else value
