"""Scores systems on a BEIR folder."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from numseek.corpora.beir import Suite, read_suite
from numseek.corpora.numq.collection import CONDITIONS
from numseek.eval import metrics
from numseek.eval.retrievers.catalog import System
from numseek.eval.retrievers.roster import Progress, Roster, silent
from numseek.eval.significance import holm, randomization_test
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DEPTH

Rankings = dict[str, Sequence[str]]


def evaluate_suite(
    folder: Path,
    systems: Sequence[System],
    *,
    split: str = "test",
    sample: int | None = None,
    runs: Path | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Score each system overall, by condition and by query, and compare the first with the rest. All JSON values."""
    suite = read_suite(folder, split)
    keys = list(suite.queries)
    if sample is not None and sample < len(keys):
        keys = [keys[position] for position in sorted(random.Random(0).sample(range(len(keys)), sample))]
    pooled = {key for key in keys if key in suite.judgments and suite.metadata[key].get("judged_only")}
    if runs is not None:
        runs.mkdir(parents=True, exist_ok=True)
    scores: dict[str, dict[str, float]] = {}
    with Roster() as roster:
        for system in systems:
            with roster.excusing(system):
                rankings = _rank(roster, system, suite, keys, pooled, progress)
                scores[system.name] = _score(suite, rankings, pooled)
                if runs is not None:
                    _write_run(runs, system.name, rankings)
    if not scores:
        raise NumseekError("\n".join(dict.fromkeys(roster.skipped.values())))
    conditions = _by_condition(suite, keys)
    measures = {"judged-only nDCG@10" if key in pooled else "nDCG@100" for key in keys}
    return {
        "suite": str(folder),
        "source": suite.source,
        "measure": " and ".join(sorted(measures)),
        "documents": len(suite.documents),
        "queries": len(keys),
        "conditions": {condition: len(group) for condition, group in conditions.items()},
        "systems": {
            name: {
                "all": _mean(values, keys),
                "by_condition": {condition: _mean(values, group) for condition, group in conditions.items()},
            }
            for name, values in scores.items()
        },
        "comparisons": _compare(scores, keys),
        "skipped": roster.skipped,
        "by_query": [
            {"id": key, "text": suite.queries[key], "scores": {name: values[key] for name, values in scores.items()}}
            for key in keys
        ],
    }


def _rank(
    roster: Roster, system: System, suite: Suite, keys: Sequence[str], pooled: set[str], progress: Progress
) -> Rankings:
    rankings: Rankings = {key: [] for key in keys}
    asked = [key for key in keys if suite.queries[key].strip()]
    # Unjudged documents are dropped from the full ranking, so a pooled query needs all of it.
    depths = {False: metrics.DEPTH, True: min(len(suite.documents), MAX_DEPTH)}
    done = 0
    progress(system.name, done, len(asked))
    for is_pooled, depth in depths.items():
        if group := [key for key in asked if (key in pooled) == is_pooled]:
            found = roster.rank(system, suite.documents, [suite.queries[key] for key in group], depth)
            for key, ranking in zip(group, found, strict=True):
                # As BEIR does, since in some suites each query is a document too.
                rankings[key] = [document for document in ranking if document != key]
                progress(system.name, done := done + 1, len(asked))
    return rankings


def _score(suite: Suite, rankings: Rankings, pooled: set[str]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for is_pooled in (False, True):
        listed = {key: row for key, row in rankings.items() if key in suite.judgments and (key in pooled) == is_pooled}
        scores |= metrics.ndcg_from_judgments(listed, suite.judgments, judged_only=is_pooled)
    if suite.truth is not None:
        positions = {key: position for position, key in enumerate(suite.documents)}
        for key in rankings.keys() & suite.needs.keys():
            ranking = np.array([positions[document] for document in rankings[key]], dtype=np.intp)
            scores[key] = metrics.ndcg_from_mask(ranking, suite.truth.relevant(suite.needs[key]))
    return scores


def _by_condition(suite: Suite, keys: Sequence[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {condition: [] for condition in CONDITIONS}
    for key in keys:
        if condition := suite.metadata[key].get("condition"):
            groups.setdefault(str(condition), []).append(key)
    return {condition: group for condition, group in groups.items() if group}


def _mean(scores: Mapping[str, float], keys: Sequence[str]) -> float:
    return float(np.mean([scores[key] for key in keys]))


def _compare(scores: Mapping[str, Mapping[str, float]], keys: Sequence[str]) -> list[dict[str, Any]]:
    (first, ours), *others = ((name, np.array([values[key] for key in keys])) for name, values in scores.items())
    adjusted = holm([randomization_test(ours, theirs) for _, theirs in others])
    return [
        {
            "system": first,
            "against": name,
            "wins": int(np.sum(ours > theirs + 1e-9)),
            "losses": int(np.sum(ours < theirs - 1e-9)),
            "p": p,
        }
        for (name, theirs), p in zip(others, adjusted, strict=True)
    ]


def _write_run(folder: Path, name: str, rankings: Rankings) -> None:
    """Scores fall with rank, so that trec_eval keeps the order."""
    tag = re.sub(r"[^\w.-]+", "-", name).strip("-.")
    with (folder / f"{tag}.trec").open("w", encoding="utf-8", errors="backslashreplace") as file:
        for query, ranking in rankings.items():
            for rank, document in enumerate(ranking, 1):
                file.write(f"{_one_field(query)} Q0 {_one_field(document)} {rank} {len(ranking) + 1 - rank} {tag}\n")


def _one_field(key: str) -> str:
    return re.sub(r"\s", lambda space: quote(space[0]), key)
