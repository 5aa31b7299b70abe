"""Examples that the larger reader labels: people's questions with one thing changed, and queries made by rule."""

import re
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from numseek.engine.conditions.reader.extractive import ExtractiveReader
from numseek.engine.conditions.reader.window import CONDITION_WORDS, window_of
from numseek.eval.reader.lessons import Example, Lesson, lesson_of, numbers_of
from numseek.eval.reader.network import IS_HALF_FAST
from numseek.eval.reader.wording import worded
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantity import DATE_KINDS

_OPPOSITES = """first last; before after; begin end; began ended; start stop; started finished; open close; born died;
    opened closed; increase decrease; rise fall; win lose; won lost; most least; more fewer; highest lowest; men women;
    largest smallest; maximum minimum; north south; east west; over under; above below; buy sell; bought sold; new old;
    built demolished; founded dissolved; join leave; joined left; killed survived; male female; public private;
    created destroyed; established abolished; arrive leave; gain lose; long short; early late; major minor; up down"""
_OPPOSITE = {one: other for pair in _OPPOSITES.split(";") for one, other in (pair.split(), pair.split()[::-1])}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_NUMBER = re.compile(r"\b\d{2,4}\b")
_WORD = re.compile(r"\b[a-z]{4,}\b")
_SURE = 1.0  # log-odds


def changed_questions(examples: Sequence[Example], random: Random) -> Iterator[Lesson | None]:
    """A question with another name, year or word may have another answer, or none. Yields None where unsure."""
    teacher = ExtractiveReader(dtype="bfloat16" if IS_HALF_FAST else "float32")
    for example in examples:
        changed = _changed(example, random)
        lesson = lesson_of(example._replace(source="questions, changed", query=changed)) if changed else None
        if lesson is None:
            yield None
            continue
        logits = np.nan_to_num(teacher(lesson.query, lesson.window), nan=-np.inf)
        best = int(logits.argmax())
        if logits[best] < -_SURE:
            yield lesson._replace(right=[False] * len(logits))
        elif logits[best] > 2 * _SURE and not lesson.right[best]:
            yield lesson._replace(right=[at == best for at in range(len(logits))])
        else:
            yield None


def _changed(example: Example, random: Random) -> str | None:
    question, text = example.query, example.text
    changes = [(word, _OPPOSITE[word]) for word in question.rstrip("?").split() if word in _OPPOSITE] * 2
    changes += [(number, str(int(number) + random.choice((-10, -2, -1, 1, 3)))) for number in _NUMBER.findall(question)]
    for pattern, most in (_NAME, 2), (_NUMBER, 1), (_WORD, 1):
        own = [word for word in pattern.findall(question) if word in text and word not in lexicon().grammatical]
        others = [word for word in pattern.findall(text) if word not in question and word not in lexicon().grammatical]
        changes += [(random.choice(own), random.choice(others)) for _ in range(most) if own and others]
    if not changes:
        return None
    old, new = random.choice(changes)
    return re.sub(rf"\b{old}\b", new, question, count=1)


def confirmed_queries(texts: Sequence[str], random: Random) -> Iterator[Lesson | None]:
    """A query from what the rules say of one number of each text, if the larger reader takes it for that number too."""
    teacher = ExtractiveReader(dtype="bfloat16" if IS_HALF_FAST else "float32")
    for text in texts:
        numbers = [number for number in numbers_of(text) if number.kind not in DATE_KINDS]
        kinds = [number.kind for number in numbers]
        contested = [number for number in numbers if number.attribute and kinds.count(number.kind) > 1]
        if not contested:
            yield None
            continue
        own = random.choice(contested)
        rivals = [own, *(number for number in numbers if number is not own and number.kind == own.kind)]
        window = window_of(text, [(number.start, number.end) for number in rivals], CONDITION_WORDS)
        measure = f"{own.entity or ''} {own.attribute}".strip()
        time = f" in {own.time}" if own.time and own.time.isdigit() else ""
        logits = np.nan_to_num(teacher(f"How much was the {measure}{time}?", window), nan=-np.inf)
        if window.held[:1] != [0] or logits[0] < logits[1:].max(initial=-_SURE) + _SURE:
            yield None
            continue
        alike = tuple((number.start, number.end) for number in rivals[1:] if number.attribute == own.attribute)
        query = worded(measure, text[own.start : own.end], random) + time
        yield lesson_of(Example("queries by rule", text, query, ((own.start, own.end),), () if time else alike))
