"""Gives a table's figures the unit and scale that its headers, its notes and its other cells imply."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from numseek.indexer.reading.facts.cell_labels import Label
from numseek.indexer.reading.facts.figures import Figure
from numseek.indexer.reading.facts.scale_notes import Scale
from numseek.indexer.reading.text.layout import table_words

_RATIOS, _HEAD_COUNTS, _THINGS = map(table_words, ("ratios", "head counts", "counted things"))
_KINDS_OF_SHARE, _PREPOSITIONS = map(table_words, ("kinds of share", "prepositions"))
_DOLLARS = table_words("dollars")
_PER_UNIT = re.compile(
    r"\bper[ -](?!cent|annum|year|month|quarter)|\b(?:eps|dps|arpu)\b"
    r"|\b(?:share|stock|exercise|average|unit|closing) price|grant.date fair value"
)
_SHARE_COUNT = re.compile(
    r"^(?:(?:basic|diluted|total|common|ordinary|and) )*shares(?: (?:used|outstanding|in issue|issued and)|$)"
    r"|(?:weighted|average|number).*\b(?:shares|options|units)\b|\bshares outstanding$|^denominator|\bshare count"
)
_LARGEST_RATIO = 200


class Place(NamedTuple):
    """What stands over a figure. `measure` is the row's label or the column's header, and `other` the other one.

    Attributes:
        listed: What the row's unit column says.
        sign: The currency or percent sign that other cells write and this one leaves out.
    """

    measure: Label
    other: Label
    section: Label
    listed: Label | None
    sign: str | None


def unit_and_power(figure: Figure, place: Place, scale: Scale) -> tuple[str | None, int]:
    """A figure's unit, and the power of ten that it is to be multiplied by."""
    if figure.is_multiple:
        return None, 0
    labels = [label for label in (place.listed, place.measure, place.other) if label]
    stated = [label.unit for label in labels if label.unit]
    unit = figure.unit or ("percent" if "percent" in stated else next(iter(stated), None))
    if figure.unit and stated and figure.unit in _DOLLARS and stated[0] in _DOLLARS:
        unit = stated[0]
    if unit == "percent":
        return unit, 0
    own_power = next((label.scale.power for label in labels[:-1] if label.scale.power is not None), None)
    own_unit = any(label.unit for label in labels[:-1])
    if own_power is not None and (own_unit or not _counts(figure, place, scale)):
        return unit or place.sign or scale.currency, own_power
    if own_unit and not _is_currency(unit):
        return unit, 0
    nearer = next((label.scale for label in (place.other, place.section) if label.scale.power is not None), None)
    scale = nearer._replace(currency=nearer.currency or scale.currency) if nearer else scale
    if not figure.unit and _counts(figure, place, scale):
        return None, own_power or (scale.shares if _counts_shares(place) else 0)
    if not figure.unit and place.sign != "percent" and _is_ratio(figure, place.measure):
        return (None if _is_currency(unit) else unit), 0
    if unit in _DOLLARS and scale.currency in _DOLLARS:
        unit = scale.currency
    unit = unit or place.section.unit or place.sign or scale.currency
    is_scaled = (unit is None or _is_currency(unit) or nearer) and unit != "percent" and not _is_per_unit(figure, place)
    return unit, (scale.power or 0) if is_scaled else 0


def _is_currency(unit: str | None) -> bool:
    return bool(unit and len(unit) == 3 and unit.isupper())


def _counts(figure: Figure, place: Place, scale: Scale) -> bool:
    """Whether a row of a table of money counts shares, people or things."""
    if _counts_shares(place):
        return True
    words = place.measure.words
    if "number" in words[:3] or "no" in words[:1] or "count" in words[-1:]:
        return True
    if figure.decimals or (not _PREPOSITIONS.isdisjoint(words[:-1]) and _HEAD_COUNTS.isdisjoint(words[:1])):
        return False
    things = _THINGS.intersection(words[-1:])
    is_excepted = any(thing.rstrip("s") in scale.excepted for thing in things)
    return (not _HEAD_COUNTS.isdisjoint(words[:1] + words[-1:]) and len(words) < 6 and "costs" not in words) or bool(
        things and (len(words) == 1 or is_excepted or scale.power is None)
    )


def _counts_shares(place: Place) -> bool:
    names = [label.name for label in (place.measure, place.other)]
    if not _KINDS_OF_SHARE.isdisjoint(place.measure.words) and not _PER_UNIT.search(names[0]):
        names.append(place.section.name)
    return any(_SHARE_COUNT.search(name) and "price" not in name and "value" not in name for name in names)


def _is_ratio(figure: Figure, label: Label) -> bool:
    is_named = not _RATIOS.isdisjoint(label.words[-1:]) or label.words[:2] == ("return", "on") or "ratio" in label.words
    return (
        is_named
        and abs(figure.value) < _LARGEST_RATIO
        and not label.is_period
        and (figure.decimals > 0 or "years" not in label.words)
    )


def _is_per_unit(figure: Figure, place: Place) -> bool:
    """Whether a sum is for each share or unit. A section's last rows may not be, and are told by their decimals."""
    if _PER_UNIT.search(" ".join(place.measure.words)) or _PER_UNIT.search(place.other.name):
        return figure.decimals > 0 or not re.search(r"\b(?:for|used|numerator)\b", place.measure.name)
    is_fine = figure.decimals >= 2 and abs(figure.value) < 1000
    return is_fine and bool(
        _PER_UNIT.search(" ".join(place.section.words)) or not _KINDS_OF_SHARE.isdisjoint(place.measure.words)
    )


def implied_signs(column: Sequence[Figure | None], is_account: bool) -> list[str | None]:
    """For each figure of a column, the sign that is written only in its first row, or in its first and last."""
    signs = [figure.unit for figure in column if figure]
    currency = next(filter(_is_currency, signs), None)
    if not is_account or not signs:
        return [None] * len(column)
    if not currency and signs[0] == "percent":
        return ["percent" if figure and abs(figure.value) < 1000 else None for figure in column]
    implied = []
    for figure in column:
        currency = figure.unit if figure and _is_currency(figure.unit) else currency
        implied.append(currency)
    return implied
