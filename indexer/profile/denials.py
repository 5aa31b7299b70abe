"""Finds what a document says that it hasn't: "no accidents", "egg-free", "Pets: none"."""

import re
from functools import lru_cache
from typing import Any

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.records.names import REMEMBERED_NAMES, listed, name_words
from numseek.indexer.terms import STOPWORDS, folded, stem, terms


def _listed(section: str) -> frozenset[str]:
    return wordlists.words("wording.txt", section)


_TOKEN = deferred(r"w/o\b|[^\W_]+(?:'t\b)?|[^\w\s]|\n")
_TAG = deferred(r"</?[a-zA-Z][^<>]{0,200}>")
_NUMBER = deferred(r"\s*(\d+(?:\.\d+)?)")
_DENYING, _DENYING_OF, _FREE_OF_CHARGE = map(_listed, ("denying", "denying before of", "free of charge"))
_REACHING, _BEING, _LISTING, _TURNING = map(_listed, ("reaching", "being", "listing", "turning"))
_ABSENT, _PRESENT, _UNKNOWN = map(_listed, ("absent", "present", "unknown"))
_FORBIDDEN, _PERMITTED = map(_listed, ("forbidden", "permitted"))
_CUES = _DENYING | _DENYING_OF | _ABSENT | _FORBIDDEN | {"less"}
_REACH, _REACH_BACK = 16, 5  # in tokens
_MOST_WORDS_IN_A_NAME = 3


def denied_in(text: str) -> set[str]:
    """The stems that a text denies somewhere."""
    text = folded(_TAG.sub(_gap_for, text) if "<" in text else text).replace("’", "'")
    tokens = _TOKEN.findall(text)
    if _CUES.isdisjoint(tokens):
        return set()
    denied = set()
    cues = (at for at, token in enumerate(tokens) if token in _CUES)
    for at in {near for cue in cues for near in range(max(cue - _REACH_BACK, 0), cue + _REACH)}:
        if at < len(tokens) and (word := tokens[at]).isalpha() and word not in STOPWORDS and word not in _CUES:
            before, after = tokens[max(at - _REACH, 0) : at][::-1], tokens[at + 1 : at + 7]
            if _is_denied_before(before, after) or _is_denied_after(after):
                denied.add(stem(word))
    return denied


def field_stance(name: str, value: Any) -> tuple[tuple[str, ...], bool | None]:
    """The stems that a field is named for, and whether the record has that: "accident: None", "gluten_free: no"."""
    stems, says_absent, counts = _subject_of(name)
    written = str(value).strip().lower()[:100] if stems else ""
    word, number = _TOKEN.match(written), _NUMBER.match(written)
    if not word or written in _UNKNOWN:
        return stems, None
    absent = float(number[1]) == 0 if number else word[0] in _ABSENT
    if says_absent and not (number and counts) and (written in _PRESENT or written in _ABSENT or written == "1"):
        absent = not absent
    return stems, not absent


@lru_cache(maxsize=REMEMBERED_NAMES)
def _subject_of(name: str) -> tuple[tuple[str, ...], bool, bool]:
    """A name's stems, whether it speaks of their absence, and whether it may count them, as "no of pets" does."""
    words = name_words(name)
    stems = terms(" ".join(word for word in words if word not in _ABSENT))
    return tuple(stems) * (len(stems) <= _MOST_WORDS_IN_A_NAME), not _ABSENT.isdisjoint(words), "of" in words


def _is_denied_before(before: list[str], after: list[str]) -> bool:
    """As in "no accidents", "without added sugar", "free from nuts, eggs and milk"."""
    in_item = commas = 0
    is_list = False
    for at, token in enumerate(before[:_REACH]):
        nearer = before[at - 1] if at else ""
        if token in _DENYING or (token in _DENYING_OF and nearer in ("of", "from")):
            if token == "non" or nearer == "-":  # "non-stick pan" denies no pan
                return all(one == "-" for one in before[:at])
            return nearer not in _TURNING and (not commas or is_list or _list_goes_on(after))
        if token == "0" and at == 0:
            return before[1:2] not in (["."], [","])
        if token in ("or", "nor", "/") or (token == "and" and _opens_list(before[at:])):
            in_item, is_list = 0, True
        elif token == ",":
            in_item, commas = 0, commas + 1
        else:
            if at == 0 and token in listed("held in a food"):  # a "zero sugar energy drink" has energy
                break
            in_item += token not in _REACHING and token != "-"
            if _ends_reach(token, before[at + 1 : at + 2]) or in_item > 1 + (is_list or commas > 0):
                break
    return False


def _ends_reach(token: str, previous: list[str]) -> bool:
    if token == "with":
        return previous != ["made"]
    return token in _TURNING or token in _BEING or token == "and" or not (token[0].isalnum() or token == "-")


def _opens_list(before: list[str]) -> bool:
    """Whether "and" goes on with what is denied. It does after "without" and "free from", and seldom after "no"."""
    denial = next((token for token in before if token in _DENYING or token in _DENYING_OF), "no")
    return denial in ("without", "except", "excluding") or denial in _DENYING_OF


def _list_goes_on(after: list[str]) -> bool:
    for token in after[:6]:
        if token in ("or", "nor"):
            return True
        if not (token[0].isalnum() or token == ",") or token in _BEING:
            break
    return False


def _is_denied_after(after: list[str]) -> bool:
    """As in "egg-free", "nut- and egg-free", "Accidents: none", "smoking is not allowed"."""
    first, second, third, fourth, fifth, *_ = *after, "", "", "", "", ""
    if first == "free" or (first == "-" and second in ("free", "less")):
        return first == "-" or second not in _FREE_OF_CHARGE
    if first == "-" and second in _LISTING:
        return "free" in (fourth, fifth)
    if first in _LISTING and (third, fourth) == ("-", "free"):
        return True
    if first.isalnum() and second in (":", "?"):  # "Accident history: none"
        first, second, third = second, third, fourth
    if first in (":", "=", "|", "?"):
        return second in _ABSENT and not (second == "0" and third in ".," and fourth.strip("0").isdecimal())
    said = (second, third) if first in _BEING else (first, second)
    return said[0] in _FORBIDDEN or (said[0] in ("not", "never") and said[1] in _PERMITTED)


def _gap_for(tag: re.Match[str]) -> str:
    return " " if re.match(r"</?(?:b|i|em|strong|span|a|u)\b", tag[0]) else "\n"
