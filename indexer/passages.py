"""Splits long text into passages that fit an encoder's window."""

import re
from array import array
from bisect import bisect_left, bisect_right

Span = tuple[int, int]

# Roughly WordPiece tokens. An ordinary word is one; digits, punctuation, acronyms and very long words cost far more.
_PIECE = re.compile(r"(?<![A-Za-z])[A-Za-z][a-z]{0,8}|[A-Za-z]{1,2}|\d{1,2}|\S")
_MAX_PIECES = 220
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


def split_passages(text: str) -> list[Span]:
    """Spans that cover the whole text, in order and without overlap. There is always at least one."""
    if len(text) <= _MAX_PIECES:
        return [(0, len(text))]
    pieces = array("l", (piece.start() for piece in _PIECE.finditer(text)))
    spans = []
    start = first = 0
    while (left := len(pieces) - first) > _MAX_PIECES:
        # Halve the last stretch, so that a document does not end in a scrap.
        reach = _MAX_PIECES if left > 1.5 * _MAX_PIECES else left * 2 // 3
        end = _best_break(text, pieces[first + reach // 3], pieces[first + reach])
        spans.append((start, end))
        start, first = end, bisect_left(pieces, end)
    return [*spans, (start, len(text))]


def passage_at(spans: list[Span], offset: int) -> int:
    """The position of the passage that holds a character."""
    return bisect_right(spans, offset, key=lambda span: span[0]) - 1


def _best_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
