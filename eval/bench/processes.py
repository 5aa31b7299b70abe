"""What a process that searches costs: its start, its memory, and serving over HTTP."""

import sys
from collections.abc import Iterator
from statistics import median
from typing import Any

from numseek.engine.index import Index
from numseek.eval.bench import probes, products, workloads
from numseek.eval.bench.indexing import searching_bytes
from numseek.eval.bench.report import Report, Row, Target
from numseek.eval.bench.setup import Setup
from numseek.indexer.errors import require

_MOST_STARTS = 7
_MEMORY_TARGET_FROM = 1_000_000  # below that, the model is most of the memory
_SERVED_UP_TO = 10_000
_ADDITIONS = 200


def cold(setup: Setup) -> Report:
    """A cold `numseek search` beside importing torch."""
    require("torch", "bench")
    commands: dict[str, list[object]] = {'python -c "import torch"': [sys.executable, "-c", "import torch"]}
    for size in min(1_000, setup.size), setup.size:
        index = workloads.generated(setup, size).index
        query = "folding chair for camping under $100 lighter than 5 lbs"
        commands[f"numseek search, {size:,} documents"] = [*probes.NUMSEEK, "search", query, "--index", index]
    setup.tell("Starting processes")
    starts = min(_MOST_STARTS, setup.queries)
    rounds = [[probes.timed(command)[0] for command in commands.values()] for _ in range(starts)]
    times = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
    torch, *ours = times.values()
    target = Target("share of the time to import torch, at worst", max(ours) / torch, "at most", 0.4)
    rows = [{"command": name, "seconds": seconds} for name, seconds in times.items()]
    return Report(f"The median of {starts} new processes, with the files in the system's cache.", rows, [target])


def memory(setup: Setup) -> Report:
    """Private memory while searching, beside the raw vectors."""
    workload = workloads.generated(setup, setup.size)
    with Index(workload.index) as index:
        raw = 4 * setup.size * index.info()["dimensions"]
    used = searching_bytes(workload)
    rows = [{"what": "searching, with the model", "MB": used / 1e6}, {"what": "raw float32 vectors", "MB": raw / 1e6}]
    targets = [Target("share of the raw vectors", used / raw, "at most", 1 / 3)]
    return Report(f"{workload.description}.", rows, targets if setup.size >= _MEMORY_TARGET_FROM else [])


def serving(setup: Setup) -> Report:
    """`numseek serve` beside searching in process, while the index changes."""
    require("fastapi", "server")
    from numseek.eval.bench.serving import measure_serving

    workload = workloads.generated(setup, min(_SERVED_UP_TO, setup.size))
    queries = [question.text for question in workload.questions("independent", 0.5)]
    additions = [{"id": f"new-{at}", "text": text} for at, text in enumerate(products.Catalogue(_ADDITIONS).texts())]
    setup.tell("Serving")
    figures = measure_serving(workload.index, queries, additions, seconds=0.4 * setup.queries)
    return Report(f"{workload.description}.", list(_flattened(figures)))


def _flattened(figures: dict[str, Any], prefix: str = "") -> Iterator[Row]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield from _flattened({"first": value[0], "last": value[-1]} if value else {}, f"{prefix}{name}.")
        else:
            yield {"figure": prefix + name, "value": value}
