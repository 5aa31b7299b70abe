import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek.indexer.storage import postings
from numseek.indexer.storage.arrays import run_of

# A part is a list of owners, each live or not, with a payload under each of its keys.
OWNERS = st.tuples(st.booleans(), st.dictionaries(st.integers(0, 6), st.integers(0, 255), max_size=4))


def inverted(owners):
    rows = [(key, number, payload) for number, (_, own) in enumerate(owners) for key, payload in own.items()]
    return postings.invert(*np.array(rows, np.int64).reshape(-1, 3).T)


@given(st.lists(st.lists(OWNERS, max_size=6), min_size=1, max_size=4), st.sampled_from([1, 3, 100]))
def test_merging_gives_the_lists_of_the_live_owners(parts, block):
    live = [owner for part in parts for owner in part if owner[0]]
    numbers = iter(range(len(live)))
    renumberings = [np.array([next(numbers) if kept else -1 for kept, _ in part], np.int32) for part in parts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(postings, "_BLOCK", block)
        merged = postings.merge([inverted(part) for part in parts], renumberings)
    assert merged.keys.tolist() == sorted({key for _, own in live for key in own})
    for key in range(-1, 8):
        run = run_of(merged.keys, merged.offsets, key)
        expected = [(number, own[key]) for number, (_, own) in enumerate(live) if key in own]
        assert list(zip(merged.owners[run], merged.payload[run], strict=True)) == expected
