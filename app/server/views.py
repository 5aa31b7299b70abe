"""What the page shows of a plan, a hit and a distribution, as JSON values."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from numseek.engine.distribution import Distribution
from numseek.engine.query.plan import Condition, Plan
from numseek.engine.query.wording import describe_interval, describe_unit
from numseek.engine.results import Hit, Match
from numseek.server.amounts import amount, approximate, short

_OPENING = 320  # characters of the passage that are always shown
_CONTEXT = 70  # and on each side of a deciding quantity
_FIELDS, _FIELD_LENGTH = 6, 60


def chips(plan: Plan) -> list[dict[str, Any]]:
    """One per condition, group by group."""
    return [
        {
            "position": position,
            "alternative": position != group[0],
            "attribute": plan.conditions[position].attribute,
            "interval": _interval(plan.conditions[position]),
            "unit": describe_unit(plan.conditions[position].unit).strip(),
        }
        for group in plan.groups
        for position in group
    ]


def card(hit: Hit) -> dict[str, Any]:
    """The text comes already cut at its quantities, since JavaScript counts offsets otherwise than Python does."""
    title = next((value for name, value in hit.fields.items() if name.casefold() == "title"), None)
    title = title if isinstance(title, str) and title not in hit.passage else None
    if hit.satisfied:  # any match that is not met is an alternative that wasn't needed
        hit = replace(hit, matches=tuple(match for match in hit.matches if match.verdict == "met"))
    pieces, whole = _pieces(hit)
    return {
        "id": hit.id,
        "title": title and _cut(title, 200),
        "standing": _standing(hit),
        "satisfied": hit.satisfied,
        "pieces": pieces,
        "whole": whole,
        "verdicts": [_verdict(match) for match in hit.matches] + _sort_value(hit),
        "fields": _other_fields(hit, title),
    }


def histogram(condition: Condition, found: Distribution) -> dict[str, Any]:
    """Bins are drawn equally wide. `low` and `high` place the asked range, as shares of the whole width."""
    edges, year = found.edges, _is_year(condition)

    def place(bound: float, outwards: float) -> float:
        shifted = bound + outwards * found.discrete
        return float(np.interp(shifted, edges, np.linspace(0, 1, len(edges))))

    bins: list[dict[str, Any]] = []
    for start, stop, count, met in zip(edges, edges[1:], found.counts, found.met, strict=False):
        ends = [(start + stop) / 2] if found.discrete else [start, stop]
        label = " to ".join(amount(end, found.unit, year=year) for end in ends)
        bins.append({"low": ends[0], "high": ends[-1], "label": label, "count": count, "met": met})
    marks = [bin_["low"] for bin_ in bins] if found.discrete else edges
    return {
        "unit": describe_unit(found.unit).strip(),
        "logarithmic": edges[-1] - edges[-2] > 1.5 * (edges[1] - edges[0]),
        "bins": bins,
        "ticks": [[place(mark, 0), short(mark, year=year)] for mark in marks],
        "low": None if condition.low is None else place(condition.low, -0.5 if condition.low_inclusive else 0.5),
        "high": None if condition.high is None else place(condition.high, 0.5 if condition.high_inclusive else -0.5),
        "sampled": found.sampled,
    }


def _is_year(condition: Condition) -> bool:
    return condition.attribute == "year" and condition.unit is None


def _interval(condition: Condition) -> str:
    words = describe_interval(condition)
    return words.rpartition(" (")[0] if condition.op == "around" else words


def _cut(text: str, length: int = _FIELD_LENGTH) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _other_fields(hit: Hit, title: str | None) -> list[tuple[str, str]]:
    """The first few fields that the card does not already show, as a line of the text or in a verdict."""
    quantities = [*(match.quantity for match in hit.matches), hit.sorted_by]
    deciding = {quantity.field for quantity in quantities if quantity}
    repeats = {title, "", *hit.text.splitlines()}
    written = ((name, _written(value)) for name, value in hit.fields.items() if name not in deciding)
    return [(_cut(name), _cut(text)) for name, text in written if text not in repeats][:_FIELDS]


def _written(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_written, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _standing(hit: Hit) -> str:
    if not hit.on_topic:
        return "off"
    if hit.satisfied:
        return "met"
    return "unstated" if all(match.verdict == "unstated" for match in hit.matches) else "near"


def _converted(match: Match) -> str | None:
    """The deciding quantity in the condition's unit, if that is another number."""
    quantity = match.quantity
    if quantity is None or (match.low, match.high) == (quantity.low, quantity.high):
        return None
    limits = match.condition.low, match.condition.high
    ends = (approximate(end, match.unit, limits) for end in (match.low, match.high) if end is not None)
    return " to ".join(dict.fromkeys(ends))


