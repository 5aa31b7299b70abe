"""A candidate for a number's attribute."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from numseek.indexer.reading.facts.tokens import Token

LONGEST_RUN = 4
BEING = frozenset({"is", "are", "was", "were"})
ARTICLES = frozenset({"a", "an", "the", "its", "their", "his", "her", "this", "our", "your"})


class Tie(IntEnum):
    """How surely a phrase belongs to the number."""

    NONE = 0
    LOOSE = 1  # ordinary words that happen to be near
    DISTANT = 2  # a measure word elsewhere in the clause
    LINKED = 3  # ordinary words that grammar ties to it: "creatinine of", "of flour"
    MEASURE = 4  # a measure word that grammar ties to it
    FIELD = 5  # "Weight:"


@dataclass(slots=True)
class Phrase:
    """Words on one side of a number.

    Attributes:
        used: How many tokens after the number it takes up.
        change: "increase" or "decrease" if the number is the size of one, or "previous" if one began there.
    """

    words: Sequence[Token]
    tie: Tie
    used: int = 0
    change: str = ""


NOTHING = Phrase((), Tie.NONE)


def names_measure(words: Sequence[Token], kind: str) -> bool:
    return any(kind in word.kinds for word in words)
