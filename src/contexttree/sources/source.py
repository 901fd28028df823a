"""A context tree source: a tree, and the law of the next symbol in each context."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from contexttree.data.alphabet import Alphabet, Marker, Symbol, Word
from contexttree.data.packing import Unknown
from contexttree.data.pasts import continued
from contexttree.data.sequences import Data, Sequences
from contexttree.errors import DataError, ModelError, OptionError, require_whole
from contexttree.render.contexts import context_table
from contexttree.render.dot import to_dot
from contexttree.render.notebook import notebook
from contexttree.render.summary import describe
from contexttree.render.table import Table
from contexttree.render.words import count_of, quote
from contexttree.runtime import threads
from contexttree.sources import markov
from contexttree.sources.continuity import Continuity, continuity
from contexttree.sources.definition import checked_laws, define_laws, infer_alphabet
from contexttree.sources.laws import Laws
from contexttree.sources.prediction import Score, likeliest
from contexttree.sources.process import Process, Seed, as_generator, checked_length
from contexttree.sources.sampling import redraw, sample
from contexttree.sources.stationary import LongRun
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree
from contexttree.trees.word_map import WordMap


class Source(Process):
    """A Markov chain whose order depends on the past.

    Args:
        laws: For each context of a complete suffix dictionary, written oldest symbol first, the law of
            the next symbol: probabilities in the order of the alphabet, or a mapping from symbols.
        alphabet: The symbols. By default those of the contexts, sorted.

    Wherever a `past` is taken it is the whole history, and none means the start of a sequence. A past
    that is too short to reach a context is answered from the stationary law.
    """

    laws: Laws

    def __init__(self, laws: Mapping[Any, Any] | Laws, alphabet: Iterable[Symbol] | None = None) -> None:
        if not isinstance(laws, Mapping | Laws):
            raise ModelError(f"a source is a mapping from contexts to laws, not a {type(laws).__name__}")
        self.alphabet = infer_alphabet(laws) if alphabet is None else Alphabet(alphabet)  # type: ignore[arg-type]
        self.laws = laws if isinstance(laws, Laws) else define_laws(laws, self.alphabet)

    @staticmethod
    def from_markov(matrix: Any, alphabet: Iterable[Symbol] | None = None) -> "Source":
        """The full tree of a Markov chain of any order.

        Args:
            matrix: A row for each word, oldest symbol first, in dictionary order; and a column for each next
                symbol or, dense or sparse, for each next word. An array with an axis for each symbol will do too.
            alphabet: By default the integers from 0, one for each column.
        """
        alphabet = Alphabet(range(np.shape(matrix)[-1]) if alphabet is None else alphabet)
        tree, laws = markov.laws_of_chain(matrix, len(alphabet))
        return Source(checked_laws(tree, Rows.from_dense(laws), alphabet), alphabet)

    @property
    def tree(self) -> Tree:
        return self.laws.tree

    @cached_property
    def contexts(self) -> tuple[Word, ...]:
        """The stored leaves, shortest first."""
        return tuple(self._by_word(~self.tree.internal))

    @cached_property
    def internal_nodes(self) -> frozenset[Word]:
        """The words that are too short to be contexts. They identify the tree."""
        return frozenset(self._by_word(self.tree.internal))

    @cached_property
    def leaves(self) -> tuple[Word, ...]:
        """The leaves of the complete tree, stored or not, without start contexts."""
        tree, _ = self.tree.completed
        return tuple(WordMap(self.alphabet, tree, ~tree.internal, int))

    @property
    def n_leaves(self) -> int:
        return self.tree.size

    @property
    def depth(self) -> int:
        return self.tree.depth

    @property
    def dimension(self) -> int:
        """The number of free parameters."""
        return (self.tree.k - 1) * (self.n_leaves + int(self.tree.is_marker.sum()))

    def context(self, past: Data = None) -> Word:
        """The part of a past that decides the next symbol's law."""
        return self.alphabet.decode(self.tree.word(self._node_after(self._past(past))))

    def distribution(self, past: Data = None) -> np.ndarray:
        """The law of the next symbol, in the order of the alphabet."""
        node = self._node_after(self._past(past))
        return self._laws_at(node).dense(np.array([node]))[0]

    def log_probability(self, x: Data, *, past: Data = None, unknown: Unknown = "error") -> float:
        """ln P(x | past). Many sequences are independent, and count by their weights or frequencies."""
        data = self.encode(x, unknown)
        if (multiplicities := data.multiplicities()) is None:
            return math.fsum(self._score(*self._continued(data, past), np.sum))
        counted = multiplicities > 0
        return float(self.log_probabilities(data, past=past)[counted] @ multiplicities[counted])

    def log_probabilities(self, x: Data, *, past: Data = None, unknown: Unknown = "error") -> np.ndarray:
        """ln P(sequence | past), for each sequence."""
        data = self.encode(x, unknown)
        return np.add.reduceat(
            np.concatenate([[0.0], *self._score(*self._continued(data, past), np.asarray)]), data.starts[:-1]
        )

    def score(self, x: Data, *, past: Data = None, unknown: Unknown = "error") -> Score:
        """Log-loss, perplexity and accuracy: in all, by sequence and by position. A model is smoothed first."""
        data, source = self.encode(x, unknown), self._for_new_data
        codes, first = self._continued(data, past)
        logs = np.concatenate([[0.0], *source._score(codes, first, np.asarray)])[: len(data.codes)]
        nodes = self.laws.walker.locate(codes, first - 1, len(codes)) if len(codes) else np.empty(0, np.int32)
        is_short = np.isnan(source.laws.backoff)[nodes] & (data.codes < self.tree.k)
        return Score(data, source._long_run.filled if is_short.any() else source.laws, nodes, logs)

    def likeliest(self, past: Data = None, top: int = 10) -> list[tuple[Symbol, float]]:
        """The likeliest next symbols with their probabilities, falling. A model is smoothed first."""
        require_whole("top", top, 1)
        node = self._node_after(self._past(past))
        codes, chances = likeliest(self._for_new_data._laws_at(node), np.array([node]), top)
        return [
            (self.alphabet[code], p) for code, p in zip(codes[0].tolist(), chances[0].tolist(), strict=True)
        ]

    def sample(self, n: int, *, past: Data = None, rng: Seed = None, stationary: bool = False) -> np.ndarray:
        """The n symbols that follow the past.

        Args:
            rng: A seed or a NumPy generator.
            stationary: Start in the stationary law, and not as the sequences of a fitted model did.
        """
        if stationary and past is not None:
            raise OptionError("give a past or stationary=True, not both")
        laws = self._long_run.process if stationary else self.laws

        def fall_back(codes: np.ndarray) -> Laws:
            return self._laws_at(self._node_after(codes))

        task = sample(
            laws, fall_back, as_generator(rng), self._past(past), checked_length(n), self.alphabet.array
        )
        return threads.run("sampling", n, [task])[0]

    def stationary(self) -> Mapping[Word, float]:
        """The long-run share of positions in each leaf, whether or not it is stored."""
        chain, (tree, _) = self._long_run.chain, self.tree.completed
        return WordMap(self.alphabet, tree, ~tree.internal, chain.masses_on(tree).item)

    def entropy_rate(self) -> float:
        """In bits a symbol."""
        return self._long_run.entropy_rate

    def fernandez_galves(self) -> Continuity:
        """The terms of a sufficient condition for a unique stationary law."""
        return continuity(self.laws)

    def transition_matrix(self, order: int | None = None) -> Any:
        """As a Markov chain: a SciPy sparse array on the words of this length, in the alphabet's dictionary order.

        The order is by default the depth, and at least 1.
        """
        order = max(self.depth, 1) if order is None else order
        require_whole("order", order, max(self.depth, 1))
        return markov.expand(self.laws, order)

    def minimal(self) -> "Source":
        """The smallest tree with the same laws: siblings whose laws are equal are merged."""
        return Source(markov.merge_equal_siblings(self.laws), self.alphabet)

    def truncate(self, depth: int) -> "Source":
        """Forget all but the last `depth` symbols. A new leaf has its law in the stationary process."""
        require_whole("depth", depth)
        if depth >= self.depth:
            return self
        tree, nodes = self.tree.subtree(
            self.tree.depths <= depth, self.tree.internal & (self.tree.depths < depth)
        )
        laws, backoff = self.laws, self.laws.backoff[nodes]
        if np.isnan(backoff[~tree.internal]).any():
            laws = self._long_run.filled
            backoff = np.nan_to_num(laws.backoff[nodes], nan=1.0)  # after an impossible word, any law
        return Source(Laws(tree, laws.rows.take(nodes), backoff), self.alphabet)

    def table(self, **options: Any) -> Table:
        """The contexts, one on each row. The options, which filter and sort, are those of `ct.context_table`."""
        return context_table(self, **options)

    def to_dot(self, *, limit: int = 60, context: Any = ()) -> str:
        """As a Graphviz graph of at most `limit` nodes, from the root or from the node of `context`."""
        return to_dot(self, limit, context)

    def tree_over(self, alphabet: Alphabet) -> Tree:
        """The internal nodes alone, in the codes of another alphabet."""
        tree, _ = self.tree.subtree(self.tree.internal | (self.tree.parent < 0), self.tree.internal)
        codes = np.zeros(self.tree.k + 1, np.int64) - 1
        for code in np.unique(tree.symbol[1:]):
            if (found := alphabet.code(self.alphabet[code])) is None:
                raise DataError(
                    f"the tree holds {self.alphabet[code]!r}, which is not in the alphabet {alphabet.preview()}"
                )
            codes[code] = found
        return Tree.from_edges(len(alphabet), tree.parent, codes[tree.symbol], tree.internal)[0]

    def true_tree(self, depth: int) -> Tree:
        return self.tree

    def draw_codes(self, count: int, n: int, generator: np.random.Generator) -> np.ndarray:
        codes = np.zeros((count, n + 1), self.alphabet.dtype)
        codes[:, 0] = self.tree.k
        redraw(self._long_run.process, generator, codes.ravel())
        return codes[:, 1:]

    def log_word_probabilities(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        logs = threads.map_slices(
            "scoring", len(codes), partial(self._long_run.process.log_probabilities, codes)
        )
        return np.add.reduceat(np.concatenate(logs), starts[:-1])

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash((self.alphabet, len(self.tree)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts()

    def __repr__(self) -> str:
        size = count_of(self.n_leaves, "leaf", "leaves")
        return f"<{type(self).__name__}: {size}, depth {self.depth}, over {self.alphabet.preview()}>"

    def __str__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        return notebook(self)

    @property
    def _for_new_data(self) -> "Source":
        return self

    def _parts(self) -> tuple[Any, ...]:
        return self.laws, self.alphabet

    def _by_word(self, is_key: np.ndarray) -> WordMap[int]:
        return WordMap(self.alphabet, self.tree, is_key, int)

    def _past(self, past: Data) -> np.ndarray:
        """Its codes, from a marker on."""
        if past is None:
            return np.array([self.tree.k], self.alphabet.dtype)
        symbols = past if isinstance(past, Sequences) else self.alphabet.split(past)
        if isinstance(symbols, tuple | list) and len(symbols) and isinstance(symbols[0], Marker):
            codes = self.encode(symbols[1:]).codes.copy()
            codes[codes == self.tree.k] = self.tree.k + symbols[0].value
            return codes
        data = self.encode(symbols)
        if len(data) != 1:
            raise DataError(f"a past is one sequence, not {len(data):,}")
        return data.codes

    def _node_after(self, codes: np.ndarray) -> int:
        extended = np.append(codes[-self.depth - 1 :], codes[-1:])
        extended.flags.writeable = False
        return self.laws.walker.locate(extended, len(extended) - 1, len(extended)).item()

    def _continued(self, data: Sequences, past: Data) -> tuple[np.ndarray, int]:
        """The codes of the past and the data together, and where the data begins in them."""
        if past is None:
            return data.codes, 1
        if len(data) != 1:
            raise DataError(f"a past goes before one sequence, not {len(data):,}")
        before = self._past(past)
        return continued(before, data), len(before)

    def _score(self, codes: np.ndarray, first: int, reduce: Any) -> list[Any]:
        """Apply `reduce` to the log-probabilities of each slice of the positions."""

        def score(laws: Laws) -> list[Any]:
            def work(start: int, stop: int) -> Any:
                return reduce(laws.log_probabilities(codes, first + start, first + stop))

            return threads.map_slices("scoring", max(len(codes) - first, 0), work)

        results = score(self.laws)
        if any(np.isnan(result).any() for result in results):  # a past was too short
            results = score(self._long_run.filled)
        if any(
            np.isnan(result).any() for result in results
        ):  # and never occurs: the data's fault, or the past's
            logs = self._long_run.filled.log_probabilities(codes, first, len(codes))
            if first > 1 and np.isnan(logs[fault := np.isfinite(logs).argmin()]):
                self._laws_at(self._node_after(codes[: first + fault]))
            results = [reduce(np.nan_to_num(logs, nan=-np.inf, neginf=-np.inf))]
        return results

    def _laws_at(self, node: int) -> Laws:
        """Laws that have one for this node."""
        laws = self._long_run.filled if np.isnan(self.laws.backoff[node]) else self.laws
        if np.isnan(laws.backoff[node]):
            past = quote(self.alphabet, self.tree.word(node))
            raise ModelError(
                f"the past {past} is too short, and never occurs in the long run: give a longer past"
            )
        return laws

    @cached_property
    def _long_run(self) -> LongRun:
        return LongRun(self.laws, self.alphabet)
