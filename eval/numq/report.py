"""Writes the study's report: one HTML page that needs no other file, the same as JSON, and the plots."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from numseek.corpora.numq.collection import CONDITIONS
from numseek.eval.numq.analysis import EXPRESSIONS, FACETS, SETTINGS
from numseek.eval.numq.plots import draw_plots
from numseek.eval.numq.study import headline, row_label
from numseek.indexer.errors import NumseekError

Json = Mapping[str, Any]
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 72rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d8dee6 }
p { max-width: 52rem }
img { max-width: 100%; display: block; margin: 1rem 0 }
div { overflow-x: auto }
table { border-collapse: collapse; margin: .75rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e6eaf0; text-align: right }
th:first-child, td:first-child, .words th, .words td { text-align: left }
summary { cursor: pointer; font-weight: 600; margin-top: .5rem }
"""


def write_report(report: dict[str, Any], folder: Path) -> None:
    """Write report.html, report.json and the plots. If plots cannot be drawn, "skipped" gains the reason."""
    try:
        plots = draw_plots(report)
    except NumseekError as error:
        plots, report["skipped"]["plots"] = {}, str(error)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.json").write_text(json.dumps(report, indent=2, allow_nan=False) + "\n", encoding="utf-8")
    (folder / "report.html").write_text("\n".join(_page(report, plots)), encoding="utf-8", errors="replace")
    for name, image in plots.items():
        (folder / f"{name}.png").write_bytes(image)


def _page(report: Json, plots: Mapping[str, bytes]) -> Iterator[str]:
    datasets = report["datasets"]
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>Queries with numerical conditions</title><style>{_STYLE}</style>"
    yield "<h1>Queries with numerical conditions</h1>"
    yield _paragraph(
        "The experiments of Fujimaki and Kato, “Investigating the Performance of Dense Retrievers for Queries with "
        f"Numerical Conditions”. Scores are {report['measure']}. numseek {report['version']}, seed {report['seed']}, "
        f"{report['machine']}."
    )
    yield _table(["With the condition", *datasets], headline(report))
    if report["skipped"]:
        yield "<h2>Not run</h2>" + _table(["What", "Why"], report["skipped"].items(), words=True)
    yield "<h2>Data and systems</h2>"
    yield _paragraph("Scores rise as a corpus shrinks, so compare systems only within one sample.")
    yield _table(["Dataset", "Source", "Sample", "Corpora", "Documents", "Queries"], _sizes(datasets), words=True)
    yield _table(["System", "What it is"], report["systems"].items(), words=True)

    yield "<h2>RQ1. Does a retriever use the condition?</h2>"
    yield _paragraph(
        f"The oracle drops, from the top {report['depth']} for the query with its condition, the documents whose true "
        "value fails it. The p-values are Tukey's HSD. The study found a large gap to the oracle for every model."
    )
    yield _image(plots, "rq1-settings", "Each system's score in the three settings")
    for name, dataset in datasets.items():
        yield _details(name, _settings_table(dataset["results"]))

    yield "<h2>RQ2. Which conditions and expressions are hard?</h2>"
    yield _paragraph(
        "The study found that models manage Equal and Around and fail Less, More and Between, and that “M” and “USD” "
        "score worse than other spellings. Conditions are compared by Tukey's HSD, and the rest by one-way ANOVA."
    )
    yield _image(plots, "rq2-conditions", "Each system's score by condition")
    for name, dataset in datasets.items():
        yield _details(f"{name}, by condition", _conditions_table(dataset["results"]))
    yield _image(plots, "rq2-expressions", "Each system's score by expression")
    for name, dataset in datasets.items():
        for label, values in {**EXPRESSIONS, "expression": (), "facets": FACETS, "unit": ()}.items():
            if label in dataset["results"][0]["rq2"]:
                yield _details(f"{name}, by {label}", _groups_table(dataset["results"], label, values))

    yield "<h2>RQ3. Does it rank by what it knows of a name?</h2>"
    yield _paragraph(
        "Names are permuted across documents, and values, queries and judgments stay. The study found that E5-large "
        "and ColBERT lose by it. Each condition shows original → shuffled, and the p-value of a paired t-test with "
        "Holm's correction. Only real names can show this effect; generated ones cannot."
    )
    yield _image(plots, "rq3-shuffled", "What each system loses when names are shuffled")
    for name, dataset in datasets.items():
        if dataset["results"][0]["rq3"]:
            yield _details(name, _shuffled_table(dataset["results"]) + _anova_table(dataset["anova"]))
    yield "</html>"


