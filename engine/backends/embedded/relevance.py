"""Scores a snapshot's passages for a text or a vector: exactly, or from a shortlist where many pass."""

from collections.abc import Sequence

import numpy as np

from numseek.engine.backends.embedded import strategy
from numseek.engine.backends.embedded.bits import Bits, count_of, mask_of, members_of
from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.embedded.lexical import LexicalScores, SegmentText
from numseek.engine.backends.embedded.shortlist import Neighbourhood, Shortlist
from numseek.engine.backends.protocol import BM25_K1, Array, TextQuery, idf


class Relevance:
    """One text's scores. `approximate` says, for each segment, whether a shortlist was ever taken there."""

    def __init__(self, layout: Layout, texts: Sequence[SegmentText], text: TextQuery) -> None:
        self.text = text
        self.approximate = [False] * len(texts)
        self.most_passing = [0] * len(texts)
        self._layout = layout
        found, weights, ideal = [], [], 0.0
        for term, weight in text.terms.items():
            own = [segment.term(term) for segment in texts]
            if holding := sum([each.holding for each in own]):
                found.append(own)
                weights.append(weight * idf(holding, layout.passages))
                ideal += weights[-1] / (BM25_K1 + 1)
        self.is_level = text.vector is None and not found
        self._lexical = [
            LexicalScores([(own[at], weight / ideal) for own, weight in zip(found, weights, strict=True)], segment.size)
            for at, segment in enumerate(texts)
        ]

    def scores(self, passages: Array) -> tuple[Array, Array]:
        """The cosine and the BM25 score of each of some ascending passages."""
        cosines, bm25, vector = [], [], self.text.vector
        for number, own in self._layout.split(passages, self._layout.passage_starts):
            exact = self._layout.segments[number].passage_vectors
            self.most_passing[number] = max(self.most_passing[number], len(own))
            cosines.append(np.zeros(len(own), np.float32) if vector is None else exact.dot(vector, own))
            bm25.append(self._lexical[number].of(own))
        return joined(cosines), joined(bm25)

    def leading(self, among: Bits, wanted: int) -> tuple[Array, Array]:
        """Ascending passages of a set that very likely include its `wanted` best, and their relevance."""
        layout, text, found, scores = self._layout, self.text, [], []
        if strategy.choose(count_of(among), layout.passage_starts[-1], wanted) == "exact":
            return (passages := members_of(among)), text.relevance(*self.scores(passages))
        allowed = mask_of(among)
        for number, segment in enumerate(layout.segments):
            start = layout.passage_starts[number]
            own = allowed[start : layout.passage_starts[number + 1]]
            passing = int(np.count_nonzero(own))
            self.most_passing[number] = max(self.most_passing[number], passing)
            chosen = strategy.choose(passing, len(own), wanted)
            if segment.codes is None or text.vector is None or chosen == "exact":
                passages = own.nonzero()[0] + start
                relevance = text.relevance(*self.scores(passages))
            else:
                self.approximate[number] = True
                around = Neighbourhood(segment.passage_vectors, segment.codes, text.vector)
                shortlist = Shortlist(around, self._lexical[number], own, passing, text, wanted)
                passages, relevance = shortlist.pruned() if chosen == "pruned" else shortlist.scanned()
                order = passages.argsort()
                passages, relevance = passages.take(order) + start, relevance.take(order)
            found.append(passages)
            scores.append(relevance)
        return joined(found), joined(scores)
