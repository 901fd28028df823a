"""Data that continues a known past."""

import numpy as np

from contexttree.data.sequences import Sequences


def continued(past: np.ndarray, data: Sequences) -> np.ndarray:
    """The codes of a past, and then of the data without its first start marker."""
    codes, start = np.concatenate((past, data.codes[1:])), len(data.alphabet)
    if len(data) and past[-1] != start:  # what was padding is now a gap
        first = codes[len(past) :][: data.lengths[0]]
        first[first == start] += 1
    codes.flags.writeable = False
    return codes
