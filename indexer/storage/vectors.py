"""Exact vectors in a flat FAISS index, written as a stream and read through a memory map."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from numseek.indexer.storage.arrays import Array
from numseek.indexer.storage.files import Chunk, damaged, map_file

Vectors = NDArray[np.float32]

_HEADER_SIZE = 45
_ROWS_PER_READ = 4096


def flat_file(blocks: Iterable[Vectors], rows: int, dimensions: int, *, inner_product: bool) -> Iterator[Chunk]:
    """The bytes that `faiss.write_index` gives, without holding every vector in memory as it would."""
    yield _header(rows, dimensions, inner_product)
    for block in blocks:
        yield np.ascontiguousarray(block, "<f4").reshape(-1).view(np.uint8).data


def _header(rows: int, dimensions: int, inner_product: bool) -> bytes:
    tag, metric = (b"IxFI", 0) if inner_product else (b"IxF2", 1)
    return struct.pack("<4siqqq?iQ", tag, dimensions, rows, 1 << 20, 1 << 20, True, metric, rows * dimensions)


class OneThread:
    """Keeps this thread's FAISS calls to itself. On busy cores, waiting for OpenMP's team takes milliseconds."""

    def __enter__(self) -> None:
        self._threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        faiss.omp_set_num_threads(self._threads)


class FlatVectors:
    """One stored flat index."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # FAISS is given the mapped bytes, since it cannot open every path that Python can.
        self._mapped = np.frombuffer(map_file(path), np.uint8)
        header = self._mapped[:_HEADER_SIZE].tobytes().ljust(_HEADER_SIZE)
        tag, self.dimensions, self.rows = struct.unpack_from("<4siq", header)
        # FAISS reads many kinds of index, and some name other files. Give it only the kind that numseek writes.
        if header != _header(self.rows, self.dimensions, tag == b"IxFI"):
            raise damaged(path, "is not a flat FAISS index")
        if len(self._mapped) != _HEADER_SIZE + 4 * self.rows * self.dimensions:
            raise damaged(path, "does not hold as many vectors as it says")
        try:
            self._index = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(self._mapped), len(self._mapped)))
        except RuntimeError as error:
            raise damaged(path, "cannot be read by FAISS") from error
        self._data = self._index.get_xb()
        self._bytes = self._mapped[_HEADER_SIZE:].reshape(self.rows, 4 * self.dimensions)  # unaligned, as floats

    def take(self, rows: Array) -> Vectors:
        """Copies of some vectors."""
        return self._bytes.take(rows, axis=0).view("<f4")

    def dot(self, query: Vectors, rows: Array) -> Vectors:
        """The inner products of some vectors with a query."""
        rows = np.ascontiguousarray(rows, np.int64)
        scores = np.empty(len(rows), np.float32)
        pointer = faiss.swig_ptr
        with OneThread():
            faiss.fvec_inner_products_by_idx(
                pointer(scores), pointer(query), self._data, pointer(rows), self.dimensions, 1, len(rows)
            )
        return scores

    def blocks(self) -> Iterator[Vectors]:
        """All the vectors in order. Plain reads leave nothing resident, as a pass over the map would."""
        with self._path.open("rb") as file:
            file.seek(_HEADER_SIZE)
            while data := file.read(_ROWS_PER_READ * self.dimensions * 4):
                yield np.frombuffer(data, "<f4").reshape(-1, self.dimensions)
