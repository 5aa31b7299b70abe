"""Keeps what the page learns from a sample of the index."""

import time
import weakref
from collections.abc import Callable
from typing import TypeVar

from numseek.engine.index import Index

T = TypeVar("T")

_LAG = 60  # seconds


def remembered(index: Index, learn: Callable[[Index], T]) -> Callable[[], T]:
    """`learn` runs again as soon as the settings or the number of documents change, or else within a minute."""
    last: tuple[T, object, object, float] | None = None

    def current() -> T:
        nonlocal last
        snapshot, now = index._backend.snapshot(), time.monotonic()
        # Weakly, or it would keep a compacted index's files mapped.
        state, outline = (weakref.ref(snapshot), (snapshot.size, snapshot.header)) if snapshot else (None, None)
        if last:
            value, known_state, known_outline, learnt_at = last
            if state == known_state or (outline == known_outline and now - learnt_at < _LAG):
                return value
        last = learn(index), state, outline, now
        return last[0]

    return current
