"""Sets of documents or passages as arrays of 64-bit words, which are quick to combine and cheap to keep."""

from collections.abc import Sequence

import numpy as np

from numseek.engine.backends.protocol import Array

Bits = Array  # combined with & | ~, and never changed in place

_SPARSE = 1_000  # positions to each member, beyond which setting bits one by one is quicker than packing a mask
_SINGLE = np.uint64(1) << np.arange(64, dtype=np.uint64)


def empty_mask(size: int) -> Array:
    """A mask that is long enough for `packed`."""
    return np.zeros(size + -size % 64, bool)


def packed(mask: Array) -> Bits:
    """The positions at which a mask from `empty_mask` is True."""
    return np.packbits(mask, bitorder="little").view(np.uint64)


def bits_of(members: Sequence[Array], size: int) -> Bits:
    """The set of the positions in some arrays."""
    if sum(map(len, members)) * _SPARSE < size:
        bits = np.zeros(-(-size // 64), np.uint64)
        for positions in members:
            np.bitwise_or.at(bits, positions >> 6, _SINGLE.take(positions & 63))
        return bits
    mask = empty_mask(size)
    for positions in members:
        mask[positions.astype(np.intp, copy=False)] = True
    return packed(mask)


def mask_of(bits: Bits) -> Array:
    """The inverse of `packed`."""
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)


def members_of(bits: Bits) -> Array:
    """A set's positions, in ascending order."""
    if 4 * np.count_nonzero(bits) > len(bits):
        return mask_of(bits).nonzero()[0]
    words = (bits != 0).nonzero()[0]
    places = mask_of(bits.take(words)).nonzero()[0]
    members: Array = words.take(places >> 6) << 6 | places & 63
    return members


def has_each(bits: Bits, positions: Array) -> Array:
    """Whether each of some positions is in a set."""
    found: Array = (bits.take(positions >> 6) & _SINGLE.take(positions & 63)) != 0
    return found


def count_of(bits: Bits) -> int:
    """How many are in a set."""
    return int(np.add.reduce(np.bitwise_count(bits), dtype=np.uint32))
