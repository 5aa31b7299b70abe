"""Fetched documents as the flat arrays that the engine ranks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from numseek.engine.backends.link import Occurrences
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import POSTING, SPAN, STORED_FACT, term_code, unpacked
from numseek.engine.backends.opensearch.statistics import Vocabulary
from numseek.engine.backends.protocol import Array, Candidates, Vectors
from numseek.indexer.nekg import scales
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import FACT, offsets_of, rows_of
from numseek.indexer.storage.quantity_columns import NumberVectors

RANKED_FIELDS = {"spans": SPAN, "facts": STORED_FACT, "contexts": POSTING}


class Packed(NamedTuple):
    """One packed field of some documents: all their rows, and how many each has."""

    rows: Array
    sizes: Array

    @classmethod
    def of(cls, parts: Sequence[bytes], dtype: np.dtype[Any]) -> "Packed":
        """From each document's bytes."""
        return cls(np.frombuffer(b"".join(parts), dtype), np.array(list(map(len, parts)), np.int64) // dtype.itemsize)

    @property
    def owners(self) -> Array:
        """The position of each row's document."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def take(self, positions: Array) -> "Packed":
        """That of some of the documents."""
        rows, _ = rows_of(offsets_of(self.sizes), positions)
        return Packed(self.rows.take(rows, axis=0), self.sizes.take(positions))


def packed_fields(hits: Sequence[Json], types: dict[str, np.dtype[Any]]) -> dict[str, Packed]:
    """Some fields of some hits."""
    return {name: Packed.of([unpacked(hit, name) for hit in hits], dtype) for name, dtype in types.items()}


class Postings:
    """A field of POSTING entries, by word. `offsets` say where each document's passages or facts start among all."""

    def __init__(self, entries: Packed, offsets: Array) -> None:
        words, places = entries.rows["term"].astype(np.uint64), entries.rows["place"].astype(np.int64)
        order = np.argsort(words)
        self._words = words.take(order)
        self.rows = (offsets[:-1].repeat(entries.sizes) + (places >> 8)).astype(np.int32).take(order)
        self.tallies = places.astype(np.uint8).take(order)

    def run(self, word: str) -> slice:
        """A word's entries."""
        first = term_code(word) << 16
        start = self._words.searchsorted(np.uint64(first))
        return slice(start, self._words.searchsorted(np.uint64(first | 0xFFFF), "right"))

    def lengths(self, run: slice) -> Array:
        """The lengths of some entries' passages."""
        return self._words[run].astype(np.uint16)


class Rows:
    """Documents with the RANKED_FIELDS, known by position. Fact n has the vectors `first_vector` + 2n and the next."""

    def __init__(self, keys: Array, fields: dict[str, Packed], vocabulary: Vocabulary, first_vector: int = 0) -> None:
        self.keys, self._fields = keys, fields
        self.passage_offsets = offsets_of(fields["spans"].sizes)
        stored, self._stored_offsets = fields["facts"].rows, offsets_of(fields["facts"].sizes)
        # A label that is newer than the vocabulary is in no filter of this query, so it is no evidence either.
        known = np.isin(stored["label"], vocabulary.sorted_keys)
        self._known, self.fact_offsets = known.nonzero()[0], offsets_of(known).take(self._stored_offsets)
        stored, self.facts = stored[known], np.empty(len(self._known), FACT)
        for name in "first", "last", "open", "passage", "cell", "start", "end":
            self.facts[name] = stored[name]
        self.facts["label"] = vocabulary.by_key[vocabulary.sorted_keys.searchsorted(stored["label"])]
        self.facts["first_vector"] = first_vector + 2 * np.arange(len(stored))
        self.facts["last_vector"] = self.facts["first_vector"] + 1

    def candidates(self, positions: Array, cosines: Array, bm25: Array) -> Candidates:
        """Some of the documents, given the scores of all the passages."""
        passages, owners = rows_of(self.passage_offsets, positions)
        rows, fact_owners = rows_of(self.fact_offsets, positions)
        starts, ends = self._fields["spans"].rows.take(passages, axis=0).T
        return Candidates(
            id_keys=self.keys.take(positions),
            passage_owners=owners,
            passage_numbers=passages - self.passage_offsets.take(positions).take(owners),
            passage_starts=starts,
            passage_ends=ends,
            cosines=cosines.take(passages),
            bm25=bm25.take(passages),
            fact_owners=fact_owners,
            facts=self.facts.take(rows),
            occurrences=partial(self.occurrences, rows=rows),
        )

    def occurrences(self, words: Iterable[str], rows: Array) -> Iterator[Occurrences]:
        """Where words stand in the contexts of some facts."""
        contexts, positions = self._contexts, np.full(self._stored_offsets[-1], -1, np.int32)
        positions[self._known.take(rows)] = np.arange(len(rows))
        for word in words:
            run = contexts.run(word)
            if run.start < run.stop:
                facts = positions.take(contexts.rows[run])
                yield Occurrences(word, facts[facts >= 0], contexts.tallies[run][facts >= 0])

    @cached_property
    def _contexts(self) -> Postings:
        return Postings(self._fields["contexts"], self._stored_offsets)


def number_vectors(facts: Array, handles: Array, vocabulary: Vocabulary, settings: Settings) -> Vectors:
    """The table is shipped with numseek, so these are cheaper to make than to fetch."""
    facts = facts[handles // 2]
    used, facts["label"] = np.unique(facts["label"], return_inverse=True)
    table = NumberVectors(settings)
    table.assign(facts, [vocabulary.labels[number] for number in used.tolist()])
    vectors = np.concatenate([np.empty((0, scales.DIMENSIONS), np.float32), *table.blocks()])
    chosen: Vectors = vectors[np.where(handles % 2, facts["last_vector"], facts["first_vector"])]
    return chosen
