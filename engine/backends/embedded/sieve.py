"""Evaluates one query's filters, as sets of a snapshot's documents or passages."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of, count_of, mask_of
from numseek.engine.backends.embedded.facts import FactTable
from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.embedded.lookups import Lookups
from numseek.engine.backends.embedded.relevance import passages_near
from numseek.engine.backends.filters import AllOf, Among, AnyOf, Apart, Filter, Judged, Near, Not, Ruler
from numseek.engine.backends.items import held_apart
from numseek.engine.backends.link import Weighed
from numseek.engine.backends.protocol import Array

_WHOLE_FROM_SHARE = 0.4  # for this much of an index, judging it all and remembering that is the better bargain

_Keyed = tuple[Array, Array, Array]  # facts' owners, keys and items


class Sieve:
    """A filter is tried only where the answer is wanted, and nowhere twice: vectors and verdicts are dear."""

    def __init__(self, layout: Layout, lookups: Lookups, facts: FactTable, *, passages: bool) -> None:
        self._layout, self._lookups, self._facts, self._passages = layout, lookups, facts, passages
        self._size = (layout.passage_starts if passages else layout.document_starts)[-1]
        self._live = layout.passages_in(layout.live) if passages else layout.live
        self._nothing = np.zeros(len(self._live), np.uint64)
        # Each keeps the object that it is filed under by identity, where it was tried, and what came out.
        self._tried: dict[int, tuple[Filter, Bits, Bits]] = {}
        self._ruled: dict[int, tuple[Ruler, Bits, list[_Keyed]]] = {}

    def passing(self, filter_: Filter, within: Bits | None = None) -> Bits:
        """Those of a set that pass, or of all the live ones."""
        within = self._live if within is None else within
        if not isinstance(filter_, AllOf | AnyOf | Not | Near | Judged | Apart | Among):
            return self._lookups.holders(filter_, passages=self._passages) & within
        if (known := self._tried.get(id(filter_))) is None:
            passed = self._evaluate(filter_, within)
            self._tried[id(filter_)] = filter_, within, passed
            return passed
        _, tried, passed = known
        if tried is within:
            return passed
        if np.count_nonzero(fresh := within & ~tried):
            passed = passed | self._evaluate(filter_, fresh)
            self._tried[id(filter_)] = filter_, tried | fresh, passed
        return passed & within

    def keys(self, ruler: Ruler, within: Bits) -> tuple[Array, Array]:
        """The owners and keys of the facts that have a standing. They cover a set, and may go beyond it."""
        parts = self._parts(ruler, within)
        owners, keys, _ = zip(*parts, strict=True) if parts else ([np.empty(0, np.intp)], [np.empty(0)], [])
        return joined(owners), joined(keys)

    def _parts(self, ruler: Ruler, within: Bits) -> list[_Keyed]:
        """The same with their items, a block at a time."""
        _, ruled, parts = self._ruled.get(id(ruler)) or (ruler, self._nothing, [])
        if count := count_of(fresh := within & ~ruled):
            if count >= _WHOLE_FROM_SHARE * self._size and not self._passages:
                blocks, handles = self._facts.all_weighed(ruler.link)
                ruled, parts = self._live, _keyed(ruler, blocks)
                if len(handles):
                    stays = ~mask_of(bits_of(handles, self._size))
                    parts = [_kept(stays.take(part[0]), part) for part in parts]
            else:
                handles = mask_of(fresh).nonzero()[0]
            parts = parts + _keyed(ruler, self._facts.weighed(ruler.link, handles, passages=self._passages))
            self._ruled[id(ruler)] = ruler, ruled | fresh, parts
        return parts

    def _apart(self, apart: Apart, within: Bits) -> Array:
        groups = []
        for group in apart.groups:
            parts = [(judged.at_most, *part) for judged in group for part in self._parts(judged.ruler, within)]
            if sum([np.count_nonzero(items) for *_, items in parts]):
                meeting = [(owners[keys <= most], items[keys <= most]) for most, owners, keys, items in parts]
                groups.append((joined([owners for owners, _ in meeting]), joined([items for _, items in meeting])))
        return held_apart(groups) if len(groups) > 1 else np.empty(0, np.intp)

    def _evaluate(self, filter_: AllOf | AnyOf | Not | Near | Judged | Apart | Among, within: Bits) -> Bits:
        bits = partial(bits_of, size=self._size)
        match filter_:
            case AllOf():
                for part in filter_.parts:
                    within = self.passing(part, within)
                return within
            case AnyOf():
                passed = self._nothing
                for part in filter_.parts:
                    passed = passed | self.passing(part, within & ~passed)
                return passed
            case Not():
                return within & ~self.passing(filter_.part, within)
            case Among():
                return bits(filter_.handles) & within
            case _ if not np.count_nonzero(within):
                return within
            case Judged():
                owners, keys = self.keys(filter_.ruler, within)
                return bits(owners.compress(keys <= filter_.at_most)) & within
            case Apart():
                return bits(apart) & within if len(apart := self._apart(filter_, within)) else self._nothing
        layout = self._layout
        near = passages_near(layout, filter_, mask_of(within if self._passages else layout.passages_in(within)))
        return bits(near if self._passages or layout.one_passage_each else layout.passage_documents.take(near))


def _keyed(ruler: Ruler, blocks: Iterable[Weighed]) -> list[_Keyed]:
    return [(block.owners, ruler.keys(block), block.facts["item"]) for block in blocks]


def _kept(mask: Array, keyed: _Keyed) -> _Keyed:
    owners, keys, items = keyed
    return owners[mask], keys[mask], items[mask]
