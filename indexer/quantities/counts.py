"""Decides what a number without a unit is: a count of something, a year, part of a name, or just a number."""

from numseek.indexer.quantities import tables
from numseek.indexer.quantities.lookalikes import is_street_number
from numseek.indexer.quantities.measures import skip_infix
from numseek.indexer.quantities.nouns import COMMON_NOUNS, SHORT_NOUNS, singular_of
from numseek.indexer.quantities.numerals import SMALL
from numseek.indexer.quantities.reading import Amount, Doubt, Reading, cues
from numseek.indexer.quantities.units import resolve

_FUNCTION, _QUANTIFIERS, _MEASURES, _HOMES = map(cues, ("function", "quantifiers", "measures", "homes"))
_LABELS, _WEAK_LABELS, _NAMES = map(cues, ("labels", "weak labels", "names"))
_BEFORE_YEAR = cues("before a year") | cues("months")
_MONTHS = cues("months")
_MODIFIERS = tables.words("nouns.txt", "modifiers")
_SENTENCE_STARTS = frozenset(("", ".", "!", "?", "\n", ":", "•", "*", "|"))
_ROOMS = frozenset(("bedroom", "bathroom", "bed"))
_LONGEST_PHRASE = 4


def name_doubt(reading: Reading, amount: Amount) -> Doubt:
    """How much the word before a number makes it look like part of a name."""
    at = amount.first - 1
    word = reading.lower[at]
    if word == "." and reading.lower[at - 1] in _LABELS and len(reading.lower[at - 1]) <= 4:
        at, word = at - 1, reading.lower[at - 1]
        if word in _WEAK_LABELS:
            return Doubt.NONE
    elif word == "-" and not reading.gaps[at] and not reading.gaps[at + 1] and reading.raw[at - 1].isalpha():
        word = reading.lower[at - 1]
        return Doubt.NONE if word in _FUNCTION or word in _MEASURES or word in ("sub", "mid") else Doubt.LABEL
    if amount.power or amount.form in ("grouped", "fraction"):
        return Doubt.NONE
    if word in _NAMES or (word in _LABELS and word not in _WEAK_LABELS):
        return Doubt.LABEL if amount.form != "words" or word not in ("no", "top", *_NAMES) else Doubt.NONE
    if word in _WEAK_LABELS:
        return Doubt.SOME
    raw = reading.raw[at]
    if amount.form != "integer" or not raw[:1].isalpha() or raw.islower() or word in _FUNCTION or word in _MEASURES:
        return Doubt.NONE
    is_verb = word.endswith(("ed", "ly")) or word in _QUANTIFIERS or word in ("age", "ages")
    return Doubt.NONE if is_verb else Doubt.SOME


def read_bare(reading: Reading, amount: Amount) -> None:
    """Gives a number without a unit its noun, marks it as a year, or leaves it in doubt."""
    at = skip_infix(reading, amount)
    head = _head_noun(reading, amount, at)
    noun, after, is_plural = head or (None, 0, False)
    adjacent = after == at + 1
    is_common = noun in COMMON_NOUNS and (adjacent or noun in _ROOMS)
    if amount.is_plain_integer and _is_year(reading, amount, noun, is_common and is_plural):
        amount.kind = amount.rule = amount.attribute = "year"
        is_label = amount.doubt is Doubt.LABEL and reading.lower[amount.first - 1] != "-"
        amount.doubt = Doubt.LABEL if is_label or is_street_number(reading, amount) else Doubt.NONE
        return
    if amount.doubt is Doubt.LABEL and not (is_common and (noun in _ROOMS or reading.raw[amount.first - 1] == "-")):
        return
    if amount.form == "integer" and not is_common and reading.raw[at][:1].isupper() and not amount.power:
        if is_street_number(reading, amount):
            amount.doubt = Doubt.LABEL
            return
    if noun and (not amount.doubt or is_common or (is_plural and _outweighs_name(reading, amount, after))):
        amount.doubt = Doubt.NONE
        _set_noun(reading, amount, noun, after)
    elif not amount.doubt and _is_stray(reading, amount):
        amount.doubt = Doubt.SOME


def _outweighs_name(reading: Reading, amount: Amount, after: int) -> bool:
    """ "gave Apple 500 stores" and "Buy 3 tickets" count; "Boeing 737 Max Jets" does not."""
    plain_words = all(word.islower() for word in reading.raw[amount.after : after] if word.isalpha())
    return plain_words or after == amount.after + 1


