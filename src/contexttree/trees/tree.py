"""The one tree type."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from contexttree.runtime.jit import kernel
from contexttree.runtime.sharing import shared_property
from contexttree.trees.arrays import Arrays

Codes = tuple[int, ...]
"""A word as codes, oldest first."""


@dataclass(frozen=True, eq=False)
class Tree(Arrays):
    """Nodes in breadth-first order, siblings by symbol, so equal trees have equal arrays.

    Node 0 is the empty word, and the child of w by symbol b is bw. The symbols k and k + 1 are the
    start and gap markers. A child of an internal node need not be stored: it then follows its parent.

    Several roots, each with the parent −1, make a forest: one pass then serves many small fits.
    """

    k: int
    parent: np.ndarray
    symbol: np.ndarray
    internal: np.ndarray

    @classmethod
    def from_edges(
        cls, k: int, parent: np.ndarray, symbol: np.ndarray, internal: np.ndarray | None = None
    ) -> tuple[Self, np.ndarray]:
        """Order nodes that come in any order. Also gives each node's old index.

        By default the internal nodes are those with children.
        """
        by_parent = np.argsort(parent * (k + 2) + symbol, kind="stable")
        first = np.cumsum(np.bincount(parent + 1, minlength=len(parent) + 1))
        order, new_parent = np.zeros_like(parent), np.full_like(parent, -1)
        _breadth_first(by_parent, first, order, new_parent)
        internal = np.diff(first) > 0 if internal is None else internal
        return cls(k, new_parent, symbol[order], internal[order]), order

    @classmethod
    def from_words(cls, k: int, words: Iterable[Codes]) -> tuple[Self, np.ndarray]:
        """The tree of the words and all their suffixes. Also gives each word's node."""
        children: dict[tuple[int, int], int] = {(-1, -1): 0}
        nodes = []
        for word in words:
            node = 0
            for symbol in reversed(word):
                node = children.setdefault((node, symbol), len(children))
            nodes.append(node)
        tree, order = cls.from_edges(k, *np.array(list(children), np.int64).T.copy())
        return tree, np.argsort(order)[nodes]

    def __len__(self) -> int:
        return len(self.parent)

    @shared_property
    def first_child(self) -> np.ndarray:
        """The children of v are the nodes first_child[v] to first_child[v + 1], less the last."""
        return np.cumsum(np.bincount(self.parent + 1, minlength=len(self) + 1))

    @property
    def roots(self) -> int:
        return int(self.parent.searchsorted(0))

    @shared_property
    def root_of(self) -> np.ndarray:
        if self.roots == 1:
            return np.zeros(len(self), np.int64)
        roots = np.where(self.parent < 0, np.arange(len(self)), self.parent)
        while roots.max() >= self.roots:
            roots = roots[roots]
        return roots

    @shared_property
    def levels(self) -> np.ndarray:
        """The nodes of depth d are levels[d] to levels[d + 1], less the last."""
        levels = [0]
        while levels[-1] < len(self):
            levels.append(self.first_child.item(levels[-1]))
        return np.array(levels)

    @shared_property
    def depths(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.levels) - 1), np.diff(self.levels))

    @shared_property
    def is_marker(self) -> np.ndarray:
        return self.symbol >= self.k

    @property
    def depth(self) -> int:
        """The length of the longest context, stored or not."""
        return int(self.depths[self.internal].max(initial=-1)) + 1

    @property
    def size(self) -> int:
        """The number of leaves of the complete tree, without start contexts."""
        return 1 + (self.k - 1) * int(np.count_nonzero(self.internal))

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node + 1])

    def sum_children(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of its children's values."""
        return np.bincount(self.parent + 1, values, len(self) + 1)[1:].astype(float, copy=False)

    def word(self, node: int) -> Codes:
        codes = []
        while self.parent.item(node) >= 0:
            codes.append(self.symbol.item(node))
            node = self.parent.item(node)
        return tuple(codes)

    def spell(self, nodes: np.ndarray, room: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """These nodes' words laid out as in `Sequences`, with `room` more positions after each."""
        starts = np.append(0, np.cumsum(self.depths[nodes] + 1 + room))
        codes, positions = np.full(starts[-1], self.k, np.uint32), starts[:-1]
        while (goes_on := nodes >= self.roots).any():
            nodes, positions = nodes[goes_on], positions[goes_on] + 1
            codes[positions], nodes = self.symbol[nodes], self.parent[nodes]
        return codes, starts

    def find(self, word: Codes) -> int | None:
        """The node of a word, if it is stored."""
        node = 0
        for symbol in reversed(word):
            children = self.children(node)
            node = children.start + int(self.symbol[children.start : children.stop].searchsorted(symbol))
            if node == children.stop or self.symbol[node] != symbol:
                return None
        return node

    def deepest(self, word: Codes) -> int:
        """The node of a word's longest stored suffix."""
        suffixes = (self.find(word[i:]) for i in range(max(len(word) - self.depth, 0), len(word) + 1))
        return next(node for node in suffixes if node is not None)

    def with_ancestors(self, nodes: np.ndarray) -> np.ndarray:
        """For each node, whether it is one of these or lies above one."""
        is_met = np.zeros(len(self), bool)
        while len(nodes):
            is_met[nodes] = True
            nodes = self.parent[nodes[nodes >= self.roots]]
            nodes = nodes[~is_met[nodes]]
        return is_met

    def subtree(self, stored: np.ndarray, internal: np.ndarray) -> tuple[Self, np.ndarray]:
        """The tree of the `stored` nodes, which include their parents. Also gives their old indices."""
        nodes = np.flatnonzero(stored)
        ranks = np.empty(len(self), np.int32)
        ranks[nodes] = np.arange(len(nodes), dtype=np.int32)
        parent = self.parent[nodes]
        parent[:] = ranks[parent]
        parent[: np.count_nonzero(stored[: self.roots])] = -1
        return type(self)(self.k, parent, self.symbol[nodes], internal[nodes]), nodes

    def with_children(self, symbols: Iterable[int]) -> tuple[Tree, np.ndarray]:
        """Store these children, ascending, of every internal node. Also gives the old node that each one follows."""
        width = self.k + 2
        wanted = np.add.outer(np.flatnonzero(self.internal) * width, np.fromiter(symbols, np.int64)).ravel()
        keys = np.where(self.parent < 0, -1, self.parent * width + self.symbol)  # ascending
        places = keys.searchsorted(wanted)
        is_new = keys[places.clip(max=len(self) - 1)] != wanted
        places, (parent, symbol) = places[is_new], np.divmod(wanted[is_new], width)
        # New leaves leave the order of all other nodes as it is. The root's parent, −1, stays too.
        moved = np.arange(len(self)) + np.bincount(places, minlength=len(self) + 1)[:-1].cumsum()
        tree = Tree(
            self.k,
            np.append(moved, -1)[np.insert(self.parent, places, parent)],
            np.insert(self.symbol, places, symbol),
            np.insert(self.internal, places, False),
        )
        return tree, np.insert(np.arange(len(self)), places, parent)

    @shared_property
    def completed(self) -> tuple[Tree, np.ndarray]:
        """With every real child and no marker. Also gives the old node that each one follows."""
        tree, origins = self.with_children(range(self.k))
        tree, nodes = tree.subtree(~tree.is_marker, tree.internal)
        return tree, origins[nodes]


@kernel
def _breadth_first(by_parent: np.ndarray, first: np.ndarray, order: np.ndarray, parent: np.ndarray) -> None:
    size = first[0]
    for root in range(size):
        order[root] = by_parent[root]
    for node in range(len(order)):
        for i in range(first[order[node]], first[order[node] + 1]):
            order[size] = by_parent[i]
            parent[size] = node
            size += 1
