"""Compressed copies of a large segment's passage vectors, which find candidates for exact scoring.

Passages are clustered into lists. What a vector adds to its list's centroid is product-quantised, with four bits for
each few dimensions, in the blocks that FAISS's fast scan reads. The file holds plain arrays, so FAISS never parses it.
"""

import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from numseek.indexer.cores import usable_cores
from numseek.indexer.storage.arrays import Array, offsets_of, pack, unpack
from numseek.indexer.storage.files import Chunk, damaged
from numseek.indexer.storage.vectors import FlatVectors, OneThread, Vectors

MIN_PASSAGES = 30_000

# `radii` has each list's typical distance from its centroid, and `directions` a sample of unit residuals.
_SCHEMA: dict[str, np.dtype[Any]] = {
    name: np.dtype(dtype)
    for dtype, names in {
        "<f4": "centroids radii directions codebook",
        "<i8": "list_offsets",
        "<i4": "list_passages",
        "<u2": "passage_lists",
        "u1": "blocks",
    }.items()
    for name in names.split()
}
_BLOCK = 32  # passages whose codes are interleaved
_BITS = 4
_DIRECTIONS = 256
_SAMPLES_PER_LIST = 24
_CODEBOOK_SAMPLES = 4096
_ITERATIONS = 8


def build(vectors: FlatVectors) -> Iterator[Chunk]:
    """The file's bytes. Beside a sample, only the codes are held in memory, at a thirtieth of the vectors' size."""
    faiss.omp_set_num_threads(min(faiss.omp_get_max_threads(), usable_cores()))  # OpenMP knows nothing of CPU quotas
    centroids, quantiser, directions = _train(vectors)
    lists = np.empty(vectors.rows, np.uint16)
    codes = np.empty((vectors.rows, quantiser.code_size), np.uint8)
    squares = np.zeros(len(centroids))
    start = 0
    for block in vectors.blocks():
        homes, residuals = _residuals(block, centroids)
        lists[start : start + len(block)] = homes
        codes[start : start + len(block)] = quantiser.compute_codes(_padded(residuals, quantiser.d))
        squares += np.bincount(homes, np.einsum("ij,ij->i", residuals, residuals), len(centroids))
        start += len(block)
    sizes = np.bincount(lists, minlength=len(centroids))
    passages, offsets = np.argsort(lists, kind="stable"), offsets_of(sizes)
    arrays = {
        "centroids": centroids.ravel(),
        "radii": np.sqrt(squares / np.maximum(sizes, 1)),
        "directions": directions.ravel(),
        "codebook": faiss.vector_to_array(quantiser.centroids),
        "list_offsets": offsets,
        "list_passages": passages,
        "passage_lists": lists,
        "blocks": _interleaved(codes, passages, offsets),
    }
    return pack(arrays.items(), _SCHEMA)


def _train(vectors: FlatVectors) -> tuple[Vectors, Any, Vectors]:
    count = math.isqrt(vectors.rows)
    wanted = max(count * _SAMPLES_PER_LIST, _CODEBOOK_SAMPLES)
    random = np.random.default_rng(0)
    sample = np.concatenate([block[random.random(len(block)) * vectors.rows < wanted] for block in vectors.blocks()])
    random.shuffle(sample)
    clustering = faiss.Kmeans(vectors.dimensions, count, niter=_ITERATIONS, min_points_per_centroid=1)
    clustering.train(sample)
    _, residuals = _residuals(sample[:_CODEBOOK_SAMPLES], clustering.centroids)

    quantiser = faiss.ProductQuantizer(*_shape(vectors.dimensions), _BITS)
    quantiser.cp.niter, quantiser.cp.min_points_per_centroid = _ITERATIONS, 1
    quantiser.train(_padded(residuals, quantiser.d))
    directions = residuals[:_DIRECTIONS]
    return clustering.centroids, quantiser, directions / np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-6)


def _shape(dimensions: int) -> tuple[int, int]:
    """The padded length of a vector, and the even number of its parts. Short vectors get more bits a dimension."""
    width = min(math.ceil(dimensions / 96), 4)
    parts = 2 * math.ceil(dimensions / (2 * width))
    return parts * width, parts


def _padded(vectors: Vectors, length: int) -> Vectors:
    return vectors if vectors.shape[1] == length else np.pad(vectors, ((0, 0), (0, length - vectors.shape[1])))


def _residuals(vectors: Vectors, centroids: Vectors) -> tuple[Array, Vectors]:
    homes = faiss.knn(vectors, centroids, 1)[1][:, 0]
    return homes, vectors - centroids[homes]


