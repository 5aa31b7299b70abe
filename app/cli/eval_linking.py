"""`numseek eval linking` and `numseek eval reports`: they fit the weights that choose among a document's numbers."""

from pathlib import Path

import click

from numseek.cli.eval_common import print_table, showing_progress
from numseek.cli.options import json_option
from numseek.cli.terminal import print_json


@click.command("linking")
@click.option(
    "--links",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of texts that people labelled, to fit on beside the model-labelled ones.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the weights to this file.")
@json_option
def linking_command(links: Path | None, out: Path | None, as_json: bool) -> None:
    """Fit the linking weights, and check them by leaving out each source in turn."""
    from numseek.eval.linking.study import study

    with showing_progress() as progress:
        report = study(links, out, progress)
    if as_json:
        print_json(report)
        return
    rows = [
        [
            name,
            f"{own['queries']:,}",
            *(f"{share:.1%}" for way in ("fitted", "left out") for share in own[way].values()),
        ]
        for name, own in report.items()
    ]
    print_table(["Source", "Queries", "Right", "Wrong", "Right, left out", "Wrong, left out"], rows)


@click.command("reports")
@click.argument("tagged", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write the weights and aliases here.")
@click.option(
    "--library",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the filings that were held out here, without their tags, and queries on them.",
)
@json_option
def reports_command(tagged: Path, out: Path | None, library: Path | None, as_json: bool) -> None:
    """Fit the weights for reports on a folder of filings with inline XBRL, and check them on other firms."""
    from numseek.eval.linking.report_study import study

    with showing_progress() as progress:
        report = study(tagged, out, library, progress)
    if as_json:
        print_json(report)
        return
    rows = [[name, f"{own['queries']:,}", f"{own['right']:.1%}", f"{own['wrong']:.1%}"] for name, own in report.items()]
    print_table(["Firms", "Queries", "Right", "Wrong"], rows)
