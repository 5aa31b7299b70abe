"""Reads one number: digits in any common style, fractions, scientific notation or words."""

import re
import unicodedata
from decimal import Decimal
from math import gcd

from numseek.indexer.quantities import tables
from numseek.indexer.quantities.nouns import SHORT_NOUNS, singular_of
from numseek.indexer.quantities.reading import Amount, Reading, cues
from numseek.indexer.quantities.tokens import SUPERSCRIPTS, VULGAR_FRACTIONS
from numseek.indexer.quantities.units import resolve

SMALL = {word: int(value) for word, value in tables.pairs("numbers.txt", "small").items()}
MAGNITUDES = {word: int(power) for word, power in tables.pairs("numbers.txt", "magnitudes").items()}
_PARTS = {word: int(value) for word, value in tables.pairs("numbers.txt", "parts").items()}
_ORDINALS = tables.words("numbers.txt", "ordinals")
_FRACTIONS = {mark: unicodedata.numeric(mark) for mark in VULGAR_FRACTIONS}
_BEFORE_ARTICLE = cues("before an article")
_NAMES = cues("names")
_SPELLED_MAGNITUDES = frozenset(("hundred", "thousand", "million", "billion", "trillion", "lakh", "crore", "dozen"))
_VAGUE = {word: int(value) for word, value in tables.pairs("numbers.txt", "vague").items()}
STARTERS = frozenset((*SMALL, *_VAGUE, *_FRACTIONS, "a", "an", "half", "quarter", "dozen", "hundred"))

_LONGEST_NUMERAL = 40
_LARGEST_EXPONENT = 60
_COMMA_GROUPS = re.compile(r"(?!0)\d{1,3}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")
_POINT_GROUPS = re.compile(r"(?!0)\d{1,3}(?:\.\d{3})+(?:,\d+)?")
_SPACE_GROUPS = re.compile(r"(?!0)\d{1,3}(?P<gap>[ '])\d{3}(?:(?P=gap)\d{3}){0,5}(?:[.,]\d{1,2})?(?![.,/:]?\d)")
_POWER = rf"(?:\ ?(?:\^|\*\*)\ ?[({{]?(?P<power>[-+]?\d{{1,3}})(?!\d)[)}}]?|(?P<raised>[⁻⁺]?[{SUPERSCRIPTS}]{{1,3}}))"
_SCIENTIFIC = re.compile(rf"[eE](?P<e>[-+]?\d++)|\ ?[x×X*·]\ ?10(?:{_POWER}|(?P<flat>-\d\d?|[eE]\d\d?)(?!\d))")
_POWER_OF_TEN = re.compile(_POWER)
_LOWERED = str.maketrans(SUPERSCRIPTS + "⁻⁺", "0123456789-+", "eE")
_AFTER_MANTISSA = frozenset(("e", "x", "×", "*", "·", "^", "⁻", *SUPERSCRIPTS))


def read_number(reading: Reading, at: int) -> Amount | None:
    """The number that starts at a token, if one does."""
    token = reading.lower[at]
    if token in _FRACTIONS:
        return Amount(_FRACTIONS[token], "fraction", at, at, at + 1, rule="fraction")
    if token in _VAGUE:
        return _vague(reading, at)
    if token in STARTERS:
        spelled = _spelled(reading, at)
        return spelled and _repeated_in_digits(reading, spelled)
    amount = _digits(reading, at)
    if not amount:
        return None
    if amount.form == "integer":
        _ = _spaced_groups(reading, amount) or _fraction(reading, amount) or _mixed_fraction(reading, amount)
    if reading.lower[amount.after] in _AFTER_MANTISSA and not _scientific(reading, amount):
        return None
    return amount


