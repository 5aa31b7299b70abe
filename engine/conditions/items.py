"""Chooses the item of each list that speaks for a candidate: the one with the best verdicts, then the best place."""

from collections.abc import Sequence

import numpy as np

from numseek.engine.backends.items import item_keys
from numseek.engine.backends.link import Array, Weighed, distinct, firsts_of
from numseek.engine.conditions.criterion import Level
from numseek.indexer.records.items import ITEM_BITS, PLACE_BITS

Ruled = tuple[Weighed, Array]  # facts, and the key of each


def chosen_items(groups: Sequence[Sequence[Ruled]], sort: Ruled | None, count: int) -> Array | None:
    """The keys of the chosen items of `count` candidates, or None if no choice is to be made."""
    every = [weighed for group in groups for weighed, _ in group] + ([sort[0]] if sort else [])
    if not sum([np.count_nonzero(own.facts["item"]) for own in every]):
        return None
    keys = distinct(np.concatenate([_keys(own).compress(own.facts["item"] > 0) for own in every]))
    levels = np.array([np.min([_least(*own, keys, count) for own in group], axis=0) for group in groups])
    levels = np.minimum(levels, Level.UNSTATED.value)
    places = _least(*sort, keys, count) if sort else np.zeros(len(keys))
    order = np.lexsort((places, levels.sum(axis=0), levels.max(axis=0), keys >> PLACE_BITS))
    return keys.take(order.take(firsts_of(keys >> PLACE_BITS)))


def is_chosen(weighed: Weighed, chosen: Array) -> Array:
    """Which facts are of a chosen item, or of none."""
    kept: Array = (weighed.facts["item"] == 0) | np.isin(_keys(weighed), chosen)
    return kept


def _keys(weighed: Weighed) -> Array:
    return item_keys(weighed.owners, weighed.facts["item"])


def _least(weighed: Weighed, values: Array, keys: Array, count: int) -> Array:
    """For each item, the least value among its own facts and those of its owner outside its list."""
    items, least = weighed.facts["item"], np.full(len(keys), np.inf)
    np.minimum.at(least, keys.searchsorted(_keys(weighed)[items > 0]), values[items > 0])
    lists = keys % (1 << ITEM_BITS) >> PLACE_BITS
    for number in distinct(lists).tolist():
        outside, others = np.full(count, np.inf), items >> PLACE_BITS != number
        np.minimum.at(outside, weighed.owners[others], values[others])
        least = np.where(lists == number, np.minimum(least, outside.take(keys >> ITEM_BITS)), least)
    return least
