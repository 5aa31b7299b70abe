"""Joins what a reader makes of some rival numbers with what the linker's rules do. `numseek eval reader` fits it."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from numseek.engine.backends.link import Array
from numseek.engine.conditions.linking.labels import Features, Mode
from numseek.engine.conditions.linking.scorer import weights
from numseek.engine.conditions.reader.model import DATA
from numseek.engine.conditions.reader.window import CONDITION_WORDS, QUESTION_WORDS, Reader, Span, window_of

WEIGHTS = DATA / "combination.json"
# A condition that names its measure, one that doesn't, a question, and a question put to a larger reader.
Case = Literal["measure", "plain", "question", "second look"]
CONDITIONS = "measure", "plain"
CHOSEN = "the rules' choice"

_MOST_OFFERED = 16
_RULE_WEIGHT = -6.0  # a feature that weighs so little is a rule of meaning, such as "about another time"
_FAR = 12.0  # log-odds. Beyond this neither model's score tells more
_TIE, _TIE_IN_A_LIST = 0.1, 1.0
# The rules need no help where their choice scores this much, and no rival that would change the verdict comes near.
_SURE, _CLEAR = 9.0, 9.0
_LIKELY: dict[Case, float] = {"measure": 1.5, "plain": 0.0}
_NAMED = "label has all of the measure"


class Rivals(NamedTuple):
    """Some numbers of one text, likeliest first, with their scores under the rules."""

    spans: list[Span]
    scores: Array


def case_of(mode: Mode) -> Case:
    """Which weights apply."""
    return "question" if mode == "question" else "measure" if mode in ("measure", "topic") else "plain"


@cache
def shipped_weights() -> dict[Case, dict[str, float]]:
    """For each case, each feature's weight."""
    cases: dict[Case, dict[str, float]] = json.loads(WEIGHTS.read_text("utf-8"))["weights"]
    return cases


def ruled_out(features: Features, mode: Mode, count: int) -> Array:
    """Whether a rule bars each of some facts, so that no reader may choose it."""
    barred = [values > 0 for name, values in features.items() if weights()[mode].get(name, 0.0) <= _RULE_WEIGHT]
    is_barred: Array = np.logical_or.reduce([np.zeros(count, bool), *barred])
    return is_barred


def likeliest(scores: Array) -> Array:
    """The positions of the facts that are offered to a reader, best first."""
    return np.argsort(-scores, kind="stable")[:_MOST_OFFERED]


def vouched(features: Features, mode: Mode, scores: Array) -> Array:
    """Whether only a likelier rival can displace each fact, since its label is the measure or none is asked for.

    A reader knows neither the lexicon nor a user's synonyms, so its finding nothing says little against these.
    """
    case = case_of(mode)
    is_vouched: Array = (scores >= _LIKELY.get(case, np.inf)) & (case == "plain" or features.get(_NAMED, 0) > 0)
    return is_vouched


def is_settled(scores: Array, dissents: Array, is_vouched: Array, case: Case) -> bool:
    """Whether the rules are sure of the first of some facts, against those that would give another verdict.

    Facts that all have the measure for their label differ in time or status, which the rules know best.
    """
    if is_vouched[0] and not (dissents & ~(is_vouched & (case == "measure"))).any():
        return True
    return bool(scores[0] >= _SURE and scores[0] - scores[dissents].max(initial=-np.inf) >= _CLEAR)


def read(reader: Reader, case: Case, query: str, text: str, rivals: Rivals) -> Array:
    """The reader's log-odds for each rival, or NaN for one that it had no room for."""
    window = window_of(text, rivals.spans, CONDITION_WORDS if case in CONDITIONS else QUESTION_WORDS)
    logits = np.full(len(rivals.spans), np.nan)
    if window.held:
        logits[window.held] = reader(query, window)
    return logits


def features_of(scores: Array, logits: Array, tie: float) -> Features:
    """`scores` are the rules', best first, and `tie` is how far behind the best they let a fact decide."""
    return {
        "any number": np.ones(len(scores)),
        "the reader's odds": logits.clip(-_FAR, _FAR),
        "the rules' score": scores.clip(-_FAR, _FAR),
        "behind the rules' best": (scores - scores[0]).clip(-_FAR),
        CHOSEN: (scores >= max(scores[0] - tie, 0)).astype(float),
    }


def combined(features: Features, weight: Mapping[str, float]) -> Array:
    """The log-odds of each rival against none, or NaN for one that was not read."""
    total: Array = np.sum([weight[name] * values for name, values in features.items()], axis=0)
    return total


def deciding(scores: Array, odds: Array, case: Case, tie: float, is_vouched: Array) -> Array:
    """Which rivals decide. A question has one answer, and a condition may be met by any item of a list."""
    unread, odds = np.isnan(odds), np.nan_to_num(odds, nan=-np.inf)
    if case not in CONDITIONS:
        answers: Array = (np.arange(len(odds)) == odds.argmax()) & (odds >= 0)
        return answers
    # What ties under the rules may be one list, which may go on beyond what was read.
    best = odds.argmax()
    is_tied = np.abs(scores - scores[best]) <= _TIE
    stands = is_vouched[best] and scores[best] >= scores[0] - tie
    leeway = np.where(is_tied, _TIE_IN_A_LIST, _TIE) + tie
    chosen: Array = ~unread & (odds >= np.maximum(odds[best] - leeway, min(odds[best], 0) if stands else 0))
    if stands and case == "measure":
        chosen |= is_tied & is_vouched
    chosen |= unread & (scores >= max(scores[0] - tie, 0)) & (chosen[0] | unread[0])
    return chosen
