"""Gives a table's figures the unit and scale that its headers, its notes and its other cells imply."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.facts.cell_labels import Label
from numseek.indexer.reading.facts.figures import Figure
from numseek.indexer.reading.facts.scale_notes import Scale
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import table_words

_RATIOS, _STAFF, _AUDIENCES, _THINGS = map(table_words, ("ratios", "head counts", "audiences", "counted things"))
_KINDS_OF_SHARE, _PREPOSITIONS, _DOLLARS = map(table_words, ("kinds of share", "prepositions", "dollars"))
_RATIOS_OR_SUMS = table_words("ratios or sums")
_PER_UNIT = deferred(
    r"(?<!\d )\bper[ -](?!cent|annum|year|month|quarter)|\b(?:eps|dps|arpu)\b"
    r"|\b(?:share|stock|exercise|average|unit|closing) price|grant.date fair value"
)
_SHARE_COUNT = deferred(
    r"^(?:(?:basic|diluted|total|common|ordinary|and) )*shares(?: (?:used|outstanding|in issue|available)|$)"
    r"|(?:weighted|average|number).*\b(?:shares|options|units)\b|\bshares outstanding$|^denominator|\bshare count"
    r"|dilutive"
)
_LARGEST_RATIO, _LARGEST_PER_UNIT, _SUM_TO_RATIO = 200, 1000, 20
_FEWEST_SHARES = 20_000


class Place(NamedTuple):
    """What stands over a figure.

    Attributes:
        listed: What the row's unit column says.
        sign: The currency or percent sign that other cells write and this one leaves out.
        by_row: The row names the measure, and not the column.
        largest: The largest figure in its column.
        table_unit: The unit in the caption or the corner.
    """

    row: Label
    column: Label
    section: Label
    listed: Label | None
    sign: str | None
    by_row: bool
    largest: Figure
    table_unit: str | None

    @property
    def measure(self) -> Label:
        return self.row if self.by_row else self.column

    @property
    def other(self) -> Label:
        return self.column if self.by_row else self.row


def unit_and_power(figure: Figure, place: Place, scale: Scale) -> tuple[str | None, int]:
    """A figure's unit, and the power of ten that it is to be multiplied by. The nearest statement of each holds."""
    if figure.is_multiple:
        return None, 0
    own = [label for label in (place.listed, place.measure) if label]
    stated = [label.unit for label in (*own, place.other) if label.unit]
    unit = figure.unit or ("percent" if "percent" in stated else next(iter(stated), None))
    own_power = next((label.scale.power for label in own if label.scale.power is not None), None)
    if unit == "percent" or (any(label.unit for label in own) and not _is_currency(unit)):
        return unit, 0 if unit == "percent" else own_power or 0
    nearer = next((label.scale for label in (place.other, place.section) if label.scale.power is not None), None)
    scale = nearer._replace(currency=nearer.currency or scale.currency) if nearer else scale
    if not figure.unit and not any(label.unit for label in own):
        if (power := _power_of_count(figure, place, scale)) is not None:
            return None, own_power or power
        if place.sign != "percent" and own_power is None and _is_ratio(figure, place):
            return None if _is_currency(unit) else unit, 0
    unit = unit or place.section.unit or place.sign or scale.currency or place.table_unit
    if unit in _DOLLARS:
        unit = next((named for named in (*stated, scale.currency) if named in _DOLLARS), unit)
    takes_scale = unit in (None, place.table_unit) or _is_currency(unit) or nearer
    is_scaled = takes_scale and unit != "percent" and not _is_per_unit(figure, place)
    return unit, own_power or (scale.power if is_scaled else 0) or 0


def _is_currency(unit: str | None) -> bool:
    return bool(unit and len(unit) == 3 and unit.isupper())


