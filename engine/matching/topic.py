"""Decides each word's role, and so which documents account for it. docs/matching.md states the rules."""

import re
from typing import NamedTuple

from numseek.engine.backends.filters import (
    EVERYTHING,
    NOTHING,
    Filter,
    HasValue,
    Near,
    all_of,
    any_of,
    none_of,
)
from numseek.engine.backends.protocol import TextQuery
from numseek.engine.matching.exclusion import free_of
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.roles import Need, Roles
from numseek.engine.matching.scope import Scope
from numseek.engine.query.plan import Plan
from numseek.indexer import dictionary

_CODE = re.compile(r"\w[\w/#:-]*(?:\.\w*[^\W\d]\w*)?|(?:[A-Z]{1,4}|\w*\d\w*)(?:[ -](?:[A-Z]{1,4}|\w*\d\w*)){1,3}")
T = dict(doubt=0.1)


class Topic(NamedTuple):
    """A document is on the topic if it meets every need.

    Attributes:
        needs: One for each word, or for each choice of words.
        filter: The documents that are on the topic.
        doubtful: Takes in others that may be, since they lack only words that their authors need not have used.
        exact: The documents whose id or code is the whole query. They are on the topic, and come first.
        is_general: Whether every word is true of the whole index, so that relevance tells little.
    """

    needs: tuple[Need, ...] = ()
    filter: Filter = EVERYTHING
    doubtful: Filter = NOTHING
    exact: Filter = NOTHING
    is_general: bool = True
    notes: tuple[str, ...] = ()


def exact_holders(query: str, scope: Scope) -> Filter:
    """The documents whose id or code a query is, or NOTHING."""
    if len(query := query.strip()) > dictionary.LONGEST_CODE or not _CODE.fullmatch(query):
        return NOTHING
    return holders if scope.count(holders := HasValue((dictionary.code_key(query),))) else NOTHING


def topic_of(
    plan: Plan, scope: Scope, meanings: Meanings, text: TextQuery, *, exact: Filter = NOTHING, passages: bool = False
) -> Topic:
    """With `passages`, a describing word must be in the passage itself, or in its document's title or fields."""
    roles = Roles(plan, scope, meanings, passages=passages)
    needs = sorted(
        [*roles.needs(), *[Need(phrase, free_of(phrase)) for phrase in plan.excluded]], key=lambda need: need.is_dear
    )
    whole = any_of(exact, all_of(*[need.filter for need in needs]))
    doubtful: Filter = NOTHING
    if plan.conditions and text.vector is not None and not all([need.is_firm for need in needs]):
        near = Near(text.vector, meanings.cosine_at(text.vector, T["doubt"]))
        doubtful = all_of(*[need.filter for need in needs if need.is_firm], none_of(whole), near)
    return Topic(tuple(needs), whole, doubtful, exact, roles.is_general, tuple(roles.notes))
