"""A sparse model. It predicts from an ordinary tree whose words share laws, and is shown as a tree of sets."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from contexttree import seam
from contexttree.data.alphabet import Alphabet, Word
from contexttree.data.packing import Unknown
from contexttree.data.sequences import Data, Sequences
from contexttree.data.symbol_sets import SetAlphabet
from contexttree.models.fitting import Fitting
from contexttree.models.intervals import Bound
from contexttree.models.laws import Laws
from contexttree.models.model import Model
from contexttree.models.score import Located
from contexttree.models.source import Source
from contexttree.runtime import memory
from contexttree.trees.count_tree import CountTree
from contexttree.trees.sparse_tree import SparseTree
from contexttree.trees.word_map import WordMap, spell


class SetModel(Model):
    """What the views show of a sparse model: its contexts are words over an alphabet of sets. It cannot predict."""

    def __init__(
        self,
        shape: SparseTree,
        words: CountTree,
        alphabet: Alphabet,
        fitting: Fitting,
        stimuli: Alphabet | None,
    ) -> None:
        pooled_n = fitting.phase.n if fitting.phase else None
        self.shape, self.words = shape, replace(words, has_end=shape.branches < shape.k, pooled_n=pooled_n)
        self._sets = SetAlphabet.over(alphabet if stimuli is None else stimuli, shape.sets)
        super().__init__(shape.pool(words), alphabet, fitting, stimuli)

    @property
    def context_alphabet(self) -> Alphabet:
        return self._sets

    @property
    def n_leaves(self) -> int:
        return self.shape.size

    @property
    def _possible_children(self) -> int:
        return 2**self.shape.branches - 1


class SparseSource(Source):
    """An ordinary source in which all the words of a sparse tree's node have that node's law."""

    def __init__(self, laws: Laws, alphabet: Alphabet, stimuli: Alphabet | None, shape: SparseTree) -> None:
        """`laws` are on the tree of `shape`."""
        tree, origins = shape.expanded
        memory.require(
            48 * laws.rows.sizes[origins].sum(),
            f"a law for each of this sparse tree's {len(tree):,} words",
            "keep fewer symbols with vocabulary (--vocabulary), or set a lower max_depth",
        )
        Source.__init__(self, Laws(tree, laws.rows.take(origins), laws.backoff[origins]), alphabet, stimuli)
        self.shape, self._shared = shape, laws
        self._sets = SetAlphabet.over(self.context_alphabet, shape.sets)

    def context(self, past: Data | None = None) -> Word:
        """The node that decides the next symbol's law, with its sets, oldest first."""
        node = self.shape.expanded[1][self._lookup.node_after(self._past(past))]
        return self._sets.decode(self.shape.tree.word(node))

    def _locate(self, data: Sequences, past: Data | None, unknown: Unknown) -> Located:
        """One word stands for all those of a node, so that a score pools them."""
        (laws, words, _), origins = super()._locate(data, past, unknown), self.shape.expanded[1]
        _, first_word = np.unique(origins, return_index=True)
        return Located(laws, first_word[origins][words].astype(words.dtype), self._spell)

    def _spell(self, words: np.ndarray) -> list[str]:
        return spell(self._sets, self.shape.tree, self.shape.expanded[1][words])

    def _arguments(self) -> tuple[Any, ...]:
        return self._shared, self.alphabet, self.stimuli, self.shape


