"""The shallow levels, counted densely in one pass over the data.

The table has a row for every word up to its depth and a column for each next symbol. A word's row is
its value in bijective base k, oldest symbol first. Rows for the start children ^w and for the gap
children follow, and a last row swallows uncounted positions.
The trees of a forest, for samples or for the phases of a period, have such a table each, one after another.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from contexttree.counting.cut import Cut, is_fruitful, is_open, price, require_room, x_log_x
from contexttree.counting.targets import Targets
from contexttree.runtime import memory, progress, threads
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.runtime.threads import Executor
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree

QUICK_CELLS, ROOMY_CELLS = 1 << 20, 1 << 22
"""Deepest levels that stay in the processor's cache: with ease, and barely."""

_MAX_CELLS = 1 << 28  # in the deepest level
_THREADS_CELLS = 1 << 29  # in the tables of all threads but the first
_BYTES_A_CELL = 32  # of the deepest level, with the other rows and the other threads' tables
_SEARCH_CELLS = 1 << 14  # starting a search below the table costs as much as so many more cells

BLOCK = 1 << 12

UNBROKEN = 1 << 62
"""The span of data that is not cut into samples."""

_ADDED = 1 << 17  # cells that are added at once, in the cache
_CHUNK = 1 << 26  # positions that are sent to a worker at once, unless the table that it returns is larger


