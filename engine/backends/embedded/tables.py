"""What a link finds in every document, kept for the queries that share the link.

Most documents have one plain number that decides, and a topic's words could not change that. Those numbers make a
column, which a ruler judges in a few passes. Only the other documents are weighed again for a query.
"""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, empty_mask, packed
from numseek.engine.backends.embedded.facts import FactTable
from numseek.engine.backends.embedded.layout import Layout
from numseek.engine.backends.link import Facts, Link, Weighed
from numseek.engine.backends.protocol import Array
from numseek.engine.memo import Memo

_WHOLE_FROM_SHARE = 0.4  # once a link has cost this share of a table's price, a table is the better bargain
_OVERHEAD = 2_000  # facts that could be weighed in the time that it takes to start
_REMEMBERED_DOCUMENTS, _MOST_TABLES = 4_000_000, 16
_SAFEST = np.iinfo(np.int16).max


class Block(NamedTuple):
    """Facts that have a standing, by column, which is several times quicker to compare."""

    owners: Array
    items: Array
    first: Array
    last: Array
    open: Array
    label: Array
    decides: Array

    @classmethod
    def of(cls, weighed: Weighed, handles: Array, rows: Array | slice = slice(None)) -> "Block":
        """Some rows of the facts of some documents or passages."""
        columns = weighed.facts["item"], weighed.first, weighed.last, weighed.open, weighed.label, weighed.decides
        return cls(handles.take(weighed.owners[rows]), *[column[rows] for column in columns])


class Table:
    """One link's, with deleted documents too.

    Attributes:
        plain: The documents in which just one fact has a standing: a single number, of no list, that decides.
        others: The rest of those that have a fact which the link compares.
        blocks: The facts of `others` that have a standing.
    """

    def __init__(self, link: Link, facts: FactTable, size: int) -> None:
        plain, compared = empty_mask(size), empty_mask(size)
        self.blocks: list[Block] = []
        self._values = np.zeros(len(plain))
        self._labels = np.full(len(plain), link.labels.mask.argmax(), np.min_scalar_type(len(link.scores)))
        self._zeros, self._deciding = np.zeros(len(plain), bool), np.ones(len(plain), bool)
        # The points that a plain number can lose and still decide, and those by which it can close on its rivals.
        self._scores, self._leads = np.full((2, len(plain)), _SAFEST, np.int16)
        for handles, stated in facts.in_blocks(np.arange(size), link.needed, passages=False):
            weighed = link.weigh(stated)
            is_plain = _is_plain(weighed)
            own = Block.of(weighed, handles, is_plain)
            plain[own.owners], self._values[own.owners], self._labels[own.owners] = True, own.first, own.label
            compared[handles.take(stated.fact_owners)] = True
            self._scores[own.owners] = np.minimum(weighed.scores[is_plain], _SAFEST)
            if len(own.owners) and len(weighed.rows) < len(stated.facts):
                self._leads[own.owners] = _leads(link, stated, weighed)[is_plain].clip(0, _SAFEST)
            if not is_plain.all():
                self.blocks.append(Block.of(weighed, handles, ~is_plain))
        self.plain, self.others = packed(plain), packed(compared & ~plain)
        self._least_score, self._least_lead = int(self._scores.min()), int(self._leads.min())

    def numbers(self, handles: Array | None = None) -> Block:
        """Those of some plain documents. With none named, a row for each position of a set, and no owners."""
        values, labels = self._values, self._labels
        if handles is not None:
            values, labels = values.take(handles), labels.take(handles)
        zeros, owners = self._zeros[: len(values)], np.empty(0, np.intp) if handles is None else handles
        return Block(owners, zeros, values, values, open=zeros, label=labels, decides=self._deciding[: len(values)])

    def unsure(self, loss: int, gain: int) -> Bits:
        """`others`, and the plain documents that may not be so if each fact loses or gains up to so many points."""
        if loss <= self._least_score and loss + gain < self._least_lead:
            return self.others
        return self.others | (packed((self._scores < loss) | (self._leads <= loss + gain)) & self.plain)


class Tables:
    """A snapshot's. Links that weigh alike share one."""

    def __init__(self, layout: Layout, facts: FactTable) -> None:
        self.facts, self._size = facts, layout.document_starts[-1]
        self.facts_each = sum(len(segment.arrays["facts"]) for segment in layout.segments) / max(self._size, 1)
        self._tables: Memo[Hashable, Table] = Memo(max(min(_REMEMBERED_DOCUMENTS // (self._size + 1), _MOST_TABLES), 2))
        self._contents: Memo[Link, Hashable] = Memo(4 * _MOST_TABLES)
        self._spent: Memo[Hashable, list[float]] = Memo(4 * _MOST_TABLES)

    def of(self, link: Link, documents: int) -> Table | None:
        """The table of the link that this one shares, or None if weighing these few documents is still cheaper."""
        shared = link.shared or link
        content = self._contents.get(shared, partial(_content, shared))
        if table := self._tables.peek(content):
            return table
        spent = self._spent.get(content, lambda: [0.0])
        if spent[0] + documents * self.facts_each < _WHOLE_FROM_SHARE * self._size * self.facts_each:
            spent[0] += documents * self.facts_each + _OVERHEAD
            return None
        spent[0] = 0.0
        return self._tables.get(content, partial(Table, shared, self.facts, self._size))

    def weighed(self, link: Link, handles: Array, *, passages: bool) -> Iterator[Block]:
        """The facts of some documents or passages, with no table."""
        for own, stated in self.facts.in_blocks(handles, link.needed, passages=passages):
            yield Block.of(link.weigh(stated), own)


def _is_plain(weighed: Weighed) -> Array:
    is_alone = np.bincount(weighed.owners).take(weighed.owners) == 1
    is_single = (weighed.first == weighed.last) & (weighed.open == 0)
    is_plain: Array = is_alone & is_single & weighed.decides & (weighed.facts["item"] == 0)
    return is_plain


def _leads(link: Link, stated: Facts, weighed: Weighed) -> Array:
    """For each fact that has a standing, how far behind being in doubt the best of its owner's other facts is."""
    rivals = np.full(stated.fact_owners.max(initial=0) + 1, np.iinfo(np.int32).min, np.int64)
    rows, owners, scores, _ = link.scored(stated)
    behind = np.isin(rows, weighed.rows, invert=True, kind="table")
    np.maximum.at(rivals, owners[behind], scores[behind].astype(np.int64))
    leads: Array = weighed.scores - rivals.take(weighed.owners) - link.doubt
    return leads


def _content(link: Link) -> Hashable:
    traits = link.traits(link.labels.mask.nonzero()[0]).tobytes()
    words = tuple([(word, points.tobytes()) for word, points in link.words.items()])
    return link.labels, traits, words, link.odd_size, link.tie, link.doubt, link.floor, link.divisor
