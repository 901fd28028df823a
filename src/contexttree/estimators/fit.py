"""The main job."""

import math
from collections.abc import Iterable

from contexttree.counting.counts import Boundary, Counts, check_depth, count
from contexttree.data.alphabet import Symbol
from contexttree.data.sequences import Data
from contexttree.errors import OptionError
from contexttree.estimators.method import Method, Selection
from contexttree.estimators.penalized import BIC
from contexttree.sources.model import Fitting, Model


def fit(
    data: Data | Counts,
    method: Method | None = None,
    *,
    max_depth: float | None = None,
    boundary: Boundary | None = None,
    alphabet: Iterable[Symbol] | None = None,
) -> Model:
    """Choose a context tree for the data, and estimate its laws.

    Args:
        data: One sequence, many, or the result of `count`.
        method: How to choose the tree. By default `BIC()`.
        max_depth: The longest context allowed. None is the method's own default, and `math.inf` no limit.
        boundary: "start", the default, uses every symbol. "condition" skips the first `max_depth` symbols
            of each sequence, and as many after each gap.
        alphabet: The symbols, in the order of every law. By default those that occur, sorted.
    """
    if method is None:
        method = BIC()
    if not isinstance(method, Method):
        raise OptionError(f"method must be an object such as ct.BIC() or ct.Context(), not {method!r}")
    counts, max_depth = as_counts(data, max_depth, boundary, alphabet)
    max_depth = depth_limit(method, counts, max_depth)
    return make_model(counts, str(method), max_depth, method.select(counts, max_depth))


def as_counts(
    data: Data | Counts, max_depth: float | None, boundary: Boundary | None, alphabet: Iterable[Symbol] | None
) -> tuple[Counts, float | None]:
    """Count the data unless that is done, and settle the depth limit."""
    if not isinstance(data, Counts):
        return count(data, max_depth=max_depth, boundary=boundary or "start", alphabet=alphabet), max_depth
    check_depth(max_depth)
    if boundary not in (None, data.boundary) or (alphabet is not None and tuple(alphabet) != data.alphabet):
        raise OptionError("these counts were made with another boundary or alphabet: pass those to ct.count")
    if max_depth is not None and data.max_depth is not None and max_depth > data.max_depth:
        raise OptionError(f"max_depth is {max_depth}, but these counts stop at depth {data.max_depth}")
    return data, data.max_depth if max_depth is None else max_depth


def depth_limit(method: Method, counts: Counts, max_depth: float | None) -> float:
    return method.default_depth(counts.n, counts.k) if max_depth is None else max_depth


def make_model(counts: Counts, method: str, max_depth: float, selection: Selection) -> Model:
    limit = None if max_depth == math.inf else int(max_depth)
    fitting = Fitting(
        method,
        selection.details,
        selection.criterion,
        limit,
        counts.boundary,
        counts.data.summary,
        counts.dropped,
    )
    return Model(selection.nodes, counts.alphabet, fitting)
