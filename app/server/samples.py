"""Keeps what the page learns from a sample of the index."""

import time
import weakref
from collections.abc import Callable
from typing import TypeVar

from numseek.engine.index import Index

T = TypeVar("T")

_LAG = 60  # seconds


def remembered(index: Index, learn: Callable[[Index], T]) -> Callable[[], T]:
    """`learn` runs again as soon as the number of documents changes, and within a minute of any other change."""
    last: tuple[T, object, int, float] | None = None

    def current() -> T:
        nonlocal last
        snapshot, now = index._backend.snapshot(), time.monotonic()
        # Weakly, or it would keep a compacted index's files mapped.
        state, size = snapshot and weakref.ref(snapshot), snapshot.size if snapshot else 0
        if last:
            value, known_state, known_size, learnt_at = last
            if state == known_state or (size == known_size and now - learnt_at < _LAG):
                return value
        last = learn(index), state, size, now
        return last[0]

    return current
