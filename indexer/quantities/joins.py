"""Rules that join neighbouring amounts: compounds, sizes, pressures, scores, tolerances, ranges and lists."""

from collections.abc import Callable
from itertools import pairwise

from numseek.indexer.quantities.measures import SIDES
from numseek.indexer.quantities.reading import Amount, Doubt, Reading, cues
from numseek.indexer.quantities.units import resolve

_CHANGES, _QUANTIFIERS, _MEASURES = map(cues, ("changes", "quantifiers", "measures"))
_SMALLER = {
    "foot": ("inch", 12),
    "pound": ("ounce", 16),
    "stone": ("pound", 14),
    "hour": ("minute", 60),
    "minute": ("second", 60),
    "day": ("hour", 24),
    "week": ("day", 7),
    "year": ("month", 12),
    "meter": ("centimeter", 100),
    "kilogram": ("gram", 1000),
}
_RANGE_WORDS = frozenset(("to", "through", "thru", "till", "until", "up to", "~", "—", ". .", ". . .", "…", "upto"))
_HEDGES = frozenset(("about", "around", "approximately", "nearly", "almost", "roughly", "over", "just"))
_TIMES = frozenset(("x", "×", "*", "by"))
_PRESSURE = frozenset(("bp", "pressure", "hypertension", "hypertensive", "hypotensive", "normotensive", "vitals"))
_LONGEST_LINK = 4


def join(reading: Reading, amounts: list[Amount]) -> list[Amount]:
    """The amounts after every rule has joined those that belong together."""
    for rules in ((_compound, _score), (_tolerance, _range)):
        amounts = _merge(reading, amounts, rules)
    # From right to left, since a list's unit stands at its end.
    for right, left in pairwise(reversed(amounts)):
        if right.first - left.after <= _LONGEST_LINK:
            link = _link(reading, left, right)
            _ = (
                _size(reading, left, right, link)
                or _blood_pressure(reading, left, right, link)
                or _list(reading, left, right, link)
            )
    return amounts


def _merge(
    reading: Reading, amounts: list[Amount], rules: tuple[Callable[[Reading, Amount, Amount, str], bool], ...]
) -> list[Amount]:
    merged = amounts[:1]
    for right in amounts[1:]:
        left = merged[-1]
        if right.first - left.after <= _LONGEST_LINK and left.high is None and left.doubt is not Doubt.LABEL:
            link = _link(reading, left, right)
            if any(rule(reading, left, right, link) for rule in rules):
                left.after, left.doubt = right.after, Doubt.NONE
                continue
        merged.append(right)
    return merged


def _link(reading: Reading, left: Amount, right: Amount) -> str:
    """The words between two amounts, without the full stop of an abbreviation."""
    words = reading.lower[left.after : right.first]
    if words and words[0] == "." and left.unit and len(reading.raw[left.after - 1]) <= 3:
        del words[0]
    return " ".join(words)


def _is_bare(amount: Amount) -> bool:
    return amount.unit is None


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")


