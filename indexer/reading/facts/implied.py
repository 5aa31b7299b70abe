"""Names the measures that go without saying: the dose of "ibuprofen 400 mg", the tolerance of "10 kΩ ±1%"."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.facts.phrase import Tie
from numseek.indexer.reading.facts.slot import Slot
from numseek.indexer.reading.facts.tokens import CONTENT, Token
from numseek.indexer.reading.lexicon import is_assay, plain_kind
from numseek.indexer.reading.quantities.reading import Reading, cues

_BEFORE, _AFTER = 6, 4  # tokens
_LONGEST_SHORTHAND = 4  # letters, as in "PO" and "PRN", which are no part of a label
_HEDGES = cues("quantifiers") | {"more", "less"}


class _Measure(NamedTuple):
    """A table of data/implied.toml, which explains the fields."""

    name: str
    after: tuple[str, ...]
    near: frozenset[str]
    endings: tuple[str, ...]


def _measure(name: str, table: Mapping[str, Any]) -> _Measure:
    after, near, endings = (table.get(key, "").split() for key in _Measure._fields[1:])
    return _Measure(name, tuple(after), frozenset(near), tuple(endings))


MEASURES_BY_UNIT = {
    unit: _measure(name, table)
    for name, table in wordlists.tables("implied.toml")["measures"].items()
    for unit in table["units"].split()
}


def add_implied_measure(reading: Reading, slot: Slot, measure: _Measure) -> None:
    """Adds the measure to the words of a value that has none."""
    mention, lower = slot.mention, reading.lower
    kind = plain_kind(mention.kind)
    if mention.attribute or slot.change or is_assay(mention.kind) or any(kind in word.kinds for word in slot.words):
        return
    at = mention.first - 1
    while lower[at] in _HEDGES:
        at -= 1
    is_led = lower[at] in measure.after or reading.text.startswith(measure.after, mention.start)
    is_led = is_led and slot.tie <= Tie.LOOSE and lower[mention.after - 2] != "-"  # not "for 30-year loans"
    far = reading.distance(mention, measure.near, _BEFORE, _AFTER)
    # The PO of H3PO4 is no route.
    sides = mention.first - far, mention.after + far - 1
    is_beside = far and any(lower[at] in measure.near and (reading.gaps[at] or len(lower[at]) != 2) for at in sides)
    if is_led or is_beside or any(word.text.endswith(measure.endings) for word in slot.words):
        own = [word for word in slot.words if word.text not in measure.near or len(word.text) > _LONGEST_SHORTHAND]
        slot.words, slot.rule = [*own, Token(0, 0, measure.name, CONTENT)], "implied measure"
