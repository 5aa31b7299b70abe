"""Finds a topic's proper names, which a document must have to be on it.

An encoder puts Dallas close to Austin, and one brand close to another, so similarity cannot keep them apart.
"""

import re

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter, HasTerm, all_of
from numseek.engine.backends.protocol import Found, Searcher
from numseek.indexer.terms import WORD, terms

_AFTER_THE_HEAD = frozenset(["in", "at", "near", "from", "by", "for", "with", "of", "on", "to", "that", "which", "who"])
_ALTERNATIVES = frozenset(["or", "vs", "versus", "not", "no", "non", "except", "without", "like"])
# "German" is a name, but a document about a German firm need not say so.
_NATIONALITY = re.compile(r"\w{2,}(?:an|ese|ish|ch|ic|iss|ek|ai|i)")
_USUALLY = 0.7
_FEWEST_WITNESSES = 3
_CHARACTERS_READ = 5000


def required_names(topic: str, nearest: Found, searcher: Searcher) -> Filter:
    """A word is a name if the query capitalises it, or if the documents nearest the topic have it and always do."""
    words = WORD.findall(topic)
    lowered = [word.lower() for word in words]
    if len(words) < 2 or not _ALTERNATIVES.isdisjoint(lowered):
        return EVERYTHING
    # The head noun says what sort of thing is sought, and documents have other words for that.
    head = next((at for at, word in enumerate(lowered) if at and word in _AFTER_THE_HEAD), len(words)) - 1
    case_is_meant = words[head].islower() and not all(word.islower() for word in words[1:])
    records = searcher.records(nearest.handles[np.argsort(-nearest.relevance, kind="stable")])
    texts = [record.document.text[:_CHARACTERS_READ] for record in records]
    evident: dict[str, Filter] = {}
    typed: dict[str, Filter] = {}
    for at, word in enumerate(words):
        if at == head or not (stems := terms(word)):
            continue
        capitalised, plain = _spellings(lowered[at], texts)
        if plain:
            continue
        if capitalised >= max(_USUALLY * len(texts), _FEWEST_WITNESSES):
            evident[stems[0]] = HasTerm(stems[0])
        elif case_is_meant and word.istitle() and not (at == head - 1 and _NATIONALITY.fullmatch(word)):
            typed[stems[0]] = HasTerm(stems[0])
    # Names that no one document has together would leave nothing on the topic.
    for names in ([evident | typed] if typed else []) + ([evident] if evident else []):
        required = all_of(*names.values())
        if searcher.count(required):
            return required
    return EVERYTHING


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
