"""Keeps a long run's embeddings until its commit, so that an interrupted run resumes without redoing them."""

import hashlib
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.identity import gives, is_ambiguous
from numseek.indexer.storage.arrays import Array
from numseek.indexer.storage.files import append, reporting
from numseek.indexer.storage.vectors import Vectors
from numseek.indexer.terms import key_of

WORTH_KEEPING = 64  # passages; a run of fewer takes well under a second to embed again
_HEADER_SIZE = 4
_DIGEST_SIZE = 16
_ROWS_PER_READ = 4096
_NO_ROWS = np.empty(0, np.int64), np.empty(0, np.int64)


class Journal:
    """A scratch file: the number of dimensions, then rows of (digest of a passage, vector, CRC of both).

    It is never synced. A row that a crash tore fails its CRC and is embedded again.
    """

    def __init__(self, directory: Path, encoder_name: str) -> None:
        self.path = directory / f"numseek-{key_of(encoder_name):016x}.resume"
        self._asked = self._recalled = self._dimensions = 0
        self._earlier: tuple[Array, Array] | None = None

    def encode(self, texts: Sequence[str], encoder: CheckedEncoder) -> Vectors:
        """The texts' vectors: from an earlier run where it got that far, and otherwise from the encoder."""
        self._asked += len(texts)
        if self._asked < WORTH_KEEPING:
            return encoder.encode(texts)
        version = encoder.revision  # rows that another revision of the model gave are not recalled
        digests = [hashlib.blake2b(f"{version}{text}".encode(), digest_size=_DIGEST_SIZE).digest() for text in texts]
        with reporting(self.path.parent, "write"):
            vectors = self._recall(digests)
        if vectors and not self._recalled and is_ambiguous(encoder.name):
            position, vector = next(iter(vectors.items()))
            if not gives(encoder, texts[position], vector):
                self._discard()
                vectors = {}
        self._recalled += len(vectors)
        if missing := [position for position in range(len(texts)) if position not in vectors]:
            fresh = encoder.encode([texts[position] for position in missing])
            if self._dimensions not in (0, fresh.shape[1]):
                self._discard()
                if vectors:
                    return self.encode(texts, encoder)
            self._append([digests[position] for position in missing], fresh)
            vectors.update(zip(missing, fresh, strict=True))
        return np.stack([vectors[position] for position in range(len(texts))])

    def retire(self) -> None:
        """After the commit, drop this run's rows. Keep those of an earlier run, unless this one was its resumption."""
        if self._earlier is None:
            return
        earlier = len(self._earlier[0])
        with suppress(OSError):  # the commit stands, and compaction removes what is left
            if 2 * self._recalled >= earlier:
                self.path.unlink()
            else:
                os.truncate(self.path, _HEADER_SIZE + earlier * self._row_size)

    @property
    def _row_size(self) -> int:
        return _DIGEST_SIZE + 4 * self._dimensions + 4

    def _recall(self, digests: list[bytes]) -> dict[int, Vectors]:
        keys, rows = self._earlier = self._earlier or self._read_keys()
        found: dict[int, Vectors] = {}
        if not len(keys):
            return found
        asked = np.frombuffer(b"".join(digests), "<i8")[::2]
        places = keys.searchsorted(asked, "right") - 1
        with self.path.open("rb") as file:
            for position in np.flatnonzero(keys[places] == asked).tolist():
                file.seek(_HEADER_SIZE + int(rows[places[position]]) * self._row_size)
                row = file.read(self._row_size)
                if row[:_DIGEST_SIZE] == digests[position] and _with_crc(row[:-4]) == row:
                    found[position] = np.frombuffer(row[_DIGEST_SIZE:-4], "<f4")
        return found

    def _read_keys(self) -> tuple[Array, Array]:
        """The first half of each row's digest, sorted, and the row that it belongs to."""
        blocks = []
        if self.path.is_file() and not self.path.is_symlink():  # writing through a link would change another file
            with self.path.open("r+b") as file:
                self._dimensions = int.from_bytes(file.read(_HEADER_SIZE), "little")
                count = (self.path.stat().st_size - _HEADER_SIZE) // self._row_size if self._dimensions else 0
                for start in range(0, count, _ROWS_PER_READ):
                    size = min(_ROWS_PER_READ, count - start)
                    data = file.read(size * self._row_size)
                    blocks.append(np.ndarray(size, "<i8", data, strides=self._row_size).copy())
                file.truncate()  # a last row that is only partly there
        if not blocks:
            self._discard()
            return _NO_ROWS
        keys = np.concatenate(blocks)
        rows = np.argsort(keys, kind="stable")
        return keys[rows], rows

    def _discard(self) -> None:
        with reporting(self.path.parent, "write"):
            self.path.unlink(missing_ok=True)
        self._earlier, self._dimensions = _NO_ROWS, 0

    def _append(self, digests: list[bytes], vectors: Vectors) -> None:
        header = b"" if self._dimensions else vectors.shape[1].to_bytes(_HEADER_SIZE, "little")
        self._dimensions = vectors.shape[1]
        rows = zip(digests, vectors.astype("<f4"), strict=True)
        with reporting(self.path.parent, "write"):
            append(self.path, header + b"".join(_with_crc(digest + vector.tobytes()) for digest, vector in rows))


def _with_crc(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4, "little")
