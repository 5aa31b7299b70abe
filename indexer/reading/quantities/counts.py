"""Decides what a number without a unit is: a count of something, a year, part of a name, or just a number."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.eras import BEFORE_CHRIST
from numseek.indexer.reading.quantities.lookalikes import is_street_number
from numseek.indexer.reading.quantities.measures import is_aperture, skip_infix
from numseek.indexer.reading.quantities.nouns import COMMON_NOUNS, SHORT_NOUNS, canonical_noun, singular_of
from numseek.indexer.reading.quantities.number_words import SMALL
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues

_FUNCTION, _QUANTIFIERS, _MEASURES, _HOMES = map(cues, ("function", "quantifiers", "measures", "homes"))
_NAMES, _NUMEROUS, _MONEY = map(cues, ("names", "numerous", "money"))
_NOT_COUNTED = wordlists.words("nouns.txt", "not counted")
_BEFORE_YEAR = cues("before a year") | cues("months")
_MONTHS, _NEVER_BEFORE_YEAR, _BEFORE_EARLY_YEAR = map(cues, ("months", "never before a year", "before an early year"))
_MODIFIERS = wordlists.words("nouns.txt", "modifiers")
_DESCRIBING = wordlists.words("nouns.txt", "describing")
_SENTENCE_STARTS = frozenset(("", ".", "!", "?", "\n", ":", "•", "*", "|"))
_ROOMS = cues("rooms")
_UNLIKE_LABELS = _ROOMS | {"gauge"}  # "Unit 2 bed", "#12 AWG"
_ERAS = cues("eras")
_KINDS_OF_BED = cues("kinds of bed")
_ABBREVIATED_BEFORE_A_YEAR = cues("abbreviated before a year")
_COMPARING_YEARS = cues("comparing years")
_AFTER_A_MEASURE = cues("after a measure")
_STARRED = cues("starred")
_UNITS_AFTER_ADJECTIVES = cues("units after adjectives")
_SURELY_BEFORE_A_YEAR = cues("surely before a year")
_LONGEST_PHRASE = 4

# A singular noun, the position after it, and whether it was written in the plural.
_Noun = tuple[str, int, bool]


def read_bare(reading: Reading, amount: Amount) -> None:
    """Gives a number without a unit its noun, marks it as a year, or leaves it in doubt."""
    at = skip_infix(reading, amount)
    noun, after, is_plural = _head_noun(reading, amount, at) or (None, 0, False)
    is_common = noun in COMMON_NOUNS and (after == at + 1 or noun in _ROOMS)
    is_model = noun in _NAMES and not is_plural and (amount.doubt or reading.lower[after] == "i")
    if is_model or reading.lower[amount.first - 1] == "size" or is_aperture(reading, amount):
        noun, is_common = None, False  # "Aspire 5 Core i7", "size 10 shoes"
    if amount.form == "integer" and not amount.power and not is_common and is_street_number(reading, amount):
        amount.doubt = Doubt.LABEL
    elif amount.is_plain_integer and _is_year(
        reading, amount, noun if after == at + 1 or noun in COMMON_NOUNS else None, is_common and is_plural
    ):
        amount.kind = amount.rule = amount.attribute = "year"
        amount.doubt = Doubt.LABEL if amount.doubt is Doubt.LABEL else Doubt.NONE
        if reading.lower[amount.after] in BEFORE_CHRIST:
            amount.digits, amount.after = -amount.digits, amount.after + 1
    elif amount.doubt is Doubt.LABEL and not (
        is_common and (noun in _UNLIKE_LABELS or reading.raw[amount.first - 1] == "-")
    ):
        return
    elif noun and (not amount.doubt or is_common or (is_plural and _outweighs_name(reading, amount, after))):
        amount.doubt = Doubt.NONE
        _set_noun(reading, amount, noun, after)
    elif amount.power in (5, 7) and not reading.distance(amount, _NUMEROUS, 4, 2):
        reading.set_unit(amount, "INR", rule="money")  # lakhs and crores of nothing else are rupees
    elif not amount.doubt and _is_stray(reading, amount):
        amount.doubt = Doubt.SOME


def _outweighs_name(reading: Reading, amount: Amount, after: int) -> bool:
    """The nouns of "gave Apple 500 stores" and "Buy 3 tickets" count; that of "two Boeing 737 jets" does not."""
    if reading.lower[after] in SMALL or reading.lower[after].isdecimal():
        return False  # a verb, as in "Room 204 sleeps four"
    opens_sentence = reading.raw[amount.first - 2] in _SENTENCE_STARTS
    if (
        amount.digits >= 100
        and amount.digits % 50
        and not opens_sentence
        and not reading.raw[amount.first - 1].islower()
    ):
        return False
    return after == amount.after + 1 or all(
        word.islower() for word in reading.raw[amount.after : after] if word.isalpha()
    )


def _head_noun(reading: Reading, amount: Amount, first: int) -> _Noun | None:
    """The noun that a number counts, if it is one that is known, joined by a hyphen, or plural."""
    lower = reading.lower
    word = lower[first]
    if word in SHORT_NOUNS:
        return SHORT_NOUNS[word], first + 1, False
    if word in _NOT_COUNTED and lower[amount.at] == "one" and lower[amount.first - 1] not in _QUANTIFIERS:
        return None
    if word in ("★", "⭐") or (word == "*" and amount.digits <= 5 and lower[first + 1] in _STARRED):
        return "star", first + 1, False
    if word == "bed" and lower[first + 1] in ("room", "rooms"):
        return "bedroom", first + 2, False
    hyphenated = lower[first - 1] == "-" and not reading.gaps[first - 1]
    describes = word in _ROOMS or (word in _DESCRIBING and amount.digits <= 64 and amount.is_plain_integer)
    if word in COMMON_NOUNS and (hyphenated or describes or not _is_plural_phrase(reading, first + 1)):
        return word, first + 1, singular_of(word) is not None
    noun = singular_of(word)
    if noun in COMMON_NOUNS:
        return noun, first + 1, True
    if hyphenated:
        is_noun = len(word) > 2 and reading.raw[first].islower() and word.isalpha() and word not in _FUNCTION
        return (
            (noun or word, first + 1, bool(noun))
            if is_noun and word not in SMALL and not word.endswith(("ional", "ed", "ous"))
            else None
        )
    return _end_of_phrase(reading, amount, first) if reading.gaps[first] or lower[first - 1] == "+" else None


def _end_of_phrase(reading: Reading, amount: Amount, at: int) -> _Noun | None:
    """The head of "10 Olympic gold medals": the first plural. After "one", the last word that could be a noun."""
    lower, gaps = reading.lower, reading.gaps
    is_one = amount.digits == 1 and not amount.power
    last = None
    # Proper names run long: "35 Major League Baseball World Series titles".
    for _ in range(_LONGEST_PHRASE + 3 * (reading.raw[at].istitle() and not is_one)):
        word = lower[at]
        if not word.isalpha() or word in _FUNCTION or word in SMALL or (not gaps[at + 1] and lower[at + 1].isdigit()):
            break
        if lower[at + 1] == "-" and not gaps[at + 1] and not gaps[at + 2] and lower[at + 2].isalpha():
            at += 2
            word = lower[at]
            if not singular_of(word) and SHORT_NOUNS.get(word, word) not in _ROOMS:
                at += 1
                continue
        if word == "half" and canonical_noun(lower[at + 1]) == "bathroom":
            return "half bathroom", at + 2, False
        if SHORT_NOUNS.get(word, word) in _ROOMS:
            return SHORT_NOUNS.get(word, word), at + 1, False
        if amount.form == "decimal" and not amount.power and word.endswith("ed"):
            break
        noun = singular_of(word)
        at += 1
        if not is_one:
            if noun and not (word in _MODIFIERS and _is_plural_phrase(reading, at)):
                return noun, at, True
        elif noun or (last and (last[0] in COMMON_NOUNS or word.endswith(("ed", "ing", "ly")))):
            break
        elif (
            len(word) > 2
            and reading.raw[at - 1].islower()
            and not word.endswith(("ed", "ly"))
            and word not in _NOT_COUNTED
        ):
            last = word, at, False
    return last


def _is_plural_phrase(reading: Reading, at: int) -> bool:
    word = reading.lower[at]
    return word not in _FUNCTION and singular_of(word) is not None and word not in _HOMES


def _set_noun(reading: Reading, amount: Amount, noun: str, after: int) -> None:
    if noun == "bed" and _means_bedroom(reading, amount, after):
        noun = "bedroom"
    unit = reading.resolve(noun)
    if unit.kind == "count":
        reading.set_unit(amount, unit.name, after, "count")
    elif unit.kind == "duration" or unit.name in _UNITS_AFTER_ADJECTIVES or noun in reading.lexicon.own:
        reading.set_unit(amount, unit.name, after, "measure")  # "10 business days", "517 rushing yards"


def _means_bedroom(reading: Reading, amount: Amount, after: int) -> bool:
    """Both "3 bed flat" and "3 beds, 2 baths" count bedrooms, unless bedrooms are counted beside them."""
    nearby = reading.lower[max(amount.first - 8, 0) : after + 6]
    if amount.digits > 12 or reading.lower[after - 2] in _KINDS_OF_BED:
        return False
    if reading.lower[after] in _HOMES:
        return True
    if any(SHORT_NOUNS.get(word, word) in ("bedroom", "bedrooms") for word in nearby):
        return False
    is_attributive = reading.lower[after - 1] == "bed" and amount.digits > 1
    return is_attributive or any(SHORT_NOUNS.get(word, word).startswith("bathroom") for word in nearby)


def _is_year(reading: Reading, amount: Amount, noun: str | None, counts: bool) -> bool:
    before, following = reading.lower[amount.first - 1], reading.lower[amount.after]
    if reading.raw[amount.after] in _ERAS or reading.raw[amount.first - 1] == "AD":
        return True
    if 100 < amount.digits < 1000:
        return not noun and _is_early_year(reading, amount)
    if not 1000 <= amount.digits <= 2200 or before in _NEVER_BEFORE_YEAR:
        return False
    if before in _MONTHS or (before == "," and reading.lower[amount.first - 3] in _MONTHS):
        return True
    if before == "." and reading.lower[amount.first - 2] in _ABBREVIATED_BEFORE_A_YEAR:
        return not counts
    if (before in _MEASURES and before not in _BEFORE_YEAR) or (before in _MONEY and not amount.digits % 50):
        return False
    if counts:
        return before in _SURELY_BEFORE_A_YEAR and amount.digits >= 1900 and amount.digits % 100 != 0
    is_recent = 1900 <= amount.digits <= 2060
    if before in _QUANTIFIERS:
        compares_age = reading.lower[amount.first - 2] in _COMPARING_YEARS
        return compares_age or (is_recent and not noun and amount.digits % 100 != 0)
    if before in _AFTER_A_MEASURE and reading.distance(amount, _MEASURES, 2):
        return is_recent and amount.digits % 100 != 0
    if is_recent:
        return not noun or amount.digits % 50 != 0 or before in _BEFORE_YEAR
    is_bracketed = before == "(" and following in (")", "-")
    is_adjective = before == "the" and amount.digits % 50 != 0  # "the 1066 invasion"
    return not noun and (before in _BEFORE_YEAR or is_bracketed or is_adjective or 1800 < amount.digits < 1900)


def _is_early_year(reading: Reading, amount: Amount) -> bool:
    """As in "Rome fell in 476", but not "1 in 365", "resulted in 250" or "in 476 of the cases"."""
    lower, at = reading.lower, amount.first - 1
    following = lower[amount.after]
    if reading.query or lower[at - 1][:1].isdecimal() or lower[at - 1] in SMALL or following in ("of", "out", "/", "("):
        return False
    if lower[at] == "year":
        return lower[at - 1] == "the"
    is_dated = lower[at] in _BEFORE_EARLY_YEAR and not lower[at - 1].startswith("result")
    is_headed = (reading.raw[amount.after].islower() and following not in _FUNCTION) or _head_noun(
        reading, amount, amount.after
    )
    return is_dated and not is_headed and (amount.digits % 50 != 0 or lower[at - 1] in _BEFORE_YEAR)


def _is_stray(reading: Reading, amount: Amount) -> bool:
    """Whether a number with no noun is a pronoun, a postcode, a serial number or the mark of a list item."""
    before, following = reading.raw[amount.first - 1], reading.raw[amount.after]
    stated = before.lower() in _QUANTIFIERS or before.lower() in _MEASURES
    if amount.form == "words":
        return amount.value <= 1 and amount.rule != "fraction" and not (stated and reading.query)
    if amount.form == "vague" and reading.lower[amount.after - 1] == "of":
        return not following.isalpha()
    if amount.form == "odd" and not amount.power:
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
    opens_note = reading.raw[amount.first - 2] in _SENTENCE_STARTS and reading.raw[amount.after + 1].istitle()
    if (before, following) == ("(", ")") and opens_note and length <= 2:
        return True
    if before == "[" and following in ("]", ","):
        return True
    if following.lower() in ("zip", "postcode"):
        return True
    is_name = following[:1].isupper() and not following.isupper() and following.lower() not in _FUNCTION
    is_symbol = len(following) <= 3 and not reading.raw[amount.after + 1].istitle()  # a rare unit's: "12 Jy"
    return is_name and not is_symbol and before != ":"
