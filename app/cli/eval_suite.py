"""`numseek eval suite`: scores numseek and its baselines on a BEIR folder."""

from pathlib import Path
from typing import Any, Literal

import click

from numseek.cli.eval_common import (
    SYSTEMS_HELP,
    cache_option,
    print_table,
    report_skipped,
    showing_progress,
    split_names,
)
from numseek.cli.terminal import print_json, printable


@click.command("suite", epilog=SYSTEMS_HELP)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--systems",
    multiple=True,
    default=["numseek,bm25,dense,hybrid"],
    show_default=True,
    callback=split_names,
    metavar="NAMES",
    help="What to score. The first is compared with the rest.",
)
@click.option("--model", metavar="NAME", help="The encoder of numseek, dense and hybrid: a model name or folder.")
@click.option(
    "--extractor",
    type=click.Choice(["numseek", "quantulum3"]),
    default="numseek",
    show_default=True,
    help="What reads quantities in documents.",
)
@click.option("--queries", type=click.IntRange(1), metavar="N", help="Score a seeded sample of the queries.")
@click.option("--split", default="test", show_default=True, help="Which file in qrels/ holds the judgments.")
@click.option("--runs", type=click.Path(file_okay=False, path_type=Path), help="Write TREC runs to this folder.")
@click.option("--worst", type=click.IntRange(0), default=0, metavar="N", help="List the first system's worst queries.")
@cache_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every query's scores.")
def suite_command(
    folder: Path,
    systems: list[str],
    model: str | None,
    extractor: Literal["numseek", "quantulum3"],
    queries: int | None,
    split: str,
    runs: Path | None,
    worst: int,
    cache: Path | None,
    as_json: bool,
) -> None:
    """Score numseek and its baselines on a BEIR folder.

    FOLDER holds corpus.jsonl, queries.jsonl and qrels/test.tsv. The measure is nDCG@100, also given by the
    "condition" in each query's metadata. A query marked "judged_only" gets nDCG@10 over its judged documents.
    """
    from numseek.eval.cache import default_cache
    from numseek.eval.retrievers.catalog import find_systems
    from numseek.eval.suite import evaluate_suite

    found = find_systems(systems, cache or default_cache(), model, extractor)
    with showing_progress() as progress:
        report = evaluate_suite(folder, found, split=split, sample=queries, runs=runs, progress=progress)
    if as_json:
        print_json(report)
    else:
        _print(report, worst)
    report_skipped(report["skipped"])
    if found[0].name in report["skipped"]:
        raise click.exceptions.Exit(1)


def _print(report: dict[str, Any], worst: int) -> None:
    source = f", {report['source']}" if report["source"] else ""
    click.echo(printable(f"{report['suite']}: {report['documents']:,} documents{source}") + "\n")
    rows = [
        [name, *(f"{score:.3f}" for score in (scores["all"], *scores["by_condition"].values()))]
        for name, scores in report["systems"].items()
    ]
    counts = ["(queries)", *(f"{count:,}" for count in (report["queries"], *report["conditions"].values()))]
    print_table([report["measure"], "All", *report["conditions"]], [*rows, counts])
    first = next(iter(report["systems"]))
    if pairs := report["comparisons"]:
        click.echo()
        rows = [[pair["against"], f"{pair['wins']:,}", f"{pair['losses']:,}", f"{pair['p']:.4f}"] for pair in pairs]
        print_table([f"{first} against", "Wins", "Losses", "p (Holm)"], rows)
    if worst:
        click.echo()
        for query in sorted(report["by_query"], key=lambda query: query["scores"][first])[:worst]:
            click.echo(printable(f"{query['scores'][first]:.3f}  {query['id']}  {query['text']}"))
