"""What a field's name says about it, whatever its letter case and spacing."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Each is in order of preference, spelled as `field_key` gives it.
ID_NAMES = _words("id docid documentid docno uuid guid uid")
TEXT_NAMES = _words("text pagecontent contents content body fulltext passage document")

_TITLE_WORDS = _words("title name headline heading subject question titel titre titulo título nom nombre bezeichnung")
_PROSE_WORDS = _words(
    "description desc summary abstract overview synopsis plot details review comment comments message answer story "
    "narrative snippet sentence caption text body content beschreibung descripción descripcion descrizione"
)
_CATEGORY_WORDS = _words("category categories subcategory type genre genres tags keywords")
KEY_WORDS = _words("id uuid guid sku asin isbn ean upc gtin mpn vin")
# A name that ends in one of these holds labels, even when they are written in digits.
_CODE_ENDINGS = frozenset(KEY_WORDS) | frozenset(
    _words(
        "ids uid pk key code codes zip zipcode zip5 postcode postalcode postal plz pincode pin fips phone telephone "
        "tel telefon mobile fax contact issn ssn iban barcode serial ref reference no nr number idx row version model "
        "account lat latitude lon lng longitude coordinates coords geo url uri link href email ip hash checksum path "
        "filename image address street date datetime timestamp at dob epoch ts docid docno"
    )
)
_CODE_ANYWHERE = frozenset(_words("zip zipcode postcode phone telephone fax sku isbn latitude longitude url date"))
_CODE_RUN_TOGETHER = re.compile(
    r"(?:product|item|user|customer|order|listing|job|movie|company|record|row|post|object|imdb|tmdb)id$"
    r"|(?:phone|zip|post|serial|part|account|order|model)(?:number|no|code)$|^unnamed\d*$|^index$|^(?:isbn|ean|gtin)\d+$"
)
_MEASURES = frozenset(_words("price cost weight count total revenue sales size length per of to"))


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
    if last in _TITLE_WORDS:
        return Role.TITLE
    if last in _PROSE_WORDS or field_key(name) in TEXT_NAMES:
        return Role.PROSE
    if last in _CATEGORY_WORDS:
        return Role.CATEGORY
    if last in KEY_WORDS or words[0] == "id" or _CODE_RUN_TOGETHER.search(field_key(name)):
        return Role.CODE
    # "phone_price" and "revenue_per_account" measure something.
    if (last in _CODE_ENDINGS or not _CODE_ANYWHERE.isdisjoint(words)) and _MEASURES.isdisjoint(words):
        return Role.CODE
    return Role.OTHER
