"""Periodic sources: position t of a sequence, counted from 0, follows the tree of phase t mod p."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from contexttree import seam
from contexttree.data.alphabet import Word
from contexttree.data.packing import Unknown
from contexttree.data.phases import phases_of
from contexttree.data.sequences import Data, Sequences
from contexttree.data.summary import DataSummary, Origin
from contexttree.errors import ModelError, OptionError, require_whole
from contexttree.models.laws import Laws
from contexttree.models.model import Model
from contexttree.models.predictor import Predictor
from contexttree.models.process import Seed, as_generator, checked_length
from contexttree.models.sampling import sample_in_turn
from contexttree.models.score import Located
from contexttree.models.source import Source
from contexttree.trees.word_map import spell


class PeriodicSource[S: Source](Predictor):
    """A source for each phase. A context may reach back through positions of any phase.

    Attributes:
        phases: The source of each phase, from phase 0, which holds the first symbol of a sequence.
    """

    def __init__(self, phases: Sequence[S]) -> None:
        self.phases, self.period = tuple(phases), len(phases)
        if len({(phase.alphabet, phase.stimuli) for phase in phases}) != 1:
            raise ModelError("a periodic source needs a source for each phase, all over the same alphabet")
        if any(np.isnan(phase.laws.backoff).any() for phase in phases):
            raise ModelError("the source of each phase must have a law for every past, as a model has")
        self.alphabet, self.stimuli = phases[0].alphabet, phases[0].stimuli

    @property
    def origin(self) -> Origin:
        return self.phases[0].origin

    @property
    def parts(self) -> dict[str, Source]:
        return {f"phase {index}": phase.parts[""] for index, phase in enumerate(self.phases)}

    @property
    def contexts(self) -> tuple[tuple[int, Word], ...]:
        """Each context after its phase."""
        return tuple((index, word) for index, phase in enumerate(self.phases) for word in phase.contexts)

    @property
    def internal_nodes(self) -> frozenset[tuple[int, Word]]:
        """Each internal node after its phase."""
        return frozenset(
            (index, word) for index, phase in enumerate(self.phases) for word in phase.internal_nodes
        )

    @property
    def n_contexts(self) -> int:
        """In all the phases."""
        return sum(phase.n_contexts for phase in self.phases)

    @property
    def n_leaves(self) -> int:
        """In all the phases."""
        return sum(phase.n_leaves for phase in self.phases)

    @property
    def dimension(self) -> int:
        """The number of free parameters in all the phases."""
        return sum(phase.dimension for phase in self.phases)

    @property
    def depth(self) -> int:
        """The length of the longest context of any phase."""
        return max(phase.depth for phase in self.phases)

    def smoothed(self) -> PeriodicSource[Source]:
        """The smoothed source of each phase, which predicts new data."""
        return self._smoothed

    def shifted(self, phase: int) -> PeriodicSource[S]:
        """The source of sequences whose first symbol has this phase.

        Examples:
            >>> ct.fit("abb" * 100, period=3).shifted(1).log_loss("bba") < 0.1
            True
        """
        require_whole("phase", phase, 0, most=self.period - 1)
        return PeriodicSource(self.phases[phase:] + self.phases[:phase])

    def phase_after(self, past: Data | None = None) -> int:
        """The phase, from 0, of the symbol that follows a past, which is the whole history.

        Examples:
            >>> ct.fit("abb" * 100, period=3).phase_after("abba")
            1
        """
        return (len(self._past(past)) - 1) % self.period

    def context(self, past: Data | None = None) -> Word:
        """As `Source.context`, in the tree of the next symbol's phase.

        Examples:
            >>> ct.fit("abb" * 100, period=3).context("ab")  # the phase alone decides
            ()
        """
        return self.phases[self.phase_after(past)].context(past)

    def distribution(self, past: Data | None = None) -> np.ndarray:
        """As `Source.distribution`, in the tree of the next symbol's phase.

        Examples:
            >>> ct.fit("abb" * 100, period=3).distribution("ab")
            array([0., 1.])
        """
        return self.phases[self.phase_after(past)].distribution(past)

    def sample(
        self, n: int | None = None, *, past: Data | None = None, rng: Seed = None, given: Data | None = None
    ) -> np.ndarray:
        """As `Source.sample`.

        Examples:
            >>> "".join(ct.fit("abb" * 100, period=3).sample(5, past="a", rng=0))
            'bbabb'
        """
        if self.stimuli is not None or given is not None:
            return self._sample_given(given, n, past, rng)
        if self.alphabet.has_end:
            return self.sample_many(1, n, past=past, rng=rng)[0]
        before = self._past(past)
        uniforms = as_generator(rng).random(checked_length(n))
        return self.alphabet.array[sample_in_turn(self._forest, before, uniforms)]

    def fragment_log_probabilities(self, x: Data, *, unknown: Unknown = "error") -> np.ndarray:
        """For each fragment, whose phase and past are unknown: ln of its mean probability over the phases.

        The laws are smoothed. The arguments and errors are those of `log_probability`.

        Examples:
            >>> model = ct.fit("abb" * 100, period=3)
            >>> np.exp(model.fragment_log_probabilities(ct.Sequences(["abba", "babb", "aaaa"]))).round(1)
            array([0.3, 0.3, 0. ])
        """
        data, source = self._encode(x, unknown), self.smoothed()
        codes, k = data.codes, len(data.alphabet)
        codes = np.where(codes == k, k + 1, codes).astype(codes.dtype)  # what came before is unknown
        codes.flags.writeable = False
        own_phases, totals = phases_of(data.starts, self.period), np.full(len(data), -np.inf)
        for first in range(self.period):
            nodes = source._forest.walker.locate_from(
                (own_phases + np.uint16(first)) % np.uint16(self.period), codes
            )
            logs = source._forest.logs_at(nodes, data.outcomes.codes)
            totals = np.logaddexp(totals, np.add.reduceat(logs, data.starts[:-1]))
        return totals - math.log(self.period)

    @cached_property
    def _smoothed(self) -> PeriodicSource[Source]:
        return PeriodicSource([phase.smoothed() for phase in self.phases])

    @cached_property
    def _forest(self) -> Laws:
        return Laws.side_by_side([phase.laws for phase in self.phases])

    def _chain(self, past: np.ndarray) -> Laws:
        self._require_no_stimuli()
        return self._forest

    def _locate(self, data: Sequences, past: Data | None, unknown: Unknown) -> Located:
        codes, first = self._continued(data, past, unknown)
        starts = data.starts if past is None else np.array([0, len(codes)])
        nodes = self._forest.walker.locate_from(phases_of(starts, self.period), codes)
        return Located(self._forest, nodes[first - 1 :], self._spell)

    def _spell(self, nodes: np.ndarray) -> list[str]:
        tree = self._forest.tree
        words = spell(self.context_alphabet, tree, nodes)
        return [
            f"{word} (phase {phase})" for word, phase in zip(words, tree.root_of[nodes].tolist(), strict=True)
        ]

    def _arguments(self) -> tuple[Any, ...]:
        return (self.phases,)

    def __repr__(self) -> str:
        size = f"{self.period:,} phases, {self.n_leaves:,} leaves, depth {self.depth}"
        return f"<{type(self).__name__}: {size}, over {self.alphabet.preview()}>"


class PeriodicModel(PeriodicSource[Model]):
    """What `fit` returns when it is given a `period`: a `Model` for each phase, with the verbs of one.

    Examples:
        >>> model = ct.fit("abb" * 100, period=3)
        >>> model.depth, model.phases[0].distribution()
        (0, array([1., 0.]))
    """

    @property
    def n(self) -> int:
        """The number of positions counted, in all the phases."""
        return round(sum(phase.nodes.totals[0] for phase in self.phases))

    @property
    def data_summary(self) -> DataSummary:
        """How many sequences, symbols and gaps the training data had."""
        return self.phases[0].data_summary

    @property
    def n_parameters(self) -> int:
        """How many probabilities were estimated, in all the phases."""
        return sum(phase.n_parameters for phase in self.phases)

    @property
    def log_likelihood(self) -> float:
        """Of the positions counted, in nats."""
        return sum(phase.log_likelihood for phase in self.phases)

    @property
    def criterion(self) -> float | None:
        """The sum of the phases' criteria, in nats. It compares with that of a plain model of the same data."""
        criteria = [phase.criterion for phase in self.phases if phase.criterion is not None]
        return sum(criteria) if len(criteria) == self.period else None

    @property
    def method(self) -> str:
        """The method that chose the trees, as it would be written in Python."""
        return self.phases[0].method

    def explain(
        self, context: Any = (), data: Data | None = None, *, phase: int = 0, method: Any = None
    ) -> seam.analysis.Explanation:
        """As `Model.explain`, for a node of one phase's tree.

        Raises:
            OptionError: If `phase` is not from 0 to the period less 1.

        Examples:
            >>> ct.fit("aabb" * 100, period=2).explain(phase=1).active
            True
        """
        if not isinstance(phase, int | np.integer) or not 0 <= phase < self.period:
            raise OptionError(f"phase must be from 0 to {self.period - 1}, not {phase!r}")
        return self.phases[phase].explain(context, data, method=method)


Fitted = Model | PeriodicModel
