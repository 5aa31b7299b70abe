"""Texts and queries with the numbers that should decide: the model-labelled ones in data/, and people's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numseek.indexer.errors import NumseekError

DATA = Path(__file__).parent / "data"
Span = tuple[int, int]


class Asked(NamedTuple):
    """A query, and the spans of the numbers that should decide it. There may be none."""

    query: str
    answers: tuple[Span, ...]


@dataclass(frozen=True)
class Source:
    """Texts that stand together as one index would, each with what is asked of it."""

    name: str
    texts: dict[str, list[Asked]] = field(default_factory=dict)


def model_labelled() -> list[Source]:
    """A block is a text on one line, and then indented lines of `query -> answer | answer`, or `query -> none`."""
    sources = []
    for path in sorted(DATA.glob("*.txt")):
        source, text = Source(path.stem), ""
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("  "):
                query, _, answers = line.strip().replace("\\n", "\n").rpartition(" -> ")
                starts = [] if answers == "none" else [text.index(answer) for answer in answers.split(" | ")]
                source.texts[text].append(Asked(query, tuple((start, start + 2) for start in starts)))
            elif line and not line.startswith("# "):
                source.texts.setdefault(text := line.replace("\\n", "\n"), [])
        sources.append(source)
    return sources


def people_labelled(folder: Path) -> list[Source]:
    """Each JSON Lines file of a folder. A line has a "text", and its "links" or its "questions"."""
    sources = []
    for path in sorted(folder.glob("*.jsonl")):
        source = Source(path.stem)
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            try:
                row = json.loads(line)
                source.texts.setdefault(row["text"], []).extend(_asked(row))
            except (ValueError, KeyError, TypeError) as error:
                raise NumseekError(f"{path}, line {number}: not a text with links or questions ({error!r})") from error
        sources.append(source)
    return sources


def _asked(row: dict[str, Any]) -> Iterator[Asked]:
    for asked in row.get("questions", ()):
        yield Asked(asked["question"], ((asked["start"], asked["end"]),))
    alike: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for link in row.get("links", ()):
        if link["attribute"]:
            alike.setdefault(tuple(link[part] or "" for part in ("entity", "attribute", "time", "unit")), []).append(
                link
            )
    for number, ((entity, attribute, time, _), links) in enumerate(alike.items()):
        operator = ("of", "over", "below")[(len(row["text"]) + number) % 3]
        query = f"{entity} {attribute} {operator} {links[0]['value']}{f' in {time}' if time else ''}"
        yield Asked(query.strip(), tuple((link["start"], link["end"]) for link in links))
