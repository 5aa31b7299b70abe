"""Finds what is struck out, and gives the text as it stands now and as it stood before."""

import re
from itertools import pairwise

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.rewrite import Rewrite

Span = tuple[int, int]

# Tildes in threes, or with a space inside them, are a fence or an ornament.
_MARK = deferred(
    r"""(?<![~\\])(?:~~(?![~\s])(?:[^~\n]|~(?!~)|\n(?![ \t\r]*\n))++(?<!\s)~~)++(?!~)
    | <(?P<slash>/?)(?:s|del|strike)(?:\s++[\w-]++=[^<>]{0,500}+)?\s*+>""",
    re.VERBOSE | re.IGNORECASE,
)
_MAY_BE_STRUCK = deferred(r"</(?:s|del|strike)\s*>", re.IGNORECASE)
_ENDS_IN_A_NUMBER = deferred(r"\d[*_]{0,3}(?:~~|(?:</\w{1,8}>){1,4})$")
_REPLACEMENT = deferred(r"(?: |&nbsp;){0,3}(?:<ins\b[^<>]{0,500}>[^<]{0,80}</ins>|[$£€]?\d(?:[\d.,]{0,30}\d)?)")


def struck_spans(source: str) -> list[Span]:
    """The outermost spans in `~~`, <s>, <del> or <strike>, with their marks."""
    if "~~" not in source and not ("</" in source and _MAY_BE_STRUCK.search(source)):
        return []
    spans: list[Span] = []
    opened: list[int] = []
    for mark in _MARK.finditer(source):
        if mark["slash"] == "":
            opened.append(mark.start())
        elif mark["slash"] is None or opened:
            start = opened.pop() if mark["slash"] else mark.start()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    return spans


def as_amended(source: str, spans: list[Span]) -> Rewrite:
    """The source without what is struck out, so that "Rent: ~~$900~~ $1,400" gives the new value the label."""
    rewrite = Rewrite(source)
    for start, end in spans:
        rewrite.replace(start, end, " " * (source[start - 1 : start].isalnum() and source[end : end + 1].isalnum()))
    return rewrite


def as_it_was(source: str, spans: list[Span]) -> Rewrite:
    """The source without the numbers that replace struck ones, so that "~~30~~ 60 days" gives the old one the unit."""
    rewrite = Rewrite(source)
    for (start, end), (limit, _) in pairwise([*spans, (len(source), 0)]):
        follows = _ENDS_IN_A_NUMBER.search(source, max(start, end - 50), end) and _REPLACEMENT.match(source, end, limit)
        if source[start] == "~":
            rewrite.replace(start, start + 2, "")
        last = follows.end() if follows else end
        rewrite.replace(end - 2 * (source[start] == "~"), last, " " * source[last : last + 1].isalnum())
    return rewrite
