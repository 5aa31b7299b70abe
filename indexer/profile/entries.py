"""Gathers the dictionary entries that one document is filed under."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from numseek.indexer import dictionary
from numseek.indexer.profile.denials import denied_in, field_stance
from numseek.indexer.profile.nouns import is_specific, noun_key, title_words
from numseek.indexer.profile.places import only_in_streets, places_in_field, places_in_text
from numseek.indexer.profile.subject import Profile
from numseek.indexer.profile.things import Naming, category_naming, naming_of, reads_as_sentence
from numseek.indexer.reading.facts.names import is_common
from numseek.indexer.reading.line_items import measures_in
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.names import REMEMBERED_NAMES, Role, field_key, name_words, role_of
from numseek.indexer.records.text_fields import LONGEST_SEARCHED_FIELD, Part, part_of
from numseek.indexer.settings import Settings
from numseek.indexer.terms import STOPWORDS, WORD, folded, stem, terms

Leaves = Sequence[tuple[str, Any]]

_OPENING = deferred(r"\s*(.{0,250}?)(?:\n|[.!?](?=\s+[A-Z$]|\s*$)|$|(?<=.{250}))")
_WITH_A_NUMBER = deferred(r"\b([a-z]{1,20}) (\d{1,4}[a-z]?)\b")
_MID_SENTENCE_CAPITAL = deferred(r"(?<=[a-z,] )[A-Z][a-zA-Z]+")
_LOWER_CASE = deferred(r"\b[a-z]+")
_CUT_SHORT = deferred(r"\b(\w+)\.\.\.$", re.MULTILINE)
_LINK = deferred(r"https?://\S+")
_LONGEST_LISTING = 300  # characters. A longer text is a listing only if it has a price
_LONGEST_LABEL = 80
_MOST_PRICES = 4  # a text with more amounts than this is about money, and not a thing for sale


class _Field(NamedTuple):
    """What a field's name says of its values."""

    part: Part
    sorts: bool
    names: bool
    is_slug: bool


def entries_of(
    text: str, values: Leaves, quantities: Sequence[Quantity], profile: Profile, settings: Settings
) -> set[str]:
    """`values` are the leaves of the fields that are searched."""
    strings = [(_field(name, settings), value) for name, value in values if isinstance(value, str)]
    short = [(field, _LINK.sub("", value)) for field, value in strings if len(value) <= LONGEST_SEARCHED_FIELD]
    searched = "\n".join([text, *(value for _, value in short)])
    title, is_own = title_of(text, values, settings)
    is_titled = is_own or not reads_as_sentence(title)
    naming = naming_of(title, is_sentence=not is_titled)
    labels = [value for field, value in short if _is_label(field, value)]
    labelling = folded("\n".join([title] * is_titled + labels))
    places = places_in_text(searched)
    places += [place for name, value in values if isinstance(value, str) for place in places_in_field(name, value)]
    # The "new" of an address in NY would answer for a new phone, so a place of two words is filed as one.
    compound_places = [place.replace(" ", "").lower() for place in places if place.count(" ") == 1]
    place_stems = terms(" ".join([place.partition(" ")[2] if place.count(" ") == 1 else place for place in places]))

    plain = folded(searched)
    words = set(WORD.findall(plain)) - STOPWORDS
    joined = ["".join(WORD.findall(compound)) for compound in set(dictionary.COMPOUND.findall(plain))]
    joined += map("".join, _WITH_A_NUMBER.findall(labelling))
    amounts = [quantity for quantity in quantities if quantity.kind == "money"]
    is_priced = any(amount.field for amount in amounts) or 0 < len(amounts) <= _MOST_PRICES
    is_writing = not naming.things.isdisjoint(map(noun_key, title_words("writings")))
    is_listing = is_priced or (is_titled and len(text) <= _LONGEST_LISTING and not is_writing)
    denied, affirmed = _stances(searched, values)
    filed: dict[str, Iterable[str]] = {
        dictionary.WRITTEN: words.difference(_CUT_SHORT.findall(plain) if "..." in plain else ()),
        dictionary.JOINED: joined + compound_places,
        dictionary.HAS: [*map(stem, words), *place_stems],
        dictionary.LABELLED: [*terms(labelling), *place_stems],
        dictionary.NAME: [
            *terms(" ".join(value for field, value in short if field.names)),
            *_names(text),
            *place_stems,
        ],
        dictionary.STREET: only_in_streets(searched).difference(place_stems),
        dictionary.DENIES: denied,
        dictionary.AFFIRMS: affirmed,
        dictionary.SUBJECT: [_as_filed(name, profile) for name in profile.names],
    }
    flags = {dictionary.TITLED: is_titled, dictionary.PRICED: is_priced, dictionary.HAS_SUBJECT: profile.subject}
    entries = {prefix + word for prefix, own in filed.items() for word in own}
    return entries.union(filter(flags.get, flags), _things(naming, short, is_listing=is_listing))


