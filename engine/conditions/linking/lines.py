"""Features of how the whole names of reports' facts and a query account for each other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from numseek.engine.conditions.linking.labels import Array, Features
from numseek.engine.conditions.linking.sought import LACKS_ENDING, LACKS_LIGHT, LACKS_NAME, LACKS_WORD, Word
from numseek.engine.conditions.linking.terms import SYNONYM_COSINE
from numseek.engine.conditions.linking.vectors import vector_of, vectors_of
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import HINT, lexicon
from numseek.indexer.reading.line_items import Term, listed, pole_of, split_asides, term_stem, terms_in
from numseek.indexer.reading.quantity import Line

_SLOTS, _ASIDE_SLOTS = 11, 3  # terms of a phrase
_ROW, _COLUMN, _SECTION, _GROUP = range(4)
_NOTHING = Term(("",))


class Matched(NamedTuple):
    """`features` have a row for each label that shares a word with the query, and a last one for all the others.

    Those differ only in `apart`, which has an entry for each label. `had` has each row's words of the query, as bits.
    """

    rows: Array
    features: Features
    apart: Features
    had: Array


class _Cover(NamedTuple):
    """For each term, as bits, the query's words that it says, and those that it comes near."""

    said: Array
    near: Array
    is_other_line: Array


class Lines:
    """The labels that have lines. Each is four phrases, and each phrase a row of terms, of which 0 is the padding."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self.members = np.array([at for at, label in enumerate(labels) if label.line], np.intp)
        lines = [Line.parse(labels[at].line) for at in self.members.tolist()]
        phrases: dict[str, int] = {"": 0}
        numbered = [[phrases.setdefault(str(phrase), len(phrases)) for phrase in line[:4]] for line in lines]
        self.phrases_of = np.array(numbered, np.intp).reshape(-1, 4)
        self.is_cell = np.array([line.is_cell for line in lines], bool)
        numbers: dict[Term, int] = {_NOTHING: 0}
        self._slots = np.zeros((len(phrases), _SLOTS + _ASIDE_SLOTS), np.int32)
        self._shortened: dict[str, list[int]] = defaultdict(list)
        for at, phrase in enumerate(phrases):
            main, asides = (terms_in(part) for part in split_asides(phrase))
            for start, terms in (0, main[:_SLOTS]), (_SLOTS, asides[:_ASIDE_SLOTS]):
                own = [numbers.setdefault(term._replace(start=0, end=0), len(numbers)) for term in terms]
                self._slots[at, start : start + len(own)] = own
            for short in _abbreviations(main, asides):
                self._shortened[short].append(at)
        self._phrases, self._terms = list(phrases), list(numbers)
        self._is_measure = np.array([term.is_measure for term in self._terms])
        self._is_loose = np.array([term.is_loose for term in self._terms])
        self._is_light = np.array([term is _NOTHING or term.is_light for term in self._terms])
        self._is_held = np.array(
            [bool(term.item and term.item.sort == "held" and not term.is_loose) for term in self._terms]
        )
        self._is_total = np.array([term.stems[0] in ("total", "net") and not term.item for term in self._terms])
        self._alters = np.array([not term.is_measure and term.stems[0] in listed("altering") for term in self._terms])
        self._drains = np.array([term.is_light and term.stems[0] in listed("drains") for term in self._terms])
        self._vectors = vectors_of(
            [term.stems[0] if not term.item and not term.is_light else "" for term in self._terms]
        )
        self._by_key: dict[object, list[int]] = defaultdict(list)
        for number, term in enumerate(self._terms):
            for key in {*term.stems, term.item, *(_concepts(term.stems[0]) if len(term.stems) == 1 else ())} - {None}:
                self._by_key[key].append(number)
        rows = self._slots[self.phrases_of[:, _ROW], :_SLOTS]
        is_worded, is_measured = (
            (~self._is_light).take(rows).any(axis=1),
            (self._is_measure & ~self._is_loose).take(rows).any(axis=1),
        )
        self._apart = {
            "its row adds a word": is_worded & self.is_cell,
            "its label has only other words": is_worded & ~self.is_cell,
            "its label adds a measure": is_measured & ~self.is_cell,
        }

    def has(self, word: Word) -> bool:
        """Whether any line says a word, or means it."""
        return any(key in self._by_key for key in (word.stem, word.item)) or word.stem in self._shortened

    def poles(self, lines: Array) -> list[tuple[int, bool]]:
        """For some rows of `phrases_of`, the pole of the nearest phrase that has one."""
        found = ([pole_of(self._phrases[at]) for at in own] for own in lines.tolist())
        return [next((pole for pole in own if pole[0]), (0, False)) for own in found]

    def match(self, words: Sequence[Word], initial: str, asking: Iterable[str]) -> Matched:
        """Only the labels that have one of the heavier words are looked at. A line may have `asking`, or lack them."""
        cover = self._cover(words, initial)
        heavy = sum(1 << at for at, word in enumerate(words) if word.lack != LACKS_LIGHT)
        said = cover.said.take(self._slots)
        for at, word in enumerate(words):
            if not word.item and (word.written.isupper() or not vector_of(word.stem).any()):
                phrases = np.array(self._shortened.get(word.stem, []), np.intp)
                slots = self._slots[phrases]
                said[phrases] |= ((slots > 0) & ~self._is_measure.take(slots)).astype(np.uint32) << at
        is_touched = ((said | cover.near.take(self._slots)) & heavy).any(axis=1)
        touched = np.flatnonzero(is_touched.take(self.phrases_of).any(axis=1))
        rows = np.full(len(self.members), len(touched))
        rows[touched] = np.arange(len(touched))
        phrases = np.vstack([self.phrases_of[touched], np.zeros(4, np.intp)])
        slots, is_cell = self._slots[phrases], np.append(self.is_cell[touched], False)
        said, near = said[phrases], cover.near.take(slots)
        is_asking = np.zeros(len(self._terms), bool)
        is_asking[[at for stem in asking for at in self._by_key.get(stem, ()) if not self._terms[at].item]] = True
        is_unsaid = ((said | near) == 0) & ~is_asking.take(slots)
        features = self._lacking(words, said, near) | self._adding(words, slots, is_unsaid, is_cell)
        is_named = (said[:, :, :_SLOTS] > 0) & self._is_measure.take(slots[:, :, :_SLOTS])
        asked = {word.term.stems for word in words}
        is_worded_so = np.array([term.stems in asked for term in self._terms]).take(slots[:, :, :_SLOTS])
        is_loose: Array = is_named & self._is_loose.take(slots[:, :, :_SLOTS]) & ~is_worded_so
        is_other_line: Array = cover.is_other_line.take(slots[:, :_GROUP, :_SLOTS])
        features |= {
            "words the measure as the query does": (is_named & is_worded_so).any(axis=(1, 2)),
            "words the measure loosely": np.logical_or.reduce(is_loose[:, :_SECTION], axis=(1, 2)),
            "is another line with some of its words": np.logical_or.reduce(is_other_line, axis=(1, 2)),
            "is prose, where a line of the accounts is asked for": ~is_cell
            & any(word.term.is_measure for word in words),
            "is prose": ~is_cell,
            "shares no word": np.arange(len(slots)) == len(touched),
        }
        apart = {name: own & (rows == len(touched)) for name, own in self._apart.items()}
        return Matched(rows, features, apart, np.bitwise_or.reduce(said | near, axis=(1, 2)))

    def _cover(self, words: Sequence[Word], initial: str) -> _Cover:
        """An item is said by any of its wordings. One that the query doesn't name needs all its own words there."""
        cover = _Cover(*(np.zeros(len(self._terms), kind) for kind in (np.uint32, np.uint32, bool)))
        stems = {word.stem for word in words}
        for at, word in enumerate(words):
            for number in self._by_key.get(word.stem, ()):
                term = self._terms[number]
                # A light word may be all that parts two lines: "net assets" are not the assets.
                is_rival = word.term.is_measure and not word.term.is_loose and term.item != word.item
                if stems.issuperset(stem for stem in term.stems if is_rival or stem not in listed("light")):
                    cover.said[number] |= 1 << at
                    cover.is_other_line[number] |= word.term.is_measure and term.item != word.item and not term.is_light
            cover.said[self._by_key.get(word.item, [])] |= 1 << at
            if not word.term.is_measure and not word.term.is_light:
                concepts = _concepts(word.stem)
                cover.said[[number for concept in concepts for number in self._by_key.get(concept, ())]] |= 1 << at
                if not concepts and word.lack != LACKS_NAME:
                    cover.near[self._vectors @ vector_of(word.stem) >= SYNONYM_COSINE] |= 1 << at
        names = [(at, word) for at, word in enumerate(words) if word.lack in (LACKS_NAME, LACKS_ENDING)]
        if len(names) > 1:
            initials = "".join(word.stem[0] for _, word in names)
            cover.said[
                self._by_key.get(term_stem(initials), []) + self._by_key.get(term_stem(initial + initials), [])
            ] |= sum(1 << at for at, _ in names)
        return cover

    def _lacking(self, words: Sequence[Word], said: Array, near: Array) -> Features:
        """Where each of the query's words is."""
        own = np.bitwise_or.reduce(said[:, :_GROUP, :_SLOTS], axis=(1, 2))
        over = own | np.bitwise_or.reduce(said[:, _GROUP, :_SLOTS], axis=1)
        aside = over | np.bitwise_or.reduce(said, axis=(1, 2))
        anyhow = aside | np.bitwise_or.reduce(near, axis=(1, 2))
        features: Features = defaultdict(lambda: np.zeros(len(said), np.float32))
        for at, word in enumerate(words):
            features[word.lack] += word.share * (~anyhow >> at & 1)
            if word.lack != LACKS_LIGHT:
                what = "the measure" if word.term.is_measure else "a word"
                features[f"has {what} in its group only"] += word.share * ((over & ~own) >> at & 1)
                features[f"has {what} in an aside only"] += word.share * ((aside & ~over) >> at & 1)
                features["has only a word like it"] += (anyhow & ~aside) >> at & 1
        return dict(features)

    def _adding(self, words: Sequence[Word], slots: Array, is_unsaid: Array, is_cell: Array) -> Features:
        """The words of each line that the query doesn't say."""
        added = slots * is_unsaid
        main, asides = added[:, :, :_SLOTS], added[:, :, _SLOTS:]
        is_heavy, is_measure = ~self._is_light.take(main), self._is_measure.take(main)
        counts, alters = is_heavy.sum(axis=2), self._alters.take(added)
        is_line = all(word.term.is_measure or word.term.is_light for word in words)
        is_paraphrase = any(word.lack == LACKS_WORD for word in words) and all(
            word.lack != LACKS_NAME for word in words
        )
        sorts = {word.item.sort for word in words if word.item}
        is_gain, is_flow = not sorts.isdisjoint(("earned", "held")), not sorts.isdisjoint(("earned", "spent"))
        has_measure = (self._is_measure.take(slots) & ~is_unsaid)[:, :, :_SLOTS].any(axis=2)
        is_total = self._is_total.take(slots[:, _ROW]).any(axis=1)
        features = {
            f"its row adds a word{' to a paraphrase' * is_paraphrase}": is_cell & (counts[:, _ROW] > 0),
            "its row adds more words": is_cell * (counts[:, _ROW] - 1).clip(0, 3),
            "its row adds a measure": is_cell & is_measure[:, _ROW].any(axis=1),
            f"its label adds words{' to a line of the accounts' * is_line}": ~is_cell * counts[:, _ROW].clip(0, 3),
            "its label adds a measure": ~is_cell & (is_measure & ~self._is_loose.take(main))[:, _ROW].any(axis=1),
            "its label has only other words": ~is_cell
            & (counts[:, _ROW] > 0)
            & (is_unsaid | (slots == 0))[:, _ROW].all(axis=1),
            "its column adds a word": counts[:, _COLUMN] > 0,
            "its section adds a word": counts[:, _SECTION] > 0,
            "its group adds a word": is_cell & (is_heavy & ~is_measure)[:, _GROUP].any(axis=1),
            "is a part of a total that is not asked for": is_cell
            & (counts[:, _GROUP] > 0)
            & (is_unsaid | (slots == 0))[:, _GROUP].all(axis=1)
            & ~self._is_measure.take(slots).any(axis=(1, 2)),
            "its sentence is about another measure": ~is_cell & is_measure[:, _GROUP].any(axis=1),
            "adds a word that alters it": self._alters.take(main[:, :_SECTION]).any(axis=(1, 2)),
            "stands under a word that alters it": alters[:, _SECTION:].any(axis=(1, 2)),
            "adds an aside": (~self._is_light.take(asides[:, :_SECTION])).any(axis=(1, 2)),
            "is the cost of it": self._drains.take(main[:, :_SECTION]).any(axis=(1, 2)) & is_gain,
            "is a flow by the query, and stands under a balance": self._is_held.take(main[:, _GROUP]).any(axis=1)
            & is_flow
            & is_cell,
            "has no words of its own": is_cell & self._is_light.take(slots[:, :_GROUP]).all(axis=(1, 2)),
            "is inside the measure, and not its total": is_cell
            & has_measure[:, _ROW]
            & has_measure[:, _GROUP]
            & ~is_total,
            "stands under another measure": is_cell & is_measure[:, _GROUP].any(axis=1),
        }
        light, groups = main[:, _ROW] * ~is_heavy[:, _ROW], main[:, _GROUP] * is_measure[:, _GROUP] * is_cell[:, None]
        for own, name in (light, 'adds "{0.stems[0]}"'), (groups, "stands under {0.item.name}"):
            for number in np.flatnonzero(np.bincount(own.ravel())[1:]).tolist():
                feature = name.format(self._terms[number + 1]).replace("_", " ")
                features[feature] = features.get(feature, False) | (own == number + 1).any(axis=1)
        return features


def _abbreviations(main: Sequence[Term], asides: Sequence[Term]) -> set[str]:
    """The initials of a phrase's words, and the one word in its brackets."""
    words = [stem for term in main if not term.is_measure for stem in term.stems]
    found = {"".join(stem[0] for stem in words), "".join(stem[0] for stem in words if stem not in listed("light"))}
    return {term_stem(short) for short in found if len(short) > 1} | {
        term.stems[0] for term in asides if len(asides) == 1
    }


@lru_cache(maxsize=1 << 14)
def _concepts(stem: str) -> tuple[str, ...]:
    """What a word names by the general lexicon, whose words for money are too broad for accounts."""
    return _concepts_by_stem().get(stem, ())


@lru_cache(maxsize=1)
def _concepts_by_stem() -> dict[str, tuple[str, ...]]:
    words = lexicon()
    named = (
        (word, [one for one, weight in entry.senses.items() if weight > HINT and not one.distinct])
        for word, entry in words.entries.items()
    )
    found: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for word, concepts in named:
        found[words.stem(word)] += tuple(
            f"={one.name}" for one in concepts if one.name == "price" or not {"money", "*"} & one.kinds
        )
    return dict(found)
