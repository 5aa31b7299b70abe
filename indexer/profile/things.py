"""Reads what a title or a category says that a document is: a "TV wall bracket" and a "bracket for TVs" are no TV."""

from functools import cache, lru_cache
from typing import NamedTuple

from numseek.indexer.profile.nouns import known_things, noun_key, sorts_of, title_words
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.terms import WORD, folded

_ASIDE = deferred(r"\([^()]*\)|\[[^\[\]]*\]")
_BREAK = deferred(r"[,;:|()\[\]!?]|\.(?:\s|$)|\s[-–—/]+\s|[-–—]\s")
_JOINED_TO = deferred(r"\bw/")
_FIXED_PHRASE = deferred(r"\b(in|on)[- ](ear|one|1|line|wall|dash|car)\b")
_SHADE = deferred(r"\b(?:light (?=(?:blue|brown|gr[ae]y|green|pink|purple)\b)|rose (?=gold\b))")
_IN_A_CODE = deferred(r"(?<=[a-z])-(?=\d{1,3}\b(?![-.]))")  # a "DIP-8" is no dip
_AND_SEVERAL = deferred(r" and (?=\d{1,2} [a-z]+s\b)")  # "table and 4 chairs"
_STEP_OF_A_PATH = deferred(r">|\s/\s|::|›|»|\|")
_ONE_OF_SEVERAL = deferred(r"[,;&/]|\band\b")
_PAST_TENSE = deferred(r"\w [a-z]{2,}ed (?:an? |the |its |over |about |more |[$€£]?\d)")
_PURPOSE = deferred(r"\b(?:for|with|fits)\b")
LIKE_A_NOUN = deferred(r"[a-z]{3,}(?:[eo]rs?|[^su]s)")
_ENDS, _ENDS_AFTER_A_THING, _VERBS, _NEVER_HEADS = map(
    title_words, ("ends the name", "ends after a thing", "verbs", "never heads")
)
_ARTICLES = ("a", "an", "the")
_SMALL = (*_ARTICLES, "and")
_MOST_PHRASES, _LONGEST_SUBJECT, _LONGEST_WITH_AN_ARTICLE = 3, 6, 8  # phrases, and words
_PART_REACH = 2  # words between a thing and a part of it that is sold


class Naming(NamedTuple):
    """Nouns by their keys. It is each of `things`, and mentions `others` only to say what it is for or made of.

    With `is_sure`, a listed noun heads the title, so it is nothing else. `is_model` says that the title has a model's
    number in place of a noun.
    """

    things: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
    is_sure: bool = False
    is_model: bool = False


def reads_as_sentence(opening: str) -> bool:
    """Whether a text opens with a sentence, and not with a title. A title's words have capitals or are seldom small."""
    words = WORD.findall(opening)
    has_article = len(words) > _LONGEST_WITH_AN_ARTICLE and not {"the", "The", "that", "his", "her"}.isdisjoint(words)
    return has_article or not _VERBS.isdisjoint(words) or _PAST_TENSE.search(opening) is not None


def naming_of(title: str, *, is_sentence: bool = False) -> Naming:
    """The first phrase that a listed noun surely heads names the thing. Until then, any last word may."""
    title = _FIXED_PHRASE.sub(r"\1\2", _JOINED_TO.sub(" with ", folded(title)))
    title = _AND_SEVERAL.sub(" with ", _IN_A_CODE.sub("", _SHADE.sub("", title).replace(" & ", " and ")))
    things: set[str] = set()
    others: set[str] = set()
    is_sure = is_model = lists_features = False
    phrases = filter(None, map(WORD.findall, _BREAK.split(_ASIDE.sub(" ", title))))
    for number, words in zip(range(1 if is_sentence else _MOST_PHRASES), phrases, strict=False):
        verb = _verb_among(words) if is_sentence else None
        keys = list(map(noun_key, words[:verb][: _LONGEST_SUBJECT if is_sentence else None]))
        head, stop, listed = _head(words, keys, is_first=not number)
        lists_features = lists_features or not _features().isdisjoint(keys[:head])
        if is_model and lists_features and head is not None and keys[head] in _parts():
            others.update(listed.values())  # "Acme A5 | 48MP camera | 33W charger"
            continue
        lists_features = lists_features or not _features().isdisjoint(keys)
        if head in listed:
            # A noun that opens a longer title may be a brand, and a part after a figure may be a feature.
            is_feature = words[head] in title_words("features") and not all(map(str.isalpha, words[:head]))
            if is_sure := not is_feature and not (head == 0 and stop > 1 and not number):
                things -= _features()
        if head is not None:
            things |= _names_at(head, keys, listed)
        if head is not None or not number:
            trailing = range(max(stop - 2, 0 if head is None else head + 1), stop)
            things.update(
                keys[at] for at in trailing if at not in listed and words[at].isalpha() and words[at] not in _SMALL
            )
        if not number and not is_sentence and stop:
            is_plain_noun = LIKE_A_NOUN.fullmatch(words[stop - 1]) and words[stop - 1] not in _NEVER_HEADS
            is_model = not all(map(str.isalpha, words[:stop])) and not is_plain_noun
        others.update(listed.values(), known_things().keys() & keys[stop:])
        if is_sure:
            break
    if purpose := _PURPOSE.search(title):
        others.update(known_things().keys() & map(noun_key, WORD.findall(title, purpose.end())))
    return Naming(frozenset(things), frozenset(others - things), is_sure, is_model and not is_sure)


