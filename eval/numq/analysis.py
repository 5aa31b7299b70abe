"""The study's three questions, answered from per-query scores as JSON values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek.eval.numq.measure import Measurement
from numseek.eval.significance import holm, one_way_anova, paired_t_test, tukey_hsd, two_way_anova

SETTINGS = {"no_condition": "No condition", "condition": "With condition", "oracle": "Oracle filter"}
# Each label of Corporate Value's queries, with its values in the order that reports show them.
EXPRESSIONS = {
    "numeral": ("plain", "k", "M"),
    "commas": ("no commas", "commas"),
    "currency": ("dollars", "USD", "$"),
    "scale": ("1", "1,000", "1,000,000"),
}
FACETS = ("none", "industry", "country", "both")


def analyse(measured: Measurement) -> dict[str, Any]:
    """RQ1, RQ2 and RQ3 for one system on one dataset."""
    settings = {name: getattr(measured, name) for name in SETTINGS}
    conditions = _groups(measured, "condition")
    by_condition = {name: measured.condition[rows] for name, rows in conditions.items()}
    rq2: dict[str, Any] = {"condition": {**_summary(measured, conditions), "tukey_hsd": tukey_hsd(by_condition)}}
    for label in (*EXPRESSIONS, "expression", "facets", "unit"):
        if groups := _groups(measured, label):
            anova = one_way_anova([measured.condition[rows] for rows in groups.values()])
            rq2[label] = {**_summary(measured, groups), "anova": anova}
    return {
        "system": measured.system,
        "corpora": measured.corpora,
        "documents": measured.documents,
        "queries": len(measured.queries),
        "rq1": {"means": {name: float(s.mean()) for name, s in settings.items()}, "tukey_hsd": tukey_hsd(settings)},
        "rq2": rq2,
        "rq3": _shuffling(measured, conditions),
    }


def compare_models(measured: Sequence[Measurement]) -> dict[str, Any] | None:
    """Two-way ANOVA of system and shuffling, for systems that were run on the same queries."""
    pairs = [(each.condition, each.shuffled) for each in measured if each.shuffled is not None]
    if len(pairs) < 2:
        return None
    effects = zip(("system", "shuffling", "interaction"), two_way_anova(np.array(pairs)), strict=True)
    return {"systems": [each.system for each in measured], **dict(effects)}


def _groups(measured: Measurement, label: str) -> dict[str, NDArray[np.intp]]:
    """The positions of the queries that have each value of a label."""
    groups: dict[str, list[int]] = {}
    for position, query in enumerate(measured.queries):
        if label in query.labels:
            groups.setdefault(query.labels[label], []).append(position)
    return {name: np.array(rows) for name, rows in groups.items()}


def _summary(measured: Measurement, groups: dict[str, NDArray[np.intp]]) -> dict[str, Any]:
    return {
        "means": {name: float(measured.condition[rows].mean()) for name, rows in groups.items()},
        "queries": {name: len(rows) for name, rows in groups.items()},
    }


def _shuffling(measured: Measurement, conditions: dict[str, NDArray[np.intp]]) -> dict[str, Any] | None:
    original, shuffled = measured.condition, measured.shuffled
    if shuffled is None:
        return None
    adjusted = holm([paired_t_test(original[rows], shuffled[rows]) for rows in conditions.values()])
    return {
        "original": float(original.mean()),
        "shuffled": float(shuffled.mean()),
        "by_condition": {
            name: {"original": float(original[rows].mean()), "shuffled": float(shuffled[rows].mean()), "p_holm": p}
            for (name, rows), p in zip(conditions.items(), adjusted, strict=True)
        },
    }
