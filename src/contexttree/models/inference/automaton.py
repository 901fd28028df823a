"""A tree as an automaton, which remembers no more of the past than some later context can need.

The present context does not always decide the next one: "a" may be a leaf while "ab" is split. So the states are
the beginnings of the tree's words, and a past is in the state of its longest suffix that is one. This is Aho and
Corasick's automaton. It has at most a state for each symbol of each word, and never k^depth.
"""

from typing import NamedTuple

import numpy as np

from contexttree.errors import ModelError
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import helper, kernel, signed
from contexttree.trees.tree import Tree
from contexttree.trees.walk import child

MAX_SIZE = 100_000_000
"""The most symbols in all the words of a tree, and the most states in all its phases."""


class Automaton(NamedTuple):
    """The states are words, the shortest first. State 0 is the empty word."""

    older: np.ndarray
    """The state without its newest symbol."""
    newest: np.ndarray
    first_longer: np.ndarray
    """The states that add a symbol to s are first_longer[s] to first_longer[s + 1], less the last."""
    newer: np.ndarray
    """The state without its oldest symbol."""
    nodes: np.ndarray
    """For each phase and state, the node whose law the next symbol follows."""

    @classmethod
    def of(cls, forest: Tree) -> Automaton:
        """For a tree, or for a forest with a tree for each phase."""
        _require_size(int(forest.depths.sum()))
        width, size = forest.k + 2, 1
        older, newest, newer = [np.array([-1])], [np.array([-1])], [np.array([-1])]
        # Every word is read from its oldest symbol, all in step. `rest` is the node of what is still to be read.
        states, rest = np.zeros(len(forest), np.int64), np.arange(len(forest))
        for first in forest.levels[1:-1]:
            keys, examples, added = np.unique(
                states[first:] * width + forest.symbol[rest[first:]], return_index=True, return_inverse=True
            )
            older.append(keys // width)
            newest.append(keys % width)
            newer.append(states[forest.parent[first + examples]])
            states[first:], rest[first:] = size + added, forest.parent[rest[first:]]
            size += len(keys)

        _require_size(forest.roots * size)
        nodes = np.full((forest.roots, size), -1, np.int32)
        nodes[forest.root_of, states] = np.arange(len(forest))
        for low, links in zip(np.cumsum(list(map(len, newer))), newer[1:], strict=False):
            level = nodes[:, low : low + len(links)]
            level[:] = np.where(level < 0, nodes[:, links], level)
        parents = np.concatenate(older)
        first_longer = np.cumsum(np.bincount(parents + 1, minlength=size + 1))
        return cls(parents, np.concatenate(newest), first_longer, np.concatenate(newer), nodes)

    def after(self, states: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Where each of these states goes with its own code."""
        reached = states.astype(np.int64)
        quickest(_advance_each, 4 * len(reached))(self, reached, codes.astype(np.int64))
        return reached

    def state_of(self, past: np.ndarray) -> int:
        state = np.zeros(1, np.int64)
        for code in past:
            state = self.after(state, np.array([code]))
        return state.item()


@helper
def advance(automaton: Automaton, state: int, code: int) -> int:
    """The state after one more symbol or marker."""
    while state >= 0:
        longer = child(automaton.first_longer, automaton.newest, state, code)
        if longer >= 0:
            return longer
        state = automaton.newer[state]
    return signed(0)


@kernel
def _advance_each(automaton: Automaton, states: np.ndarray, codes: np.ndarray) -> None:
    for i in range(len(states)):
        states[i] = advance(automaton, states[i], codes[i])


def _require_size(size: int) -> None:
    if size > MAX_SIZE:
        raise ModelError(
            f"looking ahead with this tree may take {size:,} states, and the limit is {MAX_SIZE:,}: "
            "fit it with a lower max_depth (--max-depth)"
        )
