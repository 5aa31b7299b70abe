"""Turns filters into OpenSearch's query language.

Inverted lists answer the lookups. A script tries vectors and verdicts, only where the lists leave them open.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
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
from numseek.engine.backends.opensearch.clauses import LONG, all_queries, among, any_query, between, no_query
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import entry_token, point, token
from numseek.engine.backends.opensearch.formula import Formulas
from numseek.engine.backends.opensearch.ranges import MOST_RANGES, Ranges
from numseek.engine.backends.opensearch.schema import NO_KEY
from numseek.engine.backends.opensearch.scripts import script
from numseek.engine.backends.opensearch.statistics import Vocabulary
from numseek.engine.backends.protocol import Array

_SHORT: Json = {"term": {"passages": 1}}
_ALL = no_query({"term": {"key": NO_KEY}})


class Translator:
    """One searcher's. `keys_of` gives the id keys of some handles."""

    def __init__(self, vocabulary: Vocabulary, formulas: Formulas, keys_of: Callable[[Array], Array]) -> None:
        self._ranges, self._formulas, self._keys_of = Ranges(vocabulary), formulas, keys_of

    def documents(self, filter_: Filter) -> Json:
        """The query for the documents that pass."""
        self._ranges.room = MOST_RANGES
        return all_queries([_ALL, self._query(filter_)])

    def passages(self, filter_: Filter, formula: Json) -> Json:
        """The query for the documents with a passage that passes. `formula` has the parts that tell them apart."""
        self._ranges.room = MOST_RANGES
        long = [LONG, self._possible(filter_), {"script": {"script": script("holds", formula=formula, passages=True)}}]
        return any_query([all_queries([_SHORT, self._query(filter_)]), all_queries(long)])

    def _query(self, filter_: Filter) -> Json:
        if _is_scripted(filter_):
            return self._scripted(filter_)
        match filter_:
            case AllOf():
                parts = conjuncts(filter_)
                if scripted := list(filter(_is_scripted, parts)):  # one script then weighs the facts for them all
                    parts = [*filterfalse(_is_scripted, parts), all_of(*scripted)]
                return all_queries(list(map(self._query, parts)))
            case AnyOf(parts):
                return any_query(list(map(self._query, parts)))
            case Not(part):
                return no_query(self._query(part))
            case HasEntry(entries):
                return among("entries", list(map(entry_token, entries)))
            case HasEntryBetween(low, high):
                return {"range": {"entries": {"gte": entry_token(low), "lt": entry_token(high)}}}
            case HasTerm(terms):
                return among("terms", terms)
            case HasValue(keys):
                return among("values", list(map(token, keys)))
            case HasField(key):
                return between("points", key, -inf, nan)
            case HasNumber(key, low, high):
                return between("points", key, low, high)
            case HasAmount(key, amounts):
                return among("amounts", [point(key, amount) for amount in amounts])
            case HasLabel(labels):
                return self._ranges.labelled(labels.mask)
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
            case Judged() if query := self._ranges.possible(filter_):
                return query
            case Judged() | Apart() | Near() | Not() if tells_passages_apart(filter_):
                return all_queries([])
        return self._query(filter_)

    def _scripted(self, filter_: Filter) -> Json:
        holds = script("holds", formula=self._formulas.formula(filter_), passages=False)
        query = all_queries([self._possible(filter_), {"script": {"script": holds}}])
        others: list[Json] = []
        if (plain := self._plain(filter_, others)) is None or not others:
            return query
        rest = any_query(others)
        return any_query([all_queries([plain, no_query(rest)]), all_queries([rest, query])])

    def _plain(self, filter_: Filter, others: list[Json]) -> Json | None:
        """A query without scripts, which is right about all documents but those of the queries it adds to `others`."""
        match filter_:
            case AllOf(parts) | AnyOf(parts):
                queries = [query for part in parts if (query := self._plain(part, others))]
                joined = all_queries if isinstance(filter_, AllOf) else any_query
                return joined(queries) if len(queries) == len(parts) else None
            case Not(part):
                return no_query(query) if (query := self._plain(part, others)) else None
            case Apart(groups):  # a plain number is on no item
                told = [self._plain(judged, others) for group in groups for judged in group]
                return any_query([]) if all(told) else None
            case Judged() if found := self._ranges.plain(filter_):
                others += [] if found[1] in others else [found[1]]
                return found[0]
        return None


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
