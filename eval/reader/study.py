"""Fits how the reader and the linker combine, on texts that neither was trained on, and scores each source."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, get_args

import numpy as np

from numseek.engine.backends.link import Array
from numseek.engine.conditions.reader import combination
from numseek.engine.conditions.reader.combination import Case, Rivals
from numseek.engine.conditions.reader.extractive import ExtractiveReader
from numseek.engine.conditions.reader.model import SmallReader
from numseek.engine.conditions.reader.window import Reader
from numseek.eval.linking.choices import Choice, choices_of
from numseek.eval.linking.examples import Asked, Source, model_labelled, people_labelled
from numseek.eval.linking.fitting import Weights, fit_weights, scores_of
from numseek.eval.reader.lessons import Example, masked_query, overlaps
from numseek.eval.reader.material import Progress
from numseek.eval.reader.network import IS_HALF_FAST
from numseek.eval.reader.sources import FOLDS, model_examples, people_examples
from numseek.indexer.errors import require

CREDITS = "See docs/reader.md for the data that the reader was trained on, and its licences."

_LINKERS_OWN = ("accounts", "papers", "questions", "reports", "statements")  # of the texts that people labelled
_LARGEST_SOURCE = 300  # trials; a larger source counts for no more than this
_PENALTY = 0.5
# In log-odds. A wrong match is worse than a `weak` one, so even odds are not enough for a number to decide.
_CAUTION: dict[Case, float] = {"measure": 1.4, "plain": 0.7}
# Of a question that has no answer. The small reader needs the greater weight to decline half of those.
_NO_ANSWER_WORTH: dict[Case, float] = {"question": 1.5, "second look": 0.5}


class Trial(NamedTuple):
    """One query's rivals, as a search would weigh them. `answerable` is True even if the right one is not there."""

    source: str
    half: int
    case: Case
    scores: Array
    logits: Array
    right: Array
    wrong: Array
    tie: float
    answerable: bool
    is_vouched: Array


def study(data: Path, work: Path, seed: int, progress: Progress) -> dict[str, Any]:
    """Leaves the weights in `work`. Each half of a source's texts is scored by weights fitted on the other half."""
    trials = list(trials_of(data, work, seed, progress))
    fitted = {"credits": CREDITS, "weights": fit_combination(trials)}
    (work / combination.WEIGHTS.name).write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")
    return report_on(trials)


def trials_of(data: Path, work: Path, seed: int, progress: Progress) -> Iterator[Trial]:
    """A fold's sources are read by the model that never saw them, and people's held-out texts by the shipped one."""
    people = list(people_examples(data / "links"))
    examples = [*model_examples(Random(seed)), *people]
    linkers_own = model_labelled() + [own for own in people_labelled(data / "links") if own.name in _LINKERS_OWN]
    known = [choice for source in linkers_own for choice in choices_of(source)]
    folded = {name for fold in FOLDS for name in fold}
    parts = [(work / f"fold-{at}", [one for one in examples if one.source in fold]) for at, fold in enumerate(FOLDS)]
    parts.append((work, [one for one in people if one.source not in folded and one.is_held_out]))
    larger = ExtractiveReader(dtype="bfloat16" if IS_HALF_FAST else "float32")
    for done, (folder, own) in enumerate(parts):
        progress("Reading the texts that were left out", done, len(parts))
        texts, reader = {example.text for example in own}, SmallReader(folder)
        weights = fit_weights([choice for choice in known if choice.text not in texts])
        for example, choice in _choices(own):
            yield _trial(example, choice, weights, reader, combination.case_of(choice.mode))
            if folder == work and choice.mode == "question":
                yield _trial(example, choice, weights, larger, "second look")


def _choices(examples: Sequence[Example]) -> Iterator[tuple[Example, Choice]]:
    by_source: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for example in examples:
        by_source[example.source][example.text].append(example)
    for name, texts in by_source.items():
        source = Source(name, {text: [Asked(one.query, one.answers) for one in own] for text, own in texts.items()})
        yield from zip((one for own in texts.values() for one in own), choices_of(source), strict=True)


