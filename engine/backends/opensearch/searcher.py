"""One query on the cluster. Shards filter and choose; what they return is scored exactly, and cut here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasTerm, Order, all_of, any_of
from numseek.engine.backends.link import Occurrences
from numseek.engine.backends.opensearch.client import Client, Json
from numseek.engine.backends.opensearch.documents import POSTING, STORED_FACT, record_of, spans_of, term_code, unpacked
from numseek.engine.backends.opensearch.queries import Translator, among
from numseek.engine.backends.opensearch.reading import BY_KEY, PAGE, WITH_SOURCE, WITHOUT_SOURCE, pages
from numseek.engine.backends.opensearch.scripts import TextScripts, doubtful_scores
from numseek.engine.backends.opensearch.statistics import Statistics
from numseek.engine.backends.protocol import (
    Array,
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
from numseek.indexer.nekg import scales
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import FACT, offsets_of, rows_of
from numseek.indexer.storage.quantity_columns import NumberVectors

# Shards choose by int8 codes, so they are asked for a few more than are kept.
_SPARE_SHARE, _SPARE = 0.05, 10
_SOURCES_UP_TO = 32  # the records of so few hits cost less than a second request for them


class _Seen(NamedTuple):
    """One version of a document. `scores` has a row for each passage: its cosine, and its BM25 score."""

    checksum: int
    scores: Array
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
        self._eager = eager
        self._on_outdated = on_outdated
        self._terms = text.terms
        self._vocabulary = statistics.vocabulary
        self._translator = Translator(self._vocabulary.tokens, statistics.passages, statistics.fields.older_with)
        self._scripts = TextScripts(text.vector, statistics.weigh(text.terms), statistics.mean_length)
        self._seen: dict[int, _Seen] = {}
        self._counts: dict[Filter, int] = {NOTHING: 0}
        self._facts = np.empty(0, FACT)
        self._values: Memo[bytes, tuple[Array, Array]] = Memo(4)
        self._shards = self._most_passing = 0

    def top_bm25(self) -> float:
        def highest() -> float:
            query = self._translator.documents(any_of(*map(HasTerm, self._terms)))
            reply = self._client.search(self._ranked(query, Fusion(0.0, 1.0), 1) | {"size": 1})
            return max((max(hit["fields"]["scores"][1::2]) for hit in reply["hits"]["hits"]), default=0.0)

        return self._statistics.top_scores.get(tuple(self._terms.items()), highest) if self._terms else 0.0

    def count(self, filter_: Filter) -> int:
        if filter_ not in self._counts:
            reply = self._client.search(
                {"query": self._translator.documents(filter_), "size": 0, "track_total_hits": True}
            )
            self._counts[filter_] = reply["hits"]["total"]["value"]
        return self._counts[filter_]

    def best(self, filter_: Filter, fusion: Fusion, limit: int) -> Found:
        asked = _with_spares(limit)
        body = self._ranked(self._translator.documents(filter_), fusion, asked) | {"track_total_hits": True}
        replies = list(pages(self._client, body, asked))
        self._counts[filter_] = passing = replies[0]["hits"]["total"]["value"]
        if filter_ is EVERYTHING and not passing:
            raise self._outdated()
        if filter_ is not EVERYTHING or fusion.lexical_weight:  # the topic's survey is not what a reader asks about
            self._most_passing = max(self._most_passing, passing)
        handles = np.unique(self._remember(replies)[0])
        relevance = self._relevance(handles, fusion)
        kept = np.lexsort((handles, -relevance))[:limit]
        return Found(handles[kept], relevance[kept])

    def first(self, filter_: Filter, orders: Sequence[Order], fusion: Fusion, at_least: float, limit: int) -> Found:
        asked = _with_spares(limit)
        bodies = []
        for order in orders:
            query = self._translator.documents(all_of(filter_, order.facts))
            if at_least > -np.inf:
                query = self._scripts.scored(query, fusion, at_least)
            bodies.append({"query": query, "sort": [self._translator.sort(order), BY_KEY], **self._fetched(asked)})
        if asked <= PAGE:
            replies = [[reply] for reply in self._client.search_many([body | {"size": asked} for body in bodies])]
        else:
            replies = [list(pages(self._client, body, asked)) for body in bodies]
        found = [self._remember(own) for own in replies]
        handles = np.concatenate([handles for handles, _ in found])
        keys = np.concatenate([values for _, values in found])
        handles = handles[np.lexsort((handles, keys))]
        handles = handles[np.sort(np.unique(handles, return_index=True)[1])]
        relevance = self._relevance(handles, fusion)
        kept = np.flatnonzero(relevance >= at_least)[:limit]
        return Found(handles[kept], relevance[kept])

    def every(self, filter_: Filter, fusion: Fusion, at_least: float) -> Array:
        if filter_ is NOTHING:
            return np.empty(0, np.int64)
        body = {"query": self._translator.documents(filter_), "sort": [BY_KEY], **WITHOUT_SOURCE}
        if at_least > -np.inf:
            body |= {"query": self._scripts.scored(body["query"], fusion, at_least), "sort": ["_score", BY_KEY]}
        places = [hit["sort"] for reply in pages(self._client, body) for hit in reply["hits"]["hits"]]
        handles = np.array([place[-1] for place in places], np.int64)
        kept = np.array([place[0] for place in places], float) > doubtful_scores(fusion, at_least)[1]
        if not kept.all():
            self._fetch(handles[~kept])
            kept[~kept] = self._relevance(handles[~kept], fusion) >= at_least
        return np.unique(handles[kept])

    def column(self, key: int, handles: Array) -> Column:
        distinct = np.unique(handles)
        holders, values = self._values.get(distinct.tobytes(), lambda: self._statistics.fields.values(distinct))
        holders, values = holders[values["name"] == key], values[values["name"] == key]
        rows, owners = rows_of(np.append(holders.searchsorted(distinct), len(holders)), distinct.searchsorted(handles))
        return Column.of(owners, values.take(rows))

    def candidates(self, handles: Array) -> Candidates:
        self._fetch(handles)
        seen = [self._seen[handle] for handle in handles.tolist()]
        scores, offsets = _joined(seen)
        owners = np.repeat(np.arange(len(seen)), np.diff(offsets))
        spans = np.concatenate([np.empty((0, 2), np.int32), *(spans_of(item.hit) for item in seen)])
        numbers = np.arange(len(owners)) - offsets[owners]
        (starts, ends), (cosines, bm25) = spans.T, scores.T
        return Candidates(handles, owners, numbers, starts, ends, cosines, bm25, *self._facts_of(seen))

    def number_vectors(self, handles: Array) -> Vectors:
        # The table is shipped with numseek, so these are cheaper to make than to fetch.
        facts = self._facts[handles // 2]
        used, facts["label"] = np.unique(facts["label"], return_inverse=True)
        table = NumberVectors(self._settings)
        table.assign(facts, [self._vocabulary.labels[number] for number in used.tolist()])
        vectors = np.concatenate([np.empty((0, scales.DIMENSIONS), np.float32), *table.blocks()])
        chosen: Vectors = vectors[np.where(handles % 2, facts["last_vector"], facts["first_vector"])]
        return chosen

    def records(self, handles: Array) -> list[Record]:
        self._fetch(handles)
        keys = handles.tolist()
        if missing := [key for key in dict.fromkeys(keys) if "_source" not in self._seen[key].hit]:
            body = {"query": among("key", missing), "sort": [BY_KEY], "docvalue_fields": ["checksum"], **WITH_SOURCE}
            for reply in pages(self._client, body, len(missing) + 1):
                for hit in reply["hits"]["hits"]:
                    seen = self._seen[hit["sort"][0]]
                    if hit["fields"]["checksum"][0] == seen.checksum:
                        seen.hit["_source"] = hit["_source"]
            if any("_source" not in self._seen[key].hit for key in missing):
                raise self._outdated()
        return [record_of(self._seen[key].hit) for key in keys]

    def strategies(self) -> tuple[str, ...]:
        return (f"exhaustive on {self._shards} shard{'s' * (self._shards != 1)}: {self._most_passing:,} documents",)

    def _fetch(self, handles: Array) -> None:
        """Bring what ranking needs of the documents that are known only by their handles."""
        if missing := sorted(set(handles.tolist()) - self._seen.keys()):
            body = {"query": among("key", missing), "sort": [BY_KEY], **self._fetched(len(missing))}
            if len(self._remember(list(pages(self._client, body, len(missing))))[0]) < len(missing):
                raise self._outdated()

    def _outdated(self) -> OutdatedError:
        self._on_outdated()
        return OutdatedError(f"{self._client.address.location} changed during the search; try again")

    def _ranked(self, query: Json, fusion: Fusion, size: int) -> Json:
        if not fusion.dense_weight and not fusion.lexical_weight:
            return {"query": query, "sort": [BY_KEY], **self._fetched(size)}
        return {"query": self._scripts.scored(query, fusion), "sort": ["_score", BY_KEY], **self._fetched(size)}

    def _fetched(self, size: int) -> Json:
        return {
            "track_total_hits": False,
            "docvalue_fields": ["checksum", "spans", "facts", "contexts"],
            "script_fields": {"scores": {"script": self._scripts.exact_scores}},
            **(WITH_SOURCE if self._eager or size <= _SOURCES_UP_TO else WITHOUT_SOURCE),
        }

    def _remember(self, replies: list[Json]) -> tuple[Array, Array]:
        """The hits' handles, and the values that they were first sorted by."""
        self._shards = replies[0]["_shards"]["total"]
        hits = [hit for reply in replies for hit in reply["hits"]["hits"]]
        for hit in hits:
            key, checksum = hit["sort"][-1], hit["fields"]["checksum"][0]
            # The version that passed the latest filter is the one to judge.
            if key not in self._seen or self._seen[key].checksum != checksum:
                self._seen[key] = _Seen(checksum, np.array(hit["fields"]["scores"], np.float32).reshape(-1, 2), hit)
        return np.array([hit["sort"][-1] for hit in hits], np.int64), np.array([float(hit["sort"][0]) for hit in hits])

    def _relevance(self, handles: Array, fusion: Fusion) -> Array:
        scores, offsets = _joined([self._seen[handle] for handle in handles.tolist()])
        return np.maximum.reduceat(fusion.relevance(*scores.T), offsets[:-1])

    def _facts_of(self, seen: list[_Seen]) -> tuple[Array, Array, Callable[[Iterable[str]], Iterator[Occurrences]]]:
        """Owners, facts and contexts. A fact's vector handles are twice its place in `_facts`, and one more."""
        packed = [unpacked(item.hit, "facts") for item in seen]
        stored = np.frombuffer(b"".join(packed), STORED_FACT)
        sizes = [len(part) // STORED_FACT.itemsize for part in packed]
        owners = np.repeat(np.arange(len(seen)), sizes)
        # A label that is newer than the vocabulary is in no filter of this query, so it is no evidence either.
        known = np.isin(stored["label"], self._vocabulary.sorted_keys)
        stored, facts = stored[known], np.empty(np.count_nonzero(known), FACT)
        for name in "first", "last", "open", "passage", "cell", "start", "end":
            facts[name] = stored[name]
        facts["label"] = self._vocabulary.by_key[self._vocabulary.sorted_keys.searchsorted(stored["label"])]
        facts["first_vector"] = 2 * (len(self._facts) + np.arange(len(facts)))
        facts["last_vector"] = facts["first_vector"] + 1
        self._facts = np.concatenate([self._facts, facts])
        return owners[known], facts, partial(_occurrences, seen, offsets_of(sizes), known)


def _with_spares(limit: int) -> int:
    return limit + int(_SPARE_SHARE * limit) + _SPARE


def _joined(seen: list[_Seen]) -> tuple[Array, Array]:
    """The scores of all the documents' passages, and each document's offset among them."""
    scores = [item.scores for item in seen]
    return np.concatenate([np.empty((0, 2), np.float32), *scores]), offsets_of(list(map(len, scores)))


def _occurrences(seen: list[_Seen], offsets: Array, known: Array, words: Iterable[str]) -> Iterator[Occurrences]:
    """`offsets` say where each document's facts start, and `known` which of all the facts were kept."""
    packed = [unpacked(item.hit, "contexts") for item in seen]
    entries = np.frombuffer(b"".join(packed), POSTING)
    facts = offsets[:-1].repeat([len(part) // POSTING.itemsize for part in packed]) + (entries["place"] >> 8)
    codes, positions = entries["term"] >> 16, known.cumsum() - 1
    for word in words:
        found = (codes == term_code(word)) & known[facts]
        yield Occurrences(word, positions[facts[found]], entries["place"][found] & 255)
