"""Indexing beside encoding alone, how it grows with its input, and an index that was built one add at a time."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from numseek.engine.index import Index
from numseek.eval.bench import probes, products, searching, shapes, workloads
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup, write_documents
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.errors import require

_ROUNDS = 3


def indexing(setup: Setup) -> Report:
    """`numseek index`, beside sentence-transformers encoding."""
    require("sentence_transformers", "bench")
    texts, sources = setup.indexing_texts()
    with tempfile.TemporaryDirectory(dir=setup.work) as scratch:
        source, target = Path(scratch, "documents.jsonl"), Path(scratch, "index")
        write_documents(source, texts)
        load_encoder().encode([""])  # a download is not timed
        setup.tell(f"Indexing {len(texts):,} documents")
        ours, _ = probes.timed([*probes.NUMSEEK, "index", source, "--index", target])
        with Index(target) as index:
            passages = index.info()["passages"]
        setup.tell("Encoding them with sentence-transformers")
        theirs = probes.run(probes.encode, source=source)["seconds"]
    runs = {"numseek index": ours, "sentence-transformers": theirs}
    rows = [{"run": name, "seconds": taken, "documents per s": len(texts) / taken} for name, taken in runs.items()]
    about = f"{len(texts):,} documents ({sources}), which numseek splits into {passages:,} passages."
    return Report(about, rows, [Target("times as fast as encoding alone", theirs / ours, "at least", 2.3)])


def growth(setup: Setup) -> Report:
    """Time, memory and disk at three sizes, and the time for ten times each odd shape of input."""
    rows: list[Row] = []
    for size in sorted({max(setup.size // divisor, 1) for divisor in (100, 10, 1)}):
        workload, built = workloads.generated(setup, size), workloads.build_figures(setup, size)
        questions = [question for run in workloads.RUNS[:5] for question in workload.questions(*run)]
        with Index(workload.index, encoder=workloads.RememberingEncoder()) as index:
            searching.warm_up(index, workload)
            searching.timed(index, questions)  # encodes them
            seconds, _ = searching.timed(index, questions)
            stored = index.info()["bytes"]
        rows.append(
            {
                "documents": size,
                "indexing s": built["seconds"],
                "indexing MB": built["bytes"] / 1e6,
                "disk MB": stored / 1e6,
                "search ms": milliseconds(seconds),
                "p95": milliseconds(seconds, 95),
                "searching MB": searching_bytes(workload) / 1e6,
            }
        )
    targets = [
        Target(f"times the indexing {what} for ten times the input", max(ratios), "at most", bound)
        for what, column, bound in (("time", "indexing s", 12), ("memory", "indexing MB", 1.5))
        if (ratios := [larger[column] / smaller[column] for smaller, larger in pairwise(rows)])
    ]
    targets += shapes.shape_targets(setup)
    return Report(
        "Generated documents from a JSON Lines file, with stand-in vectors. Memory is private.", rows, targets
    )


def searching_bytes(workload: workloads.Workload) -> float:
    """The peak private memory of a process that runs all of a workload's queries."""
    queries = [question.text for run in workloads.RUNS for question in workload.questions(*run)]
    return probes.run(probes.search, index=workload.index, queries=queries, k=searching.K)["bytes"]


def adds(setup: Setup) -> Report:
    """Search after single adds, beside search after one bulk add."""
    records = [{"id": str(at), "text": text} for at, text in enumerate(products.Catalogue(setup.adds).texts())]
    queries = [f"{topic} under ${100 + at}" for at, topic in enumerate(products.topics(4 * setup.queries))]
    rows: list[Row] = []
    with tempfile.TemporaryDirectory(dir=setup.work) as scratch:
        for name, commits in ("one at a time", [[record] for record in records]), ("all at once", [records]):
            setup.tell(f"Adding {setup.adds:,} documents {name}")
            start = time.perf_counter()
            with Index(Path(scratch, name), encoder=products.StandInEncoder()) as index:
                for commit in commits:
                    index.add(commit)
                rows.append(
                    {"added": name, "adding s": time.perf_counter() - start, "segments": index.info()["segments"]}
                )
        encoder = workloads.RememberingEncoder()
        for row in rows:
            with Index(Path(scratch, row["added"]), encoder=encoder) as index:
                row["search ms"] = min(_median_search(index, queries) for _ in range(_ROUNDS)) * 1e3
    target = Target("times the search time", rows[0]["search ms"] / rows[1]["search ms"], "at most", 1.5)
    return Report(f"{setup.adds:,} generated documents; 10 hits, query vector given.", rows, [target])


def _median_search(index: Index, queries: list[str]) -> float:
    seconds = []
    for query in queries:
        start = time.perf_counter()
        index.search(query)
        seconds.append(time.perf_counter() - start)
    return median(seconds)
