"""The labelled texts that the reader learns from, apart from the phrasebook and the tagged filings."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from numseek.engine.conditions.reader.window import Span
from numseek.eval.linking.examples import Source, model_labelled, people_labelled
from numseek.eval.reader.lessons import Example
from numseek.eval.reader.wording import worded

DATA = Path(__file__).parent / "data"
# The sources that are left out together. Any other is in every model's training.
FOLDS = (
    ("news", "homes", "clinical", "vehicles", "people", "papers"),
    ("reviews", "filings", "places", "jobs", "reports"),
)

_MARKED = re.compile(r"\[([^][]+)\]")
_LINE = re.compile(r"\s+(-?)([\d,]*)(?:\(([\d,]+)\))? (.+)")


def people_examples(links: Path) -> Iterator[Example]:
    """What people labelled, with the questions that they wrote to have no answer."""
    yield from _examples(people_labelled(links))
    for path in sorted(links.glob("*.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            yield from (Example(path.stem, row["text"], question, ()) for question in row.get("unanswerable", ()))


def model_examples(random: Random) -> Iterator[Example]:
    """The linker's model-labelled examples, and the reader's own. Files of one name are one source."""
    yield from _examples(model_labelled())
    for path in sorted((DATA / "texts").glob("*.txt")):
        for block in path.read_text("utf-8").split("\n\n")[1:]:
            yield from _block(path.stem, *block.strip("\n").split("\n"), random=random)


def unmarked(marked: str) -> tuple[str, list[Span]]:
    """A text without its [brackets], and where they stood."""
    found = enumerate(_MARKED.finditer(marked))
    return _MARKED.sub(r"\1", marked), [(one.start() - 2 * at, one.end() - 2 * at - 2) for at, one in found]


def _examples(sources: list[Source]) -> Iterator[Example]:
    for source in sources:
        for text, queries in source.texts.items():
            yield from (Example(source.name, text, asked.query, asked.answers) for asked in queries)


def _block(source: str, marked: str, *lines: str, random: Random) -> Iterator[Example]:
    """A text with numbers in [brackets], and then lines of queries, which `worded` completes.

    A line starts with the positions of the numbers that decide, from 1, and any arguable ones in parentheses. After a
    minus sign, none decides, and the position only gives the query its value.
    """
    text, spans = unmarked(marked.replace("\\n", "\n"))
    for line in lines:
        parts = _LINE.fullmatch(line)
        assert parts, line
        own, arguable = (
            tuple(spans[int(at) - 1] for at in re.findall(r"\d+", part or "")) for part in parts.group(2, 3)
        )
        value = text[slice(*own[0])] if own else ""
        for measure in parts[4].split("; "):
            thing, _, measure = measure.rpartition(": ")
            query = worded(measure, value, random, thing=thing)
            yield Example(source, text, query, () if parts[1] else own, arguable)
