"""Files passages under the nearest of some centroids, so that a search can leave out the cells that are far from it.

An atlas is a set of centroids, kept in a document that never changes. A new one is trained each time that the index has
grown severalfold. Passages stay in the cells of the atlas that they were written with, so nothing is ever rewritten.
"""

import base64
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

import faiss
import numpy as np

from numseek.engine.backends.opensearch import reading
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import unpacked
from numseek.engine.backends.opensearch.schema import NO_KEY
from numseek.engine.backends.protocol import Array, Vectors

NO_CELL = -1  # of a passage that every search scores
FIRST_ATLAS, _GROWTH = 1_000, 4  # passages
_MOST_CELLS, _SAMPLES_PER_CELL, _ITERATIONS = 2_048, 24, 8
_DIRECTIONS = 128
_STRAY = 1.3  # radii. A passage this far out is unlike those that the atlas was trained on
_PRIOR = 4  # passages at the usual distance, which steady the radius of a small cell
_ATLASES: Json = {"bool": {"filter": [{"term": {"key": NO_KEY}}, {"exists": {"field": "cells"}}]}}


@dataclass(frozen=True)
class Atlas:
    """Its cells are numbered from `first`, and it was trained when the index had so many `passages`.

    `radii` has each cell's typical distance from its centroid, and `directions` a sample of unit residuals.
    """

    first: int
    passages: int
    centroids: Vectors
    radii: Vectors
    directions: Vectors

    @property
    def end(self) -> int:
        """The number of the next atlas's first cell."""
        return self.first + len(self.radii)

    def cells_of(self, vectors: Vectors) -> Array:
        """Each vector's cell."""
        squares, homes = (column[:, 0] for column in faiss.knn(vectors, self.centroids, 1))
        return np.where(squares <= (_STRAY * self.radii.take(homes)) ** 2, self.first + homes, NO_CELL)

    def ceilings(self, vector: Vectors, headroom: float) -> Array:
        """For each cell, the cosine that lies so many standard deviations above that of its centroid."""
        # Unlike `@`, this wakes no pool of threads.
        centres, along = (np.einsum("ij,j->i", rows, vector) for rows in (self.centroids, self.directions))
        ceilings: Array = centres + headroom * along.std() * self.radii
        return ceilings


def due_at(latest: Atlas | None) -> int:
    """How many passages call for the next atlas."""
    return _GROWTH * latest.passages if latest else FIRST_ATLAS


def read_atlases(client: Client, most: int = 100) -> list[Atlas]:
    """The latest, oldest first."""
    body = {"query": _ATLASES, "size": most, "sort": [{"cells": "desc"}], **reading.WITH_SOURCE}
    return [_parsed(hit["_source"]["record"]) for hit in reversed(client.search(body)["hits"]["hits"])]


def add_atlas(client: Client, first: int, passages: int, unwritten: Vectors) -> Atlas:
    """Train one on the index and some passages that are about to join it. If another writer was first, take its."""
    count = min(2 * math.isqrt(passages), _MOST_CELLS)
    sample = np.concatenate(list(_sample(client, unwritten, passages, count * _SAMPLES_PER_CELL)))
    arrays = [base64.b64encode(own.astype("<f2").tobytes()).decode() for own in _trained(sample, count)]
    record, path = json.dumps([first, passages, *arrays]), f"/{{index}}/_doc/atlas-{first}"
    source, params = {"key": NO_KEY, "cells": first, "record": record}, {"op_type": "create", "refresh": "true"}
    if client.request("PUT", path, source, params=params, accept=[409])[0] == 409:
        record = client.request("GET", path)[1]["_source"]["record"]
    return _parsed(record)


def _sample(client: Client, unwritten: Vectors, passages: int, wanted: int) -> Iterator[Vectors]:
    """Keys are hashes, so the documents with the lowest are a fair sample."""
    yield (own := unwritten[:: math.ceil(passages / wanted)])
    wanted -= len(own)
    for hits in reading.scan(client, ["vectors"]):
        stored = np.frombuffer(b"".join(unpacked(hit, "vectors") for hit in hits), "<f4")
        yield (own := stored.reshape(-1, unwritten.shape[1]))
        if (wanted := wanted - len(own)) <= 0:
            return


def _trained(sample: Vectors, count: int) -> tuple[Vectors, Vectors, Vectors]:
    clustering = faiss.Kmeans(sample.shape[1], count := min(count, len(sample)), niter=_ITERATIONS)
    clustering.cp.min_points_per_centroid = 1
    clustering.train(sample)
    squares, homes = (column[:, 0] for column in faiss.knn(sample, clustering.centroids, 1))
    # A centroid lies nearer to its own sample than to later passages, by one degree of freedom.
    freedom = np.bincount(homes, minlength=count) + _PRIOR - 1
    radii = np.sqrt((np.bincount(homes, squares, count) + _PRIOR * squares.mean()).clip(0) / freedom)
    chosen = np.random.default_rng(0).permutation(len(sample))[:_DIRECTIONS]
    residuals = sample[chosen] - clustering.centroids[homes[chosen]]
    return clustering.centroids, radii, residuals / np.linalg.norm(residuals, axis=1, keepdims=True).clip(1e-6)


def _parsed(record: str) -> Atlas:
    first, passages, *arrays = json.loads(record)
    centroids, radii, directions = (np.frombuffer(base64.b64decode(own), "<f2").astype(np.float32) for own in arrays)
    shape = -1, len(centroids) // len(radii)
    return Atlas(first, passages, centroids.reshape(shape), radii, directions.reshape(shape))
