"""`search_many` beside a loop over `search`."""

import time
from statistics import median

from numseek.engine.index import Index
from numseek.eval.bench import workloads
from numseek.eval.bench.report import Report, Row
from numseek.eval.bench.setup import Setup
from numseek.eval.bench.workloads import RUNS, Workload

_ROUNDS = 3


def batch(setup: Setup) -> Report:
    """Queries a second, at a small size and at the largest."""
    rows: list[Row] = []
    for size in dict.fromkeys([min(1_000, setup.size), setup.size]):
        workload = workloads.generated(setup, size)
        queries = [question.text for run in RUNS[:5] for question in workload.questions(*run)]
        setup.tell(f"Searching {size:,} documents in batches")
        loop, many = (
            len(queries) / median(_seconds(workload, queries, together) for _ in range(_ROUNDS))
            for together in (False, True)
        )
        rows.append({"documents": size, "loop, per s": loop, "search_many, per s": many, "ratio": many / loop})
    return Report(f"{len(queries):,} queries, 10 hits each, encoding included.", rows)


def _seconds(workload: Workload, queries: list[str], together: bool) -> float:
    with Index(workload.index) as index:  # a new one, which has no query's vector yet
        index.search(workload.topics[-1])
        start = time.perf_counter()
        _ = index.search_many(queries) if together else [index.search(query) for query in queries]
        return time.perf_counter() - start
