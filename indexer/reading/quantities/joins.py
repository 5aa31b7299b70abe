"""Rules that join neighbouring amounts: compounds, scores, blood pressures and lists."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from math import log10

from numseek.indexer.reading.quantities.bare_sides import measure_bare_sides
from numseek.indexer.reading.quantities.ranges import tolerance, two_ends
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues, tidy
from numseek.indexer.reading.quantities.sizes import name_sides, size

_QUANTIFIERS, _MEASURES, _BEFORE_UNIT = map(cues, ("quantifiers", "measures", "before a unit"))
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
_PRESSURE = cues("blood pressure")
_BEFORE_HALF_BATHS = frozenset(("and", ",", "&", "+", "/", "", "full and", "full ,", "full &", "full +", "full"))
_LINK_WORDS = cues("links between amounts") | cues("hedges")
_BEFORE_A_COMMA_IN_A_COMPOUND = cues("before a comma in a compound")
_BODY_WEIGHTS = cues("body weights")
_BEFORE_A_LIKE_AMOUNT = cues("before a like amount")
_GUSTING = (["gusting", "to"], ["gusts", "to"], ["gusts", "of"])
_SUMMED = ("volume", "mass", "length", "duration")
_LONGEST_LINK = 4
_RECENT_YEARS = 1800

_Rule = Callable[[Reading, Amount, Amount, str], bool]


def join(reading: Reading, amounts: list[Amount]) -> list[Amount]:
    """The amounts after every rule has joined those that belong together."""
    joined: list[Amount] = []
    run = amounts[:1]
    for left, right in pairwise(amounts):
        if not _may_link(reading, left, right):
            joined += _join_run(reading, run)
            run = []
        run.append(right)
    joined += _join_run(reading, run)
    if sides := [amount for amount in joined if amount.rule == "size"]:
        measure_bare_sides(reading, name_sides(reading, sides))
    return joined


def _join_run(reading: Reading, run: list[Amount]) -> list[Amount]:
    """Runs the rules on amounts of which each may link to the next."""
    if len(run) == 1:
        return run
    run = _merge(reading, _merge(reading, run, _compound, _score), tolerance, two_ends)
    # From right to left, since a list's unit stands at its end.
    for right, left in pairwise(reversed(run)):
        link = reading.link(left, right)
        for rule in (size, _blood_pressure, _list, _short_date):
            if rule(reading, left, right, link):
                break
    return run


def _may_link(reading: Reading, left: Amount, right: Amount) -> bool:
    """Whether two amounts are near, with nothing between them but marks and short words. Saves most of the time."""
    if right.first - left.after > _LONGEST_LINK:
        return False
    words: Iterable[str] = filter(str.isalpha, reading.lower[left.after : right.first])
    return _LINK_WORDS.issuperset(words)


def _merge(reading: Reading, amounts: list[Amount], first: _Rule, second: _Rule) -> list[Amount]:
    merged = amounts[:1]
    for right in amounts[1:]:
        left = merged[-1]
        if left.high is None and left.doubt is not Doubt.LABEL:
            link = reading.link(left, right)
            if first(reading, left, right, link) or second(reading, left, right, link):
                left.after, left.doubt = right.after, Doubt.NONE
                continue
        merged.append(right)
    return merged


def _compound(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """5'10", 8 lb 8 oz, 1h30, "5 dollars and 20 cents": one amount, in the smaller unit."""
    if left.kind == "money" and right.unit in ("cent", "penny") and link in ("", "and") and right.digits < 100:
        left.digits, left.power, left.rule = tidy(left.value + right.digits / 100), 0, "compound"
        return True
    if left.power > right.power > 0 and not link and _is_lower_group(reading, left, right):
        left.digits, left.power, left.rule = tidy(left.value + right.value), 0, "compound"
        reading.set_unit(left, right.unit if left.first == left.at else left.unit)
        return True
    if link == "-" and _is_player_height(reading, left, right):
        left.digits = left.digits * 12 + right.digits
        reading.set_unit(left, "inch", rule="compound")
        return True
    if left.kind == "money" and not link and _is_bare_cents(reading, left, right):
        left.digits, left.rule = tidy(left.digits + right.digits / 100), "compound"
        return True
    if right.unit == "half bathroom" and left.unit in (None, "bathroom") and link in _BEFORE_HALF_BATHS:
        left.digits, left.rule = left.digits + right.digits / 2, "compound"
        reading.set_unit(left, "bathroom")
        return True
    if right.unit == "gauge" and link == "/" and not right.digits:
        left.digits = 1 - left.digits  # 4/0 is three steps thicker than 0
        reading.set_unit(left, "gauge", rule="compound")
        return True
    if link in ("plus", "+", ", plus"):
        return _sum(reading, left, right)
    if left.unit not in _SMALLER or left.power or right.power or link not in ("", "-", "and", ","):
        return False
    smaller, steps = _SMALLER[left.unit]
    if left.digits % 1 or not 0 <= right.digits < steps or left.attribute not in (None, "age"):
        return False
    if link == "," and left.kind != "duration" and reading.lower[left.after - 1] not in _BEFORE_A_COMMA_IN_A_COMPOUND:
        return False
    unit = "minute" if left.unit == "hour" and reading.lower[right.after - 1] == "m" else right.unit
    if unit != smaller:
        touching = not reading.gaps[right.first]
        implied = link in ("", "-") and (
            left.unit in ("foot", "stone") or (touching and left.unit in ("hour", "meter"))
        )
        if not implied or (unit and reading.resolve(unit).kind != "count") or (unit and not touching):
            return False
        right.after = right.at + 1 if unit else right.after
    left.digits = tidy(left.digits * steps + (right.digits if left.digits >= 0 else -right.digits))
    left.attribute = right.attribute if right.attribute != "year" else None
    reading.set_unit(left, smaller, rule="compound")
    return True


