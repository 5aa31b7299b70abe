"""One query on a snapshot of an embedded index."""

from collections.abc import Sequence

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of, count_of, has_each, members_of
from numseek.engine.backends.embedded.fields import FieldColumns
from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.embedded.lexical import SegmentText
from numseek.engine.backends.embedded.lookups import Lookups
from numseek.engine.backends.embedded.relevance import Relevance
from numseek.engine.backends.embedded.sieve import Sieve
from numseek.engine.backends.embedded.tables import Tables
from numseek.engine.backends.filters import EVERYTHING, AllOf, Filter, Near, Ruler, all_of
from numseek.engine.backends.link import distinct, firsts_of
from numseek.engine.backends.protocol import Array, Candidates, Column, TextQuery, Vectors
from numseek.indexer.analysis import Stored

_MOST_PASSAGES_PER_HIT = 4  # a long document may fill several places of a shortlist
_WANTED_GROWTH = 3
_TRIED_WHOLE_UP_TO = 6  # times the number wanted


class EmbeddedSearcher:
    """Where every document is one passage, the two are searched alike."""

    def __init__(
        self,
        layout: Layout,
        lookups: Lookups,
        tables: Tables,
        texts: Sequence[SegmentText],
        fields: FieldColumns,
        *,
        passages: bool,
    ) -> None:
        self._layout, self._lookups, self._texts, self._fields = layout, lookups, texts, fields
        self._facts = tables.facts
        self._passages = passages and not layout.one_passage_each
        self._sieve = Sieve(layout, lookups, tables, passages=self._passages)
        self._relevance: Relevance | None = None
        self.number_vectors = self._facts.number_vectors

    def expect(self, filter_: Filter, text: TextQuery) -> None:
        pass

    def counts(self, filters: Sequence[Filter]) -> list[int]:
        return [count_of(self._sieve.passing(filter_)) for filter_ in filters]

    def tally(self, entries: Sequence[str], within: Filter) -> list[int]:
        return self._lookups.tally(entries, None if within is EVERYTHING else self._sieve.passing(within))

    def entries(self, prefix: str, within: Filter) -> dict[str, int]:
        return self._lookups.entries(prefix, None if within is EVERYTHING else self._sieve.passing(within))

    def every(self, filter_: Filter) -> Array:
        return members_of(self._sieve.passing(filter_))

    def passing(self, filters: Sequence[Filter], handles: Array) -> list[Array]:
        within = bits_of([handles], self._sieve.size)
        return [has_each(self._sieve.passing(filter_, within), handles) for filter_ in filters]

    def best(self, filter_: Filter, text: TextQuery, limit: int) -> Array:
        if isinstance(filter_, AllOf) and filter_.parts and isinstance(near := filter_.parts[-1], Near):
            # The most relevant are mostly near enough, and then no other vector need be tried.
            passing = self._sieve.passing(all_of(*filter_.parts[:-1]))
            if near.vector is text.vector and count_of(passing) > _TRIED_WHOLE_UP_TO * limit:
                handles = self._best(passing, text, limit)
                if self.passing([near], handles)[0].all():
                    return handles
        return self._best(self._sieve.passing(filter_), text, limit)

    def _best(self, passing: Bits, text: TextQuery, limit: int) -> Array:
        layout = self._layout
        if (count := count_of(passing)) <= limit:
            return members_of(passing) if count else np.empty(0, np.intp)
        if (relevance := self._relevance_of(text)).is_level:
            return self._least(np.zeros(count, np.int8), members_of(passing), limit)
        if self._passages or layout.one_passage_each:
            handles, scores = relevance.leading(passing, limit)
            return self._least(-scores, handles, limit)
        allowed = layout.passages_in(passing)
        wanted = round(limit * min(layout.passages / layout.size, _MOST_PASSAGES_PER_HIT))
        while True:
            passages, scores = relevance.leading(allowed, wanted)
            documents = layout.passage_documents.take(passages)
            if len(firsts := firsts_of(documents)) >= limit:
                return self._least(-np.maximum.reduceat(scores, firsts), documents.take(firsts), limit)
            wanted *= _WANTED_GROWTH

    def first(self, filter_: Filter, order: Ruler, text: TextQuery, limit: int) -> Array:
        passing = self._sieve.passing(filter_)
        if not (parts := self._sieve.measuring(order).parts(passing)):
            return np.empty(0, np.intp)
        owners, keys = joined([part.owners for part in parts]), joined([part.keys for part in parts])
        kept = (has_each(passing, owners) & np.isfinite(keys)).nonzero()[0]
        kept = kept.take(owners.take(kept).argsort(kind="stable")) if len(parts) > 1 else kept
        owners, keys = owners.take(kept), keys.take(kept)
        if len(firsts := firsts_of(owners)) < len(owners):
            owners, keys = owners.take(firsts), np.minimum.reduceat(keys, firsts)
        return self._least(keys, owners, limit)

    def sample(self, filter_: Filter, limit: int) -> Vectors:
        layout = self._layout
        if len(documents := members_of(self._sieve.passing(filter_, layout.lowest_keyed))) < limit:
            documents = self.every(filter_)
        documents = self._least(np.zeros(len(documents), np.int8), documents, limit)
        parts = layout.split(documents, layout.document_starts)
        segments = [(layout.segments[number], own) for number, own in parts]
        vectors = [each.passage_vectors.take(each.arrays["passage_offsets"].take(own)) for each, own in segments]
        return joined(vectors).take(layout.id_keys.take(documents).argsort(), axis=0)

    def id_keys(self, handles: Array) -> Array:
        return self._layout.id_keys.take(self._documents_of(handles))

    def column(self, key: int, handles: Array) -> Column:
        return self._fields.column(key, self._documents_of(handles))

    def candidates(self, handles: Array, text: TextQuery, *, with_facts: bool = True) -> Candidates:
        layout, documents = self._layout, self._documents_of(handles)
        passages, owners = (handles, np.arange(len(handles))) if self._passages else layout.passages_of(handles)
        stated = (self._facts.of_passages if self._passages else self._facts.of)(handles if with_facts else handles[:0])
        starts, ends = [], []
        for number, own in layout.split(passages, layout.passage_starts):
            starts.append(layout.segments[number].arrays["passage_starts"].take(own))
            ends.append(layout.segments[number].arrays["passage_ends"].take(own))
        if layout.one_passage_each:
            numbers = np.zeros(len(passages), np.intp)
        else:
            numbers = passages - layout.passage_offsets.take(documents).take(owners)
        facts = stated.facts, stated.fact_owners, stated.occurrences, stated.whole
        scores = self._relevance_of(text).scores(passages)
        return Candidates(
            *facts, layout.id_keys.take(documents), owners, numbers, joined(starts), joined(ends), *scores
        )

    def records(self, handles: Array) -> list[Stored]:
        layout = self._layout
        if len(layout.segments) == 1 and not self._passages:
            return layout.segments[0].records(handles)
        documents = self._documents_of(handles)
        ascending = distinct(documents)  # a long text is read once for all its passages
        parts = layout.split(ascending, layout.document_starts)
        records = [record for number, own in parts for record in layout.segments[number].records(own)]
        return [records[position] for position in ascending.searchsorted(documents).tolist()]

    def strategies(self) -> tuple[str, ...]:
        if (relevance := self._relevance) is None:
            return ()
        return tuple(
            [
                f"{'approximate' if approximate else 'exact'}: {passing:,} of {segment.size:,} passages"
                for approximate, passing, segment in zip(
                    relevance.approximate, relevance.most_passing, self._texts, strict=True
                )
            ]
        )

    def _relevance_of(self, text: TextQuery) -> Relevance:
        if self._relevance is None or self._relevance.text is not text:
            self._relevance = Relevance(self._layout, self._texts, text)
        return self._relevance

    def _documents_of(self, handles: Array) -> Array:
        return self._layout.passage_documents.take(handles) if self._passages else handles

    def _least(self, keys: Array, handles: Array, limit: int) -> Array:
        """The handles with the `limit` least keys, in their own order. Among equals, lower id keys win."""
        if len(keys) <= limit:
            return handles
        cut = np.partition(keys, limit - 1)[limit - 1]
        kept = keys <= cut
        if excess := int(np.count_nonzero(kept)) - limit:
            equal = (keys == cut).nonzero()[0]
            id_keys = self.id_keys(handles.take(equal))
            staying = len(equal) - excess
            near = (id_keys <= np.partition(id_keys, staying - 1)[staying - 1]).nonzero()[0]
            kept[equal] = False
            kept[equal.take(near.take(id_keys.take(near).argsort(kind="stable")[:staying]))] = True
        least: Array = handles[kept]
        return least
