"""Which words are everyday English and which are well-known names, whatever an index holds."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from numseek.indexer.profile.nouns import known_things, noun_key
from numseek.indexer.reading import wordlists

DATA = Path(__file__).parent / "data"
ENGLISH = DATA / "english.npz"

_AFFIXED = re.compile(r"(?:un|re|non|anti|multi|ultra|mini)?(\w{3,}?)(s|es|ed|ing|ers?|ors?|ly|y|less|able|ness|al)?")
_SHORTEST_PART = 4


@cache
def _words(name: str) -> frozenset[str]:
    with np.load(ENGLISH, allow_pickle=False) as arrays:
        return frozenset(arrays[name].tobytes().decode().split())


@cache
def listed(section: str) -> frozenset[str]:
    """The words of a section of words.txt. Those of a section of nouns are given by their keys."""
    words = wordlists.words(DATA / "words.txt", section)
    return words if section in ("idle", "opinions") else frozenset(map(noun_key, words))


def is_common(word: str) -> bool:
    """Whether a lower-case word is a common one as it stands."""
    key = noun_key(word)
    return word in _words("common") or word in listed("opinions") or (key in known_things() and _is_form_of(word, key))


def is_derived(word: str) -> bool:
    """Whether it is made from common words, as "rechargeable" and "floorboard" are."""
    if (parts := _AFFIXED.fullmatch(word)) and any(map(is_common, (parts[1], f"{parts[1]}e"))) and parts[1] != word:
        return True
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return any(is_common(word[:cut]) and is_common(word[cut:]) for cut in cuts)


def is_known_name(word: str) -> bool:
    """Whether it is a name that many people know, and no common word."""
    return word in _words("names") and noun_key(word) not in known_things()


def _is_form_of(word: str, key: str) -> bool:
    """A misspelling may share a noun's key, as "mous" does."""
    written = known_things()[key].replace(" ", "")
    return word in (written, f"{written}s", f"{written}es", f"{written[:-1]}ies", written.removesuffix("s"))
