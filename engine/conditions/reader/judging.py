"""Finds the contested ones among some candidates, and has a reader judge them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.link import PASSAGE_LEEWAY, Weighed, best_of_owner, firsts_of
from numseek.engine.backends.protocol import Array, Candidates
from numseek.engine.conditions.answers import find_answers
from numseek.engine.conditions.criterion import Criterion, Level
from numseek.engine.conditions.linking.labels import Features
from numseek.engine.conditions.linking.scorer import POINT, Scorer
from numseek.engine.conditions.reader import combination
from numseek.engine.conditions.reader.combination import Case, Rivals, is_settled, likeliest
from numseek.engine.conditions.reader.review import Finding, places_of
from numseek.engine.conditions.reader.window import ANCHORS, Reader
from numseek.indexer.reading.facts.tags import PROSE

_DOUBT = 2.0  # in log-odds: how far behind the best a number may be, and still make a verdict `weak`


class Contest(NamedTuple):
    """A candidate, and the rows of its rival facts, likeliest first, with their scores under the rules."""

    owner: int
    rows: Array
    scores: Array
    is_vouched: Array


@dataclass
class Judge:
    """One ask's view of some candidates, but for the `skipped`. `relevance` has an entry for each passage."""

    scorer: Scorer
    candidates: Candidates
    relevance: Array
    skipped: Array

    def contests(self, criterion: Criterion) -> Iterator[Contest]:
        """Those where a likely number would meet the condition, and the rules are not sure whether it is the one."""
        facts, case = self.candidates.facts, combination.case_of(self.scorer.mode)
        compared, owners, points, _ = self.scorer.link.scored(self.candidates)
        deciding = Weighed(compared, owners, facts.take(compared), points, np.ones(len(compared), bool), [])
        meets, scores = np.zeros(len(facts), bool), np.zeros(len(facts))
        meets[compared], scores[compared] = criterion.keys(deciding) == Level.MET.value, points / POINT
        for contest in self._rivals(compared, scores, self.skipped | self._is_outshone() | ~self._has(meets)):
            own = meets.take(contest.rows)
            if own[:ANCHORS].any() and not is_settled(contest.scores, own != own[0], contest.is_vouched, case):
                yield contest

    def questions(self) -> Iterator[Contest]:
        """Every one whose likeliest answer is in prose, since only a reader can tell that it answers nothing."""
        occurrences = list(self.candidates.occurrences(self.scorer.link.words))
        scores = find_answers(self.scorer, self.candidates, occurrences, self.relevance).scores
        return self._rivals(np.arange(len(scores)), scores, self.skipped)

    def finding(self, contest: Contest, reader: Reader, case: Case, query: str, text: str) -> Finding:
        """The numbers that the reader and the rules choose together, if any, and those left in doubt."""
        (owner, rows, scores, is_vouched), tie = contest, self.scorer.tie
        facts = self.candidates.facts.take(rows)
        logits = combination.read(reader, case, query, text, Rivals(facts[["start", "end"]].tolist(), scores))
        odds = combination.combined(combination.features_of(scores, logits, tie), combination.shipped_weights()[case])
        decides = combination.deciding(scores, odds, case, tie, is_vouched)
        stands = decides | (odds >= np.nanmax(odds, initial=0) - _DOUBT if decides.any() else True)
        points = np.rint(POINT * np.fmax(scores, odds)).astype(np.int32)
        passage = self.candidates.passage_numbers[self.candidates.passage_owners.searchsorted(owner)]
        columns = (column[stands] for column in (places_of(facts), points, decides, odds))
        return Finding(int(self.candidates.id_keys[owner]), int(passage), *columns)

    def _rivals(self, compared: Array, scores: Array, skipped: Array) -> Iterator[Contest]:
        """The most relevant candidates first. One that a column or a cell is likeliest to decide is left alone."""
        candidates = self.candidates
        if skipped.all():
            return
        relevance = np.maximum.reduceat(self.relevance, firsts_of(candidates.passage_owners))
        edges = candidates.fact_owners.take(compared).searchsorted(np.arange(len(relevance) + 1))
        is_vouched = combination.vouched(self._features, self.scorer.mode, scores)
        in_its_unit = self._features.get("in the unit asked for", np.zeros(len(scores))) > 0
        order = np.lexsort((candidates.id_keys, -relevance))
        for owner in order[~skipped.take(order)].tolist():
            rows = compared[edges[owner] : edges[owner + 1]]
            own = scores.take(rows)
            if not self._in_prose.take(rows[own >= own.max(initial=-np.inf) - self.scorer.tie]).all():
                continue
            rows = rows[self._in_prose.take(rows) & ~self._ruled_out.take(rows)]
            rows = rows[in_its_unit.take(rows)] if in_its_unit.take(rows).any() else rows
            if len(rows := rows.take(likeliest(scores.take(rows)))):
                yield Contest(owner, rows, scores.take(rows), is_vouched.take(rows))

    @cached_property
    def _in_prose(self) -> Array:
        marked = np.zeros(len(self.candidates.facts), bool)
        for _, rows, _ in self.candidates.occurrences([PROSE]):
            marked[rows] = True
        return marked

    @cached_property
    def _features(self) -> Features:
        return self.scorer.features(self.candidates.facts, self.candidates.occurrences(self.scorer.words()))

    @cached_property
    def _ruled_out(self) -> Array:
        return combination.ruled_out(self._features, self.scorer.mode, len(self.candidates.facts))

    def _has(self, facts: Array) -> Array:
        return np.bincount(self.candidates.fact_owners[facts], minlength=len(self.candidates.id_keys)) > 0

    def _is_outshone(self) -> Array:
        """Whether each candidate is a passage whose document has a far likelier fact elsewhere."""
        link, candidates = self.scorer.link, self.candidates
        if candidates.whole is None:
            return np.zeros(len(candidates.id_keys), bool)
        whole, documents = candidates.whole
        best = _best_scores(link.weigh(whole), documents.max() + 1).take(documents)
        own = _best_scores(link.weigh(candidates), len(documents))
        outshone: Array = (best >= 0) & (own < best - link.doubt - PASSAGE_LEEWAY)
        return outshone


def _best_scores(weighed: Weighed, count: int) -> Array:
    best = np.full(count, -np.inf)
    best[weighed.owners] = best_of_owner(weighed.scores, weighed.owners)
    return best
