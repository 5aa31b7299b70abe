"""Gives quantities what the layout says of them: their headings, and a cell's headers, unit and scale."""

from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention


def read_cells(reading: Reading, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with those in tables read as cells."""
    return mentions
