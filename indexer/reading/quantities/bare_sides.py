"""Makes lengths of sides that have no unit: "11 x 17", "an 8x10 rug"."""

from math import isclose

from numseek.indexer.reading.quantities.implied import precedes_hardware
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues
from numseek.indexer.reading.quantities.sizes import SIDE_UNITS

_NO_SIDES, _SCREENS, _SIZE_WORDS = map(cues, ("products that are no sizes", "screens", "sizes in a unit"))
_DRIVES = cues("wheel drives")
_FEWEST_PIXELS = 200
_LONGEST_SIDE_IN_INCHES = 240
# Things whose longest sides differ by more than this are not measured in one unit.
_WIDEST_RATIO = 3


def measure_bare_sides(reading: Reading, runs: list[list[Amount]]) -> None:
    """Gives each run without a unit the one that the text has for such things. Failing that, its unit stays None."""
    bare = {at for at, run in enumerate(runs) if not any(side.unit for side in run) and _are_sides(reading, run)}
    if not bare:
        return
    stated = {at: run for at, run in enumerate(runs) if all(side.kind == "length" for side in run)}
    declared = _declared_unit(reading)
    latest = next(iter(stated.values()), None)
    for at, run in enumerate(runs):
        if at in stated:
            latest = run
        elif at in bare:
            other = stated.get(at + 1) or latest
            unit = declared or (other and _unit_by_comparison(reading, run, other)) or _usual_unit(reading, run)
            if unit or not _may_be_pixels(run):
                for side in run:
                    side.unit, side.kind, side.doubt = unit, "length", Doubt.NONE


def _are_sides(reading: Reading, run: list[Amount]) -> bool:
    """Not a sum, a grid, a set of exercises, a wheel drive or a screen's resolution."""
    if any(side.attribute for side in run):
        return True
    first, last = run[0], run[-1]
    if not 2 <= len(run) <= 3 or any(side.power or side.digits <= 0 for side in run):
        return False
    whole = Amount(0.0, "integer", first.at, first.first, last.after)
    if first.high is not None or last.high is not None or reading.distance(whole, _NO_SIDES, 3, 3):
        return False
    if (first.digits == 1 and len(run) == 2) or "x".join(reading.raw[side.at] for side in run) in _DRIVES:
        return precedes_hardware(reading, last.after)
    return not (_may_be_pixels(run) and reading.distance(whole, _SCREENS, 6, 4))


def _may_be_pixels(run: list[Amount]) -> bool:
    return len(run) == 2 and all(side.digits >= _FEWEST_PIXELS and not side.attribute for side in run)


def _declared_unit(reading: Reading) -> str | None:
    """The unit of "all dimensions in cm", "sizes are in inches" or "Size (mm)", if the text names just one so."""
    lower, units = reading.lower, set()
    for at in [at for at, word in enumerate(lower) if word in _SIZE_WORDS]:
        mark = at + 1 + (lower[at + 1] in ("are", "is"))
        found = reading.lexicon.unit(reading, mark + 1) if lower[mark] in ("in", "(") else None
        if found and found[0] in SIDE_UNITS:
            units.add(found[0])
    return units.pop() if len(units) == 1 else None


def _unit_by_comparison(reading: Reading, run: list[Amount], other: list[Amount]) -> str | None:
    """The unit in which a run restates another, as in "8x10 (244 x 305 cm)", or else the other's, if they are alike."""
    metres = [side.value * reading.resolve(side.unit).factor for side in other]
    for unit in SIDE_UNITS if len(run) == len(other) else ():
        factor = reading.resolve(unit).factor
        if all(isclose(side.digits * factor, size, rel_tol=0.04) for side, size in zip(run, metres, strict=True)):
            return unit
    longest = max(other, key=lambda side: side.value)
    is_alike = longest.value / _WIDEST_RATIO <= max(side.digits for side in run) <= longest.value * _WIDEST_RATIO
    in_fractions = longest.unit != "inch" and any(side.form == "fraction" for side in run)  # only inches are cut so
    return longest.unit if is_alike and not in_fractions else None


def _usual_unit(reading: Reading, run: list[Amount]) -> str | None:
    """In American text, lettered sides are in inches."""
    is_short = all(side.attribute and side.digits <= _LONGEST_SIDE_IN_INCHES for side in run)
    return "inch" if is_short and reading.settings.locale == "en-US" else None
