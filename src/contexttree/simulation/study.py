"""Error rates by simulation: sources by methods by sample sizes by replicates."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from contexttree.counting.counts import Boundary, Counts
from contexttree.counting.sequence_counts import SequenceCounts
from contexttree.data.sequences import Sequences
from contexttree.data.table import Table
from contexttree.data.tokens import Tokens
from contexttree.errors import named, require_level, require_whole
from contexttree.methods.method import Criterion, Method, Selection
from contexttree.models.process import Process, Seed, as_generator
from contexttree.models.smoothing.tuning import smooth
from contexttree.runtime import threads
from contexttree.runtime.threads import Executor
from contexttree.simulation.tree_errors import shared, splits

_BATCH = 500_000  # symbols, in as many replicates as fit: each step then serves them all at once


class _Batch(NamedTuple):
    source: Process
    n: int
    replicates: int
    max_depth: float | None
    seed: np.random.SeedSequence


def study(
    sources: Process | Iterable[Process] | Mapping[str, Process],
    methods: Method | Iterable[Method] | Mapping[str, Method],
    sizes: int | Iterable[int],
    replicates: int = 100,
    *,
    max_depth: float | Callable[[int], float] | None = None,
    boundary: Boundary = "start",
    truncate: int | None = None,
    alpha: float = 0.05,
    rng: Seed = None,
    executor: Executor | None = None,
) -> Table:
    """Fit every method to the same stationary samples, and give a row for each source, size and method.

    Args:
        sources: One, a list, or a mapping from names.
        methods: One, a list, or a mapping from names.
        sizes: The length of a sample, or several.
        replicates: How many samples of each source and size.
        max_depth: As in `fit`, or a function of n, which is rounded down.
        boundary: As in `fit`.
        truncate: Compare the trees truncated at this depth.
        alpha: The intervals miss with at most this probability.
        rng: A seed gives the same table whatever the executor.
        executor: A `concurrent.futures.Executor` or a Dask client. By default, a thread for each core.

    Returns:
        A table. A row has the shares of replicates in which the tree was `recovered`, `under`-estimated and
        `over`-estimated, each with its Clopper–Pearson interval; the mean number of `leaves`; and the mean
        `kl_risk`, the KL rate in bits from the source to the smoothed fit, with its standard error.

    Raises:
        ModelError: If a source has no single stationary law.
        OptionError: If an option makes no sense.

    Examples:
        >>> ct.study(ct.slides_source(), ct.BIC(), [100, 20_000], 10, rng=0)["recovered"]
        [0.0, 1.0]
    """
    named_sources = named(sources, Process, lambda number, _: f"source {number}")
    named_methods = named(methods, Method, lambda _, method: str(method))
    lengths = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    for name, value in [*(("sizes", n) for n in lengths), ("replicates", replicates)]:
        require_whole(name, value, 1)
    if truncate is not None:
        require_whole("truncate", truncate)
    require_level(alpha)

    entropy = int(as_generator(rng).integers(2**63))
    cells = []
    batches: list[_Batch] = []
    for (number, (name, source)), n in product(enumerate(named_sources), map(int, lengths)):
        source.entropy_rate()  # refuses a source without one stationary law, and saves each worker the work
        depth = _round_down(max_depth(n)) if callable(max_depth) else max_depth
        spans = list(threads.slices(0, replicates, max(1, _BATCH // (n + 1))))
        cells.append((name, n, slice(len(batches), len(batches) + len(spans))))
        for low, high in spans:
            seed = np.random.SeedSequence(entropy, spawn_key=(number, n, low))
            batches.append(_Batch(source, n, high - low, depth, seed))
    job = partial(_run, [method for _, method in named_methods], boundary, truncate)
    results = threads.map_jobs("simulating", job, batches, executor)
    return Table(
        {"source": name, "n": n, "method": method, **_summarize(outcomes, alpha)}
        for name, n, span in cells
        for (method, _), outcomes in zip(named_methods, np.concatenate(results[span], axis=2), strict=True)
    )


def _round_down(depth: float) -> float:
    return math.floor(depth) if math.isfinite(depth) else depth


def _run(methods: list[Method], boundary: Boundary, truncate: int | None, batch: _Batch) -> np.ndarray:
    """By method, outcome and replicate."""
    source, generator = batch.source, np.random.default_rng(batch.seed)
    samples = source._draw_codes(batch.replicates, batch.n, generator)

    def count(samples: np.ndarray) -> Counts:
        tokens = Tokens(samples.ravel(), np.full(len(samples), batch.n), source.alphabet.__getitem__)
        return SequenceCounts(Sequences(tokens, source.alphabet), batch.max_depth, boundary, len(samples))

    def outcomes(counts: Counts, methods: list[Method]) -> dict[int, np.ndarray]:
        depths = [method.depth_limit(counts, batch.max_depth) for method in methods]
        pairs = list(zip(methods, depths, strict=True))
        counts.prepare(
            [m.cut(counts.n, counts.k)._replace(max_depth=d) for m, d in pairs if isinstance(m, Criterion)]
        )
        return {
            id(method): _assess(method.select(counts, depth), source, truncate) for method, depth in pairs
        }

    together = [method for method in methods if method.serves_forests]
    results = outcomes(count(samples), together) if together else {}
    others = [method for method in methods if not method.serves_forests]
    if others:
        each = [outcomes(count(sample[None]), others) for sample in samples]
        results |= {id(method): np.hstack([one[id(method)] for one in each]) for method in others}
    return np.array([results[id(method)] for method in methods])


def _assess(chosen: Selection, source: Process, truncate: int | None) -> np.ndarray:
    """For each root: whether it is too small, whether too large, its leaves and its KL risk."""
    tree = chosen.nodes.tree

    def per_root(values: np.ndarray) -> np.ndarray:
        return np.bincount(tree.root_of, values)

    under = over = np.full(tree.roots, np.nan)
    if (truth := source._true_tree(tree.depth + 1 if truncate is None else truncate)) is not None:
        found, is_true = splits(tree, truncate), shared(tree, truth)
        under, over = (
            per_root(found & is_true) < splits(truth, truncate).sum(),
            per_root(found & ~is_true) > 0,
        )
    leaves = 1 + (tree.k - 1) * per_root(tree.internal)
    laws = smooth(chosen.nodes, chosen.smoothing, short_pasts=False)  # in the long run no past is short
    return np.array([under, over, leaves, source._kl_rates(laws, np.arange(tree.k))])


def _summarize(outcomes: np.ndarray, alpha: float) -> dict[str, Any]:
    from scipy.special import betaincinv

    under, over, leaves, risks = outcomes
    total = len(leaves)
    row: dict[str, Any] = {"replicates": total}
    for name, events in {"recovered": (1 - under) * (1 - over), "under": under, "over": over}.items():
        hits = events.sum()
        low = betaincinv(hits, total - hits + 1, alpha / 2) if hits else 0
        high = betaincinv(hits + 1, total - hits, 1 - alpha / 2) if hits != total else 1
        for suffix, value in {"": hits / total, "_low": low, "_high": high}.items():
            row[name + suffix] = None if np.isnan(hits) else float(value)
    error = float(risks.std(ddof=1) / math.sqrt(total)) if total > 1 else None
    return {**row, "leaves": float(leaves.mean()), "kl_risk": float(risks.mean()), "kl_risk_error": error}
