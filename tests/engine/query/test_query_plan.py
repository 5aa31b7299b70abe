import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek import Condition, NumseekError, Plan, Sort
from numseek.engine.query.wording import describe_amount


@pytest.mark.parametrize(
    ("given_", "expected"),
    [
        ({"op": "less", "high": 2}, (None, 2, 2, False, False)),
        ({"op": "less", "target": 2, "high_inclusive": True}, (None, 2, 2, False, True)),
        ({"op": "more", "low": np.float32(2)}, (2, None, 2, False, False)),
        ({"op": "equal", "low": 2}, (2, 2, 2, True, True)),
        ({"op": "around", "target": 100}, (85, 115, 100, True, True)),
        ({"op": "around", "target": -100}, (-115, -85, -100, True, True)),
        ({"op": "around", "low": 1, "high": 3}, (1, 3, 2, True, True)),
        ({"op": "between", "low": 1, "high": 3}, (1, 3, None, True, True)),
    ],
)
def test_defaults_are_worked_out(given_, expected):
    made = Condition(**given_)
    assert (made.low, made.high, made.target, made.low_inclusive, made.high_inclusive) == expected


def test_groups():
    conditions = [Condition(op="less", high=1, group=group) for group in (7, None, 7, 0, None)]
    assert Plan(conditions=conditions).groups == ((0, 2), (1,), (3,), (4,))


def test_plans_are_frozen_hashable_values_that_round_trip():
    conditions = [Condition(op="around", target=3, unit="pound", attribute="weight", start=1, end=4, group=0)]
    plan = Plan(topic="tent", conditions=conditions, sort=Sort(attribute="price", kind="money"), notes=["A note."])
    assert {Plan.from_dict(json.loads(json.dumps(plan.to_dict())))} == {plan}
    assert eval(repr(plan)) == plan
    assert dataclasses.replace(plan, notes=()).conditions == tuple(conditions)
    with pytest.raises(dataclasses.FrozenInstanceError):
        plan.topic = "other"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"op": "bigger", "low": 1}, "op must be one of"),
        ({"low": 1}, "needs the key 'op'"),
        ({"op": "more", "low": 1, "lo": 2}, "no key 'lo'"),
        ({"op": "more", "low": "1"}, "finite number"),
        ({"op": "more", "low": True}, "finite number"),
        ({"op": "more", "low": float("nan")}, "finite number"),
        ({"op": "more", "low": 10**400}, "finite number"),
        ({"op": "more", "high": 1}, "needs low"),
        ({"op": "less", "low": 1, "high": 2}, "no low"),
        ({"op": "equal", "low": 1, "high": 2}, "one value"),
        ({"op": "between", "low": 2, "high": 1}, "above its high"),
        ({"op": "between", "low": 2}, "both low and high"),
        ({"op": "around", "low": 1, "high": 2, "target": 3}, "outside"),
        ({"op": "more", "low": 1, "unit": 5}, "unit must be a string"),
        ({"op": "more", "low": 1, "attribute": "a" * 5000}, "the limit is"),
        ({"op": "more", "low": 1, "low_inclusive": "yes"}, "true or false"),
        ({"op": "more", "low": 1, "group": -1}, "whole number"),
        ({"op": "more", "low": 1, "start": 2, "end": 1}, "after its end"),
        ("under 5", "must be an object"),
    ],
)
def test_a_bad_condition_is_refused(values, cause):
    with pytest.raises(NumseekError, match=cause):
        Plan.from_dict({"conditions": [values]})


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"topic": None}, "topic must be a string"),
        ({"conditions": {"op": "less"}}, "must be a list"),
        ({"conditions": [{"op": "less", "high": 1}] * 65}, "at most 64"),
        ({"sort": {"attribute": " "}}, "needs an attribute"),
        ({"sort": "price"}, "must be an object"),
        ({"notes": "text"}, "must be a list"),
        ({"notes": [1]}, "must be a str"),
    ],
)
def test_a_bad_plan_is_refused(values, cause):
    with pytest.raises(NumseekError, match=cause):
        Plan.from_dict(values)


KEYS = st.sampled_from(["op", "low", "high", "target", "unit", "attribute", "conditions", "sort", "topic", "notes"])
LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["less", "around", "kg", ""])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))


@given(JSON)
def test_any_json_is_a_plan_or_a_clear_error(value):
    for values in (value, {"conditions": [value]}, {"sort": value}):
        try:
            plan = Plan.from_dict(values)
        except NumseekError:
            continue
        assert Plan.from_dict(json.loads(json.dumps(plan.to_dict(), allow_nan=False))) == plan


def test_a_half_open_range_shows_which_end_is_included():
    condition = Condition(op="between", low=1, high=2, high_inclusive=False, unit="kilogram", attribute="weight")
    assert str(condition) == "weight ≥ 1 and < 2 kg"


@pytest.mark.parametrize(
    ("value", "unit", "expected"),
    [
        (1000, "USD", "$1,000"),
        (-5, "EUR", "-€5"),
        (70, "USD / hour", "$70/h"),
        (5, "CHF", "5 CHF"),
        (1, "bedroom", "1 bedroom"),
        (3, "person", "3 people"),
        (2, "battery", "2 batteries"),
        (2, "minute", "2 min"),
        (4.5, "percent", "4.5%"),
        (4.5, None, "4.5"),
    ],
)
def test_amounts_are_written_as_people_write_them(value, unit, expected):
    assert describe_amount(value, unit) == expected


def test_exclusions_and_a_leaning_round_trip_and_are_checked():
    plan = Plan(topic="boots", excluded=[" suede ", ""], leaning=Sort(attribute="price"))
    assert str(plan) == '"boots"; not "suede"; leaning to a low price'
    assert Plan.from_dict(plan.to_dict()) == plan
    assert list(Plan(topic="boots").to_dict()) == ["topic", "conditions", "sort", "query", "notes"]
    for values in {"excluded": "suede"}, {"excluded": [1]}, {"excluded": ["a"] * 33}:
        with pytest.raises(NumseekError):
            Plan.from_dict(values)
