"""Options and output that `numseek eval suite` and `numseek eval numq` share."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import click

from numseek.cli.terminal import console, printable, progress_bar

_SECONDS_BETWEEN_LINES = 30

SYSTEMS_HELP = """\b
Systems:
  numseek               and its ablations numseek-intervals, numseek-nekg, numseek-text, numseek-quantulum3
  bm25, pyserini        BM25 by rank-bm25, and by Lucene
  dense, hybrid         numseek's encoder alone, and fused with bm25
  minilm, e5-small, e5-base, e5-large, colbert
  model:NAME            any sentence-transformers model or folder
  openai:MODEL@URL      an OpenAI-compatible endpoint; the key is read from OPENAI_API_KEY
  FILE.py:CLASS         your own, with index(documents) and search(queries, k)
"""

cache_option = click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where finished work is kept for later runs.  [default: ~/.cache/numseek]",
)


def split_names(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[str]:
    """Reads an option that is repeated, or given a list with commas."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar, or in a log a line now and then. What a model or a retriever prints stays out of standard output."""
    last_line = time.monotonic()

    def show(doing: str, done: int, total: int) -> None:
        nonlocal last_line
        bar.update(task, description=printable(doing), completed=done, total=total)
        if bar.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            click.echo(printable(f"{doing} ({done:,} of {total:,})"), err=True)
            last_line = time.monotonic()

    with progress_bar() as bar, redirect_stdout(sys.stderr):
        task = bar.add_task("Reading", total=None)
        yield show


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print names and figures. A narrow terminal wraps lines, and never cuts a figure."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for position, (name, *figures) in enumerate(cells):
        line = "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
        console().print(line, style=None if position else "bold", soft_wrap=True)


def report_skipped(skipped: Mapping[str, str]) -> None:
    """Say on standard error which systems could not run."""
    for name, reason in skipped.items():
        click.echo(printable(f"Skipped {name}: {reason}", lines=True), err=True)
