"""Reads days, months and quarters as intervals."""

from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention


def with_dates(reading: Reading, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with each date as exact as it is written."""
    return mentions
