import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contexttree.data import stretches
from contexttree.runtime import threads


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 20))), st.sampled_from([0, 1000]))
def test_stretches_are_slices_end_to_end(spans, few):
    array = np.arange(100, 150, dtype=np.uint8)
    starts, sizes = np.array(spans, np.int64).reshape(-1, 2).T
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTEXTTREE_THREADS", "3")
        patch.setattr(threads, "WORTH_A_THREAD", 3)  # so that threads begin inside a stretch
        patch.setattr(stretches, "_FEW", few)
        result = stretches.stretches(array, starts, sizes)
    assert result.tolist() == [item for start, size in spans for item in array[start : start + size]]
