"""How field values are indexed for filters and facets. Stored and asked values go through the same functions."""

import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from numseek.indexer.sources.numerals import read_numeral, without_minus
from numseek.indexer.terms import key_of
from numseek.indexer.text_cache import text_cache

_NUMBER = re.compile(r"[-+]?\d{1,30}(?:\.\d{1,30})?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,29})(?:\.\d{1,30})?")
_SPACING = re.compile(r"[\s_-]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CURRENCY = (
    r"[A-Z]{0,3}[$¢-¥₠-₿฿元円]|USD|EUR|GBP|JPY|CNY|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|kr\.?|zł|Rs\.?"
)
_AMOUNT = re.compile(rf"\s*({_CURRENCY})?\s?([\d.][\d.,'’\s]*?)\s?({_CURRENCY})?\s*")
_THOUSANDS = re.compile(r"\d,\d{3}(?!\d)|\.\d{3},")
_LONGEST_AMOUNT = 40


class FieldValue(NamedTuple):
    """One value of a record, by the keys of its name and of itself. `number` is NaN if it has no place in a range."""

    name: int
    value: int
    number: float
    is_amount: bool


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar in a record with its dotted name. The items of a list share the list's name."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{name}.{key}" if name else str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, name)
    elif value is not None:
        yield name, value


def shown_leaves(fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The leaves that are not blank."""
    return ((name, value) for name, value in leaves(fields) if not isinstance(value, str) or value.strip())


def field_names(fields: Mapping[str, Any]) -> set[str]:
    """The dotted names under which a record has a value."""
    return {name for name, _ in shown_leaves(fields)}


def field_values(fields: Mapping[str, Any]) -> list[FieldValue]:
    """A record's values, each once."""
    found = {}
    for name, value in shown_leaves(fields):
        key, number = value_key(name, value), as_number(value)
        amount = as_amount(value) if number is None else None
        placed = number if amount is None else amount
        found[key] = FieldValue(name_key(name), key, math.nan if placed is None else placed, amount is not None)
    return list(found.values())


@text_cache
def name_key(name: str) -> int:
    """The key of a field's name. Case and spacing do not count, since files vary in both."""
    return key_of(_SPACING.sub("", name).casefold())


def value_key(name: str, value: object) -> int:
    """The key of one value of one field. 5, 5.0 and "5" share a key, since a CSV cell has no type."""
    if isinstance(value, str) and "." in value and _PLAIN_NUMBER.fullmatch(value):
        value = float(value) if repr(float(value)) == value else value
    if isinstance(value, bool):
        value = str(value).lower()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        value = value.date().isoformat()  # as a record's is stored
    elif isinstance(value, date):
        value = value.isoformat()
    return key_of(f"{name_key(name)}={value}")


def as_amount(value: object) -> float | None:
    """The number in a text with a currency or with marks between its thousands, such as "$10,300" or "1.299,50 €"."""
    if not isinstance(value, str) or len(value) > _LONGEST_AMOUNT:
        return None
    positive = without_minus(value)
    parts = _AMOUNT.fullmatch(positive or value)
    if not parts or not (parts[1] or parts[3] or _THOUSANDS.search(parts[2])):
        return None
    readings = (read_numeral(parts[2], mark) for mark in ".,")
    return next((float(-number if positive else number) for number in readings if number is not None), None)


def is_date(value: object) -> bool:
    """Whether `as_number` takes a stored value for a date."""
    return isinstance(value, str) and _DATE.match(value) is not None


def as_number(value: object) -> float | None:
    """A value's place in a range: numbers as they are, ISO dates as seconds since 1970, and None for the rest."""
    try:
        if isinstance(value, date):
            value = value.isoformat()
        if isinstance(value, str) and _DATE.match(value):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if isinstance(value, str):
            return float(value) if _NUMBER.fullmatch(value) else None
        if isinstance(value, int | float) and not isinstance(value, bool) and not math.isnan(value):
            return float(value)
    except (ValueError, OverflowError):
        pass
    return None