def _head_noun(reading: Reading, amount: Amount, first: int) -> tuple[str, int, bool] | None:
    """The noun that ends the phrase after a number, the position after it, and whether it is plural."""
    lower, gaps = reading.lower, reading.gaps
    word = lower[first]
    if word in SHORT_NOUNS:
        return SHORT_NOUNS[word], first + 1, False
    hyphenated = lower[first - 1] == "-" and not gaps[first - 1]
    if word in COMMON_NOUNS and (hyphenated or word in _ROOMS or not _is_plural_phrase(reading, first + 1)):
        if word == "bed" and lower[first + 1] in ("room", "rooms"):
            return "bedroom", first + 2, False
        return word, first + 1, singular_of(word) is not None
    if not gaps[first] and not hyphenated and lower[first - 1] != "+":
        noun = singular_of(word)
        return (noun, first + 1, True) if noun in COMMON_NOUNS else None
    at, last = first, None
    for _ in range(_LONGEST_PHRASE):
        word = lower[at]
        if (
            not word.isalpha()
            or word in _FUNCTION
            or word in SMALL
            or (reading.touches(at + 1)
            and lower[at + 1].isdigit())
        ):
            break
        if (
            lower[at + 1] == "-"
            and not gaps[at + 1]
            and lower[at + 2].isalpha()
            and not gaps[at + 2]
            and not hyphenated
        ):
            at += 2
            if not singular_of(lower[at]):
                at += 1
                continue
            word = lower[at]
        if SHORT_NOUNS.get(word, word) in _ROOMS:
            return SHORT_NOUNS.get(word, word), at + 1, False
        noun = singular_of(word)
        if noun and amount.value != 1 and not (word in _MODIFIERS and _is_plural_phrase(reading, at + 1)):
            return noun, at + 1, True
        if hyphenated:
            return (word, at + 1, False) if len(word) > 2 and reading.raw[at].islower() else None
        if noun or (last and word.endswith(("ed", "ing", "ly"))):
            if amount.value == 1:
                break
        elif len(word) > 2 and (last is None or last[0] not in COMMON_NOUNS):
            last = word, at + 1, False
        at += 1
    if last and amount.value == 1 and reading.raw[last[1] - 1].islower() and not last[0].endswith(("ed", "ly")):
        return last
    return None


def _is_plural_phrase(reading: Reading, at: int) -> bool:
    word = reading.lower[at]
    return word not in _FUNCTION and singular_of(word) is not None and word not in _HOMES


def _set_noun(reading: Reading, amount: Amount, noun: str, after: int) -> None:
    if noun == "bed" and _means_bedroom(reading, amount, after):
        noun = "bedroom"
    unit = resolve(noun, reading.settings)
    if unit.kind == "count":
        reading.set_unit(amount, unit.name, after, "count")
    elif unit.kind == "duration" or unit.name in ("yard", "mile", "acre") or noun in reading.lexicon.own:
        reading.set_unit(amount, unit.name, after, "measure")  # "10 business days", "517 rushing yards"


def _means_bedroom(reading: Reading, amount: Amount, after: int) -> bool:
    """ "3 bed flat" and "3 beds, 2 baths" count bedrooms, unless bedrooms are counted beside them."""
    nearby = reading.lower[max(amount.first - 8, 0) : after + 6]
    if amount.digits > 12 or reading.lower[after - 2] in ("queen", "king", "twin", "single", "sofa", "bunk", "size"):
        return False
    if reading.lower[after] in _HOMES:
        return True
    if any(SHORT_NOUNS.get(word, word) in ("bedroom", "bedrooms") for word in nearby):
        return False
    is_attributive = reading.lower[after - 1] == "bed" and amount.digits > 1
    return is_attributive or any(word in _HOMES for word in nearby)


def _is_year(reading: Reading, amount: Amount, noun: str | None, counts: bool) -> bool:
    if not 1000 <= amount.digits <= 2200:
        return False
    before, following = reading.lower[amount.first - 1], reading.lower[amount.after]
    if following in ("ad", "ce") or before in _MONTHS or (before == "," and reading.lower[amount.first - 3] in _MONTHS):
        return True
    if before in _MEASURES and before not in _BEFORE_YEAR:
        return False
    if counts:
        return before in ("in", "since", "during") and amount.digits >= 1900 and amount.digits % 100 != 0
    is_recent = 1900 <= amount.digits <= 2060
    if before in _QUANTIFIERS:
        compares_age = reading.lower[amount.first - 2] in ("older", "newer", "later", "earlier", "year", "built")
        return compares_age or (is_recent and not noun and amount.digits % 100 != 0)
    if before in ("of", "from", "between", "by") and reading.distance(amount, _MEASURES, 2):
        return is_recent and amount.digits % 100 != 0
    if is_recent:
        return not noun or amount.digits % 50 != 0 or before in _BEFORE_YEAR
    return not noun and (before in _BEFORE_YEAR or (before == "(" and following == ")") or 1800 < amount.digits < 1900)


def _is_stray(reading: Reading, amount: Amount) -> bool:
    """Whether a number with no noun is a pronoun, a postcode, a serial number or the mark of a list item."""
    before, following = reading.raw[amount.first - 1], reading.raw[amount.after]
    stated = before.lower() in _QUANTIFIERS or before.lower() in _MEASURES
    if amount.form == "words":
        return amount.value <= 1 and amount.rule != "fraction" and not (stated and reading.query)
    if amount.form == "odd":
        return True
    if not amount.is_plain_integer or stated:
        return False
    length = len(reading.raw[amount.at])
    if length >= 10:
        return amount.digits % 1000 != 0
    if length in (5, 6) and (before == "," or (before == "in" and amount.digits % 100)):
        return True
    if before in _SENTENCE_STARTS - {":"} and following in (".", ")") and reading.raw[amount.after + 1].isalpha():
        return True
    if before == "[" and following in ("]", ","):
        return True
    return following.istitle() and following.lower() not in _FUNCTION and before != ":" and len(following) > 1
