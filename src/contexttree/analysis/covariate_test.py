"""Whether a covariate matters, given the context and the other covariates.

This is a score test. The tree is chosen without the covariate, so the choice cannot favour it. The law of the
statistic comes from flipping the sign of each unit's score, which needs no true model of how units differ.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from contexttree import seam
from contexttree.counting.counts import Boundary, check_options
from contexttree.data.copies import originals
from contexttree.data.sequences import Sequences
from contexttree.data.table import Table
from contexttree.errors import DataError, OptionError, require_whole
from contexttree.methods.copies import discount_copies
from contexttree.methods.covariates.cases import Cases, require_estimable, varying, with_columns
from contexttree.methods.covariates.estimates import scores_by_unit, settle
from contexttree.methods.covariates.logistic import Sample
from contexttree.methods.covariates.memories import MAX_LAGS
from contexttree.methods.fit import fit
from contexttree.methods.method import Method
from contexttree.models.covariates.design import Memory, Term
from contexttree.models.process import Seed, as_generator
from contexttree.runtime.console import fit_for_console
from contexttree.trees.count_tree import CountTree
from contexttree.trees.word_map import spell

MANY_SEQUENCES = 20
"""With fewer, a covariate that changes is tested within them, on blocks of positions."""

_BLOCKS = 200
_MOST_LEVERAGE = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class CovariateTest:
    """What `covariate_test` found.

    Examples:
        >>> data = ct.Sequences(["aab", "abb", "aba", "bab"] * 9, covariates={"age": np.arange(36)})
        >>> ct.covariate_test(data, "age", rng=0).unit
        'sequence'
    """

    covariate: str
    given: tuple[str, ...]
    """The other covariates."""
    p_value: float
    """A small one says that the covariate matters in some context."""
    statistic: float
    degrees: int
    """The number of slopes that were tested."""
    unit: Literal["sequence", "block"]
    """What was taken to be independent."""
    units: int
    flips: int
    contexts: Table
    """A row for each context: its `count`, `degrees`, `statistic`, and a `p_value` that allows for all the rows."""

    def __repr__(self) -> str:
        return fit_for_console(seam.views.describe_covariate_test(self))


def covariate_test(
    data: Sequences,
    covariate: str,
    method: Method | None = None,
    *,
    max_depth: float | None = None,
    boundary: Boundary = "start",
    flips: int = 999,
    rng: Seed = None,
) -> CovariateTest:
    """Test whether a covariate tells anything of the next symbol, given the context and the other covariates.

    Every context gets a regression on all the others, with as many lags as it is long. The sequence is the unit, so
    sequences may differ in ways that no covariate records. Only if there are fewer than 20 and the covariate changes
    are the units blocks of positions, and each sequence then has its own intercepts.

    Args:
        data: Sequences with covariates.
        covariate: The name of the one to test. A category is tested with all its levels.
        method: How to choose the tree, as in `fit`. It sees only the other covariates.
        max_depth: The longest context allowed.
        boundary: As in `fit`.
        flips: How many times to flip the signs. The least p-value is 1 / (flips + 1).
        rng: A seed or a NumPy generator.

    Returns:
        The p-value, and the contexts where the covariate matters.

    Raises:
        DataError: If the covariates are constant or collinear, or no context can test this one.
        OptionError: If the data has no such covariate.

    Examples:
        >>> z = np.random.default_rng(0).normal(size=(2, 2000))
        >>> x = np.append(0, z[0, :-1] + np.random.default_rng(1).logistic(size=1999) > 0).astype(int)
        >>> data = ct.Sequences([x], covariates={"cause": z[0], "proxy": z[0] + z[1]})
        >>> [ct.covariate_test(data, name, rng=0).p_value < 0.01 for name in ("cause", "proxy")]
        [True, False]

    References:
        Hemerik, Goeman and Finos (2020), Robust testing in generalized linear models by sign flipping score
        contributions. doi:10.1111/rssb.12369.
    """
    names = list(data.covariates) if isinstance(data, Sequences) else []
    if covariate not in names:
        raise OptionError(f"the data has no covariate {covariate!r:.40}: it has {', '.join(names) or 'none'}")
    require_whole("flips", flips, 1, most=1_000_000)
    check_options(max_depth, boundary)
    cases, generator = Cases(data, max_depth, boundary), as_generator(rng)
    tested = next(term for term in cases.design.terms if term.name == covariate)
    if max_depth == 0 and not tested.is_fixed:
        raise OptionError(
            f"{covariate!r} changes, so it acts at a lag, and the root has none: "
            "give a max_depth (--max-depth) of 1 or more"
        )
    nodes = _contexts(cases, tested, method, max_depth)
    of_sequences, copies = _sequence_units(data)
    units, strata = of_sequences[cases.owners], None
    if not tested.is_fixed and copies.sum() < MANY_SEQUENCES:
        # Copies share their blocks.
        steps = np.arange(len(units)) - data.starts[cases.owners]
        blocks = steps // max(len(units) // _BLOCKS, 1)
        keys, numbers = np.unique(blocks * len(copies) + units, return_inverse=True)
        units, strata, copies = numbers, units, copies[keys % len(copies)]

    tree, scores = nodes.tree, {}
    for node, positions in enumerate(cases.at_nodes(tree)):
        if not tree.internal[node]:
            lags = min(tree.depths.item(node) - int(tree.is_marker[node]), MAX_LAGS)
            found = _scores(cases, positions, tested, Memory(lags, True), units, copies, strata)
            if found is not None:
                scores[node] = found
    if not scores:
        raise DataError(
            f"in no context do both the next symbol and {covariate!r} vary, so there is nothing to test"
        )

    degrees = np.array([len(own.total) for own in scores.values()])
    observed = np.array([own.total @ own.total for own in scores.values()])
    flipped = _flipped(list(scores.values()), copies, flips, generator)
    largest = ((flipped - degrees) / np.sqrt(degrees)).max(axis=1)
    contexts = Table.of(
        context=spell(data.alphabet, tree, np.array(list(scores))),
        count=np.round(nodes.totals[list(scores)]).astype(np.int64),
        degrees=degrees,
        statistic=observed,
        p_value=[_p_value(largest, own) for own in (observed - degrees) / np.sqrt(degrees)],
    )
    return CovariateTest(
        covariate,
        tuple(name for name in names if name != covariate),
        _p_value(flipped.sum(axis=1), observed.sum()),
        float(observed.sum()),
        int(degrees.sum()),
        "sequence" if strata is None else "block",
        int(copies.sum()),
        int(flips),
        contexts,
    )


@dataclass(frozen=True)
class _Scores:
    """Of the tested slopes in one context, less what the others explain, and standardized."""

    total: np.ndarray
    units: np.ndarray
    parts: np.ndarray
    """A row for each of the units, enlarged by as much as fitting has shrunk it."""


def _contexts(cases: Cases, tested: Term, method: Method | None, max_depth: float | None) -> CountTree:
    others = {name: own for name, own in cases.data.covariates.items() if name != tested.name}
    model = fit(
        cases.data._with(covariates=others), method, max_depth=max_depth, boundary=cases.counts.boundary
    )
    tree = model.parts[""].tree
    if len(tree) == 1 and not tested.is_fixed:  # a lag needs a symbol before it
        tree = replace(tree, internal=np.array([True]))
    return cases.counts.on(tree)


def _sequence_units(data: Sequences) -> tuple[np.ndarray, np.ndarray]:
    """Copies, covariates and all, make one unit. Also gives how many independent cases each unit holds."""
    if data.weights is not None:
        return np.arange(len(data)), np.ones(len(data), np.int64)
    symbols = data.with_covariates(None)
    frequencies = np.ones(len(data)) if data.frequencies is None else data.frequencies
    variants = originals(symbols)
    seen, accepted = np.bincount(variants, frequencies), discount_copies(symbols).frequencies
    shares = np.zeros(len(seen))
    shares[seen > 0] = (1 if accepted is None else accepted) / seen[seen > 0]
    values = np.column_stack(
        [data.codes, *(own.laid_out(data.starts).values for own in data.covariates.values())]
    )
    numbers: dict[bytes, int] = {}
    units = np.array(
        [numbers.setdefault(values[low:high].tobytes(), len(numbers)) for low, high in pairwise(data.starts)]
    )
    return units, np.round(np.bincount(units, frequencies * shares[variants])).clip(min=1).astype(np.int64)


def _scores(
    cases: Cases,
    positions: np.ndarray,
    tested: Term,
    memory: Memory,
    units: np.ndarray,
    copies: np.ndarray,
    strata: np.ndarray | None,
) -> _Scores | None:
    """`units` and `strata` have an item for each code. Each stratum gets intercepts of its own."""
    positions = positions[np.argsort(units[positions], kind="stable")]
    blocks = list(memory.blocks(cases.design.terms))
    sample, _ = cases.sample(positions, blocks)
    is_tested = np.repeat(
        [False, *(term is tested for term, _ in blocks)], [1, *(term.width for term, _ in blocks)]
    )
    if strata is not None:
        intercepts = np.unique(strata[positions])[1:, None] == strata[positions]
        sample = replace(sample, design=np.vstack((sample.design, intercepts)))
        is_tested = np.append(is_tested, np.zeros(len(intercepts), bool))
    sample, columns = varying(sample)
    is_tested = is_tested[columns]
    if sample.m == 1 or not is_tested.any():
        return None
    require_estimable(sample)
    null = with_columns(sample, np.flatnonzero(~is_tested))
    chances, _ = null.evaluate(settle(null)[0])
    firsts = np.flatnonzero(np.diff(units[positions], prepend=-1))
    scores, information = (
        scores_by_unit(sample, sample.residuals(chances), firsts),
        sample.information(chances),
    )

    own = np.tile(is_tested, sample.m - 1)
    explained = np.linalg.solve(information[~own][:, ~own], information[~own][:, own]).T
    variances, axes = np.linalg.eigh(information[own][:, own] - explained @ information[~own][:, own])
    is_free = variances > 1e-8 * sample.weights.sum()
    if not is_free.any():
        return None
    parts = (scores[own] - explained @ scores[~own]).T @ (axes[:, is_free] / np.sqrt(variances[is_free]))
    present = units[positions[firsts]]
    # Where sequences differ, scores vary more than the model says, and such a direction must not drown the others.
    parts /= np.sqrt((parts**2 / copies[present, None]).sum(axis=0)).clip(min=1)
    leverages = (_leverages(sample, firsts) / copies[present]).clip(max=_MOST_LEVERAGE)
    return _Scores(parts.sum(axis=0), present, parts / np.sqrt(1 - leverages)[:, None])


def _leverages(sample: Sample, firsts: np.ndarray) -> np.ndarray:
    """Each unit's share in the fit of its own positions."""
    weighted = sample.design * sample.weights
    inverse = np.linalg.pinv(weighted @ sample.design.T, hermitian=True)
    return np.add.reduceat((weighted * (inverse @ sample.design)).sum(axis=0), firsts)


def _flipped(
    scores: list[_Scores], copies: np.ndarray, flips: int, generator: np.random.Generator
) -> np.ndarray:
    """Each context's statistic, for each way of flipping the cases' signs."""
    statistics, step = np.empty((flips, len(scores))), (1 << 22) // len(copies) + 1
    for low in range(0, flips, step):
        signs = 2 * generator.binomial(copies, 0.5, (min(step, flips - low), len(copies))) / copies - 1
        for column, own in enumerate(scores):
            statistics[low : low + step, column] = ((signs[:, own.units] @ own.parts) ** 2).sum(axis=1)
    return statistics


def _p_value(flipped: np.ndarray, observed: float) -> float:
    return (1 + int(np.count_nonzero(flipped >= observed - 1e-9))) / (1 + len(flipped))
