"""Tells whose each quantity is, when it holds, and whether it is plainly so."""

from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention


def read_circumstances(reading: Reading, mentions: list[Mention]) -> None:
    """Sets each mention's entity, time and status, and each date's event."""
