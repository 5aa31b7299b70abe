"""Compares an OpenSearch index's results with an embedded one's, on BEIR folders. It deletes the indexes it makes."""

import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from numseek import Index
from numseek.corpora.beir import Suite, read_suite
from numseek.eval.cache import CachedEncoder, default_cache
from numseek.eval.metrics import ndcg_from_judgments
from numseek.indexer.encoders.loading import load_encoder


@contextmanager
def indexed(server: str, suite: Suite) -> Iterator[dict[str, Index]]:
    """An embedded index, and one of three shards. Embeddings are cached on disk."""
    encoder = CachedEncoder(load_encoder(), default_cache())
    url = f"{server}/numseek-parity-{uuid.uuid4().hex}"
    try:
        with TemporaryDirectory() as folder, Index(Path(folder, "index"), encoder=encoder) as embedded:
            embedded.add({"id": key, "text": text} for key, text in suite.documents.items())
            embedded.copy(f"{url}?shards=3")
            yield {"embedded": embedded, "cluster": Index(url, encoder=encoder)}
    finally:
        urllib.request.urlopen(urllib.request.Request(f"{url}?ignore_unavailable=true", method="DELETE")).close()


@click.command(help=__doc__)
@click.argument("server")
@click.argument("suites", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(server: str, suites: tuple[Path, ...]) -> None:
    for folder in suites:
        suite, runs, strict = read_suite(folder), {}, {}
        with indexed(server, suite) as indexes:
            for name, index in indexes.items():
                runs[name] = {key: [hit.id for hit in index.search(text, 100)] for key, text in suite.queries.items()}
                found = (index.search(text, len(suite.documents), strict=True) for text in suite.queries.values())
                strict[name] = [{hit.id for hit in results} for results in found]
        for name, run in runs.items():
            same_sets = sum(ours == theirs for ours, theirs in zip(strict["embedded"], strict[name], strict=True))
            same_orders = sum(run[key] == runs["embedded"][key] for key in run)
            ndcg = np.mean(list(ndcg_from_judgments(run, suite.judgments).values()))
            click.echo(
                f"{folder.name}, {name}: nDCG@100 {ndcg:.4f}. Of {len(run)} queries, {same_sets} have the embedded "
                f"index's strict set and {same_orders} its first 100 in the same order."
            )


if __name__ == "__main__":
    main()
