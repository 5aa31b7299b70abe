"""What facets, grouping and an on-topic total add to a search."""

import time
from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np

from numseek.engine.index import Index
from numseek.eval.bench import products
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup

_MOST_DOCUMENTS = 100_000
_SIZES = ("small", "medium", "large", "huge")
_TAGS = ("new", "sale", "eco", "gift", "outlet", "limited")
_SELLERS = 200
_SHARES = (0.01, 0.1, 0.5, None)
_WARM_UP = 10
_COUNTED: dict[str, Any] = {"on_topic": True, "facets": ["seller", "size", "tags"], "group_by": "handle"}


def facets(setup: Setup) -> Report:
    """Facets, grouping and an on-topic total beside a plain search."""
    catalogue = products.Catalogue(min(setup.size, _MOST_DOCUMENTS) // len(_SIZES))
    path = setup.work / f"variants-{len(catalogue.prices)}.idx"
    with Index(path, encoder=products.StandInEncoder()) as index:
        if not len(index):
            setup.tell(f"Indexing {len(catalogue.prices) * len(_SIZES):,} generated variants")
            index.add(_variants(catalogue))
        topics = products.topics(len(_SHARES) * setup.queries + _WARM_UP, broad=True)
        for topic in topics[-_WARM_UP:]:
            index.search(f"{topic} under $100", **_COUNTED)
        rows = []
        for number, share in enumerate(_SHARES):
            limit = f" under ${np.quantile(catalogue.prices, share):.2f}" if share else ""
            setup.tell(f"Searching for topics{limit}")
            queries = [topic + limit for topic in topics[number * setup.queries : (number + 1) * setup.queries]]
            rows.append({"passing %": 100 * (share or 1.0), **_compared(index, queries)})
        about = (
            f"{len(index):,} generated documents with stand-in vectors, in groups of {len(_SIZES)}; {setup.queries} "
            "queries a row, 10 hits each, 3 facets; medians of CPU milliseconds, encoding included."
        )
    worst = max(row["ratio"] for row in rows)
    return Report(about, rows, [Target("times a plain search, at worst", worst, "at most", 2)])


def _variants(catalogue: products.Catalogue) -> Iterator[dict[str, Any]]:
    random = np.random.default_rng(0)
    for number, text in enumerate(catalogue.texts()):
        shared = {
            "text": text,
            "handle": f"p{number}",
            "seller": f"s{random.zipf(1.3) % _SELLERS}",
            "tags": [tag for tag in _TAGS if random.random() < 0.3],
        }
        yield from ({"id": f"{number}-{size}", "size": size, **shared} for size in _SIZES)


def _compared(index: Index, queries: list[str]) -> Row:
    plain: list[float] = []
    counted: list[float] = []
    groups = []
    for number, query in enumerate(queries):
        # Whichever goes second finds the query's words remembered, so they take turns to go first.
        for seconds, options in [(plain, {}), (counted, _COUNTED)][:: 1 if number % 2 else -1]:
            start = time.process_time()
            results = index.search(query, **options)
            seconds.append(time.process_time() - start)
            if options:
                groups.append(results.total)
    return {
        "groups found": median(groups),
        "plain ms": milliseconds(plain),
        "counted ms": milliseconds(counted),
        "counted p95": milliseconds(counted, 95),
        "ratio": median(counted) / median(plain),
    }
