"""Counts that keep their sequences, so that any depth can be searched and any part held out."""

import copy
import math
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from contexttree.counting.counts import Boundary, Counts, is_limit
from contexttree.counting.cut import Cut
from contexttree.counting.forest import grow, grow_forests
from contexttree.counting.on_tree import count_on_tree
from contexttree.counting.table import QUICK_CELLS, ROOMY_CELLS, UNBROKEN, Shape, tabulate
from contexttree.counting.tallied_counts import add, require_alike, subtract
from contexttree.counting.tally import Tally
from contexttree.counting.targets import Targets
from contexttree.data.sequences import Sequences
from contexttree.errors import OptionError
from contexttree.runtime.threads import Executor
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Tree


class _Table(NamedTuple):
    shape: Shape
    counts: np.ndarray
    sizes: np.ndarray
    """The same without weights."""


class SequenceCounts(Counts):
    def __init__(
        self,
        data: Sequences,
        max_depth: float | None,
        boundary: Boundary,
        samples: int = 1,
        executor: Executor | None = None,
        period: int = 1,
    ) -> None:
        """With several `samples`, the data is that many equal parts, each to get a tree of its own.

        With a `period`, each phase is to get one: see `PhaseCounts`.
        """
        if data.covariates:
            raise OptionError(
                "covariates are for fit, without a period, and for covariate_test: "
                "to use the symbols alone, leave them out or take data.with_covariates(None)"
            )
        stimuli = None if data.responses is None else data.alphabet
        super().__init__(data.outcomes.alphabet, data.summary, max_depth, boundary, stimuli)
        self.data, self.dropped = data, data.too_short(self.skip)
        self.codes, self.weights = data.weighted_codes(self.skip)
        """What the kernels count: a code and, if there are any, a weight for each position."""
        self.period, self._counted = period, data
        if len(self.codes) < len(data.codes):
            self._counted = data[np.asarray(data.multiplicities(self.skip)) > 0]
        self.targets = Targets.of(self._counted, period)
        self._tabulate(samples, executor)
        self._require_positions()

    def __add__(self, other: Counts) -> Counts:
        if not isinstance(other, Counts):
            return NotImplemented
        # Weights are rescaled by the whole sample, which only the sequences can redo to the last digit.
        needs_sequences = not is_limit(self.max_depth) or self.summary.weighting == "weights"
        if not (needs_sequences and isinstance(other, SequenceCounts)):
            return add(self, other)
        require_alike(self, other)
        alphabet = self.context_alphabet.union(other.context_alphabet)
        both = self.data.over(alphabet).followed_by(other.data.over(alphabet))
        return SequenceCounts(both, self.max_depth, self.boundary)

    def __sub__(self, other: Counts) -> Counts:
        return subtract(self, other) if isinstance(other, Counts) else NotImplemented

    def tally(self) -> Tally:
        if self.stimuli is not None:
            raise OptionError("counts of responses cannot be saved or added up: fit the data itself")
        if not is_limit(self.max_depth):
            raise OptionError(
                "counts without a depth limit are as large as their data: give max_depth (--max-depth) to count"
            )
        tally = Tally(self.alphabet, int(self.max_depth), self.boundary)
        tally.add_sequences(self.data)
        return tally

    def on_phase(self, tree: Tree, phase: int | None) -> CountTree:
        """`on`, for the positions of one phase or for all."""
        chosen = None if phase is None or self.targets.roots is None else self.targets.roots == phase
        codes, responses = self.codes, self._counted.responses
        return count_on_tree(
            tree, codes, self.weights, self.skip, 0, len(codes), grow=True, responses=responses, chosen=chosen
        )

    def of(self, codes: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """Other positions, such as a fold or a resample, counted in the same way."""
        other = copy.copy(self)
        codes.flags.writeable = False
        other.codes, other.weights, other._trees = codes, weights, []
        other._tabulate(1)
        return other

    def sequence_starts(self) -> np.ndarray:
        """Where each sequence that has a symbol begins in `codes`, and then their end."""
        is_start = self.codes == self.k
        return np.r_[0, 2 + np.flatnonzero(is_start[2:] & ~is_start[1:-1]), len(self.codes)]

    def counted(self) -> Sequences:
        """The positions that were counted, as sequences with frequencies. After `of`, they are not those of `data`."""
        starts, frequencies = self.sequence_starts(), None
        if self.weights is not None:
            frequencies = np.maximum.reduceat(np.where(self.codes < self.k, self.weights, 0), starts[:-1])
        return self.data._with(
            codes=self.codes, starts=starts, frequencies=frequencies, weights=None, names=None, labels=None
        )

    def _tabulate(self, samples: int, executor: Executor | None = None) -> None:
        self._samples = samples
        self._table = self._table_of(self._shape_within(QUICK_CELLS), executor)
        self.root_totals = self._table.counts[:: self._table.shape.rows].sum(axis=1)
        """The number of positions counted in each tree."""
        self.n = float(self.root_totals[0] if samples > 1 else self.root_totals.sum())

    def _shape_within(self, cells: int) -> Shape:
        depth = math.inf if self.max_depth is None else self.max_depth
        k, trees = len(self.context_alphabet), max(self._samples, self.period)
        shape = Shape.choose(k, self.k, len(self.codes), depth, self.skip, trees, cells)
        return shape if self._samples > 1 else shape._replace(span=UNBROKEN)

    def _table_of(self, shape: Shape, executor: Executor | None = None) -> _Table:
        counts = tabulate(self.codes, self.weights, self.targets, shape, executor)
        sizes = counts if self.weights is None else tabulate(self.codes, None, self.targets, shape)
        return _Table(shape, counts, sizes)

    def _count_on(self, tree: Tree) -> CountTree:
        return self.on_phase(tree, None)

    def _grow(self, cut: Cut) -> CountTree:
        shape, counts, sizes = self._table_for(cut)
        search_below = partial(grow_forests, self.codes, self.weights, self.targets, sizes, shape)
        return grow(counts, shape, cut, search_below)

    def _table_for(self, cut: Cut) -> _Table:
        """Counting again, more deeply, is quicker than a search below most of the deepest words."""
        shape = self._table.shape
        typical_loss = self.root_totals.mean() / (shape.words - shape.inner) * math.log(self.k)
        if 2 * typical_loss > cut.min_gain and cut.max_depth > shape.depth:
            deeper = self._shape_within(ROOMY_CELLS)
            if deeper.depth > shape.depth:
                self._table = self._table_of(deeper)
        return self._table


def with_sequences(counts: Counts, purpose: str) -> SequenceCounts:
    """The same counts, unless their sequences are gone."""
    if not isinstance(counts, SequenceCounts):
        raise OptionError(
            f"{purpose} needs the sequences, and streamed, added, saved or periodic counts have none: "
            "give the data itself (ct.read in Python) and no period, or use a method such as BIC, Context or Slope"
        )
    if counts.stimuli is not None:
        raise OptionError(f"{purpose} cannot take a response: use a method such as BIC, Context or Slope")
    return counts
