"""Tables whose cells are boxed in by ruled lines."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from numseek.indexer.sources.grids import Placed, to_grid
from numseek.indexer.sources.pdf.content import Content, Word
from numseek.indexer.sources.pdf.lines import Line, Phrase, is_amount, to_lines
from numseek.indexer.sources.pdf.prose import join_wrapped
from numseek.indexer.sources.pdf.rules import Rule, rules_between

_SLACK = 3.0  # points by which lines may miss each other
_MOST_BOXES = 20_000
_MOST_VALUES_IN_A_BOX = 4  # more, and the rows are not ruled
_MOST_LINES_IN_A_BOX = 25  # more, and the rules frame the page

_Box = tuple[int, int, int, int]  # first and last row, first and last column


def take_ruled_tables(content: Content) -> tuple[list[Line], list[Word]]:
    """A line that stands for each ruled table, and the words that are in none."""
    tables, words = [], content.words
    frames = [
        (xs, ys, level, upright)
        for level, upright in _frames(content)
        for xs in [_places([*(rule.at for rule in upright), *_reach(level)])]
        for ys in [_places([*(rule.at for rule in level), *_reach(upright)])]
        if len(xs) > 2 and 2 <= len(ys) < _MOST_BOXES / len(xs)
    ]
    outside = [word for word in words if not any(_is_inside(word, xs, ys) for xs, ys, _, _ in frames)]
    loose = to_lines(replace(word) for word in outside) if frames else []
    for xs, ys, level, upright in frames:
        inside = [word for word in words if _is_inside(word, xs, ys)]
        grid = _read(inside, _boxes(xs, ys, level, upright), xs, ys) if inside else None
        if grid and not _runs_past(grid, xs, ys, loose):
            stand_in = replace(inside[0], left=xs[0], right=xs[-1], baseline=ys[0] + inside[0].size)
            tables.append(Line([Phrase([stand_in])], grid))
            taken = set(map(id, inside))
            words = [word for word in words if id(word) not in taken]
    return tables, words


def _is_inside(word: Word, xs: list[float], ys: list[float]) -> bool:
    return xs[0] - 1 < word.left < xs[-1] and ys[0] < _height(word) < ys[-1]


def _runs_past(grid: list[list[str]], xs: list[float], ys: list[float], lines: list[Line]) -> bool:
    """Whether the rules box in only part of a table, so that alignment has to find the whole."""
    lacks_header = any(map(is_amount, grid[0][1:]))
    lacks_labels = all(is_amount(row[0]) for row in grid[1:])
    beside = 0
    for line in lines:
        if ys[0] < line.baseline < ys[-1]:
            beside += line.left < xs[0] and len(line.phrases[0].words) < 8
        elif ys[0] - 1.2 * line.size < line.baseline < ys[-1] + 1.9 * line.size:
            cells = [phrase for phrase in line.phrases if xs[0] - line.size < phrase.middle < xs[-1]]
            is_row = len({bisect_right(xs, phrase.middle) for phrase in cells}) > 1
            if is_row and (any(is_amount(each.text) for each in cells[1:]) or (lacks_header and line.baseline < ys[0])):
                return True
    return lacks_labels and beside >= max(len(grid) - 1, 2)


def _height(word: Word) -> float:
    return word.baseline - 0.3 * word.size


def _frames(content: Content) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of level and upright rules that touch, the smallest first."""
    leaders = list(range(len(content.upright)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    touching = []
    for rule in content.level:
        first, after = (bisect_left(content.upright, (x,)) for x in (rule.start - _SLACK, rule.end + _SLACK))
        met = [
            at
            for at in range(first, after)
            if content.upright[at].start - _SLACK < rule.at < content.upright[at].end + _SLACK
        ]
        for at in met:
            leaders[leader(at)] = leader(met[0])
        touching += [(rule, at) for at in met[:1]]
    frames: dict[int, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for rule, at in touching:
        frames[leader(at)][0].append(rule)
    for at, rule in enumerate(content.upright):
        frames[leader(at)][1].append(rule)
    return sorted((frame for frame in frames.values() if frame[0]), key=lambda frame: frame[0][-1].at - frame[0][0].at)


def _reach(rules: list[Rule]) -> tuple[float, float]:
    return min(rule.start for rule in rules), max(rule.end for rule in rules)


def _places(values: Iterable[float]) -> list[float]:
    places: list[float] = []
    for value in sorted(values):
        if not places or value - places[-1] > _SLACK:
            places.append(value)
    return places


def _boxes(xs: list[float], ys: list[float], level: list[Rule], upright: list[Rule]) -> dict[tuple[int, int], _Box]:
    """For each row and column, the cell that covers it."""

    def is_ruled(rules: list[Rule], at: float, start: float, end: float) -> bool:
        return any(rule.start < (start + end) / 2 < rule.end for rule in rules_between(rules, at - 1, at + _SLACK + 1))

    boxes: dict[tuple[int, int], _Box] = {}
    rows, columns = len(ys) - 1, len(xs) - 1
    for row in range(rows):
        for column in (column for column in range(columns) if (row, column) not in boxes):
            bottom, last = row, column
            while (
                last + 1 < columns
                and (row, last + 1) not in boxes
                and not is_ruled(upright, xs[last + 1], ys[row], ys[row + 1])
            ):
                last += 1
            while bottom + 1 < rows and not is_ruled(level, ys[bottom + 1], xs[column], xs[last + 1]):
                bottom += 1
            covered = ((down, across) for down in range(row, bottom + 1) for across in range(column, last + 1))
            boxes |= dict.fromkeys(covered, (row, bottom, column, last))
    return boxes


def _read(
    words: list[Word], boxes: dict[tuple[int, int], _Box], xs: list[float], ys: list[float]
) -> list[list[str]] | None:
    """The table's texts, or None if the rules alone don't give its cells."""
    held: dict[_Box, list[Word]] = defaultdict(list)
    columns = (bisect_right(xs, min(word.left + 0.3 * word.size, (word.left + word.right) / 2)) - 1 for word in words)
    under = [
        boxes[bisect_right(ys, _height(word)) - 1, min(max(column, 0), len(xs) - 2)]
        for word, column in zip(words, columns, strict=True)
    ]
    counts, before, box = Counter(under), None, boxes[0, 0]
    for word, own in zip(words, under, strict=True):
        # Text that is too long for its cell runs on over the rule, but a number that has a box to itself is its value.
        runs_on = before and before.baseline == word.baseline and 0 <= word.left - before.right < 0.35 * word.size
        if not runs_on or (counts[own] == 1 and is_amount(word.text)):
            box = own
        held[box].append(word)
        before = word
    cells = {box: lines for box in sorted(held, key=lambda box: box[2]) if (lines := to_lines(held[box]))}
    if any(
        len(lines) > _MOST_LINES_IN_A_BOX or len(_values(lines)) > _MOST_VALUES_IN_A_BOX for lines in cells.values()
    ):
        return None
    gutters = _unruled_gutters(cells)
    edges = sorted(xs + gutters)
    by_row: dict[int, list[tuple[_Box, list[Line]]]] = defaultdict(list)
    for box, lines in cells.items():
        for row in range(box[0], box[1] + 1):
            by_row[row].append((box, lines))
    grid = to_grid(
        [
            [cell for box, lines in part for cell in _placed(lines, xs[box[2]], xs[box[3] + 1], edges, box[2] < box[3])]
            for row in sorted(by_row)
            for part in _unruled_rows(by_row[row])
        ]
    )
    is_chart = len(cells) < len(set(boxes.values())) / 5
    return grid if any(len(row) > 1 for row in grid) and not is_chart else None


def _values(lines: list[Line]) -> list[Line]:
    return [line for line in lines if all(is_amount(phrase.text) for phrase in line.phrases)]


def _unruled_gutters(cells: dict[_Box, list[Line]]) -> list[float]:
    """Where a box holds several columns, as datasheets set MIN, TYP and MAX."""
    by_column: dict[int, list[Line]] = defaultdict(list)
    for (_, _, first, last), lines in cells.items():
        if first == last:
            by_column[first] += lines
    gutters = []
    for lines in by_column.values():
        if len(_values(lines)) < len(lines) / 3 or all(len(line.phrases) == 1 for line in lines):
            continue
        words = sorted((word for line in lines for word in line.words), key=lambda word: word.left)
        reached = accumulate((word.right for word in words), max)
        gutters += [
            (right + word.left) / 2
            for right, word in zip(reached, words[1:], strict=False)
            if word.left - right > 0.4 * word.size
        ]
    return gutters


def _unruled_rows(row: list[tuple[_Box, list[Line]]]) -> Iterator[list[tuple[_Box, list[Line]]]]:
    """A ruled row, or one for each line where its boxes list several values. A lone label serves them all."""
    values = max((_values(lines) for box, lines in row if box[0] == box[1]), key=len, default=[])
    if len(values) < 2:
        yield row
        return

    def nearest(line: Line) -> Line:
        return min(values, key=lambda value: abs(value.baseline - line.baseline))

    for value in values:
        parts = [
            (box, [line for line in lines if nearest(line) is value] if is_listed else lines)
            for box, lines in row
            for is_listed in [box[0] == box[1] and (len(lines) >= len(values) or bool(_values(lines)))]
        ]
        yield [part for part in parts if part[1]]


def _placed(lines: list[Line], left: float, right: float, edges: list[float], spans: bool) -> list[Placed]:
    """A box's text, by the columns that it lies in."""
    first, last = bisect_left(edges, left), bisect_left(edges, right) - 1
    if spans and all(len(line.phrases) == 1 for line in lines):
        return [Placed(join_wrapped(line.text for line in lines), first, last)]
    texts: dict[int, list[str]] = defaultdict(list)
    for line in lines:
        for column, words in groupby(
            line.words, lambda word: min(max(bisect_right(edges, word.left) - 1, first), last)
        ):
            texts[column].append(Phrase(list(words)).text)
    return [Placed(join_wrapped(texts[column]), column, column) for column in sorted(texts)]
