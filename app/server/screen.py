"""Puts together all that the page shows for one search."""

import time
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.search.results import Results
from numseek.indexer.limits import MAX_DEPTH
from numseek.indexer.records.hidden import without_hidden
from numseek.server.chips import chips
from numseek.server.facets import facet, facet_fields, variant_key
from numseek.server.histograms import histogram
from numseek.server.schemas import QueryOrPlan
from numseek.server.views import card

_SAMPLE = 300  # documents that the facets are chosen from
_MOST_FILTERS = 16


class Asked(QueryOrPlan):
    """`chosen` has the values that are ticked under each facet.

    `others` admits documents off the topic, and `variants` lists each variant of a product by itself.
    """

    k: int = Field(10, ge=1, le=500)
    offset: int = Field(0, ge=0, lt=MAX_DEPTH)
    strict: bool = False
    compare: bool = False
    others: bool = False
    variants: bool = False
    chosen: dict[str, Annotated[list[str], Field(min_length=1)]] = Field({}, max_length=_MOST_FILTERS)


class _Shape(NamedTuple):
    facets: list[str]
    variant_key: str | None


class Screens:
    """Answers the page's searches of one index."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._shape_at = lru_cache(maxsize=1)(self._sampled_shape)

    def screen(self, asked: Asked) -> dict[str, Any]:
        """The first hits, and everything around them."""
        search = self._search(asked)
        plan, names = search.plan, list(dict.fromkeys([*search.shape.facets, *asked.chosen]))
        matching = search.counted(names, asked.chosen)
        topic = self._index._overview(plan, asked.chosen, search.group_by)
        histograms = zip(plan.conditions, topic.distributions, strict=True)
        return {
            "plan": plan.to_dict(),
            "notes": matching.plan.notes,
            "documents": len(self._index),
            "has_variants": search.shape.variant_key is not None,
            "counts": {
                "met": matching.total,
                "near": max(topic.stating - matching.total, 0),
                "unstated": topic.documents - topic.stating,
            },
            "chips": chips(plan),
            "facets": [search.facet(name, matching) for name in names],
            "histograms": [found and histogram(condition, found) for condition, found in histograms],
            **search.hits(),
        }

    def more(self, asked: Asked) -> dict[str, Any]:
        """Only the hits, for a later page."""
        return self._search(asked).hits()

    def _search(self, asked: Asked) -> "_Search":
        query = asked.query()
        plan = query if isinstance(query, Plan) else self._index.parse(query)
        return _Search(self._index, plan, asked, self._shape_at(len(self._index), time.monotonic() // 60))

    def _sampled_shape(self, documents: int, minute: float) -> _Shape:
        """The arguments say only when to look again."""
        records = [without_hidden(hit.fields) for hit in self._index.search(Plan(), _SAMPLE)]
        return _Shape(facet_fields(records), variant_key(records))


@dataclass(frozen=True)
class _Search:
    index: Index
    plan: Plan
    asked: Asked
    shape: _Shape

    @property
    def group_by(self) -> str | None:
        return None if self.asked.variants else self.shape.variant_key

    def counted(self, facets: list[str], where: dict[str, list[str]]) -> Results:
        return self.index.search(self.plan, 1, where=where, on_topic=True, facets=facets, group_by=self.group_by)

    def facet(self, name: str, matching: Results) -> dict[str, Any]:
        """A field's own choices don't narrow its counts, so that a second value can be added to the first."""
        chosen = self.asked.chosen
        if name in chosen:
            matching = self.counted([name], {other: values for other, values in chosen.items() if other != name})
        return facet(name, matching.facets[name], chosen.get(name, ()))

    def hits(self) -> dict[str, Any]:
        asked = self.asked
        depth = min(asked.k + 1, MAX_DEPTH - asked.offset)
        page = partial(
            self.index.search, self.plan, depth, offset=asked.offset, where=asked.chosen, group_by=self.group_by
        )
        hits = page(strict=asked.strict, on_topic=True if asked.strict or not asked.others else None)
        return {
            "hits": self._cards(hits),
            "more": len(hits) > asked.k,
            "at_limit": asked.offset + len(hits) == MAX_DEPTH and len(hits) <= asked.k,
            "dense": self._cards(page(mode="dense")) if asked.compare else None,
        }

    def _cards(self, hits: Results) -> list[dict[str, Any]]:
        return [card(hit, self.shape.facets) for hit in hits[: self.asked.k]]
