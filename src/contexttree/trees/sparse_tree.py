"""A tree whose branches are sets of symbols, and the ordinary tree that spells it out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from contexttree.data.stretches import ranges
from contexttree.errors import DataError
from contexttree.runtime.sharing import shared_property
from contexttree.trees.arrays import Arrays
from contexttree.trees.count_tree import CountTree
from contexttree.trees.tree import Codes, Tree

MAX_WORDS = 5_000_000
"""The most words that the nodes of a sparse tree may stand for."""


class Node(NamedTuple):
    parent: int
    members: Codes
    """Its set, ascending."""
    is_internal: bool


@dataclass(frozen=True, eq=False)
class SparseTree(Arrays):
    """A node stands for every word that takes one symbol from each set on its path.

    In `tree`, a code below k is that symbol alone, the next codes are `sets`, and the last two are the markers.
    The sets of siblings are disjoint. The symbols that none of them holds make one more leaf, which is not stored
    and follows its parent.
    """

    tree: Tree
    sets: tuple[Codes, ...]
    """Those of two symbols or more, in order."""
    branches: int
    """How many of the k symbols can stand in a context."""

    @classmethod
    def from_nodes(cls, k: int, branches: int, nodes: Sequence[Node]) -> Self:
        """From the root, and then the other nodes in any order."""
        parent, members, internal = zip(*nodes, strict=True)
        sets = tuple(sorted({codes for codes in members if len(codes) > 1}))
        code_of = {codes: k + place for place, codes in enumerate([*sets, (k,), (k + 1,)])}
        symbol = [-1, *(code_of.get(codes, codes[0]) for codes in members[1:])]
        tree, _ = Tree.from_edges(k + len(sets), np.array(parent), np.array(symbol), np.array(internal))
        return cls(tree, sets, branches)

    @property
    def k(self) -> int:
        return self.tree.k - len(self.sets)

    @shared_property
    def members(self) -> tuple[Codes, ...]:
        """For each code of `tree`, markers included, the codes of an ordinary tree that it stands for."""
        return (*((code,) for code in range(self.k)), *self.sets, (self.k,), (self.k + 1,))

    @shared_property
    def sizes(self) -> np.ndarray:
        """The size of each node's set."""
        return np.array(list(map(len, self.members)))[self.tree.symbol]

    @shared_property
    def has_rest(self) -> np.ndarray:
        """Whether a node is internal, and its children leave some symbols out."""
        return self.tree.internal & (
            self.tree.sum_children(np.where(self.tree.is_marker, 0, self.sizes)) < self.branches
        )

    @property
    def size(self) -> int:
        """The number of leaves, stored or not, without start contexts."""
        return int(np.count_nonzero(~self.tree.internal & ~self.tree.is_marker) + self.has_rest.sum())

    @property
    def internal_words(self) -> float:
        """How many words the internal nodes stand for, without spelling them out."""
        tree, words = self.tree, self.sizes.astype(float)
        for low, high in pairwise(tree.levels[1:]):
            words[low:high] = np.minimum(words[low:high] * words[tree.parent[low:high]], 1e100)
        return float(words[tree.internal].sum())

    @shared_property
    def expanded(self) -> tuple[Tree, np.ndarray]:
        """The ordinary tree of all the words that the nodes stand for. Also gives each word's node here."""
        tree, flat = self.tree, np.fromiter(chain.from_iterable(self.members), np.int64)
        first_member = np.cumsum([0, *map(len, self.members)])
        origins, parents, symbols = [np.array([0])], [np.array([-1])], [np.array([-1])]
        words = 1
        while len(level := origins[-1]):
            counts = tree.first_child[level + 1] - tree.first_child[level]
            children = ranges(tree.first_child[level], counts)
            sizes = self.sizes[children]
            if words + sizes.sum() > MAX_WORDS:
                raise DataError(
                    f"the sets of this tree stand for over {MAX_WORDS:,} words: set a lower max_depth (--max-depth)"
                )
            parents.append(np.arange(words - len(level), words).repeat(counts).repeat(sizes))
            symbols.append(flat[ranges(first_member[tree.symbol[children]], sizes)])
            origins.append(children.repeat(sizes))
            words += sizes.sum()
        origin = np.concatenate(origins)
        edges = np.concatenate(parents), np.concatenate(symbols)
        expanded, order = Tree.from_edges(self.k, *edges, tree.internal[origin])
        return expanded, origin[order]

    @shared_property
    def completed(self) -> Self:
        """With every leaf and no marker."""
        bare = self.subtree(~self.tree.is_marker, self.tree.internal)
        rests = [Node(node, bare.rest(node), False) for node in np.flatnonzero(bare.has_rest).tolist()]
        return self.from_nodes(self.k, self.branches, bare.nodes + rests)

    @property
    def nodes(self) -> list[Node]:
        tree = self.tree
        members = [self.members[code] for code in tree.symbol.tolist()]
        return list(map(Node, tree.parent.tolist(), members, tree.internal.tolist(), strict=True))

    def rest(self, node: int) -> Codes:
        """The symbols that no child of a node holds."""
        taken = chain.from_iterable(
            self.members[self.tree.symbol[child]] for child in self.tree.children(node)
        )
        return tuple(sorted(set(range(self.branches)).difference(taken)))

    def subtree(self, stored: np.ndarray, internal: np.ndarray) -> Self:
        """The tree of the `stored` nodes, which include their parents. It keeps the codes of the sets."""
        return replace(self, tree=self.tree.subtree(stored, internal)[0])

    def holding(self, word: Codes) -> Codes:
        """The same word with each code widened to the set that holds it, as far as the tree goes."""
        codes, node = list(word), 0
        for place in reversed(range(len(word))):
            wanted = set(self.members[word[place]])
            holders = [
                c for c in self.tree.children(node) if wanted.issubset(self.members[self.tree.symbol[c]])
            ]
            if not holders:
                break
            node = holders[0]
            codes[place] = self.tree.symbol.item(node)
        return tuple(codes)

    def recoded(self, codes: Sequence[int], branches: int) -> Self:
        """Over another alphabet, given the new code of each symbol and then of the two markers."""
        nodes = [
            node._replace(members=tuple(sorted(codes[code] for code in node.members))) for node in self.nodes
        ]
        return self.from_nodes(codes[-2], branches, nodes)

    def with_markers(self) -> Self:
        """With a start and a gap child under every internal node."""
        return replace(self, tree=self.tree.with_children([self.tree.k, self.tree.k + 1])[0])

    def pool(self, words: CountTree) -> CountTree:
        """From the counts on `expanded`, those of each node."""
        return replace(words, tree=self.tree, counts=words.counts.added(self.expanded[1], len(self.tree)))
