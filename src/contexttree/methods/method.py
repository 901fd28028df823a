"""What every way of choosing a tree has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import Field, fields, is_dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np

from contexttree.counting.counts import Counts
from contexttree.counting.cut import Cut
from contexttree.counting.phase_counts import PhaseCounts
from contexttree.methods.pruning import Scores, checked, keep, prune
from contexttree.models.fitting import Fitting, MethodRecord, Phase
from contexttree.models.model import Model
from contexttree.models.sparse import SparseModel
from contexttree.trees.count_tree import CountTree
from contexttree.trees.sparse_tree import SparseTree


class Selection(NamedTuple):
    """A chosen tree with its counts, and what the model should say about the choice."""

    nodes: CountTree
    criterion: float | None
    details: dict[str, float | str]
    smoothing: np.ndarray | None = None
    """The smoothing's coefficients, if the method has tuned them."""
    rule: MethodRecord | None = None
    """The criterion that pruned the tree, for `explain`."""
    shape: SparseTree | None = None
    """In a sparse tree, the sets that `nodes` spells out."""

    def model(self, counts: Counts, method: MethodRecord, max_depth: float) -> Model:
        fitting = Fitting(
            method=method,
            rule=self.rule,
            details=self.details,
            criterion=self.criterion,
            max_depth=None if max_depth == math.inf else int(max_depth),
            boundary=counts.boundary,
            data=counts.summary,
            dropped=counts.dropped,
            smoothing=None if self.smoothing is None else self.smoothing.tolist(),
            phase=Phase(counts.phase, counts.whole.period, counts.n)
            if isinstance(counts, PhaseCounts)
            else None,
        )
        if self.shape is not None:
            return SparseModel(self.nodes, counts.alphabet, fitting, counts.stimuli, self.shape)
        return Model(self.nodes, counts.alphabet, fitting, counts.stimuli)


class Method(ABC):
    """Any way to choose a tree from counts. Most are a `Criterion`, which is the easier to write.

    Examples:
        >>> class TwoPasses(ct.Method):
        ...     "BIC, within the depth that algorithm Context finds."
        ...     def select(self, counts, max_depth):
        ...         depth = ct.Context().select(counts, max_depth).nodes.tree.depth
        ...         return ct.BIC().select(counts, depth)
        >>> ct.fit("aab" * 100, TwoPasses()).depth
        2
    """

    serves_forests: ClassVar[bool] = False
    """Whether `select` can take the counts of many samples at once, and give a tree for each."""
    needs_sequences: ClassVar[bool] = False
    """Whether it holds data out or resamples it, so that streamed counts cannot serve it."""

    @abstractmethod
    def select(self, counts: Counts, max_depth: float) -> Selection:
        """Choose a tree no deeper than `max_depth`, which is a whole number or infinity."""

    def default_depth(self, n: float, k: int) -> float:
        """The depth limit when the caller gives none, for n positions over k symbols."""
        return math.inf

    def depth_limit(self, counts: Counts, max_depth: float | None) -> float:
        """The caller's limit, or else the default."""
        return self.default_depth(counts.n, counts.branches) if max_depth is None else max_depth

    def fit(self, counts: Counts, max_depth: float | None) -> Model:
        """The model on the tree that `select` chooses. `ct.fit` calls this."""
        max_depth = self.depth_limit(counts, max_depth)
        return self.select(counts, max_depth).model(counts, self.record(), max_depth)

    def record(self) -> MethodRecord:
        """What a model remembers of this method."""
        options = {name: value for name, value in self._options().items() if _is_plain(value)}
        return MethodRecord(type(self).__name__, str(self), options)

    def __str__(self) -> str:
        """As it would be written in Python, without the options that are at their defaults."""
        options = [
            f"{name}={getattr(value, '__name__', repr(value))}" for name, value in self._options().items()
        ]
        return f"{type(self).__name__}({', '.join(options)})"

    def _options(self) -> dict[str, Any]:
        declared: Iterable[Field[Any]] = fields(self) if is_dataclass(self) else ()
        given = {f.name: getattr(self, f.name) for f in declared if getattr(self, f.name) != f.default}
        return {name: _as_builtin(value) for name, value in given.items()}


def _as_builtin(value: Any) -> Any:
    """NumPy's numbers and strings as Python's own."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    return str(value) if isinstance(value, str) else value


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))


class Criterion(Method):
    """A method that scores each node and keeps the tree of the highest total. To write one, give `score`.

    Examples:
        >>> class CostlyDepth(ct.Criterion):
        ...     def score(self, nodes):
        ...         return ct.Scores(leaf=nodes.log_likelihoods, split=-2.0 * (1 + nodes.tree.depths))
        >>> ct.fit("aab" * 100, CostlyDepth(), max_depth=8).depth
        2
    """

    serves_forests = True

    @abstractmethod
    def score(self, nodes: CountTree) -> Scores:
        """What each candidate node is worth as a leaf, and what splitting it adds to its children's worth.

        Args:
            nodes: The candidates, root first. It has the sample size `n` and the alphabet's size `k`, and arrays
                with an item for each node: `totals`, N(w); `log_likelihoods`, L(w) in nats; `log_kt`; `gains`, the
                nats that a node's own law saves over its parent's; `tree.depths`; and `tree.is_marker`, which is
                true for the start and gap contexts.

        Returns:
            `Scores` in nats: each is a number, or an array with an item for each node. The tree of the highest
            V(w) = max(leaf(w), split(w) + Σ_b V(bw)) is kept, where the sum is over the children that were seen.
            A tie prunes.
        """

    def cut(self, n: float, k: int) -> Cut:
        """Which splits cannot pay, so that the search may skip them. It is only for speed.

        By default only a node that one symbol always follows is skipped. A cut that skips a split which `score`
        would have kept gives a wrong tree.

        Args:
            n: The number of positions counted.
            k: The number of symbols.
        """
        return Cut()

    def start_price(self, n: float, k: int) -> float:
        """The nats that a start context must gain to have a law of its own. By default, BIC's price of a leaf."""
        return bic_price(n, k)

    def details(self, n: float, k: int) -> dict[str, float | str]:
        """Figures for the model's summary, such as a threshold."""
        return {}

    def select(self, counts: Counts, max_depth: float) -> Selection:
        return self.choose(counts.candidates(self.cut_for(counts, max_depth)))

    def cut_for(self, counts: Counts, max_depth: float) -> Cut:
        """`cut` within a depth limit, loosened where nodes have fewer than k children and so are cheaper to split."""
        cut = self.cut(counts.n, counts.k)._replace(max_depth=max_depth)
        if counts.branches >= counts.k or cut.min_gain < 0:
            return cut
        share = (counts.branches - 1) / (counts.k - 1)
        return cut._replace(min_gain=share * cut.min_gain, child_price=share * cut.child_price)

    def choose(self, nodes: CountTree) -> Selection:
        """The best subtree of these candidates."""
        n, k, scores = nodes.n, nodes.k, checked(self.score(nodes), len(nodes.tree))
        values, _, internal = prune(nodes.tree, scores)
        value, has_own_law = float(values[0]), scores.has_own_law
        del scores, values, _  # they take as much memory as the tree to come
        chosen = keep(nodes, internal, self.start_price(n, k), has_own_law)
        return Selection(chosen, value, self.details(n, k), rule=self.record())


def bic_price(n: float, k: int) -> float:
    """The price f of one leaf at scale 1."""
    return (k - 1) / 2 * math.log(n)
