"""A fitted model: the maximum-likelihood source on a chosen tree, with its counts."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from contexttree import seam
from contexttree.data.alphabet import Alphabet, Word
from contexttree.data.sequences import Data
from contexttree.data.summary import DataSummary, Origin
from contexttree.errors import OptionError, require_choice, require_level, require_whole
from contexttree.models.fitting import Fitting, MethodRecord
from contexttree.models.intervals import Bound, kl_interval, radii
from contexttree.models.laws import Laws
from contexttree.models.smoothing.tuning import smooth
from contexttree.models.source import Source
from contexttree.trees.count_tree import CountTree
from contexttree.trees.folding import fold
from contexttree.trees.word_map import WordMap


class Model(Source):
    """A source that was fitted to data, with its counts. `fit` returns one.

    `distribution`, `log_probability` and `sample` use the observed frequencies, which may hold zeros. `predict`,
    `likeliest`, `log_loss` and `score` are for new data, and use the `smoothed` laws.

    Examples:
        >>> model = ct.fit(ct.read(ct.example()))
        >>> model.depth, model.n_contexts
        (3, 19)
        >>> model.counts["GAT"].sum() > 0
        np.True_
    """

    def __init__(
        self, nodes: CountTree, alphabet: Alphabet, fitting: Fitting, stimuli: Alphabet | None = None
    ) -> None:
        super().__init__(Laws.maximum_likelihood(nodes), alphabet, stimuli)
        has_end, pooled_n = self.context_alphabet.has_end, fitting.phase.n if fitting.phase else None
        if (nodes.has_end, nodes.pooled_n) != (has_end, pooled_n):
            nodes = replace(nodes, has_end=has_end, pooled_n=pooled_n)
        self.nodes, self.fitting = nodes, fitting

    @property
    def counts(self) -> Mapping[Word, np.ndarray]:
        """N(w, a) in the order of the alphabet, for every context and internal node w.

        Examples:
            >>> ct.fit("aab" * 100).counts["aa"]
            array([  0, 100])
        """
        dtype = float if self.fitting.data.weighting == "weights" else np.int64

        def row(node: int) -> np.ndarray:
            return self.nodes.counts.dense(np.array([node]))[0].astype(dtype)

        return WordMap(self.context_alphabet, self.tree, np.ones(len(self.tree), bool), row)

    @property
    def origin(self) -> Origin:
        """How its data was read, so that new data can be read alike."""
        return self.fitting.data.origin

    @property
    def n(self) -> int:
        """The number of positions counted."""
        return round(self.nodes.totals[0])

    @property
    def data_summary(self) -> DataSummary:
        """How many sequences, symbols and gaps the training data had."""
        return self.fitting.data

    @property
    def n_parameters(self) -> int:
        """How many probabilities were estimated: in each context, one less than the symbols seen to follow it."""
        return int((self.nodes.counts.sizes[~self.tree.internal] - 1).sum())

    @property
    def held_out(self) -> float | None:
        """The bits a symbol on data that was held out, if the method held any out."""
        bits = self.fitting.details.get("held_out")
        return None if bits is None else float(bits)

    @property
    def log_likelihood(self) -> float:
        """Of the positions counted, in nats."""
        return self.nodes.log_likelihood

    @property
    def criterion(self) -> float | None:
        """The value that the method maximized, in nats. Algorithm Context maximizes none."""
        return self.fitting.criterion

    @property
    def method(self) -> str:
        """The method that chose the tree, as it would be written in Python."""
        return self.fitting.method.label

    @property
    def max_depth(self) -> int | None:
        """The depth limit that applied, or None."""
        return self.fitting.max_depth

    @property
    def boundary(self) -> Literal["start", "condition"]:
        """How the first symbols of each sequence were treated: "start" or "condition"."""
        return self.fitting.boundary

    def smoothed(self) -> Source:
        """The source that predicts new data: its laws borrow from shorter contexts, so nothing is impossible.

        It has the same internal nodes, and under each a start context and a gap context.

        Examples:
            >>> model = ct.fit("aab" * 100)
            >>> bool(model.distribution("baa")[0] == 0 < model.smoothed().distribution("baa")[0])
            True
        """
        self._smoothed._origin = self.origin  # so that it reads pasts and frames as this model does
        return self._smoothed

    def intervals(self, alpha: float = 0.05, bound: Bound = "mixture") -> Mapping[Word, np.ndarray]:
        """For each context, the lower and upper end for each symbol's probability: an array of shape (k, 2).

        With probability 1 − alpha, the intervals of all the contexts that are long enough hold the truth at
        once, even though the data chose the tree. Where the tree is too small, so that a context mixes several
        true laws, its intervals describe their blend and promise nothing.

        Args:
            bound: "mixture" holds at every sample size at once; "peeling" treats each symbol apart, and is
                narrower for large alphabets.

        Raises:
            OptionError: If the model was fitted with weights.

        Examples:
            >>> low, high = ct.fit("aab" * 100).intervals()["aa"][1]
            >>> bool(0.9 < low < high == 1)
            True
        """
        counts, divergences = self.nodes.counts, self._divergences(self.nodes, alpha, bound)
        seen = kl_interval(self.nodes.probabilities, divergences[counts.owners])

        def of(node: int) -> np.ndarray:
            ends = np.tile([0, -math.expm1(-divergences[node])], (len(self.alphabet), 1))
            entries = slice(counts.offsets[node], counts.offsets[node + 1])
            ends[counts.symbols[entries]] = seen[entries]
            return ends

        return WordMap(self.context_alphabet, self.tree, ~self.tree.internal, of)

    def _interval_ends(
        self, nodes: np.ndarray, estimates: np.ndarray, alpha: float, bound: Bound
    ) -> np.ndarray:
        """The `intervals` around a row of estimates for each of these nodes, along a new last axis."""
        needed = fold(self.tree, np.isin(np.arange(len(self.tree)), np.append(0, nodes)), np.logical_or)
        divergences = self._divergences(self.nodes.subtree(needed, self.tree.internal), alpha, bound)
        return kl_interval(estimates, divergences[np.cumsum(needed)[nodes] - 1, None])

    def explain(
        self, context: Any = (), data: Data | None = None, *, method: Any = None
    ) -> seam.analysis.Explanation:
        """Why a node was split, or was not.

        Args:
            context: The node, oldest symbol first. By default the root.
            data: The training data, or its `Counts`. A model holds nothing below its leaves, so it takes
                this to weigh a leaf or a pruned node.
            method: The criterion that chose the tree, if it is one of your own.

        Raises:
            ModelError: If the node was pruned and no data is given.
            DataError: If the data is not that of the fit.

        Examples:
            >>> ct.fit("aab" * 100).explain("a").active
            True
        """
        return seam.analysis.explain(self, context, data, method)

    def truncate(self, depth: int) -> Model:
        """The maximum-likelihood model on this tree, cut at `depth`.

        Examples:
            >>> ct.fit("aab" * 100).truncate(1).distribution("a")
            array([0.5, 0.5])
        """
        require_whole("depth", depth)
        if depth >= self.depth:
            return self
        depths = self.tree.depths
        nodes = self.nodes.subtree(depths <= depth, self.tree.internal & (depths < depth))
        method = MethodRecord("truncate", f"{self.method}, truncated at {depth}")
        details = {name: value for name, value in self.fitting.details.items() if name != "held_out"}
        fitting = replace(
            self.fitting, method=method, rule=None, details=details, criterion=None, smoothing=None
        )
        return Model(nodes, self.alphabet, fitting, self.stimuli)

    @cached_property
    def _smoothed(self) -> Source:
        tuned = self.fitting.smoothing
        return Source(
            smooth(self.nodes, None if tuned is None else np.array(tuned)), self.alphabet, self.stimuli
        )

    @property
    def _possible_children(self) -> int:
        return self.nodes.branches

    def _divergences(self, nodes: CountTree, alpha: float, bound: Bound) -> np.ndarray:
        """For each node, how far its `intervals` reach from the estimate, in KL divergence."""
        require_level(alpha)
        require_choice("bound", bound, get_args(Bound))
        if self.fitting.data.weighting == "weights":
            raise OptionError("intervals need whole counts, and this model was fitted with weights")
        is_selected = self.fitting.details.get("tree") != "given"
        radius = radii(nodes, alpha, bound, is_selected, self.boundary == "start", self._possible_children)
        return radius / np.maximum(nodes.totals, 1e-300)

    def _arguments(self) -> tuple[Any, ...]:
        return self.nodes, self.alphabet, self.fitting, self.stimuli
