"""Chooses what a card shows of a text: the sentences or rows of the numbers that matter, or else of the topic."""

import re
from collections.abc import Collection, Iterator

from numseek.engine.search.excerpts import cut_before, sentences
from numseek.indexer.passages import Span
from numseek.indexer.terms import terms
from numseek.server.layout import Layout, extent

_OPENING = 320  # characters that are shown where no number is, or of a text's first passage
_LONGEST_LEAD = 320  # of a sentence before its number
_CONTEXT = 90  # on each side of a number, where its sentence is too long
_ROWS_AROUND = 2
_WORD = re.compile(r"[^\W\d_]{4}")


def excerpt(layout: Layout, opening: int | None, marked: Collection[Span], skipped: int = 0) -> list[Span]:
    """The stretches from `opening` and around each mark. The first `skipped` characters are shown elsewhere."""
    text = layout.text
    windows = [window for span in marked if span[0] >= skipped for window in _around(layout, span)]
    if opening is not None:
        opening = max(opening, skipped)
        windows += (opening, _ending(text, opening + _OPENING - _CONTEXT)), *_caption(layout, opening)
    stretches: list[Span] = []
    for start, stop in sorted(windows):
        start = max(start, skipped)
        if stretches and start <= stretches[-1][1] + _CONTEXT // 2:
            stretches[-1] = stretches[-1][0], max(stop, stretches[-1][1])
        else:
            stretches.append((start, stop))
    return stretches


def topical_place(layout: Layout, passage: Span, topic: str) -> int:
    """Where the passage's sentence or row with most of the topic's words starts."""
    text, wanted = layout.text, set(terms(topic))
    spans = [span for span in sentences(text, *passage) if text[span[0] : span[1]].strip()] or [passage]
    return max(spans, key=lambda span: len(wanted.intersection(terms(text[span[0] : span[1]]))))[0]


def _around(layout: Layout, span: Span) -> Iterator[Span]:
    text, (start, stop) = layout.text, span
    if table := layout.table_at(start):
        rows = [extent(row) for row in table.grid]
        at = max(sum(first <= start for first, _ in rows) - 1, 0)
        yield from (span, *rows[max(at - _ROWS_AROUND, 0) : at + _ROWS_AROUND + 1], *_caption(layout, start))
        return
    before = [first for first, _ in sentences(text, max(start - 4 * _LONGEST_LEAD, 0), start + 1) if first <= start]
    first = before[-1]
    if not _WORD.search(text, first, sentences(text, start, stop + _CONTEXT)[0][1]):  # the line above names the value
        first = next((earlier for earlier in reversed(before) if _WORD.search(text, earlier, start)), first)
    if start - first > _LONGEST_LEAD:
        if first == 0 or first > before[0]:
            yield first, cut_before(text, first + _CONTEXT)
        first = cut_before(text, start - _CONTEXT) or start
    yield first, _ending(text, stop)


def _caption(layout: Layout, offset: int) -> list[Span]:
    table = layout.table_at(offset)
    return [(table.top, table.start)] if table else []


def _ending(text: str, least: int) -> int:
    """The end of the sentence at a place if that is near, or else of a word."""
    if least + 2 * _CONTEXT >= len(text):
        return len(text)
    ends = sentences(text, least, least + 2 * _CONTEXT)
    return ends[0][1] if len(ends) > 1 else max(cut_before(text, least + _CONTEXT), least)
