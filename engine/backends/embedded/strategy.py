"""How a segment is searched, by the number of passages that pass a filter."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

# "exact" scores every passing passage. The others are approximate, and described in shortlist.py.
Strategy = Literal["exact", "pruned", "scanned"]

_EXACT_UP_TO = 2_000
_EXACT_PER_WANTED = 8
# A scan's cost follows the size of the segment, and pruning's the number that pass. They meet about here.
_PRUNED_UP_TO = 8_000
_PRUNED_SHARE = 0.025

_forced: ContextVar[Strategy | None] = ContextVar("forced", default=None)


def choose(passing: int, stored: int, wanted: int) -> Strategy:
    """The quickest strategy for a segment that has codes."""
    if passing <= wanted:
        return "exact"
    if strategy := _forced.get():
        return strategy
    if passing <= max(_EXACT_UP_TO, _EXACT_PER_WANTED * wanted):
        return "exact"
    return "pruned" if passing <= _PRUNED_UP_TO + _PRUNED_SHARE * stored else "scanned"


@contextmanager
def forced(strategy: Strategy) -> Iterator[None]:
    """Use one strategy in this thread, to measure it against another."""
    token = _forced.set(strategy)
    try:
        yield
    finally:
        _forced.reset(token)
