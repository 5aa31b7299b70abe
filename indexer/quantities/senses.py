"""Settles the spellings that have several meanings: m, M, K, in, pound and their like."""

from collections.abc import Callable

from numseek.indexer.quantities import tables
from numseek.indexer.quantities.ages import is_patient
from numseek.indexer.quantities.nouns import COMMON_NOUNS, singular_of
from numseek.indexer.quantities.number_words import MAGNITUDES
from numseek.indexer.quantities.reading import Amount, Reading, cues
from numseek.indexer.quantities.units import SI_PREFIXES, resolve

MAGNITUDE_LETTERS = {word: int(power) for word, power in tables.pairs("numbers.txt", "magnitude letters").items()}
_MONEY, _WEIGHT, _LENGTH, _HEAT, _ANGLE = map(cues, ("money", "weight", "length", "heat", "angle"))
_SCREENS, _NETWORKS, _GOLD, _RACES = map(cues, ("screens", "networks", "gold", "races"))
_FUNCTION, _IN_MILLIONS, _QUANTIFIERS = map(cues, ("function", "in millions", "quantifiers"))
_CHANGES = cues("changes") | {"rise", "fall", "drop", "increase", "stake", "growth", "rate"}
_LARGE = _MONEY | cues("numerous")
_DOUBTFUL_CURRENCIES = cues("doubtful currencies")
_SOLUTIONS = cues("solutions")
_LINKS = cues("links")
_GENES = cues("genes")
_GEMS = cues("gems")
_PRESSURE = cues("air pressure")
_MEMORY = cues("memory")
_ENGINES, _LIQUIDS, _BEFORE_TEMPERATURE = map(cues, ("engines", "liquids", "before a temperature"))
_CAPACITORS = cues("capacitors")
_MAGNETS = cues("magnets")
_SHORT_TIMES = cues("short times")
_HOT_OR_COLD = _HEAT | {"low", "high", "chills", "frost", "thermometer"}
_FAHRENHEIT_LOCALES = ("en", "en-US", "es-US")


def is_currency(reading: Reading, at: int) -> bool:
    """Whether a currency is spelled at this token."""
    found = reading.lexicon.spelling(reading, at)
    return bool(found and resolve(found[0], reading.settings).kind == "money")


def looks_like_money(reading: Reading, amount: Amount) -> bool:
    """Whether a number is written as amounts are and as model numbers are not: 1,200, 9.99 or 5 million."""
    following = reading.lower[amount.after]
    has_magnitude = following in MAGNITUDES or (reading.raw[amount.after] == "m" and not reading.gaps[amount.after])
    return amount.form == "grouped" or amount.power > 0 or has_magnitude or reading.raw[amount.at][-3:-2] == "."


def letter_power(reading: Reading, amount: Amount, at: int) -> int:
    """The power of ten that a letter after a number without a currency stands for, or 0."""
    letter, raw, following = reading.lower[at], reading.raw[at], reading.lower[at + 1]
    power, touching = MAGNITUDE_LETTERS[letter], not reading.gaps[at]
    if is_patient(reading, amount):
        return 0
    if is_currency(reading, at + 1) and not reading.raw[at + 2][:1].isdecimal():
        return power
    if letter == "k":
        return power if _is_thousand(reading, amount, at) else 0
    if letter == "grand":
        return power if raw.islower() and (following in _FUNCTION or not following.isalpha()) else 0
    if letter == "t":
        return power if raw == "T" and following in ("tokens", "parameters") else 0
    if following in ("²", "³", "^", "/") or reading.touches(at + 1):
        return 0
    counts = (reading.lower[at + 2] if following == "+" else following) in _IN_MILLIONS
    large = reading.distance(amount, _LARGE, 6, 3)
    long = reading.distance(amount, _LENGTH, 4, 3)
    if raw == "M" and not counts and not large:
        is_company = amount.digits == 3 and touching and reading.lower[amount.first - 1] not in _QUANTIFIERS
        return 0 if long or is_company or _is_molar(reading, amount, at) else power
    if letter == "b":
        is_amount = amount.form == "decimal" or reading.lower[amount.first - 1] in _QUANTIFIERS
        return power if counts or ((large or is_amount) and (touching or raw == "B")) else 0
    if raw == "mm":
        return power if 0 < large <= 3 and touching and reading.lower[amount.first - large] in _MONEY - {"cap"} else 0
    return power if counts or (large and not long and (raw != "m" or touching or large <= 3)) else 0


def _is_thousand(reading: Reading, amount: Amount, at: int) -> bool:
    following, touching = reading.lower[at + 1], not reading.gaps[at]
    if following in _IN_MILLIONS or following in ("miles", "km", "mi") or singular_of(following) in COMMON_NOUNS:
        return True
    if reading.touches(at + 1) or following in ("ohm", "ohms"):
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


