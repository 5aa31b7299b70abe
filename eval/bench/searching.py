"""Filtered search beside Qdrant Edge, and its recall."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from statistics import geometric_mean, mean
from typing import Any, NamedTuple

import numpy as np

from numseek.engine.backends.embedded.strategy import forced
from numseek.engine.backends.protocol import Vectors
from numseek.engine.index import Index
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.wording import Wording
from numseek.engine.query.plan import Plan
from numseek.engine.search.results import Results
from numseek.eval.bench import workloads
from numseek.eval.bench.qdrant import Case, QdrantPeer
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup
from numseek.eval.bench.workloads import RUNS, Question, RememberingEncoder, Workload
from numseek.indexer.encoders.loading import load_encoder

K = 100
RECALL = 0.98
_TURN = 25


def search(setup: Setup) -> Report:
    """Filtered search beside Qdrant Edge, with stand-in vectors."""
    return _beside_qdrant(setup, workloads.generated(setup, setup.size))


def recall(setup: Setup) -> Report:
    """The same comparison with real embeddings."""
    return _beside_qdrant(setup, workloads.embedded(setup))


def timed(
    index: Index, questions: Sequence[Question], *, strict: bool = True, on_topic: bool | None = None
) -> tuple[list[float], list[Results]]:
    """Each search's wall time, with every hit's id and text read, and its results."""
    seconds, results = [], []
    for question in questions:
        start = time.perf_counter()
        results.append(index.search(question.text, K, strict=strict, on_topic=on_topic))
        _ = [(hit.id, hit.text) for hit in results[-1]]
        seconds.append(time.perf_counter() - start)
    return seconds, results


def warm_up(index: Index, workload: Workload) -> None:
    """Bring an index to the state that a running service would have it in, with other queries than are timed."""
    with forced("exact"):  # reads every vector
        index.search(workload.topics[-1])
    for run in RUNS:
        timed(index, workload.questions(*run, warm_up=True)[::4], strict=False)


class _Indexes(NamedTuple):
    """Each way of searching has its own, so that none finds what another learned of a query's words."""

    strict: Index
    any_topic: Index
    lenient: Index
    encoding: Index


def _beside_qdrant(setup: Setup, workload: Workload) -> Report:
    setup.tell("Building Qdrant Edge's shard")
    encoder, rows = RememberingEncoder(), list[dict[str, Any]]()
    runs = [workload.questions(*run) for run in RUNS]
    everything = [question for questions in runs for question in questions]
    with ExitStack() as stack:
        peer = stack.enter_context(closing(QdrantPeer(workload, K)))
        indexes = _Indexes(*(stack.enter_context(Index(workload.index, encoder=own)) for own in [encoder] * 3 + [None]))
        vectors = _query_vectors([indexes.strict.parse(question.text) for question in everything], encoder)
        truth = peer.nearest(everything, vectors)
        with Index(workload.index, encoder=encoder) as index:
            timed(index, everything)  # so that single words' vectors are given too
        for index in indexes:
            warm_up(index, workload)
        for number, ((column, share), questions) in enumerate(zip(RUNS, runs, strict=True)):
            setup.tell(f"Searching with {column} conditions that pass {share:.1%}")
            own = slice(number * len(questions), (number + 1) * len(questions))
            cases = list(zip(questions, vectors[own], truth[own], strict=True))
            rows.append({"condition": column} | _figures(cases, peer, indexes))

    def ratio(above: str, below: str) -> float:
        return geometric_mean(row[above] / row[below] for row in rows)

    targets = [
        Target("times as fast as Qdrant Edge, vector given", ratio("Qdrant ms", "ms"), "at least", 0.8),
        Target("the same on any topic, which gives as many hits", ratio("Qdrant ms", "any topic"), "at least", 0.8),
        Target("times as fast from the text", ratio("Qdrant from text", "from text"), "at least", 1.2),
        Target("not strict, times a strict search's time", ratio("not strict", "ms"), "at most", 1.5),
        Target("the same against one on any topic", ratio("not strict", "any topic"), "at most", 1.5),
        Target(f"recall@{K}, at worst", min(row["recall"] for row in rows), "at least", RECALL),
    ]
    about = f"{workload.description}; {workload.queries} queries a row, for {K} hits; medians in milliseconds."
    return Report(about, rows, targets)


def _figures(cases: list[Case], peer: QdrantPeer, indexes: _Indexes) -> Row:
    tuning, encoder = peer.fastest(cases, RECALL), load_encoder()
    seconds: dict[str, list[float]] = defaultdict(list)
    matches: list[Results] = []
    found: list[Results] = []
    their_recalls = []
    # They take turns, so that a machine whose speed drifts treats them alike.
    for at in range(0, len(cases), _TURN):
        turn = cases[at : at + _TURN]
        questions = [case[0] for case in turn]
        for name, kept, (taken, results) in (
            ("ms", matches, timed(indexes.strict, questions)),
            ("any topic", found, timed(indexes.any_topic, questions, on_topic=False)),
            ("not strict", [], timed(indexes.lenient, questions, strict=False)),
            ("from text", [], timed(indexes.encoding, questions)),
        ):
            seconds[name] += taken
            kept += results
        for searching, their_recall in peer.timed(tuning, turn):
            seconds["Qdrant ms"].append(searching)
            their_recalls.append(their_recall)
        for case, topic in zip(turn, [indexes.strict.parse(each.text).topic for each in questions], strict=True):
            start = time.perf_counter()
            encoder.encode_queries([topic])
            seconds["Qdrant from text"].append(time.perf_counter() - start + peer.timed(tuning, [case])[0][0])
    with forced("exact"):
        _, exhaustive = timed(indexes.any_topic, [case[0] for case in cases], on_topic=False)
    return {
        "passing %": 100 * mean(each.total for each in found) / len(indexes.strict),
        "strict hits": mean(map(len, matches)),
        **{name: milliseconds(taken) for name, taken in seconds.items()},
        "p95": milliseconds(seconds["ms"], 95),
        "Qdrant p95": milliseconds(seconds["Qdrant ms"], 95),
        "recall": mean(map(_recall, found, exhaustive)),
        "Qdrant recall": mean(their_recalls),
        "Qdrant tuning": str(tuning),
    }


def _query_vectors(plans: list[Plan], encoder: RememberingEncoder) -> Vectors:
    """The vectors that numseek searches with, which the encoder then has ready."""
    meanings = Meanings(lambda: load_encoder(encoder), lambda vectors: None)
    vectors = [wording.text(meanings, meanings.of(wording.texts)).vector for wording in map(Wording.of, plans)]
    pairs = zip(plans, vectors, strict=True)
    return np.array([encoder.encode([plan.topic])[0] if vector is None else vector for plan, vector in pairs])


def _recall(found: Results, exhaustive: Results) -> float:
    wanted = {hit.id for hit in exhaustive}
    return len(wanted.intersection(hit.id for hit in found)) / len(wanted) if wanted else 1.0
