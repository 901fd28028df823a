"""From a past, as codes, to the law that follows it.

A source that is defined by its leaves has no law for a past that is too short to reach one. The stationary law
answers then, and it is worked out only when that happens.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.data.words import quote
from contexttree.errors import ModelError
from contexttree.models.laws import Laws
from contexttree.models.stationary.long_run import LongRun
from contexttree.runtime import threads
from contexttree.runtime.sharing import shared_property


class Lookup:
    def __init__(self, laws: Laws, alphabet: Alphabet, is_closed: bool) -> None:
        """A source is closed if its own symbols make its contexts, as they do unless it has stimuli."""
        self.laws, self.alphabet, self.is_closed = laws, alphabet, is_closed

    def require_closed(self) -> None:
        if not self.is_closed:
            raise ModelError(
                "a model of responses says nothing of its stimuli, so it is no Markov chain of its own"
            )
        if self.alphabet.has_end:
            raise ModelError(
                "a model with ends stops, so it has no long run and is no stationary chain: fit it without ends"
            )

    @shared_property
    def long_run(self) -> LongRun:
        self.require_closed()
        return LongRun(self.laws, self.alphabet)

    def node_after(self, past: np.ndarray) -> int:
        """The node whose law the next symbol follows."""
        codes = np.append(past[-self.laws.tree.depth - 1 :], past[-1:])
        codes.flags.writeable = False
        return self.laws.walker.locate(codes, len(codes) - 1, len(codes)).item()

    def laws_after(self, past: np.ndarray) -> Laws:
        return self.laws_for(np.array([self.node_after(past)]))

    def laws_for(self, nodes: np.ndarray) -> Laws:
        """Laws that have one for each of these nodes."""
        if not np.isnan(self.laws.backoff[nodes]).any():
            return self.laws
        laws = self.long_run.filled
        lawless = nodes[np.isnan(laws.backoff[nodes])]
        if len(lawless):
            past = quote(self.alphabet, laws.tree.word(lawless[0]))
            raise ModelError(
                f"the past {past} is too short, and never occurs in the long run: give a longer past"
            )
        return laws

    def log_probabilities(
        self, codes: np.ndarray, first: int, reduce: Callable[[np.ndarray], Any]
    ) -> list[Any]:
        """Of the positions from `first`, a slice at a time, each slice passed through `reduce`."""

        def under(laws: Laws) -> list[Any] | None:
            def work(start: int, stop: int) -> Any:
                return reduce(laws.log_probabilities(codes, first + start, first + stop))

            results = threads.map_slices("scoring", max(len(codes) - first, 0), work)
            return None if any(np.isnan(result).any() for result in results) else results

        if (results := under(self.laws)) is not None:
            return results
        if (results := under(self.long_run.filled)) is not None:
            return results
        # Some past is too short and never occurs. If the given past is to blame that is an error, and
        # otherwise the data is impossible.
        logs = self.long_run.filled.log_probabilities(codes, first, len(codes))
        fault = np.isfinite(logs).argmin()
        if first > 1 and np.isnan(logs[fault]):
            self.laws_after(codes[: first + fault])
        return [reduce(np.nan_to_num(logs, nan=-np.inf, neginf=-np.inf))]
