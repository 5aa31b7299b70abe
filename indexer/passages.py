"""Splits long text into passages that fit an encoder's window."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from numseek.indexer.encoders.window import ESTIMATE, Window

Span = tuple[int, int]

HEADER_ROOM = 40  # tokens kept free in a passage that starts among a table's rows, for the table's headers
_SHORTEST_SECTION = 32  # tokens; a heading with less under it joins the next
_SECTION_START = re.compile(r"\f[\f\r\n]*|\n(?=#{1,6}[ \t])")
# Cells lie between pipes, tabs or runs of spaces. Two spaces after a full stop are a typist's.
_CELL_GAP = re.compile(r"\||\S(?: ?\t| {3})|[^\s.!?] {2}\S")
_HTML_ROW = re.compile(r"<tr\b(?:[^<]++|<(?!/?tr\b))*+</tr>\s*", re.IGNORECASE)
_LINE = re.compile(r"[^\n\f]+\n?")
# The best place to cut comes first.
_BREAKS = (
    re.compile(r"\n[ \t\r]{0,20}\n"),
    re.compile(r"[.!?][\"')\]]?\s+(?=[\"'(\[]?[^\W\da-z])|[。\n]"),  # not "5 sq. ft" or "approx. $5"
    re.compile(r"\s\.\s|[;!?]\s"),
    re.compile(r",\s"),
    re.compile(r"(?<=\D{20}[^\W\d])[.:]?\s(?=[^\W\d]\D{8})"),  # clear of any number and its unit
    re.compile(r"(?<=[^\W\d])\s(?=[^\W\d])"),
    re.compile(r"\s"),
)


def split_passages(text: str, window: Window = ESTIMATE, title: str = "") -> list[Span]:
    """Spans that cover the whole text, in order and without overlap. There is always at least one.

    `title` is what the encoder reads in front of each passage that does not hold it.
    """
    lone_title = "" if title.strip() in text else title
    if len(text) <= window.size and len(f"{lone_title}{text}".encode(errors="replace")) < window.size:
        return [(0, len(text))]  # no token is shorter than a byte
    tokens = array("l", window.starts(text))
    room = max(window.size - window.count(title), window.size // 4) if title else window.size
    if len(tokens) <= (room if lone_title else window.size):
        return [(0, len(text))]
    cutter = _Cutter(text, tokens, room)
    cuts = [cut for section in pairwise(cutter.section_edges()) for cut in cutter.cuts(*section)]
    return list(pairwise([0, *cuts]))


def passage_at(spans: list[Span], offset: int) -> int:
    """The position of the passage that holds a character."""
    return bisect_right(spans, offset, key=lambda span: span[0]) - 1


class _Cutter:
    """Cuts a text at its pages and headings, and each of those sections into passages of `room` tokens at most."""

    def __init__(self, text: str, tokens: "array[int]", room: int) -> None:
        self._text = text
        self._tokens = tokens
        self._room = room
        self._room_in_table = max(room - HEADER_ROOM, room // 2)
        rows = [row.span() for row in _HTML_ROW.finditer(text)] or [
            line.span() for line in _LINE.finditer(text) if _CELL_GAP.search(line[0].strip())
        ]
        self._rows = [row for row in rows if self._count(*row) <= room]  # a longer one has to be cut like prose

    def section_edges(self) -> list[int]:
        edges, end = [0], len(self._text)
        for found in _SECTION_START.finditer(self._text):
            shortest = 1 if found[0].startswith("\f") else _SHORTEST_SECTION
            if min(self._count(edges[-1], found.end()), self._count(found.end(), end)) >= shortest:
                edges.append(found.end())
        return [*edges, end]

    def cuts(self, start: int, end: int) -> Iterator[int]:
        """The end of each passage of a section."""
        while True:
            row = self._row_at(start)
            room = self._room_in_table if row and start else self._room
            if (left := self._count(start, end)) <= room:
                break
            # Halve the last stretch, so that a section does not end in a scrap.
            reach = room if left > 1.5 * room else left * 2 // 3
            first = bisect_left(self._tokens, start)
            cut = self._best_break(self._tokens[first + reach // 3], self._tokens[first + reach])
            start = max(cut, row[1] if row else start + 1)
            if not self._count(start, end):
                break
            yield start
        yield end

    def _best_break(self, earliest: int, latest: int) -> int:
        for pattern in _BREAKS:
            if ends := [found.end() for found in pattern.finditer(self._text, earliest, latest)]:
                return self._between_rows(ends[-1])
        return self._between_rows(latest)

    def _between_rows(self, offset: int) -> int:
        row = self._row_at(offset)
        return row[0] if row else offset

    def _row_at(self, offset: int) -> Span | None:
        number = passage_at(self._rows, offset)
        return self._rows[number] if number >= 0 and offset < self._rows[number][1] else None

    def _count(self, start: int, end: int) -> int:
        return bisect_left(self._tokens, end) - bisect_left(self._tokens, start)
