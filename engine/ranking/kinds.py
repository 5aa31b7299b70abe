"""Tells from listings' fields and titles which are the thing that a topic names, and which cannot be."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasValue, all_of, any_of, none_of
from numseek.engine.backends.protocol import Snapshot
from numseek.engine.conditions.linking.vectors import vector_of
from numseek.engine.ranking.census import (
    Census,
    Listing,
    census_of,
    count_of,
    having,
    knowledge_of,
)
from numseek.engine.ranking.titles import Says, is_goods, listed, restates, split_at_preposition, usual_stems
from numseek.indexer.records.names import Role, name_words, role_of
from numseek.indexer.records.values import value_key
from numseek.indexer.terms import WORD

_Conclusion = TypeVar("_Conclusion")
_STEP_OF_A_PATH = re.compile(r">|\s/\s|::|\u203a|\u00bb")
_ONE_OF_SEVERAL = re.compile(r"[,;|&/]|\band\b", re.IGNORECASE)
_NEARLY_ALL = 0.9
_SHARED_LETTERS = 4
_SAME_NAME = 0.7  # the cosine of two words' vectors


class Kind(NamedTuple):
    """A document that fails `needed` is not the thing, and one that passes `evident` too is its head noun's kind.

    `explained` has the topic's words that these account for, and `by_fields` says whether a field was evidence.
    """

    needed: Filter = EVERYTHING
    evident: Filter = NOTHING
    explained: frozenset[str] = frozenset()
    by_fields: bool = False


class _Uses(NamedTuple):
    """The fields in which a word's census of `size` documents has it, as in `Census.values`."""

    word: str
    size: int
    values: dict[str, Counter[str]]


def kind_of(topic: str, snapshot: Snapshot) -> Kind:
    """The evidence of fields and titles on a topic of a few words."""
    known = knowledge_of(snapshot)
    thing, rest = split_at_preposition(topic)
    words = list(dict.fromkeys(thing + rest))
    uses = {word: _concluded(_uses, word, snapshot) for word in words} if known.has_values else {}
    named = {word: _named(own, words) for word, own in uses.items()}
    # The head is the last word, unless that only names a brand or the like: "boots burton".
    head = next((word for word in reversed(thing) if not word.isdigit() and not named.get(word)), None)
    kind = Kind(evident=EVERYTHING if thing else NOTHING)
    if head is not None:
        kind = _concluded(_by_category, head, snapshot) if known.has_values else Kind()
        if not kind.explained and known.priced:
            kind = _concluded(_by_titles, head, snapshot)
            if modifiers := [census_of(snapshot, w) for w in words if w != head and is_goods(w) and is_goods(head)]:
                kind = kind._replace(needed=all_of(kind.needed, none_of(_modifiers_own(modifiers, head, kind))))
    for word in words:
        if word == head or word not in named:
            continue
        own = named[word] or _in_a_category(uses[word])
        # Words that no document has together would leave nothing, where the nearest things are wanted.
        if own and count_of(snapshot, needed := all_of(kind.needed, own)):
            kind = Kind(needed, kind.evident, kind.explained | {word}, by_fields=True)
    return kind


def _concluded(conclude: Callable[[Census, Snapshot], _Conclusion], word: str, snapshot: Snapshot) -> _Conclusion:
    """What follows from a word's census, which need not be taken again."""
    conclusions = knowledge_of(snapshot).conclusions
    conclusion: _Conclusion = conclusions.get((conclude, word), lambda: conclude(census_of(snapshot, word), snapshot))
    return conclusion


def spelled_out(topic: str, nearest: Sequence[Listing], snapshot: Snapshot) -> str:
    """The topic, with each unknown word that is short for a near document's brand or category replaced by that."""
    shared = Counter(pair for each in nearest for pair in each.values if _names(pair[0]) or _sorts_into_kinds(pair[0]))
    values = [value for (_, value), _ in sorted(shared.items(), key=lambda item: (-item[1], item[0]))]

    def replacement(word: re.Match[str]) -> str:
        if len(stems := usual_stems(word[0])) != 1 or count_of(snapshot, having(stems[0])):
            return word[0]
        return next((value for value in values if _stands_for(stems[0], usual_stems(value))), word[0])

    return WORD.sub(replacement, topic) if values else topic


def _stands_for(word: str, stems: list[str]) -> bool:
    """Whether a word may be said for a name: "chevy" for "Chevrolet"."""
    if not stems or not word.isalpha() or is_goods(word):
        return False
    begins_alike = word[:_SHARED_LETTERS] == stems[0][:_SHARED_LETTERS]
    return begins_alike or float(vector_of(word) @ vector_of(stems[-1])) >= _SAME_NAME


def _names(field: str) -> bool:
    return not listed("naming_fields").isdisjoint(name_words(field))


def _sorts_into_kinds(name: str) -> bool:
    words = [word for word in name_words(name) if not word.isdigit() and word != "name"]
    return bool(words) and (role_of(words[-1]) is Role.CATEGORY or words[-1] in listed("kind_fields"))


def _has_value(name: str, values: Iterable[str]) -> HasValue:
    return HasValue(tuple(sorted({value_key(name, value) for value in values})))


def _ids(listings: Sequence[Listing]) -> Filter:
    return _has_value("id", (listing.id for listing in listings)) if listings else NOTHING


def _uses(census: Census, _: Snapshot) -> _Uses:
    return _Uses(census.word, len(census.listings), census.values)


def _named(uses: _Uses, words: Sequence[str]) -> Filter | None:
    """The documents with a word that names a brand, a model or any field's whole value. None if it names none."""
    fields = {name: values for name, values in uses.values.items() if not _sorts_into_kinds(name)}
    for name, values in sorted(fields.items(), key=lambda item: (-item[1].total(), item[0])):
        whole = sum(count for value, count in values.items() if set(usual_stems(value)) <= set(words))
        naming = _names(name) and not is_goods(uses.word)
        if 3 * (values.total() if whole or naming else 0) >= uses.size:
            return having(uses.word)
    return None


