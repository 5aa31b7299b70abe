"""The documents that are on a query's topic. docs/matching.md states the rules."""

import re
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasValue, Near, all_of, any_of, none_of
from numseek.engine.backends.protocol import TextQuery
from numseek.engine.matching.exclusion import free_of
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.needs import Need
from numseek.engine.matching.roles import Roles
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.subjects import Named
from numseek.engine.query.plan import Plan
from numseek.engine.query.synonyms import thesaurus
from numseek.indexer import dictionary
from numseek.indexer.settings import Settings

_CODE = re.compile(r"\w[\w/#:-]*(?:\.\w*[^\W\d]\w*)?|(?:[A-Z]{1,4}|\w*\d\w*)(?:[ -](?:[A-Z]{1,4}|\w*\d\w*)){1,3}")
_NEAR_FROM, _IN_DOUBT_FROM = 0.3, 0.05  # similarity


class Topic(NamedTuple):
    """A document is on the topic if it meets every need.

    Attributes:
        needs: One for each word, or for each choice of words, in the order of the query.
        filter: The documents that are on the topic.
        doubtful: Others that may be if `fairly_near`, since they lack only words that their authors need not have used.
        exact: The documents whose id or code is the whole query. They are on the topic, and come first.
        is_general: Whether every word is true of the whole index, so that relevance tells little.
        subjects: Those whose documents the query asks for.
        fairly_near: The documents that are similar enough to be in doubt.
    """

    needs: tuple[Need, ...] = ()
    filter: Filter = EVERYTHING
    doubtful: Filter = NOTHING
    exact: Filter = NOTHING
    is_general: bool = True
    notes: tuple[str, ...] = ()
    subjects: Sequence[Named] = ()
    fairly_near: Filter = NOTHING

    def needing(self, needs: Sequence[Need]) -> "Topic":
        """The topic of these needs."""
        cheap_first = sorted(needs, key=attrgetter("is_dear"))
        whole = any_of(self.exact, all_of(*[need.filter for need in cheap_first]))
        firm = [need.filter for need in cheap_first if need.is_firm]
        doubtful = all_of(*firm, none_of(whole)) if len(firm) < len(needs) else NOTHING
        return self._replace(needs=tuple(needs), filter=whole, doubtful=doubtful)


def exact_holders(query: str, scope: Scope) -> Filter:
    """The documents whose id or code a query is, or NOTHING."""
    if len(query := query.strip()) > dictionary.LONGEST_CODE or not _CODE.fullmatch(query):
        return NOTHING
    return holders if scope.count(holders := HasValue((dictionary.code_key(query),))) else NOTHING


def topic_of(
    plan: Plan,
    scope: Scope,
    meanings: Meanings | None,
    text: TextQuery,
    settings: Settings,
    exact: Filter,
    passages: bool,
) -> Topic:
    """With `passages`, a describing word must be in the passage itself, or in its document's title or fields.

    Without `meanings`, similarity accounts for no word.
    """
    vector = text.vector
    near = NOTHING if vector is None or not meanings else Near(vector, meanings.cosine_at(vector, _NEAR_FROM))
    roles = Roles(plan, scope, meanings, near, passages=passages)
    needs = roles.needs(thesaurus(settings) if settings.synonyms else None)
    needs += [Need(phrase, free_of(phrase)) for phrase in plan.excluded]
    fairly_near: Filter = NOTHING
    if plan.conditions and meanings and vector is not None and not all(map(attrgetter("is_firm"), needs)):
        fairly_near = Near(vector, meanings.cosine_at(vector, _IN_DOUBT_FROM))
    notes = () if exact is not NOTHING else tuple(roles.notes)
    return Topic((), NOTHING, NOTHING, exact, roles.is_general, notes, roles.subjects, fairly_near).needing(needs)
