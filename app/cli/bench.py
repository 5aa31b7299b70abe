"""`numseek bench`: speed, memory and recall, each beside a peer."""

import json
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from numseek.cli.eval_common import print_table
from numseek.cli.options import json_option
from numseek.cli.terminal import print_json, printable

if TYPE_CHECKING:
    from numseek.eval.bench.report import Report

_Command = TypeVar("_Command", bound=Callable[..., None])
_FOLDER = click.Path(file_okay=False, path_type=Path)
_EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _count_option(name: str, default: int, least: int, about: str) -> Callable[[_Command], _Command]:
    return click.option(
        name, type=click.IntRange(min=least), default=default, show_default=True, metavar="N", help=about
    )


@click.command("bench")
@click.argument("names", nargs=-1, metavar="[BENCHMARK]...")
@_count_option("--size", 100_000, 1_000, "Documents in the largest generated index.")
@_count_option("--queries", 50, 1, "Queries in each timed run.")
@_count_option("--documents", 5_000, 1, "Documents for `indexing`.")
@_count_option("--embedded", 40_000, 1_000, "The most documents to embed for `recall`.")
@_count_option("--adds", 1_000, 1, "Documents for `adds`.")
@click.option(
    "--corpus", "corpora", type=_EXISTING_FOLDER, multiple=True, help="Real text: a BEIR folder, or a folder of them."
)
@click.option(
    "--tables", type=_EXISTING_FOLDER, multiple=True, help="More text: a folder with the NumQ study's tables."
)
@click.option("--library", type=_EXISTING_FOLDER, help="Real reports for `interfaces`: a folder of files.")
@click.option("--cluster", metavar="URL", help="An OpenSearch cluster for `cluster`, which makes indexes on it.")
@click.option(
    "--work", type=_FOLDER, help="Keep the built indexes here, for later runs.  [default: a temporary folder]"
)
@click.option("--out", type=_FOLDER, help="Write bench.json and the plots here.")
@json_option
def bench_command(names: tuple[str, ...], work: Path | None, out: Path | None, as_json: bool, **options: Any) -> None:
    """Measure speed, memory and recall, each beside a peer.

    Runs the benchmarks named, or all of them. Without --corpus, the text is generated.

    \b
      extraction  reading quantities, beside quantulum3
      parsing     parsing a query, beside encoding it
      indexing    `numseek index`, beside sentence-transformers only encoding
      search      filtered search with stand-in vectors, beside Qdrant Edge
      recall      the same with real embeddings
      facets      facets, groups and an on-topic total, beside a plain search
      storefront  suggest, similar and browsing, beside a search
      ratios      a price per kilogram that no document states, beside a plain price
      updates     updating 1% of the prices, beside indexing everything
      reader      a search with the reader of prose, beside one without it
      cold        a cold `numseek search`, beside importing torch
      memory      private memory while searching, beside the raw vectors
      batch       search_many, beside a loop over search
      growth      time, memory and disk at a hundredth, a tenth and all of --size
      pdf         time and memory for PDFs with tables, of up to 300 pages
      adds        search after single adds, beside search after one bulk add
      serving     `numseek serve` under load, beside searching in process
      interfaces  each feature through the CLI, HTTP, MCP and the page, beside Python
      cluster     a search on the cluster named by --cluster, beside the embedded index

    \b
      numseek bench parsing cold --size 10000
      numseek bench search --size 1000000 --work bench-work --out figures
    """
    from numseek.eval.bench.catalog import BENCHMARKS, machine
    from numseek.eval.bench.plots import plot_latency
    from numseek.eval.bench.setup import Setup

    if unknown := [name for name in names if name not in BENCHMARKS]:
        raise click.UsageError(f"unknown benchmark {unknown[0]!r}; the benchmarks are {', '.join(BENCHMARKS)}")
    results: dict[str, Any] = {"machine": machine(), "benchmarks": {}}
    if not as_json:
        click.echo(printable(", ".join(f"{name} {value}" for name, value in results["machine"].items())))
    with ExitStack() as cleanup:
        options["keeps_work"] = work is not None
        work = work or Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="numseek-bench-")))
        for folder in filter(None, (work, out)):
            folder.mkdir(parents=True, exist_ok=True)
        setup = Setup(work=work.absolute(), tell=lambda doing: click.echo(f"{doing}...", err=True), **options)
        for name in dict.fromkeys(names or BENCHMARKS):
            report = BENCHMARKS[name](setup)
            results["benchmarks"][name] = report.to_dict()
            if not as_json:
                _print_report(name, report)
            if out:
                (out / "bench.json").write_text(json.dumps(results, indent=2) + "\n", "utf-8")
                if name in ("search", "recall"):
                    plot_latency(report, out / f"bench-{name}.png")
    if as_json:
        print_json(results)


def _print_report(name: str, report: "Report") -> None:
    click.echo(f"\n{name}: {report.about}")
    if report.rows:
        print_table(list(report.rows[0]), [[_figure(value) for value in row.values()] for row in report.rows])
    for target in report.targets:
        verdict = "met" if target.met else "MISSED"
        click.echo(f"{verdict}: {target.what}: {_figure(target.value)} (target: {target.side} {target.bound:.3g})")


def _figure(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:#.3g}"
    return str(value)
