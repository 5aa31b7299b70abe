"""Orders candidates by the topic, their verdicts, NEKG closeness and text relevance."""

from enum import IntEnum
from functools import reduce
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.link import Weighed, firsts_of, least_of
from numseek.engine.backends.protocol import Array, Candidates, TextQuery
from numseek.engine.conditions.answers import find_answers
from numseek.engine.conditions.criterion import Criterion, Level
from numseek.engine.conditions.items import Ruled, chosen_items, is_chosen
from numseek.engine.conditions.linking.reasons import Weighing
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.conditions.reader.review import located
from numseek.engine.conditions.verdicts import (
    Evidence,
    NumberVectors,
    Ruling,
    gather_evidence,
    rule,
)
from numseek.engine.matching.wording import GOOD_BM25

# The NEKG distance at which closeness is spent: Around's far end, and Equal's tolerance.
_REACH = {"around": 0.17, "equal": 0.005}
_NEAR, _FAR = 0.7, 3.2  # NEKG distances: a factor of 2, and a further one of 25
_DOUBTFUL_SHARE = 0.01  # of a tier's scores, the lowest, which are left to those in doubt
_SETBACK = 2.0  # more than relevance spans


# What orders the hits that the topic and the verdicts leave level. docs/ranking.md says why each counts.
_MERIT = {
    "relevance": 1.0,
    "relevance to a general topic": 0.1,
    "shared words": -0.4,
    "far from the number": -0.2,
    "sure of the number": 0.5,
    "off the target of around": -0.5,
    "off the target of equal": -1.0,
    "met elsewhere": -0.15,
    "answers": 0.2,
}
_MET, _BOUNDARY, _, _MISSED, _UNSTATED = map(int, Level)


class Footing(IntEnum):
    """How a document stands to the topic."""

    OFF = 0
    IN_DOUBT = 1
    ON = 2


class Scored(NamedTuple):
    """One entry per candidate, but for `evidence` and `rulings`, which have one per condition.

    `passages` index the candidates' passages. `numeric` is the graded score from NEKG, from 0 to 1. `answers` are
    rows of the candidates' facts, or -1. `keys` set the order, higher first, and `scores` never rise along it.
    `sort` has the facts that bear on the plan's sort, and their places.
    """

    scores: Array
    passages: Array
    on_topic: Array
    satisfied: Array
    numeric: Array
    evidence: list[Evidence]
    rulings: list[Ruling]
    answers: Array
    keys: tuple[Array, ...]
    sort: Ruled | None
    answering: Weighing | None

    def order(self, id_keys: Array, *foremost: Array) -> Array:
        """The candidates' positions, best first. A key that is `foremost` outranks all others, least first."""
        return np.lexsort((id_keys, *[-key for key in reversed(self.keys)], *foremost))

    def ranked_by(self, scores: Array) -> "Scored":
        """The same verdicts, in the order of other scores."""
        return self._replace(scores=scores, keys=(scores,))


def score(
    fitted: FittedPlan,
    text: TextQuery,
    candidates: Candidates,
    footings: Array,
    vectors: NumberVectors | None,
    *,
    general: bool = False,
) -> Scored:
    """Judge the candidates, given each one's Footing. To a `general` topic, relevance tells little."""
    count = len(candidates.id_keys)
    relevance = text.relevance(candidates.cosines, candidates.bm25)
    starts, on_topic = firsts_of(candidates.passage_owners), footings == int(Footing.ON)

    evidence = [gather_evidence(criterion, candidates) for criterion in fitted.criteria]
    levels = [criterion.keys(own.weighed) for criterion, own in zip(fitted.criteria, evidence, strict=True)]
    placed = fitted.sorting.link.weigh(candidates) if fitted.sorting else None
    sort = (placed, fitted.sorting.keys(placed)) if placed and fitted.sorting else None
    if len(fitted.groups) + bool(sort) > 1:
        levels, sort = _on_one_item(fitted, evidence, levels, sort, count)
    passages, elsewhere, promise = starts, np.zeros(len(relevance)), relevance
    if len(relevance) > count:
        elsewhere = 1 - _share_met_in_passage(fitted, candidates, evidence, levels)
        promise = relevance + _MERIT["met elsewhere"] * elsewhere
        passages = np.lexsort((-promise, candidates.passage_owners))[starts]
    shown = candidates.passage_numbers.take(passages)
    rulings = [rule(*each, shown, vectors) for each in zip(fitted.criteria, evidence, levels, strict=True)]
    speaking = [(fitted.criteria[group[0]], _best_alternative(group, rulings)) for group in fitted.groups]
    verdicts = [ruling.levels for _, ruling in speaking] or [np.zeros(count, np.int8)]
    worst = reduce(np.maximum, verdicts)
    met = worst == _MET

    features = {"relevance": relevance.take(passages)}
    answers, answering = np.full(count, -1), None
    if fitted.answering:
        scorer = fitted.answering(candidates.facts["label"])
        occurrences = list(candidates.occurrences(scorer.link.words))
        answering = Weighing(scorer, candidates.facts, occurrences)
        answers, sureness, lag, _ = find_answers(scorer, candidates, occurrences, promise)
        for finding, owner, rows, own in located(fitted.answers_read, candidates):
            answers[owner] = rows[finding.decides.take(own)].max(initial=-1)
            sureness[owner] *= answers[owner] >= 0
        features["answers"] = sureness * scorer.surely_wants_a_number
        features["relevance"] -= lag * scorer.surely_wants_a_number
    if speaking:
        if general:
            features["relevance to a general topic"] = features.pop("relevance")
        else:
            lexical = np.minimum(candidates.bm25.take(passages) / GOOD_BM25, 1)
            features["shared words"] = lexical
            # Where little else ties a number to the topic, one of quite another size is likely of something else.
            remoteness = sum(ruling.remoteness for _, ruling in speaking) / len(speaking)
            tied = lexical * sum(ruling.confidence for _, ruling in speaking) / len(speaking)
            features["far from the number"] = np.minimum(np.maximum(remoteness - _NEAR, 0), _FAR) * (1 - tied)
        # A long document that fails has no passage with a match, and must not fall behind a short one for that.
        features["met elsewhere"] = elsewhere.take(passages) * met
        features |= _number_features(speaking)
    merit = sum([_MERIT[name] * values for name, values in features.items()], np.zeros(count))
    if len(relevance) > count:
        passages = _holding_evidence(passages, candidates, evidence, rulings, answers)

    numeric = np.zeros(count)
    keys: tuple[Array, ...]
    if not speaking and not fitted.sorting:
        keys, scores = (footings, merit), merit - _SETBACK * ~on_topic
    else:
        numeric = np.where(worst == _UNSTATED, 0.0, 1 / (1 + sum(ruling.gaps for _, ruling in speaking)))
        by_value = on_topic & (worst == _MISSED) & (vectors is not None)
        value = numeric * (1 - 1e-9) * by_value
        if sort:
            value = np.where(on_topic & met, _sort_scores(*sort, count), value)
            by_value |= on_topic & met
        in_doubt = footings == int(Footing.IN_DOUBT)
        keys, scores = _ranked(on_topic, in_doubt, verdicts, by_value, value, merit)
    satisfied = met & fitted.satisfiable
    return Scored(scores, passages, on_topic, satisfied, numeric, evidence, rulings, answers, keys, sort, answering)


