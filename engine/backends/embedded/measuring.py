"""The keys that one ruler gives to documents or passages, worked out only where a query asks for them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of, count_of, mask_of, members_of, packed
from numseek.engine.backends.embedded.tables import Block, Table, Tables
from numseek.engine.backends.filters import Ruler
from numseek.engine.backends.protocol import Array

_WHOLE_COLUMN_FROM_SHARE = 0.03  # picking more numbers than this out of a column is slower than judging them all
_WEIGHED_AFRESH_UP_TO, _WEIGHED_AFRESH_SHARE = 3_000, 0.1  # facts, and of the documents that a table's blocks hold


class Keyed(NamedTuple):
    """Some facts that have a standing."""

    owners: Array
    keys: Array
    items: Array

    def where(self, mask: Array) -> "Keyed":
        """Some of them."""
        return Keyed(self.owners[mask], self.keys[mask], self.items[mask])


class Measuring:
    """One query's use of one ruler. `live` has all that may be asked about."""

    def __init__(self, ruler: Ruler, tables: Tables, live: Bits, *, passages: bool) -> None:
        self.ruler, self._tables, self._passages = ruler, tables, passages
        self._table: Table | None = None
        self._has_blocks = False
        # Each document is still open, or is in `_parts`, or takes the number that the table's column has.
        self._open, self._in_column = live, live ^ live
        self._parts: list[Keyed] = []
        self._column_keys: Array | None = None

    def at_most(self, key: float, within: Bits) -> Bits:
        """Those of a set that have such a key."""
        self._settle(within)
        size = 64 * len(within)
        if self._table and self._column_keys is None and count_of(within) > _WHOLE_COLUMN_FROM_SHARE * size:
            self._column_keys = self.ruler.keys(self._table.numbers())
        if self._column_keys is None:
            return _passing(self.parts(within), key, size) & within
        passed = packed(self._column_keys <= key) & self._in_column
        return (passed | _passing(self._parts, key, size) if self._parts else passed) & within

    def parts(self, within: Bits) -> list[Keyed]:
        """The facts of a set. Those of other documents may come too, and some may come twice."""
        self._settle(within)
        if self._table and np.count_nonzero(fresh := within & self._in_column):
            self._parts += self._keyed([self._table.numbers(members_of(fresh))])
            self._in_column = self._in_column ^ fresh
        return self._parts

    def may_have_items(self, within: Bits) -> bool:
        """False only if none of a set's facts is of a list."""
        self._settle(within)
        return any(np.count_nonzero(part.items) for part in self._parts)

    def _settle(self, within: Bits) -> None:
        """Leave none of a set open."""
        if not np.count_nonzero(fresh := within & self._open):
            return
        link, tables, count = self.ruler.link, self._tables, count_of(fresh)
        if not self._table and not self._passages and (table := tables.of(link, count)):
            self._table = table
            self._trust(table, self._with_own_labels(table.unsure(*link.drift())))
            self._settle(within)
            return
        if self._table and not self._has_blocks and count * tables.facts_each > _WEIGHED_AFRESH_UP_TO:
            self._take_blocks(self._table, count)
        if len(handles := members_of(fresh & self._open)):
            self._parts += self._keyed(tables.weighed(link, handles, passages=self._passages))
        self._open = self._open & ~fresh

    def _take_blocks(self, table: Table, count: int) -> None:
        """The table holds for every document without the words and labels in which the two links differ."""
        if count < _WEIGHED_AFRESH_SHARE * count_of(table.others):
            return
        moved = self._with_own_labels(self._tables.facts.with_words(self.ruler.link.own_words()))
        parts = self._keyed(table.blocks)
        if np.count_nonzero(moved & table.others):
            stays = ~mask_of(moved)
            parts = [part.where(stays.take(part.owners)) for part in parts]
        self._parts, self._has_blocks = self._parts + parts, True
        self._trust(table, moved)

    def _trust(self, table: Table, but: Bits) -> None:
        self._in_column, self._open = self._in_column | (self._open & table.plain & ~but), self._open & but

    def _with_own_labels(self, documents: Bits) -> Bits:
        labels = self.ruler.link.own_labels
        return documents | self._tables.facts.with_labels(labels) if labels else documents

    def _keyed(self, blocks: Iterable[Block]) -> list[Keyed]:
        return [Keyed(block.owners, self.ruler.keys(block), block.items) for block in blocks]


def _passing(parts: list[Keyed], at_most: float, size: int) -> Bits:
    return bits_of([owners.compress(keys <= at_most) for owners, keys, _ in parts], size)
