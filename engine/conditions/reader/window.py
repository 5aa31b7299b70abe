"""Cuts out of a text the few words around its rival numbers, which are all that a reader has time for."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from numseek.engine.backends.link import Array

Span = tuple[int, int]

ANCHORS = 4  # the likeliest numbers, which a window is sure to hold
CONDITION_WORDS, QUESTION_WORDS = 56, 104

_WORD = re.compile(r"<[^<>]{1,300}>|([^\s<]{1,40})")  # a tag is no word
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*$")
_NEARBY = 600  # characters
# A word's distance from a number. What a number measures mostly stands before it, and in its sentence.
_AFTER, _BREAK, _REACH = 1.25, 20, 0.7


class Window(NamedTuple):
    """`spans` lie in `text`, and `held` says which of the numbers offered they are."""

    text: str
    spans: list[Span]
    held: list[int]


class Reader(Protocol):
    """A model that reads a query together with a window."""

    def __call__(self, query: str, window: Window) -> Array:
        """For each of the window's numbers, the log-odds of its being the one meant against none being."""


def window_of(text: str, numbers: Sequence[Span], size: int) -> Window:
    """At most `size` words. `numbers` come likeliest first."""
    words = _words_near(text, numbers[:ANCHORS])
    starts, ends = np.array(words, np.intp).reshape(-1, 2).T
    breaks = [
        "\n" in text[end:start] or (_SENTENCE_END.search(text, last, end) and not text[start].islower())
        for (last, end), (start, _) in pairwise(words)
    ]
    places = np.cumsum([0, *(1 + _BREAK * bool(found) for found in breaks)])
    places += size * np.cumsum([0, *(starts[1:] - ends[:-1] > _NEARBY / 2)])
    owned = [np.flatnonzero((starts < end) & (ends > start)) for start, end in numbers]
    distances = np.full(len(words), np.inf)
    for own in filter(len, owned[:ANCHORS]):
        away = np.maximum(places[own[0]] - places, _AFTER * (places - places[own[-1]]))
        distances = np.minimum(distances, away.clip(0))
    nearest = np.argsort(distances, kind="stable")[:size]
    kept = np.sort(nearest[distances[nearest] <= _REACH * size]).tolist()

    cut, shifts = "", {}
    for previous, at in zip([-1, *kept], kept, strict=False):
        if cut:
            between = text[ends[previous] : starts[at]]
            cut += " … " if at > previous + 1 else " | " if "\n" in between else " " if between else ""
        shifts[at] = len(cut) - words[at][0]
        cut += text[starts[at] : ends[at]]
    held = [at for at, own in enumerate(owned) if len(own) and own[0] in shifts and own[-1] in shifts]
    spans = [
        (max(numbers[at][0], words[owned[at][0]][0]) + shifts[owned[at][0]], numbers[at][1] + shifts[owned[at][-1]])
        for at in held
    ]
    return Window(cut, spans, held)


def _words_near(text: str, numbers: Sequence[Span]) -> list[Span]:
    words: list[Span] = []
    for start, end in sorted(numbers):
        first = max(start - _NEARBY, words[-1][1] if words else 0)
        words += [word.span() for word in _WORD.finditer(text, first, end + _NEARBY) if word[1]]
    return words
