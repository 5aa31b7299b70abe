"""Tells whose each quantity is, when it holds, and whether it is plainly so."""

from numseek.indexer.reading.dates.events import read_events
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.dates.timeline import Timeline
from numseek.indexer.reading.facts.entity import Entities
from numseek.indexer.reading.facts.statements import statements
from numseek.indexer.reading.facts.status import read_status
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention


def read_circumstances(reading: Reading, mentions: list[Mention], phrases: list[Phrase]) -> None:
    """Sets each mention's entity, time and status, and each date's event."""
    if not mentions:
        return
    timeline, entities = Timeline(reading), Entities(reading, mentions)
    may_be_dated = phrases or reading.plain.tables or reading.plain.outline.starts
    for statement in statements(reading, mentions, phrases):
        if statement.values:
            read_status(reading, statement)
        if may_be_dated:
            timeline.read(statement)
        entities.read(statement)
    read_events(reading, mentions)
