"""Raised and lowered text, and the Symbol font, as plain characters."""

import re

_RAISED = str.maketrans("0123456789+-−–()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT_OR_MARKS = re.compile(r"(?:[-+−–]?\d{1,4}[-+−]?|[-+−]|\((?:\d{1,3}|[a-z])\)|[, ])++")
_ORDINAL = re.compile("st|nd|rd|th|er|re|e", re.IGNORECASE)
_PRICE = re.compile(r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF))\s?\d{1,3}(?:[,.]?\d{3})*(?P<point>[.,]?)$")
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


def subscript(text: str, before: str) -> str:
    """Lowered text. It is part of its word, as in CO2, but never of a number."""
    return text.translate(_LOWERED) if before[-1:].isdigit() else text


def as_cents(text: str, before: str) -> str | None:
    """What to write for two digits that are set apart after a whole price, as shops do. None if they aren't cents."""
    if re.fullmatch(r"[.,]\d\d", text) and before[-1:].isdigit():
        return text
    if len(text) == 2 and text.isdecimal() and (price := _PRICE.search(before[-40:])):
        return text if price["point"] else ("," if "." in price[0] else ".") + text
    return None
