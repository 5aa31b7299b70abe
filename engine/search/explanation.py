"""Turns the page of candidates that was chosen into hits."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, get_args

import numpy as np

from numseek.engine.backends.link import Weighed
from numseek.engine.backends.protocol import Array, Candidates, TextQuery
from numseek.engine.conditions.comparison import Comparison
from numseek.engine.conditions.linking.reasons import Reasons, Weighing
from numseek.engine.conditions.planner import FittedPlan
from numseek.engine.matching.needs import Need
from numseek.engine.matching.wording import DENSE_SHARE
from numseek.engine.search.results import Hit, Match, Verdict
from numseek.engine.search.rivals import Contest, Rival, runner_up
from numseek.engine.search.scoring import Scored
from numseek.engine.search.sums import quotient
from numseek.indexer.analysis import Fact, Record, Stored, stored_quantity
from numseek.indexer.errors import NumseekError
from numseek.indexer.label import Label
from numseek.indexer.reading.quantity import Quantity

Lacks = Sequence[tuple[Need, Array]]

_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


def explain(
    page: Array,
    records: list[Stored],
    fitted: FittedPlan,
    text: TextQuery,
    candidates: Candidates,
    scored: Scored,
    labels: Sequence[Label],
    lacks: Lacks,
) -> list[Hit]:
    """`page` has the chosen candidates' positions, best first. `lacks` says which of them fail each need."""
    explanations = _Explanations(page, records, fitted, text, candidates, scored, labels, lacks)
    columns = [column.take(page).tolist() for column in (scored.scores, scored.on_topic, scored.satisfied)]
    hits, new = [], object.__new__
    for row, (record, score, on_topic, satisfied) in enumerate(zip(records, *columns, strict=True)):
        hit = new(Hit)
        hit.id, hit.text, _ = record
        hit.score, hit.on_topic, hit.satisfied = score, on_topic, satisfied
        hit._explanation = explanations, row  # type: ignore[misc]  # mypy overlooks an inherited slot
        hits.append(hit)
    return hits


