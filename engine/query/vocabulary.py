"""The word classes that the query parser uses, read from the reader's data files."""

from functools import cache

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.lexicon import NAME, lexicon, plain_kind, word_class
from numseek.indexer.reading.quantities.nouns import singular_of
from numseek.indexer.reading.quantities.operators import Phrases, listed, operators
from numseek.indexer.reading.wordlists import tables

_TABLES = tables("queries.toml")


@cache
def query_class(name: str) -> frozenset[str]:
    """The words or phrases of a class in queries.toml."""
    return frozenset(listed(_TABLES["classes"][name]))


def conjugated(name: str) -> frozenset[str]:
    """Every form of the verbs of a class."""
    return frozenset(lexicon().conjugated(query_class(name)))


def _phrases(name: str) -> Phrases[str]:
    return Phrases((phrase, phrase) for phrase in query_class(name))


ARTICLES = word_class("articles") | query_class("quantifiers")
INTRODUCERS = query_class("introducers") | word_class("having")
RELATIVES = query_class("relatives")
AUXILIARIES = query_class("auxiliaries") | word_class("being") | word_class("having")
CONJUNCTIONS = query_class("conjunctions")
PRONOUNS = query_class("pronouns")
WISHES = query_class("wishes")
NOT_AMOUNT_AFTER = query_class("not_amount_after")
NEGATORS = operators("queries").negators
FUNCTION_WORDS = (ARTICLES | INTRODUCERS | RELATIVES | AUXILIARIES | CONJUNCTIONS | PRONOUNS | NEGATORS).union(
    *map(query_class, ("prepositions", "hedges", "closings", "degrees"))
) - {"total"}

HEDGES = _phrases("hedges")
RANGE_BEFORE = _phrases("range_before")
RANGE_AFTER = _phrases("range_after")
OPENINGS = _phrases("openings")
CLOSINGS = _phrases("closings")
COMPOUNDS = _phrases("compounds")

SORT_COMMANDS = _phrases("sort_commands")
SORT_DESCENDING = Phrases(
    (phrase, way == "descending") for way in ("ascending", "descending") for phrase in query_class(way)
)
SORTING = query_class("sorting_up") | query_class("sorting_down")
BEST_WHEN_HIGH = query_class("best_when_high")
FIXED_AFTER_SUPERLATIVE = query_class("fixed_after")
SORT_PARTICIPLES: dict[str, str] = _TABLES["participles"]
EFFICIENCIES: dict[str, str] = _TABLES["efficiencies"]
DIGITS: dict[str, list[float]] = _TABLES["digits"]

PARTS = query_class("parts")
VAGUE = query_class("vague")
EXTREMES = query_class("extremes")
MODIFIERS = query_class("modifiers")
PEOPLE = query_class("people")
COUNTED = query_class("counted")
ROOMS = query_class("rooms")
VALUED = query_class("valued")
DATED = query_class("dated")
LIGHT_VERBS = conjugated("light_verbs")
TALLYING = conjugated("tallying")

# The attributes of a size's sides. With no unit, they are lengths at face value. The second of "18x18" is the other.
SIDE, OTHER_SIDE = "side", "other side"

_GENERAL, _THINGS = word_class("general"), word_class("things")
_GENERAL_VERBS = frozenset(lexicon().conjugated(word_class("general_verbs")))


@word_cache(8192)
def singular(word: str) -> str:
    """A word without its plural ending, if it has one."""
    return singular_of(word) or word


class Measures:
    """The lexicon's words for one kind of value, or for any kind, as a query uses them."""

    def __init__(self, kind: str | None = None) -> None:
        self._kind = kind and plain_kind(kind)
        stating = (word for word, entry in lexicon().entries.items() if self._fits(entry.states))
        self.verbs = _GENERAL_VERBS.union(stating)
        self.has_noun, self.has_thing = map(word_cache(1024), (self._has_noun, self._has_thing))

    def _has_noun(self, word: str) -> bool:
        """Whether the word is an attribute wherever it stands."""
        if singular(word) in _GENERAL or (self._kind in (None, "count", "percent") and singular(word) in VAGUE):
            return True
        # Nobody looks for a thing by its percentage, so a "stake above 5%" is a measure.
        return self.names(word) and (self._kind == "percent" or not _is_in(word, _THINGS))

    def _has_thing(self, word: str) -> bool:
        """Whether the word can be either an attribute or the thing sought."""
        is_part = any(self._kind in concept.aside for concept in lexicon().entry(word).senses)
        return (self.names(word) or (is_part and _is_noun(word))) and not self.has_noun(word)

    def has(self, word: str) -> bool:
        """Whether the word is a noun of either sort."""
        return self.has_noun(word) or self.has_thing(word)

    def names(self, word: str) -> bool:
        """Whether the word is a noun that names a concept of this kind."""
        least = 0 if _is_in(word, word_class("hinting_nouns")) else NAME
        senses = lexicon().entry(word).senses
        return any(weight >= least and self._fits(concept.kinds) for concept, weight in senses.items()) and _is_noun(
            word
        )

    def _fits(self, kinds: frozenset[str]) -> bool:
        return self._kind in kinds if self._kind else bool(kinds)


def _is_in(word: str, members: frozenset[str]) -> bool:
    return word in members or singular(word) in members


def _is_noun(word: str) -> bool:
    if _is_in(word, word_class("verbs_and_nouns")) or _is_in(word, _THINGS):
        return True
    is_verb = lexicon().entry(word).states or (lexicon().is_verb(word) and not word.endswith("ing"))
    return not (is_verb or word in word_class("not_nouns") or (word in LIGHT_VERBS and word != "range"))


ANY_MEASURE = Measures()
