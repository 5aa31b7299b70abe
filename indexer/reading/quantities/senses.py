"""Settles the spellings that have several meanings: m, M, K, in, pound and their like."""

import re
from collections.abc import Callable

from numseek.indexer.reading.quantities.currencies import DOUBTFUL_CURRENCIES, looks_like_money
from numseek.indexer.reading.quantities.letters import is_molar
from numseek.indexer.reading.quantities.lookalikes import is_atomic
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues
from numseek.indexer.reading.quantities.scientific import inverse_unit

_MONEY, _WEIGHT, _LENGTH, _HEAT, _ANGLE = map(cues, ("money", "weight", "length", "heat", "angle"))
_SCREENS, _NETWORKS, _GOLD, _RACES = map(cues, ("screens", "networks", "gold", "races"))
_FUNCTION, _QUANTIFIERS = map(cues, ("function", "quantifiers"))
_CHANGES = cues("changes") | {"rise", "fall", "drop", "increase", "stake", "growth", "rate"}
_LINKS, _GENES, _GEMS, _PRESSURE, _MEMORY = map(cues, ("links", "genes", "gems", "air pressure", "memory"))
_ENGINES, _LIQUIDS, _BEFORE_TEMPERATURE = map(cues, ("engines", "liquids", "before a temperature"))
_CAPACITORS, _MAGNETS, _SHORT_TIMES = map(cues, ("capacitors", "magnets", "short times"))
_ELECTRIC, _GEOLOGY, _DOSES, _VALVES = map(cues, ("electric", "geology", "doses", "valve trains"))
_DESIGNATED, _DETERMINERS, _FORCES, _SALT = map(cues, ("designated", "determiners", "forces", "salt water"))
_PLASMAS, _SHARES, _RADIOS, _INDUCTORS = map(cues, ("plasmas", "shares", "radios", "inductors"))
_HOT_OR_COLD = _HEAT | {"low", "high", "chills", "frost", "thermometer"}
_FAHRENHEIT_LOCALES = ("en", "en-US", "es-US")
_MOTORS, _SEASONINGS, _ASSAYS = map(cues, ("motors", "seasonings", "assays"))
_RESISTORS = cues("resistors")
_VALVE_COUNTS = (8, 10, 12, 16, 20, 24, 30, 32, 36, 40, 48, 60)
# What stands before the valves: "1.8", "2.0 TDI", "5.3L V8".
_DISPLACEMENT = re.compile(r"(?<![\d.])[0-8]\.\d(?:i?|\ [A-Z]{2,4}i?|\ ?[Ll]\ [VIHWLF]-?\d\d?)\ $")

Sense = Callable[[Reading, Amount, int, str], str | None]


