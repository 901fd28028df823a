"""The exact law of each symbol to come: the mass on the automaton's states, moved on one symbol at a time.

A step costs as much as the stored laws, however large the alphabet, as what a law borrows is never spelled out.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, islice

import numpy as np

from contexttree.errors import ModelError
from contexttree.models.inference.automaton import Automaton
from contexttree.models.laws import Laws
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import kernel
from contexttree.trees.rows import Rows

MAX_STEPS = 100_000
MAX_PROBABILITIES = 100_000_000
"""In one result."""

_SETTLED = 1e-11


@dataclass(frozen=True)
class _Step:
    """How the mass moves in one phase.

    A state s emits a from its own row with the mass W(s) that reaches it: its own, and what longer states borrow.
    That mass is sent to the state after s and a. But the part that s itself borrows is emitted by a shorter state,
    which would send it to too short a state: so it is added at sa, and taken off where sa's oldest symbol is lost.
    """

    automaton: Automaton
    n_states: int
    """How many of the symbols do not end a sequence."""
    rows: Rows
    targets: np.ndarray
    """The state that each value of the rows leads to."""
    backoff: np.ndarray
    borrowed: np.ndarray
    """For each state sa but the first, the part of P(a | s) that s borrows."""

    @classmethod
    def of(cls, laws: Laws, automaton: Automaton, n_states: int, phase: int) -> _Step:
        nodes, k = automaton.nodes[phase], laws.rows.k
        is_own = np.append(True, nodes[1:] != nodes[automaton.newer[1:]])
        own = laws.rows.take(nodes[is_own])
        rows = Rows.from_keys(k, len(nodes), np.flatnonzero(is_own)[own.owners] * k + own.symbols, own.values)
        backoff = np.where(is_own, laws.backoff[nodes], 1.0)
        older, newest = automaton.older[1:], automaton.newest[1:]
        above = np.where(older > 0, laws.at(nodes[automaton.newer[older]], newest), 1 / k)
        borrowed = np.where(newest < n_states, backoff[older] * above, 0)
        return cls(automaton, n_states, rows, automaton.after(rows.owners, rows.symbols), backoff, borrowed)

    def __call__(self, masses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The law of the next symbol, and the masses after it, without those that ended."""
        automaton, rows, size = self.automaton, self.rows, len(masses)
        reaching = masses.copy()
        quickest(_borrow, size)(automaton.newer, self.backoff, reaching)
        emitted, uniform = reaching[rows.owners] * rows.values, reaching[0] * self.backoff[0] / rows.k
        law = np.bincount(rows.symbols, emitted, rows.k) + uniform
        emitted[rows.symbols >= self.n_states] = 0
        moved = np.append(uniform * self.n_states, reaching[automaton.older[1:]] * self.borrowed)
        moved -= np.bincount(automaton.newer[1:], moved[1:], size)
        return law, (np.bincount(self.targets, emitted, size) + moved).clip(min=0)


@kernel
def _borrow(newer: np.ndarray, backoff: np.ndarray, masses: np.ndarray) -> None:
    for state in range(len(masses) - 1, 0, -1):
        masses[newer[state]] += backoff[state] * masses[state]


class Forecaster:
    """For the laws of a tree, or of a forest with a tree for each phase."""

    def __init__(self, laws: Laws, n_states: int) -> None:
        self.source, self.automaton, self.n_states = laws, Automaton.of(laws.tree), n_states
        self._period, self._memory = laws.tree.roots, laws.tree.depth
        self._step_of = cache(partial(_Step.of, laws, self.automaton, n_states))

    @classmethod
    def of(cls, laws: Laws, n_states: int) -> Forecaster:
        """Made once, and kept with the laws as their own cached properties are."""
        return vars(laws).get("forecaster") or vars(laws).setdefault("forecaster", cls(laws, n_states))

    def laws(self, past: np.ndarray, steps: int) -> np.ndarray:
        """A row for each step. The mass of an end stays in its column."""
        laws = np.array([law for law, _ in islice(self._future(past), steps)])
        laws[:, self.n_states :] = laws[:, self.n_states :].cumsum(axis=0)
        return laws / laws.sum(axis=1, keepdims=True)

    def remaining(self, past: np.ndarray) -> float:
        """The expected number of symbols before the end: the sum over all steps of the chance of going on.

        Once a period only shrinks the masses, and keeps their shape, the rest is a geometric series.
        """
        total, shape, alive = 0.0, np.zeros(len(self.automaton.newer)), 1.0
        future = self._future(past)
        for _ in range(MAX_STEPS // self._period):
            gained = 0.0
            for _law, masses in islice(future, self._period):
                gained += masses.sum()
            total, ratio, alive = total + gained, masses.sum() / alive, masses.sum()
            if alive < _SETTLED**2:
                return float(total)
            if np.abs(masses / alive - shape).sum() < _SETTLED:
                return float(total + gained * ratio / (1 - ratio)) if ratio < 1 - 1e-14 else math.inf
            shape = masses / alive
        raise ModelError(f"the expected length has not settled after {MAX_STEPS:,} steps, which is the limit")

    def _future(self, past: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        masses = np.zeros(len(self.automaton.newer))
        masses[self.automaton.state_of(past[-self._memory - 1 :])] = 1
        for position in count(len(past) - 1):
            law, masses = self._step_of(position % self._period)(masses)
            yield law, masses
