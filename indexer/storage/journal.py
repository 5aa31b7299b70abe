"""Keeps a long run's embeddings until its commit, so that an interrupted run resumes without redoing them."""

import hashlib
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.storage.arrays import Array
from numseek.indexer.storage.vectors import Vectors
from numseek.indexer.terms import key_of

_WORTH_KEEPING = 64  # passages; fewer take well under a second to embed again
_HEADER_SIZE = 4
_ROWS_PER_READ = 4096


class Journal:
    """A scratch file: the number of dimensions, then rows of (digest of a passage, vector, CRC of both).

    It is never synced. A row that a crash tore fails its CRC and is embedded again.
    """

    def __init__(self, directory: Path, encoder_name: str) -> None:
        self.path = directory / f"numseek-{key_of(encoder_name):016x}.resume"
        self.used = False
        self._dimensions = 0
        self._earlier: tuple[Array, Array] | None = None

    def encode(self, texts: Sequence[str], encoder: CheckedEncoder) -> Vectors:
        """The texts' vectors: from an earlier run where it got that far, and otherwise from the encoder."""
        digests = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
        vectors = self._recall(digests)
        if missing := [position for position in range(len(texts)) if position not in vectors]:
            fresh = encoder.encode([texts[position] for position in missing])
            if self.used or len(missing) >= _WORTH_KEEPING:
                self._append([digests[position] for position in missing], fresh)
            if vectors and fresh.shape[1] != self._dimensions:  # another encoder of the same name
                return encoder.encode(texts)
            vectors.update(zip(missing, fresh, strict=True))
        return np.stack([vectors[position] for position in range(len(texts))])

    @property
    def _row_size(self) -> int:
        return 16 + 4 * self._dimensions + 4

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
                if row[:16] == digests[position] and _with_crc(row[:-4]) == row:
                    found[position] = np.frombuffer(row[16:-4], "<f4")
        self.used |= bool(found)
        return found

    def _read_keys(self) -> tuple[Array, Array]:
        """The first half of each row's digest, sorted, and the row that it belongs to."""
        blocks = [np.empty(0, np.int64)]
        if self.path.exists():
            with self.path.open("r+b") as file:
                self._dimensions = int.from_bytes(file.read(_HEADER_SIZE), "little")
                count = max(self.path.stat().st_size - _HEADER_SIZE, 0) // self._row_size
                file.truncate(_HEADER_SIZE + count * self._row_size if count else 0)
                for start in range(0, count, _ROWS_PER_READ):
                    size = min(_ROWS_PER_READ, count - start)
                    data = file.read(size * self._row_size)
                    blocks.append(np.ndarray(size, "<i8", data, strides=self._row_size).copy())
                self._dimensions *= bool(count)
        keys = np.concatenate(blocks)
        rows = np.argsort(keys, kind="stable")
        return keys[rows], rows

    def _append(self, digests: list[bytes], vectors: Vectors) -> None:
        self.used = True
        with self.path.open("ab") as file:
            if not self._dimensions:
                self._dimensions = vectors.shape[1]
                file.write(self._dimensions.to_bytes(_HEADER_SIZE, "little"))
            if vectors.shape[1] == self._dimensions:
                rows = zip(digests, vectors.astype("<f4"), strict=True)
                file.write(b"".join(_with_crc(digest + vector.tobytes()) for digest, vector in rows))


def _with_crc(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4, "little")