@lru_cache(maxsize=4096)
def category_naming(category: str) -> tuple[frozenset[str], frozenset[str]]:
    """What a category says that its members are, and what they only may be: "Audio > Speakers & Radios"."""
    *above, last = _STEP_OF_A_PATH.split(folded(category))
    parts = [part for part in _ONE_OF_SEVERAL.split(last) if part.strip()]
    wider = [part for step in above for part in _ONE_OF_SEVERAL.split(step)] + parts * (len(parts) > 1)
    own = naming_of(last).things if len(parts) == 1 else frozenset()
    return own, frozenset().union(*(naming_of(part).things for part in wider))


def _verb_among(words: list[str]) -> int | None:
    """Where a sentence's subject ends: at a listed verb, or at a past tense before its object."""
    pairs = enumerate(zip(words, [*words[1:], ""], strict=True))
    verbs = (at for at, (word, after) in pairs if word in _VERBS or (word.endswith("ed") and after in _ARTICLES))
    return next(verbs, None)


def _head(words: list[str], keys: list[str], *, is_first: bool) -> tuple[int | None, int, dict[int, str]]:
    """Where the noun that heads a phrase is, where its name stops, and the listed noun that ends at each position."""
    known = known_things()
    head: int | None = None
    listed: dict[int, str] = {}
    for at, key in enumerate(keys):
        word, is_named = words[at], head in listed and (head != 0 or at == 1) and listed[head] not in _forms()
        is_named = is_named and not (head == 2 and words[1] == "and" and 0 not in listed)  # "Arm & Hammer"
        opens_an_aside = is_named or (at > 0 and words[at + 1 : at + 2] in (["a"], ["an"]))
        if word in _ENDS or (word in _ENDS_AFTER_A_THING and opens_an_aside):
            return head, at, listed
        is_plural = head is not None and words[head].endswith("s") and keys[head] != words[head]
        if at and not words[at - 1].isalpha() and words[at + 1 : at + 2] in (["of"], ["plus"]):
            continue  # a measure: "2 cups of milk"
        if head in listed and key in _packaging() and _is_an_amount(words[at - 1]):
            continue  # "tea 18 oz bottles"
        if (noun := _compound(words, at) or key) in known:
            listed[at] = noun
            if (key in _features() and not is_first) or (key in _parts() and _is_cut_off(words, listed, head, at)):
                continue
            if not (head and noun in _foods() and _is_a_flavour(words, listed, head, at, is_plural=is_plural)):
                head = at
        elif head == at - 1 and not is_plural and word not in _NEVER_HEADS and LIKE_A_NOUN.fullmatch(word):
            head = at
    return head, len(keys), listed


def _is_a_flavour(words: list[str], listed: dict[int, str], head: int, at: int, *, is_plural: bool) -> bool:
    """Whether a food is only the flavour, colour or scent of the thing before it. One that closes the name is not."""
    follows_a_food = listed.get(head) in _foods() and not is_plural
    if listed[at] in _flavours():
        return not follows_a_food
    if is_plural and not words[at].endswith("s") and listed.keys() >= set(range(head + 1, at)):
        return True
    following = words[at + 1] if at + 1 < len(words) else "1"
    closes = _is_an_amount(following) or following in _ENDS or noun_key(following) in _forms()
    return not (follows_a_food or closes or listed[at] != noun_key(words[at]))


def _is_an_amount(word: str) -> bool:
    return not word.isalpha() or word in title_words("amounts")


def _is_cut_off(words: list[str], listed: dict[int, str], head: int | None, at: int) -> bool:
    """Whether a figure or several words lie between a thing and a later noun. A first word may be just a brand."""
    if head is None or head not in listed or (head == 0 and words[1].isalpha()):
        return False
    return at - head > _PART_REACH + 1 or not all(map(str.isalpha, words[head + 1 : at]))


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
        is_packed = noun in _forms() and (other in _consumables() or noun not in _containers())
        is_paired = at == head - 2 and keys[at + 1] == "and"
        if at < head and (is_same or is_packed or is_paired):
            names.add(other)
    return names


@cache
def _parts() -> frozenset[str]:
    return _features().union(map(noun_key, title_words("parts")))


@cache
def _features() -> frozenset[str]:
    return frozenset(map(noun_key, title_words("features")))


@cache
def _containers() -> frozenset[str]:
    return frozenset(map(noun_key, title_words("containers")))


@cache
def _forms() -> frozenset[str]:
    return _containers().union(map(noun_key, title_words("forms")))


@cache
def _packaging() -> frozenset[str]:
    return _containers().union(map(noun_key, title_words("packaging")))


@cache
def _flavours() -> frozenset[str]:
    return frozenset().union(*(sorts_of(noun_key(word.replace(" ", ""))) for word in title_words("flavours")))


@cache
def _consumables() -> frozenset[str]:
    return _foods().union(map(noun_key, title_words("consumables")))


@cache
def _foods() -> frozenset[str]:
    return frozenset((*sorts_of("food"), *sorts_of("drink")))
