"""The one bottom-up pass: V(w) = max(leaf(w), split(w) + Σ_b V(bw))."""

from typing import NamedTuple

import numpy as np

from contexttree.errors import OptionError
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import kernel
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Tree

TIE = 1e-9
"""Scores this close are equal, and a tie prunes."""


class Scores(NamedTuple):
    """What a criterion makes of each node.

    Examples:
        >>> class FlatPrice(ct.Criterion):
        ...     def score(self, nodes):
        ...         return ct.Scores(leaf=nodes.log_likelihoods, split=-4.0)
        >>> ct.fit("aab" * 100, FlatPrice()).depth
        2
    """

    leaf: np.ndarray
    """Its value as a leaf."""
    split: np.ndarray
    """What splitting it adds to the values of its stored children."""
    has_own_law: np.ndarray | None = None
    """False for a leaf that falls back on its parent. By default none does."""


def checked(scores: Scores, size: int) -> Scores:
    """With an item for each node, as the pass takes on trust: these may come from a user's own criterion."""
    if not isinstance(scores, Scores):
        raise OptionError(
            f"a criterion's score must return ct.Scores(leaf, split), not a {type(scores).__name__}"
        )
    try:
        leaf, split = (np.broadcast_to(np.asarray(values, float), size) for values in scores[:2])
    except TypeError, ValueError:
        raise OptionError(
            f"a criterion's scores must be numbers, or arrays of one for each of {size:,} nodes"
        ) from None
    if np.isnan(leaf.min()) or np.isnan(split.min()):
        raise OptionError("a criterion's scores hold NaN")
    return scores._replace(leaf=leaf, split=split)


class Pruned(NamedTuple):
    values: np.ndarray
    """V(w)."""
    with_memory: np.ndarray
    """split(w) + Σ_b V(bw)."""
    internal: np.ndarray
    """Whether w and all its ancestors are active."""


def prune(tree: Tree, scores: Scores, mix: bool = False) -> Pruned:
    """With `mix` the scores are logarithms, and the two terms are added instead of the larger being kept."""
    pruned = Pruned(np.array(scores.leaf, float), np.array(scores.split, float), np.array(tree.internal))
    quickest(_prune, len(tree))(tree.parent, mix, *pruned)
    return pruned


@kernel
def _prune(
    parent: np.ndarray, mix: bool, values: np.ndarray, with_memory: np.ndarray, active: np.ndarray
) -> None:
    for w in range(len(parent) - 1, -1, -1):  # children come after their parents
        active[w] &= mix or with_memory[w] > values[w] + TIE
        if active[w]:
            values[w] = np.logaddexp(values[w], with_memory[w]) if mix else with_memory[w]
        if parent[w] >= 0:
            with_memory[parent[w]] += values[w]
    for w in range(len(parent)):
        active[w] &= parent[w] < 0 or active[parent[w]]


def keep(
    nodes: CountTree, internal: np.ndarray, start_price: float, has_own_law: np.ndarray | None = None
) -> CountTree:
    """These internal nodes, with those of their children that have a law of their own."""
    tree = nodes.tree
    listed = nodes.counts.sizes > 0 if has_own_law is None else has_own_law | tree.is_marker
    stored = internal | (internal[tree.parent] & listed) | (tree.parent < 0)
    starts = np.flatnonzero(stored & tree.is_marker)
    stored[starts[nodes.gains_of(starts) <= start_price + TIE]] = False
    return nodes.subtree(stored, internal)
