"""Reads the spellings that are units only in context."""

from numseek.indexer.reading.quantities.nouns import canonical_noun
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues
from numseek.indexer.reading.quantities.scientific import inverse_unit
from numseek.indexer.reading.quantities.table import SI_PREFIXES

_MONEY, _WEIGHT, _RACES = map(cues, ("money", "weight", "races"))
_FUNCTION, _MEMORY, _LIQUIDS = map(cues, ("function", "memory", "liquids"))
_CHANGES = cues("changes") | cues("sizes of change")
_SPELLINGS = cues("units only in context")
_PREFIXES = tuple(SI_PREFIXES)
_HOT_OR_COLD = cues("heat") | cues("weather")


def unlisted_unit(reading: Reading, amount: Amount, at: int) -> str | None:
    """A spelling that is a unit only in context: "1.5 ct diamond", "up 5pc"."""
    if len(reading.lower[at]) > 3:
        return _rare_prefixed_unit(reading, reading.lower[at])
    if reading.lower[at] not in _SPELLINGS:
        return None
    following = reading.lower[at + 1 + (reading.lower[at + 1] == ".")]
    precedes_noun = following.isalpha() and following not in _FUNCTION
    if reading.raw[at] == "k" and following in _RACES:
        return "kilometer"
    if reading.raw[at] == "pc":
        is_share = amount.form == "decimal" or reading.distance(amount, _CHANGES, 3, 1)
        return "percent" if is_share or not (precedes_noun or reading.gaps[at]) else None
    if reading.lower[at] in ("ct", "cts") and amount.form != "integer":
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


def _rare_prefixed_unit(reading: Reading, word: str) -> str | None:
    """A prefix on a unit that seldom takes one: "microinches", "milliarcseconds"."""
    unit = reading.resolve(canonical_noun(word)) if word.startswith(_PREFIXES) else None
    return unit.name if unit and unit.kind != "count" else None
