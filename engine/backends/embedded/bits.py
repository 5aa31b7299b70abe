"""Sets of a segment's documents or passages, at a bit each."""

from typing import Self

import numpy as np

from numseek.engine.backends.protocol import Array


class Bits:
    """An eighth of a mask's size, so that it is quick to combine and cheap to keep. It never changes."""

    __slots__ = ("_words", "size")

    def __init__(self, words: Array, size: int) -> None:
        self._words, self.size = words, size

    @classmethod
    def of(cls, mask: Array) -> Self:
        """The positions at which a mask is True."""
        words, packed = np.zeros(-(-len(mask) // 64), np.uint64), np.packbits(mask, bitorder="little")
        words.view(np.uint8)[: len(packed)] = packed
        return cls(words, len(mask))

    def __and__(self, other: "Bits") -> "Bits":
        return Bits(self._words & other._words, self.size)

    def __or__(self, other: "Bits") -> "Bits":
        return Bits(self._words | other._words, self.size)

    def __sub__(self, other: "Bits") -> "Bits":
        return Bits(self._words & ~other._words, self.size)

    def count(self) -> int:
        """How many are in the set."""
        return int(np.add.reduce(np.bitwise_count(self._words), dtype=np.int64))

    def bitmap(self) -> Array:
        """Bytes whose lowest bit comes first, as FAISS reads them."""
        return self._words.view(np.uint8)

    def mask(self) -> Array:
        """The inverse of `of`."""
        return np.unpackbits(self.bitmap(), count=self.size, bitorder="little").view(bool)
