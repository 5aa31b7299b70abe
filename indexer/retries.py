"""Pauses between tries at something that may soon succeed."""

import random
import time
from collections.abc import Iterator


def attempts(patience: float, *, pause: float = 0.1, longest_pause: float = 5.0) -> Iterator[None]:
    """Yields at once, and then after pauses that double, for about `patience` seconds."""
    deadline = time.monotonic() + patience
    yield
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause * random.uniform(0.5, 1), left))  # callers that were refused together return apart
        pause = min(2 * pause, longest_pause)
        yield
