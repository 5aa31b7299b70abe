"""What the page shows of a plan's conditions, and the reading of what is typed into their editor."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Condition, Plan, around
from numseek.engine.query.wording import describe_attribute, describe_interval, describe_number, describe_unit
from numseek.indexer.errors import NumseekError
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import Settings
from numseek.server.amounts import date_ends, in_words, is_date, is_money

Comparison = Literal["under", "at most", "over", "at least", "exactly", "around", "between"]

_COMPARISONS: tuple[Comparison, ...] = get_args(Comparison)
_FOR_DATES = dict(
    zip(_COMPARISONS, ("before", "no later than", "after", "since", "in", "around", "between"), strict=True)
)


class Typed(NamedTuple):
    """The editor's fields. Only "between" has two values."""

    comparison: Comparison
    values: list[str]
    attribute: str


def chips(plan: Plan) -> list[dict[str, Any]]:
    """One per condition, group by group, with what its editor starts from."""
    return [_chip(plan.conditions[at], at, at != group[0]) for group in plan.groups for at in group]


def condition_label(condition: Condition) -> tuple[str, str]:
    """What is measured, which may be empty, and the interval."""
    words = in_words(describe_interval(condition))
    return describe_attribute(condition), words.rpartition(" (")[0] if condition.op == "around" else words


def retyped(plan: Plan, position: int, typed: Typed, settings: Settings) -> Plan:
    """The plan with one condition as it was typed. That keeps its span, by which its words are found and rewritten."""
    if position >= len(plan.conditions):
        raise NumseekError(f"the plan has no condition {position}")
    old = plan.conditions[position]
    new = _dated(typed, settings) if is_date(old) else _measured(typed, old, settings)
    new = replace(new, start=old.start, end=old.end, group=old.group)
    return replace(plan, conditions=(*plan.conditions[:position], new, *plan.conditions[position + 1 :]))


def _chip(condition: Condition, position: int, alternative: bool) -> dict[str, Any]:
    dated, comparison = is_date(condition), _comparison(condition)
    attribute, interval = condition_label(condition)
    ends = (condition.low, condition.high) if condition.op == "between" else (condition.target,)
    values = date_ends(condition) if dated else [describe_number(end or 0.0) for end in ends]
    return {
        "position": position,
        "alternative": alternative,
        "attribute": attribute,
        "interval": interval,
        "unit": describe_unit(condition.unit).strip(),
        "dated": dated,
        "comparisons": _FOR_DATES if dated else dict(zip(_COMPARISONS, _COMPARISONS, strict=True)),
        "comparison": "exactly" if comparison == "between" and len(values) == 1 else comparison,
        "values": [values[0], values[-1]],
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


def _measured(typed: Typed, old: Condition, settings: Settings) -> Condition:
    is_same_measure = typed.attribute.strip() == (old.attribute or "")
    amounts = [_amount(text, old.unit, settings, is_same_measure=is_same_measure) for text in typed.values]
    units = {unit for _, unit in amounts} - {None}
    if len(units) > 1:
        raise NumseekError("give both ends in one unit")
    low, high = min(value for value, _ in amounts), max(value for value, _ in amounts)
    intervals: dict[Comparison, dict[str, Any]] = {
        "under": {"op": "less", "high": high},
        "at most": {"op": "less", "high": high, "high_inclusive": True},
        "over": {"op": "more", "low": low},
        "at least": {"op": "more", "low": low, "low_inclusive": True},
        "around": {
            "op": "around",
            "target": low,
            **dict(zip(("low", "high"), around(low, settings.around), strict=True)),
        },
    }
    interval = intervals.get(typed.comparison, {"op": "equal" if low == high else "between", "low": low, "high": high})
    return Condition(**interval, unit=units.pop() if units else old.unit, attribute=typed.attribute)


def _amount(text: str, unit: str | None, settings: Settings, *, is_same_measure: bool) -> tuple[float, str | None]:
    """Anything that a query can say, such as "2k" or "3 lb", and its unit if any part of one was typed.

    What is not typed stays: the period of "£1,500", and the currency of "150k a year".
    """
    found, own = _only_condition(f"exactly {text}", settings), resolve(unit, settings)
    # Beside a currency sign, "5m" is five million and not five metres.
    as_money = is_money(unit) and is_same_measure and not (found and is_money(found.unit))
    found = _only_condition(f"exactly ${text.strip()}", settings) if as_money else found
    if found is None or found.op != "equal" or found.target is None:
        raise NumseekError(f'"{text[:40]}" is not an amount; try one like 2,500 or 2.5k')
    new = resolve(found.unit, settings)
    if found.unit is None or (as_money and not new.per):
        return found.target, None
    if unit is None or not is_same_measure:
        return found.target, found.unit
    if as_money or (new.numerator == "count" and own.per):
        return found.target, f"{own.numerator} / {new.per}"
    kept = found.unit if new.per or not own.per else f"{found.unit} / {own.per}"
    for typed in map(resolve, (kept, found.unit), (settings, settings)):
        if typed.kind == own.kind:
            return found.target, typed.name
    raise NumseekError(f'"{text[:40]}" cannot be compared with {describe_unit(unit).strip()}; try a number alone')


def _dated(typed: Typed, settings: Settings) -> Condition:
    starts = {}
    for text in typed.values:
        since = _only_condition(f"since {text}", settings)
        if not (since and is_date(since)) or since.low is None:
            raise NumseekError(f'"{text[:40]}" is not a date; try one like 2021, March 2021 or 2021-03-15')
        starts[text] = since.low
    comparison = "exactly" if typed.comparison == "between" and len(starts) == 1 else typed.comparison
    words = f"{_FOR_DATES[comparison]} {' and '.join(sorted(starts, key=starts.__getitem__))}"
    if not (found := _only_condition(f"dated {words}", settings)) or not is_date(found):
        raise NumseekError(f'"{words[:80]}" cannot be read as dates')
    return found


def _only_condition(query: str, settings: Settings) -> Condition | None:
    plan = parse(query, settings)
    return plan.conditions[0] if len(plan.conditions) == 1 and not plan.topic else None
