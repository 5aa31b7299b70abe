"""What the rules of status share: the phrases of status.txt, and a value's place among its neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.facts.statements import HEDGES, Statement, word_before
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention, Status

REACH = 6  # tokens between a label and its value


def status_cues(section: str) -> frozenset[str]:
    """A list of words from status.txt."""
    return wordlists.words("status.txt", section)


AFTER_LABEL = status_cues("after a label") | HEDGES
_CONTRASTS = status_cues("contrasts")


class Phrases:
    """The phrases under some sections of status.txt."""

    def __init__(self, *sections: str) -> None:
        self._phrases = {tuple(entry.split("_")) for section in sections for entry in status_cues(section)}
        self._lengths = sorted({len(phrase) for phrase in self._phrases}, reverse=True)
        self.first_words = frozenset(phrase[0] for phrase in self._phrases)
        self.last_words = frozenset(phrase[-1] for phrase in self._phrases)

    def at(self, words: Sequence[str], start: int) -> int:
        """The length of the phrase that starts at a word, or 0."""
        if words[start] not in self.first_words:
            return 0
        return next((size for size in self._lengths if tuple(words[start : start + size]) in self._phrases), 0)

    def before(self, words: Sequence[str], end: int) -> bool:
        """Whether a phrase ends just before a position."""
        if words[end - 1] not in self.last_words:
            return False
        return any(tuple(words[end - size : end]) in self._phrases for size in self._lengths if size <= end)

    def among(self, words: Sequence[str]) -> bool:
        return not self.first_words.isdisjoint(words) and any(self.at(words, start) for start in range(len(words)))


@dataclass(slots=True)
class Place:
    """A value in its statement, between the values before and after it."""

    reading: Reading
    statement: Statement
    value: Mention
    previous: Mention | None
    following: Mention | None

    @property
    def floor(self) -> int:
        """The first token that is not the previous value's."""
        return self.previous.after if self.previous else self.statement.first

    @property
    def clause_start(self) -> int:
        lower, at, first = self.reading.lower, self.value.first, self.statement.first
        if _CONTRASTS.isdisjoint(lower[first:at]):
            return first
        while lower[at - 1] not in _CONTRASTS:
            at -= 1
        return at

    @property
    def governor(self) -> str:
        """The word before the value, hedges aside."""
        at = word_before(self.reading, self.value.first, self.floor)
        return self.reading.lower[at] if at >= self.floor else ""

    @property
    def is_baseline(self) -> bool:
        return self.value.first in self.statement.baselines

    @property
    def is_price(self) -> bool:
        return self.value.kind.startswith("money")

    def since(self, at: int) -> list[str]:
        """The words from a position up to the value."""
        return self.reading.lower[at : self.value.first]

    def near(self, reach: int = REACH) -> range:
        """The positions of the few words before the value that are its own."""
        return range(max(self.floor, self.clause_start, self.value.first - reach), self.value.first)

    def is_labelled(self, labels: Phrases) -> bool:
        """Whether one of these labels leads to the value: "list price: $40"."""
        lower, first = self.reading.lower, self.value.first
        for at in range(first - 1, first - REACH - 1, -1):
            if labels.before(lower, at + 1):
                return at in self.near()
            if lower[at] not in AFTER_LABEL:
                break
        return False

    def is_tagged(self, labels: Phrases) -> bool:
        """Whether one of these labels follows the value, and leads to no other: "$40 MSRP"."""
        lower = self.reading.lower
        at = self.value.after + (lower[self.value.after] == "(")
        size = labels.at(lower, at)
        return bool(size) and not (self.following and AFTER_LABEL.issuperset(lower[at + size : self.following.first]))


class Rule(NamedTuple):
    """A way to tell a status. It is tried only in a statement that has one of its `cues`."""

    name: str
    status: Status
    cues: frozenset[str]
    applies: Callable[[Place], bool]
