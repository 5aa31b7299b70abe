"""Reads what a title or a category says that a document is: a "TV wall bracket" and a "bracket for TVs" are no TV."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from numseek.indexer.profile.nouns import known_things, noun_key, sorts_of, title_words
from numseek.indexer.terms import WORD, folded

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_BREAK = re.compile(r"[,;:|()\[\]!?]|\.(?:\s|$)|\s[-–—/]+\s|[-–—]\s")
_JOINED_TO = re.compile(r"\bw/|\s\+\s")
_STEP_OF_A_PATH = re.compile(r">|\s/\s|::|›|»|\|")
_ONE_OF_SEVERAL = re.compile(r"[,;&/]|\band\b")
_LIKE_A_NOUN = re.compile(r"[a-z]{3,}(?:[eo]rs?|[^su]s)")
_ENDS, _ENDS_AFTER_A_THING, _VERBS, _NEVER_HEADS = map(
    title_words, ("ends the name", "ends after a thing", "verbs", "never heads")
)
_FEATURE_REACH = 3  # words after a figure


class Naming(NamedTuple):
    """Nouns by their keys. It is each of `things`, and mentions `others` only to say what it is for or made of.

    With `is_sure`, a listed noun heads the title, so it is nothing else.
    """

    things: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
    is_sure: bool = False
    is_sentence: bool = False


def naming_of(title: str) -> Naming:
    """The first phrase that has a listed noun names the thing. Until then, any last word may."""
    title = _JOINED_TO.sub(" with ", folded(title))
    things: set[str] = set()
    others: set[str] = set()
    is_sure = is_sentence = False
    phrases = filter(None, map(WORD.findall, _BREAK.split(_ASIDE.sub(" ", title))))
    for number, words in enumerate(phrases):
        if is_sure:
            break
        verb = next((at for at, word in enumerate(words) if word in _VERBS), None) if not number else None
        keys = list(map(noun_key, words[:verb]))
        head, stop, listed = _head(words, keys, is_first=not number)
        # A lone noun that opens a longer title may be a brand, as in "Apple M2 Mini".
        is_sure = head is not None and (head > 0 or (stop == 1 and not number) or number > 0)
        if head is not None:
            things |= _names_at(head, keys, listed)
        if head is not None or not number:
            trailing = range(max(stop - 2, 0) if head is None else head + 1, stop)
            things.update(keys[at] for at in trailing if at not in listed and words[at].isalpha())
        others.update(key for key in (*keys, *listed.values()) if key in known_things())
        if is_sentence := verb is not None:
            break
    return Naming(frozenset(things), frozenset(others - things), is_sure, is_sentence)


@lru_cache(maxsize=4096)
def category_naming(category: str) -> tuple[frozenset[str], frozenset[str]]:
    """What a category says that its members are, and what they only may be: "Audio > Speakers & Radios"."""
    *above, last = _STEP_OF_A_PATH.split(folded(category))
    parts = [part for part in _ONE_OF_SEVERAL.split(last) if part.strip()]
    wider = [part for step in above for part in _ONE_OF_SEVERAL.split(step)] + parts * (len(parts) > 1)
    own = naming_of(last).things if len(parts) == 1 else frozenset()
    return own, frozenset().union(*(naming_of(part).things for part in wider))


def _head(words: list[str], keys: list[str], *, is_first: bool) -> tuple[int | None, int, dict[int, str]]:
    """Where the noun that heads a phrase is, where its name stops, and the listed noun that ends at each position."""
    known = known_things()
    head, figure, listed = None, -_FEATURE_REACH - 1, {}
    for at, key in enumerate(keys):
        word = words[at]
        if (word in _ENDS and at) or (word in _ENDS_AFTER_A_THING and head and keys[head] not in _forms()):
            return head, at, listed
        if word in _ENDS or (word in _ENDS_AFTER_A_THING and head == at - 1 == 0 and key not in _forms()):
            return head, at, listed
        if not word.isalpha():
            figure = at
        elif (noun := _compound(words, at) or key) in known:
            listed[at] = noun
            is_feature = key in _parts() and (not is_first or (head is not None and at - figure <= _FEATURE_REACH))
            if not is_feature and not (head and noun in _foods() and listed.get(head) not in _foods()):
                head = at  # after any other thing, a food is a colour or a scent
        elif head == at - 1 and not words[head].endswith("s") and word not in _NEVER_HEADS:
            head = at if _LIKE_A_NOUN.fullmatch(word) else head
    return head, len(keys), listed


def _compound(words: list[str], at: int) -> str | None:
    joined = noun_key(words[at - 1] + words[at]) if at else None
    return joined if joined in known_things() else None


def _names_at(head: int, keys: list[str], listed: dict[int, str]) -> set[str]:
    """The head, and the nouns before it that say the same: "beanie hat", "coffee pods"."""
    noun = listed.get(head, keys[head])
    names = {noun}
    if head and noun == keys[head]:
        names.add(keys[head - 1] + noun)
    for at, other in listed.items():
        is_same = other in sorts_of(noun) or noun in sorts_of(other)
        is_packed = at >= head - 2 and noun in _forms() and (other in _foods() or noun not in _containers())
        if at < head and (is_same or is_packed):
            names.add(other)
    return names


@cache
def _parts() -> frozenset[str]:
    return frozenset(map(noun_key, title_words("parts")))


@cache
def _containers() -> frozenset[str]:
    return frozenset(map(noun_key, title_words("containers")))


@cache
def _forms() -> frozenset[str]:
    return _containers().union(map(noun_key, title_words("forms")))


@cache
def _foods() -> frozenset[str]:
    return frozenset((*sorts_of("food"), *sorts_of("drink")))
