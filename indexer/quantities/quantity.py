"""A quantity found in text, while it is being read and once it has been."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Mention:
    """A number or range with its unit, as the scanner finds it. Later steps add its bound and attribute in place."""

    low: float | None
    high: float | None
    unit: str | None
    kind: str
    start: int
    end: int
    rule: str
    attribute: str | None = None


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

    def to_dict(self) -> dict[str, Any]:
        """This quantity as JSON values."""
        return {name: getattr(self, name) for name in self.__slots__}
