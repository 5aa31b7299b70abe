"""A file's bytes and lines: gzip, encodings, and the limits on both."""

import gzip
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import EXPANSION_ALLOWANCE_BYTES, MAX_EXPANSION, MAX_RECORD_CHARACTERS
from numseek.indexer.sources.source import Source

CHUNK = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[\x80-\ud7ff\ue000-\U0010ffff]")
# Western words don't have four accented letters running, but Cyrillic, Greek and East Asian bytes do.
_NOT_WESTERN = re.compile("[\udcc0-\udcff]{3}[\udc80-\udcff]|[\udca1-\udcff]{6}|[\udc81\udc8d\udc8f\udc90\udc9d]")


def check_expansion(name: str, expanded: int, stored: int) -> None:
    """Refuse a compressed file that grows far more than real data does."""
    if expanded > max(EXPANSION_ALLOWANCE_BYTES, stored * MAX_EXPANSION):
        raise NumseekError(f"{name}: it expands to over {MAX_EXPANSION} times its size, which is the limit")


def is_gzip(source: Source) -> bool:
    """Whether a file is compressed, whatever its name says."""
    with source.path.open("rb") as file:
        return file.read(2) == _GZIP_MAGIC


def check_gzip(source: Source) -> None:
    """Read a compressed file through, so that a bomb or a truncated download is refused before any work."""
    with open_bytes(source) as stream, source.path.open("rb") as stored:
        size = stored.seek(0, io.SEEK_END)
        while stream.read(CHUNK):
            check_expansion(source.name, stream.tell(), size)


@contextmanager
def open_bytes(source: Source) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed."""
    with gzip.open(source.path) if is_gzip(source) else source.path.open("rb") as stream:
        yield cast("IO[bytes]", stream)


@contextmanager
def open_text(source: Source, encoding: str) -> Iterator[IO[str]]:
    """A file's text, with every kind of line end as a line feed. `has_undecoded` finds the bytes that didn't fit."""
    with open_bytes(source) as stream, io.TextIOWrapper(stream, encoding, "surrogateescape") as text:
        yield text


def find_encoding(source: Source, declared: str | None = None) -> str:
    """The encoding that was asked for, else UTF-16 or UTF-32 by the first bytes, else UTF-8, else Windows-1252."""
    if source.options.encoding:
        return source.options.encoding
    with open_bytes(source) as stream:
        marked = json.detect_encoding(stream.read(4))
    if marked != "utf-8":
        return marked
    with open_text(source, "utf-8") as text:
        sample = ""
        while len(sample) < CHUNK and (chunk := text.read(CHUNK)):
            sample += "" if chunk.isascii() else chunk
    # A few damaged bytes in a UTF-8 file are bad records, not another encoding.
    if len(_UNDECODED.findall(sample)) <= len(_DECODED.findall(sample)):
        return "utf-8"
    if declared:
        return declared
    if _NOT_WESTERN.search(sample):
        raise NumseekError(
            f"{source.name}: its encoding is neither UTF-8 nor Windows-1252. "
            "Name it with --encoding, such as cp1250, cp1251, shift_jis or gbk"
        )
    source.note("read as Windows-1252, since it is not UTF-8 (--encoding names another)")
    return "cp1252"


def has_undecoded(text: str) -> bool:
    """Whether some of the bytes behind a text were not valid in its encoding."""
    return not text.isascii() and _UNDECODED.search(text) is not None


def undecoded_cause(encoding: str) -> str:
    """What to tell the user when `has_undecoded`."""
    return f"it has bytes that are not valid {encoding}; if the file has another encoding, name it with --encoding"


def read_lines(source: Source, encoding: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1."""
    with open_text(source, encoding) as text:
        number = 0
        while line := text.readline(MAX_RECORD_CHARACTERS + 1):
            number += 1
            if len(line) > MAX_RECORD_CHARACTERS:
                raise NumseekError(
                    f"{source.name}, line {number}: it is over the limit of {MAX_RECORD_CHARACTERS:,} characters"
                )
            # Files that were joined with `cat` have a byte-order mark at the start of each.
            yield number, line.removeprefix("\ufeff")


def read_head(source: Source, encoding: str, characters: int = 1 << 17) -> str:
    """The start of a file, for telling its layout."""
    with open_text(source, encoding) as text:
        return text.read(characters).removeprefix("\ufeff")
