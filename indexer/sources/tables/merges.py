"""A sheet's merged cells, whose value is stored only in the first."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Merge(NamedTuple):
    """Rows are numbered from 1 and columns from 0. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


Merges = Mapping[int, list[Merge]]  # by their top rows


def by_top_row(merges: Iterable[Merge]) -> Merges:
    """Merges in the form that tables look them up in."""
    rows = defaultdict(list)
    for merge in merges:
        rows[merge.top].append(merge)
    return dict(rows)


class DownwardFill:
    """Gives a merged cell's value to each record that it stands beside."""

    def __init__(self, merges: Merges, id_positions: set[int]) -> None:
        self._merges = merges
        self._id_positions = id_positions
        self._open: list[tuple[Merge, Any]] = []

    def fill(self, number: int, values: list[Any]) -> None:
        """Fill in the values of the row with this number. Rows must come in order."""
        self._open = [(merge, value) for merge, value in self._open if merge.bottom >= number]
        for merge, value in self._open:
            if values[merge.left] is None:
                # Under one id, each row would replace the one before.
                is_id = merge.left in self._id_positions
                values[merge.left] = f"{value} ({number - merge.top + 1})" if is_id else value
        for merge in self._merges.get(number, ()):
            if merge.left < len(values) and values[merge.left] is not None:
                self._open.append((merge, values[merge.left]))
