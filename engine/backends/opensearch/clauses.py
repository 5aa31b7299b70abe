"""Small pieces of OpenSearch's query language. Users' text appears only as JSON values."""

from collections.abc import Sequence

from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import point

MAX_TERMS = 65_536  # the default of index.max_terms_count
LONG: Json = {"range": {"passages": {"gt": 1}}}


def among(field: str, values: Sequence[str | int]) -> Json:
    """The query for any of some values, however many."""
    return any_query([{"terms": {field: values[at : at + MAX_TERMS]}} for at in range(0, len(values), MAX_TERMS)])


def between(field: str, key: int, low: float, high: float) -> Json:
    """The query for the points with a key in a range. What is no number comes after infinity."""
    return any_query([] if low > high else [{"range": {field: {"gte": point(key, low), "lte": point(key, high)}}}])


def all_queries(queries: list[Json]) -> Json:
    """The intersection."""
    return queries[0] if len(queries) == 1 else {"bool": {"filter": queries}}


def any_query(queries: list[Json]) -> Json:
    """The union."""
    if len(queries) < 2:
        return queries[0] if queries else {"match_none": {}}
    return {"bool": {"should": queries, "minimum_should_match": 1}}


def no_query(query: Json) -> Json:
    """The complement."""
    return {"bool": {"must_not": query}}
