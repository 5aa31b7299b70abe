"""Runs systems on a dataset and keeps each query's scores, so that an interrupted run resumes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from numseek.corpora.numq.catalog import TABLE_DATASETS, share_queries
from numseek.corpora.numq.collection import Collection, Query
from numseek.eval.cache import Store, digest
from numseek.eval.metrics import CUTOFF, DEPTH, ndcg_from_mask
from numseek.eval.retrievers.catalog import System
from numseek.eval.retrievers.roster import Progress, Roster
from numseek.eval.significance import Scores

SAMPLED_UNITS = 3
_CHUNK = 500  # queries between saves


@dataclass(frozen=True)
class Sample:
    """At most this many documents in each corpus, and this many queries in each dataset. `None` is all."""

    documents: int | None
    queries: int | None


@dataclass(frozen=True)
class Measurement:
    """One system on one dataset: nDCG@100 for each query, in each setting.

    Attributes:
        oracle: With the condition, after the run's documents that fail it are dropped.
        shuffled: With the condition, on the shuffled corpus, if that was run.
    """

    system: str
    corpora: int
    documents: int
    queries: Sequence[Query]
    no_condition: Scores
    condition: Scores
    oracle: Scores
    shuffled: Scores | None


class _Corpus:
    def __init__(self, collection: Collection) -> None:
        self.truth = collection.truth
        self.documents = dict(zip(collection.ids, collection.texts, strict=True))
        self.key = digest(f"{entry.text} {entry.value} {entry.facets}" for entry in collection.entries)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(self.documents)}

    def positions(self, ranking: Sequence[str]) -> NDArray[np.intp]:
        return np.array([self._positions[key] for key in ranking], dtype=np.intp)


class Experiment:
    """Measures datasets one after another with the same running systems."""

    def __init__(self, roster: Roster, cache: Path, progress: Progress) -> None:
        self._roster, self._progress = roster, progress
        self._store = Store(cache / "scores.sqlite")
        self._label, self._done, self._total = "", 0, 0

    def measure(self, dataset: Sequence[Collection], sample: Sample, systems: Sequence[System]) -> list[Measurement]:
        """A measurement for each system that ran to the end."""
        parts = _sampled(dataset, sample)
        # Made-up names tell a model nothing, so shuffling them is left to runs on whole corpora.
        shuffle = dataset[0].dataset in TABLE_DATASETS or sample.documents is None
        queries = [query for _, asked in parts for query in asked]
        scores: dict[tuple[str, bool], list[Scores]] = {}
        self._done, self._total = 0, len(queries) * (1 + shuffle) * len(list(self._running(systems)))
        for collection, asked in parts:
            for shuffled in (False, True) if shuffle else (False,):
                # Systems are the inner loop, so that numseek's modes share one index.
                corpus = _Corpus(collection.shuffled() if shuffled else collection)
                place = " ".join(filter(None, (collection.dataset, collection.part, "shuffled" * shuffled)))
                for system in self._running(systems):
                    self._label = f"{place}: {system.name}"
                    with self._roster.excusing(system):
                        scores.setdefault((system.name, shuffled), []).extend(self._chunks(system, corpus, asked))
        documents = sum(len(collection.entries) for collection, _ in parts)
        measurements = []
        for system in self._running(systems):
            bare, full, oracle = np.concatenate(scores[system.name, False]).T
            moved = np.concatenate(scores[system.name, True])[:, 1] if shuffle else None
            measurements.append(Measurement(system.name, len(parts), documents, queries, bare, full, oracle, moved))
        return measurements

    def _running(self, systems: Sequence[System]) -> Iterator[System]:
        return (system for system in systems if system.name not in self._roster.skipped)

    def _chunks(self, system: System, corpus: _Corpus, queries: Sequence[Query]) -> Iterator[Scores]:
        topics: dict[str, NDArray[np.intp]] = {}
        for start in range(0, len(queries), _CHUNK):
            chunk = queries[start : start + _CHUNK]
            key = digest([str(system.version), f"{CUTOFF}/{DEPTH}", corpus.key, *map(repr, chunk)])
            if system.version is not None and (saved := self._store.get([key])):
                self._advance(len(chunk))
                yield np.frombuffer(saved[key], dtype="<f8").reshape(len(chunk), -1)
                continue
            self._advance(0)
            scores = np.array(list(self._score(system, corpus, chunk, topics)), dtype="<f8")
            if system.version is not None:
                self._store.put({key: scores.tobytes()})
            yield scores

    def _score(
        self, system: System, corpus: _Corpus, queries: Sequence[Query], topics: dict[str, NDArray[np.intp]]
    ) -> Iterator[tuple[float, float, float]]:
        """Without the condition, with it, and with the oracle. Queries share topics, which `topics` remembers."""
        new = list(dict.fromkeys(query.topic for query in queries if query.topic not in topics))
        found = self._roster.rank(system, corpus.documents, new, CUTOFF)
        topics.update(zip(new, map(corpus.positions, found), strict=True))
        found = self._roster.rank(system, corpus.documents, [query.text for query in queries], DEPTH)
        for query, ranking in zip(queries, map(corpus.positions, found), strict=True):
            relevant = corpus.truth.relevant(query.need)
            filtered = ranking[corpus.truth.in_range(query.need)[ranking]]
            bare = ndcg_from_mask(topics[query.topic], relevant)
            yield bare, ndcg_from_mask(ranking, relevant), ndcg_from_mask(filtered, relevant)
            self._advance(1)

    def _advance(self, steps: int) -> None:
        self._done += steps
        self._progress(self._label, self._done, self._total)


def _sampled(dataset: Sequence[Collection], sample: Sample) -> list[tuple[Collection, list[Query]]]:
    if sample.documents is not None and len(dataset) > SAMPLED_UNITS:
        # Neighbouring units are of one kind, so even steps give different kinds.
        step = len(dataset) // SAMPLED_UNITS
        dataset = dataset[dataset[0].seed % step :: step]
    counts = [None] * len(dataset) if sample.queries is None else share_queries(sample.queries, dataset)
    kept = [(whole.sample(sample.documents), count) for whole, count in zip(dataset, counts, strict=True) if count != 0]
    return [(collection, collection.queries(count)) for collection, count in kept]
