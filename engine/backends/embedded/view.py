"""One segment as a part of a snapshot: turns the leaves of a filter into sets of its documents."""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.embedded.bits import Bits
from numseek.engine.backends.embedded.columns import QuantityColumns
from numseek.engine.backends.embedded.fields import field_run
from numseek.engine.backends.embedded.linked import LinkedFacts
from numseek.engine.backends.filters import HasAmount, HasNumber, HasQuantity, HasTerm, HasValue, IsLong, Leaf, Order
from numseek.engine.backends.link import LabelSet
from numseek.engine.backends.protocol import BM25_B, BM25_K1, Array
from numseek.engine.memo import Memo
from numseek.indexer.label import Label, size_moments
from numseek.indexer.storage.arrays import rows_of, run_of, runs_of
from numseek.indexer.storage.segment import Segment
from numseek.indexer.terms import key_of

_COMMON_SHARE = 1 / 12
_COMMON_BEYOND = 8_192
_REMEMBERED_BITS = 1 << 25


class Term(NamedTuple):
    """`saturations` are the part of BM25 that depends on the passage, and `holding` counts the live ones with the term.

    A common term has no `passages`, and a saturation for every passage of the segment.
    """

    holding: int
    passages: Array | None
    saturations: Array
    highest: float


class SegmentView:
    """Arrays that it returns may be shared, and must not be changed."""

    def __init__(self, segment: Segment, numbering: dict[Label, int], mean_length: float) -> None:
        self.segment = segment
        self.arrays = segment.arrays
        self.size = len(segment.live)
        self.labels = np.array([numbering[label] for label in segment.labels], np.int32)
        self.live: Array | None = None if segment.live.all() else segment.live
        self.live_passages: Array | None = None if self.live is None else segment.live_passages
        self.stored_passages = len(self.arrays["passage_lengths"])
        self.passages = self.stored_passages if self.live_passages is None else int(self.live_passages.sum())
        self.one_passage_each = self.stored_passages == self.size
        self._mean_length = mean_length
        self.everything = Bits.of(segment.live)
        self.columns = QuantityColumns(self.arrays, self.labels, self.size)
        self.linked = LinkedFacts(self.arrays, self.labels)
        self._common_terms: Memo[str, Term] = Memo(16)
        self._terms: Memo[str, Term] = Memo(256)
        self._holders: Memo[HasTerm | HasValue | LabelSet, Bits] = Memo(
            max(_REMEMBERED_BITS // (self.size + 65_536), 8)
        )

    def label_counts(self) -> Array:
        """How many live facts have each of the segment's labels."""
        labels = self.arrays["column_labels"]
        if self.live is not None:
            labels = labels[self.live[self.arrays["column_documents"]]]
        return np.bincount(labels, minlength=len(self.labels))

    def label_sizes(self) -> Array:
        """The moments of the live facts with each of the segment's labels."""
        live = slice(None) if self.live is None else self.live[self.arrays["column_documents"]]
        return size_moments(self.arrays["column_labels"][live], self.arrays["column_firsts"][live], len(self.labels))

    @cached_property
    def searchable(self) -> Bits:
        """The live passages."""
        return Bits.of(self.segment.live_passages)

    @cached_property
    def _owners(self) -> Array:
        """Each passage's document, in the type that numpy indexes with."""
        return self.arrays["passage_documents"].astype(np.intp)

    @cached_property
    def _length_norms(self) -> Array:
        """The part of BM25's denominator that depends on a passage's length."""
        lengths = self.arrays["passage_lengths"].astype(np.float32)
        norms: Array = lengths * np.float32(BM25_K1 * BM25_B / self._mean_length) + np.float32(BM25_K1 * (1 - BM25_B))
        return norms

    def _postings(self, term: str) -> tuple[Array, Array]:
        """The live passages with a term, and its count in each."""
        run = run_of(self.arrays["term_keys"], self.arrays["term_offsets"], key_of(term))
        passages, counts = self.arrays["term_passages"][run], self.arrays["term_counts"][run]
        if self.live_passages is None:
            return passages, counts
        live = self.live_passages[passages]
        return passages[live], counts[live]

    def term(self, term: str) -> Term:
        """A term's passages, ready to be weighed. Recent ones are kept for the next query."""
        run = run_of(self.arrays["term_keys"], self.arrays["term_offsets"], key_of(term))
        common = run.stop - run.start > max(_COMMON_SHARE * self.stored_passages, _COMMON_BEYOND)
        return (self._common_terms if common else self._terms).get(term, lambda: self._term(term, common=common))

    def _term(self, term: str, *, common: bool) -> Term:
        passages, counts = self._postings(term)
        frequencies = counts.astype(np.float32)
        saturations = frequencies / (frequencies + self._length_norms.take(passages))
        highest = float(saturations.max(initial=0))
        if not common:
            return Term(len(passages), passages, saturations, highest)
        spread_out = np.zeros(self.stored_passages, np.float32)
        spread_out[passages] = saturations
        return Term(len(passages), None, spread_out, highest)

    def with_lowest_id_keys(self, documents: Bits, limit: int) -> Array:
        """Some documents of a set, which include the `limit` with the lowest keys."""
        mask, count = documents.mask(), documents.count()
        by_key, reach = self.arrays["sorted_id_documents"], 2 * limit * self.size // max(count, 1)
        if reach > count:  # they are too rare to find by walking along the keys
            return mask.nonzero()[0]
        while len(found := by_key[:reach][mask.take(by_key[:reach])]) < limit and reach < self.size:
            reach *= 8
        lowest: Array = found[:limit].astype(np.int64)
        return lowest

    def documents_of(self, passages: Array) -> Array:
        """Each passage's document."""
        return passages if self.one_passage_each else self.arrays["passage_documents"].take(passages)

    def passages_of(self, documents: Array) -> tuple[Array, Array]:
        """The documents' passages, and each one's owner as a position among the documents."""
        if self.one_passage_each:
            return documents, np.arange(len(documents))
        return rows_of(self.arrays["passage_offsets"], documents)

    def passages_in(self, documents: Bits) -> Bits:
        """The passages of a set of live documents."""
        if self.one_passage_each:
            return documents
        if documents is self.everything:
            return self.searchable
        return Bits.of(documents.mask().take(self._owners))

    def holders(self, leaf: Leaf) -> Bits:
        """The documents for which a leaf holds, deleted ones included."""
        if isinstance(leaf, HasQuantity):
            return self._with_quantity(leaf)
        if isinstance(leaf, HasTerm | HasValue):
            return self._holders.get(leaf, lambda: Bits.of(self._mask(leaf)))
        return Bits.of(self._mask(leaf))

    def _mask(self, leaf: Leaf) -> Array:
        arrays = self.arrays
        mask = np.zeros(self.size, bool)
        match leaf:
            case HasTerm():
                mask.put(self.documents_of(self._postings(leaf.term)[0]), True)
            case HasValue():
                rows = runs_of(arrays["value_keys"], arrays["value_offsets"], np.array(leaf.keys, np.int64))
                mask.put(arrays["value_documents"].take(rows), True)
            case HasNumber():
                run = run_of(arrays["number_keys"], arrays["number_offsets"], leaf.key)
                values = arrays["number_values"][run]
                mask[arrays["number_documents"][run][(values >= leaf.low) & (values <= leaf.high)]] = True
            case HasAmount():
                documents, values = field_run(self.segment, leaf.key)
                amounts = values["is_amount"].nonzero()[0]
                mask[documents[amounts[leaf.holds(values["number"][amounts])]]] = True
            case IsLong() if not self.one_passage_each:
                mask = np.diff(arrays["passage_offsets"]) > 1
        return mask

    def leading(self, orders: Sequence[Order], reach: int) -> tuple[Array, Array, float]:
        """The documents and keys of facts up to `reach` rows into the orders, and the least key of any other."""
        documents, keys, below = [np.empty(0, np.int64)], [np.empty(0)], inf
        for order in orders:
            owners, own_keys, own_below = self.columns.leading(order, reach)
            if order.facts.link and len((unsettled := self.linked.unsettled(order.facts.link)).documents):
                settled = np.isin(owners, unsettled.documents, invert=True, kind="table")
                owners, own_keys = owners[settled], own_keys[settled]
                for facts, others in unsettled.passing(order.facts):
                    documents.append(others)
                    keys.append(order.keys(facts["first"], facts["last"]))
            documents.append(owners)
            keys.append(own_keys)
            below = min(below, own_below)
        return np.concatenate(documents), np.concatenate(keys), below

    def _with_quantity(self, leaf: HasQuantity) -> Bits:
        if leaf == HasQuantity(leaf.labels, link=leaf.link):
            holders = self._holders.get(leaf.labels, lambda: Bits.of(self.columns.mask(leaf)))
        else:
            holders = Bits.of(self.columns.mask(leaf))
        if not leaf.link or not len((unsettled := self.linked.unsettled(leaf.link)).documents):
            return holders
        mask = holders.mask()
        mask[unsettled.documents] = False
        for _, owners in unsettled.passing(leaf):
            mask[owners] = True
        return Bits.of(mask)
