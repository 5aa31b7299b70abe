"""One query on the cluster. Shards filter and choose, unless the set in question is small enough to fetch whole."""

from collections.abc import Sequence
from functools import cached_property
from math import inf

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Among, Filter, Near, Ruler, all_of
from numseek.engine.backends.opensearch.clauses import all_queries, among
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import record_of, unpacked
from numseek.engine.backends.opensearch.expected import ANSWERABLE, Expected
from numseek.engine.backends.opensearch.formula import LARGEST
from numseek.engine.backends.opensearch.hits import SOURCES_UP_TO, Hits
from numseek.engine.backends.opensearch.queries import conjuncts, kinds_in
from numseek.engine.backends.opensearch.reach import Reach
from numseek.engine.backends.opensearch.reading import BY_KEY, WITHOUT_SOURCE, hits_of
from numseek.engine.backends.opensearch.rows import Caution, Rows, scores_of
from numseek.engine.backends.opensearch.scripts import rows_in, script
from numseek.engine.backends.opensearch.statistics import Statistics, name_of
from numseek.engine.backends.opensearch.tallies import Tallies, summing, units_in
from numseek.engine.backends.opensearch.units import Documents, Passages, Selection
from numseek.engine.backends.protocol import NO_TEXT, Array, Candidates, Column, TextQuery, Vectors
from numseek.indexer.analysis import Stored
from numseek.indexer.storage.arrays import FIELD_VALUE, rows_of

_EXACT_UP_TO = 10_000  # passages in the index. Beyond that, shards choose by int8 codes
_FETCHED_WHOLE_UP_TO = 400  # passages
_LEAST_WANTED = 100  # the very best lie furthest above their cells' centres, so a bar must be set lower than theirs
_FIRST_REACH, _REACH_GROWTH = 35, 8  # documents for each that is wanted


