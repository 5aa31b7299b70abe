"""A topic's words, each with all the forms in which a document may have it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from numseek.engine.backends.filters import Filter, HasEntry, HasEntryBetween, HasTerm, all_of, any_of
from numseek.engine.matching.english import is_common, listed
from numseek.engine.query.vocabulary import FUNCTION_WORDS
from numseek.indexer import dictionary
from numseek.indexer.profile.nouns import known_things, noun_key, sorts_of, title_words
from numseek.indexer.profile.places import places_for
from numseek.indexer.terms import STOPWORDS, WORD, folded, stem

_TOKEN = re.compile(r"(?P<word>[^\W_]{1,64}+(?:[-‐‑–./&][^\W_]{1,64}+){0,6})(?:['’][^\W_]{0,2}\b)?|[,;:?!.&]")
_PREPOSITIONS = title_words("ends the name") | title_words("ends after a thing") | {"to", "whose", "where"}
_SMALL = STOPWORDS | FUNCTION_WORDS
_SPELLINGS = (("our", "or"), ("tre", "ter"), ("bre", "ber"), ("ise", "ize"), ("grey", "gray"), ("nium", "num"))
_TALLIED_BY_STEM = dictionary.NAME, dictionary.DENIES, dictionary.AFFIRMS, dictionary.STREET
_SHORTEST_CODE = 3  # that may be the start of a longer one


class Forms(NamedTuple):
    """The ways to write one word or compound.

    Attributes:
        joined: Its letters and digits in lower case.
        key: The same as the key of a noun.
        stems: Those that each stand for all of it.
        phrases: Sets of stems that stand for it together.
        entries: Those of the dictionary that say that a document has it: of `stems`, and of `joined`.
        sorts: If it is a listed noun, the keys of all that are one. Otherwise its own.
        as_written: The entries of the word itself, in the singular and the plural.
        tallied: All the entries whose counts bear on its spelling and its role.
    """

    joined: str
    key: str
    stems: tuple[str, ...]
    phrases: tuple[tuple[str, ...], ...]
    entries: tuple[str, ...]
    sorts: tuple[str, ...]
    as_written: tuple[str, ...]
    tallied: tuple[str, ...]
    is_code: bool
    is_thing: bool

    def having(self, prefix: str = dictionary.HAS, *, in_passage: bool = False) -> Filter:
        """The documents that are filed under it with a prefix, or the passages that have it."""

        def any_stem(stems: tuple[str, ...]) -> Filter:
            return HasTerm(stems) if in_passage else HasEntry(tuple([prefix + each for each in stems]))

        whole = HasEntry(self.entries) if prefix == dictionary.HAS and not in_passage else any_stem(self.stems)
        if not (self.phrases or self.is_code):
            return whole
        ways = [whole, *(all_of(*(any_stem((each,)) for each in phrase)) for phrase in self.phrases)]
        if self.is_code and prefix == dictionary.HAS:
            ways.append(HasEntry(self.entries))
            if len(self.joined) >= _SHORTEST_CODE and not self.joined.isdecimal():
                # "LM555CM" is an LM555, but "S230" is no S23.
                low = "a" if self.joined[-1].isdecimal() else "0"
                starts = (each + self.joined for each in (dictionary.WRITTEN, dictionary.JOINED))
                ways += (HasEntryBetween(start + low, start + "{") for start in starts)
        return any_of(*ways)


class Word(NamedTuple):
    """`link` is the small word or mark just before it. `is_aside` says that a preposition came earlier."""

    text: str
    start: int
    end: int
    forms: Forms
    is_capitalised: bool
    link: str
    is_aside: bool


@lru_cache(maxsize=64)
def words_of(topic: str, query: str = "") -> tuple[Word, ...]:
    """A topic's telling words. Two that make a listed noun, such as "ice cream", are one."""
    query = query or topic
    capitals_tell = not (query.isupper() or query.istitle())
    words: list[Word] = []
    link, is_aside = "", False
    for token in _TOKEN.finditer(topic):
        text = token["word"] or token[0]
        lower = text.lower()
        closes_an_address = lower in _SMALL and link == "," and bool(places_for(text))  # "Portland, OR"
        is_code = closes_an_address or (text.isupper() and capitals_tell and lower != "or" and len(text) > 1)
        is_small = lower in _SMALL and not is_code
        if is_small or not token["word"] or not (forms := forms_of(text)).joined:
            link, is_aside = lower, is_aside or (lower in _PREPOSITIONS and bool(words))
            continue
        start, end = token.span("word")
        if words and not link and noun_key(words[-1].forms.joined + forms.joined) in known_things():
            text = topic[(before := words.pop()).start : end]
            words.append(before._replace(text=text, end=end, forms=forms_of(text)))
            continue
        opens = query.startswith(text) and text[1:].islower()
        words.append(Word(text, start, end, forms, capitals_tell and not opens and text != lower, link, is_aside))
        link = ""
    return tuple(words)


