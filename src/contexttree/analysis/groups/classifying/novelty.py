"""When a sequence belongs to none of a classifier's classes.

A sequence's excess is the nats by which its class's model codes it worse than a small model learnt from the
sequence itself. Were the class's model true, an excess of x would have a chance of e^−x at most, by Markov's
inequality. Real classes vary more than their models, so each gets an allowance for each symbol besides, which is
measured on its own held-out data.
"""

import math
from collections.abc import Callable

import numpy as np

from contexttree.analysis.groups.scoring import log_likelihoods
from contexttree.data.alphabet import GAP
from contexttree.data.copies import merge_copies
from contexttree.data.sequences import Sequences
from contexttree.data.stretches import ranges
from contexttree.data.tokens import Tokens
from contexttree.errors import DataError
from contexttree.models.periodic import Fitted
from contexttree.runtime.jit import helper, kernel, unsigned

LEVEL = 0.01
"""The share of a class's own sequences that may be turned away."""

LENGTHS = 2 ** np.arange(2, 16)
"""Those at which allowances are measured."""

_EVIDENCE = 10.0  # nats: more than one or two surprising symbols give
_MOST_PIECES = 100  # of each length, in each half
_FEWEST_PIECES = 20
_BLOCKS = 10
_MOST_SYMBOLS_FOR_PAIRS = 1024


def allowances(data: Sequences, train: Callable[[Sequences], Fitted], period: int) -> list[float]:
    """Nats a symbol, for as many of `LENGTHS` as there is enough data. Each half is scored by the other's model."""
    halves = _halves(merge_copies(data), period)
    try:
        models = [train(half) for half in halves]
    except DataError:  # a half has nothing to count
        return []
    result = []
    for length in LENGTHS.tolist():
        pieces = [_pieces(half, length, _MOST_PIECES) for half in reversed(halves)]
        if sum(map(len, pieces)) < _FEWEST_PIECES:
            break
        excesses = [
            (own_log_likelihoods(some, length) - log_likelihoods([model], some)[:, 0])
            / some.usable().clip(min=1)
            for model, some in zip(models, pieces, strict=True)
        ]
        worst = float(np.quantile(np.concatenate(excesses), 1 - LEVEL, method="higher"))
        # New data is seldom as like the training data as its other half is, so only half a saving is demanded.
        result.append(worst if worst > 0 else worst / 2)
    return result


def is_unreadable(data: Sequences) -> np.ndarray:
    """For each sequence, whether it has no symbol, or a gap before most of them.

    That is what is left of one over another alphabet. Missing values come in runs, or are few.
    """
    k, sizes = len(data.alphabet), data.usable()
    if (sizes == data.lengths).all():
        return sizes == 0
    resumptions = np.flatnonzero((data.codes[:-1] == k + GAP.value) & (data.codes[1:] < k))
    return (sizes == 0) | (2 * np.diff(resumptions.searchsorted(data.starts)) > sizes)


def is_foreign(data: Sequences, log_likelihoods: np.ndarray, allowed: list[float]) -> np.ndarray:
    """For each sequence, given its log-likelihood in a class and the `allowances` of that."""
    if not allowed:
        return np.zeros(len(data), bool)
    measured, sizes = LENGTHS[: len(allowed)], data.usable()
    excesses = own_log_likelihoods(data, measured[-1]) - log_likelihoods
    return excesses > sizes * np.interp(np.log(sizes.clip(min=1)), np.log(measured), allowed) + _EVIDENCE


def own_log_likelihoods(data: Sequences, span: int) -> np.ndarray:
    """Of each sequence, under an even mixture of the Krichevsky–Trofimov codes of orders 0 and 1.

    They start afresh after `span` symbols: learning for longer, they would gain more than any allowance measured.
    """
    k, pieces = len(data.alphabet), np.maximum(-(-data.lengths // span), 1)
    numbers = ranges(np.zeros_like(pieces), pieces)
    bounds = np.append(data.starts[:-1].repeat(pieces) + 1 + numbers * span, len(data.codes))
    logs = np.zeros((2 if k <= _MOST_SYMBOLS_FOR_PAIRS else 1, len(numbers)))
    for order, row in enumerate(logs):
        _log_kt(data.codes, bounds, order, np.zeros(((k + 2) ** order, k + 1), np.int64), row)
    mixed = np.logaddexp.reduce(logs) - math.log(len(logs))
    return np.bincount(np.arange(len(data)).repeat(pieces), mixed, len(data))


def _halves(data: Sequences, period: int) -> list[Sequences]:
    """Every other sequence or, if one is over a quarter of the data, every other block of whole periods."""
    if 4 * data.lengths.max() > data.lengths.sum():
        data = _pieces(data, period * max(int(data.lengths.sum()) // _BLOCKS // period, 1), 2 * _BLOCKS)
    return [data[::2], data[1::2]]


def _pieces(data: Sequences, length: int, most: int) -> Sequences:
    """Stretches of this length that do not overlap, each within a sequence, spread evenly over the data."""
    counts = data.lengths // length
    ends = np.cumsum(counts)
    chosen = np.linspace(0, counts.sum(), min(most, counts.sum()), endpoint=False, dtype=np.int64)
    owners = ends.searchsorted(chosen, "right")
    starts = data.starts[owners] + 1 + (chosen - (ends - counts)[owners]) * length
    lengths = np.full(len(starts), length)
    meanings = [*data.alphabet, None, None]
    return Sequences(
        Tokens(data.codes[ranges(starts, lengths)], lengths, meanings.__getitem__), data.alphabet, ends=False
    )


@kernel
def _log_kt(codes: np.ndarray, bounds: np.ndarray, order: int, counts: np.ndarray, logs: np.ndarray) -> None:
    """`counts` has a row for each context, with its total last. A second pass scores and clears what was counted."""
    k = counts.shape[1] - 1
    for piece in range(len(logs)):
        for i in range(bounds[piece], bounds[piece + 1]):
            if codes[i] < k:
                context = unsigned(codes[i - 1] if order else 0)
                counts[context, codes[i]] += 1
                counts[context, k] += 1
        for i in range(bounds[piece], bounds[piece + 1]):
            context = unsigned(codes[i - 1] if order else 0)
            if codes[i] < k and counts[context, codes[i]]:
                logs[piece] += _log_rising(0.5, counts[context, codes[i]])
                logs[piece] -= _log_rising(k / 2, counts[context, k])
                counts[context, codes[i]] = counts[context, k] = 0


@helper
def _log_rising(base: float, count: int) -> float:
    return math.lgamma(base + count) - math.lgamma(base) if count else 0.0
