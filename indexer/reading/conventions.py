"""The settings that decide what a written unit means. They stand apart so that `Settings` can check its units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """`Settings` extends this class, and documents its fields."""

    locale: str = "en-US"
    dollar: str = "USD"
    ton: Literal["short", "metric", "long"] = "short"
    units: Mapping[str, str] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.locale, self.dollar, self.ton, len(self.units)))


DEFAULT_CONVENTIONS = Conventions()
