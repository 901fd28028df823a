"""The deep levels: a depth-first search that splits each node's positions among its children.

A subtree in which no split is fruitful is forgotten as soon as it is done, so memory follows the tree
that matters, not the search. Where splits stall, peeling a few positions off at a time as in runs and
repeats, the positions are aligned once against a random one of them; every further split along that
past then touches only the positions that leave it. As in quicksort, a position meets O(log n) pivots.

A node's items are ordered by next symbol and then by position, and every sort here is stable.
"""

from typing import Any, NamedTuple

import numpy as np

from contexttree.counting.cut import Cut, is_fruitful, is_open, price, x_log_x
from contexttree.counting.items import (
    key_by_agreement,
    key_by_symbol,
    key_of,
    position_ahead,
    position_of,
    sort_by_key,
)
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.runtime.prefetching import prefetch

NODE = np.dtype(
    [
        ("loss", "f8"),  # −L(w)
        ("slack", "f8"),  # the most that the subtree can gain, after repaying its ancestors
        ("profit", "f8"),  # what the subtree has gained so far, less what an additive cut charges it
        ("parent", "i8"),  # for a root, −1 − its number
        ("first_child", "i8"),  # 0 if it has none
        ("first_entry", "i8"),  # of its counts
        ("entries", "u4"),
        ("depth", "u4"),  # where it forks: a chain of only children is one node
        ("low", "u4"),  # of its items
        ("high", "u4"),
        ("stalls", "u4"),  # lopsided splits in a row
        ("aligned", "?"),  # its items are sorted by agreement with a pivot
        ("open", "?"),
        ("fruitful", "?"),
    ],
    align=True,
)
ENTRY = np.dtype([("count", "f8"), ("symbol", "i4")])
CURSOR = np.dtype([("node", "i8"), ("nodes", "i8"), ("entries", "i8"), ("roots", "i8"), ("need", "i8")])

PATIENCE = 3
"""Lopsided splits before aligning."""


class Search(NamedTuple):
    """All the state of a search, so that it can pause between any two splits."""

    codes: np.ndarray
    predicted: np.ndarray
    """The symbol to predict at each position: its own, or its response."""
    stride: int
    """The positions that share a weight."""
    k: int
    columns: int
    """How many symbols can be predicted."""
    cut: Cut
    items: np.ndarray
    roots: np.ndarray
    """Root r owns the items from roots[r] to roots[r + 1]."""
    root_depth: int
    spare: np.ndarray
    slots: np.ndarray
    nodes: np.ndarray
    entries: np.ndarray
    cursor: np.ndarray


@kernel
def descend(search: Search, weights: np.ndarray | None, budget: int) -> bool:
    """Search until done (True), out of budget, or short of room for `cursor.need` nodes and entries."""
    nodes, cursor = search.nodes, search.cursor[0]
    while budget > 0:
        if cursor.node < 0:
            if cursor.roots == len(search.roots) - 1:
                return True
            if not _has_room(search, search.columns):
                break
            low, high = search.roots[cursor.roots], search.roots[cursor.roots + 1]
            cursor.roots += 1
            cursor.node = cursor.nodes
            _add_node(search, weights, -cursor.roots, search.root_depth, low, high)
        node = nodes[cursor.node]
        if not node.open:
            _leave(search, node)
        elif _has_room(search, min(node.high - node.low, (search.k + 2) * node.entries) + node.entries + 1):
            budget -= 16 + _split(search, weights, node)
        else:
            break
    return False


@helper
def _has_room(search: Search, need: int) -> bool:
    cursor = search.cursor[0]
    cursor.need = need
    nodes = min(need, search.k + 2)
    return cursor.nodes + nodes <= len(search.nodes) and cursor.entries + need <= len(search.entries)


@helper
def _leave(search: Search, node: Any) -> None:
    """Forget a barren subtree, and move to the next sibling or back up."""
    cursor = search.cursor[0]
    first = node.first_child if node.parent >= 0 else cursor.node
    if search.cut.additive:
        node.fruitful = node.first_child > 0 and node.profit > 0
    if not node.fruitful and (node.first_child or node.parent < 0):
        cursor.nodes, cursor.entries, node.first_child = first, search.nodes[first].first_entry, 0
    if node.parent < 0:
        cursor.node = -1
        return
    search.nodes[node.parent].fruitful |= node.fruitful
    if node.fruitful:
        search.nodes[node.parent].profit += node.profit
    has_sibling = cursor.node + 1 < cursor.nodes and search.nodes[cursor.node + 1].parent == node.parent
    cursor.node = cursor.node + 1 if has_sibling else node.parent


@helper
def _split(search: Search, weights: np.ndarray | None, node: Any) -> int:
    """Give a node its children, or lengthen it if it has only one. Returns the work done."""
    cut, items, cursor = search.cut, search.items, search.cursor[0]
    low, high, work = signed(node.low), signed(node.high), 0
    if node.stalls >= PATIENCE and not node.aligned:
        _align(search, node)
        work = 8 * (high - low)
    middle = high
    if node.aligned:  # only those that leave the pivot's past first need sorting
        _lengthen(cut, node, key_of(items[low]) - node.depth)
        middle = _end_of_key(items, low, high)
        node.aligned = middle < high
    node.open = node.depth < cut.max_depth and (node.slack > 0 or not cut.additive)
    if not node.open:
        return work
    least, most = key_by_symbol(search.codes, items[low:middle], signed(node.depth))
    work += middle - low
    if least == most and middle == high:
        _lengthen(cut, node, 1)
        node.stalls += 1
        node.open = least < search.k
        return work

    sort_by_key(items[low:middle], least, most, search.spare, search.slots)
    node.open, node.first_child = False, cursor.nodes
    while low < middle:
        end = _end_of_key(items, low, middle)
        child = _add_node(search, weights, cursor.node, node.depth + 1, low, end)
        child.open &= key_of(items[low]) < search.k
        low = end
    if middle < high:
        _add_remainder(search, node, middle)
    _judge(search, node)
    cursor.node = node.first_child
    return work


