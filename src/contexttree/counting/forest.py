"""The subtrees under the table's deepest words: gather their positions, search them, graft them on."""

from collections.abc import Callable

import numpy as np

from contexttree.counting.cut import Cut
from contexttree.counting.gathering import SCANS_A_SEARCH, gather
from contexttree.counting.grafting import Forest, graft
from contexttree.counting.searcher import Searcher, even_parts
from contexttree.counting.table import Shape, shallow_tree, survey
from contexttree.counting.targets import Targets
from contexttree.runtime import progress
from contexttree.trees.count_tree import CountTree

_BATCH = 1 << 25  # positions that are held at once, unless that would take many passes over the data

SearchBelow = Callable[[Cut, np.ndarray], list[Forest]]
"""Gives the subtrees under some rows of a table, named by those rows."""


def grow(table: np.ndarray, shape: Shape, cut: Cut, search_below: SearchBelow) -> CountTree:
    """The tree of every split within the cut: from the table, and below it where that is worth a look."""
    (fruitful, is_seen), rows = survey(table, shape, cut)
    forests = search_below(cut, rows) if rows.size else []
    if forests:
        fruitful[np.concatenate([forest.names for forest in forests])] = True
    return graft(*shallow_tree(table, shape, fruitful, is_seen), forests)


def grow_forests(
    codes: np.ndarray,
    weights: np.ndarray | None,
    targets: Targets,
    sizes: np.ndarray,
    shape: Shape,
    cut: Cut,
    rows: np.ndarray,
) -> list[Forest]:
    """Search below these rows of `sizes`, the unweighted table."""
    searcher = Searcher(codes, codes if targets.responses is None else targets.responses, weights, shape)
    bounds = np.append(0, sizes[rows].sum(axis=1, dtype=np.int64).cumsum())
    batches = even_parts(bounds, -(-int(bounds[-1]) // max(_BATCH, len(codes) // 8)))
    forests: list[Forest] = []
    work = int(bounds[-1]) + len(batches) * (len(codes) // SCANS_A_SEARCH)
    with progress.stage("searching", work) as advance:
        for low, high in batches:
            batch, roots = rows[low:high], bounds[low : high + 1] - bounds[low]
            forests += searcher.below(
                cut, gather(codes, targets, sizes, shape, batch, advance), roots, batch, advance
            )
    return forests