def _digits(reading: Reading, at: int) -> Amount | None:
    """1234, 1,234.5, 3,75,000, 1.234,5. The locale settles one separator before three digits."""
    token = reading.raw[at]
    if len(token) > _LONGEST_NUMERAL:
        return None
    commas, points = token.count(","), token.count(".")
    if not commas and not points:
        form = "odd" if token[0] == "0" and len(token) > 1 else "integer"
    elif _POINT_GROUPS.fullmatch(token) and (commas or points > 1 or reading.decimal_comma):
        token, form = token.replace(".", "").replace(",", "."), "grouped"
    elif not commas and points == 1:
        form = "decimal"
    elif _COMMA_GROUPS.fullmatch(token) and (points or commas > 1 or not reading.decimal_comma):
        token, form = token.replace(",", ""), "grouped"
    elif commas == 1 and not points:
        whole, _, part = token.partition(",")
        if len(part) == 3 and whole != "0" and not reading.decimal_comma:
            token, form = whole + part, "odd"
        elif len(part) > 3 and whole != "0" and not reading.decimal_comma:
            return None
        else:
            token, form = f"{whole}.{part}", "decimal" if reading.decimal_comma else "odd"
    else:
        return None
    return Amount(float(token), form, at, at, at + 1)


def _spaced_groups(reading: Reading, amount: Amount) -> bool:
    """372 000 and 1'250'000, but not the two numbers of "iPhone 13 128 GB" or "2 500 ml bottles"."""
    at = amount.at
    if not (reading.raw[at + 1][:3].isdecimal() or reading.raw[at + 1] == "'"):
        return False
    match = _SPACE_GROUPS.match(reading.text, reading.start(at))
    if not match:
        return False
    after = reading.after(at, match.end())
    certain = reading.written[match.start("gap")] != " " or reading.raw[at + 1][0] == "0" or after - at > 2
    if not certain:
        before = reading.raw[at - 1]
        unit = reading.lexicon.unit(reading, after)
        kind = resolve(unit[0], reading.settings).kind if unit else None
        if before.lower() in _NAMES or kind == "data size":
            return False
        if unit and kind != "money" and (before in ("$", "£", "€") or singular_of(reading.lower[unit[1]])):
            return False
        if not unit and before.istitle() and at > 1 and not reading.decimal_comma and len(before) > 2:
            return False
    amount.digits = float(match[0].replace(match["gap"], "").replace(",", "."))
    amount.form, amount.after = "grouped", after
    return True


def _proper_fraction(reading: Reading, at: int) -> float | None:
    above, slash, below = reading.raw[at : at + 3]
    if slash != "/" or not (above.isdecimal() and below.isdecimal()) or len(above) > 2 or len(below) > 4:
        return None
    top, bottom = int(above), int(below)
    usual = top == 1 or (bottom in (3, 4, 8, 16, 32, 64) and gcd(top, bottom) == 1)
    following = reading.lower[at + 3]
    if not usual or not 0 < top < bottom or following in ("stars", "star", "bedroom", "bedrooms"):
        return None
    if SHORT_NOUNS.get(following) == "bedroom" or (following == "/" and reading.raw[at + 4].isdecimal()):
        return None
    return top / bottom


def _fraction(reading: Reading, amount: Amount) -> bool:
    """1/2 and 15/16, but not the alternatives of "8/16 GB" or the score "7/10"."""
    value = _proper_fraction(reading, amount.at)
    if value:
        amount.digits, amount.form, amount.rule, amount.after = value, "fraction", "fraction", amount.at + 3
    return bool(value)


def _mixed_fraction(reading: Reading, amount: Amount) -> bool:
    """1½, 1 1/2, 15-1/2, "2 and a half"."""
    lower = reading.lower
    at = amount.after + (lower[amount.after] in ("-", "and"))
    if lower[at] in _FRACTIONS:
        part, after = _FRACTIONS[lower[at]], at + 1
    elif lower[at + 1] == "/" and (value := _proper_fraction(reading, at)):
        part, after = value, at + 3
    elif spelled := spelled_part(reading, amount.after):
        part, after = spelled
    else:
        return False
    amount.digits += part
    amount.form, amount.rule, amount.after = "fraction", "fraction", after
    return True


