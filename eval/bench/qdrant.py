"""Qdrant Edge as the peer in filtered search: a ready numeric field with a payload index, and a tuned search."""

import bisect
import shutil
import time
from collections.abc import Sequence
from itertools import accumulate
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from numseek.engine.backends.protocol import Array, Vectors
from numseek.eval.bench.workloads import Question, Workload
from numseek.indexer.errors import require

_BEAMS = (100, 128, 160, 200, 256, 320, 400, 512, 768, 1024, 2048, 4096)
_SCREENING_QUERIES = 10
_TIE = 1e-6


class Tuning(NamedTuple):
    """`beam` is HNSW's `ef`; with none, every point that passes is scored. `vectors` says which ones are scored."""

    beam: int | None
    vectors: str

    def __str__(self) -> str:
        return f"{f'ef={self.beam}' if self.beam else 'exact'}, {self.vectors}"


# A question, its vector, and the rows that are truly nearest.
Case = tuple[Question, Vectors, set[int]]


class QdrantPeer:
    """A shard beside numseek's index, with the same documents and vectors."""

    def __init__(self, workload: Workload, k: int) -> None:
        self._edge = require("qdrant_edge", "bench")
        self._workload, self._k = workload, k
        folder = workload.index.with_suffix(".qdrant")
        if (folder / "complete").exists():
            self._shard = self._edge.EdgeShard.load(str(folder))
        else:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            self._shard = self._built(str(folder))
            (folder / "complete").touch()

    def close(self) -> None:
        """Let go of the shard's files."""
        self._shard.close()

    def nearest(self, questions: Sequence[Question], vectors: Vectors) -> list[set[int]]:
        """For each question, the true k nearest rows that pass, and any that tie with the last."""
        kept: list[tuple[Array, Array]] = [(np.empty(0, np.int64), np.empty(0, np.float32))] * len(questions)
        start = 0
        for _, block in self._workload.blocks():
            for at, (question, cosines) in enumerate(zip(questions, vectors @ block.T, strict=True)):
                values = self._workload.columns[question.column].values[start : start + len(block)]
                passing = np.flatnonzero(values < question.below)
                rows, scores = np.append(kept[at][0], passing + start), np.append(kept[at][1], cosines[passing])
                least = np.partition(scores, -self._k)[-self._k] - _TIE if len(scores) > self._k else -np.inf
                kept[at] = rows[scores >= least], scores[scores >= least]
            start += len(block)
        return [set(rows.tolist()) for rows, _ in kept]

    def fastest(self, cases: Sequence[Case], recall: float) -> Tuning:
        """The quickest tuning that reaches a recall on these very cases. Its caches are left warm for them."""

        def reaches(tuning: Tuning) -> bool:
            misses = accumulate(1 - self._ask(tuning, *case)[1] for case in cases)
            return all(missed <= (1 - recall) * len(cases) for missed in misses)

        def screened(tuning: Tuning) -> float:
            self.timed(tuning, cases[:_SCREENING_QUERIES])  # fills its caches
            return median(seconds for seconds, _ in self.timed(tuning, cases[:_SCREENING_QUERIES]))

        tunings = [Tuning(None, "float")]
        for vectors in "8 bits", "8 bits rescored", "float":
            ladder = [Tuning(beam, vectors) for beam in _BEAMS]
            tunings += ladder[bisect.bisect_left(ladder, True, key=reaches) :][:1]
        quickest = min(tunings, key=screened)
        self.timed(quickest, cases)
        return quickest

    def timed(self, tuning: Tuning, cases: Sequence[Case]) -> list[tuple[float, float]]:
        """Each search's wall time, with every hit's id and text read, and its recall."""
        return [self._ask(tuning, *case) for case in cases]

    def _ask(self, tuning: Tuning, question: Question, vector: Vectors, nearest: set[int]) -> tuple[float, float]:
        edge, rescored = self._edge, tuning.vectors == "8 bits rescored"
        scoring = edge.QuantizationSearchParams(tuning.vectors == "float", rescored, 1.3 if rescored else None)
        params = edge.SearchParams(hnsw_ef=tuning.beam, exact=not tuning.beam, quantization=scoring)
        start = time.perf_counter()
        below = edge.Filter(must=[edge.FieldCondition(question.column, range=edge.RangeFloat(lt=question.below))])
        request = edge.SearchRequest(
            edge.Query.Nearest(vector.tolist()), self._k, filter=below, params=params, with_payload=True
        )
        hits = [(point.id, point.payload["text"]) for point in self._shard.search(request)]
        seconds = time.perf_counter() - start
        found = len(nearest.intersection(id_ for id_, _ in hits))
        return seconds, found / min(len(nearest), self._k) if nearest else 1.0

    def _built(self, folder: str) -> Any:
        edge, columns = self._edge, self._workload.columns
        dimensions = next(self._workload.blocks())[1].shape[1]
        config = edge.EdgeConfig(
            vectors=edge.EdgeVectorParams(dimensions, edge.Distance.Dot),
            on_disk_payload=False,
            quantization_config=edge.ScalarQuantizationConfig(edge.ScalarType.Int8, always_ram=True),
            optimizers=edge.EdgeOptimizersConfig(default_segment_number=1, max_segment_size=1 << 24),
        )
        shard, start = edge.EdgeShard.create(folder, config), 0
        for name in columns:  # before the graph is built, which then has links for filtered search
            shard.update(edge.UpdateOperation.create_field_index(name, edge.PayloadSchemaType.Float))
        for texts, vectors in self._workload.blocks():
            points = [
                edge.Point(at, vector, {"text": text} | {name: own.values.item(at) for name, own in columns.items()})
                for at, (text, vector) in enumerate(zip(texts, vectors.tolist(), strict=True), start)
            ]
            shard.update(edge.UpdateOperation.upsert_points(points))
            start += len(texts)
        shard.optimize()
        shard.flush()
        return shard