def _inch_word(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """As in "12 in wide" and "12in", but not "12 in the morning"."""
    following = reading.lower[at + 1]
    if following == "-":
        return None if reading.raw[at + 2][:1].isdecimal() and not reading.gaps[at + 1] else unit
    if not reading.gaps[at] or reading.lower[at - 1] == "-" or following in ("x", "by", "of", "w", "h", "d", "l"):
        return unit
    if following in ("to", "and", "or"):
        is_side = reading.lower[amount.first - 1] in ("x", "×")
        return unit if is_side or reading.raw[at + 2][:1].isdecimal() or reading.query else None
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
    if not heat and not angle and amount.digits % 45 and reading.lower[at] == "degrees":
        heat = reading.lower[amount.first - 1] in _BEFORE_TEMPERATURE or reading.lower[amount.first] == "minus"
    if unit != "degree" or not heat or (angle and angle < heat):
        return unit
    is_celsius_fever = 35 <= amount.digits <= 43 and reading.distance(amount, frozenset(("fever",)), 6, 2)
    return "degree_Celsius" if is_celsius_fever else local_degree(reading)


def local_degree(reading: Reading) -> str:
    """The temperature scale of the locale."""
    return "degree_Fahrenheit" if reading.settings.locale in _FAHRENHEIT_LOCALES else "degree_Celsius"


def _metre(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1] == "&" and not reading.gaps[at + 1]:
        return None
    if reading.lower[at + 1] in ("walk", "drive", "ride") and amount.digits <= 30:
        return "minute"
    if reading.raw[at] != "M" or unit != "meter":
        return unit
    if is_molar(reading, amount, at):
        return "molar"
    return unit if reading.distance(amount, _LENGTH, 4, 3) else None


def _kelvin(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if unit != "kelvin":
        return unit
    if reading.lower[at + 1] in _RESISTORS:
        return "kiloohm"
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


def _near(words: frozenset[str], then: str, written: str | None = None) -> Sense:
    """A sense that holds beside certain words, for every case of the spelling or for one."""

    def sense(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
        return then if written in (None, reading.raw[at]) and reading.distance(amount, words, 8, 4) else unit

    return sense


def _spaced(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Letters that mark a model when they touch the number: 5500U, 3D."""
    return unit if reading.gaps[at] or reading.lower[at + 1] == "/" else None


def _hour(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.raw[at] == "H" and reading.distance(amount, _INDUCTORS, 6, 3):
        return "henry"
    return unit if reading.raw[at] == "h" or amount.digits <= 200 else None


def _day(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    timed = reading.lower[amount.first - 1] in _QUANTIFIERS or reading.distance(amount, _SHORT_TIMES, 2, 1)
    return unit if reading.raw[at] == "d" and (reading.gaps[at] or 7 <= amount.digits < 100 or timed) else None


def _ton(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1 + (reading.lower[at + 1] == ".")] in _SEASONINGS and amount.digits <= 4:
        return "teaspoon"
    return None if reading.lower[at + 1] == "-" else unit


def _unless_before(*words: str) -> Sense:
    return lambda reading, amount, at, unit: None if reading.lower[at + 1] in words else unit


def _celsius(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.lower[at + 1] in ("cpu", "gpu") and amount.digits < 30:
        return None  # cores
    if (
        reading.gaps[at]
        and reading.raw[at] == "C"
        and reading.lower[amount.first - 2 : amount.first] == ["charge", "of"]
    ):
        return "coulomb"
    if _is_designation(reading, amount, at):
        return None
    return unit if reading.raw[at] == "C" or not 0 <= amount.digits <= 8 or not reading.gaps[at] else None


def _fahrenheit(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    if reading.distance(amount, _CAPACITORS, 8, 4):
        return "farad"
    return None if _is_designation(reading, amount, at) else unit


def _is_designation(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether a C or an F on a number makes a name of it: "its 13F filing", "13C NMR", but not "a 350F oven"."""
    if reading.gaps[at] or not amount.is_plain_integer or amount.digits < 0 or len(reading.raw[at]) > 1:
        return False
    named, heat = reading.distance(amount, _DESIGNATED, 4, 3), reading.distance(amount, _HOT_OR_COLD, 10, 6)
    if named or heat:
        return bool(named) and (not heat or named < heat)
    return reading.lower[amount.first - 1] in _DETERMINERS and _precedes_noun(reading, at)


def _precedes_noun(reading: Reading, at: int) -> bool:
    return reading.lower[at + 1].isalpha() and reading.lower[at + 1] not in _FUNCTION


def _volt(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """The valves of "5.3L V8 16V" and "Golf 1.8 16v", but not "a 48V hybrid engine"."""
    if reading.gaps[at] or amount.digits not in _VALVE_COUNTS or reading.distance(amount, _ELECTRIC, 2, 3):
        return unit
    before = reading.text[max(reading.start(amount.first) - 24, 0) : reading.start(amount.first)]
    is_engine = amount.digits not in (12, 24, 48) and reading.distance(amount, _MOTORS, 4, 3)
    return "valve" if is_engine or _DISPLACEMENT.search(before) or reading.distance(amount, _VALVES, 4, 3) else unit


def _parts_per_t(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Parts per trillion; per thousand, of salt; and percentage points, of a share."""
    if reading.distance(amount, _SALT, 10, 4):
        return "permille"
    return "percent" if reading.distance(amount, _SHARES, 8, 3) else unit


def _milli_or_mega(words: frozenset[str], mega: str, capitals: tuple[str, ...]) -> Sense:
    """A capital M that labels and shops write for milli, so that it means mega only beside certain words."""

    def sense(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
        return mega if reading.raw[at] in capitals and reading.distance(amount, words, 10, 6) else unit

    return sense


def _megagram(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """The "500 Mg" of a dose, or of a title where every word has a capital, is milligrams."""
    in_title = reading.raw[at + 1].istitle() or (amount.first > 1 and reading.raw[amount.first - 1].istitle())
    is_dose = unit == "megagram" and (not reading.gaps[at] or in_title or reading.distance(amount, _DOSES, 8, 4))
    return "milligram" if is_dose and reading.raw[at + 1] not in ("C", "N") else unit


def _age_or_current(current: str) -> Sense:
    """Ma and ka are spans of years, unless they are a current typed without care for case."""

    def sense(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
        is_electric = reading.distance(amount, _ELECTRIC, 8, 4)
        if reading.raw[at] == "MA":
            is_mega = reading.distance(amount, _PLASMAS, 10, 6)
            return "megaampere" if is_mega else unit if is_electric or reading.query or not reading.gaps[at] else None
        if reading.raw[at] not in ("Ma", "ka") or reading.distance(amount, _GEOLOGY, 10, 4):
            return unit
        return current if is_electric or not reading.gaps[at] else unit

    return sense


def _gigayear(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Not the gauge of "18 Ga steel"."""
    return unit if amount.form == "decimal" or reading.distance(amount, _GEOLOGY, 10, 4) else None


def _atomic(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """In lower case, pm and fm are more often a time, a rent's period and a radio station."""
    return unit if not reading.raw[at].islower() or is_atomic(reading, amount.at) else None


def _picogram(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Not the pages of "40 pg"."""
    is_rate = reading.raw[at + 1] in ("/", "C") or inverse_unit(reading, at + 1)
    return unit if is_rate or amount.form == "decimal" or reading.distance(amount, _ASSAYS, 4, 3) else None


def _rare(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """A symbol that is also a word or an abbreviation: "10 us", but not "10 us companies"."""
    is_word = amount.form == "words" or (reading.gaps[at] and amount.form == "integer" and _precedes_noun(reading, at))
    is_usual = reading.raw[at][0].islower() and not reading.raw[at].islower()  # fL, uS
    return None if is_word and not is_usual else unit


def is_newtons(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether mN or MN is a force, and not "mn" for million."""
    return not amount.unit and (
        reading.raw[at] == "mN" or (reading.raw[at] == "MN" and reading.distance(amount, _FORCES, 8, 4) > 0)
    )


def _only_one(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """In the singular, these follow an ordinal or start a name."""
    return unit if amount.digits <= 1 else None


def _never(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    return None


_SENSES: dict[str, Sense] = {
    **dict.fromkeys(cues("symbols that are words"), _rare),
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
    "f": _fahrenheit,
    "v": _volt,
    "ppt": _parts_per_t,
    "mg": _megagram,
    "ml": _milli_or_mega(cues("water works"), "megaliter", ("ML", "Ml")),
    "mw": _near(cues("lasers"), "milliwatt", written="mw"),
    "mhz": _near(_RADIOS | _MEMORY, "megahertz"),
    "ma": _age_or_current("milliampere"),
    "ka": _age_or_current("kiloampere"),
    "ga": _gigayear,
    "pm": _atomic,
    "fm": _atomic,
    "arms": lambda reading, amount, at, unit: unit if amount.digits % 1 or reading.distance(amount, _ELECTRIC, 8, 4) else None,
    "rp": lambda reading, amount, at, unit: unit if amount.value >= 100 else None,
    "bps": _near(_LINKS, "bit / second"),
    "bp": _near(_GENES, "base pair"),
    "nm": _near(_ENGINES, "newton * meter"),
    "mb": _near(_PRESSURE, "millibar"),
    "pp": lambda reading, amount, at, unit: "page" if amount.digits > 20 else unit,
    "pg": _picogram,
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


def unlisted_unit(reading: Reading, amount: Amount, at: int) -> str | None:
    """A spelling that is a unit only in context: "1.5 ct diamond", "up 5pc"."""
    if len(reading.lower[at]) > 3:
        return None
    following = reading.lower[at + 1 + (reading.lower[at + 1] == ".")]
    precedes_noun = following.isalpha() and following not in _FUNCTION
    if reading.raw[at] == "k" and following in _RACES:
        return "kilometer"
    if reading.lower[at] == "k" and following in _RESISTORS:
        return "kiloohm"
    if reading.raw[at] == "pc":
        is_share = amount.form == "decimal" or reading.distance(amount, _CHANGES, 3, 1)
        return "percent" if is_share or not (precedes_noun or reading.gaps[at]) else None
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
    if reading.raw[at] == "f" and not reading.gaps[at] and amount.digits > 20 and _is_set_to(reading, amount):
        return "degree_Fahrenheit"
    if reading.raw[at] == "S" and reading.gaps[at] and (following in ("/", "·") or inverse_unit(reading, at + 1)):
        return "siemens"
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


def _is_set_to(reading: Reading, amount: Amount) -> bool:
    return reading.lower[amount.first - 1] == "at" or reading.distance(amount, _HOT_OR_COLD, 8, 3) > 0
