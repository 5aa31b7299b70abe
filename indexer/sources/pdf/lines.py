"""A page's words as lines of phrases. Distances are in ems, the size of the type."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from numseek.indexer.sources.grids import CLOSING_SIGN, CURRENCY_SIGN, NUMBER_START
from numseek.indexer.sources.pdf.content import Word
from numseek.indexer.sources.scripts import Run, join_runs, subscript, superscript

LIST_MARK = re.compile(
    r"[•◦▪■□●○‣·∙*†‡➢►✓–\ue000-\uf8ff-]{1,3}|o|\(?(?:\d{1,2}|[a-zA-Z*]|[ivx]{2,4})[.)]|[⁽⁾⁰¹²³⁴-⁹ᵃ-ᶻ]+|\d(?:\.\d\d?)+\."
)
YEAR = re.compile(r"(?<![\d,.$€£])(?:19|20)\d\d(?![\d%]|[,.]\d)")
_AMOUNT = re.compile(
    r"""[(<>≤≥~±+−–-]{0,2} \s? (?:[A-Z]{0,2}[$€£¥₹₩])? \s? [(+−–-]? \s? (?!000)\.?\d[\d,.]*+(?:\s\d{3}[\d,.]*+)*+
        \s? (?![A-Z][a-z]{2}|years?|days?)[^\s\d]{0,6} (?:\s?[%)]|\s?\(\w\))?
      | [$€£]? \s? [—–-]{1,3} \s? %?""",
    re.VERBOSE,
)
_RANGE_MARK = re.compile(r"(?<=[\d%]) ?(?:[–~×x:/±-]|to|\.\.\.?) ?(?=[$€£+−-]?\d)")
_NUMBERED = re.compile(r"[A-Z][a-zA-Z]+ \d{1,2}[A-Z]?\.|\d{1,2}(?:\.\d{1,2})*")
_FIGURE = re.compile(r"[($€£¥+−–-]*\d(?:[\d,.]*\d)?[)%]*|[—–$€£¥]")
_NOTE_MARK = re.compile(r"\(\d\d?\)")
_LEADER = re.compile(r"\.{4,}|…{2,}|_{4,}")
_WIDEST_SPACE = 0.85
_NARROWEST_GUTTER = 0.42


@dataclass(slots=True)
class Phrase:
    """Words with no more than a space between them: a line of prose, or of a table's cell."""

    words: list[Word]
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        if any(word.stroke for word in self.words):
            parts = groupby(self.words, lambda word: word.stroke is not None)
            runs = [Run(_spaced(list(words)), is_struck=is_struck) for is_struck, words in parts]
            self.text = join_runs(runs)
        else:
            self.text = _spaced(self.words)
        self.left, self.right = self.words[0].left, max(word.right for word in self.words)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True)
class Line:
    """The phrases on one baseline, from left to right. A ruled table stands in the flow as a line with a `grid`."""

    phrases: list[Phrase]
    grid: list[list[str]] | None = None
    baseline: float = field(init=False)
    size: float = field(init=False)
    bold: bool = field(init=False)
    italic: bool = field(init=False)

    def __post_init__(self) -> None:
        words = self.words
        longest = max(words, key=lambda word: word.right - word.left)
        lettered = [word for word in words if word.text[0].isalnum()] or words
        self.baseline, self.size = longest.baseline, longest.size
        self.bold, self.italic = all(word.bold for word in lettered), all(word.italic for word in lettered)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return self.phrases[-1].right

    @property
    def text(self) -> str:
        """The line as prose. A bar keeps apart the phrases that are not a label and its value."""
        return "".join(
            phrase.text + ("" if phrase is self.phrases[-1] else " " if phrase.text.endswith(":") else " | ")
            for phrase in self.phrases
        )

    def follows_in_cell(self, phrase: Phrase, above: "Line") -> Phrase | None:
        """The phrase here that was written right after one above, which no program does but within a cell."""
        orders = [word.order + 1 for word in phrase.words[-2:]]
        below = next((each for each in self.phrases if each.words[0].order in orders), None)
        if below is None or (below is self.phrases[0] and phrase is above.phrases[-1]):
            return None
        return below if below.left < phrase.right and phrase.left < below.right else None

    def drop_to(self, below: "Line") -> float:
        """How far down another line is."""
        return (below.baseline - self.baseline) / max(self.size, below.size)


