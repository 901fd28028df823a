"""Numbering the words between white space, or whole lines, without making an object for each of them."""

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
    ends = (lengths_of(lines) + 1).cumsum() - 1
    numbers, lengths, spans = _numbered(code_points(text), ends, _IS_SPACE, len(text) // 2 + 1)
    return numbers, lengths, [text[low:high] for low, high in zip(*spans.T.tolist(), strict=True)]


def number_lines(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A number from 1 for each distinct line, and 0 for an empty one. The point at each end belongs to no line."""
    numbers, is_filled, _ = _numbered(points, ends, np.zeros(1, bool), len(ends))
    result = np.zeros(len(ends), np.int64)
    result[is_filled > 0] = numbers + 1
    return result


def _numbered(
    points: np.ndarray, ends: np.ndarray, is_space: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers of at most so many words, how many each line has, and where each distinct word first stands."""
    numbers, counts = np.empty(most, np.uint32), np.zeros(len(ends) + 1, np.int64)
    number, size = quickest(_number, 8 * len(points)), min(_FIRST_SLOTS, 4 << most.bit_length())
    while True:
        slots, spans = np.zeros(size, np.uint32), np.empty((size // 2, 2), np.int64)
        cursor = np.zeros(4, np.int64)
        arguments = points, is_space, ends, slots, spans, numbers, counts, cursor
        if all(number(*arguments, stop) for _, stop in slices(0, len(points) + 1, SLICE)):
            return numbers[: counts[-1]], np.diff(counts), spans[: cursor[3]]
        size *= 8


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
        start, end, digest = position, ends[line], 1  # from 0, leading zeros would leave no trace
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
