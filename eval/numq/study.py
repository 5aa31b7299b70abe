"""Runs the whole study, and gathers what it finds into one report of JSON values."""

import os
import platform
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from numseek.corpora.numq.catalog import build_dataset
from numseek.eval.metrics import CUTOFF, DEPTH
from numseek.eval.numq.analysis import analyse, compare_models
from numseek.eval.numq.measure import Experiment, Sample
from numseek.eval.retrievers.catalog import System
from numseek.eval.retrievers.roster import Progress, Roster, silent
from numseek.indexer.errors import NumseekError, require

MAIN_SAMPLE = Sample(documents=2_000, queries=250)
SMALL_SAMPLE = Sample(documents=300, queries=100)


def choose_samples(
    systems: Sequence[System], documents: int | None, queries: int | None, full: bool
) -> dict[str, tuple[Sample, list[System]]]:
    """Which systems run on which sample. Sizes that the user gives hold for every system."""
    if full:
        return {"main": (Sample(documents, queries), list(systems))}
    main = Sample(documents or MAIN_SAMPLE.documents, queries or MAIN_SAMPLE.queries)
    light, heavy = [s for s in systems if not s.heavy], [s for s in systems if s.heavy]
    if documents or not heavy:
        return {"main": (main, list(systems))}
    small = Sample(SMALL_SAMPLE.documents, queries or SMALL_SAMPLE.queries)
    # Scores depend on a corpus's size, so numseek and MiniLM run on the small sample too, to be compared with.
    anchors = [system for system in light if system.name in ("numseek", "minilm")]
    return ({"main": (main, light)} if light else {}) | {"small": (small, anchors + heavy)}


def run_study(
    datasets: Sequence[str],
    tables: Mapping[str, Path],
    samples: Mapping[str, tuple[Sample, Sequence[System]]],
    cache: Path,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Measure and analyse. A dataset or system that cannot run is listed under "skipped", with the reason."""
    require("scipy.stats", "research")  # now, not after hours of measuring
    started = time.monotonic()
    found: dict[str, Any] = {}
    unbuilt = {}
    with Roster() as roster:
        experiment = Experiment(roster, cache, progress)
        for name in datasets:
            try:
                dataset = build_dataset(name, tables.get(name), seed)
            except NumseekError as error:
                unbuilt[name] = str(error)
                continue
            results, anovas = [], []
            for label, (sample, systems) in samples.items():
                measured = experiment.measure(dataset, sample, systems)
                results += [{"sample": label} | analyse(each) for each in measured]
                # numseek's own modes would swamp the differences between models, which this test is about.
                if anova := compare_models([each for each in measured if not each.system.startswith("numseek")]):
                    anovas.append({"sample": label} | anova)
            if results:
                size = sum(len(collection.entries) for collection in dataset)
                found[name] = {"source": dataset[0].source, "documents": size, "results": results, "anova": anovas}
    skipped = unbuilt | roster.skipped
    if not found:
        raise NumseekError("\n".join(f"{name}: {reason}" for name, reason in skipped.items()))
    return {
        "measure": f"nDCG@{CUTOFF}",
        "depth": DEPTH,
        "seed": seed,
        "version": version("numseek"),
        "machine": f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        "seconds": round(time.monotonic() - started, 1),
        "samples": {label: vars(sample) for label, (sample, _) in samples.items()},
        "systems": {system.name: system.about for _, systems in samples.values() for system in systems},
        "skipped": skipped,
        "datasets": found,
    }


def row_label(result: Mapping[str, Any]) -> str:
    """A result's name in tables and plots."""
    return f"{result['system']}{' (small sample)' if result['sample'] == 'small' else ''}"


def headline(report: Mapping[str, Any]) -> list[list[str]]:
    """A row for each system, of its name and its score with the condition on each dataset."""
    rows: dict[str, dict[str, str]] = {}
    for name, dataset in report["datasets"].items():
        for result in dataset["results"]:
            rows.setdefault(row_label(result), {})[name] = f"{result['rq1']['means']['condition']:.3f}"
    return [[label, *(row.get(name, "–") for name in report["datasets"])] for label, row in rows.items()]
