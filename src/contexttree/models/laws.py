"""The one way to store laws: sparse values plus a weight on the parent's law."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from contexttree.errors import ModelError
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed
from contexttree.runtime.sharing import shared_property
from contexttree.runtime.threads import slices
from contexttree.trees.arrays import Arrays
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows, distinct, lower_bound
from contexttree.trees.tree import Tree
from contexttree.trees.walk import Walker

DENSE_CELLS = 1 << 22
"""The most probabilities that are ever spelled out at once for speed."""

_NEGLIGIBLE = 1e-17  # as a share of a probability: it changes no digit
_TINY = 1e-200  # a chance gets no smaller on its way down a deep tree, lest it underflow to 0


class FlatLaws(NamedTuple):
    """What a kernel needs of `Laws`."""

    k: int
    parent: np.ndarray
    offsets: np.ndarray
    symbols: np.ndarray
    values: np.ndarray
    backoff: np.ndarray


class _Level(NamedTuple):
    """Nodes of one depth. Their rows count from 1, and row 0 stands for the uniform law."""

    nodes: np.ndarray
    parents: np.ndarray
    """For each node that draws on its parent, that one's row in the level before."""
    asked: np.ndarray
    """Which of the nodes that were asked for have this depth."""
    answers: np.ndarray
    """Their rows."""


