"""The seam between the engine and storage. Reading, planning, verdicts and fusion all lie on the engine's side."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from numseek.engine.backends.filters import Filter, Order
from numseek.engine.backends.link import Occurrences
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Embedded, Record
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.ingestion import Writer
from numseek.indexer.label import Label

Array = NDArray[Any]
Vectors = NDArray[np.float32]

BM25_K1, BM25_B = 1.2, 0.75
SAMPLE_SIZE = 256
MIN_POOL = 200
REMEMBERED_VALUES = 50_000
RANKED_WHOLE_UP_TO = 3000  # passages


class OutdatedError(NumseekError):
    """A document changed while a search was using it. The back end makes sure that a second try is not upset so."""


class TextQuery(NamedTuple):
    """A unit vector, or None where there is no topic, and the BM25 weight of each term."""

    vector: Vectors | None
    terms: Mapping[str, float]


class Fusion(NamedTuple):
    """A passage's relevance is linear in its cosine and its BM25 score. A document's is that of its best passage."""

    dense_weight: float
    lexical_weight: float
    bias: float = 0.0

    def relevance(self, cosines: Array, bm25: Array) -> Array:
        """The relevance of passages with these scores."""
        relevance: Array = cosines.astype(np.float64) * self.dense_weight + self.bias
        relevance += bm25 * np.float64(self.lexical_weight)
        return relevance


# Asks for the passages nearest a topic, to set the scale of its scores. A rough answer will do.
COSINE = Fusion(1.0, 0.0)


class Bar(NamedTuple):
    """A document clears it if it has `at_least` this relevance, or passes `exempt`."""

    fusion: Fusion
    at_least: float
    exempt: Filter


class Found(NamedTuple):
    """Documents in no particular order. A handle means something only to the searcher that gave it."""

    handles: Array
    relevance: Array


class Column(NamedTuple):
    """Some documents' values of one field. Each has its document's position in `owners`, which ascend, and a code.

    A code is a place in `keys`, which has value keys in order, and in `numbers`, which has NaN for what is no number.
    """

    owners: Array
    codes: Array
    keys: Array
    numbers: Array

    @classmethod
    def of(cls, owners: Array, values: Array) -> "Column":
        """`values` have the fields of storage.arrays.FIELD_VALUE."""
        keys, examples, codes = np.unique(values["value"], return_index=True, return_inverse=True)
        return cls(owners, codes, keys, values["number"].take(examples))


@dataclass(frozen=True, slots=True)
class Candidates:
    """What ranking needs of some documents. An `owners` array gives each row's document, and ascends.

    Every document has at least one passage here; of a very long one, a back end may give only the best. `facts` has
    the type storage.arrays.FACT, with labels numbered as in the snapshot and vectors as handles for `number_vectors`.
    `occurrences` finds words in the facts' contexts. With `are_passages`, each candidate is one passage of a document.
    """

    id_keys: Array
    passage_owners: Array
    passage_numbers: Array
    passage_starts: Array
    passage_ends: Array
    cosines: Array
    bm25: Array
    fact_owners: Array
    facts: Array
    occurrences: Callable[[Iterable[str]], Iterable[Occurrences]]
    are_passages: bool = False


class Searcher(Protocol):
    """One query's view of a snapshot. It may remember scores and filters between calls.

    Where a limit falls among equals, the documents with the lower id keys are kept.
    """

    @property
    def pool(self) -> int:
        """How many candidates to take from a stage at least. Taking every document makes the ranking exact."""
        ...

    @property
    def is_exhaustive(self) -> bool:
        """Whether the pool is larger than the index."""
        ...

    def top_bm25(self) -> float:
        """The best BM25 score of any passage in the index."""
        ...

    def count(self, filter_: Filter) -> int:
        """How many documents pass."""
        ...

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> Found:
        """The most relevant documents that pass. There are `limit` of them, if that many pass."""
        ...

    def first(self, filter_: Filter, orders: Sequence[Order], bar: Bar, limit: int) -> Found:
        """Of the documents that pass and clear the bar, those with the least key in any order."""
        ...

    def every(self, filter_: Filter, fusion: Fusion, at_least: float) -> Array:
        """The ascending handles of all the documents that pass and have `at_least` this relevance. It is exact."""
        ...

    def column(self, key: int, handles: Array) -> Column:
        """The values that some documents have in the field with a name key. A handle may be repeated."""
        ...

    def candidates(self, handles: Array) -> Candidates:
        """The passages and facts of documents that were found. The handles ascend."""
        ...

    def number_vectors(self, handles: Array) -> Vectors:
        """The NEKG vectors that candidates' facts refer to."""
        ...

    def records(self, handles: Array) -> list[Record]:
        """The stored documents, in the order given."""
        ...

    def strategies(self) -> tuple[str, ...]:
        """How each part of the index was scored, in words."""
        ...


class Snapshot(Protocol):
    """An index at one moment. `label_counts` has the number of live facts with each label."""

    @property
    def header(self) -> Header: ...

    @property
    def size(self) -> int: ...

    @property
    def labels(self) -> Sequence[Label]: ...

    @property
    def label_counts(self) -> Array: ...

    @property
    def label_sizes(self) -> Array:
        """For each label, the sums of label.size_moments over its live facts."""
        ...

    @property
    def sample(self) -> Vectors:
        """The opening passages of the SAMPLE_SIZE documents with the lowest id keys."""
        ...

    @property
    def spellings(self) -> Memo[int, Any]:
        """Where the engine keeps the field values that it has read, by their keys."""
        ...

    def field_names(self) -> Iterator[str]:
        """The dotted name of every field that a document has. One may come twice, and later ones may cost more."""
        ...

    def searcher(self, text: TextQuery) -> Searcher:
        """Start a query."""
        ...

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that are here."""
        ...

    def scan(self) -> Iterator[list[Embedded]]:
        """Every document, in batches."""
        ...

    def storage(self) -> dict[str, Any]:
        """Figures for `info`: at least "passages" and "bytes"."""
        ...


class Backend(Protocol):
    """Where an index lives. Every failure is a NumseekError, and `location` never holds a credential."""

    @property
    def location(self) -> str: ...

    def snapshot(self) -> Snapshot | None:
        """The newest state, or None if there is no index yet. It is the same object for as long as nothing changes."""
        ...

    def writer(self, choose_header: Callable[[Header | None], Header]) -> AbstractContextManager[Writer]:
        """Start a change. `choose_header` sees the stored header, if any, and gives the one to write."""
        ...

    def compact(self) -> None:
        """Merge everything, and drop what is no longer needed."""
        ...

    def check(self) -> None:
        """Raise if anything stored is damaged."""
        ...

    def close(self) -> None:
        """Let go of files and connections."""
        ...
