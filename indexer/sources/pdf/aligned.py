"""Finding the tables that only alignment makes, and reading their rows."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from numseek.indexer.sources.grids import Placed, to_grid
from numseek.indexer.sources.pdf.content import Content, Word
from numseek.indexer.sources.pdf.headers import Column, find_columns, overlapped, read_headers
from numseek.indexer.sources.pdf.lines import YEAR, Line, Phrase, is_amount
from numseek.indexer.sources.pdf.prose import join_wrapped
from numseek.indexer.sources.pdf.rules import rules_between

_WIDEST_DROP = 4.2  # ems from one line of a table to the next
_WRAPPED_DROP = 1.45  # ems from one line of a cell to the next
_MOST_LINES_BETWEEN_ROWS = 12
_MOST_HEADER_LINES = 16
_ROWS_COMPARED = 10
_MOST_WORDS_IN_A_CELL = 13

_Cells = dict[int, Phrase]  # by column


def find_tables(lines: list[Line], content: Content) -> Iterator[tuple[int, int, list[list[str]]]]:
    """Each table's first line, the line after its last, and its texts."""
    start = taken = 0
    lines = [_with_values_freed(lines, at) for at in range(len(lines))]
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    indent = left + (right - left) / 5  # Prose starts before this.
    while start < len(lines):
        if lines[start].grid:
            yield start, start + 1, lines[start].grid or []
            taken = start + 1
        elif len(lines[start].phrases) > 1 and not _is_title(lines[start : start + 8], not start):
            end = _end(lines, start, indent)
            rows = [line for line in lines[start:end] if len(line.phrases) > 1]
            if len(rows) > 1 or _has_values(rows[0]) or len(rows[0].phrases) > 2:
                columns = find_columns([line for line in rows if _has_values(line)] or rows)
                while start > taken and len(columns) > 1 and _heads(lines[start - 1], lines[start], columns, content):
                    start -= 1
                while end < len(lines) and _trails(lines[end - 1], lines[end], rows, columns):
                    end += 1
                yield start, end, _read(lines[start:end], content)
                taken = end
        start = max(start + 1, taken)


def _with_values_freed(lines: list[Line], at: int) -> Line:
    """A line in which a long cell reaches the value beside it, with the two parted where other rows have a column."""
    line = lines[at]
    near = [each for each in lines[max(at - 2, 0) : at + 3] if each is not line and abs(each.drop_to(line)) < 4.5]
    if line.grid or line.text[0].islower() or not any(map(_has_values, near)):
        return line

    def is_cell(word: Word) -> bool:
        aligned = [
            cell
            for each in near
            for cell in each.phrases[1:]
            if min(abs(cell.left - word.left), abs(cell.right - word.right)) < 0.06 * word.size
        ]
        return len(aligned) > 1 and is_amount(word.text) and any(is_amount(cell.text) for cell in aligned)

    phrases = []
    for phrase in line.phrases:
        words = phrase.words
        is_long = 1 < len(words) < _MOST_WORDS_IN_A_CELL and not is_amount(phrase.text)
        phrases += [Phrase(words[:-1]), Phrase(words[-1:])] if is_long and is_cell(words[-1]) else [phrase]
    return Line(phrases) if len(phrases) > len(line.phrases) else line


def _has_values(line: Line) -> bool:
    return any(is_amount(phrase.text) for phrase in line.phrases[1:])


def _is_title(lines: list[Line], is_first: bool) -> bool:
    """Whether a line in two parts, such as a title or a running head, stands above a table with its own headers."""
    line, *below = lines
    header = next((each for each in below if len(each.phrases) > 1), None)
    if len(line.phrases) > 2 or header is None or _has_values(header):
        return False
    is_lone = len(below[0].phrases) == 1
    if is_first and line.left < min(each.left for each in below) + line.size and not _has_values(line):
        is_wide = line.phrases[1].left - line.phrases[0].right > 15 * line.size
        if is_wide and line.drop_to(below[0]) > 1.8 and (is_lone or len(header.phrases) > 2):
            return True
    is_wordy = all(len(phrase.words) > 2 for phrase in line.phrases)
    return is_wordy and is_lone and below[0].left < line.phrases[0].right and header.left > line.left + 4 * line.size


def _end(lines: list[Line], start: int, indent: float) -> int:
    """The line after the last one with several cells, in the table that starts here."""
    rows, valued, last = [lines[start]], list(filter(_has_values, [lines[start]])), start
    for at in range(start + 1, len(lines)):
        line = lines[at]
        drop = lines[at - 1].drop_to(line)
        if line.grid or drop > _WIDEST_DROP or at - last > _MOST_LINES_BETWEEN_ROWS:
            break
        if len(line.phrases) == 1:
            if _interrupts(line, drop, (valued or rows)[-_ROWS_COMPARED:], indent):
                break
            continue
        if _is_set_off(lines, last, at) and _starts_another(line, (valued or rows)[-_ROWS_COMPARED:]):
            break
        rows.append(line)
        valued += filter(_has_values, [line])
        last = at
    return last + 1


