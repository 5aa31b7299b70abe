"""What a unit measures, and how it converts to others of its kind."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import text_cache
from numseek.indexer.reading.conventions import DEFAULT_CONVENTIONS, Conventions
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.nouns import canonical_noun
from numseek.indexer.reading.quantities.spellings import Lexicon, lexicon_for
from numseek.indexer.reading.quantities.table import LISTED, ROWS, SI_PREFIXES
from numseek.indexer.reading.text.tokens import Tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class Unit:
    """A unit, as the engine needs it.

    Attributes:
        name: As `Quantity.unit` spells it. None for a plain number.
        kind: Units convert only within a kind.
        factor: A value in the kind's base unit is value * factor + offset. For money and counts, it describes the
            numerator alone: the engine converts currencies and periods.
        system: Equal allows 1% between systems: "metric", "imperial", "nautical", "clock" (seconds to weeks) and
            "calendar" (months and longer). Empty for units that belong to none.
        symbol: A short form for display.
        currency: The ISO code, for money.
        per: The denominator's name, for rates of money, counts and plain amounts.
        numerator: The name without `per`.
        binary_factor: `factor` with steps of 1024 for data sizes.
    """

    name: str | None
    kind: str
    factor: float = 1.0
    offset: float = 0.0
    system: str = ""
    symbol: str = ""
    currency: str | None = None
    per: str | None = None
    numerator: str | None = None
    binary_factor: float = 1.0


CURRENCY_SYMBOLS = {code: symbol for code, symbol, *_ in wordlists.rows("currencies.tsv", 4)}
_SUBUNITS = {"cent": ("", "¢"), "penny": ("GBP", "p"), "paisa": ("INR", "paisa")}
_BINARY_STEPS = {"kilobyte": 1, "megabyte": 2, "gigabyte": 3, "terabyte": 4, "petabyte": 5, "exabyte": 6}
_PREFIXED = deferred(f"({'|'.join(SI_PREFIXES)})(.+)")
# The quotients that are a kind with a name of its own.
_QUOTIENTS = {
    ("length", "duration"): "speed",
    ("speed", "duration"): "acceleration",
    ("data size", "duration"): "data rate",
    ("volume", "duration"): "flow",
    ("energy", "duration"): "power",
    ("mass", "volume"): "concentration",
    ("mass", "mass"): "dose per weight",
    ("amount of substance", "volume"): "molar concentration",
    ("length", "volume"): "fuel economy",
    ("force", "area"): "pressure",
    ("mass", "duration"): "mass per time",
}
NAMED_QUOTIENTS = frozenset(_QUOTIENTS.values()).union(row.kind for row in ROWS.values()) - {"mass", "energy"}
_KINDS_OF_BASIS = ("mass", "volume", "length", "area", "data size")
FIELDS_OF_VIEW = ("hpf", "10 hpf", "lpf")  # a microscope's, at high and at low power
_MULTIPLE = deferred(r"([1-9]\d{0,8}) ([a-z_]+(?: \*\* [23])?)")  # a basis, such as "100 gram"
_DAY = 86_400
_DEFINITION = deferred(r"\s*(\d[\d,]*\.?\d*(?:[eE][-+]?\d+)?|\.\d+)?\s*(.*?)\s*", re.DOTALL)
_LONGEST_NAME = 200
_DEEPEST_DEFINITION = 20


@text_cache(16_384)
def resolve(unit: str | None, settings: Conventions = DEFAULT_CONVENTIONS) -> Unit:
    """The unit that a name, a spelling or a Pint expression stands for. An unknown word is a count noun."""
    name = (unit or "").strip()
    if not name:
        return Unit(name=None, kind="count")
    if len(name) > _LONGEST_NAME:
        return _count(name)
    if name in settings.units:
        return own_unit(name, settings)
    if name == "ton" and settings.ton != "short":
        return resolve(f"{settings.ton}_ton", settings)
    if known := _listed(name, settings):
        return known
    if " / " in name:
        above, _, below = name.rpartition(" / ")
        return _quotient(resolve(above, settings), resolve(below, settings))
    if (multiple := _MULTIPLE.fullmatch(name)) and name not in FIELDS_OF_VIEW:
        base = resolve(multiple[2], settings)
        symbol = f"{multiple[1]} {base.symbol}".removesuffix(" count")
        return _plain(name, base.kind, base.factor * int(multiple[1]), base.system, symbol)
    side, _, power = name.partition(" ** ")
    if power in ("2", "3") and (base := resolve(side, settings)).kind == "length":
        kind, mark = ("area", "²") if power == "2" else ("volume", "³")
        return _plain(f"{base.name} ** {power}", kind, base.factor ** int(power), base.system, base.symbol + mark)
    if (spelled := read_unit(name, settings)) and spelled != name:
        return resolve(spelled, settings)
    if (prefixed := _PREFIXED.fullmatch(name)) and prefixed[2] in LISTED:  # a rare one, such as "microinch"
        base = resolve(prefixed[2], settings)
        return _plain(name, base.kind, base.factor * 10 ** SI_PREFIXES[prefixed[1]], base.system, name)
    # Pint takes "point" and "bag" for units, so plain words never reach it.
    return (re.search(r"[_*/^]", name) and _from_pint(name)) or _count(name)


def read_unit(text: str, settings: Conventions = DEFAULT_CONVENTIONS) -> str | None:
    """The unit that the whole of a short string spells, such as "kg", "/nl" or "USD/hour"; otherwise None."""
    if len(text) > _LONGEST_NAME:
        return None
    tokens, lexicon = Tokens(text.strip().rstrip(".")), lexicon_for(settings)
    found = ("count", 0) if tokens.lower[0] == "/" else lexicon.unit(tokens, 0, any_case=True)
    if not found:
        return None
    name, at = found
    while tokens.lower[at] in ("/", "per"):
        below = multiple_at(tokens, at + 1, lexicon) or lexicon.unit(tokens, at + 1, any_case=True)
        noun = tokens.lower[at + 1]
        if not below and not noun.isalpha():
            return None
        per, at = below or ("year" if noun == "annum" else canonical_noun(noun), at + 2)
        name = f"{name} / {per}"
    return name if at == tokens.count else None


def multiple_at(tokens: Tokens, at: int, lexicon: Lexicon) -> tuple[str, int] | None:
    """The basis "100 gram" for the tokens of "100 g", and the position after them."""
    number = tokens.raw[at].replace(",", "")
    if not (number.isascii() and number.isdecimal() and 0 < int(number[:10]) < 1e9):
        return None
    unit = lexicon.unit(tokens, at + 1, any_case=True)
    if not unit or " / " in unit[0] or resolve(unit[0]).kind not in _KINDS_OF_BASIS:
        return None
    return unit if int(number) == 1 else (f"{int(number)} {unit[0]}", unit[1])


def own_unit(name: str, settings: Conventions, seen: tuple[str, ...] = ()) -> Unit:
    """One of the user's units. Raises NumseekError if its definition cannot be read."""
    definition = settings.units[name]
    parts = _DEFINITION.fullmatch(definition)
    size = float(parts[1].replace(",", "")) if parts and parts[1] else 1.0
    rest = parts[2] if parts else ""
    known = read_unit(rest, settings) or rest
    terms = re.split(r" / | \*\* ", known)
    if name in seen or name in terms or len(seen) > _DEEPEST_DEFINITION:
        raise NumseekError(f"the unit {name!r} is defined by itself; define it by a known unit, as in '48 cubic feet'")
    for term in terms:
        if term in settings.units:
            own_unit(term, settings, (*seen, name))
    base = resolve(known, settings)
    readable = base.kind != "count" or (parts and parts[1] and (not rest or rest.isalpha()))
    if not readable or not 0 < size * base.factor < math.inf:
        raise NumseekError(
            f"cannot read {definition!r}, the definition of the unit {name!r}; "
            "give a positive number and a known unit, as in '48 cubic feet'"
        )
    numerator = base.numerator if base.kind == "count" or base.per else name
    scaled = {"factor": base.factor * size, "binary_factor": base.binary_factor * size}
    return replace(base, name=name, symbol=name, numerator=numerator, **scaled)  # type: ignore[arg-type]


