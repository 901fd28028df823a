"""Count once, select many times."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, TypeGuard, get_args

import numpy as np

from contexttree.counting.cut import Cut
from contexttree.counting.forest import Forest, graft, grow_forests
from contexttree.counting.on_tree import count_on_tree
from contexttree.counting.table import Shape, shallow_tree, survey, tabulate
from contexttree.counting.tally import Tally
from contexttree.data.alphabet import Symbol
from contexttree.data.packing import MAX_POSITIONS
from contexttree.data.sequences import Data, Sequences, as_sequences, ranges
from contexttree.data.summary import DataSummary
from contexttree.errors import DataError, OptionError, require_choice, require_whole
from contexttree.runtime import threads
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Tree

Boundary = Literal["start", "condition"]


class Counts:
    """The counts N(w, a) of some data, at every depth.

    Shallow levels are counted at once. Deeper ones are counted where a method needs them, and kept for
    the next method. `a + b` gives the counts of both, and `a - b` takes some away.
    """

    has_sequences = True
    """False for counts that were streamed, added up or loaded."""

    def __init__(
        self,
        data: Sequences,
        max_depth: float | None,
        boundary: Boundary,
        samples: int = 1,
        executor: Any = None,
    ) -> None:
        """With several `samples`, the data is that many equal parts, each to get a tree of its own."""
        self._describe(data, max_depth, boundary)
        self.codes, self.weights = data.weighted_codes(self.skip)
        """What the kernels count: a code and, if there are any, a weight for each position."""
        self._tabulate(samples, executor)
        self._require_positions(self.n)

    def __add__(self, other: "Counts") -> "Counts":
        from contexttree.counting.merging import add

        return add([self, other]) if isinstance(other, Counts) else NotImplemented

    def __radd__(self, other: int) -> "Counts":
        """So that `sum` works."""
        return self if other == 0 else NotImplemented

    def __sub__(self, other: "Counts") -> "Counts":
        from contexttree.counting.merging import subtract

        return subtract(self, other) if isinstance(other, Counts) else NotImplemented

    def __repr__(self) -> str:
        return f"<Counts: {self.n:,.0f} positions over {self.alphabet.preview()}>"

    @property
    def summary(self) -> DataSummary:
        return self.data.summary

    @cached_property
    def dropped(self) -> int:
        """How many sequences boundary="condition" leaves out whole."""
        return self.data.too_short(self.skip)

    def tally(self) -> Tally:
        """The counts at the depth limit alone, from which all others follow."""
        if not is_limit(self.max_depth):
            raise OptionError(
                "counts without a depth limit are as large as their data: give max_depth (--max-depth) to count"
            )
        tally = Tally(self.alphabet, int(self.max_depth), self.boundary)
        tally.add_sequences(self.data)
        return tally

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

    def forget_trees(self) -> None:
        """Free the candidates that were kept for the next method."""
        self._trees.clear()

    def keep_only(self, cut: Cut) -> None:
        """Free all that this cut does not need. Nothing else can be asked afterwards."""
        self.candidates(cut)
        for name in ("_table", "_sizes", "_tally"):
            vars(self).pop(name, None)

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
        if self.summary.weighting == "weights":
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

    def _describe(self, data: Sequences, max_depth: float | None, boundary: Boundary) -> None:
        check_options(max_depth, boundary)
        self.data, self.max_depth, self.boundary = data, max_depth, boundary
        self.alphabet, self.k = data.alphabet, len(data.alphabet)
        self.skip = int(max_depth or 0) if boundary == "condition" else 0
        """A position counts only if it directly follows this many symbols."""
        if not data.summary.symbols:
            raise DataError("the data is empty: it holds no symbol")

    def _require_positions(self, n: float) -> None:
        if not n:
            raise DataError(
                f"boundary='condition' skips the first {self.skip} symbols of each sequence and after each gap, "
                "which leaves nothing: lower max_depth, or use boundary='start'"
            )

    def _tabulate(self, samples: int, executor: Any = None) -> None:
        depth = math.inf if self.max_depth is None else self.max_depth
        self._shape = Shape.choose(self.k, len(self.codes), depth, self.skip, samples)
        self._table = tabulate(self.codes, self.weights, self._shape, executor)
        self._sizes = self._table if self.weights is None else tabulate(self.codes, None, self._shape)
        self._trees: list[tuple[Cut, CountTree]] = []
        self.n = float(self._table[0].sum())
        """The number of positions counted."""

    def _grow(self, cut: Cut) -> CountTree:
        shape = self._shape
        (fruitful, is_seen), rows = survey(self._table, shape, cut)
        codes, forests = self._search(cut, rows) if rows.size else (rows, [])
        for forest in forests:
            fruitful[forest.root_rows] = True
        top, top_rows = shallow_tree(self._table, shape, fruitful, is_seen)
        return graft(top, top_rows, forests, codes, shape.depth) if forests else top

    def _search(self, cut: Cut, rows: np.ndarray) -> tuple[np.ndarray, list[Forest]]:
        """The subtrees under these rows of the table, after the codes that their positions refer to."""
        return self.codes, grow_forests(self.codes, self.weights, self._sizes, self._shape, cut, rows)


class Stream(ABC):
    """Data that can be counted without being held: see `Files`."""

    @abstractmethod
    def count(
        self, max_depth: float | None, boundary: Boundary, alphabet: Iterable[Symbol] | None, executor: Any
    ) -> Counts: ...

    @abstractmethod
    def for_fitting(self, max_depth: float | None, most_symbols: float, executor: Any) -> Data:
        """Its sequences if they serve a fit better and can be held, and otherwise itself.

        With more than `most_symbols`, the method would rather have the sequences.
        """


def count(
    data: Data | Stream,
    *,
    max_depth: float | None = None,
    boundary: Boundary = "start",
    alphabet: Iterable[Symbol] | None = None,
    executor: Any = None,
) -> Counts:
    """Count the data once, for any number of calls to `fit`. The options are those of `fit`.

    With `max_depth`, `Files` are read in pieces, and the counts can be saved.
    """
    check_options(max_depth, boundary)
    threads.check_executor(executor)
    if isinstance(data, Stream):
        return data.count(max_depth, boundary, alphabet, executor)
    if isinstance(data, Counts):
        raise OptionError("this needs the sequences themselves, not their counts")
    return Counts(as_sequences(data, alphabet), max_depth, boundary, executor=executor)


def is_limit(max_depth: float | None) -> TypeGuard[int]:
    return max_depth not in (None, math.inf)


def check_depth(max_depth: float | None) -> None:
    if is_limit(max_depth):
        require_whole("max_depth", max_depth)


def check_options(max_depth: float | None, boundary: Boundary) -> None:
    check_depth(max_depth)
    require_choice("boundary", boundary, get_args(Boundary))
    if boundary == "condition" and not is_limit(max_depth):
        raise OptionError("boundary='condition' needs a finite max_depth: the number of symbols to skip")
