"""One query on the cluster. Shards filter and choose; what they return is scored exactly, and cut here."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import (
    EVERYTHING,
    NOTHING,
    AllOf,
    Filter,
    HasQuantity,
    HasTerm,
    Order,
    all_of,
    none_of,
)
from numseek.engine.backends.opensearch import nearby
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import record_of
from numseek.engine.backends.opensearch.fields import column_of
from numseek.engine.backends.opensearch.formula import leaves_of
from numseek.engine.backends.opensearch.queries import Translator, among
from numseek.engine.backends.opensearch.reading import BY_KEY, PAGE, WITH_SOURCE, WITHOUT_SOURCE, pages
from numseek.engine.backends.opensearch.rows import RANKED_FIELDS, Rows, number_vectors, packed_fields
from numseek.engine.backends.opensearch.scripts import TextScripts, doubtful_scores
from numseek.engine.backends.opensearch.statistics import Statistics
from numseek.engine.backends.protocol import (
    COSINE,
    Array,
    Bar,
    Candidates,
    Column,
    Found,
    Fusion,
    OutdatedError,
    TextQuery,
    Vectors,
)
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Record
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import FACT, offsets_of

# Shards choose by int8 codes, so they are asked for a few more than are kept.
_SPARE_SHARE, _SPARE = 0.05, 10
_SOURCES_UP_TO = 32  # the records of so few hits cost less than a second request for them
_BY_SCORE = ["_score", BY_KEY]


class _Seen(NamedTuple):
    """One version of a document. `scores` has, for each passage in turn, its cosine and its BM25 score."""

    checksum: int
    scores: list[float]
    hit: Json


class ClusterSearcher:
    """A handle is a document's id key. Each hit brings all that ranking needs, except those of `every`.

    With `eager`, hits bring their records too, and nothing can change between two requests about one document.
    """

    def __init__(
        self,
        client: Client,
        statistics: Statistics,
        settings: Settings,
        text: TextQuery,
        *,
        eager: bool,
        on_outdated: Callable[[], None],
    ) -> None:
        self.is_exhaustive, self.pool = statistics.is_exhaustive, statistics.pool
        self._client = client
        self._statistics = statistics
        self._settings = settings
        self._text = text
        self._eager = eager
        self._on_outdated = on_outdated
        self._vocabulary = statistics.vocabulary
        self._translator = Translator(self._vocabulary.tokens, statistics.passages, statistics.fields.older_with)
        self._scripts = TextScripts(text.vector, statistics.terms.weigh(text.terms), statistics.mean_length)
        self._nearby: nearby.Nearby | None = None
        self._seen: dict[int, _Seen] = {}
        self._counts: dict[Filter, int] = {NOTHING: 0, EVERYTHING: statistics.documents}
        self._facts = np.empty(0, FACT)
        self._values: Memo[bytes, tuple[Array, Array]] = Memo(4)
        self._shards = self._most_passing = 0

    def top_bm25(self) -> float:
        return self._top_bm25(lambda: self._client.search_many(self._highest_bm25()))

    def count(self, filter_: Filter) -> int:
        if filter_ not in self._counts:
            if (count := self._statistics.terms.count(filter_)) is None:
                body = {"query": self._translator.documents(filter_), "size": 0, "track_total_hits": True}
                count = self._client.search(body)["hits"]["total"]["value"]
            self._counts[filter_] = count
        self._most_passing = max(self._most_passing, self._counts[filter_])
        return self._counts[filter_]

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> Found:
        asked = _with_spares(limit) if fusion.dense_weight or fusion.lexical_weight else limit
        is_survey = filter_ is EVERYTHING and fusion == COSINE and asked <= nearby.LISTED
        handles = np.unique(self._survey(asked) if is_survey else self._remember(self._best(filter_, fusion, asked)))
        if filter_ is EVERYTHING and not len(handles):
            raise self._outdated()
        relevance = self._relevance(handles, fusion)
        kept = np.lexsort((handles, -relevance))[:limit]
        return Found(handles[kept], relevance[kept])

    def first(self, filter_: Filter, orders: Sequence[Order], bar: Bar, limit: int) -> Found:
        asked = _with_spares(limit)
        parts = [(all_of(filter_, bar.exempt), -inf), (all_of(filter_, none_of(bar.exempt)), bar.at_least)]
        searches = [(part, at_least, order) for part, at_least in parts if part is not NOTHING for order in orders]
        bodies = [
            {
                "query": self._reaching(all_of(part, order.facts), bar.fusion, at_least),
                "sort": [self._translator.sort(order), BY_KEY],
                **self._fetched(asked),
            }
            for part, at_least, order in searches
        ]
        if asked <= PAGE:
            found = [self._hits([reply]) for reply in self._client.search_many([b | {"size": asked} for b in bodies])]
        else:
            found = [self._hits(pages(self._client, body, asked)) for body in bodies]
        hits = [hit for own in found for hit in own]
        handles, keys = self._remember(hits), np.array([float(hit["sort"][0]) for hit in hits])
        relevance = self._relevance(handles, bar.fusion)
        needed = np.repeat([at_least for _, at_least, _ in searches], [len(own) for own in found])
        kept = np.lexsort((handles, keys))
        kept = kept[(relevance >= needed)[kept]]
        kept = kept[np.sort(np.unique(handles[kept], return_index=True)[1])[:limit]]
        return Found(handles[kept], relevance[kept])

    def every(self, filter_: Filter, fusion: Fusion, at_least: float) -> Array:
        if filter_ is NOTHING:
            return np.empty(0, np.int64)
        body = {"query": self._reaching(filter_, fusion, at_least), "sort": _BY_SCORE if at_least > -inf else [BY_KEY]}
        places = [hit["sort"] for reply in pages(self._client, body | WITHOUT_SOURCE) for hit in reply["hits"]["hits"]]
        handles = np.array([place[-1] for place in places], np.int64)
        kept = np.array([place[0] for place in places], float) > doubtful_scores(fusion, at_least)[1]
        if not kept.all():
            self._fetch(handles[~kept])
            kept[~kept] = self._relevance(handles[~kept], fusion) >= at_least
        return np.unique(handles[kept])

    def column(self, key: int, handles: Array) -> Column:
        distinct = np.unique(handles)
        holders, values = self._values.get(distinct.tobytes(), lambda: self._statistics.fields.values(distinct))
        return column_of(key, handles, holders, values)

    def candidates(self, handles: Array) -> Candidates:
        self._fetch(handles)
        fields = packed_fields([self._seen[handle].hit for handle in handles.tolist()], RANKED_FIELDS)
        rows = Rows(handles, fields, self._vocabulary, 2 * len(self._facts))
        self._facts = np.concatenate([self._facts, rows.facts])
        cosines, bm25 = self._scores(handles)[0].T
        return rows.candidates(np.arange(len(handles)), cosines, bm25)

    def number_vectors(self, handles: Array) -> Vectors:
        return number_vectors(self._facts, handles, self._vocabulary, self._settings)

    def records(self, handles: Array) -> list[Record]:
        self._fetch(handles)
        keys = handles.tolist()
        if missing := [key for key in dict.fromkeys(keys) if "_source" not in self._seen[key].hit]:
            body = {"query": among("key", missing), "sort": [BY_KEY], "docvalue_fields": ["checksum"], **WITH_SOURCE}
            for hit in self._hits(pages(self._client, body, len(missing) + 1)):
                seen = self._seen[hit["sort"][0]]
                if hit["fields"]["checksum"][0] == seen.checksum:
                    seen.hit["_source"] = hit["_source"]
            if any("_source" not in self._seen[key].hit for key in missing):
                raise self._outdated()
        return [record_of(self._seen[key].hit) for key in keys]

    def strategies(self) -> tuple[str, ...]:
        return (f"exhaustive on {self._shards} shard{'s' * (self._shards != 1)}: {self._most_passing:,} documents",)

    def _survey(self, asked: int) -> Array:
        """The documents nearest the topic. The same round trip finds what is nearby, and the highest BM25 score."""
        statistics, terms = self._statistics, self._text.terms
        with_terms = sum(statistics.terms.passages(terms).values())
        listing = not self._eager and nearby.is_worthwhile(statistics.passages, with_terms)
        body = {"size": nearby.LISTED, **WITHOUT_SOURCE} if listing else {"size": asked, **self._fetched(asked)}
        body |= {"query": self._scripts.scored(self._translator.documents(EVERYTHING), COSINE), "sort": _BY_SCORE}
        reply, *highest = self._client.search_many([body, *self._highest_bm25()])
        self._top_bm25(lambda: highest)
        hits = self._hits([reply])
        if not listing or not hits:
            return self._remember(hits)
        self._nearby = nearby.Nearby.of(hits, terms)
        self._fetch(handles := np.array([hit["sort"][-1] for hit in hits[:asked]], np.int64))
        return handles

    def _best(self, filter_: Filter, fusion: Fusion, asked: int) -> list[Json]:
        """Nearby documents are tried first. Only if too few of them beat the ceiling are the others scored."""
        # Without a topic or a condition, the engine is reading documents, and will want every record.
        reading = self._text.vector is None and not any(isinstance(leaf, HasQuantity) for leaf in leaves_of(filter_))
        body, hits = {"sort": _BY_SCORE, **self._fetched(0 if reading else asked)}, []
        if self._nearby and fusion.dense_weight > 0 and not _needs_a_term(filter_):
            query = self._reaching(filter_, fusion, self._nearby.ceiling(fusion))
            if len(hits := self._hits(pages(self._client, body | {"query": query}, asked))) == asked:
                return hits
        query = self._translator.documents(filter_)
        if hits:
            query = {"bool": {"filter": query, "must_not": among("key", [hit["sort"][-1] for hit in hits])}}
        if fusion.dense_weight or fusion.lexical_weight:
            body["query"] = self._scripts.scored(query, fusion)
        else:
            body |= {"query": query, "sort": [BY_KEY]}
        replies = list(pages(self._client, body | {"track_total_hits": True}, asked - len(hits)))
        self._counts[filter_] = passing = len(hits) + replies[0]["hits"]["total"]["value"]
        self._most_passing = max(self._most_passing, passing)
        return hits + self._hits(replies)

    def _reaching(self, filter_: Filter, fusion: Fusion, at_least: float) -> Json:
        """The query for the documents that pass, and may have some relevance."""
        if at_least == -inf:
            return self._translator.documents(filter_)
        near = self._nearby
        within = near.query if near and fusion.dense_weight > 0 and at_least >= near.ceiling(fusion) else None
        return self._scripts.scored(self._translator.documents(filter_, within), fusion, at_least)

    def _highest_bm25(self) -> list[Json]:
        """The search for the document with the best BM25 score, if there are terms."""
        query = self._scripts.scored(among("terms", list(self._text.terms)), Fusion(0.0, 1.0))
        return [{"query": query, "size": 1, "track_total_hits": False, **WITHOUT_SOURCE}] if self._text.terms else []

    def _top_bm25(self, replies: Callable[[], list[Json]]) -> float:
        def highest() -> float:
            return max((float(hit["_score"]) for hit in self._hits(replies())), default=0.0)

        return self._statistics.top_scores.get(tuple(self._text.terms.items()), highest)

    def _fetch(self, handles: Array) -> None:
        """Bring what ranking needs of the documents that are known only by their handles."""
        if missing := sorted(set(handles.tolist()) - self._seen.keys()):
            body = {"query": among("key", missing), "sort": [BY_KEY], **self._fetched(len(missing))}
            if len(self._remember(self._hits(pages(self._client, body, len(missing))))) < len(missing):
                raise self._outdated()

    def _outdated(self) -> OutdatedError:
        self._on_outdated()
        return OutdatedError(f"{self._client.address.location} changed during the search; try again")

    def _fetched(self, size: int) -> Json:
        return {
            "track_total_hits": False,
            "docvalue_fields": ["checksum", *RANKED_FIELDS],
            "script_fields": {"scores": {"script": self._scripts.exact_scores}},
            **(WITH_SOURCE if self._eager or size <= _SOURCES_UP_TO else WITHOUT_SOURCE),
        }

    def _hits(self, replies: Iterable[Json]) -> list[Json]:
        hits = []
        for reply in replies:
            self._shards = reply["_shards"]["total"]
            hits += reply["hits"]["hits"]
        return hits

    def _remember(self, hits: list[Json]) -> Array:
        """The hits' handles."""
        for hit in hits:
            key, checksum = hit["sort"][-1], hit["fields"]["checksum"][0]
            # The version that passed the latest filter is the one to judge.
            if key not in self._seen or self._seen[key].checksum != checksum:
                self._seen[key] = _Seen(checksum, hit["fields"]["scores"], hit)
        return np.array([hit["sort"][-1] for hit in hits], np.int64)

    def _scores(self, handles: Array) -> tuple[Array, Array]:
        """A row of scores for each of the documents' passages, and each document's offset among them."""
        own = [self._seen[handle].scores for handle in handles.tolist()]
        scores = np.array([score for scores in own for score in scores], np.float32)
        return scores.reshape(-1, 2), offsets_of(list(map(len, own))) // 2

    def _relevance(self, handles: Array, fusion: Fusion) -> Array:
        scores, offsets = self._scores(handles)
        return np.maximum.reduceat(fusion.relevance(*scores.T), offsets[:-1])


def _needs_a_term(filter_: Filter) -> bool:
    """Whether it passes only documents with some term, which the shards find without any list."""
    return any(map(_needs_a_term, filter_.parts)) if isinstance(filter_, AllOf) else isinstance(filter_, HasTerm)


def _with_spares(limit: int) -> int:
    return limit + int(_SPARE_SHARE * limit) + _SPARE
