"""Marks of a fact's time, status, owner and rank. They are stored beside its context's words, which have no colon."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from numseek.indexer.reading.dates.keys import period_keys
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity

OWNED = "entity:"
SUPERSEDED = "superseded:"  # the document gives the same measure for a later year
LATER, MINOR = "later:", "minor:"
OUTRANKED = "outranked:"  # a column of the record gives its selling price, or its total time
BESIDE_A_SUM = "rate:"  # a price per unit, where the document also has a plain one
CONTENTS = "contents:"  # how much a listing sells
IMPLIED_TOTAL = "implied:"  # the product of a count and a size that are only stated side by side
PROSE = "prose:"  # it stands in running text
TWIN = "twin:"  # a side that is as long as another of the same size, as in 18 x 18

KINDS_WITH_A_PRINCIPAL = ("money", "duration")
_MOST_RIVALS = 8
_MINOR_SHARE = 0.3
_LONGEST_SIZE = 24  # characters between two sides


def is_tag(word: str) -> bool:
    """Whether an entry of a context is a mark."""
    return ":" in word


def status_tag(status: str) -> str:
    """The mark of a status."""
    return f"status:{status}"


def time_tag(facet: str, value: str = "") -> str:
    """The mark of a year, quarter, month or day, or without `value`, of stating any."""
    return f"{facet}:{value}"


def is_unit_price(quantity: Quantity) -> bool:
    """Whether a sum is per some measure of a thing, such as its weight."""
    _, _, per = (quantity.unit or "").partition(" / ")
    return bool(per) and quantity.kind == "money" and resolve(per).kind not in ("duration", "count")


def tags_of(quantities: Sequence[Quantity]) -> list[tuple[str, ...]]:
    """The marks of each of a document's quantities."""
    marks = [
        # A date's time is its value.
        _tags(None if quantity.kind in DATE_KINDS else quantity.time, quantity.status, quantity.entity is not None)
        for quantity in quantities
    ]
    if len(quantities) > 1:
        for tag, positions in (SUPERSEDED, _superseded(quantities)), *_lesser(quantities):
            for at in positions:
                marks[at] += (tag,)
    for at, quantity in enumerate(quantities):
        if quantity.kind == "length" and _has_twin(quantity, quantities[max(at - 2, 0) : at]):
            marks[at] += (TWIN,)
    return marks


def _has_twin(side: Quantity, earlier: Sequence[Quantity]) -> bool:
    return (side.attribute or "").startswith("square") or any(
        (other.low, other.unit) == (side.low, side.unit)
        and (other.attribute != side.attribute if other.field != side.field else side.start - other.end < _LONGEST_SIZE)
        for other in earlier
    )


def _superseded(quantities: Sequence[Quantity]) -> list[int]:
    years = [_year(quantity) for quantity in quantities]
    latest: dict[tuple[str | None, ...], str] = {}
    for quantity, year in zip(quantities, years, strict=True):
        if year and quantity.status is None:
            latest[_series(quantity)] = max(year, latest.get(_series(quantity), ""))
    return [at for at, year in enumerate(years) if year and year < latest.get(_series(quantities[at]), "")]


def _lesser(quantities: Sequence[Quantity]) -> Iterator[tuple[str, list[int]]]:
    """The sums and durations of a short text that are not its first, and those that are small beside its largest."""
    for kind in KINDS_WITH_A_PRINCIPAL:
        # A column's value comes before any that the text mentions.
        plain = [at for at, each in enumerate(quantities) if each.kind == kind and not (each.status or each.item)]
        if 0 < len(rates := [at for at in plain if is_unit_price(quantities[at])]) < len(plain):
            yield BESIDE_A_SUM, rates
            plain = sorted(set(plain).difference(rates))
        plain.sort(key=lambda at: quantities[at].field is None)
        if 1 < len(plain) <= _MOST_RIVALS:
            sizes = [
                abs(quantities[at].high or quantities[at].low or 0) * resolve(quantities[at].unit).factor
                for at in plain
            ]
            yield LATER, plain[1:]
            yield MINOR, [at for at, size in zip(plain, sizes, strict=True) if size < _MINOR_SHARE * max(sizes)]


def _series(quantity: Quantity) -> tuple[str | None, ...]:
    return quantity.kind, quantity.unit, quantity.attribute, quantity.entity


def _year(quantity: Quantity) -> str:
    year = (quantity.time or "")[:4]
    return year if year.isdecimal() and quantity.kind not in DATE_KINDS else ""


@lru_cache(maxsize=4096)
def _tags(time: str | None, status: str | None, owned: bool) -> tuple[str, ...]:
    facets = period_keys(time) if time else {}
    times = [time_tag(facet, value) for facet, values in facets.items() for value in ("", *values)]
    return *times, *([status_tag(status)] if status else ()), *([OWNED] if owned else ())
