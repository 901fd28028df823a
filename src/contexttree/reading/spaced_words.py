"""Numbering the words between white space, without making a string for each of them."""

import numpy as np

from contexttree.data.tokens import code_points, lengths_of
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed, unsigned

_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))
"""As for `str.split`. The last item answers for all higher code points."""

_FIRST_SLOTS = 1 << 18


def number_words(lines: list[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """A number for each word, how many words each line has, and the distinct words in the order of their numbers."""
    text = " ".join(lines)
    points, ends = code_points(text), (lengths_of(lines) + 1).cumsum() - 1
    numbers, counts = np.empty(len(text) // 2 + 1, np.uint32), np.zeros(len(lines) + 1, np.int64)
    size, distinct = min(_FIRST_SLOTS, 2 << len(text).bit_length()), -1
    while distinct < 0:
        slots, spans = np.zeros(size, np.uint32), np.empty((size // 2, 2), np.int64)
        distinct = quickest(_number, 8 * len(text))(points, _IS_SPACE, ends, slots, spans, numbers, counts)
        size *= 8
    spellings = [text[low:high] for low, high in zip(*spans[:distinct].T.tolist(), strict=True)]
    return numbers[: counts[-1]], np.diff(counts), spellings


@kernel
def _number(
    points: np.ndarray,
    is_space: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,
    spans: np.ndarray,
    numbers: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Returns how many words are distinct, or −1 if `spans` has no room for them all.

    `slots` is a hash table of one more than each word's number, and `spans` says where that word first stands.
    """
    position = words = distinct = 0
    for line in range(len(ends)):
        while position < ends[line]:
            start, digest = position, 0
            while position < ends[line]:
                point = signed(points[unsigned(position)])
                if is_space[unsigned(min(point, len(is_space) - 1))]:
                    break
                digest, position = (digest + point) * 0x2C9277B5 & 0xFFFFFFFF, position + 1
            if position > start:
                slot = digest * len(slots) >> 32
                while slots[slot] and not _is_same(points, spans, signed(slots[slot]) - 1, start, position):
                    slot = (slot + 1) & (len(slots) - 1)
                if not slots[slot]:
                    if distinct == len(spans):
                        return -1
                    spans[distinct, 0], spans[distinct, 1], slots[slot] = start, position, distinct + 1
                    distinct += 1
                numbers[words], words = slots[slot] - 1, words + 1
            position += 1
        position, counts[line + 1] = ends[line] + 1, words
    return distinct


@helper
def _is_same(points: np.ndarray, spans: np.ndarray, word: int, start: int, stop: int) -> bool:
    first = spans[word, 0]
    if spans[word, 1] - first != stop - start:
        return False
    while start < stop and points[unsigned(first)] == points[unsigned(start)]:
        first, start = first + 1, start + 1
    return start == stop
