"""One query's work in one segment: text scores, and the best or first of the documents that pass a filter."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import ceil, inf

import numpy as np

from numseek.engine.backends.embedded import strategy
from numseek.engine.backends.embedded.bits import Bits
from numseek.engine.backends.embedded.lexical import LexicalScores
from numseek.engine.backends.embedded.shortlist import Neighbourhood, Shortlist
from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.filters import Order
from numseek.engine.backends.link import distinct, firsts_of
from numseek.engine.backends.protocol import COSINE, Array, Bar, Fusion, Vectors

_SCORED_WHOLE_UP_TO = 4_096  # smaller segments are scored once, for all of a query's filters
_MOST_PASSAGES_PER_HIT = 4  # a long document may fill several places of a shortlist
_HIGHEST_COSINE = 1.001  # with rounding
_FIRST_REACH = 4
_EVEN_REACH = 1.3
_REACH_GROWTH = 3
_MOST_GROWTH = 12
_ON_TOPIC_ONE_IN = 300  # sets the ceilings for a walk along an order


class SegmentScorer:
    """Documents and passages are numbered as in the segment."""

    def __init__(self, view: SegmentView, vector: Vectors | None, terms: Sequence[str]) -> None:
        self.view = view
        self.lexical = LexicalScores(view, terms)
        self.approximate = False
        self.most_passing = 0
        self._vector = vector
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

    def best(self, passing: Bits, fusion: Fusion, limit: int) -> tuple[Array, Array]:
        """The most relevant of some documents, and their relevance."""
        view = self.view
        passages = view.passages_in(passing)
        if not (count := passages.count()):
            return np.empty(0, np.int64), np.empty(0)
        found = self._shortlisted(passages, count, fusion, limit)
        if fusion != COSINE:  # the topic's survey is not what a reader asks about
            self.approximate |= found is not None
            self.most_passing = max(self.most_passing, count)
        if found is None:
            equals = self._vector is None and not self.lexical.top
            documents = view.with_lowest_id_keys(passing, limit) if equals else passing.mask().nonzero()[0]
            found = documents, self._relevance(documents, fusion)
        documents, relevance = found
        kept = least(-relevance, view.arrays["id_keys"], documents, limit)
        return documents.take(kept), relevance.take(kept)

    def first(
        self, passing: Bits, exempt: Bits, orders: Sequence[Order], bar: Bar, limit: int
    ) -> tuple[Array, Array, Array]:
        """The documents that come first in the orders and clear the bar, with their relevance and keys."""
        count, sure, is_exempt = passing.count(), exempt.count(), exempt.mask()
        self.most_passing = max(self.most_passing, count)
        may_clear = self._hopeful_among(count, bar)
        # If the exempt documents lie evenly along the order, one step will find enough.
        reach = max(_FIRST_REACH * limit, round(_EVEN_REACH * limit * self.view.size / sure) if sure >= limit else 0)
        batches, cleared = [], np.empty(0, np.int64)

        def growth() -> float:
            """How much further the walk must go, if the rest clear the bar as often as those so far."""
            return min(_EVEN_REACH * limit / (len(cleared) + 1), _MOST_GROWTH)

        # Score only as far along the order as it takes to find enough that are on the topic.
        for documents, keys in self._in_order(passing.mask(), orders, reach, growth):
            if may_clear:
                hopeful = (is_exempt.take(documents) | may_clear(documents)).nonzero()[0]
                documents, keys = documents.take(hopeful), keys.take(hopeful)
            relevance = self._relevance(documents, bar.fusion)
            kept = (is_exempt.take(documents) | (relevance >= bar.at_least)).nonzero()[0]
            batches.append((documents.take(kept), relevance.take(kept), keys.take(kept)))
            if len(cleared := distinct(np.concatenate([cleared, batches[-1][0]]))) >= limit:
                break
        documents, relevance, keys = map(np.concatenate, zip(*batches, strict=True))
        if len(cleared) == len(documents):
            return documents, relevance, keys
        leading = np.lexsort((keys, documents))
        leading = leading.take(firsts_of(documents.take(leading)))
        return documents.take(leading), relevance.take(leading), keys.take(leading)

    def every(self, passing: Bits, fusion: Fusion, at_least: float) -> Array:
        """All the documents that pass and are relevant enough. A shortlist might miss one, so each is scored."""
        if at_least > fusion.relevance(np.array(_HIGHEST_COSINE), np.array(self.lexical.top)):
            return np.empty(0, np.int64)
        documents: Array = passing.mask().nonzero()[0]
        return documents if at_least == -inf else documents[self._relevance(documents, fusion) >= at_least]

    def _in_order(
        self, mask: Array, orders: Sequence[Order], reach: int, growth: Callable[[], float]
    ) -> Iterator[tuple[Array, Array]]:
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
            reach, given_below = ceil(reach * growth()), below

    def _hopeful_among(self, passing: int, bar: Bar) -> Callable[[Array], Array] | None:
        """Tells which documents might be relevant enough, unless so few pass that all should be scored."""
        view, around = self.view, self._neighbourhood
        if around is None or strategy.choose(passing, view.stored_passages, 1) == "exact":
            return None
        self.approximate = True
        ceilings = around.ceilings(_ON_TOPIC_ONE_IN, 1)

        def hopeful(documents: Array) -> Array:
            passages, owners = view.passages_of(documents)
            own = ceilings.take(around.codes.passage_lists.take(passages))
            reaching = bar.fusion.relevance(own, self.lexical.of(passages)) >= bar.at_least
            return reaching if view.one_passage_each else np.bincount(owners, reaching, len(documents)) > 0

        return hopeful

    @cached_property
    def _neighbourhood(self) -> Neighbourhood | None:
        codes = self.view.segment.codes
        return (
            None
            if codes is None or self._vector is None
            else Neighbourhood(self.view, codes, self._vector, self.lexical)
        )

    def _shortlisted(self, allowed: Bits, passing: int, fusion: Fusion, limit: int) -> tuple[Array, Array] | None:
        """At least `limit` likely documents and their relevance, or None if every one should be scored."""
        view = self.view
        if self._neighbourhood is None:
            return None
        wanted = round(limit * min(view.stored_passages / view.size, _MOST_PASSAGES_PER_HIT))
        surveying = fusion == COSINE and passing == view.passages
        while (chosen := strategy.choose(passing, view.stored_passages, wanted)) != "exact":
            if surveying:
                passages, cosines = self._neighbourhood.survey(wanted)
                relevance = cosines.astype(np.float64)
            else:
                shortlist = Shortlist(self._neighbourhood, allowed, passing, fusion, wanted)
                passages, relevance = shortlist.pruned() if chosen == "pruned" else shortlist.scanned()
            if not view.one_passage_each:
                passages, relevance = self._by_document(passages, relevance, fusion)
            if len(passages) >= limit:
                return passages, relevance
            wanted *= _REACH_GROWTH
        return None

    def _by_document(self, passages: Array, relevance: Array, fusion: Fusion) -> tuple[Array, Array]:
        """Some passages' documents. A long one may have a better passage, so all of its own are scored."""
        order = passages.argsort()
        documents, relevance = self.view.documents_of(passages.take(order)).astype(np.int64), relevance.take(order)
        firsts, offsets = firsts_of(documents), self.view.arrays["passage_offsets"]
        documents, relevance = documents.take(firsts), relevance.take(firsts)
        if len(long := (offsets[1:].take(documents) - offsets.take(documents) > 1).nonzero()[0]):
            relevance[long] = self._relevance(documents.take(long), fusion)
        return documents, relevance

    def _relevance(self, documents: Array, fusion: Fusion) -> Array:
        if self.view.one_passage_each:
            return fusion.relevance(*self.scores(documents))
        passages, owners = self.view.passages_of(documents)
        relevance = fusion.relevance(*self.scores(passages))
        if len(passages) == len(documents):
            return relevance
        return np.maximum.reduceat(relevance, owners.searchsorted(np.arange(len(documents))))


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
