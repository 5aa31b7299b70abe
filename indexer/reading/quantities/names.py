"""Tells the numbers in names, labels and codes from amounts, by the words that they stand with."""

from numseek.indexer.reading.quantities.lookalikes import is_street_number
from numseek.indexer.reading.quantities.nouns import SHORT_NOUNS
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues

_FUNCTION, _QUANTIFIERS, _MEASURES = map(cues, ("function", "quantifiers", "measures"))
_LABELS, _WEAK_LABELS, _NAMES = map(cues, ("labels", "weak labels", "names"))
_MONEY, _STREET_UNITS = map(cues, ("money", "units in street names"))
# In capitals after a name, these are a model's letters ("Leopard 11UG") and not a rare unit.
_CAPITALS_IN_CODES = cues("capitals in codes")
_INTERVALS = cues("dosing intervals")
_SERIES_LINKS = (",", "/", "and", "or", ", and", ", or")
_COMPOUND_HEADS = cues("heads of compounds")
_BEFORE_HYPHEN = (_FUNCTION - {"last"}) | _MEASURES | cues("months") | cues("before a hyphen")
_TOUCHING_LINKS = cues("touching links")
_UNITS_IN_CODES = cues("units in codes")
_PROPER_LABELS = cues("proper labels")
_NO_LABELS_OF_WORDS = _NAMES | {"no"}  # "no one"


def name_doubt(reading: Reading, amount: Amount) -> Doubt:
    """How much the word before a number makes it look like part of a name."""
    at = amount.first - 1
    at -= reading.raw[at] in ("™", "®")
    word = reading.lower[at]
    if word == "." and reading.lower[at - 1] in _LABELS and len(reading.lower[at - 1]) <= 4:
        at, word = at - 1, reading.lower[at - 1]
        if word in _WEAK_LABELS:
            return Doubt.NONE
    elif word == "-" and not reading.gaps[at] and not reading.gaps[at + 1] and reading.raw[at - 1].isalnum():
        word = reading.lower[at - 1]
        return Doubt.NONE if word in _BEFORE_HYPHEN and len(word) > 1 else Doubt.LABEL
    if amount.power or amount.form in ("grouped", "fraction", "vague"):
        return Doubt.NONE
    if word == "-" and len(reading.raw[at - 1]) == 1 and reading.raw[at - 1].isupper() and amount.form == "integer":
        return Doubt.SOME  # "F - 35", as tokenised text has it
    if word == "ref" and reading.lower[amount.after] == "-" and amount.digits < 1000:
        return Doubt.NONE  # a laboratory's reference range
    if word == "top" and amount.form == "words":
        return Doubt.SOME  # "the top five", unlike "the top five banks"
    if word in _NAMES or (word in _LABELS and word not in _WEAK_LABELS):
        return Doubt.LABEL if amount.form != "words" or word not in _NO_LABELS_OF_WORDS else Doubt.NONE
    raw = reading.raw[at]
    if word in _WEAK_LABELS and word not in _MEASURES:
        is_proper = raw.istitle() and reading.raw[at - 1].isalpha() and word in _PROPER_LABELS
        is_whole = amount.form in ("integer", "words")  # "season 10", "number two"
        return Doubt.LABEL if is_proper else Doubt.SOME if is_whole or raw.istitle() else Doubt.NONE
    if amount.form != "integer" or not raw[:1].isalpha() or raw.islower() or word in _FUNCTION or word in _MEASURES:
        return Doubt.NONE
    is_verb = word.endswith(("ed", "ly")) or word in _QUANTIFIERS or word in ("age", "ages")
    return Doubt.NONE if is_verb or (word in _MONEY and word != "fortune") else Doubt.SOME


def next_in_series(reading: Reading, previous: Amount, amount: Amount) -> None:
    """A bare number that carries on from a model's is a model too: "Ryzen 7 7800", "Lumia 830, 730 and 530"."""
    if not previous.doubt or amount.unit or amount.doubt or amount.kind == "year" or not amount.is_plain_integer:
        return
    # A query's parser tells names from conditions itself: "iphone 13 500 or less".
    if amount.first - previous.after <= 2 and previous.is_plain_integer and amount.high is None and not reading.query:
        link = reading.link(previous, amount)
        is_alike = len(reading.raw[previous.at]) == len(reading.raw[amount.at]) > 1
        if not link or (link in _SERIES_LINKS and (is_alike or (link == "and" and previous.digits < amount.digits))):
            amount.doubt = Doubt.SOME


def is_code_like_money(reading: Reading, amount: Amount) -> bool:
    """Whether the letters of a currency only open a model's code: RM850x."""
    is_lettered = reading.raw[amount.first].isalpha() and reading.touches(amount.first + 1)
    return is_lettered and reading.touches(amount.after) and len(reading.raw[amount.after]) <= 2


