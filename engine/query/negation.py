"""Reads what a query rules out: "not burton", "without nuts or eggs", "non-smoking"."""

from collections.abc import Iterator
from typing import NamedTuple

from numseek.engine.query.phrases import listed
from numseek.engine.query.vocabulary import ARTICLES, OPENINGS
from numseek.engine.query.words import VALUE, Words
from numseek.indexer.reading.quantities.operators import Phrases
from numseek.indexer.terms import terms

_EXCLUDING = Phrases((phrase, phrase) for phrase in listed("excluding"))
_FIRST_WORDS = _EXCLUDING.first_words | {"non"}
_LONGEST_PHRASE = 3
# A query with more words than this, besides those that it rules out, is prose: "not" is then part of what it is about.
_MOST_TELLING_WORDS, _MOST_IN_A_SENTENCE = 9, 4


class Negation(NamedTuple):
    """What is not wanted, and the words that leave the topic for saying so."""

    phrases: list[str]
    positions: range


def read_negations(words: Words, taken: set[int]) -> list[Negation]:
    """The negations among the words that no condition or order has taken."""
    if _FIRST_WORDS.isdisjoint(words.lower):
        return []
    free = words.without(taken | _quoted(words))
    if not (negations := list(_negations(free, alone=not taken))):
        return []
    said = {at for negation in negations for at in negation.positions}
    telling = sum(free.is_content(at) and not free.is_joiner(at) for at in range(len(free)) if at not in said)
    is_question = words[0] in listed("asking") and not OPENINGS.starting(words.lower, 0)
    is_sentence = words[len(words) - 1] in (".", "?") or words[0] in listed("wh-words")
    is_request = OPENINGS.starting(words.lower, 0) and words[0] not in listed("wh-words") | ARTICLES
    most = _MOST_IN_A_SENTENCE if is_sentence and not is_request and not taken else _MOST_TELLING_WORDS
    return [] if is_question or telling > most else negations


def _quoted(words: Words) -> set[int]:
    marks = [at for at, word in enumerate(words.lower) if word in ('"', "“", "”")]
    return {at for first, last in zip(marks[::2], marks[1::2], strict=False) for at in range(first, last)}


def _negations(words: Words, *, alone: bool) -> Iterator[Negation]:
    free = 0
    for at, word in enumerate(words.lower):
        if word in _FIRST_WORDS and at >= free and (found := _prefixed(words, at) or _introduced(words, at, alone)):
            yield found
            free = found.positions.stop


def _prefixed(words: Words, at: int) -> Negation | None:
    """As in "non-smoking". It stays in the topic, since it is often the name of a sort of thing: "non-stick pan"."""
    start = at + 1 + words.is_joiner(at + 1)
    if words[at] != "non" or not words.is_content(start):
        return None
    return Negation([words.source(start, _word_end(words, start))], range(at, at))


def _introduced(words: Words, at: int, alone: bool) -> Negation | None:
    found = _EXCLUDING.starting(words.lower, at)
    if not found or words.is_joiner(at - 1) or words.is_joiner(found[1]) or _is_in_title(words, at, found[1], alone):
        return None
    negator, start = found
    denies_verb = words[at - 1] in listed("before verbs") or words[start].endswith(("ally", "ully", "ely", "tly"))
    if words[start] in listed("fixed after") or (negator == "not" and denies_verb):
        return None
    # "No pool and free parking" wants the parking, and "without nuts and eggs" wants neither.
    items = _items(words, start, listed("listing") - {"and"} if negator in ("no", "not") else listed("listing"))
    if not items or words[start].isdecimal() or not all(terms(words.source(*item)) for item in items):
        return None
    end = items[-1][1]
    phrases = [words.source(*item) for item in items]
    if at == 0 and negator in listed("opening names"):
        is_whole = words[end] in ("", ",") or _EXCLUDING.starting(words.lower, end + (words[end] == "and"))
        is_set_off = end < len(words) and words.source(end, end + 1) == ","
        if negator == "no" and not (is_whole and (is_set_off or all(" " not in phrase for phrase in phrases))):
            return None
        if alone and end == len(words):  # it may be a name, and there is nothing else to search for
            return Negation(phrases, range(at, at))
    return Negation(phrases, range(at, end))


def _is_in_title(words: Words, at: int, start: int, alone: bool) -> bool:
    """As in "Rebel Without a Cause". Beside a condition, "Boots Not Burton" is only typed with capitals."""
    following = start + (words[start] in ARTICLES)
    if following >= len(words) or not words.source(at, at + 1).istitle():
        return False
    return words.source(following, following + 1).istitle() and (alone or at == 0 or following > start)


def _items(words: Words, at: int, links: frozenset[str]) -> list[tuple[int, int]]:
    """Where each thing in a list starts and ends. Commas join them only if a link closes the list."""
    items: list[tuple[int, int]] = []
    sure, link = 0, ""
    while True:
        start = at + (words[at] in ARTICLES)
        end = _phrase_end(words, start)
        if start == end:
            return items[:sure]
        items.append((start, end))
        sure = sure if link == "," else len(items)
        at = end + (words[end] == "," and words[end + 1] in links)
        link = words[at]
        if link not in links and (link != "," or words.source(at, at + 1) != ","):
            return items[:sure]
        at += 1


def _phrase_end(words: Words, start: int) -> int:
    end = start
    for _ in range(_LONGEST_PHRASE):
        if words[end] in (VALUE, "non") or not words.is_content(end) or _EXCLUDING.starting(words.lower, end):
            break
        end = _word_end(words, end)
    return end


def _word_end(words: Words, at: int) -> int:
    """The position after a word such as "f-150"."""
    while words.is_joiner(at + 1):
        at += 2
    return at + 1
