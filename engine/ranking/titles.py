"""Reads what a listing's title says that it is: a "TV wall bracket" and a "bracket for TVs" are no TV."""

import re
import tomllib
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.resources import files

from numseek.indexer.terms import WORD, terms

_BREAK = re.compile(r"[,;:|()\[\]\n!?+]|\.(?:\s|$)|\s[-\u2013\u2014/]\s|\bw/")
_MEASURE = re.compile(r"\d+[a-z]{2,}")
_ABBREVIATION = re.compile(r"([b-df-hj-np-tv-xz]{1,3}[b-df-hj-np-rtv-xz])s?")
_FARTHEST_HEAD = 4  # words after the one asked about: "iPhone 15 Pro Max case"


class Says(Enum):
    """What a title says of a noun."""

    IS = auto()
    IS_ANOTHER = auto()
    NOTHING = auto()


@cache
def listed(name: str) -> frozenset[str]:
    """The words of a list in data/titles.toml."""
    return frozenset(tomllib.loads(files(__package__).joinpath("data/titles.toml").read_text("utf-8"))[name].split())


@cache
def _synonyms() -> dict[str, list[str]]:
    groups = [[each for stem in terms(line) for each in _with_plural(stem)] for line in listed("synonyms")]
    return {stem: group for group in groups for stem in group}


def _with_plural(stem: str) -> list[str]:
    """The stemmer leaves the plural of an abbreviation as it is: "TVs", "SSDs"."""
    return [match[1], match[1] + "s"] if (match := _ABBREVIATION.fullmatch(stem)) else [stem]


@lru_cache(maxsize=1 << 14)
def spellings(stem: str) -> list[str]:
    """The stems that name the same thing, the usual one first."""
    return _synonyms().get(stem) or _with_plural(stem)


def usual_stems(text: str) -> list[str]:
    """A text's terms, with one stem for all of a thing's names."""
    return [spellings(stem)[0] for stem in terms(text)]


@cache
def _stems(*names: str) -> frozenset[str]:
    return frozenset(usual_stems(" ".join(word for name in names for word in listed(name))))


@cache
def _restatements() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(usual_stems(pair)) for pair in listed("restating"))


@lru_cache(maxsize=1 << 14)
def is_goods(stem: str) -> bool:
    """Whether this is a common noun for something sold."""
    return spellings(stem)[0] in _stems("goods", "accessories")


def restates(noun: str, other: str | None) -> bool:
    """Whether the two may be said of one thing."""
    return noun == other or (noun, other) in _restatements() or (other, noun) in _restatements()


def split_at_preposition(phrase: str) -> tuple[list[str], list[str]]:
    """The stems that name the thing, and those that say what it is for, with or from."""
    thing: list[str] = []
    rest: list[str] = []
    part, prepositions = thing, listed("prepositions")
    for at, word in enumerate(WORD.findall(phrase.casefold())):
        if word in prepositions and at:
            part = rest
        part += _stems_of_word(word)
    return thing, rest


@lru_cache(maxsize=1 << 14)
def _stems_of_word(word: str) -> tuple[str, ...]:
    return tuple(usual_stems(word))


def judge(title: str, noun: str) -> tuple[Says, str | None]:
    """Whether the title names the thing with this stem, and the noun that it names instead, if one is known."""
    sold: str | None = None
    for phrase in _BREAK.split(title):
        thing, rest = split_at_preposition(phrase)
        if noun in thing and sold is None:
            other = _head_after(thing[len(thing) - thing[::-1].index(noun) :], noun)
            return (Says.IS_ANOTHER, other) if other else (Says.IS, None)
        if noun in thing:
            break
        if sold is None and (nouns := [stem for stem in thing if is_goods(stem)]):
            sold = nouns[-1]
        if noun in rest:
            return (Says.IS_ANOTHER, sold) if sold else (Says.NOTHING, None)
    return Says.NOTHING, None if restates(noun, sold) else sold


def _head_after(following: list[str], noun: str) -> str | None:
    heads = _stems("goods", "accessories") if is_goods(noun) else _stems("accessories")
    for stem in following[:_FARTHEST_HEAD]:
        if _MEASURE.fullmatch(stem):  # a list of features has begun: "phone 5000mAh battery"
            break
        if stem in heads and (noun, stem) not in _restatements():
            return stem
    return None
