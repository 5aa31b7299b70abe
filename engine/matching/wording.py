"""The words of a plan by which hits are ranked, as terms and as a vector."""

from typing import NamedTuple

import numpy as np

from numseek.engine.backends.protocol import TextQuery, Vectors
from numseek.engine.matching.english import listed
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.words import words_of
from numseek.engine.query.plan import Plan
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.terms import terms

DENSE_SHARE = 0.6
# What is measured counts for this much of the topic. A text on followers may never say "artist".
MEASURE_WEIGHT = 0.6
# The similarity, and the share of BM25's ideal, that a good hit has. Each counts as 1.
GOOD_SIMILARITY, GOOD_BM25 = 0.6, 0.75

# Nearly anything has these, so they would only make a sandwich look like a laptop.
_SAY_NOTHING_OF_THE_SUBJECT = frozenset(
    terms("price cost year weight weigh size length long width wide height high tall depth deep volume area time")
)


class Wording(NamedTuple):
    """The texts to encode, and each term's weight. With no topic there is nothing to encode."""

    texts: list[str]
    terms: dict[str, float]

    @classmethod
    def of(cls, plan: Plan, *, whole_query: bool = False) -> "Wording":
        """With `whole_query`, as plain dense search would take it."""
        if whole_query:
            return cls([text] if (text := (plan.query or plan.topic).strip()) else [], {})
        topic, measures = plan.topic.strip(), _measures(plan)
        keys = [word.forms.key for word in words_of(plan.topic, plan.query)]
        if (plan.conditions or plan.sort) and listed("anything").issuperset(keys):
            topic = ""
        weights = dict.fromkeys(terms(measures) if measures else (), MEASURE_WEIGHT) | dict.fromkeys(terms(topic), 1.0)
        return cls([text for text in (topic, measures) if text] if topic else [], weights)

    def text(self, meanings: Meanings, vectors: list[Vectors]) -> TextQuery:
        """What a back end scores passages by, given the vectors of `texts`."""
        lexical_weight = (1 - DENSE_SHARE) / GOOD_BM25
        if not self.texts:
            return TextQuery(None, self.terms, 0.0, lexical_weight)
        vector, *measures = vectors
        if measures:
            vector = vector + np.float32(MEASURE_WEIGHT) * measures[0]
            vector /= max(np.sqrt(vector @ vector), np.float32(1e-12))
        floor = meanings.floor(vector)
        dense_weight = DENSE_SHARE / GOOD_SIMILARITY / (1 - floor)
        return TextQuery(vector, self.terms, dense_weight, lexical_weight, -dense_weight * floor)


def _measures(plan: Plan) -> str:
    """The attributes and count nouns."""
    phrases = [condition.attribute for condition in plan.conditions] + [plan.sort.attribute if plan.sort else None]
    phrases += [condition.unit for condition in plan.conditions if resolve(condition.unit).kind == "count"]
    named = dict.fromkeys(filter(None, phrases))
    return " ".join([phrase for phrase in named if not _SAY_NOTHING_OF_THE_SUBJECT.issuperset(terms(phrase))])
