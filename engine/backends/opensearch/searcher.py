"""One query on the cluster. Shards filter and choose, and each hit brings all that ranking needs."""

import math
import re
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from numseek.engine.backends.filters import Among, Filter, Ruler, all_of
from numseek.engine.backends.opensearch.client import Json, to_line
from numseek.engine.backends.opensearch.documents import entry_token, record_of, term_code, unpacked
from numseek.engine.backends.opensearch.formula import LARGEST
from numseek.engine.backends.opensearch.queries import LONG, all_queries, among
from numseek.engine.backends.opensearch.reading import BY_KEY, WITH_SOURCE, WITHOUT_SOURCE, pages
from numseek.engine.backends.opensearch.rows import RANKED_FIELDS, Caution, Rows
from numseek.engine.backends.opensearch.scripts import rows_in, script, vector_parts
from numseek.engine.backends.opensearch.statistics import Statistics
from numseek.engine.backends.opensearch.units import Documents, Passages, Selection
from numseek.engine.backends.protocol import (
    BM25_B,
    BM25_K1,
    NO_TEXT,
    Array,
    Candidates,
    Column,
    OutdatedError,
    TextQuery,
    Vectors,
)
from numseek.indexer.analysis import Stored
from numseek.indexer.dictionary import LONGEST_ENTRY
from numseek.indexer.storage.arrays import FIELD_VALUE, rows_of

_EXACT_UP_TO = 10_000  # passages in the index. Beyond that, shards choose by int8 codes
_SOURCES_UP_TO = 32  # the records of so few hits cost less than a second request for them
_MOST_ENTRIES = 60_000  # within the default search.max_buckets of 65,535


