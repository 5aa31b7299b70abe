"""A quantity that follows from two others, with its sum for people to check."""

from dataclasses import replace

from numseek.engine.conditions.comparison import Need
from numseek.engine.query.wording import describe_amount
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Quantity


def quotient(amount: Quantity, divisor: Quantity, first: float, last: float, need: Need) -> Quantity:
    """`first` and `last` are the amount's ends once divided, in its own unit per the need's basis."""
    basis = need.basis or resolve(None)
    asked = need.side.unit
    # A price column with no currency is in the query's.
    unit = (amount.unit or "").removesuffix(" / serving") or (asked.currency if amount.kind == "money" else None)
    size = _written(divisor.low or 0, divisor.unit) + ("" if divisor.unit else f" {divisor.attribute}")
    size = f"({divisor.derivation.partition(' = ')[0]})" if divisor.derivation else size
    stated = [_written(end, unit) for end in dict.fromkeys((amount.low, amount.high)) if end is not None]
    ratios = [_written(float(f"{end:.{4 if end < 1000 else 7}g}"), unit) for end in dict.fromkeys((first, last))]
    per = "dollar" if basis.symbol == "$" else basis.symbol
    return replace(
        amount,
        low=None if amount.low is None else first,
        high=None if amount.high is None else last,
        unit=f"{unit or 'count'} / {basis.name}",
        derivation=f"{' to '.join(stated)} / {size} = {' to '.join(ratios)} per {per}",
    )


def _written(value: float, unit: str | None) -> str:
    """A sum of money has no decimals, or two, unless it is a matter of a few cents."""
    written = describe_amount(value, unit)
    if resolve(unit).currency is None or resolve(unit).factor != 1 or value < 0.1 or value.is_integer():
        return written
    return written.replace(describe_amount(value, None), f"{value:,.2f}")
