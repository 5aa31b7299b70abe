"""Headers of several rows: a magnitude and group names above the columns' names, and units below them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.records.headers import kinds_named, read_header, unit_named
from numseek.indexer.records.names import is_contentless, listed, name_words
from numseek.indexer.settings import Settings
from numseek.indexer.sources.source import Bad, Row
from numseek.indexer.sources.tables.cells import is_amount, is_value
from numseek.indexer.sources.tables.header_row import (
    LAST_HEADER_ROW,
    cell_at,
    count_cells,
    find_header,
    may_head_columns,
)
from numseek.indexer.sources.tables.merges import Merges

_MOST_TIERS = 4
_BODY_ROWS = 20
_GROUP_WORDS = 3
_UNITS_LABEL = re.compile(r"[-–—]|[(\[]?(?:units?|text|date)[)\]]?:?", re.IGNORECASE)
_BRACKETED = re.compile(r"\s*[(\[][^)\]]*[)\]]")
_DETAIL = re.compile(r"(?::| by| on)$", re.IGNORECASE)  # "Exported by", with its value beside it
_MONEY = r"(?:[$€£¥₹]|(?-i:[A-Z]{3})\b|(?:US )?dollars|euros|pounds)"
_MAGNITUDE_LINE = re.compile(
    rf"(?:\bin |^|\()(?:{_MONEY} ?(?:in )?)?(?:thousands|millions|billions|'?000s?)"
    rf"(?: of {_MONEY}| {_MONEY})?(?=[,.)]|$)"
    rf"|(?:\bin |^|\(){_MONEY} ?(?:k|m|mm|bn|million|billion)(?=[,)]|$)",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"(?:fy ?)?(?:19|20)\d\d\b.*|[qh][1-4]\b.*", re.IGNORECASE)


def as_name(cell: Any) -> str:
    """A header's cell as text."""
    return " ".join(str(cell).removesuffix(" 00:00:00").split())


def with_joined_header(rows: list[Row], merges: Merges, settings: Settings) -> list[Row]:
    """The rows, with a header of several as one. Group names that add nothing to the names below are not joined."""
    sound = [row for row in rows[: LAST_HEADER_ROW + _BODY_ROWS] if not isinstance(row.value, Bad)]
    tiers = _Tiers(sound, merges, settings)
    lowest = find_header(rows) or next(iter(tiers.body), None)
    for at, row in enumerate(sound):
        if lowest is None or row.number > lowest.number:
            break
        stack = [row]
        for below in sound[at + 1 : at + _MOST_TIERS]:
            if not tiers.goes_on(stack, below):
                break
            stack.append(below)
        if len(stack) > 1 and (names := tiers.join(stack)):
            rest = (other for other in rows if other.number > stack[-1].number)
            return [*(other for other in rows if other.number < row.number), stack[-1]._replace(value=names), *rest]
    return rows


