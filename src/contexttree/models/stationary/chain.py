"""A source as a Markov chain, on as few states as make the next context depend on the current one alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from contexttree.errors import ModelError
from contexttree.models.laws import Laws
from contexttree.models.stationary.equilibrium import closed_classes, equilibrium
from contexttree.runtime.jit import helper, kernel, signed
from contexttree.runtime.sharing import shared_property
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree
from contexttree.trees.walk import follow

MAX_STATES = 30_000_000
MAX_TRANSITIONS = 100_000_000


@dataclass(frozen=True)
class Chain:
    """The states are the leaves of `tree`, a complete tree that refines that of the laws."""

    laws: Laws
    tree: Tree

    @shared_property
    def states(self) -> np.ndarray:
        return np.flatnonzero(~self.tree.internal)

    @shared_property
    def emissions(self) -> Rows:
        """The law of the next symbol in each state."""
        return self.laws.spelled_out(follow(self.laws.tree, self.tree)[0][self.states], MAX_TRANSITIONS)

    @shared_property
    def matrix(self) -> Any:
        """The transition matrix, as a SciPy sparse array."""
        from scipy.sparse import csr_array

        tree, emissions = self.tree, self.emissions
        rank = np.cumsum(tree.internal) - 1
        successors = np.empty((rank[-1] + 1, tree.k), np.int64)
        find_successors(tree.parent, tree.symbol, tree.first_child, rank, successors)
        states = self.states[emissions.owners]
        targets = successors[rank[tree.parent[states]], emissions.symbols]
        targets = np.where(tree.internal[targets], tree.first_child[targets] + tree.symbol[states], targets)
        arrays = np.array(emissions.values), targets - rank[targets] - 1, np.array(emissions.offsets)
        return csr_array(arrays, shape=(len(self.states),) * 2)

    @shared_property
    def classes(self) -> list[np.ndarray]:
        """The closed classes: sets of states that the chain never leaves and wholly visits."""
        return closed_classes(self.matrix)

    @shared_property
    def masses(self) -> np.ndarray:
        """The stationary law, if there is only one closed class."""
        (recurrent,) = self.classes
        masses = np.zeros(len(self.states))
        is_whole = len(recurrent) == len(masses)
        masses[recurrent] = equilibrium(self.matrix if is_whole else self.matrix[recurrent][:, recurrent])
        return masses

    def masses_on(self, tree: Tree) -> np.ndarray:
        """The stationary probability that the past leads to each node of a coarser tree, and no further."""
        return np.bincount(follow(tree, self.tree)[0][self.states], self.masses, len(tree))


def refine(tree: Tree) -> Tree:
    """The least complete tree that splits the root, all that this one does, and w whenever it splits wa."""
    k, capacity = tree.k, 1 + int(tree.internal.sum())
    while True:
        capacity = min(8 * capacity, MAX_STATES // k)
        children, nodes = np.zeros((capacity, k), np.int32), np.zeros((3, capacity), np.int64)
        size = _insert(
            tree.parent, tree.symbol, tree.internal, np.zeros(len(tree), np.int64), children, nodes
        )
        if (size := _close(children, nodes, size)) < capacity:
            break
        if capacity == MAX_STATES // k:
            raise ModelError(f"as a Markov chain this has over {MAX_STATES:,} states, which is the limit")
    parents, symbols = np.nonzero(children[:size] == 0)
    nodes[:2, 0] = -1
    return Tree.from_edges(k, np.append(nodes[0, :size], parents), np.append(nodes[1, :size], symbols))[0]


@helper
def _reach(children: np.ndarray, nodes: np.ndarray, size: int, parent: int, symbol: int) -> tuple[int, int]:
    """An internal child, added if it is new and there is room; and the new number of nodes."""
    if not children[parent, symbol] and size < len(children):
        children[parent, symbol], nodes[0, size], nodes[1, size] = size, parent, symbol
        size += 1
    return children[parent, symbol], size


@kernel
def _insert(
    parent: np.ndarray,
    symbol: np.ndarray,
    internal: np.ndarray,
    image: np.ndarray,
    children: np.ndarray,
    nodes: np.ndarray,
) -> int:
    size = signed(1)
    for node in range(1, len(parent)):
        if internal[node]:
            image[node], size = _reach(children, nodes, size, image[parent[node]], symbol[node])
    return size


@kernel
def _close(children: np.ndarray, nodes: np.ndarray, size: int) -> int:
    parent, symbol, older = nodes[0], nodes[1], nodes[2]  # older: the word without its newest symbol
    node = 1
    while node < size < len(children):
        if parent[node]:
            older[node], size = _reach(children, nodes, size, older[parent[node]], symbol[node])
        node += 1
    return size


@kernel
def find_successors(
    parent: np.ndarray, symbol: np.ndarray, first_child: np.ndarray, rank: np.ndarray, successors: np.ndarray
) -> None:
    """For each internal w and each a, the deepest node that is a suffix of wa."""
    for a in range(successors.shape[1]):
        successors[0, a] = 1 + a
    for node in range(1, len(parent)):
        if first_child[node] < first_child[node + 1]:
            for a in range(successors.shape[1]):
                above = successors[rank[parent[node]], a]
                is_leaf = first_child[above] == first_child[above + 1]
                successors[rank[node], a] = above if is_leaf else first_child[above] + symbol[node]
