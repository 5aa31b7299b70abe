"""Filtered search beside LanceDB, and its recall."""

import time
from collections.abc import Sequence
from statistics import geometric_mean, mean, median

import numpy as np

from numseek.engine.backends.embedded.strategy import forced
from numseek.engine.backends.protocol import Vectors
from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.wording import Wording
from numseek.engine.search.results import Results
from numseek.eval.bench import workloads
from numseek.eval.bench.lance import Case, LancePeer
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup
from numseek.eval.bench.workloads import RUNS, Question, RememberingEncoder, Workload
from numseek.indexer.encoders.loading import load_encoder

K = 100
RECALL = 0.98
_TIGHT = 0.01  # the share that passes
_TURN = 25


def search(setup: Setup) -> Report:
    """Filtered search beside LanceDB, with stand-in vectors."""
    aim = 5 if setup.size >= 1_000_000 else 3
    return _beside_lancedb(setup, workloads.generated(setup, setup.size), aim)


def recall(setup: Setup) -> Report:
    """The same comparison with real embeddings."""
    return _beside_lancedb(setup, workloads.embedded(setup), 2)


def timed(index: Index, questions: Sequence[Question], *, strict: bool = True) -> tuple[list[float], list[Results]]:
    """Each search's wall time, with every hit's id and text read, and its results."""
    seconds, results = [], []
    for question in questions:
        start = time.perf_counter()
        results.append(index.search(question.text, K, strict=strict))
        _ = [(hit.id, hit.text) for hit in results[-1]]
        seconds.append(time.perf_counter() - start)
    return seconds, results


def warm_up(index: Index, workload: Workload) -> None:
    """Bring an index to the state that a running service would have it in, with other queries than are timed."""
    with forced("exact"):  # reads every vector
        index.search(workload.topics[-1])
    for run in RUNS:
        timed(index, workload.questions(*run, warm_up=True)[::4], strict=False)


def _beside_lancedb(setup: Setup, workload: Workload, aim: float) -> Report:
    setup.tell("Building LanceDB's tables")
    peer, encoder = LancePeer(workload, K), RememberingEncoder()
    runs = [workload.questions(*run) for run in RUNS]
    everything = [question for questions in runs for question in questions]
    rows: list[Row] = []
    # Each way of searching has its own `Index`, so that none finds what another learned of a query's words.
    with (
        Index(workload.index, encoder=encoder) as strict,
        Index(workload.index, encoder=encoder) as lenient,
        Index(workload.index) as encoding,
    ):
        vectors = _query_vectors([strict.parse(question.text) for question in everything], encoder)
        truth = peer.nearest(everything, vectors)
        for index in strict, lenient, encoding:
            warm_up(index, workload)
        for number, ((column, share), questions) in enumerate(zip(RUNS, runs, strict=True)):
            setup.tell(f"Searching with {column} conditions that pass {share:.1%}")
            own = slice(number * len(questions), (number + 1) * len(questions))
            cases = list(zip(questions, vectors[own], truth[own], strict=True))
            rows.append({"condition": column} | _figures(cases, peer, strict, lenient, encoding))
    ratios = [row["ratio"] for row in rows]
    tight = [row["not strict"] / row["ms"] for row, (_, share) in zip(rows, RUNS, strict=True) if share <= _TIGHT]
    targets = [
        Target("times as fast as LanceDB, geometric mean", geometric_mean(ratios), "at least", aim),
        Target("times as fast as LanceDB, at worst", min(ratios), "at least", 1.5),
        Target("times a strict search's time, under a tight condition", max(tight), "at most", 1.5),
        Target(f"recall@{K}, at worst", min(row["recall"] for row in rows), "at least", RECALL),
    ]
    about = f"{workload.description}; {workload.queries} queries a row, {K} hits each; medians in milliseconds."
    return Report(about, rows, targets)


def _figures(cases: list[Case], peer: LancePeer, strict: Index, lenient: Index, encoding: Index) -> Row:
    questions, tuning = [case[0] for case in cases], peer.fastest(cases, RECALL)
    ours: list[tuple[float, Results]] = []
    theirs: list[tuple[float, float]] = []
    lenient_seconds: list[float] = []
    # They take turns, so that a machine whose speed drifts treats them alike.
    for at in range(0, len(cases), _TURN):
        ours += zip(*timed(strict, questions[at : at + _TURN]), strict=True)
        lenient_seconds += timed(lenient, questions[at : at + _TURN], strict=False)[0]
        theirs += peer.timed(tuning, cases[at : at + _TURN])
    seconds, results = map(list, zip(*ours, strict=True))
    their_seconds, their_recalls = map(list, zip(*theirs, strict=True))
    explained = [searching + _explaining(found) for searching, found in ours]
    with_encoding, _ = timed(encoding, questions)
    with forced("exact"):
        _, exhaustive = timed(strict, questions)
    return {
        "passing %": 100 * mean(found.total for found in results) / len(strict),
        "ms": milliseconds(seconds),
        "p95": milliseconds(seconds, 95),
        "explained": milliseconds(explained),
        "with encoding": milliseconds(with_encoding),
        "not strict": milliseconds(lenient_seconds),
        "recall": mean(map(_recall, results, exhaustive)),
        "LanceDB ms": milliseconds(their_seconds),
        "LanceDB p95": milliseconds(their_seconds, 95),
        "LanceDB recall": mean(their_recalls),
        "ratio": median(their_seconds) / median(seconds),
        "LanceDB tuning": str(tuning),
    }


def _explaining(results: Results) -> float:
    """The time that it takes to read every hit's verdicts, quantities, reasons and partial scores."""
    start = time.perf_counter()
    _ = [([len(match.why) for match in hit.matches], hit.parts, hit.answer, hit.sorted_by) for hit in results]
    return time.perf_counter() - start


def _query_vectors(plans: list[Plan], encoder: RememberingEncoder) -> Vectors:
    """The vectors that numseek searches with, which the encoder then has ready."""
    meanings = Meanings(lambda: load_encoder(encoder), lambda vectors: None)
    vectors = [wording.text(meanings, meanings.of(wording.texts)).vector for wording in map(Wording.of, plans)]
    pairs = zip(plans, vectors, strict=True)
    return np.array([encoder.encode([plan.topic])[0] if vector is None else vector for plan, vector in pairs])


def _recall(found: Results, exhaustive: Results) -> float:
    wanted = {hit.id for hit in exhaustive}
    return len(wanted.intersection(hit.id for hit in found)) / len(wanted) if wanted else 1.0
