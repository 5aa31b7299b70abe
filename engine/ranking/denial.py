"""Tells a document that has something from one that says it hasn't: "no accidents", "egg-free", "Pets: none"."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Any

from numseek.engine.query.phrases import listed
from numseek.indexer.document import Document
from numseek.indexer.records.names import name_words
from numseek.indexer.records.values import leaves
from numseek.indexer.terms import terms

_TOKEN = re.compile(r"w/o\b|[^\W_]+(?:'t\b)?|[^\w\s]|\n")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_NUMBER = re.compile(r"\s*(\d+(?:\.\d+)?)")
_DENYING, _DENYING_OF = map(listed, ("denying", "denying before of"))
_REACHING, _BEING, _LISTING, _TURNING = map(listed, ("reaching", "being", "listing", "turning"))
_LONGEST_SEARCHED_FIELD = 200
_REACH = 16
_CHARACTERS_AROUND = 120


class Stance(IntEnum):
    """What a document says of something. Where it says several things, the last of these counts."""

    SILENT = 0
    MENTIONS = 1
    DENIES = 2


class Unwanted:
    """A phrase that a query excludes."""

    def __init__(self, phrase: str) -> None:
        self.stems = terms(phrase)
        # The stemmer changes at most a word's last two letters.
        first = self.stems[0] if self.stems else ""
        self._start = re.compile(rf"(?<![^\W_]){re.escape(first[: max(len(first) - 2, 2)])}", re.IGNORECASE)

    def stance(self, document: Document) -> Stance:
        """A field that is named for the thing outranks the text, which may only repeat the field's name."""
        fields = list(leaves(document.fields))
        if named := [self.in_field(name, value) for name, value in fields if self.names(name)]:
            return max(named) or self._in_text(document.text, labels=False)
        texts = [value for _, value in fields if isinstance(value, str) and len(value) <= _LONGEST_SEARCHED_FIELD]
        return self._in_text("\n".join([document.text, *texts]), labels=True)

    def names(self, field: str) -> bool:
        """Whether a field is about the thing: "accident", "has_accidents", "gluten_free"."""
        stems = _stems_of_name(field)
        return stems.issuperset(self.stems) and len(stems) <= len(self.stems) + 2

    def in_field(self, name: str, value: Any) -> Stance:
        """What a field that is about the thing says."""
        written = str(value).strip().lower()
        words, number = _TOKEN.findall(written), _NUMBER.match(written)
        if not words or written in listed("unknown"):
            return Stance.SILENT
        absent = float(number[1]) == 0 if number else words[0] in listed("absent")
        if not listed("absent").isdisjoint(name_words(name)) and not (number and "of" in name_words(name)):
            is_flag = written in listed("present") or written in listed("absent") or written == "1"
            absent = not absent if is_flag else absent  # "gluten_free: yes"
        elif not absent and self._in_text(written, labels=True) is Stance.DENIES:
            absent = True
        return Stance.DENIES if absent else Stance.MENTIONS

    def occurs_in(self, text: str) -> bool:
        """Whether a text has the phrase, its words side by side."""
        return any(True for _ in self._occurrences(text))

    def _in_text(self, text: str, *, labels: bool) -> Stance:
        found = Stance.SILENT
        for before, after in self._occurrences(text):
            if _is_denied_before(before, after) or _is_denied_after(after):
                return Stance.DENIES
            is_name = after[:1] == [":"] and (not labels or after[1:2] in ([], ["\n"]))
            found = found if is_name else Stance.MENTIONS
        return found

    def _occurrences(self, text: str) -> Iterator[tuple[list[str], list[str]]]:
        """The tokens before each occurrence, nearest first, and those after it."""
        if not text.isascii():
            text = _without_accents(text)
        text = _TAG.sub(_gap_for, text) if "<" in text else text
        for found in self._start.finditer(text):
            at = found.start()
            tokens = _TOKEN.findall(text[at : at + _CHARACTERS_AROUND].lower())
            if length := self._length(tokens):
                yield _TOKEN.findall(text[max(at - _CHARACTERS_AROUND, 0) : at].lower())[::-1], tokens[length:]

    def _length(self, tokens: list[str]) -> int:
        """How many of these tokens spell the phrase, or 0."""
        stems: list[str] = []
        for length, token in enumerate(tokens, 1):
            stems += terms(token)
            if stems == self.stems:
                return length
            if not stems or stems != self.stems[: len(stems)] or token in ".,;\n":
                break
        return 0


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
        return first == "-" or second not in listed("free of charge")
    if first == "-" and second in _LISTING:
        return "free" in (fourth, fifth)
    if first in _LISTING and (third, fourth) == ("-", "free"):
        return True
    if first.isalnum() and second in (":", "?"):  # "Accident history: none"
        first, second, third = second, third, fourth
    if first in (":", "=", "|", "?"):
        return second in listed("absent") and not (second == "0" and third in ".," and fourth.strip("0").isdecimal())
    said = (second, third) if first in _BEING else (first, second)
    return said[0] in listed("forbidden") or (said[0] in ("not", "never") and said[1] in listed("permitted"))


def _gap_for(tag: re.Match[str]) -> str:
    return " " if re.match(r"</?(?:b|i|em|strong|span|a|u)\b", tag[0]) else "\n"


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("’", "'").replace("™", " ")))


@lru_cache(maxsize=4096)
def _stems_of_name(name: str) -> frozenset[str]:
    return frozenset(terms(" ".join(name_words(name))))
