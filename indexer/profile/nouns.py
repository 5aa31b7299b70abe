"""The common nouns for things, with their synonyms and sorts."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred

DATA = Path(__file__).parent / "data"
_IDLE_E = deferred(r"(?<=[sxzoi])e$|(?<=[cs]h)e$")
_MOST_SORTS = 24
_PLURAL_ONLY = frozenset({"glasses", "shorts", "chips", "spirits", "sweets"})  # their singulars are other things


class _Things(NamedTuple):
    """Nouns by their keys: how each is written, its other names, and its sorts."""

    written: dict[str, str]
    synonyms: dict[str, set[str]]
    sorts: dict[str, set[str]]


@lru_cache(maxsize=1 << 16)
def noun_key(word: str) -> str:
    """What a lower-case noun shares with its plural. A stem would also join "dress" and "dressing"."""
    if word in _PLURAL_ONLY:
        return word
    word = word[:-1] if word.endswith("s") and not word.endswith("ss") and len(word) > 2 else word
    return _IDLE_E.sub("", word[:-1] + "i" if word.endswith("y") else word)


@cache
def _things() -> _Things:
    things = _Things({}, {}, {})
    for line in wordlists.lines(DATA / "things.txt"):
        groups = []
        for names in line.replace(":", "").split():
            written = {noun_key(name.replace("_", "")): name.replace("_", " ") for name in names.split("=")}
            things.written.update(written)
            groups.append(set(written))
            for key in written:
                things.synonyms.setdefault(key, set()).update(written)
        for key in groups[0]:
            things.sorts.setdefault(key, set()).update(*groups[1:])
    return things


def known_things() -> dict[str, str]:
    """How each listed noun is written, by its key. The key of a compound is that of its words run together."""
    return _things().written


@lru_cache(maxsize=4096)
def sorts_of(key: str) -> tuple[str, ...]:
    """A noun, its synonyms, and everything that is one: for "shoe" also "footwear" and "sneaker"."""
    things = _things()
    found, waiting = set[str](), [key]
    while waiting:
        for name in things.synonyms.get(noun := waiting.pop(), {noun}) - found:
            found.add(name)
            waiting += things.sorts.get(name, ())
    return tuple(sorted(found))


def is_specific(key: str) -> bool:
    """Whether a noun is listed, and says more than "electronics" or "food" does."""
    return key in known_things() and len(sorts_of(key)) <= _MOST_SORTS


@cache
def title_words(section: str) -> frozenset[str]:
    """The words of a section of titles.txt."""
    return wordlists.words(DATA / "titles.txt", section)
