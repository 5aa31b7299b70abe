"""A query as a row of words in which each value is one word, and the clauses that are read from it."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from numseek.engine.query.vocabulary import FUNCTION_WORDS
from numseek.indexer.reading.lexicon import lexicon, word_class
from numseek.indexer.reading.quantities.operators import Operator, Sense
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.words import tokens_of_words

# Stands for a value. No real word is a space.
VALUE = " "
_JOINERS = frozenset("-/&.")
_START = attrgetter("start")
_LONGEST_COMPOUND = 8
_BETWEEN_SIDES = word_class("times") | {"/"}


class Words(dict[int, str]):
    """The words of a query, in parallel lists. Indexing gives a word in lower case, or "" beyond either end.

    Attributes:
        text: The query without its markup.
        spans: Where each word lies in that text.
        tokens: Each word's positions among the reading's tokens.
        values_at: The mentions at each position that holds a value. "140/90" is two mentions in one word.
    """

    def __init__(self, reading: Reading, mentions: Sequence[Mention]) -> None:
        self.reading, self.text = reading, reading.written
        self.lower: list[str] = []
        self.spans: list[tuple[int, int]] = []
        self.tokens: list[range] = []
        self.values_at: dict[int, list[Mention]] = {}
        done = 0
        for mention in sorted(mentions, key=_START):
            last = self.values_at.get(len(self.lower) - 1)
            is_side = last and last[0].kind == mention.kind and mention.first == done + 1
            if last and (mention.first < done or (is_side and reading.lower[done] in _BETWEEN_SIDES)):
                last.append(mention)
                self.spans[-1] = self.spans[-1][0], max(self.spans[-1][1], mention.end)
                self.tokens[-1] = range(self.tokens[-1].start, max(done, mention.after))
            else:
                self._add_words(done, mention.first)
                if (start := reading.start(mention.first)) < mention.start:  # the "sub" of "subzero"
                    self._add(reading.text[start : mention.start].lower(), (start, mention.start), range(done, done))
                self.values_at[len(self.lower)] = [mention]
                self._add(VALUE, (mention.start, mention.end), range(mention.first, mention.after))
            done = max(done, mention.after)
        self._add_words(done, reading.count)
        self.update(enumerate(self.lower))
        has_marks = not _JOINERS.isdisjoint(self.lower)
        self._joiners = {at for at, word in self.items() if word in _JOINERS and self._joins(at)} if has_marks else ()

    def __missing__(self, at: int) -> str:
        return ""

    def source(self, first: int, last: int) -> str:
        """The text of the words from `first` up to `last`, as written."""
        return self.text[self.spans[first][0] : self.spans[last - 1][1]] if first < last else ""

    def phrase(self, first: int, last: int) -> str:
        """The same in lower case, with single spaces."""
        return " ".join(self.source(first, last).lower().split())

    def term(self, at: int) -> str:
        """The word, or the lexicon's pair that it ends: "market cap"."""
        return lexicon().pair(self[at - 1], self[at]) or self[at]

    def holding(self, tokens: Iterable[int]) -> list[int]:
        """The positions of the words that these tokens belong to, in order."""
        return sorted({bisect_right(self.tokens, token, key=_START) - 1 for token in tokens})

    def touches_previous(self, at: int) -> bool:
        """Whether no space comes before this word."""
        return 0 < at < len(self) and self.spans[at - 1][1] == self.spans[at][0]

    def is_joiner(self, at: int) -> bool:
        """Whether this is the mark inside a word such as "p/e" or "follow-up"."""
        return at in self._joiners

    def is_content(self, at: int) -> bool:
        """Whether this word can be part of a noun phrase."""
        word = self[at]
        if word in FUNCTION_WORDS and word != "&":
            return self.is_joiner(at - 1) or self.is_joiner(at + 1)
        return word[:1].isalnum() or self.is_joiner(at)

    def compound_start(self, at: int) -> int:
        """The first position of the word, such as "debt-to-equity", that has a part at this one."""
        first = at
        while self.is_joiner(first - 1) and at - first < _LONGEST_COMPOUND:
            first -= 2
        return first

    def without(self, positions: Collection[int]) -> "Words":
        """The same with a comma in each of these positions, which no phrase reaches across."""
        if not positions:
            return self
        other = Words.__new__(Words)
        vars(other).update(vars(self))
        other.lower = ["," if at in positions else word for at, word in enumerate(self.lower)]
        other.update(enumerate(other.lower))
        return other

    def _joins(self, at: int) -> bool:
        is_inside = self[at - 1].isalnum() and self[at + 1].isalnum()
        return is_inside and self.touches_previous(at) and self.touches_previous(at + 1)

    def _add_words(self, first: int, after: int) -> None:
        if first >= after:
            return
        lower = self.reading.lower
        words = tokens_of_words(self.reading, first, after)
        if "\n" in self.text:
            words = [word for word in words if lower[word.start] != "\n"]
        self.tokens += words
        self.spans += self.reading.spans(words)
        are_tokens = len(words) == after - first
        self.lower += lower[first:after] if are_tokens else ["".join(lower[word.start : word.stop]) for word in words]

    def _add(self, word: str, span: tuple[int, int], tokens: range) -> None:
        self.lower.append(word)
        self.spans.append(span)
        self.tokens.append(tokens)


@dataclass(slots=True)
class Clause:
    """A value and the words around it that make it a condition. Each rule fills in its part.

    Attributes:
        at: The value's position among the words.
        value: The first of its mentions.
        floor: The first position that no earlier clause has taken.
        first: The clause's first word.
        last: The position after its last word.
        sense: How it compares, or None while no operator has been found.
        reach: How far "give or take" or "within ... of" lets it stray, in the value's unit.
        bound: Copies of its mentions, with what the binder found for them.
        named: The positions of the words that the binder found.
        modifiers: The words between its number and its count noun: "gold" in "10 gold medals".
        rules: The names of the rules that told something of it. They are all there only if it `is_traced`.
        kept: Positions inside the clause that stay in the topic.
        apart: Positions outside it that leave the topic.
    """

    at: int
    mentions: list[Mention]
    floor: int
    first: int
    last: int
    is_traced: bool
    operator: Operator | None = None
    sense: Sense | None = None
    negated: bool = False
    reach: float | None = None
    attribute: str | None = None
    bound: list[Mention] = field(default_factory=list)
    named: Sequence[int] = ()
    modifiers: str = ""
    rules: list[str] = field(default_factory=list)
    kept: list[int] = field(default_factory=list)
    apart: list[int] = field(default_factory=list)
    value: Mention = field(init=False)

    def __post_init__(self) -> None:
        self.value = self.mentions[0]

    @property
    def is_bare(self) -> bool:
        """Whether the value is a number with no unit, though it may have a period: "1800 a month"."""
        return self.value.kind == "count" and (self.value.unit or "count / ").startswith("count / ")

    @property
    def is_date(self) -> bool:
        """Whether the value is a year or a date."""
        return self.value.kind in ("year", "date")

    @property
    def is_count_noun(self) -> bool:
        """Whether the value counts something: "3 bedrooms"."""
        return self.value.kind == "count" and not self.is_bare

    @property
    def is_range(self) -> bool:
        """Whether the value has two different ends."""
        return self.value.low != self.value.high

    @property
    def head(self) -> str:
        """The attribute's last word, or "" if there is no attribute."""
        return (self.attribute or "").replace("-", " ").rpartition(" ")[2]

    @property
    def number(self) -> float:
        """The value, or the lower end of a range."""
        return self.value.low or 0.0
