"""Conditions hold together on one item of a list. A fact's item is numbered as in indexer/records/items.py."""

from collections.abc import Sequence

import numpy as np

from numseek.engine.backends.link import Array, firsts_of
from numseek.indexer.records.items import ITEM_BITS, PLACE_BITS


def item_keys(owners: Array, items: Array) -> Array:
    """One number for each owner and item."""
    keys: Array = owners.astype(np.int64) << ITEM_BITS | items
    return keys


def held_apart(groups: Sequence[tuple[Array, Array]]) -> Array:
    """The owners that meet some groups only within one list, and on no one item of it.

    Each group is given as the owners and the items of the facts that meet it.
    """
    bound = [_within_one_list(np.unique(item_keys(*group))) for group in groups]
    lists, wanting = np.unique(np.concatenate([np.unique(own >> PLACE_BITS) for own in bound]), return_counts=True)
    items, meeting = np.unique(np.concatenate(bound), return_counts=True)
    shared = items[meeting == wanting.take(lists.searchsorted(items >> PLACE_BITS))]
    apart: Array = np.setdiff1d(lists, shared >> PLACE_BITS) >> ITEM_BITS - PLACE_BITS
    return apart


def _within_one_list(keys: Array) -> Array:
    """Those of some ascending keys whose owner has no other, in another list or outside any."""
    starts = firsts_of(keys >> ITEM_BITS)
    sizes = np.diff(starts, append=len(keys))
    first, last = keys.take(starts), keys.take(starts + sizes - 1)
    is_bound = (first >> PLACE_BITS == last >> PLACE_BITS) & (first % (1 << ITEM_BITS) > 0)
    return keys.compress(is_bound.repeat(sizes))
