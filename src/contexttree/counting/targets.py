"""What each position predicts, and in which tree it counts, where the symbols alone do not say."""

from typing import NamedTuple

import numpy as np

from contexttree.data.phases import phases_of
from contexttree.data.sequences import Sequences


class Targets(NamedTuple):
    """Each array has an item for each of the data's codes. Kernels are compiled without what is None."""

    responses: np.ndarray | None = None
    """The code of the symbol to predict, or a marker where that is missing. By default, the position's own."""
    roots: np.ndarray | None = None
    """The tree that the position belongs to."""

    @classmethod
    def of(cls, data: Sequences, period: int = 1) -> Targets:
        responses = None if data.responses is None else data.responses.codes
        return cls(responses, phases_of(data.starts, period) if period > 1 else None)

    def part(self, positions: slice) -> Targets:
        return Targets(*(None if array is None else array[positions] for array in self))


OWN_SYMBOLS = Targets()
