"""Hanging subtrees under the deepest leaves of a tree."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from contexttree.counting.cut import require_room
from contexttree.data.stretches import ranges
from contexttree.runtime import threads
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import SYMBOL, Rows
from contexttree.trees.tree import Tree


class Forest(NamedTuple):
    """Subtrees, and for each root the name of the leaf that it stands for."""

    nodes: CountTree
    names: np.ndarray
    depths: np.ndarray
    """Of each node below the roots."""
    roots: np.ndarray
    """The root of each of those."""


def graft(top: CountTree, names: np.ndarray, forests: list[Forest]) -> CountTree:
    """`names` has one for each node of the top. The list is emptied, so that each forest goes once it is copied."""
    if not forests:
        return top
    if len(top.tree) == len(forests) == 1:
        return forests.pop().nodes
    size = len(top.tree) + sum(len(forest.depths) for forest in forests)
    require_room(size, sum(len(forest.nodes.counts.values) for forest in forests) / size)
    parts = [_Part(top, np.arange(len(top.tree)), 0), *_placed(names, forests)]
    forests.clear()

    parent, symbol, internal = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, bool)
    offsets = np.zeros(size + 1, np.int64)
    for nodes, places, first in parts:
        tree, new = nodes.tree, places[first:]
        parent[new], symbol[new] = places[tree.parent[first:]], tree.symbol[first:]
        internal[places], offsets[1:][places] = tree.internal, np.diff(nodes.counts.offsets)
    parent[: top.tree.roots] = -1
    offsets.cumsum(out=offsets)
    symbols, values = np.empty(offsets[-1], SYMBOL), np.empty(offsets[-1])

    def copy_counts(_: int) -> None:
        nodes, places, first = parts.pop()
        counts = nodes.counts.part(slice(first, len(places)))
        entries = ranges(offsets[places[first:]], counts.sizes)
        symbols[entries], values[entries] = counts.symbols, counts.values

    threads.for_each(copy_counts, range(len(parts)), len(values))
    return CountTree(Tree(top.tree.k, parent, symbol, internal), Rows(top.k, offsets, symbols, values))


class _Part(NamedTuple):
    nodes: CountTree
    places: np.ndarray
    """Where each node goes in the whole tree."""
    first: int
    """The nodes before this one are there already."""


def _placed(names: np.ndarray, forests: list[Forest]) -> Iterator[_Part]:
    """Breadth first is by depth, then by the leaf above, and then in each forest's own order."""
    by_name = np.argsort(names)
    leaves = [by_name[names.searchsorted(forest.names, sorter=by_name)] for forest in forests]
    places = np.concatenate(
        [
            own[forest.roots] + forest.depths * np.int64(len(names))
            for forest, own in zip(forests, leaves, strict=True)
        ]
    )
    places[np.argsort(places, kind="stable")] = np.arange(len(names), len(names) + len(places))
    for forest, own in zip(forests, leaves, strict=True):
        yield _Part(forest.nodes, np.append(own, places[: len(forest.depths)]), len(own))
        places = places[len(forest.depths) :]
