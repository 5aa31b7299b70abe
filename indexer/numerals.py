"""The one grammar of numerals. Prose, table cells and spreadsheets each add their own rules for signs and codes."""

from numseek.indexer.reading.patterns import deferred

_GROUPED = r"(?!0)\d{1,3}(?P<gap>[THOUSANDS '’])\d{3}(?:(?P=gap)\d{3})*"
_IN_LAKHS = r"(?!0)\d{1,3}(?:,\d\d)+(?:,\d{3})+"
_NUMERALS = {
    ".": deferred(rf"(?:\d+|{_GROUPED.replace('THOUSANDS', ',')}|{_IN_LAKHS})(?:\.\d+)?|\.\d+"),
    ",": deferred(rf"(?:\d+|{_GROUPED.replace('THOUSANDS', '.')})(?:,\d+)?|,\d+"),
}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
OTHER_MARK = {".": ",", ",": "."}


def plain_digits(numeral: str, mark: str) -> str | None:
    """An unsigned numeral as Python writes it, or None if it is none with this decimal mark.

    >>> plain_digits("3,75,000.5", "."), plain_digits("1.234,5", ","), plain_digits("1,5", ".")
    ('375000.5', '1234.5', None)
    """
    return numeral.translate(_TO_PYTHON[mark]) if _NUMERALS[mark].fullmatch(numeral) else None
