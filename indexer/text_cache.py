"""A cache for functions of users' strings, bounded by characters where `lru_cache` would only count entries."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_LONGEST_KEPT = 10_000
_CAPACITY = 8_000_000  # characters
_COST_OF_AN_ENTRY = 60


class _Cache(dict[str, Value]):
    """Starts afresh when it is full, and needs no lock."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function, self._used = function, 0

    def __missing__(self, text: str) -> Value:
        value = self._function(text)
        if len(text) <= _LONGEST_KEPT:
            if self._used > _CAPACITY:
                self.clear()
                self._used = 0
            self._used += len(text) + _COST_OF_AN_ENTRY
            self[text] = value
        return value


def text_cache(function: Callable[[str], Value]) -> Callable[[str], Value]:
    """The function, remembering its results."""
    return _Cache(function).__getitem__
