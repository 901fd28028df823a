"""Whether samples share one source, by shuffling their sequences, or blocks of them, between the samples.

The statistic is the largest penalized gain in log-likelihood, over all trees, from giving each sample laws of its
own. The tree is chosen afresh for each shuffle: one fitted to the pool would miss differences that cancel in it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from contexttree.comparing.alignment import common_alphabet
from contexttree.comparing.inputs import tokens_of
from contexttree.comparing.predictive import Predictive
from contexttree.counting.counts import Counts
from contexttree.counting.cut import Cut, x_log_x
from contexttree.data.packing import MAX_POSITIONS
from contexttree.data.sequences import Data, Sequences, as_sequences
from contexttree.data.tokens import Tokens
from contexttree.errors import DataError, require_whole
from contexttree.estimators.pruning import Pruned, Scores, prune
from contexttree.render.summary import list_facts
from contexttree.render.table import Table
from contexttree.render.words import count_of, show_word
from contexttree.runtime import threads
from contexttree.runtime.jit import kernel, unsigned
from contexttree.sources.process import Seed, as_generator
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows, sum_by_key
from contexttree.trees.walk import Walker

MAX_PERMUTATIONS = 10_000_000

_ENOUGH_SEQUENCES = 5
_BLOCKS = 20  # in the smallest sample
_RAREST_SPLIT = 1e-3  # as a share of the positions
_JOB_WORK = 1 << 28
_JOBS = 8


@dataclass(frozen=True)
class PermutationTest:
    """What `permutation_test` returns."""

    p_value: float
    statistic: float
    """In nats."""
    permutations: int
    units: dict[Any, int]
    """How many sequences or blocks each sample has."""
    block: int | None
    """The length of a block, or None if whole sequences were shuffled."""
    contexts: Table
    """The leaves of the tree behind the statistic, by what each gains before its penalty, falling."""

    def __str__(self) -> str:
        unit = "sequence" if self.block is None else "block"
        sizes = ", ".join(f"{name} ({count_of(count, unit)})" for name, count in self.units.items())
        least = ", the least that they can give" * (self.p_value == 1 / (self.permutations + 1))
        facts = {
            "Samples": sizes + (f", in blocks of about {self.block:,}" if self.block else ""),
            "Statistic": f"{self.statistic:,.2f} nats on {count_of(len(self.contexts), 'context')}",
            "p-value": f"{self.p_value:.4g} from {count_of(self.permutations, 'permutation')}{least}",
        }
        return "\n".join([*list_facts(facts), "", str(Table(self.contexts[:10]))])


class _Plan(NamedTuple):
    pool: CountTree
    units: Rows
    """For each unit, what it adds to each of the pool's counts, at the deepest node alone."""
    samples: np.ndarray
    """The sample of each unit."""