def _sizes(datasets: Json) -> Iterator[list[str]]:
    for name, dataset in datasets.items():
        for sample, result in {result["sample"]: result for result in dataset["results"]}.items():
            documents = f"{result['documents']:,} of {dataset['documents']:,}"
            yield [name, dataset["source"], sample, str(result["corpora"]), documents, f"{result['queries']:,}"]


def _settings_table(results: Sequence[Json]) -> str:
    header = ["System", *SETTINGS.values(), "p: none, condition", "p: none, oracle", "p: condition, oracle"]
    rows = (
        [
            row_label(result),
            *(_score(result["rq1"]["means"][name]) for name in SETTINGS),
            *(_p(pair["p"]) for pair in result["rq1"]["tukey_hsd"]),
        ]
        for result in results
    )
    return _table(header, rows)


def _conditions_table(results: Sequence[Json]) -> str:
    rows = []
    for result in results:
        found = result["rq2"]["condition"]
        beaten: dict[str, list[str]] = {}
        for pair in found["tukey_hsd"]:
            if pair["p"] < 0.05:
                better, worse = sorted((pair["first"], pair["second"]), key=found["means"].get, reverse=True)
                beaten.setdefault(better, []).append(worse)
        differences = "; ".join(f"{better} > {', '.join(worse)}" for better, worse in beaten.items())
        rows.append([row_label(result), *(_score(found["means"][name]) for name in CONDITIONS), differences or "none"])
    return _table(["System", *CONDITIONS, "Differences at p < 0.05"], rows)


def _groups_table(results: Sequence[Json], label: str, values: Sequence[str]) -> str:
    found = {row_label(result): result["rq2"][label] for result in results}
    values = values or sorted({name for groups in found.values() for name in groups["means"]})
    rows = (
        [name, *(_score(groups["means"].get(value)) for value in values), _f(groups["anova"])]
        for name, groups in found.items()
    )
    return _table(["System", *values, "ANOVA"], rows)


def _shuffled_table(results: Sequence[Json]) -> str:
    def change(scores: Json) -> str:
        return f"{_score(scores['original'])} → {_score(scores['shuffled'])}"

    rows = (
        [
            row_label(result),
            change(result["rq3"]),
            *(f"{change(scores)} ({_p(scores['p_holm'])})" for scores in result["rq3"]["by_condition"].values()),
        ]
        for result in results
    )
    return _table(["System", "All", *CONDITIONS], rows)


def _anova_table(anovas: Sequence[Json]) -> str:
    rows = [[", ".join(a["systems"]), _f(a["system"]), _f(a["shuffling"]), _f(a["interaction"])] for a in anovas]
    return _table(["Two-way ANOVA of", "System", "Shuffling", "Interaction"], rows) if rows else ""


def _score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _f(test: Json) -> str:
    return f"p {_p(test['p'])}" if test["F"] is None else f"F {test['F']:,.1f}, p {_p(test['p'])}"


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _details(summary: str, body: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{body}</details>"


def _image(plots: Mapping[str, bytes], name: str, description: str) -> str:
    if name not in plots:
        return ""
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{base64.b64encode(plots[name]).decode()}">'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], *, words: bool = False) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "\n".join([line("th", header), *(line("td", row) for row in rows)])
    return f'<div><table class="{"words" if words else "figures"}">{body}</table></div>'
