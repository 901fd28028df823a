"""Symbols to predict, laid out so that their loss under any coefficients is quick to work out."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from contexttree.models.smoothing.smoother import Constants, Smoother, features, parts, terms

_STEPS_EACH = 20  # on average, beyond which fewer events are taken


class Events(NamedTuple):
    """How often each symbol followed a past that ends at each node."""

    nodes: np.ndarray
    symbols: np.ndarray
    weights: np.ndarray
    markers: np.ndarray
    """The code of the start or the gap that stopped the past at an internal node, or else 0."""

    def take(self, chosen: np.ndarray) -> Events:
        return Events(*(column[chosen] for column in self))

    def sample(self, most: int) -> Events:
        """An even sample by weight, if there are more than this many."""
        if len(self.weights) <= most:
            return self
        ends = self.weights.cumsum()
        chosen, repeats = np.unique(
            ends.searchsorted((np.arange(most) + 0.5) * ends[-1] / most), return_counts=True
        )
        return self.take(chosen)._replace(weights=repeats.astype(float))


@dataclass(frozen=True)
class Trial:
    """A step is one node on the way from the root to an event's context.

    The events are ordered deepest first and the steps by depth, so each depth's steps belong to the first few events.
    """

    k: int
    weights: np.ndarray
    """Of each event."""
    levels: list[slice]
    """The steps of each depth."""
    terms: np.ndarray
    """For each step, C, first, rest and K of the event's symbol."""
    sums: np.ndarray
    """The same, summed over all symbols."""
    features: np.ndarray
    short_past: tuple[np.ndarray, np.ndarray]
    """For each event, K(w, a) / N(w) and C(w) / N(w) if its past is short, and otherwise 0 and 1."""

    @classmethod
    def of(cls, smoother: Smoother, events: Events, most: int, left_out: float = 0) -> Self:
        """Of at most so many events. If they are the training data, each is predicted with `left_out` counts less."""
        tree, counts = smoother.nodes.tree, smoother.nodes.counts
        mean_depth = np.average(tree.depths[events.nodes], weights=events.weights)
        events = events.sample(max(round(most / max(mean_depth / _STEPS_EACH, 1)), 1))
        events = events.take(np.argsort(-events.nodes, kind="stable"))
        last_depths = tree.depths[events.nodes]
        widths = np.bincount(last_depths)[::-1].cumsum()[::-1]
        edges = np.append(0, widths.cumsum())
        levels = [slice(*ends) for ends in pairwise(edges.tolist())]
        nodes, reached = np.empty(edges[-1], np.int64), events.nodes.astype(np.int64)
        for level, width in zip(levels[::-1], widths[::-1].tolist(), strict=True):
            nodes[level] = reached[:width]
            reached[:width] = tree.parent[reached[:width]]
        depths = tree.depths[nodes]
        event = np.arange(len(nodes)) - edges[depths]
        above = edges[np.maximum(depths - 1, 0)] + event

        keys = nodes * counts.k + events.symbols[event]
        found = counts.find(keys)
        is_seen = counts.keys[found] == keys
        own = np.where(is_seen, terms(counts.values[found], smoother.kept[found]), 0)
        sums = smoother.sums.take(nodes, axis=1)
        totals, varieties = counts.totals[nodes], counts.sizes[nodes]
        if left_out:
            removed = np.minimum(events.weights, left_out)[event]
            reduced = _without(removed, counts.values[found], own[3], above, depths > 0)
            own, sums = reduced, np.maximum(sums - own + reduced, 0)
            totals, varieties = np.maximum(totals - removed, 0), varieties - (counts.values[found] <= removed)
        columns = features(
            counts.k, depths, tree.internal[nodes], (totals, varieties), (totals[above], varieties[above])
        )
        last = edges[last_depths] + np.arange(len(last_depths))
        share = np.divide(
            1, totals[last], np.zeros(len(last)), where=(events.markers > 0) & (totals[last] > 0)
        )
        short_past = share * own[3, last], 1 - share * sums[3, last]
        return cls(counts.k, events.weights, levels, own, sums, columns, short_past)

    def evaluate(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss in nats, and for each coefficient a row with the derivative of each event's log-probability."""
        d, e, theta, rho = Constants.of(coefficients, self.features)
        (count, first, rest, kept), (counts, firsts, rests, all_kept) = self.terms, self.sums
        total = counts + rho * all_kept + theta
        own, backoff = (
            (count - d * first - e * rest + rho * kept) / total,
            (theta + d * firsts + e * rests) / total,
        )

        p, above = np.full(len(self.weights), 1 / self.k), np.empty(len(own))
        for level in self.levels:
            going = p[: level.stop - level.start]
            above[level] = going
            going[:] = own[level] + backoff[level] * going
        here = own + backoff * above
        by_logit = np.array(
            [
                (firsts * above - first) * d * (1 - d),
                (rests * above - rest) * e * (1 - e / 3),
                (above - here) * theta,
                (kept - all_kept * here) * rho * (1 - rho),
            ]
        )
        by_logit /= total
        p = self.short_past[0] + self.short_past[1] * p
        slopes, influence = np.zeros((*coefficients.shape, len(p))), self.short_past[1] / p
        for level in reversed(self.levels):
            width = level.stop - level.start
            slopes[..., :width] += (by_logit[:, level] * influence[:width])[:, None] * self.features[:, level]
            influence[:width] *= backoff[level]
        return -float((self.weights * np.log(p)).sum()), slopes.reshape(coefficients.size, -1)


def _without(
    removed: np.ndarray, counts: np.ndarray, kept: np.ndarray, above: np.ndarray, has_parent: np.ndarray
) -> np.ndarray:
    """The terms once N(w, a) has lost so much at every step, and with it each child a part of what it keeps."""
    left = np.maximum(counts - removed, 0)
    no_longer_kept = removed - sum(parts(counts)) + sum(parts(left))
    kept = kept.copy()
    kept[above[has_parent]] -= no_longer_kept[has_parent]
    return np.array(terms(left, kept.clip(0, left)))
