"""A general lexicon of what numbers measure, shared by documents and queries."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import Stemmer

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.wordlists import tables

NAME, HINT = 1.0, 0.75
ANY_KIND = "*"

_AMERICAN = {"our": "or", "tre": "ter", "bre": "ber", "aem": "em", "isation": "ization", "oestr": "estr"}
_BRITISH = deferred(r"(?<=[a-z]{3})our(?=s?$)|(?<=[a-z]{2})[tb]re(?=s?$)|aem|isation|^oestr")
_MAY_BE_BRITISH = deferred("|".join(_AMERICAN))
_PARTICIPLE = deferred(r"\w*[aeiouy]\w*(?:(?<!e)ed|ing)")
_DOUBLES_ITS_END = deferred(r"[^aeiou]*[aeiou][^aeiouwxy]|\w+mit")
# By its last letter, the endings that a word may have, each with the letters that it replaced.
_ENDINGS = {
    "s": (("s", ""), ("ies", "y"), ("es", "")),
    "d": (("ed", ""), ("ed", "e")),
    "g": (("ing", ""), ("ing", "e")),
}


class Concept(NamedTuple):
    """Something that numbers measure. data/concepts.toml explains the fields."""

    name: str
    kinds: frozenset[str]
    restates: frozenset[str]
    default: frozenset[str]
    aside: frozenset[str]
    intrinsic: bool
    distinct: bool
    people: bool
    vague: bool

    def measures(self, kind: str) -> bool:
        return kind in self.kinds or ANY_KIND in self.kinds

    def is_aside(self, kind: str) -> bool:
        return kind in self.aside or ANY_KIND in self.aside


@dataclass(slots=True)
class Entry:
    """What the lexicon knows of a word: its concepts with their weights, and its side in each contrast.

    Attributes:
        states: The kinds whose value it states as a verb, as "weighing" does a mass.
    """

    senses: dict[Concept, float] = field(default_factory=dict)
    sides: dict[str, int] = field(default_factory=dict)
    states: frozenset[str] = frozenset()


_UNKNOWN = Entry()


class Lexicon:
    """The words of data/concepts.toml and data/words.toml."""

    def __init__(self, concepts: Mapping[str, Any], words: Mapping[str, Any]) -> None:
        self._stemmer = Stemmer.Stemmer("english", 0)
        concepts = dict(_tables(concepts))
        self.concepts = {name: _concept(name, table) for name, table in concepts.items()}
        self.classes = classes = {name: frozenset(_listed(listed)) for name, listed in words["classes"].items()}
        self.links = classes["links"] | classes["being"]
        self.fillers = classes["fillers"] | classes["articles"]
        self.joints, self.stops = classes["joints"] | classes["having"] | classes["subjects"], classes["stops"]
        self.empty, self.wholes = classes["empty"], classes["wholes"]
        self.irregular_verbs = dict(pair.split("=") for pair in words["irregular_verbs"].split())
        self.periods = {word: period for period, listed in words["periods"].items() for word in _listed(listed)}
        self.stands_for: Mapping[str, Mapping[str, str]] = words["stands_for"]
        self.changes: Mapping[str, Mapping[str, str]] = words["changes"]
        self.axes: Mapping[str, str] = words["axes"]
        self.grammatical = self.links | self.fillers | self.joints | self.stops

        self.entries: dict[str, Entry] = {}
        for name, table in concepts.items():
            for key, weight in (("hints", HINT), ("names", NAME)):
                for word in _listed(table.get(key, "")):
                    self.entries.setdefault(word, Entry()).senses[self.concepts[name]] = weight
        for contrast, sides in words["contrasts"].items():
            for side, listed in enumerate(sides.split("|")):
                for word in _listed(listed):
                    self.entries.setdefault(word, Entry()).sides[contrast] = side
        for name, table in concepts.items():
            for form in self.conjugated(_listed(table.get("verbs", ""))):
                self._add_verb(form, self.concepts[name])

        known = [*self.entries, *self.grammatical, *self.empty, *chain(*self.changes.values())]
        self.pairs = frozenset(word for word in known if " " in word)
        self.pair_openers = frozenset(pair.split()[0] for pair in self.pairs)

    def _add_verb(self, form: str, concept: Concept) -> None:
        known = self.entry(form)
        self.entries[form] = Entry({concept: HINT} | known.senses, known.sides, known.states | concept.kinds)

    def conjugated(self, verbs: Iterable[str]) -> list[str]:
        """Every form of these verbs, the longest first."""
        bases = set(verbs)
        forms = {form for verb in bases for form in _regular_forms(verb)}
        forms |= {form for form, verb in self.irregular_verbs.items() if verb in bases}
        return sorted(forms, key=lambda form: (-len(form), form))

    def stem(self, word: str) -> str:
        """The same for British and American spellings, and for the forms of an irregular verb."""
        word = self.irregular_verbs.get(word, word)
        if _MAY_BE_BRITISH.search(word):
            word = _BRITISH.sub(lambda found: _AMERICAN[found[0]], word)
        return str(self._stemmer.stemWord(word))

    def entry(self, word: str) -> Entry:
        """A lower-case word's entry, or that of its uninflected form.

        A stemmer would go too far here: it takes "rating" for "rate" and "university" for "universe".
        """
        if found := self.entries.get(word):
            return found
        for ending, restored in _ENDINGS.get(word[-1:], ()):
            base = word.removesuffix(ending)
            if base != word and len(base) > 2 and (found := self.entries.get(base + restored)):
                return found
        return self.entries.get(base, _UNKNOWN) if len(base := word.rstrip("0123456789")) > 2 else _UNKNOWN

    def is_verb(self, word: str) -> bool:
        """Whether a word looks like a past tense or a participle."""
        return word in self.irregular_verbs or (word.endswith(("ed", "ing")) and bool(_PARTICIPLE.fullmatch(word)))

    def paired(self, words: list[str]) -> list[str]:
        """The words, with each pair that has a meaning of its own ("box office") as one item."""
        if self.pair_openers.isdisjoint(words):
            return words
        joined: list[str] = []
        for word in words:
            if joined and (pair := self.pair(joined[-1], word)):
                joined[-1] = pair
            else:
                joined.append(word)
        return joined

    def pair(self, first: str, second: str) -> str | None:
        pair = f"{first} {second}"
        if pair in self.pairs:
            return pair
        # "cleaning fees" is a plural, but "on sales" is not "on sale".
        is_plural = pair[-1] == "s" and pair[:-1] in self.pairs and first not in self.grammatical
        return pair[:-1] if is_plural else None


def _listed(words: str) -> Iterable[str]:
    return (word.replace("_", " ") for word in words.split())


def _regular_forms(verb: str) -> tuple[str, ...]:
    if verb[-1] == "y" and verb[-2] not in "aeiou":
        return verb, f"{verb[:-1]}ies", f"{verb[:-1]}ied", f"{verb}ing"
    stem = verb + verb[-1] if _DOUBLES_ITS_END.fullmatch(verb) else verb.removesuffix("e")
    return verb, verb + ("es" if verb.endswith(("s", "ch", "sh", "o")) else "s"), f"{stem}ed", f"{stem}ing"


def _tables(concepts: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each concept's name and table, with those under [plain] written out."""
    yield from ((name, table) for name, table in concepts.items() if name != "plain")
    for kinds, listed in concepts["plain"].items():
        for names in listed.split("|"):
            own, _, hints = names.partition("~")
            yield own.split()[0], {"kinds": kinds, "names": own, "hints": hints}


def _concept(name: str, table: Mapping[str, Any]) -> Concept:
    kinds, restates, default, aside = (
        frozenset(_listed(table.get(key, ""))) for key in ("kinds", "restates", "default", "aside")
    )
    flags = (table.get(key, False) for key in ("intrinsic", "distinct", "people", "vague"))
    return Concept(name, kinds, restates, default, aside, *flags)


@word_cache(1024)
def plain_kind(kind: str) -> str:
    """The kind whose words a rate shares: emissions are spoken of alike in tonnes and in tonnes a year."""
    return kind.partition(" per ")[0]


@word_cache(1024)
def is_assay(kind: str) -> bool:
    """Whether a kind is how much of something a sample holds, which means nothing without that thing's name."""
    return kind.endswith(("concentration", " per volume", " hpf", " lpf")) or kind == "trace share"


@cache
def lexicon() -> Lexicon:
    return Lexicon(tables("concepts.toml"), tables("words.toml"))


@cache
def word_class(name: str) -> frozenset[str]:
    """The words of a class in data/words.toml."""
    return lexicon().classes[name]
