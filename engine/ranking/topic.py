"""What a query's words ask for, and which documents are on that topic. docs/ranking.md states the rules."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import inf

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter
from numseek.engine.backends.protocol import Array, Found, Fusion, Searcher, Snapshot, TextQuery, Vectors
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.names import required_names
from numseek.indexer.quantities.units import resolve
from numseek.indexer.terms import terms

DENSE_SHARE = 0.65
ATTRIBUTE_TERM_WEIGHT = 0.5
SURVEY_SIZE = 10

# Shares of the way from unrelated text to the index's best passage.
ON_TOPIC = 0.55
_ON_TOPIC_WHEN_SORTING = 0.65  # a stray document would lead a sorted list, and not just join it
_LEAST_SIMILARITY = 0.12
_SMALLEST_COLLECTION = 50
_SAY_NOTHING_OF_THE_SUBJECT = frozenset(terms("price cost year"))


@dataclass(frozen=True)
class Topic:
    """A document is on the topic if it passes `names` and its relevance is at least `threshold`."""

    fusion: Fusion
    threshold: float
    names: Filter
    nearest: Found

    def lexical(self, bm25: Array) -> Array:
        """BM25 scores as a share of the index's best."""
        return bm25 * (self.fusion.lexical_weight / (1 - DENSE_SHARE))


@cache
def _generic_terms() -> frozenset[str]:
    return frozenset(terms(files("numseek.engine.ranking").joinpath("data/generic.txt").read_text("utf-8")))


def text_to_embed(plan: Plan) -> str | None:
    """The topic and what is measured, or None if the topic is so generic that everything is on it."""
    if not plan.conditions and not plan.sort:
        return plan.topic.strip() or None
    if _generic_terms().issuperset(terms(plan.topic)):
        return None
    return " ".join([plan.topic.strip(), *_measures(plan)])


def text_query(plan: Plan, vector: Vectors | None) -> TextQuery:
    """The topic's terms, and at less weight those of what is measured."""
    weights = dict.fromkeys(terms(" ".join(_measures(plan))), ATTRIBUTE_TERM_WEIGHT)
    if vector is not None:
        ignored = _generic_terms() if plan.conditions or plan.sort else frozenset()
        weights |= {term: 1.0 for term in terms(plan.topic) if term not in ignored}
    return TextQuery(vector, weights)


def _measures(plan: Plan) -> list[str]:
    """Attributes and count nouns. They tell of a subject: a text on followers may never say "artist"."""
    phrases = [condition.attribute for condition in plan.conditions] + [plan.sort and plan.sort.attribute]
    phrases += [condition.unit for condition in plan.conditions if resolve(condition.unit).kind == "count"]
    named = dict.fromkeys(phrase for phrase in phrases if phrase)
    return [phrase for phrase in named if not _SAY_NOTHING_OF_THE_SUBJECT.issuperset(terms(phrase))]


def survey(plan: Plan, text: TextQuery, background: Vectors, snapshot: Snapshot, searcher: Searcher) -> Topic:
    """Scale the text scores by the best in the whole index, and find where the topic ends."""
    top_bm25 = searcher.top_bm25()
    lexical_weight = (1 - DENSE_SHARE) / top_bm25 if top_bm25 else 0.0
    if text.vector is None:
        return Topic(Fusion(0.0, lexical_weight), -inf, EVERYTHING, Found(np.empty(0, np.int64), np.empty(0)))
    nearest = searcher.best(EVERYTHING, Fusion(1.0, 0.0), SURVEY_SIZE)
    floor = float(background @ text.vector)
    reach = max(float(nearest.relevance.max()) - floor, _LEAST_SIMILARITY * (1 - floor), 1e-6)
    fusion = Fusion(DENSE_SHARE / reach, lexical_weight, -DENSE_SHARE * floor / reach)
    edge = max((_ON_TOPIC_WHEN_SORTING if plan.sort else ON_TOPIC) * reach, _LEAST_SIMILARITY * (1 - floor))
    edge = min(edge, _edge_of_collection(snapshot.sample, text.vector, floor))
    names = required_names(plan.topic, nearest, searcher) if plan.conditions or plan.sort else EVERYTHING
    return Topic(fusion, DENSE_SHARE * edge / reach, names, nearest)


def _edge_of_collection(sample: Vectors, vector: Vectors, floor: float) -> float:
    """If the topic describes the index as a whole ("storms" among storm reports), only outliers are off it."""
    if len(sample) < _SMALLEST_COLLECTION:
        return inf
    similarities = np.sort(sample @ vector) - floor
    median, high, top = (float(similarities[int(share * (len(sample) - 1))]) for share in (0.5, 0.9, 0.99))
    if median < max(0.5 * top, _LEAST_SIMILARITY * (1 - floor)):
        return inf
    centre = sample.sum(axis=0)
    if float(centre @ vector) / float(np.linalg.norm(centre)) - floor < 0.95 * top:
        return inf
    return min(median - 3 * (high - median), 0.4 * top)
