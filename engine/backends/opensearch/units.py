"""What a search is of, documents or passages: their handles, and the queries that find them."""

from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Among, Filter, Not, all_of
from numseek.engine.backends.opensearch import scripts
from numseek.engine.backends.opensearch.clauses import LONG, all_queries
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import token
from numseek.engine.backends.opensearch.formula import Formulas
from numseek.engine.backends.opensearch.queries import Translator, conjuncts, tells_passages_apart
from numseek.engine.backends.opensearch.statistics import Statistics
from numseek.engine.backends.protocol import Array

_PASSAGE_BITS = 24


class Selection(NamedTuple):
    """The query for the documents that pass. If their passages are searched, `formula` says which of those do."""

    query: Json
    formula: Json | None = None

    def table(self, name: str, /, **params: object) -> Json:
        """The search for the rows that a script makes of them."""
        return scripts.table(name, self.query, formula=self.formula, **params)


class Documents:
    """A document's handle is its id key."""

    def __init__(self, statistics: Statistics) -> None:
        self.formulas = Formulas(statistics.vocabulary.keys)
        self._client = statistics.client
        self._translator = Translator(statistics.vocabulary, self.formulas, self.keys_of)
        self._selected: dict[int, tuple[Filter, Selection]] = {}

    def handles(self, keys: Array, numbers: Array) -> Array:
        """Those of some units, given their documents' id keys and their numbers there."""
        return keys

    def keys_of(self, handles: Array) -> Array:
        """The id keys of their documents."""
        return handles

    def passages_of(self, handles: Array) -> tuple[Array, tuple[Array, Array] | None]:
        """The distinct keys of their documents, and for passages each one's position among those and its number."""
        return handles, None

    def select(self, filter_: Filter) -> Selection:
        """How to find those that pass."""
        if id(filter_) not in self._selected:
            self._selected[id(filter_)] = filter_, self._select(filter_)
        return self._selected[id(filter_)][1]

    def _select(self, filter_: Filter) -> Selection:
        return Selection(self._translator.documents(filter_))


class Passages(Documents):
    """A passage's handle is its document's place among those that the search has met, and then its own number."""

    def __init__(self, statistics: Statistics) -> None:
        super().__init__(statistics)
        self._places: dict[int, int] = {}
        self._holders: dict[Filter, Json] = {}

    def handles(self, keys: Array, numbers: Array) -> Array:
        places = [self._places.setdefault(key, len(self._places)) for key in keys.tolist()]
        handles: Array = np.array(places, np.int64) << _PASSAGE_BITS | numbers
        return handles

    def keys_of(self, handles: Array) -> Array:
        return np.array(list(self._places), np.int64).take(handles >> _PASSAGE_BITS)

    def passages_of(self, handles: Array) -> tuple[Array, tuple[Array, Array] | None]:
        places, documents = np.unique(handles >> _PASSAGE_BITS, return_inverse=True)
        return self.keys_of(places << _PASSAGE_BITS), (documents, handles % (1 << _PASSAGE_BITS))

    def _select(self, filter_: Filter) -> Selection:
        """A script cannot read inverted lists, so it is told which long documents pass the lookups that it needs."""
        unknown: dict[Filter, Json] = {}

        def listed(part: Filter) -> Json | None:
            if isinstance(part, Among):
                members: Json = {}
                for key, handle in zip(self.keys_of(part.handles).tolist(), part.handles.tolist(), strict=True):
                    members.setdefault(token(key), []).append(handle % (1 << _PASSAGE_BITS))
                return members
            if isinstance(part, Not) or part is EVERYTHING or tells_passages_apart(part):
                return None
            return self._holders[part] if part in self._holders else unknown.setdefault(part, {})

        formula = self.formulas.formula(all_of(*filter(tells_passages_apart, conjuncts(filter_))), listed)
        searches = [scripts.table("members", all_queries([LONG, self._translator.documents(own)])) for own in unknown]
        for members, reply in zip(unknown.values(), self._client.search_many(searches), strict=True):
            members.update((token(key), True) for key, _ in scripts.rows_in(reply))
        self._holders |= unknown
        return Selection(self._translator.passages(filter_, formula), formula)
