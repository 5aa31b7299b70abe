"""The paper's two figures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from numseek.eval.nekg.methods import Embed


def plot_tsne(methods: Mapping[str, Embed], count: int, seed: int, path: Path) -> None:
    """A t-SNE panel for each method, of the first `count` whole numbers."""
    numbers = np.arange(count)
    figure = Figure(figsize=(3.2 * len(methods) + 0.8, 3.6), layout="constrained")
    panels = figure.subplots(1, len(methods))
    for panel, (name, embed) in zip(panels, methods.items(), strict=True):
        # A start from PCA would draw a straight line of vectors as one, whatever t-SNE made of it.
        projection = TSNE(perplexity=min(30, count / 4), init="random", random_state=seed)
        points = projection.fit_transform(embed(numbers))
        dots = panel.scatter(*points.T, c=numbers, s=14, cmap="viridis")
        for number in (*numbers[:: count // 4], count - 1):
            panel.annotate(str(number), points[number], xytext=(5, 5), textcoords="offset points", fontsize=9)
        panel.set(title=name, xticks=[], yticks=[])
        panel.set_aspect("equal", adjustable="datalim")
        panel.margins(0.12)
    figure.colorbar(dots, ax=panels, label="number", pad=0.01)
    figure.suptitle(f"t-SNE of the numbers 0 to {count - 1}")
    figure.savefig(path, dpi=110)


def plot_timing(timings: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """A panel of bars for each batch size."""
    batches = list(next(iter(timings.values())))
    figure = Figure(figsize=(11, 2.7), layout="constrained")
    panels = figure.subplots(1, len(batches), sharey=True)
    colours = ["tab:blue" if name.startswith("NEKG") else "tab:gray" for name in timings]
    for panel, batch in zip(panels, batches, strict=True):
        bars = panel.barh(list(timings), [times[batch] for times in timings.values()], color=colours)
        panel.bar_label(bars, fmt="%.3g", padding=3)
        panel.set(title=f"Batches of {int(batch):,}", xlabel="µs a number")
        panel.margins(x=0.2)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.suptitle("Embedding time on one thread (shorter is faster)")
    figure.savefig(path, dpi=110)
