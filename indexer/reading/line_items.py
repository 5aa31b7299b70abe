"""Splits a label or a query into terms, of which a whole line of the accounts is one: "cost of goods sold"."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, product
from typing import Literal, NamedTuple

from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.wordlists import DATA, tables

ALIASES = DATA / "line_aliases.json"
Sort = Literal["earned", "spent", "held", "shares", "counts", "alike"]

_WORD = deferred(r"non-gaap|[^\W_]+(?:(?:[&'’]|\.(?=[^\W\d]))[^\W_]+)*|%")
_WHOLE = (
    "used",
    "marketing",
    "international",
    "organic",
    "amortized",
    "investing",
    "corporate",
)  # their stems are other words'
_LONGEST = 16  # words of an item
_MACRO = deferred("[A-Z]+")
_MARKS = deferred(r"['’]s$|[&'’.]")
# What follows one of these only says how a figure was reached.
_ASIDE = deferred(
    r"\([^()]*\)?|(?:\bnet of\b(?! cash)|, (?:less|at cost)\b"
    r"|\b(?:excluding|exclusive of|including|includes|inclusive of)\b|[;$]).*"
)


class Item(NamedTuple):
    """A line of the accounts, or other words that mean the same. data/line_items.toml explains the sorts."""

    name: str
    sort: Sort


Wordings = dict[tuple[str, ...], tuple[Item, bool] | None]
_Template = tuple[list[str], Item, bool]  # its slots, and whether it is loose


class Term(NamedTuple):
    """A word, or the words of an item. `start` and `end` are its span in the phrase.

    Attributes:
        is_loose: Whether these words are only near enough to the item.
    """

    stems: tuple[str, ...]
    item: Item | None = None
    is_loose: bool = False
    start: int = 0
    end: int = 0

    @property
    def is_light(self) -> bool:
        """Whether a label means the same without it."""
        return self.item.name == "statement" if self.item else self.stems[0] in listed("light")

    @property
    def is_measure(self) -> bool:
        return self.item is not None and self.item.sort != "alike"


@lru_cache(maxsize=1 << 16)
def term_stem(word: str) -> str:
    """What stands for a lower-case word in a term."""
    word = _MARKS.sub("", word)
    return word if word in _WHOLE else lexicon().stem(word)


@cache
def spelled(name: str) -> frozenset[str]:
    """A list under [words]."""
    return frozenset(tables("line_items.toml")["words"][name].split())


@cache
def listed(name: str) -> frozenset[str]:
    """The stems of a list under [words]."""
    return frozenset(map(term_stem, spelled(name)))


@cache
def _templates(*, learned: bool) -> dict[str, list[_Template]]:
    """The phrases of line_items.toml, under each stem that they may start with."""
    data = dict(tables("line_items.toml"))
    macros, _ = data.pop("macros"), data.pop("words")
    found = defaultdict(list)
    aliases = json.loads(ALIASES.read_text("utf-8"))["aliases"] if learned else {}
    for sort, items in data.items():
        for name, phrases in items.items():
            item = Item(name, sort)  # type: ignore[arg-type]
            for phrase in [*map(str.strip, phrases.split(",")), *(f"~{_bare(one)}" for one in aliases.get(name, ()))]:
                slots = _MACRO.sub(lambda macro: macros[macro[0]], phrase.lstrip("~")).split()
                for stem in _first_stems(slots):
                    found[stem].append((slots, item, phrase[0] == "~"))
    return dict(found)


@cache
def _choices(slot: str) -> list[tuple[str, ...]]:
    """The stems of each word that may fill a slot such as "cost|costs?"."""
    words = slot.rstrip("?").split("|") + [""] * slot.endswith("?")
    return [tuple(stem for stem, _, _ in _words(word)) for word in words]


def _first_stems(slots: list[str]) -> set[str]:
    stems = set()
    for choices in map(_choices, slots):
        stems |= {choice[0] for choice in choices if choice}
        if all(choices):
            break
    return stems


@cache
def _wordings(first: str, *, learned: bool) -> Wordings:
    """The item of each wording that starts with a stem and whether it is loose, and None for what only starts one."""
    found: Wordings = {}
    for slots, item, is_loose in _templates(learned=learned)[first]:
        for words in product(*map(_choices, slots)):
            if (stems := tuple(chain.from_iterable(words)))[:1] == (first,):
                found |= {stems[:end]: None for end in range(1, len(stems)) if stems[:end] not in found}
                found[stems] = found.get(stems) or (item, is_loose)
    return found


def _bare(alias: str) -> str:
    """An alias without its light words, which would hide the shorter wordings that skip them."""
    return " ".join(alias[start:end] for stem, start, end in _words(alias) if stem not in listed("light"))


@lru_cache(maxsize=1 << 14)
def terms_in(phrase: str) -> tuple[Term, ...]:
    """A phrase's terms in order. Of items that overlap, the first and longest is taken."""
    return tuple(_terms(_words(phrase), learned=True))


