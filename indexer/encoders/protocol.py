"""What numseek needs from an encoder."""

from collections.abc import Sequence
from typing import Protocol

from numpy.typing import ArrayLike


class Encoder(Protocol):
    """Turns texts into vectors, one row each. numseek scales the rows to unit length.

    An encoder may also have `encode_queries`, if it treats queries differently, and a `name`. The index records the
    name, or else the class's, and refuses any other encoder. If it has a `revision`, the index records that too, and
    notices when a new one gives other vectors.
    """

    def encode(self, texts: Sequence[str], /) -> ArrayLike:
        """One vector per text."""
        ...
