"""The documents that are most like one: in their text, and by NEKG in the measures that they share with it."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import NOTHING, Among, Filter, HasValue, all_of, any_of, none_of
from numseek.engine.backends.link import distinct
from numseek.engine.backends.protocol import NO_TEXT, Array, Candidates, Searcher, TextQuery, Vectors
from numseek.engine.conditions.criterion import Level
from numseek.engine.conditions.planner import FittedPlan, fit
from numseek.engine.query.plan import Condition, Plan, noting
from numseek.engine.search.buckets import Buckets
from numseek.engine.search.counting import group_column, groups_of
from numseek.engine.search.explanation import explain
from numseek.engine.search.request import Request
from numseek.engine.search.results import Difference, Hit, Match, Results
from numseek.engine.search.run import Search, Source
from numseek.engine.search.scoring import Footing, Scored, score
from numseek.indexer.analysis import Fact, Record, stored_quantity
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DEPTH
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.indexer.records.names import listed
from numseek.indexer.records.values import value_key

# docs/nekg.md says how these were chosen.
_NUMBERS = 1.0  # the text's similarity falls by a factor of e for each such step of mean NEKG distance
_FARTHEST = 1.5  # NEKG distance. Beyond it, one odd number would outweigh the rest
_IN_TEXT = 0.3  # what a number in the text counts for, beside a column's
_MOST_MEASURES, _MOST_READ, _LEADING = 8, 64, 3
_POOL, _POOL_BY_NUMBERS = 300, 100
_YEARS_AROUND = 2.0


class _Measures(NamedTuple):
    """A document's own quantities, and for each a condition that asks for about as much."""

    quantities: list[Quantity]
    fitted: FittedPlan


def similar(source: Source, id_: str, plan: Plan, request: Request) -> Results:
    """The matches of a plan, by their likeness to a document."""
    stored = source.snapshot.lookup([id_]).get(id_)
    if stored is None:
        raise unknown_id(id_)
    pager = Search(source, replace(plan, sort=None, leaning=None), request).pager()
    searcher, itself = pager.searcher, HasValue((value_key("id", id_),))
    own = searcher.every(itself)
    own = own[[record[0] == id_ for record in searcher.records(own)]]  # "1" and "1.0" share a key
    measures, text = _measures(source, searcher, own), _text_like(source, stored.vectors)
    kin = _kin(searcher, own, request.group_by)
    allowed = all_of(none_of(kin), Buckets(pager.fitted, pager.topic, request).counted)
    plan = pager.fitted.plan if not plan.sort else noting(pager.fitted.plan, "Similar items come in order of likeness.")
    if not (is_inside := searcher.passing([request.where], own)[0].all()):
        plan = noting(plan, "The document is outside `where`, so the hits do not say how they differ from it.")
    total = _total(searcher, allowed, request.group_by)
    if not total:
        return Results(hits=(), plan=plan, total=0)

    size = min(max(_POOL, 3 * request.k) * (4 if request.group_by else 1), MAX_DEPTH)
    handles = searcher.best(allowed, text, size)
    if len(handles) == size and measures.quantities:  # many may have the same text, and differ only in their numbers
        near = (criterion.at_least(Level.MET) for criterion in measures.fitted.criteria[:_LEADING])
        handles = distinct(np.concatenate([handles, searcher.best(all_of(allowed, *near), text, _POOL_BY_NUMBERS)]))
    candidates = searcher.candidates(handles, text)
    compared, judged = (_scored(each, text, candidates, searcher) for each in (measures.fitted, pager.fitted))
    distance = _mean_distance(measures, compared)
    nearest = np.full(len(handles), -np.inf)
    np.maximum.at(nearest, candidates.passage_owners, text.relevance(candidates.cosines, candidates.bm25))
    # A product, so that like numbers never make up for being another kind of thing.
    closeness = np.exp(-distance / _NUMBERS)
    judged = judged.ranked_by(np.minimum(nearest, nearest * closeness))._replace(numeric=closeness)
    page = judged.order(candidates.id_keys)
    if request.group_by:
        groups = groups_of(searcher, request.group_by, handles).take(page)
        page = page[np.sort(np.unique(groups, return_index=True)[1])]
    page = page[: request.k]
    records, labels = searcher.records(handles.take(page)), source.snapshot.labels
    hits = explain(page, records, pager.fitted, text, candidates, judged, labels, ())
    if is_inside:
        beside = explain(page, records, measures.fitted, text, candidates, compared, labels, ())
        for hit, other in zip(hits, beside, strict=True):
            hit.differences = _differences(measures, other)
    return Results(hits=tuple(hits), plan=plan, total=total, strategies=searcher.strategies())


def unknown_id(id_: str) -> NumseekError:
    """The error for an id that no document has."""
    return NumseekError(f"there is no document with the id {id_[:100]!r}")


def _text_like(source: Source, vectors: Vectors) -> TextQuery:
    """Relevance is then the similarity to the middle of a document's passages."""
    middle = vectors.sum(axis=0)
    middle /= max(np.linalg.norm(middle), np.float32(1e-12))
    floor = source.meanings.floor(middle)
    return TextQuery(middle, {}, 1 / (1 - floor), 0.0, -floor / (1 - floor))


