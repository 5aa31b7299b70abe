"""Finds the words of an index that a query's mistyped, unfinished or run-together words stand for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from numseek.engine.backends.filters import EVERYTHING, Filter, all_of
from numseek.engine.conditions.linking.vectors import neighbours
from numseek.engine.matching.english import is_common, is_derived, is_known_name
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.words import Word, as_one, having_all, words_of
from numseek.engine.query.phrases import taken_as
from numseek.engine.query.plan import Plan, noting
from numseek.indexer.dictionary import JOINED, NAME, REPORT, WRITTEN
from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.profile.places import people_of
from numseek.indexer.reading.line_items import measures_in
from numseek.indexer.terms import stem

_MOST_WORDS, _MOST_WORDS_IF_TERSE, _MOST_RESPELLED = 12, 5, 4
_SHORTEST_PREFIX, _SHORTEST_TYPO, _SHORTEST_WITH_A_WRONG_LETTER, _SHORTEST_WITH_TWO_SLIPS = 3, 4, 5, 8
_SHORTEST_PART = 3
_NICKNAME_SHARES = 4  # letters
_AS_HEARD = str.maketrans("qkz", "ccs", "aeiouyh")


def respelled(plan: Plan, scope: Scope) -> Plan:
    """The plan in the index's own words, with a note on each change. Doing this twice changes nothing more."""
    words = words_of(plan.topic, plan.query)
    if len(words) <= _MOST_WORDS and (unknown := _unknown(words, plan.topic, scope)):
        topic, context = plan.topic, all_of(*(word.forms.having() for word in words if word not in unknown))
        for word in reversed(unknown[:_MOST_RESPELLED]):
            typing = len(words) <= _MOST_WORDS_IF_TERSE and word.end == len(topic) and plan.query.endswith(word.text)
            if meant := _meant_by(word, context, scope, typing=typing):
                topic = topic[: word.start] + meant + topic[word.end :]
                plan = noting(plan, taken_as(word.text, [meant]))
        plan = replace(plan, topic=topic[:MAX_QUERY_CHARACTERS])
    for phrase in plan.excluded[:_MOST_RESPELLED]:
        unknown = _unknown(words_of(phrase), phrase, scope) if phrase.isalpha() else []
        if unknown and (meant := _meant_by(unknown[0], EVERYTHING, scope, typing=False)):
            excluded = dict.fromkeys(meant if each == phrase else each for each in plan.excluded)
            plan = noting(replace(plan, excluded=tuple(excluded)), taken_as(phrase, [meant]))
    return plan


def _unknown(words: Sequence[Word], topic: str, scope: Scope) -> list[Word]:
    """The words that no document has. A stem may hide a slip, as that of "porch" does in "porche"."""
    # Roles will ask for each pair as one word, and on a cluster that would be a round trip.
    pairs = [as_one(one, other) for one, other in pairwise(words) if not other.link]
    entries = [word.forms.tallied for word in words] + [pair.as_written for pair in pairs]
    known = scope.tallies([entry for own in entries for entry in own])
    return [
        word
        for word in words
        if not known[WRITTEN + word.forms.joined]
        and not known[JOINED + word.forms.joined]
        and word.text.isalpha()
        and not (word.text.isupper() and len(word.text) <= len("NASA"))
        and not (any(map(known.get, word.forms.entries)) and _is_a_word(word))
        and not (known[REPORT] and any(term.start <= word.start < term.end for term in measures_in(topic)))
        and not (word.forms.phrases and scope.count(word.forms.having()))
    ]


def _is_a_word(word: Word) -> bool:
    """Whether it is English, or a code with a meaning."""
    typed = word.forms.joined
    return is_common(typed) or is_derived(typed) or is_known_name(typed) or len(word.forms.stems) > 1


def _meant_by(word: Word, context: Filter, scope: Scope, *, typing: bool) -> str | None:
    """Of several, one that goes with the rest of the query. An index that lacks a real word lacks the thing."""
    typed = word.forms.joined
    is_real = is_common(typed) or is_known_name(typed)
    if len(typed) < _SHORTEST_PREFIX or (word.forms.is_thing and is_real):
        return None
    if (people := people_of(typed)) and scope.tallies([WRITTEN + people])[WRITTEN + people]:
        return people.title()
    meant = _nickname_of(typed, scope) if is_known_name(typed) else None
    if not meant and (typing or not is_real):
        alike = scope.starting(WRITTEN + (typed if is_real else typed[0]))
        ranks = {other: 2 + 2 * typing for other in alike if other.startswith(typed) and other.isalpha()}
        if not is_real:
            ranks = _slips(typed, list(alike)) | (ranks if typing or len(typed) > _SHORTEST_PREFIX else {})
        if ranks:
            beside = scope.tallies_among(context, [WRITTEN + other for other in ranks])
            meant = min(ranks, key=lambda other: (not beside[WRITTEN + other], -ranks[other], -alike[other], other))
            if is_real and not (beside[WRITTEN + meant] and len(meant) > len(typed) + 1):
                meant = None
    meant = meant or _parted(typed, scope)
    return meant.title() if meant and word.text.istitle() else meant


def _slips(typed: str, others: list[str]) -> dict[str, int]:
    """The words that a slip may have turned into this one, ranked 3 for one slip and 1 for two."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(typed) < _SHORTEST_TYPO:
        return {}
    most = 1 + (len(typed) >= _SHORTEST_WITH_TWO_SLIPS)
    is_doubtful = len(typed) < _SHORTEST_WITH_A_WRONG_LETTER or is_derived(typed)
    return {
        other: 3 if distance == 1 else 1
        for other, distance, _ in process.extract(typed, others, scorer=OSA.distance, score_cutoff=most, limit=None)
        if other.isalpha()
        and (distance == 1 or _consonants(other) == _consonants(typed))
        and (not is_doubtful or len(other) > len(typed) or sorted(other) == sorted(typed))
    }


def _consonants(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word.replace("ph", "f")).translate(_AS_HEARD)


def _nickname_of(typed: str, scope: Scope) -> str | None:
    """The name that begins as this does and means the same: "chevrolet" for "chevy"."""
    start = typed[:_NICKNAME_SHARES]
    alike = [other for other in neighbours(stem(typed)) if other.startswith(start) and len(other) > len(typed) + 1]
    known = scope.tallies(NAME + other for other in alike)
    names = {other for other in alike if known[NAME + other] and not other.startswith(typed)}
    return next((other for other in scope.starting(WRITTEN + start) if stem(other) in names), None) if names else None


def _parted(typed: str, scope: Scope) -> str | None:
    """The two words that this one runs together, if some document has both."""
    if is_common(typed) or is_known_name(typed):
        return None
    pairs = [(typed[:cut], typed[cut:]) for cut in range(_SHORTEST_PART, len(typed) - _SHORTEST_PART + 1)]
    known = scope.tallies(WRITTEN + part for pair in pairs for part in pair)
    for pair in pairs:
        if known[WRITTEN + pair[0]] and known[WRITTEN + pair[1]] and scope.count(having_all(" ".join(pair))):
            return " ".join(pair)
    return None
