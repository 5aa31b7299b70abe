"""The words of a plan that are searched as text, as terms and as vectors."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter
from numseek.engine.backends.protocol import TextQuery, Vectors
from numseek.engine.query.plan import Plan
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.terms import terms

# What is measured counts for this much of the topic. A text on followers may never say "artist".
MEASURE_WEIGHT = 0.6

# Nearly anything has these, so they would only make a sandwich look like a laptop.
_SAY_NOTHING_OF_THE_SUBJECT = frozenset(
    terms("price cost year weight weigh size length long width wide height high tall depth deep volume area time")
)


class Wording(NamedTuple):
    """`topic` is the vector of the topic alone, and `background` that of unrelated text. All or none are None.

    A document that fails `required` is off the topic.
    """

    text: TextQuery
    topic: Vectors | None = None
    background: Vectors | None = None
    required: Filter = EVERYTHING


def wordings(plans: Sequence[Plan], encoder: Callable[[], CheckedEncoder], *, whole_query: bool) -> list[Wording]:
    """Encode the plans together. If none has a topic, the encoder is not even loaded."""
    if whole_query:
        phrases = [((plan.query or plan.topic).strip(), "") for plan in plans]
    else:
        phrases = [(_topic(plan), _measures(plan)) for plan in plans]
    # Half a surrogate pair, which a shell makes of bytes that are not UTF-8, stops a tokenizer.
    phrases = [(_well_formed(topic), _well_formed(measures)) for topic, measures in phrases]
    texts = list(dict.fromkeys(text for pair in phrases if pair[0] for text in pair if text))
    vectors = dict(zip(texts, encoder().encode_queries(texts), strict=True)) if texts else {}
    background = encoder().background if texts else None

    def wording(plan: Plan, topic: str, measures: str) -> Wording:
        ignored = listed("generic") if plan.conditions or plan.sort else frozenset()
        weights = dict.fromkeys(terms(measures), MEASURE_WEIGHT)
        weights |= {term: 1.0 for term in terms(topic) if term not in ignored and not whole_query}
        if not topic:
            return Wording(TextQuery(None, weights))
        vector = vectors[topic]
        if measures:
            vector = vector + np.float32(MEASURE_WEIGHT) * vectors[measures]
            vector /= max(np.linalg.norm(vector), np.float32(1e-12))
        return Wording(TextQuery(vector, weights), vectors[topic], background)

    return [wording(plan, *pair) for plan, pair in zip(plans, phrases, strict=True)]


def _well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()


def _topic(plan: Plan) -> str:
    """The topic, or nothing if it is so generic that everything is on it."""
    generic = (plan.conditions or plan.sort) and listed("generic").issuperset(terms(plan.topic))
    return "" if generic else plan.topic.strip()


def _measures(plan: Plan) -> str:
    """The attributes and count nouns."""
    phrases = [condition.attribute for condition in plan.conditions] + [plan.sort.attribute if plan.sort else None]
    phrases += [condition.unit for condition in plan.conditions if resolve(condition.unit).kind == "count"]
    named = dict.fromkeys(phrase for phrase in phrases if phrase)
    return " ".join(phrase for phrase in named if not _SAY_NOTHING_OF_THE_SUBJECT.issuperset(terms(phrase)))


@cache
def listed(name: str) -> frozenset[str]:
    """The terms of a word list in data/."""
    return frozenset(terms(files("numseek.engine.ranking").joinpath(f"data/{name}.txt").read_text("utf-8")))
