"""The study's figures."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from numseek.corpora.numq.collection import CONDITIONS
from numseek.eval.numq.analysis import EXPRESSIONS, SETTINGS
from numseek.eval.numq.study import row_label
from numseek.indexer.errors import require

Datasets = Mapping[str, Mapping[str, Any]]
_STYLE = {"font.size": 9, "axes.titlesize": 10, "text.parse_math": False, "text.usetex": False}
_MARKS = {"no_condition": ("#8a8a8a", "x"), "condition": ("#0b5fa5", "o"), "oracle": ("#d9730d", "|")}
_SIGNIFICANT = 0.05


def draw_plots(report: Mapping[str, Any]) -> dict[str, bytes]:
    """PNG files by name, for the figures that the report has the data for."""
    matplotlib = require("matplotlib", "research")
    datasets = report["datasets"]
    on_unit = {"unit": datasets["unit"]} if "unit" in datasets else datasets
    corporate = {name: dataset for name, dataset in datasets.items() if name == "corporate-value"}
    shuffled = {name: dataset for name, dataset in datasets.items() if dataset["results"][0]["rq3"]}
    figures: dict[str, tuple[Callable[[Datasets], Any], Datasets]] = {
        "rq1-settings": (_settings, datasets),
        "rq2-conditions": (_conditions, on_unit),
        "rq2-expressions": (_expressions, corporate),
        "rq3-shuffled": (_shuffled, shuffled),
    }
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a system's name may be in any script
        return {name: _png(draw(shown)) for name, (draw, shown) in figures.items() if shown}


def _settings(datasets: Datasets) -> Any:
    figure, panels, rows = _panels(datasets, list(datasets), 2.0, "RQ1: nDCG@100 in three settings")
    for axes, dataset in zip(panels, datasets.values(), strict=True):
        means = _grid(rows, dataset, lambda result: [result["rq1"]["means"][name] for name in SETTINGS])
        places = np.arange(len(rows))
        axes.hlines(places, means[:, 1], means[:, 2], color="#f0c9a0", linewidth=3, zorder=1)
        for column, (name, (colour, marker)) in enumerate(_MARKS.items()):
            size = 130 if marker == "|" else 28
            axes.scatter(means[:, column], places, size, colour, marker=marker, label=SETTINGS[name], zorder=4 - column)
        axes.set(xlim=(-0.05, 1.05), xticks=[0, 0.25, 0.5, 0.75, 1], xticklabels=["0", "", "0.5", "", "1"])
        axes.grid(color="#ececec")
        axes.set_axisbelow(True)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _conditions(datasets: Datasets) -> Any:
    figure, panels, rows = _panels(datasets, list(datasets), 3.8, "RQ2: nDCG@100 by condition")
    for axes, dataset in zip(panels, datasets.values(), strict=True):
        _heat(axes, _means(rows, dataset, "condition", CONDITIONS), CONDITIONS)
    return figure


def _expressions(datasets: Datasets) -> Any:
    title = "RQ2: nDCG@100 on corporate-value, by how the query writes its value"
    figure, panels, rows = _panels(datasets, list(EXPRESSIONS), 2.1, title)
    for axes, (label, values) in zip(panels, EXPRESSIONS.items(), strict=True):
        _heat(axes, _means(rows, datasets["corporate-value"], label, values), values)
    return figure


def _shuffled(datasets: Datasets) -> Any:
    title = f"RQ3: nDCG@100 lost when names are shuffled (* p < {_SIGNIFICANT}, paired t-test with Holm's correction)"
    figure, panels, rows = _panels(datasets, list(datasets), 3.2, title)

    def cells(result: Mapping[str, Any]) -> list[Mapping[str, float]]:
        return [result["rq3"]["by_condition"][name] for name in CONDITIONS]

    for axes, dataset in zip(panels, datasets.values(), strict=True):
        lost = _grid(rows, dataset, lambda result: [cell["original"] - cell["shuffled"] for cell in cells(result)])
        p_values = _grid(rows, dataset, lambda result: [cell["p_holm"] for cell in cells(result)])
        _heat(axes, lost, CONDITIONS, starred=p_values < _SIGNIFICANT)
    return figure


def _panels(datasets: Datasets, titles: Sequence[str], width: float, title: str) -> tuple[Any, Any, list[str]]:
    """Panels side by side that share one row for each system."""
    results = {row_label(result): result for dataset in datasets.values() for result in dataset["results"]}
    rows = list(results)
    names = [row if len(row) <= 44 else f"…{row[-43:]}" for row in rows]
    size = max(8.5, 0.5 + 0.07 * max(map(len, names)) + width * len(titles)), 1.3 + 0.28 * len(rows)
    figure = require("matplotlib.figure", "research").Figure(figsize=size, layout="constrained")
    figure.suptitle(title, fontweight="bold", fontsize=10)
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    main_rows = sum(result["sample"] == "main" for result in results.values())
    for axes, name in zip(panels, titles, strict=True):
        axes.set(title=name, yticks=range(len(rows)), yticklabels=names, ylim=(len(rows) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if 0 < main_rows < len(rows):
            axes.axhline(main_rows - 0.5, color="#222222", linewidth=1)
    return figure, panels, rows


def _grid(rows: Sequence[str], dataset: Mapping[str, Any], values: Callable[[Mapping[str, Any]], list[float]]) -> Any:
    """A row of values for each system, and of NaN for one that did not run on this dataset."""
    found = {row_label(result): values(result) for result in dataset["results"]}
    blank = [math.nan] * len(next(iter(found.values())))
    return np.array([found.get(row, blank) for row in rows])


def _means(rows: Sequence[str], dataset: Mapping[str, Any], label: str, values: Sequence[str]) -> Any:
    return _grid(rows, dataset, lambda result: [result["rq2"][label]["means"].get(name, math.nan) for name in values])


def _heat(axes: Any, grid: Any, columns: Sequence[str], starred: Any = None) -> None:
    """Scores from 0 to 1, or with `starred`, differences around 0."""
    colours, low, high = ("Blues", 0.0, 1.0) if starred is None else ("RdBu_r", -0.2, 0.2)
    axes.imshow(grid, cmap=colours, vmin=low, vmax=high, aspect="auto")
    axes.set_xticks(range(len(columns)), columns)
    for (row, column), value in np.ndenumerate(grid):
        if not math.isnan(value):
            text = f"{value:.2f}" if starred is None else f"{value:z.3f}{'*' if starred[row, column] else ''}"
            colour = "white" if abs(value) > 0.6 * high else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)


def _png(figure: Any) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()
