"""The stages of the reader, in order. Each annotates what the one before made."""

from numseek.indexer.reading.dates.mentions import with_dates
from numseek.indexer.reading.dates.phrases import find_phrases
from numseek.indexer.reading.facts.bases import read_bases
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


def facts(reading: Reading, contexts: bool) -> list[Mention]:
    """A text's facts, with their spans in the text without markup."""
    mentions = scan_with_quantulum(reading) if reading.settings.extractor == "quantulum3" else scan(reading)
    phrases = find_phrases(reading)
    if not (mentions or phrases or reading.plain.tables):
        return []
    mentions = with_dates(reading, mentions, phrases)
    apply_bounds(reading, mentions)
    bind(reading, mentions)
    mentions = read_cells(reading, mentions)
    scale_prose(reading, mentions)
    mentions = read_bases(reading, mentions)
    read_circumstances(reading, mentions, phrases)
    if contexts and mentions:
        read_contexts(reading, mentions)
    return mentions
