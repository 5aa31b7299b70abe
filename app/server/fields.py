"""What the page shows of a record's fields: a title, a price, addresses, a few at a glance, and all on demand."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.meanings import is_ignored
from numseek.indexer.records.names import Role, field_key, listed, name_words, role_of, without_bookkeeping
from numseek.indexer.records.prices import is_selling_price
from numseek.indexer.records.siblings import Siblings, naming_fields
from numseek.indexer.records.text_fields import Part, part_of
from numseek.indexer.records.values import leaves
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.server.amounts import amount, stated

Fields = Mapping[str, Any]

_GLANCE, _GLANCE_LENGTH = 5, 60
_TITLES = ("title", "name", "productname", "headline")
_WEB_ADDRESS = re.compile(r"https?://(?:[^\s/\\?#]*@)?(?P<host>[^\s/\\?#@]+)(?P<path>/[^\s?#]*)?(?:[?#]\S*)?", re.I)
_ADDRESS_WORDS = frozenset({"url", "uri", "link", "href", "permalink", "address", "web", "page", "canonical", "source"})
_PICTURE_WORD = re.compile(r"(?:image|img|photo|picture|thumbnail|logo|poster)s?")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)$", re.IGNORECASE)
_STEP = re.compile(r"([^.\[\]]+)(?:\[(\d+)\])?")
_NEXT_ADDRESS = re.compile(r"\s*[,|;\s]\s*(?=https?://)")


def visible(fields: Fields, settings: Settings) -> dict[str, Any]:
    """A record without the fields that are hidden or ignored."""

    def kept(value: Any, path: str) -> Any:
        if isinstance(value, Mapping):
            own = (name for name in value if not is_ignored(f"{path}{name}", settings))
            return {name: kept(value[name], f"{path}{name}.") for name in own}
        return [kept(item, path) for item in value] if isinstance(value, list) else value

    return dict(kept(without_hidden(fields), "") if settings.fields else without_hidden(fields))


def title_of(fields: Fields) -> str | None:
    """The record's own name, if a field holds one."""
    titles = {field_key(name): value.strip() for name, value in fields.items() if isinstance(value, str)}
    return next((titles[key] for key in _TITLES if titles.get(key)), None)


def prices_of(quantities: Sequence[Quantity], items: Collection[str] = ()) -> list[Quantity]:
    """Of the quantities in a record's fields, what it sells for, and then any higher price that it had.

    Of several variants, it is the price of one in `items`, or else the lowest.
    """

    def rank(price: Quantity) -> tuple[bool, bool, float]:
        return price.item not in items, not (price.item or "").startswith(tuple(items)), price.low or 0

    price = min(_selling(quantities), key=rank, default=None)
    if price is None:
        return []
    former = [each for each in quantities if each.status == "former" and each.kind == "money"]
    former = [each for each in former if (each.unit, each.item) == (price.unit, price.item)]
    return [price, *(each for each in former[:1] if (each.low or 0) > (price.low or 0))]


def variant_of(fields: Fields, quantities: Sequence[Quantity], price: Quantity) -> dict[str, Any] | None:
    """Which variant in a record's list has this price, and how many others the list has."""
    others = {each.item for each in _selling(quantities)} - {None, price.item}
    if not others or price.item is None:
        return None
    item = _item_at(fields, price.item)
    options = [value for name, value in item.items() if not listed("option").isdisjoint(name_words(name))]
    sizes = [stated(each) for each in quantities if each.item == price.item and each.unit and each.kind != "money"]
    name = title_of(item) or " / ".join([each for each in options if each and isinstance(each, str)] or sizes[:1])
    return {"name": cut(name), "others": len(others)}


def price_words(price: Quantity) -> str:
    """With its currency, wherever the record states that. Without one, two decimals show that it is a price."""
    if not price.low or price.low != price.high:
        return stated(price)
    is_bare = price.unit is None and price.low == round(price.low, 2)
    return f"{price.low:,.2f}" if is_bare else amount(price.low, price.unit)


