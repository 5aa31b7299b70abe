"""Puts together all that the page shows for one search."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, Any

from pydantic import Field

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan, Sort
from numseek.engine.query.question import read_question
from numseek.engine.search.request import plan_of
from numseek.engine.search.results import Hit, Results
from numseek.indexer.limits import MAX_DEPTH
from numseek.indexer.terms import stem
from numseek.server.chips import chips, condition_label
from numseek.server.facets import facet, folded
from numseek.server.fields import written
from numseek.server.histograms import histogram
from numseek.server.phrasing import order_words
from numseek.server.samples import remembered
from numseek.server.schemas import QueryOrPlan
from numseek.server.shape import Shape, shape_of
from numseek.server.views import alike, card, layout_for, passage

_MOST_FILTERS = 16
_SIMILAR, _SUGGESTIONS = 4, 5
_CARDS_WITH_PASSAGES, _PASSAGES_LATER = 3, 5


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


class AskedSimilar(Asked):
    id: str


class AskedPassages(Asked):
    """`shown` has where the passages start that the document's card has already."""

    id: str
    shown: list[int] = Field(max_length=5000)


class Screens:
    """Answers the page's searches of one index."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._shape = remembered(index, shape_of)

    def screen(self, asked: Asked) -> dict[str, Any]:
        """The first hits, and everything around them."""
        search = self._search(asked)
        names = list(dict.fromkeys([*search.shape.facets, *asked.chosen]))
        matching = search.counted(names, search.where)
        plan = replace(matching.plan, notes=())  # as it was searched: the index may respell it, or move a year
        topic = self._index._overview(search.plan, search.where, search.group_by)
        histograms = zip(plan.conditions, topic.distributions, strict=True)
        others = asked.others or (not topic.documents and not asked.strict and search.lacks_only_some_words())
        hits, notes = search.hits(others=others), list(matching.plan.notes)
        best = hits["hits"][0] if hits["hits"] else None
        is_answered = bool(best and best["standing"] == "met" and best["passages"][0]["answer"])
        declined = None
        if matching.declined:
            declined = _sentence(notes.pop().removeprefix("No answer: "))
        elif search.is_question and not is_answered and len(self._index):
            declined = (
                "No number on this topic fits the question." if matching.total else "No document is on its topic."
            )
        return {
            "plan": plan.to_dict(),
            "notes": notes,
            "answered": is_answered,
            "declined": declined,
            "documents": len(self._index),
            "variant_key": search.shape.variant_key,
            "counts": {
                "met": matching.total,
                "near": max(topic.stating - matching.total, 0),
                "unstated": topic.documents - topic.stating,
            },
            "chips": chips(plan),
            "orders": search.orders(plan),
            "facets": [search.facet(name, matching) for name in names],
            "histograms": [found and histogram(condition, found) for condition, found in histograms],
            "others": others,
            **hits,
        }

    def more(self, asked: Asked) -> dict[str, Any]:
        """Only the hits, for a later page."""
        return self._search(asked).hits(others=asked.others)

    def passages(self, asked: AskedPassages) -> dict[str, Any]:
        """The next best passages of one document."""
        search = self._search(asked)
        found = search.passages(asked.id, asked.shown, _PASSAGES_LATER + 1)
        return {"passages": list(map(search.passage, found[:_PASSAGES_LATER])), "more": len(found) > _PASSAGES_LATER}

    def similar(self, asked: AskedSimilar) -> dict[str, Any]:
        """The items most like one, of those that meet the search's conditions and filters. Its words don't count."""
        search = self._search(asked)
        plan, key = Plan(conditions=search.counted([], search.where).plan.conditions), search.shape.variant_key
        found = self._index.similar(asked.id, 3 * _SIMILAR, query=plan, where=search.where, group_by=key)
        labels = [" ".join(condition_label(condition)).strip() for condition in plan.conditions]
        within = [" or ".join(labels[at] for at in group) for group in plan.groups]
        within += map(" or ".join, asked.chosen.values())
        items: dict[tuple[str, ...], dict[str, Any]] = {}
        for item in (alike(hit, search.shape) for hit in found):
            items.setdefault((item["title"], *item["prices"]), item)  # a shop may list one thing twice
        return {"items": list(items.values())[:_SIMILAR], "within": within}

    def suggestions(self, asked: Asked) -> list[str]:
        """None once the likeliest is what was typed, since the list would only cover the hits."""
        typed = asked.q or ""
        found = self._index.suggest(typed, _SUGGESTIONS, where=self._search(asked).where)
        return [] if found and stem(folded(found[0])) == stem(folded(typed)) else found

    def _search(self, asked: Asked) -> "_Search":
        plan = plan_of(asked.query(), self._index.settings)
        return _Search(self._index, plan, asked, self._shape())


@dataclass(frozen=True)
class _Search:
    index: Index
    plan: Plan
    asked: Asked
    shape: Shape

    @property
    def group_by(self) -> str | None:
        return None if self.asked.variants else self.shape.variant_key

    @cached_property
    def where(self) -> dict[str, list[Any]]:
        """The chosen values, in every spelling that the index has."""
        chosen = self.asked.chosen
        known = self.index.search(Plan(), 1, facets=list(chosen)).facets if chosen else {}
        keys = {name: set(map(folded, values)) for name, values in chosen.items()}
        return {name: [*chosen[name], *(each for each in known[name] if folded(each) in keys[name])] for name in chosen}

    @property
    def is_question(self) -> bool:
        question = read_question(self.plan.query, self.shape.settings)
        return question is not None and not self.plan.conditions and (question.form != "what" or bool(question.kinds))

    def counted(self, facets: list[str], where: Mapping[str, Any]) -> Results:
        return self.index.search(self.plan, 1, where=where, strict=True, facets=facets, group_by=self.group_by)

    def lacks_only_some_words(self) -> bool:
        """Whether the closest document has any word of the topic, and so is worth showing where none has them all."""
        closest = self.index.search(self.plan, 1, where=self.where)
        return any(0 < len(" ".join(hit.missing).split()) < len(self.plan.topic.split()) for hit in closest)

    def orders(self, plan: Plan) -> list[dict[str, Any]]:
        """What the sort control offers: the order asked for, the measures of the conditions, and the usual ones."""
        asked = [each.attribute for each in (plan.sort, *plan.conditions) if each and each.attribute]
        orders = []
        for attribute in dict.fromkeys([*self.shape.measures, *asked]):
            for sort in Sort(attribute=attribute), Sort(attribute=attribute, descending=True):
                words = order_words(sort)
                worded = self.index.parse(words).sort
                chosen = bool(plan.sort and order_words(plan.sort) == words)
                sort = worded if worded and order_words(worded) == words else sort
                orders.append({"label": _sentence(words), "sort": sort.to_dict(), "chosen": chosen})
        return orders

    def facet(self, name: str, matching: Results) -> dict[str, Any]:
        """A field's own choices don't narrow its counts, so that a second value can be added to the first."""
        if name in self.where:
            matching = self.counted([name], {other: values for other, values in self.where.items() if other != name})
        return facet(name, matching.facets[name], self.asked.chosen.get(name, ()))

    def hits(self, *, others: bool) -> dict[str, Any]:
        asked = self.asked
        depth = min(asked.k + 1, MAX_DEPTH - asked.offset)
        page = partial(
            self.index.search, self.plan, depth, offset=asked.offset, where=self.where, group_by=self.group_by
        )
        hits = page(strict=asked.strict, on_topic=None if others else True)
        cards, extra = self._cards(hits), 2 if hits.total == 1 else 1  # more would push the next match off the screen
        for hit, own in zip(hits[: 0 if asked.offset or asked.compare else _CARDS_WITH_PASSAGES], cards, strict=False):
            if own["more_passages"] and hit.on_topic and hit.satisfied and (hit.answer or not self.is_question):
                found = self.passages(hit.id, [hit.passage_start], extra + 1)
                agreeing = [each for each in found if each.satisfied and (each.answer or not hit.answer)]
                own["passages"] += map(self.passage, agreeing[:extra])
                own["more_passages"] = len(found) >= len(own["passages"])
        return {
            "hits": cards,
            "more": len(hits) > asked.k,
            "at_limit": asked.offset + len(hits) == MAX_DEPTH and len(hits) <= asked.k,
            "dense": self._cards(page(mode="dense")) if asked.compare else None,
        }

    def passages(self, id_: str, shown: Collection[int], count: int) -> list[Hit]:
        found = self.index.search(self.plan, len(shown) + count, where={"id": id_}, passages=True)
        return [hit for hit in found if hit.passage_start not in shown][:count]

    def passage(self, hit: Hit) -> dict[str, Any]:
        return passage(hit, self.plan, layout_for(hit))

    def _cards(self, found: Results) -> list[dict[str, Any]]:
        hits, key = found[: self.asked.k], self.group_by
        products = [hit.fields.get(key) if key else None for hit in hits]
        sizes: Mapping[Any, int] = {}
        if key and (wanted := [product for product in products if product is not None]):
            sizes = self.index.search(Plan(), 1, where={key: wanted}, facets=[key]).facets[key]
        return [
            card(hit, found.plan, self.shape)
            | {"product": written(product), "other_variants": sizes.get(product, 1) - 1}
            for hit, product in zip(hits, products, strict=True)
        ]


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:]
