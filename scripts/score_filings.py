"""Scores the model-labelled queries of filing_queries.jsonl on the filings in ../shared/data/filings.

Each line has a query, its file, the pages that state the right number, and the ways in which they print it. The same
digits in another file or on another page don't count.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from numseek import Document, Hit, Index, Quantity
from numseek.indexer.pages import page_at
from numseek.indexer.sources.reader import Reader

QUERIES = Path(__file__).with_name("filing_queries.jsonl")
FILINGS = Path(__file__).parents[2] / "shared" / "data" / "filings"


@dataclass(frozen=True)
class Case:
    query: str
    file: str
    pages: list[int]
    numbers: list[str]

    def is_stated(self, hit: Hit, start: int, end: int) -> bool:
        """Whether the right number stands between two offsets of a hit's text."""
        number = re.compile(rf"(?<![\d.,])(?:{'|'.join(map(re.escape, self.numbers))})(?![.,]?\d)")
        pages = (page_at(Document(hit.id, hit.text), found.start()) for found in number.finditer(hit.text, start, end))
        return Path(hit.id).name == self.file and any(page in self.pages for page in pages)

    def is_in_passage(self, hit: Hit) -> bool:
        return self.is_stated(hit, hit.passage_start, hit.passage_start + len(hit.passage))

    def decides(self, hit: Hit) -> bool:
        """Whether the right number is the hit's answer, or what meets a condition."""
        return any(self.is_stated(hit, quantity.start, quantity.end) for quantity in deciding(hit))


def deciding(hit: Hit) -> list[Quantity]:
    """The numbers that a hit vouches for."""
    return [one for one in (hit.answer, *(match.quantity for match in hit.matches if match.verdict == "met")) if one]


def first_hits(index_path: Path | None) -> list[tuple[Case, Hit]]:
    """Each case with its first passage. Without an index, the filings are put in a temporary one."""
    cases = [Case(**json.loads(line)) for line in QUERIES.read_text(encoding="utf-8").splitlines()]
    with TemporaryDirectory() as scratch, Index(index_path or Path(scratch, "index")) as index:
        if index_path is None:
            index.add(Reader([str(FILINGS)]))
        return [(case, index.search(case.query, passages=True)[0]) for case in cases]


def count(hits: list[tuple[Case, Hit]]) -> dict[str, float]:
    return {
        "queries": len(hits),
        "in first passage": sum(case.is_in_passage(hit) for case, hit in hits),
        "deciding number": sum(case.decides(hit) for case, hit in hits),
        "wrong number": sum(bool(deciding(hit)) and not case.decides(hit) for case, hit in hits),
    }


def score(index_path: Path | None = None) -> dict[str, float]:
    """How many queries there are, how many have the right number in the first passage, decide by it, or by another."""
    return count(first_hits(index_path))


@click.command(help=__doc__)
@click.option("--index", type=click.Path(exists=True, path_type=Path), help="An index that already holds the filings.")
@click.option("-v", "--verbose", is_flag=True, help="List the misses.")
def main(index: Path | None, verbose: bool) -> None:
    hits = first_hits(index)
    for case, hit in hits:
        if verbose and not (case.is_in_passage(hit) and case.decides(hit)):
            fault = "other number" if case.is_in_passage(hit) else "other passage"
            found = hit.answer.text if hit.answer else "; ".join(map(str, hit.matches))
            click.echo(f"{fault:15}{case.query} -> {Path(hit.id).name} page {hit.page}: {found}")
    click.echo("  ".join(f"{name} {value}" for name, value in count(hits).items()))


if __name__ == "__main__":
    main()
