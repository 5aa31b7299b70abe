"""The rows of a table that are no records: totals, and the notes below it."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from numseek.indexer.records.names import any_of, listed
from numseek.indexer.sources.source import Bad, Row
from numseek.indexer.sources.tables.cells import amount_in, is_amount
from numseek.indexer.sources.tables.header_row import count_cells

_TOTAL = any_of(listed("totals"))
_ONLY_TOTAL = re.compile(rf"(?:grand |sub[- ])?{_TOTAL}\s*:?", re.IGNORECASE)
_AVERAGE = re.compile(rf"{any_of(listed('averages'))}\s*:?", re.IGNORECASE)
_SUMMARY = re.compile(rf"\b{any_of(listed('totals') | listed('averages'))}\b", re.IGNORECASE)
_FOOTER = re.compile(rf"{any_of(listed('footer openings'))}|[*†‡©]|# |\(\d+ rows?\b|page \d+ of \d", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{3}")
_LONGEST_LABEL = 60
_MOST_FOOTER_ROWS = 30


def marking_the_end(rows: Iterable[Row]) -> Iterator[tuple[Row, bool]]:
    """Each row, and whether only lines of text follow it."""
    held: deque[Row] = deque()
    for row in rows:
        while held and (not _is_line(row) or len(held) > _MOST_FOOTER_ROWS):
            yield held.popleft(), False
        held.append(row)
    yield from ((row, True) for row in held)


def is_footer(row: Row, *, below_footer: bool) -> bool:
    """Whether a row at a table's end is a note, such as "Source: shop export"."""
    return _is_line(row) and ((below_footer and count_cells(row) == 1) or bool(_FOOTER.match(_first_text(row))))


def _first_text(row: Row) -> str:
    return str(next(cell for cell in row.value if cell is not None))


def _is_line(row: Row) -> bool:
    if isinstance(row.value, Bad) or (cells := count_cells(row)) > 2:
        return False
    return not is_amount(_first_text(row)) if cells == 1 else _first_text(row).endswith(":")


class Totals:
    """Keeps each column's sum. A row that says "Total" may be about the oil company, so it must also add up."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._whole = _Sums()
        self._part: _Sums | None = None  # of the rows since the last total
        self._all_have_words = True

    def sums_up(self, values: Sequence[Any], *, is_last: bool) -> bool:
        """Whether a row sums up those above it. If not, it is added to the sums."""
        numbers, words = {}, []
        for at, value in enumerate(values):
            if value is None:
                continue
            if (number := amount_in(value, self._mark)) is not None:
                numbers[at] = number
            elif isinstance(value, str) and _WORD.search(value):
                words.append(value)
        label = next((word for word in words if len(word) <= _LONGEST_LABEL and _SUMMARY.search(word)), None)
        if label is not None:
            found = self._fits(label, numbers, is_alone=len(words) == 1, is_last=is_last)
        else:
            is_unlabelled = is_last and not words and self._all_have_words and self._whole.rows > 1
            found = is_unlabelled and 0 < len(numbers) == self._whole.count_equal(numbers)
        if found:
            self._part = _Sums()
            return True
        for sums in self._sums():
            sums.add(numbers)
        self._all_have_words = self._all_have_words and bool(words)
        return False

    def _sums(self) -> tuple["_Sums", ...]:
        return (self._whole, self._part) if self._part else (self._whole,)

    def _fits(self, label: str, numbers: dict[int, float], *, is_alone: bool, is_last: bool) -> bool:
        if is_alone and _AVERAGE.fullmatch(label):
            return self._whole.rows > 1 and 0 < len(numbers) == self._whole.count_equal(numbers, mean=True)
        if is_alone and _ONLY_TOTAL.fullmatch(label):
            # A formula with no saved result leaves a total without numbers.
            is_blank = is_last and not numbers and any(self._whole.sums.values())
            return is_blank or any(sums.count_equal(numbers) for sums in self._sums())
        # "Total tents" and "Tents total" could be titles, so they take more to convince.
        candidates = (sums for sums in self._sums() if sums.rows > 1 or sums is self._part)
        return any(2 * sums.count_equal(numbers, tolerance=1e-6) > len(numbers) for sums in candidates)


class _Sums:
    def __init__(self) -> None:
        self.rows = 0
        self.sums: dict[int, float] = {}
        self._counts: dict[int, int] = {}

    def add(self, numbers: dict[int, float]) -> None:
        self.rows += bool(numbers)
        for at, number in numbers.items():
            self.sums[at] = self.sums.get(at, 0.0) + number
            self._counts[at] = self._counts.get(at, 0) + 1

    def count_equal(self, numbers: dict[int, float], *, mean: bool = False, tolerance: float = 0.005) -> int:
        """How many of a row's numbers are their column's sum, or its mean. Zero proves nothing."""
        return sum(
            math.isclose(number * (self._counts[at] if mean else 1), self.sums[at], rel_tol=tolerance)
            for at, number in numbers.items()
            if self.sums.get(at)
        )
