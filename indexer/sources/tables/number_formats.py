"""What a spreadsheet's number format adds to a cell's meaning: a percentage, a currency, a unit or a magnitude."""

import locale
import operator
import re
from functools import lru_cache
from typing import NamedTuple, Self

from numseek.indexer.extraction import extract
from numseek.indexer.settings import Settings

_PART = re.compile(
    r"""(?P<digits>General|[0#?](?:[0#?.,]|[eE][-+]|\\?[ '](?=[0#]))*|\.[0#?]+,*)
    | "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | [_*]. | \[\$(?P<currency>[^\]-]*)(?:-(?P<locale>[^\]]*))?\]
    | \[(?P<test>[<>=]{1,2})(?P<bound>-?\d+(?:\.\d+)?)\] | \[[^\]]*\] | (?P<bare>.)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_ORNAMENTS = " \xa0\u202f()+-−▲▼△▽↑↓"
_MAGNITUDE = re.compile(r"\A\s*(?:k|m{1,2}|b|bn|mn|mio\.?|mrd\.?|tsd\.?|t|thousands?|[mb]illions?)(?![^\W\d])", re.I)
_LONGEST_FORMAT = 255  # Excel's own limit


class Notation(NamedTuple):
    """How one section of a format writes a number.

    Attributes:
        unit: The unit that `before` and `after` spell, if any.
        divisor: A comma after the digits shows thousands, and two show millions.
        multiplies: Whether a magnitude follows a number that was not divided, as in 0.0"M".
    """

    before: str = ""
    after: str = ""
    unit: str | None = None
    divisor: int = 1
    multiplies: bool = False
    is_percentage: bool = False


_PLAIN = Notation()


class Formatted(float):
    """A number whose format says something of it. It passes for the bare number until its column is known."""

    bare: int | float
    notation: Notation

    def __new__(cls, bare: int | float, notation: Notation) -> Self:
        number = super().__new__(cls, bare)
        number.bare, number.notation = bare, notation
        return number

    def __str__(self) -> str:
        return str(self.bare)


def as_shown(value: int | float, number_format: str, settings: Settings) -> int | float | str:
    """A number with what its format adds to the meaning."""
    sections = _sections(number_format, settings)
    notation = next((each for test, bound, each in sections if not test or _TESTS[test](value, bound)), _PLAIN)
    if notation.is_percentage:
        percent = f"{value * 100:.12g}"
        # A fourth decimal keeps 1.125% from looking like a thousand.
        return f"{percent}0%" if re.search(r"\.\d{3}$", percent) else f"{percent}%"
    if isinstance(value, float):
        value = rounded(value)
    if isinstance(value, int) and len(number_format) > 1 and not number_format.strip("0"):
        return str(value).zfill(len(number_format))
    return value if notation == _PLAIN else Formatted(value, notation)


def rounded(value: float) -> int | float:
    """A number as a spreadsheet shows it: 0.1 + 0.2 is 0.3."""
    value = float(f"{value:.15g}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


@lru_cache(maxsize=1024)
def _sections(number_format: str, settings: Settings) -> list[tuple[str, float, Notation]]:
    """Each section's test, bound and notation. Those for negatives and zero only restyle the first."""
    sections: list[list[re.Match[str]]] = [[]]
    for part in _PART.finditer(number_format[:_LONGEST_FORMAT]):
        if part["bare"] == ";":
            sections.append([])
        else:
            sections[-1].append(part)
    return [
        (
            *next(((part["test"], float(part["bound"])) for part in parts if part["test"] in _TESTS), ("", 0.0)),
            _notation(parts, settings),
        )
        for parts in sections
        if any(part["digits"] for part in parts)
    ]


def _notation(parts: list[re.Match[str]], settings: Settings) -> Notation:
    if any(part["bare"] == "%" for part in parts):
        return Notation(is_percentage=True)
    digits = [at for at, part in enumerate(parts) if part["digits"]]
    before = "".join(_literal(part, settings) for part in parts[: digits[0]]).lstrip(_ORNAMENTS).rstrip("(+-")
    after = "".join(_literal(part, settings) for part in parts[digits[-1] + 1 :]).rstrip(_ORNAMENTS).lstrip(")-")
    placeholders = parts[digits[-1]]["digits"]
    divisor = 1000 ** min(len(placeholders) - len(placeholders.rstrip(",")), 4)
    if divisor > 1:
        after = _MAGNITUDE.sub("", after)  # The "M" of 0.0,,"M" only undoes the commas.
    after = after.replace("\xa0", " ")
    before = f"{before} " if before[-1:].isalpha() else before.replace("\xa0", " ")
    after = f" {after}" if after[:2].isalpha() and len(after) > 1 else after
    example = f"{before}7{after}"
    found = extract(example, settings) if before or after else []
    if len(found) == 1 and found[0].start == 0 and (found[0].kind != "count" or found[0].low != 7):
        return Notation(before, after, found[0].unit, divisor, found[0].low != 7)
    return Notation(divisor=divisor)


def _literal(part: re.Match[str], settings: Settings) -> str:
    if part["currency"] and part["locale"]:
        return _currency(part["currency"], part["locale"], settings)
    return part["quoted"] or part["escaped"] or part["currency"] or part["bare"] or ""


def _currency(symbol: str, place: str, settings: Settings) -> str:
    """The symbol, or its code where the place gives it another meaning than the usual one: [$$-1009] is CAD."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_territory_currencies

    try:
        is_windows_code = re.fullmatch("[0-9A-Fa-f]+", place)
        known = Locale.parse(locale.windows_locale[int(place, 16)] if is_windows_code else place.replace("-", "_"))
    except (KeyError, ValueError, UnknownLocaleError):
        return symbol
    for code in get_territory_currencies(known.territory or ""):
        is_its_symbol = known.currency_symbols.get(code, "").replace("￥", "¥").rstrip(".") == symbol.rstrip(".")
        if is_its_symbol and [found.unit for found in extract(f"{symbol}7", settings)] != [code]:
            return code
    return symbol
