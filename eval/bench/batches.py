"""`search_many` beside a loop over `search`, this release's and another's."""

import json
import time
from statistics import median

from numseek.engine.index import Index
from numseek.eval.bench import probes, workloads
from numseek.eval.bench.report import Report, Row, Target
from numseek.eval.bench.setup import Setup
from numseek.eval.bench.workloads import RUNS

_ROUNDS = 3
_LOOP, _MANY, _OTHER = "loop, per s", "search_many, per s", "other release's loop, per s"


def batch(setup: Setup) -> Report:
    """Queries a second, at a small size and at the largest."""
    sizes = list(dict.fromkeys([min(1_000, setup.size), setup.size]))
    others = _loops_of_other_release(setup) if setup.release else {}
    rows: list[Row] = []
    for size in sizes:
        workload = workloads.generated(setup, size)
        queries = [question.text for run in RUNS[:5] for question in workload.questions(*run)]
        setup.tell(f"Searching {size:,} documents in batches")
        with Index(workload.index) as index:
            loop, many = _throughputs(index, queries)
        rows.append({"documents": size, _LOOP: loop, _MANY: many, "ratio": many / loop})
        if others:
            rows[-1] |= {_OTHER: others[size], "ratio to it": many / others[size]}
    targets = [Target("times the other release's loop", rows[-1]["ratio to it"], "at least", 4)] if others else []
    return Report(f"{len(queries):,} queries, 10 hits each, encoding included.", rows, targets)


def _throughputs(index: Index, queries: list[str]) -> tuple[float, float]:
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
    return len(queries) / median(looped), len(queries) / median(batched)


def _loops_of_other_release(setup: Setup) -> dict[int, float]:
    """It runs this same benchmark, on indexes of its own, since it may not read today's format."""
    setup.tell(f"Running {setup.release}")
    sizes = "--size", setup.size, "--queries", setup.queries
    _, output = probes.timed([setup.release, "bench", "batch", *sizes, "--work", setup.work / "other", "--json"])
    return {row["documents"]: row[_LOOP] for row in json.loads(output)["benchmarks"]["batch"]["rows"]}