def _sum(reading: Reading, left: Amount, right: Amount) -> bool:
    """As in "2 cups plus 3 tablespoons": an amount topped up in a smaller unit. "8 GB + 256 GB" are two things."""
    larger, smaller = reading.resolve(left.unit), reading.resolve(right.unit)
    if left.kind != right.kind or left.kind not in _SUMMED or left.power or right.power or right.high is not None:
        return False
    if smaller.factor >= larger.factor or not 0 < right.digits * smaller.factor < left.digits * larger.factor:
        return False
    left.digits = float(f"{left.digits * larger.factor / smaller.factor + right.digits:.12g}")
    reading.set_unit(left, right.unit, rule="sum")
    return True


def _is_lower_group(reading: Reading, left: Amount, right: Amount) -> bool:
    """The end of "1 crore 20 lakh" and of "2 million 300 thousand"."""
    is_spelled = len(reading.lower[left.after - 1]) > 3 and right.first == right.at
    return is_spelled and not left.digits % 1 and right.value < 10**left.power


def _is_player_height(reading: Reading, left: Amount, right: Amount) -> bool:
    """Feet and inches before a weight, as sports pages have them: "the 6-5, 250-pound end"."""
    if left.unit or right.unit or left.digits not in (5, 6, 7) or right.digits not in range(12):
        return False
    mark, weight, *rest = reading.lower[right.after : right.after + 4]
    return mark == "," and len(weight) == 3 and weight.isdecimal() and not _BODY_WEIGHTS.isdisjoint(rest)


def _is_bare_cents(reading: Reading, left: Amount, right: Amount) -> bool:
    """The end of "12€50" and of "five dollars fifty"."""
    is_joined = left.form == right.form == "words" or (left.form == "integer" and not reading.gaps[right.first])
    return is_joined and not (right.unit or right.power or left.power) and right.digits < 100


