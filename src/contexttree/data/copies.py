"""Copies of a sequence, whether written out or given as a frequency."""

from itertools import pairwise

import numpy as np

from contexttree.data.sequences import Sequences


def merge_copies(data: Sequences) -> Sequences:
    """Each distinct sequence once, where it first occurs, with its total frequency. Those that never count go.

    Weighted sequences are distinct units of a survey, and stay as they are.
    """
    if data.weights is not None or (len(data) == 1 and data.frequencies is None):
        return data
    frequencies = np.ones(len(data)) if data.frequencies is None else data.frequencies
    totals = np.bincount(originals(data), frequencies, len(data))
    return with_frequencies(data if totals.all() else data[totals > 0], totals[totals > 0])


def originals(data: Sequences) -> list[int]:
    """For each sequence, the index of the first that is the same, and has the same responses."""
    codes = (
        data.codes[:, None] if data.responses is None else np.column_stack((data.codes, data.responses.codes))
    )
    text, first_seen = codes.tobytes(), dict[bytes, int]()
    spans = pairwise((data.starts * codes.itemsize * codes.shape[1]).tolist())
    return [first_seen.setdefault(text[low:high], index) for index, (low, high) in enumerate(spans)]


def with_frequencies(data: Sequences, frequencies: np.ndarray) -> Sequences:
    """The same sequences, each seen so many times."""
    return data._with(frequencies=None if (frequencies == 1).all() else frequencies)
