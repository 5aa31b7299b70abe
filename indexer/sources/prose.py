"""Plain text files, and what the readers of all files that are one document share."""

import re
from collections.abc import Iterator
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS
from numseek.indexer.pages import PAGE_BREAK
from numseek.indexer.sources.source import Bad, Row, Source
from numseek.indexer.sources.streams import has_undecoded, read_head, read_lines, undecoded_cause

_LIKE_A_HEADING = re.compile(r"^(?=#{1,6}(?: |$))", re.MULTILINE)


def read_each_line(source: Source, encoding: str) -> Iterator[Row]:
    """Every line that isn't blank, as a document."""
    for number, line in read_lines(source, encoding):
        if line.strip():
            yield Row("line", number, Bad(undecoded_cause(encoding)) if has_undecoded(line) else line.strip())


def read_text(source: Source, encoding: str) -> dict[str, Any]:
    """A text file as it is. Blank pages at its start still count."""
    text = whole_text(source, encoding)
    kept = text.strip()
    return {"text": kept and PAGE_BREAK * text.count(PAGE_BREAK, 0, text.index(kept[0])) + kept}


def whole_text(source: Source, encoding: str, limit: int = MAX_DOCUMENT_CHARACTERS) -> str:
    """All of a file, if it is within a limit and in its encoding."""
    text = read_head(source, encoding, limit + 2)
    check_size(source, len(text), limit)
    if has_undecoded(text):
        number = next(number for number, line in enumerate(text.split("\n"), 1) if has_undecoded(line))
        raise NumseekError(f"{source.name}, line {number}: {undecoded_cause(encoding)}")
    return text


def check_size(source: Source, characters: int, limit: int = MAX_DOCUMENT_CHARACTERS) -> None:
    """Refuse a file that is too long to be one document."""
    if characters > limit:
        raise NumseekError(f"{source.name}: it is over the limit of {limit:,} characters for one document; split it")


def heading(level: int, text: str) -> str:
    """A heading as Markdown writes it, on one line."""
    return "#" * min(level, 6) + " " + " ".join(text.split()) if text.strip() else ""


def literal(text: str) -> str:
    """Text in which a line that happens to start with `#` is not taken for a heading."""
    return _LIKE_A_HEADING.sub(r"\\", text) if "#" in text else text
