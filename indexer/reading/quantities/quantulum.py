"""quantulum3 as an extractor, and so as the baseline for numseek's own."""

import math
import warnings
from functools import cache
from types import ModuleType
from typing import Any

from numseek.indexer.errors import require
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.settings import Settings

# Names that numseek's lexicon would not read, or would read as something else.
_NAMES = {
    "pound-mass": "pound",
    "percentage": "percent",
    "degree angle": "degree",
    "dimensionless": None,
    "count": None,
}


@cache
def quantulum_parser() -> ModuleType:
    """quantulum3's own parser module."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Its classifier is a pickle that current scikit-learn cannot run.
        require("quantulum3.classifier", "quantulum3").USE_CLF = False  # type: ignore[attr-defined]
        return require("quantulum3.parser", "quantulum3")


def scan_with_quantulum(reading: Reading) -> list[Mention]:
    """What quantulum3 finds, in numseek's units. Its midpoint and uncertainty become a range."""
    parser, text, settings = quantulum_parser(), reading.text, reading.settings
    try:
        found = parser.parse(text)
    except Exception:  # It raises errors of many types on ordinary text, which must not stop an index being built.
        return []
    mentions: list[Mention] = []
    for quantity in sorted(found, key=lambda item: item.span):
        spread = abs(quantity.uncertainty or 0.0)
        start, end = quantity.span[0], min(quantity.span[1], len(text))
        if math.isfinite(quantity.value + spread) and (mentions[-1].end if mentions else 0) <= start < end:
            unit = resolve(_unit_name(quantity.unit, settings), settings)
            low, high = float(quantity.value - spread), float(quantity.value + spread)
            first = reading.after(mentions[-1].after if mentions else 0, start)
            tokens = first, reading.after(first, end)
            mentions.append(Mention(low, high, unit.name, unit.kind, start, end, "quantulum3", None, *tokens))
    return mentions


def _unit_name(unit: Any, settings: Settings) -> str | None:
    name: str = unit.name
    if name in _NAMES:
        return _NAMES[name]
    return read_unit(name.replace("pound-mass", "pound"), settings) or unit.currency_code or name
