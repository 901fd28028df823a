"""Which copies of a sequence are independent cases, and which are one case recorded again."""

import numpy as np

from contexttree.counting.count import count
from contexttree.data.copies import merge_copies, with_frequencies
from contexttree.data.sequences import Sequences
from contexttree.data.strands import forward_strand, is_mirrored
from contexttree.methods.default import fit_counts
from contexttree.models.source import Source

_RARE = 0.001  # a number of copies less likely than this is not put down to chance
_SLACK = 3  # by which the tree may underrate a sequence: it is small, and is fitted to too few copies
_ROUNDS = 4
_ENOUGH_FOR_A_COMMON_FACTOR = 10
_ENOUGH_SYMBOLS, _ENOUGH_SEQUENCES = 500_000, 1000  # to learn chance from


def independent_cases(data: Sequences) -> Sequences:
    """Without what only repeats other sequences: the second strand of DNA, and copies that chance cannot explain."""
    return discount_copies(forward_strand(data) if is_mirrored(data) else data)


def discount_copies(data: Sequences) -> Sequences:
    """Each distinct sequence once, with its frequency cut to the most that chance explains.

    Chance is the default tree, fitted first to the distinct sequences and then to the copies accepted so far.
    So the common variants of a log keep their counts, and a long random sequence counts once however often it
    was pasted in.
    """
    data = merge_copies(data)
    return data if data.frequencies is None else with_frequencies(data, explained_copies(data))


def explained_copies(data: Sequences) -> np.ndarray:
    """The frequencies that `discount_copies` gives to sequences that are distinct already."""
    seen = np.ones(len(data)) if data.frequencies is None else data.frequencies
    if len(data) >= _ENOUGH_FOR_A_COMMON_FACTOR:  # the whole sample was repeated
        seen = seen / np.gcd.reduce(seen.astype(np.int64))
    accepted = np.ones(len(data))
    for _ in range(_ROUNDS):
        doubted = np.flatnonzero(accepted < seen)
        if not len(doubted):
            break
        chances = np.exp(_chance(data, accepted).log_probabilities(data[doubted]))
        explained = np.clip(_most_copies(_SLACK * seen.sum() * chances), accepted[doubted], seen[doubted])
        if (explained == accepted[doubted]).all():
            break
        accepted[doubted] = explained
    return accepted


def _chance(data: Sequences, frequencies: np.ndarray) -> Source:
    """The default tree. Of large data an even sample of the cases will do, and is smoothed to serve the others."""
    every = min(len(data.codes) // _ENOUGH_SYMBOLS, len(data) // _ENOUGH_SEQUENCES)
    if every < 2:
        return fit_counts(count(with_frequencies(data, frequencies.copy())), None, None)
    taken = np.diff(frequencies.cumsum() // every, prepend=0)
    return fit_counts(count(with_frequencies(data[taken > 0], taken[taken > 0])), None, None).smoothed()


def _most_copies(expected: np.ndarray) -> np.ndarray:
    """The upper quantile of a Poisson count, given that the sequence occurs at all."""
    from scipy.special import pdtrik

    expected, slots = np.unique(
        np.maximum(expected, _RARE), return_inverse=True
    )  # it is slow, and most are rare
    return np.ceil(pdtrik(1 + _RARE * np.expm1(-expected), expected))[slots]
