"""Which of a record's fields make its text, by their names and their values."""

import re
from collections.abc import Mapping
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from numseek.indexer.limits import MAX_FIELDS
from numseek.indexer.records.meanings import IGNORE, TEXT_MEANINGS, meaning_of
from numseek.indexer.records.names import (
    TEXT_NAMES,
    Role,
    field_key,
    listed,
    meanings,
    name_words,
    role_of,
    without_notes,
)
from numseek.indexer.records.siblings import naming_fields
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

LONGEST_SEARCHED_FIELD = 200  # The words of a field up to this long are found even if it is not in the text.
PROSE_SPACES = 11
_LABEL_SPACES = 2
_LONG_PROSE = 400  # characters. A category after this much might miss the first passage.
_WORD = re.compile(r"[^\W\d_].|.[^\W\d_]")
_NOT_WORDS = re.compile(
    r"""(?:https?://|www\.|data:)\S+ | [^\s@]+@[^\s@]+ | true | false | yes | no | n/?a | null | none
    | \d{4}-\d\d-\d\d[T\d\s:.+Z-]* | [0-9a-f-]{24,} | PT?(?:\d+[DHMS]T?)+
    | (?:[a-z]{0,3}\W{1,3})? \d[\d.,\s–-]* \D{0,10}  # a lone amount, which means little without its column""",
    re.IGNORECASE | re.VERBOSE,
)
_LINK = re.compile(r"https?://\S+")
_MAKE_AND_MODEL = (*meanings("make"), *meanings("model"))


class Part(IntEnum):
    """What a field is to a record's text, in the order of joining."""

    TITLE = auto()
    MAKE = auto()
    MODEL = auto()
    NAME = auto()  # of something else, such as the seller
    PROSE = auto()
    CATEGORY = auto()
    OTHER = auto()
    PLUMBING = auto()
    NONE = auto()


class Text(NamedTuple):
    """A record's text and the fields that it joins. `title` has those that name the record."""

    text: str
    fields: tuple[str, ...]
    title: tuple[str, ...] = ()


def text_of(fields: Mapping[str, Any], settings: Settings = DEFAULT_SETTINGS) -> Text:
    """The text of a record without its id. It doesn't depend on the order of the columns."""
    parts, chosen = _layout(tuple(fields), settings)
    texts = {name: text for name in parts if (text := as_text(fields[name])).strip()}
    if not chosen and (own := _own_text(texts, fields)):
        return Text(texts[own], (own,))
    texts = {name: text for name, text in texts.items() if name in chosen or _says_something(name, parts[name], text)}
    title = _title(texts, parts)
    heading = " ".join(_without_repeats([texts[name] for name in title]))
    rest = [name for name in texts if name not in title]
    if any(parts[name] is Part.PROSE for name in chosen):
        rest = [name for name in rest if name in chosen or parts[name] in (Part.TITLE, Part.CATEGORY)]
    has_prose = any(parts[name] is Part.PROSE and not _is_label(name, texts[name]) for name in rest)
    kept = [name for name in rest if _belongs(parts[name], texts[name], heading, has_prose=has_prose)]
    names = kept if kept or title else rest
    names.sort(key=lambda name: _place(name, parts[name], texts[name]))
    lines = dict.fromkeys(filter(None, [heading, *(texts[name] for name in names)]))
    return Text("\n".join(lines), (*title, *names), title)


def as_text(value: Any) -> str:
    """A value's words. A list's numbers and an object's codes are left out."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ", ".join(part for item in value if isinstance(item, str | dict) and (part := as_text(item)))
    if isinstance(value, dict):
        return text_of(value).text
    return "" if value is None or isinstance(value, bool) else str(value)


@lru_cache(maxsize=MAX_FIELDS)
def part_of(name: str, settings: Settings = DEFAULT_SETTINGS) -> Part:
    """The part that a field's name, or the meaning given to it, suggests."""
    if meaning := meaning_of(name, settings):
        parts = {"title": Part.TITLE, "text": Part.PROSE, "category": Part.CATEGORY, IGNORE: Part.NONE}
        return parts.get(meaning) or part_of(meaning)
    role, words = role_of(name), name_words(name)
    subject = _subject(name)
    if subject in _MAKE_AND_MODEL:
        return Part.MAKE if subject in listed("make") else Part.MODEL
    if role is Role.CODE or role_of(without_notes(name)) is Role.CODE:
        return Part.NONE
    if not listed("plumbing").isdisjoint(words) or (len(words) > 1 and words[-1] in listed("unit field")):
        return Part.PLUMBING
    if field_key(name) in listed("things"):
        return Part.TITLE
    if role is Role.TITLE and subject in listed("category"):
        return Part.CATEGORY
    if role is Role.TITLE and not listed("go-betweens").isdisjoint(words):
        return Part.OTHER
    if role is Role.TITLE:
        return Part.TITLE if listed("others with names").isdisjoint(words) else Part.NAME
    return Part.CATEGORY if role_of(without_notes(name)) is Role.CATEGORY else Part[role.name]


