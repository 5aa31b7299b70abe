"""Which documents are on a query's topic. docs/ranking.md states the rules."""

from dataclasses import dataclass
from math import inf

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter
from numseek.engine.backends.protocol import COSINE, Array, Found, Fusion, Searcher, Snapshot, Vectors
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.names import required_names
from numseek.engine.ranking.wording import Wording

DENSE_SHARE = 0.65
SURVEY_SIZE = 10

# Shares of the way from unrelated text to the index's best passage.
ON_TOPIC = 0.45
_ON_TOPIC_AMONG_FEW = 0.57  # the best of a few passages is usually a weaker one
_ON_TOPIC_WHEN_SORTING = 0.7  # a stray document would lead a sorted list, and not just join it

_LEAST_SIMILARITY = 0.14
_FEW = 500
_SMALLEST_COLLECTION = 50


@dataclass(frozen=True)
class Topic:
    """A document is on the topic if it passes `names` and its relevance is at least `threshold`.

    `general` says that the topic is empty or describes the whole index, so that relevance tells little.
    """

    fusion: Fusion
    threshold: float
    names: Filter
    nearest: Found
    general: bool = False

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
        return Topic(Fusion(0.0, lexical_weight), -inf, EVERYTHING, nobody, general=True)
    nearest = searcher.best(EVERYTHING, COSINE, SURVEY_SIZE)
    floor = float(background @ vector)
    least = _LEAST_SIMILARITY * (1 - floor)
    reach = max(float(nearest.relevance.max()) - floor, least, 1e-6)
    fusion = Fusion(DENSE_SHARE / reach, lexical_weight, -DENSE_SHARE * floor / reach)
    share = _ON_TOPIC_AMONG_FEW if snapshot.size < _FEW else ON_TOPIC
    edge = max((_ON_TOPIC_WHEN_SORTING if plan.sort else share) * reach, least)
    names = required_names(plan.topic, nearest, searcher) if plan.conditions or plan.sort else EVERYTHING
    general = _describes_collection(snapshot.sample, wording.topic, background)
    if general:  # only outliers are off it
        median, high, top = _quantiles(snapshot.sample, vector, floor)
        edge = min(edge, median - 3 * (high - median), 0.3 * top)
    return Topic(fusion, DENSE_SHARE * edge / reach, names, nearest, general)


def _describes_collection(sample: Vectors, topic: Vectors, background: Vectors) -> bool:
    """Whether the topic is as close to the index's centre as to its best documents: "storms" among storm reports."""
    if len(sample) < _SMALLEST_COLLECTION:
        return False
    floor = float(background @ topic)
    median, _, top = _quantiles(sample, topic, floor)
    if median < max(0.5 * top, _LEAST_SIMILARITY * (1 - floor)):
        return False
    centre = sample.sum(axis=0)
    return float(centre @ topic) / float(np.linalg.norm(centre)) - floor >= 0.92 * top


def _quantiles(sample: Vectors, vector: Vectors, floor: float) -> tuple[float, ...]:
    """The median similarity above the floor, and the 90th and 99th percentiles."""
    similarities = np.sort(sample @ vector)
    return tuple(float(similarities[int(share * (len(sample) - 1))]) - floor for share in (0.5, 0.9, 0.99))
