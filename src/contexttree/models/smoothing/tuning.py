"""Estimating the smoothing's constants, from held-out positions or by leaving one position out at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from contexttree.models.laws import Laws
from contexttree.models.smoothing.short_pasts import ShortPasts
from contexttree.models.smoothing.smoother import PRIOR, ROOT_PRIOR, Smoother
from contexttree.models.smoothing.trial import Events, Trial
from contexttree.runtime.threads import slices
from contexttree.trees.count_tree import CountTree

MAX_EVENTS = 8000
"""Enough to settle the coefficients to about 0.003 bits a symbol."""

_ENOUGH = 30  # counts of 1 or 2, or leaves seen up to 20 times: only these tell what the constants should be
_SETTLED = 1.0  # nats that another step promises
_MAX_STEPS = 25
_AT_ONCE = 128  # events in a product of matrices: for more, BLAS would wake threads that fight ours
_LONGEST_STEP = 2.0  # of one coefficient


def smooth(nodes: CountTree, coefficients: np.ndarray | None = None, short_pasts: bool = True) -> Laws:
    """The laws for new data, with the given coefficients or with those that each root's own counts suggest."""
    smoother = Smoother.of(nodes)
    laws = smoother.laws(_by_leaving_out(smoother) if coefficients is None else coefficients)
    return ShortPasts(smoother).added_to(laws) if short_pasts and nodes.tree.internal.any() else laws


@dataclass(frozen=True)
class Exam:
    """Events to predict, with only as much of a tree as their pasts reach."""

    smoother: Smoother
    events: Events
    short_past: tuple[np.ndarray, np.ndarray]
    """For each event with a short past, its probability's own part and the weight on its node's law."""
    size: int
    """The nodes of the whole tree."""

    @classmethod
    def of(cls, nodes: CountTree, events: Events) -> Self:
        # The law of a short past needs every unlisted count, and to know which starts are listed.
        tree = nodes.tree
        stored = tree.with_ancestors(np.r_[events.nodes, nodes.incomplete, np.flatnonzero(tree.is_marker)])
        smoother = Smoother.of(nodes, stored)
        events = events._replace(nodes=np.flatnonzero(stored).searchsorted(events.nodes))
        return cls(smoother, events, _short_past(smoother, events.take(events.markers > 0)), len(tree))

    def loss(self, coefficients: np.ndarray) -> float:
        """The nats that the events cost under `smooth`."""
        events, (own, backoff) = self.events, self.short_past
        p = self.smoother.laws(coefficients).at(events.nodes, events.symbols)
        p[events.markers > 0] = own + backoff * p[events.markers > 0]
        return -float((events.weights * np.log(p)).sum())


def _short_past(smoother: Smoother, events: Events) -> tuple[np.ndarray, np.ndarray]:
    width, own = smoother.nodes.tree.k + 2, np.zeros(len(events.nodes))
    if not len(own):
        return own, own
    pasts, slots = np.unique(events.nodes * width + events.markers, return_inverse=True)
    rows, backoff = ShortPasts(smoother).below(*np.divmod(pasts, width))
    return rows.at(slots, events.symbols) if len(rows.values) else own, backoff[slots]


def tune(trials: list[Trial], start: np.ndarray = PRIOR, prior: np.ndarray = PRIOR) -> np.ndarray:
    """The likeliest coefficients under a standard normal prior about the given one."""
    best, cost, nats = _by_fisher_scoring(trials, start, prior)
    # Where ρ is near 0 the loss is level in it, so the search cannot tell that ρ = ½ would be better.
    other = best.copy()
    other[3] = 0
    if sum(trial.evaluate(other)[0] for trial in trials) < nats - _SETTLED:
        other, other_cost, _ = _by_fisher_scoring(trials, other, prior)
        if other_cost < cost:
            best = other
    return best.round(4)


def refine(exams: list[Exam], tuned: np.ndarray, times: int) -> np.ndarray:
    """Go on from `tune` with so many times its events. Three times gains about 0.002 bits a symbol."""
    trials = []
    for exam in exams:
        events = exam.events.sample(times * MAX_EVENTS // len(exams))
        if len(events.nodes) >= times:  # in parts, to save memory
            parts = (events.take(np.arange(first, len(events.nodes), times)) for first in range(times))
            trials += [Trial.of(exam.smoother, part, MAX_EVENTS // len(exams) + 1) for part in parts]
    return _by_fisher_scoring(trials, tuned, PRIOR)[0].round(4)


def _by_fisher_scoring(
    trials: list[Trial], start: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """The coefficients, and their cost in nats with the prior's part and without."""

    def assess(coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        offset = (coefficients - prior).ravel()
        cost, gradient, information = (offset**2).sum() / 2, offset, np.eye(prior.size)
        for trial in trials:
            nats, slopes = trial.evaluate(coefficients)
            weighted = slopes * trial.weights
            cost, gradient = cost + nats, gradient - weighted.sum(axis=1)
            for low, high in slices(0, len(trial.weights), _AT_ONCE):
                information += weighted[:, low:high] @ slopes[:, low:high].T
        return cost, gradient, -np.linalg.solve(information, gradient)

    best, (cost, gradient, step) = start, assess(start)
    for _ in range(_MAX_STEPS):
        if -gradient @ step / 2 < _SETTLED:
            break
        step *= min(1, _LONGEST_STEP / abs(step).max())
        proposal = best + step.reshape(best.shape)
        outcome = assess(proposal)
        if outcome[0] < cost:
            best, (cost, gradient, step) = proposal, outcome
        else:
            step /= 3
    return best, cost, cost - ((best - prior) ** 2).sum() / 2


def _by_leaving_out(smoother: Smoother) -> np.ndarray:
    nodes, tree, copies = smoother.nodes, smoother.nodes.tree, smoother.copies
    rare = np.where(
        tree.internal, 0, nodes.counts.sum(nodes.counts.values <= 2 * copies) + (nodes.totals <= 20)
    )
    coefficients = np.tile(PRIOR, (tree.roots, 1, 1))
    for root in np.flatnonzero(np.bincount(tree.root_of, rare) >= _ENOUGH):
        own = nodes.own_counts
        events = Events(own.owners, own.symbols, own.values, np.where(tree.internal[own.owners], tree.k, 0))
        events = events.take(tree.root_of[own.owners] == root)
        prior = PRIOR if tree.internal[root] else ROOT_PRIOR
        coefficients[root] = tune([Trial.of(smoother, events, MAX_EVENTS, left_out=copies)], prior, prior)
    return coefficients if tree.roots > 1 else coefficients[0]
