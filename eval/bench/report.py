"""What a benchmark gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Row = dict[str, Any]


@dataclass(frozen=True)
class Target:
    """A figure, and the bound that numseek aims to keep it within."""

    what: str
    value: float
    side: Literal["at least", "at most"]
    bound: float

    @property
    def met(self) -> bool:
        """Whether the figure is within the bound."""
        return bool(self.value >= self.bound if self.side == "at least" else self.value <= self.bound)


@dataclass(frozen=True)
class Report:
    """`about` says what was measured on what. The rows share their keys, which name the columns and their units."""

    about: str
    rows: list[Row]
    targets: list[Target] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """This report as JSON values."""
        targets = [vars(target) | {"met": target.met} for target in self.targets]
        return {"about": self.about, "rows": self.rows, "targets": targets}


def milliseconds(seconds: list[float], percentile: float = 50) -> float:
    """The median, or another percentile, of some timings."""
    return float(np.percentile(seconds, percentile)) * 1e3
