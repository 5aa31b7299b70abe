"""The hits that one search has fetched. Each brings all that ranking needs, and stays one version of its document."""

from collections.abc import Sequence

from numseek.engine.backends.opensearch.clauses import among
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import term_code
from numseek.engine.backends.opensearch.reading import BY_KEY, WITH_SOURCE, WITHOUT_SOURCE, hits_of
from numseek.engine.backends.opensearch.rows import RANKED_FIELDS, Caution
from numseek.engine.backends.opensearch.scripts import script, vector_parts
from numseek.engine.backends.opensearch.statistics import Statistics
from numseek.engine.backends.opensearch.tallies import Tallies
from numseek.engine.backends.protocol import BM25_B, BM25_K1, NO_TEXT, OutdatedError, TextQuery, idf

SOURCES_UP_TO = 32  # the records of so few hits cost less than a second request for them
_RECORD: Json = {"docvalue_fields": ["checksum"], **WITH_SOURCE}


class Hits:
    """They are scored for `text`, which the scripts take as `wording`. Its `terms` are as Reach takes them."""

    def __init__(self, statistics: Statistics, tallies: Tallies, caution: Caution) -> None:
        self.text = NO_TEXT
        self.wording: Json = {"terms": []}
        self.terms: dict[str, tuple[float, float]] = {}
        self._client, self._state, self._tallies, self._caution = statistics.client, statistics.state, tallies, caution
        self._seen: dict[int, Json] = {}

    def score_by(self, text: TextQuery) -> None:
        """Scores that were fetched for another text are forgotten."""
        if text is self.text:
            return
        state, holding = self._state, self._tallies.holding(text.terms)
        weights = {term: text.terms[term] * idf(count, state.passages) for term, count in holding.items()}
        total = sum(weights.values())
        self._seen, self.text = {}, text
        self.terms = {term: (weight / total, holding[term] / state.passages) for term, weight in weights.items()}
        self.wording = {
            "terms": list(map(term_code, weights)),
            "weights": [share * (BM25_K1 + 1) for share, _ in self.terms.values()],
            "base_norm": BM25_K1 * (1 - BM25_B),
            "length_norm": BM25_K1 * BM25_B * state.passages / max(state.length, 1),
            "vector": None if text.vector is None else vector_parts(text.vector),
        }

    def fields(self, count: float, formula: Json | None = None, order: Json | None = None) -> Json:
        """What a search asks of its hits, if there will be about so many."""
        fields = {"scores": {"script": script("scores", text=self.wording)}}
        if formula is not None:
            fields["places"] = {"script": script("places", formula=formula, order=order)}
        source = WITH_SOURCE if self._caution or count <= SOURCES_UP_TO else WITHOUT_SOURCE
        return {"docvalue_fields": RANKED_FIELDS, "script_fields": fields, **source}

    def keep(self, hits: Sequence[Json]) -> list[int]:
        """Remember some that were asked for those fields, and give their keys."""
        keys = [hit["sort"][-1] for hit in hits]
        self._seen.update(zip(keys, hits, strict=True))
        return keys

    def scored(self, keys: list[int]) -> list[Json]:
        """Those of some documents, with their scores."""
        if missing := [key for key in keys if "scores" not in self._seen.get(key, {}).get("fields", ())]:
            self._fetch(missing, self.fields(len(missing)))
        return [self._seen[key] for key in keys]

    def with_records(self, keys: list[int]) -> dict[int, Json]:
        """Those of some documents, with their sources."""
        if missing := [key for key in dict.fromkeys(keys) if "_source" not in self._seen.get(key, ())]:
            self._fetch(missing, _RECORD)
        return {key: self._seen[key] for key in keys}

    def found_by(self, queries: Sequence[Json], keys: list[int]) -> list[list[bool]]:
        """For each query, whether it finds each of a few ascending documents. Their records come too."""
        named = [{"bool": {"filter": query, "_name": str(at)}} for at, query in enumerate(queries)]
        hits = self._fetch(keys, _RECORD | {"query": {"bool": {"filter": among("key", keys), "should": named}}})
        return [[str(at) in hit.get("matched_queries", ()) for hit in hits] for at in range(len(queries))]

    def outdated(self) -> OutdatedError:
        """The error for a document that is not as it was."""
        self._caution.renew()
        return OutdatedError(f"{self._client.address.location} changed during the search; try again")

    def _fetch(self, keys: list[int], body: Json) -> list[Json]:
        """Bring more of some documents, which must be as they were when they were judged."""
        hits = hits_of(self._client, {"query": among("key", keys), "sort": [BY_KEY]} | body, len(keys))
        for hit in hits:
            seen = self._seen.setdefault(hit["sort"][-1], hit)
            if seen["fields"]["checksum"] != hit["fields"]["checksum"]:
                raise self.outdated()
            seen |= hit | {"fields": seen["fields"] | hit["fields"]}
        if len(hits) < len(keys):
            raise self.outdated()
        return hits
