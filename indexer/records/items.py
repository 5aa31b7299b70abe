"""The items of a list: which of a document's values belong together, and what each is called."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from numseek.indexer.reading.facts.context import stems_of
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.indexer.records.names import Role, field_key, is_contentless, listed, name_words, role_of
from numseek.indexer.records.prices import is_selling_price
from numseek.indexer.settings import Settings

# An item's number is its list's, over some bits of its place there. 0 is the document itself.
ITEM_BITS, PLACE_BITS = 16, 11
_MOST_PLACES, _MOST_LISTS = 1 << PLACE_BITS, (1 << ITEM_BITS - PLACE_BITS) - 1
_LONGEST_NAME = 60
_LONGEST_GAP = 200  # characters between the rows of one table
_SIZES = frozenset(("mass", "volume", "data size", "length", "area"))
_OFFER = re.compile(r"(?: [a-z]+)?(?: (?:for|at|is|costs|[-–=])|:) (?:an? |the )?")
_STEP = re.compile(r"(.+?)\[([^\]]+)\]\.?")


def named_item(quantities: list[Quantity], item: Mapping[str, Any], path: str, list_name: str) -> list[Quantity]:
    """An item's quantities. One that says only how much there is takes the item's name: "wool", 80%."""
    name, list_name = _name(item), " ".join(name_words(list_name))
    is_offer = len(quantities) > 1 and any(each.kind == "money" for each in quantities)

    def attribute_of(quantity: Quantity) -> str | None:
        own = quantity.attribute or ""
        if is_offer or is_selling_price(quantity):  # the "sqft" of a list of plans measures no plans
            return None if own == list_name and quantity.kind not in ("money", "count") else quantity.attribute
        if name and (own == list_name or is_contentless(own) or own in listed("amount of an item")):
            return name
        return f"{name} {own}" if name and own == "weight" != name else quantity.attribute

    return [each if each.item else replace(each, attribute=attribute_of(each), item=path) for each in quantities]


def behind_own_columns(quantities: list[Quantity]) -> list[Quantity]:
    """A nested value that is named like one of the record's own takes its parent's name too: "garage area".

    A variant's does not, since it is as much the record's. One in a history or among related things is no variant's.
    """
    own = {(each.kind, each.attribute) for each in quantities if "." not in (each.field or "")}
    priced = {each.item for each in quantities if each.item and each.kind == "money"}

    def renamed(quantity: Quantity) -> Quantity:
        parent = name_words((quantity.field or "").rpartition(".")[0])
        if not parent or not quantity.attribute or quantity.kind in DATE_KINDS:
            return quantity
        is_repeated = (quantity.kind, quantity.attribute) in own and quantity.item not in priced
        if not is_repeated and listed("not its own").isdisjoint(parent):
            return quantity
        return replace(quantity, attribute=" ".join(dict.fromkeys([*parent[-2:], *quantity.attribute.split()])))

    return list(map(renamed, quantities))


def are_keyed_items(value: Any) -> bool:
    """Whether an object is a list by another name: {"basic": {"price": 5, "seats": 1}, "pro": {...}}."""
    if not isinstance(value, dict) or len(value) < 2 or not all(isinstance(item, dict) for item in value.values()):
        return False
    return all(len(item) > 1 and any("price" in name_words(name) for name in item) for item in value.values())


def with_offers(quantities: list[Quantity], text: str) -> list[Quantity]:
    """Each size with its price is an item, in "500 g for $2, or 2 kg for $6"."""
    offers = [
        at
        for at, (left, right) in enumerate(pairwise(quantities))
        if (left.kind == "money") != (right.kind == "money")
        and not (left.field or right.field or left.item or right.item)
        and _OFFER.fullmatch(text, left.end, right.start)
    ]
    kinds = {(quantities[at].kind, quantities[at + 1].kind) for at in offers}
    if len(offers) < 2 or len(kinds) > 1 or _SIZES.isdisjoint(*kinds):
        return quantities
    named = list(quantities)
    for at in offers:
        size = next(each.text for each in quantities[at : at + 2] if each.kind != "money")
        named[at : at + 2] = (replace(each, item=size) for each in quantities[at : at + 2])
    return named


def item_numbers(quantities: Sequence[Quantity], settings: Settings) -> list[int]:
    """For each quantity, the number of the item on which several conditions must then hold together.

    That is so for the variants of a product, but not for its ingredients. A value outside a list that repeats one
    item's, as a "from" price does, is that item's.
    """
    numbers = [0] * len(quantities)
    lists = [items for items in _lists(quantities).values() if _are_alternatives(items, quantities)]
    for list_number, items in enumerate(lists[:_MOST_LISTS], 1):
        for place, members in zip(range(_MOST_PLACES), items.values(), strict=False):
            for at in members:
                numbers[at] = list_number << PLACE_BITS | place
    if lists:
        sizes = [(each.kind, _size(each, settings)) for each in quantities]
        owners = {size: number for size, number in reversed(list(zip(sizes, numbers, strict=True))) if number}
        varying = {kind for kind, _ in owners if sum(other == kind for other, _ in owners) > 1} - {"count"}
        for at, size in enumerate(sizes):
            if not numbers[at] and size[0] in varying:
                numbers[at] = owners.get(size, 0)
    return numbers


def item_words(quantities: Sequence[Quantity], fields: Mapping[str, Any], title: str) -> dict[str, set[str]]:
    """For each item, the stems that tell it from the others of its list: the "red" of a variant."""
    told: dict[str, set[str]] = {}
    for items in _lists(quantities).values():
        own = {
            path: set(stems_of(" ".join(_labels(fields, path)) if quantities[members[0]].field else path))
            for path, members in items.items()
        }
        shared = set.intersection(*own.values()).union(stems_of(title))
        told |= {path: stems - shared for path, stems in own.items()}
    return told


def _lists(quantities: Sequence[Quantity]) -> dict[str, dict[str, list[int]]]:
    """The positions of each item's quantities, by list. A list within an item is apart only if it has the prices."""
    lists: dict[str, dict[str, list[int]]] = {}
    priced = {each.item for each in quantities if each.item and each.kind == "money"}
    table, end = "", -_LONGEST_GAP
    for at, each in enumerate(quantities):
        if (path := each.item) is None:
            continue
        if each.field is None:
            table, end = table if each.start - end < _LONGEST_GAP else str(each.start), each.end
        elif path not in priced:
            path = path[: path.index("]") + 1]
        lists.setdefault(re.sub(r"\[[^\]]*\]", "", path) if each.field else table, {}).setdefault(path, []).append(at)
    return lists


