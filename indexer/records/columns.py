"""A record's fields as quantities, named by their columns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from numseek.indexer.extraction import extract
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.headers import Header, read_header, unit_named
from numseek.indexer.records.names import Role, field_key, name_words, role_of
from numseek.indexer.settings import Settings
from numseek.indexer.sources.numerals import read_numeral

_LONGEST_READ = 1000  # characters of a string field
_LONGEST_LIST = 32  # A longer list of numbers is a series or a vector, not a property.
_CELL_WORDS = 5
_YEARS = range(1000, 2201)
_DIGIT = re.compile(r"\d")
_NOT_AMOUNTS = re.compile(
    r"""\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T\s].*)? | \d\d?[-/.]\d\d?[-/.]\d{2,4}(?:\s.*)? | \d{4}-(?:0\d|1[0-2])
    | \d\d?:\d\d(?::\d\d)? | (?:https?://|www\.)\S+ | \S+@\S+ | 0\d[\d\s-]* | \d{16,}
    | \+\d[\d\s().-]{7,} | \(?\d{3}\)?[\s.-]\d{3}[.-]\d{4} | \d{5}-\d{4}""",
    re.VERBOSE,
)
_RANGE_END = re.compile(r"\b(?:(?P<low>min|minimum|from)|max|maximum|to)\b")
_CONTENTLESS = frozenset({"", "value", "amount", "min", "max", "low", "high", "from", "to", "total"})


def field_quantities(fields: Mapping[str, Any], settings: Settings, text: str = "") -> list[Quantity]:
    """The quantities that a record's fields state. Fields that are lines of the document's `text` are left to it.

    Each has its field's dotted name as `field`, and its span in `str(value)`.
    """
    return _with_money_ranges(list(_walk(fields, "", settings, f"\n{text}\n")))


def _with_money_ranges(quantities: list[Quantity]) -> list[Quantity]:
    """Make one range of `min_salary` and `max_salary`. Other such pairs, like temperatures, are two measurements."""
    ends: dict[tuple[str | None, str], dict[str, Quantity]] = {}
    for quantity in quantities:
        if quantity.kind == "money" and (end := _RANGE_END.search(quantity.attribute or "")):
            attribute = " ".join(_RANGE_END.sub("", end.string).split())
            ends.setdefault((quantity.unit, attribute), {})["low" if end["low"] else "high"] = quantity
    for (_, attribute), pair in ends.items():
        low, high = pair.get("low"), pair.get("high")
        if low and high and low.low is not None and high.high is not None and low.low <= high.high:
            quantities[quantities.index(low)] = replace(low, high=high.high, attribute=attribute or None)
            quantities.remove(high)
    return quantities


def _walk(fields: Mapping[str, Any], prefix: str, settings: Settings, text: str) -> Iterator[Quantity]:
    for name, value in fields.items():
        if value is None or isinstance(value, bool):
            continue
        role = role_of(name)
        if role is Role.CODE:
            continue
        items = value if isinstance(value, list) else [value]
        if len(items) > _LONGEST_LIST:
            continue
        for item in items:
            if isinstance(item, dict):
                yield from _walk(item, f"{prefix}{name}.", settings, text)
            elif isinstance(item, str):
                if len(item) > _LONGEST_READ or not _DIGIT.search(item):
                    continue
                if role is Role.OTHER or f"\n{item}\n" not in text:
                    yield from _read_string(
                        item, prefix + name, role, _header(prefix, name, fields, settings), settings
                    )
            elif isinstance(item, int | float) and not isinstance(item, bool) and role in (Role.OTHER, Role.PROSE):
                yield _number(item, str(item), prefix + name, _header(prefix, name, fields, settings))


def _header(prefix: str, name: str, fields: Mapping[str, Any], settings: Settings) -> Header:
    header = _nested_header(prefix, name, settings)
    if header.unit is None:
        for sibling in _unit_fields(name, header.kind, tuple(fields)):
            if isinstance(spelling := fields[sibling], str) and (unit := unit_named(spelling[:40], settings)):
                return header._replace(unit=unit, kind=resolve(unit, settings).kind)
    return header


@lru_cache(maxsize=4096)
def _nested_header(prefix: str, name: str, settings: Settings) -> Header:
    header = read_header(name, settings)
    if not prefix:
        return header
    parent = prefix.rstrip(".").rpartition(".")[2]
    if (header.attribute or "") in _CONTENTLESS:  # "price.usd", "weight.value"
        return read_header(parent if field_key(name) in ("value", "amount") else f"{parent} {name}", settings)
    outer = read_header(parent, settings)
    if header.unit is None and outer.unit is not None:  # "size_cm.width"
        return outer._replace(attribute=header.attribute)
    return header


@lru_cache(maxsize=4096)
def _unit_fields(name: str, kind: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """The fields that may hold the unit of this one: "weight_unit" for "weight", "currency" for "price"."""
    key = field_key(name)
    wanted = [f"{key}{suffix}" for suffix in ("unit", "units", "uom", "currency")]
    if key in _CONTENTLESS or key in ("quantity", "qty"):
        wanted += ["unit", "units", "uom"]
    if key in _CONTENTLESS or kind == "money":
        wanted += ["currency", "currencycode", "pricecurrency", "salarycurrency"]
    return tuple(other for want in wanted for other in names if field_key(other) == want)


def _number(value: float, text: str, field: str, header: Header) -> Quantity:
    attribute, unit, kind = header.attribute, header.unit, header.kind
    if header.may_be_year and value == int(value) and int(value) in _YEARS:
        attribute, unit, kind = "year", None, "year"
    value = _scaled(value, header.scale)
    return Quantity(
        low=value, high=value, unit=unit, kind=kind, attribute=attribute, text=text, start=0, end=len(text), field=field
    )


def _scaled(value: float, scale: float) -> float:
    # Rounding makes 4.35 million exactly 4,350,000.
    return float(value) if scale == 1 or abs(value) > 1e290 else float(f"{value * scale:.15g}")


def _read_string(text: str, field: str, role: Role, header: Header, settings: Settings) -> list[Quantity]:
    cell = text.strip()
    if _NOT_AMOUNTS.fullmatch(cell):
        return []
    mark = decimal_mark(settings.locale)
    value = read_numeral(cell, mark)
    if value is None:
        value = read_numeral(cell, "." if mark == "," else ",")
    if value is not None:
        return [_number(value, text, field, header)] if role in (Role.OTHER, Role.PROSE) else []
    found = extract(text, settings)
    if role is Role.OTHER and len(found) == 1 and cell.count(" ") < _CELL_WORDS:
        return [_under_header(found[0], field, header)]
    return [replace(quantity, field=field) for quantity in found]


def _under_header(quantity: Quantity, field: str, header: Header) -> Quantity:
    """A cell's one quantity, completed by its header. The cell's own unit wins."""
    if quantity.kind == "year" and (header.may_be_year or (header.unit is None and header.kind == "count")):
        return replace(quantity, field=field)
    own = quantity.attribute if quantity.kind != "year" else None
    words = dict.fromkeys(name_words(f"{header.attribute or ''} {own or ''}"))
    quantity = replace(quantity, field=field, attribute=" ".join(words) or None)
    if quantity.unit is None:
        quantity = replace(quantity, unit=header.unit, kind=header.kind)
    # "$1.2" under "Revenue ($M)" is in millions, but "$1.2M" is not multiplied again.
    if header.scale != 1 and quantity.kind == header.kind and not re.search(r"\d\s*[^\W\d_]", quantity.text):
        low, high = (end if end is None else _scaled(end, header.scale) for end in (quantity.low, quantity.high))
        quantity = replace(quantity, low=low, high=high)
    return quantity
