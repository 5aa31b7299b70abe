"""Numbers that are no quantities by their shape alone: dates, times, phone numbers, citations and the like."""

import re

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.implied import precedes_hardware
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues

_MONTHS = cues("months")
_MONTH = f"(?i:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})"
_YEAR = r"(?:1[5-9]|20)\d\d"
_CLOCK = r"(?:[01]?\d|2[0-4])(?:[:.][0-5]\d)?"
_MERIDIEM = r"(?i:[ap]\.m\b\.?|[ap]m\b|o'?\ ?clock|noon)"

_STREET_WORD = f"(?=[A-Z])(?i:{'|'.join(sorted(cues('streets')))})"
_ORDINAL = r"\d{1,3}(?:st|nd|rd|th)"

# Each is tried where a numeral starts.
SHAPES = {
    "date": (
        rf"{_YEAR}(?P<mark>[-/])[01]?\d(?P=mark)[0-3]?\d(?:T[\d:.]{{1,18}}Z?)?(?!\d)",
        rf"[0-3]?\d(?P<part>[-/.])[0-3]?\d(?P=part){_YEAR}(?!\d)",
        r"[0-3]?\d/[0-3]?\d/\d\d(?![\d/])",
        rf"[01]?\d/{_YEAR}(?!\d|\ [A-Z]{{3}}\b)",
    ),
    "day": (rf"[0-3]?\d(?:\ ?(?:-|to|and)\ ?[0-3]?\d)?[ -](?=[A-Z]){_MONTH}\b",),
    "time": (
        rf"{_CLOCK}(?:\ ?(?:-|to|and)\ ?{_CLOCK})?\ ?{_MERIDIEM}",
        r"(?:[0-3]?\d/)?[012]?\d[0-5]\d\ ?(?:[AP]M|am|UTC|GMT|[ECMPA]K?[SD]T)\b",
        r"(?<=at\ )[012]\d[0-5]\d\ ?(?:hrs|hours)\b",
        r"1?\d[0-5][1-9]\ ?pm\b",
        r"\d{1,3}(?::\d{1,2}){1,3}(?!\d)(?:\.\d{1,3})?",
    ),
    "phone": (
        r"(?:1[-. ])?\d{3}(?:\ ?\)\ ?|[-.])\d{3}[-. ]\d{4}(?!\d)",
        r"(?<=\+)\d{1,3}(?:[-. ]\(?\d{1,5}\)?){2,5}(?<=\d\d)",
        r"\d{3}\ \d{3}\ \d{4}(?!\d)",
        r"0\d{1,4}(?:[- ]\d{2,8}){1,4}",
        r"1-8\d\d-[\w-]{1,12}|555-\d{4}",
    ),
    "code": (r"\d{1,9}(?:-\d{1,9}){2,9}(?![\d/])", r"\d{5}-\d{4}(?!\d)", r"0x[\dA-Fa-f]{1,64}"),
    "ordinal": (
        r"\d{1,9}(?i:(?<=1)(?<!11)st|(?<=2)nd|(?<=3)rd|th)\b(?!\ \d\d?\ ?lb)",
        r"\d{1,3}\ (?:(?<=1\ )(?<!11\ )st|(?<=2\ )nd|(?<=3\ )rd|th)\b(?!\ \d\d?\ ?lb)",
    ),
    "sets": (r"(?=.{0,12}[67]-[0-6]\b)[0-7]-[0-7](?:\ ?\(\d\d?\))?(?:\ ?,?\ [0-7]-[0-7](?:\ ?\(\d\d?\))?(?!\d)){1,4}",),
    "grade": (r"(?:[05]|1[05]|20)[Ww]-?[2-6]0\b(?!\ ?[Ww])", r"[1-3]\d5/[2-8][05]\ ?Z?R\ ?\d\d"),  # oil and tyres
    "citation": (
        r"\d{1,4}\ (?:U\.?\ ?S\.?\ ?C\.?(?:A\.)?|C\.?F\.?R\.?|Stat\.|Fed\.\ Reg\.|FR)\ ?§{0,2}\ ?\d[\d.]{0,9}",
        r"\d{1,4}\ (?:U\.\ ?S\.|F\.\ ?(?:\d[a-z]{1,2}|Supp\.(?:\ ?\dd)?)|S\.\ ?Ct\.)\ ?\d{1,5}",
        r"\d{1,4}\((?:[a-z]|\d)\)(?:\(\w{1,3}\)){0,4}",
        r"40[13]\ ?\([kKbB]\)|(?<![\d$])401[kK]\b(?!\ (?i:dollars|usd|miles))|403b\b",
        r"(?:10-[KQ]|8-K)\b",
        rf"{_YEAR}/\d{{3}}(?!\d)|(?<=Pub\.\ L\.\ )[\d-]{{1,9}}",
        r"(?<=\[)\d{1,3}(?:[,-]\ ?\d{1,3}){0,9}\]",
    ),
    "idiom": (
        r"24\ ?[/x]\ ?7(?:/365)?(?!\d)|9/11(?!\d)|50/50|20/20|7-(?i:eleven)|802\.11\w{0,3}",
        r"9-to-5|9\ to\ 5(?=\ (?:job|work|office))",
        r"\d{1,2}[- ]?(?i:in)[- ]?1(?![,.]?\d)",
    ),
    "drive": (r"4[xX]4(?![\d ]{0,6}(?:in|ft|cm|\"|x))\b",),
    "ratio": (r"1:\d[\d,]{2,9}(?<=0)(?!\d)", r"[1-9]\d?-to-1(?![\d.,-]\d|\d)"),
    "coordinates": (r"\d{1,3}°\ ?\d\d?(?:\.\d{1,6})?'(?:\ ?[\d.]{1,8}\")?", r"\d{1,3}\.\d{2,8}°\ ?[NSEW]\b"),
    "sprint": (r"0\ ?(?:-|to)\ ?(?:60|62|100)\ ?(?:mph|km/h|kph|kmph)?(?=\ in\ |:|\ times?\b|\ sprint|\ test)",),
}
_SHAPE = deferred("|".join(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in SHAPES.items()))
# The only lower-case words that follow a numeral and a space in any shape. Other words skip the slow match.
_SHAPE_WORDS = cues("in lookalikes")
_ATOMIC = cues("atomic sizes")
_LOWER_CASE_IN_ADDRESSES = cues("lower case in addresses")
_AFTER_AMOUNT = frozenset(("%", ",", ".", ";", "", "\n", '"', "'", "+"))
_YEAR_IN_DATE = deferred(_YEAR)
_STREET = deferred(
    rf"""(?:-\d{{1,5}}|[A-Z])?\ (?:
        (?:[NSEW]{{1,2}}\.?\ )?(?:(?:[A-Z][\w'.]{{0,20}}+|{_ORDINAL}|first|second|third)\ ){{1,3}}{_STREET_WORD}\b
      | [NSEW]{{1,2}}\.?\ {_ORDINAL} | (?:[SE]|[NS][EW])\.?\ [A-Z]
      | Broadway | block\ of\ [A-Z]
    )""",
    re.VERBOSE,
)