class ClusterSearcher:
    """Whatever depends on the state alone is remembered for later queries."""

    def __init__(self, statistics: Statistics, caution: Caution, *, passages: bool) -> None:
        self._statistics, self._client, self._state = statistics, statistics.client, statistics.state
        self._caution, self._passages = caution, passages
        self._units = (Passages if passages else Documents)(statistics)
        self._rows = Rows(statistics.vocabulary, statistics.header.settings)
        self.number_vectors, self.id_keys = self._rows.number_vectors, self._units.keys_of
        self._seen: dict[int, Json] = {}
        self._text = NO_TEXT
        self._wording: Json = {"terms": []}
        self._most_passing = 0

    def expect(self, filter_: Filter, text: TextQuery) -> None:
        pass

    def counts(self, filters: Sequence[Filter]) -> list[int]:
        known = self._statistics.known
        names = [self._name(filter_) for filter_ in filters]
        fresh = {name: own for name, own in zip(names, filters, strict=True) if name not in known}
        searches = [
            {"query": own.query, "size": 0, **_counting(own)} for own in map(self._units.select, fresh.values())
        ]
        known.update(zip(fresh, map(_count_in, self._client.search_many(searches)), strict=True))
        return [known[name] for name in names]

    def tally(self, entries: Sequence[str], within: Filter) -> list[int]:
        known, scope, tokens = self._statistics.known, self._name(within), list(map(entry_token, entries))
        if fresh := [each for each in dict.fromkeys(tokens) if (scope, each) not in known]:
            query = all_queries([among("entries", fresh), self._units.select(within).query])
            tallies = {"filters": {"filters": [{"term": {"entries": each}} for each in fresh]}}
            buckets = self._aggregate(query, tallies)["buckets"]
            known.update({(scope, each): own["doc_count"] for each, own in zip(fresh, buckets, strict=True)})
        return [known[scope, each] for each in tokens]

    def entries(self, prefix: str, within: Filter) -> dict[str, int]:
        def fetch() -> dict[str, int]:
            start = entry_token(prefix)
            query = all_queries([{"prefix": {"entries": start}}, self._units.select(within).query])
            terms = {"field": "entries", "include": re.sub(r"(\W)", r"\\\1", start) + ".*", "size": _MOST_ENTRIES}
            tallies = ((own["key"], own["doc_count"]) for own in self._aggregate(query, {"terms": terms})["buckets"])
            return {key[2:].encode("latin-1").decode(): count for key, count in tallies if len(key) < LONGEST_ENTRY}

        found: dict[str, int] = self._statistics.bulky.get((self._name(within), prefix), fetch)
        return found

    def best(self, filter_: Filter, text: TextQuery, limit: int) -> Array:
        (query, formula), wording = self._units.select(filter_), self._worded(text)
        order: list[str | Json] = [BY_KEY]
        if text.vector is not None or wording["terms"]:
            weights = {"dense_weight": float(text.dense_weight), "lexical_weight": float(text.lexical_weight)}
            exact = self._state.passages <= _EXACT_UP_TO
            relevance = script("relevance", formula=formula, text=wording, exact=exact, **weights)
            query, order = {"script_score": {"query": query, "script": relevance}}, ["_score", BY_KEY]
        return self._leading(Selection(query, formula), order, None, limit)

    def first(self, filter_: Filter, order: Ruler, text: TextQuery, limit: int) -> Array:
        selection, ruler, _ = self._units.select(filter_), self._units.formulas.ruler(order), self._worded(text)
        foremost = {"type": "number", "script": script("foremost", formula=selection.formula, order=ruler)}
        return self._leading(selection, [{"_script": foremost}, BY_KEY], ruler, limit)

    def every(self, filter_: Filter) -> Array:
        return self._members([filter_])[0]

    def passing(self, filters: Sequence[Filter], handles: Array) -> list[Array]:
        return [np.isin(handles, own) for own in self._members([all_of(Among(handles), each) for each in filters])]

    def sample(self, filter_: Filter, limit: int) -> Vectors:
        def fetch() -> Vectors:
            body = {"query": self._units.select(filter_).query, "sort": [BY_KEY], **WITHOUT_SOURCE}
            hits = self._hits(body | {"script_fields": {"opening": {"script": script("opening")}}}, limit)
            vectors = np.frombuffer(b"".join([unpacked(hit, "opening") for hit in hits]), "<f4")
            return vectors.reshape(len(hits), self._statistics.header.dimensions)

        found: Vectors = self._statistics.bulky.get((self._name(filter_), limit), fetch)
        return found

    def column(self, key: int, handles: Array) -> Column:
        keys = self.id_keys(handles)
        search = Selection(among("key", np.unique(keys).tolist())).table("values", name=key, summed=False)
        found = np.array(rows_in(self._client.search(search)), np.int64).reshape(-1, 4)
        found = found.take(found[:, 0].argsort(kind="stable"), axis=0)
        runs = np.column_stack([found[:, 0].searchsorted(keys, side) for side in ("left", "right")])
        rows, owners = rows_of(runs.ravel(), 2 * np.arange(len(keys)))
        values = np.zeros(len(rows), FIELD_VALUE)
        values["value"], values["number"] = found[rows, 1], found[rows, 2].view(np.float64)
        return Column.of(owners, values)

    def candidates(self, handles: Array, text: TextQuery, *, with_facts: bool = True) -> Candidates:
        keys, passages = self._units.passages_of(handles)
        self._worded(text)
        if missing := [key for key in keys.tolist() if "scores" not in self._seen.get(key, {}).get("fields", ())]:
            self._fetch(missing, self._ranked(None, None, len(missing)))
        hits = [self._seen[key] for key in keys.tolist()]
        if passages and (3 * passages[1] >= np.take([len(hit["fields"]["scores"]) for hit in hits], passages[0])).any():
            raise self._outdated()
        return self._rows.candidates(hits, passages, with_facts=with_facts)

    def records(self, handles: Array) -> list[Stored]:
        keys = self.id_keys(handles).tolist()
        if missing := [key for key in dict.fromkeys(keys) if "_source" not in self._seen.get(key, ())]:
            self._fetch(missing, {"docvalue_fields": ["checksum"], **WITH_SOURCE})
        stored = {key: record_of(self._seen[key]).stored() for key in set(keys)}
        return [stored[key] for key in keys]

    def strategies(self) -> tuple[str, ...]:
        return (f"on the shards: {self._state.passages:,} passages",)

    def _name(self, filter_: Filter) -> bytes:
        """A short key for what is remembered of a filter."""
        return blake2b(to_line(self._units.select(filter_).query), digest_size=16).digest()

    def _aggregate(self, query: Json, aggregation: Json) -> Json:
        reply = self._client.search({"query": query, "size": 0, "track_total_hits": False, "aggs": {"it": aggregation}})
        found: Json = reply["aggregations"]["it"]
        return found

    def _members(self, filters: Sequence[Filter]) -> list[Array]:
        replies = self._client.search_many([self._units.select(filter_).table("members") for filter_ in filters])
        return [np.sort(self._units.handles(*np.array(rows_in(own), np.int64).reshape(-1, 2).T)) for own in replies]

    def _worded(self, text: TextQuery) -> Json:
        """A text as the scripts take it. Scores that were fetched for another are forgotten."""
        if text is not self._text:
            known, state = self._statistics.known, self._state
            if fresh := [term for term in text.terms if term not in known]:
                searches = [_holding(term, long=state.passages > state.documents) for term in fresh]
                known.update(zip(fresh, map(_count_in, self._client.search_many(searches)), strict=True))
            weights = {
                term: weight * math.log(1 + (max(state.passages - known[term], 0) + 0.5) / (known[term] + 0.5))
                for term, weight in text.terms.items()
                if known[term]
            }
            ideal = sum(weights.values()) / (BM25_K1 + 1)
            self._seen, self._text = {}, text
            self._wording = {
                "terms": list(map(term_code, weights)),
                "weights": [weight / ideal for weight in weights.values()],
                "base_norm": BM25_K1 * (1 - BM25_B),
                "length_norm": BM25_K1 * BM25_B * state.passages / max(state.length, 1),
                "vector": None if text.vector is None else vector_parts(text.vector),
            }
        return self._wording

    def _leading(self, selection: Selection, sort: Sequence[str | Json], order: Json | None, limit: int) -> Array:
        """The first documents in a sort. Those with the first passages have all of the first passages."""
        body = {"query": selection.query, "sort": sort, **self._ranked(selection.formula, order, limit)}
        hits = [hit for hit in self._hits(body, limit) if not order or hit["sort"][0] < LARGEST]
        self._seen.update((hit["sort"][-1], hit) for hit in hits)
        keys = np.array([hit["sort"][-1] for hit in hits], np.int64)
        if not self._passages or not hits:
            return np.sort(keys)
        scores = [np.reshape(hit["fields"]["scores"], (-1, 3)) for hit in hits]
        cosines, bm25, places = np.concatenate(scores).T
        keys, numbers = keys.repeat(list(map(len, scores))), np.concatenate([np.arange(len(own)) for own in scores])
        ranks = np.lexsort((keys, places if order else -self._text.relevance(cosines, bm25)))
        ranks = ranks[places.take(ranks) < LARGEST][:limit]
        return np.sort(self._units.handles(keys.take(ranks), numbers.take(ranks)))

    def _ranked(self, formula: Json | None, order: Json | None, size: int) -> Json:
        scores = script("scores", formula=formula, order=order if self._passages else None, text=self._wording)
        source = WITH_SOURCE if self._caution or size <= _SOURCES_UP_TO else WITHOUT_SOURCE
        return {"docvalue_fields": RANKED_FIELDS, "script_fields": {"scores": {"script": scores}}, **source}

    def _fetch(self, keys: list[int], fields: Json) -> None:
        """Bring more of some documents, which must be as they were when they were judged."""
        hits = self._hits({"query": among("key", keys), "sort": [BY_KEY], **fields}, len(keys))
        for hit in hits:
            seen = self._seen.setdefault(hit["sort"][-1], hit)
            if seen["fields"]["checksum"] != hit["fields"]["checksum"]:
                raise self._outdated()
            seen |= hit | {"fields": seen["fields"] | hit["fields"]}
        if len(hits) < len(keys):
            raise self._outdated()

    def _hits(self, body: Json, limit: int) -> list[Json]:
        replies = pages(self._client, {"track_total_hits": False} | body, limit)
        return [hit for reply in replies for hit in reply["hits"]["hits"]]

    def _outdated(self) -> OutdatedError:
        self._caution.renew()
        return OutdatedError(f"{self._client.address.location} changed during the search; try again")


def _counting(selection: Selection) -> Json:
    """What makes a search count the units that pass."""
    if selection.formula is None:
        return {"track_total_hits": True}
    return _summed(script("count", formula=selection.formula))


def _holding(term: str, *, long: bool) -> Json:
    """The search that counts the passages with a term."""
    counting = _summed(script("holding", term=term_code(term))) if long else {"track_total_hits": True}
    return {"query": {"term": {"terms": term}}, "size": 0, **counting}


def _summed(each: Json) -> Json:
    """Counts a long document as a script says, and any other as one."""
    return {"track_total_hits": True, "aggs": {"long": {"filter": LONG, "aggs": {"units": {"sum": {"script": each}}}}}}


def _count_in(reply: Json) -> int:
    long = reply.get("aggregations", {}).get("long")
    return int(reply["hits"]["total"]["value"]) + (round(long["units"]["value"]) - long["doc_count"] if long else 0)
