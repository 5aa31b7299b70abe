"""A record's principal price and time, which a query means unless it names another."""

from collections.abc import Sequence
from dataclasses import replace

from numseek.indexer.reading.facts.tags import is_unit_price
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.headers import names_of
from numseek.indexer.records.names import listed
from numseek.indexer.records.prices import is_selling_price


def with_total_time(quantities: list[Quantity]) -> list[Quantity]:
    """Add up a preparation time and the other stages beside it, where no column gives their total."""
    times = [each for each in quantities if each.kind == "duration" and each.unit]
    stages = [each for each in times if _names_any(each, "stages")]
    is_whole = len({each.attribute for each in stages}) == len({each.field for each in stages}) == len(stages) > 1
    if not is_whole or any(map(_is_total_time, times)) or any(None in (each.low, each.high) for each in stages):
        return quantities
    if not any(_names_any(each, "first stage") for each in stages):
        return quantities
    minutes = [resolve(each.unit).factor / resolve("minute").factor for each in stages]
    text = " + ".join(each.text for each in stages)
    total = replace(
        stages[0],
        low=sum((each.low or 0) * factor for each, factor in zip(stages, minutes, strict=True)),
        high=sum((each.high or 0) * factor for each, factor in zip(stages, minutes, strict=True)),
        unit="minute",
        attribute="total time",
        text=text,
        start=0,
        end=len(text),
        field=" + ".join(each.field or "" for each in stages),
    )
    return [*quantities, total]


def outranked(quantities: Sequence[Quantity]) -> list[int]:
    """The positions of the sums that could pass for a column's selling price, and of the times beside its total."""
    beaten: list[int] = []
    for kind, is_principal in ("money", is_selling_price), ("duration", _is_total_time):
        own = [at for at, each in enumerate(quantities) if each.kind == kind and each.status is None]
        others = [at for at in own if quantities[at].field is None or not is_principal(quantities[at])]
        if len(others) < len(own):
            beaten += [at for at in others if not _is_another_sum(quantities[at])]
    return beaten


def _is_another_sum(quantity: Quantity) -> bool:
    """Whether a column's name already tells it from a price, as "deposit" does and "cost per item" does not."""
    words = (quantity.attribute or "").split()
    is_named = quantity.kind == "money" and bool(quantity.field) and listed("like a price").isdisjoint(words)
    return is_named or is_unit_price(quantity) or (quantity.kind == "money" and "per" in words and "item" not in words)


def _is_total_time(quantity: Quantity) -> bool:
    words = set((quantity.attribute or "").split())
    return bool(words & listed("whole time")) and words <= listed("whole time") | listed("beside a whole time")


def _names_any(quantity: Quantity, section: str) -> bool:
    return not names_of(listed(section)).isdisjoint((quantity.attribute or "").split())
