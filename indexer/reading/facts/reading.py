"""A number while its attribute is being worked out."""

from dataclasses import dataclass

from numseek.indexer.reading.facts.phrase import Tie
from numseek.indexer.reading.facts.tokens import Token
from numseek.indexer.reading.quantity import Mention


@dataclass(slots=True)
class Reading:
    """A number and what has been found for it.

    Attributes:
        gap: The tokens before it that the number before has not claimed.
        from_before: Its words stand before it, and so may also cover the numbers after it.
        change: As in Phrase.
    """

    mention: Mention
    gap: list[Token]
    words: list[Token]
    tie: Tie
    from_before: bool
    change: str

    def take(self, other: "Reading") -> None:
        self.words, self.tie, self.from_before = other.words, other.tie, other.from_before
