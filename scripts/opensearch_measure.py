"""Measures an OpenSearch index beside an embedded one, for docs/opensearch.md. It deletes the indexes it makes."""

import json
import random
import time
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from numpy.typing import NDArray

from numseek import Index
from numseek.corpora.beir import read_suite
from numseek.corpora.numq.catalog import build_dataset
from numseek.eval.cache import CachedEncoder, default_cache
from numseek.eval.metrics import ndcg_from_judgments
from numseek.indexer.encoders.loading import load_encoder

_WARM_UP = 15


@contextmanager
def both_back_ends(server: str) -> Iterator[tuple[Index, Index]]:
    """An empty embedded index and an empty one of three shards. Embeddings are cached on disk."""
    encoder = CachedEncoder(load_encoder(), default_cache())
    url = f"{server}/numseek-measure-{uuid.uuid4().hex}"
    try:
        with TemporaryDirectory() as folder, Index(Path(folder, "index"), encoder=encoder) as embedded:
            yield embedded, Index(f"{url}?shards=3", encoder=encoder)
    finally:
        urllib.request.urlopen(urllib.request.Request(f"{url}?ignore_unavailable=true", method="DELETE")).close()


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("server")
@click.argument("suites", nargs=-1, required=True, type=click.Path(path_type=Path))
def parity(server: str, suites: tuple[Path, ...]) -> None:
    """nDCG@100 and strict result sets on BEIR folders."""
    for folder in suites:
        suite = read_suite(folder)
        with both_back_ends(server) as indexes:
            runs, strict = [], []
            for index in indexes:
                index.add({"id": key, "text": text} for key, text in suite.documents.items())
                runs.append({key: [hit.id for hit in index.search(text, 100)] for key, text in suite.queries.items()})
                found = (index.search(text, len(suite.documents), strict=True) for text in suite.queries.values())
                strict.append([{hit.id for hit in results} for results in found])
        embedded, cluster = (np.mean(list(ndcg_from_judgments(run, suite.judgments).values())) for run in runs)
        click.echo(
            f"{folder.name}: nDCG@100 {embedded:.4f} embedded, {cluster:.4f} cluster. Of {len(suite.queries)} queries, "
            f"{sum(ours == theirs for ours, theirs in zip(*strict, strict=True))} have the same strict set "
            f"and {sum(runs[0][key] == runs[1][key] for key in suite.queries)} the same first 100 in the same order."
        )


@main.command()
@click.argument("server")
@click.option("--documents", default=100_000, show_default=True)
@click.option("--queries", default=60, show_default=True, help="Of each sort.")
def speed(server: str, documents: int, queries: int) -> None:
    """Indexing and query times on NumQ's Unit corpora, joined into one."""
    generator = random.Random(0)
    collections = build_dataset("unit")
    entries = [entry for collection in collections for entry in collection.entries]
    texts = list(islice((text for collection in collections for text in collection.texts), documents))
    nouns = sorted({entry.name for entry in entries})
    shapes = {
        "topic and condition": "{noun} lighter than {number} kg",
        "topic alone": "{noun}",
        "condition alone": "over {number} meters",
        "sort": "heaviest {noun}",
    }
    with both_back_ends(server) as indexes:
        asked = {
            name: [
                shape.format(noun=generator.choice(nouns), number=generator.randrange(2, 90))
                for _ in range(_WARM_UP + queries)
            ]
            for name, shape in shapes.items()
        }
        answers = []
        for name, index in zip(("embedded", "cluster"), indexes, strict=True):
            busy, started = _cpu_seconds(server), time.perf_counter()
            index.add({"id": str(number), "text": text} for number, text in enumerate(texts))
            elapsed, busy = time.perf_counter() - started, _cpu_seconds(server) - busy
            click.echo(
                f"{name}: {len(index):,} documents at {len(texts) / elapsed:,.0f}/s "
                f"(CPU: {busy[0]:.0f} s here, {busy[1]:.0f} s on the nodes), {index.info()['bytes'] / 1e6:,.0f} MB"
            )
            answers.append([ids for shape, own in asked.items() for ids in _time_queries(server, index, shape, own)])
            index.compact()
            click.echo(f"  compacted: {index.info()['bytes'] / 1e6:,.0f} MB")
        shared = np.mean([len(ours & theirs) / max(len(ours), 1) for ours, theirs in zip(*answers, strict=True)])
        click.echo(f"the back ends share {shared:.1%} of their first 10 hits")


def _time_queries(server: str, index: Index, name: str, queries: list[str]) -> list[set[str]]:
    for query in queries[:_WARM_UP]:
        index.search(query)
    answers, times, busy = [], [], _cpu_seconds(server)
    for query in queries[_WARM_UP:]:
        started = time.perf_counter()
        answers.append({hit.id for hit in index.search(query)})
        times.append(1000 * (time.perf_counter() - started))
    here, there = 1000 * (_cpu_seconds(server) - busy) / len(times)
    median, slow = np.percentile(times, [50, 95])
    click.echo(
        f"  {name}: median {median:.0f} ms, p95 {slow:.0f} ms (CPU: {here:.0f} ms here, {there:.0f} on the nodes)"
    )
    return answers


def _cpu_seconds(server: str) -> NDArray[np.float64]:
    """So far, of this process and of all the nodes. Other work on the machine disturbs these less than wall times."""
    time.sleep(1.1)  # a node keeps these figures for a second
    with urllib.request.urlopen(f"{server}/_nodes/stats/process") as reply:
        nodes = json.load(reply)["nodes"].values()
    return np.array([time.process_time(), sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000])


if __name__ == "__main__":
    main()