def _kin(searcher: Searcher, own: Array, group_by: str | None) -> Filter:
    """The document, and the rest of its group."""
    if not group_by:
        return Among(own)
    column = group_column(searcher, group_by, own)
    return any_of(Among(own), HasValue(tuple(column.keys.take(column.codes).tolist())))


def _total(searcher: Searcher, allowed: Filter, group_by: str | None) -> int:
    if allowed is NOTHING or not group_by:
        return searcher.counts([allowed])[0]
    return len(distinct(groups_of(searcher, group_by, searcher.every(allowed))))


def _measures(source: Source, searcher: Searcher, own: Array) -> _Measures:
    """Columns come first. A number is left out if a condition on its measure would be decided by another."""
    candidates, labels = searcher.candidates(own, NO_TEXT), source.snapshot.labels
    (record,) = map(Record.from_stored, searcher.records(own))
    rows = np.argsort(candidates.facts["passage"] >= 0, kind="stable")[:_MOST_READ]
    firsts: dict[tuple[str, str | None], Quantity] = {}
    for first, last, opens, item, label, passage, cell, start, end, *_ in candidates.facts.take(rows).tolist():
        quantity = stored_quantity(Fact(first, last, opens, item, labels[label], passage, cell, start, end), record)
        if _describes(quantity) and not any(_repeats(quantity, other) for other in firsts.values()):
            firsts.setdefault((quantity.kind, quantity.attribute or quantity.unit), quantity)
    quantities = list(firsts.values())[:_MOST_MEASURES]
    fitted = fit(Plan(conditions=map(_about, quantities)), source.catalog, lambda: candidates.facts)
    scored = _scored(fitted, NO_TEXT, candidates, searcher)
    (hit,) = explain(np.zeros(1, np.intp), [record.stored()], fitted, NO_TEXT, candidates, scored, labels, ())
    kept = [at for at, match in enumerate(hit.matches) if _value(match.quantity) == _value(quantities[at])]
    plan = Plan(conditions=[fitted.plan.conditions[at] for at in kept])
    return _Measures([quantities[at] for at in kept], fit(plan, source.catalog, lambda: candidates.facts))


def _describes(quantity: Quantity) -> bool:
    """A bound, a former price, a bare number and the stock say little of what a thing is like."""
    is_named = bool(quantity.unit or quantity.attribute) or quantity.kind != "count"
    is_a_shops = quantity.kind == "count" and quantity.attribute in listed("a shop's counts")
    return is_named and not (is_a_shops or quantity.status or None in (quantity.low, quantity.high))


def _repeats(quantity: Quantity, other: Quantity) -> bool:
    """A pack's count is stored under several nouns, but is one measure."""
    mentions = {(each.field, each.item, each.start, each.low) for each in (quantity, other)}
    return len(mentions) == 1 or _value(quantity) == _value(other)


def _value(quantity: Quantity | None) -> tuple[object, ...] | None:
    """A column's number may stand in the text too. Two counts without a noun are equal only by chance."""
    return (quantity.low, quantity.high, quantity.unit or quantity.attribute) if quantity else None


def _middle(stated: Quantity | Match) -> float:
    ends = [end for end in (stated.low, stated.high) if end is not None]
    return ends[0] / 2 + ends[-1] / 2


def _about(quantity: Quantity) -> Condition:
    target, asking = _middle(quantity), partial(Condition, op="around", unit=quantity.unit)
    if quantity.kind in DATE_KINDS:
        return asking(target=target, low=target - _YEARS_AROUND, high=target + _YEARS_AROUND, attribute="year")
    return asking(target=target, attribute=quantity.attribute)


def _scored(fitted: FittedPlan, text: TextQuery, candidates: Candidates, searcher: Searcher) -> Scored:
    return score(fitted, text, candidates, np.full(len(candidates.id_keys), Footing.ON), searcher.number_vectors)


def _mean_distance(measures: _Measures, compared: Scored) -> Array:
    """A measure that a candidate lacks counts as it does for the others on average, so it neither helps nor harms."""
    total = np.zeros(len(compared.scores))
    weights = [1.0 if quantity.field else _IN_TEXT for quantity in measures.quantities]
    for weight, ruling in zip(weights, compared.rulings, strict=True):
        shared, gaps = ~np.isin(ruling.levels, (Level.WEAK, Level.UNSTATED)), np.minimum(ruling.gaps, _FARTHEST)
        if shared.any():
            total += weight * np.where(shared, gaps, gaps[shared].mean())
    return total / (sum(weights) or 1.0)


def _differences(measures: _Measures, hit: Hit) -> tuple[Difference, ...]:
    return tuple(
        Difference(
            measure=own.event or own.attribute or own.kind,
            quantity=match.quantity,
            reference=own,
            change=round(_middle(match) - _middle(own), 9),
        )
        for own, match in zip(measures.quantities, hit.matches, strict=True)
        if match.quantity and match.verdict != "weak"
    )
