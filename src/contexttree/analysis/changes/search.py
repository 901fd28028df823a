"""Sorting the blocks of one sequence into sources, by circular binary segmentation.

Take the stretch of blocks that gains most by having a source of its own, while all the other blocks keep sharing
one. A stretch at either end is a single cut. One in the middle is a pair of cuts, which does not have to pay for
learning the source around it twice. If the gain passes the threshold, search both parts in the same way.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from contexttree.analysis.changes.evidence import Evidence
from contexttree.data.stretches import ranges
from contexttree.runtime import progress

_DENSE = 20  # positions for each seen cell, from which the prior no longer favours cuts
_SHUFFLES = 10
_SHUFFLED_BLOCKS = 16
_SHORT_RUN = 50  # symbols: a run of up to so many is never broken by a shuffle
_FAILURES = 3  # stretches that may fall short before a search ends
_FEW_BLOCKS = 32  # up to so many, the scan tries nearly every stretch, and one failure is enough
_MANY_BLOCKS = 8000  # from so many, the long stretches are tried before the others
_STALE = 0.1  # the share of its blocks that a source may lose before its gains are computed again
_BATCH = 1 << 18  # counts in one call of the kernel, so that they stay in the processor's cache
_MOVES = np.array(list(product((0, -1, 1), repeat=2)))


class Threshold(NamedTuple):
    """What a new source must gain, in nats."""

    cut_price: float
    """For each cut: the logarithm of the number of places that were tried."""
    alpha: float
    """The chance of a false change that this sequence is allowed."""
    bias: float = 0.0
    """What cuts gain without any change, because the counts are sparse."""

    def of(self, cuts: int | np.ndarray) -> float | np.ndarray:
        # Single cuts and pairs each get half of alpha.
        return cuts * self.cut_price + np.log(2 / self.alpha) + self.bias


class _Source:
    """Blocks that share a source, laid end to end, from which stretches are taken."""

    def __init__(self, evidence: Evidence, counts: Sequence[np.ndarray]) -> None:
        self.evidence, self.size = evidence, len(counts)
        self.sums = np.zeros((self.size + 1, evidence.size), np.uint32)
        for i, row in enumerate(counts):  # several times faster than cumsum down the columns
            np.add(self.sums[i], row, out=self.sums[i + 1])
        self.is_taken = np.zeros(self.size, bool)
        self.counts = self.sums[-1].copy()

    def take(self, low: int, high: int) -> None:
        self.is_taken[low:high] = True
        self.counts -= self.sums[high] - self.sums[low]

    def margins(self, stretches: np.ndarray, threshold: Threshold, beta: float | None = None) -> np.ndarray:
        """By how much each stretch, a row (low, high), passes the threshold."""
        lows, highs = stretches.T
        inside = self.sums[highs] - self.sums[lows]
        whole = self.evidence.of(self.counts[None], beta)
        gains = self.evidence.of(inside, beta) + self.evidence.of(self.counts - inside, beta) - whole
        return gains - threshold.of(np.where((lows > 0) & (highs < self.size), 2, 1))

    def scan(
        self, threshold: Threshold, advance: Callable[[int], None] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Stretches of every length in every place, and their margins, best first."""
        stretches = _seeded_stretches(self.size)
        batches = np.array_split(stretches, min(len(stretches) * self.evidence.size // _BATCH + 1, self.size))
        margins = []
        for i, batch in enumerate(batches):
            margins.append(self.margins(batch, threshold))
            if advance:
                advance(self.size * (i + 1) // len(batches) - self.size * i // len(batches))
        order = np.argsort(-(joined := np.concatenate(margins)), kind="stable")
        return stretches[order], joined[order]

    def long_candidate(self, threshold: Threshold) -> np.ndarray | None:
        """The best long stretch, as one row, if it passes the threshold. Taking it makes a full scan useless."""
        stretches = _seeded_stretches(self.size)
        stretches = stretches[stretches[:, 1] - stretches[:, 0] > _STALE * self.size]
        stretch, margin = self.climb(stretches[self.margins(stretches, threshold).argmax()], threshold)
        is_long = _STALE < (stretch[1] - stretch[0]) / self.size < 1 - _STALE
        return (
            stretch[None] if is_long and margin > 0 and self.is_more_than_memory(stretch, threshold) else None
        )

    def climb(self, stretch: np.ndarray, threshold: Threshold) -> tuple[np.ndarray, float]:
        """Move the ends of a stretch for as long as it gains, in ever smaller steps. Also gives its margin."""
        taken = np.r_[-1, np.flatnonzero(self.is_taken), self.size]
        after = taken.searchsorted(stretch[0])
        first, last = taken[after - 1] + 1, taken[after]
        step = max((stretch[1] - stretch[0]) // 4, 1)
        while step:
            moved = (stretch + step * _MOVES).clip(first, last)
            lengths = moved[:, 1] - moved[:, 0]
            moved = moved[(lengths > 0) & (lengths < self.size)]
            margins = self.margins(moved, threshold)
            stretch = moved[margins.argmax()]
            if margins.argmax() == 0:
                step //= 2
        return stretch, float(margins.max())

    def is_more_than_memory(self, stretch: np.ndarray, threshold: Threshold) -> bool:
        """Whether a stretch also passes the threshold where memory is cheap, with β = ½.

        Over many symbols the default prior makes memory so dear that cuts would stand in for it, one at each long
        run. A cut also spares the trees one transition to learn, so it is charged the cost of a symbol.
        """
        dearer = threshold._replace(cut_price=threshold.cut_price + math.log(self.evidence.k))
        return bool(self.margins(stretch[None], dearer, beta=0.5)[0] > 0)


def _bias(evidence: Evidence, cells: np.ndarray, threshold: Threshold) -> float:
    """What the best stretch of these positions could gain if they were in random order.

    Where most cells are seen only a few times, the KT estimator overfits, and so it pays to forget. Runs of one
    symbol are shuffled whole, unless they are long, since a source with memory makes them too.
    """
    cells = cells[cells < evidence.size]
    n, rng = len(cells), np.random.default_rng(0)
    runs = np.flatnonzero(np.diff(evidence.symbols[cells], prepend=-1))
    places_in_run = np.arange(n) - runs.repeat(np.diff(runs, append=n))
    starts = np.flatnonzero(places_in_run % max(n // _SHUFFLED_BLOCKS, _SHORT_RUN) == 0)
    lengths = np.diff(starts, append=n)
    offsets = np.arange(n) * _SHUFFLED_BLOCKS // n * evidence.size
    gains = np.empty(_SHUFFLES)
    for i in range(_SHUFFLES):
        order = rng.permutation(len(starts))
        keys = offsets + cells[ranges(starts[order], lengths[order])]
        counts = np.bincount(keys, minlength=_SHUFFLED_BLOCKS * evidence.size).astype(np.uint32)
        shuffled = _Source(evidence, np.split(counts, _SHUFFLED_BLOCKS))
        gains[i] = shuffled.scan(threshold)[1][0] + threshold.of(0)
    # A bound on the upper alpha point of Student's t, as so few shuffles give only a rough spread.
    freedom = _SHUFFLES - 1
    quantile = math.sqrt(freedom * (threshold.alpha ** (-2 / freedom) - 1))
    return max(0.0, gains.mean() + quantile * gains.std(ddof=1))


def label_blocks(evidence: Evidence, edges: np.ndarray, threshold: Threshold) -> tuple[np.ndarray, Threshold]:
    """The number of the source of each block between the edges, and the highest threshold that a source passed."""
    counts = [evidence.count(start, stop) for start, stop in pairwise(edges.tolist())]
    labels, highest = np.zeros(len(counts), np.int64), threshold
    # A block's first full scan is about a third of its work. The rest is done when it has its final source.
    is_scanned = np.zeros(len(counts), bool)
    with progress.stage("searching", 3 * len(counts)) as advance:
        pending = [np.arange(len(counts))]
        while pending:
            blocks = pending.pop()
            labels[blocks] = blocks[0]
            if len(blocks) == 1:
                advance(2)
                continue
            source = _Source(evidence, [counts[block] for block in blocks])
            candidates = source.long_candidate(threshold) if len(blocks) >= _MANY_BLOCKS else None
            if candidates is None:
                candidates = source.scan(threshold, None if is_scanned[blocks[0]] else advance)[0]
                is_scanned[blocks] = True
            cells = (evidence.cells[edges[block] : edges[block + 1]] for block in blocks)
            stretches, passed = _take_stretches(source, candidates, threshold, cells)
            pending += [blocks[low:high] for low, high in stretches]
            highest, rest = max(highest, passed), blocks[~source.is_taken]
            if len(rest) and source.is_taken.mean() > _STALE:
                pending.append(rest)
            else:
                labels[rest] = rest[:1]
                advance(2 * len(rest))
    return labels, highest


def _take_stretches(
    source: _Source, candidates: np.ndarray, threshold: Threshold, cells: Iterable[np.ndarray]
) -> tuple[list[tuple[int, int]], Threshold]:
    """Take from a source, best first, the stretches that pass the threshold. Also gives that, with its bias.

    `cells` are those of each of its blocks, which are needed only if its counts are sparse.
    """
    taken: list[tuple[int, int]] = []
    bias, failures = 0.0, 0
    needs_bias = source.counts.sum() < _DENSE * np.count_nonzero(source.counts)
    most_failures = _FAILURES if source.size > _FEW_BLOCKS else 1
    while len(candidates) and failures < most_failures and source.is_taken.mean() <= _STALE:
        stretch, margin = source.climb(candidates[0], threshold)
        passes = margin > 0 and source.is_more_than_memory(stretch, threshold)
        if passes and needs_bias:
            bias, needs_bias = _bias(source.evidence, np.concatenate(list(cells)), threshold), False
        (low, high), (lows, highs) = stretch, candidates[1:].T
        is_open = (highs <= low) | (lows >= high)
        if passes and margin > bias:
            source.take(low, high)
            taken.append((low, high))
        else:
            failures += 1
            is_open |= 2 * (highs - lows) < high - low  # a small part of it may still pay
        candidates = candidates[1:][is_open]
    return taken, threshold._replace(bias=bias) if taken else threshold


@lru_cache(maxsize=64)
def _seeded_stretches(size: int) -> np.ndarray:
    """Rows (low, high): lengths that grow by half, each shifted by a quarter of itself; and single cuts."""
    cuts = np.arange(1, size, size // 256 + 1)
    stretches, length = [np.column_stack((np.zeros_like(cuts), cuts))], 1
    while length < size - 1:
        lows = np.arange(1, size - length + 1, max(length // 4, 1))
        stretches.append(np.column_stack((lows, lows + length)))
        length += max(length // 2, 1)
    return np.concatenate(stretches)
