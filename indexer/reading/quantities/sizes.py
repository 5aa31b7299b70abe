"""Reads the sides of a thing: 24"W x 36"L, 10 x 20 x 5 cm."""

from itertools import pairwise, zip_longest

from numseek.indexer.reading.quantities.implied import SIZED_THINGS
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues

SIDES = {"w": "width", "h": "height", "d": "depth", "l": "length", "dia": "diameter", "diam": "diameter"}
SIDE_LETTERS = frozenset((*SIDES, *(f"{letter}x" for letter in SIDES)))
_TIMES = frozenset(("x", "×", "*", "by"))
_BETWEEN_RUNS = frozenset(("(", ",", ";", "/", "and", "or"))
SIDE_UNITS = ("inch", "foot", "centimeter", "millimeter", "meter")
_SIDES_BEFORE_TIMES = cues("sides before times")


def side_after(reading: Reading, amount: Amount) -> None:
    """The letter that names a side: 24"W, 30 cm (H)."""
    at = amount.after + (reading.raw[amount.after] == "." and reading.lower[amount.after - 1] in ("in", "ft"))
    bracketed = reading.raw[at] == "(" and reading.raw[at + 2] == ")"
    word = reading.lower[at + bracketed]
    if word in _SIDES_BEFORE_TIMES:
        word = word[0]
    elif reading.raw[at + 1] in ("/", "-", "'", "&") and not reading.gaps[at + 1] and not reading.raw[at + 2].isdigit():
        return  # w/ undershelf, L-shaped
    if word in SIDES:
        amount.attribute, amount.after = SIDES[word], at + 1 + 2 * bracketed


def side_before(reading: Reading, amount: Amount) -> bool:
    """The letters of "W120 x D60" name sides. Alone, such a number is a model."""
    letter = reading.lower[amount.at - 1].removeprefix("x")
    if letter not in SIDES or (reading.touches(amount.at - 1) and not reading.raw[amount.at - 2][-1:].isdecimal()):
        return False
    amount.attribute, amount.doubt = SIDES[letter], Doubt.SOME
    return True


def side_without_unit(reading: Reading, amount: Amount, previous: Amount | None) -> bool:
    """Given one of SIDE_LETTERS: those of "24W x 36L" name sides, not watts and litres."""
    at, lower = amount.after, reading.lower
    if amount.power:
        return False
    ahead = [word for word in lower[at + 1 : at + 8] if word.isalpha()][:2]
    if lower[at] not in SIDES or lower[at + 1] == "×":
        ahead.insert(0, "x")
    leads = len(ahead) > 1 and ahead[0] == "x" and ahead[1].removesuffix("x") in SIDES.keys() - {lower[at]}
    if not leads and not (previous and previous.attribute in SIDES.values()):
        return False
    amount.attribute, amount.after, amount.doubt = SIDES[lower[at].removesuffix("x")], at + 1, Doubt.NONE
    unit = reading.lexicon.unit(reading, at + 1) if not leads else None
    if unit and unit[0] in SIDE_UNITS:
        reading.set_unit(amount, *unit)
    amount.rule = "size"
    return True


def size(reading: Reading, left: Amount, right: Amount, link: str) -> bool:
    """10 x 20 x 5 cm: the sides share a unit."""
    mark, _, letter = link.replace("- by -", "by").partition(" ")
    is_lettered = mark.removeprefix("x") in SIDES or (not link and reading.lower[left.after - 1].endswith("x"))
    if not is_lettered and (mark not in _TIMES or (letter and letter not in SIDES)):
        return False
    if left.doubt and link == "x" and not reading.gaps[left.after] and reading.gaps[right.first]:
        return False  # "Fenix 7X 51mm"
    if (not left.unit or left.kind == "length") and (right.unit in SIZED_THINGS or right.unit == "room"):
        right.unit, right.after = None, right.at + 1  # "8x10 rugs" counts no rugs
    elif not left.unit and right.unit and _is_power_of_sides(reading, left, right):
        reading.set_unit(right, right.unit.partition(" ** ")[0])
    if right.kind in ("length", "resolution") and not left.unit and not left.power:
        left.forget_year()
        left.doubt = Doubt.NONE
        reading.set_unit(left, right.unit)
    elif left.kind == "length" and not right.unit and link != "by":
        right.forget_year()
        right.doubt = Doubt.NONE
        reading.set_unit(right, left.unit)
    elif not left.unit and not right.unit and link != "by":
        left.forget_year()
        right.forget_year()
    elif left.kind != "length" or right.kind != "length":
        if not left.unit and right.unit and left.doubt is Doubt.SOME and link in ("x", "×"):
            left.doubt = Doubt.NONE  # the count of "Cola 24 x 330ml"
        return False
    left.rule = right.rule = "size"
    return True


def _is_power_of_sides(reading: Reading, left: Amount, right: Amount) -> bool:
    """Papers write "60 × 10 × 3 mm3" and "5 × 5 µm2" for lengths, but "3 x 2.5 mm²" is a cable of three cores."""
    mark = reading.lower[right.after - 1]
    if right.kind == "volume":
        return mark in ("3", "³") and reading.lower[left.first - 1] in _TIMES
    return right.kind == "area" and mark in ("2", "²") and left.digits == right.digits and left.digits > 4


def name_sides(reading: Reading, sides: list[Amount]) -> list[list[Amount]]:
    """Finishes each run of sides, and gives the runs."""
    runs: list[list[Amount]] = []
    run: list[Amount] = []
    for amount, following in zip_longest(sides, sides[1:]):
        run.append(amount)
        if (
            following
            and following.first - amount.after <= 2
            and _BETWEEN_RUNS.isdisjoint(reading.lower[amount.after : following.first])
        ):
            continue
        _apply_legend(reading, run)
        for previous, side in pairwise(run):
            if previous.kind == "length" and not side.unit:
                reading.set_unit(side, previous.unit)
        runs.append(run)
        run = []
    return runs


def _apply_legend(reading: Reading, run: list[Amount]) -> None:
    """As in "W x H x D: 10 x 20 x 5 cm" and "10 x 20 cm (LxW)"."""
    first, after = run[0].first, run[-1].after
    for window in (reading.lower[after : after + 7], reading.lower[max(first - 10, 0) : first]):
        legend = [part for word in window if not word.strip("whdlx") for part in word.split("x") if part]
        if len(legend) == len(run) == len(set(legend) & SIDES.keys()):
            for side, letter in zip(run, legend, strict=True):
                side.attribute = side.attribute or SIDES[letter]
            return


def side_in_label(reading: Reading, amount: Amount, previous: Amount | None) -> None:
    """As in "H: 75 cm" and "L 120 x W 60 cm"."""
    if not amount.attribute:
        at = amount.first - 1 - (reading.raw[amount.first - 1] in (":", "="))
        if reading.raw[at].isupper() and at >= (previous.after if previous else 0) and not reading.touches(at):
            amount.attribute = SIDES.get(reading.lower[at])
