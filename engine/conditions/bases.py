"""What an amount is per, where that is no period: the pound of "$8 per lb". Such a ratio may be worked out."""

from functools import lru_cache
from typing import NamedTuple

from numseek.engine.conditions.conversion import as_fluids
from numseek.indexer.reading.quantities.nouns import canonical_noun
from numseek.indexer.reading.quantities.units import NAMED_QUOTIENTS, Unit, read_unit, resolve
from numseek.indexer.records.names import listed, meanings
from numseek.indexer.settings import Settings

SERVING = "serving"
_LONGEST_UNIT = 3  # words


class Split(NamedTuple):
    """A unit's name or an attribute without its basis, which is None if it has none."""

    rest: str | None
    basis: Unit | None


@lru_cache(maxsize=4096)
def split_unit(name: str | None, settings: Settings) -> Split:
    """ "USD / month" and the square foot, for "USD / foot ** 2 / month"."""
    amount, *denominators = (name or "").split(" / ")
    for denominator in denominators:
        if basis := _basis(denominator, settings):
            return Split(" / ".join([amount, *(other for other in denominators if other != denominator)]), basis)
    return Split(name, None)


@lru_cache(maxsize=1 << 14)
def split_attribute(attribute: str | None, settings: Settings) -> Split:
    """ "price" and the square foot, for "price per sq ft"."""
    measure, per, rest = f" {attribute or ''}".lower().replace("_", " ").partition(" per ")
    words = rest.split() if per else []
    for length in range(min(len(words), _LONGEST_UNIT), 0, -1):
        if unit := read_unit(f"USD per {' '.join(words[:length])}", settings):
            if basis := _basis(unit.partition(" / ")[2], settings):
                return Split(" ".join([*measure.split(), *words[length:]]) or None, basis)
            break
    return Split(attribute, None)


def is_ratio(amount: Unit, basis: Unit, settings: Settings) -> bool:
    """Whether an amount per a basis is a ratio of two things, and not a measure in its own right, as mg/dL is."""
    if amount.kind == "count" and basis.kind == "count":
        return False
    whole = resolve(f"{amount.name or 'count'} / {basis.name}", settings)
    return amount.kind == "money" or (whole.kind not in NAMED_QUOTIENTS and not whole.kind.startswith("count per"))


def bases_in(asked: Unit, stored: Unit, *, fluid: bool) -> float | None:
    """How many of a stored basis make the one that is asked for, or None if they don't compare."""
    stored, asked = as_fluids(stored, asked, fluid=fluid)
    if stored.kind != asked.kind or stored.currency != asked.currency:
        return None
    is_alike = stored.kind != "count" or stored.name == asked.name or (is_any_piece(stored) and is_any_piece(asked))
    return asked.factor / stored.factor if is_alike or {stored.name, asked.name} <= listed("people") else None


def is_any_piece(basis: Unit) -> bool:
    """Whether it stands for whatever a pack holds: "per item", "per dozen"."""
    return (basis.name or "").rpartition(" ")[2] in listed("any piece")


def may_be_one(basis: Unit) -> bool:
    """Whether a document that doesn't say how many it has of these has one."""
    return basis.name in listed("bases that may be one") or basis.name in listed("bases as stated")


def _basis(name: str, settings: Settings) -> Unit | None:
    if count := meanings("counted bases").get(name):
        return resolve(f"{count} count", settings)
    unit = resolve(name, settings)
    # A bag may be what a price is for, but it is also one of 80 tea bags.
    is_never_divided = canonical_noun(name) in listed("bases as stated") - listed("pieces of a pack")
    return None if unit.kind == "duration" or is_never_divided or not name else unit
