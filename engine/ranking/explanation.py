"""Turns the page of candidates that was chosen into hits."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from numseek.engine.backends.link import firsts_of
from numseek.engine.backends.protocol import Array, Candidates, Fusion
from numseek.engine.linking.reasons import Reasons
from numseek.engine.planning.criterion import Criterion
from numseek.engine.planning.planner import FittedPlan, Sorting
from numseek.engine.ranking.scoring import Scored, sort_keys
from numseek.engine.ranking.topic import DENSE_SHARE
from numseek.engine.ranking.verdicts import Evidence, Ruling, gather_evidence
from numseek.engine.results import Hit, Match, Verdict
from numseek.indexer.analysis import Fact, Record, stored_quantity
from numseek.indexer.label import Label
from numseek.indexer.reading.quantity import Quantity

_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


def explain(
    page: Array,
    records: list[Record],
    fitted: FittedPlan,
    fusion: Fusion,
    candidates: Candidates,
    scored: Scored,
    labels: Sequence[Label],
) -> tuple[Hit, ...]:
    """`page` has the chosen candidates' positions, best first, and `records` their documents."""
    matches = [
        _matches(*each, page, records, labels)
        for each in zip(fitted.criteria, scored.evidence, scored.rulings, strict=True)
    ]
    passages = scored.passages.take(page)
    dense = (candidates.cosines.take(passages) * fusion.dense_weight + fusion.bias) / DENSE_SHARE
    lexical = candidates.bm25.take(passages) * (fusion.lexical_weight / (1 - DENSE_SHARE))
    spans = candidates.passage_starts.take(passages), candidates.passage_ends.take(passages)
    columns = (scored.scores[page], scored.on_topic[page], scored.satisfied[page], *spans, dense, lexical)
    rows = zip(
        records,
        zip(*matches, strict=True) if matches else [()] * len(page),
        _sorted_by(fitted.sorting, candidates, page, records, labels) if fitted.sorting else [None] * len(page),
        zip(*(column.tolist() for column in (*columns, scored.numeric[page], scored.answers[page])), strict=True),
        strict=True,
    )
    return tuple(
        Hit(
            id=record.document.id,
            score=score,
            text=record.document.text,
            fields=record.document.fields,
            passage=record.document.text[start:end],
            passage_start=start,
            on_topic=on_topic,
            satisfied=satisfied,
            matches=own_matches,
            sorted_by=sorted_by,
            parts={"dense": dense, "lexical": lexical, "numeric": numeric},
            answer=None if answer < 0 else _quantity(candidates.facts[answer].item(), record, labels),
        )
        for record, own_matches, sorted_by, (
            score,
            on_topic,
            satisfied,
            start,
            end,
            dense,
            lexical,
            numeric,
            answer,
        ) in rows
    )


def _matches(
    criterion: Criterion,
    evidence: Evidence,
    ruling: Ruling,
    page: Array,
    records: list[Record],
    labels: Sequence[Label],
) -> list[Match]:
    condition, unit = criterion.condition, criterion.condition.unit or criterion.unit.name
    choices = ruling.choices.take(page)
    stated = choices[choices >= 0]
    chosen = zip(
        *(column.take(stated).tolist() for column in (evidence.facts, evidence.routes, evidence.rows)), strict=True
    )
    matches = []
    for record, choice, level in zip(records, choices.tolist(), ruling.levels.take(page).tolist(), strict=True):
        if choice < 0:
            matches.append(Match(condition=condition, verdict="unstated"))
            continue
        fact, route, row = next(chosen)
        quantity = _quantity(fact, record, labels)
        conversion = criterion.comparison.routes[route].conversion
        low, high = quantity.low, quantity.high
        if conversion.scale != 1 or conversion.shift:
            low, high = (_converted(end, conversion.scale, conversion.shift) for end in (low, high))
        verdict, period = _VERDICTS[level], conversion.period
        matches.append(
            Match(
                condition=condition,
                verdict=verdict,
                quantity=quantity,
                low=low,
                high=high,
                unit=unit,
                period=period,
                why=Reasons(evidence.weighed, row),
            )
        )
    return matches


def _converted(value: float | None, scale: float, shift: float) -> float | None:
    # Twelve digits drop the noise of conversion, and the clamp keeps the result valid in JSON.
    return None if value is None else float(f"{min(max(value * scale + shift, -1e308), 1e308):.12g}")


def _sorted_by(
    sorting: Sorting, candidates: Candidates, page: Array, records: list[Record], labels: Sequence[Label]
) -> list[Quantity | None]:
    evidence = gather_evidence(sorting.comparison, candidates)
    leading = np.lexsort((sort_keys(sorting, evidence), evidence.owners))[firsts_of(evidence.owners)]
    leading = leading[evidence.decides[leading]]
    choices = np.full(len(candidates.id_keys), -1)
    choices[evidence.owners[leading]] = leading
    return [
        None if choice < 0 else _quantity(evidence.facts[choice].item(), record, labels)
        for choice, record in zip(choices[page].tolist(), records, strict=True)
    ]


def _quantity(row: tuple[Any, ...], record: Record, labels: Sequence[Label]) -> Quantity:
    first, last, open_side, label, passage, cell, start, end, _, _ = row
    return stored_quantity(Fact(first, last, open_side, labels[label], passage, cell, start, end), record)
