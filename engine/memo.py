"""A small cache that belongs to one object."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_ABSENT: Any = object()


class Memo(Generic[Key, Value]):
    """Starts afresh when it is full, and needs no lock.

    `lru_cache` on a bound method makes a reference cycle, which would keep a compacted index's files mapped until the
    next full garbage collection.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: dict[Key, Value] = {}

    def peek(self, key: Key) -> Value | None:
        """The value for a key, if it is here."""
        return self._values.get(key)

    def get(self, key: Key, compute: Callable[[], Value]) -> Value:
        """The value for a key, computed if it is not here."""
        if (known := self._values.get(key, _ABSENT)) is not _ABSENT:
            return known
        value = compute()
        if len(self._values) >= self._capacity:
            self._values = {}
        self._values[key] = value
        return value
