"""Fits the shipped weights, and scores each source by weights that never saw it."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from numseek.eval.linking.choices import Choice, choices_of
from numseek.eval.linking.examples import model_labelled, people_labelled
from numseek.eval.linking.fitting import Weights, deciding, fit_weights

CREDITS = (
    "Fitted on numseek's model-labelled examples, and on texts that people labelled for KPI-EDGAR (Deußer and others; "
    "MIT), FIRE (Hamad and others; CC BY 4.0), MeasEval (Harper and others; texts CC BY), TAT-QA (Zhu and others; "
    "CC BY 4.0), SQuAD (Rajpurkar and others; CC BY-SA 4.0) and SQuADShifts (Miller and others; licence not stated)."
)


def study(links: Path | None, out: Path | None, progress: Callable[[str, int, int], None]) -> dict[str, Any]:
    """For each source, its figures as fitted and as left out. With `out`, the weights are written there."""
    sources = model_labelled() + (people_labelled(links) if links else [])
    choices: dict[str, list[Choice]] = defaultdict(list)
    for done, source in enumerate(sources):
        progress(f"Reading {source.name}", done, 2 * len(sources))
        choices[source.name] += choices_of(source)
    weights = fit_weights([choice for own in choices.values() for choice in own])
    if out:
        credit = CREDITS if links else "Fitted on numseek's model-labelled examples."
        out.write_text(
            json.dumps({"credits": credit, "weights": weights}, indent=1, ensure_ascii=False) + "\n", "utf-8"
        )
    report = {}
    for done, (name, own) in enumerate(choices.items(), len(sources)):
        progress(f"Leaving out {name}", done, 2 * len(sources))
        without = fit_weights([choice for other in choices if other != name for choice in choices[other]])
        report[name] = {"queries": len(own), "fitted": figures(own, weights), "left out": figures(own, without)}
    return report


def figures(choices: Sequence[Choice], weights: Weights) -> dict[str, float]:
    """The shares of queries that a right number alone decides, or rightly none, and that a wrong number decides."""
    right, wrong = np.zeros((2, len(choices)), bool)
    for at, choice in enumerate(choices):
        chosen = deciding(choice, weights)
        wrong[at] = (chosen & ~choice.right).any()
        right[at] = choice.is_readable and not wrong[at] and chosen.any() == choice.right.any()
    return {"right": float(right.mean()), "wrong": float(wrong.mean())}