def spelled_part(reading: Reading, at: int) -> tuple[float, int] | None:
    """The value and end of "and a half" or "-and-three-quarters"."""
    lower = reading.lower
    at += lower[at] == "-"
    if lower[at] != "and":
        return None
    at += 1 + (lower[at + 1] == "-")
    count = 1 if lower[at] == "a" else SMALL.get(lower[at], 0)
    at += 1 + (lower[at + 1] == "-")
    return (count / _PARTS[lower[at]], at + 1) if 0 < count < _PARTS.get(lower[at], 0) <= 4 else None


def _scientific(reading: Reading, amount: Amount) -> bool:
    """1.5e-3, 3 × 10^8, 10⁶. False if the exponent is absurd."""
    end = reading.end(amount.after - 1)
    match = _SCIENTIFIC.match(reading.text, end)
    if not match and amount.digits == 10 and (match := _POWER_OF_TEN.match(reading.text, end)):
        amount.digits = 1.0
    if not match:
        return True
    exponent = match[match.lastgroup or 0].translate(_LOWERED)
    if len(exponent) > 4 or abs(int(exponent)) > _LARGEST_EXPONENT:
        return False
    amount.digits = float(Decimal(repr(amount.digits)).scaleb(int(exponent)))
    amount.form, amount.rule, amount.after = "decimal", "scientific", reading.after(amount.after, match.end())
    return True


def _spelled(reading: Reading, at: int) -> Amount | None:
    """As in "forty-two", "a million", "two thirds", "half an hour"."""
    lower = reading.lower
    word, following = lower[at], lower[at + 1]
    if word in ("half", "quarter"):
        return _part_of(reading, Amount(1 / _PARTS[word], "words", at, at, at + 1, rule="fraction"))
    if word in ("dozen", "hundred") and lower[at - 1] in ("several", "few", "s", "couple", "the", "per", "many"):
        return None
    if word in ("a", "an"):
        if following in ("half", "quarter", "third"):
            return _part_of(reading, Amount(1 / _PARTS[following], "words", at, at, at + 2, rule="fraction"))
        if following not in _SPELLED_MAGNITUDES:
            return _article(reading, at)
    amount = _cardinal(reading, at)
    after = amount.after + (lower[amount.after] == "-")
    parts = _PARTS.get(lower[after], 0)
    if amount.digits < parts and (amount.digits == 1) != lower[after].endswith("s"):
        counts_periods = lower[after].startswith("quarter") and after == amount.after and lower[after + 1] != "of"
        if not counts_periods:
            amount.digits, amount.rule, amount.after = amount.digits / parts, "fraction", after + 1
            return _part_of(reading, amount) or amount
    if amount.digits >= 20 and after > amount.after and lower[after] in _ORDINALS:
        return None
    if part := spelled_part(reading, amount.after):
        amount.digits, amount.after = amount.digits + part[0], part[1]
    elif lower[amount.after] == "point" and SMALL.get(lower[amount.after + 1], 10) < 10:
        decimals = ""
        while SMALL.get(lower[amount.after + 1 + len(decimals)], 10) < 10 and len(decimals) < 6:
            decimals += str(SMALL[lower[amount.after + 1 + len(decimals)]])
        amount.digits, amount.after = float(f"{amount.digits:.0f}.{decimals}"), amount.after + 1 + len(decimals)
    return amount


def _article(reading: Reading, at: int) -> Amount | None:
    """The one of "under an hour" and "a mile and a half"."""
    lower = reading.lower
    halved = lower[at + 2] == "and" and lower[at + 4] == "half"
    if not (halved or lower[at - 1] in _BEFORE_ARTICLE) or len(lower[at + 1]) < 3 or lower[at + 1] == "second":
        return None
    unit = reading.lexicon.unit(reading, at + 1)
    if not unit or lower[unit[1]] == "-" or (lower[at - 1] == "for" and lower[at + 1] != "hour"):
        return None
    return Amount(1.0, "words", at, at, at + 1, rule="words")


