"""Reads what stands around a number: its magnitude and unit."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.quantities import senses
from numseek.indexer.reading.quantities.currencies import SCALED_CODES
from numseek.indexer.reading.quantities.implied import CHARTED, is_next_label
from numseek.indexer.reading.quantities.letters import MAGNITUDE_LETTERS, letter_power
from numseek.indexer.reading.quantities.number_words import MAGNITUDES, spelled_part
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues, tidy
from numseek.indexer.reading.quantities.scientific import inverse_unit
from numseek.indexer.reading.quantities.symbols import is_newtons
from numseek.indexer.reading.quantities.units import read_unit
from numseek.indexer.reading.quantities.unlisted import unlisted_unit

_AFTER_OR = cues("after or")
_SMALL_PARTS = {word: int(power) for word, power in wordlists.pairs("numbers.txt", "small parts").items()}
_BEFORE_UNIT, _LETTERS_IN_BRACKETS = map(cues, ("before a unit", "symbols in square brackets"))
_FULLNESS = cues("how full")
_NEVER_FACTORS = ("money", "count", "sound level", "signal level")
_CLOSING = {"(": ")", "[": "]"}
_RUPEES = cues("rupees")
_AFTER_A_ROUND_NUMBER = cues("after a round number")
_AFTER_AN_ABBREVIATED_MAGNITUDE = cues("after an abbreviated magnitude")
_MAY_SCALE = {
    *MAGNITUDES,
    *MAGNITUDE_LETTERS,
    *_SMALL_PARTS,
    *map(str.lower, SCALED_CODES),
    "dozen",
    "lpa",
    "l",
    "grand",
}


def magnitude(reading: Reading, amount: Amount) -> None:
    """5 million, $5M, 2.4 Cr, and two in a row: "3 lakh crore"."""
    lower = reading.lower
    at = amount.after + (lower[amount.after] == "-")
    word = lower[at]
    if word not in _MAY_SCALE or amount.form == "vague" or (word in CHARTED and is_next_label(reading, amount, at)):
        return
    if word == "dozen":
        amount.digits, amount.after, amount.form = amount.digits * 12, at + 1, "words"
    elif word in MAGNITUDES and not is_newtons(reading, amount, at):
        amount.power, amount.after = MAGNITUDES[word], at + 1
        if (
            len(word) <= 3
            and lower[at + 1] == "."
            and not amount.unit
            and lower[at + 2] in _AFTER_AN_ABBREVIATED_MAGNITUDE
        ):
            amount.after += 1  # 1,2 Mio. €
        elif MAGNITUDES.get(lower[at + 1], 0) > amount.power:
            amount.power, amount.after = amount.power + MAGNITUDES[lower[at + 1]], at + 2
        elif amount.form == "words" and (part := spelled_part(reading, amount.after)):
            amount.digits, amount.after = amount.digits + part[0], part[1]  # "a million and a half"
    elif word in _SMALL_PARTS and lower[at + 1] == "of":
        amount.digits, amount.after = tidy(amount.digits / 10 ** _SMALL_PARTS[word]), at + 1
    elif word == "lpa" or (word == "l" and amount.unit in _RUPEES):
        amount.power = 5
        reading.set_unit(amount, f"{amount.unit or 'INR'} / year" if word == "lpa" else amount.unit, at + 1, "money")
    elif scaled := SCALED_CODES.get(reading.raw[at]):
        amount.power = scaled[1]
        reading.set_unit(amount, scaled[0], at + 1, "money")
    elif word in MAGNITUDE_LETTERS and at == amount.after and amount.rule != "scientific" and amount.form != "words":
        if amount.kind != "money":
            amount.power = letter_power(reading, amount, at)
        elif not reading.gaps[at] or lower[at + 1] not in ("-", "&", "/", "'") or reading.gaps[at + 1]:
            amount.power = MAGNITUDE_LETTERS[word]
        amount.after += amount.power > 0
    elif word == "grand" and (power := letter_power(reading, amount, at)):
        amount.power, amount.after = power, at + 1


def skip_infix(reading: Reading, amount: Amount) -> int:
    """Where the unit would start, past a hyphen, "+", "-plus", "-odd" or "or more"."""
    lower = reading.lower
    at = amount.after
    if lower[at] in (",", ".") and lower[at + 1] == "-" and not reading.gaps[at + 1] and lower[at + 2] == "€":
        return at + 2  # 49,- €
    at += lower[at] == "-" and (not reading.gaps[at] or bool(reading.gaps[at + 1]))
    if lower[at] == ")" and lower[amount.first - 1] == "(" and amount.is_plain_integer and amount.digits < 1000:
        return at + (amount.digits > 1 and lower[at + 1] not in ("in", "a"))  # "(4) burners"
    if lower[at] in _AFTER_A_ROUND_NUMBER:
        at += 1
    elif lower[at] == "or" and lower[at + 1] in _AFTER_OR:
        at += 2
    else:
        return at
    return at + (lower[at] == "-" and not reading.gaps[at])


def unit_after(reading: Reading, amount: Amount) -> bool:
    """5 kg, 5-kg, 5+ years, 12M USD, "3/4 of an inch", "millions of euros"."""
    at = skip_infix(reading, amount)
    lexicon, lower = reading.lexicon, reading.lower
    if lower[at] == "of" and amount.digits < 1 and lower[at + 1] in ("a", "an") and len(lower[at + 2]) > 1:
        at += 2
    elif lower[at] in _BEFORE_UNIT and lower[at + 1] == "mpg":
        amount.attribute, at = lower[at], at + 1
    elif lower[at] in _FULLNESS and lexicon.unit(reading, at + 1):
        at += 1
    found = lexicon.unit(reading, at, reading.query)
    if lower[at + 1] in ("-", "⁻", "^") and (inverse := _bare_inverse(reading, amount, at)):
        reading.set_unit(amount, f"count / {inverse[0]}", inverse[1], "rate")
        return True
    if not found and lower[at] in _CLOSING:
        return _unit_in_brackets(reading, amount, at)
    if not found:
        if unit := unlisted_unit(reading, amount, at):
            reading.set_unit(amount, unit, at + 1, "measure")
        return bool(unit)
    spelled, after = found
    if after == at + 1 and is_next_label(reading, amount, at):
        return False
    is_letter = after == at + 1 and len(lower[at]) == 1 and lower[at].isalpha()
    if is_letter and reading.gaps[at] and reading.raw[at].isupper() and _opens_code(reading, after):
        return False
    if is_letter and (amount.form in ("words", "vague") or lower[at - 1] == ")" or is_aperture(reading, amount)):
        return False
    if (
        is_letter
        and lower[at - 1] == "-"
        and reading.raw[at] not in "VWL"
        and (reading.gaps[at] or lower[at] != reading.raw[at])
    ):
        return False  # the letter of "10-K" or "5 - A view"
    unit = senses.settle(reading, amount, at, after, spelled)
    if not unit:
        return False
    if unit.isupper() and reading.raw[after][:1].isdecimal() and _belongs_to_next(reading, amount, at, after):
        return False
    if reading.raw[after] == "·" and (factor := _second_factor(reading, unit, after)):
        unit, after = f"{unit} * {factor[0]}", factor[1]
    reading.set_unit(amount, unit, after)
    amount.rule = "money" if amount.kind == "money" else "measure"
    if amount.kind == "money" and not amount.power and _is_trailing_magnitude(reading, after):
        amount.power, amount.after = MAGNITUDES[lower[after]], after + 1
    part = spelled_part(reading, after) if lower[after] in ("and", "-") else None
    if part and not lexicon.unit(reading, part[1]):
        amount.digits, amount.after = amount.digits + part[0], part[1]
    return True


def _second_factor(reading: Reading, first: str, dot: int) -> tuple[str, int] | None:
    """The end of a product that the table lacks: "g·cm²", "Ω·cm"."""
    found = reading.lexicon.unit(reading, dot + 1)
    if not found or reading.gaps[dot] or reading.gaps[dot + 1] or inverse_unit(reading, dot + 1):
        return None
    is_physical = all(reading.resolve(unit).kind not in _NEVER_FACTORS for unit in (first, found[0]))
    return found if is_physical and reading.resolve(f"{first} * {found[0]}").kind != "count" else None


def _bare_inverse(reading: Reading, amount: Amount, at: int) -> tuple[str, int] | None:
    """A denominator alone: "400 m−2", "40 s-1". Typed with a hyphen, "1m-2" and "2 kg-3" are ranges."""
    found = inverse_unit(reading, at)
    if found and reading.written[reading.start(at + 1)] in "-–":
        is_range = not reading.gaps[at] or (amount.digits < 2 and reading.raw[at + 2] != "1") or reading.gaps[at + 1]
        return None if is_range else found
    return found


def _is_trailing_magnitude(reading: Reading, at: int) -> bool:
    """The end of "62 USD million", but not the adjective of "$5 million-dollar views"."""
    return reading.lower[at] in MAGNITUDES and reading.raw[at + 1] != "-" and reading.lower[at] not in ("cr", "hundred")


def _unit_in_brackets(reading: Reading, amount: Amount, at: int) -> bool:
    """As in "48 [kg]" and "intake 2 (g/day)". In round brackets, a letter alone is the mark of a list or a clause."""
    close = next((end for end in range(at + 2, at + 7) if reading.raw[end] == _CLOSING[reading.raw[at]]), None)
    inside = reading.text[reading.end(at) : reading.start(close)] if close else ""
    is_year = amount.is_plain_integer and 1900 <= amount.digits <= 2100
    is_symbol = reading.raw[at] == "[" and bool(reading.gaps[at]) and inside in _LETTERS_IN_BRACKETS
    is_name = amount.doubt is Doubt.LABEL or (amount.doubt and reading.raw[at] == "(")
    unit = read_unit(inside, reading.settings) if (len(inside) > 1 or is_symbol) and not (is_year or is_name) else None
    if unit and close:
        reading.set_unit(amount, unit, close + 1, "measure")
    return bool(unit)


def _opens_code(reading: Reading, after: int) -> bool:
    """Whether digits hang on a letter, as in "50 A320 jets"."""
    return not reading.gaps[after] and reading.raw[after].isdecimal() and len(reading.raw[after]) > 1


def is_aperture(reading: Reading, amount: Amount) -> bool:
    """The number of "f/2.8L" has no unit and counts nothing."""
    return reading.lower[amount.first - 1] == "/" and reading.lower[amount.first - 2] == "f"


def _belongs_to_next(reading: Reading, amount: Amount, at: int, after: int) -> bool:
    """Whether a currency between two numbers goes with the second: "three $ 40 vouchers", but not "900 € 3 rooms"."""
    has_cents = reading.raw[at] == "€" and len(reading.raw[after]) == 2  # 12€50
    if not reading.gaps[at] and (reading.gaps[after] or has_cents):
        return False
    if not reading.gaps[after] or amount.form == "words":
        return not reading.raw[at].islower()
    return reading.raw[at] in ("$", "£", "US", "Rs")


def below_zero(reading: Reading, amount: Amount) -> None:
    """As in "5 degrees below zero". Without a scale, it is the locale's."""
    at = amount.after
    if (
        reading.lower[at] == "below"
        and reading.lower[at + 1] == "zero"
        and amount.kind in ("count", "angle", "temperature")
    ):
        amount.digits, amount.high = (-amount.digits, None) if amount.high is None else (-amount.high, -amount.digits)
        reading.set_unit(amount, amount.unit if amount.kind == "temperature" else senses.local_degree(reading), at + 2)


def unit_before(reading: Reading, amount: Amount) -> bool:
    """The unit in a label: "Weight (kg): 70"."""
    close = amount.first - 1 - (reading.raw[amount.first - 1] in (":", "="))
    if reading.raw[close] not in (")", "]") or reading.touches(amount.after):
        return False
    for start in range(close - 1, max(close - 6, 1), -1):
        if reading.raw[start - 1] in ("(", "["):
            inside = reading.text[reading.start(start) : reading.end(close - 1)]
            unit = read_unit(inside, reading.settings) if len(inside) > 1 or inside in "m%$£€" else None
            if unit and reading.raw[start - 2].isalpha():
                reading.set_unit(amount, unit, rule="measure")
            break
    return amount.unit is not None
