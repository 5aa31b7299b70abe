"""The terms that BM25 counts. Stored postings depend on these rules, so a change here is a change of format."""

import hashlib
import re
import threading
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import Stemmer

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.text_cache import text_cache

WORD = re.compile(r"[^\W_]{1,64}")
_TAG = deferred(r"</?(?P<name>[a-zA-Z][a-zA-Z0-9]{0,15})(?:\s[^<>]{0,200}=[^<>]{0,200})?\s?/?>")
_END_TAG = deferred(r"</([a-zA-Z0-9]{1,16})")
_LAYOUT_TAGS = wordlists.words("markup.txt", "inline tags") | wordlists.words("markup.txt", "tags with bare attributes")
_UNCLOSED_TAGS = wordlists.words("markup.txt", "void tags") | {"p", "li"}
_TRADE_MARK = deferred("[™℠]")  # normalising would make these letters of the word before
_ACCENT = deferred("[\u0300-\u036f]")
STOPWORDS = frozenset((Path(__file__).parent / "data/stopwords.txt").read_text("utf-8").split())
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a Stemmer must not be called from two threads at once


def terms(text: str) -> list[str]:
    """Stems in lower case and without accents, in order. Stop words and HTML tags are left out."""
    return [stem(word) for word in WORD.findall(folded(text)) if word not in STOPWORDS]


def folded(text: str) -> str:
    """A text in lower case, without accents and HTML tags."""
    if "<" in text:
        text = _without_tags(text)
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", _TRADE_MARK.sub(" ", text)))
    return text.casefold()


def _without_tags(text: str) -> str:
    """A bare tag that nothing closes is a word of the prose, as in "put it in a <script>" and "--user <name>"."""
    closed = {name.lower() for name in _END_TAG.findall(text)}
    # A passage of HTML may end before a list or an emphasis does.
    markup = closed | _UNCLOSED_TAGS | (_LAYOUT_TAGS if closed else set())

    def word_of(tag: re.Match[str]) -> str:
        return f" {tag['name']} " if tag[0][1:-1] == tag["name"] and tag["name"].lower() not in markup else " "

    return _TAG.sub(word_of, text)


@cache
def stemmer_name() -> str:
    """The installed stemmer. Its releases stem some words differently, minor ones included."""
    from importlib.metadata import version

    return f"PyStemmer {version('PyStemmer')}"  # Stemmer.version() says 2.0.1 for both 2.2 and 3.0


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The term of one folded word."""
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


@text_cache
def key_of(text: str) -> int:
    """A stable 63-bit key. Ids, terms and field values are stored by key, so no dictionary has to be loaded."""
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1
