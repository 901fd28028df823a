"""The scale that predicts held-out data best."""

import math
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from contexttree.counting.counts import Counts
from contexttree.counting.sequence_counts import with_sequences
from contexttree.errors import require_choice, require_whole
from contexttree.methods.method import Method, Selection
from contexttree.methods.path.folds import Fold, Folding
from contexttree.methods.path.trimming import trim
from contexttree.methods.penalized import BIC, Dimension
from contexttree.models.smoothing.smoother import PRIOR, ROOT_PRIOR
from contexttree.models.smoothing.trial import Trial
from contexttree.models.smoothing.tuning import MAX_EVENTS, Exam, refine, tune
from contexttree.runtime import threads

_FEW_SYMBOLS = 10
"""Above this, charging for every leaf of the complete tree finds too little."""

_MAX_NODES = 5_000_000
_ENOUGH = 100_000  # held-out symbols to score

# Where the search starts and stops. benchmarks/tuning/cross_validation.py shows what these trade, and on which data.
_FIRST_SCALE, _FIRST_SCALE_BEYOND, _LOWEST_SCALE = 0.18, 0.25, 0.004
_BOOK = 25_000_000  # nats, at ln k a symbol
_SMALL, _LARGE = 10_000, 200_000  # nodes
_MUCH_WORSE = 1.02  # a ratio of losses
_HUGE = 20_000_000  # symbols, whose noise is too much to learn by heart on the off chance
_NODE_PRICE = 0.003  # nats
_CLEAR = 2.0  # nats: a smaller difference may be chance


class Attempt(NamedTuple):
    """How the trees of one scale fared."""

    scale: float
    loss: float
    """Held-out nats a symbol."""
    nodes: float
    """The mean size of the folds' trees."""
    smoothing: np.ndarray
    exams: list[Exam]
    """Emptied once the attempt cannot be chosen."""

    def cost(self, n: float) -> float:
        """The nats for n symbols, and a little for each node: good smoothing makes a useless one harmless."""
        return n * self.loss + _NODE_PRICE * self.nodes


