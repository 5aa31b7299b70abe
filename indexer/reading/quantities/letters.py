"""Settles whether a letter after a number is a magnitude: 85K, 5m users, but not a 4K screen or 0.5 M NaCl."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.quantities.ages import is_patient
from numseek.indexer.reading.quantities.currencies import is_currency
from numseek.indexer.reading.quantities.nouns import COMMON_NOUNS, singular_of
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues
from numseek.indexer.reading.quantities.scientific import inverse_unit

_MONEY, _LENGTH, _HEAT, _SCREENS, _GOLD, _RACES = map(cues, ("money", "length", "heat", "screens", "gold", "races"))
_FUNCTION, _IN_MILLIONS, _QUANTIFIERS = map(cues, ("function", "in millions", "quantifiers"))
MAGNITUDE_LETTERS = {word: int(power) for word, power in wordlists.pairs("numbers.txt", "magnitude letters").items()}
_OHMS = cues("ohms")
_COSTLY = cues("costly things")
_LARGE = _MONEY | cues("numerous")
_SOLUTIONS, _BLOOD_VOLUMES = map(cues, ("solutions", "volumes of blood counts"))
_LONG_DISTANCES = cues("long distances")
_AFTER_A_DISTANCE = cues("after a distance")


def letter_power(reading: Reading, amount: Amount, at: int) -> int:
    """The power of ten that a letter after a number without a currency stands for, or 0."""
    letter, raw, following = reading.lower[at], reading.raw[at], reading.lower[at + 1]
    power, touching = MAGNITUDE_LETTERS[letter], not reading.gaps[at]
    if is_patient(reading, amount):
        return 0
    if following == "/" and raw in ("K", "k", "M") and reading.lower[at + 2] in _BLOOD_VOLUMES:
        return power  # "250 K/µL"
    if is_currency(reading, at + 1) and not reading.raw[at + 2][:1].isdecimal():
        return power
    if letter == "k":
        return power if _is_thousand(reading, amount, at) else 0
    if letter == "grand":
        return power if raw.islower() and (following in _FUNCTION or not following.isalpha()) else 0
    if letter == "t":
        return power if raw == "T" and following in ("tokens", "parameters") else 0
    if following in ("²", "³", "^", "/", "&") or reading.touches(at + 1) or raw == "mM" or inverse_unit(reading, at):
        return 0
    counts = _noun_after(reading, at) in _IN_MILLIONS
    large = reading.distance(amount, _LARGE, 6, 3)
    if reading.query and letter == "m" and touching and amount.digits < 100:
        large = large or reading.distance(amount, _COSTLY, 4) * (following not in _AFTER_A_DISTANCE)
    long = reading.distance(amount, _LENGTH, 4, 3)
    if raw == "M" and not counts and not large:
        is_company = amount.digits == 3 and touching and reading.lower[amount.first - 1] not in _QUANTIFIERS
        return 0 if long or is_company or is_molar(reading, amount, at) else power
    if letter == "b":
        is_amount = amount.form == "decimal" or reading.lower[amount.first - 1] in _QUANTIFIERS
        return power if counts or ((large or is_amount) and (touching or raw == "B")) else 0
    if raw == "mm":
        return power if 0 < large <= 3 and touching and reading.lower[amount.first - large] in _MONEY - {"cap"} else 0
    return power if counts or (large and not long and (raw != "m" or touching or large <= 3)) else 0


def _noun_after(reading: Reading, at: int) -> str:
    """The word after a letter, past a plus or the other end of a range: "7B+ users", "7B to 13B parameters"."""
    mark, number, letter, noun = reading.lower[at + 1 : at + 5]
    if mark in ("-", "to", "and", "or") and number[:1].isdecimal() and letter == reading.lower[at]:
        return noun
    return number if mark == "+" else mark


def _is_thousand(reading: Reading, amount: Amount, at: int) -> bool:
    following, touching = reading.lower[at + 1], not reading.gaps[at]
    if following in _IN_MILLIONS or following in _LONG_DISTANCES or singular_of(following) in COMMON_NOUNS:
        return True
    if reading.touches(at + 1) or following in _OHMS or inverse_unit(reading, at):
        return False
    if amount.digits in (9, 10, 14, 18, 22, 24) and following in _GOLD:
        return False
    if following in _RACES and amount.digits <= 100:
        return False
    if amount.digits in (2, 2.5, 2.7, 2.8, 3, 4, 5, 6, 8) and touching:
        screen = reading.distance(amount, _SCREENS, 3, 3) and reading.lower[amount.first - 1] not in _QUANTIFIERS
        stated = reading.lower[amount.first - 1] in _QUANTIFIERS or reading.raw[amount.first - 1] in ("-", "to", "and")
        stated = stated or (following in ("-", "to", "and") and reading.raw[at + 2][:1].isdecimal())
        if screen or (amount.digits in (4, 8) and not stated and not reading.distance(amount, _LARGE, 4, 2)):
            return False
    heat = reading.distance(amount, _HEAT, 8, 3)
    large = reading.distance(amount, _LARGE, 6 if touching else 2, 2 if touching else 1)
    if heat and (not large or heat < large) and (reading.raw[at] == "K" or reading.query):
        return False
    if reading.raw[at] == "k" or large:
        return True
    if reading.raw[amount.at].endswith(".15"):
        return False  # a round temperature in Celsius, as in 298.15K
    return touching and not (amount.form == "integer" and 1800 <= amount.digits <= 6500)


def is_molar(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether an M is the strength of a solution."""
    following = reading.raw[at + 1]
    formula = 1 < len(following) < 7 and following[0].isupper() and not following.istitle() and bool(reading.gaps[at])
    return formula or bool(reading.distance(amount, _SOLUTIONS, 3, 3))
