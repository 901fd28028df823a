"""Count once, select many times: what a method may ask of the data."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Literal, TypeGuard, get_args

from contexttree.counting.cut import Cut
from contexttree.counting.tally import Tally
from contexttree.data.alphabet import Alphabet
from contexttree.data.summary import DataSummary
from contexttree.errors import DataError, OptionError, require_choice, require_whole
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Tree

Boundary = Literal["start", "condition"]


class Counts(ABC):
    """How often each symbol a followed each word w, N(w, a), at every depth. `count` makes them.

    Shallow levels are counted at once. Deeper ones are counted where a method needs them, and kept for
    the next method. `a + b` gives the counts of both, and `a - b` takes some away. Counts that were streamed,
    added up or loaded no longer hold their sequences, so nothing can be held out from them.

    Attributes:
        alphabet: The symbols.
        n: The number of positions counted.
        max_depth: The longest word counted, or None.
        boundary: How the first symbols of a sequence were treated, as in `fit`.

    Examples:
        >>> ct.count("abab", max_depth=1) + ct.count("abc", max_depth=1)
        <Counts: 7 positions over {'a', 'b', 'c'}>
    """

    n: float
    dropped: int
    """How many sequences boundary="condition" leaves out whole."""

    def __init__(
        self,
        alphabet: Alphabet,
        summary: DataSummary,
        max_depth: float | None,
        boundary: Boundary,
        stimuli: Alphabet | None = None,
    ) -> None:
        check_options(max_depth, boundary)
        if not summary.symbols:
            raise DataError("the data is empty: it holds no symbol")
        self.alphabet, self.k, self.summary = alphabet, len(alphabet), summary
        self.stimuli = stimuli
        """The alphabet of the contexts, if that is not the alphabet of the symbols that they predict."""
        self.context_alphabet = alphabet if stimuli is None else stimuli
        self.branches = self.context_alphabet.n_states
        """How many children a node can have, markers aside."""
        self.max_depth, self.boundary = max_depth, boundary
        self.skip = int(max_depth or 0) if boundary == "condition" else 0
        """A position counts only if it directly follows this many symbols."""
        self._trees: list[tuple[Cut, CountTree]] = []

    @abstractmethod
    def __add__(self, other: Counts) -> Counts: ...

    @abstractmethod
    def __sub__(self, other: Counts) -> Counts: ...

    def __radd__(self, other: int) -> Counts:
        """So that `sum` works."""
        return self if other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"<Counts: {self.n:,.0f} positions over {self.alphabet.preview()}>"

    @abstractmethod
    def tally(self) -> Tally:
        """The counts at the depth limit alone, from which all others follow."""

    def on(self, tree: Tree) -> CountTree:
        """The counts at the nodes of a tree, and at every seen child of its internal nodes."""
        return replace(self._count_on(tree), has_end=self.context_alphabet.has_end)

    def candidates(self, cut: Cut) -> CountTree:
        """A tree that holds every split within the cut, with all the seen children of each."""
        cut = cut.normalized()
        for known, tree in self._trees:
            if known.covers(cut):
                return tree
        tree = replace(self._grow(cut), has_end=self.context_alphabet.has_end)
        self._trees.append((cut, tree))
        return tree

    def prepare(self, cuts: list[Cut]) -> None:
        """Search once for several cuts that are about to be asked for."""
        for depth in {cut.max_depth for cut in cuts}:
            alike = [cut for cut in cuts if cut.max_depth == depth]
            self.candidates(Cut(*map(min, zip(*alike, strict=True))))

    def require_whole(self, purpose: str) -> None:
        """Refuse weighted counts, in the name of what cannot use them."""
        if self.summary.weighting == "weights":
            raise OptionError(
                f"{purpose} needs whole counts, so it cannot use weights; it can use frequencies"
            )

    def _require_positions(self) -> None:
        if not self.n:
            raise DataError(
                f"boundary='condition' skips the first {self.skip} symbols of each sequence and after each gap, "
                "which leaves nothing: lower max_depth, or use boundary='start'"
            )

    @abstractmethod
    def _grow(self, cut: Cut) -> CountTree: ...

    @abstractmethod
    def _count_on(self, tree: Tree) -> CountTree: ...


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
