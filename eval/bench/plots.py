"""Latency against selectivity."""

from pathlib import Path

from numseek.eval.bench.report import Report
from numseek.indexer.errors import require

_SYSTEMS = (
    ("Qdrant Edge", "Qdrant ms", "Qdrant p95", "tab:gray"),
    ("numseek, matches only", "ms", "p95", "tab:blue"),
    ("numseek, on any topic", "any topic", "any topic", "tab:orange"),
)


def plot_latency(report: Report, path: Path) -> None:
    """A panel for each kind of condition, with the median as a line and a band up to the 95th percentile."""
    figure = require("matplotlib.figure", "bench").Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, kind, relation in zip(panels, ("independent", "correlated"), ("of", "with"), strict=True):
        rows = [row for row in report.rows if row["condition"] == kind]
        shares = [row["passing %"] for row in rows]
        for name, median, tail, colour in _SYSTEMS:
            medians = [row[median] for row in rows]
            panel.plot(shares, medians, "o-", color=colour, label=name)
            panel.fill_between(shares, medians, [row[tail] for row in rows], color=colour, alpha=0.15, linewidth=0)
        panel.set(xscale="log", xlabel="documents that pass", title=f"Condition {kind} {relation} the topic")
        panel.xaxis.set_major_formatter("{x:g}%")
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="milliseconds: median, and up to p95", ylim=(0, 1.2 * panels[0].get_ylim()[1]))
    panels[0].legend(loc="upper left", fontsize=8)
    figure.suptitle(report.about.partition(";")[0])
    figure.savefig(path, dpi=110)
