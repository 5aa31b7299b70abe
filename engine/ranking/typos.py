"""Finds the word of an index that a mistyped or unfinished word stands for."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import chain, pairwise
from string import ascii_lowercase

import numpy as np

from numseek.engine.backends.filters import HasTerm, any_of
from numseek.engine.conditions.linking.vectors import TABLE, vector_of
from numseek.engine.ranking.lookup import Lookup, holding, words_of
from numseek.indexer.terms import terms

_SHORTEST_PREFIX, _SHORTEST_TYPO, _SHORTEST_WITH_A_WRONG_LETTER = 3, 4, 5
_SHORTEST_WITH_ANY_SLIP = 7
_RUN_LENGTH = 3
_LONGEST_WORD = 24
_READ, _CHARACTERS_READ = 60, 20_000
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


def meant_by(word: str, context: str, lookup: Lookup, *, typing: bool) -> str | None:
    """What a word that the index lacks stands for. Of several, it is one that occurs with the context's words.

    `typing` says that the query ends with this word.
    """
    word = _plain(word.lower())
    if not (word.isascii() and _SHORTEST_PREFIX <= len(word) <= _LONGEST_WORD):
        return None
    # An index that lacks a real word lacks the thing: "toaster" is no typo for "roaster".
    is_real = _is_english(word)
    slips = set(_slips(word) if not is_real else _slips_behind_a_stem(word))
    may_go_on = sum((typing, not is_real, len(word) > _SHORTEST_PREFIX)) >= 2
    if not (slips or may_go_on):
        return None
    guesses = slips | {word + letter for letter in ascii_lowercase if may_go_on}
    stems = {stem for guess in guesses for stem in terms(guess)}
    guessed = words_of(lookup.documents(any_of(*map(HasTerm, sorted(stems))), context, _READ), _CHARACTERS_READ)
    beside = words_of(lookup.documents(holding(context), context, _READ) if terms(context) else [], _CHARACTERS_READ)
    sampled = lookup.sampled_words()
    if not is_real:  # the other words bear out an unlikely slip
        slips.update(beside.keys() & _slips(word, any_sort=True))

    def nearness(other: str) -> int:
        """0 if the other word is not meant."""
        if may_go_on and other.startswith(word):
            is_likely = len(other) > len(word) + 1 and (other in beside or not terms(context))
            if not is_real or is_likely or other in slips:
                return 4 if typing else 2
        if other in slips or (word.endswith("s") and f"{other}s" in slips) or other.removesuffix("s") in slips:
            return 3
        return not is_real and _sounds_alike(word, other)

    others = {*guessed, *(other for other in chain(beside, sampled) if _plain(other[0]) == word[0])}
    ranks = {other: near for other in others if other.isalpha() and (near := nearness(_plain(other)))}
    ordered = sorted(ranks, key=lambda one: (not beside[one], -ranks[one], -sampled[one], -guessed[one], one))
    # The sample has words that were never indexed, such as those of markup.
    return next((other for other in ordered[:3] if terms(other) and lookup.has(other)), None)


def _is_english(word: str) -> bool:
    """Whether a word is a common one, or is made from one as "blender" is."""
    bases = [word, *re.findall(r"^(\w{4,})[eo]rs?$", word), *re.findall(r"^(\w{3,}e)rs?$", word)]
    return any(all(vector_of(stem).any() for stem in terms(base)) for base in bases)


def _slips(word: str, *, any_sort: bool = False) -> Iterator[str]:
    """The words that one slip turns into this one. If it may be a rare word, only the likely slips count."""
    if len(word) < _SHORTEST_TYPO:
        return
    is_long = len(word) >= _SHORTEST_WITH_A_WRONG_LETTER
    any_sort = any_sort or len(word) >= _SHORTEST_WITH_ANY_SLIP
    is_garbled = is_long and (any_sort or not _letter_runs().issuperset(_runs_of(word)))
    yield from _omissions(word)
    yield from _swaps(word)
    for at, (before, letter) in enumerate(pairwise(word), 1):
        head, tail = word[:at], word[at + 1 :]
        is_stray = letter in _CONFUSED[before] or letter in _CONFUSED.get(tail[:1], ())
        if letter == before or is_garbled or (is_long and is_stray):
            yield head + tail
        if is_long:
            yield from (head + other + tail for other in (ascii_lowercase if is_garbled else _CONFUSED[letter]))


def _slips_behind_a_stem(word: str) -> Iterator[str]:
    """A real word's stem may hide a slip: "porche" has the stem of "porch", and "acident" that of "acid"."""
    is_inflected = terms(word) in ([word], []) or word.endswith(("s", "er", "ed", "ing"))
    if not is_inflected and len(word) >= _SHORTEST_WITH_A_WRONG_LETTER:
        yield from _omissions(word)
        yield from _swaps(word)


def _swaps(word: str) -> Iterator[str]:
    return (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))


def _omissions(word: str) -> Iterator[str]:
    """People seldom leave out the first letter."""
    return (word[:at] + letter + word[at:] for at in range(1, len(word) + 1) for letter in ascii_lowercase)


def _runs_of(word: str) -> Iterator[str]:
    return (word[at : at + _RUN_LENGTH] for at in range(len(word) - _RUN_LENGTH))


@cache
def _letter_runs() -> frozenset[str]:
    """The runs of letters that English stems have."""
    with np.load(TABLE, allow_pickle=False) as table:
        return frozenset(_runs_of(f"{b' '.join(table['stems'].tolist()).decode()} "))


def _sounds_alike(word: str, other: str) -> bool:
    """As "rosignal" and "rossignol" do."""
    if len(word) < _SHORTEST_WITH_ANY_SLIP or word[0] != other[0] or abs(len(word) - len(other)) > 2:
        return False
    return _consonants(word) == _consonants(other) and SequenceMatcher(None, word, other).ratio() >= _ALIKE


def _consonants(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word.replace("ph", "f")).translate(_AS_HEARD)


def _plain(word: str) -> str:
    if word.isascii():
        return word
    return "".join(one for one in unicodedata.normalize("NFKD", word) if not unicodedata.combining(one))
