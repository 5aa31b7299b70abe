"""A quantity found in text, while it is being read and once it has been."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal, NamedTuple

Status = Literal["former", "forecast", "denied", "threshold"]
DATE_KINDS = ("year", "date")


class Headers(NamedTuple):
    """What a table says of one cell. Headers of several rows are joined by spaces, and any part may be empty."""

    row: str
    column: str
    section: str
    caption: str


class Line(NamedTuple):
    """A fact's whole name, in lower case. In prose, its label stands for the row.

    Attributes:
        section: The nearest section of its table that names no measure, as a segment's does.
        group: The nearest header that names a measure: a section, a total below, or the caption.
    """

    row: str = ""
    column: str = ""
    section: str = ""
    group: str = ""
    is_cell: bool = False

    def __str__(self) -> str:
        return "\t".join([self.row, self.column, self.section, self.group, "cell" * self.is_cell])

    @classmethod
    def parse(cls, text: str) -> "Line":
        """The line that `str` writes so."""
        row, column, section, group, source = text.split("\t")
        return cls(row, column, section, group, bool(source))


@dataclass(slots=True)
class Mention:
    """A number or range with its unit, as the scanner finds it. Later stages fill in the rest in place.

    Attributes:
        start: Where it starts in the text without markup, until the reader's last step moves it to the source.
        rule: The name of the rule that found it.
        first: Its first token.
        after: The position after its last token.
        named_at: The tokens that its attribute was read from.
        change: "increase", "decrease" or "change" if it is the size of one, or "previous" if one began there.
        event: For a date, what happened then: "built".
        headers: Its table's, if it is a cell.
        line: Its whole name, if it is a cell.
        table: Where its table ends, or 0.
        item: The name of its row or column, in a table that lists things with several measures each.
        heading: The headings that it stands under, outermost first.
        later_rules: The names of the rules that bounded it or told something of it.
        context: The stems of the words around it, each with its place (see facts/context.py).
    """

    low: float | None
    high: float | None
    unit: str | None
    kind: str
    start: int
    end: int
    rule: str
    attribute: str | None = None
    first: int = 0
    after: int = 0
    named_at: tuple[int, ...] = ()
    change: str = ""
    entity: str | None = None
    time: str | None = None
    status: Status | None = None
    event: str | None = None
    headers: Headers | None = None
    line: Line | None = None
    table: int = 0
    item: str | None = None
    heading: tuple[str, ...] = ()
    later_rules: tuple[str, ...] = ()
    context: dict[str, int] = field(default_factory=dict)

    def copy(self) -> "Mention":
        return Mention(*_all_fields(self))


_all_fields = attrgetter(*Mention.__slots__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Quantity:
    """A value that a document states.

    Attributes:
        low: The lower end, in `unit`, magnitudes multiplied out. None for "up to 5".
        high: The upper end. It equals `low` for a point, and is None for "at least 5".
        unit: A Pint expression, a currency code, a singular count noun, a rate of these, or None.
        kind: What it can be compared with, such as "mass", "money" or "count".
        attribute: The words that say what it measures, in lower case, or None.
        text: The source from `start` to `end`.
        field: The record field that it came from, or None for the document's text.
        entity: Whose it is, as the text writes the name, or None.
        time: When it holds, such as "2023", "2023-Q3" or "2023-09-30", or None. For a date, the date itself.
        status: "former", "forecast", "denied" or "threshold", or None for a plain statement.
        event: For a year or a date, what happened then, such as "built", or None.
        line: In a hit from a report, its whole name, with its section and column. Otherwise None.
        item: The item of a list that it belongs to, such as "variants[1]", or the name of its table's row. Else None.
        derivation: How it follows from other values, such as "$30 / 5 lb = $6 per lb". `text` is then one of those.
    """

    low: float | None
    high: float | None
    unit: str | None
    kind: str
    attribute: str | None
    text: str
    start: int
    end: int
    field: str | None = None
    entity: str | None = None
    time: str | None = None
    status: Status | None = None
    event: str | None = None
    line: str | None = None
    item: str | None = None
    derivation: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """This quantity as JSON values."""
        return {name: getattr(self, name) for name in self.__slots__}
