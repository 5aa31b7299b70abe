"""Numbers as spreadsheets write them, with either decimal mark."""

import math
import re
import unicodedata

from numseek.indexer.numerals import plain_digits

# A leading zero makes a code, and so do more than 18 digits.
_SIGNED = re.compile(r"([-+]?)(?!0\d|\d{19})([\d.,'’ ]+)([eE][-+]?\d{1,3})?", re.ASCII)
_INTERNATIONAL_PHONE = re.compile(r"\+[\d ]{9,}")
# "2019-" is an open span of years, and "12.-" a whole price.
_TRAILING_MINUS = re.compile(r"(?!(?:19|20)\d\d ?-)(.*\d) ?-")
_SIGNED_AMOUNTS = tuple(
    re.compile(pattern.replace("UNIT", r"[^\d()\-−–]{0,12}").replace("DIGITS", r"\d(?:[\d.,'’ ]*\d)?"))
    for pattern in (
        r"(UNIT)\((UNITDIGITSUNIT)\)(UNIT)",
        r"(UNIT)[-−–] ?(UNITDIGITSUNIT)",
        r"(UNITDIGITS) ?[-−–](UNIT)",
        r"(DIGITS ?[^\d\s.,()\-−–]{1,4}) ?[-−–]",
    )
)
_SIGNS = frozenset("(-−–")
_FULL_WIDTH = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (*range(0xFF01, 0xFF5F), 0x3000, 0xFFE1, 0xFFE5)
}
_LONGEST_NUMERAL = 60


def narrowed(text: str) -> str:
    """A text with its full-width digits, letters and marks as the usual ones. Its length stays the same."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def without_minus(text: str) -> str | None:
    """The amount in "($1,200.00)", "$5.00-" or "-CHF 5", or None if the text has no such sign."""
    if len(text) <= _LONGEST_NUMERAL and not _SIGNS.isdisjoint(text):
        for pattern in _SIGNED_AMOUNTS:
            if found := pattern.fullmatch(text):
                return " ".join("".join(found.groups()).split())
    return None


def read_numeral(text: str, mark: str) -> int | float | None:
    """The value of a text that is one number with this decimal mark. Whole numbers are ints."""
    if len(text) > _LONGEST_NUMERAL:
        return None
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # Normalizing would make 102 of 10².
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if text[:1] == "(" and text[-1] == ")":  # an accountant's negative
        text = f"-{text[1:-1].strip()}"
    elif text[-1:] == "-" and (found := _TRAILING_MINUS.fullmatch(text)):
        text = f"-{found[1]}"
    parts = _SIGNED.fullmatch(text)
    if not parts or not (digits := plain_digits(parts[2], mark)) or _INTERNATIONAL_PHONE.fullmatch(text):
        return None
    text = parts[1] + digits + (parts[3] or "")
    if text.isdigit():
        return int(text)
    value = float(text)
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
