"""The names that places' codes stand for."""

from functools import cache

from numseek.indexer.profile.nouns import DATA
from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.records.names import name_words
from numseek.indexer.terms import terms

_AFTER_A_TOWN = deferred(r"\b[A-Z][a-z]+, ?([A-Z]{2,3})(?=$|[,.;)\n]| \d| [a-z])")
STREET_WORDS = frozenset(wordlists.words(DATA / "places.txt", "streets"))
_STREET = deferred(rf"\d ((?:[A-Z]\w*\.? ){{1,3}})(?i:{'|'.join(sorted(STREET_WORDS))})\b")
_LONGEST_CODE = 3


@cache
def _names(section: str) -> dict[str, str]:
    return {code: name.replace("_", " ") for code, name in wordlists.pairs(DATA / "places.txt", section).items()}


def places_for(code: str) -> list[str]:
    """What a code in capitals may stand for: "florida" for "FL"."""
    return [name for section in ("states", "others") if (name := _names(section).get(code))]


def people_of(country: str) -> str | None:
    """ "spanish" for "spain"."""
    return _names("peoples").get(country)


def only_in_streets(text: str) -> set[str]:
    """The stems that a text has only as the name of a street: a house at 12 Austin St need not be in Austin."""
    streets = _STREET.findall(text)
    return set(terms(" ".join(streets))).difference(terms(_STREET.sub(" ", text))) if streets else set()


def places_in_text(text: str) -> list[str]:
    """The states of addresses such as "Tampa, FL"."""
    return [name for code in _AFTER_A_TOWN.findall(text) for name in places_for(code)[:1]]


def places_in_field(name: str, value: str) -> list[str]:
    """The place of a field that holds only a code. "CA" is Canada in a country's field, and otherwise California."""
    if len(value) > _LONGEST_CODE or not value.isalpha():
        return []
    words = name_words(name)
    if "country" in words:
        from babel import Locale

        return [place for place in (Locale("en").territories.get(value.upper()), *places_for(value)[-1:]) if place][:1]
    is_place = not {"state", "province", "region", "location", "st"}.isdisjoint(words)
    return places_for(value.upper())[:1] if is_place else []
