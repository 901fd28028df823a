"""Sparse counts: each distinct window, a symbol with its past up to the depth limit, as a sorted key.

A key is as many 64-bit words as it takes. The symbol comes first and then its past, newest first, so
windows that share a context lie together. Spelled out, a window is a row of codes in their usual order.
"""

from typing import NamedTuple

import numpy as np

from contexttree.data.alphabet import code_type
from contexttree.runtime import threads
from contexttree.runtime.jit import kernel, signed, unsigned


class Windows(NamedTuple):
    keys: np.ndarray
    """A row of words for each window, ascending."""
    values: np.ndarray


class Layout(NamedTuple):
    k: int
    length: int
    """The codes in a window: the depth limit plus one."""
    bits: int
    per_word: int
    words: int

    @classmethod
    def of(cls, k: int, depth: int) -> Layout:
        bits = (k + 1).bit_length()
        return cls(k, depth + 1, bits, 63 // bits, depth // (63 // bits) + 1)

    def windows_at(
        self, codes: np.ndarray, weights: np.ndarray | None, skip: int, positions: range
    ) -> Windows:
        """The windows that end at these positions, which have a weight each or none."""
        keys, known = np.empty((len(positions), self.words), np.int64), np.empty(len(positions), np.int64)
        codes = codes.view()
        codes.flags.writeable = False

        def pack(low: int, high: int) -> None:
            _pack(
                codes,
                self,
                positions.start + low * positions.step,
                positions.step,
                keys[low:high],
                known[low:high],
            )

        threads.map_slices("counting", len(positions), pack, 1 + threads.SLICE // self.words)
        counted = known > skip
        return _distinct(
            keys[counted] if self.words > 1 else keys.ravel()[counted, None],
            None if weights is None else weights[counted],
        )

    def spell(self, keys: np.ndarray) -> np.ndarray:
        rows = np.empty((len(keys), self.length), code_type(self.k))
        keys = np.ascontiguousarray(keys)
        threads.map_slices(
            "spelling", len(keys), lambda low, high: _unpack(keys[low:high], self, rows[low:high])
        )
        return rows

    def holds(self, keys: np.ndarray, skip: int) -> bool:
        """Whether `windows_at` could have given these keys: they are spelled out, and counted again."""
        for low, high in threads.slices(0, len(keys), 1 + threads.SLICE // self.length):
            block = keys[max(low - 1, 0) : high]
            rows = self.spell(block)
            again = self.windows_at(rows.ravel(), None, skip, range(self.length - 1, rows.size, self.length))
            if rows.max() > self.k + 1 or not np.array_equal(again.keys, block):
                return False
        return True


def merge(a: Windows, b: Windows) -> Windows:
    """Add up the values of equal keys, and drop those that cancel."""
    size = len(a.keys) + len(b.keys)
    both = Windows(np.empty((size, a.keys.shape[1]), np.int64), np.empty(size))
    size = _merge(a, b, both)
    return Windows(both.keys[:size], both.values[:size])  # the rest was never touched, so it takes no memory


def _distinct(keys: np.ndarray, values: np.ndarray | None) -> Windows:
    """Sort the keys, and add up the values of equal ones, or count them."""
    if values is None and keys.shape[1] == 1:
        keys.ravel().sort()
    else:
        order = np.lexsort(keys.T[::-1]) if keys.shape[1] > 1 else keys.ravel().argsort()
        keys, values = keys.take(order, axis=0), None if values is None else values[order]
    is_first = np.ones(len(keys), bool)
    is_first[1:] = (keys[1:] != keys[:-1]).any(axis=1)
    firsts = np.flatnonzero(is_first)
    sums = np.diff(firsts, append=len(keys)) if values is None else np.add.reduceat(values, firsts)
    return Windows(keys.take(firsts, axis=0), sums.astype(float, copy=False))


@kernel
def _merge(a: Windows, b: Windows, both: Windows) -> int:
    i = j = size = 0
    while i < len(a.keys) or j < len(b.keys):
        order, word = signed(i == len(a.keys)) - signed(j == len(b.keys)), 0
        while not order and word < a.keys.shape[1]:
            order = a.keys[i, word] - b.keys[j, word]
            word += 1
        for word in range(a.keys.shape[1]):
            both.keys[size, word] = a.keys[i, word] if order <= 0 else b.keys[j, word]
        both.values[size] = (a.values[i] if order <= 0 else 0.0) + (b.values[j] if order >= 0 else 0.0)
        i, j, size = i + (order <= 0), j + (order >= 0), size + (both.values[size] != 0)
    return size


@kernel
def _pack(
    codes: np.ndarray, layout: Layout, first: int, step: int, keys: np.ndarray, known: np.ndarray
) -> None:
    """Write each key, with zeros beyond a marker, and how many symbols it holds."""
    for i in range(len(keys)):
        position, back, symbols = first + i * step, 0, 0
        for word in range(layout.words):
            key, shift = 0, layout.bits * layout.per_word
            while shift and back == symbols and back < layout.length:
                code = signed(codes[unsigned(position - back)])
                shift -= layout.bits
                key |= code << shift
                back += 1
                if code < layout.k:
                    symbols += 1
            keys[i, word] = key
        known[i] = symbols


@kernel
def _unpack(keys: np.ndarray, layout: Layout, rows: np.ndarray) -> None:
    for i in range(len(keys)):
        column = layout.length
        for word in range(layout.words):
            for slot in range(min(layout.per_word, column)):
                column -= 1
                shift = layout.bits * (layout.per_word - 1 - slot)
                rows[i, unsigned(column)] = keys[i, word] >> shift & ((1 << layout.bits) - 1)