@dataclass(frozen=True)
class CrossValidated(Method):
    """The method for prediction: BIC at the scale whose smoothed tree has the least held-out log-loss.

    The held-out data also tunes the smoothing, and the model gives its bits a symbol as `held_out`. Whole sequences
    are held out, each with those of its copies that chance cannot explain; or blocks, if there are too few sequences.
    The tree is made to predict, so its depth is no finding about the source.

    Args:
        dimension: As in `BIC`. By default "complete" up to 10 symbols, and "parameters" above.
        folds: Into how many parts to cut the data. Of large data, only about 100,000 held-out symbols are scored.
        max_nodes: The most nodes that the tree may have. Of a larger tree, those that are worth most are kept. By
            default the search stops soon after 200,000 nodes, to save time, and no tree has over 5,000,000.

    Raises:
        OptionError: If an option is out of range, or the counts to fit have lost their sequences.

    Examples:
        >>> model = ct.fit(ct.slides_source().sample(5000, rng=0), ct.CrossValidated())
        >>> model.depth, round(model.held_out, 1)
        (3, 0.9)

    References:
        Stone (1974). Cross-validatory choice and assessment of statistical predictions. JRSS B 36, 111–147.
    """

    dimension: Dimension | None = None
    folds: int = 5
    max_nodes: int | None = None
    needs_sequences = True

    def __post_init__(self) -> None:
        if self.dimension is not None:
            require_choice("dimension", self.dimension, get_args(Dimension))
        if self.max_nodes is not None:
            require_whole("max_nodes", self.max_nodes, 1)
        require_whole("folds", self.folds, 2)

    def select(self, counts: Counts, max_depth: float) -> Selection:
        """Find the best scale on the folds, and fit all the data at that scale."""
        folding = Folding(with_sequences(counts, "cross-validation"), self.folds)
        parts = list(folding.folds(_ENOUGH))
        if not parts:  # too little data to hold any out
            return self._root(counts)
        best = self._search(parts, counts.n * folding.independence, max_depth)
        del parts  # their trees are as large as the one to come
        chosen = self._tree(counts, best.scale, max_depth)
        if (
            best.nodes == 1 and len(chosen.nodes.tree) > 1
        ):  # no fold had these splits, so none vouches for them
            chosen = self._root(counts)
        details = chosen.details | {"held_out": best.loss / math.log(2)}
        return chosen._replace(details=details, smoothing=best.smoothing)

    def _search(self, parts: list[Fold], n: float, max_depth: float) -> Attempt:
        """Double the scale, and then halve it, for as long as that may pay."""
        attempts: list[Attempt] = []  # from the largest tree to the smallest

        def attempt(place: int, scale: float, near: Attempt | None) -> None:
            attempts.insert(place, self._attempt(parts, scale, max_depth, near))
            least = min(other.cost(n) for other in attempts)
            for other in attempts:
                if other.cost(n) > least + _CLEAR:
                    other.exams.clear()

        attempt(0, _first_scale(parts), None)
        while len(attempts) < 2 or _smaller_may_pay(attempts, n):
            attempt(len(attempts), 2 * attempts[-1].scale, attempts[-1])
        while _larger_may_pay(attempts, n, self.max_nodes):
            attempt(0, attempts[0].scale / 2, attempts[0])
        best = [other for other in attempts if other.exams][-1]
        if best.nodes > 1 and sum(len(exam.events.nodes) for exam in best.exams) > MAX_EVENTS:
            smoothing = refine(
                best.exams, best.smoothing, len(attempts) + 1
            )  # its time keeps in step with theirs
            best = best._replace(smoothing=smoothing, loss=_loss(best.exams, smoothing))
        return best._replace(exams=[])

    def _attempt(self, parts: list[Fold], scale: float, max_depth: float, near: Attempt | None) -> Attempt:
        """Fit each fold's tree, tune one smoothing on all their held-out data, and score that data."""

        def prepare(fold: Fold) -> Exam:
            nodes = self._tree(fold.training, scale, max_depth).nodes
            return Exam.of(nodes, fold.held_out.events(nodes.tree))

        size = 0 if len(parts) == 1 else len(parts[0].training.codes)
        exams = threads.map_jobs("cross-validating", prepare, parts, size=size)
        trials = [Trial.of(exam.smoother, exam.events, MAX_EVENTS // len(parts)) for exam in exams]
        nodes = float(np.mean([exam.size for exam in exams]))
        if nodes > 1:
            smoothing = tune(trials, PRIOR if near is None else near.smoothing)
        else:
            smoothing = tune(trials, ROOT_PRIOR, ROOT_PRIOR)
        return Attempt(scale, _loss(exams, smoothing), nodes, smoothing, exams)

    def _tree(self, counts: Counts, scale: float, max_depth: float) -> Selection:
        """BIC's tree, within the limit on its size."""
        dimension, most = self._dimension(counts), self.max_nodes or _MAX_NODES
        chosen = BIC(scale, dimension).select(counts, max_depth)
        details: dict[str, float | str] = {"dimension": dimension, "scale": scale}
        if len(chosen.nodes.tree) > most:
            return Selection(trim(chosen.nodes, most), None, details | {"trimmed_to": most})
        return chosen._replace(details=details)

    def _root(self, counts: Counts) -> Selection:
        return Selection(BIC().select(counts, 0).nodes, None, {"dimension": self._dimension(counts)})

    def _dimension(self, counts: Counts) -> Dimension:
        return self.dimension or ("complete" if counts.k <= _FEW_SYMBOLS else "parameters")


def _loss(exams: list[Exam], smoothing: np.ndarray) -> float:
    return float(
        sum(exam.loss(smoothing) for exam in exams) / sum(exam.events.weights.sum() for exam in exams)
    )


def _first_scale(parts: list[Fold]) -> float:
    """Beyond a long book, the highest at which text is still predicted as well as by a smoothed chain."""
    training = parts[0].training
    return _FIRST_SCALE if len(training.codes) * math.log(training.k) < _BOOK else _FIRST_SCALE_BEYOND


def _smaller_may_pay(attempts: list[Attempt], n: float) -> bool:
    smallest, best = attempts[-1], min(attempts, key=lambda attempt: attempt.cost(n))
    is_hopeless = smallest.nodes < best.nodes / 2 and smallest.loss > _MUCH_WORSE * best.loss
    return smallest.nodes > 1 and not is_hopeless


def _larger_may_pay(attempts: list[Attempt], n: float, max_nodes: int | None) -> bool:
    """The loss can stay level, or even rise, before the tree is deep enough to learn families of near copies."""
    largest, previous = attempts[:2]
    saving = min(attempt.cost(n) for attempt in attempts[1:]) - largest.cost(n)
    if largest.scale / 2 < _LOWEST_SCALE or (n > _HUGE and saving < _CLEAR):
        return False
    if largest.nodes < min(_SMALL, max_nodes or _SMALL):  # another try costs little
        return True
    if saving < -_CLEAR:
        return False
    has_leapt = previous.nodes < _SMALL
    return max_nodes is not None or largest.nodes <= _LARGE or has_leapt
