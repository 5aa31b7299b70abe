"""The columns of a table that has no upright rules, and which of them each header stands over."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from math import inf

from numseek.indexer.sources.grids import Placed
from numseek.indexer.sources.pdf.lines import YEAR, Line, Phrase, is_amount
from numseek.indexer.sources.pdf.prose import join_wrapped
from numseek.indexer.sources.pdf.rules import Rule, rules_between

_STACKED_DROP = 1.45  # ems from one line of a header to its next
_BESIDE_DROP = 0.8  # less, and a line stands beside the next, centred on a taller header

_Span = tuple[int, int]  # first and last column
_Beneath = list[tuple[Phrase, _Span | None]]  # headers, each with its columns if a line above may be part of it


@dataclass(slots=True, order=True)
class Column:
    """From where to where a column's texts reach."""

    left: float
    right: float

    def distance(self, phrase: Phrase) -> float:
        """The room between this and a phrase, which is negative if they overlap."""
        return max(self.left, phrase.left) - min(self.right, phrase.right)


def overlapped(columns: Sequence[Column], phrase: Phrase) -> list[int]:
    """The columns that a phrase reaches into."""
    return [at for at, column in enumerate(columns) if column.distance(phrase) < 0]


def find_columns(body: Sequence[Line], header: Sequence[Line] = ()) -> list[Column]:
    """The fullest lines set the columns, and the others widen them. A header may name one that has no values."""
    columns: list[Column] = []
    for line in sorted(body, key=lambda line: -len(line.phrases)):
        for phrase in line.phrases:
            met = overlapped(columns, phrase)
            if not met:
                insort(columns, Column(phrase.left, phrase.right))
            elif len(met) == 1:
                column = columns[met[0]]
                column.left, column.right = min(column.left, phrase.left), max(column.right, phrase.right)
    columns = _without_indents(columns, [*body, *header])
    fullest = max(reversed(header), key=lambda line: len(line.phrases), default=None)
    if fullest:
        named = {at for phrase in fullest.phrases for at in overlapped(columns, phrase)}
        strays = [phrase for phrase in fullest.phrases if not overlapped(columns, phrase)]
        if len(strays) > len(set(range(1, len(columns))) - named):
            columns = sorted(columns + [Column(phrase.left, phrase.right) for phrase in strays])
    return columns


def _without_indents(columns: list[Column], lines: Sequence[Line]) -> list[Column]:
    """Neighbours that no line fills both of are one column, if they hold labels or stand close."""
    kept = columns[:1]
    for column in columns[1:]:
        held = [
            [[phrase for phrase in line.phrases if each.distance(phrase) < 0] for each in (kept[-1], column)]
            for line in lines
        ]
        are_labels = len(kept) == 1 and not any(is_amount(phrase.text) for _, right in held for phrase in right)
        is_shared = any(left and right and left != right for left, right in held)
        if not is_shared and (are_labels or column.left - kept[-1].right < 2 * lines[0].size):
            kept[-1] = Column(kept[-1].left, column.right)
        else:
            kept.append(column)
    return kept


def read_headers(
    lines: Sequence[Line], columns: list[Column], rules: Sequence[Rule], *, is_by_row: bool
) -> list[list[Placed]]:
    """The rows of headers. The lines of one header are joined, and it stands in the row of its last line.

    `is_by_row` says that the file has the table row by row, so that its order tells which lines share a cell.
    """
    lines = [_parted(line, columns, is_last=line is lines[-1]) for line in lines]
    rows: list[dict[_Span, str]] = []  # from the bottom up
    tops: dict[_Span, tuple[dict[_Span, str], Line]] = {}  # each span's latest row, and its top line
    highest: dict[_Span, Phrase] = {}
    lines, first_lines = _with_cells_joined(lines, rules) if is_by_row else (lines, {})
    for line, lower in reversed(list(zip_longest(lines, lines[1:]))):
        drops = {span: line.drop_to(top) for span, (_, top) in tops.items()}
        if lower and line.drop_to(lower) < _BESIDE_DROP:
            spans = _own_columns(line, columns)
        else:
            close = [
                (phrase, span if _may_go_on_above(phrase, first_lines.get(id(phrase))) else None)
                for span, phrase in highest.items()
                if drops[span] < _STACKED_DROP
            ]
            spans = _spans(line, columns, rules, _by_column(rows), close)
        row: dict[_Span, str] = {}
        for phrase, span in zip(line.phrases, spans, strict=True):
            stacks = drops.get(span, inf) < _STACKED_DROP and not _underline(
                phrase, line, tops[span][1].baseline, rules
            )
            holder = tops[span][0] if stacks else row
            texts = [phrase.text, holder.get(span, "")] if stacks else [holder.get(span, ""), phrase.text]
            holder[span] = join_wrapped(filter(None, texts))
            tops[span], highest[span] = (holder, first_lines.get(id(phrase), line)), phrase
        if row and rows and not any(a <= d and c <= b for a, b in row for c, d in rows[-1]):
            rows[-1] |= row
            tops |= {span: (rows[-1], tops[span][1]) for span in row}
        elif row:
            rows.append(row)
    return [[Placed(text, *span) for span, text in sorted(row.items())] for row in reversed(rows)]


