"""Tells what stands over a place in a source text: its heading, and its table's caption and headers."""

from bisect import bisect_right
from functools import lru_cache

from numseek.indexer.reading.text.markup import Plain, may_be_marked

_LONGEST_HEADERS = 2000


class Places:
    """A text's layout, read once, with offsets in the source."""

    def __init__(self, source: str) -> None:
        plain = Plain(source)
        self._heading_starts = [plain.span(start, start + 1)[0] for start in plain.outline.starts]
        self._paths = [(), *map(plain.outline.at, plain.outline.starts)]
        self._tables = [plain.span(table.start, table.end) for table in plain.tables]
        self._headers = []
        for table in plain.tables:
            start, end = plain.span(table.top, table.body) if table.top < table.body else (0, 0)
            rest_of_row = source[end : end + 200].partition("\n")[0] if table.start < table.body else ""
            end += len(rest_of_row) if not rest_of_row.strip("|*_ \t") else 0
            self._headers.append(source[start:end].strip()[:_LONGEST_HEADERS])

    def headings_at(self, offset: int) -> tuple[str, ...]:
        """The headings that a place stands under, outermost first."""
        return self._paths[bisect_right(self._heading_starts, offset)]

    def headers_at(self, offset: int) -> str:
        """The caption and header rows of the table that a place is in, or ""."""
        at = bisect_right(self._tables, offset, key=lambda span: span[0]) - 1
        return self._headers[at] if at >= 0 and offset < self._tables[at][1] else ""


_places = lru_cache(maxsize=16)(Places)


def heading_at(text: str, offset: int) -> str | None:
    """The nearest heading that a place in a text stands under. The last few texts' layouts are kept."""
    return next(reversed(_places(text).headings_at(offset)), None) if may_be_marked(text) else None


def headers_at(text: str, offset: int) -> str:
    """The caption and header rows, as the source has them, of the table that a place in a text is in, or ""."""
    return _places(text).headers_at(offset)
