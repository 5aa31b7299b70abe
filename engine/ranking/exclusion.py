"""Turns what a query excludes into a filter.

An index knows which documents have a word, and not which of them deny it. So some are read. What a field's value says
holds for every document with that value, and the rest are judged one by one, up to a limit.
"""

import sys
from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from numseek.engine.backends.filters import (
    EVERYTHING,
    NOTHING,
    Filter,
    HasNumber,
    HasValue,
    all_of,
    any_of,
    none_of,
)
from numseek.engine.query.phrases import listed
from numseek.engine.ranking.denial import Stance, Unwanted
from numseek.engine.ranking.lookup import Lookup, holding
from numseek.indexer.document import Document
from numseek.indexer.records.values import leaves, name_key, value_key
from numseek.indexer.terms import WORD, terms

_FIRST_READ, _MOST_READ = 100, 1000
_MOST_CHARACTERS = 3_000_000
_LONGEST_VALUE = 60


class Exclusion(NamedTuple):
    """The documents that are not excluded. `cut_short` says that some which deny the phrase may have been."""

    allowed: Filter
    cut_short: bool


def exclusion(phrase: str, topic: str, lookup: Lookup) -> Exclusion:
    """The documents nearest the topic are read first."""
    mentioning = holding(phrase)
    if mentioning is EVERYTHING:
        return Exclusion(EVERYTHING, False)
    evidence = _Evidence(Unwanted(phrase))
    evidence.read(lookup.documents(EVERYTHING, topic, _FIRST_READ))

    def unsettled(limit: int) -> list[Document]:
        return lookup.documents(all_of(mentioning, none_of(evidence.settled())), topic, limit)

    documents = unsettled(limit := _FIRST_READ)
    cleared = evidence.read(documents)
    if len(documents) == limit:
        mean_length = 1 + sum(len(document.text) for document in documents) // limit
        documents = unsettled(limit := min(_MOST_READ, 1 + _MOST_CHARACTERS // mean_length))
        cleared += evidence.read(documents)
    allowed = any_of(evidence.cleared(), none_of(any_of(mentioning, evidence.condemned())))
    return Exclusion(allowed, len(documents) == limit and cleared > 0)


def free_of(phrases: Sequence[str], documents: Iterable[Document]) -> list[bool]:
    """For each document, whether none of the phrases excludes it."""
    unwanted = [Unwanted(phrase) for phrase in phrases if terms(phrase)]
    return [all(one.stance(document) is not Stance.MENTIONS for one in unwanted) for document in documents]


class _Evidence:
    """The keys of the ids and field values that clear a document, and of those that exclude it."""

    def __init__(self, unwanted: Unwanted) -> None:
        self._unwanted = unwanted
        self._clearing: set[int] = set()
        self._condemning: set[int] = set()
        self._amounts: set[int] = set()

    def read(self, documents: list[Document]) -> int:
        """Learns from some documents. Returns how many of them are not excluded."""
        cleared = 0
        for document in documents:
            is_clear = self._unwanted.stance(document) is not Stance.MENTIONS
            cleared += is_clear
            if not self._learn_fields(document, is_clear):
                (self._clearing if is_clear else self._condemning).add(value_key("id", document.id))
        return cleared

    def cleared(self) -> Filter:
        return _any_value(self._clearing)

    def condemned(self) -> Filter:
        positive = (HasNumber(key, sys.float_info.min, inf) for key in sorted(self._amounts))
        return any_of(_any_value(self._condemning), *positive)

    def settled(self) -> Filter:
        return any_of(self.cleared(), self.condemned())

    def _learn_fields(self, document: Document, is_clear: bool) -> bool:
        """Returns whether a field's value settles this document, and so every other with that value."""
        unwanted, settled = self._unwanted, False
        for name, value in leaves(document.fields):
            if unwanted.names(name) and (stance := unwanted.in_field(name, value)):
                settled = True
                (self._clearing if stance is Stance.DENIES else self._condemning).add(value_key(name, value))
                self._expect_others(name)
            elif not is_clear and self._is_the_thing(value):
                settled = True
                self._condemning.add(value_key(name, value))
        return settled

    def _is_the_thing(self, value: object) -> bool:
        """As a brand or a tag is."""
        stems = self._unwanted.stems
        is_short = isinstance(value, str) and len(value) <= _LONGEST_VALUE
        return is_short and len(WORD.findall(str(value))) == len(stems) and terms(str(value)) == stems

    def _expect_others(self, name: str) -> None:
        """A rare "yes" may be in none of the documents that are read."""
        if self._unwanted.in_field(name, 1) is Stance.MENTIONS:
            self._amounts.add(name_key(name))
            words = listed("present")
        else:
            words = frozenset(("no", "n", "false", "0"))
        self._condemning.update(value_key(name, form) for word in words for form in (word, word.title(), word.upper()))


def _any_value(keys: set[int]) -> Filter:
    return HasValue(tuple(sorted(keys))) if keys else NOTHING
