"""One query's work in one segment: filters, text scores, and the best or first documents that pass."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from math import inf

import numpy as np

from numseek.engine.backends.embedded import strategy
from numseek.engine.backends.embedded.lexical import LexicalScores
from numseek.engine.backends.embedded.shortlist import Neighbourhood, Shortlist
from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.filters import EVERYTHING, AllOf, AnyOf, Filter, Not, Order
from numseek.engine.backends.protocol import COSINE, Array, Fusion, Vectors

_SCORED_WHOLE_UP_TO = 4_096  # smaller segments are scored once, for all of a query's filters
_MOST_PASSAGES_PER_HIT = 4  # a long document may fill several places of a shortlist
_HIGHEST_COSINE = 1.001  # with rounding
_FIRST_REACH = 4
_REACH_GROWTH = 3
_ON_TOPIC_ONE_IN = 100  # sets the ceilings for a walk along an order


class SegmentScorer:
    """Documents and passages are numbered as in the segment."""

    def __init__(self, view: SegmentView, vector: Vectors | None, terms: Sequence[str]) -> None:
        self.view = view
        self.lexical = LexicalScores(view, terms)
        self.approximate = False
        self.most_passing = 0
        self._vector = vector
        self._masks: dict[int, tuple[Filter, Array]] = {id(EVERYTHING): (EVERYTHING, view.everything)}
        self._cosines: Array | None = None
        if vector is not None and view.stored_passages <= _SCORED_WHOLE_UP_TO:
            self._cosines = view.segment.passage_vectors.dot(vector, np.arange(view.stored_passages))

    def scores(self, passages: Array) -> tuple[Array, Array]:
        """The cosine and the BM25 score of each passage."""
        if self._cosines is not None:
            cosines = self._cosines.take(passages)
        elif self._vector is not None:
            cosines = self.view.segment.passage_vectors.dot(self._vector, passages)
        else:
            cosines = np.zeros(len(passages), np.float32)
        return cosines, self.lexical.of(passages)

    def passing(self, filter_: Filter) -> Array:
        """A mask of the live documents that pass."""
        mask = self._mask(filter_)
        return mask if self.view.live is None else mask & self.view.live

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> tuple[Array, Array]:
        """The most relevant documents that pass, and their relevance."""
        view = self.view
        mask = self.passing(filter_)
        if filter_ is EVERYTHING:
            passages, passing = view.searchable, view.passages
        else:
            passages = mask if view.one_passage_each else mask.take(view.passage_documents)
            passing = int(np.count_nonzero(passages))
        found = self._shortlisted(passages, passing, fusion, limit)
        if fusion != COSINE:  # the topic's survey is not what a reader asks about
            self.approximate |= found is not None
            self.most_passing = max(self.most_passing, passing)
        if found is None:
            equals = self._vector is None and not self.lexical.top
            documents = view.with_lowest_id_keys(mask, limit) if equals else mask.nonzero()[0]
            found = documents, self._relevance(documents, fusion)
        documents, relevance = found
        kept = least(-relevance, view.arrays["id_keys"], documents, limit)
        return documents[kept], relevance[kept]

    def first(
        self, filter_: Filter, orders: Sequence[Order], fusion: Fusion, at_least: float, limit: int
    ) -> tuple[Array, Array, Array]:
        """The documents that come first in the orders and are relevant enough, with their relevance and keys."""
        found = [np.empty(0, np.int64), np.empty(0), np.empty(0)]
        # Score only as far along the order as it takes to find enough that are on the topic.
        for documents, keys in self._in_order(self.passing(filter_), orders, _FIRST_REACH * limit):
            hopeful = self._hopeful(documents, fusion, at_least)
            documents, keys = documents[hopeful], keys[hopeful]
            relevance = self._relevance(documents, fusion)
            new = (column[relevance >= at_least] for column in (documents, relevance, keys))
            found = [np.append(*pair) for pair in zip(found, new, strict=True)]
            if len(found[0]) >= limit and len(np.unique(found[0])) >= limit:
                break
        documents, relevance, keys = found
        order = np.argsort(keys, kind="stable")
        leading = order[np.unique(documents[order], return_index=True)[1]]
        return documents[leading], relevance[leading], keys[leading]

    def every(self, filter_: Filter, fusion: Fusion, at_least: float) -> Array:
        """All the documents that pass and are relevant enough. A shortlist might miss one, so each is scored."""
        if at_least > fusion.relevance(np.array(_HIGHEST_COSINE), np.array(self.lexical.top)):
            return np.empty(0, np.int64)
        documents: Array = self.passing(filter_).nonzero()[0]
        return documents if at_least == -inf else documents[self._relevance(documents, fusion) >= at_least]

    def _in_order(self, mask: Array, orders: Sequence[Order], reach: int) -> Iterator[tuple[Array, Array]]:
        """The documents and keys of the facts that pass, in growing batches. No later batch has a lesser key."""
        given_below = below = -inf
        while below < inf:
            documents, keys, below = self.view.leading(orders, reach)
            fresh = (mask.take(documents) & (keys >= given_below) & ((keys < below) | (below == inf))).nonzero()[0]
            documents, keys = documents[fresh], keys[fresh]
            while len(keys) > 2 * reach:  # a common value may have far more documents than are needed
                chosen = least(keys, self.view.arrays["id_keys"], documents, 2 * reach)
                yield documents[chosen], keys[chosen]
                documents, keys = np.delete(documents, chosen), np.delete(keys, chosen)
                reach *= 2
            yield documents, keys
            reach, given_below = reach * _REACH_GROWTH, below

    def _hopeful(self, documents: Array, fusion: Fusion, at_least: float) -> Array | slice:
        """Picks the documents that might be relevant enough, where that is quicker than scoring them all."""
        around = self._neighbourhood
        if around is None or strategy.choose(len(documents), self.view.stored_passages, 1) == "exact":
            return slice(None)
        self.approximate = True
        passages, owners = self.view.passages_of(documents)
        ceilings = around.ceilings(_ON_TOPIC_ONE_IN, 1).take(around.codes.passage_lists.take(passages))
        hopeful = np.zeros(len(documents), bool)
        hopeful[owners[fusion.relevance(ceilings, self.lexical.of(passages)) >= at_least]] = True
        return hopeful.nonzero()[0]

    @cached_property
    def _neighbourhood(self) -> Neighbourhood | None:
        codes = self.view.segment.codes
        return (
            None
            if codes is None or self._vector is None
            else Neighbourhood(self.view, codes, self._vector, self.lexical)
        )

    def _shortlisted(self, mask: Array, passing: int, fusion: Fusion, limit: int) -> tuple[Array, Array] | None:
        """At least `limit` likely documents and their relevance, or None if every one should be scored."""
        view = self.view
        if self._neighbourhood is None:
            return None
        wanted = round(limit * min(view.stored_passages / view.size, _MOST_PASSAGES_PER_HIT))
        surveying = fusion == COSINE and passing == view.passages
        while (chosen := strategy.choose(passing, view.stored_passages, wanted)) != "exact":
            if surveying:
                passages, relevance = self._neighbourhood.survey(view.live_passages, wanted)
            else:
                shortlist = Shortlist(self._neighbourhood, mask, passing, fusion, wanted)
                passages, relevance = shortlist.pruned() if chosen == "pruned" else shortlist.scanned()
            if view.one_passage_each and len(passages) >= limit:
                return passages, relevance
            if len(documents := np.unique(view.documents_of(passages)).astype(np.int64)) >= limit:
                return documents, self._relevance(documents, fusion)
            wanted *= _REACH_GROWTH
        return None

    def _relevance(self, documents: Array, fusion: Fusion) -> Array:
        if self.view.one_passage_each:
            return fusion.relevance(*self.scores(documents))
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
    kept: Array = (keys <= cut).nonzero()[0]
    if len(kept) == limit:
        return kept
    better, equal = kept[keys[kept] < cut], kept[keys[kept] == cut]
    wanted = limit - len(better)
    return np.concatenate([better, equal[np.argpartition(id_keys.take(documents[equal]), wanted - 1)[:wanted]]])
