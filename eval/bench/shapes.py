"""Inputs whose odd shape invites work that grows faster than they do, each timed at two sizes."""

import json
import random
import string
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from numseek.engine.backends.protocol import Vectors
from numseek.engine.index import Index
from numseek.eval.bench.report import Target
from numseek.eval.bench.setup import Setup
from numseek.indexer.sources.reader import Reader

_MOST_PARTS = 1000


class _NoEncoder:
    """Costs nothing, so that embedding, which is linear, hides no other work."""

    def encode(self, texts: Sequence[str], /) -> Vectors:
        return np.ones((len(texts), 8), np.float32)


def _record(pairs: Iterable[tuple[str, object]]) -> str:
    return json.dumps({"text": "tent", **dict(pairs)})


def _table(names: Iterable[str], count: int) -> str:
    return f"text,{','.join(names)}\ntent{',5' * count}\n"


def _names(count: int) -> list[str]:
    """Names that no other run has, so that none is read from a cache."""
    run = "".join(random.choices(string.ascii_lowercase, k=8))
    return [f"{run}{at}x" for at in range(count)]


def _ranges(count: int) -> str:
    return _record((f"{end}_price_{name}", value) for name in _names(count) for end, value in (("min", 5), ("max", 9)))


def _units(count: int) -> str:
    return _record((name + ending, value) for name in _names(count) for ending, value in (("", 5), ("_unit", "kg")))


# Each shape's file ending, and its content with so many parts.
SHAPES: dict[str, tuple[str, Callable[[int], str]]] = {
    "min_ and max_ fields": ("jsonl", _ranges),
    "_unit fields": ("jsonl", _units),
    "repeated CSV columns": ("csv", lambda count: _table(_names(1) * count, count)),
    "distinct CSV columns": ("csv", lambda count: _table(_names(count), count)),
    "stacked tables": ("csv", lambda count: "".join(f"name,{name}\ntent,5\nmat,7\n\n" for name in _names(count // 10))),
    '"<a " in a text': ("jsonl", lambda count: json.dumps({"text": "tent, 2 kg " + "<a " * count})),
    '"<a " in HTML': ("html", lambda count: "tent, 2 kg " + "<a " * count),
    '"<a " in Markdown': ("md", lambda count: "tent, 2 kg " + "<a " * count),
}


def shape_targets(setup: Setup) -> list[Target]:
    """For each shape, how much longer ten times as much of it takes to index. A tiny run first loads what it needs."""
    count = min(max(setup.size // 100, 10), _MOST_PARTS)
    targets = []
    for name, (ending, content) in SHAPES.items():
        setup.tell(f"Indexing {count:,} and {10 * count:,} {name}")
        _, small, large = (_seconds(setup, ending, content(parts)) for parts in (10, count, 10 * count))
        targets.append(Target(f"times the time for ten times the {name}", large / small, "at most", 15))
    return targets


def _seconds(setup: Setup, ending: str, content: str) -> float:
    """The processor time of indexing one file."""
    with tempfile.TemporaryDirectory(dir=setup.work) as scratch:
        source = Path(scratch, f"shape.{ending}")
        source.write_text(content, encoding="utf-8")
        with Index(Path(scratch, "index"), encoder=_NoEncoder()) as index:
            start = time.process_time()
            index.add(Reader([str(source)]))
            return time.process_time() - start
