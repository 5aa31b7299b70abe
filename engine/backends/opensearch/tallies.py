"""How many documents are filed under the entries of the dictionary, and what follows from that for a filter."""

import math
import re
from collections.abc import Iterable, Sequence

from numseek.engine.backends.filters import (
    EVERYTHING,
    NOTHING,
    AllOf,
    AnyOf,
    Apart,
    Filter,
    HasEntry,
    Judged,
    Not,
    all_of,
    any_of,
    none_of,
)
from numseek.engine.backends.opensearch.clauses import LONG, all_queries, among, any_query
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import entry_token, term_code
from numseek.engine.backends.opensearch.scripts import script
from numseek.engine.backends.opensearch.statistics import Statistics, name_of
from numseek.indexer.dictionary import HAS, LONGEST_ENTRY, PROSE, RIVALS

_MOST_ENTRIES = 60_000  # within the default search.max_buckets of 65,535
_FEW = PROSE, RIVALS  # prefixes with so few entries that all are fetched at once


class Tallies:
    """One searcher's. A `within` of None is the whole index. Answers are kept for as long as the state lasts."""

    def __init__(self, statistics: Statistics) -> None:
        self._statistics, self._state, self._known = statistics, statistics.state, statistics.known
        self._simplified: dict[int, tuple[Filter, Filter]] = {}

    def of(self, entries: Sequence[str], within: Json | None) -> list[int]:
        """Each entry's. The stems among them are likely to be ranked by, so the same request counts those terms."""
        known, scope = self._known, name_of(within)
        if fresh := [entry for entry in dict.fromkeys(entries) if (scope, entry) not in known]:
            stems = [] if within else [entry.removeprefix(HAS) for entry in fresh if entry.startswith(HAS)]
            self._fetch(fresh, within, [stem for stem in stems if stem not in known])
        return [known[scope, entry] for entry in entries]

    def holding(self, terms: Iterable[str]) -> dict[str, int]:
        """How many passages have each term, of those that any has."""
        if fresh := [term for term in terms if term not in self._known]:
            self._fetch([], None, fresh)
        return {term: self._known[term] for term in terms if self._known[term]}

    def starting(self, prefix: str, within: Json | None) -> dict[str, int]:
        """Those of the entries with a prefix, by what follows the colon."""

        def fetch() -> dict[str, int]:
            start = entry_token(prefix)
            query = all_queries([{"prefix": {"entries": start}}, *filter(None, [within])])
            terms = {"field": "entries", "include": re.sub(r"(\W)", r"\\\1", start) + ".*", "size": _MOST_ENTRIES}
            buckets = self._aggregate(query, {"entries": {"terms": terms}})["entries"]["buckets"]
            tallies = ((own["key"], own["doc_count"]) for own in buckets)
            return {key[2:].encode("latin-1").decode(): count for key, count in tallies if len(key) < LONGEST_ENTRY}

        found: dict[str, int] = self._statistics.bulky.get((name_of(within), prefix), fetch)
        return found

    def simplified(self, filter_: Filter) -> Filter:
        """Without the entries that are known to have no document, or all. The same filter gives the same object."""
        if id(filter_) not in self._simplified:
            self._simplified[id(filter_)] = filter_, self._simplify(filter_)
        return self._simplified[id(filter_)][1]

    def share(self, filter_: Filter, unknown: float) -> float:
        """A guess at the share that pass. All may meet a condition, and `unknown` stands for any other leaf's share."""
        match filter_:
            case AllOf(parts):
                return math.prod([self.share(part, unknown) for part in parts])
            case AnyOf(parts):
                return 1 - math.prod([1 - self.share(part, unknown) for part in parts])
            case Not(part) if not isinstance(part, Judged | Apart):
                return 1 - self.share(part, 1 - unknown)
            case Not() | Judged():
                return 1.0
            case HasEntry(entries):
                shares = [unknown if own is None else own / self._state.documents for own in map(self._tally, entries)]
                return min(sum(shares), 1.0)
        return unknown

    def _simplify(self, filter_: Filter) -> Filter:
        match filter_:
            case AllOf(parts):
                return all_of(*map(self.simplified, parts))
            case AnyOf(parts):
                return any_of(*map(self.simplified, parts))
            case Not(part):
                return none_of(self.simplified(part))
            case HasEntry(entries):
                tallies = list(map(self._tally, entries))
                kept = tuple([entry for entry, tally in zip(entries, tallies, strict=True) if tally != 0])
                return NOTHING if not kept else EVERYTHING if self._state.documents in tallies else HasEntry(kept)
        return filter_

    def _tally(self, entry: str) -> int | None:
        """In the whole index, if it is known."""
        if entry.startswith(_FEW) and len(entry) < LONGEST_ENTRY:
            return self.starting(entry[:2], None).get(entry[2:], 0)
        return self._known.get((None, entry))

    def _fetch(self, entries: list[str], within: Json | None, terms: list[str]) -> None:
        tokens, long = list(map(entry_token, entries)), self._state.passages > self._state.documents
        aggregations = {
            str(at): {"filter": {"term": {"terms": term}}}
            | ({"aggs": summing(script("holding", term=term_code(term)))} if long else {})
            for at, term in enumerate(terms)
        }
        if tokens:
            aggregations["entries"] = {"filters": {"filters": [{"term": {"entries": each}} for each in tokens]}}
        query = all_queries([any_query([among("entries", tokens), among("terms", terms)]), *filter(None, [within])])
        found, scope = self._aggregate(query, aggregations), name_of(within)
        for at, entry in enumerate(entries):
            self._known[scope, entry] = found["entries"]["buckets"][at]["doc_count"]
        for at, term in enumerate(terms):
            self._known[term] = units_in(found[str(at)]["doc_count"], found[str(at)])

    def _aggregate(self, query: Json, aggregations: Json) -> Json:
        body = {"query": query, "size": 0, "track_total_hits": False, "aggs": aggregations}
        found: Json = self._statistics.client.search(body)["aggregations"]
        return found


def summing(each: Json) -> Json:
    """The aggregations that count a long document as a script says."""
    return {"long": {"filter": LONG, "aggs": {"units": {"sum": {"script": each}}}}}


def units_in(documents: int, aggregations: Json) -> int:
    """The count of some documents, in which the long ones count as `summing` found, if it was asked."""
    long = aggregations.get("long")
    return documents + (round(long["units"]["value"]) - int(long["doc_count"]) if long else 0)
