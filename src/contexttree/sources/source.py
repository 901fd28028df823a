"""A context tree source: a tree, and the law of the next symbol in each context."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from contexttree.data.alphabet import Alphabet, Marker, Symbol, Word
from contexttree.data.packing import MAX_POSITIONS, Unknown
from contexttree.data.sequences import Data, Sequences, as_sequences
from contexttree.errors import DataError, ModelError, OptionError, require_whole
from contexttree.render.summary import describe
from contexttree.render.words import quote
from contexttree.runtime import threads
from contexttree.sources.chain import Chain, refine
from contexttree.sources.definition import define_laws, infer_alphabet
from contexttree.sources.laws import Laws
from contexttree.sources.sampling import Sampler, sample
from contexttree.trees.count_tree import CountTree
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree
from contexttree.trees.word_map import WordMap

Seed = int | np.random.Generator | np.random.SeedSequence | None


class Source:
    """A Markov chain whose order depends on the past.

    Args:
        laws: For each context of a complete suffix dictionary, written oldest symbol first, the law of
            the next symbol: probabilities in the order of the alphabet, or a mapping from symbols.
        alphabet: The symbols. By default those of the contexts, sorted.

    Wherever a `past` is taken it is the whole history, and none means the start of a sequence. A past
    that is too short to reach a context is answered from the stationary law.
    """

    alphabet: Alphabet
    laws: Laws

    def __init__(self, laws: Mapping[Any, Any] | Laws, alphabet: Iterable[Symbol] | None = None) -> None:
        if not isinstance(laws, Mapping | Laws):
            raise ModelError(f"a source is a mapping from contexts to laws, not a {type(laws).__name__}")
        self.alphabet = infer_alphabet(laws) if alphabet is None else Alphabet(alphabet)  # type: ignore[arg-type]
        self.laws = laws if isinstance(laws, Laws) else define_laws(laws, self.alphabet)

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
        tree, _ = self.tree.with_children(range(self.tree.k))
        return tuple(WordMap(self.alphabet, tree, ~tree.internal & ~tree.is_marker, int))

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

    def encode(self, x: Data, unknown: Unknown = "error") -> Sequences:
        """New data as sequences over this alphabet."""
        return as_sequences(x, self.alphabet, unknown)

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
            return math.fsum(self._score(data, past, np.sum))
        counted = multiplicities > 0
        return float(self.log_probabilities(data, past=past)[counted] @ multiplicities[counted])

    def log_probabilities(self, x: Data, *, past: Data = None, unknown: Unknown = "error") -> np.ndarray:
        """ln P(sequence | past), for each sequence."""
        data = self.encode(x, unknown)
        return np.add.reduceat(
            np.concatenate([[0.0], *self._score(data, past, np.asarray)]), data.starts[:-1]
        )

    def sample(self, n: int, *, past: Data = None, rng: Seed = None) -> np.ndarray:
        """The n symbols that follow the past. `rng` is a seed or a NumPy generator."""
        require_whole("n", n)
        if n > MAX_POSITIONS:
            raise OptionError(f"n is {n:,}, and the limit is {MAX_POSITIONS:,}")

        def fall_back(codes: np.ndarray) -> Sampler:
            self._laws_at(self._node_after(codes))
            return self._stationary_sampler

        task = sample(self._sampler, fall_back, as_generator(rng), self._past(past), n, self.alphabet.array)
        return threads.run("sampling", n, [task])[0]

    def stationary(self) -> Mapping[Word, float]:
        """The long-run share of positions in each context, whether or not it is stored."""
        chain = self._unique_chain()
        tree, _ = self.tree.with_children(range(self.tree.k))
        masses = chain.masses_on(tree)
        return WordMap(self.alphabet, tree, ~tree.internal & ~tree.is_marker, masses.item)

    def entropy_rate(self) -> float:
        """In bits a symbol."""
        chain = self._unique_chain()
        probabilities = chain.emissions.values
        return float(chain.masses @ chain.emissions.sum(-probabilities * np.log2(probabilities)))

    def truncate(self, depth: int) -> "Source":
        """Forget all but the last `depth` symbols. A new leaf has its law in the stationary process."""
        require_whole("depth", depth)
        if depth >= self.depth:
            return self
        tree, nodes = self.tree.subtree(
            self.tree.depths <= depth, self.tree.internal & (self.tree.depths < depth)
        )
        leaves = nodes[~tree.internal]
        laws = self._stationary_laws if np.isnan(self.laws.backoff[leaves]).any() else self.laws
        backoff = laws.backoff[nodes]
        if laws is not self.laws:
            backoff = np.nan_to_num(backoff, nan=1.0)  # any law will do after a word that never occurs
        return Source(Laws(tree, laws.rows.take(nodes), backoff), self.alphabet)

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

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash((self.alphabet, len(self.tree)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_leaves:,} leaves, depth {self.depth}, over {self.alphabet.preview()}>"

    def __str__(self) -> str:
        return describe(self)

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
        codes = np.concatenate((before, data.codes[1:]))
        if before[-1] != self.tree.k:  # what was padding is now a gap
            codes[len(before) :][data.codes[1:] == self.tree.k] += 1
        codes.flags.writeable = False
        return codes, len(before)

    def _score(self, data: Sequences, past: Data, reduce: Any) -> list[Any]:
        """Apply `reduce` to the log-probabilities of each slice of the positions."""
        codes, first = self._continued(data, past)

        def score(laws: Laws) -> list[Any]:
            def work(start: int, stop: int) -> Any:
                return reduce(laws.log_probabilities(codes, first + start, first + stop))

            return threads.map_slices("scoring", max(len(codes) - first, 0), work)

        results = score(self.laws)
        if not any(np.isnan(result).any() for result in results):
            return results
        # Only the first positions after a marker can have too short a past, and only they are redone.
        logs = self.laws.log_probabilities(codes, first, len(codes))
        short = np.flatnonzero(np.isnan(logs))
        laws = self._stationary_laws
        logs[short] = laws.log_probabilities(codes, first, first + short[-1] + 1)[short]
        for position in short[np.isnan(logs[short])]:
            since = first + position - (codes[: first + position][::-1] >= self.tree.k).argmax()
            if not np.isneginf(logs[max(since - first, 0) : position]).any():
                self._refuse_past(self._node_after(codes[: first + position]))
            logs[position] = -np.inf
        return [reduce(logs)]

    def _laws_at(self, node: int) -> Laws:
        """Laws that have one for this node."""
        laws = self._stationary_laws if np.isnan(self.laws.backoff[node]) else self.laws
        if np.isnan(laws.backoff[node]):
            self._refuse_past(node)
        return laws

    def _refuse_past(self, node: int) -> NoReturn:
        past = quote(self.alphabet, self.tree.word(node))
        raise ModelError(
            f"the past {past} is too short, and never occurs in the long run: give a longer past"
        )

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self.laws, refine(self.tree))

    def _unique_chain(self, advice: str = "") -> Chain:
        chain = self._chain
        if len(chain.classes) > 1:
            a, b = (
                quote(self.alphabet, chain.tree.word(chain.states[states[0]])) for states in chain.classes[:2]
            )
            raise ModelError(
                f"the stationary law is not unique, as neither of the pasts {a} and {b} ever leads to the other"
                f" ({len(chain.classes):,} closed classes){advice}"
            )
        return chain

    @cached_property
    def _stationary_laws(self) -> Laws:
        """These laws, and at each node without one the law after its word in the stationary process."""
        masses = self._unique_chain(f": give a past of up to {self.depth} symbols").masses_on(self.tree)
        rows = self.laws.rows
        flows = CountTree.from_own_counts(
            self.tree, rows.with_values(rows.values * masses[rows.owners]).positive()
        )
        is_filled = np.isnan(self.laws.backoff) & (flows.totals > 0)
        mixed = flows.counts.with_values(flows.probabilities)
        filled = Rows.concatenate([rows, mixed]).take(np.arange(len(rows)) + len(rows) * is_filled)
        return Laws(self.tree, filled, np.where(is_filled, 0.0, self.laws.backoff))

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler.of(self.laws)

    @cached_property
    def _stationary_sampler(self) -> Sampler:
        return Sampler.of(self._stationary_laws)


def as_generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise OptionError(
            f"rng must be a whole number, at least 0, or a NumPy generator, not {rng!r}"
        ) from None
