"""Tells what stands around a place in a long text, without reading all of the text's tables to find out."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from numseek.engine.memo import Memo
from numseek.indexer.passages import Span
from numseek.indexer.reading.text import places
from numseek.indexer.reading.text.headings import LONGEST_TITLE, marked_headings
from numseek.indexer.reading.text.rewrite import Rewrite

_LONG = 20_000  # characters
_NEAR = 700  # a caption lies within this, and so does the rest of an excerpt
_LEAD = 3_000  # a table's scale may be stated this far before it
# With any of these, how a part reads may depend on something far before it.
_FAR_REACHING = ("</", "<!--", "```")
_OVERLONG_HEADING = re.compile(rf"#(?<![^#\n\f]#) [^\n]{{{LONGEST_TITLE + 1}}}")  # may be one without its links
# No table goes on across a heading or a paragraph of prose, nor from a row with bars to a line without.
_BREAK = r"\n\n(?=#{1,6} [A-Z]|[A-Z](?:[^\s|]++ ){20}|(?<=\|\n\n)[A-Z][^|\t\n]*+\n)"
_NEXT_BREAK, _LAST_BREAK = re.compile(_BREAK), re.compile(f"(?s).*{_BREAK}")
_HEADING_LINES = re.compile(r"[^\n]*\n?(?:[=-]+[ \t\r]*$)?", re.MULTILINE)

_heading_starts: Memo[tuple[int, int], list[int] | None] = Memo(4096)


def heading_at(text: str, offset: int) -> str | None:
    """The nearest heading that a place stands under."""
    if (starts := _starts_of_headings(text)) is None:
        return places.heading_at(text, offset)
    return _heading(text, starts, offset)[1]


def headers_at(text: str, offset: int) -> str:
    """The caption and header rows of the table that a place is in, or ""."""
    if _starts_of_headings(text) is None:
        return places.headers_at(text, offset)
    start, end = _around(text, offset, _NEAR, 0)
    return places.Places(text[start:end]).headers_at(offset - start)


def cut_down(text: str, offsets: Iterable[int]) -> Rewrite:
    """The text without what is far from all of some places, but for their headings. A short one stays whole."""
    rewrite, kept = Rewrite(text), 0
    if (starts := _starts_of_headings(text)) is not None:
        spans = [span for at in offsets for span in (_heading(text, starts, at)[0], _around(text, at, _LEAD, _NEAR))]
        for start, end in sorted([*spans, (len(text), len(text))]):
            if start > kept:
                rewrite.replace(kept, start, "\n\n")
            kept = max(kept, end)
    return rewrite


def _around(text: str, offset: int, before: int, after: int) -> Span:
    """From one break to another, with some characters `before` the place's table or paragraph, and `after` it."""
    end = _NEXT_BREAK.search(text, offset + after)
    return _break_before(text, _break_before(text, offset) - before), end.start() if end else len(text)


def _break_before(text: str, offset: int) -> int:
    found = _LAST_BREAK.match(text, 0, max(offset, 0))
    return found.end() if found else 0


def _heading(text: str, starts: list[int], offset: int) -> tuple[Span, str | None]:
    """The lines of the heading over a place and its words, or an empty span. One of markup alone does not count."""
    for start in reversed(starts[: bisect_right(starts, offset)]):
        lines = _HEADING_LINES.match(text, start)
        if lines and (path := places.Places(lines[0]).headings_at(len(lines[0]))):
            return lines.span(), path[0]
    return (0, 0), None


def _starts_of_headings(text: str) -> list[int] | None:
    """None if the text is to be read whole."""

    def find() -> list[int] | None:
        if any(mark in text for mark in _FAR_REACHING) or _OVERLONG_HEADING.search(text):
            return None
        return [heading.start for heading in marked_headings(text)]

    # Not by the text itself, which that would keep in memory.
    return _heading_starts.get((len(text), hash(text)), find) if len(text) >= _LONG else None
