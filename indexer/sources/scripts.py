"""Raised, lowered and struck-out text, and the Symbol font, as plain characters."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

_RAISED = str.maketrans("0123456789+-−–()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT_OR_MARKS = re.compile(r"(?:[-+−–]?\d{1,4}[-+−]?|[-+−]|\((?:\d{1,3}|[a-z])\)|[, ])++")
_ORDINAL = re.compile("st|nd|rd|th|er|re|e", re.IGNORECASE)
_WHOLE = re.compile(r"(?<![\d.,])\d{1,3}(?:[,.]?\d{3})*(?P<point>[.,]?)$")
_PRICE = re.compile(r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF))\s*" + _WHOLE.pattern)
_RAISED_CENTS = re.compile(r"(?<=\d)(?:([⁰¹²³⁴-⁹]{2})(?= ?[€£$](?! ?\d))|( ?€)([⁰¹²³⁴-⁹]{2}))")
# The words of a line that is not a table's, after any mark of a heading.
_STRIKABLE = re.compile(r"^(?![^\S\n]*\|)([^\S\n]*+(?:#{1,6} )?)(\S(?:.*\S)?)", re.MULTILINE)
# Word and many PDFs store the Symbol font's characters in a private range, under their codes in that font.
SYMBOL_FONT = {
    0xF000 + code: character
    for code, character in zip(b"abdDlmpqsW+-<=>\xa3\xb0\xb1\xb3\xb4\xb7\xbb", "αβδΔλµπθσΩ+−<=>≤°±≥×•≈", strict=True)
}


def superscript(text: str, before: str) -> str:
    """Raised text, written so that it can't be taken for more digits of what stands before it."""
    mark, before = text.strip(), before[-40:]
    after = " " if text[-1:].isspace() else ""
    if cents := as_cents(mark, before):
        return cents + after
    if not any(map(str.isalnum, mark)) and mark not in ("+", "-", "−"):
        return text
    if before[-1:].isdigit() and _ORDINAL.fullmatch(mark):
        return mark + after
    if mark == "o" and before.rstrip()[-1:].isdigit():
        return "°" + after
    if len(mark) == 1 and mark.isascii() and mark.islower():
        mark = f"({mark})"
    if _EXPONENT_OR_MARKS.fullmatch(mark):
        return mark.translate(_RAISED) + after
    return f" {mark} "


def struck(text: str) -> str:
    """Struck-out text as Markdown writes it, line by line. A table's cells are to be struck before it is written."""
    return _STRIKABLE.sub(lambda line: f"{line[1]}~~{line[2].replace('~~', '')}~~", text)


def subscript(text: str, before: str) -> str:
    """Lowered text. It is part of its word, as in CO2, but never of a number."""
    return text.translate(_LOWERED) if before[-1:].isdigit() else text


def as_cents(text: str, before: str, is_marked: bool = False) -> str | None:
    """What to write for two digits that are set apart after a whole price, as shops do. None if they aren't cents.

    Digits that the source marks as cents need no currency sign before them.
    """
    if re.fullmatch(r"[.,]\d\d", text) and before[-1:].isdigit():
        return text
    if len(text) == 2 and text.isdecimal() and (price := (_WHOLE if is_marked else _PRICE).search(before[-40:])):
        return text if price["point"] else ("," if "." in price[0] else ".") + text
    return None


def with_cents_lowered(text: str) -> str:
    """A text in which 34⁹⁵ € and 34€⁹⁵, whose sign comes too late for `superscript`, are 34.95 €."""
    return _RAISED_CENTS.sub(lambda found: f".{normalize('NFKC', found[1] or found[3])}{found[2] or ''}", text)


class Run(NamedTuple):
    """Part of a paragraph. `shift` is positive for raised text and negative for lowered."""

    text: str
    shift: int = 0
    is_struck: bool = False
    is_bold: bool = False


def join_runs(runs: Iterable[Run]) -> str:
    """A paragraph. Struck-out text is set apart from the text that replaces it."""
    parts = [""]
    for is_struck, alike in groupby((run for run in runs if run.text), key=lambda run: run.is_struck):
        text = _shifted(alike)
        text = struck(text) if is_struck else text
        touches = parts[-1][-1:].strip() and text[:1].strip() and text[0] not in ".,;:)"
        parts.append(" " + text if touches else text)
    return "".join(parts)


def _shifted(runs: Iterable[Run]) -> str:
    parts: list[str] = []
    for shift, alike in groupby(runs, key=lambda run: run.shift):
        text, before = "".join(run.text for run in alike), "".join(parts[-3:])
        parts.append((superscript if shift > 0 else subscript)(text, before) if shift else text)
    return with_cents_lowered("".join(parts))
