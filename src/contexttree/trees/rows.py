"""A sparse row of numbers for each node: its counts, or its law."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from contexttree.data.stretches import ranges
from contexttree.runtime import threads
from contexttree.runtime.jit import helper, kernel, unsigned
from contexttree.runtime.sharing import shared_property
from contexttree.trees.arrays import Arrays

SYMBOL = np.int32
"""The one type of `symbols`, so that each kernel is compiled once."""

_BLOCK = 3 << 14  # values: what is worked out from so many stays in the cache, and takes no new memory


class Block(NamedTuple):
    """Some rows in a run, and where they and their values lie among all."""

    own: Rows
    rows: slice
    entries: slice


@dataclass(frozen=True, eq=False)
class Rows(Arrays):
    """Row v holds values[i] at symbols[i], ascending, for i from offsets[v] to offsets[v + 1]."""

    k: int
    offsets: np.ndarray
    symbols: np.ndarray
    values: np.ndarray

    @classmethod
    def from_dense(cls, matrix: np.ndarray) -> Self:
        keys = np.flatnonzero(matrix != 0)
        return cls.from_keys(matrix.shape[1], len(matrix), keys, matrix.ravel()[keys].astype(float))

    @classmethod
    def from_table(cls, table: np.ndarray, rows: np.ndarray) -> Self:
        """Some rows of a large table of counts, in one pass."""
        room = len(rows) * table.shape[1] + 1  # pages that are never written cost nothing
        offsets, symbols, values = np.zeros(len(rows) + 1, np.int64), np.empty(room, SYMBOL), np.empty(room)
        _sparsify(table.take(rows, axis=0), offsets, symbols, values)
        return cls(table.shape[1], offsets, symbols[: offsets[-1]], values[: offsets[-1]])

    @classmethod
    def from_keys(cls, k: int, size: int, keys: np.ndarray, values: np.ndarray) -> Self:
        """From ascending keys, each being row · k + symbol."""
        owners = keys // k
        symbols = (keys - owners * k).astype(SYMBOL)
        return cls(k, np.bincount(owners + 1, minlength=size + 1).cumsum(), symbols, values)

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        offsets = np.cumsum(np.concatenate([[0], *(part.sizes for part in parts)]))
        symbols = np.concatenate([part.symbols for part in parts])
        return cls(parts[0].k, offsets, symbols, np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @shared_property
    def sizes(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @shared_property
    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @shared_property
    def keys(self) -> np.ndarray:
        return self.owners * self.k + self.symbols

    @shared_property
    def totals(self) -> np.ndarray:
        return self.for_rows(lambda block: block.own.sum(block.own.values))

    def part(self, rows: slice) -> Self:
        """A run of rows, without a copy of their values."""
        offsets = self.offsets[rows.start : rows.stop + 1]
        entries = slice(offsets[0], offsets[-1])
        return type(self)(self.k, offsets - offsets[0], self.symbols[entries], self.values[entries])

    def each_block(self, work: Callable[[Block], None]) -> None:
        """On several threads, if there are many values."""
        if self._is_one_block:
            return work(self._whole)

        def at(rows: slice) -> None:
            work(Block(self.part(rows), rows, slice(self.offsets[rows.start], self.offsets[rows.stop])))

        return threads.for_each(at, runs(self.offsets), len(self.values))

    def for_rows(self, work: Callable[[Block], np.ndarray]) -> np.ndarray:
        """A number for each row, worked out block by block."""
        if self._is_one_block:
            return work(self._whole)
        result = np.empty(len(self))
        self.each_block(lambda block: np.copyto(result[block.rows], work(block)))
        return result

    def for_values(self, work: Callable[[Block], np.ndarray], dtype: type = float) -> np.ndarray:
        """A number for each value, worked out block by block."""
        if self._is_one_block:
            return work(self._whole).astype(dtype, copy=False)
        result: np.ndarray = np.empty(len(self.values), dtype)
        self.each_block(lambda block: np.copyto(result[block.entries], work(block)))
        return result

    @property
    def _is_one_block(self) -> bool:
        """Over a few blocks, it is quicker to keep what has been worked out for the whole."""
        return len(self.values) <= 4 * _BLOCK

    @property
    def _whole(self) -> Block:
        return Block(self, slice(0, len(self)), slice(0, len(self.values)))

    def sum(self, terms: np.ndarray) -> np.ndarray:
        """For each row, the sum of terms that are laid out like the values."""
        return np.bincount(self.owners, terms, len(self)).astype(float, copy=False)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The index of each key's value. For a key that has none, some other index."""
        if len(self) * self.k > 20 * len(keys):
            return self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        indices = np.zeros(len(self) * self.k, np.uint32)
        indices[self.keys] = np.arange(len(self.keys), dtype=np.uint32)
        return indices[keys].astype(np.int64)

    def at(self, rows: np.ndarray, symbols: np.ndarray) -> np.ndarray:
        keys = rows * self.k + symbols
        found = self.find(keys)
        return np.where(self.keys[found] == keys, self.values[found], 0.0)

    def with_values(self, values: np.ndarray) -> Self:
        return type(self)(self.k, self.offsets, self.symbols, values)

    def positive(self) -> Self:
        """Without the zeros."""
        kept = np.flatnonzero(self.values > 0)
        offsets = np.append(0, np.cumsum(self.values > 0))[self.offsets]
        return type(self)(self.k, offsets, self.symbols[kept], self.values[kept])

    def entries(self, rows: np.ndarray) -> np.ndarray:
        """The indices of these rows' values."""
        firsts = self.offsets[rows]
        return ranges(firsts, self.offsets[1:][rows] - firsts)

    def take(self, rows: np.ndarray) -> Self:
        offsets = np.zeros(len(rows) + 1, np.int64)
        np.cumsum(self.sizes[rows], out=offsets[1:])
        symbols, values = np.empty(offsets[-1], SYMBOL), np.empty(offsets[-1], self.values.dtype)

        def copy(run: slice) -> None:
            chosen, entries = self.entries(rows[run]), slice(offsets[run.start], offsets[run.stop])
            symbols[entries], values[entries] = self.symbols[chosen], self.values[chosen]

        threads.for_each(copy, runs(offsets), len(values))
        return type(self)(self.k, offsets, symbols, values)

    def added(self, groups: np.ndarray, size: int) -> Self:
        """The sum of the rows of each of `size` groups, given each row's group."""
        keys, values = sum_by_key(groups[self.owners] * self.k + self.symbols, self.values)
        return self.from_keys(self.k, size, keys, values)

    def dense(self, rows: np.ndarray) -> np.ndarray:
        chosen = self.take(rows)
        matrix = np.zeros((len(rows), self.k))
        matrix[chosen.owners, chosen.symbols] = chosen.values
        return matrix