@lru_cache(maxsize=64)
def _layout(names: tuple[str, ...], settings: Settings) -> tuple[dict[str, Part], frozenset[str]]:
    """The parts of the fields that may be text, and the fields that the user chose."""
    chosen = frozenset(name for name in names if meaning_of(name, settings) in TEXT_MEANINGS)
    parts = {name: part_of(name, settings) for name in names}
    parts |= {name: Part.PLUMBING for name in naming_fields(names) - chosen if parts[name] is not Part.NONE}
    if any(parts[name] is Part.TITLE for name in chosen):
        parts |= {name: Part.NAME for name in names if parts[name] is Part.TITLE and name not in chosen}
    return {name: part for name, part in parts.items() if part is not Part.NONE}, chosen


def _subject(name: str) -> str:
    """ "brand" for "Brand", "brand_name" and "product_brand"."""
    return " ".join(word for word in name_words(name) if word != "name" and word not in listed("things"))


def _own_text(texts: Mapping[str, str], fields: Mapping[str, Any]) -> str | None:
    """The field that is the text by its name alone."""
    own = [name for name in sorted(texts, reverse=True) if field_key(name) in TEXT_NAMES]
    if any(_is_label(name, texts[name]) for name in own) and any(map(_marks_goods, fields)):
        own = [name for name in own if not _is_label(name, texts[name])]
    return min(own, key=lambda name: TEXT_NAMES.index(field_key(name)), default=None)


def _is_label(name: str, text: str) -> bool:
    """Whether a field that is named like a text holds none: a car's body, or a bottle's contents."""
    return field_key(name) in listed("text or label") and text.count(" ") <= _LABEL_SPACES and len(text) < 30


def _marks_goods(name: str) -> bool:
    return part_of(name) in (Part.MAKE, Part.MODEL) or not listed("price").isdisjoint(name_words(name))


def _says_something(name: str, part: Part, text: str) -> bool:
    text = text.strip()
    if text.lower() in listed("flags"):  # "Yes" may be an album's title, but not its "clean_title"
        return part is Part.TITLE and _is_plain(name)
    if role_of(name) is Role.TITLE or part in (Part.MAKE, Part.MODEL):  # a film may be "1917", and a car "911"
        return True
    return _is_words(text) and not (part in (Part.TITLE, Part.CATEGORY) and _is_kind_of_row(text))


def _is_words(text: str) -> bool:
    if "://" in text:
        text = _LINK.sub("", text).strip("[]\"', |;")
    return bool(_WORD.search(text)) and not (len(text) < 2000 and _NOT_WORDS.fullmatch(text))


def _is_kind_of_row(text: str) -> bool:
    return text.partition(",")[0].lower() in listed("kinds of row")


def _title(texts: Mapping[str, str], parts: Mapping[str, Part]) -> tuple[str, ...]:
    """The field that names the record, or else its make and model."""
    if titles := [name for name in texts if parts[name] is Part.TITLE]:
        return (min(titles, key=lambda name: (role_of(name) is not Role.TITLE, not _is_plain(name), _order(name))),)
    if all(parts[name] is not Part.MODEL for name in texts):
        return ()
    names = [name for name in texts if parts[name] in (Part.MAKE, Part.MODEL)]
    place = {word: at for at, word in enumerate(_MAKE_AND_MODEL)}
    return tuple(sorted(names, key=lambda name: (parts[name], place.get(_subject(name), 0), name)))


def _is_plain(name: str) -> bool:
    return all(word in listed("title") or word in listed("things") for word in name_words(name))


def _without_repeats(texts: list[str]) -> list[str]:
    """Leaves out a make that the model begins with."""
    return [
        text
        for at, text in enumerate(texts)
        if not any(f"{later} ".casefold().startswith(f"{text} ".casefold()) for later in texts[at + 1 :])
    ]


def _belongs(part: Part, text: str, heading: str, *, has_prose: bool) -> bool:
    if part is Part.PLUMBING:
        return len(text) > LONGEST_SEARCHED_FIELD
    if part in (Part.MAKE, Part.MODEL):
        is_new = part is Part.MAKE or text.casefold() not in heading.casefold()
        return not has_prose and is_new and _is_words(text.strip())
    return part is not Part.OTHER or not has_prose or text.count(" ") >= PROSE_SPACES


def _place(name: str, part: Part, text: str) -> tuple[float, tuple[bool, str]]:
    if part is Part.PROSE and len(text) > _LONG_PROSE:
        return Part.CATEGORY + 0.5, _order(name)
    return Part.OTHER if part in (Part.MAKE, Part.MODEL) else part, _order(name)


def _order(name: str) -> tuple[bool, str]:
    return field_key(name) not in ("title", "name"), field_key(name)
