"""A query as a row of words in which each value is one word, and the clauses that are read from it."""

import re
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field

from numseek.engine.query.vocabulary import FUNCTION_WORDS
from numseek.indexer.reading.quantities.operators import Operator, Sense
from numseek.indexer.reading.quantity import Mention

WORD = re.compile(r"[^\W_]+(?:['’][^\W\d_]+)?|[<>]/=|[<>=!~]=|=[<>]|<>|\S")
# Stands for a value. No real word is a space.
VALUE = " "
_JOINERS = ("-", "/", "&", ".")
_LONGEST_COMPOUND = 8


class Words:
    """The words of a query, in parallel lists. Indexing gives a word in lower case, or "" beyond either end.

    Attributes:
        values: The mentions at each position that holds a value. "140/90" is two mentions in one word.
    """

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self.text = text
        self.lower: list[str] = []
        self.spans: list[tuple[int, int]] = []
        self.values: dict[int, list[Mention]] = {}
        done = 0
        for mention in sorted(mentions, key=lambda mention: mention.start):
            if self.values and text[done : mention.start].strip().lower() in ("/", "x", "×", "*", "by"):
                joins = mention.kind == self.values[len(self) - 1][0].kind
            else:
                joins = mention.start < done
            if joins:
                self.values[len(self) - 1].append(mention)
                self.spans[-1] = self.spans[-1][0], max(done, mention.end)
            else:
                self._split(done, mention.start)
                self.values[len(self)] = [mention]
                self.lower.append(VALUE)
                self.spans.append((mention.start, mention.end))
            done = max(done, mention.end)
        self._split(done, len(text))
        self._joiners = {
            at
            for at, word in enumerate(self.lower)
            if word in _JOINERS
            and (self.touches_previous(at) and self[at - 1].isalnum())
            and (self.touches_previous(at + 1) and self[at + 1].isalnum())
        }

    def __len__(self) -> int:
        return len(self.lower)

    def __getitem__(self, at: int) -> str:
        return self.lower[at] if 0 <= at < len(self.lower) else ""

    def source(self, first: int, last: int) -> str:
        """The text of the words from `first` up to `last`, as written."""
        return self.text[self.spans[first][0] : self.spans[last - 1][1]] if first < last else ""

    def phrase(self, first: int, last: int) -> str:
        """The same in lower case, with single spaces."""
        return " ".join(self.source(first, last).lower().split())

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
        """A copy with a comma in each of these positions, which no phrase reaches across."""
        other = copy(self)
        other.lower = ["," if at in positions else word for at, word in enumerate(self.lower)]
        return other

    def _split(self, start: int, end: int) -> None:
        for found in WORD.finditer(self.text, start, end):
            self.lower.append(found[0].lower().replace("’", "'"))
            self.spans.append(found.span())


@dataclass(slots=True)
class Clause:
    """A value and the words around it that make it a condition. Each rule fills in its part.

    Attributes:
        at: The value's position among the words.
        floor: The first position that no earlier clause has taken.
        first: The clause's first word.
        last: The position after its last word.
        sense: How it compares, or None while no operator has been found.
        reach: How far "give or take" or "within ... of" lets it stray, in the value's unit.
        kept: Positions inside the clause that stay in the topic.
        apart: Positions outside it that leave the topic.
    """

    at: int
    mentions: list[Mention]
    floor: int
    first: int
    last: int
    operator: Operator | None = None
    sense: Sense | None = None
    negated: bool = False
    reach: float | None = None
    attribute: str | None = None
    kept: list[int] = field(default_factory=list)
    apart: list[int] = field(default_factory=list)

    @property
    def value(self) -> Mention:
        """The first of its mentions."""
        return self.mentions[0]

    @property
    def is_bare(self) -> bool:
        """Whether the value is a number with no unit, though it may have a period: "1800 a month"."""
        return self.value.kind == "count" and (self.value.unit or "count / ").startswith("count / ")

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
