"""Finds the names in a statement, by their capitals and the words beside them."""

from dataclasses import dataclass
from itertools import compress
from operator import ne

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.dates.period import MONTHS
from numseek.indexer.reading.dates.whens import REPORTED
from numseek.indexer.reading.lexicon import HINT, lexicon
from numseek.indexer.reading.quantities.reading import Reading, cues


def name_cues(section: str) -> frozenset[str]:
    """A list of words from entities.txt."""
    return wordlists.words("entities.txt", section)


COMPANIES = name_cues("companies")
_COMMON, _BEFORE_OF = name_cues("common") | name_cues("stand ins"), name_cues("before of")
_ENDINGS = tuple(name_cues("common endings"))
_NEVER = cues("function") | name_cues("days") | name_cues("descriptors") | set(MONTHS)
VERBS = name_cues("owning") | name_cues("neutral verbs") | name_cues("moving")
_LONGEST = 12  # tokens
_SHORTEST_STEM = 4  # "Boeing" and "Sony" are no participle and no adverb


@dataclass(slots=True)
class Name:
    """A run of capitalised words, with any model number. `first` and `after` are token positions."""

    text: str
    first: int
    after: int


def names_in(reading: Reading, first: int, after: int, taken: set[int]) -> list[Name]:
    """The names among some tokens. Those at the `taken` positions belong to quantities and dates."""
    raw, lower, free, names = reading.raw, reading.lower, first, []
    for at in compress(range(first, after), map(ne, raw[first:after], lower[first:after])):
        if at < free or at in taken or not _may_be_in_name(reading, at):
            continue
        start = at - (not reading.gaps[at] and raw[at - 1].isalnum() and at - 1 not in taken)  # iPhone, 3M
        free = _end_of_name(reading, at, min(after, at + _LONGEST), taken)
        names.append(Name(reading.text[reading.start(start) : reading.end(free - 1)], start, free))
    return names


def _may_be_in_name(reading: Reading, at: int) -> bool:
    """Whether a capitalised word is no function word, month or title. "US" and the "X" of "X200" are none."""
    word = reading.raw[at]
    return reading.lower[at] not in _NEVER or (word.isupper() and len(word) < 3 and word not in ("A", "I"))


def _is_reported(reading: Reading, at: int) -> bool:
    """Whether a word is what a headline reports, as in "Acme Revenue Rises", and not as in "Acme Growth Fund"."""
    return reading.lower[at] in REPORTED and reading.lower[at + 1] not in COMPANIES


def _end_of_name(reading: Reading, at: int, limit: int, taken: set[int]) -> int:
    raw, lower, gaps = reading.raw, reading.lower, reading.gaps
    at += 1
    while at < limit and at not in taken:
        word, following = lower[at], raw[at + 1]
        is_model = word.isalnum() and (not gaps[at] or word[0].isdecimal())
        is_capitalised = raw[at] != word and _may_be_in_name(reading, at)
        if is_model or (is_capitalised and word not in VERBS and not _is_reported(reading, at)):
            at += 1
        elif at + 1 in taken:
            break
        elif word in ("-", ".") and not gaps[at] and not gaps[at + 1] and following.isalnum():
            if word == "-" and following.islower():
                break
            at += 2
        elif following[:1].isupper() and (word == "&" or (word == "of" and lower[at - 1] in _BEFORE_OF)):
            at += 2
        else:
            break
    return at


@word_cache(1 << 14)
def is_measure(word: str) -> bool:
    """Whether a lower-case word names something that is measured."""
    is_named = any(weight > HINT for weight in lexicon().entry(word).senses.values())
    return word in REPORTED or (is_named and word.removesuffix("s") not in ("time", "year", "date"))


@word_cache(1 << 14)
def is_common(word: str) -> bool:
    """Whether a lower-case word is an ordinary one, which a capital at the start of a sentence doesn't make a name."""
    words = lexicon()
    if word in _COMMON or word.removesuffix("s") in _COMMON or word in words.grammatical or word in words.empty:
        return True
    has_ending = word.endswith(_ENDINGS, _SHORTEST_STEM)
    return has_ending or word in VERBS or is_measure(word) or word in cues("measures")
