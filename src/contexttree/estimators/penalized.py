"""Penalized maximum likelihood: BIC, AIC, and any other price per leaf."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

import numpy as np

from contexttree.counting.cut import Cut
from contexttree.errors import OptionError, require_choice, require_positive
from contexttree.estimators.method import Criterion, bic_price
from contexttree.estimators.pruning import Scores
from contexttree.trees.count_tree import CountTree

Dimension = Literal["complete", "leaves", "parameters"]


class PerLeaf(Criterion):
    """Log-likelihood less a price f for each leaf of the complete tree."""

    @abstractmethod
    def price(self, n: float, k: int) -> float: ...

    def score(self, nodes: CountTree) -> Scores:
        tree, f = nodes.tree, self.price(nodes.n, nodes.k)
        # A start child inherits its parent's law and gives up its gain, or pays for its own.
        leaf = nodes.log_likelihoods - np.where(tree.is_marker, np.minimum(nodes.gains, f), f)
        unseen = nodes.k - tree.sum_children(~tree.is_marker)
        return Scores(leaf, -f * unseen)

    def cut(self, n: float, k: int) -> Cut:
        return Cut((k - 1) * self.price(n, k), additive=True)

    def start_price(self, n: float, k: int) -> float:
        return self.price(n, k)

    def details(self, n: float, k: int) -> dict[str, float | str]:
        return {"leaf_price": self.price(n, k)}


@dataclass(frozen=True)
class BIC(PerLeaf):
    """The Bayesian information criterion: each leaf costs f = scale · (k − 1)/2 · ln n.

    Args:
        scale: Multiplies the penalty. Lower gives larger trees.
        dimension: What is charged: every leaf of the "complete" tree, only the seen "leaves", or the
            non-zero "parameters" and the seen nodes, which suits large alphabets.
    """

    scale: float = 1.0
    dimension: Dimension = "complete"

    def __post_init__(self) -> None:
        require_positive("scale", self.scale)
        require_choice("dimension", self.dimension, get_args(Dimension))

    def price(self, n: float, k: int) -> float:
        return float(self.scale) * bic_price(n, k)

    def score(self, nodes: CountTree) -> Scores:
        if self.dimension == "complete":
            return super().score(nodes)
        split = np.zeros(len(nodes.tree))
        if self.dimension == "leaves":
            return Scores(nodes.log_likelihoods - self.price(nodes.n, nodes.k), split)
        split[nodes.tree.roots :] = -self.scale * math.log(nodes.k)
        parameter = self.scale * (math.log(nodes.n) / 2 + math.log(nodes.k))
        return Scores(nodes.log_likelihoods - parameter * nodes.counts.sizes + split, split)

    def cut(self, n: float, k: int) -> Cut:
        if self.dimension == "complete":
            return super().cut(n, k)
        # A split that gains anything has two seen children: one more leaf, two more nodes, and no fewer
        # non-zero counts.
        return Cut(
            self.price(n, k) if self.dimension == "leaves" else 2 * self.scale * math.log(k), additive=True
        )

    def details(self, n: float, k: int) -> dict[str, float | str]:
        return {} if self.dimension == "parameters" else super().details(n, k)


@dataclass(frozen=True)
class AIC(PerLeaf):
    """Akaike's criterion: each leaf costs k − 1. It is not consistent, and keeps large trees."""

    def price(self, n: float, k: int) -> float:
        return k - 1.0


@dataclass(frozen=True)
class Penalized(PerLeaf):
    """Your own penalty.

    Args:
        penalty: The price of one leaf in nats, or a function of n and k that gives it.
    """

    penalty: float | Callable[[float, int], float]

    def price(self, n: float, k: int) -> float:
        price = self.penalty(n, k) if callable(self.penalty) else self.penalty
        if not isinstance(price, Real) or not 0 <= float(price) < math.inf:
            raise OptionError(f"penalty must be a number, 0 or more, not {price!r}")
        return float(price)
