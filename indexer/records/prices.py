"""A record's amounts of money, taken together: the two ends of a range, and the selling price among others."""

import re
from collections.abc import Collection
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache

from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.headers import read_header
from numseek.indexer.records.names import any_of, listed
from numseek.indexer.settings import Settings

_RANGE_END = re.compile(rf"\b(?:(?P<low>{any_of(listed('low end'))})|{any_of(listed('high end'))})\b")


class _Rank(IntEnum):
    """Of a record's prices, the one of the lowest rank is what it sells for."""

    CHOSEN = -1  # by the user
    REDUCED = 0
    PLAIN = 1
    USUAL = 2
    LIST = 3
    FORMER = 4


_RANK_WORDS = {
    rank: re.compile(rf"\b{any_of(listed(f'{rank.name.lower()} price'))}\b")
    for rank in (_Rank.FORMER, _Rank.LIST, _Rank.REDUCED, _Rank.USUAL)
}


def with_money_ranges(quantities: list[Quantity]) -> list[Quantity]:
    """Make one range of `min_salary` and `max_salary`. Other such pairs, like temperatures, are two measurements."""
    ends: dict[tuple[str | None, str, str | None], dict[str, int]] = {}
    for at, quantity in enumerate(quantities):
        if quantity.kind == "money" and (end := _RANGE_END.search(quantity.attribute or "")):
            attribute = " ".join(_RANGE_END.sub("", end.string).split())
            ends.setdefault((quantity.unit, attribute, quantity.time), {})["low" if end["low"] else "high"] = at
    joined = dict(enumerate(quantities))
    for (_, attribute, _), pair in ends.items():
        if len(pair) == 2:
            low, high = joined[pair["low"]], joined[pair["high"]]
            if low.low is not None and high.high is not None and low.low <= high.high:
                joined[pair["low"]] = replace(low, high=high.high, attribute=attribute or None)
                del joined[pair["high"]]
    return list(joined.values())


def with_selling_price(
    quantities: list[Quantity], chosen: Collection[str | None], *, has_price_field: bool
) -> list[Quantity]:
    """Mark list and former prices, and call the selling price plainly a price.

    A list price that is the record's only one is its price, as a house's is. The user gave the `chosen` fields their
    meanings, so a plain price among them beats all others.
    """
    ranks = {at: rank for at, each in enumerate(quantities) if (rank := _rank_of(each)) is not None}
    ranks |= {at: _Rank.CHOSEN for at in ranks if quantities[at].field in chosen and ranks[at] <= _Rank.PLAIN}
    bare = {at for at in ranks if quantities[at].kind != "money"}
    if len({ranks[at] for at in ranks}) < 2:  # "now" is a price only beside another, such as "was"
        ranks = {at: rank for at, rank in ranks.items() if at not in bare}
    if not ranks or set(ranks.values()) == {_Rank.PLAIN}:
        return quantities
    amounts = {at: quantities[at].low or quantities[at].high or 0 for at in ranks}
    # Exports write 0 for a sale price or a list price that isn't set.
    unset = {at for at in ranks if not amounts[at] and ranks[at] != _Rank.PLAIN} if any(amounts.values()) else set()
    selling = min(rank for at, rank in ranks.items() if at not in unset)
    lowest = min(amounts[at] for at, rank in ranks.items() if rank == selling and at not in unset)
    former = {
        at
        for at, rank in ranks.items()
        if rank == _Rank.FORMER
        or (rank == _Rank.LIST and (has_price_field or rank > selling))
        or (rank > selling and (amounts[at] > lowest or selling == _Rank.CHOSEN))
    }
    marked = list(quantities)
    for at in ranks:
        attribute = quantities[at].attribute or ""
        if at in former:
            attribute = attribute if _names_price(attribute) else f"{attribute} price"
            marked[at] = replace(quantities[at], kind="money", attribute=attribute, status="former")
        elif ranks[at] == selling and (former or selling == _Rank.REDUCED):
            periods = [word for word in attribute.split() if word in lexicon().periods]
            marked[at] = replace(quantities[at], kind="money", attribute=" ".join([*periods, "price"]))
    return [quantity for at, quantity in enumerate(marked) if at not in unset]


def is_selling_price(quantity: Quantity) -> bool:
    """Whether a column's quantity, as `with_selling_price` leaves it, is what the record sells for."""
    return quantity.kind == "money" and quantity.status is None and _rank_of(quantity) is not None


def names_selling_price(name: str, settings: Settings) -> bool:
    """Whether a column's name promises what a record sells for."""
    attribute = read_header(name, settings).attribute or ""
    return _names_price(attribute) and _rank(attribute) in (_Rank.REDUCED, _Rank.PLAIN, _Rank.USUAL)


def qualifies_price(attribute: str) -> bool:
    """Whether a word such as "list" or "current" says which price is meant."""
    return any(pattern.fullmatch(attribute) for pattern in _RANK_WORDS.values())


def _rank_of(quantity: Quantity) -> _Rank | None:
    is_bare = quantity.unit is None and quantity.attribute in listed("bare price")
    return _rank(quantity.attribute) if quantity.attribute and (quantity.kind == "money" or is_bare) else None


@lru_cache(maxsize=4096)
def _rank(attribute: str) -> _Rank | None:
    """None for what is no price of the thing itself, such as "shipping price" and "discount"."""
    if not _names_price(attribute) and attribute not in listed("bare price"):
        return None
    rest = attribute
    for pattern in _RANK_WORDS.values():
        rest = pattern.sub("", rest)
    plain = listed("price") | listed("asked price") | lexicon().empty
    if any(word not in plain and word not in lexicon().periods for word in rest.split()):
        return None
    return next((rank for rank, pattern in _RANK_WORDS.items() if pattern.search(attribute)), _Rank.PLAIN)


def _names_price(attribute: str) -> bool:
    return not listed("price").isdisjoint(attribute.split())
