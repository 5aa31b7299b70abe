"""The words of attribute phrases, as arrays that one query can be compared with at once."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numseek.engine.conditions.linking.vectors import vector_of, vectors_of
from numseek.engine.memo import Memo
from numseek.indexer.reading.lexicon import HINT, NAME, Concept, lexicon, word_class
from numseek.indexer.reading.line_items import Item, measures_in, pole_of, terms_in

MOST_TERMS = 6
# Two words mean the same at this similarity: a name and a hint of one concept do, and two hints don't.
SAME = HINT
RELATED = HINT * HINT
# Cosines at which the vectors are trusted to have found a synonym, or a word on the same subject.
SYNONYM_COSINE, RELATED_COSINE = 0.72, 0.5

_SYNONYM = 0.95
_WORD = re.compile(r"(?:per )?[^\W\d_][^\W_]*")
_NOT_LETTER = re.compile("[^a-z]")
_ABBREVIATION = range(3, 7)  # letters
_WHOLE_SHARES = frozenset({"person", "adult", "unit", "item", "piece", "serving", "cent"})


# A word's traits, for quantities of one kind.
MEASURE = 1  # a concept that the kind measures: "height", "revenue"
HINTED = 2  # with MEASURE, that it only hints at one: "earned"
RESTATES = 4  # no more than the kind itself: "weight" for a mass
ASIDE = 8  # a part or an extra: "seat", "shipping"
SIDE = 16  # one side of a contrast: "front"
WHOLE = 32  # "overall"
VERB = 64  # none of these, and a verb by its form
NOUN = 128  # anything else
CHANGE = 256  # the size of one: "increase"
FORMER = 512  # "previous"
USUAL = 1024  # what the kind's bare quantities measure: "price"
VAGUE = 2048  # it can end a phrase about another measure: the "fee" of "tuition fee"

_DIRECTIONS = ("increase", "decrease")


class Term(NamedTuple):
    """A word of a phrase, with the senses that fit the kind."""

    text: str
    stem: str
    traits: int
    senses: dict[Concept, float]
    sides: dict[str, int]


@lru_cache(maxsize=1 << 16)
def term_of(word: str, kind: str) -> Term | None:
    """None for a word that says nothing about what is measured."""
    words = lexicon()
    if word.startswith("per "):
        # A price per square foot is not the price, but one per night is.
        is_whole = word[4:] in words.periods or word[4:] in _WHOLE_SHARES
        return None if is_whole else Term(word, words.stem(word), ASIDE, {}, {})
    entry = words.entry(word)
    if kind == "count" and not entry.senses:
        entry = words.entry(word[:-1] + "ies" if word.endswith("y") else word + "s")  # units are singular
    senses = {concept: w for concept, w in entry.senses.items() if concept.measures(kind) or concept.is_aside(kind)}
    named = [concept for concept, weight in senses.items() if weight > HINT]
    is_empty = word in words.empty or word in words.periods
    if word in words.grammatical or (is_empty and not (senses if kind == "count" else named)):
        return None
    traits = SIDE if entry.sides else 0
    if word in words.wholes:
        traits |= WHOLE
    names = {concept.name for concept, weight in entry.senses.items() if weight > HINT}
    if "previous" in names:
        return Term(word, words.stem(word), FORMER, {words.concepts["previous"]: NAME}, {})
    if direction := next((name for name in (*_DIRECTIONS, "change") if name in names), None):
        sides = {"direction": _DIRECTIONS.index(direction)} if direction in _DIRECTIONS else {}
        if kind != "length" or word in _DIRECTIONS:  # a rise of 300 m is a height
            return Term(word, words.stem(word), CHANGE, senses, sides)
    if any(concept.is_aside(kind) and concept.name not in _DIRECTIONS for concept in named):
        traits |= ASIDE
    if any(kind in concept.restates for concept in named):
        traits |= RESTATES
    elif any(kind in concept.kinds for concept in named or senses):
        traits |= MEASURE if named else MEASURE | HINTED
    if not traits:
        traits = VERB if words.is_verb(word) else NOUN
        senses = {concept: weight for concept, weight in entry.senses.items() if not concept.distinct}
    if any(kind in concept.default for concept in named):
        traits |= USUAL
    if any(concept.vague for concept in named):
        traits |= VAGUE
    senses = {concept: weight for concept, weight in senses.items() if not concept.distinct}
    if named and kind != "count":
        # "memory" may mean storage, but stands first for what it names.
        senses = {concept: weight if weight > HINT else RELATED for concept, weight in senses.items()}
    return Term(word, words.stem(word), traits, senses, entry.sides)


def words_of(phrase: str) -> list[str]:
    return lexicon().paired(_WORD.findall(phrase))


@lru_cache(maxsize=1024)
def terms_of(phrase: str, kind: str) -> tuple[Term, ...]:
    return tuple(term for word in words_of(phrase) if (term := term_of(word, kind)))


def initials_of(phrase: str) -> set[str]:
    """The abbreviations that a phrase of several words may have, with and without its small words and its last."""
    words = phrase.replace("-", " ").split()
    if len(words) < _ABBREVIATION.start:
        return set()
    telling = [word for word in words if word not in lexicon().grammatical]
    forms = ("".join(word[0] for word in chosen) for chosen in (words, telling, telling[:-1]))
    return {form for form in forms if len(form) in _ABBREVIATION}


def _is_one_line(phrase: str) -> bool:
    return sum(not term.is_light for term in terms_in(phrase)) == 1


class Kin(NamedTuple):
    """How some terms, by their numbers, stand to another. See `Phrases.alike`."""

    related: NDArray[np.intp]
    alike: dict[int, float]
    opposites: list[int]


class Phrases:
    """Phrases as columns of term numbers. Term 0 is the padding, which is like nothing.

    Attributes:
        slots: Up to MOST_TERMS rows, and a column for each phrase.
        heads: Each phrase's last term that names a measure: "tax" in "sales tax", but "cost" in "cost of sales".
        traits: The traits of each term.
    """

    def __init__(self, phrases: Sequence[str], kind: str) -> None:
        split = [words_of(phrase) for phrase in phrases]
        terms = [Term("", "", 0, {}, {})]
        numbers: dict[str, int] = {}
        for word in dict.fromkeys(word for words in split for word in words):
            term = term_of(word, kind)
            numbers[word] = len(terms) if term else 0
            terms += [term] if term else []
        padding = [0] * MOST_TERMS
        rows = [(padding + [numbers[word] for word in words if numbers[word]])[-MOST_TERMS:] for words in split]
        self.slots = np.array(rows, dtype=np.intp).reshape(-1, MOST_TERMS).T.copy()
        self.slots = self.slots[min(int((~self.slots.any(axis=1)).sum()), MOST_TERMS - 1) :]
        self.traits = np.array([term.traits for term in terms], dtype=np.uint64)
        self.heads = np.zeros(len(rows), dtype=np.intp)
        names = self.traits & (MEASURE | HINTED | VAGUE) == MEASURE
        for row in self.slots:
            self.heads = np.where(names[row], row, self.heads)
        complements = word_class("complements")
        for at, words in enumerate(split):
            if not complements.isdisjoint(words):
                before = [numbers[word] for word in takewhile(lambda word: word not in complements, words)]
                self.heads[at] = next((n for n in reversed(before) if terms[n].traits & MEASURE), self.heads[at])

        self._phrases = phrases
        self._vectors = vectors_of([term.stem for term in terms])
        self._is_known = [bool(term.senses or term.sides) for term in terms]
        self._kin: Memo[str, Kin | None] = Memo(4096)
        self._by_stem: dict[str, list[int]] = {}
        self._by_sense: dict[Concept, dict[int, float]] = {}
        self._by_contrast: dict[str, dict[int, int]] = {}
        for number, term in enumerate(terms):
            self._by_stem.setdefault(term.stem, []).append(number)
            for concept, weight in term.senses.items():
                self._by_sense.setdefault(concept, {})[number] = weight
            for contrast, side in term.sides.items():
                self._by_contrast.setdefault(contrast, {})[number] = side

    def abbreviating(self, phrase: str) -> list[int]:
        """The phrases of which this is the initials, or that are its initials: "SG&A", "revenue per user"."""
        short = _NOT_LETTER.sub("", phrase) if " " not in phrase else ""
        found = self._by_initials.get(short, []) if len(short) in _ABBREVIATION else []
        return found + [at for initials in initials_of(phrase) for at in self._by_letters.get(initials, ())]

    def by_line(self, phrase: str) -> tuple[list[int], list[int]]:
        """If a phrase names a line of the accounts: those that are just that line, and those that name only others."""
        asked = [term.item for term in measures_in(phrase) if not term.is_loose]
        if len(asked) != 1:
            return [], []
        is_plain = _is_one_line(phrase)
        own = [(at, pole_of(self._phrases[at])[0] * pole_of(phrase)[0]) for at in self._by_item.get(asked[0], ())]
        same = [at for at, sign in own if sign >= 0 and is_plain and _is_one_line(self._phrases[at])]
        others = {at for item, found in self._by_item.items() if item != asked[0] for at in found}
        return same, list(others - {at for at, _ in own})

    @cached_property
    def _by_item(self) -> dict[Item | None, list[int]]:
        found: dict[Item | None, list[int]] = {}
        for at, phrase in enumerate(self._phrases):
            for term in measures_in(phrase):
                if not term.is_loose:
                    found.setdefault(term.item, []).append(at)
        return found

    @cached_property
    def _by_initials(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, phrase in enumerate(self._phrases):
            for initials in initials_of(phrase):
                found.setdefault(initials, []).append(at)
        return found

    @cached_property
    def _by_letters(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, phrase in enumerate(self._phrases):
            if len(letters := _NOT_LETTER.sub("", phrase)) in _ABBREVIATION:
                found.setdefault(letters, []).append(at)
        return found

    def any_of(self, flags: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """For each phrase, the union of its terms' flags."""
        united: NDArray[np.uint64] = np.bitwise_or.reduce(flags.take(self.slots), axis=0)
        return united

    def best_of(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each phrase, the highest of its terms' values."""
        best: NDArray[np.float32] = values.take(self.slots).max(axis=0)
        return best

    def cosines(self, term: Term) -> NDArray[np.float32]:
        """The term's cosine to every term here."""
        return self._vectors @ vector_of(term.stem)

    def alike(self, term: Term, cosines: NDArray[np.float32]) -> dict[int, float]:
        """The terms that may mean what this one does: at least SAME for a synonym, and 1 for the word itself."""
        # Vectors put "width" beside "height", so between two words of the lexicon only the lexicon counts.
        is_known = bool(term.senses or term.sides)
        near = (cosines >= SYNONYM_COSINE).nonzero()[0].tolist()
        alike = {number: SAME for number in near if not (is_known and self._is_known[number])}
        for concept, weight in term.senses.items():
            weight = weight if weight > HINT or term.traits & HINTED else RELATED
            for number, other in self._by_sense.get(concept, {}).items():
                alike[number] = max(alike.get(number, 0), min(weight * other, _SYNONYM))
        if term.sides and not term.traits & (HINTED | CHANGE):
            # "storage" is like "ssd", but asking for an SSD is asking for more.
            alike = dict.fromkeys(alike, RELATED)
        for contrast, side in term.sides.items():
            alike |= {
                number: _SYNONYM for number, other in self._by_contrast.get(contrast, {}).items() if other == side
            }
        return alike | dict.fromkeys(self._by_stem.get(term.stem, ()), NAME)

    def kin(self, term: Term) -> Kin | None:
        """The terms here that are like this one, on its subject, or opposed to it. None if there are none."""

        def find() -> Kin | None:
            cosines = self.cosines(term)
            kin = Kin((cosines >= RELATED_COSINE).nonzero()[0], self.alike(term, cosines), self.opposites(term))
            return kin if len(kin.related) or kin.alike or kin.opposites else None

        return self._kin.get(term.text, find)

    def likeness(self, term: Term) -> NDArray[np.float32]:
        """For each phrase, how nearly one of its terms means what this one does."""
        alike = self.alike(term, self.cosines(term))
        values = np.zeros(len(self.traits), dtype=np.float32)
        values[list(alike)] = list(alike.values())
        return self.best_of(values)

    def opposites(self, term: Term) -> list[int]:
        """The terms on another side of a contrast from this one."""
        return [
            number
            for contrast, side in term.sides.items()
            for number, other in self._by_contrast.get(contrast, {}).items()
            if other != side
        ]

    def meaning(self, concepts: Sequence[Concept]) -> NDArray[np.float32]:
        """For each phrase, how surely one of its terms means one of these concepts."""
        weights = np.zeros(len(self.traits), dtype=np.float32)
        for concept in concepts:
            for number, weight in self._by_sense.get(concept, {}).items():
                weights[number] = max(weights[number], weight)
        return self.best_of(weights)
