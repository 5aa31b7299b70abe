"""Reads the data files that hold the reader's vocabulary."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


def lines(name: str | Path) -> list[str]:
    """A file's lines, without comments. A name is that of a file in the reader's own folder."""
    written = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in written if line and not line.startswith("#")]


@cache
def rows(name: str, width: int) -> list[list[str]]:
    """The rows of a tab-separated file, each filled up to `width` cells."""
    return [(line.split("\t") + [""] * width)[:width] for line in lines(name)]


@cache
def tables(name: str) -> dict[str, Any]:
    """A TOML file."""
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


@cache
def _sections(name: str | Path) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines(name):
        if line.startswith("["):
            current = sections[line.strip("[]")] = []
        else:
            current += line.split()
    return sections


@cache
def words(name: str | Path, section: str) -> frozenset[str]:
    """The words under a [section] of a word list."""
    return frozenset(_sections(name)[section])


def pairs(name: str | Path, section: str) -> dict[str, str]:
    """The word=meaning entries under a [section] of a word list."""
    return {word: meaning for word, _, meaning in (entry.partition("=") for entry in _sections(name)[section])}