def _part_of(reading: Reading, amount: Amount) -> Amount | None:
    """A spelled fraction of a unit, a magnitude or a whole: "half a mile", "a quarter of a million", "half of"."""
    lower = reading.lower
    if lower[amount.first - 1] in ("first", "second", "third", "fourth", "last", "the", "other", "latter", "fiscal"):
        return None
    at = amount.after + (lower[amount.after] in ("of", "-"))
    at += lower[at] in ("a", "an")
    at += lower[at] == "-"
    if lower[at] in _SPELLED_MAGNITUDES or (len(lower[at]) > 2 and reading.lexicon.unit(reading, at)):
        amount.after = at
        return amount
    if lower[amount.after] in ("bath", "baths", "bathroom"):
        return None
    return amount if lower[amount.after] == "of" and lower[amount.first] != "quarter" else None


def _cardinal(reading: Reading, first: int) -> Amount:
    """Whole numbers in words. A single closing magnitude is left unread, so that "two to three million" can share it."""
    lower = reading.lower
    total, group, largest = 0, 0, 16
    at = after = first
    if lower[first] not in SMALL:
        group = 1
        at = after = first + (lower[first] in ("a", "an"))
    while True:
        word = lower[at]
        if word in SMALL and (at == first or _may_add(group, total, SMALL[word], lower[at - 1])):
            group += SMALL[word]
        elif word == "hundred" and 0 < group < 100:
            group *= 100
        elif word == "dozen" and 0 < group < 100:
            group *= 12
        elif word in _SPELLED_MAGNITUDES and group and 2 < MAGNITUDES.get(word, 0) < largest:
            if not total and lower[at + 1 + (lower[at + 1] == "and")] not in SMALL:
                break
            largest = MAGNITUDES[word]
            total, group = total + group * 10**largest, 0
        else:
            break
        at = after = at + 1
        if lower[at] == "-" or (
            lower[at] == "and" and word in MAGNITUDES and not _starts_own_number(reading, at, first)
        ):
            at += 1
    return Amount(float(total + group), "words", first, first, after, rule="words")


def _may_add(group: int, total: int, value: int, before: str) -> bool:
    if not group % 100:
        return bool(group or total) and value > 0
    return group % 100 >= 20 and not group % 10 and 0 < value < 10 and before != "dozen"


def _starts_own_number(reading: Reading, at: int, first: int) -> bool:
    """Whether the "and" at this position parts two numbers, as in "between two hundred and five hundred"."""
    lower = reading.lower
    after = at + 1
    while after < at + 4 and (lower[after] in SMALL or lower[after] == "-"):
        after += 1
    repeats = lower[after] in MAGNITUDES and lower[after] in (lower[at - 1], "hundred")
    return repeats or (lower[first - 1] == "between" and "and" not in lower[after : after + 4])


def _vague(reading: Reading, first: int) -> Amount | None:
    """As in "dozens of" and "tens of millions of": one order of magnitude."""
    lower = reading.lower
    if lower[first + 1] != "of" or lower[first - 1] in ("in", "the", "("):
        return None  # a table's "in thousands of dollars" states no amount
    low, after = _VAGUE[lower[first]], first + 2
    if _VAGUE.get(lower[after], 0) > low:
        low, after = low * _VAGUE[lower[after]], after + 1 + (lower[after + 1] == "of")
    return Amount(float(low), "vague", first, first, after, rule="vague", high=low * 10.0)


def _repeated_in_digits(reading: Reading, amount: Amount) -> Amount:
    """As in "thirty (30) days", which is one number."""
    at = amount.after
    if reading.raw[at] == "(" and reading.raw[at + 1 : at + 3] == [f"{amount.digits:.0f}", ")"]:
        amount.after += 3
    return amount


def european_thousands(reading: Reading, amount: Amount) -> None:
    """€1.200 and "120.000 km" are thousands in any locale: nobody pads such amounts to three decimals."""
    numeral = reading.raw[amount.at]
    if amount.form == "decimal" and numeral[-4:-3] == "." and numeral[0] not in "0." and not amount.power:
        if (amount.unit == "EUR" and numeral[-1] == "0") or (amount.unit == "kilometer" and numeral.endswith("000")):
            amount.digits = float(round(amount.digits * 1000))