def _plain(name: str, kind: str, factor: float, system: str, symbol: str) -> Unit:
    return Unit(name=name, kind=kind, factor=factor, system=system, symbol=symbol, numerator=name, binary_factor=factor)


def _count(noun: str) -> Unit:
    name = canonical_noun(noun.lower())
    return _plain(name, "count", 1.0, "", name)


def _listed(name: str, settings: Conventions) -> Unit | None:
    if row := ROWS.get(name):
        unit = replace(_plain(name, row.kind, row.factor, row.system, row.symbol), offset=row.offset)
        return replace(unit, binary_factor=1024.0 ** _BINARY_STEPS[name]) if name in _BINARY_STEPS else unit
    if name in CURRENCY_SYMBOLS:
        return replace(_plain(name, "money", 1.0, "", CURRENCY_SYMBOLS[name]), currency=name)
    if name in _SUBUNITS:
        currency, symbol = _SUBUNITS[name]
        return replace(_plain(name, "money", 0.01, "", symbol), currency=currency or settings.dollar)
    return None


def _quotient(above: Unit, below: Unit) -> Unit:
    name, symbol = f"{above.name} / {below.name}", f"{above.symbol}/{below.symbol}"
    if name in ROWS:
        return resolve(name)
    is_multiple = (below.name or "")[:1].isdecimal() and below.name not in FIELDS_OF_VIEW
    if above.kind == "count" and not above.per and below.kind == "volume" and below.system == "metric":
        # Laboratories name what they count or leave it out, so cells/mm³ and 10^9/L are one kind.
        return _plain(name, "count per volume", above.factor / below.factor, "", symbol)
    if above.kind == "count" and below.name in FIELDS_OF_VIEW:
        return _plain(name, f"count per {below.name}", above.factor, "", symbol)
    if above.kind in ("money", "count"):
        # Of two denominators, as in "$20/user/month", the period is the one that converts.
        per = above.per if above.per and below.kind != "duration" else below.name
        return replace(above, name=name, symbol=symbol, per=per)
    if below.kind == "count" or is_multiple:
        # "20 kg per person" and "5 g per 100 g" are still masses.
        return replace(above, name=name, symbol=symbol, per=below.name, numerator=above.name)
    over = "time" if below.kind == "duration" else below.kind
    kind = _QUOTIENTS.get((above.kind, below.kind), f"{above.kind} per {over}")
    systems = {above.system, below.system} - {"", "clock"}
    system = "imperial" if "imperial" in systems else min(systems, default="")
    unit = _plain(name, kind, above.factor / below.factor, system, symbol)
    by_period = below.kind == "duration" and (below.factor >= _DAY or kind.endswith(" per time"))
    return replace(unit, per=below.name, numerator=above.name) if by_period else unit


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _from_pint(name: str) -> Unit | None:
    """Any other Pint expression, given the first kind in the table that has its dimensions."""
    if re.search(r"\d{3}|(?:\*\*|\^)[\s(+\-\d.]*(?:\*\*|\^)", name):
        return None  # Pint would work out a tower of powers for ever.
    registry = _registry()
    try:
        one = registry.Quantity(1.0, name)
        dimensions = one.to_root_units().units
        for listed, kind, factor, offset, *_ in LISTED.values():
            if not offset and _root_units(listed) == dimensions:
                zero = registry.Quantity(0.0, name).to(listed).magnitude * factor
                size = one.to(listed).magnitude * factor - zero
                return replace(_plain(name, kind, size, "", name), offset=zero)
        return _plain(name, str(one.dimensionality), one.to_base_units().magnitude, "", name)
    except Exception:  # Pint's parser raises errors of many types.
        return None


@cache
def _root_units(name: str) -> Any:
    import pint

    try:
        return _registry().Quantity(1.0, name).to_root_units().units
    except pint.PintError:
        return None
