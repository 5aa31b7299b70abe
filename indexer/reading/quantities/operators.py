"""The vocabulary of comparison, which documents and queries share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.tokens import Tokens
from numseek.indexer.reading.text.words import split
from numseek.indexer.reading.wordlists import tables

Sense = Literal["less", "at_most", "more", "at_least", "around", "equal", "unequal"]
Meaning = TypeVar("Meaning")

NEGATED: Mapping[Sense, Sense] = {
    "less": "at_least",
    "at_most": "more",
    "more": "at_most",
    "at_least": "less",
    "around": "unequal",
    "equal": "unequal",
    "unequal": "equal",
}
_MIRRORED = (("age", "year"), ("age", "date"), ("speed", "duration"), ("thickness", "gauge"), ("weight", "gauge"))


class Adjective(NamedTuple):
    """A word such as "heavy", which names both a measure and a direction on it."""

    word: str
    comparative: str
    superlative: str
    rises: bool
    noun: str
    kind: str


class Operator(NamedTuple):
    """A phrase that compares, and the adjective that it was made from, if any."""

    phrase: str
    sense: Sense
    adjective: Adjective | None = None


class Phrases(Generic[Meaning]):
    """Finds the longest known phrase that starts, or ends, at a place in a list of lower-case words."""

    def __init__(self, meanings: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings = {split(phrase): meaning for phrase, meaning in meanings}
        # For each word, the lengths of the phrases that start or end with it, longest first.
        self._lengths_from: dict[str, dict[int, None]] = {}
        self._lengths_to: dict[str, dict[int, None]] = {}
        for words in sorted(self._meanings, key=len, reverse=True):
            self._lengths_from.setdefault(words[0], {})[len(words)] = None
            self._lengths_to.setdefault(words[-1], {})[len(words)] = None
        self.first_words, self.last_words = frozenset(self._lengths_from), frozenset(self._lengths_to)

    def starting(self, words: Sequence[str], start: int) -> tuple[Meaning, int] | None:
        """The meaning of the phrase that starts at `start`, and where it ends."""
        if 0 <= start < len(words) and words[start] in self.first_words:
            for length in self._lengths_from[words[start]]:
                if (key := tuple(words[start : start + length])) in self._meanings:
                    return self._meanings[key], start + len(key)
        return None

    def ending(self, words: Sequence[str], end: int) -> tuple[Meaning, int] | None:
        """The meaning of the phrase that ends just before `end`, and where it starts."""
        if 0 < end <= len(words) and words[end - 1] in self.last_words:
            for length in self._lengths_to[words[end - 1]]:
                if length <= end and (key := tuple(words[end - length : end])) in self._meanings:
                    return self._meanings[key], end - length
        return None


class Operators(NamedTuple):
    """The operators of one sort of text."""

    before: Phrases[Operator]
    after: Phrases[Operator]
    inside: Phrases[Operator]
    negators: frozenset[str]
    not_after: Mapping[str, frozenset[str]]


def listed(phrases: str) -> list[str]:
    """The items of a data file's comma-separated list."""
    return [phrase for item in phrases.split(",") if (phrase := item.strip())]


@cache
def adjectives() -> tuple[Adjective, ...]:
    """Every adjective that compares."""
    return tuple(
        Adjective(word, comparative, superlative, way == "up", noun, kind)
        for word, (comparative, superlative, way, noun, kind) in _table()["adjectives"].items()
    )


@cache
def operators(*sections: Literal["documents", "queries", "years"]) -> Operators:
    """The operators that any text has, with those of the named sections."""
    table = _table()
    before, after = _comparatives()
    inside: list[Operator] = []
    for section in (table, *(table[name] for name in sections)):
        for side, found in (("before", before), ("after", after), ("inside", inside)):
            for sense, phrases in section.get(side, {}).items():
                found += [Operator(phrase, sense) for phrase in listed(phrases)]
    return Operators(
        before=Phrases((operator.phrase, operator) for operator in before),
        after=Phrases((operator.phrase, operator) for operator in after),
        inside=Phrases((operator.phrase, operator) for operator in inside),
        negators=frozenset(listed(table["negators"])),
        not_after={phrase: frozenset(listed(words)) for phrase, words in table["not_after"].items()},
    )


@cache
def cue(name: str) -> frozenset[str]:
    """A list of the words that tell an operator from its look-alikes."""
    return frozenset(listed(_table()["cues"][name]))


def inner_sense(tokens: Tokens, mention: Mention, known: Operators) -> Sense | None:
    """The sense of an operator between a number and its unit, as in "3+ years" and "40 or more staff"."""
    if mention.rule == "sum":  # "2 cups plus 3 tablespoons"
        return None
    lower = tokens.lower
    for at in range(mention.first + 1, mention.after):
        if lower[at] in known.inside.first_words and (found := known.inside.starting(lower, at)):
            following = lower[found[1]]
            is_sum = (
                lower[at] == "+" and not tokens.gaps[at + 1] and (following[:1].isdecimal() or following in ("/", "-"))
            )
            return None if is_sum or "minus" in lower[at : mention.after] else found[0].sense
    return None


def sense_for(operator: Operator, value: Mention) -> Sense:
    """An operator's sense beside a value: older is an earlier year, faster a shorter time and thicker a lower gauge."""
    noun = operator.adjective.noun if operator.adjective else ""
    if (noun, "gauge" if value.unit == "gauge" else value.kind) in _MIRRORED:
        mirrored: dict[Sense, Sense] = {"less": "more", "more": "less", "at_most": "at_least", "at_least": "at_most"}
        return mirrored[operator.sense]
    return operator.sense


def _comparatives() -> tuple[list[Operator], list[Operator]]:
    before, after = [], []
    for adjective in adjectives():
        forms = {f"more {adjective.word}": adjective.rises, f"less {adjective.word}": not adjective.rises}
        if adjective.comparative:
            forms[adjective.comparative] = adjective.rises
        for form, rises in forms.items():
            before.append(Operator(f"{form} than", "more" if rises else "less", adjective))
            after += [
                Operator(f"{join} {form}", "at_least" if rises else "at_most", adjective) for join in ("or", "and")
            ]
        before.append(
            Operator(f"at least as {adjective.word} as", "at_least" if adjective.rises else "at_most", adjective)
        )
    return before, after


def _table() -> dict[str, Any]:
    return tables("operators.toml")
