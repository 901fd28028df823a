"""The samples of a permutation test, reduced to sequences that can be taken as independent."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from contexttree.data.alike import common_alphabet
from contexttree.data.copies import originals, with_frequencies
from contexttree.data.packing import MAX_POSITIONS
from contexttree.data.sequences import Sequences, as_sequences
from contexttree.data.strands import is_mirrored
from contexttree.data.stretches import ranges
from contexttree.data.tokens import Tokens
from contexttree.errors import DataError
from contexttree.methods.copies import discount_copies


def as_samples(samples: tuple[Any, ...]) -> dict[Any, Sequences]:
    """By name and over one alphabet, from the arguments of `permutation_test`."""
    given: Mapping[Any, Any] = {f"sample {number}": sample for number, sample in enumerate(samples, 1)}
    if len(samples) == 1 and isinstance(samples[0], Mapping):
        given = samples[0]
    elif len(samples) == 1 and isinstance(samples[0], Sequences) and samples[0].labels is not None:
        given = samples[0].groups()
    if len(given) < 2:
        raise DataError(f"the test needs two samples or labels, or more, and there is {len(given) or 'none'}")
    named = {name: _written_out(name, as_sequences(data)) for name, data in given.items()}
    alphabet = common_alphabet(named)
    return {name: data.over(alphabet) for name, data in named.items()}


def have_both_strands(samples: dict[Any, Sequences]) -> bool:
    """Whether all do. Some only is an error."""
    if not any(data.origin.options.both_strands for data in samples.values()):
        return False
    for name, data in samples.items():
        if not is_mirrored(data):
            raise DataError(
                f"{name} does not hold each sequence with its reverse complement: "
                "read every sample with both_strands and give it whole, or read none so"
            )
    return True


def without_copies(samples: list[Sequences]) -> list[Sequences]:
    """With the copies that chance cannot explain left out, as they are no new evidence.

    Chance is judged on the pool, and every sample keeps the same share of its copies of a sequence. Judged apart,
    two samples of one source could be made to differ.
    """
    pool = reduce(Sequences.followed_by, samples)
    if pool.weights is not None:  # the units of a survey are distinct
        return samples
    _, kinds, seen = np.unique(originals(pool), return_inverse=True, return_counts=True)
    if len(seen) == len(pool):
        return samples
    accepted = discount_copies(pool).frequencies
    shares = (1 if accepted is None else accepted) / seen
    result = []
    for sample, own in zip(samples, np.split(kinds, np.cumsum(list(map(len, samples)))), strict=False):
        kind, first, count = np.unique(own, return_index=True, return_counts=True)
        kept = np.round(count * shares[kind]).clip(min=1).astype(int)
        result.append(sample[first.repeat(kept)])
    return result


def with_equal_lengths(samples: list[Sequences]) -> list[Sequences]:
    """With each sequence cut to the shortest length that any sample has at the same quantile.

    Shuffling is sound only between like sequences: a sample of long ones would stand out by its length alone.
    With ends, the lengths are part of what is compared.
    """
    if samples[0].alphabet.has_end:
        return samples
    lengths = [sample.usable() for sample in samples]
    ascending = list(map(np.sort, lengths))
    result = []
    for sample, own in zip(samples, lengths, strict=True):
        quantiles = (own.argsort(kind="stable").argsort() + 0.5) / len(own)
        limits = np.min([other[(quantiles * len(other)).astype(int)] for other in ascending], axis=0)
        result.append(sample if (limits == own).all() else _first_symbols(sample, limits))
    return result


def _first_symbols(data: Sequences, limits: np.ndarray) -> Sequences:
    """So many of each sequence, with the gaps between them."""
    codes, lengths, meaning = data.as_tokens()
    symbols, sizes = np.flatnonzero(codes < len(data.alphabet)), data.usable()
    starts = np.cumsum(lengths) - lengths
    kept = symbols[np.cumsum(sizes) - sizes + limits - 1] + 1 - starts
    return Sequences(Tokens(codes[ranges(starts, kept)], kept, meaning), data.alphabet, weights=data.weights)


def _written_out(name: Any, data: Sequences) -> Sequences:
    """With each sequence as often as it was seen, and none that counts for nothing."""
    repeats = np.ones(len(data)) if data.frequencies is None else data.frequencies.copy()
    repeats[data.usable() == 0] = 0
    if data.weights is not None:
        repeats[data.weights == 0] = 0
    if not repeats.any():
        raise DataError(f"{name} is empty: it holds no symbol")
    if (size := repeats @ (data.lengths + 1)) > MAX_POSITIONS:
        raise DataError(f"{name} has {size:,.0f} symbols, and the limit is {MAX_POSITIONS:,}")
    if (repeats != 1).any():
        data = data[np.arange(len(data)).repeat(repeats.astype(int))]
    return with_frequencies(data, np.ones(len(data)))
