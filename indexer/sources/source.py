"""What every format's reader is given, and what it yields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.indexer.sources.parts import Parts


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The choices that override what is found in a file. docs/input.md describes each under its flag."""

    id_field: str | None = None
    text_fields: tuple[str, ...] = ()
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    header_row: int | None = None
    ragged: bool = False
    sheets: tuple[str, ...] = ()
    records: str | None = None
    skip_bad: bool = False
    settings: Settings = DEFAULT_SETTINGS


@dataclass(frozen=True)
class Source:
    """One file to read.

    Attributes:
        name: The file as the user knows it, for messages.
        path: Where its bytes are. They can be read more than once.
        note: Tells the user of a choice that was made for them.
    """

    name: str
    path: Path
    options: ReadOptions
    note: Callable[[str], None]
    parts: Parts = field(default_factory=Parts)


class Bad(NamedTuple):
    """Stands in for a record that could not be read, where the ones after it can."""

    cause: str


class Row(NamedTuple):
    """A record, the cells of a table's row, or `Bad`, with its place: "line" 7, or "sheet 'Q1', row" 7."""

    unit: str
    number: int
    value: Any

    def place(self, name: str) -> str:
        """Where this is, for messages. A row that is a whole file has the number 0."""
        return f"{name}, {self.unit} {self.number}" if self.number else name
