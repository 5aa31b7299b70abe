"""Turns examples into choices among facts, with the very features that a search would use."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.memory import candidates_of, labels_of
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.linking.labels import Array, Features, Mode
from numseek.engine.conditions.linking.scorer import RULED_OUT
from numseek.engine.conditions.planner import fit
from numseek.engine.query.parser import parse
from numseek.eval.linking.examples import Asked, Source, Span
from numseek.indexer.analysis import Analysis, analyse
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import DEFAULT_SETTINGS


class Choice(NamedTuple):
    """The facts that could answer one query. If `is_readable` is False, the right one is not among them."""

    source: str
    text: str
    query: str
    mode: Mode
    features: Features
    written: list[str]
    right: Array
    is_readable: bool
    tie: float = 0.0
    spans: tuple[Span, ...] = ()


def choices_of(source: Source) -> Iterator[Choice]:
    """One for each query of a source."""
    analyses = [analyse(Document("", text), [(0, len(text))], DEFAULT_SETTINGS) for text in source.texts]
    labels = labels_of(analyses)
    catalog = Catalog.of_facts(labels, candidates_of(analyses, labels).facts, DEFAULT_SETTINGS)
    for analysis, queries in zip(analyses, source.texts.values(), strict=True):
        for asked in queries:
            yield _choice(source.name, analysis, asked, catalog)


def _choice(source: str, analysis: Analysis, asked: Asked, catalog: Catalog) -> Choice:
    text, candidates = analysis.record.text, candidates_of([analysis], catalog.labels)
    facts = candidates.facts
    right = np.zeros(len(facts), bool)
    for start, end in asked.answers:
        right |= (facts["start"] < end) & (facts["end"] > start)
    try:
        plan = parse(asked.query)
    except NumseekError:
        plan = parse("?")
    # Of several conditions, the last that is no date is the one that was labelled.
    conditions = sorted(plan.conditions, key=lambda condition: condition.attribute != "year")[-1:]
    fitted = fit(replace(plan, conditions=tuple(conditions), sort=None), catalog, lambda: facts)
    is_question = asked.query.rstrip().endswith("?") or not conditions
    answering = fitted.answering(facts["label"]) if is_question and fitted.answering else None
    scorer = answering if is_question else fitted.criteria[0].comparison.scorer
    if scorer is None:
        mode: Mode = "question" if asked.query.rstrip().endswith("?") else "measure"
        return Choice(source, text, asked.query, mode, {}, [], right[:0], not asked.answers)
    features = scorer.features(facts, candidates.occurrences(scorer.words()))
    kept = scorer.link.labels.mask.take(facts["label"]) & (features.pop(RULED_OUT, 0) == 0)
    features = {name: values[kept] for name, values in features.items() if values[kept].any()}
    spans = tuple(facts[kept][["start", "end"]].tolist())
    written = [text[start:end] for start, end in spans]
    is_readable = bool(right[kept].any()) or not asked.answers
    return Choice(
        source, text, asked.query, scorer.mode, features, written, right[kept], is_readable, scorer.tie, spans
    )