def _as_filed(name: str, profile: Profile) -> str:
    is_word = name.isupper() and name.isalpha() and (len(name) < 3 or is_common(name.lower()) or measures_in(name))
    return (
        name
        if is_word and name not in (profile.subject or "").replace(",", "").split()
        else dictionary.run_together(name)
    )


@lru_cache(maxsize=REMEMBERED_NAMES)
def _field(name: str, settings: Settings) -> _Field:
    part, words = part_of(name, settings), [word for word in name_words(name) if not word.isdigit() and word != "name"]
    is_tags = not {"tags", "keywords"}.isdisjoint(words)
    sorts = part is Part.CATEGORY or (bool(words) and words[-1] in title_words("kind fields"))
    names = part in (Part.MAKE, Part.MODEL) or (bool(words) and words[-1] in title_words("naming fields"))
    return _Field(part, sorts and not is_tags, names, field_key(name) in title_words("slugs"))


def _is_label(field: _Field, value: str) -> bool:
    """Whether a value is said of this record. A category such as "TV, Audio & Cameras" is not."""
    is_shelf = field.sorts and not category_naming(value)[0]
    return field.part is not Part.PROSE and len(value) <= _LONGEST_LABEL and not is_shelf


def title_of(text: str, values: Leaves, settings: Settings) -> tuple[str, bool]:
    """The line of the text that a title's field gave, or such a field, or else the text's opening; and if a field's."""
    strings = [(_field(name, settings), value) for name, value in values if isinstance(value, str)]
    titles = [value.strip() for field, value in strings if field.part is Part.TITLE and " " in value.strip()]
    titles += [value.strip() for field, value in strings if field.part is Part.TITLE and len(value) > len("yes")]
    opening = _OPENING.match(text)
    if titles:
        return min(titles, key=lambda title: not text.startswith(title))[:400], True
    return opening[1] if opening else "", False


def _things(naming: Naming, short: list[tuple[_Field, str]], *, is_listing: bool) -> list[str]:
    """A category counts unless the title says otherwise: "coffee filters" among "Coffee" are none."""
    things, maybe, sorts = set(naming.things), set[str](), set[str]()
    for field, value in short:
        if field.sorts:
            own, wider = category_naming(value)
            things |= own - naming.others
            sorts |= own
            maybe |= wider - naming.others
        elif field.is_slug and not naming.is_sure:
            things |= naming_of(value.replace("-", " ")).things
    is_known = is_listing and any(map(is_specific, things if naming.is_sure else things - naming.things))
    filed = {dictionary.IS: things, dictionary.MAY_BE: maybe, dictionary.IS_NOT: naming.others if is_listing else ()}
    flags = [dictionary.KNOWN_THING] if is_known else [dictionary.MODEL] * (is_listing and naming.is_model)
    flags += [dictionary.SORTED, *(dictionary.SORTED_AS + key for key in sorts)] if sorts else []
    return [prefix + key for prefix, keys in filed.items() for key in keys] + flags


def _names(text: str) -> list[str]:
    """The words that have a capital inside a sentence, and never lack it."""
    capitalised = {word.lower() for word in _MID_SENTENCE_CAPITAL.findall(text)}
    return terms(" ".join(capitalised.difference(_LOWER_CASE.findall(text)))) if capitalised else []


def _stances(searched: str, values: Leaves) -> tuple[set[str], set[str]]:
    """The stems that are denied, and those that a field affirms. A field named for a thing outranks the text."""
    denied, affirmed = denied_in(searched), set[str]()
    for name, value in values:
        stems, is_there = field_stance(name, value)
        if is_there is not None and role_of(name) is Role.OTHER:
            is_there = is_there and not (isinstance(value, str) and denied.issuperset(stems) and denied_in(value))
            (affirmed if is_there else denied).update(stems)
    return denied - affirmed, affirmed
