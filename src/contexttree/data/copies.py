"""Copies of a sequence, whether written out or given as a frequency."""

from collections.abc import Iterator
from itertools import count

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
    return list(map(dict[bytes, int]().setdefault, as_bytes(data), count()))


def as_bytes(data: Sequences) -> Iterator[bytes]:
    """The codes of each sequence, with those of its responses."""
    codes = (
        data.codes[:, None] if data.responses is None else np.column_stack((data.codes, data.responses.codes))
    )
    bounds = (data.starts * codes.itemsize * codes.shape[1]).tolist()
    return map(codes.tobytes().__getitem__, map(slice, bounds[:-1], bounds[1:], strict=True))


def with_frequencies(data: Sequences, frequencies: np.ndarray) -> Sequences:
    """The same sequences, each seen so many times."""
    return data._with(frequencies=None if (frequencies == 1).all() else frequencies)
