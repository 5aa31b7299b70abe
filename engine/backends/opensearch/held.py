"""Searches the documents that the client holds, and asks the cluster nothing."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import (
    AllOf,
    AnyOf,
    Filter,
    HasAmount,
    HasNumber,
    HasQuantity,
    HasTerm,
    HasValue,
    IsLong,
    Leaf,
    Not,
    Order,
)
from numseek.engine.backends.link import LabelSet, Link
from numseek.engine.backends.opensearch.fields import column_of
from numseek.engine.backends.opensearch.holding import Table
from numseek.engine.backends.opensearch.rows import Postings, Rows, number_vectors
from numseek.engine.backends.opensearch.statistics import Statistics
from numseek.engine.backends.opensearch.terms import rarity
from numseek.engine.backends.protocol import (
    BM25_B,
    BM25_K1,
    COSINE,
    Array,
    Bar,
    Candidates,
    Column,
    Found,
    Fusion,
    TextQuery,
    Vectors,
)
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Record
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import offsets_of, rows_of


class _Facts(NamedTuple):
    """The facts with some labels, as columns."""

    rows: Array
    owners: Array
    labels: Array
    first: Array
    last: Array
    open: Array


class HeldIndex:
    """One state's documents, known by their positions in the order of their keys."""

    def __init__(self, table: Table, statistics: Statistics, settings: Settings) -> None:
        self.table, self.statistics, self.settings = table, statistics, settings
        self.size = len(table.versions)
        self.rows = rows = Rows(np.ascontiguousarray(table.versions["key"]), table.fields, statistics.vocabulary)
        self._passage_owners, self.value_owners = table.fields["spans"].owners, table.fields["fields"].owners
        self._postings = Postings(table.fields["postings"], rows.passage_offsets)
        self._labelled: Memo[LabelSet, _Facts] = Memo(8)
        self._standings: Memo[Link, Array] = Memo(8)

    def cosines(self, vector: Vectors | None) -> Array:
        """Each passage's cosine with a query."""
        vectors = self.table.fields["vectors"].rows
        # Unlike `@`, this stays on one thread, and gives equal rows equal products.
        products: Array = np.zeros(len(vectors), np.float32) if vector is None else np.vecdot(vectors, vector)
        return products

    def bm25(self, text: TextQuery) -> Array:
        """Each passage's score for a query's terms."""
        postings, statistics = self._postings, self.statistics
        scores = np.zeros(statistics.passages, np.float32)
        for term, weight in text.terms.items():
            run = postings.run(term)
            counts = postings.tallies[run]
            norms = BM25_K1 * (1 - BM25_B + BM25_B / statistics.mean_length * postings.lengths(run))
            weight *= (BM25_K1 + 1) * rarity(len(counts), statistics.passages)
            scores[postings.rows[run]] += weight * counts / (counts + norms)
        return scores

    def facts(self, leaf: HasQuantity) -> tuple[_Facts, Array]:
        """Some facts, and a mask of all those that a leaf holds for."""
        link = leaf.link
        facts = self._with_labels(link.labels if link else leaf.labels)
        kept = (facts.first >= leaf.first_min) & (facts.first <= leaf.first_max) & (facts.last >= leaf.last_min)
        if link:
            kept &= self._standings.get(link, lambda: self._standings_under(link, facts)) >= leaf.standing.value
            kept &= leaf.labels.mask.take(facts.labels)
        return facts, kept & (facts.open == leaf.open) if leaf.open else kept

    def documents(self, leaf: Leaf) -> Array:
        """The documents that a leaf holds for, some of them more than once."""
        values = self.table.fields["fields"].rows
        match leaf:
            case HasQuantity():
                facts, kept = self.facts(leaf)
                return facts.owners.compress(kept)
            case HasTerm(term):
                passages: Array = self._postings.rows[self._postings.run(term)]
                return self._passage_owners.take(passages)
            case IsLong():
                return np.flatnonzero(self.table.fields["spans"].sizes > 1)
            case HasValue(keys):
                filed, offsets, owners = self._by_value_key
                asked = np.array(keys, np.int64)
                places = np.minimum(filed.searchsorted(asked), len(filed) - 1)
                return owners.take(rows_of(offsets, places[filed.take(places) == asked])[0])
            case HasNumber(key, low, high):
                kept = ~values["is_amount"] & (values["number"] >= low) & (values["number"] <= high)
            case HasAmount(key):
                kept = values["is_amount"] & leaf.holds(values["number"])
        return self.value_owners.compress(kept & (values["name"] == key))

    @cached_property
    def _by_value_key(self) -> tuple[Array, Array, Array]:
        """The value keys in order, where each one's documents start, and those documents."""
        unshown = self.table.fields["unshown"]
        keys = np.concatenate([self.table.fields["fields"].rows["value"], unshown.rows])
        filed, counts = np.unique(keys, return_counts=True)
        return filed, offsets_of(counts), np.concatenate([self.value_owners, unshown.owners]).take(np.argsort(keys))

    def _with_labels(self, labels: LabelSet) -> _Facts:
        def gathered() -> _Facts:
            facts = self.rows.facts
            rows = labels.mask.take(facts["label"]).nonzero()[0]
            owners = self.rows.fact_offsets.searchsorted(rows, "right") - 1
            return _Facts(rows, owners, *(facts[name][rows] for name in ("label", "first", "last", "open")))

        return self._labelled.get(labels, gathered)

    def _standings_under(self, link: Link, facts: _Facts) -> Array:
        scores = link.fact_scores(facts.labels, facts.first, self.rows.occurrences(link.words, facts.rows))
        return link.standings(scores, facts.owners)


