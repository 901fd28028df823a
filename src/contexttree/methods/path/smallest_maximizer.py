"""The smallest maximizer criterion of Galves et al. (2012)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from contexttree.counting.counts import Counts
from contexttree.counting.sequence_counts import with_sequences
from contexttree.data.alphabet import Symbol
from contexttree.data.copies import merge_copies
from contexttree.data.sequences import Sequences
from contexttree.errors import DataError, require_level, require_whole
from contexttree.methods.method import Method, Selection
from contexttree.methods.path.penalty_path import PenaltyPath
from contexttree.models.process import Seed, as_generator
from contexttree.runtime import threads
from contexttree.trees.count_tree import CountTree
from contexttree.trees.walk import Walker

# The paper's two sizes of resample, as shares of the data, and the power of the size that gains are divided by.
_SHARES = (0.3, 0.9)
_POWER = 0.9

_FIRST_FLOOR, _LAST_FLOOR = 0.4, 0.1  # of the scale
_MIN_BLOCKS = 10
_MAX_BUNDLES = (
    4096  # more blocks than this are drawn in bundles, which leaves the variance of a count the same
)
_BATCH_CELLS = 1 << 20


@dataclass(frozen=True)
class SmallestMaximizer(Method):
    """The first tree on the "leaves" path after which more contexts gain less than in proportion to the sample.

    The data is cut into blocks at a renewal symbol, and the blocks are resampled at two sizes. The likelihood that
    a true split gains grows like the size, and that of a false split does not grow. The part of each gain that is
    linear in the counts is replaced by its known mean, so the answer hardly depends on the seed.

    Args:
        renewal: A symbol after which the past does not matter. By default, the commonest one that BIC makes a
            context.
        rng: A seed or a NumPy generator.
        resamples: How many at each of the two sizes.
        alpha: The level of the test between each two neighbouring trees.

    Raises:
        DataError: When fitting, if the renewal symbol cuts the data into fewer than ten blocks.
        OptionError: If an option makes no sense or, when fitting, the data has weights or is only counts.

    Examples:
        >>> x = ct.slides_source().sample(20_000, rng=0)
        >>> ct.fit(x, ct.SmallestMaximizer(renewal="1")).n_leaves
        4

    References:
        Galves, Galves, García, Garcia and Leonardi (2012). Context tree selection and linguistic rhythm retrieval
        from written texts. Annals of Applied Statistics 6, 186–209.
    """

    renewal: Symbol | None = None
    rng: Seed = 0
    resamples: int = 1000
    alpha: float = 0.01
    needs_sequences = True

    def __post_init__(self) -> None:
        require_whole("resamples", self.resamples, 2)
        require_level(self.alpha)

    def select(self, counts: Counts, max_depth: float) -> Selection:
        counts.require_whole("SmallestMaximizer")
        data = merge_copies(with_sequences(counts, "SmallestMaximizer").counted())
        seed = int(as_generator(self.rng).integers(2**63))
        path = PenaltyPath(counts, "leaves", _FIRST_FLOOR, max_depth)
        renewal = self._renewal_code(path)
        while True:
            stops = self._stops(path, _Blocks(data, renewal, counts.skip, path.nodes), seed)
            if stops.any() or path.min_scale <= _LAST_FLOOR:
                break
            path = PenaltyPath(counts, "leaves", path.min_scale / 2, max_depth)
        selection = path.select(path.middle(int(stops.argmax()) if stops.any() else len(stops)))
        return selection._replace(details={**selection.details, "renewal": str(counts.alphabet[renewal])})

    def _renewal_code(self, path: PenaltyPath) -> int:
        if self.renewal is not None:
            return path.counts.alphabet.encode((self.renewal,))[0]
        tree, totals = path.nodes.tree, path.nodes.counts.dense(np.zeros(1, np.int64))[0]
        is_context = np.ones(tree.k, bool)
        is_context[tree.symbol[(tree.parent == 0) & tree.internal & (path.node_scales > 1)]] = False
        return int(np.lexsort((-totals, ~is_context))[0])

    def _stops(self, path: PenaltyPath, blocks: _Blocks, seed: int) -> np.ndarray:
        """For each pair of neighbouring trees, whether Welch's test finds the gain smaller at the larger size."""
        from scipy.special import stdtr

        nodes, tree = path.nodes, path.nodes.tree
        pair_of = path.first_trees(tree)[tree.internal] - 1

        def gains(job: tuple[int, int, int]) -> np.ndarray:
            """A row for each resample and a column for each pair."""
            share, number = _SHARES[job[0]], job[2] - job[1]
            drawn = blocks.resample(share, number, np.random.default_rng([seed, *job]))
            by_pair = np.zeros((len(path.scales), number))
            np.add.at(by_pair, pair_of, _split_gains(nodes, drawn, share)[tree.internal])
            return by_pair.T / (share * nodes.n) ** _POWER

        batch = max(_BATCH_CELLS // (len(nodes.counts.values) + _MAX_BUNDLES), 1)
        jobs = [(size, *span) for size in range(2) for span in threads.slices(0, self.resamples, batch)]
        small, large = np.split(np.concatenate(threads.map_jobs("resampling", gains, jobs, size=nodes.n)), 2)
        a, b = small.var(axis=0, ddof=1) + 1e-100, large.var(axis=0, ddof=1) + 1e-100
        t = (large.mean(axis=0) - small.mean(axis=0)) / np.sqrt((a + b) / self.resamples)
        return stdtr((self.resamples - 1) * (a + b) ** 2 / (a**2 + b**2), t) < self.alpha


class _Blocks:
    """What each block adds to the counts of a tree, so that a resample is a product of matrices."""

    def __init__(self, data: Sequences, renewal: int, skip: int, nodes: CountTree) -> None:
        from scipy.sparse import csr_array

        codes, k, self._nodes = data.codes, nodes.k, nodes
        markers = np.flatnonzero(codes >= k)
        since_marker = np.arange(len(codes)) - markers.repeat(np.diff(markers, append=len(codes)))
        positions = np.flatnonzero(since_marker > skip)
        opens_block = (codes[positions - 1] == renewal) | (since_marker[positions] == skip + 1)
        frequencies = np.ones(len(data)) if data.frequencies is None else data.frequencies
        repeats = frequencies[data.starts.searchsorted(positions[opens_block]) - 1].astype(np.int64)
        if repeats.sum() < _MIN_BLOCKS:
            raise DataError(
                f"the renewal symbol {data.alphabet[renewal]!r} cuts the data into only {repeats.sum()} blocks"
            )
        # Only blocks that were seen equally often share a bundle.
        keys = repeats * _MAX_BUNDLES + np.arange(len(repeats)) % _MAX_BUNDLES
        bundles, bundle_of_block = np.unique(keys, return_inverse=True)
        self._repeats = bundles // _MAX_BUNDLES
        leaves = Walker.over(nodes.tree).locate(codes, 0, len(codes))[positions].astype(np.int64)
        cells = nodes.counts.find(leaves * k + codes[positions]), bundle_of_block[opens_block.cumsum() - 1]
        self._counts = csr_array((np.ones(len(positions)), cells), (len(nodes.counts.values), len(bundles)))

    def resample(self, share: float, number: int, generator: np.random.Generator) -> np.ndarray:
        """A row for each non-zero N(w, a) of the tree, and a column for each resample of this share of the blocks."""
        drawn = self._counts @ generator.poisson(share * self._repeats[:, None], (len(self._repeats), number))
        level_starts = self._nodes.counts.offsets[self._nodes.tree.levels[1:]]
        for low, high in reversed(list(pairwise(level_starts))):
            np.add.at(drawn, self._nodes.above[low:high], drawn[low:high].copy())
        return drawn


def _split_gains(nodes: CountTree, drawn: np.ndarray, share: float) -> np.ndarray:
    """What splitting each node gains in each resample.

    It is what the data's own laws gain there, whose mean is the share of their gain on the data, plus what fitting
    the children again gains, less what fitting the node again gains.
    """
    from scipy.special import rel_entr

    rows, tree = nodes.counts, nodes.tree
    totals = np.add.reduceat(drawn, rows.offsets[:-1])
    expected = totals[rows.owners] * nodes.probabilities[:, None]
    refitting = np.add.reduceat(rel_entr(drawn, expected), rows.offsets[:-1])
    gains = share * tree.sum_children(nodes.gains)[:, None] - refitting
    np.add.at(gains, tree.parent[1:], refitting[1:])
    return gains
