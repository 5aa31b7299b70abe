"""The sizes and the texts that the benchmarks run on."""

import csv
import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from numseek.corpora import demo
from numseek.corpora.beir import Suite, read_suite
from numseek.corpora.numq.catalog import DATASETS, build_dataset, find_tables
from numseek.corpora.numq.collection import Collection
from numseek.engine.query.parser import parse
from numseek.eval.bench import products
from numseek.indexer.errors import NumseekError

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n")
_QUERIES_PER_DATASET = 150


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Without `corpora` and `tables`, every text is generated.

    Attributes:
        work: Where indexes are built, and found again by a later run.
        size: Documents in the largest generated index.
        queries: Queries in each timed run.
        documents: Documents for the indexing benchmark, and at most as many sentences for extraction.
        adds: Documents that are added one at a time.
        embedded: The most documents to embed for the check of recall.
        corpora: BEIR folders.
        tables: Folders with the NumQ study's tables.
        library: A folder of reports.
        cluster: The URL of an OpenSearch cluster.
        keeps_work: Whether `work` outlasts the run.
        tell: Told what is being done.
    """

    work: Path
    size: int
    queries: int
    documents: int
    adds: int
    embedded: int
    corpora: Sequence[Path] = ()
    tables: Sequence[Path] = ()
    library: Path | None = None
    cluster: str | None = None
    keeps_work: bool = True
    tell: Callable[[str], None] = lambda doing: None

    def sentences(self, count: int) -> tuple[list[str], str]:
        """Sentences that have a digit, and where they are from."""
        texts = self._given or [document["text"] for document in demo.documents()]
        found = sorted({part for text in texts for part in _SENTENCE_END.split(text) if re.search(r"\d", part)})
        return _sample(found, count), "the given corpora" if self._given else "the demo corpus"

    def query_texts(self, count: int) -> tuple[list[str], str]:
        """Distinct queries with conditions, and where they are from."""
        if given := sorted(
            {text for suite in self._suites for text in suite.queries.values() if parse(text).conditions}
        ):
            return _sample(given, count), "the given corpora's"
        limits = random.Random(0).sample(range(20, 100_000), count)
        return [f"{topic} under ${at}" for topic, at in zip(products.topics(count), limits, strict=True)], "generated"

    def indexing_texts(self) -> tuple[list[str], str]:
        """The corpora's documents, then the tables' rows, then generated ones; and how many of each."""
        sources: dict[str, Iterator[str]] = {
            "from the corpora": iter(_sample(self._given, self.documents)),
            "rows of the tables": iter(_sample(list(self._rows()), self.documents)),
            "generated": products.Catalogue(self.documents).texts(),
        }
        texts: list[str] = []
        parts = []
        for name, source in sources.items():
            if taken := list(islice(source, self.documents - len(texts))):
                texts += taken
                parts.append(f"{len(taken):,} {name}")
        return _sample(texts, len(texts)), ", ".join(parts)

    def recall_texts(self, topics: int) -> tuple[list[str], list[str]]:
        """Documents and topics: the corpora's, and with tables those of the study's five datasets."""
        texts = {*self._given, *(text for dataset in self._datasets for part in dataset for text in part.texts)}
        queries = [text for suite in self._suites for text in suite.queries.values()]
        asked = {parse(text).topic for text in queries}
        for dataset in self._datasets:
            asked |= {query.topic for query in dataset[0].queries(_QUERIES_PER_DATASET)}
        # A topic that has a condition of its own would change the share that passes.
        plain = sorted(topic for topic in asked if topic and not any(map(str.isdigit, topic)) and _is_plain(topic))
        if not texts or not plain:
            return list(products.Catalogue(self.embedded).texts()), products.topics(topics)
        return _sample(sorted(texts), self.embedded), _sample(plain, topics)

    @cached_property
    def _suites(self) -> list[Suite]:
        folders = []
        for folder in self.corpora:
            inner = sorted(path.parent for path in folder.glob("*/corpus.jsonl"))
            folders += inner if inner and not (folder / "corpus.jsonl").exists() else [folder]
        return [read_suite(folder) for folder in folders]

    @cached_property
    def _given(self) -> list[str]:
        return list(dict.fromkeys(text for suite in self._suites for text in suite.documents.values() if text.strip()))

    @cached_property
    def _datasets(self) -> list[list[Collection]]:
        tables = find_tables(self.tables)
        return [build_dataset(name, tables.get(name)) for name in DATASETS] if tables else []

    def _rows(self) -> Iterator[str]:
        for path in find_tables(self.tables).values():
            try:
                with path.open(encoding="utf-8", errors="replace", newline="") as file:
                    for row in csv.DictReader(file):
                        yield "; ".join(f"{name}: {value}" for name, value in row.items() if name != "id" and value)
            except csv.Error as error:
                raise NumseekError(f"cannot read {path}: {error}") from error


def write_documents(path: Path, texts: Iterator[str] | Sequence[str]) -> None:
    """A JSON Lines file of texts, with their positions as ids."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"id": str(number), "text": text}) + "\n" for number, text in enumerate(texts))


def _is_plain(topic: str) -> bool:
    plan = parse(topic)
    return not plan.conditions and not plan.sort


def _sample(items: list[str], count: int) -> list[str]:
    return random.Random(0).sample(items, min(count, len(items)))
