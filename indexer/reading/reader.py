"""The one path through the reader. Each stage annotates what the one before made."""

import re
from collections.abc import Iterator

from numseek.indexer.reading.dates.calendar import Calendar
from numseek.indexer.reading.dates.mentions import with_dates
from numseek.indexer.reading.dates.phrases import find_phrases
from numseek.indexer.reading.facts.binding import bind
from numseek.indexer.reading.facts.cells import read_cells
from numseek.indexer.reading.facts.circumstances import read_circumstances
from numseek.indexer.reading.facts.context import read_contexts
from numseek.indexer.reading.facts.prose_scale import scale_prose
from numseek.indexer.reading.quantities.bounds import apply_bounds
from numseek.indexer.reading.quantities.quantulum import scan_with_quantulum
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.settings import Settings

# A longer text is read in pieces, so that its tokens take bounded memory. No table or heading reaches across two.
_BLOCK = 1_000_000
_BREAKS = tuple(re.compile(f"(?s).*{end}") for end in (r"\n\n", r"\n", r"[a-z]{2}\. (?=[A-Z][a-z])", " "))


def read(text: str, settings: Settings, *, contexts: bool = True, calendar: Calendar | None = None) -> list[Mention]:
    """A document's facts, in order, with their spans in `text`. Only a search needs their `contexts`."""
    found = []
    for offset, block in _blocks(text):
        reading = Reading(block, settings, query=False, calendar=calendar)
        mentions = _facts(reading)
        if contexts and mentions:
            read_contexts(reading, mentions)
        for mention in mentions:
            start, end = reading.plain.span(mention.start, mention.end)
            mention.start, mention.end = offset + start, offset + end
            found.append(mention)
    return found


def _facts(reading: Reading) -> list[Mention]:
    mentions = scan_with_quantulum(reading) if reading.settings.extractor == "quantulum3" else scan(reading)
    phrases = find_phrases(reading)
    mentions = with_dates(reading, mentions, phrases)
    apply_bounds(reading, mentions)
    bind(reading, mentions)
    mentions = read_cells(reading, mentions)
    scale_prose(reading, mentions)
    read_circumstances(reading, mentions, phrases)
    return mentions


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while len(text) - start > _BLOCK:
        matches = (pattern.match(text, start + _BLOCK // 2, start + _BLOCK) for pattern in _BREAKS)
        end = next((match.end() for match in matches if match), start + _BLOCK)
        yield start, text[start:end]
        start = end
    yield start, text[start:]
