"""The binary decomposition: a byte is found by questions "is it at least t?", fewer for common bytes.

Keeping the bytes in order puts capitals, digits and the like under questions of their own, which
predicts better than a Huffman tree does.
"""

from typing import NamedTuple

import numpy as np

from contexttree.errors import DataError

LEAF = 256
"""A question is named by its threshold, and the leaf of byte b by LEAF + b."""


class Questions(NamedTuple):
    root: int
    after: np.ndarray
    """The question or leaf that follows each question and answer."""


def describe(data: np.ndarray) -> bytes:
    """Choose questions that halve the data. The bits say which bytes occur, then the shape in preorder."""
    counts = np.bincount(data, minlength=256)
    before = np.concatenate([[0], np.cumsum(counts[counts > 0])])

    def shape(low: int, high: int) -> list[int]:
        if high - low == 1:
            return [0]
        middle = low + 1 + int(np.abs(2 * before[low + 1 : high] - before[low] - before[high]).argmin())
        return [1, *shape(low, middle), *shape(middle, high)]

    return np.packbits([*(counts > 0), *shape(0, len(before) - 1)]).tobytes()


def parse(content: bytes) -> tuple[Questions, bytes]:
    """The questions described at the start, and the bytes that follow them."""
    present = np.flatnonzero(np.unpackbits(np.frombuffer(content[:32], np.uint8))).tolist()
    nodes = 2 * len(present) - 1
    end = 32 + (nodes + 7) // 8
    shape = np.unpackbits(np.frombuffer(content[32:end], np.uint8))[:nodes].astype(int)
    unfilled = 1 + np.cumsum(2 * shape - 1)
    if not present or len(content) < end or unfilled[-1] != 0 or not unfilled[:-1].all():
        raise DataError("a block is damaged: its tree of questions is invalid")
    after, is_question = np.zeros((LEAF, 2), np.uint16), iter(shape)

    def grow() -> int:
        if not next(is_question):
            return LEAF + present.pop(0)
        below, threshold, above = grow(), present[0], grow()
        after[threshold] = below, above
        return threshold

    return Questions(grow(), after), content[end:]
