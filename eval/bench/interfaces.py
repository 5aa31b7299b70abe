"""Each feature through each interface that offers it, beside the same call in Python."""

import math
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

from numseek.engine.index import Index
from numseek.eval.bench import products, storefront
from numseek.eval.bench.clients import Client, clients_of
from numseek.eval.bench.report import Report, Row, milliseconds
from numseek.eval.bench.setup import Setup
from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.reader import Reader
from numseek.indexer.sources.source import ReadOptions

_MOST_STARTS = 3  # of the command, for each feature
_FIRMS = "Aldermoor", "Brightwell", "Corvane", "Dunmore", "Elbrook", "Fenwick", "Garrow", "Halden"
_LINES = "revenue", "cost of sales", "operating income", "net income", "total assets", "long-term debt", "goodwill"
_MOST_SECTIONS = 200


class _Feature(NamedTuple):
    """A method of `Index`, the arguments of each call, and the interfaces that offer it besides Python."""

    name: str
    method: str
    calls: list[dict[str, Any]]
    offered: str


def interfaces(setup: Setup) -> Report:
    """On a shop's listings, and on a library of reports."""
    rows: list[Row] = []
    count = setup.queries + 1
    with tempfile.TemporaryDirectory(dir=setup.work) as scratch:
        with storefront.shop(setup) as index:
            size = len(index)
            shop = Path(shutil.copytree(index.info()["location"], Path(scratch, "shop")))  # which the updates change
        with _library(setup) as index:
            library, reports, questions = Path(index.info()["location"]), len(index), _questions(index, count)
        for path, features in (shop, _of_a_shop(size, count)), (library, _of_a_library(questions)):
            with clients_of(path) as clients:
                for feature in features:
                    setup.tell(f"Timing {feature.name}")
                    rows.append(_row(feature, clients))
    about = (
        f"{size:,} generated listings and {reports} {'given' if setup.library else 'generated'} reports. The median "
        f"wall time of {setup.queries} calls, for 10 hits as JSON values, and each interface's as a multiple of that. "
        "The CLI starts a process for each."
    )
    return Report(about, rows)


def _of_a_shop(size: int, count: int) -> list[_Feature]:
    chance, topics = random.Random(0), iter(products.topics(4 * count))
    ids = [str(chance.randrange(size)) for _ in range(count)]

    def searches(**options: object) -> list[dict[str, Any]]:
        return [{"query": f"{topic} under ${chance.randrange(50, 900)}", **options} for topic in islice(topics, count)]

    browsing = {"ranges": ["price", "weight"], "sort": ["-rating", "price"]}
    browsed = [{"query": f"under ${chance.randrange(50, 900)}", **browsing} for _ in ids]
    return [
        _Feature("search", "search", searches(), "CLI HTTP page"),
        _Feature("passages", "search", searches(passages=True), "CLI HTTP MCP"),
        _Feature("facets", "search", searches(facets=["rating"]), "CLI HTTP"),
        _Feature("browsing", "search", browsed, "CLI HTTP MCP"),
        _Feature("similar", "similar", [{"id": id_} for id_ in ids], "CLI HTTP MCP page"),
        _Feature("suggest", "suggest", [{"text": topic[:-2]} for topic in topics], "CLI HTTP MCP page"),
        _Feature("start", "search", [{"query": ""}] * count, "page"),
        _Feature("update", "update", [{"id": id_} for id_ in ids], "CLI HTTP MCP"),
    ]


def _of_a_library(questions: list[str]) -> list[_Feature]:
    whole, cited = questions[: len(questions) // 2], questions[len(questions) // 2 :]
    return [
        _Feature("reports: question", "search", [{"query": each} for each in whole], "CLI HTTP page"),
        _Feature("reports: passages", "search", [{"query": each, "passages": True} for each in cited], "CLI HTTP MCP"),
        _Feature("reports: start", "search", [{"query": ""}] * len(whole), "page"),
    ]


def _row(feature: _Feature, clients: dict[str, Client]) -> Row:
    """The interfaces take turns, so that all meet the same load. The first call of each only warms it up."""
    seconds: dict[str, list[float]] = {name: [] for name in ("Python", *feature.offered.split())}
    for (number, arguments), name in product(enumerate(feature.calls), seconds):
        if feature.method == "update":  # with a new price each time, or there would be nothing to do
            arguments = {"records": [arguments | {"price": f"${random.uniform(5, 900):.2f}"}]}
        if name != "CLI" or number <= _MOST_STARTS:
            start = time.perf_counter()
            clients[name](feature.method, arguments)
            seconds[name].append(time.perf_counter() - start)
    medians = {name: milliseconds(own[1:]) for name, own in seconds.items()}
    own = medians["Python"]
    ratios = {name: medians[name] / own if name in medians else "" for name in clients if name != "Python"}
    return {"feature": feature.name, "Python ms": own, **ratios}


def _library(setup: Setup) -> Index:
    sections = min(math.ceil(setup.documents / len(_FIRMS)), _MOST_SECTIONS)
    name = setup.library.resolve().name if setup.library else sections
    index = Index(setup.work / f"reports-{name}.idx")
    if not len(index):
        setup.tell("Indexing reports")
        index.add(Reader([str(setup.library)], ReadOptions()) if setup.library else _reports(sections))
    return index


def _reports(sections: int) -> Iterator[dict[str, str]]:
    """Statements for the whole firm, and then prose and a table for each of its regions."""
    chance, prose = random.Random(0), cycle(products.Catalogue(1000).texts())

    def table() -> str:
        rows = (f"| {line.capitalize()} | {' | '.join(map(str, chance.sample(range(999), 2)))} |" for line in _LINES)
        return "\n".join(["| ($ in millions) | 2024 | 2023 |", "|---|---|---|", *rows])

    for firm in _FIRMS:
        parts = [f"# {firm} Inc.", "Annual report for the fiscal year ended December 31, 2024"]
        parts += ["## Consolidated statements", table()]
        for region in range(sections):
            parts += [f"## Region {region + 1}", " ".join(islice(prose, 5)), table()]
        yield {"id": firm, "text": "\n\n".join(parts)}


def _questions(index: Index, count: int) -> list[str]:
    """For two runs."""
    reports = sorted((hit.subject, hit.period[:4]) for hit in index.search("", 100) if hit.subject and hit.period)
    questions = [f"What was the {line} of {firm} in {year}?" for line, (firm, year) in product(_LINES, reports)]
    if not questions:
        raise NumseekError("no document of --library is a report with a subject and a period")
    random.Random(0).shuffle(questions)
    return list(islice(cycle(questions), 2 * count))