def is_amount(text: str) -> bool:
    """Whether a cell holds a value and little else. A bare year is taken for a header."""
    if len(text) > 40 or text.endswith(","):
        return False
    return all(_AMOUNT.fullmatch(part) and not YEAR.match(part) for part in _RANGE_MARK.split(text))


def to_lines(words: Iterable[Word]) -> list[Line]:
    """Lines from the top down."""
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        first = rows[-1][0] if rows else word
        if (
            not rows
            or word.baseline - first.baseline > (0.3 if 0.9 < word.size / first.size < 1.1 else 0.1) * word.size
        ):
            rows.append([])
        rows[-1].append(word)
    runs = [_runs(row) for row in rows]
    _attach_scripts(runs)
    return [Line(phrases) for row in runs if (phrases := _phrases(row))]


def _gap(before: Word, word: Word) -> float:
    return (word.left - before.right) / max(before.size, word.size)


def _spaced(words: list[Word]) -> str:
    return words[0].text + "".join(
        " " * (word.after_space or _gap(before, word) > 0.1) + word.text for before, word in pairwise(words)
    )


def _runs(row: list[Word]) -> list[list[Word]]:
    """The words that were written one after another. They stay together even where other text overlaps them."""
    runs: list[list[Word]] = []
    for word in sorted(row, key=lambda word: word.order):
        if not runs or not -0.3 < _gap(runs[-1][-1], word) < _NARROWEST_GUTTER:
            runs.append([])
        runs[-1].append(word)
    return sorted(runs, key=lambda run: run[0].left)


def _attach_scripts(rows: list[list[list[Word]]]) -> None:
    """Move each superscript and subscript to the line that it belongs to."""
    for at, row in enumerate(rows):
        for run in [run for run in row if len(run) < 5]:
            for other in rows[at + 1 : at + 4] + rows[max(at - 3, 0) : at]:
                if (host := _host(run, other)) is None:
                    continue
                text, before = Phrase(run).text, Phrase(host).text if host[0].left < run[0].left else ""
                anchor = host[-1 if before else 0]
                written = (superscript if run[0].baseline < anchor.baseline else subscript)(text, before)
                word = replace(anchor, text=written.strip(), left=run[0].left, right=run[-1].right, after_space=False)
                if before:
                    word.order = run[-1].order
                    word.left = anchor.right + 0.2 * anchor.size * written.startswith(" ")
                    word.right = max(word.left, word.right)
                host.insert(len(host) if before else 0, word)
                row.remove(run)
                break
            else:
                _raise_stray_mark(run, rows[max(at - 1, 0) : at + 2])


def _raise_stray_mark(run: list[Word], rows: list[list[list[Word]]]) -> None:
    """A small "(2)" that touches no word is still a footnote's mark, and no negative amount."""
    if len(run) == 1 and _NOTE_MARK.fullmatch(run[0].text):
        sizes = [other[0].size for row in rows for other in row[:20] if not _NOTE_MARK.fullmatch(other[0].text)]
        if run[0].size < 0.8 * min(sizes, default=0):
            run[0].text = superscript(run[0].text, "")


def _host(script: list[Word], row: list[list[Word]]) -> list[Word] | None:
    """The run in another row that a script follows, or else the one that it marks at the start."""
    first = script[0]
    if not row or abs(row[0][0].baseline - first.baseline) > 1.2 * first.size:
        return None
    after = bisect_left(row, first.left, key=lambda run: run[0].left)
    for at in after - 1, after:
        if 0 <= at < len(row):
            word = row[at][-1 if at < after else 0]
            gap = _gap(word, first) if at < after else _gap(script[-1], word)
            rise, scale = (word.baseline - first.baseline) / word.size, first.size / word.size
            reach = 1.2 if first.text[0] == "(" else 0.6
            if scale < 0.9 and -0.2 < gap < reach and (0.12 < rise < 0.75 or (-0.55 < rise < -0.08 and at < after)):
                return row[at]
            if scale < 1.02 and at < after and -0.2 < gap < 0.1 and 0.25 < rise < 0.6 and word.order < first.order:
                return row[at]
    return None


