"""Where requests' work runs, so that the event loop never waits for it, and how much of it may wait."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from starlette.exceptions import HTTPException

from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.settings import Settings
from numseek.server.long_texts import LongTextReader, quantities_json

T = TypeVar("T")

_READERS = 8  # enough to overlap waits for a cluster
# Local searches that run together fight for the GIL, which costs more than half as much again. So each has this long
# to itself, and only a slow one is joined by the next.
_TURN_SECONDS = 0.01
# What may be running or waiting at once.
MAX_READS = 256
MAX_WRITES = 64
MAX_LONG_TEXT_CHARACTERS = 3_000_000
_RETRY_SECONDS = 2


class _Allowance:
    """Counts the work of one kind that was accepted and is not done. Only the event loop uses it."""

    def __init__(self, limit: int, name: str) -> None:
        self._left = limit
        self._name = name

    @contextmanager
    def taken(self, amount: int = 1) -> Iterator[None]:
        if amount > self._left:
            message = f"the server has too many {self._name} to do; try again shortly"
            raise HTTPException(503, message, {"Retry-After": str(_RETRY_SECONDS)})
        self._left -= amount
        try:
            yield
        finally:
            self._left += amount


class Workers:
    """Reads, changes, long texts and health checks each queue apart, and so none holds up another.

    Cancelling a call takes its work out of the queue. Work beyond a queue's allowance is refused with 503.
    """

    def __init__(self, *, is_local: bool) -> None:
        self._turn, self._turn_seconds = asyncio.Lock(), _TURN_SECONDS if is_local else 0
        self._readers = ThreadPoolExecutor(_READERS, "numseek-read")
        self._writer = ThreadPoolExecutor(1, "numseek-write")
        self._prober = ThreadPoolExecutor(2, "numseek-probe")
        self._long_texts = LongTextReader()
        self._reads = _Allowance(MAX_READS, "searches")
        self._writes = _Allowance(MAX_WRITES, "changes")
        self._characters = _Allowance(MAX_LONG_TEXT_CHARACTERS, "long texts")

    async def read(self, work: Callable[[], T]) -> T:
        """Run something that leaves the index as it is."""
        with self._reads.taken(), ExitStack() as cleanup:
            async with self._turn:
                running = asyncio.get_running_loop().run_in_executor(self._readers, work)
                cleanup.callback(running.cancel)
                await asyncio.wait([running], timeout=self._turn_seconds)
            return await running

    async def write(self, work: Callable[[], T]) -> T:
        """Run a change, after those that came before it."""
        with self._writes.taken():
            return await asyncio.get_running_loop().run_in_executor(self._writer, work)

    async def probe(self, work: Callable[[], T]) -> T:
        """Take a quick look at the index, however busy the server is."""
        return await asyncio.get_running_loop().run_in_executor(self._prober, work)

    async def extract(self, text: str, settings: Callable[[], Settings]) -> bytes:
        """A text's quantities as JSON. One no longer than a query costs no more than a search, and runs as one."""
        if len(text) <= MAX_QUERY_CHARACTERS:
            return await self.read(lambda: quantities_json(text, settings()))
        with self._characters.taken(len(text)):
            return await self._long_texts.read(text, await self.read(settings))

    async def close(self) -> None:
        """End the child process."""
        await self._long_texts.stop()
