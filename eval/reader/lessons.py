"""Turns a labelled query on a text into what the reader would be shown in a search."""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from numseek.engine.conditions.reader.masking import masked
from numseek.engine.conditions.reader.window import CONDITION_WORDS, QUESTION_WORDS, Span, Window, window_of
from numseek.engine.query.parser import parse
from numseek.indexer.errors import NumseekError
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.reader import read
from numseek.indexer.settings import DEFAULT_SETTINGS
from numseek.indexer.terms import terms

_RESTATES = re.compile(r"\s*\(\s*(?:about |approximately |~)?")
_CONTEXT = 100  # characters


class Example(NamedTuple):
    """A query, and the numbers that should decide it, if any. `arguable` ones count as neither right nor wrong."""

    source: str
    text: str
    query: str
    answers: tuple[Span, ...]
    arguable: tuple[Span, ...] = ()

    @property
    def is_question(self) -> bool:
        """Whether it asks for a number, and states no condition."""
        return self.query.rstrip().endswith("?")

    @property
    def is_held_out(self) -> bool:
        """Some texts are never trained on, so that the combination can be fitted on them."""
        return zlib.crc32(self.text.encode()) % (4 if self.source == "unanswerable" else 7) == 0


class Lesson(NamedTuple):
    """`right` has an entry for each number of the window."""

    source: str
    query: str
    window: Window
    right: list[bool]


@lru_cache(maxsize=64)
def numbers_of(text: str) -> list[Mention]:
    """The quantities that an index would hold of a text, outside its tables."""
    return [mention for mention in read(text, DEFAULT_SETTINGS, contexts=False) if mention.headers is None]


def overlaps(start: int, end: int, spans: Iterable[Span]) -> bool:
    """Whether a span shares a character with any of some others."""
    return any(start < last and first < end for first, last in spans)


def lessons_of(examples: Iterable[Example]) -> Iterator[Lesson]:
    """Leaves out those whose query or answer the rules cannot read, since no search would bring them to the reader."""
    return filter(None, map(lesson_of, examples))


def lesson_of(example: Example) -> Lesson | None:
    """The likeliest numbers are chosen without the linker, so that the reader does not depend on its weights."""
    text, numbers = example.text, numbers_of(example.text)
    right = [number for number in numbers if overlaps(number.start, number.end, example.answers)]
    shown = (example.query, None) if example.is_question else masked_query(example.query)
    if shown is None or (example.answers and not right):
        return None
    query, kind = shown
    kind, words = right[0].kind if right else kind, set(terms(query))

    def is_wrong(number: Mention) -> bool:
        restated = any(one.kind == number.kind and _RESTATES.fullmatch(text, one.end, number.start) for one in right)
        return not (restated or overlaps(number.start, number.end, example.answers + example.arguable))

    def likeness(number: Mention) -> tuple[bool, int]:
        near = terms(text[max(number.start - _CONTEXT, 0) : number.end + _CONTEXT // 2])
        return number.kind == kind, len(words.intersection(near))

    offered = right + sorted(filter(is_wrong, numbers), key=likeness, reverse=True)
    if not offered:
        return None
    size = QUESTION_WORDS if example.is_question else CONDITION_WORDS
    window = window_of(text, [(one.start, one.end) for one in offered], size)
    return Lesson(example.source, query, window, [at < len(right) for at in window.held]) if window.held else None


def masked_query(query: str) -> tuple[str, str] | None:
    """The query as the reader sees it, and the kind of its value. Its last condition that is no date is meant."""
    try:
        plan = parse(query)
    except NumseekError:
        return None
    if not plan.conditions:
        return None
    condition = sorted(plan.conditions, key=lambda condition: condition.attribute != "year")[-1]
    kind = "year" if condition.attribute == "year" else resolve(condition.unit).kind
    return masked(plan, condition, DEFAULT_SETTINGS), kind
