"""Compiles `where` into a filter on fields."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from numseek.engine.backends.filters import (
    EVERYTHING,
    NOTHING,
    Filter,
    HasAmount,
    HasNumber,
    HasValue,
    all_of,
    any_of,
    none_of,
)
from numseek.engine.backends.protocol import Snapshot
from numseek.engine.search.field_names import FieldNames
from numseek.indexer.errors import NumseekError
from numseek.indexer.records.values import as_amount, as_number, is_date, name_key, value_key
from numseek.indexer.sources.values import plain_record

Where = Mapping[str, Any]

_LIMITS = ("gt", "gte", "lt", "lte")
_TIMESTAMPS = (1, -math.inf, 1e11), (1e3, 1e11, 1e14), (1e6, 1e14, 1e17), (1e9, 1e17, math.inf)  # scale, and its values


def where_filter(where: Where | None, snapshot: Snapshot | None) -> tuple[Filter, FieldNames]:
    """Each field must equal a value, be any of several, lie in a range such as {"gte": 5, "lt": 9}, or {"not": ...}.

    With the filter come the names of the fields, as the documents that pass it show them.
    """
    names = FieldNames(snapshot)
    if where is None:
        return EVERYTHING, names
    if not isinstance(where, Mapping) or not all(isinstance(name, str) for name in where):
        raise NumseekError('where must map field names to values, as in {"brand": ["Aero", "Bolt"]}')
    found = {name: names.find(name) for name in where}
    filters = {name: _field_filter(found[name] or name, wanted) for name, wanted in where.items()}
    # An unknown name passes nothing, so its hint is drawn from what the other names pass.
    names.within = all_of(*(filters[name] for name in where if found[name]))
    for name in where:
        if not found[name]:
            names.resolve(name)
    return all_of(*filters.values()), names


def _field_filter(name: str, wanted: Any) -> Filter:
    if isinstance(wanted, range) and wanted.step == 1:
        wanted = {"gte": wanted.start, "lt": wanted.stop}
    if isinstance(wanted, Mapping):
        if "not" not in wanted:
            return _range_filter(name, wanted)
        if isinstance(wanted["not"], Mapping) and "not" in wanted["not"]:
            raise NumseekError(f"where {name!r}: not takes a value, a list or a range")
        limits = {key: limit for key, limit in wanted.items() if key != "not"}
        return all_of(
            none_of(_field_filter(name, wanted["not"])), _range_filter(name, limits) if limits else EVERYTHING
        )
    is_scalar = isinstance(wanted, str | bytes) or getattr(wanted, "shape", None) == ()
    several = isinstance(wanted, Collection) and not is_scalar
    # A column's distinct values often have a missing one among them, which no field equals.
    values = [_stored(name, value) for value in wanted] if several else [_scalar(name, wanted)]
    return _any_value(name, [value for value in values if value is not None])


def _any_value(name: str, values: list[object]) -> Filter:
    """An amount such as "$10,300" equals its number, whichever of the two is stored and whichever is asked."""
    keys = [value_key(name, value) for value in values]
    amounts = [amount for amount in map(as_amount, values) if amount is not None]
    keys += [value_key(name, spelling) for amount in amounts for spelling in (amount, f"{amount:.2f}")]
    numbers = [number for value in values if (number := as_number(value)) is not None]
    exactly = tuple(sorted({*amounts, *numbers}))
    written = HasAmount(name_key(name), exactly) if exactly else NOTHING
    return any_of(HasValue(tuple(keys)), written)


def _range_filter(name: str, limits: Mapping[Any, object]) -> Filter:
    if not limits or any(key not in _LIMITS for key in limits):
        raise NumseekError(f"where {name!r}: a range has one or two of the keys {', '.join(_LIMITS)}, or not")
    low, high = -math.inf, math.inf
    for key, limit in limits.items():
        number = as_number(plain := _scalar(name, limit))
        number = as_amount(plain) if number is None else number
        if number is None:
            raise NumseekError(f"where {name!r}: {key} must be a number or an ISO date, not {str(limit)[:40]!r}")
        if key.startswith("g"):
            low = max(low, number if key == "gte" else math.nextafter(number, math.inf))
        else:
            high = min(high, number if key == "lte" else math.nextafter(number, -math.inf))
    if not any(is_date(_scalar(name, limit)) for limit in limits.values()):
        return HasNumber(name_key(name), low, high)
    # A field may hold its dates as timestamps, in seconds or in thousandths or less of them.
    scaled = ((max(low * scale, least), min(high * scale, most)) for scale, least, most in _TIMESTAMPS)
    return any_of(*(HasNumber(name_key(name), first, last) for first, last in scaled if first <= last))


def _scalar(name: str, value: object) -> object:
    if (stored := _stored(name, value)) is None:
        raise NumseekError(f"where {name!r}: cannot compare a field with {value!r}, which stands for a missing value")
    return stored


def _stored(name: str, value: Any) -> object:
    """A value as it is stored when a record holds it."""
    with suppress(NumseekError):
        (plain,) = plain_record({name: value}).values()
        if plain is None and isinstance(value, int | float | np.floating) and (value < 0 or value > 0):
            return -math.inf if value < 0 else math.inf  # too large to store, but a fine limit
        if not isinstance(plain, list | dict):
            return plain
    raise NumseekError(f"where {name!r}: cannot compare a field with {type(value).__name__} values")
