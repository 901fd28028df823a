"""What every stationary process offers, whether or not it is a finite tree."""

import math
from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.data.packing import MAX_POSITIONS, Unknown
from contexttree.data.sequences import Data, Sequences, as_sequences
from contexttree.errors import ModelError, OptionError, require_whole
from contexttree.models.laws import Laws
from contexttree.trees.tree import Tree

Seed = int | np.random.Generator | np.random.SeedSequence | None

MAX_KL_WORK = 2_000_000_000


class HasLaws(Protocol):
    """A source or a model."""

    alphabet: Alphabet
    laws: Laws


class Process(ABC):
    """A stationary process: a `Source`, a `Renewal` process or a `HiddenMarkov` chain.

    Examples:
        >>> isinstance(ct.slides_source(), ct.Process)
        True
    """

    alphabet: Alphabet

    @abstractmethod
    def entropy_rate(self) -> float:
        """In bits a symbol."""

    @abstractmethod
    def _true_tree(self, depth: int) -> Tree | None:
        """Its tree, whole or at least down to this depth; None if it is no context tree source."""

    @abstractmethod
    def _draw_codes(self, count: int, n: int, generator: np.random.Generator) -> np.ndarray:
        """Independent sequences of n codes that start in the stationary law, one on each row."""

    @abstractmethod
    def _log_word_probabilities(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Stationary, of words laid out as in `Sequences`."""

    def _encode(self, x: Data, unknown: Unknown = "error") -> Sequences:
        """New data as sequences over this alphabet."""
        return as_sequences(x, self.alphabet, unknown)

    def sample(self, n: int, *, rng: Seed = None) -> np.ndarray:
        """n symbols that start in the stationary law. `rng` is a seed or a NumPy generator.

        Examples:
            >>> ct.Renewal([0, 1]).sample(4, rng=0).shape
            (4,)
        """
        return self.alphabet.array[self._draw_codes(1, checked_length(n), as_generator(rng))[0]]

    def log_probability(self, x: Data, *, past: Data | None = None) -> float:
        """ln P(x | past) in the stationary process.

        Returns:
            Nats.

        Raises:
            ModelError: If the past never occurs.

        Examples:
            >>> round(ct.Renewal([0.5, 0.5]).log_probability([1], past=[1]), 4)
            -0.6931
        """
        before = [] if past is None else list(self.alphabet.split(past))
        given = self._log_word_probability(before)
        if given == -math.inf:
            raise ModelError(f"the past {past!r:.60} never occurs")
        return self._log_word_probability([*before, *self.alphabet.split(x)]) - given

    def word_probability(self, word: Data) -> float:
        """The long-run share of positions at which this word begins.

        Examples:
            >>> round(57 * ct.slides_source().word_probability("10"), 6)
            16.0
        """
        return math.exp(self._log_word_probability(self.alphabet.split(word)))

    def kl_rate(self, other: HasLaws) -> float:
        """The bits a symbol lost, in the long run, by coding this process with the other's laws.

        Raises:
            ModelError: If the alphabets differ.

        Examples:
            >>> round(ct.slides_source().kl_rate(ct.Source({"": [0.5, 0.5]}, "01")), 4)
            0.129
        """
        if set(other.alphabet) != set(self.alphabet):
            raise ModelError(
                f"the alphabets differ: {self.alphabet.preview()} and {other.alphabet.preview()}"
            )
        return float(self._kl_rates(other.laws, np.array(self.alphabet.encode(tuple(other.alphabet))))[0])

    def _kl_rates(self, laws: Laws, recoding: np.ndarray) -> np.ndarray:
        """For each root of the laws' tree. `recoding` gives our code for each of theirs.

        The cross-entropy is −Σ P(sa) ln Q(a | s) over their contexts s, which needs only our word
        probabilities: no chain is built on the two trees together.
        """
        k = len(self.alphabet)
        tree, origins = laws.tree.completed
        leaves = np.flatnonzero(~tree.internal)
        if (work := k * int((tree.depths[leaves] + 2).sum())) > MAX_KL_WORK:
            raise ModelError(f"this KL rate takes {work:,} steps, and the limit is {MAX_KL_WORK:,}")
        codes, starts = tree.spell(leaves, room=1)
        codes = np.append(recoding, k).astype(self.alphabet.dtype)[codes]
        nodes, of_leaf = np.unique(origins[leaves], return_inverse=True)
        with np.errstate(divide="ignore"):
            costs = -np.log2(laws.dense(nodes))
        losses = np.zeros(len(leaves))
        for symbol in range(k):
            words = codes.copy()
            words[starts[1:] - 1] = recoding[symbol]
            words.flags.writeable = False
            flows = np.exp(self._log_word_probabilities(words, starts))
            losses += flows * np.where(flows > 0, costs[of_leaf, symbol], 0)
        return np.maximum(np.bincount(tree.root_of[leaves], losses) - self.entropy_rate(), 0)

    def _log_word_probability(self, word: Data) -> float:
        data = self._encode(word)
        if len(data) != 1 or data.summary.symbols != data.lengths[0]:
            raise OptionError("a word is one sequence without gaps")
        return float(self._log_word_probabilities(data.codes, data.starts)[0])


def as_generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise OptionError(
            f"rng must be a whole number, at least 0, or a NumPy generator, not {rng!r}"
        ) from None


def checked_length(n: int | None) -> int:
    require_whole("n", n)
    assert n is not None
    if n > MAX_POSITIONS:
        raise OptionError(f"n is {n:,}, and the limit is {MAX_POSITIONS:,}")
    return int(n)
