"""Finds the word of an index that a mistyped or unfinished word stands for."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise
from string import ascii_lowercase

from numseek.engine.backends.filters import HasTerm, any_of
from numseek.engine.linking.vectors import vector_of
from numseek.engine.ranking.lookup import Lookup, holding, words_of
from numseek.indexer.terms import terms

_SHORTEST_PREFIX, _SHORTEST_TYPO, _SHORTEST_WITH_A_WRONG_LETTER, _SHORTEST_WITH_TWO_SLIPS = 3, 4, 5, 7
_LONGEST_WORD = 24
_DOCUMENTS_READ, _CHARACTERS_READ = 60, 20_000
_ALIKE = 0.75
_ROWS = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
_SOUNDS = "aeiouy", "ckq", "csz", "mn", "gj", "fv", "vw", "dt", "bp"
# The letters that get typed for each: its neighbours on the keyboard, and those that sound like it.
_CONFUSED = {
    key: {other for other, (y, x) in _KEYS.items() if abs(y - row) <= 1 and abs(x - column) <= 1}.union(
        *(sound for sound in _SOUNDS if key in sound)
    )
    for key, (row, column) in _KEYS.items()
}
_AS_HEARD = str.maketrans("qkz", "ccs", "aeiouyh")


def is_english(word: str) -> bool:
    """Whether a word is a common one. An index that lacks it lacks the thing: "toaster" is no typo for "roaster"."""
    return all(vector_of(stem).any() for stem in terms(word))


def meant_by(word: str, context: str, lookup: Lookup, *, unfinished: bool) -> str | None:
    """What an unknown word of letters stands for. Of several, it is one that occurs with the context's words."""
    word = _plain(word.lower())
    if not (word.isascii() and _SHORTEST_PREFIX <= len(word) <= _LONGEST_WORD):
        return None
    # A real word's stem may hide an unfinished one: "helme" has the stem of "helm".
    if is_english(word) and not (unfinished and terms(word) == [word[:-1]] and word.endswith("e")):
        return None
    slips = set() if is_english(word) else set(_slips(word))
    guesses = slips | {word + letter for letter in ascii_lowercase if unfinished}
    stems = {stem for guess in guesses for stem in terms(guess)}
    guessed = lookup.documents(any_of(*map(HasTerm, sorted(stems))), context, _DOCUMENTS_READ)
    beside = lookup.documents(holding(context), context, _DOCUMENTS_READ) if terms(context) else []
    sources = words_of(beside, _CHARACTERS_READ), lookup.sampled_words(), words_of(guessed, _CHARACTERS_READ)

    def nearness(other: str) -> int:
        """0 if the other word is not meant."""
        if unfinished and other.startswith(word):
            return 3
        if other in slips or (word.endswith("s") and f"{other}s" in slips) or other.removesuffix("s") in slips:
            return 2
        return bool(slips) and _sounds_alike(word, other)

    ranks = {other: near for other in _starting_like(word, sources) if (near := nearness(_plain(other)))}
    ordered = sorted(ranks, key=lambda one: (not sources[0][one], -ranks[one], *_rarity(one, sources[1:]), one))
    # The sample has words that were never indexed, such as those of markup.
    return next((other for other in ordered[:3] if terms(other) and lookup.has(other)), None)


def _starting_like(word: str, sources: tuple[Mapping[str, int], ...]) -> set[str]:
    return {other for source in sources for other in source if other.isalpha() and _plain(other[0]) in word[:2]}


def _rarity(word: str, sources: tuple[Mapping[str, int], ...]) -> list[int]:
    return [-source.get(word, 0) for source in sources]


def _slips(word: str) -> Iterator[str]:
    """The words that one slip of the fingers turns into this one. People seldom get the first letter wrong."""
    if len(word) < _SHORTEST_TYPO:
        return
    is_long = len(word) >= _SHORTEST_WITH_A_WRONG_LETTER
    for at, (before, letter) in enumerate(pairwise(word), 1):
        head, tail = word[:at], word[at + 1 :]
        yield head[:-1] + letter + before + tail
        yield from (head + other + letter + tail for other in ascii_lowercase)
        if letter == before or (is_long and letter in _CONFUSED[before] | _CONFUSED.get(tail[:1], set())):
            yield head + tail
        if is_long:
            yield from (head + other + tail for other in _CONFUSED[letter])
    yield word + word[-1]


def _sounds_alike(word: str, other: str) -> bool:
    """As "rosignal" and "rossignol" do."""
    if len(word) < _SHORTEST_WITH_TWO_SLIPS or word[0] != other[0] or abs(len(word) - len(other)) > 2:
        return False
    return _consonants(word) == _consonants(other) and SequenceMatcher(None, word, other).ratio() >= _ALIKE


def _consonants(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word.replace("ph", "f")).translate(_AS_HEARD)


def _plain(word: str) -> str:
    if word.isascii():
        return word
    return "".join(one for one in unicodedata.normalize("NFKD", word) if not unicodedata.combining(one))
