"""Turning whatever a record holds into plain JSON values, within the limits."""

import dataclasses
import datetime
import math
import re
from collections.abc import Mapping, Set
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any, Self
from uuid import UUID

from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS, MAX_FIELDS, MAX_NESTING

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_INTEGER = 10**308


class Dressed(str):
    """A number written with the unit of its cell's format. Content ids take the bare number, as stored ones did."""

    bare: int | float

    @classmethod
    def of(cls, bare: int | float, text: str) -> Self:
        """The text, which remembers the number."""
        dressed = cls(text)
        dressed.bare = bare
        return dressed


def whole_characters(text: str) -> str:
    """Join surrogate pairs and replace lone halves, which no encoding can store."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def plain_record(record: Mapping[Any, Any]) -> dict[str, Any]:
    """A copy of a record that holds only strings, finite numbers, booleans, None, lists and dicts."""
    return _Copier().mapping(record, 1)


class _Copier:
    """Copies one record, and stops as soon as it is over a limit."""

    def __init__(self) -> None:
        self.characters = 0
        self.values = 0

    def mapping(self, record: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        return {self.text(str(name)): self.value(value, name, depth) for name, value in record.items()}

    def text(self, text: str) -> str:
        self.characters += len(text)
        if self.characters > MAX_DOCUMENT_CHARACTERS:
            raise NumseekError(f"it is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it")
        return whole_characters(text)

    def value(self, value: Any, name: object, depth: int) -> Any:
        self.values += 1
        if self.values > MAX_FIELDS:
            raise NumseekError(f"it is over the limit of {MAX_FIELDS:,} values")
        if depth > MAX_NESTING:
            raise NumseekError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
        kind = type(value)
        if kind is str:
            return self.text(value)
        if kind is float:
            return value if math.isfinite(value) else None
        if kind is int:
            return value if abs(value) < _LARGEST_INTEGER else None
        if value is None or kind is bool or kind is Dressed:
            return value
        if isinstance(value, Mapping):
            return self.mapping(value, depth + 1)
        if isinstance(value, list | tuple):
            return [self.value(item, name, depth + 1) for item in value]
        return self.value(_builtin(value, name), name, depth + 1)


def _builtin(value: Any, name: object) -> Any:
    """The nearest built-in value to one of another type."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__module__ == "numpy":
        if value.dtype.kind in "mM":
            return value.astype(f"{value.dtype.kind}8[us]").tolist()
        if value.dtype.kind == "f" and value.ndim == 0:
            return float(str(value))  # A float32 1.3 would otherwise become 1.2999999523.
        return value.tolist()
    match value:
        case Enum():
            return value.value
        case str() | UUID() | PurePath():
            return str(value)
        case datetime.datetime() if value.tzinfo is None and value.time() == datetime.time():
            return value.date().isoformat()  # Spreadsheets and DataFrames hold a date as its midnight.
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            return f"{value.total_seconds():.15g} seconds"
        case Decimal() if not value.is_finite() or value.adjusted() > 308:
            return None
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case Set():
            return sorted(value, key=str)
        case bytes() | bytearray():
            try:
                return value.decode()
            except UnicodeDecodeError:
                raise NumseekError(f"its field {name!r} holds binary data") from None
    if (record := as_mapping(value)) is not None:
        return record
    raise NumseekError(f"its field {name!r} holds a value of type {type(value).__name__}, which JSON cannot store")


def as_mapping(value: Any) -> Mapping[Any, Any] | None:
    """The fields of a mapping, a named tuple or a dataclass."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {item.name: getattr(value, item.name) for item in dataclasses.fields(value)}
    return None
