"""The MEME Suite's background file: the frequency of every word of up to order + 1 letters."""

from itertools import product

import numpy as np

from contexttree.errors import ModelError, OptionError, require_whole
from contexttree.models.source import Source

MAX_WORDS = 4**11


def to_background(source: object, order: int | None = None) -> str:
    """The stationary frequencies of a source. A fitted model is smoothed, since MEME takes no frequency of 0."""
    if not isinstance(source, Source):
        raise ModelError(f"a background file holds a model or a source, not a {type(source).__name__}")
    letters = [str(symbol) for symbol in source.alphabet]
    if len(letters) < 2 or not all(len(a) == 1 and a.isascii() and a.isalnum() for a in letters):
        raise ModelError(
            f"a background file needs two or more letters or digits, and the alphabet is {source.alphabet.preview()}"
        )
    order = source.depth if order is None else order
    require_whole("order", order)
    k = len(letters)
    if order > (most := max(m for m in range(22) if k ** (m + 1) <= MAX_WORDS)):
        raise OptionError(
            f"a background file of order {order:,} would be too long: give an order (--order) of at most {most}"
        )
    frequencies = _frequencies(source.smoothed(), np.argsort(letters), order + 1)
    if not frequencies.all():
        raise ModelError(f"some words of {order + 1} letters never occur, and MEME takes no frequency of 0")
    lines = []
    for m in range(order + 1):
        words = map("".join, product(sorted(letters), repeat=m + 1))
        shares = frequencies.reshape(k ** (m + 1), -1).sum(axis=1).clip(max=0.999999)
        lines += [f"# order {m}\n", *map("{} {:.5e}\n".format, words, shares.tolist(), strict=True)]
    return "".join(lines)


def _frequencies(source: Source, codes: np.ndarray, length: int) -> np.ndarray:
    """Of every word of one length, in the lexical order that these codes give."""
    k = len(codes)
    words = np.full((k**length, 1 + length), k, source.alphabet.dtype)  # each after a start marker
    words[:, 1:] = codes.astype(words.dtype)[np.indices((k,) * length, np.uint8).reshape(length, -1).T]
    words.flags.writeable = False
    return np.exp(source._log_word_probabilities(words.ravel(), np.arange(len(words) + 1) * (1 + length)))
