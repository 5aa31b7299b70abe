"""Says what a cell's quantities measure."""

from numseek.indexer.reading.facts.cell_labels import Label
from numseek.indexer.reading.facts.cell_units import Place
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.layout import table_words

_CODES, _LIMITS, _CONDITIONS = map(table_words, ("codes", "limit columns", "condition columns"))
_KINDS_OF_SHARE = table_words("kinds of share")


def is_code(label: Label) -> bool:
    """Whether the numbers under a label are names, not amounts: "SKU", "Model number", "Note"."""
    words = label.words[:-1] if label.words[-1:] in (("number",), ("no",)) else label.words
    return len(words) < 3 and not _CODES.isdisjoint(words[-1:])


def name_cell(mention: Mention, place: Place, is_alone: bool, is_change: bool) -> None:
    """Sets the attribute. In a cell with several quantities or many words, the cell's own words name each."""
    if not _CONDITIONS.isdisjoint(place.column.words):
        return
    name = _name(place)
    if mention.kind in ("year", "date"):
        mention.event = mention.event or name or None
        return
    if name and (is_alone or not mention.attribute):
        mention.attribute, mention.named_at, mention.change = name, (), ""
    if place.by_row and not _LIMITS.isdisjoint(place.column.words):
        mention.status = "threshold"
    if name and is_change and mention.low is not None:
        mention.attribute = f"{name.removesuffix(' change')} change"
        mention.change = "decrease" if mention.low < 0 else "increase"


def _name(place: Place) -> str:
    words = place.measure.words
    if not words and place.by_row and place.column.is_period:
        return f"total {place.section.name}".strip()  # accounts leave a sum's row without a label
    if words and _KINDS_OF_SHARE.issuperset(words):
        return f"{place.measure.name} {place.section.name}".strip()
    return place.measure.name
