"""The ways to write a period, each a pattern and what builds its phrase."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.calendar import Calendar
from numseek.indexer.reading.dates.period import MONTHS, Period, part_of, quarter_of
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading

ORDINALS = wordlists.pairs("time.txt", "ordinals")
LENGTHS = {word: int(months) for word, months in wordlists.pairs("time.txt", "lengths").items()}
_WEEKS = {word: int(months) for word, months in wordlists.pairs("time.txt", "weeks").items()}
_MONTH_FIRST = wordlists.words("time.txt", "month first")
_LAST_SHORT_YEAR = 49  # "'49" is 2049, and "'50" is 1950

_END = r"(?![\w%]|\.\d|,\d{3}(?!\d))"
_YEAR = r"(?:1\d|2[01])\d\d"
_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})(?![a-z])"
_DAY = r"[0-3]?\d(?!\d)(?:st|nd|rd|th)?"
_FISCAL = r"(?:[fc]y|fye|(?:fiscal|financial|calendar)(?:[\s-]years?)?)"
_SPLIT = r"(?:[/-](?P<split>(?:20)?\d\d)(?![/-]\d))?"
_OF_YEAR = (
    rf"(?:,?\s{{0,3}}(?:of\s|in\s(?=f)|[-/_])?(?:the\s)?(?:{_FISCAL}\s?)?"
    rf"(?P<year>{_YEAR}|(?:(?<=fy)|(?<=fy\s)|(?<=q\d[-/])|')\d\d){_SPLIT})"
)
_DAYS_YEAR = rf"(?:(?:\s?,\s{{0,3}}|\s{{1,3}})(?P<year>{_YEAR}|'\d\d))"
_CODE = r"(?P<code>q0?[1-4]|[1-4]q|(?-i:H[12]|[12]H|9M)|h[12](?=\s20\d\d))"
_ORDINAL = rf"(?P<ordinal>{'|'.join(ORDINALS)})"
_NUMBER = "|".join(word for word in LENGTHS if word not in ("quarter", "half", "year"))
_REPORTED = rf"(?:net\s|operating\s)?(?:{'|'.join(sorted(wordlists.words('time.txt', 'reported')))})\b"
_LONE_YEAR = deferred(_YEAR + _END)
_STEP = r"(?P<step>year|quarter|month)"


@dataclass(slots=True)
class Phrase:
    """Words that name a period. `first` and `after` are token positions.

    Attributes:
        until: The last period of a span, such as "2018 to 2020".
        length: The months of a period that is named by its last day, as in "the six months ended June 30".
        dated_at: Where the date starts in such a phrase, or else `first`.
        shift: For "a year earlier" and the like, the months from the period spoken of. `period` is then empty.
        calendar: That of the text's subject, if it has one.
    """

    period: Period
    rule: str
    first: int = 0
    after: int = 0
    until: Period | None = None
    length: int = 0
    dated_at: int = 0
    shift: int = 0
    calendar: Calendar | None = None

    @property
    def named(self) -> Period:
        """The period that the whole phrase names."""
        year, _, month, day = self.period
        if not (self.length and month):
            return self.period
        if self.calendar:
            return self.calendar.ending(self.period, self.length)
        if 0 < day < 8 and self.length < 12:  # a period of whole weeks may run a few days over
            year, month = (year, month - 1) if month > 1 else (year and year - 1, 12)
        return Period(year, {3: quarter_of(month), 6: "H1" if month < 10 else "H2", 9: "9M", 12: "FY"}[self.length])

    @property
    def time(self) -> str:
        return f"{self.period}..{self.until}" if self.until else str(self.named)


def phrases_at(reading: Reading, offset: int) -> Iterator[tuple[Phrase, int]]:
    """Each phrase that starts at an offset in the text, the likeliest first, with the offset of its end."""
    return _matches(reading, offset, _AT_NUMERAL if reading.text[offset].isdecimal() else _AT_WORD)


def _matches(reading: Reading, offset: int, rules: "tuple[_Rule, ...]") -> Iterator[tuple[Phrase, int]]:
    for pattern, build in rules:
        found = pattern.match(reading.text, offset)
        if found and (phrase := build(found, reading)):
            end = found.end()
            if phrase.length and (ending := next(_matches(reading, end, _DATES), None)):
                phrase.period, phrase.dated_at, end = ending[0].period, end, ending[1]
                phrase.calendar = reading.calendar
            elif (
                phrase.length == 12 and found["verb"].lower() != "to" and (year := _LONE_YEAR.match(reading.text, end))
            ):
                phrase.period, phrase.dated_at, end = Period(int(year[0]), "FY"), end, year.end()
            # "Prices rose 2% in the year to March" gives a rate, and a quarter with no end could be any.
            is_rate = phrase.length and found["verb"].lower() == "to" and not (phrase.period.day or phrase.period.year)
            if is_rate or (phrase.length == 3 and not phrase.period.month):
                continue
            if phrase.period.exists and (not phrase.until or phrase.until.exists):
                yield phrase, end


def _month_comes_first(locale: str) -> bool:
    """Whether 01/02/2024 is in January."""
    return locale == "en" or locale.rpartition("-")[2] in _MONTH_FIRST


def _year(found: re.Match[str]) -> int:
    """The year that a match names. A year that straddles two, as 2019/20 does, is the later."""
    groups = found.groupdict()
    if not (digits := (groups.get("year") or groups.get("short") or "").lstrip("'")):
        return 0
    year = int(digits)
    if len(digits) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    return year + (int(groups.get("split") or -1) % 100 == (year + 1) % 100 and bool(groups.get("split")))


def _whole_year(found: re.Match[str], reading: Reading) -> Phrase | None:
    return Phrase(Period(_year(found)), "year")


def _split_year(found: re.Match[str], reading: Reading) -> Phrase | None:
    return Phrase(Period(_year(found)), "year") if _year(found) > int(found["year"]) else None


def _fiscal_year(found: re.Match[str], reading: Reading) -> Phrase | None:
    return Phrase(Period(_year(found)), "fiscal year")


def _numeric(found: re.Match[str], reading: Reading) -> Phrase | None:
    month, day = int(found["month"]), int(found.groupdict().get("day") or 0)
    return Phrase(Period(_year(found), "", month, day), "digits") if month else None


def _either_order(found: re.Match[str], reading: Reading) -> Phrase | None:
    month, day = int(found["one"]), int(found["other"])
    month_first = found["mark"] != "." and _month_comes_first(reading.settings.locale)
    if month > 12 or (day <= 12 and not month_first):
        month, day = day, month
    return Phrase(Period(_year(found), "", month, day), "digits") if month and day else None


def _worded(found: re.Match[str], reading: Reading) -> Phrase | None:
    groups = found.groupdict()
    day, last = (int((groups.get(name) or "0").rstrip("stndrhSTNDRH")) for name in ("day", "last"))
    period = Period(_year(found), "", MONTHS.get(found["month"].lower(), 13), day)
    return Phrase(period, "month", until=period._replace(day=last) if last > day else None)


def _coded_part(found: re.Match[str], reading: Reading) -> Phrase | None:
    code, year = found["code"].upper().replace("Q0", "Q"), _year(found)
    if not year and code in ("9M", "1H", "2H"):
        return None  # nine million, and hours
    return Phrase(Period(year, code if code[0] in "QH9" else code[::-1]), "part")


def _worded_part(found: re.Match[str], reading: Reading) -> Phrase | None:
    number, is_half = ORDINALS.get(found["ordinal"].lower(), ""), found["noun"].lower() == "half"
    if not number or (is_half and number > "2"):
        return None
    return Phrase(Period(_year(found), f"{'H' if is_half else 'Q'}{number}"), "part")


def _quarter_of_month(found: re.Match[str], reading: Reading) -> Phrase | None:
    month = MONTHS.get(found["month"].lower())
    return Phrase(Period(_year(found), quarter_of(month)), "part") if month else None


def _opening_months(found: re.Match[str], reading: Reading) -> Phrase | None:
    part = part_of(1, LENGTHS.get(found["length"].lower(), 0))
    return Phrase(Period(_year(found), part), "part") if part else None


def _ended(found: re.Match[str], reading: Reading) -> Phrase | None:
    length = (
        _WEEKS.get(found["weeks"].lower(), 0) if found["weeks"] else LENGTHS[(found["number"] or found["noun"]).lower()]
    )
    return Phrase(Period(0, part_of(1, length)), "ended", length=length) if length else None


def _relative(found: re.Match[str], reading: Reading) -> Phrase | None:
    months = {"quarter": 3, "month": 1}.get(found["step"].lower(), 12)
    return Phrase(Period(), "relative", shift=months if found.groupdict().get("ahead") else -months)


_Rule = tuple[re.Pattern[str], Callable[[re.Match[str], Reading], Phrase | None]]


def _rules(*rules: tuple[str, Callable[[re.Match[str], Reading], Phrase | None]]) -> tuple[_Rule, ...]:
    return tuple((deferred(pattern, re.IGNORECASE), build) for pattern, build in rules)


_DAY_FIRST = _rules(
    (
        rf"(?!1[0-4])(?P<year>{_YEAR})(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)"
        rf"(?:T\d\d:[\d:.]{{2,18}}(?:Z|[-+]\d\d:?\d\d)?)?{_END}(?!-\d)",
        _numeric,
    ),
    (rf"(?P<one>[0-3]?\d)(?P<mark>[-/.])(?P<other>[0-3]?\d)(?P=mark)(?P<year>{_YEAR}){_END}", _either_order),
    (rf"(?<!/)(?P<one>[0-3]?\d)(?P<mark>/)(?P<other>[0-3]?\d)/(?P<year>\d\d){_END}(?!/)", _either_order),
    (rf"(?P<day>[0-3]?\d)(?P<mark>[-/]?){_MONTH}(?P=mark)(?P<year>{_YEAR}|\d\d){_END}", _worded),
    (rf"(?P<day>{_DAY})(?:\s?-\s?(?P<last>{_DAY}))?\s(?:of\s)?{_MONTH}(?:\.?{_DAYS_YEAR})?{_END}", _worded),
)
_MONTH_LED = _rules(
    (rf"{_MONTH}\.?\s{{0,3}}(?P<day>{_DAY})(?:\s?-\s?(?P<last>{_DAY}))?{_DAYS_YEAR}?{_END}", _worded),
    (rf"{_MONTH}(?:\.?,?(?:\s{{1,3}}(?:of\s)?|-)(?P<year>{_YEAR}|'\d\d))?{_END}", _worded),
)
_DATES = _DAY_FIRST + _MONTH_LED
_AT_EITHER = _rules(
    (
        rf"(?:fiscal\s|financial\s)?(?:(?P<number>{_NUMBER})[\s-](?:fiscal\s)?months?|(?P<weeks>{'|'.join(_WEEKS)})[\s-]weeks?"
        rf"|(?:{_ORDINAL}\s(?:fiscal\s)?(?=quarter))?(?P<noun>quarter|half|year)(?:s|ly)?"
        r"(?:[\s-]year)?)(?:\speriods?)?\s{1,3}(?:(?:that|which)\s)?(?P<verb>ended|ending|to)\b:?\s{0,3}(?:(?:on|in)\s)?",
        _ended,
    ),
    (rf"{_CODE}(?:(?P<short>\d\d)|{_OF_YEAR})?{_END}", _coded_part),
    (
        rf"{_ORDINAL}[\s-](?:fiscal\s)?(?P<noun>quarter|half)s?"
        rf"(?:{_OF_YEAR}|(?!\sof\s(?!(?:the\s|this\s|last\s|next\s)?(?:fiscal|financial|year)))){_END}",
        _worded_part,
    ),
)
_AT_NUMERAL = (
    *_DAY_FIRST,
    *_rules(
        (rf"(?P<year>{_YEAR})[\s/_-]?{_CODE}{_END}", _coded_part),
        (rf"(?P<year>{_YEAR})\s{_ORDINAL}[\s-](?P<noun>quarter|half)\b", _worded_part),
        (rf"(?P<year>{_YEAR})(?:/|-(?!{_YEAR}))(?P<split>(?:19|20)?\d\d){_END}", _split_year),
        (rf"(?P<year>(?:19|20)\d\d)-(?P<month>0\d|1[0-2]){_END}(?!-\d)", _numeric),
        (rf"(?<!/)(?P<month>[01]?\d)/(?P<year>(?:19|20)\d\d){_END}", _numeric),
        (rf"(?P<year>{_YEAR}){_END}", _whole_year),
    ),
    *_AT_EITHER,
)
_AT_WORD = (
    *_rules((rf"{_MONTH}(?:\s(?P<year>{_YEAR}))?\squarter\b", _quarter_of_month)),
    *_MONTH_LED,
    *_AT_EITHER,
    *_rules(
        (rf"{_FISCAL}\s?'?(?P<year>{_YEAR}|\d\d){_SPLIT}[\s-]?{_CODE}{_END}", _coded_part),
        (rf"{_FISCAL}\s(?P<year>{_YEAR})\s{_ORDINAL}[\s-](?P<noun>quarter|half)\b", _worded_part),
        (rf"{_FISCAL}[\s-]?'?(?P<year>{_YEAR}|\d\d){_SPLIT}{_END}", _fiscal_year),
        (
            rf"(?:first\s|(?<=the\s)(?=nine))(?P<length>{_NUMBER})[\s-]months?(?:\speriod)?{_OF_YEAR}?{_END}(?!\send)",
            _opening_months,
        ),
        (rf"(?P<length>nine|half)[\s-](?:months?|year)(?:{_OF_YEAR}{_END}|(?='?\s{_REPORTED}))", _opening_months),
        (rf"(?:full|whole)[\s-](?:fiscal\s)?(?P<length>year){_OF_YEAR}?{_END}(?!\send)", _opening_months),
        (
            rf"(?<=for\s)the\s(?P<length>year)(?:{_OF_YEAR}|(?![\s-](?:end|to|ago|earlier|before|20|19))){_END}",
            _opening_months,
        ),
        (
            r"(?:(?:same|corresponding|comparable)\s(?:period|quarter|month|time)\s(?:(?:of|in)\s)?(?:the\s)?)?"
            rf"(?:last|prior|previous|preceding|(?P<ahead>next|coming))[\s-](?:fiscal\s|financial\s)?{_STEP}\b"
            r"(?!\sof\b)(?:\s(?:period|quarter)\b)?",
            _relative,
        ),
        (
            r"(?:(?:same|corresponding|comparable)\s(?:period|quarter|month|time)\s)?(?:a\s|one\s|(?<=the\s))"
            rf"{_STEP}[\s-](?:earlier|ago|before|previously|(?P<ahead>later))\b(?:\s(?:period|quarter)\b)?",
            _relative,
        ),
    ),
)
