"""A number while its attribute is being worked out."""

from collections.abc import Sequence
from dataclasses import dataclass

from numseek.indexer.reading.facts.phrase import Tie
from numseek.indexer.reading.facts.tokens import Token
from numseek.indexer.reading.quantity import Mention


@dataclass(slots=True)
class Slot:
    """A number and what has been found for it.

    Attributes:
        gap: The tokens before it that the number before has not claimed.
        from_before: Its words stand before it, and so may also cover the numbers after it.
        rule: The name of the last rule that gave it words.
        change: As in Phrase.
        told: As in Phrase.
    """

    mention: Mention
    gap: list[Token]
    words: list[Token]
    tie: Tie
    from_before: bool
    rule: str
    change: str = ""
    told: Sequence[Token] = ()

    def take(self, other: "Slot", rule: str) -> None:
        self.words, self.tie, self.from_before, self.rule = other.words, other.tie, other.from_before, rule
