"""Chooses the few documents that the reader of prose judges. The page that was asked for plays no part in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasEntry, all_of, any_of, none_of
from numseek.engine.backends.protocol import Array, Candidates, Searcher, TextQuery
from numseek.engine.conditions.criterion import Criterion, Level
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.conditions.reader.combination import case_of
from numseek.engine.conditions.reader.judging import Judge
from numseek.engine.conditions.reader.masking import masked
from numseek.engine.conditions.reader.model import shipped_reader
from numseek.engine.conditions.reader.review import Finding, Review, revised
from numseek.engine.matching.topic import Topic
from numseek.engine.memo import Memo
from numseek.engine.search.request import Request
from numseek.indexer import dictionary
from numseek.indexer.analysis import Analysis
from numseek.indexer.profile.prose import ANY_PROSE, prose_entry, rivals_entry
from numseek.indexer.settings import Settings

# How many texts are read: for all of a search's conditions together, and for a question, whose texts are longer.
MOST_VERDICTS, MOST_ANSWERS = 6, 3
_POOL = 32  # the most relevant documents, among which the contested ones are sought


class Pool(NamedTuple):
    """Some candidates, of which the `skipped` are not to be read. `texts` gives those of some of their handles."""

    handles: Array
    candidates: Candidates
    relevance: Array
    texts: Callable[[Array], list[str]]
    skipped: Array


def checked_in_index(
    fitted: FittedPlan,
    topic: Topic,
    text: TextQuery,
    findings: Memo[str, Any],
    searcher: Searcher,
    request: Request,
    settings: Settings,
) -> FittedPlan:
    """The plan with the reader's findings. Where columns decide, the dictionary says so, and nothing is fetched."""
    if not fitted.criteria and not fitted.answering:
        return fitted
    entries = [prose_entry(criterion.unit.kind) for criterion in fitted.criteria]
    stated = findings.get("prose", partial(searcher.entries, dictionary.PROSE, EVERYTHING))
    wanted = {entry for entry in entries if entry.removeprefix(dictionary.PROSE) in stated}
    wanted |= {ANY_PROSE} if fitted.answering and stated else set()
    if not wanted:
        return fitted
    settled = [group for group in fitted.groups if wanted.isdisjoint(entries[at] for at in group)]
    met = [any_of(*[fitted.criteria[at].at_least(Level.MET) for at in group]) for group in settled]
    may_match = all_of(topic.filter, *met)
    tiers = [may_match] if request.strict and request.on_topic is not False else [may_match, none_of(may_match)]

    def pools(at: int | None) -> Iterator[Pool]:
        """Those that may be matches come first."""
        entry, size = (ANY_PROSE, MOST_ANSWERS) if at is None else (entries[at], _POOL)
        if entry not in wanted:
            return
        for tier in tiers:
            unsettled = EVERYTHING if at is None else _unsettled(fitted.criteria[at], entry, tier is may_match)
            handles = searcher.best(all_of(request.where, HasEntry((entry,)), tier, unsettled), text, size)
            if len(handles):
                candidates = searcher.candidates(handles, text)
                yield Pool(
                    handles,
                    candidates,
                    text.relevance(candidates.cosines, candidates.bm25),
                    texts,
                    np.zeros(len(handles), bool),
                )
            if not (size := size - len(handles)):
                return

    def texts(handles: Array) -> list[str]:
        return [text for _, text, _ in searcher.records(handles)]

    return _checked(fitted, pools, settings)


def _unsettled(criterion: Criterion, entry: str, may_match: bool) -> Filter:
    """With no measure named, a document's only number of the kind is read only if a match hangs on its doubt."""
    if case_of(criterion.comparison.scorer.mode) != "plain":
        return EVERYTHING
    in_doubt = all_of(criterion.at_least(Level.WEAK), none_of(criterion.at_least(Level.BOUNDARY)))
    return any_of(HasEntry((rivals_entry(entry),)), in_doubt if may_match else NOTHING)


def checked_in_memory(
    fitted: FittedPlan, analyses: Sequence[Analysis], candidates: Candidates, settings: Settings
) -> FittedPlan:
    """The same for documents that are in no index."""
    entries = [prose_entry(criterion.unit.kind) for criterion in fitted.criteria]
    filed = {entry: np.array([entry in each.entries for each in analyses]) for entry in [*entries, ANY_PROSE]}

    def pools(at: int | None) -> Iterator[Pool]:
        if (own := filed[ANY_PROSE if at is None else entries[at]]).any():
            yield Pool(np.arange(len(analyses)), candidates, candidates.cosines, texts, ~own)

    def texts(handles: Array) -> list[str]:
        return [analyses[at].record.text for at in handles.tolist()]

    return _checked(fitted, pools, settings)


def _checked(fitted: FittedPlan, pools: Callable[[int | None], Iterable[Pool]], settings: Settings) -> FittedPlan:
    """`pools` gives the candidates for a condition by its position, or for the question."""
    for at, criterion in enumerate(fitted.criteria):
        has_words = fitted.plan.topic or criterion.condition.attribute or criterion.unit.kind == "count"
        # A ratio is not a number that the text states.
        if has_words and criterion.answerable and not criterion.link.divisor:
            query = partial(masked, fitted.plan, criterion.condition, settings)
            criterion.review = _review(criterion, query, pools(at), max(MOST_VERDICTS // len(fitted.criteria), 1))
    if not fitted.answering:
        return fitted
    findings: list[Finding] = []
    for handles, candidates, relevance, texts, skipped in pools(None):
        judge = Judge(fitted.answering(candidates.facts["label"]), candidates, relevance, skipped)
        if contests := list(islice(judge.questions(), MOST_ANSWERS - len(findings))):
            pairs = zip(contests, texts(handles[[contest.owner for contest in contests]]), strict=True)
            findings += [
                judge.finding(own, shipped_reader(), "question", fitted.plan.query, text) for own, text in pairs
            ]
    return replace(fitted, answers_read=tuple(findings))


def _review(criterion: Criterion, query: Callable[[], str], pools: Iterable[Pool], most: int) -> Review | None:
    scorer, findings, changes = criterion.comparison.scorer, list[Finding](), []
    for handles, candidates, relevance, texts, skipped in pools:
        judge = Judge(scorer, candidates, relevance, skipped)
        if not (contests := list(islice(judge.contests(criterion), most - len(findings)))):
            continue
        owners, shown = np.array([contest.owner for contest in contests]), query()
        pairs = zip(contests, texts(handles.take(owners)), strict=True)
        own = [judge.finding(contest, shipped_reader(), case_of(scorer.mode), shown, text) for contest, text in pairs]
        before = criterion.link.weigh(candidates)
        levels = np.full((2, len(handles)), Level.UNSTATED.value)
        for row, weighed in zip(levels, (before, revised(before, own, candidates)[0]), strict=True):
            np.minimum.at(row, weighed.owners, criterion.keys(weighed))
        changes.append(np.vstack([handles, levels]).take(owners, axis=1))
        if len(findings := findings + own) == most:
            break
    if not findings:
        return None
    table = np.hstack(changes)
    return Review(findings, *table.take(table[0].argsort(), axis=1))
