"""Hanging subtrees under the deepest leaves of a tree."""

from typing import NamedTuple

import numpy as np

from contexttree.counting.cut import require_room
from contexttree.data.sequences import ranges
from contexttree.runtime import threads
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import SYMBOL, Rows
from contexttree.trees.tree import Tree


class Forest(NamedTuple):
    """Subtrees, and for each root the name of the leaf that it stands for."""

    nodes: CountTree
    names: np.ndarray


def graft(top: CountTree, names: np.ndarray, forests: list[Forest]) -> CountTree:
    """`names` has one for each node of the top. The list is emptied, so that each forest goes once it is copied."""
    if not forests:
        return top
    if len(top.tree) == len(forests) == 1:
        return forests.pop().nodes
    size = len(top.tree) + sum(len(nodes.tree) - len(roots) for nodes, roots in forests)
    require_room(size, sum(len(nodes.counts.values) for nodes, _ in forests) / size)
    places = _places(names, forests)
    parent, symbol, offsets = np.empty(size, np.int64), np.empty(size, np.int64), np.zeros(size + 1, np.int64)
    internal = np.empty(size, bool)
    parts = [(top, np.arange(len(top.tree)), 0)]
    parts += [(nodes, own, len(roots)) for (nodes, roots), own in zip(forests, places, strict=True)]
    forests.clear()
    for nodes, own, roots in parts:
        tree, new = nodes.tree, own[roots:]
        parent[new], symbol[new] = own[tree.parent[roots:]], tree.symbol[roots:]
        internal[own], offsets[1:][own] = tree.internal, np.diff(nodes.counts.offsets)
    parent[: top.tree.roots] = -1
    offsets.cumsum(out=offsets)
    symbols, values = np.empty(offsets[-1], SYMBOL), np.empty(offsets[-1])

    def copy_counts(_: int) -> None:
        nodes, own, roots = parts.pop()
        counts = nodes.counts.part(slice(roots, len(own)))
        entries = ranges(offsets[own[roots:]], counts.sizes)
        symbols[entries], values[entries] = counts.symbols, counts.values

    threads.for_each(copy_counts, range(len(parts)), len(values))
    return CountTree(Tree(top.tree.k, parent, symbol, internal), Rows(top.k, offsets, symbols, values))


def _places(names: np.ndarray, forests: list[Forest]) -> list[np.ndarray]:
    """For each forest, where its nodes go. Breadth first, that is by depth and then by the leaf above them."""
    by_name = np.argsort(names)
    leaves = [by_name[names.searchsorted(forest.names, sorter=by_name)] for forest in forests]
    keys = [_keys(nodes.tree, own, len(names)) for (nodes, _), own in zip(forests, leaves, strict=True)]
    ends = np.cumsum([len(own) for own in keys])
    places = np.concatenate(keys)
    del keys
    places[np.argsort(places, kind="stable")] = np.arange(len(names), len(names) + len(places))
    return list(map(np.append, leaves, np.split(places, ends[:-1])))


def _keys(tree: Tree, leaves: np.ndarray, width: int) -> np.ndarray:
    tree = tree.bare()
    return (tree.depths * width + leaves[tree.root_of])[tree.roots :]
