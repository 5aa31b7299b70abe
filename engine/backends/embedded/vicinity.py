"""Finds the passages that have at least some cosine with a vector."""

import numpy as np

from numseek.engine.backends.embedded import strategy
from numseek.engine.backends.embedded.bits import Bits, mask_of
from numseek.engine.backends.embedded.layout import Layout, joined
from numseek.engine.backends.embedded.shortlist import Neighbourhood
from numseek.engine.backends.filters import Near
from numseek.engine.backends.protocol import Array
from numseek.indexer.storage.arrays import rows_of


class Vicinity:
    """One query's use of one such filter. What a scan of a segment's codes finds is kept."""

    def __init__(self, layout: Layout, near: Near) -> None:
        self._near, self._layout = near, layout
        self._reaching: dict[int, Array | None] = {}

    def among(self, within: Bits, *, passages: bool) -> Array:
        """Those of a set of documents, or of passages, that are near enough. A document may come twice."""
        layout, (vector, at_least), found = self._layout, (self._near.vector, self._near.at_least), []
        are_passages, mask = passages or layout.one_passage_each, mask_of(within)
        starts = layout.passage_starts if are_passages else layout.document_starts
        for number, segment in enumerate(layout.segments):
            own, exact = mask[starts[number] : starts[number + 1]], segment.passage_vectors
            owners, count = segment.arrays["passage_documents"], int(np.count_nonzero(own)) * exact.rows // len(own)
            tried = self._reachable(number, count)
            if tried is not None:
                tried = tried.compress(own.take(tried if are_passages else owners.take(tried)))
            else:
                tried = own.nonzero()[0]
                tried = tried if are_passages else rows_of(segment.arrays["passage_offsets"], tried)[0]
            tried = tried.compress(exact.dot(vector, tried) >= at_least)
            found.append((tried if are_passages else owners.take(tried)) + starts[number])
        return joined(found)

    def _reachable(self, number: int, count: int) -> Array | None:
        """The passages of a segment that may be near enough, or None if it is quicker to try all `count`."""
        segment = self._layout.segments[number]
        if segment.codes is None or strategy.choose(count, segment.passage_vectors.rows, 0) == "exact":
            return None
        if self._reaching.get(number) is None:
            around = Neighbourhood(segment.passage_vectors, segment.codes, self._near.vector)
            self._reaching[number] = around.reaching(self._near.at_least, count)
        return self._reaching[number]
