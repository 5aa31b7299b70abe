"""Reads numbers written in words."""

from math import prod

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues

SMALL = {word: int(value) for word, value in wordlists.pairs("numbers.txt", "small").items()}
MAGNITUDES = {word: int(power) for word, power in wordlists.pairs("numbers.txt", "magnitudes").items()}
_PARTS = {word: int(value) for word, value in wordlists.pairs("numbers.txt", "parts").items()}
_ORDINALS = wordlists.pairs("numbers.txt", "ordinals")
_BEFORE_ARTICLE, _BEFORE_YEAR = map(cues, ("before an article", "before a year"))
_SPELLED_MAGNITUDES = cues("spelled magnitudes")
_VAGUE = {word: int(value) for word, value in wordlists.pairs("numbers.txt", "vague").items()}
# After these, a half or a quarter is a period of a game or a year.
_BEFORE_PERIOD = cues("before a part of a year")
_BATHS = cues("baths")
_BEFORE_AN_UNCOUNTED_HUNDRED = cues("before an uncounted hundred")
_BEFORE_THE_PRONOUN_ONE = cues("before the pronoun one")
_SPELLED_CENTURIES = cues("spelled centuries")
_PARTS_WITHOUT_OF = cues("parts without of")
_SOME = frozenset(("several", "few"))
_ONE_PART = frozenset(part for part in _PARTS if not part.endswith("s"))
_AFTER_ARTICLE = _SPELLED_MAGNITUDES | _ONE_PART
FIRST_WORDS = frozenset((*SMALL, *_VAGUE, *_SOME, "a", "an", "couple", "half", "quarter", "dozen", "hundred"))


def is_mere_article(lower: list[str], at: int) -> bool:
    """Whether the "a" or "an" at this position is no number, as most are. Those of "a million" and "over a ton" are."""
    return lower[at + 1] not in _AFTER_ARTICLE and lower[at + 2] != "and" and lower[at - 1] not in _BEFORE_ARTICLE


def read_words(reading: Reading, at: int) -> Amount | None:
    """The number that starts at one of FIRST_WORDS, if one does."""
    lower = reading.lower
    if lower[at] in _VAGUE or lower[at] in _SOME:
        return _vague(reading, at)
    amount = _spelled(reading, at)
    return amount and _repeated_in_digits(reading, amount)


def spelled_part(reading: Reading, at: int) -> tuple[float, int] | None:
    """The value and end of "and a half" or "-and-three-quarters"."""
    lower = reading.lower
    at += lower[at] == "-"
    if lower[at] != "and":
        return None
    at += 1 + (lower[at + 1] == "-")
    count = 1 if lower[at] == "a" else SMALL.get(lower[at], 0)
    at += 1 + (lower[at + 1] == "-")
    return (count / _PARTS[lower[at]], at + 1) if 0 < count < _PARTS.get(lower[at], 0) <= 4 else None


def _spelled(reading: Reading, at: int) -> Amount | None:
    """As in "forty-two", "a million", "two thirds", "half an hour"."""
    lower = reading.lower
    word, following = lower[at], lower[at + 1]
    if word in ("half", "quarter"):
        return _part_of(reading, Amount(1 / _PARTS[word], "words", at, at, at + 1, rule="fraction"))
    if word in ("dozen", "hundred") and lower[at - 1] in _BEFORE_AN_UNCOUNTED_HUNDRED:
        return None
    if word == "couple":
        after = at + 1 + (following == "of")
        is_amount = lower[after] in _SPELLED_MAGNITUDES or (
            len(lower[after]) > 3 and reading.lexicon.unit(reading, after)
        )
        return Amount(2.0, "words", at, at - (lower[at - 1] == "a"), after, rule="words") if is_amount else None
    if word == "a" and following == "grand":
        is_sum = lower[at - 1] in _BEFORE_ARTICLE and not reading.raw[at + 2].isalpha()
        return Amount(1.0, "words", at, at, at + 1, rule="words") if is_sum else None
    if word == "one" and lower[at - 1] in _BEFORE_THE_PRONOUN_ONE and following != "-":
        return None
    if word in ("a", "an"):
        if following in _PARTS_WITHOUT_OF or (following in _ONE_PART and lower[at + 2] == "of"):
            return _part_of(reading, Amount(1 / _PARTS[following], "words", at, at, at + 2, rule="fraction"))
        if following not in _SPELLED_MAGNITUDES:
            return _article(reading, at)
    if word in _SPELLED_CENTURIES and SMALL.get(following, 0) >= 10 and lower[at - 1] in _BEFORE_YEAR:
        year = _cardinal(reading, at + 1)  # "in nineteen eighty-four"
        if year.digits < 100 and lower[year.after] != "-":
            return Amount(SMALL[word] * 100 + year.digits, "integer", at, at, year.after)
    amount = _cardinal(reading, at)
    after = amount.after + (lower[amount.after] == "-")
    parts = _PARTS.get(lower[after], 0)
    if amount.digits < parts and (amount.digits == 1) != lower[after].endswith("s"):
        counts_periods = lower[after].startswith("quarter") and after == amount.after and lower[after + 1] != "of"
        if not counts_periods:
            amount.digits, amount.rule, amount.after = amount.digits / parts, "fraction", after + 1
            return _part_of(reading, amount) or amount
    if amount.digits >= 20 and after > amount.after and lower[after] in _ORDINALS:
        return None
    if part := spelled_part(reading, amount.after):
        amount.digits, amount.after = amount.digits + part[0], part[1]
    elif lower[amount.after] == "point" and SMALL.get(lower[amount.after + 1], 10) < 10:
        decimals = ""
        while SMALL.get(lower[amount.after + 1 + len(decimals)], 10) < 10 and len(decimals) < 6:
            decimals += str(SMALL[lower[amount.after + 1 + len(decimals)]])
        amount.digits, amount.after = float(f"{amount.digits:.0f}.{decimals}"), amount.after + 1 + len(decimals)
    return amount


