"""Laws without zeros, for new data."""

import numpy as np

from contexttree.sources.laws import Laws
from contexttree.trees.count_tree import CountTree


def smooth(nodes: CountTree) -> Laws:
    """Witten–Bell: a node adds one pseudo-count for each symbol that it has seen, spread by its parent's law."""
    counts = nodes.counts
    borrowed = np.maximum(counts.sizes, 1)
    totals = counts.totals + borrowed
    return Laws(nodes.tree, counts.with_values(counts.values / totals[counts.owners]), borrowed / totals)
