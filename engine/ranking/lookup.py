"""What an index can tell of words. Terms are stored by hash, so spellings are read from a few of its documents."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasTerm, all_of
from numseek.engine.backends.protocol import Array, Fusion, Snapshot, TextQuery
from numseek.engine.memo import Memo
from numseek.engine.ranking.census import count_of
from numseek.indexer.analysis import Record
from numseek.indexer.document import Document
from numseek.indexer.records.values import leaves
from numseek.indexer.terms import WORD, terms

_Value = TypeVar("_Value")
_BY_TERMS = Fusion(0.0, 1.0)
_SAMPLED_DOCUMENTS = 1000
_CHARACTERS_SAMPLED = 1500
_LONGEST_SEARCHED_FIELD = 200
_MEMOS: WeakKeyDictionary[Snapshot, Memo[object, Any]] = WeakKeyDictionary()


class Lookup:
    """Answers are kept for as long as the snapshot is."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._memo = _MEMOS.get(snapshot) or _MEMOS.setdefault(snapshot, Memo(2048))

    def remembered(self, key: object, compute: Callable[[], _Value]) -> _Value:
        value: _Value = self._memo.get(key, compute)
        return value

    def has(self, phrase: str) -> bool:
        """Whether some document has all of a phrase's terms."""
        return count_of(self.snapshot, holding(phrase)) > 0

    def documents(self, filter_: Filter, near: str, limit: int) -> list[Document]:
        """Documents that pass, those with most of some words first."""
        if filter_ is NOTHING:
            return []
        searcher = self.snapshot.searcher(TextQuery(None, dict.fromkeys(terms(near), 1.0)))
        found = searcher.best(filter_, _BY_TERMS, limit)
        handles = found.handles[np.argsort(-found.relevance, kind="stable")]
        return [record.document for record in searcher.records(handles)]

    def facts(self, filter_: Filter, near: str, limit: int) -> list[tuple[Record, Array]]:
        """As `documents`, each with its facts."""
        searcher = self.snapshot.searcher(TextQuery(None, dict.fromkeys(terms(near), 1.0)))
        handles = np.sort(searcher.best(filter_, _BY_TERMS, limit).handles)
        if not len(handles):
            return []
        found = searcher.candidates(handles)
        own = np.split(found.facts, found.fact_owners.searchsorted(np.arange(1, len(handles))))
        return list(zip(searcher.records(handles), own, strict=True))

    def of_kind(self, kind: str) -> Array:
        """Which labels are of a kind."""
        return self.remembered(
            ("kind", kind), lambda: np.array([one.kind == kind for one in self.snapshot.labels], bool)
        )

    def sampled_words(self) -> Counter[str]:
        """The words of a sample of the documents, with how many have each."""

        def count() -> Counter[str]:
            return words_of(self.documents(EVERYTHING, "", _SAMPLED_DOCUMENTS), _CHARACTERS_SAMPLED)

        return self.remembered("words", count)


def holding(phrase: str) -> Filter:
    """The documents that have all of a phrase's terms."""
    return all_of(*map(HasTerm, dict.fromkeys(terms(phrase))))


def searched_text(document: Document, characters: int | None = None) -> str:
    """A document's text, and a line for each field that is searched with it."""
    values = (value for _, value in leaves(document.fields) if isinstance(value, str))
    return "\n".join([document.text[:characters], *(one for one in values if len(one) <= _LONGEST_SEARCHED_FIELD)])


def words_of(documents: Iterable[Document], characters: int | None = None) -> Counter[str]:
    """How many of the documents have each word, in lower case."""
    counts: Counter[str] = Counter()
    for document in documents:
        counts.update(set(WORD.findall(searched_text(document, characters).lower())))
    return counts
