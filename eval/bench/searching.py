"""Filtered search beside LanceDB, its recall, and `search_many` beside a loop."""

import time
from collections.abc import Sequence
from statistics import geometric_mean, mean, median

import numpy as np

from numseek.engine.backends.embedded.strategy import forced
from numseek.engine.backends.protocol import Vectors
from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.wording import wordings
from numseek.engine.results import Results
from numseek.eval.bench import workloads
from numseek.eval.bench.lance import LancePeer
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup
from numseek.eval.bench.workloads import RUNS, Question, RememberingEncoder, Workload
from numseek.indexer.encoders.loading import load_encoder

K = 100
RECALL = 0.98
_ROUNDS = 3
_TURN = 25


def search(setup: Setup) -> Report:
    """Filtered search beside LanceDB, with stand-in vectors."""
    report = _beside_lancedb(setup, workloads.generated(setup, setup.size))
    ratios = [row["ratio"] for row in report.rows if row["condition"] == "independent"]
    speed = [
        Target("times as fast as LanceDB, geometric mean", geometric_mean(ratios), "at least", 5),
        Target("times as fast as LanceDB, at worst", min(row["ratio"] for row in report.rows), "at least", 1),
    ]
    return Report(report.about, report.rows, speed + report.targets)


def recall(setup: Setup) -> Report:
    """The same comparison with real embeddings."""
    return _beside_lancedb(setup, workloads.embedded(setup))


def batch(setup: Setup) -> Report:
    """search_many beside a loop over search."""
    rows = []
    for size in dict.fromkeys([min(1_000, setup.size), setup.size]):
        workload = workloads.generated(setup, size)
        queries = [question.text for run in RUNS[:5] for question in workload.questions(*run)]
        setup.tell(f"Searching {size:,} documents in batches")
        with Index(workload.index) as index:
            index.search_many(queries)
            looped, batched = [], []
            for _ in range(_ROUNDS):
                start = time.perf_counter()
                for query in queries:
                    index.search(query)
                looped.append(time.perf_counter() - start)
                start = time.perf_counter()
                index.search_many(queries)
                batched.append(time.perf_counter() - start)
        loop, many = len(queries) / median(looped), len(queries) / median(batched)
        rows.append({"documents": size, "loop, per s": loop, "search_many, per s": many, "ratio": many / loop})
    targets = [Target(f"times the throughput at {row['documents']:,}", row["ratio"], "at least", 3) for row in rows]
    return Report(f"{len(queries):,} queries, 10 hits each, encoding included.", rows, targets)


def timed(index: Index, questions: Sequence[Question], *, strict: bool = True) -> tuple[list[float], list[Results]]:
    """Each search's wall time and results."""
    seconds, results = [], []
    for question in questions:
        start = time.perf_counter()
        results.append(index.search(question.text, K, strict=strict))
        seconds.append(time.perf_counter() - start)
    return seconds, results


def warm_up(index: Index, workload: Workload) -> None:
    """Bring an index to the state that a running service would have it in, with other queries than are timed."""
    with forced("exact"):  # reads every vector
        index.search(workload.topics[-1])
    for run in RUNS:
        timed(index, workload.questions(*run, warm_up=True)[::4], strict=False)


def _beside_lancedb(setup: Setup, workload: Workload) -> Report:
    setup.tell("Building LanceDB's tables")
    peer, encoder = LancePeer(workload, K), RememberingEncoder()
    runs = [workload.questions(*run) for run in RUNS]
    everything = [question for questions in runs for question in questions]
    rows: list[Row] = []
    with Index(workload.index, encoder=encoder) as index, Index(workload.index) as encoding:
        vectors = _query_vectors([index.parse(question.text) for question in everything], encoder)
        truth = peer.nearest(everything, vectors)
        warm_up(index, workload)
        warm_up(encoding, workload)
        for number, ((column, share), questions) in enumerate(zip(RUNS, runs, strict=True)):
            setup.tell(f"Searching with {column} conditions that pass {share:.1%}")
            own = slice(number * len(questions), (number + 1) * len(questions))
            cases = list(zip(questions, vectors[own], truth[own], strict=True))
            tuning = peer.fastest(cases, RECALL)
            ours: list[tuple[float, Results]] = []
            theirs: list[tuple[float, float]] = []
            # The two take turns, so that a machine whose speed drifts treats them alike.
            for at in range(0, len(cases), _TURN):
                ours += zip(*timed(index, questions[at : at + _TURN]), strict=True)
                theirs += peer.timed(tuning, cases[at : at + _TURN])
            seconds, results = map(list, zip(*ours, strict=True))
            their_seconds, their_recalls = map(list, zip(*theirs, strict=True))
            lenient, _ = timed(index, questions, strict=False)
            with_encoding, _ = timed(encoding, questions)
            with forced("exact"):
                _, exhaustive = timed(index, questions)
            rows.append(
                {
                    "condition": column,
                    "passing %": 100 * mean(found.total for found in results) / len(index),
                    "ms": milliseconds(seconds),
                    "p95": milliseconds(seconds, 95),
                    "with encoding": milliseconds(with_encoding),
                    "not strict": milliseconds(lenient),
                    "recall": mean(map(_recall, results, exhaustive)),
                    "LanceDB ms": milliseconds(their_seconds),
                    "LanceDB p95": milliseconds(their_seconds, 95),
                    "LanceDB recall": mean(their_recalls),
                    "ratio": median(their_seconds) / median(seconds),
                    "LanceDB tuning": str(tuning),
                }
            )
    about = f"{workload.description}; {workload.queries} queries a row, {K} hits each; medians in milliseconds."
    return Report(
        about, rows, [Target(f"recall@{K}, at worst", min(row["recall"] for row in rows), "at least", RECALL)]
    )


def _query_vectors(plans: list[Plan], encoder: RememberingEncoder) -> Vectors:
    """The vectors that numseek searches with, which the encoder then has ready."""
    vectors = [wording.text.vector for wording in wordings(plans, lambda: load_encoder(encoder), whole_query=False)]
    pairs = zip(plans, vectors, strict=True)
    return np.array([encoder.encode([plan.topic])[0] if vector is None else vector for plan, vector in pairs])


def _recall(found: Results, exhaustive: Results) -> float:
    wanted = {hit.id for hit in exhaustive}
    return len(wanted.intersection(hit.id for hit in found)) / len(wanted) if wanted else 1.0
