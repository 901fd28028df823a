"""A tree with the counts N(w, a) at each node, and the statistics that criteria are made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from contexttree.runtime import threads
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.runtime.sharing import shared_property
from contexttree.trees.arrays import Arrays
from contexttree.trees.rows import Block, Rows, runs, sum_by_key
from contexttree.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class CountTree(Arrays):
    """Every array here has one item for each node of `tree`, unless it says otherwise."""

    tree: Tree
    counts: Rows
    has_end: bool = False
    """Whether the last symbol is the end of a sequence, which no context can hold."""
    pooled_n: float | None = None
    """For the tree of one phase, the sample size of all the phases."""

    @classmethod
    def from_own_counts(cls, tree: Tree, own: Rows) -> Self:
        """Add what was counted at each node to all its ancestors."""
        k, edges = own.k, own.offsets[tree.levels]
        levels = [(own.keys[:0], own.values[:0])]
        for start, stop in zip(edges[-2::-1], edges[:0:-1], strict=True):
            below, counts = levels[-1]
            keys = np.append(own.keys[start:stop], tree.parent[below // k] * k + below % k)
            levels.append(sum_by_key(keys, np.append(own.values[start:stop], counts)))
        keys, counts = map(np.concatenate, zip(*reversed(levels), strict=True))
        return cls(tree, Rows.from_keys(k, len(tree), keys, counts))

    @property
    def k(self) -> int:
        """The number of symbols that can follow a context."""
        return self.counts.k

    @property
    def branches(self) -> int:
        """The number of children that a node can have, markers aside."""
        return self.tree.k - 1 if self.has_end else self.tree.k

    @shared_property
    def n(self) -> float:
        """The sample size, on which prices depend."""
        if self.pooled_n is not None:
            return self.pooled_n
        return float(
            self.counts.values[: self.counts.offsets[1]].cumsum()[-1:].sum()
        )  # in the order of `totals`

    @property
    def totals(self) -> np.ndarray:
        """N(w)."""
        return self.counts.totals

    @shared_property
    def probabilities(self) -> np.ndarray:
        """p̂(a | w), for each non-zero count."""
        return self.counts.for_values(lambda block: _shares(block.own))

    @shared_property
    def above(self) -> np.ndarray:
        """For each non-zero count, the index of the parent's count of the same symbol."""

        def find(block: Block) -> np.ndarray:
            parents = self.tree.parent[block.rows]
            parents = np.where(parents < 0, np.arange(block.rows.start, block.rows.stop), parents)
            return _places(block.own, parents, self.counts)

        return self.counts.for_values(find, np.int32 if len(self.counts.values) < 2**31 else np.int64)

    @property
    def listed(self) -> np.ndarray:
        """For each count N(w, a), the sum of those for a in the stored children of w."""
        first = self.counts.offsets[self.tree.roots]
        return np.bincount(self.above[first:], self.counts.values[first:], len(self.counts.values))

    @shared_property
    def own_counts(self) -> Rows:
        """Of the positions that go no deeper than each node."""
        return self.counts.with_values(self.counts.values - self.listed).positive()

    @shared_property
    def log_likelihoods(self) -> np.ndarray:
        """L(w) = Σ N(w, a) ln p̂(a | w)."""
        return self.counts.for_rows(
            lambda block: block.own.sum(block.own.values * np.log(_shares(block.own)))
        )

    @shared_property
    def gains(self) -> np.ndarray:
        """N(bw) · KL(p̂(· | bw) ‖ p̂(· | w)): what a node's own law gains over its parent's."""
        p, above = self.probabilities, self.above
        return self.counts.for_rows(
            lambda block: block.own.sum(block.own.values * np.log(p[block.entries] / p[above[block.entries]]))
        )

    @property
    def split_degrees(self) -> np.ndarray:
        """The degrees of freedom of each node's split, among the children and the symbols that were seen."""
        children = self.tree.sum_children(self.counts.sizes > 0)
        return np.maximum(children - 1, 0) * np.maximum(self.counts.sizes - 1, 0)

    @shared_property
    def log_kt(self) -> np.ndarray:
        """ln KT(w): the probability of the symbols after w, mixed over all laws by Jeffreys' prior."""
        logs, known = np.empty(len(self.tree)), np.empty((2, min(len(self.tree) // 4, 4096)))
        quickest(_log_kt, 4 * len(self.counts.values))(
            self.k, self.counts.offsets, self.counts.values, known, logs
        )
        return logs

    @shared_property
    def log_likelihood(self) -> float:
        """Of all the data, each position under the deepest node that it reaches."""
        top, (listed,) = self.top(self.tree.with_ancestors(self.incomplete), np.asarray)
        unlisted = np.where(top.tree.internal[top.counts.owners], top.counts.values - listed, 0)
        at_leaves = self.log_likelihoods.sum(where=~self.tree.internal)
        return float(at_leaves + (unlisted * np.log(top.probabilities)).sum())

    @property
    def incomplete(self) -> np.ndarray:
        """The internal nodes that hold positions which none of their stored children does."""
        return np.flatnonzero(self.tree.internal & (self.totals != self.tree.sum_children(self.totals)))

    def top(self, stored: np.ndarray, *terms: Callable[[np.ndarray], np.ndarray]) -> tuple[Self, np.ndarray]:
        """The tree of some nodes, which include their parents, and what is known of the nodes below them.

        That is a row for each term, which holds for each count N(w, a) the sum of term(N(bw, a)) over all children.
        """
        top = self if stored.all() else self.subtree(stored, self.tree.internal)
        children = self.tree.roots + np.flatnonzero(stored[self.tree.parent[self.tree.roots :]])
        nodes, sums = np.flatnonzero(stored), np.zeros((len(terms), len(top.counts.values)))

        def add_up(run: slice) -> tuple[int, list[np.ndarray]]:
            if top is self:
                entries = slice(*self.counts.offsets[[children[run][0], children[run][-1] + 1]])
                counts, places = self.counts.values[entries], self.above[entries]
            else:
                below, parents = self.counts.take(children[run]), self.tree.parent[children[run]]
                counts, places = below.values, _places(below, nodes.searchsorted(parents), top.counts)
            first = places.min(initial=sums.shape[1])
            return first, [np.bincount(places - first, term(counts)) for term in terms]

        offsets = np.append(0, self.counts.sizes[children].cumsum())
        for first, parts in threads.brief_results(add_up, runs(offsets), offsets[-1]):
            sums[:, first : first + len(parts[0])] += parts
        return top, sums

    def gains_of(self, nodes: np.ndarray) -> np.ndarray:
        """`gains[nodes]`, without the time and memory that all the others would take."""
        if "gains" in vars(self):
            return self.gains[nodes]
        own, above = self.counts.take(nodes), self.counts.take(self.tree.parent[nodes])
        inherited = above.at(own.owners, own.symbols) / above.totals[own.owners]
        return own.sum(own.values * np.log(own.values / own.totals[own.owners] / inherited))

    def subtree(self, stored: np.ndarray, internal: np.ndarray) -> Self:
        tree, nodes = self.tree.subtree(stored, internal)
        return replace(self, tree=tree, counts=self.counts.take(nodes))


def _places(children: Rows, parents: np.ndarray, counts: Rows) -> np.ndarray:
    """For each value of some nodes in breadth-first order, the index in `counts` of its parent's for that symbol."""
    first = parents.min()  # their parents lie together too
    theirs = counts.part(slice(first, parents.max() + 1))
    return counts.offsets[first] + theirs.find(
        (parents - first)[children.owners] * counts.k + children.symbols
    )


def _shares(counts: Rows) -> np.ndarray:
    return counts.values / counts.totals[counts.owners]


@kernel
def _log_kt(k: int, offsets: np.ndarray, counts: np.ndarray, known: np.ndarray, logs: np.ndarray) -> None:
    of_count, of_total = known[0], known[1]
    for count in range(len(of_count)):
        of_count[count] = _log_rising(0.5, count, of_count[:0])
        of_total[count] = _log_rising(k / 2, count, of_total[:0])
    for node in range(len(logs)):
        total = terms = 0.0
        for i in range(offsets[node], offsets[node + 1]):
            total += counts[unsigned(i)]
            terms += _log_rising(0.5, counts[unsigned(i)], of_count)
        logs[node] = terms - _log_rising(k / 2, total, of_total)


@helper
def _log_rising(base: float, count: float, known: np.ndarray) -> float:
    """ln Γ(base + count) / Γ(base). Most counts are small and whole, and are looked up."""
    if count < len(known) and signed(count) == count:
        return known[unsigned(signed(count))]
    return math.lgamma(base + count) - math.lgamma(base)
