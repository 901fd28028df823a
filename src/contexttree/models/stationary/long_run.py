"""The long run of a source: its stationary law, and the laws that this gives to short pasts."""

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.data.words import quote
from contexttree.errors import ModelError
from contexttree.models.laws import Laws
from contexttree.models.stationary.chain import Chain, refine
from contexttree.runtime.sharing import shared_property
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows


class LongRun:
    """Refuses to exist unless the stationary law is unique."""

    def __init__(self, laws: Laws, alphabet: Alphabet) -> None:
        self.laws, self.chain = laws, Chain(laws, refine(laws.tree))
        if len(classes := self.chain.classes) > 1:
            a, b = (quote(alphabet, self.chain.tree.word(self.chain.states[c[0]])) for c in classes[:2])
            raise ModelError(
                f"the stationary law is not unique: there are {len(classes):,} closed classes, and neither of "
                f"the pasts {a} and {b} leads to the other. To sample or score, give a longer past"
            )

    @shared_property
    def entropy_rate(self) -> float:
        emissions = self.chain.emissions
        return float(self.chain.masses @ emissions.sum(-emissions.values * np.log2(emissions.values))) + 0.0

    @shared_property
    def filled(self) -> Laws:
        """The source's laws, and at each node without one the law after its word, if that ever occurs."""
        return self._fill(self.laws)

    @shared_property
    def process(self) -> Laws:
        """Laws under which a sequence is stationary from its first symbol: no start contexts, no fallback."""
        tree, origins = self.laws.tree.completed
        laws = self._fill(Laws.at_leaves(tree, self.laws.explicit(origins[~tree.internal])))
        return Laws(
            tree, laws.rows, np.nan_to_num(laws.backoff, nan=1.0)
        )  # after an impossible word, any law

    def _fill(self, laws: Laws) -> Laws:
        rows, masses = laws.rows, self.chain.masses_on(laws.tree)
        own = rows.with_values(rows.values * masses[rows.owners]).positive()
        flows = CountTree.from_own_counts(laws.tree, own)
        is_filled = np.isnan(laws.backoff) & (flows.totals > 0)
        both = Rows.concatenate([rows, flows.counts.with_values(flows.probabilities)])
        filled = both.take(np.arange(len(rows)) + np.where(is_filled, len(rows), 0))
        return Laws(laws.tree, filled, np.where(is_filled, 0.0, laws.backoff))
