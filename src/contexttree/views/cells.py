"""What a view shows of a law: all of it over a small alphabet, and otherwise the likeliest symbols."""

import math
from typing import NamedTuple

import numpy as np

from contexttree.errors import OptionError
from contexttree.models.intervals import Bound
from contexttree.models.model import Model
from contexttree.models.source import Source
from contexttree.views.view import COLUMNS as COLUMNS

Confidence = tuple[float, Bound] | None
"""The alpha and the bound of intervals."""


class Cells(NamedTuple):
    """A row for each node. A cell that is empty, or has no interval, holds NaN."""

    symbols: np.ndarray
    probabilities: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def row(self, index: int) -> list[tuple[int, float, float, float]]:
        """The code, the probability and the two ends of each cell that is filled."""
        row = zip(*(part[index].tolist() for part in self), strict=True)
        return [cell for cell in row if not math.isnan(cell[1])]

    def likeliest(self, top: int) -> Cells:
        """The `top` likeliest of each row, falling, without those of probability 0."""
        order = np.argsort(-self.probabilities, axis=1, kind="stable")[:, :top]
        symbols, *figures = (np.take_along_axis(part, order, 1) for part in self)
        return Cells(symbols, *(np.where(figures[0] > 0, part, np.nan) for part in figures))

    @property
    def codes(self) -> list[int]:
        """Of the symbols that fill a cell."""
        return np.unique(self.symbols[~np.isnan(self.probabilities)]).tolist()

    @property
    def largest(self) -> float:
        return float(np.nan_to_num([self.probabilities, self.high]).max(initial=1e-9))


def if_possible(source: Source, alpha: float | None, bound: Bound | None) -> Confidence:
    """For views that show intervals unasked: these need whole counts. By default the bound suits the alphabet."""
    if alpha is None or not isinstance(source, Model) or source.fitting.data.weighting == "weights":
        return None
    return alpha, bound or ("mixture" if len(source.alphabet) <= COLUMNS else "peeling")


def describe_confidence(alpha: float, bound: str) -> str:
    return f"simultaneous {100 * (1 - alpha):.6g}% confidence intervals, by the {bound} bound"


def cells(source: Source, nodes: np.ndarray, top: int = 4, confidence: Confidence = None) -> Cells:
    laws, k = source.laws, len(source.alphabet)
    if k <= COLUMNS:
        symbols, probabilities = np.tile(np.arange(k), (len(nodes), 1)), laws.dense(nodes)
    else:
        symbols, probabilities = np.zeros((len(nodes), top), np.int64), np.full((len(nodes), top), np.nan)
        with_law = np.flatnonzero(~np.isnan(laws.backoff[nodes]))
        rows = laws.explicit(nodes[with_law])
        order = np.lexsort((-rows.values, rows.owners))
        ranks = np.arange(len(order)) - rows.offsets[rows.owners]
        chosen, places = order[ranks < top], (with_law[rows.owners[ranks < top]], ranks[ranks < top])
        symbols[places], probabilities[places] = rows.symbols[chosen], rows.values[chosen]
    ends = interval_ends(source, nodes, probabilities, confidence)
    return Cells(symbols, probabilities, ends[..., 0], ends[..., 1])


def interval_ends(
    source: Source, nodes: np.ndarray, probabilities: np.ndarray, confidence: Confidence
) -> np.ndarray:
    """Around a row of probabilities for each node, along a new last axis. An internal node has none."""
    ends = np.full((*probabilities.shape, 2), np.nan)
    if confidence:
        if not isinstance(source, Model):
            raise OptionError("a source without counts has no intervals")
        leaves = ~source.tree.internal[nodes]
        ends[leaves] = source._interval_ends(nodes[leaves], np.nan_to_num(probabilities[leaves]), *confidence)
        ends[np.isnan(probabilities)] = np.nan
    return ends
