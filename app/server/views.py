"""What the page shows of a hit, as JSON values."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from numseek.engine.search.results import Hit, Match
from numseek.indexer.passages import Span
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.indexer.records.hidden import without_hidden
from numseek.server import fields
from numseek.server.amounts import approximate, is_date
from numseek.server.chips import condition_label
from numseek.server.excerpts import Piece, excerpt

_LONGEST_TITLE = 200
_JOINED_WITHIN = 400  # characters
_REMARKS = {"boundary": "exactly on the limit", "weak": "uncertain", "unstated": "not stated"}
_DAYS_A_YEAR = 365.25


def card(hit: Hit, facets: Collection[str] = ()) -> dict[str, Any]:
    """Everything in a hit's box. The fields named in `facets` are the first to be shown."""
    if hit.satisfied:  # any match that is not met is an alternative that wasn't needed
        hit = replace(hit, matches=tuple(match for match in hit.matches if match.verdict == "met"))
    hit = replace(hit, fields=without_hidden(hit.fields))
    marks = _marks(hit)
    is_joined = _is_joined(hit)
    title, skipped = _title(hit, marks, is_joined=is_joined)
    pieces, whole = excerpt(hit.text, (hit.passage_start, hit.passage_start + len(hit.passage)), marks, skipped)
    deciding = {each.field for each in (*(match.quantity for match in hit.matches), hit.sorted_by, hit.answer) if each}
    others = {name: value for name, value in hit.fields.items() if name not in deciding}
    lines = "".join(piece.get("text") or "" for piece in pieces).splitlines()
    return {
        "id": hit.id,
        "title": title and fields.cut(title, _LONGEST_TITLE),
        "link": fields.link_of(hit.fields),
        "citation": _citation(hit),
        "standing": _standing(hit),
        "answer": hit.answer and _answer(hit.answer),
        "pieces": pieces,
        "run_on": is_joined,
        "whole": whole,
        "verdicts": [_verdict(match) for match in hit.matches] + _sort_value(hit),
        "fields": fields.at_a_glance(others, {title, *lines}, facets),
        "has_fields": bool(hit.fields),
    }


def _marks(hit: Hit) -> dict[Span, Piece]:
    """The quantities to highlight in the text. One that decides two alternatives is marked by the one that it meets."""
    matches = sorted(hit.matches, key=lambda match: match.verdict != "met")
    marked = [(match.quantity, match.verdict, _converted(match)) for match in matches]
    marks: dict[Span, Piece] = {}
    for quantity, verdict, converted in [*marked, (hit.answer, "answer", None), (hit.sorted_by, "sorted", None)]:
        if quantity and quantity.field is None:
            marks.setdefault((quantity.start, quantity.end), {"verdict": verdict, "converted": converted})
    return marks


def _is_joined(hit: Hit) -> bool:
    """Whether the text was put together from fields, a line for each. It then reads better run on than as a column."""
    opening = hit.text[:_JOINED_WITHIN].split("\n")
    return len(opening) > 1 and any(line and line in hit.fields.values() for line in opening[:3]) and hit.page is None


def _title(hit: Hit, marks: Collection[Span], *, is_joined: bool) -> tuple[str | None, int]:
    """The card's heading, and how much of the text's start only repeats it."""
    title = fields.title_of(hit.fields) or (hit.text.partition("\n")[0] if is_joined else None)
    if title is None:
        return None, 0
    is_first_line = hit.text.startswith(f"{title}\n") or hit.text == title
    if is_first_line and len(title) <= _LONGEST_TITLE and all(start > len(title) for start, _ in marks):
        return title, len(title) + 1
    return None if title in hit.passage else title, 0


def _citation(hit: Hit) -> str:
    page, heading = hit.page, hit.heading
    return " · ".join(filter(None, [f"page {page}" if page else None, heading and fields.cut(heading, _LONGEST_TITLE)]))


def _standing(hit: Hit) -> str:
    if not hit.on_topic:
        return "off"
    if hit.satisfied:
        return "met"
    stated: dict[int, bool] = defaultdict(bool)
    for position, match in enumerate(hit.matches):
        stated[-1 - position if match.condition.group is None else match.condition.group] |= match.quantity is not None
    return "near" if all(stated.values()) else "unstated"


def _answer(quantity: Quantity) -> dict[str, Any]:
    measure = quantity.field or quantity.event or quantity.attribute
    about = [measure] if measure and measure not in quantity.text.lower() else []
    return {"text": quantity.text, "about": about + _circumstances(quantity)}


def _circumstances(quantity: Quantity | None) -> list[str]:
    """Whose a value is, when it holds, and whether it is a plain statement."""
    if quantity is None:
        return []
    time = quantity.event if quantity.kind in DATE_KINDS else quantity.time
    return [fields.cut(each) for each in (quantity.entity, time, quantity.status) if each]


def _converted(match: Match) -> str | None:
    """The deciding quantity in the condition's unit, if that is another number."""
    quantity = match.quantity
    if quantity is None or (match.low, match.high) == (quantity.low, quantity.high):
        return None
    limits = match.condition.low, match.condition.high
    ends = (approximate(end, match.unit, limits) for end in (match.low, match.high) if end is not None)
    return " to ".join(dict.fromkeys(ends))


def _verdict(match: Match) -> dict[str, Any]:
    quantity, converted = match.quantity, _converted(match)
    remarks = []
    if quantity and quantity.field is not None:
        remarks.append(f"{quantity.field}: {quantity.text.strip()}{f' = {converted}' if converted else ''}")
    if match.period and converted:
        remarks.append(f"taken as per {match.period}")
    if match.verdict != "met":
        remarks.append(_REMARKS.get(match.verdict) or _shortfall(match))
    return {
        "verdict": match.verdict,
        "label": " ".join(filter(None, condition_label(match.condition))),
        "remark": ", ".join(remarks),
        "about": _circumstances(quantity),
        "quantity": quantity and quantity.text,
        "why": list(match.why.items()),
    }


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


def _sort_value(hit: Hit) -> list[dict[str, Any]]:
    """A value in the text is highlighted there, so only one in a field, that no verdict names, needs a line."""
    quantity = hit.sorted_by
    if quantity is None or quantity.field is None or any(match.quantity == quantity for match in hit.matches):
        return []
    return [{"verdict": "sorted", "label": f"{quantity.field}: {quantity.text}", "remark": "", "about": [], "why": []}]
