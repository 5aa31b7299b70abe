"""Numbers as spreadsheets write them, with either decimal mark."""

import math
import re
import unicodedata

_DECIMAL_COMMA_LANGUAGES = re.compile(
    "af|az|be|bg|bs|ca|cs|da|de|el|es|et|eu|fi|fr|gl|hr|hu|hy|id|is|it|ka|kk|lt|lv|mk|nb|nl|nn|no|pl|pt|ro|ru|sk|sl|sq"
    "|sr|sv|tr|uk|vi"
)
_DECIMAL_POINT_REGIONS = frozenset({"ch", "li", "mx", "us", "pr", "do", "gt", "hn", "ni", "pa", "pe", "sv"})


def _numeral(decimal: str, thousands: str) -> re.Pattern[str]:
    # A leading zero makes a code, and groups of two are Indian lakhs.
    return re.compile(
        rf"""[-+]? (?=[{decimal}]?\d)
        (?: 0 | [1-9]\d{{0,17}} | [1-9]\d{{0,2}} (?P<gap>[{thousands} '’]) \d{{3}} (?:(?P=gap)\d{{3}}){{0,4}}
            | [1-9]\d? (?:,\d\d){{1,5}} ,\d{{3}} (?!,) )?
        (?: [{decimal}]\d+ )? (?: [eE][-+]?\d{{1,3}} )?""",
        re.VERBOSE | re.ASCII,
    )


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_INTERNATIONAL_PHONE = re.compile(r"\+[\d ]{9,}")


def decimal_mark(locale: str) -> str:
    """The decimal mark, "." or ",", of a locale such as "de-DE"."""
    language, _, region = locale.lower().replace("_", "-").partition("-")
    return "," if _DECIMAL_COMMA_LANGUAGES.fullmatch(language) and region not in _DECIMAL_POINT_REGIONS else "."


def read_numeral(text: str, mark: str) -> int | float | None:
    """The value of a text that is one number with this decimal mark. Whole numbers are ints."""
    if len(text) > 60:
        return None
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # Normalizing would make 102 of 10².
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if text[:1] == "(" and text[-1] == ")":  # an accountant's negative
        text = f"-{text[1:-1]}"
    if not _NUMERALS[mark].fullmatch(text) or _INTERNATIONAL_PHONE.fullmatch(text):
        return None
    text = text.translate(_TO_PYTHON[mark])
    if text.isdigit():
        return int(text)
    try:
        value = float(text)
    except ValueError:
        return None
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