class SparseModel(SparseSource, Model):
    """What `fit` returns for `Sparse`: a model whose contexts hold sets of symbols.

    In a context, two symbols or more stand as a frozenset, and one alone stands as itself. A context stands for every
    word that takes one symbol from each of its sets, and its counts are the sum of theirs.

    Examples:
        >>> model = ct.fit("axbxcy" * 50 + "axcy" * 50, ct.Sparse(), max_depth=1)
        >>> model.context("xb")
        ({'a', 'b'},)
        >>> int(model.counts["[ab]"].sum())
        150
    """

    def __init__(
        self,
        nodes: CountTree,
        alphabet: Alphabet,
        fitting: Fitting,
        stimuli: Alphabet | None,
        shape: SparseTree,
    ) -> None:
        """`nodes` holds each word's own counts, on the tree that spells `shape` out."""
        self.over_sets = SetModel(shape, nodes, alphabet, fitting, stimuli)
        super().__init__(self.over_sets.laws, alphabet, stimuli, shape)
        self.nodes, self.fitting = self.over_sets.words, fitting

    @property
    def parts(self) -> dict[str, Source]:
        return {"": self.over_sets}

    @property
    def contexts(self) -> tuple[Word, ...]:
        """The leaves that were seen, start contexts among them, shortest first."""
        return self.over_sets.contexts

    @property
    def internal_nodes(self) -> frozenset[Word]:
        """The nodes that are split. Unlike a plain tree's, they do not say how: `leaves` identifies the tree."""
        return self.over_sets.internal_nodes

    @cached_property
    def leaves(self) -> tuple[Word, ...]:
        """Without start contexts. Every long enough past is in exactly one."""
        return tuple(self._by_leaf(int))

    @property
    def n_contexts(self) -> int:
        return self.over_sets.n_contexts

    @property
    def n_leaves(self) -> int:
        return self.shape.size

    @property
    def dimension(self) -> int:
        return self.over_sets.dimension

    @property
    def n_parameters(self) -> int:
        return self.over_sets.n_parameters

    @property
    def counts(self) -> Mapping[Word, np.ndarray]:
        return self.over_sets.counts

    @property
    def log_likelihood(self) -> float:
        return self.over_sets.log_likelihood

    def intervals(self, alpha: float = 0.05, bound: Bound = "mixture") -> Mapping[Word, np.ndarray]:
        """As `Model.intervals`. They are wider for a given count, as the data chose the sets too.

        Examples:
            >>> model = ct.fit("axbxcy" * 50 + "axcy" * 50, ct.Sparse(), max_depth=1)
            >>> model.intervals()["[ab]"].shape
            (5, 2)
        """
        return self.over_sets.intervals(alpha, bound)

    def stationary(self) -> Mapping[Word, float]:
        tree, origins = self.shape.completed.expanded
        return self._by_leaf(np.bincount(origins, self._lookup.long_run.chain.masses_on(tree)).item)

    def explain(
        self, context: Any = (), data: Data | None = None, *, method: Any = None
    ) -> seam.analysis.Explanation:
        """Why a node was split or was not, and why its symbols were grouped.

        Args:
            context: The node, as it is printed or as any word that it stands for. By default the root.
            data: Not needed, as the model keeps the counts of each word.
            method: Not needed.

        Examples:
            >>> model = ct.fit("axbxcy" * 50 + "axcy" * 50, ct.Sparse(), max_depth=1)
            >>> model.explain().active
            True
        """
        return seam.analysis.explain_sparse(self.over_sets, context)

    def truncate(self, depth: int) -> Model:
        """The sparse model on this tree, cut at `depth`."""
        plain, depths = super().truncate(depth), self.shape.tree.depths
        if plain is self:
            return self
        shape = self.shape.subtree(depths <= depth, self.shape.tree.internal & (depths < depth))
        return SparseModel(plain.nodes, self.alphabet, plain.fitting, self.stimuli, shape)

    @cached_property
    def _smoothed(self) -> Source:
        """A node's pooled counts are smoothed as one, and its words share the result."""
        laws = self.over_sets.smoothed().laws
        return SparseSource(laws, self.alphabet, self.stimuli, replace(self.shape, tree=laws.tree))

    def _by_leaf(self, value: Callable[[int], Any]) -> WordMap[Any]:
        shape = self.shape.completed
        return WordMap(
            SetAlphabet.over(self.context_alphabet, shape.sets), shape.tree, ~shape.tree.internal, value
        )

    def _arguments(self) -> tuple[Any, ...]:
        return *Model._arguments(self), self.shape
