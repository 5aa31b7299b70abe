"""Indexing a long PDF with tables."""

import random
import tempfile
from pathlib import Path

from numseek.eval.bench import probes, products
from numseek.eval.bench.report import Report, Row, Target
from numseek.eval.bench.setup import Setup
from numseek.indexer.errors import require

_MOST_PAGES = 300
_ROWS = 24
_SENTENCES = 10


def pdf(setup: Setup) -> Report:
    """Time and memory for a PDF with tables, at two lengths."""
    most = max(min(_MOST_PAGES, setup.documents), 10)
    rows: list[Row] = []
    for pages in most // 10, most:
        with tempfile.TemporaryDirectory(dir=setup.work) as scratch:
            source = Path(scratch, "report.pdf")
            write_report(source, pages)
            setup.tell(f"Indexing {pages} pages")
            built = probes.run(probes.build, source=source, index=Path(scratch, "index"))
        seconds = built["seconds"]
        rows.append({"pages": pages, "indexing s": seconds, "pages per s": pages / seconds, "MB": built["bytes"] / 1e6})
    short, long = rows
    targets = [
        Target("times the time for ten times the pages", long["indexing s"] / short["indexing s"], "at most", 12),
        Target("MB of private memory", long["MB"], "at most", 1000),
    ]
    about = f"A generated report with prose and a table of {_ROWS} rows on each page, embedded with the default model."
    return Report(about, rows, targets)


def write_report(path: Path, pages: int) -> None:
    """Each page has a heading, a paragraph and a table. Every other table is ruled."""
    layout, styles = require("reportlab.platypus", "bench"), require("reportlab.lib.styles", "bench")
    sheet, chance = styles.getSampleStyleSheet(), random.Random(0)
    texts, labels = products.Catalogue(pages * _SENTENCES).texts(), products.topics(_ROWS)
    story = []
    for page in range(pages):
        amounts = [[label, *(f"{chance.randrange(100, 99_999):,}" for _ in range(3))] for label in labels]
        rules = [("GRID", (0, 0), (-1, -1), 0.5, "black")] * (page % 2)
        story += [
            layout.Paragraph(f"Sales in region {page + 1}", sheet["Heading2"]),
            layout.Paragraph(" ".join(next(texts) for _ in range(_SENTENCES))[:1200], sheet["Normal"]),
            layout.Table(
                [["($ in thousands)", "2024", "2023", "2022"], *amounts],
                style=[("ALIGN", (1, 0), (-1, -1), "RIGHT"), *rules],
                spaceBefore=12,
            ),
            layout.PageBreak(),
        ]
    layout.SimpleDocTemplate(str(path)).build(story)
