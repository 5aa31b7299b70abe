"""Finds the quantity in each candidate that a question asks for."""

from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import Standing
from numseek.engine.backends.gauge import Gauge, Line
from numseek.engine.backends.link import Link, Occurrences, best_of_owner, firsts_of
from numseek.engine.backends.protocol import Array, Candidates
from numseek.engine.conditions.linking.scorer import Scorer

# In a long document, a fact's passage must bear on the question too. Relevance is about 1 for the best passage.
_RELEVANCE_WEIGHT = 4.0
_RELEVANCE_TO_A_LINE = 0.05  # a report's fact has its whole name, so this only parts equals
_SURE_SCORE = 6.0


class Deciding(NamedTuple):
    """Gives a finite key to each fact that decides under a link, whatever its value."""

    link: Link

    @property
    def gauge(self) -> Gauge:
        """`keys`, for a script."""
        return Gauge(np.zeros(len(self.link.scores), np.intp), None, [Line(0.0, 0.0)])

    def keys(self, facts: Standing) -> Array:
        return np.where(facts.decides, 0.0, np.inf)


class Answers(NamedTuple):
    """For each candidate, the row of its best fact or -1, and from 0 to 1 how surely that answers.

    `lag` is how far a passage's answer trails the best of its document's, in units of relevance. `scores` has
    an entry for each fact.
    """

    rows: Array
    sureness: Array
    lag: Array
    scores: Array


def find_answers(scorer: Scorer, candidates: Candidates, occurrences: list[Occurrences], relevance: Array) -> Answers:
    """`relevance` has an entry for each passage."""
    facts, owners = candidates.facts, candidates.fact_owners
    answers = Answers(np.full(len(candidates.id_keys), -1), *np.zeros((3, len(candidates.id_keys))))
    documents = candidates.whole[1] if candidates.whole else np.arange(len(candidates.id_keys))
    scores = scorer.answer_scores(facts, documents.take(owners), occurrences)
    starts = firsts_of(candidates.passage_owners)
    behind = relevance - best_of_owner(relevance, candidates.passage_owners)
    in_text = facts["passage"] >= 0
    passages = starts.take(owners) + (0 if candidates.whole else facts["passage"] * in_text)
    by_line = scorer.by_line(facts["label"])
    placed = scores + np.where(by_line, _RELEVANCE_TO_A_LINE, _RELEVANCE_WEIGHT) * in_text * behind.take(passages)
    best = np.lexsort((-placed, owners))[firsts_of(owners)]
    best = best[scores.take(best) >= 0]
    answers.rows[owners[best]], answers.sureness[owners[best]] = best, np.tanh(scores[best] / _SURE_SCORE)
    own = np.zeros(len(documents))
    own[owners[best]] = scores[best]
    answers.lag[:] = (best_of_owner(own, documents) - own) / _RELEVANCE_WEIGHT
    if len(lined := best[by_line.take(best)]):  # the facts of all reports compare, whatever stands around them
        holders, own = owners.take(lined), scores.take(lined)
        leading = np.maximum.reduceat(relevance, starts).take(holders)
        answers.lag[holders] = own.max() - own + (1 - _RELEVANCE_TO_A_LINE) * (leading - leading.max())
    return answers._replace(scores=placed)
