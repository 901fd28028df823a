"""The shallow levels, counted densely in one pass over the data.

The table has a row for every word up to its depth and a column for each next symbol. A word's row is
its value in bijective base k, oldest symbol first, so it rolls from one position to the next. Rows
for the start children ^w and for the gap children follow, and a last row swallows uncounted positions.
"""

from typing import NamedTuple

import numpy as np

from contexttree.counting.cut import Cut, is_fruitful, is_open, x_log_x
from contexttree.runtime import threads
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree

MAX_CELLS = 1 << 22
"""In the deepest level. A larger table would leave the processor's cache."""

BLOCK = 1 << 12


class Shape(NamedTuple):
    k: int
    depth: int
    inner: int
    """The number of words shorter than `depth`."""
    words: int
    skip: int
    """A position counts only if it directly follows this many symbols."""

    @classmethod
    def choose(cls, k: int, positions: int, max_depth: float, skip: int) -> "Shape":
        depth = inner = 0
        while k > 1 and depth < max_depth and k ** (depth + 2) <= min(positions // 2, MAX_CELLS):
            inner += k**depth
            depth += 1
        return cls(k, depth, inner, inner + k**depth, skip)

    @property
    def rows(self) -> int:
        return self.words + 2 * self.inner + 1


def tabulate(codes: np.ndarray, weights: np.ndarray | None, shape: Shape) -> np.ndarray:
    """N(w, a) for every row of the table."""

    def tally(start: int, stop: int) -> threads.Task[np.ndarray]:
        table = np.zeros(shape.rows * shape.k, np.uint32 if weights is None else float)
        block = np.empty(BLOCK, np.uint32)
        for low, high in threads.slices(start, stop):
            _tally(codes, weights, shape, low, high, block, table)
            yield high - low
        return table

    # Each thread has a table of its own, which has to be worth its clearing and adding.
    parts = min(threads.threads_for(len(codes)), 1 + len(codes) // (shape.rows * shape.k))
    table, *others = threads.run(
        "counting", len(codes), [tally(*s) for s in threads.shares(len(codes), parts)]
    )
    for other in others:
        table += other
    _sum_levels(table, shape)
    return table.reshape(-1, shape.k)


def survey(table: np.ndarray, shape: Shape, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """For each word: whether its own split is fruitful, and whether to look below it."""
    fruitful, opened = np.zeros((2, shape.words), np.bool_)
    _survey(table, shape, cut, np.empty(shape.words), fruitful, opened)
    return fruitful, opened


def shallow_tree(table: np.ndarray, shape: Shape, fruitful: np.ndarray) -> tuple[CountTree, np.ndarray]:
    """The tree that reaches every fruitful word and splits it, down to the table's depth; and its rows."""
    splits = _mark_ancestors(shape, fruitful)
    nodes = np.empty((4, 1 + splits * (shape.k + 2)), np.int64)
    size = _list_nodes(table, shape, fruitful, nodes)
    parent, symbol, rows, _ = nodes[:, :size]
    tree = Tree(shape.k, parent, symbol, fruitful[np.minimum(rows, shape.inner)] & (rows < shape.inner))
    return CountTree(tree, Rows.from_dense(table[rows])), rows


@helper
def find_cells(codes: np.ndarray, shape: Shape, start: int, cells: np.ndarray) -> None:
    """The cell, row · k + symbol, of each position from `start`."""
    k, depth, inner, words, skip = shape
    enough = max(depth, skip)
    known = 0  # symbols since the last marker, up to `enough`
    while known < enough and start > known and codes[start - known - 1] < k:
        known += 1
    marker = codes[max(start - known - 1, 0)] - k
    row = 0
    for i in range(start - min(known, depth), start):
        row = row * k + codes[i] + 1
    width = words - inner
    for i in range(len(cells)):
        position = unsigned(start + i)
        symbol = signed(codes[position])
        cell = row * k + symbol
        if known == enough and symbol < k:
            cells[i] = cell
            row = row * k + (symbol + 1 - (codes[position - unsigned(depth)] + 1) * width)
        elif symbol >= k:
            cells[i] = (words + 2 * inner) * k
            known, row, marker = 0, 0, symbol - k
        else:
            cells[i] = (words + 2 * inner) * k if skip else (words + marker * inner) * k + cell
            row = cell + 1 - ((codes[start + i - depth] + 1) * width if known >= depth else 0)
            known += 1


@helper
def _child(shape: Shape, row: int, width: int, symbol: int) -> int:
    """The row of bw, given that of w and the number of words as long as w."""
    return row + (
        (symbol + 1) * width if symbol < shape.k else shape.words + (symbol - shape.k) * shape.inner
    )


@kernel
def _tally(
    codes: np.ndarray,
    weights: np.ndarray | None,
    shape: Shape,
    start: int,
    stop: int,
    block: np.ndarray,
    table: np.ndarray,
) -> None:
    for low in range(start, stop, len(block)):
        cells = block[: stop - low]
        find_cells(codes, shape, low, cells)
        for i in range(len(cells)):
            table[cells[i]] += 1 if weights is None else weights[low + i]


@kernel
def _sum_levels(table: np.ndarray, shape: Shape) -> None:
    k, row, width = shape.k, shape.inner, shape.words - shape.inner
    while row > 0:
        width //= k
        row -= width
        level = table[row * k : (row + width) * k]
        for symbol in range(k + 2):
            children = table[_child(shape, row, width, symbol) * k :]
            for i in range(len(level)):
                level[i] += children[i]


@helper
def _count_and_loss(table: np.ndarray, row: int) -> tuple[float, float]:
    count = terms = 0.0
    for symbol in range(table.shape[1]):
        count += table[row, symbol]
        terms += x_log_x(table[row, symbol])
    return count, x_log_x(count) - terms


@kernel
def _survey(
    table: np.ndarray, shape: Shape, cut: Cut, loss: np.ndarray, fruitful: np.ndarray, opened: np.ndarray
) -> None:
    count, loss[0] = _count_and_loss(table, 0)
    opened[0] = is_open(cut, 0, count, loss[0])
    first, width = 0, 1
    for depth in range(shape.depth):
        for row in range(first, first + width):
            if opened[row]:
                gain = loss[row]
                for symbol in range(shape.k + 2):
                    child = _child(shape, row, width, symbol)
                    count, child_loss = _count_and_loss(table, child)
                    gain -= child_loss
                    if symbol < shape.k and count > 0 and is_open(cut, depth + 1, count, child_loss):
                        opened[child], loss[child] = True, child_loss
                fruitful[row] = is_fruitful(cut, gain)
        first += width
        width *= shape.k


@kernel
def _mark_ancestors(shape: Shape, marked: np.ndarray) -> int:
    """Returns how many of the words shorter than the table's depth end up marked."""
    row, width, count = shape.inner, shape.words - shape.inner, 0
    while row > 0:
        width //= shape.k
        row -= width
        level = marked[row : row + width]
        for symbol in range(shape.k):
            children = marked[_child(shape, row, width, symbol) :]
            for i in range(width):
                level[i] |= children[i]
        for i in range(width):
            count += level[i]
    return count


@kernel
def _list_nodes(table: np.ndarray, shape: Shape, split: np.ndarray, nodes: np.ndarray) -> int:
    """Write each node's parent, symbol, row and width, breadth first, and return their number."""
    parent, symbols, rows, widths = nodes[0], nodes[1], nodes[2], nodes[3]
    parent[0], symbols[0], rows[0], widths[0] = -1, -1, 0, 1
    node, size = 0, 1
    while node < size:
        if rows[node] < shape.inner and split[rows[node]]:
            for symbol in range(shape.k + 2):
                child = _child(shape, rows[node], widths[node], symbol)
                if _count_and_loss(table, child)[0] > 0:
                    parent[size], symbols[size], rows[size] = node, symbol, child
                    widths[size] = widths[node] * shape.k
                    size += 1
        node += 1
    return size
