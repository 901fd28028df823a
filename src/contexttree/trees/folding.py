"""Summing up what lies below each node."""

import numpy as np

from contexttree.trees.tree import Tree


def fold(
    tree: Tree, values: np.ndarray, combine: np.ufunc = np.add, joins: np.ndarray | None = None
) -> np.ndarray:
    """Combine each node's value with the results of its children, or of those that `joins` marks."""
    results = np.array(values)
    for low, high in zip(tree.levels[-2:0:-1], tree.levels[:1:-1], strict=True):
        nodes = slice(low, high) if joins is None else low + np.flatnonzero(joins[low:high])
        combine.at(results, tree.parent[nodes], results[nodes].copy())
    return results
