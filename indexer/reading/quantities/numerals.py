"""Reads one number: digits in any common style, fractions, scientific notation or words."""

import unicodedata
from math import gcd

from numseek.indexer.numerals import OTHER_MARK, plain_digits
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.nouns import SHORT_NOUNS, singular_of
from numseek.indexer.reading.quantities.number_words import FIRST_WORDS, read_words, spelled_part
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues
from numseek.indexer.reading.quantities.scientific import AFTER_MANTISSA, apply_exponent
from numseek.indexer.reading.text.tokens import VULGAR_FRACTIONS

_FRACTIONS = {mark: unicodedata.numeric(mark) for mark in VULGAR_FRACTIONS}
_NAMES = cues("names") | (cues("labels") - cues("weak labels"))
_PART_ENDINGS = cues("ordinal endings") | {f"{ending}s" for ending in cues("ordinal endings")}
STARTERS = FIRST_WORDS | set(_FRACTIONS)

_LONGEST_NUMERAL = 40
_SPACE_GROUPS = deferred(r"(?!0)\d{1,3}(?P<gap>[ '])\d{3}(?:(?P=gap)\d{3}){0,5}(?:[.,]\d{1,2})?(?![.,/:]?\d)")
_SENSOR_SIZE = deferred(r'[1-4]\.\d\d?[ -]{0,3}(?:"|in)')  # 1/2.3-inch
# How a number with three decimals must end to be thousands. Some currencies have no decimals, and dinars have three.
_THOUSANDS_PADDING = (
    {"EUR": "0", "BRL": "0", "kilometer": "000", "meter ** 2": "00"}
    | dict.fromkeys(cues("currencies without decimals"), "")
    | dict.fromkeys(cues("currencies with three decimals"))
)
_AFTER_ALTERNATIVES = cues("after alternatives")


def read_number(reading: Reading, at: int) -> Amount | None:
    """The number that starts at a token, if one does."""
    token = reading.lower[at]
    if token in _FRACTIONS:
        return Amount(_FRACTIONS[token], "fraction", at, at, at + 1, rule="fraction")
    if token in FIRST_WORDS:
        return read_words(reading, at)
    amount = _digits(reading, at)
    if not amount:
        return None
    following = reading.lower[at + 1]
    if amount.form == "integer" and (not following.isalpha() or following == "and"):
        _ = _spaced_groups(reading, amount) or _fraction(reading, amount) or _mixed_fraction(reading, amount)
    following = reading.lower[amount.after]
    may_have_exponent = following in AFTER_MANTISSA or (following == "-" and token == "10")
    if may_have_exponent and not apply_exponent(reading, amount):
        return None
    return amount


def _digits(reading: Reading, at: int) -> Amount | None:
    """1234, 1,234.5, 3,75,000, 1.234,5. The locale settles one separator before three digits."""
    token = reading.raw[at]
    if len(token) > _LONGEST_NUMERAL:
        return None
    if token.isdecimal():
        return Amount(float(token), "odd" if token[0] == "0" and len(token) > 1 else "integer", at, at, at + 1)
    mark = "," if reading.decimal_comma else "."
    digits = plain_digits(token, mark) or plain_digits(token, mark := OTHER_MARK[mark])
    if not digits:
        return None
    form = "grouped" if OTHER_MARK[mark] in token else "decimal"
    if form == "decimal" and mark == "," and not reading.decimal_comma:
        # Abroad "1,5" is a decimal, but "1234,567" is a slip and "1,2345" a list.
        whole, _, part = token.partition(",")
        if len(part) > 3 and whole != "0":
            return None
        digits, form = whole + part if len(part) == 3 and whole != "0" else digits, "odd"
    return Amount(float(digits), form, at, at, at + 1)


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
        kind = reading.resolve(unit[0]).kind if unit else None
        is_in_name = not reading.gaps[at] and (before.isalpha() or (before == "-" and reading.raw[at - 2].isalpha()))
        if before.lower() in _NAMES or kind == "data size" or (is_in_name and unit):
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
    if above == "1" and slash == "/" and _SENSOR_SIZE.match(reading.text, reading.start(at + 2)):
        return 1 / float(below)
    if slash != "/" or not (above.isdecimal() and below.isdecimal()) or len(above) > 2 or len(below) > 4:
        return None
    top, bottom = int(above), int(below)
    usual = top == 1 or (bottom in (3, 4, 8, 16, 32, 64) and gcd(top, bottom) == 1)
    following = reading.lower[at + 3]
    usual = usual or _has_ending(reading, at + 3) or (bottom in (32, 64) and following == '"' and top < 20)
    if not usual or not 0 < top < bottom or following in _AFTER_ALTERNATIVES:
        return None
    if SHORT_NOUNS.get(following) == "bedroom" or (following == "/" and reading.raw[at + 4].isdecimal()):
        return None
    return top / bottom


def _has_ending(reading: Reading, at: int) -> bool:
    """The end of "2/3rds" and "1/100th"."""
    return reading.lower[at] in _PART_ENDINGS and not reading.gaps[at]


def _fraction(reading: Reading, amount: Amount) -> bool:
    """1/2 and 15/16, but not the alternatives of "8/16 GB" or the score "7/10"."""
    value = _proper_fraction(reading, amount.at)
    if value:
        amount.digits, amount.form, amount.rule = value, "fraction", "fraction"
        amount.after = amount.at + 3 + _has_ending(reading, amount.at + 3)
    return bool(value)


def _mixed_fraction(reading: Reading, amount: Amount) -> bool:
    """1½, 1 1/2, 15-1/2, "2 and a half"."""
    lower = reading.lower
    at = amount.after + (lower[amount.after] in ("-", "and"))
    if lower[at] in _FRACTIONS:
        part, after = _FRACTIONS[lower[at]], at + 1
    elif lower[at + 1] == "/" and (value := _proper_fraction(reading, at)):
        part, after = value, at + 3 + _has_ending(reading, at + 3)
    elif spelled := spelled_part(reading, amount.after):
        part, after = spelled
    else:
        return False
    amount.digits += part
    amount.form, amount.rule, amount.after = "fraction", "fraction", after
    return True


def european_thousands(reading: Reading, amount: Amount) -> None:
    """€1.200 and "120.000 km" are thousands in any locale: nobody pads such amounts to three decimals."""
    if not _may_be_thousands(reading, amount):
        return
    padding = _THOUSANDS_PADDING.get(amount.unit or "", "000" if amount.kind == "money" else None)
    if amount.unit == "kilometer" and amount.digits >= 10:
        padding = "00"  # 87.500 km is an odometer's, and 5.300 km a race track's
    if padding is not None and reading.raw[amount.at].endswith(padding):
        _make_thousands(amount)


def thousands_alike(reading: Reading, one: Amount, other: Amount) -> None:
    """If the point in one end of a range marks thousands, so does the other's: "85.000-105.000 €"."""
    for sure, unsure in (one, other), (other, one):
        is_pointed = sure.form == "grouped" and "." in reading.raw[sure.at] and plain_digits(reading.raw[sure.at], ",")
        if is_pointed and _may_be_thousands(reading, unsure):
            _make_thousands(unsure)


def _may_be_thousands(reading: Reading, amount: Amount) -> bool:
    numeral = reading.raw[amount.at]
    return amount.form == "decimal" and not amount.power and numeral[-4:-3] == "." and numeral[0] not in "0."


def _make_thousands(amount: Amount) -> None:
    amount.digits, amount.form = float(round(amount.digits * 1000)), "grouped"
