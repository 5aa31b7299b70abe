"""`numseek corpus`: writes one of the NumQ study's datasets as a BEIR folder."""

from pathlib import Path

import click

from numseek.cli.terminal import print_json, printable, progress_bar
from numseek.corpora.beir import check_writable, write_suite
from numseek.corpora.numq.catalog import DATASETS, build_dataset

_JUDGED_BY_DEFAULT = 500


@click.command("corpus")
@click.argument("name", type=click.Choice(DATASETS), metavar="NAME")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@click.option(
    "--table",
    type=click.Path(exists=True, path_type=Path),
    help="The Kaggle file or folder, or a CSV table. Without it, records are generated stand-ins.",
)
@click.option("--shuffled", is_flag=True, help="Permute the names across documents; values and judgments stay.")
@click.option(
    "--queries",
    type=click.IntRange(1, 10_000_000),
    metavar="N",
    help=f"Queries per folder, all judged.  [default: the study's number, the first {_JUDGED_BY_DEFAULT} judged]",
)
@click.option("--seed", default=0, show_default=True, help="Decides the wording, the queries and the shuffle.")
@click.option("--json", "as_json", is_flag=True, help="Print what was written as JSON.")
def corpus_command(
    name: str, out: Path, table: Path | None, shuffled: bool, queries: int | None, seed: int, as_json: bool
) -> None:
    """Build a dataset of the NumQ study as a BEIR folder.

    NAME is movie-revenue, job-post, company-employee, unit (a folder for each of 27 units) or corporate-value.

    \b
      numseek corpus movie-revenue --table movies_metadata.csv --out movies --queries 1000
      numseek eval suite movies
    """
    folders = {out / collection.part: collection for collection in build_dataset(name, table, seed)}
    for folder in folders:
        check_writable(folder)
    with progress_bar() as progress:
        written = [
            {"folder": str(folder)} | write_suite(folder, collection, queries, queries or _JUDGED_BY_DEFAULT, shuffled)
            for folder, collection in progress.track(folders.items(), description=f"Writing {name}")
        ]
    if as_json:
        print_json({"folders": written})
        return
    documents, asked, judged = (
        sum(int(about[key]) for about in written) for key in ("documents", "queries", "judged_queries")
    )
    place = out if len(written) == 1 else f"{len(written)} folders under {out}"
    click.echo(printable(f"Wrote {documents:,} documents and {asked:,} queries to {place}."))
    click.echo(printable(f"Source: {written[0]['source']}{', shuffled' if shuffled else ''}."))
    if judged < asked:
        click.echo(f"qrels/test.tsv judges {judged:,} queries. `numseek eval suite` scores the rest from values.jsonl.")
