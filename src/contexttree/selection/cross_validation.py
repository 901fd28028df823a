"""The scale that predicts held-out data best."""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np

from contexttree.counting.counts import Counts
from contexttree.errors import require_choice, require_whole
from contexttree.estimators.method import Method, Selection
from contexttree.estimators.penalized import BIC, Dimension
from contexttree.estimators.pruning import TIE
from contexttree.runtime import threads
from contexttree.selection.folds import Fold, folds
from contexttree.selection.path import LOWEST_SCALE, PenaltyPath
from contexttree.sources.smoothing import PRIOR, Smoother
from contexttree.sources.tuning import MAX_EVENTS, Trial, trial, tune

FEW_SYMBOLS = 10
"""Above this, charging for every leaf of the complete tree finds too little."""

_FIRST_FLOOR = 0.4
_SCOUTS = 2
_CLEAR = 2.0  # nats: a smaller rise in the loss may be chance


@dataclass(frozen=True)
class CrossValidated(Method):
    """BIC at the scale with the least held-out log-loss. The held-out data also tunes the smoothing.

    Args:
        dimension: As in `BIC`. By default "complete" up to 10 symbols, and "parameters" above.
        folds: Into how many parts to cut the data.
    """

    dimension: Dimension | None = None
    folds: int = 5

    def __post_init__(self) -> None:
        if self.dimension is not None:
            require_choice("dimension", self.dimension, get_args(Dimension))
        require_whole("folds", self.folds, 2)

    def select(self, counts: Counts, max_depth: float) -> Selection:
        dimension = self.dimension or ("complete" if counts.k <= FEW_SYMBOLS else "parameters")
        parts = list(folds(counts, self.folds))

        def assess(some: list[Fold], floor: float) -> list[Assessment]:
            def job(fold: Fold) -> Assessment | None:
                training = fold.training()
                return (
                    Assessment(fold, PenaltyPath(training, dimension, floor, max_depth))
                    if training.n
                    else None
                )

            return list(filter(None, threads.map_jobs("cross-validating", job, some, size=len(counts.codes))))

        # The first folds find how low to look, which spares the others the floors that are too high.
        floor = _FIRST_FLOOR
        while True:
            assessed = assess(parts[:_SCOUTS], floor)
            if floor <= LOWEST_SCALE or _best_scale(assessed, floor)[1]:
                assessed += assess(parts[_SCOUTS:], floor)
                scale, has_risen = _best_scale(assessed, floor)
                if floor <= LOWEST_SCALE or has_risen:
                    break
            floor /= 2

        details: dict[str, float | str] = {"dimension": dimension, "min_scale": floor}
        if scale == math.inf:
            return Selection(
                BIC(1.0, dimension).select(counts, 0).nodes, None, details, self._tuned(assessed, scale)
            )
        nodes, criterion, *_ = BIC(scale, dimension).select(counts, max_depth)
        return Selection(nodes, criterion, details | {"scale": scale}, self._tuned(assessed, scale))

    @staticmethod
    def _tuned(assessed: list["Assessment"], scale: float) -> np.ndarray:
        return (
            tune([fold.trial(scale, MAX_EVENTS // len(assessed)) for fold in assessed]) if assessed else PRIOR
        )


class Assessment:
    """A fold's path, with the held-out counts on its largest tree."""

    def __init__(self, fold: Fold, path: PenaltyPath) -> None:
        self.nodes, self.scales = path.nodes, path.node_scales
        self.held = fold.held_out(self.nodes.tree)
        self.changes = self._changes(PRIOR)

    def trial(self, scale: float, most: int) -> Trial:
        tree = self.nodes.tree
        internal = tree.internal & (self.scales > scale)
        stored = np.where(tree.is_marker, self.scales > scale, internal[tree.parent]) | (tree.parent < 0)
        return trial(
            Smoother(self.nodes.subtree(stored, internal)),
            self.held.subtree(stored, internal).own_counts,
            most,
        )

    def _changes(self, coefficients: np.ndarray) -> np.ndarray:
        """What each node adds to the held-out loss once its scale is passed.

        A node's law as a leaf, and its law as a parent, are the same in every tree that holds it.
        """
        tree, held = self.nodes.tree, self.held.counts
        as_parent = Smoother(self.nodes).laws(coefficients)
        leaves = Smoother(self.nodes, as_leaves=True).laws(coefficients)
        nodes, symbols = held.owners, held.symbols
        above = np.where(nodes > 0, as_parent.at(np.maximum(tree.parent[nodes], 0), symbols), 1 / tree.k)
        own = leaves.rows.at(nodes, symbols) + leaves.backoff[nodes] * above
        here = as_parent.rows.at(nodes, symbols) + as_parent.backoff[nodes] * above
        # Splitting w moves its positions to its law as a parent, and from there to its children's own laws.
        arriving = held.sum(held.values * np.log(above / own))
        opening = held.sum(held.values * np.log(own / here))
        return np.where(tree.is_marker, arriving, opening + tree.sum_children(arriving * ~tree.is_marker))


def _best_scale(assessed: list[Assessment], floor: float) -> tuple[float, bool]:
    """The middle of the best stretch of scales, or infinity for the root; and whether the loss has risen below it."""
    scales = np.concatenate([[], *(fold.scales for fold in assessed)])
    changes = np.concatenate([[], *(fold.changes for fold in assessed)])[scales > floor]
    falling, slots = np.unique(-scales[scales > floor], return_inverse=True)
    losses = np.append(0, np.bincount(slots, changes).cumsum())
    best, ends = int((losses <= losses.min() + TIE).argmax()), [math.inf, *-falling, floor]
    has_risen = ends[best + 1] > 1.1 * floor and losses[-1] > losses[best] + _CLEAR
    return math.sqrt(ends[best] * ends[best + 1]), bool(has_risen)
