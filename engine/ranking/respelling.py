"""Fits a plan's words to one index. docs/queries.md states the rules."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from numseek.engine.backends.filters import EVERYTHING, Filter, all_of, any_of
from numseek.engine.backends.protocol import OutdatedError, Snapshot
from numseek.engine.query.phrases import pattern_of, taken_as
from numseek.engine.query.plan import MAX_EXCLUDED, Plan, noting
from numseek.engine.query.synonyms import thesaurus, with_synonyms
from numseek.engine.query.vocabulary import FUNCTION_WORDS
from numseek.engine.ranking.codes import forms_of, is_code
from numseek.engine.ranking.exclusion import exclusion
from numseek.engine.ranking.hints import (
    with_leaning_settled,
    with_measures_renamed,
    with_negations_settled,
    with_year_settled,
)
from numseek.engine.ranking.lookup import Lookup, holding
from numseek.engine.ranking.typos import meant_by
from numseek.indexer.limits import MAX_QUERY_CHARACTERS
from numseek.indexer.settings import Settings

# A word, with its hyphens. A few letters and the number after them may be one code: "rav 4".
_PIECE = re.compile(r'(?<![^\s,;("])(?:[^\W\d_]{1,3} \d{1,4}|[^\W_]+(?:-[^\W_]+)*)(?=[.?!:]?(?:$|[\s,;)"]))')
_MODEL = re.compile(r"[^\W\d_]{1,4}[- ]?\d{3}\w*")
# Among more words than this, one that matches nothing does little harm.
_MOST_WORDS = 12
_MOST_WORDS_IF_TERSE = 5
_MOST_RESPELLED = 4
_DOCUMENTS_READ = 20


class Respelled(NamedTuple):
    """A plan, and what its codes and exclusions require of a document that is on its topic."""

    plan: Plan
    required: Filter = EVERYTHING


def respelled(plan: Plan, snapshot: Snapshot, settings: Settings) -> Respelled:
    """The plan in the index's own words, with a note on each change. Doing this twice changes nothing more."""
    if not snapshot.size:
        return Respelled(plan)
    try:
        return _respelled(plan, Lookup(snapshot), settings)
    except OutdatedError:
        return _respelled(plan, Lookup(snapshot), settings)


def _respelled(plan: Plan, lookup: Lookup, settings: Settings) -> Respelled:
    def known(phrases: list[str]) -> list[str]:
        return list(filter(lookup.has, phrases)) or phrases[:1]

    plan = with_synonyms(plan, settings, known)
    plan = with_measures_renamed(plan, lookup, settings)
    plan = with_negations_settled(plan, lookup, settings)
    plan, codes = _with_topic_respelled(plan, lookup)
    plan = _with_exclusions_respelled(plan, lookup, settings)
    plan = with_synonyms(plan, settings, known)  # those of the words that were mistyped
    plan = with_leaning_settled(with_year_settled(plan, lookup), lookup)
    needs = [codes, _synonymous_names(plan, lookup, settings)]
    for phrase in plan.excluded:
        found = lookup.remembered(("not", phrase, plan.topic), partial(exclusion, phrase, plan.topic, lookup))
        needs.append(found.allowed)
        if found.cut_short:
            plan = noting(plan, f'Too many documents say "{phrase}" to read all, so some that deny it may be left out.')
    return Respelled(plan, all_of(*needs))


def _with_topic_respelled(plan: Plan, lookup: Lookup) -> tuple[Plan, Filter]:
    """The plan, and what a document must have of the codes in its topic."""
    pieces = [piece for piece in _PIECE.finditer(plan.topic) if not _is_small_word(piece[0])]
    if not pieces or len(pieces) > _MOST_WORDS:
        return plan, EVERYTHING
    all_known = lookup.has(plan.topic)
    doubtful = [piece for piece in pieces if is_code(piece[0]) or not (all_known or lookup.has(piece[0]))]
    context = " ".join(piece[0] for piece in pieces if piece not in doubtful)
    is_terse = len(plan.topic.split()) <= _MOST_WORDS_IF_TERSE
    doubtful = [piece for piece in doubtful if is_terse or "-" not in piece[0] or _MODEL.fullmatch(piece[0])]
    topic, models = plan.topic, []
    for piece in reversed(doubtful[:_MOST_RESPELLED]):
        typing = is_terse and piece is pieces[-1] and plan.query.endswith(piece[0])
        forms = _forms(piece[0], context, lookup, typing=typing)
        if forms and _MODEL.fullmatch(piece[0]):
            models.append(any_of(*map(holding, forms)))
        if not all(pattern_of(form).search(plan.topic) for form in forms):
            topic = topic[: piece.start()] + " or ".join(forms) + topic[piece.end() :]
            plan = noting(plan, taken_as(piece[0], forms))
    if topic != plan.topic and len(topic) <= MAX_QUERY_CHARACTERS:
        plan = replace(plan, topic=topic)
    # An encoder can't tell one model's number from another's. Several models are alternatives.
    return plan, any_of(*models) if models and (plan.conditions or plan.sort) else EVERYTHING


def _with_exclusions_respelled(plan: Plan, lookup: Lookup, settings: Settings) -> Plan:
    """Excluding a word that no document has is usually meant, so only codes and plain slips are mended."""
    excluded: dict[str, str] = {}
    for at, phrase in enumerate(plan.excluded):
        is_doubtful = at < _MOST_RESPELLED and _PIECE.fullmatch(phrase) and (is_code(phrase) or not lookup.has(phrase))
        is_doubtful = is_doubtful and len(thesaurus(settings).same_as(phrase)) == 1
        forms = (is_doubtful and _forms(phrase, plan.topic, lookup, typing=False)) or [phrase]
        if not all(form.lower() in map(str.lower, plan.excluded) for form in forms):
            plan = noting(plan, taken_as(phrase, forms))
        excluded |= {form.lower(): form for form in forms if form.lower() not in excluded}
    phrases = tuple(excluded.values())[:MAX_EXCLUDED]
    return plan if phrases == plan.excluded else replace(plan, excluded=phrases)


def _forms(written: str, context: str, lookup: Lookup, *, typing: bool) -> list[str]:
    """How the index spells what a word stands for. A word with digits in it is never taken for a typo."""

    def find() -> list[str]:
        forms = forms_of(written, context, lookup)
        if forms or not written.isalpha() or (written.isupper() and len(written) <= len("NASA")):
            return forms
        meant = meant_by(written, context, lookup, typing=typing)
        return [meant.title() if written.istitle() else meant] if meant else []

    return lookup.remembered(("forms", written, context, typing), find)


def _synonymous_names(plan: Plan, lookup: Lookup, settings: Settings) -> Filter:
    """A topic's names are required one by one, but of "chevy or chevrolet" either will do."""
    if not settings.synonyms or " or " not in plan.topic:
        return EVERYTHING
    groups = [found.phrases for found in thesaurus(settings).found_in(plan.topic)]
    if len(groups) != 1 or plan.topic.count(" or ") >= len(groups[0]):
        return EVERYTHING
    either = any_of(*map(holding, groups[0]))
    texts = [document.text for document in lookup.documents(either, plan.topic, _DOCUMENTS_READ)]
    written = [found for text in texts for found in pattern_of(*groups[0]).findall(text)]
    return either if written and not any(map(str.islower, written)) else EVERYTHING


def _is_small_word(piece: str) -> bool:
    first = piece.split()[0].lower()
    return first.isdecimal() or (first in FUNCTION_WORDS and (len(first) > 1 or first == piece))