@dataclass(frozen=True, eq=False)
class Laws(Arrays):
    """P(a | w) = rows(w, a) + backoff(w) · P(a | parent of w), with the uniform law above the root.

    A node whose backoff is NaN has no law.
    """

    tree: Tree
    rows: Rows
    backoff: np.ndarray

    @classmethod
    def maximum_likelihood(cls, nodes: CountTree) -> Self:
        return cls(
            nodes.tree, nodes.counts.with_values(nodes.probabilities), (nodes.totals == 0).astype(float)
        )

    @classmethod
    def at_leaves(cls, tree: Tree, rows: Rows) -> Self:
        """From a row for each leaf. Internal nodes have no law."""
        offsets = rows.offsets[np.append(0, np.cumsum(~tree.internal))]
        return cls(
            tree, Rows(rows.k, offsets, rows.symbols, rows.values), np.where(tree.internal, np.nan, 0.0)
        )

    @classmethod
    def side_by_side(cls, parts: list[Self]) -> Self:
        """As a forest, with a root for each part in turn."""
        trees = [part.tree for part in parts]
        firsts = np.cumsum([0, *map(len, trees)])
        parents = [
            np.where(tree.parent < 0, -1, tree.parent + first)
            for tree, first in zip(trees, firsts, strict=False)
        ]
        symbols, internal = (
            np.concatenate([tree.symbol for tree in trees]),
            np.concatenate([tree.internal for tree in trees]),
        )
        forest, order = Tree.from_edges(trees[0].k, np.concatenate(parents), symbols, internal)
        rows = Rows.concatenate([part.rows for part in parts]).take(order)
        return cls(forest, rows, np.concatenate([part.backoff for part in parts])[order])

    @shared_property
    def walker(self) -> Walker:
        return Walker.over(self.tree)

    @shared_property
    def flat(self) -> FlatLaws:
        rows = self.rows
        return FlatLaws(rows.k, self.tree.parent, rows.offsets, rows.symbols, rows.values, self.backoff)

    def dense(self, nodes: np.ndarray) -> np.ndarray:
        """The laws of these nodes, one on each row."""
        result = np.empty((len(nodes), self.rows.k))
        uniform = laws = np.full((1, self.rows.k), 1 / self.rows.k)
        for level in self._levels(nodes):
            inherited = laws[level.parents]
            inherited = np.where(inherited > 0, np.maximum(inherited, _TINY), 0)
            laws = np.vstack(
                (uniform, self.rows.dense(level.nodes) + self.backoff[level.nodes, None] * inherited)
            )
            result[level.asked] = laws[level.answers]
        return result

    def likeliest(self, nodes: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        """The codes and probabilities of each node's likeliest symbols, falling, without a dense law.

        They are among the symbols that the node has seen and the likeliest of its parent.
        """
        k, top = self.rows.k, min(top, self.rows.k)
        codes, chances = np.empty((len(nodes), top), np.int64), np.empty((len(nodes), top))
        first = best = np.arange(top)[None]
        highest = np.array([1 / k])
        for level in self._levels(nodes):
            rows, own = np.arange(len(level.nodes)), self.rows.take(level.nodes)
            seen = (
                _may_lead(own, self.backoff[level.nodes] * highest[level.parents]) if top == 1 else own.keys
            )
            keys = distinct(seen, rows[:, None] * k + best[level.parents])
            owners, symbols = np.divmod(keys, k)
            probabilities = self.at(level.nodes[owners], symbols)
            chosen = np.lexsort((-probabilities, owners))[owners.searchsorted(rows)[:, None] + np.arange(top)]
            best, highest = np.vstack((first, symbols[chosen])), np.append(1 / k, probabilities[chosen[:, 0]])
            codes[level.asked], chances[level.asked] = (
                best[level.answers],
                probabilities[chosen][level.answers - 1],
            )
        return codes, chances

    def _levels(self, nodes: np.ndarray) -> Iterator[_Level]:
        """These nodes and the ancestors on whose laws they draw, one depth at a time from the root."""
        tree, order = self.tree, np.argsort(nodes, kind="stable")
        ascending = nodes[order]
        edges = ascending.searchsorted(tree.levels).tolist()
        levels, needed = [], ascending[:0]
        for depth in range(tree.depths[ascending[-1]] if len(nodes) else -1, -1, -1):
            asked = slice(edges[depth], edges[depth + 1])
            if len(level := distinct(needed, ascending[asked])):
                levels.append((level, asked))
            needed = tree.parent[level][self.backoff[level] > 0]
        above = ascending[:0]
        for level, asked in reversed(levels):
            parents = above.searchsorted(tree.parent[level], "right")
            yield _Level(level, parents, order[asked], level.searchsorted(ascending[asked], "right"))
            above = level

    def at(self, nodes: np.ndarray, symbols: np.ndarray) -> np.ndarray:
        """P(symbol | node), pair by pair."""
        codes = symbols.astype(np.uint32)
        codes.flags.writeable = False
        return np.exp(self.logs_at(nodes.astype(np.int32), codes))

    def explicit(self, nodes: np.ndarray) -> Rows:
        """The laws of these nodes, as sparse rows that borrow nothing."""
        if not self.backoff[nodes].any():
            return self.rows.take(nodes)
        batches = slices(0, len(nodes), max(1, DENSE_CELLS // self.rows.k))
        return Rows.concatenate([Rows.from_dense(self.dense(nodes[low:high])) for low, high in batches])

    def spelled_out(self, nodes: np.ndarray, limit: int) -> Rows:
        """Like `explicit` for nodes that repeat, refusing quickly to give more probabilities than the limit."""
        each, of_node = np.unique(nodes, return_inverse=True)
        if (size := np.where(self.backoff > 0, self.rows.k, self.rows.sizes)[nodes].sum()) > limit:
            raise ModelError(f"as a Markov chain this has {size:,} transitions, and the limit is {limit:,}")
        return self.explicit(each).take(of_node)

    def log_probabilities(self, codes: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Of the symbols at these positions: 0 for a marker, and NaN under a node without a law."""
        return self.logs_at(self.walker.locate(codes, start, stop), codes[start:stop], len(codes))

    def logs_at(self, nodes: np.ndarray, codes: np.ndarray, in_all: int = 0) -> np.ndarray:
        """ln P(code | node), pair by pair. `in_all` is the size of the job that this is a slice of."""
        result = np.empty(len(nodes))
        cells = len(self.tree) * (self.rows.k + 2)
        table = (
            self._log_table if cells <= min(DENSE_CELLS, max(in_all, len(codes)) // 2) else np.empty((0, 0))
        )
        job = quickest(_log_probabilities, 2 * len(self.tree.levels) * len(nodes))
        job(self.flat, table, nodes, codes, result)
        return result

    @shared_property
    def _log_table(self) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.pad(np.log(self.dense(np.arange(len(self.tree)))), ((0, 0), (0, 2)))


def _may_lead(rows: Rows, inherited: np.ndarray) -> np.ndarray:
    """The keys of the symbols that could be likeliest, given the most that any symbol of each row inherits."""
    largest = np.zeros(len(rows))
    np.maximum.at(largest, rows.owners, rows.values)
    return rows.keys[~(rows.values < (largest * (1 - 1e-9) - inherited)[rows.owners])]


@helper
def probability(laws: FlatLaws, node: int, symbol: int) -> float:
    total, weight = 0.0, 1.0
    while node >= 0 and weight > _NEGLIGIBLE * total + _TINY:
        end = laws.offsets[node + 1]
        found = lower_bound(laws.symbols, laws.offsets[node], end, symbol)
        if found < end and laws.symbols[found] == symbol:
            total += weight * laws.values[found]
        weight *= laws.backoff[node]
        node = laws.parent[node]
    return total + weight / laws.k


@kernel
def _log_probabilities(
    laws: FlatLaws, table: np.ndarray, nodes: np.ndarray, codes: np.ndarray, result: np.ndarray
) -> None:
    if len(table):
        for i in range(len(nodes)):
            result[i] = table[np.uint32(nodes[i]), codes[i]]
    else:
        for i in range(len(nodes)):
            symbol = signed(codes[i])
            p = probability(laws, signed(nodes[i]), symbol) if symbol < laws.k else 1.0
            result[i] = -math.inf if p == 0 else math.log(p)
