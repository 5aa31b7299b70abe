"""Joins two amounts into a range."""

from numseek.indexer.reading.quantities.implied import is_of_a_part
from numseek.indexer.reading.quantities.lookalikes import is_street_number
from numseek.indexer.reading.quantities.numerals import thousands_alike
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues, scaled, tidy

_CHANGES, _HEDGES, _PACKS = map(cues, ("changes", "hedges", "packs"))
_MOVES = (_CHANGES | cues("moves")) - cues("changes that are no moves")
_NEVER_IN_RANGES = frozenset((",", "(", ")", ") ,", "x", "in", "of", ".", ":", "|"))
_SPREADS = cues("spreads")
_LETTERS_BEFORE_A_MODEL_NUMBER = cues("letters before a model number")
_DATING_A_YEAR = cues("dating a year")
_RANGE_WORDS = frozenset(("to", "through", "thru", "till", "until", "up to", "—", ". .", ". . .", "…", "upto"))


def tolerance(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """5 ± 0.2 mm, 230 V +/-10%. A part of "100 µF ±20%" is no 82 µF one, so there the two stay apart."""
    if link.removeprefix("( ") not in ("±", "+ / -", "+ -", "plus or minus", "+ /"):
        return False
    left.forget_year()
    margin = abs(right.value)
    if right.unit == "percent" and left.unit not in (None, "percent") and is_of_a_part(reading, left):
        return False
    if right.unit == "percent" and left.unit not in (None, "percent"):
        margin *= abs(left.value) / 100
    elif not left.unit:
        left.power = left.power or right.power
        left.attribute = right.attribute if right.kind != "year" else None
        reading.set_unit(left, right.unit)
    elif right.unit and right.unit != left.unit:
        if right.kind != left.kind or left.kind in ("money", "count"):
            return False
        margin *= reading.resolve(right.unit).factor / reading.resolve(left.unit).factor
    right.after += link[0] == "(" and reading.raw[right.after] == ")"
    left.digits, left.high, left.power = tidy(left.value - margin), tidy(left.value + margin), 0
    left.rule = "tolerance"
    return True


def two_ends(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """5-10 kg, $55-70k, "between 500 g and 2 kg", "from 1955 to 1965", "three or four"."""
    if link in _NEVER_IN_RANGES:
        return False
    lower = reading.lower
    lead = left.first - 1 - (lower[left.first - 1] in _HEDGES or lower[left.first - 1] in ("ages", "age"))
    opener = lower[lead] if lower[lead] in ("between", "from") else ""
    if lower[left.first - 3 : left.first] in (["the", "ages", "of"], ["the", "years", "of"]):
        opener, lead = "between" * (lower[left.first - 4] == "between"), left.first - 4
    is_signed = not link and reading.raw[right.first] == "-"
    words = " ".join(word for word in link.split() if word not in ("-", "+") and word not in _HEDGES)
    is_dash = is_signed or link in ("-", "- -", "- +") or (link == "/" and left.kind == "year" and not right.unit)
    is_next = words == "or" and not left.unit and right.digits == left.digits + 1 and right.kind != "year"
    is_marked = link in ("~", "~ +") or (link == "/ +" and left.digits < 0)
    if not (
        is_dash or is_next or is_marked or words in _RANGE_WORDS or (words in ("and", "&") and opener == "between")
    ):
        return False
    if not is_dash and not opener and left.unit and lower[left.first - 1] in _CHANGES:
        return False
    if is_dash and _is_no_range(reading, left, right):
        return False
    if right.doubt is Doubt.LABEL and not left.unit and is_street_number(reading, right):
        left.doubt = Doubt.LABEL
        return False
    if left.kind == "year" or right.kind == "year":
        joined = _year_range(reading, left, right, is_dash)
        if joined is not None:
            left.first = lead if joined and opener else left.first
            return joined
    thousands_alike(reading, left, right)
    ends = _ends(reading, left, right, abs(right.digits) if is_signed else right.digits, bool(opener), is_dash)
    if not ends:
        return False
    low, high, unit = ends
    if opener == "from" and words == "to" and _is_change(reading, left, right):
        _share_unit(reading, left, right, low, high, unit)
        return False
    # The thinner wire has the higher gauge, and comes first.
    if low >= high and not opener and unit != "gauge" and (is_dash or low == high or not unit):
        if is_dash and not left.unit and not reading.gaps[right.first] and right.kind == "count":
            left.doubt = right.doubt = Doubt.LABEL  # the score of "won 3-1"
        if not (is_dash and low == high and left.unit):
            return False
    if left.doubt and not unit and left.form != "words":
        right.doubt = left.doubt
        return False
    left.digits, left.high, left.power = min(low, high), max(low, high), 0
    left.attribute = next((end.attribute for end in (right, left) if end.attribute not in (None, "year")), None)
    left.first = lead if opener else left.first
    reading.set_unit(left, unit, rule="range")
    return True


def _is_no_range(reading: Reading, left: Amount, right: Amount) -> bool:
    """The dash of "pack of 6 - 500 ml" parts a count from a size, and those of 18V-55 and 1/4"-20 are in names."""
    lower = reading.lower
    is_thread = left.form == "fraction" and right.digits > 10
    if left.unit and not right.unit and (is_thread or reading.raw[left.after - 1] in _LETTERS_BEFORE_A_MODEL_NUMBER):
        right.doubt = max(right.doubt, Doubt.SOME)
        return True
    is_pack = lower[left.first - 1] == "of" and lower[left.first - 2] in _PACKS and not left.unit
    return is_pack and right.kind != "count" and bool(reading.gaps[right.first])


def _is_change(reading: Reading, left: Amount, right: Amount) -> bool:
    """Whether "from ... to" tells of a value that moved, as in "rose from 5% to 7%", and not of a spread."""
    if reading.query or (reading.lower[right.after] == "to" and reading.raw[right.after + 1][:1].isdecimal()):
        return False
    moves, spreads = reading.distance(left, _MOVES, 7), reading.distance(left, _SPREADS, 3)
    return reading.lower[left.first - 2] in ("up", "down") or (bool(moves) and (not spreads or moves < spreads))


def _share_unit(reading: Reading, left: Amount, right: Amount, old: float, new: float, unit: str | None) -> None:
    """Gives the two values of a change the unit and magnitude that either states."""
    for amount, value in ((left, old), (right, new)):
        amount.digits, amount.power, amount.doubt = value, 0, Doubt.NONE
        amount.forget_year()
        reading.set_unit(amount, unit)
    left.attribute, right.rule = left.attribute or right.attribute, "change"


def _year_range(reading: Reading, left: Amount, right: Amount, is_dash: bool) -> bool | None:
    """2019-2021 and 2019-20. None if the pair are no years after all, as in "1900-2100 sq ft"."""
    if left.kind != "year":
        return None if not left.unit or left.kind == "money" or is_dash else False
    if right.unit or right.power:
        could_share = left.digits < right.value <= left.digits * 10 and not right.power
        is_dated = reading.lower[left.first - 1] in _DATING_A_YEAR and left.digits % 50
        return None if could_share and not is_dated else False
    high = right.digits
    if is_dash and len(reading.raw[right.at]) == 2:
        high += left.digits // 100 * 100
    if not right.is_plain_integer and right.form != "odd":
        return False
    if high > 2200:
        return None
    if high < 1000 or (high <= left.digits and is_dash):
        return False
    left.digits, left.high, left.rule = min(left.digits, high), max(left.digits, high), "range"
    return True


def _ends(
    reading: Reading, left: Amount, right: Amount, digits: float, announced: bool, is_dash: bool
) -> tuple[float, float, str | None] | None:
    """Both ends in one unit, each lending the other the unit or magnitude that it lacks."""
    first, second = reading.resolve(left.unit), reading.resolve(right.unit)
    low_power, high_power = left.power, right.power
    if high_power and not low_power and 0 < abs(left.digits) <= digits and (not left.unit or left.kind == "money"):
        low_power = 0 if left.form == "grouped" and right.form != "grouped" else high_power
    elif low_power and not high_power and left.digits < digits < left.value and not announced:
        high_power = low_power
    low, high = scaled(left.digits, low_power), scaled(digits, high_power)
    if left.unit == right.unit or not left.unit:
        return low, high, right.unit
    if not right.unit:
        if right.doubt is Doubt.LABEL or not (announced or left.kind == "money" or not reading.gaps[right.first]):
            return None
        return low, high, left.unit
    if left.kind == "money" == right.kind:
        if first.currency != second.currency or (first.per and second.per and first.per != second.per):
            return None
        per = first.per or second.per
        return low, tidy(high * second.factor / first.factor), f"{first.numerator} / {per}" if per else left.unit
    if right.unit.startswith(f"{left.unit} / "):
        return low, high, right.unit
    if left.kind == "money" and right.unit.startswith("count / "):
        return low, high, left.unit + right.unit.removeprefix("count")
    if left.kind == "money" and right.rule == "count" and (announced or not reading.gaps[right.first]):
        right.after = right.at + 1 + bool(right.power)  # "$5-10 tickets"
        return low, high, left.unit
    if left.unit == "degree" and right.kind == "temperature":
        return low, high, right.unit
    if left.kind != right.kind or left.kind == "count" or (is_dash and first.system != second.system):
        return None
    if is_dash and left.kind == "data size" and reading.gaps[right.first]:
        return None  # the two parts of "8 GB - 1 TB SSD"
    return low, tidy((high * second.factor + second.offset - first.offset) / first.factor), left.unit
