"""Table 3's examples: sentences with one numeral masked, from Numeracy-600K or from any corpus."""

import json
import random
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.reader import Reader

# The classes are [0, 1), [1, 10), [10, 100), [100, 1000) and everything above.
_CLASS_STARTS = (1, 10, 100, 1000)
CLASSES = len(_CLASS_STARTS) + 1

# As in Numeracy-600K, a number is its digits alone: in "$5 million", it is 5 and the rest is context.
_TOKEN = re.compile(r"(?P<numeral>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)|[^\W\d_]\w*|\S")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z\"“])|\n|<br\s*/?>")
# The reader's errors end with options of `numseek index`, which don't apply here.
_INDEXING_ADVICE = re.compile(r"\s*(?:\(--text |Nothing was added).*", re.DOTALL)

Token = str | float


class Example(NamedTuple):
    """The words and numbers on each side of a masked numeral. Examples of one `source` stay in one split."""

    before: tuple[Token, ...]
    after: tuple[Token, ...]
    magnitude: int
    source: str


def tokenize(text: str) -> tuple[Token, ...]:
    """Lower-case words and marks, and a float for each numeral."""
    return tuple(
        float(found[0].replace(",", "")) if found["numeral"] else found[0].lower() for found in _TOKEN.finditer(text)
    )


def read_texts(paths: Iterable[Path]) -> list[str]:
    """The text of each document in BEIR folders, or in anything that `numseek index` reads."""
    files = [path / "corpus.jsonl" if (path / "corpus.jsonl").is_file() else path for path in paths]
    try:
        return [document.text for document in Reader([str(file) for file in files])]
    except NumseekError as error:
        raise NumseekError(_INDEXING_ADVICE.sub("", str(error))) from error


def stand_in(texts: Iterable[str], limit: int, seed: int) -> list[Example]:
    """Mask one numeral, at random, in each distinct sentence that has several."""
    rng = random.Random(seed)
    examples: dict[tuple[Token, ...], Example] = {}
    for position, text in enumerate(texts):
        for tokens in map(tokenize, _SENTENCE_BREAK.split(text)):
            numerals = [(at, token) for at, token in enumerate(tokens) if isinstance(token, float)]
            if len(numerals) > 1 and tokens not in examples:
                at, value = rng.choice(numerals)
                magnitude = bisect_right(_CLASS_STARTS, value)
                examples[tokens] = Example(tokens[:at], tokens[at + 1 :], magnitude, str(position))
    return rng.sample(list(examples.values()), min(limit, len(examples)))


def read_numeracy(path: Path, limit: int, seed: int) -> list[Example]:
    """A seeded sample of a Numeracy-600K file, which is a JSON array or JSON Lines."""
    records = [_checked(record, f"{path}, {place}") for place, record in _records(path)]
    return [
        Example(tokenize(title[:start]), tokenize(title[end:]), min(magnitude, CLASSES - 1), title)
        for title, start, end, magnitude in random.Random(seed).sample(records, min(limit, len(records)))
    ]


def _records(path: Path) -> Iterator[tuple[str, Any]]:
    first_line = 1
    try:
        text = path.read_text(encoding="utf-8-sig")
        if text.lstrip().startswith("["):
            yield from ((f"record {number}", record) for number, record in enumerate(json.loads(text), 1))
            return
        for first_line, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield f"line {first_line}", json.loads(line)
    except json.JSONDecodeError as error:
        raise NumseekError(f"{path}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg})") from error
    except UnicodeDecodeError as error:
        raise NumseekError(f"{path} is not UTF-8 text; if it is an archive, unpack it first") from error
    except OSError as error:
        raise NumseekError(f"cannot read {path}: {error.strerror}") from error


def _checked(record: Any, place: str) -> tuple[str, int, int, int]:
    if not isinstance(record, dict) or not isinstance(title := record.get("title"), str):
        raise NumseekError(
            f"{place}: expected a record with its text in 'title'. The market comments come without their text, "
            "which Reuters owns: add it under that name, or use the article titles"
        )
    try:
        offset, length, magnitude = (int(record[name]) for name in ("offset", "length", "magnitude"))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise NumseekError(f"{place}: 'offset', 'length' and 'magnitude' must each be a whole number") from error
    if not 0 <= offset < offset + length <= len(title) or magnitude < 0:
        raise NumseekError(f"{place}: 'offset' and 'length' must lie within the title, and 'magnitude' be 0 or more")
    return title, offset, offset + length, magnitude
