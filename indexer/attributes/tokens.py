"""Cuts the text beside a number into classified words."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from numseek.indexer.attributes.lexicon import ANY_KIND, HINT, lexicon


class Part(IntEnum):
    """What a token does in a phrase."""

    CONTENT = 0
    EMPTY = 1
    FILLER = 2
    LINK = 3
    JOINT = 4
    COLON = 5
    DASH = 6
    PAUSE = 7
    OTHER = 8
    STOP = 9


class Token(NamedTuple):
    """A word or mark.

    Attributes:
        kinds: The kinds of quantity whose measure it names.
        hinted: Those, and the kinds whose measure it may name.
        qualifier: It tells one reading from another, as "front", "overall" and "monthly" do.
        change: "increase", "decrease" or "change" if it tells of one.
    """

    text: str
    part: Part
    capital: bool = False
    kinds: frozenset[str] = frozenset()
    hinted: frozenset[str] = frozenset()
    qualifier: bool = False
    verb: bool = False
    change: str = ""


_TOKEN = re.compile(
    r"""
      [a-z]+(?![a-z\d])                     # the commonest case first
    | (?:Sp|Hb|LP|G)?[A-Za-z]+\d[A-Za-z\d]* # HbA1c, DDR4, i5
    | [A-Z]+(?![a-z]{2})s?                  # the capitals of "WAMonthly", and "SSDs"
    | [^\W\d_][^\W\d_A-Z]*
    | \d[\d.,]*\d | \d
    | </?[A-Za-z][^<>]{0,60}> | &\#?\w{2,8};
    | \n | \S
    """,
    re.VERBOSE,
)
_BLOCK_TAG = re.compile(r"</?(?:br|p|li|ul|ol|div|tr|h\d|table|dt)\b")
_MARKS = {
    **dict.fromkeys(":=", Part.COLON),
    **dict.fromkeys("-–—~≈<>≤≥\"'’“”*_", Part.DASH),
    **dict.fromkeys(",/()[]+&×", Part.PAUSE),
    **dict.fromkeys(".;!?|\n•·", Part.STOP),
}
_ABBREVIATIONS = frozenset({"approx", "max", "min", "avg", "est", "ca", "wt", "ht", "dia", "temp", "no", "vs", "cap"})
_CHANGES = ("increase", "decrease", "change")


def tokenize(text: str) -> list[Token]:
    """The tokens of a short stretch of text, without inline markup."""
    words = lexicon()
    openers = words.pair_openers
    tokens: list[Token] = []
    last = ""
    for token in map(_classify, _TOKEN.findall(text)):
        if token is None or (token.text == "." and last in _ABBREVIATIONS):
            continue
        if last in openers and (pair := words.pair(last, token.text)):
            token = tokens[-1] = _word(pair, tokens[-1].capital)
        else:
            tokens.append(token)
        last = token.text
    return tokens


@lru_cache(maxsize=1 << 16)
def _classify(raw: str) -> Token | None:
    text = raw.lower()
    if raw[0].isalpha():
        return _word(text, raw[0].isupper() and (len(raw) == 1 or not raw.isupper()))
    if len(raw) > 1 and raw[0] in "<&":
        return Token("\n", Part.STOP) if _BLOCK_TAG.match(text) else None
    return Token(text, _MARKS.get(raw, Part.OTHER))


@lru_cache(maxsize=1 << 12)
def _word(text: str, capital: bool) -> Token:
    words = lexicon()
    for part, members in (
        (Part.LINK, words.links),
        (Part.FILLER, words.fillers),
        (Part.JOINT, words.joints),
        (Part.STOP, words.stops),
    ):
        if text in members:
            return Token(text, part)
    entry = words.entry(text)
    named = frozenset(kind for concept, weight in entry.senses.items() if weight > HINT for kind in concept.kinds)
    hinted = frozenset(kind for concept in entry.senses for kind in concept.kinds)
    change = next((name for name in _CHANGES if entry.senses.get(words.concepts[name], 0) > HINT), "")
    qualifier = bool(entry.sides) or text in words.wholes or (text in words.periods and text != words.periods[text])
    if text in words.empty and not named:
        part = Part.EMPTY
    elif not entry.senses and not text.isalpha() and " " not in text and sum(map(str.isdigit, text)) > 2:
        part = Part.OTHER  # a model number
    else:
        part = Part.CONTENT
    return Token(text, part, capital, named - {ANY_KIND}, hinted - {ANY_KIND}, qualifier, words.is_verb(text), change)
