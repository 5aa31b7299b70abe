"""How many threads are worth starting, and work that is spread over them."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import TypeVar

_Item = TypeVar("_Item")


@cache
def usable_cores() -> int:
    """The cores that this process may run on, or fewer if a container's CPU quota pays for fewer."""
    import joblib

    return int(joblib.cpu_count())


def side_by_side(work: Callable[[_Item], object], items: Collection[_Item], threads: int) -> None:
    """Do some work for each item, on up to so many threads. It must be safe to do twice."""
    if min(threads, len(items)) > 1:
        # A pool refuses work once the main thread has ended. An error of the work's own comes again below.
        with suppress(RuntimeError), ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, items))
            return
    for item in items:
        work(item)