def _interrupts(line: Line, drop: float, rows: list[Line], indent: float) -> bool:
    """Whether a lone phrase below some rows is prose or a heading, as opposed to a section's name or part of a cell."""
    has_values, is_lead_in = _has_values(rows[-1]), line.text.endswith(":")
    is_label = (
        not has_values and drop < 2.5 and line.right < max(rows, key=lambda row: len(row.phrases)).phrases[1].left
    )
    if line.size > (1.12 if has_values else 2 if is_label else 1.4) * max(row.size for row in rows):
        return True
    if line.text.endswith((":", ".")) and len(line.phrases[0].words) > 8 and drop > (2.5 if is_lead_in else 2):
        return True
    if line.left > min(indent, rows[-1].phrases[1].left - line.size):
        return False
    if has_values and is_lead_in:
        return line.right > max(row.phrases[-1].left for row in rows)
    return line.right > min(row.phrases[1].right for row in rows)


def _is_set_off(lines: list[Line], last: int, at: int) -> bool:
    usual = min(lines[last - 1].drop_to(lines[last]), 2) if last else 1.5
    return max(upper.drop_to(lower) for upper, lower in pairwise(lines[last : at + 1])) > max(1.9, 1.25 * usual)


def _starts_another(line: Line, rows: list[Line]) -> bool:
    """Whether a line with several cells is a new header below some rows, or has other columns than they."""
    if _has_values(rows[-1]) and not _has_values(line):
        is_unlabelled = line.left > min(row.phrases[0].right for row in rows) + 4 * line.size
        is_restyled = line.bold or abs(line.size - rows[-1].size) > 0.15 * line.size
        if is_unlabelled or is_restyled or any(YEAR.search(phrase.text) for phrase in line.phrases[1:]):
            return True
    if not _has_values(rows[-1]) and sum(abs(row.left - line.left) < 3 * line.size for row in rows) < 3:
        return False  # Those are its headers.
    values = [Column(phrase.left, phrase.right) for row in rows for phrase in row.phrases[1:]]
    strays = [phrase for phrase in line.phrases[1:] if not overlapped(values, phrase)]
    labels_end = max((row.phrases[0].right for row in rows if row.left < line.phrases[0].right), default=0)
    return len(strays) > len(line.phrases) / 2 or (
        line.phrases[1].left < labels_end and line.phrases[0].right < labels_end
    )


def _heads(line: Line, below: Line, columns: list[Column], content: Content) -> bool:
    """Whether a lone phrase above a table is a header of its values, or the start of its first cell."""
    if line.grid or len(line.phrases) > 1 or line.size > 1.15 * below.size:
        return False
    if line.drop_to(below) < 0.8:
        return True
    middle = line.phrases[0].middle
    rules = rules_between(content.level, line.baseline, min(below.baseline, line.baseline + line.size))
    is_centred = abs(middle - (columns[0].left + columns[-1].right) / 2) < line.size
    is_stacked = line.drop_to(below) < _WRAPPED_DROP and any(
        abs(middle - phrase.middle) < 0.2 * line.size for phrase in below.phrases
    )
    if is_centred and not is_stacked and not any(rule.start < middle < rule.end for rule in rules):
        return False  # a title
    values_left = columns[1].left - 3 * line.size
    if line.left <= columns[0].right or middle < values_left:
        return False
    return line.drop_to(below) < (_WIDEST_DROP if line.left > values_left else 2.6)


def _trails(above: Line, line: Line, rows: list[Line], columns: list[Column]) -> bool:
    """Whether a lone phrase below a table is the rest of a cell, or a total."""
    if line.grid or len(line.phrases) > 1 or len(overlapped(columns, line.phrases[0])) != 1:
        return False
    drop, is_label = above.drop_to(line), line.left < columns[0].right
    if is_amount(line.text) and not is_label:
        return drop < 2.2 and abs(line.right - columns[-1].right) < line.size
    is_padded = all(upper.drop_to(lower) > 1.12 * drop for upper, lower in pairwise(rows))
    return (
        drop < _WRAPPED_DROP and line.size > 0.95 * above.size and (not is_label or is_padded or line.text[0].islower())
    )


def _read(lines: list[Line], content: Content) -> list[list[str]]:
    count = _count_header_lines(lines)
    header, body = lines[:count], lines[count:]
    columns = find_columns(body, header)
    if len(columns) < 2:
        return [[line.text] for line in lines]
    rows = _rows(body, columns, content)
    orders = [(line.phrases[0].words[0].order, line.phrases[-1].words[0].order) for line in body if _has_values(line)]
    is_by_row = all(above[1] < below[0] for above, below in pairwise(orders[:2]))
    return to_grid([*read_headers(header, columns, content.level, is_by_row=is_by_row), *rows])