def link_of(fields: Fields) -> dict[str, Any] | None:
    """The address of the record's own page: "url" before "manual_url", and never a picture's."""
    pages = [(name, found) for name, found in _addresses(fields) if not _is_picture(name, found)]
    if not pages:
        return None
    _, found = min(pages, key=lambda page: not (_ADDRESS_WORDS | listed("things")).issuperset(name_words(page[0])))
    return {"href": found[0], "label": cut(found["host"].removeprefix("www."))}


def picture_of(fields: Fields) -> str | None:
    """The https address of the record's picture. A variant's own comes before its product's, and a logo last."""

    def rank(name: str) -> tuple[bool, bool]:
        return "logo" in name_words(name), listed("option").isdisjoint(name_words(name))

    pictures = [(name, found[0]) for name, found in _addresses(fields) if _is_picture(name, found)]
    secure = [picture for picture in pictures if picture[1].lower().startswith("https:")]
    return min(secure, key=lambda picture: rank(picture[0]))[1] if secure else None


def at_a_glance(
    fields: Fields, quantities: Sequence[Quantity], shown: Collection[str | None], first: Collection[str]
) -> list[tuple[str, str]]:
    """A few short fields whose values are not `shown` already. Options and those in `first` lead, and codes trail."""
    label, naming = Siblings(fields, DEFAULT_SETTINGS).label, naming_fields(tuple(fields))
    sums = {each.field: stated(each) for each in quantities if each.text == written(fields.get(each.field or ""))}

    def rank(name: str) -> tuple[bool, bool, bool]:
        is_minor = role_of(name) is Role.CODE or isinstance(fields[name], bool)
        return label(name) == name, name not in first, is_minor

    names = [name for name in without_bookkeeping(fields) if name not in naming and not is_group_key(name)]
    names = [name for name in names if name in first or name in sums or part_of(name) is not Part.PLUMBING]
    texts = ((name, sums.get(name) or written(fields[name])) for name in sorted(names, key=rank))
    kept = [(name, text) for name, text in texts if 0 < len(text) <= _GLANCE_LENGTH and text not in shown]
    worded = [(cut(label(name)), text) for name, text in kept if any(map(str.isalnum, text)) and not _address(text)]
    return worded[:_GLANCE]


def item_name(fields: Fields, item: str | None) -> str | None:
    """What people call an item of a list: "Blue / XL" for "variants[1]". Failing that, its path."""
    return item and (title_of(_item_at(without_hidden(fields), item)) or item)


def is_group_key(name: str) -> bool:
    """Whether shops' exports use this name for what the variants of a product share."""
    words = set(name_words(name))
    return bool(words & listed("handle") or (words & listed("product group") and words & listed("product key")))


def in_full(fields: Fields) -> list[dict[str, Any]]:
    """Every field that has a value."""
    return [
        {"name": name, "value": text, "href": found[0] if (found := _address(value)) else None}
        for name, value in fields.items()
        if (text := written(value))
    ]


def written(value: object) -> str:
    """A field's value as text."""
    if isinstance(value, list):
        return ", ".join(map(written, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def cut(text: str, length: int = _GLANCE_LENGTH) -> str:
    """The text, ending in an ellipsis if it is too long."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _selling(quantities: Sequence[Quantity]) -> list[Quantity]:
    return [each for each in quantities if is_selling_price(each) and each.low is not None]


def _item_at(fields: Fields, path: str) -> Fields:
    value: Any = fields
    for name, position in _STEP.findall(path):
        value = value.get(name) if isinstance(value, Mapping) else None
        if position:
            value = value[int(position)] if isinstance(value, list) and int(position) < len(value) else None
    return value if isinstance(value, Mapping) else {}


def _addresses(fields: Fields) -> list[tuple[str, re.Match[str]]]:
    """Of a cell that lists several, the first."""
    cells = ((name, value) for name, value in leaves(fields) if isinstance(value, str) and "://" in value[:20])
    return [(name, found) for name, value in cells if (found := _address(_NEXT_ADDRESS.split(value.strip(), 1)[0]))]


def _address(value: object) -> re.Match[str] | None:
    return _WEB_ADDRESS.fullmatch(value.strip()) if isinstance(value, str) else None


def _is_picture(name: str, address: re.Match[str]) -> bool:
    return any(map(_PICTURE_WORD.fullmatch, name_words(name))) or bool(_PICTURE_FILE.search(address["path"] or ""))
