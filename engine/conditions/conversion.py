"""How a stored quantity converts to a condition's unit: factors, currencies and periods."""

from math import inf
from typing import NamedTuple

from numseek.indexer.reading.quantities.units import Unit, resolve
from numseek.indexer.settings import Settings

_WORKING_HOURS = {
    "hour": 1.0,
    "day": 8.0,
    "week": 40.0,
    "fortnight": 80.0,
    "semimonth": 2080 / 24,
    "month": 2080 / 12,
    "year": 2080.0,
}
# Pay below the first amount is taken as hourly, and from the second as yearly.
_PAY_BANDS = 300.0, 15_000.0
# Roughly how many times larger pay figures run than in dollars.
_PAY_SIZES = {
    **dict.fromkeys(("CNY", "HKD", "MXN", "SEK", "NOK", "DKK", "ZAR", "INR", "THB", "PHP", "CZK"), 5.0),
    **dict.fromkeys(("JPY", "HUF", "RUB", "NGN"), 60.0),
    **dict.fromkeys(("KRW", "CLP", "COP"), 600.0),
    **dict.fromkeys(("IDR", "VND"), 2000.0),
}
_ACROSS_SYSTEMS = 0.01
_FLUID_OUNCE = "fluid_ounce"


class Side(NamedTuple):
    """What matters to a conversion about a condition or a label.

    `period` is what the amount is per, by its unit or its attribute. `pay` says that its size may tell, otherwise.
    `fluid` says that a condition's topic is a liquid.
    """

    unit: Unit
    period: str | None
    pay: bool
    fluid: bool = False


class Conversion(NamedTuple):
    """Stored values from `start` up to, but not including, `stop` are value * scale + shift in the condition's unit.

    Attributes:
        source: The stored unit.
        period: The period that was inferred for the stored amount, if one was.
        tolerance: How far from its target Equal reaches, as a share of it.
        binary_scale: The scale if data sizes step by 1024, which Equal also accepts.
    """

    source: Unit
    scale: float
    shift: float = 0.0
    period: str | None = None
    tolerance: float = 0.0
    binary_scale: float | None = None
    start: float = -inf
    stop: float = inf

    @property
    def guessed(self) -> bool:
        """Whether it converts from a period that only the amount's size suggests."""
        return self.scale != 1 and self.period is not None and (self.start, self.stop) != (-inf, inf)


def turned(conversion: Conversion, *, negated: bool, unsigned: bool) -> tuple[Conversion, ...]:
    """The conversions that also drop a value's sign, or negate it, or do one and then the other."""
    scale = -conversion.scale if negated else conversion.scale
    if not unsigned:
        return (conversion._replace(scale=scale),)
    return conversion._replace(scale=-scale, stop=0.0), conversion._replace(scale=scale, start=0.0)


def pay_period(amount: float, unit: Unit) -> str | None:
    """The period that pay of this size is for, where its size leaves little doubt."""
    hourly, yearly = _pay_bands(unit)
    return "hour" if amount < hourly else "year" if amount >= yearly else None


def as_fluids(stored: Unit, asked: Unit, *, fluid: bool) -> tuple[Unit, Unit]:
    """People say "oz" for a fluid ounce. Beside other volumes, an ounce is one only if it is of a `fluid`."""
    if {stored.kind, asked.kind} == {"mass", "volume"} and (fluid or _FLUID_OUNCE in (stored.name, asked.name)):
        stored, asked = (resolve(_FLUID_OUNCE) if unit.name == "ounce" else unit for unit in (stored, asked))
    return stored, asked


def conversions(stored: Side, asked: Side, settings: Settings) -> list[Conversion]:
    """The ways to compare two sides, which between them cover every size. There are none if they don't compare."""
    source, target = stored.unit, asked.unit
    if target.kind in ("money", "count"):
        return _amount_conversions(stored, asked, settings)
    if target.kind == "length" and target.name is None:
        return [Conversion(source, 1.0)]  # "8x10" is a rug's feet and a photo's inches
    across = source.system != target.system and source.system and target.system
    scale, binary_scale = source.factor / target.factor, source.binary_factor / target.binary_factor
    shift = (source.offset - target.offset) / target.factor
    other_scale = binary_scale if target.kind == "data size" and binary_scale != scale else None
    return [Conversion(source, scale, shift, tolerance=_ACROSS_SYSTEMS if across else 0.0, binary_scale=other_scale)]


def _amount_conversions(stored: Side, asked: Side, settings: Settings) -> list[Conversion]:
    source, target = stored.unit, asked.unit
    scale = source.factor / target.factor
    if source.currency and target.currency and source.currency != target.currency:
        if source.currency not in settings.rates or target.currency not in settings.rates:
            return []
        scale *= settings.rates[source.currency] / settings.rates[target.currency]
    wanted = asked.period
    if wanted is None:
        return [Conversion(source, scale)]
    is_pay = target.kind == "money" and (stored.pay or asked.pay or "hour" in (wanted, stored.period))

    def per(period: str, start: float = -inf, stop: float = inf) -> list[Conversion]:
        ratio = _periods_in(wanted, period, is_pay, settings)
        inferred = None if source.per else period
        return [] if ratio is None else [Conversion(source, scale * ratio, period=inferred, start=start, stop=stop)]

    if stored.period:
        return per(stored.period)
    if not is_pay or wanted not in _WORKING_HOURS:
        return per(wanted)
    hourly, yearly = _pay_bands(source)
    # Sums in between are taken as monthly only beside an hourly rate; anything else they may well be themselves.
    between = "month" if wanted == "hour" else wanted
    lowest = "hour" if stored.pay and wanted != "day" else wanted
    return [*per(lowest, stop=hourly), *per(between, hourly, yearly), *per("year", start=yearly)]


def _pay_bands(unit: Unit) -> tuple[float, float]:
    size = _PAY_SIZES.get(unit.currency or "", 1.0) / unit.factor
    return _PAY_BANDS[0] * size, _PAY_BANDS[1] * size


def _periods_in(whole: str, part: str, is_pay: bool, settings: Settings) -> float | None:
    """How many of one denominator make another, or None if they are of different kinds."""
    whole, part = ("day" if name == "night" else name for name in (whole, part))
    if whole == part:
        return 1.0
    if is_pay and whole in _WORKING_HOURS and part in _WORKING_HOURS:
        return _WORKING_HOURS[whole] / _WORKING_HOURS[part]
    larger, smaller = resolve(whole, settings), resolve(part, settings)
    return larger.factor / smaller.factor if larger.kind == smaller.kind != "count" else None
