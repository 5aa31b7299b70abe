"""What a query's words ask for, and which documents are on that topic. docs/ranking.md states the rules."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import inf

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter, HasTerm, all_of
from numseek.engine.backends.protocol import Array, Found, Fusion, Searcher, Snapshot, TextQuery, Vectors
from numseek.engine.query.plan import Plan
from numseek.indexer.terms import WORD, terms

DENSE_SHARE = 0.7
ATTRIBUTE_TERM_WEIGHT = 0.5
SURVEY_SIZE = 10

# Shares of the way from unrelated text to the index's best passage.
ON_TOPIC = 0.55
_ON_TOPIC_WHEN_SORTING = 0.65  # a stray document would lead a sorted list, and not just join it
_LEAST_SIMILARITY = 0.12
_SMALLEST_COLLECTION = 50
_PREPOSITIONS = frozenset(["in", "at", "near", "from", "by", "for", "with", "of", "on", "to", "that", "which", "who"])


@dataclass(frozen=True)
class Topic:
    """A document is on the topic if it passes `names` and its relevance is at least `threshold`."""

    fusion: Fusion
    threshold: float
    names: Filter
    nearest: Found


@cache
def _generic_terms() -> frozenset[str]:
    return frozenset(terms(files("numseek.engine.ranking").joinpath("data/generic.txt").read_text("utf-8")))


def text_to_embed(plan: Plan) -> str | None:
    """The topic, or None if it is empty or so generic that everything is on it."""
    if (plan.conditions or plan.sort) and _generic_terms().issuperset(terms(plan.topic)):
        return None
    return plan.topic.strip() or None


def text_query(plan: Plan, vector: Vectors | None) -> TextQuery:
    """The topic's terms, and at less weight those that name what is measured, as a sign of a document's subject."""
    named = [condition.attribute or "" for condition in plan.conditions] + [plan.sort.attribute if plan.sort else ""]
    weights = dict.fromkeys(terms(" ".join(named)), ATTRIBUTE_TERM_WEIGHT)
    if vector is not None:
        weights |= dict.fromkeys(terms(plan.topic), 1.0)
    return TextQuery(vector, weights)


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
    names = _names(plan.topic, nearest, searcher) if plan.conditions or plan.sort else EVERYTHING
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


def _names(topic: str, nearest: Found, searcher: Searcher) -> Filter:
    """Requires the topic's proper names. An encoder puts Dallas close to Austin, and one brand close to another."""
    words = WORD.findall(topic)
    # The head noun says what sort of thing is sought, and documents have other words for that.
    head = next((at for at, word in enumerate(words) if at and word.lower() in _PREPOSITIONS), len(words)) - 1
    modifiers = {term: word.lower() for at, word in enumerate(words) if at != head for term in terms(word)[:1]}
    if not modifiers:
        return EVERYTHING
    texts = _nearest_texts(nearest, searcher)
    return all_of(*(HasTerm(term) for term, word in modifiers.items() if _is_name(word, texts)))


def _nearest_texts(nearest: Found, searcher: Searcher) -> list[str]:
    order: Array = np.argsort(-nearest.relevance, kind="stable")
    return [record.document.text[:5000] for record in searcher.records(nearest.handles[order])]


def _is_name(word: str, texts: list[str]) -> bool:
    """Whether the documents nearest the topic have the word, and never in lower case."""
    holding = 0
    for text in texts:
        lowered = text.lower()
        at = lowered.find(word)
        found = False
        while at >= 0 and len(lowered) == len(text):
            end = at + len(word)
            if not text[at - 1 : at].isalnum() and not text[end : end + 1].isalnum():
                if text[at:end] == word:
                    return False
                found = True
            at = lowered.find(word, end)
        holding += found
    return holding >= max(0.7 * len(texts), 3)