def skip_lookalike(reading: Reading, at: int, found: list[Amount]) -> int:
    """The position after the lookalike that starts at this numeral, or 0. A date leaves its year in `found`."""
    before = reading.lower[at - 1]
    if before in ("$", "£", "€"):
        return 0
    match = _SHAPE.match(reading.text, reading.start(at)) if _may_have_shape(reading, at) else None
    if not match:
        return _skip_day(reading, at) if before in _MONTHS or before == "." else 0
    after = reading.after(at, match.end())
    if match.lastgroup == "time" and match[0].endswith("pm") and is_atomic(reading, at):
        return 0
    if match.lastgroup == "drive" and precedes_hardware(reading, after):
        return 0
    if match.lastgroup == "date" and not _YEAR_IN_DATE.search(match[0]):
        is_list = reading.lower[after] != "in" and reading.lexicon.unit(reading, after)  # 5/10/15 kg
        return 0 if is_list else after
    if match.lastgroup == "date":
        for place in range(at, after):
            year = reading.raw[place][-4:]
            if _YEAR_IN_DATE.fullmatch(year):
                amount = Amount(float(year), "integer", place, place, place + 1)
                amount.kind = amount.rule = amount.attribute = "year"
                found.append(amount)
                break
    return after


def is_atomic(reading: Reading, at: int) -> bool:
    """Whether the number at this token is beside a word for the size of atoms, so that "pm" is no time of day."""
    return bool(reading.distance(Amount(0.0, "integer", at, at, at + 1), _ATOMIC, 8, 4))


def _may_have_shape(reading: Reading, at: int) -> bool:
    """Rules out most numerals by the token after them, since the match is slow."""
    numeral, following = reading.raw[at], reading.raw[at + 1]
    if numeral.count(".") > 1 or numeral == "802.11" or reading.raw[at - 1] in ("[", "."):
        return True
    if following in _AFTER_AMOUNT or "," in numeral:
        return False
    return not (following.islower() and reading.gaps[at + 1]) or following in _SHAPE_WORDS


def _skip_day(reading: Reading, at: int) -> int:
    """The day of "March 5" and "Feb. 21-23"."""
    month = at - 1 - (reading.lower[at - 1] == ".")
    name, day = reading.raw[month], reading.raw[at]
    if name.lower() not in _MONTHS or name in ("may", "march") or (month < at - 1 and len(name) > 4):
        return 0
    if len(day) > 2 or not day.isdecimal() or int(day) > 31 or reading.lower[at + 1] in ("%", "percent", "million"):
        return 0
    is_span = reading.raw[at + 1] == "-" and len(reading.raw[at + 2]) <= 2 and reading.raw[at + 2].isdecimal()
    return at + (3 if is_span else 1)


def is_street_number(reading: Reading, amount: Amount) -> bool:
    """1508 S Lamar Blvd, 24 Coronado Court."""
    following = reading.raw[amount.at + 1]
    if following.islower() and following not in _LOWER_CASE_IN_ADDRESSES:
        return False
    return bool(_STREET.match(reading.text, reading.end(amount.at)))
