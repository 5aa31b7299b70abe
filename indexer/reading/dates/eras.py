"""Reads a document's decades and centuries as ranges of years."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues

CENTURY_WORDS = frozenset(("century", "centuries"))
BEFORE_CHRIST = cues("before christ")
_ORDINALS = {word: int(value) for word, value in wordlists.pairs("numbers.txt", "ordinals").items()}
_ENDINGS, _NOT_DECADES, _HEAT = map(cues, ("ordinal endings", "near tens that are no decade", "heat"))
_STUDIOS = cues("after a century in names")
_BETWEEN_TWO_CENTURIES = cues("between two centuries")
# The share of a period at which each part starts and ends.
_PARTS = {"early": (0.0, 0.4), "mid": (0.3, 0.7), "late": (0.6, 1.0)}
_LATEST_CENTURY = 21
_EARLIEST_WITHOUT_THE = 1700


def decade(reading: Reading, at: int, previous: Amount | None) -> Amount | None:
    """The 1990s, the late '80s, the 1800s, at this numeral. Not "his 50s" or "highs in the 60s"."""
    lower, numeral = reading.lower, reading.raw[at]
    ending = at + 1 + (lower[at + 1] == "'")
    if lower[ending] != "s" or reading.gaps[ending] or reading.gaps[at + 1] or reading.touches(ending + 1):
        return None
    if not numeral.isdecimal() or numeral[-1] != "0" or (reading.touches(at) and lower[at - 1].isalnum()):
        return None
    year, first = int(numeral[-5:]), at - (lower[at - 1] == "'" and not reading.gaps[at])
    if len(numeral) == 4 and 1000 <= year <= 2090:
        amount = _period(reading, year, 100 if year % 100 == 0 and year < 2000 else 10, first, ending + 1)
        is_many = year % 1000 == 0 and lower[ending + 1] == "of"
        is_dated = year >= _EARLIEST_WITHOUT_THE or lower[amount.first - 1] == "the"
        return amount if is_dated and not is_many and lower[at - 1] not in ("$", "£", "€") else None
    if len(numeral) != 2 or year == 10:
        return None
    amount = _period(reading, year + (1900 if year else 2000), 10, first, ending + 1)
    goes_on = previous and previous.rule == "decade" and amount.first - previous.after <= 1
    is_dated = first < at or goes_on or lower[amount.first - 1] == "the"
    is_other = reading.distance(amount, _NOT_DECADES, 8, 2) or reading.distance(amount, _HEAT, 8, 2)
    return amount if is_dated and not is_other else None


def century(reading: Reading, at: int, floor: int) -> Amount | None:
    """The 19th century, "the fifth century BC", "the 15th and 16th centuries", at the word for century."""
    lower = reading.lower
    last = _ordinal_before(reading, at - (lower[at - 1] == "-"))
    if not last or last[0] > _LATEST_CENTURY or last[1] < floor or lower[at + 1] in _STUDIOS:
        return None
    link = last[1] - 1 - (lower[last[1] - 1] == "the")
    earlier = _ordinal_before(reading, link) if lower[link] in _BETWEEN_TWO_CENTURIES else None
    opening = earlier if earlier and earlier[0] <= _LATEST_CENTURY and earlier[1] >= floor else last
    smaller, larger = sorted((opening[0], last[0]))
    is_before_christ = lower[at + 1] in BEFORE_CHRIST
    start = -larger * 100 if is_before_christ else (smaller - 1) * 100
    amount = _period(reading, start, (larger - smaller + 1) * 100, opening[1], at + 1 + is_before_christ)
    amount.rule = "century"
    return amount


def _ordinal_before(reading: Reading, after: int) -> tuple[int, int] | None:
    """The value and first token of the ordinal that ends before this position."""
    word, before = reading.lower[after - 1], reading.lower[after - 2]
    if word in _ENDINGS and before.isdecimal() and len(before) <= 2 and int(before):
        return int(before), after - 2
    if word == "first" and "twenty" in (before, reading.lower[after - 3]):
        return 21, after - 2 - (before != "twenty")
    return (_ORDINALS[word], after - 1) if word in _ORDINALS else None


def _period(reading: Reading, start: int, years: int, first: int, after: int) -> Amount:
    """A span of years, narrowed by an "early", "mid" or "late" before it."""
    part = first - 1 - (reading.lower[first - 1] == "-")
    opens, closes = 0.0, 1.0
    if reading.lower[part] in _PARTS and years <= 100:
        (opens, closes), first = _PARTS[reading.lower[part]], part
    amount = Amount(float(start + round(opens * years)), "vague", first, first, after, kind="year", rule="decade")
    amount.high, amount.attribute = start + round(closes * years) - 1.0, "year"
    return amount