def listed_terms_in(phrase: str) -> tuple[Term, ...]:
    """As `terms_in`, without the wordings that were learned."""
    return tuple(_terms(_words(phrase), learned=False))


def _words(phrase: str) -> list[tuple[str, int, int]]:
    idle = spelled("idle")
    return [
        (term_stem(found[0]), *found.span())
        for found in _WORD.finditer(phrase.lower().replace("’", "'"))
        if found[0].removesuffix("'s") not in idle
    ]


def _terms(words: list[tuple[str, int, int]], *, learned: bool) -> Iterator[Term]:
    light, first_stems, at = listed("light"), _templates(learned=learned), 0
    while at < len(words):
        wordings = _wordings(words[at][0], learned=learned) if words[at][0] in first_stems else {}
        stems: tuple[str, ...] = ()
        term, after = Term((words[at][0],), None, False, *words[at][1:]), at + 1
        skipped: list[Term] = []
        inside: list[Term] = []
        for place in range(at, len(words)):
            stem, start, end = words[place]
            if (*stems, stem) in wordings:
                stems += (stem,)
                if found := wordings[stems]:
                    term, after, inside = Term(stems, *found, term.start, end), place + 1, skipped.copy()
            elif stems and stem in light:
                skipped.append(Term((stem,), None, False, start, end))
            else:
                break
        if (
            term.item
            and words[at][0] in light
            and next(_terms(words[at + 1 : at + _LONGEST], learned=learned), Term(())).end > term.end - term.is_loose
        ):
            term, after, inside = (
                Term((words[at][0],), None, False, *words[at][1:]),
                at + 1,
                [],
            )  # "segment income before tax"
        yield from (*inside, term)
        at = after


@lru_cache(maxsize=1 << 14)
def measures_in(phrase: str) -> tuple[Term, ...]:
    """The lines of the accounts that a phrase names, outside its asides."""
    return tuple(term for term in terms_in(split_asides(phrase)[0]) if term.is_measure)


@cache
def stems_for(item: Item) -> frozenset[str]:
    """The words of all of an item's wordings."""
    wordings = chain.from_iterable(_wordings(first, learned=True).items() for first in _templates(learned=True))
    return frozenset(stem for stems, found in wordings if found and found[0] == item for stem in stems)


def split_asides(label: str) -> tuple[str, str]:
    """A label without its brackets and its "net of …", and those."""
    return _ASIDE.sub(lambda aside: " " * len(aside[0]), label), " ".join(_ASIDE.findall(label))


@lru_cache(maxsize=1 << 14)
def pole_of(phrase: str) -> tuple[int, bool]:
    """1 if a phrase names a gain, -1 if a drain and else 0, and whether it says what a negative figure would be."""
    main, asides = (
        [(stem in listed("gains")) - (stem in listed("drains")) for stem in _polar(part)]
        for part in split_asides(phrase)
    )
    items = [term.item.sort for term in measures_in(phrase) if term.item]
    pole = next(filter(None, main), -1 if items[:1] == ["spent"] else int(items[:1] == ["earned"]))
    return pole, -pole in main + asides


def _polar(phrase: str) -> list[str]:
    return list(map(term_stem, _WORD.findall(re.sub(r"\bincome tax|taxes on \w+|before .*", "", phrase.lower()))))
