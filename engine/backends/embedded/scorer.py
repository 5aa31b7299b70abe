"""One query's work in one segment: filters, text scores, and the choice between exact and approximate search."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.filters import EVERYTHING, AllOf, AnyOf, Filter, Not, Order
from numseek.engine.backends.protocol import BM25_K1, Array, Fusion, Vectors

# Exact scoring reads every passing vector. Beyond this many, a segment's codes pick the ones to read.
EXACT_UP_TO = 8_000
_SCORED_WHOLE_UP_TO = 4_096  # smaller segments are scored once, for all of a query's filters
_SHORTLIST_FACTOR = 3
_MIN_SHORTLIST = 100


class SegmentScorer:
    """Documents and passages are numbered as in the segment."""

    def __init__(self, view: SegmentView, vector: Vectors | None, terms: Sequence[str]) -> None:
        self.view = view
        self.postings = {term: view.postings(term) for term in terms}
        self.approximate = False
        self.most_passing = 0
        self.top_bm25 = 0.0
        self._vector = vector
        self._masks: dict[int, tuple[Filter, Array]] = {}
        self._bm25 = np.zeros(view.stored_passages, np.float32)
        self._cosines: Array | None = None
        if vector is not None and view.stored_passages <= _SCORED_WHOLE_UP_TO:
            self._cosines = view.segment.passage_vectors.dot(vector, np.arange(view.stored_passages))

    def weigh_terms(self, weights: Mapping[str, float]) -> None:
        """Compute BM25, given each term's weight in the whole index."""
        for term, (passages, counts) in self.postings.items():
            if len(passages):
                frequencies = counts.astype(np.float32)
                saturated = frequencies / (frequencies + self.view.length_norms.take(passages))
                scores = self._bm25.take(passages) + saturated * np.float32(weights[term] * (BM25_K1 + 1))
                self._bm25[passages] = scores
                self.top_bm25 = max(self.top_bm25, float(scores.max()))

    def scores(self, passages: Array) -> tuple[Array, Array]:
        """The cosine and the BM25 score of each passage."""
        if self._cosines is not None:
            cosines = self._cosines.take(passages)
        elif self._vector is not None:
            cosines = self.view.segment.passage_vectors.dot(self._vector, passages)
        else:
            cosines = np.zeros(len(passages), np.float32)
        return cosines, self._bm25.take(passages)

    def passing(self, filter_: Filter) -> Array:
        """A mask of the live documents that pass."""
        mask = self._mask(filter_)
        return mask if self.view.live is None else mask & self.view.live

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> tuple[Array, Array]:
        """The most relevant documents that pass, and their relevance."""
        mask = self.passing(filter_)
        passages = mask if self.view.one_passage_each else mask.take(self.view.arrays["passage_documents"])
        passing = int(np.count_nonzero(passages))
        shortlist = max(_SHORTLIST_FACTOR * limit, _MIN_SHORTLIST)
        documents = self._shortlisted(passages, passing, fusion, shortlist)
        exact = documents is None or len(documents) < limit
        if filter_ is not EVERYTHING or fusion.lexical_weight:  # the topic's survey is not what a reader asks about
            self.approximate |= not exact
            self.most_passing = max(self.most_passing, passing)
        if documents is None or exact:
            documents = mask.nonzero()[0]
        relevance = self._relevance(documents, fusion)
        kept = least(-relevance, self.view.arrays["id_keys"], documents, limit)
        return documents[kept], relevance[kept]

    def first(
        self, filter_: Filter, orders: Sequence[Order], fusion: Fusion, at_least: float, limit: int
    ) -> tuple[Array, Array, Array]:
        """The documents that come first in the orders and are relevant enough, with their relevance and keys."""
        documents, keys = self._keyed(self.passing(filter_), orders)
        id_keys = self.view.arrays["id_keys"]
        reach = 4 * limit
        while True:
            # Score only as far along the order as it takes to find enough that are on the topic.
            tried = least(keys, id_keys, documents, reach)
            relevance = self._relevance(documents[tried], fusion)
            relevant = relevance >= at_least
            if len(np.unique(documents[tried][relevant])) >= limit or reach >= len(keys):
                break
            reach *= 6
        order = np.argsort(keys[tried][relevant], kind="stable")
        rows, relevance = tried[relevant][order], relevance[relevant][order]
        _, leading = np.unique(documents[rows], return_index=True)
        return documents[rows[leading]], relevance[leading], keys[rows[leading]]

    def _keyed(self, mask: Array, orders: Sequence[Order]) -> tuple[Array, Array]:
        """The document and sort key of each fact that an order covers, in the documents that pass."""
        arrays = self.view.arrays
        documents, keys = [np.empty(0, np.int64)], [np.empty(0)]
        for order in orders:
            for rows, passing in self.view.column_rows(order.facts):
                owners = arrays["column_documents"][rows]
                wanted = (mask.take(owners) if passing is None else mask.take(owners) & passing).nonzero()[0]
                documents.append(owners[wanted])
                keys.append(order.keys(arrays["column_firsts"][rows][wanted], arrays["column_lasts"][rows][wanted]))
        return np.concatenate(documents), np.concatenate(keys)

    def _shortlisted(self, passages: Array, passing: int, fusion: Fusion, size: int) -> Array | None:
        """The documents worth scoring exactly, or None if all should be."""
        codes = self.view.segment.codes
        if codes is None or self._vector is None or passing <= max(EXACT_UP_TO, 2 * size):
            return None
        found = [codes.search(self._vector, passages, passing, size)]
        if fusion.lexical_weight and self.top_bm25:
            matching = (passages & (self._bm25 > 0)).nonzero()[0]
            if len(matching) > size:
                matching = matching[np.argpartition(self._bm25.take(matching), -size)[-size:]]
            found.append(matching)
        return np.unique(self.view.documents_of(np.concatenate(found))).astype(np.int64)

    def _relevance(self, documents: Array, fusion: Fusion) -> Array:
        passages, owners = self.view.passages_of(documents)
        relevance = fusion.relevance(*self.scores(passages))
        if len(passages) == len(documents):
            return relevance
        return np.maximum.reduceat(relevance, owners.searchsorted(np.arange(len(documents))))

    def _mask(self, filter_: Filter) -> Array:
        # Stages share parts of their filters. The filter is kept beside its mask, so that its id stays its own.
        if id(filter_) not in self._masks:
            self._masks[id(filter_)] = filter_, self._evaluate(filter_)
        return self._masks[id(filter_)][1]

    def _evaluate(self, filter_: Filter) -> Array:
        match filter_:
            case AllOf(()) | AnyOf(()):
                return np.full(self.view.size, isinstance(filter_, AllOf))
            case AllOf(parts):
                return reduce(np.logical_and, map(self._mask, parts))
            case AnyOf(parts):
                return reduce(np.logical_or, map(self._mask, parts))
            case Not(part):
                return ~self._mask(part)
            case _:
                return self.view.mask(filter_)


def least(keys: Array, id_keys: Array, documents: Array, limit: int) -> Array:
    """The positions of the `limit` least keys. Among equals, documents with lower id keys win."""
    if len(keys) <= limit:
        return np.arange(len(keys))
    cut = np.partition(keys, limit - 1)[limit - 1]
    better, equal = (keys < cut).nonzero()[0], (keys == cut).nonzero()[0]
    if (wanted := limit - len(better)) < len(equal):
        equal = equal[np.argpartition(id_keys.take(documents[equal]), wanted - 1)[:wanted]]
    return np.concatenate([better, equal])