class HeldSearcher:
    """A handle is a document's position."""

    def __init__(self, held: HeldIndex, text: TextQuery) -> None:
        self.is_exhaustive, self.pool = held.statistics.is_exhaustive, held.statistics.pool
        self._held = held
        self._cosines, self._bm25 = held.cosines(text.vector), held.bm25(text)
        self._masks: dict[int, tuple[Filter, Array]] = {}
        self._relevances: Memo[Fusion, Array] = Memo(4)
        self._most_passing = 0

    def top_bm25(self) -> float:
        return float(self._bm25.max())

    def count(self, filter_: Filter) -> int:
        return int(np.count_nonzero(self._mask(filter_)))

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> Found:
        handles, relevance = self._mask(filter_).nonzero()[0], self._relevance(fusion)
        if fusion != COSINE:  # the topic's survey is not what a reader asks about
            self._most_passing = max(self._most_passing, len(handles))
        handles = _least(handles, -relevance.take(handles), limit)
        return Found(handles, relevance.take(handles))

    def first(self, filter_: Filter, orders: Sequence[Order], bar: Bar, limit: int) -> Found:
        held, relevance = self._held, self._relevance(bar.fusion)
        eligible = self._mask(filter_) & ((relevance >= bar.at_least) | self._mask(bar.exempt))
        keys = np.full(held.size, np.nan)
        for order in orders:
            facts, kept = held.facts(order.facts)
            kept &= eligible.take(facts.owners)
            np.fmin.at(keys, facts.owners[kept], order.keys(facts.first[kept], facts.last[kept]))
        handles = np.flatnonzero(~np.isnan(keys))
        handles = _least(handles, keys.take(handles), limit)
        return Found(handles, relevance.take(handles))

    def every(self, filter_: Filter, fusion: Fusion, at_least: float) -> Array:
        return np.flatnonzero(self._mask(filter_) & (self._relevance(fusion) >= at_least))

    def column(self, key: int, handles: Array) -> Column:
        return column_of(key, handles, self._held.value_owners, self._held.table.fields["fields"].rows)

    def candidates(self, handles: Array) -> Candidates:
        return self._held.rows.candidates(handles, self._cosines, self._bm25)

    def number_vectors(self, handles: Array) -> Vectors:
        return number_vectors(self._held.rows.facts, handles, self._held.statistics.vocabulary, self._held.settings)

    def records(self, handles: Array) -> list[Record]:
        return list(map(Record.from_json, self._held.table.records.take(handles)))

    def strategies(self) -> tuple[str, ...]:
        return (f"exact in the client: {self._most_passing:,} documents",)

    def _relevance(self, fusion: Fusion) -> Array:
        def of_best_passages() -> Array:
            relevance, offsets = fusion.relevance(self._cosines, self._bm25), self._held.rows.passage_offsets
            return relevance if len(relevance) == self._held.size else np.maximum.reduceat(relevance, offsets[:-1])

        return self._relevances.get(fusion, of_best_passages)

    def _mask(self, filter_: Filter) -> Array:
        # A filter is slow to hash. It is kept beside its mask, so that its id stays its own.
        if id(filter_) not in self._masks:
            self._masks[id(filter_)] = filter_, self._evaluate(filter_)
        return self._masks[id(filter_)][1]

    def _evaluate(self, filter_: Filter) -> Array:
        mask = np.zeros(self._held.size, bool)
        match filter_:
            case AllOf(parts):
                return reduce(np.logical_and, map(self._mask, parts), ~mask)
            case AnyOf(parts):
                return reduce(np.logical_or, map(self._mask, parts), mask)
            case Not(part):
                return ~self._mask(part)
        mask[self._held.documents(filter_)] = True
        return mask


def _least(handles: Array, keys: Array, limit: int) -> Array:
    """The handles with the `limit` least keys. They ascend, and the earlier ones win among equals."""
    if len(handles) <= limit:
        return handles
    close = np.flatnonzero(keys <= np.partition(keys, limit - 1)[limit - 1])
    return handles.take(close.take(np.argsort(keys.take(close), kind="stable")[:limit]))