def _article(reading: Reading, at: int) -> Amount | None:
    """The one of "under an hour" and "a mile and a half"."""
    lower = reading.lower
    halved = lower[at + 2] == "and" and lower[at + 4] == "half"
    if not (halved or lower[at - 1] in _BEFORE_ARTICLE) or len(lower[at + 1]) < 3 or lower[at + 1] == "second":
        return None
    unit = reading.lexicon.unit(reading, at + 1)
    if not unit or lower[unit[1]] == "-" or (lower[at - 1] == "for" and lower[at + 1] != "hour"):
        return None
    return Amount(1.0, "words", at, at, at + 1, rule="words")


def _part_of(reading: Reading, amount: Amount) -> Amount | None:
    """A spelled fraction of a unit, a magnitude or a whole: "half a mile", "a quarter of a million", "half of"."""
    lower = reading.lower
    if lower[amount.first - 1] in _BEFORE_PERIOD and lower[amount.after : amount.after + 2] != ["-", "mile"]:
        return None
    at = amount.after + (lower[amount.after] in ("of", "-"))
    at += lower[at] in ("a", "an")
    at += lower[at] == "-"
    is_unit = lower[at] == "point" or (len(lower[at]) > 2 and reading.lexicon.unit(reading, at))
    if is_unit or lower[at] in _SPELLED_MAGNITUDES:
        amount.after = at
        return amount
    if lower[amount.after] in _BATHS:
        return None
    return amount if lower[amount.after] == "of" and lower[amount.first] != "quarter" else None


def _cardinal(reading: Reading, first: int) -> Amount:
    """Whole numbers in words. A lone closing magnitude is left for "two to three million" to share."""
    lower = reading.lower
    total, group, largest = 0, 0, 16
    at = after = first
    if lower[first] not in SMALL:
        group = 1
        at = after = first + (lower[first] in ("a", "an"))
    while True:
        word = lower[at]
        if word in SMALL and (at == first or _may_add(group, total, SMALL[word], lower[at - 1])):
            group += SMALL[word]
        elif word == "hundred" and 0 < group < 100:
            group *= 100
        elif word == "dozen" and 0 < group < 100:
            group *= 12
        elif word in _SPELLED_MAGNITUDES and group and 2 < MAGNITUDES.get(word, 0) < largest:
            if not total and lower[at + 1 + (lower[at + 1] == "and")] not in SMALL:
                break
            largest = MAGNITUDES[word]
            total, group = total + group * 10**largest, 0
        else:
            break
        at = after = at + 1
        if lower[at] == "-" or (
            lower[at] == "and" and word in MAGNITUDES and not _starts_own_number(reading, at, first)
        ):
            at += 1
    return Amount(float(total + group), "words", first, first, after, rule="words")


def _may_add(group: int, total: int, value: int, before: str) -> bool:
    if not group % 100:
        return bool(group or total) and value > 0
    return group % 100 >= 20 and not group % 10 and 0 < value < 10 and before != "dozen"


def _starts_own_number(reading: Reading, at: int, first: int) -> bool:
    """Whether the "and" at this position parts two numbers, as in "between two hundred and five hundred"."""
    lower = reading.lower
    after = at + 1
    while after < at + 4 and (lower[after] in SMALL or lower[after] == "-"):
        after += 1
    repeats = lower[after] in MAGNITUDES and lower[after] in (lower[at - 1], "hundred")
    return repeats or (lower[first - 1] == "between" and "and" not in lower[after : after + 4])


def _vague(reading: Reading, first: int) -> Amount | None:
    """As in "dozens of", "tens of millions of" and "several hundred": one order of magnitude."""
    lower = reading.lower
    if lower[first] in _SOME:
        if lower[first + 1] not in _SPELLED_MAGNITUDES:
            return None
        words = [word for word in lower[first + 1 : first + 3] if word in _SPELLED_MAGNITUDES]
        size = float(prod(12 if word == "dozen" else 10 ** MAGNITUDES[word] for word in words))
        return Amount(2 * size, "vague", first, first, first + 1 + len(words), rule="vague", high=10 * size)
    if lower[first + 1] != "of" or lower[first - 1] in ("in", "the", "("):
        return None  # a table's "in thousands of dollars" states no amount
    low, after = _VAGUE[lower[first]], first + 2
    if _VAGUE.get(lower[after], 0) > low:
        low, after = low * _VAGUE[lower[after]], after + 1 + (lower[after + 1] == "of")
    return Amount(float(low), "vague", first, first, after, rule="vague", high=low * 10.0)


def _repeated_in_digits(reading: Reading, amount: Amount) -> Amount:
    """As in "thirty (30) days", which is one number."""
    at = amount.after
    if reading.raw[at] == "(" and reading.raw[at + 1 : at + 3] == [f"{amount.digits:.0f}", ")"]:
        amount.after += 3
    return amount
