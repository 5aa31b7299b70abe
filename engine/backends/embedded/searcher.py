"""One query across all the segments of a snapshot."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from numseek.engine.backends.embedded.bits import Bits
from numseek.engine.backends.embedded.fields import FieldColumns
from numseek.engine.backends.embedded.scorer import SegmentScorer, least
from numseek.engine.backends.embedded.sieve import Sieve
from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.filters import Filter, Order
from numseek.engine.backends.link import Occurrences
from numseek.engine.backends.protocol import (
    MIN_POOL,
    RANKED_WHOLE_UP_TO,
    Array,
    Bar,
    Candidates,
    Column,
    Found,
    Fusion,
    TextQuery,
    Vectors,
)
from numseek.indexer.analysis import Record
from numseek.indexer.nekg import scales
from numseek.indexer.storage.arrays import rows_of


class Layout:
    """A handle is a document's or vector's number when those of all segments are laid end to end."""

    def __init__(self, views: Sequence[SegmentView]) -> None:
        self.views = views
        self.document_starts = np.array([0, *accumulate(view.size for view in views)])
        self.vector_starts = np.array([0, *accumulate(view.segment.number_vectors.rows for view in views)])
        self.passages = sum(view.passages for view in views)


class EmbeddedSearcher:
    """Many searchers only count, so the text is not scored until that is needed."""

    def __init__(self, layout: Layout, fields: FieldColumns, text: TextQuery) -> None:
        self._layout, self._fields, self._text = layout, fields, text
        self._document_starts, self._vector_starts = layout.document_starts, layout.vector_starts
        self._sieves = list(map(Sieve, layout.views))
        self.is_exhaustive = layout.passages <= RANKED_WHOLE_UP_TO
        self.pool = layout.passages + 1 if self.is_exhaustive else MIN_POOL

    @cached_property
    def _scorers(self) -> list[SegmentScorer]:
        text, passages = self._text, self._layout.passages
        scorers = [SegmentScorer(view, text.vector, list(text.terms)) for view in self._layout.views]
        weights = {}
        for term, weight in text.terms.items():
            holding = sum(scorer.lexical.terms[term].holding for scorer in scorers)
            weights[term] = weight * math.log(1 + (passages - holding + 0.5) / (holding + 0.5))
        for scorer in scorers:
            scorer.lexical.weigh(weights)
        return scorers

    def _passing(self, filter_: Filter) -> list[tuple[SegmentScorer, Bits]]:
        return [(scorer, sieve.passing(filter_)) for scorer, sieve in zip(self._scorers, self._sieves, strict=True)]

    def top_bm25(self) -> float:
        return max(scorer.lexical.top for scorer in self._scorers)

    def count(self, filter_: Filter) -> int:
        return sum([sieve.passing(filter_).count() for sieve in self._sieves])

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> Found:
        found = [scorer.best(passing, fusion, limit) for scorer, passing in self._passing(filter_)]
        if len(found) == 1:
            return Found(*found[0])
        return self._merged([(documents, relevance, -relevance) for documents, relevance in found], limit)

    def first(self, filter_: Filter, orders: Sequence[Order], bar: Bar, limit: int) -> Found:
        found = [
            scorer.first(passing, passing & sieve.passing(bar.exempt), orders, bar, limit)
            for (scorer, passing), sieve in zip(self._passing(filter_), self._sieves, strict=True)
        ]
        return self._merged(found, limit)

    def every(self, filter_: Filter, fusion: Fusion, at_least: float) -> Array:
        pairs = zip(self._passing(filter_), self._document_starts, strict=False)
        return np.concatenate([scorer.every(passing, fusion, at_least) + start for (scorer, passing), start in pairs])

    def column(self, key: int, handles: Array) -> Column:
        return self._fields.column(key, handles)

    def _merged(self, parts: list[tuple[Array, Array, Array]], limit: int) -> Found:
        documents, relevance, keys = zip(*parts, strict=True)
        handles = np.concatenate([part + start for part, start in zip(documents, self._document_starts, strict=False)])
        id_keys = [scorer.view.arrays["id_keys"][part] for scorer, part in zip(self._scorers, documents, strict=True)]
        kept = least(np.concatenate(keys), np.concatenate(id_keys), np.arange(len(handles)), limit)
        return Found(handles[kept], np.concatenate(relevance)[kept])

    def candidates(self, handles: Array) -> Candidates:
        fact_rows, parts = zip(*self._candidate_parts(handles), strict=True)

        def occurrences(words: Iterable[str]) -> Iterator[Occurrences]:
            before = 0
            for scorer, rows in zip(self._scorers, fact_rows, strict=True):
                for word, facts, places in scorer.view.linked.occurrences(words, rows):
                    yield Occurrences(word, facts + before, places)
                before += len(rows)

        arrays = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        arguments: list[Any] = [*arrays, occurrences]
        return Candidates(*arguments)

    def _candidate_parts(self, handles: Array) -> Iterator[tuple[Array, tuple[Array, ...]]]:
        """For each segment, the rows of the candidates' facts, and the arrays of `Candidates`."""
        edges = handles.searchsorted(self._document_starts).tolist()
        for number, scorer in enumerate(self._scorers):
            before = edges[number]
            documents = handles[before : edges[number + 1]] - self._document_starts[number]
            arrays = scorer.view.arrays
            passages, passage_owners = scorer.view.passages_of(documents)
            rows, fact_owners = rows_of(arrays["fact_offsets"], documents)
            facts = arrays["facts"].take(rows)
            facts["label"] = scorer.view.labels.take(facts["label"])
            if number:
                facts["first_vector"] += self._vector_starts[number]
                facts["last_vector"] += self._vector_starts[number]
            yield (
                rows,
                (
                    arrays["id_keys"].take(documents),
                    passage_owners + before,
                    passages - arrays["passage_offsets"].take(documents).take(passage_owners),
                    arrays["passage_starts"].take(passages),
                    arrays["passage_ends"].take(passages),
                    *scorer.scores(passages),
                    fact_owners + before,
                    facts,
                ),
            )

    def number_vectors(self, handles: Array) -> Vectors:
        if len(self._scorers) == 1:
            return self._scorers[0].view.segment.number_vectors.take(handles)
        vectors = np.empty((len(handles), scales.DIMENSIONS), np.float32)
        homes = self._vector_starts.searchsorted(handles, "right") - 1
        for number, scorer in enumerate(self._scorers):
            own = homes == number
            vectors[own] = scorer.view.segment.number_vectors.take(handles[own] - self._vector_starts[number])
        return vectors

    def records(self, handles: Array) -> list[Record]:
        if len(self._scorers) == 1:
            return self._scorers[0].view.segment.records(handles)
        homes = self._document_starts.searchsorted(handles, "right") - 1
        found = [
            iter(scorer.view.segment.records(handles[homes == number] - self._document_starts[number]))
            for number, scorer in enumerate(self._scorers)
        ]
        return [next(found[home]) for home in homes.tolist()]

    def strategies(self) -> tuple[str, ...]:
        return tuple(
            f"{'approximate' if scorer.approximate else 'exact'}: "
            f"{scorer.most_passing:,} of {scorer.view.passages:,} passages"
            for scorer in self._scorers
        )
