"""How often a split is found in one half of the data and confirmed by the other."""

from collections.abc import Iterable
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from contexttree.counting.count import as_counts
from contexttree.counting.counts import Boundary, Counts
from contexttree.counting.on_tree import count_on_tree
from contexttree.counting.sequence_counts import SequenceCounts, with_sequences
from contexttree.data.alphabet import Symbol, Word
from contexttree.data.copies import merge_copies, with_frequencies
from contexttree.data.packing import require_size
from contexttree.data.sequences import Data, Sequences
from contexttree.data.stretches import ranges, stretches
from contexttree.errors import DataError, OptionError, require_choice, require_whole
from contexttree.methods.copies import independent_cases
from contexttree.methods.fit import fit
from contexttree.methods.method import Method
from contexttree.methods.pruning import TIE
from contexttree.models.laws import Laws
from contexttree.models.model import Model
from contexttree.models.process import Seed, as_generator
from contexttree.models.sampling import redraw
from contexttree.runtime import threads
from contexttree.runtime.threads import Executor
from contexttree.trees.count_tree import CountTree
from contexttree.trees.folding import fold
from contexttree.trees.tree import Tree
from contexttree.trees.union import covering
from contexttree.trees.walk import follow
from contexttree.trees.word_map import WordMap

Resampling = Literal["block", "parametric"]

_BLOCKS = 20  # enough for 184,756 different halves, and few enough to cut through hardly any context
_MAX_JOBS = 100


class _Plan(NamedTuple):
    """All that a worker needs."""

    data: Sequences
    method: Method | None
    counted_depth: float | None
    max_depth: float | None
    boundary: Boundary
    block: int | None
    source: Laws | None
    """What parametric resampling draws from."""


def stability(
    data: Data | Counts,
    method: Method | None = None,
    *,
    resamples: int = 100,
    resampling: Resampling = "block",
    block: int | None = None,
    max_depth: float | None = None,
    boundary: Boundary | None = None,
    alphabet: Iterable[Symbol] | None = None,
    rng: Seed = None,
    executor: Executor | None = None,
) -> dict[Word, float]:
    """How reliably the data shows that each word is an internal node.

    The data is dealt at random into two halves, as whole sequences or as blocks of long ones, and a tree is fitted
    to the first half. A split counts if that tree has it and if, with all that lies below it, it also predicts the
    second half better than no split. A sequence that was recorded again is used once, so it cannot confirm itself.

    A share near 1 marks a split that any half of the data finds. A true split that takes all the data to find has
    a low share, like a false one.

    Args:
        data: One sequence, many, or their `Counts`.
        method: How to choose each tree, as in `fit`.
        resamples: How many trees to fit.
        resampling: "block" deals the data into halves. "parametric" draws data of the same shape from the fitted
            model and counts every split. That tells how often the tree would be found if it were true, and is no
            evidence that it is.
        block: About how long a block is. By default a twentieth of the data.
        max_depth: As in `fit`.
        boundary: As in `fit`.
        alphabet: As in `fit`.
        rng: A seed or a NumPy generator. A seed gives the same shares whatever the executor.
        executor: A `concurrent.futures.Executor` or a Dask client.

    Returns:
        For each word that is internal in the fit to all the data, or that counted in any resample, the share of
        resamples in which it counted. The highest come first.

    Raises:
        DataError: If the data cannot be read, or is a single block.
        OptionError: If an option makes no sense, or the counts have no sequences.

    Examples:
        >>> shares = ct.stability("aab" * 100, resamples=10, rng=0)
        >>> shares[()], shares["a",]
        (1.0, 1.0)

    References:
        Meinshausen and Bühlmann (2010). Stability selection. Journal of the Royal Statistical Society B 72, 417–473.
    """
    require_whole("resamples", resamples, 1)
    require_choice("resampling", resampling, get_args(Resampling))
    if block is not None:
        require_whole("block", block, 2)
        if resampling != "block":
            raise OptionError("block applies only to resampling='block'")
    counts, max_depth = as_counts(data, max_depth, boundary, alphabet)
    sequences = with_sequences(counts, "stability").data
    model = fit(counts, method, max_depth=max_depth)
    if resampling == "block":
        sequences, source = independent_cases(sequences), None
    else:
        counts.require_whole("parametric resampling")
        sequences, source = _written_out(sequences), model.laws

    plan = _Plan(sequences, method, counts.max_depth, max_depth, counts.boundary, block, source)
    seeds = as_generator(rng).integers(2**63, size=resamples)
    batches = np.array_split(seeds, min(resamples, _MAX_JOBS))
    results = threads.map_jobs("resampling", partial(_resample, plan), batches, executor, size=counts.n)
    return _shares(model, [tree for trees in results for tree in trees])


def _written_out(data: Sequences) -> Sequences:
    """With a sequence for each copy, since each is to be drawn anew."""
    distinct = merge_copies(data)
    if distinct.frequencies is None:
        return distinct
    require_size(int(distinct.frequencies @ (distinct.lengths + 1)))
    copies = np.arange(len(distinct)).repeat(distinct.frequencies.astype(np.int64))
    return with_frequencies(distinct[copies], np.ones(len(copies)))


