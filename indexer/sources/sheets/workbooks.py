"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO, Any, NamedTuple

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.records.names import field_key, listed, name_words
from numseek.indexer.settings import Settings
from numseek.indexer.sources.records import find_field, list_names
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import CHUNK, check_expansion
from numseek.indexer.sources.tables.cells import is_amount
from numseek.indexer.sources.tables.header_row import find_header, is_familiar_header
from numseek.indexer.sources.tables.header_tiers import with_joined_header
from numseek.indexer.sources.tables.merges import Merge, Merges, by_top_row
from numseek.indexer.sources.tables.number_formats import as_shown
from numseek.indexer.sources.tables.rows import SAMPLE_ROWS, read_tables, tidy_rows

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_ESCAPED = re.compile("_x00([01][0-9A-F])_")


def read_workbook(source: Source) -> Iterator[Row]:
    """The records of the sheets that were asked for, or else of those that hold the data."""
    with source.path.open("rb") as file:
        with zipfile.ZipFile(file) as archive:
            expanded = sum(member.file_size for member in archive.infolist())
        check_expansion(source.name, expanded, source.path.stat().st_size)
        with closing(_load(file, values=True)) as workbook:
            mark = decimal_mark(source.options.settings.locale)
            sheets = _choose_sheets(source, workbook)
            source.parts.read = [sheet.title for sheet in sheets]
            for sheet in sheets:
                _check_formulas(source, sheet)
                unit = f"sheet {sheet.title!r}, row" if len(workbook.worksheets) > 1 else "row"
                rows = _rows(sheet, source.options.settings, unit)
                yield from read_tables(source, rows, usual_mark=mark, delimited=False, merges=_merges(sheet))


def _load(file: IO[bytes], *, values: bool) -> Any:
    openpyxl = require("openpyxl", "files")
    warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and extensions that aren't read.
    workbook = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Some programs state too small a size, which would cut rows off.
    return workbook


def _rows(sheet: Any, settings: Settings, unit: str = "row") -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(unit, number, [_value(cell, settings) for cell in cells])


def _merges(sheet: Any) -> Merges:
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


def _value(cell: Any, settings: Settings) -> Any:
    """A cell's value, with what its format adds to the meaning."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return None
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value).replace("\r\n", "\n")
    return as_shown(value, cell.number_format, settings) if type(value) in (int, float) else value


def _choose_sheets(source: Source, workbook: Any) -> list[Any]:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    visible = {title: sheet for title, sheet in sheets.items() if sheet.sheet_state == "visible"}
    is_outlined = not source.options.sheets or source.parts.held() is not None
    outlines = {title: each for title, sheet in visible.items() if is_outlined and (each := _outline(source, sheet))}
    source.parts.columns = {title: outlines[title].names if title in outlines else [title] for title in sheets}
    if source.options.sheets:
        titles = [find_field(sheets, wanted) for wanted in source.options.sheets]
        if None in titles:
            wanted = source.options.sheets[titles.index(None)]
            raise NumseekError(f"{source.name}: it has no sheet {wanted!r}; its sheets are {list_names(sheets)}")
        return [sheets[title] for title in dict.fromkeys(titles)]

    # A sheet that was added since must not take the place of those that the index holds.
    outlines = {title: outlines[title] for title in source.parts.indexed() if title in outlines} or outlines
    outlines = {title: each for title, each in outlines.items() if not _is_legend(title, outlines)} or outlines
    top = max((each.rank for each in outlines.values()), default=None)
    best = [title for title, each in outlines.items() if each.rank == top]
    if best and not any(outlines[title].rows_of_numbers for title in best):
        # A few names with descriptions are no likelier to be the data than a longer table of numbers is.
        longest = max(outlines[title].rows for title in best)
        best += [title for title, each in outlines.items() if len(each.names) > 1 and each.rows_of_numbers > longest]
    if len({outlines[title].names for title in best}) > 1:
        raise NumseekError(
            f"{source.name}: the sheets {list_names(best)} hold different tables. Name each one to index with --sheet"
        )
    if len(sheets) > 1 and best:
        others = [title for title in sheets if title not in best]
        left_out = f", and left out {list_names(others)} (--sheet chooses)" if others else ""
        source.note(f"read the sheet{'s' * (len(best) > 1)} {list_names(best)}{left_out}")
    return [sheets[title] for title in best]


class _Outline(NamedTuple):
    """What a sheet's first rows show. `names` are its columns', and `labels` the first cells of its rows."""

    names: frozenset[str]
    labels: list[str]
    rows: int
    rows_of_numbers: int

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        return is_familiar_header(self.names), len(self.names) > 1, bool(self.names)


def _outline(source: Source, sheet: Any) -> _Outline | None:
    settings = source.options.settings
    sample = with_joined_header(list(islice(tidy_rows(_rows(sheet, settings)), 100)), {}, settings)
    if not sample:
        return None
    header = find_header(sample)
    body = [row.value for row in sample if header is None or row.number > header.number]
    names = [field_key(str(name)) for name in header.value if name is not None] if header and body else []
    labels = [field_key(str(next(cell for cell in cells if cell is not None))) for cells in body]
    return _Outline(frozenset(names), labels, len(body), sum(any(map(is_amount, cells)) for cells in body))


def _is_legend(title: str, outlines: dict[str, _Outline]) -> bool:
    """Whether a sheet explains the others: its rows are their columns, or its title says so and it has few numbers."""
    own = outlines[title]
    others = [each for each in outlines.values() if each.names != own.names]
    if any(2 * sum(label in other.names for label in own.labels) > own.rows for other in others):
        return True
    is_so_titled = not listed("legend sheets").isdisjoint([field_key(title), *name_words(title)[-1:]])
    return is_so_titled and 2 * own.rows_of_numbers <= own.rows and any(other.rows_of_numbers for other in others)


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