class ClusterSearcher:
    """Whatever depends on the state alone is remembered for later queries."""

    def __init__(self, statistics: Statistics, caution: Caution, *, passages: bool) -> None:
        self._statistics, self._client, self._state = statistics, statistics.client, statistics.state
        self._passages, self._caution, self._tallies = passages, caution, Tallies(statistics)
        self._units = (Passages if passages else Documents)(statistics)
        self._hits = Hits(statistics, self._tallies, caution)
        self._rows = Rows(statistics.vocabulary, statistics.header.settings)
        self.number_vectors, self.id_keys = self._rows.number_vectors, self._units.keys_of
        self._hint: tuple[Filter, TextQuery] | None = None
        self._expected: Expected | None = None
        self._is_pruned = False

    def expect(self, filter_: Filter, text: TextQuery) -> None:
        self._hint, self._expected = None if self._passages else (self._tallies.simplified(filter_), text), None

    def counts(self, filters: Sequence[Filter]) -> list[int]:
        parts = list(map(self._part, filters))
        counts = iter(self._counted([each for each, part in zip(filters, parts, strict=True) if not part]))
        return [int(np.count_nonzero(part[1])) if part else next(counts) for part in parts]

    def tally(self, entries: Sequence[str], within: Filter) -> list[int]:
        return self._tallies.of(entries, None if within is EVERYTHING else self._select(within).query)

    def entries(self, prefix: str, within: Filter) -> dict[str, int]:
        return self._tallies.starting(prefix, None if within is EVERYTHING else self._select(within).query)

    def best(self, filter_: Filter, text: TextQuery, limit: int) -> Array:
        if part := self._part(filter_):
            expected, mask = part
            if np.count_nonzero(mask) <= limit:
                return expected.keys.compress(mask)
            if text is expected.text:
                return expected.least(-expected.relevance(), mask, limit)
        self._hits.score_by(text)
        (query, formula), guess = self._select(filter_), self._guess(filter_, 1)
        if text.vector is None and not self._hits.terms:
            body = {"query": query, "sort": [BY_KEY], **self._hits.fields(min(limit, guess), formula)}
            return self._leading(hits_of(self._client, body, limit), limit)
        wanted = max(limit, _LEAST_WANTED)
        is_broad = text.vector is not None and guess > 3 * _FIRST_REACH * wanted
        hits = self._within_reach(Selection(query, formula), wanted) if is_broad else None
        return self._leading((hits or self._most_relevant(Selection(query, formula), limit, guess))[:limit], limit)

    def first(self, filter_: Filter, order: Ruler, text: TextQuery, limit: int) -> Array:
        if part := self._part(filter_):
            places = part[0].places(order)
            return part[0].least(places, part[1] & np.isfinite(places), limit)
        self._hits.score_by(text)
        (query, formula), ruler = self._select(filter_), self._units.formulas.ruler(order)
        foremost = {"type": "number", "script": script("foremost", formula=formula, order=ruler)}
        body = {"query": query, "sort": [{"_script": foremost}, BY_KEY], **self._hits.fields(limit, formula, ruler)}
        hits = [hit for hit in hits_of(self._client, body, limit) if hit["sort"][0] < LARGEST]
        return self._leading(hits, limit, by_place=True)

    def every(self, filter_: Filter) -> Array:
        return part[0].keys.compress(part[1]) if (part := self._part(filter_)) else self._members([filter_])[0]

    def passing(self, filters: Sequence[Filter], handles: Array) -> list[Array]:
        # Fetching the hits again brings their records too, but fails if one has changed, as a second try must not.
        if self._passages or self._caution or not 0 < len(handles) <= SOURCES_UP_TO:
            members = self._members([all_of(Among(handles), each) for each in filters])
            return [np.isin(handles, own) for own in members]
        return list(map(np.array, self._hits.found_by([self._select(own).query for own in filters], handles.tolist())))

    def sample(self, filter_: Filter, limit: int) -> Vectors:
        query = self._select(filter_).query

        def fetch() -> Vectors:
            body = {"query": query, "sort": [BY_KEY], "script_fields": {"opening": {"script": script("opening")}}}
            hits = hits_of(self._client, body | WITHOUT_SOURCE, limit)
            vectors = np.frombuffer(b"".join([unpacked(hit, "opening") for hit in hits]), "<f4")
            return vectors.reshape(len(hits), self._statistics.header.dimensions)

        found: Vectors = self._statistics.bulky.get((name_of(query), limit), fetch)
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
        self._hits.score_by(text)
        hits = self._hits.scored(keys.tolist())
        if passages and (passages[1] >= np.take([len(scores_of([hit])) for hit in hits], passages[0])).any():
            raise self._hits.outdated()
        return self._rows.candidates(hits, passages, with_facts=with_facts)

    def records(self, handles: Array) -> list[Stored]:
        keys = self.id_keys(handles).tolist()
        stored = {key: record_of(hit).stored() for key, hit in self._hits.with_records(keys).items()}
        return [stored[key] for key in keys]

    def strategies(self) -> tuple[str, ...]:
        return (f"on the shards{', from the nearest cells' * self._is_pruned}: {self._state.passages:,} passages",)

    def _select(self, filter_: Filter) -> Selection:
        return self._units.select(self._tallies.simplified(filter_))

    def _guess(self, filter_: Filter, unknown: float) -> float:
        """How many documents pass. It errs high if `unknown` is 1, and low if it is 0."""
        return self._tallies.share(self._tallies.simplified(filter_), unknown) * self._state.documents

    def _part(self, filter_: Filter) -> tuple[Expected, Array] | None:
        """If the shards need not be asked, a set that has all who pass, and a mask of them."""
        if (filter_ := self._tallies.simplified(filter_)) is NOTHING:
            return self._nobody, np.zeros(0, bool)
        if not self._hint:
            return None
        parts, own = conjuncts(filter_), conjuncts(self._hint[0])
        rest = all_of(*[part for part in parts if part not in own])
        if not all(part in parts for part in own) or not kinds_in(rest) <= ANSWERABLE:
            return None
        if not (expected := self._expected or self._fetched_whole(*self._hint)):
            self._hint = None
            return None
        self._expected = expected
        return expected, expected.passing(rest)

    @cached_property
    def _nobody(self) -> Expected:
        return Expected(self._rows.candidates([], None, with_facts=False), NO_TEXT)

    def _fetched_whole(self, filter_: Filter, text: TextQuery) -> Expected | None:
        most = _FETCHED_WHOLE_UP_TO * self._state.documents // self._state.passages
        if (guess := self._guess(filter_, 1)) > most:
            if self._guess(filter_, 0) > most:
                return None
            # A count is cheaper than a fetch in vain, unless it has to try vectors.
            if Near not in kinds_in(filter_) and (guess := self._counted([filter_])[0]) > most:
                return None
        self._hits.score_by(text)
        body = {"query": self._select(filter_).query, "sort": [BY_KEY], **self._hits.fields(guess)}
        if len(hits := hits_of(self._client, body, most + 1)) > most:
            return None
        self._hits.keep(hits)
        return Expected(self._rows.candidates(hits, None, with_facts=True), text)

    def _counted(self, filters: Sequence[Filter]) -> list[int]:
        known, selections = self._statistics.known, list(map(self._select, filters))
        names = [name_of(own.query) for own in selections]
        fresh = {name: own for name, own in zip(names, selections, strict=True) if name not in known}
        searches = [
            {"query": query, "size": 0, "track_total_hits": True}
            | ({} if formula is None else {"aggs": summing(script("count", formula=formula))})
            for query, formula in fresh.values()
        ]
        for name, reply in zip(fresh, self._client.search_many(searches), strict=True):
            known[name] = units_in(reply["hits"]["total"]["value"], reply.get("aggregations", {}))
        return [known[name] for name in names]

    def _members(self, filters: Sequence[Filter]) -> list[Array]:
        replies = self._client.search_many([self._select(filter_).table("members") for filter_ in filters])
        return [np.sort(self._units.handles(*np.array(rows_in(own), np.int64).reshape(-1, 2).T)) for own in replies]

    def _most_relevant(self, selection: Selection, limit: int, guess: float = inf) -> list[Json]:
        (query, formula), text = selection, self._hits.text
        weights = {"dense_weight": float(text.dense_weight), "lexical_weight": float(text.lexical_weight)}
        name, exact = "relevance" if formula is None else "passage_relevance", self._state.passages <= _EXACT_UP_TO
        relevance = script(name, formula=formula, text=self._hits.wording, exact=exact, **weights)
        body = {"query": {"script_score": {"query": query, "script": relevance}}, "sort": ["_score", BY_KEY]}
        return hits_of(self._client, body | self._hits.fields(min(limit, guess), formula), limit)

    def _within_reach(self, selection: Selection, wanted: int) -> list[Json] | None:
        """Score the most promising, and then more until no other is likely to count. None if that takes most."""
        if not (cells := self._statistics.cells):
            return None
        reach, size = Reach(cells, self._hits.text, self._hits.terms), _FIRST_REACH * wanted
        score = reach.score(size)
        while reach.size(score) < self._state.documents / 2:
            query = all_queries([reach.query(score), selection.query])
            if len(hits := self._most_relevant(selection._replace(query=query), wanted)) < wanted:
                score = reach.score(size := size * _FIRST_REACH * wanted // max(len(hits), 1))
            elif reach.bar(hits) < score and not reach.has_petered_out(score, hits):
                score = max(reach.bar(hits), reach.score(size := size * _REACH_GROWTH))
            else:
                self._is_pruned = True
                return hits
        return None

    def _leading(self, hits: Sequence[Json], limit: int, *, by_place: bool = False) -> Array:
        """The handles of the first hits in a sort. Those with the first passages have all of the first passages."""
        keys = np.array(self._hits.keep(hits), np.int64)
        if not self._passages or not hits:
            return np.sort(keys)
        sizes = [len(hit["fields"]["places"]) for hit in hits]
        places = np.concatenate([hit["fields"]["places"] for hit in hits])
        keys, numbers = keys.repeat(sizes), np.concatenate(list(map(np.arange, sizes)))
        ranks = np.lexsort((keys, places if by_place else -self._hits.text.relevance(*scores_of(hits).T)))
        ranks = ranks[places.take(ranks) < LARGEST][:limit]
        return np.sort(self._units.handles(keys.take(ranks), numbers.take(ranks)))
