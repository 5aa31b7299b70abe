"""Spares the shards from scoring every vector more than once in a search.

The topic's survey has to score them all, and lists many more of the nearest than it was asked for. A document that is
not on that list, and has none of the query's terms, has a relevance below a known ceiling.
"""

from collections.abc import Iterable
from typing import NamedTuple

from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.queries import among
from numseek.engine.backends.opensearch.scripts import CODE_ERROR, cosine_of
from numseek.engine.backends.protocol import Fusion

LISTED = 1_000
_FEWEST_PASSAGES = 10 * LISTED
_GREATEST_SHARE = 0.25


class Nearby(NamedTuple):
    """`query` finds the documents that are listed or have a term. The others have less than `cosine`."""

    query: Json
    cosine: float

    @classmethod
    def of(cls, hits: list[Json], terms: Iterable[str]) -> "Nearby":
        """From the survey's hits, which were sorted by score and then by key."""
        listed = among("key", [hit["sort"][1] for hit in hits])
        query = {"bool": {"should": [listed, among("terms", list(terms))], "minimum_should_match": 1}}
        # The shards' own cosines are rough, both in the list and in a later request.
        return cls(query, cosine_of(hits[-1]["sort"][0]) + 2 * CODE_ERROR)

    def ceiling(self, fusion: Fusion) -> float:
        """A relevance that no other document has."""
        return fusion.dense_weight * self.cosine + fusion.bias


def is_worthwhile(passages: int, with_terms: int) -> bool:
    """Whether the nearby documents would be few beside the rest."""
    return passages >= _FEWEST_PASSAGES and with_terms <= _GREATEST_SHARE * passages
