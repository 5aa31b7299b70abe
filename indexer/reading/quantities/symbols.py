"""Settles the symbols of science and engineering that have several meanings: 13F, 16V, Mg and their like."""

from collections.abc import Callable

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.lookalikes import is_atomic
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues
from numseek.indexer.reading.quantities.scientific import inverse_unit

_FUNCTION, _ELECTRIC, _GEOLOGY = map(cues, ("function", "electric", "geology"))
_DOSES, _VALVES, _DESIGNATED = map(cues, ("doses", "valve trains", "designated"))
_DETERMINERS, _FORCES, _MOTORS, _ASSAYS = map(cues, ("determiners", "forces", "motors", "assays"))
_HOT_OR_COLD = cues("heat") | cues("weather")
_AFTER_AMPERES = cues("after amperes")
_VALVE_COUNTS = (8, 10, 12, 16, 20, 24, 30, 32, 36, 40, 48, 60)
# What stands before the valves: "1.8", "2.0 TDI", "5.3L V8".
_DISPLACEMENT = deferred(r"(?<![\d.])[0-8]\.\d(?:i?|\ [A-Z]{2,4}i?|\ ?[Ll]\ [VIHWLF]-?\d\d?)\ $")

# Given the unit that the spelling at a token usually stands for, the one that it stands for here, or None.
Sense = Callable[[Reading, Amount, int, str], str | None]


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
            return unit if is_electric or reading.query or not reading.gaps[at] else None
        if reading.raw[at] not in ("Ma", "ka") or reading.distance(amount, _GEOLOGY, 10, 4):
            return unit
        return current if is_electric or not reading.gaps[at] else unit

    return sense


def _gigayear(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    """Not the gauge of "18 Ga steel"."""
    return unit if amount.form == "decimal" or amount.digits < 5 or reading.distance(amount, _GEOLOGY, 10, 4) else None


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
    if reading.raw[at] == "fl" and amount.digits < 50:
        return None  # a floor; no blood cell is so small
    is_usual = reading.raw[at][0].islower() and not reading.raw[at].islower()  # fL, uS
    return None if is_word and not is_usual else unit


def is_newtons(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether mN or MN is a force, and not "mn" for million."""
    return not amount.unit and (
        reading.raw[at] == "mN" or (reading.raw[at] == "MN" and reading.distance(amount, _FORCES, 8, 4) > 0)
    )


def _ampere(reading: Reading, amount: Amount, at: int, unit: str) -> str | None:
    following = reading.lower[at + 1]
    if reading.gaps[at] and (reading.raw[at] == "a" or (following.isalpha() and amount.digits > 1000)):
        return None
    if reading.gaps[at] and following.isalpha() and following not in _FUNCTION and len(following) > 2:
        return unit if following in _AFTER_AMPERES else None
    return unit


SYMBOL_SENSES: dict[str, Sense] = {
    **dict.fromkeys(cues("symbols that are words"), _rare),
    "a": _ampere,
    "c": _celsius,
    "h": lambda reading, amount, at, unit: unit if reading.raw[at] == "h" or amount.digits <= 200 else None,
    "f": _fahrenheit,
    "v": _volt,
    "mg": _megagram,
    "ma": _age_or_current("milliampere"),
    "ka": _age_or_current("kiloampere"),
    "ga": _gigayear,
    "pm": _atomic,
    "fm": _atomic,
    "arms": lambda reading, amount, at, unit: (
        unit if amount.digits % 1 or reading.distance(amount, _ELECTRIC, 8, 4) else None
    ),
    "pg": _picogram,
}
