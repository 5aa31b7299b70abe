"""A quantity as it is shown to a reader: with its scale, and with whose it is, of what, when and where."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from numseek.engine.query.wording import describe_amount
from numseek.indexer.reading.dates.period import describe_time
from numseek.indexer.reading.line_items import measures_in, pole_of
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity

_BARE = re.compile(r"[^\w.]*(\d[\d,]*(?:\.\d+)?|\.\d+)\W*")
_MAY_BE_A_CREDIT = re.compile(r"tax|restructuring|interest|change")
_SCALES = {0: "", 3: " thousand", 5: " lakh", 6: " million", 7: " crore", 9: " billion"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    """What to show of an answer, or of the quantity that decided a condition. What is not known is None.

    Attributes:
        amount: As it is written, with the scale, sign and unit that its table or section gives: "$4,070 million".
        subject: Whose document states it.
        label: What the document calls it, with its segment or column: "americas, net sales".
        period: When it holds, in words: "Q2 2024". In a report, years and quarters are its subject's fiscal ones.
        page: The page or slide that states it, from 1.
    """

    amount: str
    subject: str | None = None
    label: str | None = None
    period: str | None = None
    page: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """This figure as JSON values."""
        return {name: getattr(self, name) for name in self.__slots__}

    def __str__(self) -> str:
        about = filter(None, (self.subject, self.label, self.period, f"page {self.page}" if self.page else None))
        return f"{self.amount} ({said})" if (said := "; ".join(about)) else self.amount


def figure_of(quantity: Quantity, subject: str | None, period: str | None, page: int | None) -> Figure:
    """`period` is the document's, which a quantity with no time of its own takes."""
    time = None if quantity.kind in DATE_KINDS else quantity.time or period
    return Figure(
        amount=amount_of(_unsigned(quantity)),
        subject=subject,
        label=quantity.field or quantity.event or quantity.line or quantity.attribute,
        period=time and describe_time(time),
        page=None if quantity.field else page,
    )


def _unsigned(quantity: Quantity) -> Quantity:
    """Accounts put what was spent in brackets or not as they please, so its sign tells a reader nothing."""
    if not quantity.line or quantity.low is None or quantity.low >= 0 or quantity.low != quantity.high:
        return quantity
    is_spent = any(term.item and term.item.sort == "spent" for term in measures_in(quantity.line)[-1:])
    is_signed = pole_of(quantity.line) != (-1, False) or _MAY_BE_A_CREDIT.search(quantity.line)
    return replace(quantity, low=-quantity.low, high=-quantity.low) if is_spent and not is_signed else quantity


def amount_of(quantity: Quantity) -> str:
    """A bare figure keeps its digits, so that it can be found on the page."""
    bare, value = _BARE.fullmatch(quantity.text), quantity.low
    if not bare or value is None or value != quantity.high or quantity.kind in DATE_KINDS:
        return quantity.text
    digits = float(bare[1].replace(",", ""))
    scale = next((word for power, word in _SCALES.items() if math.isclose(digits * 10**power, abs(value))), None)
    if scale is None or (not scale and quantity.unit is None):
        return quantity.text if scale is not None else describe_amount(value, quantity.unit)
    return re.sub(
        r"\d[\d,]*", bare[1] + scale, describe_amount(math.copysign(1 + (digits != 1), value), quantity.unit), count=1
    )
