"""Sets of documents or passages as arrays of 64-bit words, which are quick to combine and cheap to keep."""

import numpy as np

from numseek.engine.backends.protocol import Array

Bits = Array  # combined with & | ~, and never changed in place


def empty_mask(size: int) -> Array:
    """A mask that is long enough for `packed`."""
    return np.zeros(size + -size % 64, bool)


def packed(mask: Array) -> Bits:
    """The positions at which a mask from `empty_mask` is True."""
    return np.packbits(mask, bitorder="little").view(np.uint64)


def bits_of(members: Array, size: int) -> Bits:
    """The set of some positions."""
    mask = empty_mask(size)
    mask.put(members, True)
    return packed(mask)


def mask_of(bits: Bits) -> Array:
    """The inverse of `packed`."""
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)


def count_of(bits: Bits) -> int:
    """How many are in a set."""
    return int(np.add.reduce(np.bitwise_count(bits), dtype=np.int64))
