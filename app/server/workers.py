"""The threads on which requests use the index, so that the event loop never waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Enough to overlap waits for a cluster. A local search mostly holds the GIL, and gains nothing from more.
_READERS = 8


class Workers:
    """Changes queue on a thread of their own, and so never hold up a search."""

    def __init__(self) -> None:
        self._readers = ThreadPoolExecutor(_READERS, "numseek-read")
        self._writer = ThreadPoolExecutor(1, "numseek-write")

    async def read(self, work: Callable[[], T]) -> T:
        """Run something that leaves the index as it is."""
        return await asyncio.get_running_loop().run_in_executor(self._readers, work)

    async def write(self, work: Callable[[], T]) -> T:
        """Run a change, after those that came before it."""
        return await asyncio.get_running_loop().run_in_executor(self._writer, work)
