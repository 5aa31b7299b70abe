"""Settles the everyday spellings that have several meanings: m, M, K, in, pound and their like."""

from numseek.indexer.reading.quantities.currencies import DOUBTFUL_CURRENCIES, looks_like_money
from numseek.indexer.reading.quantities.implied import precedes_sized_thing, unit_of_label
from numseek.indexer.reading.quantities.letters import is_molar
from numseek.indexer.reading.quantities.number_words import SMALL
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues
from numseek.indexer.reading.quantities.symbols import SYMBOL_SENSES, Sense

_MONEY, _WEIGHT, _LENGTH = map(cues, ("money", "weight", "length"))
_HEAT, _ANGLE, _SCREENS = map(cues, ("heat", "angle", "screens"))
_NETWORKS, _GOLD, _RACES = map(cues, ("networks", "gold", "races"))
_QUANTIFIERS, _MEMORY, _BEFORE_TEMPERATURE = map(cues, ("quantifiers", "memory", "before a temperature"))
_SHORT_TIMES, _SEASONINGS = map(cues, ("short times", "seasonings"))
_HOT_OR_COLD = cues("heat") | cues("weather")
_FAHRENHEIT_LOCALES = cues("fahrenheit locales")
_LINKS_AFTER_INCHES = cues("links after inches")
_AFTER_INCHES = cues("after inches")
_JOINED_RATE_WORDS = cues("joined rate words")
_PAID_PERIODS = cues("paid periods")
_JOURNEYS = cues("journeys")
_BEFORE_SECONDS = cues("before seconds")
_DIMENSIONS = cues("dimensions")
_AFTER_A_SIDE = cues("after a side")
_NOT_AFTER_INCHES = cues("function") | cues("not after inches") | SMALL.keys()
_LARGEST_IN_INCHES = 119