class _Explanations:
    """What the hits of one page show on demand. It holds nothing of a back end, so hits outlive their index."""

    def __init__(
        self,
        page: Array,
        records: list[Stored],
        fitted: FittedPlan,
        text: TextQuery,
        candidates: Candidates,
        scored: Scored,
        labels: Sequence[Label],
        lacks: Lacks,
    ) -> None:
        self._page, self._stored, self._scored, self._labels, self._lacks = page, records, scored, labels, lacks
        self._criteria, self._text, self._facts = fitted.criteria, text, candidates.facts
        self._spans = candidates.passage_starts, candidates.passage_ends
        self._text_scores = candidates.cosines, candidates.bm25
        self._owners = candidates.fact_owners
        self._are_passages = candidates.whole is not None
        self._sorting, self._whole = fitted.sorting, candidates.whole[0].facts if candidates.whole else candidates.facts
        self._records: dict[int, Record] = {}
        self._deciding: dict[int, tuple[Array, Weighing]] = {}

    def fields(self, row: int) -> Any:
        return self._record(row).fields

    def subject(self, row: int) -> str | None:
        return self._record(row).subject

    def period(self, row: int) -> str | None:
        return self._record(row).period

    def passage_start(self, row: int) -> int:
        return int(self._spans[0][self._passage(row)])

    def passage(self, row: int) -> str:
        start, end = (int(edges[self._passage(row)]) for edges in self._spans)
        if self._are_passages:  # a cut may fall inside a quantity, and a hit must hold the whole of it
            stated = (self.answer(row), *(match.quantity for match in self.matches(row)))
            end = max([end, *(each.end for each in stated if each and each.field is None)])
        return self._stored[row][1][start:end]

    def missing(self, row: int) -> tuple[str, ...]:
        return tuple(need.word for need, lacking in self._lacks if lacking[row])

    def matches(self, row: int) -> tuple[Match, ...]:
        return tuple([self._match(position, row) for position in range(len(self._criteria))])

    def parts(self, row: int) -> dict[str, float]:
        (cosines, bm25), passage, text = self._text_scores, self._passage(row), self._text
        return {
            "dense": (cosines.item(passage) * text.dense_weight + text.bias) / DENSE_SHARE,
            "lexical": bm25.item(passage) * text.lexical_weight / (1 - DENSE_SHARE),
            "numeric": self._scored.numeric.item(self._page.item(row)),
        }

    def answer(self, row: int) -> Quantity | None:
        if any(need.is_name and lacking[row] for need, lacking in self._lacks):
            return None
        return self._quantity(self._scored.answers.item(self._page.item(row)), row)

    def differences(self, row: int) -> tuple[()]:
        return ()

    def sorted_by(self, row: int) -> Quantity | None:
        if not self._sorting or not self._scored.sort:
            return None
        weighed, places = self._scored.sort
        start, stop = weighed.owners.searchsorted([self._page.item(row), self._page.item(row) + 1]).tolist()
        if start == stop or np.isinf(places.item(best := start + int(places[start:stop].argmin()))):
            return None
        return self._judged(weighed, best, self._sorting.comparison, row)

    def contest(self, row: int, position: int | None) -> Contest:
        scored, owner = self._scored, self._page.item(row)
        if position is None:
            assert scored.answering
            weighing, chosen = scored.answering, scored.answers.item(owner)
            weights: Mapping[str, float] = weighing.of(chosen)
        else:
            weighing, weights = self._weighings[position], self._match(position, row).why
            chosen = scored.evidence[position].weighed.rows.item(scored.rulings[position].choices.item(owner))
        fact = runner_up(self._facts, weighing.compared() & (self._owners == owner), weighing.totals(), chosen)
        return Contest(weights, Rival(quantity, weighing.of(fact)) if (quantity := self._quantity(fact, row)) else None)

    def _passage(self, row: int) -> int:
        passage: int = self._scored.passages.item(self._page.item(row))
        return passage

    def _record(self, row: int) -> Record:
        if row not in self._records:
            try:
                self._records[row] = Record.from_stored(self._stored[row])
            except (ValueError, TypeError, RecursionError) as error:
                raise NumseekError("the index is damaged: a record cannot be read. Run `numseek check`.") from error
        return self._records[row]

    @cached_property
    def _weighings(self) -> list[Weighing]:
        pairs = zip(self._criteria, self._scored.evidence, strict=True)
        return [Weighing(criterion.comparison.scorer, self._facts, own.weighed.occurrences) for criterion, own in pairs]

    def _weights_of(self, position: int, fact: int) -> dict[str, float]:
        """Only the facts that decide for this page are weighed, since a report has thousands of others."""
        if position not in self._deciding:
            choices = self._scored.rulings[position].choices.take(self._page)
            rows = np.sort(self._scored.evidence[position].weighed.rows.take(choices[choices >= 0]))
            self._deciding[position] = rows, self._weighings[position].only(rows)
        rows, weighing = self._deciding[position]
        return weighing.of(int(rows.searchsorted(fact)))

    def _match(self, position: int, row: int) -> Match:
        criterion, scored = self._criteria[position], self._scored
        evidence, ruling = scored.evidence[position], scored.rulings[position]
        condition, choice = criterion.condition, ruling.choices.item(self._page.item(row))
        if choice < 0:
            return Match(condition=condition, verdict="unstated")
        fact = evidence.weighed.rows.item(choice)
        quantity = self._judged(evidence.weighed, choice, criterion.comparison, row)
        conversion = criterion.comparison.routes[evidence.routes.item(choice)].conversion
        low, high = quantity.low, quantity.high
        if conversion.scale != 1 or conversion.shift:
            low, high = (_converted(end, conversion.scale, conversion.shift) for end in (low, high))
        return Match(
            condition=condition,
            verdict=_VERDICTS[ruling.levels.item(self._page.item(row))],
            quantity=quantity,
            low=low,
            high=high,
            unit=criterion.unit_name,
            period=conversion.period,
            why=Reasons(partial(self._weights_of, position, fact), evidence.odds.get(fact)),
        )

    def _judged(self, weighed: Weighed, at: int, comparison: Comparison, row: int) -> Quantity:
        """One of some weighed facts, divided if it was."""
        quantity = self._stated(self._facts, weighed.rows.item(at), row)
        if weighed.divisors is None or (divisor := weighed.divisors.item(at)) < 0:
            return quantity
        first, last, *_ = weighed.facts.item(at)
        return quotient(quantity, self._stated(self._whole, divisor, row), first, last, comparison.need)

    def _quantity(self, fact: int, row: int) -> Quantity | None:
        return None if fact < 0 else self._stated(self._facts, fact, row)

    def _stated(self, facts: Array, at: int, row: int) -> Quantity:
        first, last, open_side, item, label, passage, cell, start, end, _, _ = facts.item(at)
        stored = Fact(first, last, open_side, item, self._labels[label], passage, cell, start, end)
        return stored_quantity(stored, self._record(row))


def _converted(value: float | None, scale: float, shift: float) -> float | None:
    # Twelve digits drop the noise of conversion, and the clamp keeps the result valid in JSON.
    return None if value is None else float(f"{min(max(value * scale + shift, -1e308), 1e308):.12g}")
