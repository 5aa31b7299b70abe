"""The query parser's word lists, read from its data files."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numseek.indexer.reading.quantities.nouns import singular_of
from numseek.indexer.reading.quantities.operators import Phrases, listed, operators


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / name).read_text(encoding="utf-8"))


def _set(words: str) -> frozenset[str]:
    return frozenset(listed(words))


def _phrases(phrases: str) -> Phrases[str]:
    return Phrases((phrase, phrase) for phrase in listed(phrases))


def _inflected(verbs: str) -> Iterator[str]:
    """Each verb with every ending that it might take. The forms that English lacks never match."""
    for verb in listed(verbs):
        stem = verb.removesuffix("e")
        yield from (
            verb,
            f"{verb}s",
            f"{verb}es",
            f"{stem}ed",
            f"{stem}ing",
            f"{verb}{verb[-1]}ing",
            f"{verb}{verb[-1]}ed",
        )
        if verb.endswith("y"):
            yield from (f"{verb[:-1]}ies", f"{verb[:-1]}ied")


_GRAMMAR, _MEASURES = _load("grammar.toml"), _load("measures.toml")

ARTICLES = _set(_GRAMMAR["articles"])
INTRODUCERS = _set(_GRAMMAR["introducers"])
RELATIVES = _set(_GRAMMAR["relatives"])
AUXILIARIES = _set(_GRAMMAR["auxiliaries"])
PREPOSITIONS = _set(_GRAMMAR["prepositions"])
CONJUNCTIONS = _set(_GRAMMAR["conjunctions"])
PRONOUNS = _set(_GRAMMAR["pronouns"])
PRAISE = _set(_GRAMMAR["praise"])
WISHES = _set(_GRAMMAR["wishes"])
NOT_AMOUNT_AFTER = _set(_GRAMMAR["not_amount_after"])
NEGATORS = operators("queries").negators
FUNCTION_WORDS = (
    ARTICLES | INTRODUCERS | RELATIVES | AUXILIARIES | PREPOSITIONS | CONJUNCTIONS | PRONOUNS | NEGATORS
) | (_set(_GRAMMAR["hedges"]) | _set(_GRAMMAR["closings"]) | {"more", "less", "most", "least"}) - {"total"}

HEDGES = _phrases(_GRAMMAR["hedges"])
RANGE_BEFORE = _phrases(_GRAMMAR["range_before"])
RANGE_AFTER = _phrases(_GRAMMAR["range_after"])
OPENINGS = _phrases(_GRAMMAR["openings"])
CLOSINGS = _phrases(_GRAMMAR["closings"])
COMPOUNDS = _phrases(_GRAMMAR["compounds"])

SORT_COMMANDS = _phrases(_GRAMMAR["sort"]["commands"])
SORT_DESCENDING = Phrases(
    (phrase, way == "descending") for way in ("ascending", "descending") for phrase in listed(_GRAMMAR["sort"][way])
)
BEST_WHEN_HIGH = _set(_GRAMMAR["sort"]["best_when_high"])
SORT_PARTICIPLES: dict[str, str] = _GRAMMAR["sort"]["participles"]
FIXED_AFTER_SUPERLATIVE = _set(_GRAMMAR["sort"]["fixed"]["after"])

PARTS = _set(_MEASURES["parts"])
STANDALONE = _set(_MEASURES["standalone"])
VAGUE = _set(_MEASURES["vague"])
EXTREMES = _set(_MEASURES["extremes"])
MODIFIERS = _set(_MEASURES["modifiers"])
PEOPLE = _set(_MEASURES["people"])
COUNTED = _set(_MEASURES["counted"])
ROOMS = frozenset(("bedroom", "bathroom"))
VALUED = _set(_MEASURES["valued"])
ALSO_NOUNS = frozenset(form for form in _inflected(_MEASURES["also_nouns"]) if not form.endswith("ed"))
DATED = _set(_MEASURES["dated"])
LIGHT_VERBS = frozenset(_inflected(_MEASURES["light_verbs"]))


def singular(word: str) -> str:
    """A word without its plural ending, if it has one."""
    return singular_of(word) or word


class Measures:
    """The words that can say what one kind of value measures."""

    def __init__(self, *kinds: str) -> None:
        tables = [_MEASURES[kind] for kind in kinds]
        self._nouns = frozenset(word for table in tables for word in listed(table["nouns"]))
        self._things = frozenset(word for table in tables for word in listed(table.get("things", "")))
        self.verbs = frozenset(form for table in tables for form in _inflected(table.get("verbs", "")))

    def has_noun(self, word: str) -> bool:
        """Whether the word is an attribute wherever it stands."""
        return word in self._nouns or singular_of(word) in self._nouns

    def has_thing(self, word: str) -> bool:
        """Whether the word can be either an attribute or the thing sought."""
        return (word in self._things or singular_of(word) in self._things) and not self.has_noun(word)

    def has(self, word: str) -> bool:
        """Whether the word is a noun of either sort."""
        return self.has_noun(word) or self.has_thing(word)


_KINDS = [name for name, table in _MEASURES.items() if isinstance(table, dict) and name != "any"]
_BY_KIND = {kind: Measures(kind, "any") for kind in _KINDS}
_OWN = {kind: Measures(kind) for kind in _KINDS}
ANY_MEASURE = Measures("any", *_KINDS)


def measures_of(kind: str) -> Measures:
    """The words for one kind of value."""
    return _BY_KIND.get(kind) or _BY_KIND["other"]


def kind_named_by(noun: str) -> str | None:
    """The kind of value that a noun measures, if there is only one."""
    kinds = [kind for kind, measures in _OWN.items() if measures.has_noun(noun)]
    return kinds[0] if len(kinds) == 1 and kinds[0] not in ("other", "count") else None
