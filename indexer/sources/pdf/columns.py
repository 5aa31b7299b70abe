"""The order in which to read a page that is set in columns."""

from collections import Counter
from collections.abc import Iterator
from math import inf

from numseek.indexer.sources.pdf.lines import Line, Phrase, is_amount

_FEWEST_LINES = 4
_WORDS_OF_PROSE = 4
_MOST_GUTTERS_TRIED = 8
_MOST_NESTING = 6


def in_reading_order(lines: list[Line], depth: int = 0) -> list[list[Line]]:
    """A page's lines as regions that are each read from the top down."""
    starts = Counter(round(phrase.left) for line in lines for phrase in line.phrases if not is_amount(phrase.text))
    margin = min(starts, default=0)
    gutters = [
        left - 1.5 for left, count in starts.most_common(_MOST_GUTTERS_TRIED) if count > 1 and left > margin + 60
    ]
    found = [
        (end - start, -gutter, start)
        for gutter in (gutters if depth < _MOST_NESTING else ())
        for as_written in (True, False)
        for start, end in _stretches(lines, gutter, as_written)
        if end - start >= _FEWEST_LINES and _are_columns(*_sides(lines[start:end], gutter), as_written)
    ]
    if not found:
        return [lines] if lines else []
    length, gutter, start = max(found)
    end = start + length
    if end < len(lines) and len(lines[end].phrases) > 1:  # A table follows, whose headers may leave the gutter clear.
        while end > start + _FEWEST_LINES and _may_head(lines[end - 1], lines[end], -gutter):
            end -= 1
    parts = lines[:start], *_sides(lines[start:end], -gutter), lines[end:]
    return [region for part in parts for region in in_reading_order(part, depth + 1)]


def _may_head(line: Line, below: Line, gutter: float) -> bool:
    is_short = all(len(phrase.words) <= _WORDS_OF_PROSE and phrase.text[-1] != "." for phrase in line.phrases)
    return is_short and line.left > gutter and line.drop_to(below) < 2.6


def _stretches(lines: list[Line], gutter: float, as_written: bool) -> Iterator[tuple[int, int]]:
    """The runs of lines that leave a gutter clear.

    Programs write a table row by row, but one column of text after the other. `as_written` asks for the latter.
    """
    start, first_on_right = 0, inf
    for at, line in enumerate(lines):
        if any(phrase.left < gutter < phrase.right for phrase in line.phrases):
            yield start, at
            start, first_on_right = at + 1, inf
            continue
        if as_written and line.left < gutter and line.phrases[0].words[0].order > first_on_right:
            yield start, at
            start, first_on_right = at, inf
        first_on_right = min([first_on_right, *(each.words[0].order for each in line.phrases if each.left >= gutter)])
    yield start, len(lines)


def _sides(lines: list[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    left: list[Line] = []
    right: list[Line] = []
    for line in lines:
        count = sum(phrase.left < gutter for phrase in line.phrases)
        for side, phrases in (left, line.phrases[:count]), (right, line.phrases[count:]):
            if phrases:
                side.append(Line(phrases, line.grid))
    return left, right


def _are_columns(left: list[Line], right: list[Line], as_written: bool) -> bool:
    if not left or not right or all(line.bold for line in left + right):  # Those are a table's headers.
        return False
    firsts = [[line.phrases[0] for line in side] for side in (left, right)]
    widths = [max(line.right for line in side) - min(line.left for line in side) for side in (left, right)]
    beside = [line for line in left if right[0].baseline - line.size <= line.baseline <= right[-1].baseline + line.size]
    if len(beside) < 2 or min(widths) < 0.3 * max(widths):
        return False
    if not as_written:
        return all(len(side) > _FEWEST_LINES and _share_running_on(side) > 0.5 for side in firsts) and all(
            len(line.phrases) == 1 for line in left + right
        )
    wordy = [sum(len(phrase.words) >= _WORDS_OF_PROSE for phrase in side) for side in firsts]
    mostly_values = sum(is_amount(phrase.text) for phrase in firsts[1]) > len(right) / 3
    return len(left) >= _FEWEST_LINES and max(wordy) >= _FEWEST_LINES and min(wordy) >= 2 and not mostly_values


def _share_running_on(phrases: list[Phrase]) -> float:
    """The share of lines that look like the middle of a paragraph."""
    return sum(len(phrase.words) >= _WORDS_OF_PROSE and phrase.text[0].islower() for phrase in phrases) / len(phrases)
