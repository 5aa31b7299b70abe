"""The names in a query that say whose documents are meant. A passing mention in another's document is not enough."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from numseek.engine.backends.filters import EVERYTHING, Filter, HasEntry, all_of, any_of, none_of
from numseek.engine.matching.english import is_common
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.words import having_all, words_of
from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Plan
from numseek.indexer import dictionary
from numseek.indexer.reading.line_items import measures_in
from numseek.indexer.settings import Settings

_LONGEST_NAME, _MOST_WORDS = 6, 32  # words
_JOINING = re.compile(r"(?i)(?:['’]s?)?\W*(?:and|or|vs|versus|nor)?\W*")
_OWNS = re.compile(r"['’]")
_SYMBOL = re.compile(r"[A-Z&]+")  # a ticker or initials, which only some of a firm's reports may give
_HAS_SUBJECT = HasEntry((dictionary.HAS_SUBJECT,))


class Named(NamedTuple):
    """A subject's name as a text has it, and its documents."""

    name: str
    start: int
    end: int
    own: Filter

    @property
    def filter(self) -> Filter:
        """Its documents, and those that mention it and are nobody's."""
        return any_of(self.own, all_of(none_of(_HAS_SUBJECT), having_all(self.name)))


def subjects_in(text: str, scope: Scope) -> list[Named]:
    """The first subject that is named, and any that are listed with it. "Acme's sales to Borg" are Acme's alone."""
    found = _names_in(text, scope)
    if len(found) < 2:
        return found
    # A short ticker, such as "AI", may be a mere word beside a name.
    first = min(range(len(found)), key=lambda at: (not _OWNS.match(text, found[at].end), len(found[at].name) < 3))
    lists = [0]
    for left, right in pairwise(found):
        between = text[left.end : right.start]
        lists.append(lists[-1] + (not between.strip() or not _JOINING.fullmatch(between)))
    same = scope.counts(*(all_of(one.own, found[first].own) for one in found))
    listed = [one for one, own in zip(found, lists, strict=True) if own == lists[first]]
    further = [one for one, is_same in zip(found, same, strict=True) if is_same and one not in listed]
    if not further or any(_SYMBOL.fullmatch(one.name) for one in (*listed, *further)):
        return [one for one in found if one in listed or one in further]
    # A maker's name is all its products', so "Acme's X100" has to bear both names.
    both = all_of(owned_by(listed), owned_by(further))
    return [one._replace(own=all_of(one.own, both)) for one in found if one in listed or one in further]


def owned_by(subjects: Sequence[Named]) -> Filter:
    """The documents of any of them, or all if none is named."""
    return any_of(*[one.own for one in subjects]) if subjects else EVERYTHING


def with_subjects_as_topic(plan: Plan, scope: Scope, settings: Settings) -> Plan:
    """A subject's name is neither a number, as "3M" seems to be, nor part of a measure."""
    lost = [one for one in subjects_in(plan.query, scope) if one.name not in plan.topic]
    if not lost or plan != parse(plan.query, settings):
        return plan
    blanked = plan.query
    for one in lost:
        end = one.end + len(re.match(r"(?:['’]s?)?", blanked[one.end :])[0])  # type: ignore[index]
        blanked = f"{blanked[: one.start]}{' ' * (end - one.start)}{blanked[end:]}"
    rest = parse(blanked, settings)
    if any(one.name.lower() in phrase.lower() for one in lost for phrase in plan.excluded):
        return plan
    shift = blanked.find(rest.query)
    conditions = [replace(one, start=one.start + shift, end=one.end + shift) for one in rest.conditions]
    topic = f"{' or '.join(one.name for one in lost)} {rest.topic}".strip()
    return replace(rest, query=plan.query, topic=topic, conditions=tuple(conditions))


def _names_in(text: str, scope: Scope) -> list[Named]:
    """The longest names first. An everyday word in lower case is one only if no name is surer."""
    words = words_of(text)[:_MOST_WORDS]
    spans = [
        (first.start, last.end) for at, first in enumerate(words) for last in reversed(words[at : at + _LONGEST_NAME])
    ]
    entries = [dictionary.subject_entries(text[start:end]) for start, end in spans]
    known = scope.tallies([entry for own in entries for entry in own])
    found: list[Named] = []
    for (start, end), own in zip(spans, entries, strict=True):
        if any(map(known.get, own)) and start >= (found[-1].end if found else 0):
            found.append(Named(text[start:end], start, end, HasEntry(own)))
    lines = [term for term in measures_in(text) if len(term.stems) > 1] if found else []
    found = [one for one in found if not any(line.start <= one.start and one.end <= line.end for line in lines)]
    return [one for one in found if not (one.name.islower() and is_common(one.name))] or found[:1]
