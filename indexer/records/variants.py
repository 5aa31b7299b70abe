"""Rows that continue a product: a shop's export gives its title and description once, and then only what varies."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from numseek.indexer.records.names import ID_NAMES, KEY_WORDS, field_key, listed, name_words, without_notes
from numseek.indexer.records.siblings import naming_fields
from numseek.indexer.records.text_fields import Part, part_of
from numseek.indexer.settings import Settings

Record = Mapping[str, Any]

_KEY_ENDINGS = frozenset((word,) for word in KEY_WORDS)
_REMEMBERED_KEYS = 50_000
_LONGEST_REMEMBERED = 200_000_000  # characters


class _Layout(NamedTuple):
    """The fields of a record, by what they tell of its place among the others."""

    titles: list[str]
    prose: list[str]
    groups: list[str]  # equal in all of a product's rows
    keys: list[str]  # what a variant's `parents` may refer to
    parents: list[str]
    kinds: list[str]  # may say "variation" or "image"
    prices: list[str]
    options: list[str]
    images: list[str]
    own: frozenset[str]  # never taken from the product

    @property
    def sells(self) -> bool:
        """Whether such records can be a shop's."""
        return bool(self.prices or self.options or self.parents)


class Variants:
    """Is shown the records of one source in their order, and remembers the latest products."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._last: Record | None = None
        self._products: OrderedDict[tuple[str, str], Record] = OrderedDict()
        self._characters = 0

    def taken_by(self, record: Record) -> dict[str, Any] | None:
        """The cells that a record takes from its product, if it has one. None if it only adds an image to it."""
        layout = _layout(tuple(record), self._settings)
        product = self._product_of(record, layout) if self._last else None
        if product is None:
            self._remember(record, layout)
            return {}
        if _adds_only_image(record, layout):
            return None
        whole = _layout(tuple(product), self._settings)
        # A variant with a price of its own has no sale or list price but its own.
        own = whole.own.union(whole.prices) if _filled(record, layout.prices) else whole.own
        return {
            name: product[name] for name in _filled(product, product) if name not in own and _is_blank(record, name)
        }

    def _product_of(self, record: Record, layout: _Layout) -> Record | None:
        for name in _filled(record, layout.parents):
            if product := self._products.get(("", _key(record[name]).removeprefix("id:"))):
                return product
        if _filled(record, [*layout.titles, *layout.prose]):
            return None
        if groups := _filled(record, layout.groups):
            products = [self._products.get((field_key(name), _key(record[name]))) for name in groups]
            if product := next(filter(None, products), None):
                return product
        if _is_kind(record, layout, "variant rows") or _is_kind(record, layout, "image rows"):
            return None if groups or _filled(record, layout.parents) else self._last
        # Some exports name the product only in its first row.
        is_below = not groups and self._last and _filled(self._last, layout.groups) and _filled(record, layout.options)
        return self._last if is_below else None

    def _remember(self, record: Record, layout: _Layout) -> None:
        if not layout.sells or not _filled(record, layout.titles):
            return
        self._last = record = dict(record)  # the caller may fill the same dict again
        keys = [(field_key(name), _key(record[name])) for name in _filled(record, layout.groups)]
        keys += [("", _key(record[name])) for name in _filled(record, layout.keys)]
        for key in keys:
            self._characters += _size(record) - _size(self._products.pop(key, {}))
            self._products[key] = record
        while len(self._products) > _REMEMBERED_KEYS or self._characters > _LONGEST_REMEMBERED:
            self._characters -= _size(self._products.popitem(last=False)[1])


@lru_cache(maxsize=64)
def _layout(names: tuple[str, ...], settings: Settings) -> _Layout:
    def with_any(section: str) -> list[str]:
        return [name for name in names if not listed(section).isdisjoint(name_words(name))]

    labels = naming_fields(names)
    parts = {name: part_of(name, settings) for name in names if name not in labels}
    keys = [
        name for name in names if field_key(name) in ID_NAMES or name_words(without_notes(name))[-1:] in _KEY_ENDINGS
    ]
    parents = [name for name in names if field_key(name) in listed("parent")]
    images = with_any("image")
    not_options = labels.union(images)
    options = [name for name in with_any("option") if name not in not_options]
    kinds = [name for name in names if field_key(name) in listed("kind of row")]
    return _Layout(
        titles=[name for name, part in parts.items() if part in (Part.TITLE, Part.MODEL) and name not in kinds],
        prose=[name for name, part in parts.items() if part is Part.PROSE],
        groups=[name for name in names if _names_product(name)],
        keys=keys,
        parents=parents,
        kinds=kinds,
        prices=with_any("price"),
        options=options,
        images=images,
        own=frozenset([*keys, *options, *with_any("of one variant")]).difference(labels),
    )


def _names_product(name: str) -> bool:
    """Whether a field tells products apart, as "Handle" and "product_id" do, and "store_id" does not."""
    words = set(name_words(without_notes(name)))
    if words & listed("handle"):
        return True
    rest = words - listed("product key")
    return bool(rest) and rest != words and rest <= listed("things") | listed("product group")


def _adds_only_image(record: Record, layout: _Layout) -> bool:
    others = set(_filled(record, record)).difference(layout.images, layout.groups, layout.kinds)
    return bool(_filled(record, layout.images)) and all(field_key(name) in ID_NAMES for name in others)


def _is_kind(record: Record, layout: _Layout, section: str) -> bool:
    return any(_key(record[name]).partition(",")[0].lower() in listed(section) for name in layout.kinds)


def _is_blank(record: Record, name: str) -> bool:
    value = record.get(name)
    return value is None or (isinstance(value, str) and not value.strip())


def _filled(record: Record, names: Iterable[str]) -> list[str]:
    return [name for name in names if not _is_blank(record, name)]


def _key(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _size(record: Record) -> int:
    return sum(len(value) if isinstance(value, str) else 50 for value in record.values())
