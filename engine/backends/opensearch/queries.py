"""Turns filters and orders into OpenSearch's query language. Users' text appears only as JSON values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from numseek.engine.backends.filters import (
    EVERYTHING,
    AllOf,
    AnyOf,
    Filter,
    HasAmount,
    HasNumber,
    HasQuantity,
    HasTerm,
    HasValue,
    IsLong,
    Not,
    Order,
    all_of,
    any_of,
)
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import amounts_token, finite, token
from numseek.engine.backends.opensearch.formula import as_script, as_sort, leaves_of
from numseek.engine.backends.opensearch.schema import DOCUMENTS

MAX_TERMS = 65_536  # the default of index.max_terms_count
MAX_QUANTITY_LEAVES = 100  # each takes up to seven of a query's 1,024 clauses
_FEW_LABELS = 20_000
_NO_DOCUMENT: Json = {"match_none": {}}


class Translator:
    """`label_tokens` has the keyword of each label of the snapshot that the filters were made for.

    `older_with` gives the keys of the documents of format 1 with an amount, which the cluster cannot find by itself.
    """

    def __init__(
        self, label_tokens: Sequence[str], passages: int, older_with: Callable[[HasAmount], list[int]]
    ) -> None:
        self._older_with = older_with
        self._label_tokens = label_tokens
        # Looking up a label costs a shard about as much as running a script on a document.
        self._most_labels = max(_FEW_LABELS, passages)

    def documents(self, filter_: Filter, within: Json | None = None) -> Json:
        """The query for the documents that pass, of all or of a few that are `within` another query.

        Among all, the cluster's own range index spares the script most of those that fail.
        """
        if within:
            return _all([within, self._query(filter_)])
        possible = _possible(filter_)
        leaves = [leaf for leaf in leaves_of(possible) if isinstance(leaf, HasQuantity)]
        labels = sum(np.count_nonzero(leaf.labels.mask) for leaf in leaves)
        worthwhile = leaves and len(leaves) <= MAX_QUANTITY_LEAVES and labels <= self._most_labels
        return _all([DOCUMENTS, *([self._ranges(possible)] if worthwhile else []), self._query(filter_)])

    def sort(self, order: Order) -> Json:
        """The sort that puts documents in the order of their foremost facts."""
        return as_sort(order, self._label_tokens)

    def _ranges(self, possible: Filter) -> Json:
        if isinstance(possible, AllOf):
            return _all(list(map(self._ranges, possible.parts)))
        parts = _alternatives(possible)
        queries = [self._ranges(part) for part in parts if not isinstance(part, HasQuantity)]
        if facts := [self._facts(part) for part in parts if isinstance(part, HasQuantity)]:
            queries.append(_nested("quantities", _any(facts)))
        return _any(queries)

    def _query(self, filter_: Filter) -> Json:
        if script := as_script(filter_, self._label_tokens):
            return script
        match filter_:
            case AllOf(parts):
                return _all([self._query(part) for part in parts])
            case AnyOf():
                return self._union(_alternatives(filter_))
            case Not(part):
                return {"bool": {"must_not": self._query(part)}}
            case HasTerm(term):
                return {"term": {"terms": term}}
            case HasValue(keys):
                return among("values", list(map(token, keys)))
            case HasNumber(key, low, high):
                return _number(token(key), _range("numbers.value", low, high))
            case HasAmount(key, low, high, exactly):
                stated = list(map(finite, exactly))
                test = among("numbers.value", stated) if stated else _range("numbers.value", low, high)
                return _any([_number(amounts_token(key), test), among("key", self._older_with(filter_))])
            case IsLong():
                return {"range": {"passages": {"gt": 1}}}
        raise AssertionError(filter_)  # a quantity alone is a script

    def _union(self, parts: list[Filter]) -> Json:
        """Leaves of one sort share a clause, since a cluster limits the clauses of a query."""
        queries = [self._query(part) for part in parts if not isinstance(part, HasTerm)]
        if terms := [part.term for part in parts if isinstance(part, HasTerm)]:
            queries.append(among("terms", terms))
        return _any(queries)

    def _facts(self, leaf: HasQuantity) -> Json:
        if leaf.first_min > leaf.first_max or leaf.first_max == -inf or leaf.last_min == inf:
            return _NO_DOCUMENT
        tests = [among("quantities.label", [self._label_tokens[n] for n in np.flatnonzero(leaf.labels.mask).tolist()])]
        # A fact that starts by one limit and ends after another either reaches between them or spans them.
        if leaf.last_min > leaf.first_max:
            tests.append(_range("quantities.interval", leaf.first_max, leaf.last_min, relation="contains"))
        elif (leaf.last_min, leaf.first_max) != (-inf, inf):
            tests.append(_range("quantities.interval", leaf.last_min, leaf.first_max, relation="intersects"))
        if leaf.first_min > -inf:
            tests.append(_range("quantities.first", leaf.first_min, inf))
        if leaf.open:
            tests.append({"term": {"quantities.open": str(leaf.open)}})
        return _all(tests)


def among(field: str, values: Sequence[str | float]) -> Json:
    """The query for any of some values, however many."""
    return _any([{"terms": {field: values[start : start + MAX_TERMS]}} for start in range(0, len(values), MAX_TERMS)])


def _possible(filter_: Filter) -> Filter:
    """What a filter needs of a document's quantities, whatever their standing."""
    match filter_:
        case AllOf(parts):
            return all_of(*map(_possible, parts))
        case AnyOf(parts):
            return any_of(*map(_possible, parts))
        case HasQuantity():
            return replace(filter_, link=None)
    return EVERYTHING


def _alternatives(filter_: Filter) -> list[Filter]:
    if isinstance(filter_, AnyOf):
        return list(dict.fromkeys(leaf for part in filter_.parts for leaf in _alternatives(part)))
    return [filter_]


def _number(name: str, test: Json) -> Json:
    return _nested("numbers", _all([{"term": {"numbers.name": name}}, test]))


def _range(field: str, low: float, high: float, **options: str) -> Json:
    if low > high or low == inf or high == -inf:
        return _NO_DOCUMENT
    return {"range": {field: {"gte": finite(low), "lte": finite(high), **options}}}


def _nested(path: str, query: Json) -> Json:
    return {"nested": {"path": path, "query": query, "score_mode": "none"}}


def _all(queries: list[Json]) -> Json:
    return queries[0] if len(queries) == 1 else {"bool": {"filter": queries}}


def _any(queries: list[Json]) -> Json:
    if len(queries) < 2:
        return queries[0] if queries else _NO_DOCUMENT
    return {"bool": {"should": queries, "minimum_should_match": 1}}
