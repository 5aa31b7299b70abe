"""A page's lines of prose as paragraphs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from numseek.indexer.sources.pdf.lines import LIST_MARK, Line

_BREAK = "\xad"  # stands for a hyphen at the end of a line, until the whole text can tell what it is
_BROKEN_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]++){_BREAK}([^\W\d_]+)")
_LABEL = re.compile(r"[A-Z][\w ()/-]{0,30}: ")
_SENTENCE_ENDS = tuple(".:;!?")


@dataclass(slots=True)
class Block:
    """A paragraph, or a table with its `grid`, and the type that it is set in."""

    text: str
    baseline: float
    size: float
    bold: bool = False
    italic: bool = False
    grid: list[list[str]] = field(default_factory=list)


def to_paragraphs(lines: list[Line], margin: float) -> Iterator[Block]:
    """Lines that were wrapped before `margin` are joined, and other breaks are kept."""
    drops = Counter(round(above.drop_to(line), 1) for above, line in pairwise(lines) if line.text[0].islower())
    widest_drop = max([1.45, *(drop + 0.15 for drop, _ in drops.most_common(1) if drop < 2.5)])
    groups: list[list[Line]] = []
    for line in lines:
        above = groups[-1][-1] if groups else None
        if not (above and above.drop_to(line) < widest_drop and _is_set_alike(above, line)):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        first = group[0]
        right = max(0.8 * margin + 0.2 * first.left, *(line.right for line in group))
        wrapped = [[first.text]]
        for above, line in pairwise(group):
            if not _runs_on(above, line, right):
                wrapped.append([])
            wrapped[-1].append(line.text)
        bold, italic = all(line.bold for line in group), all(line.italic for line in group)
        yield Block("\n".join(map(join_wrapped, wrapped)), first.baseline, first.size, bold, italic)


def join_wrapped(lines: Iterable[str]) -> str:
    """Lines as one. `mend_broken_words` settles the hyphens at their ends."""
    parts: list[str] = []
    for line in lines:
        if parts and parts[-1][-1:] == "-" and parts[-1][-2:-1].isalnum():
            if parts[-1][-2].isalpha() and line[:1].islower():
                parts[-1] = parts[-1][:-1] + _BREAK
        elif parts:
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def mend_broken_words(text: str) -> str:
    """Drop the hyphens that only broke a word, going by how the text spells it elsewhere, or else by its habit."""
    if broken := _BROKEN_WORD.findall(text.lower()):
        known = set(re.findall(rf"[\w{_BREAK}-]+", text.lower()))
        hyphenates = sum(head + tail in known for head, tail in broken) > len(broken) / 5

        def mended(word: re.Match[str]) -> str:
            head, tail = word[1].lower(), word[2].lower()
            is_compound = f"{head}-{tail}" in known or not (hyphenates or head + tail in known)
            return word[1] + "-" * is_compound + word[2]

        text = _BROKEN_WORD.sub(mended, text)
    return text.replace(_BREAK, "-")


def _is_set_alike(above: Line, line: Line) -> bool:
    same_style = (above.bold, above.italic) == (line.bold, line.italic)
    return abs(above.size - line.size) < 0.08 * line.size and (same_style or line.text[0].islower())


def _runs_on(above: Line, line: Line, right: float) -> bool:
    """Whether a line continues the one above, which then had no room for its first word."""
    word = line.phrases[0].words[0]
    if len(above.phrases) > 1 or len(line.phrases) > 1 or _LABEL.match(line.text):
        return False
    if LIST_MARK.fullmatch(word.text) and (
        not word.text[-1].endswith((".", ")")) or above.text.endswith(_SENTENCE_ENDS)
    ):
        return False
    count = len(above.phrases[0].words)
    if line.text[0].islower() and count > 3 and not above.text.endswith(_SENTENCE_ENDS):
        return True
    return count > (5 if line.text[0].isupper() else 3) and above.right + word.right - word.left + 2 * line.size > right