def _score(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """Both "4.5/5" and "8 out of 10" state their first number; "one in five" is a share."""
    if link not in ("/", "out of", "of", "in") or left.unit not in (None, "star") or right.kind != "count":
        return False
    if not 0 <= left.value <= right.value or not right.value:
        return False
    if left.value == 1 and link in ("in", "out of") and right.value > 1:
        left.digits, left.rule = 1 / right.value, "fraction"
        return True
    is_scale = right.unit == "star" or (right.value in (4, 5, 10, 100) and right.unit in (None, "point", "rating"))
    if link == "out of" and not is_scale and right.unit and not left.unit:
        reading.set_unit(left, right.unit)  # "3 out of 12 patients"
        left.doubt = Doubt.NONE
    if link == "in" or not is_scale or (link == "/" and reading.raw[right.after] == "/"):
        return False
    reading.set_unit(left, left.unit or right.unit, rule="score")
    return True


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
    """As in "2 and 10 kg", "8, 16 or 32 GB", "8/16 GB", "2 or 3 million": the last lends its unit and magnitude."""
    if link in ("and", "or") and right.rule == "measure" and left.digits < min(right.digits, _RECENT_YEARS):
        left.forget_year()  # "of 1180 and 1980 mm"
    if left.unit or left.kind == "year" or left.doubt is Doubt.LABEL or not (right.unit or right.power):
        return False
    link = link.removeprefix("- ")
    reading_of, _, rest = link.partition(" ")
    if reading_of in _BEFORE_UNIT and right.kind == "fuel economy":
        left.attribute, link = reading_of, "/" if rest == "," else rest  # "22 city / 30 highway mpg"
    if link not in ("and", "or", "/", "&", ", and", ", or") and not (link == "," and right.rule == "list"):
        return False
    if right.first < right.at and right.kind == "money":
        return False
    before = reading.lower[left.first - 1]
    if link not in ("or", "/") and (
        before in _QUANTIFIERS or before == "-" or (left.form == "words") != (right.form == "words")
    ):
        return False  # "rated over 4 and 500 reviews"
    descends = left.digits > right.digits and not (left.power and right.power)
    if link not in ("or", "/") and right.kind == "count" and (before in _MEASURES or descends):
        return False
    if left.doubt and link != "/" and left.form != "words" and right.kind != "count":
        return False
    if not left.power and left.high is None and left.digits < right.digits:
        left.power = right.power if right.high is None else 0
    left.attribute, left.doubt = left.attribute or right.attribute, Doubt.NONE
    reading.set_unit(left, right.unit, rule="list")
    return True


def _short_date(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """3/13, once no other rule has claimed it."""
    if link != "/" or left.unit or right.unit or not (left.is_plain_integer and right.is_plain_integer):
        return False
    if (
        max(left.digits, right.digits) > 31
        or min(left.digits, right.digits) > 12
        or reading.distance(left, _MEASURES, 2)
    ):
        return False
    left.doubt = right.doubt = Doubt.LABEL
    return True


def elided_unit(reading: Reading, left: Amount, right: Amount) -> None:
    """The unit that goes unsaid in "from 21 mpg last year to 23" and "2 million of the 5 million euros"."""
    if (
        (left.unit and right.unit)
        or right.first - left.after > 6
        or left.doubt
        or right.doubt
        or "year" in (left.kind, right.kind)
    ):
        return
    link = reading.lower[left.after : right.first]
    if link == ["to"] and not left.unit and right.high is not None and reading.lower[left.first - 1] == "from":
        # "from 24 to 33-35 billion euros"
        left.power = left.power or 3 * round(log10(max(abs(right.value), 1) / max(abs(left.digits), 1)) / 3)
        reading.set_unit(left, right.unit)
    elif link == ["of", "the"] and not left.unit and left.power and right.power and left.value < right.value:
        reading.set_unit(left, right.unit)
    elif left.kind != "count" and not right.unit and right.high is None and link and "." not in link:
        changes = link[-1] == "to" and reading.lower[left.first - 1] == "from"
        goes_on = link[-1] in _BEFORE_A_LIKE_AMOUNT or link in (["to"], ["from"], [",", "or"]) or link[-2:] in _GUSTING
        goes_on = goes_on or (left.kind == "fuel economy" and reading.lower[right.after] in _BEFORE_UNIT)
        if (changes or goes_on) and left.kind != "percent" and left.value / 5 < right.value < left.value * 5:
            reading.set_unit(right, left.unit)
