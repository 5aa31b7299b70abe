"""Prepares every lesson once, and keeps them in a folder, so that a run which was stopped goes on from there."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

from numseek.engine.conditions.reader.window import Window
from numseek.eval.reader.lessons import Example, Lesson, lessons_of
from numseek.eval.reader.sources import people_examples
from numseek.eval.reader.tagged import filings_in, tagged_examples
from numseek.eval.reader.teacher import changed_questions, confirmed_queries

Progress = Callable[[str, int, int], None]

_CHANGES, _SENTENCES, _CHUNK = 1500, 500, 500


def kept(path: Path, make: Callable[[], Iterable[Lesson | None]]) -> list[Lesson]:
    """The lessons in a file, which are made first if it is not there."""
    if not path.exists():
        partial_path = path.with_suffix(".part")
        partial_path.write_text("".join(json.dumps(lesson) + "\n" for lesson in make() if lesson), "utf-8")
        partial_path.replace(path)
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [Lesson(source, query, Window(*window), right) for source, query, window, right in rows]


def taught(examples: Iterable[Example]) -> Iterator[Lesson]:
    """The lessons of the texts that are not held out."""
    return lessons_of(example for example in examples if not example.is_held_out)


def public_lessons(data: Path, work: Path, seed: int, progress: Progress) -> list[Lesson]:
    """What people labelled, what filers tagged, and what the larger reader makes of the same texts."""
    random = Random(seed)
    people = [example for example in people_examples(data / "links") if not example.is_held_out]
    filings = list(filings_in(data / "tagged"))
    lessons = kept(work / "people.jsonl", partial(taught, people))
    tagged = (example for filing in filings for example in tagged_examples(filing, Random(seed)))
    lessons += kept(work / "tagged.jsonl", partial(taught, tagged))

    answered = [example for example in people if example.is_question and example.answers]
    untagged = sorted({text for filing in filings for text, tags in filing if not tags and _has_amounts(text)})
    texts = random.sample(untagged, min(len(untagged), _SENTENCES // 2))
    texts += random.choices(sorted({example.text for example in answered}), k=_SENTENCES // 2)
    jobs: list[tuple[str, Callable[..., Iterable[Lesson | None]], Sequence[object]]] = [
        ("changed", changed_questions, random.choices(answered, k=_CHANGES)),
        ("confirmed", confirmed_queries, texts),
    ]
    for name, label, items in jobs:
        for at in range(0, len(items), _CHUNK):
            progress(f"Labelling {name} queries", at, len(items))
            lessons += kept(work / f"{name}-{at}.jsonl", partial(label, items[at : at + _CHUNK], Random(seed + at)))
    return lessons


def _has_amounts(sentence: str) -> bool:
    return sentence.count("$") > 1 or sentence.count("%") > 1