def _block_offsets(list_offsets: Array) -> Array:
    return offsets_of(-(-np.diff(list_offsets) // _BLOCK))


def _interleaved(codes: Array, passages: Array, offsets: Array) -> Array:
    """Each list's codes in whole blocks. In a block, each part has 16 bytes, and each byte serves two passages."""
    edges = _block_offsets(offsets)
    blocks = np.empty((edges[-1], codes.shape[1], 2, _BLOCK // 2), np.uint8)
    order = np.arange(_BLOCK // 2).reshape(2, -1).T.ravel()
    for number in np.flatnonzero(np.diff(offsets)).tolist():
        own = codes[passages[offsets[number] : offsets[number + 1]]]
        columns = np.pad(own, ((0, -len(own) % _BLOCK), (0, 0))).reshape(-1, _BLOCK, own.shape[1]).transpose(0, 2, 1)
        low, high = columns[..., order], columns[..., order + _BLOCK // 2]
        target = blocks[edges[number] : edges[number + 1]]
        target[:, :, 0], target[:, :, 1] = (low & 15) | (high << 4), (low >> 4) | (high & 240)
    return blocks.ravel()


class CompressedVectors:
    """One stored file of codes. A list is copied into FAISS when it is first scanned, so opening is quick."""

    def __init__(self, path: Path, vectors: FlatVectors) -> None:
        self._length, self._parts = _shape(vectors.dimensions)
        try:
            arrays = unpack(path, _SCHEMA)
            self._radii, self._offsets = arrays["radii"], arrays["list_offsets"]
            self._centroids = arrays["centroids"].reshape(len(self._radii), vectors.dimensions)
            self._directions = arrays["directions"].reshape(-1, vectors.dimensions)
            self._codebook = arrays["codebook"].reshape(self._length << _BITS)
            self._passages = arrays["list_passages"].reshape(vectors.rows)
            self.passage_lists = arrays["passage_lists"].reshape(vectors.rows)
            self.list_sizes = np.diff(self._offsets).reshape(len(self._radii))
            self._block_offsets = _block_offsets(self._offsets)
            self._blocks = arrays["blocks"].reshape(self._block_offsets[-1], self._parts * _BLOCK // 2)
        except (ValueError, KeyError, TypeError) as error:
            raise damaged(path, "cannot be read") from error
        if self._offsets[0] or self._offsets[-1] != vectors.rows or (self.list_sizes < 0).any():
            raise damaged(path, "has lists that do not add up")
        self._path = path
        self._loaded = self.list_sizes == 0
        self._loading = threading.Lock()
        self._index, self._lists = self._empty_index()

    def expected(self, query: Vectors) -> tuple[Vectors, Vectors]:
        """For each list, the query's product with its centroid, and how far those with its passages stray from that."""
        along = _products(self._directions, query)
        along -= np.add.reduce(along) / len(along)
        return _products(self._centroids, query), self._radii * np.sqrt(along @ along / np.float32(len(along)))

    def scan(
        self, query: Vectors, lists: Array, centres: Vectors, bitmap: Array | None, size: int
    ) -> tuple[Array, Array]:
        """Up to `size` passages of some lists, and estimates of their products with the query, best first.

        `centres` is from `expected`. `bitmap` has a bit for each passage, lowest first, or is None to allow all.
        """
        lists = np.ascontiguousarray(lists, np.int64)
        if not self._loaded.take(lists).all():
            self._load(lists)
        parameters, pointer = faiss.SearchParametersIVF(), faiss.swig_ptr
        parameters.nprobe = len(lists)
        if bitmap is not None:
            parameters.sel = selector = faiss.IDSelectorBitmap(len(bitmap), pointer(bitmap))  # noqa: F841  kept alive
        padded, biases = _padded(query[None], self._length), centres.take(lists)
        estimates, passages = np.empty(size, np.float32), np.empty(size, np.int64)
        inputs = pointer(padded), size, pointer(lists), pointer(biases)
        with OneThread():
            self._index.search_preassigned_c(1, *inputs, pointer(estimates), pointer(passages), False, parameters)
        found = np.count_nonzero(passages >= 0)
        return passages[:found], estimates[:found]

    def _empty_index(self) -> tuple[Any, Any]:
        count = len(self._radii)
        unused_quantiser = faiss.IndexFlatIP(self._length)  # `scan` is told which lists to read
        index = faiss.IndexIVFPQFastScan(
            unused_quantiser, self._length, count, self._parts, _BITS, faiss.METRIC_INNER_PRODUCT, _BLOCK
        )
        faiss.copy_array_to_vector(self._codebook, index.pq.centroids)
        index.by_residual = index.is_trained = True
        index.ntotal = len(self._passages)
        return index, index.invlists

    def _load(self, lists: Array) -> None:
        with self._loading:
            for number in lists[~self._loaded.take(lists)].tolist():
                passages = self._passages[self._offsets[number] : self._offsets[number + 1]].astype(np.int64)
                if passages.min() < 0 or passages.max() >= len(self._passages):
                    raise damaged(self._path, "names a passage that is not there")
                blocks = self._blocks[self._block_offsets[number] : self._block_offsets[number + 1]]
                self._lists.add_entries(number, len(passages), faiss.swig_ptr(passages), faiss.swig_ptr(blocks))
                self._loaded[number] = True


def _products(rows: Vectors, query: Vectors) -> Vectors:
    """`rows @ query` on one thread. BLAS would wake its pool, which costs more than it saves."""
    products, pointer = np.empty(len(rows), np.float32), faiss.swig_ptr
    faiss.fvec_inner_products_ny(pointer(products), pointer(query), pointer(rows), len(query), len(rows))
    return products
