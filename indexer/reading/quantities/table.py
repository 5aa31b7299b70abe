"""The table of units: those that are listed, and those that an SI prefix makes of them."""

from collections.abc import Iterator
from typing import NamedTuple

from numseek.indexer.reading import wordlists


class Row(NamedTuple):
    """A line of units.tsv, which explains the columns."""

    name: str
    kind: str
    factor: float
    offset: float
    system: str
    symbol: str
    any_case: str
    exact: str


def _listed() -> Iterator[Row]:
    for name, kind, factor, offset, system, symbol, any_case, exact in wordlists.rows("units.tsv", 8):
        yield Row(name, kind, float(factor), float(offset), system, symbol, any_case, exact)


def _prefixed() -> Iterator[Row]:
    for prefix, power, letters in wordlists.rows("prefixes.tsv", 3):
        marks = letters.split(",")
        for name, words, symbols, taken in wordlists.rows("prefixed.tsv", 4):
            base, spellings = LISTED[name], symbols.split(",")
            factor = float(f"{base.factor * 10 ** int(power):.15g}")
            any_case = ",".join(prefix + word for word in words.split(","))
            written = [mark + spelling for mark in marks for spelling in spellings]
            exact = ",".join(written) if marks[0] in taken.split() else ""
            symbol = written[0] if exact else prefix + words.partition(",")[0]
            yield Row(prefix + name, base.kind, factor, 0.0, base.system, symbol, any_case, exact)


LISTED = {row.name: row for row in _listed()}
PREFIXED = {row.name: row for row in _prefixed()}
ROWS = LISTED | PREFIXED
SI_PREFIXES = {name: int(power) for name, power, _ in wordlists.rows("prefixes.tsv", 3)}
LENGTHS = frozenset(name for name, row in ROWS.items() if row.kind == "length")
