"""Reads powers of ten and the powers of units, as they are typeset and as converters flatten them."""

import re

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues, scaled, tidy
from numseek.indexer.reading.quantities.table import LENGTHS
from numseek.indexer.reading.text.tokens import SUPERSCRIPTS

AFTER_MANTISSA = frozenset(("e", "x", "×", "*", "·", "^", "⁻", "10", *SUPERSCRIPTS))
_LARGEST_EXPONENT = 60
_POWER = rf"(?:\ ?(?:\^|\*\*)\ ?[({{]?(?P<power>[-+]?\d{{1,3}})(?!\d)[)}}]?|(?P<raised>[⁻⁺]?[{SUPERSCRIPTS}]{{1,3}}))"
_TIMES_TEN = r"\ ?[x×X*·]\ ?10"
_TYPESET = deferred(rf"[eE](?P<e>[-+]?\d++)|(?:{_TIMES_TEN}|\ 10)(?:{_POWER}|(?P<typed>[eE]\d\d?|\*\d\d?(?=/))(?!\d))")
_FLATTENED = deferred(rf"{_TIMES_TEN}(\ ?-[1-9]\d?|\ ?(?:[2-9]|[12]\d))(?![.,]?\d)")
_POWER_OF_TEN = deferred(_POWER)
_LOWERED = str.maketrans(SUPERSCRIPTS + "⁻⁺", "0123456789-+", "eE*")
_UNIT_POWER = deferred(r"(?:\^[({]?-|\ ?-|⁻)([123¹²³])(?![.,/]?\d|[^\W\d])")
_POWERS = {"1": 1, "¹": 1, "2": 2, "²": 2, "3": 3, "³": 3}
_TINY_THINGS, _FUNCTION = map(cues, ("tiny things", "function"))


def apply_exponent(reading: Reading, amount: Amount) -> bool:
    """1.5e-3, 3 × 10^8, 10⁶, 150x109/L, 10 −7. False if the exponent is absurd."""
    end = reading.end(amount.after - 1)
    digits, exponent = amount.digits, ""
    if reading.raw[amount.after] == "-":
        if amount.after == amount.at + 1 and _is_flat_power(reading, amount.after):
            digits, exponent, end = 1.0, f"-{reading.raw[amount.after + 1]}", reading.end(amount.after + 1)
    elif match := _TYPESET.match(reading.text, end):
        exponent, end = match[match.lastgroup or 0], match.end()
    elif digits == 10 and (match := _POWER_OF_TEN.match(reading.text, end)):
        digits, exponent, end = 1.0, match[match.lastgroup or 0], match.end()
    elif (match := _FLATTENED.match(reading.text, end)) and _is_flattened(reading, amount, match):
        exponent, end = match[1], match.end()
    if not exponent:
        return True
    exponent = exponent.translate(_LOWERED)
    if len(exponent) > 4 or abs(int(exponent)) > _LARGEST_EXPONENT:
        return False
    amount.digits = scaled(digits, int(exponent))
    amount.form, amount.rule, amount.after = "decimal", "scientific", reading.after(amount.after, end)
    return True


def leave_brackets(reading: Reading, previous: Amount, amount: Amount) -> None:
    """Lets both numbers of "(2.4 ± 0.3) × 10−3 s" and "(40-50) nm" reach what stands after their bracket."""
    is_pair = reading.raw[previous.first - 1] == "(" and reading.lower[previous.after : amount.first] in (["±"], ["-"])
    if not is_pair or previous.unit or previous.kind == "year":
        return
    scale = Amount(1.0, "decimal", amount.at, amount.first, amount.after + 1)
    has_scale = reading.lower[scale.after] in ("x", "×") and apply_exponent(reading, scale) and scale.digits != 1
    if has_scale or (reading.lower[scale.after] not in _FUNCTION and reading.lexicon.unit(reading, scale.after)):
        previous.first, amount.after = previous.first - 1, scale.after
        for end in (previous, amount):
            end.digits = tidy(end.digits * scale.digits)


def _is_flat_power(reading: Reading, dash: int) -> bool:
    """Whether the dash after a 10 is an exponent's: "10−6 mbar" and "10 −12", but not the range "10−20 kg"."""
    exponent, is_spaced = reading.raw[dash + 1], bool(reading.gaps[dash])
    if reading.gaps[dash + 1] or not exponent.isdecimal() or exponent[0] == "0" or len(exponent) > 2:
        return False
    if reading.written[reading.start(dash)] == "−":
        return is_spaced or len(exponent) == 1
    # No range descends so, and no score has a unit's symbol.
    is_symbol = len(reading.raw[dash + 2]) <= 4 and reading.lower[dash + 2] not in _FUNCTION
    unit = reading.lexicon.unit(reading, dash + 2) if len(exponent) == 1 and is_symbol else None
    return bool(unit and reading.resolve(unit[0]).system != "imperial")


def _is_flattened(reading: Reading, amount: Amount, match: re.Match[str]) -> bool:
    """Tells "2.5 × 105 cells" and "4 × 10 −7 m" from the sides of "8.5 x 105 cm" and the sets of "3 x 10-12 reps"."""
    at = reading.after(amount.after, match.end())
    following, unit = reading.lower[at], reading.lexicon.unit(reading, at)
    if following in ("x", "×") or reading.lower[amount.first - 1] in ("x", "×"):
        return False
    if following in ("/", "per") or following in _TINY_THINGS or (unit and reading.raw[unit[1]] == "/"):
        return True
    is_typeset = "×" in match[0] or amount.form == "decimal"
    if "-" in match[1]:
        return is_typeset or bool(unit) or int(match[1]) > -10
    is_side = unit and unit[0] in LENGTHS and unit[0] != "kilometer"
    return amount.digits < 10 and ((" " in match[1] and is_typeset) or (amount.form == "decimal" and not is_side))


def inverse_unit(reading: Reading, at: int) -> tuple[str, int] | None:
    """The denominator that a unit with a negative power stands for, and the position after it: s-1, m⁻³, kg^{-1}."""
    if reading.raw[at + 1] not in ("-", "⁻", "^") or not (match := _UNIT_POWER.match(reading.text, reading.end(at))):
        return None
    found, power, after = reading.lexicon.spelling(reading, at), _POWERS[match[1]], reading.after(at, match.end())
    unit = "year" if reading.raw[at] == "a" else found[0] if found and found[1] == at + 1 else None
    if not unit or unit.isupper():
        return None
    if reading.raw[at + 1] == "^":
        after += reading.raw[at + 2] in ("(", "{") and reading.raw[after] in (")", "}")
    elif reading.raw[at + 1] == "-" and _ends_range(reading, unit, after):
        return None
    if power == 1 or unit == "second":
        return " / ".join([unit] * power), after
    return (f"{unit} ** {power}", after) if unit in LENGTHS else None


def _ends_range(reading: Reading, unit: str, at: int) -> bool:
    """Whether a like unit follows, as in "30 s-1 min" and unlike in "m-2 s-1"."""
    found = reading.lexicon.unit(reading, at)
    if not found or reading.raw[found[1]] in ("-", "⁻", "^") or reading.lower[at] == "in":
        return False
    return reading.resolve(found[0]).kind == reading.resolve(unit).kind
