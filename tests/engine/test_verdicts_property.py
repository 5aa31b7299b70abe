"""Search agrees with a brute-force check in exact arithmetic, however the documents are split into segments."""

import tempfile
from fractions import Fraction
from functools import partial
from math import inf
from typing import NamedTuple
from unittest import mock

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from numseek import Condition, Index, Plan
from numseek.engine.conditions.linking import scorer
from numseek.indexer.storage import writer

VERDICTS = ["met", "boundary", "weak", "missed", "unstated"]
# Spelling: (name, metres, measuring system).
UNITS = {
    "m": ("meter", Fraction(1), "metric"),
    "cm": ("centimeter", Fraction(1, 100), "metric"),
    "inches": ("inch", Fraction(254, 10_000), "imperial"),
    "feet": ("foot", Fraction(3048, 10_000), "imperial"),
}
# Few enough that values often coincide, also across units.
NUMBERS = st.sampled_from([1, 2, 3, 12, 24, 36, 39, 61, 100, 200, 254, 300])
ATTRIBUTES = st.sampled_from(["width", "height", None])


class Stated(NamedTuple):
    attribute: str | None
    shape: str
    first: int
    last: int
    unit: str

    def sentence(self):
        number = f"{self.first}-{self.last}" if self.shape == "range" else f"{self.shape} {self.first}".strip()
        return f"{self.attribute}: {number} {self.unit}." if self.attribute else f"({number} {self.unit})."


@st.composite
def stated(draw):
    first, last = sorted(draw(st.lists(NUMBERS, min_size=2, max_size=2, unique=True)))
    shape = draw(st.sampled_from(["", "", "range", "at least", "up to"]))
    return Stated(
        draw(ATTRIBUTES), shape, first, last if shape == "range" else first, draw(st.sampled_from(list(UNITS)))
    )


@st.composite
def conditions(draw):
    low, high = sorted((draw(NUMBERS), draw(NUMBERS)))
    op = draw(st.sampled_from(["equal", "less", "more", "around", "between"]))
    ends = {"low": low, "high": high} if op == "between" else {"target": draw(NUMBERS)}
    if op in ("less", "more"):
        ends |= {"high_inclusive" if op == "less" else "low_inclusive": draw(st.booleans())}
    unit, *_ = draw(st.sampled_from(list(UNITS.values())))
    return Condition(op=op, unit=unit, attribute=draw(ATTRIBUTES), group=draw(st.sampled_from([None, 0])), **ends)


def verdict_of_one(quantity, condition):
    _, size, system = next(unit for unit in UNITS.values() if unit[0] == condition.unit)
    _, own_size, own_system = UNITS[quantity.unit]
    first, last = quantity.first * own_size / size, quantity.last * own_size / size
    low = -inf if condition.low is None else Fraction(str(condition.low))
    high = inf if condition.high is None else Fraction(str(condition.high))
    if condition.op == "equal" and system != own_system:
        low, high = low * Fraction(99, 100), high * Fraction(101, 100)
    reaches_low = last >= low if condition.low_inclusive else last > low
    reaches_high = first <= high if condition.high_inclusive else first < high
    if reaches_low and reaches_high:
        return "met"
    if last >= low and first <= high:
        return "boundary"
    if (quantity.shape == "at least" and reaches_high) or (quantity.shape == "up to" and reaches_low):
        return "weak"
    return "missed"


def verdict(quantities, condition):
    agreeing = [quantity for quantity in quantities if condition.attribute in (None, quantity.attribute)]
    deciding = agreeing or [quantity for quantity in quantities if quantity.attribute is None]
    if deciding:
        return min((verdict_of_one(quantity, condition) for quantity in deciding), key=VERDICTS.index)
    return "weak" if any(verdict_of_one(quantity, condition) == "met" for quantity in quantities) else "unstated"


def no_doubt_from_sizes():
    """The values here are of any size and unit, which must not put unlabelled ones in doubt."""
    modes = scorer.weights()
    without = {mode: own | {name: 0 for name in own if "seldom has" in name} for mode, own in modes.items()}
    return mock.patch.dict(modes, without)


@settings(max_examples=40, phases=[Phase.generate])
@given(
    commits=st.lists(
        st.dictionaries(st.sampled_from("abcdefghijklmnop"), st.none() | st.lists(stated(), max_size=3), min_size=1),
        min_size=1,
        max_size=4,
    ),
    plans=st.lists(st.lists(conditions(), min_size=1, max_size=3), min_size=8, max_size=8),
)
def test_search_agrees_with_brute_force(commits, plans):
    documents = {}
    never_merge = mock.patch.multiple(writer, ALWAYS_MERGED=0, GROWTH=0)
    with tempfile.TemporaryDirectory() as folder, Index(folder) as index, never_merge, no_doubt_from_sizes():
        for commit in commits:
            added = {id_: quantities for id_, quantities in commit.items() if quantities is not None}
            index.add(
                {"id": id_, "text": " ".join(["Beam.", *map(Stated.sentence, own)])} for id_, own in added.items()
            )
            index.delete(commit.keys() - added.keys())
            documents = {id_: own for id_, own in (documents | commit).items() if own is not None}

        for plan in (Plan(conditions=conditions) for conditions in plans):
            verdicts = {id_: [verdict(own, each) for each in plan.conditions] for id_, own in documents.items()}
            accepted = {
                id_
                for id_, own in verdicts.items()
                if all(any(own[at] == "met" for at in group) for group in plan.groups)
            }
            by_rules = partial(index.search, plan, check=False)
            strict, everything = by_rules(k=100, strict=True), by_rules(k=100)
            assert {hit.id for hit in strict} == accepted
            assert strict.total == everything.total == len(accepted)
            assert {hit.id: [match.verdict for match in hit.matches] for hit in everything} == verdicts
            # The back end's filters must stage documents just as the engine judges them, or short lists would differ.
            for k in 1, 3, 6:
                assert [hit.id for hit in by_rules(k=k)] == [hit.id for hit in everything[:k]]
