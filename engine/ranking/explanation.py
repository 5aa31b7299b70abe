"""Turns the page of candidates that was chosen into hits."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import Array, Candidates
from numseek.engine.conditions.criterion import Criterion
from numseek.engine.conditions.linking.reasons import Reasons
from numseek.engine.conditions.planner import FittedPlan, Sorting
from numseek.engine.conditions.verdicts import Evidence, gather_evidence
from numseek.engine.ranking.scoring import Scored, sort_keys
from numseek.engine.ranking.topic import Topic
from numseek.engine.search.results import Hit, Match, Verdict
from numseek.indexer.analysis import Fact, Record, stored_quantity
from numseek.indexer.label import Label
from numseek.indexer.reading.quantity import Quantity

_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


def explain(
    page: Array,
    records: list[Record],
    fitted: FittedPlan,
    topic: Topic,
    candidates: Candidates,
    scored: Scored,
    labels: Sequence[Label],
) -> list[Hit]:
    """`page` has the chosen candidates' positions, best first, and `records` their documents."""
    explanations = _Explanations(page, fitted, topic, candidates, scored, labels)
    passages = scored.passages.take(page)
    rows = zip(
        records,
        *(column.take(page).tolist() for column in (scored.scores, scored.on_topic, scored.satisfied)),
        *(column.take(passages).tolist() for column in (candidates.passage_starts, candidates.passage_ends)),
        strict=True,
    )
    hits = []
    for row, (record, score, on_topic, satisfied, start, end) in enumerate(rows):
        hit = object.__new__(Hit)
        hit.id, hit.text, hit.fields = record.id, record.text, record.fields
        hit.passage, hit.passage_start = record.text[start:end], start
        hit.score, hit.on_topic, hit.satisfied = score, on_topic, satisfied
        hit._explanation = explanations, row, record  # type: ignore[misc]  # mypy overlooks an inherited slot
        hits.append(hit)
    return hits


class _Ruled(NamedTuple):
    """A condition, with the level of each hit on a page and its choice among the evidence."""

    criterion: Criterion
    evidence: Evidence
    levels: Array
    choices: Array


class _Explanations:
    """What the hits of one page show on demand. It holds nothing of a back end, so hits outlive their index."""

    def __init__(
        self,
        page: Array,
        fitted: FittedPlan,
        topic: Topic,
        candidates: Candidates,
        scored: Scored,
        labels: Sequence[Label],
    ) -> None:
        passages = scored.passages.take(page)
        self._facts, self._labels = candidates.facts, labels
        self._ruled = [
            _Ruled(criterion, evidence, ruling.levels.take(page), ruling.choices.take(page))
            for criterion, evidence, ruling in zip(fitted.criteria, scored.evidence, scored.rulings, strict=True)
        ]
        self._parts = {
            "dense": topic.dense(candidates.cosines.take(passages)),
            "lexical": topic.lexical(candidates.bm25.take(passages)),
            "numeric": scored.numeric.take(page),
        }
        self._answers = scored.answers.take(page)
        self._sorted_by = _sorting_facts(fitted.sorting, candidates).take(page) if fitted.sorting else None

    def matches(self, row: int, record: Record) -> tuple[Match, ...]:
        return tuple([self._match(ruled, row, record) for ruled in self._ruled])

    def parts(self, row: int, record: Record) -> dict[str, float]:
        return {name: scores.item(row) for name, scores in self._parts.items()}

    def answer(self, row: int, record: Record) -> Quantity | None:
        return self._quantity(self._answers.item(row), record)

    def sorted_by(self, row: int, record: Record) -> Quantity | None:
        return None if self._sorted_by is None else self._quantity(self._sorted_by.item(row), record)

    def _match(self, ruled: _Ruled, row: int, record: Record) -> Match:
        criterion, evidence, levels, choices = ruled
        condition, choice = criterion.condition, choices.item(row)
        fact = evidence.rows.item(choice) if choice >= 0 else -1
        if not (quantity := self._quantity(fact, record)):
            return Match(condition=condition, verdict="unstated")
        conversion = criterion.comparison.routes[evidence.routes.item(choice)].conversion
        low, high = quantity.low, quantity.high
        if conversion.scale != 1 or conversion.shift:
            low, high = (_converted(end, conversion.scale, conversion.shift) for end in (low, high))
        return Match(
            condition=condition,
            verdict=_VERDICTS[levels.item(row)],
            quantity=quantity,
            low=low,
            high=high,
            unit=condition.unit or criterion.unit.name,
            period=conversion.period,
            why=Reasons(evidence.weighed, fact),
        )

    def _quantity(self, fact: int, record: Record) -> Quantity | None:
        if fact < 0:
            return None
        first, last, open_side, label, passage, cell, start, end, _, _ = self._facts.item(fact)
        return stored_quantity(Fact(first, last, open_side, self._labels[label], passage, cell, start, end), record)


def _converted(value: float | None, scale: float, shift: float) -> float | None:
    # Twelve digits drop the noise of conversion, and the clamp keeps the result valid in JSON.
    return None if value is None else float(f"{min(max(value * scale + shift, -1e308), 1e308):.12g}")


def _sorting_facts(sorting: Sorting, candidates: Candidates) -> Array:
    """For each candidate, the row of the fact that gives it its place, or -1."""
    evidence = gather_evidence(sorting.comparison, candidates)
    leading = np.lexsort((sort_keys(sorting, evidence), evidence.owners))[firsts_of(evidence.owners)]
    leading = leading[evidence.decides[leading]]
    rows = np.full(len(candidates.id_keys), -1)
    rows[evidence.owners[leading]] = evidence.rows[leading]
    return rows
