"""The laws after a start or a gap that comes before the past has reached a leaf.

Such a past w says nothing of the older symbol, so it is followed as w is on the whole. The counts K that the children
keep then speak for themselves, and the smoother's law for the rest:

    P(a | ?w) = (K(w, a) + C(w) · P(a | w)) / N(w)

Openings may differ from that, even where the tree does not list them. So their own counts O are heard too, against τ
observations of the former law:

    P(a | ^w) = (O(w, a) + τ · P(a | ?w)) / (O(w) + τ)
"""

from dataclasses import dataclass

import numpy as np

from contexttree.models.laws import Laws
from contexttree.models.smoothing.smoother import Smoother
from contexttree.runtime.sharing import shared_property
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows, runs

_STRENGTHS = 4.0 ** np.array([20, 5, 4, 3, 2, 1, 0, -1])
"""The choices for τ. The first ignores the openings."""
_CLEAR = 2.0  # nats, by which any other must beat it


@dataclass(frozen=True)
class ShortPasts:
    smoother: Smoother

    def added_to(self, laws: Laws) -> Laws:
        """The smoother's laws, on a tree in which every internal node has a start child and a gap child."""
        tree = laws.tree
        full, origins = tree.with_children([tree.k, tree.k + 1])
        added = np.flatnonzero(full.is_marker & tree.internal[origins])
        parents, markers = origins[added], full.symbol[added]
        offsets = np.append(0, laws.rows.sizes[parents].cumsum())
        if not len(added):
            return laws
        rows, backoff = zip(*(self.below(parents[run], markers[run]) for run in runs(offsets)), strict=True)
        origins[added] = len(tree) + np.arange(len(added))
        return Laws(
            full,
            Rows.concatenate([laws.rows, *rows]).take(origins),
            np.concatenate([laws.backoff, *backoff])[origins],
        )

    def below(self, nodes: np.ndarray, markers: np.ndarray) -> tuple[Rows, np.ndarray]:
        """The law after each internal node's word and marker: a row, and a weight on the node's own law."""
        tree, counts = self.smoother.nodes.tree, self.smoother.nodes.counts
        sizes, entries = counts.sizes[nodes], counts.entries(nodes)
        kept = Rows(
            counts.k, np.append(0, sizes.cumsum()), counts.symbols[entries], self.smoother.kept[entries]
        )
        # The counts that no child lists are those of the starts or, if they are listed, of the gaps.
        is_heard = (markers == tree.k) | self._has_start[nodes]
        heard = np.where(is_heard[kept.owners], self.smoother.unlisted[entries], 0)
        strength = self._strengths[tree.depths[nodes]]
        total = kept.sum(heard) + strength
        share = np.divide(strength, counts.totals[nodes], np.zeros(len(nodes)), where=sizes > 0)
        rows = kept.with_values((heard + share[kept.owners] * kept.values) / total[kept.owners])
        return rows.positive(), (strength - share * kept.totals) / total

    @shared_property
    def _has_start(self) -> np.ndarray:
        tree = self.smoother.nodes.tree
        has_start = np.zeros(len(tree), bool)
        has_start[tree.parent[tree.symbol == tree.k]] = True
        return has_start

    @shared_property
    def _strengths(self) -> np.ndarray:
        return _strengths(self.smoother.nodes, self.smoother.unlisted, self.smoother.copies)


def _strengths(nodes: CountTree, unlisted: np.ndarray, copies: int) -> np.ndarray:
    """For each depth, the τ that best predicts each opening from the others."""
    counts, entries = nodes.counts, np.flatnonzero(unlisted > 0)
    owners, seen = counts.offsets.searchsorted(entries, "right") - 1, unlisted[entries]
    left_out = np.minimum(seen, copies)
    overall = (counts.values[entries] - left_out + 1 / counts.k) / (counts.totals[owners] - left_out + 1)
    others, all_others = seen - left_out, np.bincount(owners, seen)[owners] - left_out
    depths, levels = nodes.tree.depths[owners], len(nodes.tree.levels)
    fits = np.array(
        [
            np.bincount(depths, seen / copies * np.log((others + tau * overall) / (all_others + tau)), levels)
            for tau in _STRENGTHS
        ],
        float,
    )
    fits[0] += _CLEAR
    return copies * _STRENGTHS[fits.argmax(axis=0)]