def _inch_word(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """As in "12 in wide", "12in" and "42 in table", but not "12 in the morning"."""
    following = reading.lower[at + 1]
    if following == "-":
        return None if reading.raw[at + 2][:1].isdecimal() and not reading.gaps[at + 1] else unit
    if not reading.gaps[at] or reading.lower[at - 1] == "-" or following in _AFTER_INCHES:
        return unit
    if following in _LINKS_AFTER_INCHES:
        is_side = reading.lower[amount.first - 1] in ("x", "×")
        return unit if is_side or reading.raw[at + 2][:1].isdecimal() or reading.query else None
    if not following[:1].isalnum():
        return None if following in ("$", "£", "€", '"', "'", "#") else unit
    if following == "in" or (following in _LENGTH and reading.lower[at + 2] not in ("school", "-")):
        return unit if following not in _DIMENSIONS else None
    if amount.value > _LARGEST_IN_INCHES or following in _NOT_AFTER_INCHES or reading.raw[at + 1][0].isdecimal():
        return None
    opens_query = reading.query and not amount.first and reading.raw[at + 1].islower() and amount.form != "words"
    is_size = following in _SCREENS or (amount.form != "words" and precedes_sized_thing(reading, amount, at + 1))
    return unit if is_size or (opens_query and not reading.lexicon.unit(reading, at + 1)) else None


def _quote_mark(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """27" and 6', but not the end of a quotation or the 's of "1990's"."""
    mark = reading.raw[at]
    if reading.lower[at + 1] == "s" and not reading.gaps[at + 1]:
        return None
    if reading.gaps[at] and (reading.touches(at + 1) or amount.form == "words"):
        return None
    for before in range(amount.first - 1, max(amount.first - 14, -1), -1):
        if reading.raw[before] == mark:
            opens = reading.gaps[before] and not reading.raw[before - 1][-1:].isdecimal()
            encloses = opens and reading.raw[before + 1].isalpha() and reading.lower[at + 1] not in _AFTER_A_SIDE
            return None if encloses and mark not in reading.raw[at + 1 : at + 8] else unit
    return None if amount.is_plain_integer and 1900 <= amount.digits <= 2100 else unit


def _pound(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """The nearer of a word of weight and a word of money decides; then a magnitude; then the locale."""
    if unit != "pound" or reading.lower[at + 1] == "of" or reading.lower[at - 1] == "-":
        return unit
    weight, money = reading.distance(amount, _WEIGHT, 10, 3), reading.distance(amount, _MONEY, 10, 3)
    if weight or money:
        return unit if weight and (not money or weight <= money) else "GBP"
    by_period = reading.lower[at + 1] in _JOINED_RATE_WORDS and reading.lower[at + 2] in _PAID_PERIODS
    return "GBP" if amount.power >= 6 or by_period or reading.settings.locale == "en-GB" else unit


def _degree(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Beside a word of heat, degrees are on the locale's scale."""
    heat, angle = reading.distance(amount, _HOT_OR_COLD, 10, 4), reading.distance(amount, _ANGLE, 6, 4)
    if not heat and not angle and amount.digits % 45 and reading.lower[at] == "degrees":
        heat = reading.lower[amount.first - 1] in _BEFORE_TEMPERATURE or reading.lower[amount.first] == "minus"
    if unit != "degree" or not heat or (angle and angle < heat):
        return unit
    return unit_of_label(reading, amount) or local_degree(reading)


def local_degree(reading: Reading) -> str:
    """The temperature scale of the locale."""
    return "degree_Fahrenheit" if reading.settings.locale in _FAHRENHEIT_LOCALES else "degree_Celsius"


def _metre(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1] == "&" and not reading.gaps[at + 1]:
        return None
    if reading.lower[at + 1] in _JOURNEYS and amount.digits <= 30:
        return "minute"
    if reading.raw[at] != "M" or unit != "meter":
        return unit
    if is_molar(reading, amount, at):
        return "molar"
    return unit if reading.distance(amount, _LENGTH, 4, 3) else None


def _kelvin(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if unit != "kelvin":
        return unit
    if reading.lower[at + 1] in _RACES:
        return "kilometer"
    return unit if reading.gaps[at] or amount.digits > 24 or reading.distance(amount, _HEAT, 8, 3) else None


def _gram(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Not the networks 2G to 6G."""
    if reading.lower[at + 1] in _MEMORY or (reading.raw[at] == "G" and reading.distance(amount, _MEMORY, 2)):
        return "gigabyte"
    is_network = amount.digits in (2, 2.4, 3, 4, 5, 6) and not reading.gaps[at] and reading.lower[at + 1] != "of"
    if is_network and (reading.raw[at] == "G" or reading.distance(amount, _NETWORKS, 2, 2)):
        return None
    return unit


def _second(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """9.58s and "30 s", but not the 1990s or an iPhone 6s."""
    if reading.gaps[at] or amount.form in ("decimal", "fraction"):
        return unit if reading.raw[at] == "s" else None
    before = reading.lower[amount.first - 1]
    timed = before in _QUANTIFIERS or reading.distance(amount, _SHORT_TIMES, 2, 1) or before in _BEFORE_SECONDS
    return unit if timed and amount.digits < 1000 and (before != "in" or amount.digits % 10) else None


def _penny(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    is_resolution = amount.digits in (240, 360, 480, 540, 576, 720, 1080, 1200, 1440, 2160, 4320)
    return None if is_resolution or reading.gaps[at] else "penny"


def _spaced(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Letters that mark a model when they touch the number: 5500U, 3D."""
    return unit if reading.gaps[at] or reading.lower[at + 1] == "/" else None


def _day(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    timed = reading.lower[amount.first - 1] in _QUANTIFIERS or reading.distance(amount, _SHORT_TIMES, 2, 1)
    return unit if reading.raw[at] == "d" and (reading.gaps[at] or 7 <= amount.digits < 100 or timed) else None


def _ton(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1 + (reading.lower[at + 1] == ".")] in _SEASONINGS and amount.digits <= 4:
        return "teaspoon"
    return None if reading.lower[at + 1] == "-" else unit


def _unless_before(*words: str) -> Sense:
    return lambda reading, amount, at, unit: None if reading.lower[at + 1] in words else unit


def _only_one(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """In the singular, these follow an ordinal or start a name."""
    return unit if amount.digits <= 1 else None


def _never(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    return None


_SENSES: dict[str, Sense] = {
    **SYMBOL_SENSES,
    "in": _inch_word,
    '"': _quote_mark,
    "'": _quote_mark,
    "pound": _pound,
    "pounds": _pound,
    "°": _degree,
    "deg": _degree,
    "degree": _degree,
    "degrees": _degree,
    "m": _metre,
    "k": _kelvin,
    "g": _gram,
    "s": _second,
    "p": _penny,
    "u": _spaced,
    "w": lambda reading, amount, at, unit: (
        None if reading.raw[at : at + 2] == ["w", "/"] and reading.gaps[at] else unit
    ),
    "bar": lambda reading, amount, at, unit: (
        None if amount.form == "words" or reading.lower[at + 1].startswith("stool") else unit
    ),
    "d": _day,
    "t": _ton,
    "rp": lambda reading, amount, at, unit: unit if amount.value >= 100 else None,
    "pp": lambda reading, amount, at, unit: "page" if amount.digits > 20 else unit,
    "kt": _unless_before(*_GOLD),
    "sterling": _unless_before("silver"),
    "hp": _unless_before("laptop", "laptops", "printer", "printers"),
    "ac": lambda reading, amount, at, unit: unit if amount.form == "decimal" else None,
    "stone": _unless_before("steps", "walls", "houses", "buildings", "tools", "ring"),
    "stones": _never,
    "tesla": lambda reading, amount, at, unit: unit if amount.digits < 200 else None,
    "century": _only_one,
    "millennium": _only_one,
}


def settle(reading: Reading, amount: Amount, at: int, after: int, unit: str) -> str | None:
    """The unit that the spelling from `at` to `after` stands for here, or None if it is no unit."""
    if unit in reading.lexicon.own:
        return unit
    if reading.raw[at] in DOUBTFUL_CURRENCIES and unit.isupper():
        is_sum = looks_like_money(reading, amount) or reading.distance(amount, _MONEY, 4)
        return unit if is_sum and reading.raw[at] != "R" else None
    sense = _SENSES.get(reading.lower[at])
    return sense(reading, amount, at, unit) if sense and after == at + 1 else unit
