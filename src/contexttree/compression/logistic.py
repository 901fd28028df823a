"""Between chances and log-odds, by tables that are exact on every machine.

A logit x stands for odds of (257/256)^x, so 256 of them make about one nat.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

MAX_LOGIT = 2815


class Logistic(NamedTuple):
    chances: np.ndarray
    """In 65536ths, from 1 to 65535, for each logit from -MAX_LOGIT up."""
    logits: np.ndarray
    """For each chance in 4096ths."""


@cache
def logistic() -> Logistic:
    upper, ones, zeros = [], 1, 1
    for _ in range(MAX_LOGIT + 1):
        upper.append(-(-65536 * ones // (ones + zeros)))
        ones, zeros = 257 * ones, 256 * zeros
    chances = np.array([65536 - chance for chance in upper[:0:-1]] + upper, np.uint16)
    logits = np.searchsorted(chances, 16 * np.arange(4096) + 8) - MAX_LOGIT
    return Logistic(chances, logits.astype(np.int16))
