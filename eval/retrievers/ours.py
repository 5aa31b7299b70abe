"""numseek as a retriever, in any of its ranking modes."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from numseek import engine, indexer
from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.search.request import Mode
from numseek.eval.cache import CachedEncoder, digest
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.settings import Settings


@cache
def code_version() -> str:
    """Changes with any file of the indexer or the engine, so that scores of older code are never reused."""
    folders = [Path(package.__path__[0]) for package in (indexer, engine)]
    files = sorted(path for folder in folders for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return digest(path.read_bytes().hex() for path in files if path.is_file())


class ScratchIndex:
    """A temporary index of the latest corpus, which the ranking modes share."""

    def __init__(self, encoder: CachedEncoder, settings: Settings) -> None:
        self._encoder, self._settings = encoder, settings
        self._built: tuple[Mapping[str, str], TemporaryDirectory[str], Index] | None = None

    def of(self, documents: Mapping[str, str]) -> Index:
        """The index of these documents."""
        if self._built is None or self._built[0] is not documents:
            self.close()
            folder = TemporaryDirectory(prefix="numseek-eval-")
            index = Index(Path(folder.name) / "index", settings=self._settings, encoder=self._encoder)
            index.add({"id": key, "text": text} for key, text in documents.items())
            self._built = documents, folder, index
        return self._built[2]

    def close(self) -> None:
        """Delete the index."""
        if self._built is not None:
            _, folder, index = self._built
            self._built = None
            index.close()
            folder.cleanup()


class Numseek:
    """Gives the engine the texts and the queries, as a user would, and nothing else."""

    def __init__(self, scratch: ScratchIndex, mode: Mode) -> None:
        self._scratch, self._mode = scratch, mode

    def index(self, documents: Mapping[str, str], /) -> None:
        """Take a new corpus."""
        self._index = self._scratch.of(documents)

    def search(self, queries: Sequence[str], k: int, /) -> list[list[str]]:
        """The best ids for each query."""
        found = self._index.search_many(map(self._plan, queries), k=k, mode=self._mode)
        return [[hit.id for hit in results] for results in found]

    def close(self) -> None:
        """Delete the index."""
        self._scratch.close()

    def _plan(self, query: str) -> Plan:
        try:
            return self._index.parse(query[:MAX_QUERY_CHARACTERS])  # some suites ask with whole essays
        except NumseekError as error:
            raise NumseekError(f"cannot search for {query[:80]!r}: {error}") from error