@helper
def _lengthen(cut: Cut, node: Any, steps: int) -> None:
    """Follow a chain of only children."""
    node.depth += steps
    node.slack -= steps * cut.chain_price
    node.profit -= steps * cut.chain_price


@helper
def _align(search: Search, node: Any) -> None:
    items, depth = search.items[node.low : node.high], signed(node.depth)
    # Looking a bounded factor further each time keeps whole copies from being compared to their ends.
    reach = signed(min(16.0 * depth + 64, search.cut.max_depth))
    scrambled = unsigned(items[0] + len(items)) * unsigned(0x9E3779B97F4A7C15) >> unsigned(32)
    pivot = position_of(items[scrambled % unsigned(len(items))])
    least, most = key_by_agreement(search.codes, search.k, items, depth, reach, pivot)
    sort_by_key(items, least, most, search.spare, search.slots)
    node.aligned = True


@helper
def _judge(search: Search, node: Any) -> None:
    """Decide whether a split is fruitful, and pass its slack down.

    Under an additive cut each child either keeps its loss or pays for a split of its own, so the lesser
    of the two is lost whatever happens below.
    """
    cut, children = search.cut, search.nodes[node.first_child : search.cursor[0].nodes]
    more_counts = search.cursor[0].entries - children[0].first_entry - node.entries
    surcharge = cut.child_price * (len(children) - 2) + cut.parameter_price * more_counts
    gain, slack = node.loss - surcharge, node.slack - surcharge
    for i in range(len(children)):
        gain -= children[i].loss
        slack -= min(children[i].loss, price(cut))
    node.profit += gain - price(cut)
    is_hopeless = cut.additive and slack <= 0
    node.fruitful = is_fruitful(cut, gain) and not is_hopeless
    for i in range(len(children)):
        child = children[i]
        child.slack = min(child.slack, slack)
        child.open &= not is_hopeless
        if 4 * (child.high - child.low) > 3 * (node.high - node.low):
            child.stalls = node.stalls + 1


@helper
def _end_of_key(items: np.ndarray, low: int, high: int) -> int:
    key = key_of(items[low])
    while low < high and key_of(items[unsigned(low)]) == key:
        low += 1
    return low


@helper
def _add_node(
    search: Search, weights: np.ndarray | None, parent: int, depth: int, low: int, high: int
) -> Any:
    """Add the node of these items, counting their runs of equal next symbols."""
    last, previous, count = search.cursor[0].entries - 1, -1, 0 if weights is None else 0.0
    for i in range(low, high):
        position = unsigned(position_of(search.items[unsigned(i)]))
        prefetch(search.predicted, position_ahead(search.items, i))
        symbol = signed(search.predicted[position])
        last += symbol != previous  # here and below without a branch, which would be a coin toss
        weight = 1 if weights is None else weights[position // unsigned(search.stride)]
        count = count * (symbol == previous) + weight
        entry = search.entries[unsigned(last)]
        entry.symbol, entry.count, previous = symbol, count, symbol
    return _seal_node(search, parent, depth, low, high, last + 1)


@helper
def _add_remainder(search: Search, node: Any, low: int) -> None:
    """Add the child that stays on the pivot's past. Its counts are its parent's less its siblings'."""
    entries, first = search.entries, search.cursor[0].entries
    for i in range(node.entries):
        entries[first + i] = entries[node.first_entry + i]
    for i in range(search.nodes[node.first_child].first_entry, first):
        if entries[i].symbol <= entries[i - 1].symbol or i == search.nodes[node.first_child].first_entry:
            match = first
        while entries[match].symbol != entries[i].symbol:
            match += 1
        entries[match].count -= entries[i].count
    end = first
    for i in range(first, first + node.entries):
        entries[end] = entries[i]
        if entries[i].count > 0:
            end += 1
    _seal_node(search, search.cursor[0].node, node.depth + 1, low, signed(node.high), end).aligned = True


@helper
def _seal_node(search: Search, parent: int, depth: int, low: int, high: int, end: int) -> Any:
    """Make a node of the entries written since the last one, up to `end`."""
    cursor = search.cursor[0]
    count = terms = 0.0
    for i in range(cursor.entries, end):
        count += search.entries[i].count
        terms += x_log_x(search.entries[i].count)
    node = search.nodes[cursor.nodes]
    node.parent, node.depth, node.low, node.high = parent, depth, low, high
    node.first_entry, node.entries = cursor.entries, end - cursor.entries
    node.loss = x_log_x(count) - terms
    node.slack, node.profit = node.loss - price(search.cut), 0.0
    node.open = high - low > 1 and is_open(search.cut, depth, count, node.loss)
    node.first_child, node.stalls, node.aligned, node.fruitful = 0, 0, False, False
    cursor.nodes += 1
    cursor.entries = end
    return node
