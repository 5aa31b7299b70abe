"""`numseek eval numq`: the NumQ study's experiments, with numseek among the systems."""

from pathlib import Path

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

_SYSTEMS = (
    "numseek", "numseek-intervals", "numseek-nekg", "numseek-text", "numseek-quantulum3",
    "bm25", "pyserini", "minilm", "e5-small", "e5-base", "colbert",
)  # fmt: skip


@click.command("numq", epilog=SYSTEMS_HELP)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="numq-report",
    show_default=True,
    help="The folder for report.html, report.json and the plots.",
)
@click.option(
    "--tables",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of Kaggle files, or of movies.csv, jobs.csv and companies.csv. May be repeated. "
    "A dataset with no table uses generated stand-ins.",
)
@click.option(
    "--datasets",
    multiple=True,
    callback=split_names,
    metavar="NAMES",
    help="Any of movie-revenue, job-post, company-employee, unit and corporate-value.  [default: all]",
)
@click.option(
    "--systems",
    multiple=True,
    callback=split_names,
    metavar="NAMES",
    help="What to run.  [default: every named system but dense, hybrid and e5-large]",
)
@click.option("--full", is_flag=True, help="Every document and query, but for what --documents and --queries limit.")
@click.option(
    "--documents",
    type=click.IntRange(1),
    metavar="N",
    help="Documents per corpus, for every system.  [default: 2000; 300 for slow systems]",
)
@click.option(
    "--queries",
    type=click.IntRange(1, 10_000_000),
    metavar="N",
    help="Queries per dataset, for every system.  [default: 250; 100 for slow systems]",
)
@click.option("--seed", default=0, show_default=True, help="Decides the datasets and the samples.")
@cache_option
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def numq_command(
    out: Path,
    tables: tuple[Path, ...],
    datasets: list[str],
    systems: list[str],
    full: bool,
    documents: int | None,
    queries: int | None,
    seed: int,
    cache: Path | None,
    as_json: bool,
) -> None:
    """Reproduce the NumQ study, with numseek among the systems.

    RQ1 compares queries without their condition, with it, and with an oracle filter. RQ2 splits scores by condition
    and by expression. RQ3 shuffles the names. A system that cannot run is skipped with the reason, and the same
    command resumes an interrupted run.
    """
    from numseek.corpora.numq.catalog import DATASETS, find_tables
    from numseek.eval.cache import default_cache
    from numseek.eval.numq.report import write_report
    from numseek.eval.numq.study import choose_samples, headline, run_study
    from numseek.eval.retrievers.catalog import find_systems

    if unknown := [name for name in datasets if name not in DATASETS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(DATASETS)}", param_hint="--datasets")
    cache, found = cache or default_cache(), find_tables(tables)
    samples = choose_samples(find_systems(systems or _SYSTEMS, cache), documents, queries, full)
    out.mkdir(parents=True, exist_ok=True)  # a bad path fails now, not after the run
    with showing_progress() as progress:
        report = run_study(
            [n for n in DATASETS if n in datasets or not datasets], found, samples, cache, seed, progress
        )
    write_report(report, out)
    if as_json:
        print_json(report)
    else:
        print_table([report["measure"], *report["datasets"]], headline(report))
        click.echo()
        for name, dataset in report["datasets"].items():
            sizes = {r["sample"]: f"{r['documents']:,} documents, {r['queries']:,} queries" for r in dataset["results"]}
            described = "; ".join(size if label == "main" else f"small sample {size}" for label, size in sizes.items())
            click.echo(printable(f"{name}: {dataset['source']}; {described}"))
        click.echo(printable(f"Report: {out / 'report.html'}"))
    report_skipped(report["skipped"])
