"""What a field's name says about it, whatever its letter case and spacing."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache, lru_cache

from numseek.indexer.reading import wordlists

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")


@cache
def listed(section: str) -> frozenset[str]:
    """The words and phrases of a section of data/fields.txt."""
    return frozenset(word.replace("_", " ") for word in wordlists.words("fields.txt", section))


def meanings(section: str) -> dict[str, str]:
    """The word=meaning entries of a section of data/fields.txt."""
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


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of `unitPrice`, `UNIT_PRICE` or `Unit price`."""
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).casefold()))


@lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """A name without case, spacing or punctuation, under which its spellings are equal."""
    return "".join(name_words(name)) or name.strip()


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role:
    """The role that a name gives its field."""
    words = name_words(name)
    if not words or name.rstrip().endswith("#"):
        return Role.CODE if "#" in name else Role.OTHER
    last = words[-2] if len(words) > 1 and words[-1].isdigit() else words[-1]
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


def bookkeeping(names: Iterable[str]) -> set[str]:
    """Those of a record's fields that a loader added. They describe the file or the chunk, and are no evidence."""
    keys = {name: field_key(name) for name in names}
    doubtful = {name for name, key in keys.items() if key in listed("bookkeeping outside catalogues")}
    if doubtful and any(not listed("catalogue").isdisjoint(name_words(name)) for name in keys):
        doubtful = set()
    return doubtful | {name for name, key in keys.items() if key in listed("bookkeeping")}
