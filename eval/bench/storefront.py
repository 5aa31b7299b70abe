"""What a shop needs: updated prices, prices per unit, completed queries and similar items."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from numseek.engine.index import Index
from numseek.eval.bench import products
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup

_MOST_DOCUMENTS = 100_000
_NIGHTS, _CHANGED_SHARE = 5, 0.01
_WARM_UP = 10


def updates(setup: Setup) -> Report:
    """Updating 1% of the prices, beside indexing everything."""
    size, random = min(setup.size, _MOST_DOCUMENTS), np.random.default_rng(0)
    changed = round(_CHANGED_SHARE * size)
    encoder = products.StandInEncoder()
    with tempfile.TemporaryDirectory(dir=setup.work) as scratch:
        with Index(Path(scratch, "warm-up"), encoder=encoder) as index:
            index.add(_listings(_WARM_UP))
        with Index(Path(scratch, "index"), encoder=encoder) as index:
            setup.tell(f"Indexing {size:,} generated listings")
            (whole,) = _seconds(index.add, [_listings(size)])
            setup.tell(f"Updating {changed:,} prices, {_NIGHTS} times")
            feeds = (
                [
                    {"id": str(at), "price": f"${random.uniform(5, 900):.2f}"}
                    for at in random.permutation(size)[:changed]
                ]
                for _ in range(_NIGHTS)
            )
            nightly = _seconds(index.update, feeds)
    runs = {"indexing": (size, whole)} | {f"update {at}": (changed, own) for at, own in enumerate(nightly, 1)}
    rows = [
        {"run": name, "documents": count, "seconds": own, "%": 100 * own / whole} for name, (count, own) in runs.items()
    ]
    about = (
        f"{size:,} generated listings; CPU seconds. Indexing has stand-in vectors, so it leaves out the model's time."
    )
    return Report(
        about, rows, [Target("% of indexing, on average", 100 * sum(nightly) / _NIGHTS / whole, "at most", 3)]
    )


def storefront(setup: Setup) -> Report:
    """`suggest`, `similar` and browsing with ranges, beside a search."""
    size, count = min(setup.size, _MOST_DOCUMENTS), setup.queries + _WARM_UP
    random = np.random.default_rng(0)
    topics = products.topics(2 * count)
    with shop(setup) as index:
        setup.tell("Searching, suggesting and finding similar items")
        calls: dict[str, tuple[Callable[[str], object], list[str]]] = {
            "search": (index.search, topics[:count]),
            "suggest": (index.suggest, [_begun(topic, int(random.integers(1, 5))) for topic in topics[count:]]),
            "similar": (index.similar, [str(at) for at in random.integers(size, size=count)]),
            "browse": (
                lambda query: index.search(query, ranges=["price", "weight"], sort=["-rating", "price"]),
                [f"under ${limit}" for limit in random.integers(50, 900, count)],
            ),
        }
        seconds = {name: _seconds(call, inputs)[_WARM_UP:] for name, (call, inputs) in calls.items()}
    rows: list[Row] = [
        {"call": name, "median ms": milliseconds(own), "p95": milliseconds(own, 95)} for name, own in seconds.items()
    ]
    about = (
        f"{size:,} generated listings with stand-in vectors; {setup.queries} calls a row; CPU time, encoding included. "
        "`suggest` gets 1 to 4 letters of a topic's last word. Browsing has two ranges and two sort keys."
    )
    ratio = median(seconds["suggest"]) / median(seconds["search"])
    return Report(about, rows, [Target("suggest, as a share of a search", ratio, "at most", 1)])


def ratios(setup: Setup) -> Report:
    """A price per kilogram, which no listing states, beside a plain price that as many meet."""
    size, count = min(setup.size, _MOST_DOCUMENTS), setup.queries + _WARM_UP
    catalogue, random = products.Catalogue(size), np.random.default_rng(0)
    values = {"plain": ("", catalogue.prices), "per unit": (" per kg", catalogue.prices / catalogue.weights)}
    rows: list[Row] = []
    with shop(setup) as index:
        setup.tell("Searching by price and by price per kilogram")
        for name, topics in ("a topic", products.topics(count)), ("none", [""] * count):
            seconds: dict[str, list[float]] = {kind: [] for kind in values}
            for number, topic in enumerate(topics):
                share = random.uniform(0.05, 0.6)
                # Whichever goes second finds the topic's words remembered, so they take turns to go first.
                for kind, (per, own) in list(values.items())[:: 1 if number % 2 else -1]:
                    seconds[kind] += _seconds(index.search, [f"{topic} under ${np.quantile(own, share):.2f}{per}"])
            plain, per_unit = (own[_WARM_UP:] for own in seconds.values())
            times = {"plain ms": milliseconds(plain), "per unit ms": milliseconds(per_unit)}
            rows.append({"words": name, **times, "ratio": sum(per_unit) / sum(plain)})
    about = (
        f"{size:,} generated listings with stand-in vectors; {setup.queries} queries a row; CPU time, encoding "
        "included. The times are medians, and the ratio is of their sums."
    )
    return Report(
        about, rows, [Target("times a plain condition, at worst", max(row["ratio"] for row in rows), "at most", 2)]
    )


def shop(setup: Setup) -> Index:
    """Generated listings, with a column for each number."""
    size = min(setup.size, _MOST_DOCUMENTS)
    index = Index(setup.work / f"listings-{size}.idx", encoder=products.StandInEncoder())
    if not len(index):
        setup.tell(f"Indexing {size:,} generated listings")
        index.add(_listings(size))
    return index


def _listings(size: int) -> Iterator[dict[str, Any]]:
    catalogue = products.Catalogue(size)
    for at, title in enumerate(catalogue.titles()):
        numbers = {"price": f"${catalogue.prices[at]:.2f}", "weight": f"{catalogue.weights[at]:.3f} kg"}
        yield {"id": str(at), "title": title, **numbers, "rating": 3 + at % 21 / 10}


def _begun(topic: str, letters: int) -> str:
    return topic[: topic.rfind(" ") + 1 + letters]


def _seconds(call: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    seconds = []
    for each in inputs:
        start = time.process_time()
        call(each)
        seconds.append(time.process_time() - start)
    return seconds