def _is_molar(reading: Reading, amount: Amount, at: int) -> bool:
    following = reading.raw[at + 1]
    formula = 1 < len(following) < 7 and following[0].isupper() and not following.istitle() and bool(reading.gaps[at])
    return formula or bool(reading.distance(amount, _SOLUTIONS, 3, 3))


Sense = Callable[[Reading, Amount, int, str], str | None]


def _inch_word(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """As in "12 in wide" and "12in", but not "12 in the morning"."""
    following = reading.lower[at + 1]
    if following == "-":
        return None if reading.raw[at + 2][:1].isdecimal() and not reading.gaps[at + 1] else unit
    if not reading.gaps[at] or reading.lower[at - 1] == "-" or following in ("x", "by", "of", "w", "h", "d", "l"):
        return unit
    if following in ("to", "and", "or"):
        return unit if reading.raw[at + 2][:1].isdecimal() or reading.query else None
    if not following[:1].isalnum():
        return None if following in ("$", "£", "€", '"', "'", "#") else unit
    if following == "in" or (following in _LENGTH and reading.lower[at + 2] not in ("school", "-")):
        return unit if following not in ("length", "height", "width", "depth", "diameter") else None
    return unit if following in _SCREENS and amount.digits < 120 else None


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
            encloses = opens and reading.raw[before + 1].isalpha() and reading.lower[at + 1] not in ("x", "w", "h", "d")
            return None if encloses and mark not in reading.raw[at + 1 : at + 8] else unit
    return None if amount.is_plain_integer and 1900 <= amount.digits <= 2100 else unit


def _pound(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """The nearer of a word of weight and a word of money decides; then a magnitude; then the locale."""
    if unit != "pound" or reading.lower[at + 1] == "of" or reading.lower[at - 1] == "-":
        return unit
    weight, money = reading.distance(amount, _WEIGHT, 10, 3), reading.distance(amount, _MONEY, 10, 3)
    if weight or money:
        return unit if weight and (not money or weight <= money) else "GBP"
    by_period = reading.lower[at + 1] in ("a", "an", "per") and reading.lower[at + 2] in ("hour", "night", "month")
    return "GBP" if amount.power >= 6 or by_period or reading.settings.locale == "en-GB" else unit


def _degree(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Beside a word of heat, degrees are on the locale's scale."""
    heat, angle = reading.distance(amount, _HOT_OR_COLD, 10, 4), reading.distance(amount, _ANGLE, 6, 4)
    if not heat and not angle and amount.digits % 45:
        heat = reading.lower[amount.first - 1] in _BEFORE_TEMPERATURE or reading.lower[amount.first] == "minus"
    if unit != "degree" or not heat or (angle and angle < heat):
        return unit
    is_celsius_fever = 35 <= amount.digits <= 43 and reading.distance(amount, frozenset(("fever",)), 6, 2)
    return "degree_Celsius" if is_celsius_fever else local_degree(reading)


def local_degree(reading: Reading) -> str:
    """The temperature scale of the locale."""
    return "degree_Fahrenheit" if reading.settings.locale in _FAHRENHEIT_LOCALES else "degree_Celsius"


def _metre(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1] in ("walk", "drive", "ride") and amount.digits <= 30:
        return "minute"
    if reading.raw[at] != "M" or unit != "meter":
        return unit
    if _is_molar(reading, amount, at):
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
    if reading.gaps[at] or amount.form == "decimal":
        return unit if reading.raw[at] == "s" else None
    before = reading.lower[amount.first - 1]
    timed = before in _QUANTIFIERS or reading.distance(amount, _SHORT_TIMES, 2, 1) or before in ("m", "min", "in")
    return unit if timed and amount.digits < 1000 and (before != "in" or amount.digits % 10) else None


def _ampere(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    following = reading.lower[at + 1]
    if reading.gaps[at] and (reading.raw[at] == "a" or (following.isalpha() and amount.digits > 1000)):
        return None
    if reading.gaps[at] and following.isalpha() and following not in _FUNCTION and len(following) > 2:
        return unit if following in ("fuse", "current", "breaker", "output", "circuit", "charger", "supply") else None
    return unit


def _penny(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    is_resolution = amount.digits in (240, 360, 480, 540, 576, 720, 1080, 1200, 1440, 2160, 4320)
    return None if is_resolution or reading.gaps[at] else "penny"


def _near(words: frozenset[str], then: str) -> Sense:
    """A sense that holds beside certain words."""
    return lambda reading, amount, at, unit: then if reading.distance(amount, words, 8, 4) else unit


def _spaced(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Letters that mark a model when they touch the number: 5500U, 3D."""
    return unit if reading.gaps[at] or reading.lower[at + 1] == "/" else None


def _hour(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    return unit if reading.raw[at] == "h" or amount.digits <= 200 else None


def _day(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    timed = reading.lower[amount.first - 1] in _QUANTIFIERS or reading.distance(amount, _SHORT_TIMES, 2, 1)
    return unit if reading.raw[at] == "d" and (reading.gaps[at] or 7 <= amount.digits < 100 or timed) else None


def _ton(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    return None if reading.lower[at + 1] == "-" else unit


def _unless_before(*words: str) -> Sense:
    return lambda reading, amount, at, unit: None if reading.lower[at + 1] in words else unit


def _celsius(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1] in ("cpu", "gpu") and amount.digits < 30:
        return None  # cores
    return unit if reading.raw[at] == "C" or not 0 <= amount.digits <= 8 or not reading.gaps[at] else None


def _only_one(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """In the singular, these follow an ordinal or start a name."""
    return unit if amount.digits <= 1 else None


def _never(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    return None


_SENSES: dict[str, Sense] = {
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
    "a": _ampere,
    "p": _penny,
    "u": _spaced,
    "w": lambda reading, amount, at, unit: (
        None if reading.raw[at : at + 2] == ["w", "/"] and reading.gaps[at] else unit
    ),
    "bar": lambda reading, amount, at, unit: (
        None if amount.form == "words" or reading.lower[at + 1].startswith("stool") else unit
    ),
    "c": _celsius,
    "h": _hour,
    "d": _day,
    "t": _ton,
    "f": _near(_CAPACITORS, "farad"),
    "bps": _near(_LINKS, "bit / second"),
    "bp": _near(_GENES, "base pair"),
    "nm": _near(_ENGINES, "newton * meter"),
    "mb": _near(_PRESSURE, "millibar"),
    "pp": lambda reading, amount, at, unit: "page" if amount.digits > 20 else unit,
    "pg": lambda reading, amount, at, unit: unit if reading.lower[at + 1] == "/" or amount.form == "decimal" else None,
    "kt": _unless_before(*_GOLD),
    "sterling": _unless_before("silver"),
    "hp": _unless_before("laptop", "laptops", "printer", "printers"),
    "ac": lambda reading, amount, at, unit: unit if amount.form == "decimal" else None,
    "stone": _unless_before("steps", "walls", "houses", "buildings", "tools", "ring"),
    "stones": _never,
    "century": _only_one,
    "millennium": _only_one,
}


def settle(reading: Reading, amount: Amount, at: int, after: int, unit: str) -> str | None:
    """The unit that the spelling from `at` to `after` stands for here, or None if it is no unit."""
    if unit in reading.lexicon.own:
        return unit
    if reading.raw[at] in _DOUBTFUL_CURRENCIES and unit.isupper():
        is_sum = looks_like_money(reading, amount) or reading.distance(amount, _MONEY, 4)
        return unit if is_sum and reading.raw[at] != "R" else None
    sense = _SENSES.get(reading.lower[at])
    return sense(reading, amount, at, unit) if sense and after == at + 1 else unit


def unlisted_unit(reading: Reading, amount: Amount, at: int) -> str | None:
    """A rare SI unit in words, or a spelling that is a unit only in context: "1.5 ct diamond", "up 5pc"."""
    following = reading.lower[at + 1 + (reading.lower[at + 1] == ".")]
    precedes_noun = following.isalpha() and following not in _FUNCTION
    if reading.raw[at] == "k" and following in _RACES:
        return "kilometer"
    if reading.raw[at] == "pc":
        is_share = amount.form == "decimal" or reading.distance(amount, _CHANGES, 3, 1)
        return "percent" if is_share or not (precedes_noun or reading.gaps[at]) else None
    if reading.lower[at].startswith(SI_PREFIXES):
        prefixed = resolve(reading.lower[at].removesuffix("s").replace("metre", "meter"), reading.settings)
        return prefixed.name if prefixed.kind != "count" else None
    if reading.lower[at] in ("ct", "cts") and (amount.form != "integer" or reading.distance(amount, _GEMS, 4, 4)):
        return "carat"
    if reading.raw[at] == "c" and amount.is_plain_integer and not reading.gaps[at]:
        if reading.distance(amount, _MONEY, 4, 2):
            return "cent"
        return "degree_Celsius" if reading.distance(amount, _HOT_OR_COLD, 8, 3) else None
    if reading.lower[at] == "st" and (reading.raw[at + 1].isdecimal() or reading.distance(amount, _WEIGHT, 4, 2)):
        return "stone" if reading.raw[at] == "st" and amount.digits < 80 else None
    if reading.lower[at] in ("pt", "pts") and reading.distance(amount, _LIQUIDS, 0, 4):
        return "pint"
    if reading.raw[at] == "T" and following in _MEMORY:
        return "terabyte"
    if reading.raw[at] == "T" and reading.distance(amount, _MAGNETS, 6, 3):
        return "tesla"
    if (
        reading.raw[at] in ("T", "c")
        and reading.gaps[at]
        and precedes_noun
        and amount.digits <= 8
        and amount.form != "words"
    ):
        return "tablespoon" if reading.raw[at] == "T" else "cup"
    return None
