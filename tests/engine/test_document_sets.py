"""Sets of documents, each beside the plain way to compute it."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from numseek.engine.backends.embedded.bits import Bits
from numseek.engine.ranking.gathering import joined
from numseek.engine.ranking.topic import Footing

# A cluster's handles are hashes, which take all 64 bits.
HANDLES = st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5), max_size=8)


@given(st.integers(0, 200), st.integers(0, 1000))
def test_bits_combine_as_masks_do(size, seed):
    left, right = np.random.default_rng(seed).random((2, size)) < 0.5
    one, other = Bits.of(left), Bits.of(right)
    for found, expected in (one & other, left & right), (one | other, left | right), (one - other, left & ~right):
        assert found.mask().tolist() == expected.tolist()
        assert found.count() == expected.sum()


@given(st.lists(st.tuples(HANDLES, st.sampled_from(Footing)), max_size=4))
def test_a_document_that_was_found_twice_keeps_its_surest_footing(parts):
    surest = {handle: footing for own, footing in sorted(parts, key=lambda part: part[1]) for handle in own}
    handles, footings = joined([(np.array(own, np.int64), footing) for own, footing in parts])
    assert list(zip(handles.tolist(), footings.tolist(), strict=True)) == sorted(surest.items())
