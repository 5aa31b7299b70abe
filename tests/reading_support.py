"""Runs the reader's first stage alone."""

from numseek.indexer.reading.quantities import scanner
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.settings import DEFAULT_SETTINGS


def scan(text, settings=DEFAULT_SETTINGS, *, query=False):
    """The scanner's mentions, with their spans in `text`."""
    reading = Reading(text, settings, query)
    mentions = scanner.scan(reading)
    for mention in mentions:
        mention.start, mention.end = reading.plain.span(mention.start, mention.end)
    return mentions
