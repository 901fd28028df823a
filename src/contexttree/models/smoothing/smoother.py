"""Laws without zeros, for new data: each node gives up part of its counts to its parent's law.

    P(a | w) = (C(w, a) − d·first − e·rest + ρ·K(w, a) + (θ + d·Σ first + e·Σ rest) · P(a | parent)) / total

Here first = min(C, 1) and rest = max(C, 1)^0.3 − 1, a power-law discount as in a Pitman–Yor process, and the total
is C(w) + ρ·K(w) + θ. At a leaf C is the count N, and K is 0. An internal node speaks where its children cannot, so as
in Kneser–Ney smoothing a child's count adds just first + rest to C. The remainder K = N − C is what the children keep,
and a share ρ of it counts too. The constants d, e, θ and ρ are smooth functions of a node's `features`.

That law suits an older symbol that was never seen. For one that is unknown, see `short_pasts`.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from contexttree.models.laws import Laws
from contexttree.runtime.sharing import shared_property
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Block

PRIOR = np.array(
    [
        [-1.0, 1.1, -1.7, 0.7, -0.1, 1.6, 1.9, 0.6, -0.1, 5.2],
        [-4.0, 1.3, 0.1, 1.8, 2.1, -0.9, 0.5, 1.0, -0.1, 1.2],
        [0.8, 2.2, -0.4, 0.7, 2.0, 1.6, -0.6, -2.7, -0.7, -1.2],
        [-1.9, 1.7, -4.1, -1.9, 3.8, 0.8, -1.0, -4.0, -0.8, -1.9],
    ]
)
"""The coefficients of d, e, θ and ρ, where the data says nothing about them. From benchmarks/tuning/smoothing.py."""

ROOT_PRIOR = np.zeros(PRIOR.shape)
"""For the root alone, θ starts near N: far below that, the loss does not tell which way it should move."""
ROOT_PRIOR[2, [0, 2]] = 4

_POWER = 0.3
_WIDEST = 30.0  # logit
_ENOUGH_FOR_A_FACTOR = 30  # counts, for their common factor to be no accident
_MOST_COPIES = 4  # a larger one comes from data that really repeats itself


class Constants(NamedTuple):
    """Their ranges keep every discount below its count."""

    d: np.ndarray
    """Between 0 and 1."""
    e: np.ndarray
    """Between 0 and 3."""
    theta: np.ndarray
    """Above 0."""
    rho: np.ndarray
    """Between 0 and 1."""

    @classmethod
    def of(cls, coefficients: np.ndarray, features: np.ndarray) -> Constants:
        """`coefficients` may have a first axis, with one set for each column of features."""
        logits = np.einsum("ij,jn->in" if coefficients.ndim == 2 else "nij,jn->in", coefficients, features)
        d, e, theta, rho = np.exp(logits.clip(-_WIDEST, _WIDEST, out=logits), out=logits)
        return cls(d / (1 + d), 3 * e / (1 + e), theta, rho / (1 + rho))


def parts(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """first and rest."""
    return np.minimum(counts, 1), np.maximum(counts, 1) ** _POWER - 1


def features(
    k: int,
    depths: np.ndarray,
    internal: np.ndarray,
    seen: tuple[np.ndarray, np.ndarray],
    seen_above: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """A column for each node, from what it and its parent have seen: a count N(w), and a number of different symbols.

    The shifts and factors bring each feature near 0 and 1, so that one prior suits all their coefficients.
    """
    (totals, varieties), (totals_above, varieties_above) = seen, seen_above
    depth, size = np.log1p(depths) - 1.5, np.log1p(totals)
    return np.array(
        [
            np.ones(len(depths)),
            depth,
            size / 4 - 1,
            internal,
            np.log(np.maximum(varieties, 1)) / 2,
            np.log(np.maximum(varieties_above, 1)) / 2 - 0.5,
            (size - np.log1p(totals_above)) / 3,
            np.full(len(depths), math.log(k) / 2 - 1),
            depth**2,
            totals == totals_above,
        ]
    )


def terms(counts: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, ...]:
    """C, first, rest and K, from N and K."""
    own = counts - kept
    return own, *parts(own), kept


def _kept_by_child(counts: np.ndarray) -> np.ndarray:
    first, rest = parts(counts)
    return counts - first - rest


@dataclass(frozen=True)
class Smoother:
    """What the formula needs of a tree."""

    nodes: CountTree
    kept: np.ndarray
    """K(w, a), laid out like the counts."""
    unlisted: np.ndarray
    """Likewise, the counts of an internal node that none of its children holds."""

    @classmethod
    def of(cls, nodes: CountTree, stored: np.ndarray | None = None) -> Self:
        """For all the nodes, or only for some, which include their parents. Those get the same laws either way."""
        stored = np.ones(len(nodes.tree), bool) if stored is None else stored
        top, (kept, unlisted) = nodes.top(stored, _kept_by_child, np.asarray)

        def finish(block: Block) -> None:
            counts, own = block.own.values, block.entries
            kept[own] = np.minimum(kept[own], np.maximum(counts - 1, 0))
            is_internal = top.tree.internal[block.rows].repeat(block.own.sizes)
            unlisted[own] = np.where(is_internal, np.maximum(counts - unlisted[own], 0), 0)

        top.counts.each_block(finish)
        return cls(top, kept, unlisted)

    @shared_property
    def sums(self) -> np.ndarray:
        """A row for each of the `terms`, with its sum at each node."""
        sums = np.empty((4, len(self.nodes.tree)))

        def add(block: Block) -> None:
            sums[:, block.rows] = list(map(block.own.sum, terms(block.own.values, self.kept[block.entries])))

        self.nodes.counts.each_block(add)
        return sums

    @shared_property
    def copies(self) -> int:
        """How many times the whole sample was recorded. An observation is left out together with its copies."""
        counts = self.nodes.counts.values
        if len(counts) < _ENOUGH_FOR_A_FACTOR or counts.min() < 2 or (counts % 1).any():
            return 1
        factor = int(np.gcd.reduce(counts.astype(np.int64)))
        return factor if factor <= _MOST_COPIES else 1

    def laws(self, coefficients: np.ndarray) -> Laws:
        """`coefficients` may have a first axis, with one set for each root."""
        tree, counts = self.nodes.tree, self.nodes.counts
        depths, totals, sizes = tree.depths, counts.totals, counts.sizes
        values, backoff = np.empty(len(counts.values)), np.empty(len(tree))

        def fill(block: Block) -> None:
            own, nodes, parents = block.own, block.rows, tree.parent[block.rows]
            parents = np.where(parents < 0, np.arange(nodes.start, nodes.stop), parents)
            seen, seen_above = (totals[nodes], sizes[nodes]), (totals[parents], sizes[parents])
            d, e, theta, rho = Constants.of(
                coefficients if coefficients.ndim == 2 else coefficients[tree.root_of[nodes]],
                features(counts.k, depths[nodes], tree.internal[nodes], seen, seen_above),
            )
            count, first, rest, kept = terms(own.values, self.kept[block.entries])
            owners, total = own.owners, own.sum(count) + rho * own.sum(kept) + theta
            left = count - d[owners] * first - e[owners] * rest + rho[owners] * kept
            values[block.entries] = left / total[owners]
            backoff[nodes] = (theta + d * own.sum(first) + e * own.sum(rest)) / total

        counts.each_block(fill)
        return Laws(tree, counts.with_values(values), backoff)
