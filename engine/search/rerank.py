"""Applies a query's numeric conditions to candidates that another retriever found."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from numseek.engine.backends.filters import EVERYTHING
from numseek.engine.backends.memory import candidates_of, labels_of
from numseek.engine.backends.protocol import Array, TextQuery, Vectors
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.planner import fit
from numseek.engine.matching.exclusion import is_excluded
from numseek.engine.matching.needs import Need
from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Plan
from numseek.engine.search.checking import checked_in_memory
from numseek.engine.search.explanation import explain
from numseek.engine.search.results import Results
from numseek.engine.search.scoring import Footing, score
from numseek.indexer.analysis import analyse
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.nekg import scales
from numseek.indexer.passages import split_passages
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.indexer.sources.records import map_record

# Around's closeness must outweigh the caller's order, so for it the whole list spans only this much relevance.
_SPREAD_FOR_AROUND = 0.02


def rerank(
    query: str | Plan,
    texts: Iterable[str | Mapping[str, Any] | Document],
    *,
    strict: bool = False,
    settings: Settings = DEFAULT_SETTINGS,
    check: bool = True,
) -> Results:
    """Order candidates by a query's numeric conditions. Needs no download and no index.

    Every candidate counts as on the topic, unless it has what the query excludes ("without nuts"). Those that meet the
    conditions keep the order they came in, unless the query asks for a sort or for "around".
    A hit's id is its position in `texts`, as a string.

    >>> [hit.id for hit in rerank("tent under 2 kg", ["Dome tent, 6 lb", "Solo tent, 900 g"])]
    ['1', '0']

    Args:
        query: Text, or a plan.
        texts: The candidates, most relevant first: strings, or records as `Index.add` takes them.
        strict: Return only those that meet the conditions, and have nothing that is excluded.
        settings: How the query and the candidates are read.
        check: Have the reader of prose judge the first candidates that the rules leave in doubt.
    """
    if not isinstance(settings, Settings):
        raise NumseekError(f"settings must be a numseek.Settings, not a {type(settings).__name__}")
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise NumseekError(f"rerank takes a list of texts, not a {type(texts).__name__}")
    plan = query if isinstance(query, Plan) else parse(query, settings)
    documents = [_document(position, text, settings) for position, text in enumerate(texts)]
    if not documents:
        return Results(hits=(), plan=plan, total=0)

    analyses = [analyse(document, split_passages(document.text), settings) for document in documents]
    labels = labels_of(analyses)
    around = any(condition.op == "around" for condition in plan.conditions)
    candidates = candidates_of(analyses, labels, step=_SPREAD_FOR_AROUND / len(analyses) if around else 1.0)
    catalog = Catalog.of_facts(labels, candidates.facts, settings)
    fitted = fit(plan, catalog, lambda: candidates.facts)
    if check:
        fitted = checked_in_memory(fitted, analyses, candidates, settings)

    having = [np.array([is_excluded(phrase, each.entries) for each in analyses]) for phrase in plan.excluded]
    footings = np.where(np.any(having, axis=0), Footing.OFF, np.full(len(analyses), Footing.ON))
    vectors, text = _number_vectors(candidates.facts, catalog), TextQuery(None, {}, 1.0)
    scored = score(fitted, text, candidates, footings, lambda handles: vectors[handles])
    order, matching = scored.order(np.arange(len(analyses))), scored.satisfied & scored.on_topic
    page = order[matching[order]] if strict else order
    records = [analyses[position].record.stored() for position in page.tolist()]
    lacks = [(Need(phrase, EVERYTHING), own.take(page)) for phrase, own in zip(plan.excluded, having, strict=True)]
    hits = explain(page, records, fitted, text, candidates, scored, labels, lacks)
    for hit in hits:
        hit.parts = {"numeric": hit.parts["numeric"]}  # there are no text scores to report
    return Results(hits=tuple(hits), plan=fitted.plan, total=int(matching.sum()))


def _document(position: int, candidate: object, settings: Settings) -> Document:
    if isinstance(candidate, str):
        return Document(str(position), candidate)
    try:
        document = candidate if isinstance(candidate, Document) else map_record(candidate, settings=settings).document
    except NumseekError as error:
        raise NumseekError(f"texts[{position}]: {error}") from None
    return replace(document, id=str(position))


def _number_vectors(facts: Array, catalog: Catalog) -> Vectors:
    vectors = np.zeros((len(facts), 2, scales.DIMENSIONS), np.float32)
    ends = np.stack([facts["first"], facts["last"]], axis=1)
    for number, label in enumerate(catalog.labels):
        own, unit = facts["label"] == number, catalog.unit(label.kind, label.unit)
        with np.errstate(over="ignore"):  # the scales clamp what is out of their range
            vectors[own] = scales.embed(label.kind, ends[own] * unit.factor + unit.offset)
    return vectors.reshape(-1, scales.DIMENSIONS)
