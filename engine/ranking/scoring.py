"""Fuses verdicts, text relevance and NEKG closeness into one score per candidate."""

from dataclasses import dataclass

import numpy as np

from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import Array, Candidates
from numseek.engine.planning.criterion import Criterion, Level
from numseek.engine.planning.planner import FittedPlan, Sorting
from numseek.engine.ranking.answers import find_answers
from numseek.engine.ranking.topic import Footing, Topic
from numseek.engine.ranking.verdicts import (
    Evidence,
    NumberVectors,
    Ruling,
    fact_levels,
    gather_evidence,
    rule,
)

# What each is worth beside relevance, which is about 1 for the index's best passage.
IN_PASSAGE_WEIGHT = 0.15
CONFIDENCE_WEIGHT = 0.5
AROUND_WEIGHT = 0.2
EQUAL_WEIGHT = 0.4
ANSWER_WEIGHT = 0.2
GENERAL_TOPIC_WEIGHT = 0.25  # relevance itself, where every document is on the topic

# The weight of closeness, and the NEKG distance at which it is spent: Around's far end, and Equal's tolerance.
_CLOSENESS = {"around": (AROUND_WEIGHT, 0.17), "equal": (EQUAL_WEIGHT, 0.005)}
_TIE_BREAK = 1e-9


@dataclass(frozen=True, slots=True)
class Scored:
    """One entry per candidate, but for `evidence` and `rulings`, which have one per condition.

    `passages` index the candidates' passages. `numeric` is the graded score from NEKG, from 0 to 1. `answers` are
    rows of the candidates' facts, or -1.
    """

    scores: Array
    passages: Array
    on_topic: Array
    satisfied: Array
    numeric: Array
    evidence: list[Evidence]
    rulings: list[Ruling]
    answers: Array


def score(
    fitted: FittedPlan, topic: Topic, candidates: Candidates, footings: Array, vectors: NumberVectors | None
) -> Scored:
    """The whole part of a score is its tier: on the topic or not, then the verdict. The fraction orders a tier."""
    count = len(candidates.id_keys)
    relevance = topic.fusion.relevance(candidates.cosines, candidates.bm25)
    starts = firsts_of(candidates.passage_owners)
    relevant = np.maximum.reduceat(relevance, starts) >= topic.threshold
    on_topic = (footings == Footing.SURE.value) | ((footings == Footing.OPEN.value) & relevant)

    evidence = [gather_evidence(criterion.comparison, candidates) for criterion in fitted.criteria]
    levels = [fact_levels(*pair) for pair in zip(fitted.criteria, evidence, strict=True)]
    passages = starts
    if len(relevance) > count:
        relevance += IN_PASSAGE_WEIGHT * (_share_met_in_passage(fitted, candidates, evidence, levels) - 1)
        passages = np.lexsort((-relevance, candidates.passage_owners))[starts]
    shown = candidates.passage_numbers.take(passages)
    rulings = [rule(*each, shown, vectors) for each in zip(fitted.criteria, evidence, levels, strict=True)]
    text = relevance.take(passages)
    answers = np.full(count, -1)
    if fitted.answering:
        scorer = fitted.answering(candidates.facts["label"])
        answers, sureness = find_answers(scorer, candidates, relevance)
        text = text + ANSWER_WEIGHT * sureness * scorer.surely_wants_a_number
    if len(relevance) > count:
        passages = _holding_evidence(passages, candidates, evidence, rulings, answers)
    if not fitted.groups and not fitted.sorting:
        satisfied = np.full(count, fitted.satisfiable)
        return Scored(text, passages, on_topic, satisfied, np.zeros(count), evidence, rulings, answers)

    worst, total, gaps, extra = np.zeros(count, np.int8), np.zeros(count), np.zeros(count), np.zeros(count)
    for group in fitted.groups:
        ruling = _best_alternative(group, rulings)
        worst = np.maximum(worst, ruling.levels)
        total += ruling.levels
        gaps += ruling.gaps
        extra += CONFIDENCE_WEIGHT * ruling.confidence - _inexactness(fitted.criteria[group[0]], ruling)
    if len(relevance) > count:
        # A long document that fails has no passage with a match, and must not fall behind a short one for that.
        text = text + IN_PASSAGE_WEIGHT * (worst != Level.MET.value)

    groups = max(len(fitted.groups), 1)
    numeric = np.where(worst == Level.UNSTATED.value, 0.0, 1 / (1 + gaps))
    within = _squashed(text * (GENERAL_TOPIC_WEIGHT if topic.general else 1) + extra / groups)
    if vectors is not None:
        near_miss = on_topic & (worst == Level.MISSED.value)
        within = np.where(near_miss, numeric * (1 - _TIE_BREAK) + within * _TIE_BREAK, within)
    if fitted.sorting:
        sorted_ = on_topic & (worst == Level.MET.value)
        within = np.where(sorted_, _sort_scores(fitted.sorting, candidates) + within * 1e-13, within)
    # With several conditions, the rest of the verdicts order the documents whose worst is the same.
    steps = Level.UNSTATED.value * (groups - 1) + 1
    within = (steps - 1 - (total - worst) + within) / steps
    tiers = Level.UNSTATED.value - worst + len(Level) * on_topic
    satisfied = (worst == Level.MET.value) & fitted.satisfiable
    return Scored(tiers + within, passages, on_topic, satisfied, numeric, evidence, rulings, answers)