def is_dosing_interval(reading: Reading, amount: Amount) -> bool:
    """As in "q8h" and "q4-6h"."""
    unit = amount.after + 2 * (reading.raw[amount.after] == "-")
    return reading.raw[amount.at - 1] == "q" and reading.lower[unit] in _INTERVALS


def is_letter_of_name(reading: Reading, amount: Amount, number_end: int) -> bool:
    """Whether a unit's spelling is rather part of a name or an address: "Apt 4C", "451 Newton Place"."""
    spelling = reading.raw[amount.after - 1]
    if amount.after - number_end > 1 or not spelling.isalpha() or amount.form not in ("integer", "odd"):
        return False
    if len(spelling) > 1:
        if _ends_code(reading, amount) or (amount.doubt and spelling in _CAPITALS_IN_CODES):
            return True
        if amount.digits < 100 or spelling.lower() not in _STREET_UNITS:
            return False
        return (spelling == "Cup" and amount.digits > 1900) or is_street_number(reading, amount)
    if amount.doubt is Doubt.LABEL or (spelling.isupper() and is_street_number(reading, amount)):
        return True
    if reading.gaps[number_end]:
        return bool(amount.doubt) and spelling == "d" and amount.digits >= 100  # Mercedes C 220 d
    if spelling in "FG" and amount.digits > 3000:
        return True  # processors: 12400F, 5600G
    if not amount.doubt:
        return False
    is_labelled = reading.lower[amount.first - 1] in _LABELS and spelling in "ACFHN"
    return is_labelled or (spelling in "CFHNMdst" and amount.digits < 20)


def may_follow_letters(reading: Reading, amount: Amount) -> bool:
    """Whether a number that touches the word before it is an amount: "weighs3.2kg" and "FY2024", not "RTX4070"."""
    before = reading.raw[amount.at - 1]
    if amount.kind == "year":
        return before in ("FY", "CY")
    if (before in _QUANTIFIERS and len(before) > 3) or amount.unit == "gauge":
        return True  # "under100", "AWG24"
    is_word = len(before) > 3 and before[-1].islower()
    return is_word and amount.unit is not None and len(reading.raw[amount.after - 1]) > 1


def runs_on(reading: Reading, amount: Amount) -> bool:
    """Whether more of a code follows without a space: 4602AD, 6B24G, 16-B0352, 11A-NA0002."""
    at, raw, lower = amount.after, reading.raw, reading.lower
    if reading.gaps[at]:
        return False
    if raw[at] == "-" and reading.touches(at + 1):
        if raw[at + 1][0].isdecimal():
            return raw[at + 1][0] == "0" and raw[at + 1][1:3].isdecimal() and amount.unit is not None
        has_digits = reading.touches(at + 2) and lower[at + 1] != "to" and lower[at - 1] not in SHORT_NOUNS
        return has_digits or (amount.rule == "number" and raw[at + 1].isupper())
    if raw[at] in ("_", "@") or (raw[at] == "'" and lower[at + 1] == "s"):
        return not amount.unit
    if not raw[at][0].isalnum() or not raw[at - 1][-1].isalnum() or lower[at] in _TOUCHING_LINKS:
        return False
    if raw[at].istitle() and 1 < len(raw[at]) <= 3 and amount.form == "decimal" and not reading.touches(at + 1):
        return False  # a unit that the table lacks: "1.4Jy"
    if raw[at].isalpha():
        starts_word = (raw[at].istitle() or lower[at - 1] in ("gb", "tb")) and len(raw[at]) > 2
        return not (starts_word and (amount.unit or amount.kind == "year"))
    is_compound = amount.unit in _COMPOUND_HEADS and raw[at - 1].islower() and len(raw[at]) <= 2
    return not (is_compound or lower[at - 1] in SHORT_NOUNS or len(raw[at - 1]) > 2 or amount.attribute)


def end_of_code(reading: Reading, at: int) -> int:
    """The position after the run of letters, digits and hyphens that a refused numeral stands in."""
    at += 1
    while not reading.gaps[at] and (reading.raw[at][0].isalnum() or reading.raw[at] in "-_:"):
        if reading.raw[at] in "-:" and len(reading.raw[at + 2]) > 1 and reading.lexicon.unit(reading, at + 2):
            break
        at += 1
    return at


def _ends_code(reading: Reading, amount: Amount) -> bool:
    """Whether a number hangs by a hyphen on a mix of capitals and digits, with its letters on it: B11SBU-496IN."""
    at = amount.first - 1
    if reading.raw[at] != "-" or reading.gaps[at] or reading.gaps[at + 1] or reading.gaps[at + 2] or not amount.doubt:
        return False
    return reading.touches(at - 1) and reading.lower[at + 2] not in _UNITS_IN_CODES
