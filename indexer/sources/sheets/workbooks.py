"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.records.names import field_key, listed, name_words
from numseek.indexer.sources.records import find_field, list_names
from numseek.indexer.sources.sheets.cells import read_cells, read_merges
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import check_expansion
from numseek.indexer.sources.tables.cells import is_amount
from numseek.indexer.sources.tables.header_row import find_header, is_familiar_header
from numseek.indexer.sources.tables.header_tiers import with_joined_header
from numseek.indexer.sources.tables.rows import read_tables, tidy_rows


def read_workbook(source: Source) -> Iterator[Row]:
    """The records of the sheets that were asked for, or else of those that hold the data."""
    with source.path.open("rb") as file:
        with zipfile.ZipFile(file) as archive:
            expanded = sum(member.file_size for member in archive.infolist())
        check_expansion(source.name, expanded, source.path.stat().st_size)
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and extensions that aren't read.
        with closing(require("openpyxl", "files").load_workbook(file, read_only=True, keep_links=False)) as workbook:
            mark = decimal_mark(source.options.settings.locale)
            sheets = _choose_sheets(source, workbook)
            source.parts.read = [sheet.title for sheet in sheets]
            for sheet in sheets:
                unit = f"sheet {sheet.title!r}, row" if len(workbook.worksheets) > 1 else "row"
                rows = read_cells(source, sheet, unit)
                yield from read_tables(source, rows, usual_mark=mark, delimited=False, merges=read_merges(sheet))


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
    rows = read_cells(replace(source, note=lambda note: None), sheet)
    sample = with_joined_header(list(islice(tidy_rows(rows), 100)), {}, settings)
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