def runs(offsets: np.ndarray) -> list[slice]:
    """Cut the rows into runs of about a block's values."""
    firsts = offsets.searchsorted(range(_BLOCK, offsets[-1], _BLOCK)).tolist() if offsets[-1] > _BLOCK else []
    return [slice(low, high) for low, high in pairwise([0, *firsts, len(offsets) - 1]) if low < high]


def distinct(*parts: np.ndarray) -> np.ndarray:
    """Ascending. `np.unique` hashes, which is many times slower than this sort."""
    keys = np.sort(np.concatenate(parts, axis=None))
    return keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]


def sum_by_key(keys: np.ndarray, values: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and the sum of the positive values of each; by default, its count."""
    if keys.max(initial=0) < 4 * len(keys):
        sums = np.bincount(keys, values).astype(float, copy=False)
        seen = np.flatnonzero(sums)
        return seen, sums[seen]
    if values is None:
        seen, counts = np.unique(keys, return_counts=True)
        return seen, counts.astype(float)
    seen, slots = np.unique(keys, return_inverse=True)
    return seen, np.bincount(slots, values).astype(float, copy=False)


@helper
def lower_bound(ascending: np.ndarray, low: int, high: int, wanted: float) -> int:
    """The first index from `low` whose item is at least `wanted`, or `high`."""
    while low < high:
        middle = (low + high) >> 1
        if ascending[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _sparsify(matrix: np.ndarray, offsets: np.ndarray, symbols: np.ndarray, values: np.ndarray) -> None:
    size = 0
    for row in range(len(matrix)):
        for symbol in range(matrix.shape[1]):  # without a branch, which would be a coin toss
            symbols[unsigned(size)], values[unsigned(size)] = symbol, matrix[row, symbol]
            size += matrix[row, symbol] != 0
        offsets[row + 1] = size


def whole(counts: np.ndarray) -> np.ndarray:
    """As integers, unless weights made them fractions."""
    return counts if (counts % 1).any() else counts.astype(np.int64)
