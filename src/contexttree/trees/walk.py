"""The walk from the root into the past that finds a position's context.

Most walks are short, so their ends are tabulated by the last few symbols.
"""

from typing import NamedTuple

import numpy as np

from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.trees.rows import lower_bound
from contexttree.trees.tree import Tree

_MAX_BITS = 16
_LONG = 32  # steps of one walk, beyond which it pays to look for an earlier past like this one


class Walker(NamedTuple):
    k: int
    first_child: np.ndarray
    symbol: np.ndarray
    bits: int
    """For one symbol in a history."""
    span: int
    """Symbols in a history."""
    jumps: np.ndarray
    """Where each history leads: a node, or its complement if the walk goes on from there."""
    steps: int
    """About the most that one walk costs, for `quickest`."""
    parent: np.ndarray
    depths: np.ndarray

    @classmethod
    def over(cls, tree: Tree) -> Walker:
        bits = max(1, (tree.k - 1).bit_length())
        span = min(len(tree.levels) - 2, min(_MAX_BITS, len(tree).bit_length() + 6) // bits)
        jumps = np.empty(1 << bits * span, np.int32)
        symbols, steps = np.array(tree.symbol), 2 * len(tree.levels)
        walker = cls(tree.k, tree.first_child, symbols, bits, span, jumps, steps, tree.parent, tree.depths)
        quickest(_tabulate_jumps, 2 * span * len(jumps))(walker)
        return walker

    def locate(self, codes: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The node whose law each of these positions follows."""
        nodes = np.empty(stop - start, np.int32)
        if self.depths[-1] > 2 * _LONG and len(nodes) > 2 * _LONG:
            quickest(_locate_deep, self.steps * len(nodes))(self, codes, start, np.full(1021, -1), nodes)
        else:
            quickest(_locate, self.steps * len(nodes))(self, codes, start, nodes)
        return nodes

    def locate_from(self, roots: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The same for every position in a forest, each from its own root."""
        nodes = roots.astype(np.int32)
        _locate_from(self, codes, nodes)
        return nodes


@helper
def child(first_child: np.ndarray, symbols: np.ndarray, node: int, symbol: int) -> int:
    """The child of a node by a symbol, or −1 if it is not stored."""
    low, high = first_child[node], first_child[node + 1]
    if low + symbol < high and symbols[low + symbol] == symbol:
        return low + symbol
    found = lower_bound(symbols, low, high, symbol)
    return found if found < high and symbols[found] == symbol else -1


@helper
def recall(walker: Walker, codes: np.ndarray, position: int) -> tuple[int, int]:
    """The history before a position, and how many more symbols it takes to fill it."""
    history, missing = 0, walker.span
    for i in range(max(position - walker.span, 0), position):
        history, missing = remember(walker, history, missing, codes[i])
    return history, missing


@helper
def remember(walker: Walker, history: int, missing: int, symbol: int) -> tuple[int, int]:
    # A marker spoils the history, but has left it by the time that nothing is missing.
    history = (history << walker.bits | signed(symbol)) & (len(walker.jumps) - 1)
    return history, missing - 1 if symbol < walker.k else walker.span


@helper
def context_at(walker: Walker, codes: np.ndarray, position: int, history: int, missing: int) -> int:
    node = 0
    if missing <= 0:
        node = signed(walker.jumps[unsigned(history)])
        if node >= 0:
            return node
        node, position = ~node, position - walker.span
    return walk_on(walker, codes, position, node)


@helper
def walk_on(walker: Walker, codes: np.ndarray, position: int, node: int) -> int:
    """From a node, as far as the symbols before a position lead."""
    while position > 0:
        position -= 1
        below = child(walker.first_child, walker.symbol, node, signed(codes[position]))
        if below < 0:
            break
        node = below
    return node


@kernel
def _locate(walker: Walker, codes: np.ndarray, start: int, nodes: np.ndarray) -> None:
    history, missing = recall(walker, codes, start)
    for i in range(len(nodes)):
        nodes[i] = context_at(walker, codes, start + i, history, missing)
        history, missing = remember(walker, history, missing, codes[unsigned(start + i)])


@kernel
def _locate_deep(
    walker: Walker, codes: np.ndarray, start: int, last_met: np.ndarray, nodes: np.ndarray
) -> None:
    """In a run or a repeat, a past agrees with the one a period before it. Its walk starts where those two part."""
    history, missing = recall(walker, codes, start)
    period = agreed = 0
    for i in range(len(nodes)):
        position, skipped = start + i, 0
        if agreed >= _LONG // 2 and walker.depths[nodes[i - period]] < 2 * agreed:
            node = signed(nodes[i - period])
            while walker.depths[node] > agreed:
                node = walker.parent[node]
            skipped = walker.depths[node]
            node = walk_on(walker, codes, position - skipped, node)
        else:
            node = context_at(walker, codes, position, history, missing)
        nodes[i] = node
        if walker.depths[node] - skipped >= _LONG:
            slot = 0
            for back in range(1, _LONG + 1):
                slot = (31 * slot + signed(codes[position - back])) % len(last_met)
            earlier, last_met[slot] = last_met[slot], position
            if earlier >= 0:
                period, agreed, most = position - earlier, 0, min(earlier, walker.depths[node])
                while agreed < most and codes[position - agreed - 1] == codes[earlier - agreed - 1]:
                    agreed += 1
        agreed = agreed + 1 if period and codes[position] == codes[position - period] else 0
        history, missing = remember(walker, history, missing, codes[position])


@kernel
def _locate_from(walker: Walker, codes: np.ndarray, nodes: np.ndarray) -> None:
    for position in range(len(nodes)):
        nodes[position] = walk_on(walker, codes, position, signed(nodes[position]))


@kernel
def _tabulate_jumps(walker: Walker) -> None:
    for history in range(len(walker.jumps)):
        node = depth = 0
        while depth < walker.span:
            symbol = history >> depth * walker.bits & ((1 << walker.bits) - 1)
            below = child(walker.first_child, walker.symbol, node, symbol)
            if below < 0:
                break
            node, depth = below, depth + 1
        goes_on = depth == walker.span and walker.first_child[node] < walker.first_child[node + 1]
        walker.jumps[history] = ~node if goes_on else node


@kernel
def _follow(
    first_child: np.ndarray, symbols: np.ndarray, parent: np.ndarray, symbol: np.ndarray, reached: np.ndarray
) -> None:
    for node in range(len(parent)):
        if parent[node] < 0:
            reached[node] = 0
            continue
        above = reached[parent[node]]
        below = child(first_child, symbols, above, symbol[node]) if above >= 0 else -1
        reached[node] = below if below >= 0 else min(above, ~above)


def follow(tree: Tree, other: Tree) -> tuple[np.ndarray, np.ndarray]:
    """For each word of `other`: the node where its walk in `tree` ends, and whether that is the word itself."""
    reached = np.empty(len(other), np.int64)
    _follow(tree.first_child, tree.symbol, other.parent, other.symbol, reached)
    return np.maximum(reached, ~reached), reached >= 0
