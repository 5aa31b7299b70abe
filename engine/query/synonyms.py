"""Puts the user's synonyms into a plan, as alternatives."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from numseek.engine.query.plan import MAX_EXCLUDED, Plan
from numseek.engine.query.vocabulary import singular
from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.settings import Settings
from numseek.indexer.terms import WORD

Key = tuple[str, ...]
_MOST_ALTERNATIVES = 8


class Found(NamedTuple):
    """Where a phrase lies in a text, and the phrase with its synonyms."""

    start: int
    end: int
    phrases: list[str]


class Thesaurus:
    """Phrases that mean the same. Two that share a synonym are synonyms too, and a plural matches its singular."""

    def __init__(self, settings: Settings) -> None:
        self._groups: dict[Key, dict[Key, str]] = {}
        for pair in settings.synonyms.items():
            small, large = sorted((self._groups.setdefault(_key(one), {_key(one): one}) for one in pair), key=len)
            large |= small
            self._groups |= dict.fromkeys(small, large)
        self._longest = max(map(len, self._groups), default=0)

    def same_as(self, phrase: str) -> list[str]:
        """The phrase, and then its synonyms."""
        own = _key(phrase)
        return [phrase, *(other for key, other in self._groups.get(own, {}).items() if key != own)][:_MOST_ALTERNATIVES]

    def found_in(self, text: str) -> Iterator[Found]:
        """The phrases of a text that have synonyms. "Chevy or chevrolet" is one, since it may be a rewriting."""
        words = list(WORD.finditer(text))
        keys = [singular(word[0].lower()) for word in words]
        at = 0
        while at < len(words):
            if (end := self._end(keys, at)) > at:
                group, start = self._groups[tuple(keys[at:end])], words[at].start()
                phrases = self.same_as(text[start : words[end - 1].end()])
                while keys[end : end + 1] == ["or"] and tuple(keys[end + 1 : self._end(keys, end + 1)]) in group:
                    end = self._end(keys, end + 1)
                yield Found(start, words[end - 1].end(), phrases)
            at = max(end, at + 1)

    def wordings(self, text: str) -> list[str]:
        """A text, and then the same with each synonym of its first phrase that has any."""
        start, end, phrases = next(self.found_in(text), Found(0, 0, [""]))
        return [text[:start] + phrase + text[end:] for phrase in phrases]

    def _end(self, keys: list[str], at: int) -> int:
        """Where the longest phrase that starts here ends."""
        ends = range(min(at + self._longest, len(keys)), at, -1)
        return next((end for end in ends if tuple(keys[at:end]) in self._groups), at)


@lru_cache(maxsize=16)
def thesaurus(settings: Settings) -> Thesaurus:
    return Thesaurus(settings)


def with_synonyms(plan: Plan, settings: Settings) -> Plan:
    """The plan with synonyms in its topic and among what it excludes. Doing this twice changes nothing more."""
    if not settings.synonyms:
        return plan
    book, notes = thesaurus(settings), list(plan.notes)

    def noted(phrases: list[str]) -> list[str]:
        if len(phrases) > 1 and not any(f'"{one}" also means' in note for one in phrases for note in notes):
            others = " and ".join(f'"{phrase}"' for phrase in phrases[1:])
            notes.append(f'"{phrases[0]}" also means {others}.')
        return phrases

    topic = plan.topic
    for start, end, phrases in reversed(list(book.found_in(topic))):
        topic = topic[:start] + " or ".join(noted(phrases)) + topic[end:]
    excluded = {_key(phrase): phrase for phrase in plan.excluded}
    for phrases in map(book.same_as, plan.excluded):
        excluded |= {_key(other): other for other in noted(phrases) if _key(other) not in excluded}
    topic = topic if len(topic) <= MAX_QUERY_CHARACTERS else plan.topic
    return replace(plan, topic=topic, excluded=tuple(excluded.values())[:MAX_EXCLUDED], notes=tuple(notes))


def _key(phrase: str) -> Key:
    return tuple(singular(word) for word in WORD.findall(phrase.lower()))