@lru_cache(maxsize=4096)
def forms_of(text: str) -> Forms:
    """The forms of a word, a compound or a short phrase."""
    parts = WORD.findall(folded(text))
    joined = "".join(parts)
    key, is_code = noun_key(joined), not joined.isalpha()
    written = [joined, *(places := places_for(joined.upper()))]
    written += [joined.replace(*pair) for both in _SPELLINGS for pair in (both, both[::-1]) if joined.endswith(pair[0])]
    if not is_code and len(joined) <= len("ssds"):  # the stemmer leaves the plural of an abbreviation
        written += [key, f"{key}s"] * (stem(f"{key}s") != key and not set(key) & set("aeiou"))
    if joined.endswith("ing") and len(joined) > len("doing") and is_common(agent := f"{joined[:-3]}er"):
        written += [agent] * (key not in known_things())  # a "teaching" job is a teacher's
    sorts = sorts_of(key) if (is_thing := key in known_things()) else (key,)
    for sort in sorts if is_thing else ():
        written += known_things()[sort], known_things()[sort].replace(" ", "")
    phrases = [tuple(stem(word) for word in each.split() if word not in STOPWORDS) for each in written]
    # Only a code's own order tells "F-150" from "150 F", so its parts do not stand for it unless they are words.
    if len(parts) > 1 and (not is_code or all(len(part) > 1 for part in parts)):
        phrases.append(tuple(stem(part) for part in parts if part not in STOPWORDS))
    stems = tuple(dict.fromkeys(phrase[0] for phrase in phrases if len(phrase) == 1)) or (joined,)
    numbers = dict.fromkeys((joined, joined[:-1] if joined.endswith("s") else f"{joined}s"))
    compounds = [dictionary.JOINED + each for each in (*numbers, *(place.replace(" ", "") for place in places))]
    as_written = *(dictionary.WRITTEN + each for each in numbers), *compounds
    entries = *(dictionary.HAS + each for each in stems), *compounds
    longer = tuple(dict.fromkeys(phrase for phrase in phrases if len(phrase) > 1))
    tallied = [*entries, *as_written, *[dictionary.LABELLED + each for each in stems]]
    tallied += [prefix + stems[0] for prefix in _TALLIED_BY_STEM]
    tallied += [dictionary.IS + sort for sort in sorts]
    return Forms(joined, key, stems, longer, entries, sorts, as_written, tuple(tallied), is_code, is_thing)


def as_one(first: Word, second: Word) -> Forms:
    """The forms of two words when they are run together."""
    return forms_of(first.forms.joined + second.forms.joined)


def head_of(words: Sequence[Word]) -> Word | None:
    """The last word before any preposition that could name what is sought."""
    own = [word for word in words if not word.is_aside and not word.forms.is_code]
    return next((word for word in reversed(own) if word.forms.joined not in listed("idle")), None)


def having_all(text: str) -> Filter:
    """The documents that have every word of a phrase."""
    return all_of(*[word.forms.having() for word in words_of(text)])
