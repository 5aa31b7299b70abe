"""How many documents and passages have some terms. All that a query will ask of its terms is fetched at once."""

import math
from collections.abc import Collection, Mapping

from numseek.engine.backends.filters import AllOf, AnyOf, Filter, HasTerm
from numseek.engine.backends.opensearch import scripts
from numseek.engine.backends.opensearch.client import Client, Json

_REMEMBERED = 50_000
_MOST_TOGETHER = 16

_Question = tuple[frozenset[str], int]  # the documents with at least so many of these terms


class TermCounts:
    """Those of one state of the index."""

    def __init__(self, client: Client, passages: int) -> None:
        self._client, self._passages = client, passages
        self._known: dict[_Question, tuple[int, int]] = {}

    def count(self, filter_: Filter) -> int | None:
        """How many documents pass, or None unless the filter asks for all or for any of a few terms."""
        parts = filter_.parts if isinstance(filter_, AllOf | AnyOf) else (filter_,)
        if not 0 < len(parts) <= _MOST_TOGETHER or not all(isinstance(part, HasTerm) for part in parts):
            return None
        terms = frozenset(part.term for part in parts if isinstance(part, HasTerm))
        every, some = (terms, len(terms)), (terms, 1)
        return self._answers([every, some, *map(_having, terms)])[every if isinstance(filter_, AllOf) else some][0]

    def passages(self, terms: Collection[str]) -> dict[str, int]:
        """How many passages have each term."""
        answers = self._answers(list(map(_having, terms)))
        return {term: answers[_having(term)][1] for term in terms}

    def weigh(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Each term's weight times its rarity among passages."""
        return {term: terms[term] * rarity(holding, self._passages) for term, holding in self.passages(terms).items()}

    def _answers(self, questions: list[_Question]) -> dict[_Question, tuple[int, int]]:
        """The documents for these questions and others. For a single term, also the passages."""
        known = self._known
        if len(known) > _REMEMBERED:
            known = self._known = {}
        missing = [question for question in dict.fromkeys(questions) if question not in known]
        for question, reply in zip(missing, self._client.search_many(list(map(_counting, missing))), strict=True):
            documents = reply["hits"]["total"]["value"]
            further = round(reply["aggregations"]["long"]["further"]["value"]) if "aggregations" in reply else 0
            known[question] = documents, documents + further
        return known


def rarity(holding: int, passages: int) -> float:
    """BM25's weight for a term that so many of the passages have."""
    return math.log(1 + (max(passages - holding, 0) + 0.5) / (holding + 0.5))


def _having(term: str) -> _Question:
    return frozenset([term]), 1


def _counting(question: _Question) -> Json:
    terms, least = sorted(question[0]), question[1]
    query = {"bool": {"should": [{"term": {"terms": term}} for term in terms], "minimum_should_match": least}}
    body = {"query": query, "size": 0, "track_total_hits": True}
    if len(terms) > 1:
        return body
    further = {"further": {"sum": {"script": scripts.further_passages(terms[0])}}}
    return body | {"aggs": {"long": {"filter": {"range": {"passages": {"gt": 1}}}, "aggs": further}}}
