"""The documents that could reach a score, told by their cells and their words, so that no others need be scored.

A cell has a ceiling, a cosine that hardly any of its passages will exceed. What that leaves short of the score must be
made up by words. So the cells fall into rings: the nearest need no word, the next any word, and the last all of them.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from numseek.engine.backends.opensearch.cells import NO_CELL
from numseek.engine.backends.opensearch.clauses import all_queries, among, any_query
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.rows import scores_of
from numseek.engine.backends.opensearch.scripts import COSINE_SHIFT
from numseek.engine.backends.opensearch.statistics import Cells
from numseek.engine.backends.protocol import TextQuery
from numseek.indexer.storage.arrays import offsets_of

# These were set on real embeddings.
_HEADROOM = 5.0  # standard deviations above a cell's centre
_WORD_HEADROOM = 1.3  # times a word's score in an average passage that has it once
_LATE_SHARE = 0.02  # of the best hits
_MOST_RINGS, _MOST_COUNTED_TERMS = 6, 16


class Reach:
    """`terms` has each term's share of the ideal BM25 score, and the share of the passages that have it."""

    def __init__(self, cells: Cells, text: TextQuery, terms: Mapping[str, tuple[float, float]]) -> None:
        assert text.vector is not None
        ceilings = np.concatenate([atlas.ceilings(text.vector, _HEADROOM) for atlas in cells.atlases])
        self._text, self._ceilings = text, [*ceilings.tolist(), math.inf]  # the last is for no known cell
        weights = sorted(weight for weight, _ in terms.values())
        edges = sorted({round(sum_, 9) for own in (weights, weights[::-1]) for sum_ in accumulate(own)}, reverse=True)
        edges = [0.0, *reversed(edges[:: math.ceil(len(edges) / _MOST_RINGS) or 1])]
        rings = [_exceeding(terms, edge) for edge, _ in pairwise(edges)]
        self._wordings = [all_queries([]), *(query for query, _ in rings)]
        # For each cell and ring, the most that a passage can score if it has the words for no further ring.
        self._promise = text.relevance(ceilings[:, None].repeat(len(edges), 1), _WORD_HEADROOM * np.array(edges))
        shares = np.minimum.accumulate([1.0, *(share for _, share in rings), 0.0])
        order = (-self._promise).argsort(axis=None)
        self._scores = np.append(self._promise.take(order), -np.inf)
        self._sizes = np.append(np.outer(cells.sizes, -np.diff(shares)).take(order), np.inf).cumsum()

    def size(self, score: float) -> float:
        """About how many documents could reach a score."""
        return float(self._sizes[self._scores >= score].max(initial=0))

    def score(self, size: float) -> float:
        """The score that about so many could reach."""
        return float(self._scores[self._sizes.searchsorted(size)])

    def bar(self, hits: Sequence[Json]) -> float:
        """The score of the last of some hits that were sorted by relevance."""
        return float(hits[-1]["sort"][0]) - COSINE_SHIFT * self._text.dense_weight + self._text.bias

    def has_petered_out(self, score: float, hits: Sequence[Json]) -> bool:
        """Whether hardly any of the best hits came from the less promising half of those that could reach a score.

        Without words, a promise says too little of one passage to go by this.
        """
        if len(self._wordings) == 1:
            return False
        last, fields = len(self._ceilings) - 1, [hit["fields"] for hit in hits]
        ceilings = np.array([max([self._ceilings[min(cell, last)] for cell in own["cells"]]) for own in fields])
        starts = offsets_of([len(own["scores"]) // 2 for own in fields])[:-1]
        promise = self._text.relevance(ceilings, _WORD_HEADROOM * np.maximum.reduceat(scores_of(hits)[:, 1], starts))
        return bool(np.mean(promise < self.score(self.size(score) / 2)) <= _LATE_SHARE)

    def query(self, score: float) -> Json:
        """Finds those that could reach a score, and any in no cell or in an atlas that is newer than the state."""
        rings = np.count_nonzero(self._promise < score, axis=1)
        queries: list[Json] = [{"term": {"cells": NO_CELL}}, {"range": {"cells": {"gte": len(rings)}}}]
        for ring, wording in enumerate(self._wordings):
            if cells := (rings == ring).nonzero()[0].tolist():
                queries.append(all_queries([wording, among("cells", cells)]))
        return any_query(queries)


def _exceeding(terms: Mapping[str, tuple[float, float]], edge: float) -> tuple[Json, float]:
    """A query that finds any document whose terms weigh more than this together, and about what share it finds."""
    lightest_first = sorted(terms, key=terms.__getitem__)
    weights = [terms[term][0] for term in lightest_first]
    spared, fewest = (sum(round(sum_, 9) <= edge for sum_ in accumulate(own)) for own in (weights, weights[::-1]))
    needed = lightest_first[spared:]
    query, share = among("terms", needed), sum(terms[term][1] for term in needed)
    if not fewest or len(terms) > _MOST_COUNTED_TERMS:
        return query, share
    several = {"bool": {"should": [{"term": {"terms": term}} for term in terms], "minimum_should_match": fewest + 1}}
    together = np.poly([-own for _, own in terms.values()])[fewest + 1]  # the sum of the products of so many shares
    return all_queries([query, several]), min(share, together)
