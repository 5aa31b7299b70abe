"""Turns filters into OpenSearch's query language. Users' text appears only as JSON values.

Inverted lists answer the lookups. Vectors and verdicts take a script, which runs only where the lists leave it open.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse
from math import inf, nan

from numseek.engine.backends.filters import (
    AllOf,
    Among,
    AnyOf,
    Apart,
    Filter,
    HasAmount,
    HasEntry,
    HasEntryBetween,
    HasField,
    HasLabel,
    HasNumber,
    HasTerm,
    HasValue,
    Judged,
    Near,
    Not,
    all_of,
    any_of,
)
from numseek.engine.backends.gauge import span_of
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import entry_token, label_name, point, token, unit_key
from numseek.engine.backends.opensearch.formula import Formulas
from numseek.engine.backends.opensearch.scripts import script
from numseek.engine.backends.protocol import Array
from numseek.indexer.label import Label

MAX_TERMS = 65_536  # the default of index.max_terms_count
MOST_RANGES = 200  # of a query's 1,024 clauses
LONG: Json = {"range": {"passages": {"gt": 1}}}
_SHORT: Json = {"term": {"passages": 1}}
_ALL: Json = {"bool": {"must_not": {"term": {"key": -1}}}}


class Translator:
    """One searcher's. `keys_of` gives the id keys of some handles."""

    def __init__(self, labels: Sequence[Label], formulas: Formulas, keys_of: Callable[[Array], Array]) -> None:
        self._labels, self._formulas, self._keys_of = labels, formulas, keys_of
        self._room = 0

    def documents(self, filter_: Filter) -> Json:
        """The query for the documents that pass."""
        self._room = MOST_RANGES
        return all_queries([_ALL, self._query(filter_)])

    def passages(self, filter_: Filter, formula: Json) -> Json:
        """The query for the documents with a passage that passes. `formula` has the parts that tell them apart."""
        self._room = MOST_RANGES
        long = [LONG, self._possible(filter_), {"script": {"script": script("holds", formula=formula, passages=True)}}]
        return any_query([all_queries([_SHORT, self._query(filter_)]), all_queries(long)])

    def _query(self, filter_: Filter) -> Json:
        if _is_scripted(filter_):
            holds = script("holds", formula=self._formulas.formula(filter_), passages=False)
            return all_queries([self._possible(filter_), {"script": {"script": holds}}])
        match filter_:
            case AllOf():
                parts = conjuncts(filter_)
                if scripted := list(filter(_is_scripted, parts)):  # one script then weighs the facts for them all
                    parts = [*filterfalse(_is_scripted, parts), all_of(*scripted)]
                return all_queries(list(map(self._query, parts)))
            case AnyOf(parts):
                return any_query(list(map(self._query, parts)))
            case Not(part):
                return {"bool": {"must_not": self._query(part)}}
            case HasEntry(entries):
                return among("entries", list(map(entry_token, entries)))
            case HasEntryBetween(low, high):
                return {"range": {"entries": {"gte": entry_token(low), "lt": entry_token(high)}}}
            case HasTerm(terms):
                return among("terms", terms)
            case HasValue(keys):
                return among("values", list(map(token, keys)))
            case HasField(key):
                return _between("points", key, -inf, nan)
            case HasNumber(key, low, high):
                return _between("points", key, low, high)
            case HasAmount(key, amounts):
                return among("amounts", [point(key, amount) for amount in amounts])
            case HasLabel(labels):
                names = (label_name(self._labels[number]) for number in labels.mask.nonzero()[0].tolist())
                return among("labels", [f"{key:016x}{name}" for name, key in names])
            case Among(handles):
                return among("key", self._keys_of(handles).tolist())
        raise AssertionError(filter_)

    def _possible(self, filter_: Filter) -> Json:
        """A query without scripts, which finds any document that passes or has a passage that does."""
        match filter_:
            case AllOf(parts):
                return all_queries(list(map(self._possible, parts)))
            case AnyOf(parts):
                return any_query(list(map(self._possible, parts)))
            case Judged() if not filter_.ruler.link.divisor:
                return self._sizes(filter_)
            case Judged() | Apart() | Near() | Not() if tells_passages_apart(filter_):
                return all_queries([])
        return self._query(filter_)

    def _sizes(self, judged: Judged) -> Json:
        """The documents with a number that would have such a key if it decided."""
        gauge, used = judged.ruler.gauge, judged.ruler.link.labels.mask.nonzero()[0]
        routes: dict[int, set[int]] = defaultdict(set)
        for number, route in zip(used.tolist(), gauge.first_routes.take(used).tolist(), strict=True):
            routes[unit_key(self._labels[number])].add(route)
        self._room -= 2 * len(routes)
        if self._room < 0:
            return all_queries([])
        ranges, reach = [], 1 if gauge.edges is None else 1 + gauge.edges.shape[1]
        for key, firsts in routes.items():
            rules = [rule for first in firsts for rule in gauge.rules[first : first + reach]]
            spans = [span_of(rule, judged.at_most) for rule in rules]
            low, high = min(low for low, _ in spans), max(high for _, high in spans)
            ranges += _between("sizes", key, low, high), _between("sizes", key, nan, nan)
        return any_query(ranges)


def leaves_of(filter_: Filter) -> Iterator[Filter]:
    """Every leaf, as often as it occurs."""
    if isinstance(filter_, AllOf | AnyOf | Not):
        for part in (filter_.part,) if isinstance(filter_, Not) else filter_.parts:
            yield from leaves_of(part)
    else:
        yield filter_


def kinds_in(filter_: Filter) -> set[type]:
    """The types of a filter's leaves."""
    return set(map(type, leaves_of(filter_)))


def tells_passages_apart(filter_: Filter) -> bool:
    """Whether it may hold for only some passages of a document."""
    return not kinds_in(filter_).isdisjoint((HasTerm, Near, Judged, Apart, Among))


def _is_scripted(filter_: Filter) -> bool:
    return bool(kinds := kinds_in(filter_)) and kinds <= {Judged, Apart, Near}


def conjuncts(filter_: Filter) -> list[Filter]:
    """Filters that all hold just where this one does. "A or near, and B or near" becomes "A and B, or near"."""
    if not isinstance(filter_, AllOf):
        return [filter_]
    parts: list[Filter] = []
    unless: dict[Near, list[Filter]] = defaultdict(list)
    for part in (inner for outer in filter_.parts for inner in conjuncts(outer)):
        if isinstance(part, AnyOf) and part.parts and isinstance(near := part.parts[-1], Near):
            unless[near].append(any_of(*part.parts[:-1]))
        else:
            parts.append(part)
    return parts + [any_of(all_of(*needs), near) for near, needs in unless.items()]


def among(field: str, values: Sequence[str | int]) -> Json:
    """The query for any of some values, however many."""
    return any_query([{"terms": {field: values[at : at + MAX_TERMS]}} for at in range(0, len(values), MAX_TERMS)])


def all_queries(queries: list[Json]) -> Json:
    """The intersection."""
    return queries[0] if len(queries) == 1 else {"bool": {"filter": queries}}


def any_query(queries: list[Json]) -> Json:
    """The union."""
    if len(queries) < 2:
        return queries[0] if queries else {"match_none": {}}
    return {"bool": {"should": queries, "minimum_should_match": 1}}


def _between(field: str, key: int, low: float, high: float) -> Json:
    """What is no number comes after infinity."""
    return any_query([] if low > high else [{"range": {field: {"gte": point(key, low), "lte": point(key, high)}}}])
