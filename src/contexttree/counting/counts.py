"""Count once, select many times."""

import copy
import math
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from contexttree.counting.cut import Cut
from contexttree.counting.forest import graft, grow_forests
from contexttree.counting.on_tree import count_on_tree
from contexttree.counting.table import Shape, shallow_tree, survey, tabulate
from contexttree.data.alphabet import Symbol
from contexttree.data.packing import MAX_POSITIONS
from contexttree.data.sequences import Data, Sequences, as_sequences, ranges
from contexttree.errors import DataError, OptionError, require_choice, require_whole
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Tree

Boundary = Literal["start", "condition"]


class Counts:
    """The counts N(w, a) of some data, at every depth.

    Shallow levels are counted at once. Deeper ones are counted where a method needs them, and kept for
    the next method.
    """

    def __init__(
        self, data: Sequences, max_depth: float | None, boundary: Boundary, samples: int = 1
    ) -> None:
        """With several `samples`, the data is that many equal parts, each to get a tree of its own."""
        check_depth(max_depth)
        require_choice("boundary", boundary, get_args(Boundary))
        if boundary == "condition" and max_depth in (None, math.inf):
            raise OptionError("boundary='condition' needs a finite max_depth: the number of symbols to skip")
        self.data, self.max_depth, self.boundary = data, max_depth, boundary
        self.alphabet, self.k = data.alphabet, len(data.alphabet)
        self.skip = int(max_depth or 0) if boundary == "condition" else 0
        """A position counts only if it directly follows this many symbols."""
        if not data.summary.symbols:
            raise DataError("the data is empty: it holds no symbol")

        self.codes, self.weights = data.codes, None
        """What the kernels count: a code and, if there are any, a weight for each position."""
        if (multiplicities := data.multiplicities(self.skip)) is not None:
            if not multiplicities.any():
                raise DataError(f"the {data.summary.weighting} are all 0")
            counted = data if multiplicities.all() else data[multiplicities > 0]
            self.codes = counted.codes
            self.weights = np.repeat(multiplicities[multiplicities > 0], counted.lengths + 1)
        self._tabulate(samples)
        if not self.n:
            raise DataError(
                f"boundary='condition' skips the first {self.skip} symbols of each sequence and after each gap, "
                "which leaves nothing: lower max_depth, or use boundary='start'"
            )

    def __repr__(self) -> str:
        return f"<Counts: {self.n:,.0f} positions over {self.alphabet.preview()}>"

    @cached_property
    def dropped(self) -> int:
        """How many sequences boundary="condition" leaves out whole."""
        if not self.skip:
            return 0
        return int(np.count_nonzero(self.data.usable()) - np.count_nonzero(self.data.usable(self.skip)))

    def candidates(self, cut: Cut) -> CountTree:
        """A tree that holds every split within the cut, with all the seen children of each."""
        cut = cut.normalized()
        for known, tree in self._trees:
            if known.covers(cut):
                return tree
        self._trees.append((cut, tree := self._grow(cut)))
        return tree

    def prepare(self, cuts: list[Cut]) -> None:
        """Search once for several cuts that are about to be asked for."""
        for depth in {cut.max_depth for cut in cuts}:
            self.candidates(
                Cut(*map(min, zip(*(cut for cut in cuts if cut.max_depth == depth), strict=True)))
            )

    def on(self, tree: Tree) -> CountTree:
        """The counts at the nodes of a tree, and at every seen child of its internal nodes."""
        return count_on_tree(tree, self.codes, self.weights, self.skip, 0, len(self.codes), grow=True)

    def of(self, codes: np.ndarray, weights: np.ndarray | None = None) -> "Counts":
        """Other positions, such as a fold or a resample, counted in the same way."""
        other = copy.copy(self)
        codes.flags.writeable = False
        other.codes, other.weights = codes, weights
        other._tabulate(1)
        return other

    def sequence_starts(self) -> np.ndarray:
        """Where each sequence that has a symbol begins in `codes`, and then their end."""
        is_start = self.codes == self.k
        return np.r_[0, 2 + np.flatnonzero(is_start[2:] & ~is_start[1:-1]), len(self.codes)]

    def require_whole(self, purpose: str) -> None:
        if self.data.weights is not None:
            raise OptionError(
                f"{purpose} needs whole counts, so it cannot use weights; it can use frequencies"
            )

    def repeated_codes(self, purpose: str) -> np.ndarray:
        """The codes with each sequence as often as it was seen, for resampling."""
        self.require_whole(purpose)
        if self.weights is None:
            return self.codes
        if (size := self.weights.sum()) > MAX_POSITIONS:
            raise DataError(
                f"{purpose} would have to spell out {size:,.0f} symbols, and the limit is {MAX_POSITIONS:,}"
            )
        starts = self.sequence_starts()
        repeats = self.weights[starts[1:] - 1].astype(np.int64)
        return self.codes[ranges(starts[:-1].repeat(repeats), np.diff(starts).repeat(repeats))]

    def _tabulate(self, samples: int) -> None:
        depth = math.inf if self.max_depth is None else self.max_depth
        self._shape = Shape.choose(self.k, len(self.codes), depth, self.skip, samples)
        self._table = tabulate(self.codes, self.weights, self._shape)
        self._sizes = self._table if self.weights is None else tabulate(self.codes, None, self._shape)
        self._trees: list[tuple[Cut, CountTree]] = []
        self.n = float(self._table[0].sum())
        """The number of positions counted."""

    def _grow(self, cut: Cut) -> CountTree:
        shape = self._shape
        fruitful, rows = survey(self._table, shape, cut)
        forests = []
        if rows.size:
            forests = grow_forests(self.codes, self.weights, self._sizes, shape, cut, rows)
            forests = [forest for forest in forests if len(forest.nodes)]
        for forest in forests:
            fruitful[forest.root_rows] = True
        top, top_rows = shallow_tree(self._table, shape, fruitful)
        return graft(top, top_rows, forests, self.codes, shape.depth) if forests else top


def count(
    data: Data,
    *,
    max_depth: float | None = None,
    boundary: Boundary = "start",
    alphabet: Iterable[Symbol] | None = None,
) -> Counts:
    """Count the data once, for any number of calls to `fit`. The options are those of `fit`."""
    return Counts(as_sequences(data, alphabet), max_depth, boundary)


def check_depth(max_depth: float | None) -> None:
    if max_depth not in (None, math.inf):
        require_whole("max_depth", max_depth)
