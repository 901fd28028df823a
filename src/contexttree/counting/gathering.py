"""Finding the positions that lie under some rows of the table."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from contexttree.counting.items import key_of, position_of
from contexttree.counting.table import BLOCK, Shape, find_cells
from contexttree.counting.targets import Targets
from contexttree.runtime import threads
from contexttree.runtime.jit import kernel, signed, unsigned

SCANS_A_SEARCH = 32
"""Positions that are looked through in the time that it takes to search one."""

_SCAN = 1 << 18  # positions that a thread looks through at once


class _Wanted(NamedTuple):
    """A set of rows that is small enough for the cache: cell c has the bit (c >> shift) − first."""

    bits: np.ndarray
    """The last is clear, and answers for every cell that is out of range."""
    shift: int
    first: int

    @classmethod
    def of(cls, rows: np.ndarray, columns: int) -> _Wanted:
        shared = math.gcd(columns, 1 << 32)  # cells to a bit: as many of one row's as a shift can tell
        each = columns // shared
        places = np.add.outer((rows - rows[0]) * each, np.arange(each)).ravel()
        bits = np.zeros(places[-1] // 32 + 2, np.uint32)
        np.bitwise_or.at(bits, places >> 5, (1 << (places & 31)).astype(np.uint32))
        return cls(bits, shared.bit_length() - 1, int(rows[0]) * each)


def gather(
    codes: np.ndarray,
    targets: Targets,
    sizes: np.ndarray,
    shape: Shape,
    rows: np.ndarray,
    advance: Callable[[int], None],
) -> np.ndarray:
    """The positions under these rows: by row, then by next symbol, then ascending.

    Two threads can file at once: one fills each cell from its front with the first half of the data, and the other
    from its back with the second. Any further cores look through the data for them.
    """
    wanted = _Wanted.of(rows, shape.columns)
    places, cell_sizes = np.empty(len(sizes), np.uint32), sizes[rows].ravel()
    places[rows] = np.arange(0, len(cell_sizes), shape.columns)
    ends = cell_sizes.cumsum(dtype=np.uint32)
    items, workers = np.empty(ends[-1], np.int64), threads.threads_for(len(codes))

    def look_through(span: tuple[int, int]) -> np.ndarray:
        block, found = np.empty(2 * BLOCK, np.uint32), np.empty(span[1] - span[0], np.int64)
        return found[: _find(codes, targets, shape, *span, block, wanted, found)]

    def file(start: int, stop: int, cursors: np.ndarray, step: int) -> threads.Task[None]:
        spans = list(threads.slices(start, stop, _SCAN))[::step]
        findings: Iterator[np.ndarray] = map(look_through, spans)
        if workers > 2:
            findings = threads.each_result(look_through, spans, ahead=workers)
        for (low, high), found in zip(spans, findings, strict=True):
            _file(found, places, shape.columns, cursors, step, items)
            yield high // SCANS_A_SEARCH - low // SCANS_A_SEARCH

    middle = len(codes) // 2 if workers > 1 else len(codes)
    tasks = [file(0, middle, ends - cell_sizes, 1), file(middle, len(codes), ends - np.uint32(1), -1)]
    threads.side_by_side(tasks[:workers], advance)
    return items


@kernel
def _find(
    codes: np.ndarray,
    targets: Targets,
    shape: Shape,
    start: int,
    stop: int,
    block: np.ndarray,
    wanted: _Wanted,
    found: np.ndarray,
) -> int:
    """List the positions whose cell is wanted, each keyed by its cell. Returns how many."""
    count, first, last = 0, np.uint32(wanted.first), np.uint32(32 * len(wanted.bits) - 1)
    shift, bits = np.uint32(wanted.shift), block[BLOCK:]
    while start < stop:
        cells, hits = block[: find_cells(codes, targets, shape, start, stop, block[:BLOCK])], 0
        for i in range(len(cells)):  # in a loop of its own, this is done with vector instructions
            bits[i] = min(np.uint32((cells[i] >> shift) - first), last)
        for i in range(len(cells)):  # without a branch, which would be a coin toss
            bit, bits[unsigned(hits)] = signed(bits[i]), i
            hits += wanted.bits[unsigned(bit >> 5)] >> (bit & 31) & 1
        for hit in range(hits):
            found[unsigned(count + hit)] = signed(cells[bits[hit]]) << 32 | (start + signed(bits[hit]))
        start, count = start + len(cells), count + hits
    return count


@kernel
def _file(
    found: np.ndarray, places: np.ndarray, columns: int, cursors: np.ndarray, step: int, items: np.ndarray
) -> None:
    """Put each position at its cell's cursor, which moves on by `step`. `places` says where each row's cursors begin.

    A key turns from a cell to its cursor, and then to a place: in loops of their own, their cache misses overlap.
    """
    for i in range(len(found)):
        row, symbol = divmod(np.uint32(key_of(found[i])), np.uint32(columns))
        found[i] = signed(places[row] + symbol) << 32 | position_of(found[i])
    for turn in range(len(found)):
        i = unsigned(turn if step > 0 else len(found) - 1 - turn)
        cursor = unsigned(key_of(found[i]))
        found[i] = signed(cursors[cursor]) << 32 | position_of(found[i])
        cursors[cursor] += step
    for i in range(len(found)):
        items[unsigned(key_of(found[i]))] = position_of(found[i])
