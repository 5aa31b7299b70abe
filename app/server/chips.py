"""What the page shows of a plan's conditions, and the reading of what is typed into their editor."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple, get_args

from numseek.engine.query.plan import Condition, Plan, around
from numseek.engine.query.wording import describe_attribute, describe_interval, describe_number, describe_unit
from numseek.indexer.errors import NumseekError
from numseek.server.amounts import is_date, is_money

Comparison = Literal["under", "at most", "over", "at least", "exactly", "around", "between"]
Parse = Callable[[str], Plan]

_COMPARISONS: tuple[Comparison, ...] = get_args(Comparison)
_FOR_DATES = "before", "no later than", "after", "since", "in", "around", "between"
_YEARS_AROUND = 5


class Typed(NamedTuple):
    """The editor's fields. Only "between" has two values."""

    comparison: Comparison
    values: list[str]
    attribute: str


class _Value(NamedTuple):
    """A date has a start and an end. For an amount they are the same."""

    start: float
    end: float
    unit: str | None


def chips(plan: Plan) -> list[dict[str, Any]]:
    """One per condition, group by group, with what its editor starts from."""
    return [_chip(plan.conditions[at], at, at != group[0]) for group in plan.groups for at in group]


def condition_label(condition: Condition) -> tuple[str, str]:
    """What is measured, which may be empty, and the interval."""
    words = describe_interval(condition)
    return describe_attribute(condition), words.rpartition(" (")[0] if condition.op == "around" else words


def retyped(plan: Plan, position: int, typed: Typed, parse: Parse, share_around: float) -> Plan:
    """The plan with one condition as it was typed. That keeps its span, by which its words are found and rewritten."""
    if position >= len(plan.conditions):
        raise NumseekError(f"the plan has no condition {position}")
    old = plan.conditions[position]
    dated = is_date(old)
    values = sorted(
        (_date(text, parse) if dated else _amount(text, old.unit, parse) for text in typed.values),
        key=attrgetter("start"),
    )
    units = {value.unit for value in values} - {None}
    if len(units) > 1:
        raise NumseekError("give both ends in one unit")
    new = Condition(
        **_interval(typed.comparison, values[0].start, values[-1].end, None if dated else share_around),
        unit=units.pop() if units else old.unit,
        attribute=old.attribute if dated else typed.attribute,
        start=old.start,
        end=old.end,
        group=old.group,
    )
    return replace(plan, conditions=(*plan.conditions[:position], new, *plan.conditions[position + 1 :]))


def _chip(condition: Condition, position: int, alternative: bool) -> dict[str, Any]:
    dated = is_date(condition)
    attribute, interval = condition_label(condition)
    ends = (condition.low, condition.high) if condition.op == "between" else (condition.target, condition.target)
    return {
        "position": position,
        "alternative": alternative,
        "attribute": attribute,
        "interval": interval,
        "unit": describe_unit(condition.unit).strip(),
        "dated": dated,
        "comparisons": dict(zip(_COMPARISONS, _FOR_DATES if dated else _COMPARISONS, strict=True)),
        "comparison": _comparison(condition),
        "values": [describe_number(end or 0.0, year=dated) for end in ends],
    }


def _comparison(condition: Condition) -> Comparison:
    match condition.op:
        case "less":
            return "at most" if condition.high_inclusive else "under"
        case "more":
            return "at least" if condition.low_inclusive else "over"
        case "equal":
            return "exactly"
    return condition.op


def _interval(comparison: Comparison, start: float, end: float, share_around: float | None) -> dict[str, Any]:
    match comparison:
        case "under" | "at most":
            return {
                "op": "less",
                "high": start if comparison == "under" else end,
                "high_inclusive": comparison != "under",
            }
        case "over" | "at least":
            return {"op": "more", "low": end if comparison == "over" else start, "low_inclusive": comparison != "over"}
        case "around":
            reach = (
                (start - _YEARS_AROUND, end + _YEARS_AROUND) if share_around is None else around(start, share_around)
            )
            return {"op": "around", "low": reach[0], "high": reach[1], "target": start}
    return {"op": "equal" if start == end else "between", "low": start, "high": end}


def _amount(text: str, unit: str | None, parse: Parse) -> _Value:
    """Anything that a query can say, such as "2k" or "3 lb". The unit is None unless one was typed."""
    found, unit_typed = _only_condition(f"exactly {text}", parse), True
    # Beside a currency sign, "5m" is five million and not five metres.
    if is_money(unit) and not (found and is_money(found.unit)):
        found, unit_typed = _only_condition(f"exactly ${text.strip()}", parse), False
    if found is None or found.op != "equal" or found.target is None:
        raise NumseekError(f'"{text[:40]}" is not an amount; try one like 2,500 or 2.5k')
    return _Value(found.target, found.target, found.unit if unit_typed else None)


def _date(text: str, parse: Parse) -> _Value:
    since, until = (_only_condition(f"{words} {text}", parse) for words in ("since", "no later than"))
    if not (since and until and is_date(since)) or since.low is None or until.high is None:
        raise NumseekError(f'"{text[:40]}" is not a date; try one like 2021, March 2021 or 2021-03-15')
    return _Value(since.low, until.high, None)


def _only_condition(query: str, parse: Parse) -> Condition | None:
    plan = parse(query)
    return plan.conditions[0] if len(plan.conditions) == 1 and not plan.topic else None
