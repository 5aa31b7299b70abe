"""A candidate for a number's attribute, and the runs of words that make one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from numseek.indexer.reading.facts.tokens import CONTENT, EMPTY, Token
from numseek.indexer.reading.lexicon import word_class

# The most words in a plain run, and in a whole attribute.
LONGEST_RUN, MOST_WORDS = 4, 6
# How many tokens before a number its measure word may stand.
FARTHEST_MEASURE = 14
BEING, ARTICLES = word_class("being"), word_class("articles")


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
        rule: The name of the rule that read it.
        used: How many tokens after the number it takes up.
        change: "increase" or "decrease" if the number is the size of one, or "previous" if one began there.
        told: Words that name the number too, but stay out of its attribute: the "fell" of a decrease.
    """

    words: Sequence[Token]
    tie: Tie
    rule: str
    used: int = 0
    change: str = ""
    told: Sequence[Token] = ()


NOTHING = Phrase((), Tie.NONE, "")


def names_measure(words: Sequence[Token], kind: str) -> bool:
    return any(kind in word.kinds for word in words)


def owners(words: Sequence[Token], kind: str) -> list[Token]:
    """The words that say whose measure it is: "overall", a part, or any noun just before the measure word."""
    return [
        word
        for word, following in zip(words, [*words[1:], None], strict=False)
        if word.qualifier
        or kind in word.aside
        or (following and kind in following.kinds and kind not in word.hinted and not word.verb)
    ]


def is_measure_noun(tokens: list[Token], at: int, kind: str) -> bool:
    """For a word such as "range": "a range of 300 km" has a measure, but "depths range from 5 m" has a verb."""
    return kind in tokens[at].kinds and not (at and kind in tokens[at - 1].kinds)


def run_before(tokens: list[Token], at: int, kind: str) -> tuple[list[Token], int]:
    """The run of content words that ends at `at`, and the place before it."""
    words: list[Token] = []
    while at >= 0 and len(words) < LONGEST_RUN:
        token = tokens[at]
        if token.part == CONTENT or (token.part == EMPTY and is_measure_noun(tokens, at, kind)):
            words.append(token)
        elif not (token.text == "-" and words and at and tokens[at - 1].part == CONTENT and not words[-1].capital):
            break
        at -= 1
    words.reverse()
    return words, at
