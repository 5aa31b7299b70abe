"""How a document's quantities stand to each other: which follow from others, outrank them, or belong together."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from numseek.indexer.reading.facts.context import Context, Place
from numseek.indexer.reading.facts.tags import OUTRANKED, tags_of
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.items import item_numbers, item_words, with_offers
from numseek.indexer.records.packs import Packing, packing_of
from numseek.indexer.records.principal import outranked
from numseek.indexer.settings import Settings


class Listing(NamedTuple):
    """A document that may have packs and items. `title` is its own, or else the opening of its text."""

    text: str
    title: str
    fields: Mapping[str, Any]


class Related(NamedTuple):
    """An entry for each quantity. Those that follow from others come last."""

    quantities: list[Quantity]
    contexts: list[Context]
    tags: list[tuple[str, ...]]
    items: list[int]


def related(found: list[tuple[Quantity, Context]], listing: Listing | None, settings: Settings) -> Related:
    """`listing` is None for a report, whose rows are lines of the accounts and no items."""
    quantities, contexts, packing = [each for each, _ in found], [context for _, context in found], Packing([], [])
    if listing:
        quantities = with_offers(quantities, listing.text)
        packing = packing_of(quantities, listing.text, listing.title, settings)
    else:
        quantities = [replace(each, item=None) if each.item else each for each in quantities]
    quantities += [quantity for quantity, _ in packing.facts]
    contexts += [contexts[source] for _, source in packing.facts]
    tags, items = tags_of(quantities), [0] * len(quantities)
    beaten = outranked(quantities) if any(each.field for each in quantities) else []
    for at, tag in (*packing.tags, *((at, OUTRANKED) for at in beaten)):
        tags[at] += (tag,)
    if listing and any(each.item for each in quantities):
        items, words = item_numbers(quantities, settings), item_words(quantities, listing.fields, listing.title)
        for at in filter(items.__getitem__, range(len(items))):
            contexts[at] = contexts[at] | dict.fromkeys(sorted(words.get(quantities[at].item or "", ())), Place.ITEM)
    return Related(quantities, contexts, tags, items)
