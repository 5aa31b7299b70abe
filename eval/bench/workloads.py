"""What the search benchmarks run on: documents with two numeric columns, their vectors, and topics to search for."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.protocol import Array, Vectors
from numseek.engine.index import Index
from numseek.eval.bench import probes, products
from numseek.eval.bench.setup import Setup, write_documents
from numseek.eval.cache import CachedEncoder, default_cache, digest
from numseek.indexer.encoders.loading import DEFAULT_MODEL, load_encoder
from numseek.indexer.encoders.protocol import Encoder

# Each run has topics of its own, so that nothing that is cached about a query can help.
RUNS = [("independent", share) for share in (0.001, 0.01, 0.1, 0.5, 1.0)] + [
    ("correlated", share) for share in (0.001, 0.01, 0.1, 0.5)
]
_BLOCK = 8192


class Column(NamedTuple):
    """Each document's value, and the wording of an upper limit on it."""

    values: Array
    wording: str


class Question(NamedTuple):
    """A query for numseek, and its condition for a vector database."""

    text: str
    column: str
    below: float


@dataclass(frozen=True)
class Workload:
    """The "independent" column has nothing to do with the text, and the "correlated" one follows its topic."""

    description: str
    index: Path
    texts: Callable[[], Iterator[str]]
    encoder: Encoder
    columns: dict[str, Column]
    topics: Sequence[str]
    queries: int

    def questions(self, column: str, share: float, *, warm_up: bool = False) -> list[Question]:
        """Topics with a condition that about this share of the documents meets. No two limits are the same."""
        values, wording = self.columns[column]
        turn = len(RUNS) if warm_up else RUNS.index((column, share))
        topics = [self.topics[(turn * self.queries + at) % len(self.topics)] for at in range(self.queries)]
        shares = share * np.random.default_rng(turn).uniform(0.95, 1.05, len(topics))
        limits = np.quantile(values, shares) if share < 1 else values.max() * (1 + shares)
        return [
            Question(f"{topic} {wording.format(limit)}", column, limit)
            for topic, limit in zip(topics, limits.round(4).tolist(), strict=True)
        ]

    def blocks(self) -> Iterator[tuple[list[str], Vectors]]:
        """The documents' texts and vectors, in order."""
        remaining = self.texts()
        while texts := list(islice(remaining, _BLOCK)):
            yield texts, np.asarray(self.encoder.encode(texts), np.float32)


def generated(setup: Setup, size: int) -> Workload:
    """Generated products, with stand-in vectors. numseek reads their prices and weights from the text."""
    catalogue = products.Catalogue(size)
    build_figures(setup, size)
    return Workload(
        description=f"{size:,} generated documents with stand-in vectors",
        index=setup.work / f"generated-{size}.idx",
        texts=catalogue.texts,
        encoder=products.StandInEncoder(),
        columns={
            "independent": Column(catalogue.prices, "under ${:.4f}"),
            "correlated": Column(catalogue.weights, "lighter than {:.4f} kg"),
        },
        topics=products.topics((len(RUNS) + 1) * setup.queries),
        queries=setup.queries,
    )


def build_figures(setup: Setup, size: int) -> dict[str, float]:
    """The time and memory that it took to index generated products. That is done now, unless it was before."""
    index, source, record = (setup.work / f"generated-{size}.{suffix}" for suffix in ("idx", "jsonl", "json"))
    if not (record.is_file() and index.is_dir()):
        setup.tell(f"Indexing {size:,} generated documents")
        shutil.rmtree(index, ignore_errors=True)
        write_documents(source, products.Catalogue(size).texts())
        record.write_text(json.dumps(probes.run(probes.build, source=source, index=index)))
        source.unlink()
    figures: dict[str, float] = json.loads(record.read_text())
    return figures


def embedded(setup: Setup) -> Workload:
    """Texts with the default model's own vectors. The columns are made up, and are fields of each record."""
    texts, topics = setup.recall_texts((len(RUNS) + 1) * setup.queries)
    setup.tell(f"Embedding and indexing {len(texts):,} documents")
    encoder = CachedEncoder(load_encoder(), default_cache())
    random = np.random.default_rng(0)
    # Ranking along a random direction puts similar documents at similar values.
    direction = random.normal(size=encoder.encode(texts[:1]).shape[1])
    along = np.concatenate([encoder.encode(texts[at : at + _BLOCK]) @ direction for at in range(0, len(texts), _BLOCK)])
    voltages, pressures = random.permutation(len(texts)) + 1.0, along.argsort().argsort() + 1.0
    path = setup.work / f"embedded-{digest(texts)[:8]}.idx"
    with Index(path, encoder=encoder) as index:
        if not len(index):
            rows = enumerate(zip(texts, voltages.tolist(), pressures.tolist(), strict=True))
            index.add({"id": str(at), "text": text, "Voltage (V)": v, "Pressure (kPa)": p} for at, (text, v, p) in rows)
    return Workload(
        description=f"{len(texts):,} documents with the model's own vectors",
        index=path,
        texts=lambda: iter(texts),
        encoder=encoder,
        columns={
            "independent": Column(voltages, "with voltage under {:.4f} V"),
            "correlated": Column(pressures, "with pressure under {:.4f} kPa"),
        },
        topics=topics,
        queries=setup.queries,
    )


class RememberingEncoder:
    """The default model, which encodes each text only once. A search can then be given its vector beforehand."""

    name = DEFAULT_MODEL

    def __init__(self) -> None:
        self._vectors: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str], /) -> Vectors:
        """One vector per text."""
        if missing := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(missing, load_encoder().encode(missing), strict=True))
        return np.array([self._vectors[text] for text in texts])