def _phrases(row: list[list[Word]]) -> list[Phrase]:
    words = _without_leaders([word for run in row for word in run])
    gaps = [_gap(before, word) for before, word in pairwise(words)]
    groups = [words[:1]] if words else []
    for at, word in enumerate(words[1:]):
        before, gap = words[at], gaps[at]
        follows = words[at + 2].text if at + 2 < len(words) else ""
        if CURRENCY_SIGN.fullmatch(before.text) and NUMBER_START.match(word.text) and gap < 12:
            groups[-1][-1] = replace(word, text=before.text + word.text, left=before.left, after_space=True)
        elif CLOSING_SIGN.fullmatch(word.text) and groups[-1][-1].text[-1] in "0123456789)—" and gap < 1:
            groups[-1][-1] = replace(groups[-1][-1], text=groups[-1][-1].text + word.text, right=word.right)
        elif CURRENCY_SIGN.fullmatch(word.text) and NUMBER_START.match(follows) and gaps[at + 1] > max(gap, 0.7):
            groups.append([word])
        elif _is_space(words, gaps, at):
            groups[-1].append(word)
        else:
            groups.append([word])
    if len(groups) == 2 and _is_numbered(*map(Phrase, groups)):
        groups = [groups[0] + groups[1]]
    return [Phrase(group) for group in groups]


def _is_numbered(mark: Phrase, rest: Phrase) -> bool:
    """Whether two phrases are a list's item or a heading, after its bullet or number."""
    is_heading = rest.words[0].bold and rest.text[0].isupper() and _NUMBERED.fullmatch(mark.text)
    return bool(is_heading or LIST_MARK.fullmatch(mark.text)) and not is_amount(rest.text)


def _is_space(words: list[Word], gaps: list[float], at: int) -> bool:
    """Whether the gap after a word is a space, as opposed to the room between two columns."""
    before, word, gap = words[at], words[at + 1], gaps[at]
    if word.text[0] in "$€£¥" and before.text[-1] in "0123456789)%—":  # A tight table leaves no room before a sign.
        near = words[max(at - 3, 0) : at + 5]
        if sum(not any(map(str.isalpha, each.text)) for each in near) > 2 and not before.stroke:
            return False
    if gap < _NARROWEST_GUTTER:
        return gap > -0.3
    # Justified and monospaced text has wide spaces, all alike.
    alike = [near for near in range(max(at - 3, 0), min(at + 4, len(gaps))) if abs(gaps[near] - gap) < 0.04]
    if gap < 2.5 and len(alike) > 2 and sum(words[near + 1].text[0].islower() for near in alike) > 1:
        return True
    if _FIGURE.fullmatch(before.text) and (
        _FIGURE.fullmatch(word.text) or (word.text.istitle() and len(word.text) > 3)
    ):
        return False
    return gap < _WIDEST_SPACE or (gap < 1.5 and before.text[-1] in ".?!" and word.text[0].isupper() and at > 4)


def _without_leaders(words: list[Word]) -> list[Word]:
    """The words without the dots that lead the eye from a label to its value."""
    kept = []
    for at, word in enumerate(words):
        if word.text == "." and sum(near.text == "." for near in words[max(at - 3, 0) : at + 4]) > 3:
            continue
        if leader := _LEADER.search(word.text):
            head, tail = word.text[: leader.start()], word.text[leader.end() :]
            width = min(0.5 * word.size, 0.8 * (word.right - word.left) / max(len(head + tail), 1))
            parts = replace(word, text=head, right=word.left + width * len(head)), replace(word, text=tail)
            parts[1].left = word.right - width * len(tail)
            kept += [part for part in parts if part.text]
        else:
            kept.append(word)
    return kept
