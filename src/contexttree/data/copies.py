"""Copies of a sequence, whether written out or given as a frequency."""

import zlib

import numpy as np

from contexttree.data.numbering import number_lines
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


def originals(data: Sequences) -> np.ndarray:
    """For each sequence, the index of the first that is the same, and has the same responses."""
    codes, bounds = _content(data)
    numbers = number_lines(codes[1:], bounds[1:] - 1)  # a start marker ends the line before it
    firsts = np.full(len(data) + 1, len(data))
    np.minimum.at(firsts, numbers, np.arange(len(data)))
    return firsts[numbers]


def checksums(data: Sequences) -> np.ndarray:
    """Numbers that shuffle the sequences in the same way, whatever their order."""
    codes, bounds = _content(data)
    places = (bounds * codes.itemsize).tolist()
    sequences = map(codes.tobytes().__getitem__, map(slice, places[:-1], places[1:], strict=True))
    return np.fromiter(map(zlib.crc32, sequences), np.int64, len(data))


def _content(data: Sequences) -> tuple[np.ndarray, np.ndarray]:
    """The codes, each followed by that of its response, and the bounds of the sequences among them."""
    if data.responses is None:
        return data.codes, data.starts
    return np.column_stack((data.codes, data.responses.codes)).ravel(), 2 * data.starts


def with_frequencies(data: Sequences, frequencies: np.ndarray) -> Sequences:
    """The same sequences, each seen so many times."""
    return data._with(frequencies=None if (frequencies == 1).all() else frequencies)