class Shape(NamedTuple):
    k: int
    """The symbols of a context."""
    columns: int
    """The symbols to predict."""
    depth: int
    inner: int
    """The number of words shorter than `depth`."""
    words: int
    skip: int
    """A position counts only if it directly follows this many symbols."""
    samples: int
    """The number of trees."""
    span: int
    """The positions of one sample, if they lie together."""
    rows: int
    """The rows of one sample."""

    @classmethod
    def choose(
        cls, k: int, columns: int, positions: int, max_depth: float, skip: int, samples: int, most: int
    ) -> Shape:
        """Two cells a position in the deepest level, up to `most`, and then a cell for two positions.

        As the table grows with the data, the share of the positions that is searched below it stays level.
        """
        depth, span = 0, positions // samples
        room = min(2 * span + min(2 * span, _SEARCH_CELLS // samples), most)
        large = min(span // 2, _MAX_CELLS // samples)
        while k > 1 and depth < max_depth:
            cells = k ** (depth + 1) * columns
            if cells > room and (cells > large or not memory.fits(_BYTES_A_CELL * cells * samples)):
                break
            depth += 1
        return cls.of(k, depth, skip)._replace(columns=columns, samples=samples, span=span)

    @classmethod
    def of(cls, k: int, depth: int, skip: int) -> Shape:
        inner = (k**depth - 1) // max(k - 1, 1)
        return cls(k, k, depth, inner, inner + k**depth, skip, 1, UNBROKEN, 3 * inner + k**depth + 1)

    @property
    def cells(self) -> int:
        return self.samples * self.rows * self.columns


def tabulate(
    codes: np.ndarray,
    weights: np.ndarray | None,
    targets: Targets,
    shape: Shape,
    executor: Executor | None = None,
) -> np.ndarray:
    """N(w, a) for every row of the table."""
    if executor is None:
        # Each thread has a table of its own, which has to be worth its clearing and adding.
        parts = min(threads.threads_for(len(codes)), 1 + min(len(codes) // 2, _THREADS_CELLS) // shape.cells)
        tasks = [
            _count_part(codes, weights, targets, shape, *share) for share in threads.shares(len(codes), parts)
        ]
        table = reduce(_add, threads.run("counting", len(codes), tasks))
    else:
        chunks = _chunks(codes, weights, targets, shape, threads.workers(executor))
        with progress.stage("counting", 0):
            table = threads.combined(_count_chunk, chunks, _add, executor)
    return sum_levels(table, shape)


def add_to_table(
    table: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray | None,
    targets: Targets,
    shape: Shape,
    start: int,
    stop: int,
) -> threads.Task[np.ndarray]:
    """Count each position in one cell of a flat table: that of its longest context."""
    block = np.empty(BLOCK, np.uint32)
    for low, high in threads.slices(start, stop):
        _tally(codes, weights, targets, shape, low, high, block, table)
        yield high - low
    return table


def sum_levels(table: np.ndarray, shape: Shape) -> np.ndarray:
    """Fill in the shorter words of a flat table, and give it its rows."""
    _sum_levels(table, shape)
    return table.reshape(-1, shape.columns)


def child_rows(shape: Shape, rows: np.ndarray, depth: int, symbols: np.ndarray) -> np.ndarray:
    """The rows of the words bw, given those of words w of one length."""
    marked = shape.words + (symbols - shape.k) * shape.inner
    return rows + np.where(symbols < shape.k, (symbols + 1) * shape.k**depth, marked)


def _count_part(
    codes: np.ndarray, weights: np.ndarray | None, targets: Targets, shape: Shape, start: int, stop: int
) -> threads.Task[np.ndarray]:
    table = np.zeros(shape.cells, np.uint32 if weights is None else float)
    return add_to_table(table, codes, weights, targets, shape, start, stop)


def _add(table: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Most of the rows of short and marked words are empty, and take no memory while they are left alone."""
    for low, high in threads.slices(0, len(table), _ADDED):
        if other[low:high].max():
            table[low:high] += other[low:high]
    return table


def _chunks(
    codes: np.ndarray, weights: np.ndarray | None, targets: Targets, shape: Shape, parts: int
) -> Iterator[Any]:
    """What to send to each worker: its positions, after as much of their past as matters."""
    for start, stop in threads.shares(len(codes), max(parts, len(codes) // max(_CHUNK, 4 * shape.cells))):
        part = slice(max(start - max(shape.depth, shape.skip) - 1, 0), stop)
        yield (
            codes[part],
            None if weights is None else weights[part],
            targets.part(part),
            shape,
            start - part.start,
        )


def _count_chunk(chunk: tuple[np.ndarray, np.ndarray | None, Targets, Shape, int]) -> np.ndarray:
    codes, weights, targets, shape, start = chunk
    codes.flags.writeable = False
    return threads.run(
        "counting", len(codes), [_count_part(codes, weights, targets, shape, start, len(codes))]
    )[0]


def survey(table: np.ndarray, shape: Shape, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """For each row, whether its split is fruitful and whether it was seen; and the deepest rows to look below."""
    marks, opened = np.zeros((2, len(table)), np.bool_), np.zeros(len(table), np.bool_)
    worth = np.zeros(len(table) - shape.rows + shape.inner + 1)
    _survey(table, shape, cut, worth, marks, opened)
    opened.reshape(shape.samples, -1)[:, : shape.inner] = False
    return marks, opened.nonzero()[0]


def shallow_tree(
    table: np.ndarray, shape: Shape, fruitful: np.ndarray, is_seen: np.ndarray
) -> tuple[CountTree, np.ndarray]:
    """The tree that reaches every fruitful word and splits it, down to the table's depth; and its rows."""
    splits = _mark_ancestors(shape, fruitful)
    room = shape.samples + splits * (shape.k + 2) + 1
    parent, symbol, rows = (np.empty(room, np.int64) for _ in range(3))
    internal = np.empty(room, np.bool_)
    size = _list_nodes(shape, fruitful, is_seen, parent, symbol, rows, internal)
    rows = rows[:size]
    sample = table[rows[:: 1 + size // 1000]]
    require_room(size, np.count_nonzero(sample) / len(sample))
    tree = Tree(shape.k, parent[:size], symbol[:size], internal[:size])
    return CountTree(tree, Rows.from_table(table, rows)), rows


@helper
def find_cells(
    codes: np.ndarray, targets: Targets, shape: Shape, start: int, stop: int, block: np.ndarray
) -> int:
    """Write the cell, row · columns + symbol, of each position from `start`. Returns how many fit, in one sample."""
    k, _, depth, _, _, skip, _, span, rows = shape
    cells, first = block[: min(stop - start, span - start % span)], start // span * rows * k
    stop, enough = start + len(cells), max(depth, skip)
    _spell_cells(codes, shape, first, max(start, depth), cells[max(depth - start, 0) :])
    if start < enough or _largest(codes[start - enough : stop]) >= k:
        _mend_near_markers(codes, shape, first, start, cells)
    _redirect(cells, start, shape, targets.responses, targets.roots)
    return len(cells)


@helper
def _spell_cells(codes: np.ndarray, shape: Shape, first: int, start: int, cells: np.ndarray) -> None:
    """As if no marker were near, when a cell's digits are the codes up to its position.

    Each pass adds three digits to all the cells, which is done with vector instructions.
    """
    before, power = np.uint32(first + shape.inner * shape.k), 1
    for i in range(len(cells)):
        cells[i] = before
    for back in range(0, shape.depth + 1, 3):
        a, a_unit = _digits(codes, shape, start, back, power)
        b, b_unit = _digits(codes, shape, start, back + 1, power * shape.k)
        c, c_unit = _digits(codes, shape, start, back + 2, power * shape.k * shape.k)
        for i in range(len(cells)):
            cells[i] += a[i] * a_unit + b[i] * b_unit + c[i] * c_unit
        power *= shape.k * shape.k * shape.k


@helper
def _digits(codes: np.ndarray, shape: Shape, start: int, back: int, power: int) -> tuple[np.ndarray, Any]:
    """The codes so far before each position, and what they count for: nothing, beyond the table's depth."""
    return codes[start - min(back, shape.depth) :], np.uint32(power if back <= shape.depth else 0)


@helper
def _largest(codes: np.ndarray) -> int:
    largest = codes[0]
    for i in range(len(codes)):
        largest = max(largest, codes[i])
    return signed(largest)


@helper
def _mend_near_markers(codes: np.ndarray, shape: Shape, first: int, start: int, cells: np.ndarray) -> None:
    """Give their own cells to the markers, and to the positions whose past a marker cuts short."""
    k, enough = shape.k, max(shape.depth, shape.skip)
    uncounted = first + (shape.rows - 1) * k
    known, row, marked = enough, 0, 0  # the symbols since the last marker, their row, and the marker's first
    for position in range(max(start - enough, 0), start + len(cells)):
        symbol, cell = signed(codes[unsigned(position)]), uncounted
        if symbol >= k:
            known, row, marked = 0, 0, shape.words + (symbol - k) * shape.inner
        elif known == enough:
            continue
        else:
            known += 1
            if not shape.skip:
                cell, row = first + (marked + row) * k + symbol, row * k + symbol + 1
        if position >= start:
            cells[unsigned(position - start)] = cell


@helper
def _redirect(
    cells: np.ndarray, start: int, shape: Shape, responses: np.ndarray | None, roots: np.ndarray | None
) -> None:
    """Move each cell to its response's column and to its own tree's table."""
    if responses is not None:
        k, uncounted = np.uint32(shape.k), (shape.rows - 1) * shape.columns
        for i in range(len(cells)):
            response = signed(responses[unsigned(start + i)])
            cells[i] = (
                signed(cells[i] // k) * shape.columns + response if response < shape.columns else uncounted
            )
    if roots is not None:
        own, table = roots[start:], np.uint32(shape.rows * shape.columns)
        for i in range(len(cells)):
            cells[i] += own[i] * table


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
    targets: Targets,
    shape: Shape,
    start: int,
    stop: int,
    block: np.ndarray,
    table: np.ndarray,
) -> None:
    while start < stop:
        cells = block[: find_cells(codes, targets, shape, start, stop, block)]
        for i in range(len(cells)):
            table[cells[i]] += 1 if weights is None else weights[start + i]
        start += len(cells)


@helper
def _levels(shape: Shape, turn: int) -> tuple[int, int]:
    """The first row and the width of a level: each sample in turn, from its deepest inner level up."""
    width = shape.k ** (shape.depth - 1 - turn % shape.depth)
    return turn // shape.depth * shape.rows + (width - 1) // (shape.k - 1), width


@kernel
def _sum_levels(table: np.ndarray, shape: Shape) -> None:
    for turn in range(shape.samples * shape.depth):
        row, width = _levels(shape, turn)
        level = table[row * shape.columns : (row + width) * shape.columns]
        for symbol in range(shape.k + 2):
            children = table[_child(shape, row, width, symbol) * shape.columns :]
            for i in range(len(level)):
                level[i] += children[i]


@helper
def _count_and_loss(table: np.ndarray, row: int) -> tuple[float, float]:
    count, terms = table[unsigned(row), 0], x_log_x(table[unsigned(row), 0])  # whole counts stay integers
    for symbol in range(1, table.shape[1]):
        cell = table[unsigned(row), unsigned(symbol)]
        count += cell
        terms += x_log_x(cell)
    return count, x_log_x(count) - terms


@kernel
def _survey(
    table: np.ndarray, shape: Shape, cut: Cut, worth: np.ndarray, marks: np.ndarray, opened: np.ndarray
) -> None:
    """Split each open word. Its place in `worth` then turns from its loss to the most that the split can net.

    At best, a deepest word loses all its loss for the price of one split.
    """
    fruitful, is_seen = marks[0], marks[1]
    for root in range(0, len(table), shape.rows):
        count, worth[root] = _count_and_loss(table, root)
        opened[root] = is_open(cut, 0, count, worth[root])
        first, width = root, 1
        for depth in range(shape.depth):
            for row in range(first, first + width):
                if not opened[unsigned(row)]:
                    continue
                gain, seen, below = worth[unsigned(row)], 0, 0.0
                for symbol in range(shape.k + 2):
                    child = unsigned(_child(shape, row, width, symbol))
                    count, loss = _count_and_loss(table, child)
                    gain -= loss
                    is_seen[child] = count > 0
                    seen += count > 0  # without a branch, which would be a coin toss
                    if symbol < shape.k and count > 0 and is_open(cut, depth + 1, count, loss):
                        opened[child] = True
                        if depth + 1 < shape.depth:
                            worth[child] = loss
                        else:
                            below += loss - price(cut)
                fruitful[unsigned(row)] = is_fruitful(cut, gain)
                charge = price(cut) + cut.child_price * (seen - 2) if seen > 1 else 0.0
                worth[unsigned(row)] = gain - charge + below
            first += width
            width *= shape.k
    if cut.additive:
        _close(shape, cut, worth, fruitful, opened)


@helper
def _close(shape: Shape, cut: Cut, worth: np.ndarray, fruitful: np.ndarray, opened: np.ndarray) -> None:
    """Give up what cannot repay its ancestors."""
    for turn in range(shape.samples * shape.depth):
        row, width = _levels(shape, turn)
        if turn % shape.depth == 0:  # the survey has added the deepest words
            continue
        level = worth[row : row + width]
        for symbol in range(shape.k):
            children = worth[_child(shape, row, width, symbol) :]
            for i in range(width):
                level[i] += max(children[i], 0.0)
    for turn in range(shape.samples * shape.depth - 1, -1, -1):
        row, width = _levels(shape, turn)
        is_kept = opened[row : row + width]
        for i in range(width):
            is_kept[i] &= worth[unsigned(row + i)] > 0
            fruitful[unsigned(row + i)] &= is_kept[i]
        for symbol in range(shape.k):
            are_open = opened[_child(shape, row, width, symbol) :]
            for i in range(width):
                are_open[i] &= is_kept[i]


@kernel
def _mark_ancestors(shape: Shape, marked: np.ndarray) -> int:
    """Returns how many of the words shorter than the table's depth end up marked."""
    count = 0
    for turn in range(shape.samples * shape.depth):
        row, width = _levels(shape, turn)
        level = marked[row : row + width]
        for symbol in range(shape.k):
            children = marked[_child(shape, row, width, symbol) :]
            for i in range(width):
                level[i] |= children[i]
        for i in range(width):
            count += level[i]
    return count


@kernel
def _list_nodes(
    shape: Shape,
    split: np.ndarray,
    is_seen: np.ndarray,
    parent: np.ndarray,
    symbols: np.ndarray,
    rows: np.ndarray,
    internal: np.ndarray,
) -> int:
    """Write each node breadth first, and return their number."""
    for root in range(shape.samples):
        parent[root], symbols[root], rows[root] = -1, -1, root * shape.rows
    first, size, width = 0, shape.samples, 1
    for _ in range(shape.depth):
        level, first = range(first, size), size
        for node in level:
            internal[node] = split[rows[node]]
            if not internal[node]:
                continue
            for symbol in range(shape.k + 2):
                child = _child(shape, rows[node], width, symbol)
                parent[size], symbols[size], rows[size] = node, symbol, child
                size += is_seen[child]  # without a branch, which would be a coin toss
        width *= shape.k
    for node in range(first, size):
        internal[node] = False
    return size
