"""The nodes of the context tree, in a hash table of bounded size.

A slot holds a check and seven cells: those of one context for a question and the two levels below it.
A cell holds the chance of a 1 (16 bits), the last seven answers behind a leading 1 (8), and a count (8).
"""

import numpy as np

from contexttree.compression.past import scramble
from contexttree.runtime.jit import helper, signed, unsigned

SLOT = 8
MAX_COUNT = 255

_FRESH = 32768 << 16 | 1 << 8
_CACHE_LINE = 2 * SLOT
_STEPS = 65536 * 2 // (2 * np.arange(MAX_COUNT + 1) + 3)
"""1 / (count + 3/2) adds a quarter to each count, where KT adds a half: deep contexts are seldom fair."""


def empty_table(size: int) -> np.ndarray:
    """Sized for this many bytes, with each pair of slots in one cache line."""
    cells = SLOT << min(size.bit_length() + 3, 21)
    table = np.zeros(cells + _CACHE_LINE, np.uint32)
    return table[-table.ctypes.data // 4 % _CACHE_LINE :][:cells]


@helper
def find_slots(
    table: np.ndarray, keys: np.ndarray, question: int, slots: np.ndarray, checks: np.ndarray
) -> None:
    """Each context has a pair of slots. If neither is its own, it takes the less used."""
    # Reading every first check before any branch lets the cache misses overlap.
    for i in range(len(keys)):
        hashed = signed(scramble(keys[i], 256 * i + question) >> 16)
        slot, check = (hashed >> 24) * SLOT & len(table) - 1, hashed & 0xFFFFFF | 1
        slots[i], checks[i] = slot ^ SLOT * (table[unsigned(slot)] != check), check
    for i in range(len(keys)):
        slot = slots[i]
        if table[slot] != checks[i]:
            if table[slot ^ SLOT | 1] & 255 <= table[slot | 1] & 255:
                slots[i] = slot = slot ^ SLOT
            for cell in range(SLOT):
                table[slot + unsigned(cell)] = 0
            table[slot] = checks[i]


@helper
def history_of(cell: int) -> int:
    return cell >> 8 & 255


@helper
def counted(cell: int, bit: int) -> int:
    """The cell after one more answer."""
    cell = cell or _FRESH
    chance, history, count = cell >> 16, 2 * history_of(cell) + bit, cell & 255
    chance += (65535 * bit - chance) * _STEPS[count] + 32768 >> 16
    return chance << 16 | (history if history < 256 else history & 127 | 128) << 8 | min(count + 1, MAX_COUNT)