def _verdict(match: Match) -> dict[str, str]:
    condition, quantity = match.condition, match.quantity
    remarks = []
    if quantity and quantity.field is not None:
        converted = _converted(match)
        remarks.append(f"{quantity.field}: {quantity.text}{f' = {converted}' if converted else ''}")
    if match.period and _converted(match):
        remarks.append(f"taken as per {match.period}")
    if match.verdict != "met":
        plain = {"boundary": "exactly on the limit", "weak": "uncertain", "unstated": "not stated"}
        remarks.append(plain.get(match.verdict) or _shortfall(match))
    label = " ".join(filter(None, [condition.attribute, _interval(condition)]))
    return {"verdict": match.verdict, "label": label, "remark": ", ".join(remarks)}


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
    if _is_year(condition):
        return f"{approximate(gap, 'year')} {('later', 'earlier')[side]}"
    return f"{approximate(gap, match.unit)} {('over', 'short')[side]}"


def _sort_value(hit: Hit) -> list[dict[str, str]]:
    """A value in the text is highlighted there, so only one in a field needs a line."""
    quantity = hit.sorted_by
    if quantity is None or quantity.field is None:
        return []
    return [{"verdict": "sorted", "label": f"{quantity.field}: {quantity.text}", "remark": ""}]


def _pieces(hit: Hit) -> tuple[list[dict[str, str | None]], bool]:
    """The passage's opening and the surroundings of each deciding quantity, and whether that is the whole text."""
    text = hit.text
    # A quantity that decides two alternatives is marked by the one that it meets.
    matches = sorted(hit.matches, key=lambda match: match.verdict != "met")
    marked = [(match.quantity, match.verdict, _converted(match)) for match in matches]
    marks: dict[tuple[int, int], dict[str, str | None]] = {}
    for quantity, verdict, converted in [*marked, (hit.sorted_by, "sorted", None)]:
        if quantity and quantity.field is None:
            marks.setdefault((quantity.start, quantity.end), {"verdict": verdict, "converted": converted})

    windows = [(hit.passage_start, hit.passage_start + min(len(hit.passage), _OPENING))]
    windows += [(start - _CONTEXT, end + _CONTEXT) for start, end in marks]
    pieces: list[dict[str, str | None]] = []
    stretches, done = _merged(text, windows), 0
    for start, stop in stretches:
        if start > done:
            pieces.append({"gap": "…"})
        done = start
        for (first, last), mark in sorted(marks.items()):
            if done <= first < stop:
                pieces += [{"text": text[done:first]}, {"text": text[first:last], **mark}]
                done = last
        pieces.append({"text": text[done:stop]})
        done = stop
    if done < len(text):
        pieces.append({"gap": "…"})
    return pieces, stretches == [(0, len(text))]


def _merged(text: str, windows: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The windows widened to whole words, and joined where little would be left out."""
    stretches: list[tuple[int, int]] = []
    for start, stop in sorted(windows):
        start = 0 if start < _CONTEXT else max(text.rfind(" ", start - 20, start + 1) + 1, start - 20)
        space = text.find(" ", stop, stop + 20)
        stop = len(text) if stop > len(text) - _CONTEXT else max(space, stop)
        if stretches and start <= stretches[-1][1] + _CONTEXT:
            stretches[-1] = stretches[-1][0], max(stop, stretches[-1][1])
        else:
            stretches.append((start, stop))
    return stretches
