"""A quantity that follows from two others, with its sum for people to check."""

from dataclasses import replace

from numseek.engine.conditions.comparison import Need
from numseek.engine.query.wording import describe_amount
from numseek.indexer.reading.quantities.nouns import PACK_NOUNS
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import Quantity

_ROUND_CENTS = 5


def quotient(amount: Quantity, divisor: Quantity, first: float, last: float, need: Need) -> Quantity:
    """`first` and `last` are the amount's ends once divided, in its own unit per the need's basis."""
    basis = need.basis or resolve(None)
    asked = need.side.unit
    # A price column with no currency is in the query's.
    unit = (amount.unit or "").removesuffix(" / serving") or (asked.currency if amount.kind == "money" else None)
    size = _written(divisor.low or 0, divisor.unit) + ("" if divisor.unit else f" {divisor.attribute}")
    size = f"pack of {divisor.low:,.0f}" if divisor.unit in PACK_NOUNS else size
    size = f"({divisor.derivation.partition(' = ')[0]})" if divisor.derivation else size
    stated = [_written(end, unit) for end in dict.fromkeys((amount.low, amount.high)) if end is not None]
    ratios = [_written(_rounded(end, unit), unit) for end in dict.fromkeys((first, last))]
    per = "dollar" if basis.symbol == "$" else basis.symbol
    return replace(
        amount,
        low=None if amount.low is None else first,
        high=None if amount.high is None else last,
        unit=f"{unit or 'count'} / {basis.name}",
        derivation=f"{' to '.join(stated)} / {size} = {' to '.join(ratios)} per {per}",
    )


def _rounded(value: float, unit: str | None) -> float:
    """Limits are round sums, so $1.998 is not shown as the $2 that it is under."""
    if not _has_cents(value, unit):
        return float(f"{value:.{4 if value < 1000 else 7}g}")
    return round(value, 2 if round(100 * value, 0) % _ROUND_CENTS else 3)


def _written(value: float, unit: str | None) -> str:
    written = describe_amount(value, unit)
    if not _has_cents(value, unit) or value.is_integer() or value != round(value, 2):
        return written
    return written.replace(describe_amount(value, None), f"{value:,.2f}")


def _has_cents(value: float, unit: str | None) -> bool:
    """Whether it is a sum of money that is written with two decimals: one of more than a few cents."""
    return resolve(unit).currency is not None and resolve(unit).factor == 1 and value >= 0.1