def _power_of_count(figure: Figure, place: Place, scale: Scale) -> int | None:
    """The scale of a figure that counts shares, people or things among sums of money. None for any other."""
    if _counts_shares(place):
        # No firm that reports in millions has so few shares in all, whatever its note says of dollars only.
        is_all = "weighted" in f"{place.row.name} {place.section.name}" and abs(figure.value) < _FEWEST_SHARES
        return scale.shares or (scale.power or 0) * (is_all and "shares" not in scale.excepted)
    words = place.measure.words
    is_numbered = "number" in words[:3] or "no" in words[:1] or "count" in words[-1:]
    head = words[: next((at for at, word in enumerate(words) if word in _PREPOSITIONS and not is_numbered), len(words))]
    if place.measure.names_money and not is_numbered:
        return None
    is_excepted = any(word.rstrip("s") in scale.excepted.replace(f"per {word.rstrip('s')}", "") for word in head[-1:])
    if not _AUDIENCES.isdisjoint(head) and not _is_per_unit(figure, place):
        return 0 if is_excepted or scale.currency else scale.power or 0
    is_thing = not _THINGS.isdisjoint(head[-1:]) and (len(head) == 1 or is_excepted or scale.power is None)
    return 0 if is_numbered or is_thing or not _STAFF.isdisjoint(head[-1:]) else None


@word_cache(4096)
def _names_a_rate(label: str) -> bool:
    return bool(_PER_UNIT.search(label))


def _counts_shares(place: Place) -> bool:
    names = [place.row.name, place.column.name]
    if not _names_a_rate(names[0]) and (
        "dilutive" in place.section.words or not _KINDS_OF_SHARE.isdisjoint(place.row.words)
    ):
        names.append(place.section.name)
    is_named = any(_SHARE_COUNT.search(name) and "price" not in name and "value" not in name for name in names)
    return is_named or place.column.words[-1:] == ("shares",)


def _is_ratio(figure: Figure, place: Place) -> bool:
    """Whether a figure is a ratio among sums. Where its label may name either, it must look unlike the sums."""
    words, size = place.measure.words, abs(figure.value)
    if size >= _LARGEST_RATIO or not _RATIOS.isdisjoint(words[-1:]) or "ratio" in words:
        return size < _LARGEST_RATIO
    if _RATIOS_OR_SUMS.isdisjoint(words[-1:]) and words[:2] != ("return", "on"):
        return False
    is_small = size * _SUM_TO_RATIO < abs(place.largest.value)
    return figure.decimals > place.largest.decimals or (is_small and (figure.decimals > 0 or words[-1] == "margin"))


def _is_per_unit(figure: Figure, place: Place) -> bool:
    """Whether a sum is for each share or unit. A section's last rows may not be, and are told by their decimals."""
    if _names_a_rate(" ".join(place.row.words)) or _names_a_rate(place.column.name):
        return figure.decimals > 0 or not re.search(r"\b(?:for|used|numerator)\b", place.measure.name)
    is_in_section = _names_a_rate(" ".join(place.section.words)) or not _KINDS_OF_SHARE.isdisjoint(place.row.words)
    return is_in_section and figure.decimals >= 2 and abs(figure.value) < _LARGEST_PER_UNIT


def implied_signs(column: Sequence[Figure | None], is_one_measure: bool) -> list[str | None]:
    """For each figure of a column, the sign that is written in the first row and then left out.

    Args:
        column: Its figures, or None where a cell has none.
        is_one_measure: Whether it is known to hold one measure. If not, a percent sign must stand at both ends.
    """
    signs = [figure.unit for figure in column if figure]
    currency = next(filter(_is_currency, signs), None)
    if not currency and signs[:1] == ["percent"] and (is_one_measure or signs[-1] == "percent"):
        are_small = all(abs(figure.value) <= 100 for figure in column if figure and not figure.unit)
        return ["percent" if is_one_measure or are_small else None] * len(column)
    implied = []
    for figure in column:
        currency = figure.unit if figure and _is_currency(figure.unit) else currency
        implied.append(currency)
    return implied