def _resample(plan: _Plan, seeds: np.ndarray) -> list[Tree]:
    """For each seed, the tree whose `internal` marks the splits that count."""
    counts = SequenceCounts(plan.data, plan.counted_depth, plan.boundary)
    refit = partial(fit, method=plan.method, max_depth=plan.max_depth)
    trees = []
    for generator in map(np.random.default_rng, seeds):
        if plan.source is None:
            first, second = _halves(counts, plan.block, generator)
            nodes = refit(counts.of(*first)).nodes
            held_out = count_on_tree(nodes.tree, *second, counts.skip, 0, len(second[0]))
            trees.append(_only(nodes.tree, _is_confirmed(nodes, held_out)))
        else:
            codes = counts.codes.copy()
            redraw(plan.source, generator, codes)
            tree = refit(counts.of(codes)).tree
            trees.append(_only(tree, tree.internal))
    return trees


def _halves(
    counts: SequenceCounts, block: int | None, generator: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray | None]]:
    """The codes and weights of two parts that share no position. Independent copies are dealt one by one."""
    starts, sizes, amounts = _blocks(counts, block)
    is_weighted = counts.summary.weighting == "weights"
    copies = np.ones(len(starts), np.int64) if is_weighted else amounts.astype(np.int64)
    if copies.sum() < 2:
        raise DataError(
            "the data makes only one block, so it cannot be cut in two: give more, or a lower block"
        )
    # One copy of each block is dealt evenly, so that neither half can be empty.
    first = generator.binomial(copies - 1, 0.5) + generator.permutation(len(copies)) % 2
    if len(copies) == 1:
        first = copies // 2

    def part(taken: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Each block brings the position before it: the start marker, or else a place for a gap."""
        lengths = sizes[taken > 0] + 1
        codes = stretches(counts.codes, starts[taken > 0] - 1, lengths)
        befores = lengths.cumsum() - lengths
        codes[befores[codes[befores] < counts.k]] = counts.k + 1
        codes.flags.writeable = False
        if counts.weights is None:
            return codes, None
        return codes, (amounts / copies * taken)[taken > 0].repeat(lengths)

    return [part(first), part(copies - first)]


def _blocks(counts: SequenceCounts, block: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each block begins, its length, and its weight or frequency. Each holds a position that counts."""
    edges = counts.sequence_starts()
    lengths = np.diff(edges) - 1
    if block is None:
        block = max(int(counts.n) // _BLOCKS, 10 * counts.skip, 10)
    pieces = np.maximum(np.round(lengths / block), 1).astype(np.int64)
    sequence, piece = np.arange(len(lengths)).repeat(pieces), ranges(np.zeros_like(pieces), pieces)
    low, high = (
        edges[sequence] + 1 + lengths[sequence] * (piece + end) // pieces[sequence] for end in (0, 1)
    )
    # A position counts if it and the `skip` before it are symbols of the block.
    markers = np.cumsum(counts.codes >= counts.k)
    before = np.append(0, np.cumsum(markers[counts.skip + 1 :] == markers[: -counts.skip - 1]))
    is_used = before[np.maximum(high - counts.skip - 1, 0)] > before[np.minimum(low - 1, len(before) - 1)]
    low, high = low[is_used], high[is_used]
    return low, high - low, np.ones(len(low)) if counts.weights is None else counts.weights[low]


def _is_confirmed(nodes: CountTree, held_out: CountTree) -> np.ndarray:
    """Whether each node's subtree predicts the held-out counts better than the node's own law."""
    tree, seen, new = nodes.tree, nodes.counts, held_out.counts
    # Witten–Bell smoothing: each law borrows from its parent's, by the number of symbols that it has seen.
    borrowed = np.maximum(seen.sizes, 1)
    totals = seen.totals + borrowed
    laws = Laws(tree, seen.with_values(seen.values / totals[seen.owners]), borrowed / totals)
    logs = np.log(laws.at(new.owners, new.symbols))
    gains = new.sum(new.values * (logs - logs[held_out.above]))
    return tree.internal & (fold(tree, tree.sum_children(gains)) > TIE)


def _only(tree: Tree, counted: np.ndarray) -> Tree:
    """The internal nodes, of which only those that count stay marked."""
    return tree.subtree(tree.internal | (tree.parent < 0), counted)[0]


def _shares(model: Model, trees: list[Tree]) -> dict[Word, float]:
    fitted = _only(model.tree, model.tree.internal)
    every = covering([fitted, *trees])

    def splits(tree: Tree) -> np.ndarray:
        return follow(every, tree)[0][tree.internal]

    shares = np.bincount(np.concatenate([splits(tree) for tree in trees]), minlength=len(every)) / len(trees)
    is_listed = shares > 0
    is_listed[splits(fitted)] = True
    listed = zip(WordMap(model.alphabet, every, is_listed, int), shares[is_listed].tolist(), strict=True)
    return dict(sorted(listed, key=lambda item: -item[1]))