class _Tiers:
    """Tells the rows of a header from titles and records by the columns of numbers below them."""

    def __init__(self, rows: Sequence[Row], merges: Merges, settings: Settings) -> None:
        self._merges, self._settings = merges, settings
        self._width = max((len(row.value) for row in rows), default=0)
        # Export details, such as "Rows: 30", have two cells.
        fewest = min(3, max(map(count_cells, rows), default=0))
        self.body = [row for row in rows if count_cells(row) >= fewest and any(map(is_amount, row.value))][:_BODY_ROWS]
        filled = Counter(at for row in self.body for at, cell in enumerate(row.value) if cell is not None)
        amounts = Counter(at for row in self.body for at, cell in enumerate(row.value) if is_amount(cell))
        self._numeric = {at for at, count in amounts.items() if 2 * count > filled[at]}

    def goes_on(self, stack: Sequence[Row], below: Row) -> bool:
        """Whether a row is the next one of the header that these begin."""
        above = stack[-1]
        last_line = above.number + sum(cell.count("\n") for cell in above.value if isinstance(cell, str))
        if below.number > last_line + 1 or not may_head_columns(above.value) or not may_head_columns(below.value):
            return False
        named = [at for at, cell in enumerate(below.value) if cell is not None]
        groups = self._spread(stack)[-1]
        is_title = count_cells(above) == 1 and named[0] not in self._numeric and groups[named[0]] is not None
        if is_title or (count_cells(above) == 2 and _DETAIL.search(str(above.value[0]))):
            return False
        is_merged = above.number in self._merges
        shared = Counter(groups[at] for at in named if groups[at] is not None and (is_merged or at in self._numeric))
        return max(shared.values(), default=0) > 1 or self._is_wrapped(above, below)

    def _is_wrapped(self, above: Row, below: Row) -> bool:
        """Whether each name runs over two rows, as "Unit" above "Price" does."""
        names = [as_name(cell) for at in self._numeric if (cell := cell_at(below, at)) is not None]
        return (
            bool(names)
            and all(cell_at(above, at) is not None for at in self._numeric)
            and count_cells(above) > 2
            and all(self._kinds(name) and not self._is_unit(name) for name in names)
            and (len(names) > 1 or count_cells(below) == 1)
        )

    def join(self, stack: Sequence[Row]) -> list[str | None] | None:
        """One name for each column, or None if the lowest row says it all."""
        *uppers, _ = self._spread(stack)
        lows = [None if (cell := cell_at(stack[-1], at)) is None else as_name(cell) for at in range(self._width)]
        repeats = Counter(lows)
        names: list[str | None] = []
        members: dict[str, list[str]] = {}
        needed = self._is_wrapped(*stack[-2:])
        for at, low in enumerate(lows):
            groups = [
                group
                for row, upper in zip(stack, uppers, strict=False)
                if (group := upper[at]) not in (None, low)
                and (cell_at(row, at) is not None or row.number in self._merges or self._may_belong(low, group))
            ]
            if low is not None and at not in self._numeric and repeats[low] == 1:
                groups = []  # "Name" under "Product" stays the name
            needed = needed or (bool(groups) and (low is None or repeats[low] > 1 or self._is_contentless(low)))
            if low is not None:
                for group in groups:
                    members.setdefault(group, []).append(low)
                if read_header(low, self._settings).unit and _BRACKETED.search(low):
                    groups = [_BRACKETED.sub("", group) for group in groups]
                if groups and unit_named(low, self._settings):
                    low = f"({low})"
            names.append(" ".join(filter(None, [*groups, low])) or None)
        return names if needed or any(self._adds_to(*group) for group in members.items()) else None

    def _spread(self, stack: Sequence[Row]) -> list[list[Any]]:
        """Each row with its group names repeated over their columns. Without merges, a blank continues a group."""
        tiers: list[list[Any]] = []
        starts: set[int] = set()
        for row in stack:
            names = [None if (cell := cell_at(row, at)) is None else as_name(cell) for at in range(self._width)]
            starts |= {at for at, name in enumerate(names) if name is not None}
            for merge in self._merges.get(row.number, ()):
                for at in range(merge.left + 1, min(merge.right + 1, self._width)):
                    names[at] = names[merge.left]
            if not any(merge.right > merge.left for merge in self._merges.get(row.number, ())):
                for at in sorted(self._numeric - starts):
                    names[at] = names[at - 1] if at - 1 in self._numeric else None
            tiers.append(names)
        return tiers

    def _kinds(self, name: str) -> set[str]:
        header = read_header(name, self._settings)
        words = name_words(header.attribute or "")
        meant = tuple(word for word in words if word not in lexicon().empty and not lexicon().entry(word).sides)
        return {header.kind} if header.unit else kinds_named(meant)

    def _may_belong(self, name: str | None, group: str) -> bool:
        """Whether a name with nothing above it may be one of the group to its left."""
        if name is None:
            return False
        own = {"count"} if not listed("counts").isdisjoint(name_words(name)) else self._kinds(name)
        return not own or not self._kinds(group) or not own.isdisjoint(self._kinds(group))

    def _is_unit(self, name: str) -> bool:
        return bool(_BRACKETED.fullmatch(name) or unit_named(name, self._settings))

    def _is_contentless(self, name: str) -> bool:
        attribute = read_header(name, self._settings).attribute
        return is_contentless(attribute or "") or bool(_PERIOD.fullmatch(name))

    def _adds_to(self, group: str, names: list[str]) -> bool:
        """Whether a group's name states a unit, a magnitude, a period or a measure that its columns' names don't."""
        outer, inner = read_header(group, self._settings), [read_header(name, self._settings) for name in names]
        if _PERIOD.fullmatch(group) or (outer.scale != 1 and all(header.scale == 1 for header in inner)):
            return True
        if outer.unit and all(header.unit is None for header in inner):
            return True
        kinds = self._kinds(group) if len(name_words(group)) <= _GROUP_WORDS else set()
        return bool(kinds) and all(
            not self._kinds(header.attribute or "") and self._may_belong(name, group)
            for name, header in zip(names, inner, strict=True)
        )


def with_magnitude(names: list[str], above: Sequence[Row], settings: Settings) -> list[str]:
    """The names of the columns of money, with what a line such as "(in thousands of dollars)" above them says."""
    lines = (cell for row in above if not isinstance(row.value, Bad) for cell in row.value if isinstance(cell, str))
    for found in filter(None, map(_MAGNITUDE_LINE.search, lines)):
        phrase = found[0].strip("() ")
        if read_header(f"amount ({phrase})", settings).scale != 1:
            return [f"{name} ({phrase})" if _takes_magnitude(name, settings) else name for name in names]
    return names


def _takes_magnitude(name: str, settings: Settings) -> bool:
    header, words = read_header(name, settings), name_words(name)
    is_sum = header.kind == "money" or (header.unit is None and bool(_PERIOD.fullmatch(name)))
    return is_sum and header.scale == 1 and listed("never in thousands").isdisjoint(words)


def with_units(names: list[str], cells: Sequence[Sequence[Any]], settings: Settings) -> list[str] | None:
    """The names with their units, if the row below the header holds only units for columns of numbers."""
    merged, found = list(names), False
    for position, cell in enumerate(cells[0][: len(names)]):
        if cell is None or (isinstance(cell, str) and _UNITS_LABEL.fullmatch(cell)):
            continue
        below = [row[position] for row in cells[1:20] if position < len(row) and row[position] is not None]
        if (
            is_value(cell)
            or len(cell) > 20
            or re.search(r"\d\d|^\d", cell)
            or 2 * sum(is_value(each) or is_amount(each) for each in below) <= len(below)
        ):
            return None
        unit = cell.strip("()[]")
        found = found or cell != unit or unit_named(unit, settings) is not None
        if read_header(names[position], settings).unit is None and is_value(below[0]):
            merged[position] = f"{names[position]} ({unit})"
    return merged if found else None
