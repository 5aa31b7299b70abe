"""Reads the count of a pack where no noun follows it: "pack of 6", "24 x 330ml"."""

from collections.abc import Sequence

from numseek.indexer.reading.quantities.nouns import PACK, PACK_NOUNS, PACKED_AS, canonical_noun
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

_TIMES = ("x", "×")


def read_packs(reading: Reading, mentions: Sequence[Mention]) -> None:
    """Gives such counts their noun. The thing that is packed stays in the topic."""
    lower = reading.lower
    sizes = {at for each in mentions if each.kind in ("mass", "volume") for at in (each.first, each.after)}
    for mention in mentions:
        first, after = mention.first, mention.first + 1
        if mention.kind != "count" or mention.low != mention.high or not lower[first].isdecimal():
            continue
        if lower[first - 1] == "of" and lower[first - 2] in PACKED_AS:
            first -= 2
        elif (
            canonical_noun(lower[after]) in PACK_NOUNS
            and mention.after > after + 1
            and " / " not in (mention.unit or "")
        ):
            after += 1  # "50 count bolts"
        elif not mention.unit and lower[after] in _TIMES and after + 1 in sizes:
            after += 1
        elif not mention.unit and lower[first - 1] in _TIMES and first - 1 in sizes:
            first -= 1
        else:
            continue
        mention.unit, mention.first, mention.after = PACK, first, after
        mention.start, mention.end = reading.start(first), reading.end(after - 1)
