"""The likelihood of each sequence under several models, in one walk down the union of their trees."""

import numpy as np

from contexttree.data.sequences import Sequences
from contexttree.data.stretches import ranges
from contexttree.models.laws import DENSE_CELLS
from contexttree.models.model import Model
from contexttree.models.periodic import Fitted
from contexttree.models.source import Source
from contexttree.runtime import threads
from contexttree.runtime.jit import kernel, unsigned
from contexttree.trees.union import covering
from contexttree.trees.walk import Walker, follow


def log_likelihoods(models: list[Fitted], data: Sequences) -> np.ndarray:
    """In nats, with a row for each sequence and a column for each model. All share one alphabet.

    A sequence may be a whole case or a fragment of one, so it gets the likelier of two pasts: none, or unknown.
    Under a periodic model its phase is unknown too.
    """
    if not len(data):
        return np.empty((0, len(models)))
    sources = [model.smoothed() for model in models if isinstance(model, Model)]
    if len(sources) < len(models):
        return np.column_stack([_of_one(model, data) for model in models])
    logs = as_whole_cases(sources, data)
    for column, source in enumerate(sources):
        if source.tree.is_marker.any():
            logs[:, column] += np.maximum(_gain_as_fragments(source, data), 0)
    return logs


def _of_one(model: Fitted, data: Sequences) -> np.ndarray:
    if isinstance(model, Model):
        return log_likelihoods([model], data)[:, 0]
    return model.fragment_log_probabilities(data)


def _gain_as_fragments(source: Source, data: Sequences) -> np.ndarray:
    """From putting a gap before each sequence. Only its first symbols can tell."""
    k = source.tree.k
    openings = np.flatnonzero(data.codes == k)  # leading gaps are start markers too: the last one counts
    openings = openings[openings.searchsorted(data.starts[1:]) - 1]
    sizes = np.minimum(data.starts[1:] - openings, source.tree.depth + 1)
    whole = data.codes[ranges(openings, sizes)]
    fragments = whole.copy()
    fragments[whole == k] = k + 1
    whole.flags.writeable = fragments.flags.writeable = False
    with_gap, with_start = (
        source.laws.log_probabilities(codes, 0, len(codes)) for codes in (fragments, whole)
    )
    return np.add.reduceat(with_gap - with_start, np.cumsum(sizes) - sizes)


def as_whole_cases(sources: list[Source], data: Sequences) -> np.ndarray:
    k, count = len(data.alphabet), len(sources)
    if count == 1 or max(len(source.tree) for source in sources) * k > min(len(data.codes), DENSE_CELLS):
        return np.column_stack([source.log_probabilities(data) for source in sources])
    tree = covering(source.tree for source in sources)
    if len(tree) * k * count > DENSE_CELLS:
        halves = sources[: count // 2], sources[count // 2 :]
        return np.hstack([as_whole_cases(half, data) for half in halves])
    table, walker = np.empty((len(tree), k, count)), Walker.over(tree)
    for column, source in enumerate(sources):
        logs = np.log(source.laws.dense(np.arange(len(source.tree))))
        table[:, :, column] = logs[follow(source.tree, tree)[0]]

    def score(start: int, stop: int) -> tuple[int, np.ndarray]:
        first, last = data.starts.searchsorted(start, "right") - 1, data.starts.searchsorted(stop)
        ends, sums = data.starts[first + 1 : last + 1].clip(max=stop) - start, np.zeros((last - first, count))
        _add_logs(table, walker.locate(data.codes, start, stop), data.codes[start:stop], ends, sums)
        return int(first), sums

    totals = np.zeros((len(data), count))
    for first, sums in threads.map_slices("classifying", len(data.codes), score):
        totals[first : first + len(sums)] += sums
    return totals


@kernel
def _add_logs(
    table: np.ndarray, nodes: np.ndarray, codes: np.ndarray, ends: np.ndarray, sums: np.ndarray
) -> None:
    start = 0
    for sequence in range(len(ends)):
        for i in range(start, ends[sequence]):
            node, symbol = unsigned(nodes[unsigned(i)]), codes[unsigned(i)]
            if symbol < table.shape[1]:
                for column in range(table.shape[2]):
                    sums[sequence, column] += table[node, symbol, column]
        start = ends[sequence]
