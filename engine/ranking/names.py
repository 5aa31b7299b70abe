"""Finds a topic's proper names, which a document must have to be on it.

An encoder puts Dallas close to Austin, and one brand close to another, so similarity cannot keep them apart.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from numseek.engine.ranking.titles import is_goods, listed
from numseek.indexer.terms import WORD, terms

_ALTERNATIVES = frozenset(["or", "vs", "versus", "not", "no", "non", "except", "without", "like"])
# "German" is a name, but a document about a German firm need not say so.
_NATIONALITY = re.compile(r"\w{2,}(?:an|ese|ish|ch|ic|iss|ek|ai|i)")
_USUALLY = 0.7
_FEWEST_WITNESSES = 3
_CHARACTERS_READ = 5000


class Names(NamedTuple):
    """Stems that the documents show to be names, that only the query capitalises, and the head noun's if it is one."""

    evident: list[str]
    typed: list[str]
    head: list[str]


def proper_names(topic: str, nearest: list[str], holders: Callable[[str], int]) -> Names:
    """A word is a name if the query capitalises it, or if the documents nearest the topic have it and always do.

    `nearest` has those documents' texts, and `holders` counts the documents of the index that have a stem.
    """
    words = WORD.findall(topic)
    lowered = [word.lower() for word in words]
    names = Names([], [], [])
    if not words or not _ALTERNATIVES.isdisjoint(lowered):
        return names
    head = next((at for at, word in enumerate(lowered) if at and word in listed("prepositions")), len(words)) - 1
    case_is_meant = words[head].islower() and not all(word.islower() for word in words[1:])
    texts = [text[:_CHARACTERS_READ] for text in nearest]
    for at, word in enumerate(words):
        if not (stems := terms(word)):
            continue
        capitalised, plain = _spellings(lowered[at], texts)
        if plain:
            continue
        if at == head:
            # A common head noun says what sort of thing is sought, and documents have other words for that.
            expected = max(_USUALLY * min(len(texts), holders(stems[0])), _FEWEST_WITNESSES)
            if capitalised >= expected and not is_goods(stems[0]):
                names.head.append(stems[0])
        elif capitalised >= max(_USUALLY * len(texts), _FEWEST_WITNESSES):
            names.evident.append(stems[0])
        elif case_is_meant and word.istitle() and not (at == head - 1 and _NATIONALITY.fullmatch(word)):
            names.typed.append(stems[0])
    return names


def _spellings(word: str, texts: list[str]) -> tuple[int, bool]:
    """How many texts have a word with a capital, and whether any has it without."""
    holding = 0
    for text in texts:
        lowered = text.lower()
        at = lowered.find(word) if len(lowered) == len(text) else -1
        found = False
        while at >= 0:
            end = at + len(word)
            if not text[at - 1 : at].isalnum() and not text[end : end + 1].isalnum():
                if text[at:end] == word:
                    return holding, True
                found = True
            at = lowered.find(word, end)
        holding += found
    return holding, False