def _may_go_on_above(phrase: Phrase, first_line: Line | None) -> bool:
    """A year is a header of its own. So is one that is known to wrap, unless the file's order leaves that open."""
    if first_line is None:
        return not YEAR.match(phrase.text)
    return first_line.phrases[0].right > phrase.left and not YEAR.search(phrase.text)


def _by_column(rows: list[dict[_Span, str]]) -> dict[int, str]:
    """Each column's highest header so far, apart from notes such as "(in millions)"."""
    named = ((span, text) for row in rows for span, text in row.items() if text[0] != "(")
    return {at: text for (first, last), text in named for at in range(first, last + 1)}


def _parted(line: Line, columns: list[Column], *, is_last: bool) -> Line:
    """A line whose headers stand so close that they made one phrase, with those parted again."""
    # The last line mostly has a header for each column.
    is_full = is_last and len(line.phrases) > max(2, 0.6 * len(columns))
    phrases: list[Phrase] = []
    for phrase in line.phrases:
        groups = [phrase.words[:1]]
        for before, word in pairwise(phrase.words):
            left, right = (overlapped(columns, Phrase(words)) for words in (groups[-1], phrase.words[-1:]))
            if left and right and left[-1] < right[-1]:
                is_past = (
                    is_full
                    and left[-1] > 0
                    and word.text[0].isupper()
                    and word.left > columns[left[-1]].right - 0.5 * word.size
                )
                if is_past or word.left - before.right > 0.42 * word.size or word.order > before.order + 1:
                    groups.append([])
            groups[-1].append(word)
        phrases += map(Phrase, groups)
    return Line(phrases)


def _with_cells_joined(lines: list[Line], rules: Sequence[Rule]) -> tuple[list[Line], dict[int, Line]]:
    """The lines, with each header that certainly wraps moved to its last. Also each such header's first, by `id`."""
    kept: list[Line] = []
    first_lines: dict[int, Line] = {}
    for at, line in enumerate(lines):
        near = [each for each in lines[at + 1 : at + 4] if line.drop_to(each) < _STACKED_DROP + 0.3]
        left = []
        for phrase in line.phrases:
            if below := next(filter(None, (each.follows_in_cell(phrase, line) for each in near)), None):
                first_lines[id(below)] = first_lines.get(id(phrase), line)
                below.text = join_wrapped([phrase.text, below.text])
                below.left, below.right = min(below.left, phrase.left), max(below.right, phrase.right)
            else:
                left.append(phrase)
        # A short header beside one that wraps stays beside it.
        for phrase in list(left) if len(left) < len(line.phrases) and len(near) == 1 else ():
            is_clear = all(other.right < phrase.left or phrase.right < other.left for other in near[0].phrases)
            if is_clear and not _underline(phrase, line, inf, rules):
                first_lines.setdefault(id(phrase), line)
                insort(near[0].phrases, phrase, key=lambda each: each.left)
                left.remove(phrase)
        kept += [Line(left)] if left else []
    return kept, first_lines


def _underline(phrase: Phrase, line: Line, limit: float, rules: Sequence[Rule]) -> Rule | None:
    near = rules_between(rules, line.baseline, min(limit, line.baseline + 1.1 * line.size))
    under = [rule for rule in near if rule.start < phrase.right and phrase.left < rule.end]
    return Rule(under[0].at, min(rule.start for rule in under), max(rule.end for rule in under)) if under else None


