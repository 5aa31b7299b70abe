"""The parts of a text's layout. Their offsets are in the text without markup."""

from dataclasses import dataclass, field
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred

# These keep the time linear, whatever a table claims of its spans.
MOST_COLUMNS = 128
LONGEST_LABEL = 240
LONGEST_LINE = 400
_ENDS_IN_VALUE = deferred(r"[\d)%*—–-](?: (?![.!?]$|[a-z]{6,}\.?$)\S{1,12})?$")


def table_words(section: str) -> frozenset[str]:
    """A list of words from tables.txt."""
    return wordlists.words("tables.txt", section)


def may_be_row(line: str) -> bool:
    """Whether a line is short and seems to end in a value. Few lines of prose do."""
    line = line.rstrip()
    return len(line) <= LONGEST_LINE and bool(_ENDS_IN_VALUE.search(line[-16:]))


class Cell(NamedTuple):
    """A cell's span, and its text with single spaces. One that spans columns or rows stands in each of them."""

    start: int
    end: int
    text: str


BLANK = Cell(0, 0, "")


def cell_at(text: str, start: int, end: int) -> Cell:
    """The cell in a span of a text, without the spaces around it."""
    written = text[start:end]
    if not (inner := written.strip(" \t\r\n\f\xa0\u2002\u2003\u2009\u200b")):
        return BLANK
    start += written.index(inner[0])
    return Cell(start, start + len(inner), " ".join(inner[: LONGEST_LABEL + 1].split()))


@dataclass(slots=True)
class Grid:
    """Cells as they were laid out, before anything is known of their roles.

    Attributes:
        marked: How many rows the markup calls headers.
    """

    start: int
    end: int
    rows: list[list[Cell]] = field(default_factory=list)
    marked: int = 0
    caption: str = ""


class Heading(NamedTuple):
    """A heading, whose level is 1 for the outermost."""

    start: int
    level: int
    text: str


class Line(NamedTuple):
    """A line, without its line break."""

    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def cell(self, start: int, end: int) -> Cell:
        """The cell in a span of this line."""
        cell = cell_at(self.text, start, end)
        return Cell(self.start + cell.start, self.start + cell.end, cell.text) if cell.text else BLANK
