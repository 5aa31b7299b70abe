"""Features of where a query's words stand around a fact, and of its time, status and owner."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple, get_args

from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.labels import Mode, is_usual
from numseek.engine.conditions.linking.vectors import neighbours
from numseek.indexer.reading.dates.keys import period_keys
from numseek.indexer.reading.facts.context import OF_OWNED_FACT, OF_REPORT, Place, stem_of, stems_of
from numseek.indexer.reading.facts.tags import (
    BESIDE_A_SUM,
    IMPLIED_TOTAL,
    LATER,
    MINOR,
    OUTRANKED,
    OWNED,
    SUPERSEDED,
    TWIN,
    status_tag,
    time_tag,
)
from numseek.indexer.reading.lexicon import HINT, Concept, lexicon
from numseek.indexer.reading.quantity import Status

_WHERE = {
    Place.JUST_BEFORE: "just before it",
    Place.BEFORE: "before it",
    Place.JUST_AFTER: "just after it",
    Place.AFTER: "after it",
    Place.OPENING: "at the sentence's opening",
    Place.NEARBY: "by a number beside it",
    Place.SENTENCE: "in its sentence",
    Place.HEADER: "in its row or column header",
    Place.CAPTION: "in its caption or heading",
    Place.ENTITY: "in its owner's name",
    Place.OTHER_ENTITY: "in another owner's name",
}


def _owned_or_not(*places: Place) -> tuple[int, ...]:
    return tuple(place + shift for shift in (0, OF_OWNED_FACT, OF_REPORT) for place in places)


_CLOSE = _owned_or_not(Place.JUST_BEFORE, Place.BEFORE, Place.JUST_AFTER, Place.AFTER, Place.HEADER)
# The reader may mistake an owner, so the name that was asked for excuses a fact wherever it may be its own.
_MAY_OWN = tuple(place + OF_OWNED_FACT for place in _WHERE if place not in (Place.OTHER_ENTITY, Place.NEARBY))
_HEADER = _owned_or_not(Place.HEADER)
_TAG = (Place.TAG, Place.TAG + OF_REPORT)
NOT_PRINCIPAL = "a column gives the principal one"
OF_THE_ITEM = "the query's words name its item"
PER_UNIT = "a price per unit, beside a plain one"
NOT_STATED = "a total that is only implied"
NAMES_ITS_ROW = "the query names its row"
NO_TWIN = "no other side is as long"
_MOST_SYNONYMS = 8


class Sign(NamedTuple):
    """`amount` of a feature, for a word in one of `places`."""

    feature: str
    places: tuple[int, ...]
    amount: float


class Cue(NamedTuple):
    """A fact gets those of the signs that fit where its context has `word`. With no word, every fact gets them all."""

    word: str
    signs: tuple[Sign, ...]


def _cue(feature: str, word: str, places: tuple[int, ...] = (), amount: float = 1.0) -> Cue:
    return Cue(word, (Sign(feature, places, amount),))


def cues_of(ask: Ask, mode: Mode) -> list[Cue]:
    """Everything in a context that bears on an ask."""
    return [*_word_cues(ask), *_circumstance_cues(ask._replace(words=(), size=0.0, sought=None), mode)]


@lru_cache(maxsize=256)
def _circumstance_cues(ask: Ask, mode: Mode) -> list[Cue]:
    cues = [_cue("any fact", ""), *_time_cues(ask), *_status_cues(ask), *_owner_cues(ask)]
    if not ask.exact and (mode != "measure" or is_usual(ask.attribute, "money")):
        cues += _cue("is not the first of its kind", LATER, _TAG), _cue("is small beside another", MINOR, _TAG)
    if not ask.exact and not ask.question and (mode in ("nothing", "kind") or is_usual(ask.attribute, "money")):
        cues.append(_cue(NOT_PRINCIPAL, OUTRANKED, _TAG))
    if ask.basis is None and is_usual(ask.attribute, "money"):
        cues.append(_cue(PER_UNIT, BESIDE_A_SUM, _TAG))
    if lexicon().wholes.isdisjoint(ask.attribute.split()):
        cues.append(_cue(NOT_STATED, IMPLIED_TOTAL, _TAG))
    if ask.twin:
        cues += _cue(NO_TWIN, ""), _cue(NO_TWIN, TWIN, _TAG, -1)
    return cues


def _word_cues(ask: Ask) -> Iterator[Cue]:
    measure, others = stems_of(ask.attribute), [stem_of(word) for word in ask.words]
    names = ask.question.names if ask.question else ()
    for group, stems in ("the measure's words", measure), ("the query's other words", others):
        for stem in stems:
            yield Cue(stem, _in_every_place("a name in the question" if stem in names else group, len(stems)))
    if not (measure or ask.question):
        for stem in others:
            yield _cue(NAMES_ITS_ROW, stem, _HEADER)
    if others:
        yield _cue("the last of the query's other words close to it", others[-1], _CLOSE)
    words = ask.attribute.split() + (list(ask.words) if ask.question else [])
    for stem in dict.fromkeys(stem for word in words for stem in _synonyms(word)):
        if stem not in measure and stem not in others:
            yield _cue("a synonym close to it", stem, _CLOSE, 1 / math.sqrt(len(words)))


@lru_cache(maxsize=256)
def _in_every_place(name: str, count: int) -> tuple[Sign, ...]:
    """For one of `count` words. More words tell more, but each tells less."""
    signs = (Sign(f"{name} {where}", _owned_or_not(place), 1 / math.sqrt(count)) for place, where in _WHERE.items())
    return *signs, Sign(OF_THE_ITEM, (Place.ITEM,), 1.0)


@lru_cache(maxsize=4096)
def _synonyms(word: str) -> tuple[str, ...]:
    """By the lexicon where it knows the word, since vectors put "width" beside "height"."""
    words = lexicon()
    concepts = [concept for concept, weight in words.entry(word).senses.items() if weight > HINT]
    if not concepts:
        return neighbours(stem_of(word))
    return tuple(dict.fromkeys(stem for concept in concepts for stem in _names()[concept]))[:_MOST_SYNONYMS]


@cache
def _names() -> dict[Concept, list[str]]:
    names: dict[Concept, list[str]] = {concept: [] for concept in lexicon().concepts.values()}
    for word, entry in lexicon().entries.items():
        for concept, weight in entry.senses.items():
            if weight > HINT and not concept.distinct and len(word) > 2 and word.isalpha():
                names[concept].append(stem_of(word))
    return names


def _time_cues(ask: Ask) -> Iterator[Cue]:
    # A day closes several periods, and its month and year say all that those would.
    facets = {facet: min(values) for facet, values in period_keys(ask.time).items() if len(values) == 1}
    if not facets:
        if not ask.statuses and not ask.exact:
            yield _cue("an earlier year's value", SUPERSEDED, _TAG)
        return
    yield _cue("states no time, where one is asked for", "")
    yield _cue("states no time, where one is asked for", time_tag(next(iter(facets))), _TAG, -1)
    for facet, value in facets.items():
        yield _cue("about another time", time_tag(facet), _TAG)
        yield _cue("about another time", time_tag(facet, value), _TAG, -1)
        yield _cue(
            "about the year asked for" if facet == "year" else "about the part of it", time_tag(facet, value), _TAG
        )
    if facets.keys() == {"year"}:
        yield _cue("about a part of a year", time_tag("part"), _TAG)
        yield _cue("about a part of a year", time_tag("part", "FY"), _TAG, -1)
    elif facets.get("part", "FY") != "FY":
        yield _cue("a part of a year is asked for", "")


def _status_cues(ask: Ask) -> Iterator[Cue]:
    if ask.statuses:
        yield _cue("a status is asked for", "")
    for status in get_args(Status):
        if status in ask.statuses:
            yield _cue("has the status asked for", status_tag(status), _TAG)
        elif status == "former" and ask.time:
            yield _cue("a former value, where a time is asked for", status_tag(status), _TAG)
        else:
            yield _cue(f"a {status} value, not asked for", status_tag(status), _TAG)


def _owner_cues(ask: Ask) -> Iterator[Cue]:
    if ask.owner:
        yield _cue("somebody else's", OWNED, (Place.TAG,))
        yield _cue("somebody else's", ask.owner, _MAY_OWN, -1)
