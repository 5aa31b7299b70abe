"""The seam between the engine and storage. Reading, planning, verdicts and fusion all lie on the engine's side."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from numseek.engine.backends.filters import Filter, Ruler
from numseek.engine.backends.link import Facts
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Embedded, Stored
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.ingestion import Writer
from numseek.indexer.label import Label

Array = NDArray[Any]
Vectors = NDArray[np.float32]

BM25_K1, BM25_B = 1.2, 0.75
REMEMBERED_VALUES = 50_000


def idf(holding: int, passages: int) -> float:
    """BM25's weight for a term that some of the passages have. A cluster may count more than its state had."""
    return math.log(1 + (max(passages - holding, 0) + 0.5) / (holding + 0.5))


class OutdatedError(NumseekError):
    """A document changed while a search was using it. The back end makes sure that a second try is not upset so."""


class TextQuery(NamedTuple):
    """A passage's relevance is linear in its cosine and its BM25 score. A document has that of its best passage.

    `vector` has unit length, or is None where there is no topic. `terms` gives each its weight. A back end gives BM25
    as a share of the score of an average passage that has, once each, those of the terms that the index has.
    """

    vector: Vectors | None
    terms: Mapping[str, float]
    dense_weight: float = 0.0
    lexical_weight: float = 0.0
    bias: float = 0.0

    def relevance(self, cosines: Array, bm25: Array) -> Array:
        """The relevance of passages with these scores."""
        relevance: Array = cosines * np.float64(self.dense_weight) + self.bias
        relevance += bm25 * np.float64(self.lexical_weight)
        return relevance


NO_TEXT = TextQuery(None, {})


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
class Candidates(Facts):
    """What ranking needs of some documents, or of some passages, each of which then has itself as its one passage.

    `passage_owners` ascend, and `passage_numbers` count within a document. Of a very long one, a back end may give
    only the best passages.
    """

    id_keys: Array
    passage_owners: Array
    passage_numbers: Array
    passage_starts: Array
    passage_ends: Array
    cosines: Array
    bm25: Array


class Searcher(Protocol):
    """One query's view of a snapshot's documents, or of its passages. It may remember filters between calls.

    A handle means something only to the searcher that gave it, and handles are given and taken in ascending order.
    Where a limit falls among equals, the documents with the lower id keys are kept.
    """

    def expect(self, filter_: Filter, text: TextQuery) -> None:
        """Hint that several questions will be about parts of one set, ranked by a text. It changes no answer."""
        ...

    def counts(self, filters: Sequence[Filter]) -> list[int]:
        """How many pass each filter."""
        ...

    def tally(self, entries: Sequence[str], within: Filter) -> list[int]:
        """For each entry of the dictionary, how many of the documents that pass are filed under it."""
        ...

    def entries(self, prefix: str, within: Filter) -> dict[str, int]:
        """The tally of every entry that begins with a prefix, unless it is 0, by what follows the entry's colon."""
        ...

    def best(self, filter_: Filter, text: TextQuery, limit: int) -> Array:
        """The most relevant that pass. There are `limit` of them, if that many pass."""
        ...

    def first(self, filter_: Filter, order: Ruler, text: TextQuery, limit: int) -> Array:
        """Of those that pass and have a finite key, the `limit` with the least. They will be ranked by `text`."""
        ...

    def every(self, filter_: Filter) -> Array:
        """All that pass."""
        ...

    def passing(self, filters: Sequence[Filter], handles: Array) -> list[Array]:
        """For each filter, whether each of these passes it."""
        ...

    def sample(self, filter_: Filter, limit: int) -> Vectors:
        """The vectors of the opening passages of those documents that pass and have the lowest id keys."""
        ...

    def id_keys(self, handles: Array) -> Array:
        """The keys of their documents' ids."""
        ...

    def column(self, key: int, handles: Array) -> Column:
        """The values that these have in the field with a name key."""
        ...

    def candidates(self, handles: Array, text: TextQuery, *, with_facts: bool = True) -> Candidates:
        """Their passages with their scores, and their facts."""
        ...

    def number_vectors(self, handles: Array) -> Vectors:
        """The NEKG vectors that candidates' facts refer to."""
        ...

    def records(self, handles: Array) -> list[Stored]:
        """Their stored documents. Here the handles may come in any order."""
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
    def passages(self) -> int: ...

    @property
    def labels(self) -> Sequence[Label]: ...

    @property
    def label_counts(self) -> Array: ...

    @property
    def label_sizes(self) -> Array:
        """For each label, the sums of label.size_moments over its live facts."""
        ...

    @property
    def spellings(self) -> Memo[int, Any]:
        """Where the engine keeps the field values that it has read, by their keys."""
        ...

    def field_names(self) -> Iterator[str]:
        """The dotted name of every field that a document has. One may come twice, and later ones may cost more."""
        ...

    def searcher(self, *, passages: bool = False) -> Searcher:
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

    def writer(
        self, choose_header: Callable[[Header | None], Header], *, rereading: bool = False
    ) -> AbstractContextManager[Writer]:
        """Start a change. `choose_header` sees the stored header, if any, and gives the one to write.

        An index of an older format may refuse any change but `rereading` it all.
        """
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
