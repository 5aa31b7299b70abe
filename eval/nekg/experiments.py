"""Runs each of the paper's experiments, and lays its results beside the published ones."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numseek.eval.nekg import published
from numseek.eval.nekg.glove import read_glove
from numseek.eval.nekg.masking import Example, read_numeracy, stand_in
from numseek.eval.nekg.methods import PAPER_NEKG, Embed, continuous_methods, methods, missing
from numseek.eval.nekg.similarity import contrasts
from numseek.eval.nekg.timing import timings
from numseek.indexer.errors import NumseekError

# Called with the experiment's name, the steps done, and the steps in all.
Progress = Callable[[str, int, int], None]

_TORCH, _SKLEARN, _MATPLOTLIB = ("torch", "models"), ("sklearn", "research"), ("matplotlib", "research")
_FEWEST_SOURCES = 20
# Table 3's other numbers are clamped to these, on the linear and the logarithmic scale.
_LINEAR_HIGH, _LOG_HIGH = 9999, 1e9


@dataclass(frozen=True)
class Sizes:
    """How much work each experiment does. The defaults are the paper's, where it gives one."""

    highs: tuple[int, ...] = (99, 999, 9999)
    triples: int = 10_000
    regression_steps: int = 10_000
    list_steps: int = 1000
    plotted_numbers: int = 200
    timing_seconds: float = 0.5
    examples: int = 20_000
    epochs: int = 6
    repeats: int = 3


QUICK = Sizes((99,), 200, 100, 30, 40, 0.01, 300, 1, 1)


@dataclass(frozen=True)
class Setup:
    """A run's inputs. Table 3 runs once for a Numeracy-600K file, and once for the texts of a corpus."""

    out: Path
    sizes: Sizes = Sizes()
    seed: int = 0
    numeracy: Path | None = None
    texts: Sequence[str] | None = None
    glove: Path | None = None
    progress: Progress = lambda name, done, total: None


@dataclass(frozen=True)
class Section:
    """One experiment's outcome: `rows` to print under a row of headings, and `data` for the JSON file."""

    name: str
    title: str
    rows: list[list[str]] = field(default_factory=list)
    note: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    skipped: bool = False


