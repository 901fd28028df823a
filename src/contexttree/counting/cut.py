"""The cut bound: what a method promises not to care about, which makes unlimited depth cheap."""

import math
import operator
from typing import NamedTuple

import numpy as np

from contexttree.errors import DataError
from contexttree.runtime import memory
from contexttree.runtime.jit import helper, signed, unsigned

MAX_NODES = 200_000_000

_SLOP = 1e-4  # above any rounding error in a log-likelihood; a looser cut only costs time
_X_LOG_X = np.arange(4096) * np.log(np.maximum(np.arange(4096), 1))


class Cut(NamedTuple):
    """A node keeps its children only if it, or a node below it, has a split that is worth a look.

    Examples:
        >>> class FlatPrice(ct.Criterion):
        ...     def score(self, nodes):
        ...         return ct.Scores(leaf=nodes.log_likelihoods, split=-4.0)
        ...     def cut(self, n, k):
        ...         return ct.Cut(min_gain=4.0, additive=True)
        >>> ct.fit("aab" * 100, FlatPrice()).depth
        2
    """

    min_gain: float = 0.0
    """The least gain in log-likelihood of such a split. If negative, every split counts, even of a node
    that is always followed by the same symbol."""
    additive: bool = False
    """Whether every split is charged at least `min_gain`, so that a node must repay its ancestors."""
    min_count: float = 0.0
    """The least N(w) of such a split."""
    max_depth: float = math.inf
    child_price: float = 0.0
    """What a split is charged besides, for each seen child after the second."""
    parameter_price: float = 0.0
    """And for each non-zero count that its children have more than it has."""
    chain_price: float = 0.0
    """Under an additive cut, what a split is charged that has only one seen child."""

    def normalized(self) -> Cut:
        """With the types that the kernels are compiled for."""
        return Cut(float(self.min_gain), bool(self.additive), *map(float, self[2:]))

    def covers(self, other: Cut) -> bool:
        """Whether a tree grown to this cut serves the other."""
        return self.max_depth == other.max_depth and all(map(operator.le, self, other, strict=True))


def require_room(nodes: int, entries_each: float) -> None:
    """Refuse a cut so loose that its tree could not be held and scored."""
    advice = "set a lower max_depth (--max-depth), or a higher penalty"
    if nodes > MAX_NODES:
        raise DataError(f"the tree would have over {MAX_NODES:,} nodes: {advice}")
    memory.require(nodes * (80 + 56 * entries_each), f"a tree of {nodes:,} nodes", advice)


@helper
def price(cut: Cut) -> float:
    return max(cut.min_gain - _SLOP, 0.0) if cut.min_gain >= 0 else cut.min_gain


@helper
def is_open(cut: Cut, depth: int, count: float, loss: float) -> bool:
    """Whether to look below a node. Its loss, −L(w), bounds all that its descendants can gain."""
    return depth < cut.max_depth and count >= cut.min_count and loss > price(cut)


@helper
def is_fruitful(cut: Cut, gain: float) -> bool:
    return gain > cut.min_gain - _SLOP


@helper
def x_log_x(x: float) -> float:
    whole = signed(x)
    return _X_LOG_X[unsigned(whole)] if whole < len(_X_LOG_X) and whole == x else x * math.log(x)
