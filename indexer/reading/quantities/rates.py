"""Reads what an amount is per."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.quantities.nouns import PACKED_AS, canonical_noun
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues
from numseek.indexer.reading.quantities.scientific import inverse_unit
from numseek.indexer.reading.quantities.units import FIELDS_OF_VIEW, multiple_at

_FUNCTION, _RATE_NOUNS, _PERIOD_ADVERBS = map(cues, ("function", "rate nouns", "period adverbs"))
_BEFORE_PERIOD, _SUBSTANCES = map(cues, ("before a period", "substances"))
_PHRASES = {
    tuple(words.split("_")): period for words, period in wordlists.pairs("context.txt", "period phrases").items()
}
_PERIODS = wordlists.pairs("context.txt", "rate periods")
_PER = cues("per") | {"/"}
_RATE_MARKS = _PER | _PERIOD_ADVERBS | _BEFORE_PERIOD | {"p", "-", "to"} | {words[0] for words in _PHRASES}
_NEVER_RATES = frozenset(("percent", "year", "angle", "sound level", "frequency", "resolution"))
_HEADS = cues("heads of periods")
_RATIOS = ("mass", "duration", "volume", "amount of substance")
_POWER_MARKS = frozenset("-⁻^")
_MONEY = cues("money")
_BRITISH_PERIODS = ("pcm", "pw")
_DOLLAR_COUNTRIES = cues("dollar countries")
_JOINED_RATE_WORDS = cues("joined rate words")
_LOOKING_BACK = cues("looking back")
_PERIODS_OF_ANYTHING = cues("periods of anything")
_SERVINGS = ("serving", "portion", "serve")
KINDS_WITH_A_BASIS = ("money", "mass", "energy")


def rate(reading: Reading, amount: Amount) -> None:
    """/mo, per hour, a night, p.a., mg/kg/day."""
    raw = reading.raw
    if reading.lower[amount.after] not in _RATE_MARKS and _POWER_MARKS.isdisjoint(
        raw[amount.after + 1 : amount.after + 3]
    ):
        return
    for _ in range(4):
        if amount.kind in _NEVER_RATES:
            return
        is_marked = reading.lower[amount.after] in _RATE_MARKS
        found = (is_marked and _denominator(reading, amount)) or _negative_power(reading, amount)
        if not found:
            return
        per, after = found
        if not amount.unit and per in PACKED_AS and amount.doubt is Doubt.SOME:
            amount.doubt = Doubt.NONE
        numerator = amount.unit or _unnamed_numerator(reading, amount, per)
        if per == "second" and raw[after] in ("2", "²", "^") and not reading.gaps[after]:
            per, after = "second / second", after + 1 + (raw[after] == "^")
        elif raw[after : after + 3] == ["/", "1.73", "m"]:
            after += 3 + (raw[after + 3] in ("2", "²"))  # the standard body area that kidney function is stated for
        reading.set_unit(amount, f"{numerator} / {per}", after, "rate")


def basis_at(reading: Reading, at: int) -> tuple[str, int] | None:
    """The serving or the set amount that follows a "per", and the position after it."""
    if reading.lower[at + 1] in _SERVINGS:
        return "serving", at + 2
    return multiple_at(reading, at + 1, reading.lexicon)


def _unnamed_numerator(reading: Reading, amount: Amount, per: str) -> str:
    """Dollars in "rent 1200/month", and a count in "250,000/µL"."""
    is_period = per == "night" or reading.resolve(per).kind == "duration"
    in_dollars = (
        reading.settings.locale[-2:] in _DOLLAR_COUNTRIES and reading.lower[amount.after] not in _BRITISH_PERIODS
    )
    if is_period and in_dollars and reading.distance(amount, _MONEY, 4, 3):
        return reading.settings.dollar
    return "count"


def _denominator(reading: Reading, amount: Amount) -> tuple[str, int] | None:
    lower, is_money = reading.lower, amount.kind == "money"
    at = amount.after + (is_money and lower[amount.after] in _BEFORE_PERIOD)
    if lower[at] == "-" and lower[at + 1] in _JOINED_RATE_WORDS:
        at += 1
    elif lower[at] == "/" and lower[at + 1] == "-" and is_money:
        at += 2  # Rs 500/- per month
    mark = lower[at]
    if is_money and " / " not in (amount.unit or ""):
        for length in (2, 3):
            if period := _PHRASES.get(tuple(lower[at : at + length])):
                return period, at + length
    if mark in _PERIOD_ADVERBS:
        is_sum = is_money or (reading.query and not amount.unit and mark in _BRITISH_PERIODS)
        return (_PERIODS[mark], at + 1) if is_sum and " / " not in (amount.unit or "") else None
    if mark == "p":
        if is_money and lower[at + 1] in (".", "/") and len(lower[at + 2]) <= 2 and lower[at + 2] in _PERIODS:
            return _PERIODS[lower[at + 2]], at + 3
        return None
    if lower[at : at + 3] == ["to", "the", "gallon"]:
        return "gallon", at + 3
    if mark in ("/", "per") and lower[at + 1 : at + 3] == ["100", "km"]:
        return "hectokilometer", at + 3
    if mark in ("/", "per") and lower[at + 1 : at + 3] == ["10", "hpf"]:
        return "10 hpf", at + 3
    if mark in ("/", "per") and amount.kind in KINDS_WITH_A_BASIS and " / " not in (amount.unit or ""):
        # "500g/1kg" offers two sizes.
        if (basis := basis_at(reading, at)) and (mark == "per" or basis[0].startswith(("100 ", "serving"))):
            return basis
        if is_money and mark == "per" and (pieces := lower[at + 1].replace(",", "")) in ("10", "50", "100", "1000"):
            return f"{pieces} count", at + 2
    if mark not in _PER:
        return None
    if mark == "/" and amount.unit and (product := _product(reading, at + 1)):
        return product
    at += 1 + (lower[at + 1] == "-" or (mark == "/" and lower[at + 1] == "per"))
    if mark == "per" and lower[at + 1] in _HEADS and lower[at].isalpha() and not reading.lexicon.unit(reading, at):
        at += lower[at] not in _FUNCTION and lower[at] not in _RATE_NOUNS  # per academic year, per diluted share
    word, explicit = lower[at], mark in ("/", "per")
    if not word.isalpha() and not (explicit and word in ("°", "℃", "√")):
        return None
    found = reading.lexicon.unit(reading, at, any_case=amount.kind != "count" or len(word) == 1)
    by_period = is_money and not (found and found[1] > at + 1)
    if explicit and word in _PERIODS and reading.raw[at] != "W" and (by_period or word in _PERIODS_OF_ANYTHING):
        return _PERIODS[word], at + 1
    if explicit and word in FIELDS_OF_VIEW:
        return word, at + 1
    if found and (found[0] == "second" or not reading.touches(found[1])):
        return found if _may_divide(reading, amount, found, explicit, word) else None
    if (
        (word in _FUNCTION and not (word == "can" and is_money))
        or not word.isalpha()
        or (not explicit and not is_money and word not in ("game", "night"))
    ):
        return None
    noun = canonical_noun(word)
    if explicit and not amount.unit and amount.is_plain_integer and noun in PACKED_AS:
        return noun, at + 1  # "100/box"
    is_slashed = mark == "/" and is_money and not reading.gaps[at] and reading.raw[at].islower() and len(word) > 3
    is_open = is_slashed or (mark == "per" and (is_money or amount.kind == "count"))
    if (amount.unit or noun == "night") and (is_open or (noun in _RATE_NOUNS and (is_money or amount.kind == "count"))):
        return noun, at + 1
    return None


def _product(reading: Reading, at: int) -> tuple[str, int] | None:
    """Two denominators at once: W/(m·K), J/kg·K."""
    is_bracketed = reading.raw[at] == "("
    first = reading.lexicon.unit(reading, at + is_bracketed)
    if not first:
        return None
    has_dot = reading.raw[first[1]] in ("·", "*")
    second = reading.lexicon.unit(reading, first[1] + has_dot, any_case=True) if has_dot or is_bracketed else None
    if not second or (is_bracketed and reading.raw[second[1]] != ")"):
        return None
    return f"{first[0]} / {second[0]}", second[1] + is_bracketed


def _may_divide(reading: Reading, amount: Amount, found: tuple[str, int], explicit: bool, word: str) -> bool:
    below = reading.resolve(found[0])
    if below.kind == "money" or found[0] == amount.unit:
        return False
    if not explicit:
        # "$5 a pound" and "60 miles an hour", but not "$5 a year ago".
        looks_back = reading.lower[found[1]] in _LOOKING_BACK
        return len(word) > 2 and not looks_back and (amount.kind == "money" or below.kind == "duration")
    if word == "ac":
        return amount.kind == "money"
    if not amount.unit:
        return below.kind in ("volume", "duration", "area")
    # "5 kg/lb" offers another unit, unlike "5 mg/kg".
    return below.kind != amount.kind or (below.kind in _RATIOS and word not in ("lb", "lbs"))


def _negative_power(reading: Reading, amount: Amount) -> tuple[str, int] | None:
    """A denominator as journals write it: "m s-1", "kg·m⁻³", and past what is weighed, "kg N ha−1"."""
    at = amount.after
    if not amount.unit:
        return None
    is_dot = reading.raw[at] in ("·", "*") or (reading.raw[at] == "." and not reading.gaps[at + 1])
    return inverse_unit(reading, at + (is_dot or _is_substance(reading, amount, at)))


def _is_substance(reading: Reading, amount: Amount, at: int) -> bool:
    """Whether a token says what a mass is of, between it and its denominator."""
    return (
        reading.raw[at] in _SUBSTANCES and amount.kind in ("mass", "amount of substance") and reading.raw[at + 1] != "-"
    )
