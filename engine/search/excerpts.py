"""Cuts a text down to the parts around some places in it, and never inside a number."""

import re
from collections.abc import Sequence
from functools import cached_property

from numseek.engine.search.surroundings import headers_at
from numseek.indexer.extraction import extract
from numseek.indexer.passages import Span

# How far an excerpt can reach on each side of its place.
MAX_REACH = 400
# How far a table's row is followed, and how much more is read to see a number that lies across an excerpt's edge.
_LONGEST_ROW = 600
_MARGIN = 100

# Whatever the reader makes of them, digits stay with their sign, their other digits and the word after them.
_FIGURE = re.compile(r"[^\w\s]{0,3}\d(?:[\d.,:/'’ \u00a0\u202f–-]*\d)?[^\w\s]?(?: ?[a-zA-Z]{1,12})?")
_ROW_END = re.compile(r"[\n\f]|</tr>", re.IGNORECASE)
_SENTENCE_END = re.compile(rf"{_ROW_END.pattern}|(?<=[a-z\d%)”\"][.!?]) (?=[A-Z])|。")
_CUTS = (_SENTENCE_END, re.compile(r"\s"), re.compile(""))  # from the best to the last resort


class Excerpter:
    """The excerpts of one text at any length. Each place is a span that must be shown whole."""

    def __init__(self, text: str, places: Sequence[Span]) -> None:
        self._text = text
        self._places = [(place, headers_at(text, place[0])) for place in sorted(set(places))]

    def at(self, reach: int) -> str:
        """The text within `reach` of each place, with "…" for what is left out inside a line or between them.

        A place in a table comes with its whole row, after the table's caption and headers.
        """
        windows: list[tuple[int, int, str]] = []
        for place, headers in self._places:
            start, end = self._window(place, reach, in_table=bool(headers))
            if windows and start <= windows[-1][1] + 1 and headers in ("", windows[-1][2]):
                start, last_end, headers = windows.pop()
                end = max(end, last_end)
            windows.append((start, end, headers))
        return "\n…\n".join(self._shown(*window) for window in windows if window[0] < window[1])

    def _window(self, place: Span, reach: int, *, in_table: bool) -> Span:
        start, end = place
        if in_table and reach:
            # Other rows would only offer wrong numbers.
            before = self._cut([_ROW_END], start - _LONGEST_ROW, start, last=True)
            after = self._cut([_ROW_END], end, end + _LONGEST_ROW, last=False)
            if before is not None and after is not None:
                return before, after
        before = self._cut(_CUTS, start - reach, start, last=False)
        after = self._cut(_CUTS, end, end + reach, last=True)
        return start if before is None else before, end if after is None else after

    def _cut(self, patterns: Sequence[re.Pattern[str]], low: int, high: int, *, last: bool) -> int | None:
        """The first or `last` place from `low` to `high` to cut the text at, by the first pattern that gives any."""
        text = self._text
        edges = [edge for edge in (0, len(text)) if low <= edge <= high]
        for pattern in patterns:
            ends = [found.end() for found in pattern.finditer(text, max(low, 0), high + 1) if found.end() <= high]
            for cut in sorted(edges + ends, reverse=last):
                # Finding the numbers takes far longer than all the rest, and none reaches past a row's last bar.
                if cut in edges or text.endswith("|\n", 0, cut) or cut not in self._uncut:
                    return cut
        return None

    @cached_property
    def _uncut(self) -> set[int]:
        return {offset for place, _ in self._places for offset in self._inside_numbers(place)}

    def _shown(self, start: int, end: int, headers: str) -> str:
        text = self._text
        opening = "" if start == 0 or _ends_sentence(text, start) else "… "
        closing = "" if end == len(text) or _ends_sentence(text, end) else " …"
        body = text[start:end].strip()
        return (f"{headers}\n" if headers not in body else "") + opening + body + closing

    def _inside_numbers(self, place: Span) -> set[int]:
        start = max(place[0] - _LONGEST_ROW - _MARGIN, 0)
        near = self._text[start : place[1] + _LONGEST_ROW + _MARGIN]
        return {start + offset for offset in inside_numbers(near)}


def inside_numbers(text: str) -> set[int]:
    """The offsets at which a cut would part a number from its digits, sign, scale, unit or bound."""
    spans = [(found.start, found.end) for found in extract(text)] + [found.span() for found in _FIGURE.finditer(text)]
    return {offset for start, end in spans for offset in range(start + 1, end)}


def cut_before(text: str, limit: int) -> int:
    """The last offset up to `limit` that is in no number and, if one is near, between words. 0 if there is none."""
    if limit >= len(text):
        return len(text)
    start = max(limit - _MARGIN, 0)
    origin = max(start - _MARGIN, 0)
    uncut = inside_numbers(text[origin : limit + _MARGIN])
    cuts = [offset for offset in range(start + 1, limit + 1) if offset - origin not in uncut]
    return max(cuts, key=lambda offset: (text[offset - 1].isspace(), offset), default=0)


def sentences(text: str, start: int, end: int) -> list[Span]:
    """The sentences and lines between two offsets."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text, start, end)]
    return list(zip([start, *ends], [*ends, end], strict=True))


def _ends_sentence(text: str, offset: int) -> bool:
    return any(found.end() == offset for found in _SENTENCE_END.finditer(text, max(offset - 5, 0), offset + 1))
