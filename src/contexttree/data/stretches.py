"""Many stretches of one array, laid end to end."""

import numpy as np

from contexttree.runtime.jit import kernel
from contexttree.runtime.threads import map_slices

_FEW = 1 << 20  # items: an index for each is made sooner than a kernel is loaded


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges of the given starts and sizes, end to end."""
    ends = np.cumsum(sizes)
    return np.repeat(starts - ends + sizes, sizes) + np.arange(ends[-1] if len(ends) else 0)


def stretches(array: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`array[ranges(starts, sizes)]`, without an index for every item."""
    if (total := int(sizes.sum())) <= _FEW:
        return array[ranges(starts, sizes)]
    ends, result = np.cumsum(sizes), np.empty(total, array.dtype)
    shifts = starts + sizes - ends

    def copy(low: int, high: int) -> None:
        _copy(array, shifts, ends, int(ends.searchsorted(low, "right")), low, high, result)

    map_slices("selecting", total, copy)
    return result


@kernel
def _copy(
    array: np.ndarray,
    shifts: np.ndarray,
    ends: np.ndarray,
    stretch: int,
    low: int,
    high: int,
    result: np.ndarray,
) -> None:
    """Fill result[low:high], which begins within that stretch."""
    while low < high:
        end = min(high, ends[stretch])
        source, target = array[low + shifts[stretch] :], result[low:end]
        for i in range(len(target)):
            target[i] = source[i]
        low, stretch = end, stretch + 1
