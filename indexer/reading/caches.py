"""Caches that keep short strings only, so that a server does not fill up with what it is sent."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

Key = TypeVar("Key", bound=str | None)
Value = TypeVar("Value")
Rest = ParamSpec("Rest")

_LONGEST = 100  # characters


def _is_short(text: str | None) -> bool:
    return len(text or "") <= _LONGEST


class _Results(dict[Key, Value]):
    """Starts afresh when it is full. A hit runs no Python."""

    def __init__(self, function: Callable[[Key], Value], size: int) -> None:
        self._function, self._size = function, size

    def __missing__(self, key: Key) -> Value:
        value = self._function(key)
        if _is_short(key):
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value


def word_cache(size: int) -> Callable[[Callable[[Key], Value]], Callable[[Key], Value]]:
    """For a function of one string."""
    return lambda function: _Results(function, size).__getitem__


def text_cache(
    size: int,
) -> Callable[[Callable[Concatenate[Key, Rest], Value]], Callable[Concatenate[Key, Rest], Value]]:
    """For a function of a string and some settings."""

    def decorate(function: Callable[Concatenate[Key, Rest], Value]) -> Callable[Concatenate[Key, Rest], Value]:
        cached: Callable[..., Value] = lru_cache(size)(function)

        @wraps(function)
        def call(text: Key, /, *rest: Rest.args, **named: Rest.kwargs) -> Value:
            return (cached if _is_short(text) else function)(text, *rest, **named)

        return call

    return decorate
