"""Two trees laid over each other."""

import numpy as np

from contexttree.trees.tree import Tree
from contexttree.trees.walk import follow


def union(one: Tree, other: Tree) -> tuple[Tree, np.ndarray]:
    """The nodes of both, internal where either is. Also gives each one's index in the two trees end to end."""
    reached, is_shared = follow(one, other)
    places = np.where(is_shared, reached, len(one) + np.cumsum(~is_shared) - 1)
    added = np.flatnonzero(~is_shared)
    internal = np.append(one.internal, other.internal[added])
    internal[places] |= other.internal
    parent, symbol = (
        np.append(one.parent, places[other.parent[added]]),
        np.append(one.symbol, other.symbol[added]),
    )
    tree, order = Tree.from_edges(one.k, parent, symbol, internal)
    return tree, np.append(np.arange(len(one)), len(one) + added)[order]
