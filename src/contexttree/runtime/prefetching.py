"""A hint for kernels that visit an array in a known, scattered order."""

import numpy as np

AHEAD = 32
"""Visits that take about as long as one fetch from memory."""


def prefetch(array: np.ndarray, index: int) -> None:
    """Start to bring an item into the cache. It changes nothing, and any index is safe. `compiler` gives its code."""