def _spans(
    line: Line, columns: list[Column], rules: Sequence[Rule], under: dict[int, str], close: _Beneath
) -> list[_Span]:
    """The columns of each phrase in a line, given each column's header further down and the phrases just below."""
    own = _own_columns(line, columns)
    shares = _equal_shares([span for span in own if span[0]], [under.get(at, "") for at in range(1, len(columns))])
    is_alone = sum(first > 0 for first, _ in own) == 1
    spans: list[_Span] = []
    for at, (phrase, (first, last)) in enumerate(zip(line.phrases, own, strict=True)):
        low = spans[-1][1] + 1 if spans else 1
        high = own[at + 1][0] - 1 if at + 1 < len(own) else len(columns) - 1
        if not low <= first <= last <= high:
            spans.append((first, last))
            continue
        spills = first < high and first + 1 not in under and phrase.right > columns[first].right + 2 * line.size
        is_narrow = first == last and columns[first].distance(phrase) < 0 and not spills
        guesses = (  # the surest first
            _underlined(phrase, line, columns, rules),
            None if is_alone and YEAR.search(phrase.text) else _continued(phrase, close),
            shares.get((first, last)),
            (low, high) if is_alone and phrase.text[0] == "(" else None,
            (first, last) if is_narrow and not YEAR.search(under.get(first, "")) else None,
        )
        span = next((span for span in guesses if span and low <= span[0] and span[1] <= high), None)
        spans.append(span or _centred(phrase, columns, range(low, first + 1), range(last, high + 1), line.size))
    return spans


def _underlined(phrase: Phrase, line: Line, columns: list[Column], rules: Sequence[Rule]) -> _Span | None:
    """The columns of values that the rule under a phrase runs over."""
    rule = _underline(phrase, line, inf, rules)
    covered = [
        at for at, each in enumerate(columns) if at and rule and rule.start < (each.left + each.right) / 2 < rule.end
    ]
    return (covered[0], covered[-1]) if covered else None


def _continued(phrase: Phrase, close: _Beneath) -> _Span | None:
    """The columns of the one header that a phrase stands on, and so begins."""
    beneath = [(other, span) for other, span in close if other.left < phrase.right and phrase.left < other.right]
    return beneath[0][1] if len(beneath) == 1 else None


def _equal_shares(spans: list[_Span], texts: list[str]) -> dict[_Span, _Span]:
    """Headers share the columns out equally if the `texts` under them are all years, or repeat under each."""
    width = len(texts) // max(len(spans), 1)
    if not spans or len(texts) % len(spans) or not width or not all(texts):
        return {}
    shares = {span: (1 + at * width, (at + 1) * width) for at, span in enumerate(spans)}
    fits = all(first <= span[0] and span[1] <= last for span, (first, last) in shares.items())
    repeats = len(spans) > 1 and texts[width:] == texts[:-width]
    return shares if fits and (repeats or all(map(YEAR.search, texts))) else {}


def _own_columns(line: Line, columns: list[Column]) -> list[_Span]:
    """The columns that each phrase reaches into, or else the nearest."""
    count = len(columns) - len(line.phrases)
    if count == 0 or (count == 1 and line.left > columns[0].right):
        return [(at, at) for at in range(count, len(columns))]
    spans = []
    for phrase in line.phrases:
        met = overlapped(columns, phrase) or [min(range(len(columns)), key=lambda at: columns[at].distance(phrase))]
        if len(met) > 1 and met[0] == 0 and phrase.left > columns[0].left + 4 * line.size:
            met = met[1:]
        spans.append((met[0], met[-1] if met[0] else 0))
    return spans


def _centred(phrase: Phrase, columns: list[Column], firsts: range, lasts: range, size: float) -> _Span:
    """The run of columns whose middle is nearest to a phrase's. Of those that are about as near, the widest."""

    def miss(span: _Span) -> float:
        return abs((columns[span[0]].left + columns[span[1]].right) / 2 - phrase.middle)

    spans = [(first, last) for first in firsts for last in lasts]
    least = min(map(miss, spans))
    return max((span for span in spans if miss(span) < least + size), key=lambda span: span[1] - span[0])
