"""Tells what small or raised characters in HTML are: a power, cents, part of a word or a footnote mark."""

from numseek.indexer.reading.patterns import deferred

BEHIND = 16  # how many characters before them are read

_PRICE = deferred(r"(?:[$€£¥₹]|\b[A-Z]{3}|\bRs\.?)\s?\d+(?:[,.]\d{3})*\Z")
_CURRENCY_FOLLOWS = deferred(r"\s?(?:[€£]|kr\b|zł|EUR\b|CHF\b)")
_CENTS_CLASS = deferred(r"(?<![a-z])(?:cents?|pence|fraction|decimals?|minor)(?![a-z])|Cents|Fraction|Decimal")
_BASE = deferred(r"(?<![\d.,$€£])(?:10|2)\Z")
_UNIT = deferred(r"(?<![^\W\d])(?:[kcdmµμn]?[mLlsg]|ft|in|yd|mi|h|d|K|yr|min|mol|ha)\Z")
_EXPONENT = deferred(r"[-+−–]?\d{1,3}")
_FOOTNOTE = deferred(r"(?:[(\[]?(?:\d{1,3}|[a-z]|[*†‡§]{1,3})[)\]]?[,–-]? ?){1,8}+")


def raised_text(before: str, raised: str, after: str) -> str:
    """What stands for the text of a <sup>, given the text on each side."""
    after_digit = before[-1:].isdecimal()
    if len(raised) == 2 and raised.isdecimal():
        if after_digit and (_PRICE.search(before) or _CURRENCY_FOLLOWS.match(after)):
            return _decimal_mark(before) + raised
        if before[-1:] in (".", ",") and _PRICE.search(before[:-1]):
            return raised
    if raised.isdecimal() and after[:1] in ("/", "⁄") and after[1:2].isdecimal() and not before.endswith("10"):
        return " " + raised
    if _EXPONENT.fullmatch(raised) and (_BASE.search(before) or (_UNIT.search(before) and raised[-1] in "1234")):
        return f"^{raised} "
    if raised in ("o", "0") and after[:1] in ("C", "F"):
        return "°"
    return "" if _FOOTNOTE.fullmatch(raised) and not (len(raised) > 1 and raised.isalpha()) else raised


def cents_mark(before: str, attributes: str, follows_element: bool) -> str:
    """The decimal mark that two digits in an element of their own lack, if they are cents."""
    are_cents = _CENTS_CLASS.search(attributes) or (follows_element and _PRICE.search(before))
    return _decimal_mark(before) if are_cents and before[-1:].isdecimal() else ""


def _decimal_mark(before: str) -> str:
    return "," if before[-4:-3] == "." else "."
