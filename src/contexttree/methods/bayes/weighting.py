"""Context tree weighting: Q(w) = β·KT(w) + (1 − β)·Π_b Q(bw), and Q = KT at the depth limit."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from contexttree.counting.cut import Cut
from contexttree.errors import OptionError
from contexttree.methods.pruning import Pruned, Scores, prune
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Tree

DEFAULT_DEPTH = 10

EVERY_SPLIT = Cut(min_gain=-1, min_count=2)
"""Below a word seen once every tree gives the same probability, so there Q = KT."""


class Prior(NamedTuple):
    """A node above the depth limit is a leaf with probability β. Both are logarithms: β rounds to 1 from k = 55."""

    stop: float
    split: float
    max_depth: float

    @classmethod
    def of(cls, beta: float | None, k: int, max_depth: float) -> Prior:
        """By default β = 1 − 2^(1−k), as in Kontoyiannis et al."""
        check_beta(beta)
        if beta is not None:
            return cls(math.log(beta), math.log1p(-beta), max_depth)
        split = -max(k - 1, 1) * math.log(2)
        return cls(math.log1p(-math.exp(split)), split, max_depth)

    def stops(self, depths: np.ndarray) -> np.ndarray:
        return np.where(depths < self.max_depth, self.stop, 0.0)

    def scores(self, nodes: CountTree) -> Scores:
        """Whose sum over a tree is the logarithm of its prior times its KT probability."""
        tree, leaf, split = nodes.tree, nodes.log_kt.copy(), np.full(len(nodes.tree), self.split)
        # The nodes come level by level, and the prior charges nothing for a leaf at the depth limit.
        inner, above = _shorter_than(tree, self.max_depth), _shorter_than(tree, self.max_depth - 1)
        leaf[:inner] += np.where(tree.is_marker[:inner], 0.0, self.stop)
        seen = np.bincount(tree.parent[:inner] + 1, ~tree.is_marker[:inner], above + 1)[1:]
        split[:above] += self.stop * (nodes.branches - seen)
        return Scores(leaf, split)

    def mix(self, nodes: CountTree) -> Pruned:
        """ln Q(w) in `values`, and its second term in `with_memory`. An unseen child has Q = 1."""
        leaf = nodes.log_kt + np.where(nodes.tree.internal, self.stop, 0.0)
        return prune(nodes.tree, Scores(leaf, np.full(len(leaf), self.split)), mix=True)


def _shorter_than(tree: Tree, depth: float) -> int:
    """How many nodes are."""
    return int(tree.levels[int(np.clip(depth, 0, len(tree.levels) - 1))])


def check_beta(beta: float | None) -> None:
    if beta is not None and not (isinstance(beta, Real) and 0 < beta < 1):
        raise OptionError(f"beta must be between 0 and 1, not {beta!r}")


def require_likely_stop(beta: float | None) -> None:
    check_beta(beta)
    if beta is not None and beta < 0.5:
        raise OptionError(
            f"the likeliest trees need beta of at least 0.5, or they split unseen words; it is {beta}"
        )
