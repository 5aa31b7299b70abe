"""Loads a retriever that the user wrote."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from numseek.indexer.errors import NumseekError


class Custom:
    """The class or factory at `FILE.py:NAME` or `MODULE:NAME`, with its failures and its answers checked."""

    def __init__(self, address: str) -> None:
        self._address = address
        place, _, name = address.rpartition(":")
        with self._blamed():
            self._retriever = getattr(_load(place), name)()

    def index(self, documents: Mapping[str, str], /) -> None:
        """Take a new corpus."""
        self._documents = documents
        with self._blamed():
            self._retriever.index(dict(documents))

    def search(self, queries: Sequence[str], k: int, /) -> list[list[str]]:
        """The best ids for each query."""
        with self._blamed():
            rankings = [[str(key) for key in row][:k] for row in self._retriever.search(list(queries), k)]
        if len(rankings) != len(queries):
            raise NumseekError(f"{self._address} gave {len(rankings)} rankings for {len(queries)} queries")
        for query, ranking in zip(queries, rankings, strict=True):
            if unknown := [key for key in ranking if key not in self._documents]:
                raise NumseekError(f"{self._address} gave {unknown[0]!r} for {query!r}, which is no document's id")
            if len(set(ranking)) < len(ranking):
                raise NumseekError(f"{self._address} gave a document twice for {query!r}")
        return rankings

    def close(self) -> None:
        """Close the user's retriever, if it can be."""
        if hasattr(self._retriever, "close"):
            with self._blamed():
                self._retriever.close()

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            inside = frame.filename != __file__ and not frame.filename.startswith("<")
            where = f" ({frame.filename}, line {frame.lineno})" if inside else ""
            raise NumseekError(f"{self._address} failed: {type(error).__name__}: {error}{where}") from error


def _load(place: str) -> ModuleType:
    if not place.endswith(".py"):
        return importlib.import_module(place)
    path = Path(place).resolve()
    spec = importlib.util.spec_from_file_location(f"numseek_retriever_{path.stem}", path)
    assert spec and spec.loader
    # As when it is run as a script, the file can import its neighbours.
    sys.path.append(str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
