"""What a cell's text looks like: a figure, a period, a note of scale, or nothing."""

import re

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import table_words

SIGN = r"(?:(?:US|[ACSR]|AU|CA|HK|NZ|NT|MX)?\$|[€£¥₹₩₽₺₪]|Rs\.?|RMB|USD|EUR|GBP|CHF|JPY|CNY|INR|SEK|NOK|DKK|AUD|CAD)"
NOTHING = r"(?:[-–—−]{1,3}|[nN]/?[aAmM]|[nN]\.[aAmM]\.|[nN]il|\*{1,2})"
FOOTNOTE = r"(?:\ ?\((?:\d\d?|[a-z])(?:,\ ?\w)*\)|\ ?\[\w\w?\]|\ ?[*†‡§↑↓]{1,3}|[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈ]{1,6})"
MONTH = f"(?:{'|'.join(sorted(table_words('months'), key=len, reverse=True))})"
YEAR = r"(?<![\d.,$€£])(?:19|20)\d\d(?![\d%]|[.,]\d)"

_FIGURE = deferred(
    rf"""(?!10[⁰¹²³⁴⁵⁶⁷⁸⁹])(?P<figure>
    (?P<before>[-+−–(]?\ ?(?P<sign>{SIGN})?\ ?[-+−–(]?\ ?)
    (?P<digits>\d{{1,3}}(?:[ '’]\d{{3}})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)
    (?P<after>\ ?\)?\ ?(?P<suffix>%|x|{SIGN})?\ ?\)?))
    {FOOTNOTE}{{0,3}}""",
    re.VERBOSE,
)
_NOTHING = deferred(rf"{SIGN}? ?{NOTHING} ?%?")
_VALUE = deferred(rf"(?i:[<>≤≥~≈±]=?|up to|approx\.?|about|max\.?|min\.?)? ?[-+−–(]?{SIGN}? ?[-−(]?[.,]?[\d¼½¾]")
_YEAR = deferred(rf"{YEAR}{FOOTNOTE}?")
_PERIOD = deferred(
    rf"""{YEAR}(?!\ ?(?:[kmcMG]?[gmWV]|mAh|rpm|[kMG]?Hz|cc|lbs?|kcal|sq)\b)
    | \b(?:FY|CY|[QH][1-4]|[1-4]Q)\ ?'?\d{{0,4}}\b
    | \b{MONTH}\b\.?(?:\ \d|-\d|$) | \b\d\d?[./]\d\d?[./]\d\d\b
    | \b(?:years?|months|weeks|quarters?|period)[ -]end
    | \b(?:fiscal|ytd|(?:prior|previous|current|last|this)\ (?:year|quarter))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_SCALE = deferred(
    rf"""(?:^|[(\[]|,\ |\b[Ii][Nn]\ |{SIGN}\ ?)
    (?:(?i:thousand|million|billion|lakh|crore)[sS]?|[Mm]io|[mb]n|['’‘]?000['’]?s?)\b
    (?!\ of\ (?![A-Z$€£]|dollars|euros|pounds|yen|shares|units|ton))
    | {SIGN}\ ?(?:[mMkKB]|MM)\b | \b[kKmMT](?:[€£$]|EUR|USD|SEK|NOK|DKK|CHF)""",
    re.VERBOSE,
)
_LONGEST_FIGURE = 48

_OF_A_PERIOD = deferred(
    rf"(?i)\b(?:{MONTH}|as|of|at|and|for|the|fiscal|end(?:ed|ing)|(?:year|quarter|month|week)s?|half"
    r"|three|six|nine|twelve|first|second|third|fourth|(?:fy|[qh])\d*)\b"
)


@word_cache(4096)
def figure(text: str) -> re.Match[str] | None:
    """The parts of a number that has at most a currency, a percent sign, brackets and footnote marks with it."""
    return _FIGURE.fullmatch(text) if len(text) <= _LONGEST_FIGURE else None


def is_nothing(text: str) -> bool:
    """Whether a cell is empty, or has a dash or "n/a" for a value."""
    return not text or bool(_NOTHING.fullmatch(text))


def is_year(text: str) -> bool:
    """Whether a cell could be a year and no more."""
    return bool(_YEAR.fullmatch(text))


@word_cache(4096)
def names_period(text: str) -> bool:
    """Whether a cell names a year, a quarter, a date or the like."""
    return bool(_PERIOD.search(text))


def is_period(text: str) -> bool:
    """Whether a cell names a period with its year, and nothing else."""
    return bool(re.search(YEAR, text)) and not any(map(str.isalpha, _OF_A_PERIOD.sub("", text)))


def names_scale(text: str) -> bool:
    """Whether a text may say that figures are in thousands or millions."""
    return bool(_SCALE.search(text))


@word_cache(4096)
def is_value(text: str) -> bool:
    """Whether a cell is a figure or opens with an amount, as "80 cm" does and "31 March 2020" does not."""
    return bool(_VALUE.match(text)) and bool(figure(text) or not (names_period(text) or _SCALE.match(text)))
