"""Draw symbols one after another, each from the law of its context."""

from typing import NamedTuple

import numpy as np

from contexttree.runtime.jit import helper, kernel
from contexttree.sources.laws import DENSE_CELLS, FlatLaws, Laws
from contexttree.trees.rows import lower_bound
from contexttree.trees.walk import Walker, context_at, recall, remember

_FEW_SYMBOLS = 16  # up to here, comparing with every threshold beats searching for the right one


class Sampler(NamedTuple):
    walker: Walker
    laws: FlatLaws
    cumulative: np.ndarray
    """The running sums of each sparse row."""
    thresholds: np.ndarray
    """The running sums of each whole law, or nothing where that is not worth it."""

    @classmethod
    def of(cls, laws: Laws) -> "Sampler":
        cumulative, thresholds = np.empty(len(laws.rows.values)), np.empty((0, 0))
        if laws.tree.k <= _FEW_SYMBOLS and len(laws.tree) * laws.tree.k <= DENSE_CELLS:
            thresholds = laws.dense(np.arange(len(laws.tree))).cumsum(axis=1)
            thresholds /= thresholds[:, -1:]  # so that rounding leaves no room for an impossible symbol
        else:
            _accumulate(laws.flat, cumulative)
        return cls(laws.walker, laws.flat, cumulative, thresholds)


@kernel
def draw(sampler: Sampler, uniforms: np.ndarray, codes: np.ndarray, start: int) -> int:
    """Write a symbol for each uniform number. Returns how many: it stops at a node without a law."""
    walker, thresholds = sampler.walker, sampler.thresholds
    history, missing = recall(walker, codes, start)
    for i in range(len(uniforms)):
        node = np.uint64(context_at(walker, codes, start + i, history, missing))
        if np.isnan(sampler.laws.backoff[node]):
            return i
        if len(thresholds):
            symbol = 0
            for threshold in range(walker.k - 1):
                symbol += thresholds[node, np.uint64(threshold)] <= uniforms[i]
        else:
            symbol = _draw_sparse(sampler, np.int64(node), uniforms[i])
        codes[np.uint64(start + i)] = symbol
        history, missing = remember(walker, history, missing, symbol)
    return len(uniforms)


@helper
def _draw_sparse(sampler: Sampler, node: int, uniform: float) -> int:
    laws = sampler.laws
    while node >= 0:
        low, high = laws.offsets[node], laws.offsets[node + 1]
        own = sampler.cumulative[high - 1] if high > low else 0.0
        if uniform < own or laws.backoff[node] == 0:
            return laws.symbols[lower_bound(sampler.cumulative, low, high - 1, uniform)]
        uniform = (uniform - own) / laws.backoff[node]
        node = laws.parent[node]
    return min(np.int64(uniform * laws.k), laws.k - 1)


@kernel
def _accumulate(laws: FlatLaws, cumulative: np.ndarray) -> None:
    for node in range(len(laws.parent)):
        total = 0.0
        for i in range(laws.offsets[node], laws.offsets[node + 1]):
            total += laws.values[i]
            cumulative[i] = total