def run(setup: Setup, only: Sequence[str] = ()) -> Iterator[Section]:
    """Run the named experiments, or all, rewriting results.json after each. One that cannot run says why."""
    # Users' files are read first, so that a fault in one doesn't wait for minutes of training.
    tasks = _magnitude_tasks(setup) if not only or "table3" in only else {}
    experiments: list[tuple[str, Sequence[tuple[str, str]], Callable[[], Section]]] = [
        ("table1", [], partial(_table_1, setup)),
        ("table2", [_TORCH], partial(_table_2, setup)),
        *((name, [_TORCH, _SKLEARN], task) for name, task in tasks.items()),
        ("tsne", [_MATPLOTLIB, _SKLEARN], partial(_tsne, setup)),
        ("timing", [_MATPLOTLIB, _SKLEARN], partial(_timing, setup)),
    ]
    if not tasks:
        experiments.append(("table3", [], partial(_skipped, "table3", "it needs --numeracy FILE or --corpus PATH")))
    try:
        setup.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NumseekError(f"cannot make the folder {setup.out}: {error.strerror}") from error

    results: dict[str, Any] = {"seed": setup.seed, "sizes": asdict(setup.sizes)}
    ran = False
    for name, needs, experiment in experiments:
        if only and name.removesuffix("_stand_in") not in only:
            continue
        setup.progress(name, 0, 1)
        reason = next(filter(None, (missing(*need) for need in needs)), None)
        section = experiment() if reason is None else _skipped(name, reason)
        results[name] = section.data
        ran = ran or not section.skipped
        if ran:
            (setup.out / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
        yield section


def _skipped(name: str, reason: str) -> Section:
    return Section(name, f"Skipped {name}: {reason}", data={"skipped": reason}, skipped=True)


def _left_out() -> str:
    reason = missing(*_TORCH)
    return "" if reason is None else f"\n{PAPER_NEKG} is left out: {reason}"


def _table_1(setup: Setup) -> Section:
    high, triples = setup.sizes.highs[-1], setup.sizes.triples
    measured = {name: contrasts(embed, high, triples, setup.seed) for name, embed in methods(high, setup.seed).items()}
    rows = [["", "OVA", "SC", "BC", "Order"]]
    rows += [[name, *(f"{value:.2f}" for value in values.values())] for name, values in measured.items()]
    rows += [[f"Published: {name}", *(f"{v:.2f}" for v in values)] for name, values in published.TABLE_1.items()]
    return Section(
        "table1",
        f"Table 1: % of {triples:,} triples in [0, {high}] that cosine similarity gets right",
        rows,
        "Order is not in the paper: it compares two numbers at any distance." + _left_out(),
        {"measured": measured, "published": published.TABLE_1},
    )


def _table_2(setup: Setup) -> Section:
    from numseek.eval.nekg import probes

    sizes = setup.sizes
    tasks = {
        "list_maximum": ("List maximum (accuracy)", probes.list_maximum, sizes.list_steps),
        "decoding": ("Decoding (RMSE)", probes.decoding, sizes.regression_steps),
        "addition": ("Addition (RMSE)", probes.addition, sizes.regression_steps),
    }
    embeds = {high: methods(high, setup.seed) for high in sizes.highs}
    names = list(embeds[sizes.highs[0]])
    measured: dict[str, dict[str, list[float]]] = {task: {name: [] for name in names} for task in tasks}
    runs = list(product(tasks, names, sizes.highs))
    for done, (task, name, high) in enumerate(runs):
        setup.progress("table2", done, len(runs))
        _, probe, steps = tasks[task]
        measured[task][name].append(probe(embeds[high][name], high, steps, setup.seed))

    rows = [["", *(f"[0, {high}]" for high in sizes.highs)]]
    for task, (heading, _, _) in tasks.items():
        rows.append([heading])
        rows += [[f"  {name}", *(f"{value:.3f}" for value in values)] for name, values in measured[task].items()]
        for name, figures in published.TABLE_2[task].items():
            by_high = {high: f"{figure:.2f}" for high, figure in zip(published.HIGHS, figures, strict=True)}
            rows.append([f"  Published: {name}", *(by_high.get(high, "") for high in sizes.highs)])
    data = {"measured": measured, "published": published.TABLE_2}
    return Section("table2", "Table 2: probes, tested on numbers that they never saw", rows, data=data)


def _magnitude_tasks(setup: Setup) -> dict[str, Callable[[], Section]]:
    found = {}
    if setup.numeracy is not None:
        found["table3"] = read_numeracy(setup.numeracy, setup.sizes.examples, setup.seed)
    if setup.texts is not None:
        found["table3_stand_in"] = stand_in(setup.texts, setup.sizes.examples, setup.seed)
    tasks: dict[str, Callable[[], Section]] = {}
    for name, examples in found.items():
        if (sources := len({example.source for example in examples})) < _FEWEST_SOURCES:
            what = f"titles from {setup.numeracy}" if name == "table3" else "documents with two numbers in a sentence"
            raise NumseekError(f"Table 3 needs at least {_FEWEST_SOURCES} different {what}, and found {sources}")
        words = {word for example in examples for word in (*example.before, *example.after) if isinstance(word, str)}
        glove = {} if setup.glove is None else read_glove(setup.glove, words)
        tasks[name] = partial(_table_3, setup, name, examples, glove)
    return tasks


def _table_3(setup: Setup, name: str, examples: list[Example], glove: Mapping[str, NDArray[np.float32]]) -> Section:
    from numseek.eval.nekg.magnitude import MagnitudeTask

    task = MagnitudeTask(examples, glove, setup.seed)
    embeds: dict[str, Embed | None] = {"Numbers ignored": None, **continuous_methods(_LINEAR_HIGH, setup.seed)}
    for method, embed in continuous_methods(float(np.log1p(_LOG_HIGH)), setup.seed).items():
        embeds[f"{method}, log scale"] = partial(_on_log_scale, embed)
    scores: dict[str, list[tuple[float, float]]] = {"Commonest class": [task.commonest_class()]}
    runs = list(product(embeds, range(setup.sizes.repeats)))
    for done, (method, repeat) in enumerate(runs):
        setup.progress(name, done, len(runs))
        scores.setdefault(method, []).append(task.score(embeds[method], setup.sizes.epochs, setup.seed + repeat))

    measured = {
        method: dict(zip(("micro_f1", "macro_f1"), zip(*pairs, strict=True), strict=True))
        for method, pairs in scores.items()
    }
    rows = [["", "Micro F1", "Macro F1"]]
    rows += [[method, *map(_mean_and_spread, values.values())] for method, values in measured.items()]
    counts = {"train": len(task.train), "validation": len(task.validation), "test": len(task.test)}
    data: dict[str, Any] = {"measured": measured, "examples": counts, "glove_words": len(glove)}
    note = f"{len(task.train):,} training and {len(task.test):,} test sentences; "
    note += f"GloVe for {len(glove):,} words. " if glove else "word vectors learnt from scratch. "
    if name == "table3":
        rows += [[f"Published: {key}", *(f"{v:.2f}" for v in values)] for key, values in published.TABLE_3.items()]
        note += "The published figures are for the market comments."
        return Section(
            name, "Table 3: magnitude of a masked number", rows, note, data | {"published": published.TABLE_3}
        )
    note += "This is not Numeracy-600K, so it can't be compared with the published figures."
    return Section(name, "Table 3, stand-in: magnitude of a masked number in the given corpus", rows, note, data)


def _on_log_scale(embed: Embed, values: ArrayLike) -> NDArray[np.float32]:
    return embed(np.log1p(values))


def _mean_and_spread(values: Sequence[float]) -> str:
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def _tsne(setup: Setup) -> Section:
    from numseek.eval.nekg.plots import plot_tsne

    count, path = setup.sizes.plotted_numbers, setup.out / "tsne.png"
    plot_tsne(methods(count - 1, setup.seed), count, setup.seed, path)
    return Section("tsne", f"t-SNE of 0 to {count - 1}", note=f"Plot: {path}{_left_out()}", data={"plot": path.name})


def _timing(setup: Setup) -> Section:
    from numseek.eval.nekg.plots import plot_timing

    measured, path = timings(setup.sizes.timing_seconds, setup.seed), setup.out / "timing.png"
    plot_timing(measured, path)
    rows = [["Batch of", *(f"{int(size):,}" for size in next(iter(measured.values())))]]
    rows += [[name, *(f"{value:.3g}" for value in values.values())] for name, values in measured.items()]
    data = {"microseconds_per_number": measured, "plot": path.name}
    return Section("timing", "Timing: µs of CPU to embed a number", rows, f"Plot: {path}{_left_out()}", data)
