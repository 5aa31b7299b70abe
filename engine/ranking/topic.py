"""Which documents are on a query's topic. docs/ranking.md states the rules."""

from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, all_of, none_of
from numseek.engine.backends.protocol import COSINE, Array, Found, Fusion, Searcher, Snapshot, Vectors
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.names import required_names
from numseek.engine.ranking.wording import Wording
from numseek.indexer.terms import terms

DENSE_SHARE = 0.6
SURVEY_SIZE = 10

# Similarities here run from 0, for unrelated text, to 1. The topic's edge is a share of its best documents'. The
# encoder is sure of concrete things ("laptop") and vague about abstract ones ("patients"), so the share follows theirs.
_SHARES = ((0.25, 0.5), (0.45, 0.62))
_SHARE_WHEN_SORTING = 0.7  # a stray document would lead a sorted list, and not just join it
_HIGHEST_EDGE = 0.33
_LEAST_SIMILARITY = 0.18  # if even the best document is below this, the index lacks the topic
_DOCUMENTS_PER_WITNESS = 50
_SMALLEST_COLLECTION = 50


class Footing(IntEnum):
    """What a topic's filters say of a document: it is off the topic, its relevance decides, or it is on."""

    OFF = 0
    OPEN = 1
    SURE = 2


class Part(NamedTuple):
    """The documents that pass `filter` are on the topic if they have `at_least` this relevance."""

    footing: Footing
    filter: Filter
    at_least: float


@dataclass(frozen=True)
class Topic:
    """A document is on the topic if it passes `names`, and either passes `sure` or has `threshold` relevance or more.

    `general` says that the topic is empty, or one word that describes the whole index, so that relevance tells little.
    """

    fusion: Fusion
    threshold: float
    names: Filter
    nearest: Found
    general: bool = False
    sure: Filter = NOTHING

    def parts(self) -> list[Part]:
        """The topic, as sets that share no document."""
        parts = [Part(Footing.SURE, all_of(self.names, self.sure), -inf)]
        if self.threshold < inf:
            parts.append(Part(Footing.OPEN, all_of(self.names, none_of(self.sure)), self.threshold))
        return [part for part in parts if part.filter is not NOTHING]

    def lexical(self, bm25: Array) -> Array:
        """BM25 scores as a share of the index's best."""
        return bm25 * (self.fusion.lexical_weight / (1 - DENSE_SHARE))


def survey(plan: Plan, wording: Wording, snapshot: Snapshot, searcher: Searcher) -> Topic:
    """Scale the text scores by the best in the whole index, and find where the topic ends."""
    top_bm25 = searcher.top_bm25()
    lexical_weight = (1 - DENSE_SHARE) / top_bm25 if top_bm25 else 0.0
    vector, background = wording.text.vector, wording.background
    if vector is None or background is None or wording.topic is None:
        nobody = Found(np.empty(0, np.int64), np.empty(0))
        return Topic(Fusion(0.0, lexical_weight), -inf, wording.required, nobody, general=True)
    nearest = searcher.best(EVERYTHING, COSINE, SURVEY_SIZE)
    floor = float(background @ vector)
    span = max(1 - floor, 1e-6)
    similarities = (np.sort(nearest.relevance)[::-1] - floor) / span
    reach = span * max(float(similarities[0]), _LEAST_SIMILARITY)
    fusion = Fusion(DENSE_SHARE / reach, lexical_weight, -DENSE_SHARE * floor / reach)
    edge = span * _edge(similarities, snapshot.size, sorting=plan.sort is not None)
    names = required_names(plan.topic, nearest, searcher) if plan.conditions or plan.sort else EVERYTHING
    general = _describes_collection(snapshot.sample, wording.topic, background)
    if general:  # only outliers are off it
        median, high, top = _quantiles(snapshot.sample @ vector - floor, 0.5, 0.9, 0.99)
        edge = min(edge, median - 3 * (high - median), 0.3 * top)
    return Topic(
        fusion,
        DENSE_SHARE * edge / reach,
        all_of(wording.required, names),
        nearest,
        general and len(terms(plan.topic)) == 1,
    )


def _edge(similarities: Array, documents: int, *, sorting: bool) -> float:
    """The least similarity that is on the topic, given the best few in descending order."""
    if similarities[0] < _LEAST_SIMILARITY:
        return _LEAST_SIMILARITY
    # In a larger index the very best is an outlier, often one that echoes the query.
    typical = float(similarities[min(documents // _DOCUMENTS_PER_WITNESS, len(similarities) - 1)])
    # A topic of only a few documents must not be judged by those that follow them.
    typical = max(typical, 0.7 * float(similarities[0]))
    if sorting:
        return _SHARE_WHEN_SORTING * min(typical, _SHARES[0][1])
    return min(typical * float(np.interp(typical, *_SHARES)), _HIGHEST_EDGE)


def _describes_collection(sample: Vectors, topic: Vectors, background: Vectors) -> bool:
    """Whether the topic is as close to the index's centre as to its best documents: "storms" among storm reports."""
    if len(sample) < _SMALLEST_COLLECTION:
        return False
    floor = float(background @ topic)
    similarities = sample @ topic - floor
    low, median, high, top = _quantiles(similarities, 0.1, 0.5, 0.9, 0.99)
    centre = sample.sum(axis=0)
    if median < 0.1 * (1 - floor) or float(centre @ topic) / float(np.linalg.norm(centre)) - floor < 0.92 * top:
        return False
    # Two subjects side by side leave the middle of the range empty. A bell curve has a third of its values there.
    return bool(np.mean(np.abs(similarities - (low + high) / 2) <= (high - low) / 6) >= 0.17)


def _quantiles(values: Array, *shares: float) -> list[float]:
    ordered = np.sort(values)
    return [float(ordered[int(share * (len(ordered) - 1))]) for share in shares]
