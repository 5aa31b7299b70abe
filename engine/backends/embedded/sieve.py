"""Evaluates one query's filters, as sets of a snapshot's documents or passages."""

import numpy as np

from numseek.engine.backends.embedded.bits import Bits, bits_of
from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.embedded.lookups import Lookups
from numseek.engine.backends.embedded.measuring import Measuring
from numseek.engine.backends.embedded.tables import Tables
from numseek.engine.backends.embedded.vicinity import Vicinity
from numseek.engine.backends.filters import AllOf, Among, AnyOf, Apart, Filter, Judged, Near, Not, Ruler
from numseek.engine.backends.items import held_apart

_WORKED_OUT = AllOf, AnyOf, Not, Judged, Near, Apart, Among


class Sieve:
    """A filter is tried only where the answer is wanted, and nowhere twice: vectors and verdicts are dear."""

    def __init__(self, layout: Layout, lookups: Lookups, tables: Tables, *, passages: bool) -> None:
        self._layout, self._lookups, self._tables, self._passages = layout, lookups, tables, passages
        self.size = (layout.passage_starts if passages else layout.document_starts)[-1]
        self._live = layout.passages_in(layout.live) if passages else layout.live
        # Each keeps the object that it is filed under by identity.
        self._tried: dict[int, tuple[Filter, Bits, Bits]] = {}
        self._measuring: dict[int, Measuring] = {}
        self._vicinities: dict[Near, Vicinity] = {}

    def passing(self, filter_: Filter, within: Bits | None = None) -> Bits:
        """Those of a set that pass, or of all the live ones."""
        within = self._live if within is None else within
        if not isinstance(filter_, _WORKED_OUT):
            return self._lookups.holders(filter_, passages=self._passages) & within
        if (known := self._tried.get(id(filter_))) is None:
            passed = self._evaluate(filter_, within)
            self._tried[id(filter_)] = filter_, within, passed
            return passed
        _, tried, passed = known
        if tried is within:
            return passed
        if tried is not self._live and np.count_nonzero(fresh := within & ~tried):
            passed = passed | self._evaluate(filter_, fresh)
            self._tried[id(filter_)] = filter_, tried | fresh, passed
        return passed & within

    def measuring(self, ruler: Ruler) -> Measuring:
        """What is known of a ruler's keys."""
        if id(ruler) not in self._measuring:
            self._measuring[id(ruler)] = Measuring(ruler, self._tables, self._live, passages=self._passages)
        return self._measuring[id(ruler)]

    def _evaluate(self, filter_: AllOf | AnyOf | Not | Near | Judged | Apart | Among, within: Bits) -> Bits:
        if not np.count_nonzero(within):
            return within
        if isinstance(filter_, AllOf):
            for part in filter_.parts:
                within = self.passing(part, within)
            return within
        if isinstance(filter_, AnyOf):
            left = within
            for part in filter_.parts:
                left = left ^ self.passing(part, left)
            return within ^ left
        if isinstance(filter_, Not):
            return within ^ self.passing(filter_.part, within)
        if isinstance(filter_, Judged):
            return self.measuring(filter_.ruler).at_most(filter_.at_most, within)
        if isinstance(filter_, Among):
            return bits_of([filter_.handles], self.size) & within
        return self._apart(filter_, within) if isinstance(filter_, Apart) else self._near(filter_, within)

    def _apart(self, apart: Apart, within: Bits) -> Bits:
        listed = [
            group for group in apart.groups if any(self.measuring(own.ruler).may_have_items(within) for own in group)
        ]
        if len(listed) < 2:
            return np.zeros_like(within)
        groups = []
        for group in listed:
            parts = [(own.at_most, part) for own in group for part in self.measuring(own.ruler).parts(within)]
            owners, _, items = zip(*[part.where(part.keys <= most) for most, part in parts], strict=True)
            groups.append((joined(owners), joined(items)))
        return bits_of([held_apart(groups)], self.size) & within

    def _near(self, near: Near, within: Bits) -> Bits:
        if near not in self._vicinities:
            self._vicinities[near] = Vicinity(self._layout, near)
        return bits_of([self._vicinities[near].among(within, passages=self._passages)], self.size)
