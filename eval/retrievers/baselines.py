"""BM25, dense search and their fusion. Each scores every document exactly."""

import math
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from numseek.eval.cache import CachedEncoder
from numseek.eval.retrievers.protocol import best_ids

_WORD = re.compile(r"\w\w+")  # as in bm25s and scikit-learn, one character is not a word
# Lucene's English stop words.
_STOP_WORDS = frozenset((
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no", "not", "of",
    "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to", "was", "will", "with",
))  # fmt: skip
_RRF_K = 60


class Scorer(ABC):
    """A retriever that gives every document a score."""

    def index(self, documents: Mapping[str, str], /) -> None:
        """Take a new corpus."""
        self._ids = list(documents)
        self.prepare(list(documents.values()))

    def search(self, queries: Sequence[str], k: int, /) -> list[list[str]]:
        """The best ids for each query."""
        return [best_ids(self._ids, scores, k) for scores in self.scores(queries)]

    @abstractmethod
    def prepare(self, texts: Sequence[str]) -> None:
        """Get ready to score these texts."""

    @abstractmethod
    def scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        """For each query, a score per text."""


class BM25(Scorer):
    """BM25 on stemmed words by rank-bm25, set up to score as bm25s does."""

    def __init__(self) -> None:
        import Stemmer

        self._stemmer = Stemmer.Stemmer("english")

    def prepare(self, texts: Sequence[str]) -> None:
        from rank_bm25 import BM25Okapi

        # rank-bm25 divides by zero on a corpus with no words.
        model = BM25Okapi([self._terms(text) or [""] for text in texts])
        # Lucene's weights. rank-bm25's own give a word in half of the documents none, and a commoner one more.
        holding = Counter(term for counts in model.doc_freqs for term in counts)
        model.idf = {term: math.log((len(texts) + 1) / (count + 0.5)) for term, count in holding.items()}
        self._count, self._vocabulary = len(texts), model.idf
        # rank-bm25 walks the corpus for each term. A score is a sum over terms, so common ones are walked once.
        self._term_scores = lru_cache(maxsize=256)(lambda term: model.get_scores([term]))

    def scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        for query in queries:
            known = [term for term in self._terms(query) if term in self._vocabulary]
            yield sum(map(self._term_scores, known), np.zeros(self._count))

    def _terms(self, text: str) -> list[str]:
        terms: list[str] = self._stemmer.stemWords([w for w in _WORD.findall(text.lower()) if w not in _STOP_WORDS])
        return terms


class Dense(Scorer):
    """Cosine similarity of one vector per text. The encoder gives rows of unit length."""

    def __init__(self, encoder: CachedEncoder) -> None:
        self._encoder = encoder

    def prepare(self, texts: Sequence[str]) -> None:
        self._vectors = self._encoder.encode(texts)

    def scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        vectors = self._encoder.encode_queries(queries)
        for start in range(0, len(vectors), 64):
            yield from vectors[start : start + 64] @ self._vectors.T


class Hybrid(Scorer):
    """Reciprocal rank fusion of whole rankings."""

    def __init__(self, *parts: Scorer) -> None:
        self._parts = parts

    def prepare(self, texts: Sequence[str]) -> None:
        for part in self._parts:
            part.prepare(texts)

    def scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        for rows in zip(*(part.scores(queries) for part in self._parts), strict=True):
            fused = np.zeros(len(rows[0]))
            for row in rows:
                fused[np.argsort(-row, kind="stable")] += 1 / (_RRF_K + np.arange(1, len(row) + 1))
            yield fused
