"""Runs several systems side by side, so that one that cannot run does not stop the rest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

from numseek.eval.retrievers.catalog import System
from numseek.eval.retrievers.protocol import Retriever
from numseek.indexer.errors import NumseekError

Progress = Callable[[str, int, int], None]  # what is being done, the steps finished and all steps
_BATCH = 100


def silent(doing: str, done: int, total: int) -> None:
    """Shows no progress."""


class Roster:
    """Starts each retriever and gives it its corpus only when a ranking is needed, and closes them all at the end.

    Attributes:
        skipped: Why each system that failed did, by name.
    """

    def __init__(self) -> None:
        self.skipped: dict[str, str] = {}
        self._started: dict[str, Retriever] = {}
        self._corpus: dict[str, Mapping[str, str]] = {}
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.close()

    @contextmanager
    def excusing(self, system: System) -> Iterator[None]:
        """Turns a user's error inside the block into a skipped system."""
        try:
            yield
        except NumseekError as error:
            self.skipped[system.name] = str(error)

    def rank(
        self, system: System, documents: Mapping[str, str], queries: Sequence[str], k: int
    ) -> Iterator[Sequence[str]]:
        """Each query's ranking, in order."""
        if system.name not in self._started:
            self._started[system.name] = system.start()
            if close := getattr(self._started[system.name], "close", None):
                self._closing.callback(close)
        retriever = self._started[system.name]
        if self._corpus.get(system.name) is not documents:
            retriever.index(documents)
            self._corpus[system.name] = documents
        for start in range(0, len(queries), _BATCH):
            yield from retriever.search(queries[start : start + _BATCH], k)