def _holding_evidence(
    passages: Array, candidates: Candidates, evidence: list[Evidence], rulings: list[Ruling], answers: Array
) -> Array:
    """Each candidate's passage, or if that has none of the numbers that decide or answer, that of the first."""
    if not len(candidates.facts):
        return passages
    rows = [answers]
    rows += [np.append(own.rows, -1).take(ruling.choices) for own, ruling in zip(evidence, rulings, strict=True)]
    stated_in = np.where(np.array(rows) >= 0, candidates.facts["passage"].take(rows), -1)
    first = stated_in[(stated_in >= 0).argmax(axis=0), np.arange(len(passages))]
    shown = candidates.passage_numbers.take(passages)
    moves = (first >= 0) & ((stated_in != shown).all(axis=0) | (stated_in[0] >= 0))
    return np.where(moves, passages + first - shown, passages)


def _squashed(values: Array) -> Array:
    """Any numbers, brought strictly between 0 and 1 in the same order."""
    squashed: Array = 0.5 + 0.49 * values / (1 + np.abs(values))
    return squashed


def _share_met_in_passage(
    fitted: FittedPlan, candidates: Candidates, evidence: list[Evidence], levels: list[Array]
) -> Array:
    """For each passage, the share of the groups that it meets itself. A field counts for every passage."""
    owners = candidates.passage_owners
    places = owners.astype(np.int64) << 32 | candidates.passage_numbers
    shares = np.zeros(len(owners))
    for group in fitted.groups:
        met = np.zeros(len(owners), bool)
        for position in group:
            meeting = levels[position] == Level.MET.value
            holders, passages = evidence[position].owners[meeting], evidence[position].facts["passage"][meeting]
            met |= np.isin(places, holders.astype(np.int64) << 32 | passages) | np.isin(owners, holders[passages < 0])
        shares += met
    alone = np.bincount(owners).take(owners) == 1
    return np.where(alone, 1.0, shares / len(fitted.groups)) if fitted.groups else shares + 1


def _best_alternative(group: tuple[int, ...], rulings: list[Ruling]) -> Ruling:
    """For each candidate, the ruling that speaks for a group."""
    best = rulings[group[0]]
    for position in group[1:]:
        other = rulings[position]
        wins = (other.levels < best.levels) | ((other.levels == best.levels) & (other.gaps < best.gaps))
        best = Ruling(*(np.where(wins, getattr(other, name), getattr(best, name)) for name in Ruling.__slots__))
    return best


def _inexactness(criterion: Criterion, ruling: Ruling) -> Array | float:
    """What a value loses for being off the target of an Around, or of an Equal across measuring systems."""
    if criterion.condition.op not in _CLOSENESS:
        return 0.0
    weight, reach = _CLOSENESS[criterion.condition.op]
    return weight * np.minimum(ruling.gaps / reach, 1)


def sort_keys(sorting: Sorting, evidence: Evidence) -> Array:
    """Each piece of evidence's place in a sort, least first. It is infinite for one that does not decide."""
    scales, shifts = np.array([route.conversion[1:3] for route in sorting.comparison.routes]).T[:, evidence.routes]
    if sorting.sort.descending:
        return np.where(evidence.decides, -(evidence.facts["last"] * scales + shifts), np.inf)
    return np.where(evidence.decides, evidence.facts["first"] * scales + shifts, np.inf)


def _sort_scores(sorting: Sorting, candidates: Candidates) -> Array:
    """From 0 to 1, higher for a better value, and 0 for a candidate that states none."""
    evidence = gather_evidence(sorting.comparison, candidates)
    keys = np.full(len(candidates.id_keys), np.inf)
    np.minimum.at(keys, evidence.owners, sort_keys(sorting, evidence))
    stated = np.isfinite(keys)
    logarithms = np.arcsinh(np.where(stated, keys, 0.0) * 1e6) / 20
    return np.where(stated, _squashed(-logarithms), 0.0)