def _count_header_lines(lines: list[Line]) -> int:
    """Those above the first values, down to the last that has more than a label."""
    first = next((at for at, line in enumerate(lines[:_MOST_HEADER_LINES]) if _has_values(line)), 0)
    labels_end = min(line.phrases[0].right for line in lines[first:] if len(line.phrases) > 1)
    values_start = min(line.phrases[1].left for line in lines[first:] if len(line.phrases) > 1)
    count, is_labelled = 0, False
    for at, line in enumerate(lines[:first]):
        if line.left < labels_end and len(line.phrases) > 1:
            is_apart = not at or lines[at - 1].drop_to(line) > 0.8
            if is_labelled and is_apart and not line.bold and line.text[0].isupper() and not YEAR.search(line.text):
                break  # a row whose values are words
            is_labelled = True
        if line.phrases[-1].left >= labels_end and (len(line.phrases) > 1 or line.right > values_start):
            count = at + 1
    # The label of the first values may start above them, but a header's last line is never that close.
    return count if count == len(lines) or lines[count - 1].drop_to(lines[count]) > 0.8 or count < 2 else count - 1


def _rows(lines: list[Line], columns: list[Column], content: Content) -> list[list[Placed]]:
    """The lines as rows, with each wrapped cell joined."""
    cells = [_by_column(line, columns) for line in lines]
    valued = [{column for column, phrase in each.items() if column and is_amount(phrase.text)} for each in cells]
    drops = [above.drop_to(line) for above, line in pairwise(lines)]
    between_values = [drop for drop, (upper, lower) in zip(drops, pairwise(valued), strict=True) if upper & lower]
    row_drop = median(between_values) if between_values else sorted(drops or [0])[len(drops) * 4 // 5]
    # Where a rule or a change of shade parts all rows with values, lines that none parts are one row.
    parted = [_is_ruled_off(*pair, content) for pair, own in zip(pairwise(lines), valued, strict=False) if own]
    is_banded = len(parted) > 1 and all(parted)
    rows: list[list[_Cells]] = []
    taken: set[int] = set()
    for at, line in enumerate(lines):
        joins = False
        if at and not taken & valued[at]:
            is_open = not taken if any(valued) else all(len(each) == 1 for each in rows[-1])
            is_close = drops[at - 1] < min(max(0.88 * row_drop, 0.8), _WRAPPED_DROP)
            is_near = drops[at - 1] < min(1.1 * row_drop, _WRAPPED_DROP + 0.2)
            is_section = set(cells[at - 1]) == {0} and cells[at - 1][0].text.endswith(":") and drops[at - 1] > 0.8
            wraps = is_near and _wraps(rows[-1], is_open, cells[at], columns[0], is_banded)
            joins = (is_close or wraps) and not (is_section and not line.text[0].isdigit())
            if joins and not (is_open and line.text[0].islower()):
                joins = not _is_ruled_off(lines[at - 1], line, content)
        if not joins:
            rows.append([])
            taken = set()
        rows[-1].append(cells[at])
        taken |= valued[at]
    return [
        [
            Placed(join_wrapped(each[column].text for each in row if column in each), column, column)
            for column in sorted({column for each in row for column in each})
        ]
        for row in rows
    ]


def _by_column(line: Line, columns: list[Column]) -> _Cells:
    cells: _Cells = {}
    for phrase in line.phrases:
        nearest = min(range(len(columns)), key=lambda at: columns[at].distance(phrase))
        column = next(iter(overlapped(columns, phrase)), nearest)
        if column in cells and column + 1 < len(columns) and is_amount(phrase.text):
            column += 1
        cells[column] = Phrase(cells[column].words + phrase.words) if column in cells else phrase
    return cells


def _is_ruled_off(above: Line, line: Line, content: Content) -> bool:
    """Whether a rule or a change of shade runs under the whole of the upper line's first cell."""
    start, end = above.baseline, line.baseline - 0.5 * line.size
    rules = [*rules_between(content.level, start, end), *rules_between(content.edges, start, end)]
    return any(rule.start <= above.left + 1 and rule.end > above.phrases[0].right + above.size for rule in rules)


def _wraps(row: list[_Cells], is_open: bool, cells: _Cells, labels: Column, is_banded: bool) -> bool:
    """Whether a line's words continue a row, where spacing doesn't tell. An open row has no values yet."""
    if is_banded and is_open and 0 not in row[-1]:
        return True
    if 0 not in cells:
        return (is_banded and is_open) or not any(is_amount(phrase.text) for phrase in cells.values())
    label, above = cells[0], row[-1].get(0)
    if above is None or above.words[-1].bold != label.words[0].bold:
        return False
    if len(cells) > 1 and not (is_open and (is_banded or len(row[-1]) == 1 or label.text[0].islower())):
        return False
    if (
        label.text[0].islower()
        or above.text.endswith((",", ";", "-", "–", "&"))
        or above.text.count("(") > above.text.count(")")
    ):
        return True
    word = label.words[0]
    is_full = above.right + word.right - word.left + is_banded * word.size > labels.right
    return is_open and (is_banded or len(above.words) > 3) and is_full