def _compound(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """5'10", 8 lb 8 oz, 1h30, "5 dollars and 20 cents": one amount, in the smaller unit."""
    if left.kind == "money" and right.unit in ("cent", "penny") and link in ("", "and") and right.digits < 100:
        left.digits, left.power, left.rule = _tidy(left.value + right.digits / 100), 0, "compound"
        return True
    if left.unit not in _SMALLER or left.power or right.power or link not in ("", "-", "and", ","):
        return False
    smaller, steps = _SMALLER[left.unit]
    if left.digits % 1 or not 0 <= right.digits < steps or left.attribute not in (None, "age"):
        return False
    if link == "," and left.kind != "duration" and left.unit not in ("foot", "pound"):
        return False
    unit = "minute" if left.unit == "hour" and reading.lower[right.after - 1] == "m" else right.unit
    if unit != smaller:
        touching = not reading.gaps[right.first]
        implied = link in ("", "-") and (left.unit in ("foot", "stone") or (touching and left.unit == "hour"))
        if not implied or (unit and resolve(unit, reading.settings).kind != "count") or (unit and not touching):
            return False
        right.after = right.at + 1 if unit else right.after
    left.digits = _tidy(left.digits * steps + (right.digits if left.digits >= 0 else -right.digits))
    left.attribute = right.attribute if right.attribute != "year" else None
    reading.set_unit(left, smaller, rule="compound")
    return True


def _score(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """ "4.5/5" and "8 out of 10" state their first number; "one in five" is a share."""
    if link not in ("/", "out of", "of", "in") or left.unit not in (None, "star") or right.kind != "count":
        return False
    if not 0 <= left.value <= right.value or not right.value:
        return False
    if left.value == 1 and link in ("in", "out of") and right.value > 1:
        left.digits, left.rule = 1 / right.value, "fraction"
        return True
    is_scale = right.unit == "star" or (right.value in (4, 5, 10, 100) and right.unit in (None, "point", "rating"))
    if link == "in" or not is_scale or (link == "/" and reading.raw[right.after] == "/"):
        return False
    reading.set_unit(left, left.unit or right.unit, rule="score")
    return True


def _tolerance(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """5 ± 0.2 mm, 230 V +/-10%."""
    if link.removeprefix("( ") not in ("±", "+ / -", "+ -", "plus or minus", "+ /"):
        return False
    margin = abs(right.value)
    if right.unit == "percent" and left.unit not in (None, "percent"):
        margin *= abs(left.value) / 100
    elif _is_bare(left):
        left.power = left.power or right.power
        left.attribute = right.attribute
        reading.set_unit(left, right.unit)
    elif right.unit and right.unit != left.unit:
        if right.kind != left.kind or left.kind in ("money", "count"):
            return False
        margin *= resolve(right.unit, reading.settings).factor / resolve(left.unit, reading.settings).factor
    right.after += link[0] == "(" and reading.raw[right.after] == ")"
    left.digits, left.high, left.power = _tidy(left.value - margin), _tidy(left.value + margin), 0
    left.rule = "tolerance"
    return True


def _range(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """5-10 kg, $55-70k, "between 500 g and 2 kg", "from 1955 to 1965"."""
    lower = reading.lower
    lead = left.first - 1 - (lower[left.first - 1] in _HEDGES or lower[left.first - 1] in ("ages", "age"))
    opener = lower[lead] if lower[lead] in ("between", "from") else ""
    if lower[left.first - 3 : left.first] in (["the", "ages", "of"], ["the", "years", "of"]):
        opener, lead = "between" * (lower[left.first - 4] == "between"), left.first - 4
    is_signed = not link and reading.raw[right.first] == "-"
    words = " ".join(word for word in link.split() if word != "-" and word not in _HEDGES)
    is_dash = is_signed or link in ("-", "- -")
    if not (is_dash or words in _RANGE_WORDS or (words in ("and", "&") and opener == "between")):
        return False
    if not is_dash and not opener and lower[left.first - 1] in _CHANGES:
        return False
    if left.kind == "year" or right.kind == "year":
        joined = _year_range(reading, left, right, is_dash)
        if joined is not None:
            left.first = lead if joined and opener else left.first
            return joined
    ends = _ends(reading, left, right, abs(right.digits) if is_signed else right.digits, bool(opener), is_dash)
    if not ends:
        return False
    low, high, unit = ends
    if low >= high and not opener and (is_dash or low == high or not unit):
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


def _year_range(reading: Reading, left: Amount, right: Amount, is_dash: bool) -> bool | None:
    """2019-2021 and 2019-20. None if the pair are no years after all, as in "1900-2100 sq ft"."""
    if left.kind != "year":
        return None if _is_bare(left) or left.kind == "money" or is_dash else False
    if right.unit or right.power:
        could_share = left.digits < right.value <= left.digits * 10 and not right.power
        is_dated = reading.lower[left.first - 1] in ("in", "since", "of") and left.digits % 50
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
    first, second = resolve(left.unit, reading.settings), resolve(right.unit, reading.settings)
    low_power, high_power = left.power, right.power
    if high_power and not low_power and 0 < abs(left.digits) <= digits and (not left.unit or left.kind == "money"):
        low_power = 0 if left.form == "grouped" and right.form != "grouped" else high_power
    elif low_power and not high_power and left.digits < digits < left.value and not announced:
        high_power = low_power
    low = Amount(left.digits, "", 0, 0, 0, low_power).value
    high = Amount(digits, "", 0, 0, 0, high_power).value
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
        return low, _tidy(high * second.factor / first.factor), f"{first.numerator} / {per}" if per else left.unit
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
    return low, _tidy((high * second.factor + second.offset - first.offset) / first.factor), left.unit


def _size(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """10 x 20 x 5 cm: the sides share a unit. A legend such as "(W x H x D)" is read by `name_sides`."""
    if link.partition(" ")[0] not in _TIMES and not (not link and reading.lower[left.after - 1].endswith("x")):
        return False
    if link not in _TIMES and link and link.partition(" ")[2] not in SIDES:
        return False
    if right.kind in ("length", "resolution") and not left.unit and not left.power:
        left.attribute = left.attribute if left.kind != "year" else None
        left.doubt = Doubt.NONE
        reading.set_unit(left, right.unit)
    elif left.kind == "length" and not right.unit and link != "by":
        right.attribute = right.attribute if right.kind != "year" else None
        right.doubt = Doubt.NONE
        reading.set_unit(right, left.unit)
    elif not left.unit and not right.unit and link != "by":
        for side in (left, right):
            if side.kind == "year":
                side.kind, side.attribute = "count", None
    elif left.kind != "length" or right.kind != "length":
        return False
    left.rule = right.rule = "size"
    return True


def name_sides(reading: Reading, amounts: list[Amount]) -> None:
    """Names the sides of a size from a legend before or after it: "W x H x D: 10 x 20 x 5 cm"."""
    run: list[Amount] = []
    for amount, following in zip(amounts, [*amounts[1:], None], strict=True):
        if amount.rule != "size":
            continue
        run.append(amount)
        if following and following.rule == "size" and following.first - amount.after <= 2:
            continue
        before = reading.lower[max(run[0].first - 10, 0) : run[0].first]
        for window in (reading.lower[amount.after : amount.after + 7], before):
            legend = [part for word in window if word.strip("whdlx") == "" for part in word.split("x") if part]
            if len(legend) == len(run) == len(set(legend) & SIDES.keys()):
                for side, letter in zip(run, legend, strict=True):
                    side.attribute = side.attribute or SIDES[letter]
                break
        run = []


def _blood_pressure(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """140/90, with mmHg or a word that says so."""
    if link not in ("/", "over") or left.unit or right.kind not in ("pressure", "count"):
        return False
    if not (50 <= left.digits <= 300 and 20 <= right.digits <= 200 and left.digits > right.digits):
        return False
    if right.unit != "millimeter_Hg" and (right.kind != "count" or not reading.distance(left, _PRESSURE, 8, 5)):
        return False
    if right.kind == "count":
        right.after = right.at + 1
    for amount, side in ((left, "systolic"), (right, "diastolic")):
        amount.attribute, amount.doubt = f"{side} blood pressure", Doubt.NONE
        reading.set_unit(amount, "millimeter_Hg", rule="blood pressure")
    return True


def _list(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """ "2 and 10 kg", "8, 16 or 32 GB", "8/16 GB", "2 or 3 million": the last lends its unit and magnitude."""
    if left.unit or left.kind == "year" or left.doubt is Doubt.LABEL or not (right.unit or right.power):
        return False
    link = link.removeprefix("- ")
    if link not in ("and", "or", "/", "&", ", and", ", or") and not (link == "," and right.rule == "list"):
        return False
    if right.first < right.at and right.kind == "money":
        return False
    before = reading.lower[left.first - 1]
    if link not in ("or", "/") and (before in _QUANTIFIERS or (left.form == "words") != (right.form == "words")):
        return False  # "rated over 4 and 500 reviews"
    if link not in ("or", "/") and right.kind == "count" and (before in _MEASURES or left.digits > right.digits):
        return False
    if left.doubt and link != "/" and left.form != "words" and right.kind != "count":
        return False
    if not left.power and left.high is None and left.digits < right.digits:
        left.power = right.power if right.high is None else 0
    left.attribute, left.doubt = left.attribute or right.attribute, Doubt.NONE
    reading.set_unit(left, right.unit, rule="list")
    return True
