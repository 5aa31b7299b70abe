"""Keeps embeddings on disk, so that no text is embedded twice and an interrupted run resumes."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numseek.indexer.encoders.protocol import Encoder
from numseek.indexer.errors import NumseekError

_BATCH = 256  # texts embedded between commits: the most that an interruption loses


def default_cache() -> Path:
    """The folder for embeddings and finished rankings, unless the user names another."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "numseek"


def digest(parts: Iterable[str]) -> str:
    """A key that changes when any of the parts does."""
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = part.encode(errors="surrogatepass")
        hashed.update(len(data).to_bytes(8, "little") + data)
    return hashed.hexdigest()


def model_version(name: str) -> str:
    """What tells models apart: a name, and for a folder, which may be trained again, also the state of its files."""
    if not os.path.isdir(name):  # noqa: PTH112  Path.is_dir raises on a name that is too long
        return name
    files = sorted(path for path in Path(name).resolve().rglob("*") if path.is_file())
    return digest(f"{path}/{path.stat().st_size}/{path.stat().st_mtime_ns}" for path in files)


class Store:
    """Bytes by key in one SQLite file, which several processes can share."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """The values that are stored."""
        found: dict[str, bytes] = {}
        with self._transaction() as database:
            for start in range(0, len(keys), 900):
                batch = keys[start : start + 900]
                marks = ",".join("?" * len(batch))
                found.update(database.execute(f"SELECT key, value FROM items WHERE key IN ({marks})", batch))
        return found

    def put(self, items: dict[str, bytes]) -> None:
        """Store all of these or none."""
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO items VALUES (?, ?)", items.items())

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=120)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, value BLOB NOT NULL)")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise NumseekError(
                f"cannot use the cache file {self._path}: {error}. Delete it, or name another folder with --cache"
            ) from error


class Memo:
    """Remembers the float32 array that a model gives for each text."""

    def __init__(self, folder: Path, model: str) -> None:
        self._store = Store(folder / "embeddings" / f"{digest([model_version(model)])}.sqlite")

    def arrays(
        self, role: str, texts: Sequence[str], compute: Callable[[list[str]], Iterable[ArrayLike]]
    ) -> list[NDArray[np.float32]]:
        """One flat array per text. `compute` is given only texts that were never seen in this role."""
        keys = {text: digest([role, text]) for text in texts}
        found = self._store.get(list(keys.values()))
        # Texts of like length waste the least on padding.
        missing = sorted((text for text, key in keys.items() if key not in found), key=len)
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            arrays = (np.asarray(array, dtype="<f4").tobytes() for array in compute(batch))
            fresh = dict(zip((keys[text] for text in batch), arrays, strict=True))
            self._store.put(fresh)
            found |= fresh
        return [np.frombuffer(found[keys[text]], dtype="<f4") for text in texts]


class CachedEncoder:
    """An encoder that asks the one it wraps only for texts that are not on disk. It takes that one's name."""

    def __init__(self, encoder: Encoder, folder: Path) -> None:
        self._encoder = encoder
        self.name: str = getattr(encoder, "name", type(encoder).__name__)
        self._memo = Memo(folder, self.name)

    def encode(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """One vector per document."""
        return self._through_cache("document", texts, self._encoder.encode)

    def encode_queries(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """One vector per query."""
        return self._through_cache("query", texts, getattr(self._encoder, "encode_queries", self._encoder.encode))

    def _through_cache(
        self, role: str, texts: Sequence[str], encode: Callable[[Sequence[str]], ArrayLike]
    ) -> NDArray[np.float32]:
        if not texts:
            return np.asarray(encode(texts), dtype=np.float32)
        return np.stack(self._memo.arrays(role, texts, lambda batch: np.asarray(encode(batch))))