def permutation_test(
    *samples: Data | Mapping[Any, Data],
    permutations: int = 999,
    block: int | None = None,
    max_depth: float | None = None,
    rng: Seed = None,
    executor: Any = None,
) -> PermutationTest:
    """Test whether two or more samples share one source. A small `p_value` says that they do not.

    Args:
        samples: The data of each, or one mapping from names to data, or one `Sequences` with labels.
        block: Shuffle blocks of this length. By default whole sequences if each sample has 5 or more, which is
            exact, and otherwise blocks of a twentieth of the smallest sample.
        max_depth: The longest context to compare. By default 8, or 16 bits if that is more.
        rng: A seed gives the same result whatever the executor.
        executor: A `concurrent.futures.Executor` or a Dask client.
    """
    require_whole("permutations", permutations, 1)
    if permutations > MAX_PERMUTATIONS:
        raise DataError(f"that is {permutations:,} permutations, and the limit is {MAX_PERMUTATIONS:,}")
    if block is not None:
        require_whole("block", block, 1)
    generator, groups = as_generator(rng), _groups(samples)
    data = _pool(list(groups.values()))
    depth = Predictive().default_depth(data.size, len(data.alphabet)) if max_depth is None else max_depth
    counts = Counts(data, depth, "start")
    pool = counts.candidates(Cut(min_count=max(10, _RAREST_SPLIT * counts.n), max_depth=depth))

    sizes = [len(group) for group in groups.values()]
    starts, bounds = data.starts[:-1], data.starts[np.cumsum([0, *sizes])]
    if block is None and min(sizes) < _ENOUGH_SEQUENCES:
        shortest = int(np.diff(bounds).min())
        block = max(shortest // _BLOCKS, math.isqrt(shortest))
    if block is not None:
        sizes = [max(round(length / block), 1) for length in np.diff(bounds).tolist()]
        cuts = map(partial(np.linspace, endpoint=False, dtype=np.int64), bounds, bounds[1:], sizes)
        starts = np.concatenate(list(cuts))
    plan = _Plan(pool, _tally(counts, pool, starts), np.repeat(np.arange(len(sizes)), sizes))

    gains, observed = _statistic(plan, plan.samples)
    work = len(plan.units.values) + 16 * len(pool.counts.values)
    jobs = min(max(_JOBS, permutations * work // _JOB_WORK), permutations)
    seeds = generator.integers(2**63, size=jobs).tolist()
    batches = [
        (seed, high - low)
        for seed, (low, high) in zip(seeds, threads.shares(permutations, jobs), strict=True)
    ]
    shuffled = np.concatenate(threads.map_jobs("permuting", partial(_shuffle, plan), batches, executor, work))
    statistic = float(observed.values[0])
    as_large = np.count_nonzero(shuffled >= statistic - 1e-12 * counts.n - 1e-9)

    tree = pool.tree
    leaves = np.flatnonzero((observed.internal[tree.parent] | (tree.parent < 0)) & ~observed.internal)
    leaves = leaves[np.argsort(-gains[leaves], kind="stable")]
    words = [show_word(data.alphabet, tree.word(leaf)) for leaf in leaves.tolist()]
    contexts = Table.of(context=words, count=pool.totals[leaves].round().astype(int), gain=gains[leaves])
    units = dict(zip(groups, sizes, strict=True))
    return PermutationTest(
        (1 + int(as_large)) / (1 + permutations), statistic, permutations, units, block, contexts
    )


def _groups(samples: tuple[Any, ...]) -> dict[Any, Sequences]:
    """With each sequence as often as it was seen, and none that holds nothing."""
    given: Mapping[Any, Any] = {f"sample {number}": sample for number, sample in enumerate(samples, 1)}
    if len(samples) == 1 and isinstance(samples[0], Mapping):
        given = samples[0]
    elif len(samples) == 1 and getattr(samples[0], "labels", None) is not None:
        given = samples[0].groups()
    if len(given) < 2:
        raise DataError(f"the test needs two samples or labels, or more, and there is {len(given) or 'none'}")
    groups = {}
    for name, sample in given.items():
        data = as_sequences(sample)
        repeats = (data.usable() > 0) * (1 if data.weights is None else data.weights > 0)
        repeats = repeats * (1 if data.frequencies is None else data.frequencies)
        if not repeats.any():
            raise DataError(f"{name} is empty: it holds no symbol")
        if (size := repeats.astype(float) @ (data.lengths + 1)) > MAX_POSITIONS:
            raise DataError(f"{name} has {size:,.0f} symbols, and the limit is {MAX_POSITIONS:,}")
        groups[name] = (
            data if (repeats == 1).all() else data[np.arange(len(data)).repeat(repeats.astype(int))]
        )
    return groups


def _pool(groups: list[Sequences]) -> Sequences:
    alphabet = common_alphabet(group.alphabet for group in groups)
    values, lengths, meanings = zip(*(tokens_of(group.over(alphabet)) for group in groups), strict=True)
    weights = None
    if any(group.weights is not None for group in groups):
        weights = np.concatenate([np.ones(len(g)) if g.weights is None else g.weights for g in groups])
    return Sequences(
        Tokens(np.concatenate(values), np.concatenate(lengths), meanings[0]), alphabet, weights=weights
    )


def _tally(counts: Counts, pool: CountTree, starts: np.ndarray) -> Rows:
    walker, codes, cells = Walker.over(pool.tree), counts.codes, len(pool.counts.values)

    def tally(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        counted = np.flatnonzero(codes[start:stop] < pool.k)
        nodes, positions = walker.locate(codes, start, stop)[counted].astype(np.int64), start + counted
        units = starts.searchsorted(positions, "right") - 1
        keys = units * cells + pool.counts.find(nodes * pool.k + codes[positions])
        return sum_by_key(keys, None if counts.weights is None else counts.weights[positions])

    parts = threads.map_slices("counting", len(codes), tally)
    return Rows.from_keys(cells, len(starts), *sum_by_key(*map(np.concatenate, zip(*parts, strict=True))))


def _shuffle(plan: _Plan, batch: tuple[int, int]) -> np.ndarray:
    generator = np.random.default_rng(batch[0])
    return np.array(
        [_statistic(plan, generator.permutation(plan.samples))[1].values[0] for _ in range(batch[1])]
    )


def _statistic(plan: _Plan, samples: np.ndarray) -> tuple[np.ndarray, Pruned]:
    """What each node gains as a leaf, and the best tree. A leaf pays 1 nat, and 1 for each parameter it adds."""
    pool, units, count = plan.pool, plan.units, int(plan.samples[-1]) + 1
    table, gains = np.zeros((count, len(pool.counts.values))), -pool.log_likelihoods
    _add_units(units.offsets, units.symbols, units.values, samples, table)
    _add_log_likelihoods(pool.counts.offsets, pool.above, table, gains)
    prices = (pool.counts.sizes - 1) * (count - 1) + 1
    return np.maximum(gains, 0), prune(pool.tree, Scores(gains - prices, np.zeros(len(gains))))


@kernel
def _add_units(
    offsets: np.ndarray, cells: np.ndarray, values: np.ndarray, samples: np.ndarray, table: np.ndarray
) -> None:
    for unit in range(len(samples)):
        counts = table[samples[unit]]
        for i in range(offsets[unit], offsets[unit + 1]):
            counts[unsigned(cells[unsigned(i)])] += values[unsigned(i)]


@kernel
def _add_log_likelihoods(offsets: np.ndarray, above: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """Pass each sample's counts up the tree, adding its L(w) to each node."""
    for sample in range(len(table)):
        counts = table[sample]
        for node in range(len(sums) - 1, -1, -1):
            total = 0.0
            for cell in range(offsets[node], offsets[node + 1]):
                total += counts[cell]
                sums[node] += x_log_x(counts[cell])
                if node:
                    counts[above[cell]] += counts[cell]
            sums[node] -= x_log_x(total)
