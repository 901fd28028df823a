"""Numbering the words between white space, without making a string for each of them."""

import numpy as np

from contexttree.data.tokens import code_points, lengths_of
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed, unsigned
from contexttree.runtime.threads import SLICE, slices

_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))
"""As for `str.split`. The last item answers for all higher code points."""

_FIRST_SLOTS = 1 << 18


def number_words(lines: list[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """A number for each word, how many words each line has, and the distinct words in the order of their numbers."""
    text = " ".join(lines)
    points, ends = code_points(text), (lengths_of(lines) + 1).cumsum() - 1
    numbers, counts = np.empty(len(text) // 2 + 1, np.uint32), np.zeros(len(lines) + 1, np.int64)
    number, size = quickest(_number, 8 * len(text)), min(_FIRST_SLOTS, 2 << len(text).bit_length())
    while True:
        slots, spans, cursor = (
            np.zeros(size, np.uint32),
            np.empty((size // 2, 2), np.int64),
            np.zeros(4, np.int64),
        )
        arguments = points, _IS_SPACE, ends, slots, spans, numbers, counts, cursor
        if all(number(*arguments, stop) for _, stop in slices(0, len(text) + 1, SLICE)):
            break
        size *= 8
    spellings = [text[low:high] for low, high in zip(*spans[: cursor[3]].T.tolist(), strict=True)]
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
    cursor: np.ndarray,
    stop: int,
) -> bool:
    """Go on from the cursor through the words that begin before `stop`. False if `spans` has no room for them.

    `slots` is a hash table of one more than each word's number, and `spans` says where that word first stands.
    """
    position, line, words, distinct = cursor[0], cursor[1], cursor[2], cursor[3]
    while position < stop and line < len(ends):
        start, end, digest = position, ends[line], 0
        while position < end:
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
                    return False
                spans[distinct, 0], spans[distinct, 1], slots[slot] = start, position, distinct + 1
                distinct += 1
            numbers[words], words = slots[slot] - 1, words + 1
        if position == end:
            line += 1
            counts[line] = words
        position += 1
    cursor[0], cursor[1], cursor[2], cursor[3] = position, line, words, distinct
    return True


@helper
def _is_same(points: np.ndarray, spans: np.ndarray, word: int, start: int, stop: int) -> bool:
    first = spans[word, 0]
    if spans[word, 1] - first != stop - start:
        return False
    while start < stop and points[unsigned(first)] == points[unsigned(start)]:
        first, start = first + 1, start + 1
    return start == stop
