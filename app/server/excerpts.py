"""Cuts a hit's text down to what a card shows: its opening, and the surroundings of the numbers that matter."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping

from numseek.indexer.passages import Span
from numseek.indexer.reading.text.tags import Html

Piece = dict[str, str | None]

_OPENING = 320  # characters of the passage that are always shown
_CONTEXT = 70  # and on each side of a marked quantity
_END_OF_BLOCK = re.compile(r"</(?:p|li|div|td|h[1-6])>|<br ?/?>", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\s+")


def whole_text(text: str) -> str:
    """All of a text, to be read."""
    return _BLANK_LINES.sub("\n", _readable(text)[0]).strip() if _END_OF_BLOCK.search(text) else text


def _readable(text: str) -> tuple[str, Callable[[int], int]]:
    """A text without its tags if it is laid out in HTML, and a map of offsets into that. A stray tag is just text."""
    if not _END_OF_BLOCK.search(text):
        return text, lambda at: at
    html = Html(text)
    return html.text, lambda at: bisect_left(range(len(html.text)), at, key=lambda to: html.rewrite.span(to, to + 1)[0])


def excerpt(source: str, passage: Span, marks: Mapping[Span, Piece], skipped: int = 0) -> tuple[list[Piece], bool]:
    """The pieces to show, and whether they are the whole text. The first `skipped` characters are shown elsewhere.

    The text comes already cut at its marks, since JavaScript counts offsets otherwise than Python does.
    """
    text, moved = _readable(source[skipped:])
    opening, end = (moved(max(at - skipped, 0)) for at in passage)
    placed = {(moved(start - skipped), moved(stop - skipped)): mark for (start, stop), mark in marks.items()}
    windows = [
        (opening, min(end, opening + _OPENING)),
        *((start - _CONTEXT, stop + _CONTEXT) for start, stop in placed),
    ]
    pieces: list[Piece] = []
    stretches, done = _merged(text, windows), 0
    for start, stop in stretches:
        if start > done:
            pieces.append({"gap": "…"})
        done = start
        for (first, last), mark in sorted(placed.items()):
            if done <= first < stop:
                pieces += [_plain(text, done, first), {"text": text[first:last], **mark}]
                done = last
        pieces.append(_plain(text, done, stop))
        done = stop
    if done < len(text):
        pieces.append({"gap": "…"})
    return pieces, stretches == [(0, len(text))]


def _plain(text: str, start: int, stop: int) -> Piece:
    piece = _BLANK_LINES.sub("\n", text[start:stop])
    piece = piece if start else piece.lstrip()
    return {"text": piece if stop < len(text) else piece.rstrip()}


def _merged(text: str, windows: list[Span]) -> list[Span]:
    """The windows widened to whole words, and joined where little would be left out."""
    stretches: list[Span] = []
    for start, stop in sorted(windows):
        start = 0 if start < _CONTEXT else max(text.rfind(" ", start - 20, start + 1) + 1, start - 20)
        space = text.find(" ", stop, stop + 20)
        stop = len(text) if stop > len(text) - _CONTEXT else max(space, stop)
        if stretches and start <= stretches[-1][1] + _CONTEXT:
            stretches[-1] = stretches[-1][0], max(stop, stretches[-1][1])
        else:
            stretches.append((start, stop))
    return stretches
