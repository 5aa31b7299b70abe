"""What a field's name says about it, whatever its letter case and spacing."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any

from numseek.indexer.reading import wordlists
from numseek.indexer.text_cache import text_cache

# Twice the columns of the widest spreadsheet, since a table with more names than this would miss on every cell.
REMEMBERED_NAMES = 1 << 15
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NOTE = re.compile(r"[(\[][^()\[\]]*[)\]]")
_WORD = re.compile(r"[^\W_]+")


@cache
def listed(section: str) -> frozenset[str]:
    """The words and phrases of a section of data/fields.txt."""
    return frozenset(word.replace("_", " ") for word in wordlists.words("fields.txt", section))


@cache
def meanings(section: str) -> dict[str, str]:
    """The entries of a section of data/fields.txt in their order, each with what follows its "=", if anything."""
    return wordlists.pairs("fields.txt", section)


def any_of(words: Iterable[str]) -> str:
    """A pattern that matches one of these words."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))})"


# Each is in order of preference, spelled as `field_key` gives it.
ID_NAMES = tuple(meanings("id names"))
TEXT_NAMES = tuple(meanings("text names"))
KEY_WORDS = tuple(meanings("key"))

_CODE_RUN_TOGETHER = re.compile(
    rf"{any_of(listed('before id'))}id$|{any_of(listed('before number'))}(?:number|no|code)$"
    r"|^unnamed\d*$|^index$|^(?:isbn|ean|gtin)\d+$"
)


class Role(Enum):
    """The part that a field plays in a record. The first three are in the order in which they are joined."""

    TITLE = auto()
    PROSE = auto()
    CATEGORY = auto()
    CODE = auto()
    OTHER = auto()


@text_cache
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of `unitPrice`, `UNIT_PRICE` or `Unit price`."""
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).casefold()))


@text_cache
def field_key(name: str) -> str:
    """A name without case, spacing or punctuation, under which its spellings are equal."""
    return "".join(name_words(name)) or name.strip()


@text_cache
def role_of(name: str) -> Role:
    """The role that a name gives its field."""
    words = name_words(name)
    if not words or name.rstrip().endswith("#"):
        return Role.CODE if "#" in name else Role.OTHER
    is_qualified = len(words) > 1 and (words[-1].isdigit() or words[-1] in listed("markup"))
    last = words[-2] if is_qualified else words[-1]
    if last in listed("title"):
        return Role.TITLE
    if last in listed("prose") or field_key(name) in TEXT_NAMES:
        return Role.PROSE
    if last in listed("category"):
        return Role.CATEGORY
    if last in KEY_WORDS or words[0] == "id" or _CODE_RUN_TOGETHER.search(field_key(name)):
        return Role.CODE
    names_code = last in listed("code endings") or not listed("code anywhere").isdisjoint(words)
    return Role.CODE if names_code and listed("never in a code").isdisjoint(words) else Role.OTHER


def without_notes(name: str) -> str:
    """ "Product ID" for "Product ID [Non Editable]"."""
    return _NOTE.sub("", name).strip() or name


def is_contentless(name: str) -> bool:
    """Whether a name says nothing of what is measured, as "value" and "min_amount" don't."""
    return listed("contentless").issuperset(name_words(name))


def without_bookkeeping(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A record without what a document loader added. That describes the file or the chunk, and is no evidence."""
    added = _bookkeeping(tuple(fields))
    return {
        name: without_bookkeeping(value) if isinstance(value, dict) else value
        for name, value in fields.items()
        if name not in added
    }


@lru_cache(maxsize=64)
def _bookkeeping(names: tuple[str, ...]) -> set[str]:
    keys = listed("bookkeeping")
    is_from_file = not (keys | listed("file")).isdisjoint(map(field_key, names))
    if is_from_file and all(listed("catalogue").isdisjoint(name_words(name)) for name in names):
        keys |= listed("bookkeeping of a file")
    return {name for name in names if field_key(name) in keys}
