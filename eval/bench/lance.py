"""LanceDB as the peer in filtered search: a ready numeric column with a scalar index, prefiltered, and tuned."""

import bisect
import json
import math
import shutil
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from numseek.engine.backends.protocol import Array, Vectors
from numseek.eval.bench.workloads import Question, Workload
from numseek.eval.cache import digest
from numseek.indexer.errors import require

# LanceDB advises IVF indexes without HNSW for filtered search. Each is built, and the quicker one counts.
_INDEXES = {"IVF_RQ": "IvfRq", "IVF_SQ": "IvfSq"}
_REFINE_FACTORS = (None, 2)
_EFFORTS = (0.1, 0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_PROBE_STEP = 1.3
_EXHAUSTIVE_UP_TO = 20_000  # passing rows; beyond this, searching without the vector index cannot win
_SCREENING_QUERIES = 10
_TIE = 1e-6


class Tuning(NamedTuple):
    """How to search. With no kind of index, every row that passes is scored."""

    kind: str | None
    refine_factor: int | None = None
    nprobes: int | None = None
    search_effort: float | None = None

    def __str__(self) -> str:
        knobs = [f"{name}={value}" for name, value in self._asdict().items() if value and name != "kind"]
        return " ".join([self.kind or "no vector index", *knobs])


# A question, its vector, and the rows that are truly nearest.
Case = tuple[Question, Vectors, set[int]]


class LancePeer:
    """A table for each kind of vector index, beside numseek's index of the same documents and vectors."""

    def __init__(self, workload: Workload, k: int) -> None:
        self._lancedb = require("lancedb", "bench")
        self._workload, self._k = workload, k
        self._folder = workload.index.with_suffix(".lancedb")
        self._size = len(workload.columns["independent"].values)
        self._partitions = max(math.isqrt(self._size) // 2, 1)
        if not (self._folder / "complete").exists():
            self._build()
        database = self._lancedb.connect(self._folder)
        self._tables = {name: database.open_table(name) for name in _INDEXES}

    def nearest(self, questions: Sequence[Question], vectors: Vectors) -> list[set[int]]:
        """For each question, the true k nearest rows that pass, and any that tie with the last."""
        path = self._remembered("nearest", questions, vectors)
        if not path.exists():
            path.write_text(json.dumps(self._exhaustive(questions, vectors)))
        return [set(rows) for rows in json.loads(path.read_text())]

    def fastest(self, cases: Sequence[Case], recall: float) -> Tuning:
        """The quickest tuning that reaches a recall on these very cases. Its caches are left warm for them."""
        questions, vectors = [case[0] for case in cases], np.array([case[1] for case in cases])

        def reaches(tuning: Tuning) -> bool:
            misses = accumulate(1 - self._ask(tuning, *case)[1] for case in cases)
            return all(missed <= (1 - recall) * len(cases) for missed in misses)

        def screened(tuning: Tuning) -> float:
            self.timed(tuning, cases[:_SCREENING_QUERIES])  # fills its caches
            return median(seconds for seconds, _ in self.timed(tuning, cases[:_SCREENING_QUERIES]))

        path = self._remembered(f"tunings {recall}", questions, vectors)
        if not path.exists():
            found = [ladder[bisect.bisect_left(ladder, True, key=reaches) :][:1] for ladder in self._ladders()]
            path.write_text(json.dumps([tuning for cheapest in found for tuning in cheapest]))
        tunings = [Tuning(*values) for values in json.loads(path.read_text())]
        values = self._workload.columns[questions[0].column].values
        if not tunings or np.count_nonzero(values < questions[0].below) <= _EXHAUSTIVE_UP_TO:
            tunings.append(Tuning(None))
        quickest = min(tunings, key=screened)
        self.timed(quickest, cases)
        return quickest

    def timed(self, tuning: Tuning, cases: Sequence[Case]) -> list[tuple[float, float]]:
        """Each search's wall time and recall."""
        return [self._ask(tuning, *case) for case in cases]

    def _ladders(self) -> Iterator[list[Tuning]]:
        """Series of tunings, each from the cheapest to the most thorough."""
        steps = range(math.ceil(math.log(self._partitions, _PROBE_STEP)) + 1)
        probes = sorted({min(round(_PROBE_STEP**step), self._partitions) for step in steps})
        for index, table in self._tables.items():
            for refine_factor in _REFINE_FACTORS:
                yield [Tuning(index, refine_factor, nprobes=count) for count in probes]
                if hasattr(table.search([0.0]), "search_effort"):  # only newer versions adapt to the query
                    yield [Tuning(index, refine_factor, search_effort=effort) for effort in _EFFORTS]

    def _ask(self, tuning: Tuning, question: Question, vector: Vectors, nearest: set[int]) -> tuple[float, float]:
        """One search's wall time and recall."""
        table = self._tables[tuning.kind or next(iter(_INDEXES))]
        start = time.perf_counter()
        query = table.search(vector).where(f"{question.column} < {question.below}", prefilter=True)
        query = query.select(["id", "text", "_distance"]).limit(self._k)
        for name, value in tuning._asdict().items():
            if value and name != "kind":
                query = getattr(query, name)(value)
        rows = (query if tuning.kind else query.bypass_vector_index()).to_arrow()
        seconds = time.perf_counter() - start
        found = len(nearest.intersection(rows["id"].to_pylist()))
        return seconds, found / min(len(nearest), self._k) if nearest else 1.0

    def _exhaustive(self, questions: Sequence[Question], vectors: Vectors) -> list[list[int]]:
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
        return [rows.tolist() for rows, _ in kept]

    def _remembered(self, what: str, questions: Sequence[Question], vectors: Vectors) -> Path:
        parts = [what, str(self._k), self._lancedb.__version__, *map(str, questions), str(vectors[:, 0].round(2))]
        return self._folder / f"{digest(parts)}.json"

    def _build(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        database, indexes = self._lancedb.connect(self._folder), require("lancedb.index", "bench")
        for name, kind in _INDEXES.items():
            table = database.create_table(name, self._batches(), schema=next(self._batches()).schema)
            for column in self._workload.columns:
                table.create_index(column, config=indexes.BTree())
            # Its default metric, L2, orders unit vectors as the cosine does.
            table.create_index("vector", config=getattr(indexes, kind)(num_partitions=self._partitions))
        (self._folder / "complete").touch()

    def _batches(self) -> Iterator[Any]:
        arrow = require("pyarrow", "bench")
        start = 0
        for texts, vectors in self._workload.blocks():
            stop = start + len(texts)
            columns = {name: column.values[start:stop] for name, column in self._workload.columns.items()}
            embedded = arrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            yield arrow.record_batch({"id": np.arange(start, stop), "text": texts, "vector": embedded, **columns})
            start = stop
