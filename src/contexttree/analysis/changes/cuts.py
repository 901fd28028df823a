"""Where a sequence changes its source: each source has a tree of its own, and is judged by its evidence."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from contexttree.analysis.changes.evidence import Evidence, is_counted
from contexttree.analysis.changes.results import ChangePoint, Changes, Stretch
from contexttree.analysis.changes.search import Threshold, label_blocks
from contexttree.analysis.changes.segmentation import Segment, Segmentation
from contexttree.counting.count import count
from contexttree.counting.counts import Boundary
from contexttree.counting.sequence_counts import SequenceCounts, with_sequences
from contexttree.data.alphabet import Symbol
from contexttree.data.records import count_records
from contexttree.data.sequences import Data
from contexttree.errors import DataError, require_level, require_whole
from contexttree.methods.bayes.sequential import MAX_DEPTH, Sequential
from contexttree.methods.bayes.weighting import DEFAULT_DEPTH, Prior
from contexttree.runtime import progress, threads

# The search takes time in proportion to its blocks times its cells, so long data gets a smaller tree.
_LONG = 250_000
_CELLS_IF_SHORT, _CELLS_IF_LONG = 1 << 14, 1 << 11
_BLOCKS, _LEAST_BLOCKS, _BLOCK_LENGTH = 200, 16, 1000
_ISLAND = 0.25  # the most of its sequence that an island, or its source, may cover
_THREADED = 1 << 12  # symbols: a shorter search is all Python, and threads would only queue up


def change_point(
    x: Data,
    *,
    max_depth: int | None = None,
    beta: float | None = None,
    boundary: Boundary = "start",
    alphabet: Iterable[Symbol] | None = None,
) -> ChangePoint:
    """The exact posterior of the place of a single change, under a uniform prior.

    It assumes that there is a change. To test for one, use `change_points`: on short data over many symbols, the
    Bayes factor favours a change where there is none.

    Args:
        x: One sequence.
        max_depth: The longest context. By default 10.
        beta: The prior probability that a node is a leaf. By default 1 − 2^(1−k).
        boundary: "condition" skips the first `max_depth` symbols, and as many after each gap.
        alphabet: The symbols. By default those that occur.

    Returns:
        The likeliest index, the posterior of every index, and the Bayes factor.

    Raises:
        DataError: If there are several sequences, weights, or fewer than two symbols.

    Examples:
        >>> ct.change_point(ct.read(ct.example())).index
        22387

    References:
        Lungu, Papageorgiou and Kontoyiannis (2022), Change-point detection and segmentation of discrete data
        using Bayesian context trees, arXiv:2203.04341.
    """
    counts, prior = _prepare(x, max_depth, beta, boundary, alphabet)
    if len(counts.data) != 1 or counts.weights is not None or counts.n < 2:
        raise DataError(
            f"change_point needs one plain sequence with two positions to count, not {counts.data}; "
            "change_points takes several"
        )
    indices = np.flatnonzero(is_counted(counts))

    def evidences(positions: np.ndarray) -> np.ndarray:
        return Sequential(counts.k, prior).learn(counts.codes, positions).cumsum()

    # The evidence does not depend on the order of learning, so one pass each way gives every cut.
    passes = [indices + 1, indices[::-1] + 1]
    forward, backward = threads.map_jobs("scanning", evidences, passes, size=len(indices))
    logs = np.full(len(counts.codes) - 1, -math.inf)
    logs[indices[1:]] = forward[:-1] + backward[-2::-1] - forward[-1]
    masses, total = _normalize(logs)
    return ChangePoint(int(logs.argmax()), total - math.log(len(indices) - 1), 0, len(logs), 0, masses)


def change_points(
    x: Data,
    *,
    alpha: float = 0.05,
    max_changes: int | None = None,
    max_depth: int | None = None,
    beta: float | None = None,
    boundary: Boundary = "start",
    alphabet: Iterable[Symbol] | None = None,
) -> Changes:
    """Find every change of source, and every island: a stretch with one other source on both sides.

    Each sequence is searched on its own. A source's evidence is mixed over all trees made of the commonest words
    of its sequence, and each change comes with its posterior between its two neighbours.

    Args:
        x: Any number of sequences, with or without gaps. Of DNA read with both strands, the forward one is used.
        alpha: The most that the chance of reporting any change may be, if no sequence has one.
        max_changes: Keep at most so many, the strongest, and warn if there are more. By default all.
        max_depth: The longest context. By default 10.
        beta: The prior probability that a node is a leaf. By default 1 − 2^(1−k).
        boundary: "condition" skips the first `max_depth` symbols of each sequence, and as many after each gap.
        alphabet: The symbols. By default those that occur.

    Returns:
        A list of change points, in order, whose `segments()` are the stretches between them.

    Raises:
        DataError: If the data is empty.
        OptionError: If it has weights, or an option makes no sense.

    Examples:
        >>> [change.index for change in ct.change_points(ct.read(ct.example()))]
        [22606, 27831, 37941, 46730]

    References:
        The evidence is that of Lungu, Papageorgiou and Kontoyiannis (2022), arXiv:2203.04341. The search follows
        circular binary segmentation, as in Seshan and Olshen's R package DNAcopy.
    """
    require_level(alpha)
    if max_changes is not None:
        require_whole("max_changes", max_changes, 1)
    counts, prior = _prepare(x, max_depth, beta, boundary, alphabet)
    counts.require_whole("the search for changes")
    records = count_records(counts.data)
    data = counts.data if records == len(counts.data) else counts.data[:records]
    sizes = data.usable(counts.skip)
    copies = np.ones(len(data)) if data.frequencies is None else data.frequencies
    total = float(sizes @ copies)

    def search(i: int) -> Segmentation:
        if len(counts.data) == 1 and counts.weights is None:
            return _segment(counts, prior, alpha, total)
        codes = data.codes[data.starts[i] : data.starts[i + 1]]
        return _segment(counts.of(codes), prior, alpha * sizes[i] / total, total)

    found = _search_each(search, np.flatnonzero((sizes > 1) & (copies > 0)).tolist(), sizes)
    omitted = 0 if max_changes is None else _keep_strongest(list(found.values()), max_changes)
    points: list[ChangePoint] = []
    stretches: list[Stretch] = []
    for i, length in enumerate(data.lengths.tolist()):
        if i in found:
            points += _points(found[i], i)
            stretches += _stretches(found[i], i)
        elif length:
            stretches.append(Stretch(i, 0, length, "segment", 1, None))
    if omitted:
        warnings.warn(
            f"max_changes is {max_changes:,}, so {omitted:,} weaker changes are left out", stacklevel=2
        )
    return Changes(points, stretches, data, omitted)


def _prepare(
    x: Data, max_depth: int | None, beta: float | None, boundary: Boundary, alphabet: Iterable[Symbol] | None
) -> tuple[SequenceCounts, Prior]:
    max_depth = DEFAULT_DEPTH if max_depth is None else max_depth
    require_whole("max_depth", max_depth, 0, most=MAX_DEPTH)
    counts = count(x, max_depth=max_depth, boundary=boundary, alphabet=alphabet)
    return with_sequences(counts, "finding changes"), Prior.of(beta, counts.k, max_depth)


def _search_each(
    search: Callable[[int], Segmentation], chosen: list[int], sizes: np.ndarray
) -> dict[int, Segmentation]:
    if len(chosen) <= 1:  # it reports its own progress
        return {i: search(i) for i in chosen}
    long, short = [i for i in chosen if sizes[i] >= _THREADED], [i for i in chosen if sizes[i] < _THREADED]
    found = dict(zip(long, threads.map_jobs("searching", search, long, size=sizes.max()), strict=True))
    with (
        progress.stage("searching short sequences", int(sizes[short].sum())) as advance,
        progress.inside_job(),
    ):
        for i in short:
            found[i] = search(i)
            advance(int(sizes[i]))
    return {i: found[i] for i in chosen}


def _segment(counts: SequenceCounts, prior: Prior, alpha: float, total: float) -> Segmentation:
    """Search one sequence, of data that has `total` symbols in all."""
    evidence = Evidence(counts, prior, _CELLS_IF_LONG if total > _LONG else _CELLS_IF_SHORT)
    length = len(evidence.cells)
    wanted = length / min(_BLOCK_LENGTH, total / _BLOCKS)
    affordable = max(2 * length, 1 << 22) / evidence.size  # each block holds a count for each cell
    blocks = min(length, max(_LEAST_BLOCKS, round(min(wanted, affordable))))
    edges = np.arange(blocks + 1) * length // blocks
    labels, threshold = label_blocks(evidence, edges, Threshold(math.log(blocks), alpha))
    segmentation = Segmentation(evidence, edges, labels, threshold)
    segmentation.settle()
    return segmentation


def _keep_strongest(results: list[Segmentation], most: int) -> int:
    """Drop the weakest segments until few enough changes are left, and say how many went."""

    def changes() -> int:
        return sum(len(result.segments) - 1 for result in results)

    before = changes()
    while changes() > most:
        choices = [(result.weakest(), result) for result in results if len(result.segments) > 1]
        (_, segment, source), result = min(choices, key=lambda choice: choice[0])
        result.relabel(segment, source)
    for result in results:
        result.settle()
    return before - changes()


def _points(found: Segmentation, sequence: int) -> Iterator[ChangePoint]:
    for i, (left, right) in enumerate(pairwise(found.segments), 1):
        assert right.placement is not None
        first, logs = right.placement
        masses, total = _normalize(logs - logs.max())
        factor = found.gain_of_cut(i) + total - math.log(right.stop - left.start - 1)
        yield ChangePoint(right.start, factor, sequence, found.segments[-1].stop, first, masses)


def _stretches(found: Segmentation, sequence: int) -> Iterator[Stretch]:
    """The segments, with each run of foreign ones joined into an island."""
    segments = found.segments
    numbers: dict[int, int] = {}
    for is_foreign, run in groupby(range(len(segments)), _foreign(segments).__getitem__):
        indices = list(run)
        i, j = indices[0], indices[-1] + 1
        is_island = is_foreign and segments[j - 1].stop - segments[i].start <= _ISLAND * segments[-1].stop
        for low, high in [(i, j)] if is_island else pairwise(range(i, j + 1)):
            longest = max(segments[low:high], key=lambda segment: segment.stop - segment.start)
            yield Stretch(
                sequence,
                segments[low].start,
                segments[high - 1].stop,
                "island" if is_island else "segment",
                numbers.setdefault(longest.source, len(numbers) + 1),
                found.gain_of_stretch(low, high),
            )


def _foreign(segments: list[Segment]) -> list[bool]:
    """For each segment, whether its source is a small one, and another source lies on both sides of it."""
    sources = np.unique([segment.source for segment in segments], return_inverse=True)[1]
    lengths = np.bincount(sources, [segment.stop - segment.start for segment in segments])
    firsts = np.unique(sources, return_index=True)[1]
    lasts = len(sources) - 1 - np.unique(sources[::-1], return_index=True)[1]
    foreign = []
    for i, source in enumerate(sources):
        is_around = (firsts < i) & (lasts > i)
        is_around[source] = False
        foreign.append(bool(is_around.any() and lengths[source] <= _ISLAND * segments[-1].stop))
    return foreign


def _normalize(logs: np.ndarray) -> tuple[np.ndarray, float]:
    """Probabilities in proportion to the exponentials, and the logarithm of the sum of those."""
    weights = np.exp(logs - logs.max())
    return weights / weights.sum(), float(logs.max() + np.log(weights.sum()))
