"""Fits the weights for reports' facts on whole filings, with every rival, so that a score of 0 means something."""

import gzip
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.memory import candidates_of, labels_of
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.linking.labels import Array
from numseek.engine.conditions.linking.reports import OTHER_PERIOD
from numseek.engine.conditions.linking.scorer import RULED_OUT
from numseek.engine.conditions.planner import fit
from numseek.engine.query.parser import parse
from numseek.eval.linking.examples import DATA
from numseek.eval.linking.filings import Firm
from numseek.eval.linking.questions import Row
from numseek.indexer.analysis import Analysis, analyse
from numseek.indexer.document import Document
from numseek.indexer.errors import require
from numseek.indexer.profile.subject import profile_of
from numseek.indexer.settings import DEFAULT_SETTINGS
from numseek.indexer.sources.reader import Reader

_CLOSE_ENOUGH = 0.006
_PENALTY, _WORD_PENALTY = 0.03, 0.3  # on a weight's distance from its prior, and on that of one word's or item's
_WITHOUT_ANSWER = 0.15  # the worth of a query with its right facts taken out
_PROSE = 4.0  # that of one of the few on prose
_BORROWED = 0.15  # that of one in another firm's words, which may not mean the same


class Contest(NamedTuple):
    """The facts that could answer one query, and which of them have the right value."""

    row: Row
    features: dict[str, Array]
    facts: Array
    right: Array


def documents_of(firm: Firm) -> list[Document]:
    """A firm's filings, as `numseek index` reads them."""
    with TemporaryDirectory() as folder:
        for path in firm.files:
            Path(folder, path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        return list(Reader([folder]))


def analysed(documents: Sequence[Document]) -> list[Analysis]:
    return [analyse(document, [(0, len(document.text))], DEFAULT_SETTINGS) for document in documents]


def contests_of(analyses: Sequence[Analysis], rows: Sequence[Row]) -> Iterator[Contest]:
    """One for each query about a firm, among the facts of all its filings."""
    labels = labels_of(analyses)
    candidates = candidates_of(analyses, labels)
    facts, catalog = candidates.facts, Catalog.of_facts(labels, candidates.facts, DEFAULT_SETTINGS)
    names = {name for one in analyses for name in profile_of(one.record.document, DEFAULT_SETTINGS).names}
    for row in rows:
        query = row.get("query") or row["met"]
        named = sorted((name for name in names if len(name) > 2), key=len, reverse=True)
        fitted = fit(parse(query), catalog, lambda: facts, named)
        scorers = [criterion.comparison.scorer for criterion in fitted.criteria if criterion.unit.kind != "year"]
        scorer = fitted.answering(facts["label"]) if fitted.answering and "query" in row else next(iter(scorers), None)
        if not (scorer and scorer.reported):
            yield Contest(row, {}, np.empty(0, int), np.empty(0, bool))
            continue
        features = scorer.report_features(facts, candidates.occurrences(scorer.words()))
        kept = scorer.link.labels.mask.take(facts["label"]) & (features.pop(RULED_OUT) == 0)
        lacking = sum(values for name, values in features.items() if name.startswith("lacks") and "light" not in name)
        kept &= (features.get(OTHER_PERIOD, 0) < 1) & ((features["shares no word"] == 0) | (lacking < np.max(lacking)))
        right = np.abs(np.abs(facts["first"][kept]) / row.get("value", np.inf) - 1) <= _CLOSE_ENOUGH
        own = {name: values[kept].astype(np.float32) for name, values in features.items() if values[kept].any()}
        yield Contest(row, own, kept.nonzero()[0], right)


def fit_report_weights(contests: Sequence[Contest]) -> dict[str, float]:
    """Softmax over a firm's facts and "none", whose score is 0. Any fact with the right value will do."""
    optimize, sparse = require("scipy.optimize", "research"), require("scipy.sparse", "research")
    limits = tomllib.loads((DATA / "report_limits.toml").read_text("utf-8"))
    contests = [one for one in contests if len(one.right) and (one.right.any() or one.row["kind"] == "absent")]
    names = sorted({name for one in contests for name in one.features} | limits.keys())
    matrix = sparse.vstack([_block(one, names, sparse) for one in contests]).tocsr()
    owners = np.arange(len(contests)).repeat([len(one.right) for one in contests])
    right = np.concatenate([one.right for one in contests])
    is_answered = np.bincount(owners, right) > 0
    worths = np.array(
        [_BORROWED if "borrowed" in one.row else _PROSE if "prose" in one.row else 1.0 for one in contests]
    )
    bounds = [tuple(limits.get(name, (-6.0, 0.0, 2.0))) for name in names]
    priors = np.array([prior for _, prior, _ in bounds])
    penalties = np.array([_PENALTY if name in limits else _WORD_PENALTY for name in names])

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp((matrix @ weights).clip(-200, 200))
        rights, wrongs = np.bincount(owners, odds * right) + ~is_answered, np.bincount(owners, odds * ~right) + 1
        totals, without = rights * is_answered + wrongs, _WITHOUT_ANSWER * is_answered
        misfit = worths @ (np.log(totals / rights) + without * np.log(wrongs))
        slopes = (1 / totals)[owners] - np.where(right, (1 / rights)[owners], -(without / wrongs)[owners])
        apart = weights - priors
        return float(misfit + penalties @ apart**2), matrix.T @ (worths[owners] * odds * slopes) + 2 * penalties * apart

    found = optimize.minimize(
        loss, priors, jac=True, method="L-BFGS-B", bounds=[(low, high) for low, _, high in bounds]
    )
    return {name: round(weight, 2) for name, weight in zip(names, found.x.tolist(), strict=True) if abs(weight) >= 0.05}


def scores_of(contest: Contest, weights: Mapping[str, float]) -> Array:
    """Each fact's score."""
    parts = (values * weights.get(name, 0.0) for name, values in contest.features.items())
    return sum(parts, np.zeros(len(contest.right)))


def report_figures(contests: Sequence[Contest], weights: Mapping[str, float]) -> dict[str, float]:
    """The shares of queries whose best fact is right, or rightly none, and whose best fact is wrong."""
    right, wrong = np.zeros((2, len(contests)), bool)
    for at, contest in enumerate(contests):
        scores = scores_of(contest, weights)
        is_answered = scores.max(initial=-1) >= 0
        wrong[at] = is_answered and not contest.right[scores.argmax()]
        right[at] = not wrong[at] and is_answered == (contest.row["kind"] != "absent")
    return {"right": float(right.mean()), "wrong": float(wrong.mean())}


def _block(contest: Contest, names: list[str], sparse: "object") -> "object":
    nothing = np.zeros(len(contest.right), np.float32)
    return sparse.csr_array(np.column_stack([contest.features.get(name, nothing) for name in names]))  # type: ignore[attr-defined]
