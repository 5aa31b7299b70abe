"""`numseek demo`."""

import tempfile
from pathlib import Path

import click
from rich.table import Table
from rich.text import Text

from numseek.cli.hits import MARKS, excerpt
from numseek.cli.serve import port_option, require_server, serve
from numseek.cli.terminal import console, printable, progress_bar
from numseek.corpora import demo
from numseek.engine.index import Index
from numseek.engine.search.results import Hit

_HITS = 3
_EXCERPT_LENGTH = 150


@click.command("demo")
@click.argument("queries", nargs=-1)
@click.option("--index", "location", metavar="DIR", help="Keep the demo's index here, to search it afterwards.")
@click.option("--serve", "serving", is_flag=True, help="Open the search page on the demo's documents.")
@port_option
def demo_command(queries: tuple[str, ...], location: str | None, serving: bool, port: int) -> None:
    """Search made-up documents, beside plain dense search.

    Give QUERIES of your own, or see a few of ours. The first run downloads the encoder (23 MB).
    """
    if serving:
        require_server()
    documents = [*demo.documents(), *demo.reports()]
    output = console()
    with tempfile.TemporaryDirectory() as scratch, Index(location or Path(scratch, "demo.idx")) as index:
        with progress_bar() as bar:
            task = bar.add_task("Indexing", total=len(documents))
            index.add(documents, progress=lambda done: bar.update(task, completed=done))
        output.print(f"Indexed {len(documents)} made-up documents: plain text, with no schema.")
        if serving:
            serve(index, port, examples=queries or demo.QUERIES + demo.QUESTIONS, open_browser=True)
            return
        for query in queries or demo.QUERIES:
            output.print()
            output.print(_comparison(index, query))
        for question in () if queries else demo.QUESTIONS:
            output.print(Text.assemble("\n", (question, "bold"), "\n", _answer(index, question)))
    output.print("\n✓ meets the conditions   ✗ does not", style="dim")
    output.print("Next: numseek demo --serve, or numseek index YOUR_FILE --index my.idx")


def _comparison(index: Index, query: str) -> Table:
    ours, dense = index.search(query, _HITS), index.search(query, _HITS, mode="dense")
    title = Text.assemble((printable(query), "bold"), "\n", (printable(str(ours.plan)), "cyan"))
    table = Table("numseek", "plain dense search", title=title, title_justify="left", show_lines=True, expand=True)
    for column in table.columns:
        column.ratio = 1
    for pair in zip(ours, dense, strict=True):
        table.add_row(*map(_cell, pair))
    return table


def _answer(index: Index, question: str) -> str:
    results = index.search(question, 1)
    best = results[0]
    return str(best.figure(best.answer)) if best.answer else " ".join(results.plan.notes)


def _cell(hit: Hit) -> Text:
    mark, colour = MARKS["met" if hit.satisfied else "missed"]
    return Text.assemble((f"{mark} ", colour) if hit.matches else "", excerpt(hit, _EXCERPT_LENGTH))
