"""Evaluates one query's filters in one segment."""

from functools import reduce
from operator import and_, or_

from numseek.engine.backends.embedded.bits import Bits
from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.filters import AllOf, AnyOf, Filter, Not


class Sieve:
    """Stages share parts of their filters, and each part is evaluated once."""

    def __init__(self, view: SegmentView) -> None:
        self._view = view
        self._known: dict[int, tuple[Filter, Bits]] = {}  # the filter is kept too, so that its id stays its own

    def passing(self, filter_: Filter) -> Bits:
        """The live documents that pass."""
        if (known := self._known.get(id(filter_))) is None:
            known = self._known[id(filter_)] = filter_, self._evaluate(filter_)
        return known[1]

    def _evaluate(self, filter_: Filter) -> Bits:
        view = self._view
        if isinstance(filter_, AllOf):
            return reduce(and_, map(self.passing, filter_.parts)) if filter_.parts else view.everything
        if isinstance(filter_, AnyOf):
            return reduce(or_, map(self.passing, filter_.parts)) if filter_.parts else view.everything - view.everything
        if isinstance(filter_, Not):
            return view.everything - self.passing(filter_.part)
        return view.holders(filter_) if view.live is None else view.holders(filter_) & view.everything
