"""Scores numseek on all the evaluation data, and fails if any figure is worse than its recorded floor.

    python scripts/scores.py [--record] [--require-data] [NAME ...]

The data is other people's, and lies in ../shared beside the checkout, with the tools that score most of it. A NAME
such as `suites` or `verdicts/papers` limits the run. `--record` writes the figures, less a little slack, to
score_floors.json. Missing data is skipped, unless `--require-data` makes it a failure, as in CI.
"""

import argparse
import json
import runpy
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from click.testing import CliRunner

import numseek
from numseek.cli.main import main as numseek_command

FLOORS = Path(__file__).with_name("score_floors.json")
SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
LOWER_IS_BETTER = ("wrongly met", "wrong answer", "wrong number", "files wrong")
# Embeddings differ a little between processors, and so may the order of near ties.
SLACK = 0.004

Figures = dict[str, float]


def tool(name: str, function: str) -> Callable[..., Any]:
    """A function of a shared tool, which is loaded only when it is called."""
    return lambda *arguments: runpy.run_path(str(SHARED / "tools" / f"{name}.py"))[function](*arguments)


def report_of(*arguments: object) -> Any:
    result = CliRunner().invoke(numseek_command, [*map(str, arguments), "--systems", "numseek", "--json"])
    if result.exit_code:
        raise SystemExit(result.output)
    return json.loads(result.stdout)


def suite(folder: Path) -> Figures:
    return {"nDCG": report_of("eval", "suite", folder)["systems"]["numseek"]["all"]}


def match_sets(folder: Path) -> Figures:
    rows = map(json.loads, (folder / "corpus.jsonl").read_text("utf-8").splitlines())
    with tempfile.TemporaryDirectory() as scratch, numseek.Index(scratch) as index:
        index.add({"id": row["_id"], "text": row["text"]} for row in rows)
        figures: Figures = tool("score_sets", "score_index")(index, folder)
    return figures


def study() -> Figures:
    with tempfile.TemporaryDirectory() as out:
        sizes = "--documents", 200, "--queries", 135
        report = report_of("eval", "numq", "--tables", DATA / "tables", "--out", out, *sizes)
    return {name: own["results"][0]["rq1"]["means"]["condition"] for name, own in report["datasets"].items()}


def scorers() -> Iterator[tuple[str, Callable[[], Figures]]]:
    for file in sorted((DATA / "reading").glob("*.jsonl")):
        yield f"reading/{file.stem}", partial(tool("score_reading", "score_file"), file, numseek)
    for file in sorted((DATA / "verdicts").glob("*.jsonl")):
        yield f"verdicts/{file.stem}", partial(tool("score_verdicts", "score_file"), file)
    for file in sorted((DATA / "cases").glob("*.jsonl")):
        yield f"cases/{file.stem}", partial(tool("score_verdicts", "score_file"), file)
    for folder in sorted(DATA.glob("suites/*/")):
        yield f"suites/{folder.name}", partial(suite, folder)
    for folder in DATA.glob("suites/laptops/"):
        yield f"sets/{folder.name}", partial(match_sets, folder)
    for folder in sorted(DATA.glob("shops/*/")):
        yield f"shops/{folder.name}", partial(tool("score_shop", "score_folder"), folder)
    whole_folders = {
        "files": lambda: {"files wrong": len(tool("score_files", "wrong_files")(DATA / "files"))},
        "library": partial(tool("score_library", "score_library"), DATA / "library"),
        "filings": runpy.run_path(str(Path(__file__).with_name("score_filings.py")))["score"],
        "tables": study,
    }
    yield from (pair for pair in whole_folders.items() if any(DATA.glob(f"{pair[0]}/*")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--require-data", action="store_true")
    options = parser.parse_args()
    floors: dict[str, Figures] = json.loads(FLOORS.read_text("utf-8"))
    wanted = tuple(options.names) or ""
    chosen = {name: score for name, score in scorers() if name.startswith(wanted)}
    if missing := [name for name in floors if name.startswith(wanted) and name not in chosen]:
        print(f"{'Failed' if options.require_data else 'Skipped'}: ../shared has no data for {', '.join(missing)}.")
        if options.require_data:
            return 1
    elif not chosen:
        parser.error("no data has such a name")
    fallen = 0
    for name, score in chosen.items():
        figures = {measure: value for measure, value in score().items() if not measure.startswith("by ")}
        if options.record:
            floors[name] = {
                measure: round(value + (SLACK if measure in LOWER_IS_BETTER else -SLACK), 3)
                for measure, value in figures.items()
            }
        for measure in sorted(floors.get(name, {}).keys() - figures.keys()):
            fallen += 1
            print(f"{name:22} {measure:18} NOT SCORED", flush=True)
        for measure, value in figures.items():
            floor = floors.get(name, {}).get(measure)
            falls = floor is not None and (value > floor if measure in LOWER_IS_BETTER else value < floor)
            fallen += falls
            print(f"{name:22} {measure:18} {value:6.3f}  floor {floor}{'  FALLEN' * falls}", flush=True)
    if options.record:
        FLOORS.write_text(json.dumps(floors, indent=1) + "\n", "utf-8")
    return 1 if fallen else 0


if __name__ == "__main__":
    sys.exit(main())
