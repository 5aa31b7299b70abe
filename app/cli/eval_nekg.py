"""`numseek eval nekg`: the NEKG paper's tables and figures."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from numseek.cli.terminal import console, print_json, printable, progress_bar
from numseek.indexer.errors import NumseekError

if TYPE_CHECKING:
    from numseek.eval.nekg.experiments import Section

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("nekg")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="nekg-report",
    show_default=True,
    help="Folder for results.json and the plots.",
)
@click.option(
    "--only",
    type=click.Choice(["table1", "table2", "table3", "tsne", "timing"]),
    multiple=True,
    help="Run just this experiment. Repeatable.",
)
@click.option("--numeracy", type=_FILE, help="A Numeracy-600K file (JSON or JSON Lines), for Table 3.")
@click.option(
    "--corpus",
    "corpora",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Documents, or a BEIR folder, to build a stand-in for Table 3 from. Repeatable.",
)
@click.option("--glove", type=_FILE, help="GloVe vectors as text, for Table 3. Otherwise word vectors are learnt.")
@click.option("--examples", type=click.IntRange(min=50), help="Most sentences that Table 3 uses.  [default: 20000]")
@click.option("--quick", is_flag=True, help="Run at a tiny size, to check the installation. The figures mean little.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seed for every random choice.")
@click.option("--json", "as_json", is_flag=True, help="Print results.json in place of the tables.")
def nekg_command(
    out: Path,
    only: tuple[str, ...],
    numeracy: Path | None,
    corpora: tuple[Path, ...],
    glove: Path | None,
    examples: int | None,
    quick: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Reproduce the NEKG paper's tables and figures.

    Compares Random, DICE, the paper's NEKG and the path-trained NEKG that search uses, in a few minutes on one
    core. Needs the research extra.

    \b
      numseek eval nekg --out nekg-report
      numseek eval nekg --only table3 --numeracy titles.json --glove glove.6B.100d.txt
    """
    from numseek.eval.nekg.experiments import QUICK, Setup, Sizes, run
    from numseek.eval.nekg.masking import read_texts

    if (glove or examples) and not (numeracy or corpora):
        raise click.UsageError("--glove and --examples are for Table 3, which needs --numeracy or --corpus.")
    if (numeracy or corpora) and only and "table3" not in only:
        raise click.UsageError("--numeracy and --corpus are for Table 3: add --only table3.")
    sizes = QUICK if quick else Sizes()
    sizes = replace(sizes, examples=examples or sizes.examples)
    texts = read_texts(corpora) if corpora else None

    bar = progress_bar()
    task = bar.add_task("")

    def progress(name: str, done: int, total: int) -> None:
        bar.update(task, description=name, completed=done, total=total)
        bar.start()

    ran = False
    try:
        for section in run(Setup(out, sizes, seed, numeracy, texts, glove, progress), only):
            bar.stop()
            ran = ran or not section.skipped
            if section.skipped:
                click.echo(printable(section.title), err=True)
            elif not as_json:
                _show(section)
    finally:
        if bar.live.is_started:
            bar.stop()
    if not ran:
        raise NumseekError("no experiment could run")
    if as_json:
        print_json(json.loads((out / "results.json").read_text(encoding="utf-8")))
    else:
        click.echo(printable(f"Wrote {out / 'results.json'}"))


def _show(section: "Section") -> None:
    from rich import box
    from rich.table import Table

    output = console()
    output.print(section.title, style="bold", soft_wrap=True)
    if section.rows:
        headings, *rows = section.rows
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for at, heading in enumerate(headings):
            table.add_column(heading, justify="right" if at else "left")
        for row in rows:
            table.add_row(*row, style="dim" if "Published" in row[0] else "bold" if len(row) == 1 else None)
        output.print(table)
    if section.note:
        output.print(printable(section.note, lines=True), soft_wrap=True)
    output.print()
