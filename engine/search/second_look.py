"""An optional second look at a question's top hits, by a larger reader in the place of the shipped one."""

from dataclasses import replace

import numpy as np

from numseek.engine.backends.memory import candidates_of, labels_of
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.planner import fit
from numseek.engine.conditions.reader.extractive import LARGER, ExtractiveReader
from numseek.engine.conditions.reader.judging import Judge
from numseek.engine.conditions.reader.review import located
from numseek.engine.query.plan import Plan
from numseek.engine.query.question import read_question
from numseek.engine.search.results import Hit, Results
from numseek.indexer.analysis import analyse, stored_quantity
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

_OUTSIDE = -100.0  # the relevance of the text around a hit's passage


def second_look(
    results: Results, *, top: int = 3, settings: Settings = DEFAULT_SETTINGS, model: str = LARGER
) -> Results:
    """Have a larger reader choose each top hit's `answer` among the quantities of its passage, or choose none.

    Needs the `models` extra. Verdicts and the order stay as they are, and so do answers in tables and fields.

    Args:
        results: What a search or `rerank` gave for a question.
        top: How many hits to look at.
        settings: Those that the hits were read with.
        model: The name or folder of a Hugging Face model that extracts answers.
    """
    if not isinstance(results, Results) or type(top) is not int or top < 0:
        raise NumseekError("second_look takes the results of a search, and a whole number of hits as top")
    checked = [_checked(hit, results.plan, ExtractiveReader(model), settings) for hit in results.hits[:top]]
    return replace(results, hits=(*checked, *results.hits[top:]))


def _checked(hit: Hit, plan: Plan, reader: ExtractiveReader, settings: Settings) -> Hit:
    # A hit that lacks a word of the question may be about something else, and then has no answer for that reason.
    if hit.missing if hit.answer is None else hit.answer.field is not None:
        return hit
    start, end = hit.passage_start, hit.passage_start + len(hit.passage)
    spans = [span for span in ((0, start), (start, end), (end, len(hit.text))) if span[0] < span[1]]
    if not spans or not read_question(plan.query, settings):
        return hit
    analysis = analyse(Document(hit.id, hit.text, hit.fields), spans, settings)
    labels = labels_of([analysis])
    candidates = candidates_of([analysis], labels)
    answering = fit(plan, Catalog.of_facts(labels, candidates.facts, settings), lambda: candidates.facts).answering
    assert answering
    relevance = np.array([0.0 if span == (start, end) else _OUTSIDE for span in spans])
    judge = Judge(answering(candidates.facts["label"]), candidates, relevance, np.zeros(1, bool))
    findings = [judge.finding(contest, reader, "second look", plan.query, hit.text) for contest in judge.questions()]
    for finding, _, rows, own in located(findings, candidates):
        chosen = [stored_quantity(analysis.facts[row], analysis.record) for row in rows[finding.decides[own]]]
        return replace(hit, answer=next(iter(chosen), None))
    return hit