def _in_a_category(uses: _Uses) -> Filter | None:
    """The documents with a word that is mostly met in categories: "snowboard" in "snowboard boots"."""
    counts = [values.total() for name, values in uses.values.items() if _sorts_into_kinds(name)]
    return having(uses.word) if counts and 2 * max(counts) >= uses.size else None


def _is_a_kind_of(category: str, noun: str) -> bool:
    """Whether the noun heads it: "Ski Boots" and "Shoes > Boots" are boots, but "Boot Bags" are not."""
    for part in _ONE_OF_SEVERAL.split(_STEP_OF_A_PATH.split(category)[-1]):
        if split_at_preposition(part)[0][-1:] == [noun]:
            return True
    return False


def _by_category(census: Census, _: Snapshot) -> Kind:
    """The documents in a category that the word heads. Tags count only if no other field does."""
    options = []
    for name, values in census.values.items():
        if _sorts_into_kinds(name) and (own := [value for value in values if _is_a_kind_of(value, census.word)]):
            filled = [each for each in census.listings if any(field == name for field, _ in each.values)]
            is_tags = not {"tags", "keywords"}.isdisjoint(name_words(name))
            options.append((is_tags, -sum(values[value] for value in own), name, own, filled))
    if not options:
        return Kind()
    name, own, filled = min(options)[2:]
    inside = _has_value(name, own)
    # A category may hold a thing's accessories too, and a document with no category is told by its title.
    titled = list(zip(census.listings, census.titles, strict=True))
    others = [each for each, (says, _) in titled if says is Says.IS_ANOTHER and is_goods(census.word)]
    strays = [each for each in others if any((name, value) in each.values for value in own)]
    unsorted = [each for each, (says, _) in titled if says is Says.IS and each not in filled]
    evident = any_of(all_of(inside, none_of(_ids(strays))), _ids(unsorted))
    if len(filled) >= _NEARLY_ALL * len(census.listings):
        return Kind(evident, EVERYTHING, frozenset([census.word]), by_fields=True)
    elsewhere = {value for each in filled for field, value in each.values if field == name}.difference(own)
    needed = any_of(evident, none_of(any_of(_has_value(name, elsewhere), _ids(others))))
    return Kind(needed, evident, frozenset([census.word]), by_fields=True)


def _by_titles(census: Census, snapshot: Snapshot) -> Kind:
    """The documents whose titles say that they are the thing, and those whose titles say that they are another."""
    judged = list(zip(census.listings, census.titles, strict=True))
    things = [each for each, (says, _) in judged if says is Says.IS]
    # Where titles do name the thing, one that names another only mentions it: a glove with a goggle wipe.
    titles_tell = is_goods(census.word) and bool(things) and knowledge_of(snapshot).names_goods
    others = {each: noun for each, (says, noun) in judged if says is Says.IS_ANOTHER or (noun and titles_tell)}
    has_word = having(census.word)
    ruled_out = _ids(list(others))
    if not census.complete and (marks := _marks(others, things)):
        ruled_out = any_of(ruled_out, all_of(has_word, any_of(*map(having, marks)), none_of(_ids(things))))
    if not things:
        return Kind(none_of(ruled_out))
    unsure = [each for each, (says, _) in judged if says is not Says.IS and each not in others]
    reliable = census.complete or len(things) >= _NEARLY_ALL * (len(things) + len(unsure))
    if not reliable and titles_tell and not census.wide:  # the word alone won't do, so read more titles
        return _by_titles(census_of(snapshot, census.word, wide=True), snapshot)
    evident = all_of(has_word, none_of(_ids(unsure))) if reliable and len(unsure) < len(things) else _ids(things)
    kind = Kind(none_of(ruled_out), evident, frozenset([census.word]))
    return _with_their_categories(kind, things, snapshot)


def _modifiers_own(modifiers: Sequence[Census], head: str, kind: Kind) -> Filter:
    """The documents that a noun before the head brings along: TVs and TV stands, for "TV mount"."""
    others = [
        listing
        for census in modifiers
        for listing, (says, noun) in zip(census.listings, census.titles, strict=True)
        if says is Says.IS or (noun and not restates(head, noun))
    ]
    return all_of(_ids(others), none_of(kind.evident))


def _marks(others: dict[Listing, str | None], things: Sequence[Listing]) -> list[str]:
    """The nouns that mark documents as something else, and that the things themselves hardly mention."""
    nouns = Counter(noun for noun in others.values() if noun)
    mentions = (
        Counter(term for each in things for term in nouns.keys() & usual_stems(each.opening)) if nouns else Counter()
    )
    return sorted(noun for noun, count in nouns.items() if count > 2 * mentions[noun])


def _with_their_categories(kind: Kind, things: Sequence[Listing], snapshot: Snapshot) -> Kind:
    """If the things are most of their category, it is their kind under another name: "Televisions" for "TV"."""
    categories = Counter(pair for each in things for pair in each.values if _sorts_into_kinds(pair[0]))
    for (name, value), count in sorted(categories.items(), key=lambda item: (-item[1], item[0]))[:2]:
        inside = _has_value(name, [value])
        if count >= _NEARLY_ALL * len(things) and count > 2:
            needed = all_of(kind.needed, any_of(inside, kind.evident))
            most = 2 * count_of(snapshot, all_of(inside, having(*kind.explained))) >= count_of(snapshot, inside)
            return Kind(needed, EVERYTHING if most else kind.evident, kind.explained, by_fields=True)
    return kind
