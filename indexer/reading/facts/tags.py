"""Marks of a fact's time, status and owner. They are stored beside its context's words, which never hold a colon."""

from collections.abc import Sequence
from functools import lru_cache

from numseek.indexer.reading.facts.periods import period_keys
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity

OWNED = "entity:"
SUPERSEDED = "superseded:"  # the document gives the same measure for a later year


def status_tag(status: str) -> str:
    """The mark of a status."""
    return f"status:{status}"


def time_tag(facet: str, value: str = "") -> str:
    """The mark of a year, quarter, month or day, or without `value`, of stating any."""
    return f"{facet}:{value}"


def tags_of(quantities: Sequence[Quantity]) -> list[tuple[str, ...]]:
    """The marks of each of a document's quantities."""
    years = [_year(quantity) for quantity in quantities]
    latest: dict[tuple[str | None, ...], str] = {}
    for quantity, year in zip(quantities, years, strict=True):
        if year and quantity.status is None:
            latest[_series(quantity)] = max(year, latest.get(_series(quantity), ""))
    return [
        _tags(
            None if quantity.kind in DATE_KINDS else quantity.time,  # a date's time is its value
            quantity.status,
            quantity.entity is not None,
            bool(year) and year < latest.get(_series(quantity), ""),
        )
        for quantity, year in zip(quantities, years, strict=True)
    ]


def _series(quantity: Quantity) -> tuple[str | None, ...]:
    return quantity.kind, quantity.unit, quantity.attribute, quantity.entity


def _year(quantity: Quantity) -> str:
    year = (quantity.time or "")[:4]
    return year if year.isdecimal() and quantity.kind not in DATE_KINDS else ""


@lru_cache(maxsize=4096)
def _tags(time: str | None, status: str | None, owned: bool, superseded: bool) -> tuple[str, ...]:
    facets = period_keys(time) if time else {}
    times = [time_tag(facet, value) for facet, values in facets.items() for value in ("", *values)]
    return *times, *[status_tag(status or "")] * bool(status), *[OWNED] * owned, *[SUPERSEDED] * superseded
