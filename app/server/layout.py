"""Lays a text out as the page draws it: prose, headings, tables and page breaks, with no markup left.

The text goes out already cut at its marks, since JavaScript counts offsets otherwise than Python does.
"""

import copy
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, Self

from numseek.engine.search.surroundings import cut_down
from numseek.indexer.pages import PAGE_BREAK
from numseek.indexer.passages import Span
from numseek.indexer.reading.text.grids import find_tables
from numseek.indexer.reading.text.headings import Outline, marked_headings
from numseek.indexer.reading.text.layout import Cell
from numseek.indexer.reading.text.markdown import without_markdown
from numseek.indexer.reading.text.rewrite import Rewrite
from numseek.indexer.reading.text.shapes import is_nothing, is_value
from numseek.indexer.reading.text.struck import struck_spans
from numseek.indexer.reading.text.tables import Row, Table
from numseek.indexer.reading.text.tags import Html

Piece = dict[str, str | None]
Marks = Mapping[Span, Piece]
Block = dict[str, Any]

_GAP: Piece = {"gap": "…"}
_END_OF_BLOCK = re.compile(r"</(?:p|li|div|td|h[1-6])>|<br ?/?>", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\s+")
_SPACES = re.compile(r"[\s|]+")
_HASHES_AND_RULES = re.compile(r"(?:^|(?<=\f)) {0,3}#{1,6}(?=[ \t](?!of ))|^(?=.*[-=]{3})[-=|: \t]+$", re.MULTILINE)
_PIPED_LINE = re.compile(r"^ *\|.*", re.MULTILINE)
_REST_OF_LINE = re.compile(r"\s*[^\n\f]*")


class Layout:
    """A source as it is read. Offsets are in `text`, and `place` moves one there from the source."""

    def __init__(self, source: str) -> None:
        markdown = without_markdown(source)
        html = Html(markdown.text() if _END_OF_BLOCK.search(source) else "")  # a stray tag is just text
        text = html.text if html.rewrite.source else markdown.text()
        self._rewrites = [html.rewrite, markdown] if html.rewrite.source else [markdown]
        self.tables = [table for table in find_tables(text, html.grids)[0] if len(table.grid) > 1]

        def was_escaped(at: int) -> bool:
            return source.startswith("\\", self.in_source(at))

        def blanked(mark: re.Match[str]) -> str:
            """Spaces take a mark's place, so that every offset still holds."""
            return mark[0] if was_escaped(mark.end() - len(mark[0].lstrip())) else " " * len(mark[0])

        self.outline = Outline([*html.headings, *marked_headings(text, was_escaped)])
        text = _HASHES_AND_RULES.sub(blanked, text)
        self.text = _PIPED_LINE.sub(lambda found: found[0].replace("|", " "), text)
        self._struck: Marks = {self.span(span): {"verdict": "struck"} for span in struck_spans(source)}

    def within(self, rewrite: Rewrite) -> Self:
        """This layout of a rewritten source, taking and giving offsets in the source as it was."""
        other = copy.copy(self)
        other._rewrites = [*self._rewrites, rewrite]
        return other

    def place(self, offset: int) -> int:
        """Where a place in the source lies in the text."""
        return bisect_left(range(len(self.text)), offset, key=self.in_source)

    def in_source(self, at: int) -> int:
        """The inverse of `place`."""
        for rewrite in self._rewrites:
            at = rewrite.span(at, at + 1)[0]
        return at

    def span(self, span: Span) -> Span:
        """Where a span of the source lies in the text."""
        return self.place(span[0]), self.place(span[1])

    def table_at(self, offset: int) -> Table | None:
        """The table that a place is in."""
        return next((table for table in self.tables if table.start <= offset < table.end), None)

    def cell_at(self, span: Span) -> tuple[Table, Row, int] | None:
        """The table, the row and the column of a span in a table's body."""
        table = self.table_at(span[0])
        for row in table.rows if table else ():
            for column, cell in enumerate(row.cells):
                if table and _overlap((cell.start, cell.end), span):
                    return table, row, column
        return None

    def blocks(self, stretches: Sequence[Span], marks: Marks, first_page: int | None = None) -> list[Block]:
        """Some stretches, in order. A row that one touches is shown whole, under its headers."""
        struck = {span: mark for span, mark in self._struck.items() if not any(_overlap(span, own) for own in marks)}
        marks = dict(sorted({**struck, **marks}.items()))
        blocks: list[Block] = []
        start = 0
        for table in self.tables:
            blocks += self._prose((start, table.start), stretches, marks, first_page)
            if any(_overlap((table.start, table.end), stretch) for stretch in stretches):
                blocks.append({"kind": "table", "rows": list(self._rows(table, stretches, marks))})
                blocks += self._pages((table.start, table.end), first_page)
            start = table.end
        return [*blocks, *self._prose((start, len(self.text)), stretches, marks, first_page)]

    def _prose(self, within: Span, stretches: Sequence[Span], marks: Marks, first_page: int | None) -> Iterator[Block]:
        text, (first, last) = self.text, within
        if not any(_overlap(within, stretch) for stretch in stretches):
            return
        ends = ((at, _REST_OF_LINE.match(text, at, last)) for at in self.outline.starts if first <= at < last)
        headings = {start: line.end() for start, line in ends if line}
        breaks = [found.end() for found in re.compile(PAGE_BREAK).finditer(text, first, last)]
        for start, stop in pairwise(sorted({first, last, *headings, *headings.values(), *breaks})):
            pieces: list[Piece] = []
            for low, high in ((max(start, low), min(stop, high)) for low, high in stretches):
                if low < high and text[low:high].strip():
                    is_cut = not pieces and text[start:low].rstrip(" ")[-1:] not in ".!?\n" and text[low] != "\n"
                    pieces += [_GAP] * is_cut + self.pieces(low, high, marks) + [_GAP] * bool(text[high:stop].strip())
            if pieces:
                yield {"kind": "heading" if start in headings else "text", "pieces": pieces}
            yield from self._pages((start, stop), first_page)

    def _pages(self, span: Span, first_page: int | None) -> list[Block]:
        """The page that begins in a span, if pages are wanted."""
        if first_page is None or PAGE_BREAK not in self.text[span[0] : span[1]] or span[1] == len(self.text):
            return []
        return [{"kind": "page", "number": first_page + self.text.count(PAGE_BREAK, 0, span[1])}]

    def _rows(self, table: Table, stretches: Sequence[Span], marks: Marks) -> Iterator[Block]:
        body, header_cells = {id(row.cells): row for row in table.rows}, set(table.header_cells)
        kinds = [
            "body" if id(row) in body else "section" if header_cells.isdisjoint(row) else "head" for row in table.grid
        ]
        shown = {at for at, row in enumerate(table.grid) if any(_overlap(extent(row), each) for each in stretches)}
        runs = [(kind, list(run)) for kind, run in groupby(range(len(kinds)), kinds.__getitem__)]
        for at in list(shown):
            above = {kind: run for kind, run in runs if run[0] <= at}
            has_section = kinds[at] == "body" and body[id(table.grid[at])].section
            shown.update(above.get("head", ()), above.get("section", ()) if has_section else ())
        numeric = {at for row in table.rows for at, cell in enumerate(row.cells) if is_value(cell.text)}
        for is_shown, run in groupby(range(len(kinds)), shown.__contains__):
            if not is_shown:
                yield {"kind": "gap", "cells": [{"span": len(table.grid[0]), "pieces": [_GAP]}]}
            for at in run if is_shown else ():
                cells = list(self._cells(table.grid[at], kinds[at], numeric, marks))
                if kinds[at] == "section" and not any(cell["pieces"] for cell in cells[1:]):
                    cells = [cells[0] | {"span": len(table.grid[at])}]
                yield {"kind": kinds[at], "cells": cells}

    def _cells(self, row: list[Cell], kind: str, numeric: set[int], marks: Marks) -> Iterator[Block]:
        """A cell that spans columns stands in each of them, and so may a header that a converter repeated."""
        keys = [(cell.text if kind != "body" else cell.start) if cell.text else -1 - at for at, cell in enumerate(row)]
        for _, run in groupby(range(len(row)), keys.__getitem__):
            column, *others = run
            cell = row[column]
            pieces = self.pieces(cell.start, cell.end, marks)
            yield {
                "span": 1 + len(others),
                "figure": column in numeric if kind == "head" else is_value(cell.text) or is_nothing(cell.text),
                "pieces": [piece | {"text": _SPACES.sub(" ", piece["text"] or "")} for piece in pieces],
            }

    def pieces(self, start: int, stop: int, marks: Marks) -> list[Piece]:
        """A stretch, cut at the marks, which are in order."""
        text = self.text
        start, stop = stop - len(text[start:stop].lstrip()), start + len(text[start:stop].rstrip())
        pieces: list[Piece] = []
        for (first, last), mark in marks.items():
            if _overlap((first, last), (start, stop)):
                first, last = max(first, start), min(last, stop)
                pieces += {"text": text[start:first]}, {"text": text[first:last], **mark}
                start = last
        pieces.append({"text": text[start:stop]})
        return [piece | {"text": _BLANK_LINES.sub("\n", own)} for piece in pieces if (own := piece["text"])]


# Short texts are quick to lay out, and would only push the long ones out.
_kept = lru_cache(maxsize=32)(Layout)
_SHORT = 5000


def layout_of(source: str) -> Layout:
    """The last few long texts' layouts are kept."""
    return _kept(source) if len(source) > _SHORT else Layout(source)


def layout_around(source: str, offsets: Iterable[int]) -> Layout:
    """A layout that holds only near some places, which spares reading the rest of a long text."""
    rewrite = cut_down(source, offsets)
    return layout_of(rewrite.text()).within(rewrite)


def extent(row: Sequence[Cell]) -> Span:
    """From a row's first word to its last."""
    filled = [cell for cell in row if cell.text]
    return min(cell.start for cell in filled), max(cell.end for cell in filled)


def _overlap(one: Span, other: Span) -> bool:
    return max(one[0], other[0]) < min(one[1], other[1])