def _trial(example: Example, choice: Choice, weights: Weights, reader: Reader, case: Case) -> Trial:
    scores = scores_of(choice, weights)
    rows = np.flatnonzero(~combination.ruled_out(choice.features, choice.mode, len(scores)))
    rows = rows.take(combination.likeliest(scores.take(rows)))
    rivals = Rivals([choice.spans[row] for row in rows], scores.take(rows))
    shown = None if choice.mode == "question" else masked_query(example.query)
    logits = rivals.scores
    if len(rows):
        logits = combination.read(reader, case, shown[0] if shown else example.query, example.text, rivals)
    right, arguable = (
        choice.right.take(rows),
        np.array([overlaps(*own, example.arguable) for own in rivals.spans], bool),
    )
    half = zlib.adler32(example.text.encode()) % 2
    outcome = right, ~right & ~arguable, choice.tie, bool(example.answers)
    is_vouched = combination.vouched(choice.features, choice.mode, scores).take(rows)
    return Trial(example.source, half, case, rivals.scores, logits, *outcome, is_vouched)


def fit_combination(trials: Sequence[Trial]) -> dict[Case, dict[str, float]]:
    """For each case, a softmax over a text's rivals and none. Each right number competes with the wrong ones alone."""
    fitted = {case: _fitted([trial for trial in trials if trial.case == case]) for case in get_args(Case)}
    for case, caution in _CAUTION.items():
        fitted[case]["any number"] = round(fitted[case]["any number"] - caution, 3)
    return fitted


def _fitted(trials: Sequence[Trial]) -> dict[str, float]:
    sizes, names = Counter(trial.source for trial in trials), list[str]()
    contests: list[tuple[Array, float]] = []  # the winner's features come first, and those of none are zeros
    for trial in (trial for trial in trials if len(trial.scores)):
        features, read = combination.features_of(trial.scores, trial.logits, trial.tie), ~np.isnan(trial.logits)
        names, table = list(features), np.column_stack(list(features.values()))
        losers = np.vstack([np.zeros(len(names)), table[read & trial.wrong]])
        worth, winners = min(_LARGEST_SOURCE / sizes[trial.source], 1.0), table[read & trial.right]
        contests += [(np.vstack([winner, losers]), worth / len(winners)) for winner in winners]
        if not trial.answerable:
            contests.append((losers, worth * _NO_ANSWER_WORTH.get(trial.case, 1.0)))
    rows, worths = np.vstack([own for own, _ in contests]), np.array([worth for _, worth in contests])
    starts = np.cumsum([0, *(len(own) for own, _ in contests[:-1])])

    def loss(weights: Array) -> float:
        totals = rows @ weights
        return float(worths @ (np.logaddexp.reduceat(totals, starts) - totals[starts]) + _PENALTY * weights @ weights)

    found = require("scipy.optimize", "research").minimize(loss, np.zeros(len(names)), method="L-BFGS-B")
    return dict(zip(names, found.x.round(3).tolist(), strict=True))


def report_on(trials: Sequence[Trial]) -> dict[str, Any]:
    """For each source, how often a right number alone decides, or rightly none, and how often a wrong one does."""
    weights = [fit_combination([trial for trial in trials if trial.half != half]) for half in (0, 1)]
    tallies: dict[str, list[list[bool]]] = defaultdict(list)
    for trial in trials:
        by_rules = together = np.zeros(0, bool)
        if len(trial.scores):
            features = combination.features_of(trial.scores, trial.logits, trial.tie)
            odds = combination.combined(features, weights[trial.half][trial.case])
            by_rules = features[combination.CHOSEN] > 0
            together = combination.deciding(trial.scores, odds, trial.case, trial.tie, trial.is_vouched)
        name = trial.source + ", answered" * (trial.source == "unanswerable" and trial.answerable)
        name += ", second look" * (trial.case == "second look")
        tallies[name].append([*_outcome(trial, by_rules), *_outcome(trial, together)])
    columns = "right by the rules", "wrong by the rules", "right", "wrong"
    return {
        name: {"queries": len(own), **dict(zip(columns, np.mean(own, axis=0).tolist(), strict=True))}
        for name, own in tallies.items()
    }


def _outcome(trial: Trial, chosen: Array) -> tuple[bool, bool]:
    wrong = bool((chosen & trial.wrong).any())
    return not wrong and (bool(chosen.any()) or not trial.answerable), wrong
