"""How like a record its neighbours are, by `Index.similar` and by dense search for its text.

python -m numseek.eval.nekg.neighbours export.csv --compare milage --predict price
"""

import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import click

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.search.results import Hit
from numseek.indexer.document import Document
from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.records.hidden import HIDDEN_FIELDS
from numseek.indexer.sources.reader import Reader

_NEIGHBOURS = 5
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def errors(index: Index, documents: Sequence[Document], field: str, *, averaged: bool) -> dict[str, float]:
    """The mean distance in a field's logarithm to each neighbour, or to the neighbours' mean if `averaged`."""

    def distances(document: Document, hits: Sequence[Hit]) -> Iterator[float]:
        own, others = _logarithm(document, field), [value for hit in hits if (value := _logarithm(hit, field))]
        if own and others:
            yield from (abs(own - other) for other in ([fmean(others)] if averaged else others))

    def dense(document: Document) -> list[Hit]:
        hits = index.search(Plan(topic=document.text[:MAX_QUERY_CHARACTERS]), _NEIGHBOURS + 1, mode="dense")
        return [hit for hit in hits if hit.id != document.id][:_NEIGHBOURS]

    return {
        "similar": fmean(gap for each in documents for gap in distances(each, index.similar(each.id, _NEIGHBOURS))),
        "dense": fmean(gap for each in documents for gap in distances(each, dense(each))),
    }


def _logarithm(record: Document | Hit, field: str) -> float | None:
    found = _NUMBER.search(str(record.fields.get(field, "")))
    return math.log1p(float(found[0].replace(",", ""))) if found else None


@click.command()
@click.argument("export")
@click.option("--compare", required=True, metavar="FIELD", help="The field in which neighbours should be near.")
@click.option(
    "--predict", required=True, multiple=True, metavar="FIELD", help="Fields to hide. The first is predicted."
)
@click.option("--every", default=5, show_default=True, help="Ask for the neighbours of every so many records.")
def main(export: str, compare: str, predict: tuple[str, ...], every: int) -> None:
    """Print the mean errors, in natural logarithms."""
    documents = list(Reader([export]))
    with tempfile.TemporaryDirectory() as folder, Index(folder) as index:
        index.add(documents)
        click.echo(f"{compare}: {errors(index, documents[::every], compare, averaged=False)}")
        index.add(replace(each, fields={**each.fields, HIDDEN_FIELDS: list(predict)}) for each in documents)
        click.echo(f"{predict[0]}, hidden: {errors(index, documents[::every], predict[0], averaged=True)}")


if __name__ == "__main__":
    main()
