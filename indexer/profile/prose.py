"""Marks the numbers that stand in running text, which are all that the reader of prose may judge."""

from collections import Counter
from collections.abc import Sequence

from numseek.indexer.dictionary import PROSE, RIVALS
from numseek.indexer.reading.lexicon import plain_kind
from numseek.indexer.reading.quantity import DATE_KINDS, Mention, Quantity
from numseek.indexer.terms import STOPWORDS

ANY_PROSE = PROSE + "any"

_NEARBY = 200  # characters
_CAPITALISED = 2  # words for each one in lower case
_LONGEST_KIND = 20  # so that an entry is never cut short


def in_prose(text: str, mention: Mention) -> bool:
    """A table's cell is not, nor is a title in capitals, or a list that has no words such as "the" and "of"."""
    if mention.headers is not None:
        return False
    near = text[max(mention.start - _NEARBY, 0) : mention.end + _NEARBY].split()
    initials = [word[0] for word in near]
    is_capitalised = sum(map(str.isupper, initials)) > _CAPITALISED * sum(map(str.islower, initials))
    return not is_capitalised and any(len(word) > 1 for word in STOPWORDS.intersection(near))


def prose_entry(kind: str) -> str:
    """The dictionary's entry for the documents that state a kind of quantity in prose, and in no column."""
    return PROSE + ("year" if kind in DATE_KINDS else plain_kind(kind)[:_LONGEST_KIND])


def rivals_entry(entry: str) -> str:
    """The entry for those of a `prose_entry`'s documents that have several such values."""
    return RIVALS + entry.removeprefix(PROSE)


def prose_entries(stated: Sequence[Quantity], in_columns: Sequence[Quantity]) -> set[str]:
    """A document's entries, given its quantities in prose."""
    taken = {prose_entry(quantity.kind) for quantity in in_columns}
    values = {(prose_entry(quantity.kind), quantity.low, quantity.high) for quantity in stated}
    own = Counter(entry for entry, _, _ in values if entry not in taken)
    return {*own, *(rivals_entry(entry) for entry, count in own.items() if count > 1), ANY_PROSE} if own else set()
