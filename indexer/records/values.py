"""How field values are indexed for `where`. Stored values and asked values go through the same functions."""

import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from numseek.indexer.terms import key_of

_NUMBER = re.compile(r"[-+]?\d{1,30}(?:\.\d{1,30})?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,29})(?:\.\d{1,30})?")
_SPACING = re.compile(r"[\s_-]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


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
