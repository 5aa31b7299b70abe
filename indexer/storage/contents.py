"""What a segment holds, whether it is stored or still a draft in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numseek.indexer.analysis import Analysis
from numseek.indexer.dictionary import fitted
from numseek.indexer.label import Label
from numseek.indexer.records.values import field_values
from numseek.indexer.storage.arrays import FACT, FIELD_VALUE, SCHEMA, Array, offsets_of
from numseek.indexer.storage.postings import Postings, invert
from numseek.indexer.storage.vectors import Vectors
from numseek.indexer.terms import key_of

# Each inverted list's arrays, in the order of the fields of Postings.
POSTINGS = {
    "term": ("term_keys", "term_offsets", "term_passages", "term_counts"),
    "value": ("value_keys", "value_offsets", "value_documents"),
    "entry": ("entry_keys", "entry_offsets", "entry_documents"),
    "context": ("context_keys", "context_offsets", "context_facts", "context_places"),
    "field": ("field_keys", "field_offsets", "field_documents", "field_values"),
}
SEPARATOR = b"\xff"  # between the parts of a record. UTF-8 never has this byte
_MAX_TERM_COUNT = 255  # BM25 has long since saturated


class Contents(ABC):
    """The input of a merge. `live` is False for each deleted document."""

    arrays: dict[str, Array]
    labels: list[Label]
    live: Array

    @abstractmethod
    def vector_blocks(self) -> Iterator[Vectors]:
        """Every passage's vector, in order."""

    @abstractmethod
    def record_bytes(self, start: int, stop: int) -> bytes:
        """The stored records of a run of documents."""

    @property
    def live_passages(self) -> Array:
        """Whether each passage's document is live."""
        return np.repeat(self.live, np.diff(self.arrays["passage_offsets"]))

    @property
    def live_facts(self) -> Array:
        """Whether each fact's document is live."""
        return np.repeat(self.live, np.diff(self.arrays["fact_offsets"]))

    def postings(self, name: str) -> Postings:
        """One of the inverted lists."""
        return Postings(*map(self.arrays.__getitem__, POSTINGS[name]))

    def find(self, id_keys: Array) -> Array:
        """The live document with each id key, or -1."""
        stored = self.arrays["sorted_id_keys"]
        places = np.minimum(stored.searchsorted(id_keys), len(stored) - 1)
        documents = self.arrays["sorted_id_documents"][places]
        return np.where((stored[places] == id_keys) & self.live[documents], documents, -1)

    def remove(self, id_keys: Array) -> int:
        """Mark documents as deleted, and count them. Snapshots that share the old marks keep them."""
        documents = self.find(id_keys)
        documents = documents[documents >= 0]
        if len(documents):
            self.live = self.live.copy()
            self.live[documents] = False
        return len(documents)


class Draft(Contents):
    """One batch of documents, in arrays."""

    def __init__(self, analyses: Sequence[Analysis], vectors: Vectors) -> None:
        self._vectors = vectors
        stored = (analysis.record.stored() for analysis in analyses)
        lines = [SEPARATOR.join([id_.encode(), text.encode(), rest]) for id_, text, rest in stored]
        self._records = b"".join(lines)
        self.live = np.ones(len(analyses), bool)
        numbering: dict[Label, int] = {}
        facts = [
            (*fact[:4], numbering.setdefault(fact.label, len(numbering)), *fact[5:], 0, 0)
            for analysis in analyses
            for fact in analysis.facts
        ]
        self.labels = list(numbering)
        id_keys = np.array([key_of(analysis.record.id) for analysis in analyses], np.int64)
        spans = np.array([span for analysis in analyses for span in analysis.spans], np.int32)
        passages = [counts for analysis in analyses for counts in analysis.term_counts]
        self.arrays = {
            "id_keys": id_keys,
            "sorted_id_keys": np.sort(id_keys),
            "sorted_id_documents": np.argsort(id_keys),
            "record_offsets": offsets_of([len(line) for line in lines]),
            "passage_offsets": offsets_of([len(analysis.spans) for analysis in analyses]),
            "passage_starts": spans[:, 0],
            "passage_ends": spans[:, 1],
            "passage_lengths": np.array([counts.total() for counts in passages], np.int32),
            "fact_offsets": offsets_of([len(analysis.facts) for analysis in analyses]),
            "facts": np.array(facts, FACT),
        }
        term_counts = np.minimum([count for counts in passages for count in counts.values()], _MAX_TERM_COUNT)
        self._file("term", [list(map(key_of, counts)) for counts in passages], term_counts.astype(np.uint8))
        self._file("value", [list(analysis.field_keys) for analysis in analyses])
        self._file("entry", [list(set(map(fitted, analysis.entries))) for analysis in analyses])
        contexts = [context for analysis in analyses for context in analysis.contexts]
        places = np.frombuffer(b"".join(bytes(context.values()) for context in contexts), np.uint8)
        self._file("context", [list(map(key_of, context)) for context in contexts], places)
        values = [field_values(analysis.record.fields) for analysis in analyses]
        payload = np.array([value[1:] for own in values for value in own], FIELD_VALUE)
        self._file("field", [[value.name for value in own] for own in values], payload)

    def _file(self, name: str, keys_by_owner: list[list[Any]], payload: Array | None = None) -> None:
        keys = np.array([key for keys in keys_by_owner for key in keys], SCHEMA[POSTINGS[name][0]])
        owners = np.repeat(np.arange(len(keys_by_owner), dtype=np.int32), [len(keys) for keys in keys_by_owner])
        parts = (part for part in invert(keys, owners, payload) if part is not None)
        self.arrays.update(zip(POSTINGS[name], parts, strict=True))

    def vector_blocks(self) -> Iterator[Vectors]:
        yield self._vectors

    def record_bytes(self, start: int, stop: int) -> bytes:
        offsets = self.arrays["record_offsets"]
        return self._records[offsets[start] : offsets[stop]]
