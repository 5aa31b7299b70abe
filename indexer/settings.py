"""The choices that text alone cannot settle."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from numseek.indexer.errors import NumseekError


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How numbers are read and compared. An index stores the settings that it was built with.

    Attributes:
        locale: Settles whether "1.234" and "1,234" are decimals, as in "en-US" or "de-DE".
        dollar: The ISO code that "$" and "dollar" stand for.
        ton: What "ton" stands for. "Tonne" is always metric.
        units: Your own units, each defined by a known one: ``{"pallet": "48 cubic feet"}``.
        rates: The worth of each currency in any one of them: ``{"USD": 1, "EUR": 1.08}``.
        around: How far Around reaches on each side of its target, as a share of it.
        inclusive: Whether "less than" and "more than" include their bound.
        extractor: What reads quantities in documents.
    """

    locale: str = "en-US"
    dollar: str = "USD"
    ton: Literal["short", "metric", "long"] = "short"
    units: Mapping[str, str] = field(default_factory=dict)
    rates: Mapping[str, float] = field(default_factory=dict)
    around: float = 0.15
    inclusive: bool = False
    extractor: Literal["numseek", "quantulum3"] = "numseek"

    def __hash__(self) -> int:
        return hash((self.locale, self.dollar, self.ton, frozenset(self.units.items()), self.extractor))

    def to_dict(self) -> dict[str, Any]:
        """These settings as JSON values."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return values | {"units": dict(self.units), "rates": dict(self.rates)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Missing keys take their defaults."""
        known = [item.name for item in fields(cls)]
        if unknown := [key for key in values if key not in known]:
            raise NumseekError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(known)}")
        return cls(**values)


DEFAULT_SETTINGS = Settings()
