"""A context tree source: a tree, and the law of the next symbol in each context."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from contexttree.data.alphabet import Alphabet, Symbol, Word
from contexttree.data.packing import Unknown
from contexttree.data.sequences import Data, Sequences
from contexttree.data.words import count_of
from contexttree.errors import ModelError, OptionError, require_whole
from contexttree.models import markov
from contexttree.models.definition import checked_laws, define_laws, infer_alphabet
from contexttree.models.laws import Laws
from contexttree.models.lookup import Lookup
from contexttree.models.predictor import Predictor
from contexttree.models.process import Process, Seed, as_generator, checked_length
from contexttree.models.sampling import redraw, sample
from contexttree.models.score import Located
from contexttree.models.stationary.continuity import Continuity, continuity
from contexttree.runtime import threads
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree
from contexttree.trees.word_map import WordMap, spell


class Source(Predictor, Process):
    """A Markov chain whose order depends on the past.

    Wherever a `past` is taken it is the whole history, and none means the start of a sequence. A past that
    begins with a gap, `None`, says that what came earlier is unknown. One that is too short to reach a context is
    answered from the stationary law.

    Args:
        laws: For each context of a complete suffix dictionary, written oldest symbol first, the law of
            the next symbol: probabilities in the order of the alphabet, or a mapping from symbols.
        alphabet: The symbols. By default those of the contexts, sorted.
        stimuli: In a fitted stimulus-response source, the alphabet of the contexts.

    Raises:
        ModelError: If the contexts are no complete suffix dictionary, or a law does not sum to 1.

    Examples:
        >>> source = ct.Source({"1": [0.5, 0.5], "10": [0.9, 0.1], "00": [0.2, 0.8]})
        >>> source.context("0110")
        ('1', '0')
        >>> source.distribution("0110")
        array([0.9, 0.1])
    """

    def __init__(
        self,
        laws: Mapping[Any, Any] | Laws,
        alphabet: Iterable[Symbol] | None = None,
        stimuli: Alphabet | None = None,
    ) -> None:
        if not isinstance(laws, Mapping | Laws):
            raise ModelError(f"a source is a mapping from contexts to laws, not a {type(laws).__name__}")
        self.alphabet = infer_alphabet(laws) if alphabet is None else Alphabet(alphabet)  # type: ignore[arg-type]
        self.laws = laws if isinstance(laws, Laws) else define_laws(laws, self.alphabet)
        if stimuli is not None and not isinstance(laws, Laws):
            raise ModelError("a source with stimuli comes from fit, on data that has responses")
        self.stimuli = stimuli
        self._lookup = Lookup(self.laws, self.context_alphabet, is_closed=stimuli is None)

    @staticmethod
    def from_markov(matrix: Any, alphabet: Iterable[Symbol] | None = None) -> Source:
        """The full tree of a Markov chain of any order.

        Args:
            matrix: A row for each word, oldest symbol first, in dictionary order; and a column for each next
                symbol or, dense or sparse, for each next word. An array with an axis for each symbol will do too.
            alphabet: By default the integers from 0, one for each column.

        Raises:
            ModelError: If the matrix has no such shape, or a row does not sum to 1.

        Examples:
            >>> ct.Source.from_markov([[0.9, 0.1], [0.5, 0.5]], "ab").contexts
            (('a',), ('b',))
        """
        alphabet = Alphabet(range(np.shape(matrix)[-1]) if alphabet is None else alphabet)
        tree, laws = markov.laws_of_chain(matrix, len(alphabet))
        return Source(checked_laws(tree, Rows.from_dense(laws), alphabet), alphabet)

    @property
    def parts(self) -> dict[str, Source]:
        return {"": self}

    # The tree

    @property
    def tree(self) -> Tree:
        return self.laws.tree

    @cached_property
    def contexts(self) -> tuple[Word, ...]:
        """The leaves that have a law of their own, start contexts among them, shortest first."""
        return tuple(WordMap(self.context_alphabet, self.tree, ~self.tree.internal, int))

    @cached_property
    def internal_nodes(self) -> frozenset[Word]:
        """The words that are too short to be contexts. They identify the tree."""
        return frozenset(WordMap(self.context_alphabet, self.tree, self.tree.internal, int))

    @cached_property
    def leaves(self) -> tuple[Word, ...]:
        """The leaves of the complete tree, seen or not, without start contexts."""
        tree, _ = self.tree.completed
        is_leaf = ~tree.internal & (tree.symbol < self.context_alphabet.n_states)
        return tuple(WordMap(self.context_alphabet, tree, is_leaf, int))

    @property
    def n_contexts(self) -> int:
        """The number of `contexts`."""
        return int(np.count_nonzero(~self.tree.internal))

    @property
    def n_leaves(self) -> int:
        """The number of `leaves`."""
        return 1 + (self.context_alphabet.n_states - 1) * int(np.count_nonzero(self.tree.internal))

    @property
    def depth(self) -> int:
        """The length of the longest context."""
        return self.tree.depth

    @property
    def dimension(self) -> int:
        """The number of free parameters: k − 1 for each leaf, seen or not, and for each start context."""
        return (len(self.alphabet) - 1) * (self.n_leaves + int(self.tree.is_marker.sum()))

    # Its own laws, which in a model are the observed frequencies and may hold zeros

    def context(self, past: Data | None = None) -> Word:
        """The part of a past that decides the next symbol's law, oldest symbol first.

        Examples:
            >>> ct.fit("aab" * 100).context("aaba")
            ('b', 'a')
        """
        return self.context_alphabet.decode(self.tree.word(self._lookup.node_after(self._past(past))))

    def distribution(self, past: Data | None = None) -> np.ndarray:
        """The law of the next symbol: k probabilities in the order of the alphabet, not smoothed.

        Examples:
            >>> ct.fit("aab" * 100).distribution("aabaa")
            array([0., 1.])
        """
        node = np.array([self._lookup.node_after(self._past(past))])
        return self._lookup.laws_for(node).dense(node)[0]

    def sample(
        self,
        n: int | None = None,
        *,
        past: Data | None = None,
        rng: Seed = None,
        stationary: bool = False,
        given: Data | None = None,
    ) -> np.ndarray:
        """Draw the n symbols that follow the past, as an array.

        Args:
            n: How many. A model with ends stops sooner if the sequence ends, and needs no n. `END` is left out.
            past: What came before. By default the sample is the start of a sequence.
            rng: A seed or a NumPy generator.
            stationary: Start in the stationary law, and not as the sequences of a fitted model did.
            given: For a model of responses, the stimuli. They take the place of n: each gets a response.

        Raises:
            ModelError: If the stationary law is needed, and is not unique.

        Examples:
            >>> "".join(ct.fit("aab" * 100).sample(6, past="aab", rng=0))
            'aabaab'
        """
        if self.stimuli is not None or given is not None:
            return self._sample_given(given, n, past, rng)
        if stationary and past is not None:
            raise OptionError("give a past or stationary=True, not both")
        if self.alphabet.has_end and not stationary:
            return self.sample_many(1, n, past=past, rng=rng)[0]
        n = checked_length(n)
        laws = self._lookup.long_run.process if stationary else self.laws
        task = sample(
            laws,
            self._lookup.laws_after,
            as_generator(rng),
            self._past(past),
            n,
            self.alphabet.array,
        )
        return threads.run("sampling", n, [task])[0]

    # New data, which a model meets with its smoothed laws

    def smoothed(self) -> Source:
        """The source that predicts new data. One that is given by its laws is its own."""
        return self

    # The process in the long run

    def stationary(self) -> Mapping[Word, float]:
        """The long-run share of positions in each of the `leaves`.

        Raises:
            ModelError: If the stationary law is not unique, or the chain has too many states.

        Examples:
            >>> round(57 * ct.slides_source().stationary()["1"], 6)
            24.0
        """
        chain, (tree, _) = self._lookup.long_run.chain, self.tree.completed
        return WordMap(self.alphabet, tree, ~tree.internal, chain.masses_on(tree).item)

    def entropy_rate(self) -> float:
        """The long-run cost of the source's own output, in bits a symbol.

        A model's is near its training loss. What it costs on new data is its `log_loss` there.

        Raises:
            ModelError: If the stationary law is not unique, or the chain has too many states.

        Examples:
            >>> round(ct.slides_source().entropy_rate(), 4)
            0.871
        """
        return self._lookup.long_run.entropy_rate

    def fernandez_galves(self) -> Continuity:
        """The terms of Fernández and Galves' sufficient condition for a unique stationary law.

        Examples:
            >>> round(ct.slides_source().fernandez_galves()[0], 2)
            0.45
        """
        self._lookup.require_closed()
        return continuity(self.laws)

    def transition_matrix(self, order: int | None = None) -> Any:
        """As a Markov chain: a SciPy sparse array on the words of this length, in the alphabet's dictionary order.

        Args:
            order: By default the depth, and at least 1.

        Raises:
            ModelError: If the chain would be too large.

        Examples:
            >>> ct.slides_source().transition_matrix().shape
            (8, 8)
        """
        order = max(self.depth, 1) if order is None else order
        require_whole("order", order, max(self.depth, 1))
        self._lookup.require_closed()
        return markov.expand(self.laws, order)

    def minimal(self) -> Source:
        """The smallest tree with the same laws: siblings whose laws are equal are merged.

        Examples:
            >>> ct.Source.from_markov([[0.3, 0.7], [0.3, 0.7]]).minimal().depth
            0
        """
        self._lookup.require_closed()
        return Source(markov.merge_equal_siblings(self.laws), self.alphabet)

    def truncate(self, depth: int) -> Source:
        """Forget all but the last `depth` symbols. A new leaf has its law in the stationary process.

        Examples:
            >>> ct.slides_source().truncate(1).contexts
            (('0',), ('1',))
        """
        require_whole("depth", depth)
        if depth >= self.depth:
            return self
        depths = self.tree.depths
        tree, nodes = self.tree.subtree(depths <= depth, self.tree.internal & (depths < depth))
        laws, backoff = self.laws, self.laws.backoff[nodes]
        if np.isnan(backoff[~tree.internal]).any():
            laws = self._lookup.long_run.filled
            backoff = np.nan_to_num(laws.backoff[nodes], nan=1.0)  # after an impossible word, any law
        return Source(Laws(tree, laws.rows.take(nodes), backoff), self.alphabet, self.stimuli)

    def _chain(self, past: np.ndarray) -> Laws:
        self._require_no_stimuli()
        laws, recent = self.laws, past[max(len(past) - self.depth, 0) :]
        is_enough = self.alphabet.has_end and self.tree.k + 1 not in recent
        if np.isnan(laws.backoff).any() and not is_enough and (recent >= self.tree.k).any():
            self._lookup.laws_after(past)  # which refuses one that never occurs
            laws = self._lookup.long_run.filled
        if not np.isnan(laws.backoff).any():
            return laws
        return Laws(laws.tree, laws.rows, np.nan_to_num(laws.backoff, nan=1.0))  # these are never reached

    def _true_tree(self, depth: int) -> Tree:
        return self.tree

    def _draw_codes(self, count: int, n: int, generator: np.random.Generator) -> np.ndarray:
        codes = np.zeros((count, n + 1), self.alphabet.dtype)
        codes[:, 0] = self.tree.k
        redraw(self._lookup.long_run.process, generator, codes.ravel())
        return codes[:, 1:]

    def _log_word_probabilities(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        process = self._lookup.long_run.process
        logs = threads.map_slices("scoring", len(codes), partial(process.log_probabilities, codes))
        return np.add.reduceat(np.concatenate(logs), starts[:-1])

    def _locate(self, data: Sequences, past: Data | None, unknown: Unknown) -> Located:
        codes, first = self._continued(data, past, unknown)
        nodes, walker = np.empty(len(data.codes), np.int32), self.laws.walker

        def locate(low: int, high: int) -> None:
            nodes[low:high] = walker.locate(codes, first - 1 + low, first - 1 + high)

        if len(codes):
            threads.map_slices("finding contexts", len(nodes), locate)
        is_short = np.isnan(self.laws.backoff)[nodes] & (data.codes < self.tree.k)
        laws = self._lookup.long_run.filled if is_short.any() else self.laws
        return Located(laws, nodes, partial(spell, self.context_alphabet, self.tree))

    def _laws_along(self, data: Sequences, past: Data | None, unknown: Unknown) -> tuple[Laws, np.ndarray]:
        _, nodes = super()._laws_along(data, past, unknown)
        return self._lookup.laws_for(nodes), nodes

    def _slices_of_logs(
        self, data: Sequences, past: Data | None, unknown: Unknown, reduce: Callable[[np.ndarray], Any]
    ) -> list[Any]:
        if self.stimuli is not None:
            return super()._slices_of_logs(data, past, unknown, reduce)
        return self._lookup.log_probabilities(*self._continued(data, past, unknown), reduce)

    def __repr__(self) -> str:
        size = count_of(self.n_leaves, "leaf", "leaves")
        return f"<{type(self).__name__}: {size}, depth {self.depth}, over {self.alphabet.preview()}>"

    def _arguments(self) -> tuple[Any, ...]:
        return self.laws, self.alphabet, self.stimuli
