"""Real numbers, cut into classes that can be symbols."""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np

from contexttree.data.alphabet import Alphabet, is_missing
from contexttree.data.tokens import Tokens
from contexttree.errors import DataError, OptionError

MAX_BINS = 100_000


def edges_for(numbers: np.ndarray, bins: int | Sequence[float]) -> list[float]:
    """The inner edges: those given, or the quantiles that make this many classes. Equal ones merge."""
    if not isinstance(bins, Integral):
        try:
            edges = np.array(bins, float)
        except TypeError, ValueError:
            edges = np.empty(0)
        if edges.ndim != 1 or not len(edges) or not np.isfinite(edges).all() or (np.diff(edges) <= 0).any():
            raise OptionError(f"bins must be a number of classes or a list of rising edges, not {bins!r}")
        return edges.tolist()
    if not 2 <= (classes := int(bins)) <= MAX_BINS:
        raise OptionError(f"bins must be from 2 to {MAX_BINS:,} classes, or a list of edges, not {bins}")
    if not (finite := numbers[np.isfinite(numbers)]).size:
        raise DataError("the data is empty: it holds no number")
    return np.unique(np.quantile(finite, np.arange(1, classes) / classes)).tolist()


def cut(numbers: np.ndarray, lengths: np.ndarray, edges: list[float]) -> tuple[Tokens, Alphabet]:
    """Each number's class, named after its edges. A class includes its upper edge, and NaN is a gap."""
    for digits in range(4, 18):
        names = [f"{edge:.{digits}g}" for edge in edges]
        if len(set(names)) == len(names):
            break
    alphabet = Alphabet(
        [f"({low},{high}]" for low, high in pairwise(["-inf", *names])] + [f"({names[-1]},inf)"]
    )
    alphabet.edges = list(edges)
    classes = np.where(np.isnan(numbers), len(alphabet), np.searchsorted(edges, numbers))
    return Tokens(classes, lengths, [*alphabet, None].__getitem__), alphabet


def as_numbers(tokens: Tokens) -> np.ndarray | None:
    """What the tokens mean as floats, or None if that is text."""
    if tokens.meaning in (int, float):
        return tokens.values.astype(float, copy=False)
    distinct, slots = np.unique(tokens.values, return_inverse=True)
    meanings = list(map(tokens.meaning, distinct.tolist()))
    kinds = set(map(type, meanings))
    if any(issubclass(kind, str) for kind in kinds):
        return None
    try:
        if not kinds <= {int, float}:
            meanings = [None if is_missing(meaning) else meaning for meaning in meanings]
        return np.array(meanings, float)[slots]
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"bins need numbers: {error}") from None
