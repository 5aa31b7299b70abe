"""The lines under a passage: its answer, and how it stands to each condition."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from numseek.engine.search.results import Hit, Match
from numseek.engine.search.rivals import contest_of
from numseek.indexer.reading.dates.period import describe_time
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.server.amounts import approximate, is_date, scale_of, stated
from numseek.server.chips import condition_label
from numseek.server.fields import cut, item_name
from numseek.server.layout import Layout
from numseek.server.reasons import reasons

_REMARKS = {"boundary": "exactly on the limit", "weak": "uncertain", "unstated": "not stated"}
_DAYS_A_YEAR = 365.25


def needed(hit: Hit) -> dict[int, Match]:
    """A hit's matches by their positions, without the alternatives that it did not need."""
    return {at: match for at, match in enumerate(hit.matches) if match.verdict == "met" or not hit.satisfied}


def standing(hit: Hit) -> str:
    """The section that a hit belongs in."""
    if not hit.on_topic:
        return "off"
    if hit.satisfied:
        return "met"
    states: dict[int, bool] = defaultdict(bool)
    for position, match in enumerate(hit.matches):
        states[-1 - position if match.condition.group is None else match.condition.group] |= match.quantity is not None
    return "near" if all(states.values()) else "unstated"


def answer(hit: Hit, layout: Layout) -> dict[str, Any] | None:
    """What a question asked for, if the hit has it."""
    if (quantity := hit.answer) is None:
        return None
    measure = hit.figure(quantity).label
    about = [measure] if measure and measure not in quantity.text.lower() else []
    why = reasons(hit, layout, quantity, contest_of(hit, None))
    return {"text": stated(quantity), "about": about + _circumstances(hit, quantity), "why": why}


def verdicts(hit: Hit, layout: Layout) -> list[dict[str, Any]]:
    """One for each condition."""
    return [
        {
            "verdict": match.verdict,
            "label": " ".join(filter(None, condition_label(match.condition))),
            "remark": _remark(match),
            "about": _circumstances(hit, match.quantity),
            "why": match.quantity and reasons(hit, layout, match.quantity, contest_of(hit, position)),
        }
        for position, match in needed(hit).items()
    ]


def rival_offsets(hit: Hit) -> Iterator[int]:
    """Where in the text the numbers are that its reasons say were passed over."""
    deciding = {position: match.quantity for position, match in needed(hit).items()}
    for position, quantity in [(None, hit.answer), *deciding.items()]:
        if quantity and (rival := contest_of(hit, position).rival) and rival.quantity.field is None:
            yield rival.quantity.start


def _circumstances(hit: Hit, quantity: Quantity | None) -> list[str]:
    """Whose a value is, when it holds, and whether it is a plain statement."""
    if quantity is None:
        return []
    time = quantity.event if quantity.kind in DATE_KINDS else quantity.time and describe_time(quantity.time)
    is_own = quantity.entity and (hit.subject or "").casefold().startswith(quantity.entity.casefold())
    item = item_name(hit.fields, quantity.item)
    is_position = quantity.field and item == quantity.item and (item or "").rstrip("]")[-1:].isdecimal()
    said = None if is_own else quantity.entity, None if is_position else item, time, quantity.status
    return [cut(each) for each in said if each]


def converted(match: Match) -> str | None:
    """The deciding quantity in the condition's unit, if that is another number."""
    quantity = match.quantity
    if quantity is None or (match.low, match.high) == (quantity.low, quantity.high):
        return None
    limits = match.condition.low, match.condition.high
    ends = (approximate(end, match.unit, limits) for end in (match.low, match.high) if end is not None)
    return " to ".join(dict.fromkeys(ends))


def _remark(match: Match) -> str:
    quantity, other_unit = match.quantity, converted(match)
    remarks = []
    if quantity and (quantity.field is not None or quantity.derivation or scale_of(quantity)):
        field = f"{quantity.field}: " if quantity.field and not quantity.derivation else ""
        remarks.append(f"{field}{stated(quantity)}{f' = {other_unit}' if other_unit else ''}")
    if match.period and other_unit:
        remarks.append(f"taken as per {match.period}")
    if match.verdict != "met":
        remarks.append(_REMARKS.get(match.verdict) or _shortfall(match))
    return ", ".join(remarks)


def _shortfall(match: Match) -> str:
    condition = match.condition
    ends = [end for end in (match.low, match.high) if end is not None]
    if condition.high is not None and min(ends) > condition.high:
        gap, side = min(ends) - (condition.target if condition.target is not None else condition.high), 0
    elif condition.low is not None and max(ends) < condition.low:
        gap, side = (condition.target if condition.target is not None else condition.low) - max(ends), 1
    else:
        return "outside"
    gap = min(gap, 1e300)
    if is_date(condition):
        touches = (condition.high_inclusive, condition.low_inclusive)[side]
        return f"{_time_span(gap, touches=touches)} {('later', 'earlier')[side]}"
    return f"{approximate(gap, match.unit)} {('over', 'short')[side]}"


def _time_span(years: float, *, touches: bool) -> str:
    """A day that `touches` an inclusive limit is one day from it."""
    if years >= 2 or years == 1:
        count, unit = round(years), "year"
    elif years >= 1 / 6:
        count, unit = round(12 * years), "month"
    else:
        count, unit = max(round(years * _DAYS_A_YEAR) + touches, 1), "day"
    return f"{count:,} {unit}{'s' * (count != 1)}"
