"""A search on an OpenSearch cluster, beside the same search of the embedded index."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from statistics import mean, median

import numpy as np

from numseek.engine.backends.opensearch.address import parse_address
from numseek.engine.backends.opensearch.backend import OpenSearchBackend
from numseek.engine.backends.opensearch.client import Client
from numseek.engine.index import Index
from numseek.eval.bench import products, workloads
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup
from numseek.eval.bench.workloads import RememberingEncoder, Workload
from numseek.eval.cache import digest

_SMALL, _MIDDLING = 2_000, 100_000
_USUAL = "topic and condition"
_SHAPES = {
    _USUAL: "{topic} under ${limit:.2f}",
    "topic alone": "{topic}",
    "superlative": "cheapest {topic}",
    "condition alone": "under ${limit:.2f}",
}
_TURN = 10


def cluster(setup: Setup) -> Report:
    """The time and the round trips of a search on a cluster, beside the embedded index's time."""
    if not setup.cluster:
        return Report("skipped, since it needs a cluster. Name one with --cluster URL.", [])
    rows = []
    for size in dict.fromkeys([min(_SMALL, setup.size), min(_MIDDLING, setup.size), setup.size]):
        workload = workloads.generated(setup, size)
        with _copied(setup, setup.cluster, workload, size) as url:
            setup.tell(f"Searching {size:,} documents on the cluster")
            rows += [{"documents": size} | row for row in _side_by_side(workload, url)]
    about = f"generated documents; {setup.queries} queries a row, 10 hits each; medians in milliseconds."
    return Report(about, rows, list(_targets(rows, setup.size)))


def _targets(rows: list[Row], largest: int) -> Iterator[Target]:
    usual = {row["documents"]: row for row in rows if (row["query"], row["vector"]) == (_USUAL, "given")}
    for figure in ("cluster ms", "cluster p95") if largest > _MIDDLING else ():
        growth = usual[largest][figure] / usual[_MIDDLING][figure]
        yield Target(f"growth of {figure} from {_MIDDLING:,} to {largest:,}", growth, "at most", largest / _MIDDLING)


@contextmanager
def _copied(setup: Setup, server: str, workload: Workload, size: int) -> Iterator[str]:
    """The URL of the workload's index on the cluster, which lasts as long as the work folder does."""
    host, mark, options = server.partition("?")
    url = f"{host.rstrip('/')}/numseek-bench-{size}-{digest([str(setup.work)])[:8]}{mark}{options}"
    with Index(url) as copy, Index(workload.index) as original, ExitStack() as cleanup:
        if not setup.keeps_work:
            client = cleanup.enter_context(closing(Client(parse_address(url))))
            cleanup.callback(client.request, "DELETE", "/{index}", accept=[404])
        if len(copy) != size:
            setup.tell(f"Copying {size:,} documents to the cluster")
            original.copy(url)
            copy.compact()
        yield url


def _side_by_side(workload: Workload, url: str) -> Iterator[Row]:
    """Each row has topics of its own, as has the warm-up before it."""
    topics = iter(products.topics(4 * len(_SHAPES) * workload.queries))
    prices, random = workload.columns["independent"].values, np.random.default_rng(0)

    def queries(shape: str) -> list[str]:
        limits = np.quantile(prices, random.random(workload.queries))
        return [_SHAPES[shape].format(topic=next(topics), limit=limit) for limit in limits]

    for vector, encoder in ("given", RememberingEncoder()), ("encoded", None):
        with Index(workload.index, encoder=encoder) as embedded, Index(url, encoder=encoder) as remote:
            for shape in [_USUAL] if encoder is None else _SHAPES:
                warm_up, timed = queries(shape), queries(shape)
                for index in embedded, remote:
                    index.search_many(warm_up)
                if encoder:
                    with Index(workload.index, encoder=encoder) as other:  # leaves the vectors with the encoder
                        other.search_many(timed)
                yield {"query": shape, "vector": vector} | _compared(embedded, remote, timed)


def _compared(embedded: Index, remote: Index, queries: Sequence[str]) -> Row:
    backend = remote._backend
    assert isinstance(backend, OpenSearchBackend)
    before = backend.round_trips
    ours: list[tuple[float, set[str]]] = []
    theirs: list[tuple[float, set[str]]] = []
    # The two take turns, so that a machine whose speed drifts treats them alike.
    for at in range(0, len(queries), _TURN):
        ours += (_timed(embedded, query) for query in queries[at : at + _TURN])
        theirs += (_timed(remote, query) for query in queries[at : at + _TURN])
    local, distant = ([seconds for seconds, _ in side] for side in (ours, theirs))
    return {
        "embedded ms": milliseconds(local),
        "cluster ms": milliseconds(distant),
        "cluster p95": milliseconds(distant, 95),
        "ratio": median(distant) / median(local),
        "round trips": (backend.round_trips - before) / len(queries),
        "same hits %": 100 * mean(len(a & b) / len(a) for (_, a), (_, b) in zip(ours, theirs, strict=True)),
    }


def _timed(index: Index, query: str) -> tuple[float, set[str]]:
    start = time.perf_counter()
    ids = {hit.id for hit in index.search(query)}
    return time.perf_counter() - start, ids
