"""The positions below the table, each packed with a sort key as key · 2³² + position."""

import numpy as np

from contexttree.runtime.jit import helper, signed, unsigned
from contexttree.runtime.prefetching import AHEAD, prefetch

_STRIDE = 64
FEW = 16
"""So many items are sorted without digits, which takes twice their room in `spare`."""


@helper
def position_of(item: int) -> int:
    return item & 0xFFFFFFFF


@helper
def key_of(item: int) -> int:
    return (item >> 32) & 0xFFFFFFFF


@helper
def position_ahead(items: np.ndarray, i: int) -> int:
    """That of an item which will soon be visited."""
    return position_of(items[unsigned(min(i + AHEAD, len(items) - 1))])


@helper
def key_by_symbol(codes: np.ndarray, items: np.ndarray, depth: int) -> tuple[int, int]:
    """Key each item by the symbol that extends its context of this depth. Returns the keys' range."""
    least, most = 1 << 32, 0
    for i in range(len(items)):
        position = position_of(items[i])
        prefetch(codes, position_ahead(items, i) - depth - 1)
        symbol = signed(codes[unsigned(position - depth - 1)])
        items[i] = symbol << 32 | position
        least, most = min(least, symbol), max(most, symbol)
    return least, most


@helper
def key_by_agreement(
    codes: np.ndarray, k: int, items: np.ndarray, depth: int, reach: int, pivot: int
) -> tuple[int, int]:
    """Key each item by how much of its past, up to `reach`, it shares with the pivot's.

    All share `depth` symbols already. In runs and periodic data neighbours overlap, and one's answer
    tells most of the next: if the pivot's past repeats with period p for r symbols, and an item agrees
    for m, then the item p later agrees for at least min(m + p, r).
    """
    limit = depth
    while limit < reach and codes[pivot - limit - 1] < k:
        limit += 1
    least, previous, shared, period, repeats = limit, 0, 0, 0, 0
    for i in range(len(items)):
        position = position_of(items[i])
        prefetch(codes, position_ahead(items, i) - depth - _STRIDE)
        step = position - previous
        if 0 < step <= depth:
            if step != period:
                period, repeats = step, step + _agreement(codes, pivot - step, pivot, 0, limit - step)
            shared = max(depth, min(shared + step, repeats))
        else:
            shared = depth
        shared = _agreement(codes, position, pivot, shared, limit)
        items[i] = shared << 32 | position
        least, previous = min(least, shared), position
    return least, limit


@helper
def _agreement(codes: np.ndarray, a: int, b: int, shared: int, limit: int) -> int:
    """How long the pasts of a and b agree, knowing that it is from `shared` to `limit`."""
    limit = min(limit, a)
    if shared < limit and codes[unsigned(a - shared - 1)] != codes[unsigned(b - shared - 1)]:
        return shared
    while shared + _STRIDE <= limit:
        difference = 0
        for i in range(_STRIDE):  # no early exit, so that it is done with vector instructions
            back = shared + _STRIDE - i
            difference |= codes[unsigned(a - back)] != codes[unsigned(b - back)]
        if difference:
            break
        shared += _STRIDE
    while shared < limit and codes[unsigned(a - shared - 1)] == codes[unsigned(b - shared - 1)]:
        shared += 1
    return shared


@helper
def sort_by_key(items: np.ndarray, least: int, most: int, spare: np.ndarray, slots: np.ndarray) -> None:
    """A stable radix sort. Digits are narrow when items are few, and never wider than `slots`."""
    if len(items) <= FEW:
        _sort_by_rank(items, spare)
        return
    bits = 5
    while 2 << bits <= min(len(items), len(slots)):
        bits += 1
    mask, shift = (1 << bits) - 1, 0
    while (most - least) >> shift:
        digits = min((most - least) >> shift, mask) + 1
        for digit in range(digits):
            slots[digit] = 0
        for i in range(len(items)):
            spare[i] = items[i]
            slots[unsigned((key_of(items[i]) - least) >> shift & mask)] += 1
        total = 0
        for digit in range(digits):
            slots[digit], total = total, total + slots[digit]
        for i in range(len(items)):
            slot = unsigned((key_of(spare[i]) - least) >> shift & mask)
            items[unsigned(slots[slot])] = spare[i]
            slots[slot] += 1
        shift += bits


@helper
def _sort_by_rank(items: np.ndarray, spare: np.ndarray) -> None:
    """Each item goes after as many as are less than it. That is quadratic, but no branch can be guessed wrong."""
    for i in range(len(items)):
        spare[i], spare[len(items) + i] = key_of(items[i]) * FEW + i, items[i]
    for i in range(len(items)):
        rank = 0
        for j in range(len(items)):
            rank += spare[j] < spare[i]
        items[unsigned(rank)] = spare[len(items) + i]
