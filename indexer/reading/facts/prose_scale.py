"""Scales the sums in prose by a note over their section: "(dollars in millions)"."""

from bisect import bisect_right

from numseek.indexer.reading.facts.scale_notes import read_scale
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading, scaled
from numseek.indexer.reading.quantity import Mention

# A note that ends a heading or stands alone. One that ends in a colon introduces a table.
_NOTE = deferred(
    r"(?m)\((?=[^()\n]{0,60}(?i:thousands|millions|billions))(?![^()\n]*(?i:tab[lu]))[^()\n]{8,160}\)[ *]*$"
)
_MAGNITUDE = deferred(r"(?i)\d\s?(?:[a-z]*illion|thousand|[kmb]n?\b)")
_PER_UNIT = deferred(r"(?i)\bper\b|\beps\b|price|\bpar\b|\ba share")
_CENTS = deferred(r"\.\d\d+$")


def is_bare_sum(text: str, mention: Mention) -> bool:
    """Whether an amount of money is written without a magnitude, and is for no share or other unit."""
    written = text[mention.start : mention.end]
    if mention.kind != "money" or "/" in (mention.unit or "") or _MAGNITUDE.search(written):
        return False
    return not _CENTS.search(written) and not _PER_UNIT.search(mention.attribute or "")


def scale_up(mention: Mention, power: int) -> None:
    mention.low, mention.high = (None if end is None else scaled(end, power) for end in (mention.low, mention.high))
    mention.later_rules += ("scale of section",)


def scale_prose(reading: Reading, mentions: list[Mention]) -> None:
    """A note holds until the next. Prose that writes out "$5 million" shows that its notes are for tables alone."""
    text = reading.text
    if "illions" not in text and "housands" not in text and "ILLIONS" not in text:
        return
    notes = [
        (found.end(), scale)
        for found in _NOTE.finditer(text)
        if (scale := read_scale(found[0], reading.settings)).power
    ]
    starts, bare, spelt = [start for start, _ in notes], [], []
    for mention in mentions:
        if mention.kind == "money" and not mention.headers and (note := bisect_right(starts, mention.start)):
            if is_bare_sum(text, mention):
                bare.append((mention, note))
            elif "million" in text[mention.start : mention.end]:
                spelt.append(note)
    if len(bare) > 2 * len(spelt):
        for mention, note in bare:
            scale_up(mention, notes[note - 1][1].power or 0)
