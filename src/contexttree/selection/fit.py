"""The main job."""

from collections.abc import Iterable

from contexttree.counting.counts import Boundary, Counts
from contexttree.data.alphabet import Symbol
from contexttree.data.sequences import Data
from contexttree.errors import OptionError
from contexttree.estimators.fitting import as_counts, depth_limit, make_model
from contexttree.estimators.method import Method
from contexttree.estimators.penalized import BIC
from contexttree.selection.cross_validation import FEW_SYMBOLS, CrossValidated
from contexttree.sources.model import Model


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
        method: How to choose the tree. By default `BIC()` up to 10 symbols, and `CrossValidated()` above.
        max_depth: The longest context allowed. None is the method's own default, and `math.inf` no limit.
        boundary: "start", the default, uses every symbol. "condition" skips the first `max_depth` symbols
            of each sequence, and as many after each gap.
        alphabet: The symbols, in the order of every law. By default those that occur, sorted.
    """
    if not isinstance(method, Method | None):
        raise OptionError(f"method must be an object such as ct.BIC() or ct.Context(), not {method!r}")
    counts, max_depth = as_counts(data, max_depth, boundary, alphabet)
    method = method or (BIC() if counts.k <= FEW_SYMBOLS else CrossValidated())
    max_depth = depth_limit(method, counts, max_depth)
    return make_model(counts, str(method), max_depth, method.select(counts, max_depth))
