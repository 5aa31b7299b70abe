"""Names the thing that a number counts."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import word_cache

SHORT_NOUNS = wordlists.pairs("nouns.txt", "short")
COMMON_NOUNS = wordlists.words("nouns.txt", "common")
PACK = "pack"
PACK_NOUNS = (PACK, "count", "piece")  # one measure
PACKED_AS = ("pack", "multipack", "set", "box", "case", "bag", "carton", "tray", "bundle", "reel")  # before "of 6"
_IRREGULAR = wordlists.pairs("nouns.txt", "irregular")
_NOT_PLURAL = wordlists.words("nouns.txt", "not plural")


@word_cache(8192)
def singular_of(word: str) -> str | None:
    """The singular of a lower-case word, or None if it is no plural."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 3 or word[-1] != "s" or word in _NOT_PLURAL or word.endswith(("ss", "us", "is")):
        return None
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


def canonical_noun(word: str) -> str:
    """The usual singular form of a lower-case noun: "bdrms" gives "bedroom"."""
    return SHORT_NOUNS.get(word) or singular_of(word) or word