def _are_alternatives(items: dict[str, list[int]], quantities: Sequence[Quantity]) -> bool:
    own = [[quantities[at] for at in members] for members in items.values()]
    if len(own) < 2 or any(_is_a_price(each) for item in own for each in item):
        return len(own) > 1
    # The parts of one thing each have a label of their own.
    labels = [{(each.kind, each.attribute) for each in item} for item in own]
    return any(len(first & second) > 1 for first, second in pairwise(labels))


def _is_a_price(quantity: Quantity) -> bool:
    return is_selling_price(quantity) or (quantity.kind == "money" and quantity.field is None)


def _size(quantity: Quantity, settings: Settings) -> str:
    return f"{(quantity.low or quantity.high or 0) * resolve(quantity.unit, settings).factor:.6g}"


def _name(item: Mapping[str, Any]) -> str:
    names = [name for name, value in item.items() if _is_label(name, value) and not any(map(str.isdigit, value))]
    titles = [name for name in names if role_of(name) is Role.TITLE] or names
    return " ".join(name_words(item[titles[0]])) if titles else ""


def _is_label(name: str, value: object) -> bool:
    if not isinstance(value, str) or len(value) > _LONGEST_NAME or role_of(name) in (Role.CODE, Role.PROSE):
        return False
    return not field_key(name).endswith((*listed("unit field"), *listed("currency field")))


def _labels(fields: Mapping[str, Any], path: str) -> Iterator[str]:
    """The short texts of the item at a path, and of the items around it."""
    item: Any = fields
    for name, place in _STEP.findall(path):
        for step in [name] if name in item else name.split("."):
            item = item.get(step, {}) if isinstance(item, Mapping) else {}
        if isinstance(item, list):
            item = item[int(place)] if place.isdecimal() and int(place) < len(item) else None
        elif isinstance(item, Mapping):
            yield place
            item = item.get(place)
        if not isinstance(item, Mapping):
            return
        yield from (value for key, value in item.items() if _is_label(key, value))
