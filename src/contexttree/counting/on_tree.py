"""Counts on a tree that is already known."""

import numpy as np

from contexttree.runtime import threads
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows, sum_by_key
from contexttree.trees.tree import Tree
from contexttree.trees.walk import Walker


def count_on_tree(tree: Tree, codes: np.ndarray, weights: np.ndarray | None, skip: int) -> CountTree:
    """The counts at the nodes of a tree, and at every seen child of its internal nodes."""
    k, walker, depths = tree.k, Walker.over(tree), tree.depths
    width = (k + 3) * k
    markers = np.flatnonzero(codes >= k)

    def tally(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """By node reached, by the child beyond it if there is one (from 1), and by next symbol."""
        positions = np.arange(start, stop)
        counted = codes[start:stop] < k
        if skip:
            counted &= positions - markers[markers.searchsorted(positions, "right") - 1] > skip
        nodes = walker.locate(codes, start, stop)[counted].astype(np.int64)
        positions = positions[counted]
        beyond = (codes[positions - depths[nodes] - 1].astype(np.int64) + 1) * tree.internal[nodes]
        return sum_by_key(
            nodes * width + beyond * k + codes[positions], None if weights is None else weights[positions]
        )

    keys, values = sum_by_key(
        *map(np.concatenate, zip(*threads.map_slices("counting", len(codes), tally), strict=True))
    )
    places, symbols = np.divmod(keys, k)
    nodes, beyond = np.divmod(places, k + 3)
    new, numbers = np.unique(places[beyond > 0], return_inverse=True)
    nodes[beyond > 0] = len(tree) + numbers
    edges = np.append(tree.parent, new // (k + 3)), np.append(tree.symbol, new % (k + 3) - 1)
    grown, order = Tree.from_edges(k, *edges, np.append(tree.internal, np.zeros(len(new), bool)))
    own = Rows.from_keys(k, len(grown), *sum_by_key(np.argsort(order)[nodes] * k + symbols, values))
    return CountTree.from_own_counts(grown, own)