def _on_one_item(
    fitted: FittedPlan, evidence: list[Evidence], levels: list[Array], sort: Ruled | None, count: int
) -> tuple[list[Array], Ruled | None]:
    """The verdicts and the places, without those of the items that do not speak for their lists."""
    ruled = [(own.weighed, keys) for own, keys in zip(evidence, levels, strict=True)]
    chosen = chosen_items([[ruled[at] for at in group] for group in fitted.groups], sort, count)
    if chosen is None:
        return levels, sort
    levels = [np.where(is_chosen(weighed, chosen), keys, np.int8(_UNSTATED)) for weighed, keys in ruled]
    return levels, sort and (sort[0], np.where(is_chosen(sort[0], chosen), sort[1], np.inf))


def _number_features(speaking: list[tuple[Criterion, Ruling]]) -> dict[str, Array]:
    """Means over the groups of conditions."""
    features: dict[str, Array] = {}
    for criterion, ruling in speaking:
        own = {"sure of the number": ruling.confidence * (ruling.levels != _MISSED)}
        if reach := _REACH.get(op := criterion.condition.op):
            own[f"off the target of {op}"] = np.minimum(ruling.gaps / reach, 1)
        for name, values in own.items():
            features[name] = features.get(name, 0.0) + values / len(speaking)
    return features


def _ranked(
    on_topic: Array, in_doubt: Array, verdicts: list[Array], by_value: Array, value: Array, merit: Array
) -> tuple[tuple[Array, ...], Array]:
    """The keys, and scores that sum them up: the whole part is the tier, and the fraction follows the other keys.

    `verdicts` has an array for each group of conditions. `value` is from 0 to 1 where numbers set the order, or else 0.
    """
    worst = reduce(np.maximum, verdicts)
    tiers = _UNSTATED - np.maximum(worst, _BOUNDARY * in_doubt) + len(Level) * (on_topic | in_doubt)
    fraction, rest = np.where(by_value, value, _squashed(merit)), []
    if len(verdicts) > 1:  # the rest of the verdicts order the documents whose worst is the same
        steps = _UNSTATED * (len(verdicts) - 1) + 1
        rest.append(steps - 1 - (np.sum(verdicts, axis=0) - worst))
        fraction = (rest[0] + fraction) / steps
    fraction = np.where(in_doubt, _DOUBTFUL_SHARE * fraction, _DOUBTFUL_SHARE + (1 - _DOUBTFUL_SHARE) * fraction)
    return (tiers, on_topic.view(np.int8), *rest, value, merit), tiers + fraction


def _holding_evidence(
    passages: Array, candidates: Candidates, evidence: list[Evidence], rulings: list[Ruling], answers: Array
) -> Array:
    """Each candidate's passage, or if that has none of the numbers that decide or answer, that of the first."""
    if not len(candidates.facts):
        return passages
    rows = [answers]
    rows += [
        np.append(own.weighed.rows, -1).take(ruling.choices) for own, ruling in zip(evidence, rulings, strict=True)
    ]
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
            meeting = levels[position] == _MET
            holders, passages = (
                evidence[position].weighed.owners[meeting],
                evidence[position].weighed.facts["passage"][meeting],
            )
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
        best = Ruling(*(np.where(wins, *pair) for pair in zip(other, best, strict=True)))
    return best


def _sort_scores(weighed: Weighed, places: Array, count: int) -> Array:
    """From 0 to 1, higher for a better value, and 0 for a candidate that states none."""
    keys = least_of(weighed, places, count)
    stated = np.isfinite(keys)
    logarithms = np.arcsinh(np.where(stated, keys, 0.0) * 1e6) / 20
    return np.where(stated, _squashed(-logarithms), 0.0)
