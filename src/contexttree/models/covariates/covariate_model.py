"""A tree whose contexts have a logistic regression on covariates in place of one law."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from contexttree import seam
from contexttree.data.alphabet import Word
from contexttree.data.covariates import Columns, is_many
from contexttree.data.packing import Unknown
from contexttree.data.sequences import Data, Sequences
from contexttree.data.summary import Origin
from contexttree.data.table import Table
from contexttree.data.tokens import Frame, Tokens
from contexttree.errors import DataError, ModelError, OptionError, require_whole
from contexttree.models.covariates.design import Design, Term
from contexttree.models.covariates.regression import Regression
from contexttree.models.covariates.score_by_position import ScoreByPosition
from contexttree.models.laws import Laws
from contexttree.models.model import Model
from contexttree.models.predictor import Predictor
from contexttree.models.process import Seed, as_generator, checked_length
from contexttree.models.score import Located, Score, check_size
from contexttree.models.source import Source
from contexttree.reading.read import read
from contexttree.trees.arrays import Arrays
from contexttree.trees.rows import Rows
from contexttree.trees.tree import Tree
from contexttree.trees.word_map import WordMap, spell

_AHEAD = 1024  # positions drawn at once for each context that the walk meets
_LONGEST_CASE = 1_000_000


@dataclass(frozen=True, eq=False)
class Ledger(Arrays):
    """What the search found at each node, in nats, for `explain`."""

    log_likelihood: np.ndarray
    """Under the node's own best regression."""
    leaf: np.ndarray
    """That, less its price."""
    with_memory: np.ndarray
    """The log-likelihood under the best subtree that splits it."""
    split: np.ndarray
    """That, less its price. NaN if no subtree was weighed."""
    leaves: np.ndarray


class CovariateModel(Predictor):
    """What `fit` returns for data with covariates: a tree, and a regression in each context that needs one.

    In a context w with h lags, ln P(a)/P(baseline) = α(w, a) + Σ β(w, a, j) · z[t − j] over j from 1 to h, where z
    are the covariates that change. Those that are fixed within each sequence enter once. Data to predict or to
    score, and any past, must bring its covariates: as `Sequences`, or as a frame like the training data's. A level that
    training never saw is refused, unless `unknown="gap"` gives it the training data's mean.

    Attributes:
        plain: The same tree with the observed frequencies, whatever the covariates were.
        log_likelihood: Of the positions counted, in nats: the maximum, before any coefficient was shrunken.

    Examples:
        >>> z = np.random.default_rng(0).normal(size=2000)
        >>> x = np.append(0, z[:-1] + np.random.default_rng(1).logistic(size=1999) > 0).astype(int)
        >>> model = ct.fit(ct.Sequences([x], covariates={"z": [z]}))
        >>> dict(model.lags)
        {(0,): 1, (1,): 1}

    References:
        Zambom, Kim and Garcia (2022), Variable length Markov chain with exogenous covariates. Journal of Time
        Series Analysis, doi:10.1111/jtsa.12615.
    """

    def __init__(
        self,
        plain: Model,
        terms: tuple[Term, ...],
        regressions: dict[int, Regression],
        log_likelihood: float,
        ledger: Ledger | None,
        is_smoothed: bool = False,
    ) -> None:
        self.plain, self.alphabet, self.log_likelihood = plain, plain.alphabet, log_likelihood
        self._terms, self._regressions, self._ledger = terms, regressions, ledger
        self._is_smoothed = is_smoothed

    @property
    def origin(self) -> Origin:
        return self.plain.origin

    @property
    def parts(self) -> dict[str, Source]:
        return {"": self.plain}

    @property
    def covariates(self) -> tuple[str, ...]:
        """Their names."""
        return tuple(term.name for term in self._terms)

    @property
    def contexts(self) -> tuple[Word, ...]:
        """The leaves that have a law of their own, start contexts among them, shortest first."""
        return self.plain.contexts

    @property
    def internal_nodes(self) -> frozenset[Word]:
        """The words that are too short to be contexts. They identify the tree."""
        return self.plain.internal_nodes

    @property
    def leaves(self) -> tuple[Word, ...]:
        """The leaves of the complete tree, seen or not, without start contexts."""
        return self.plain.leaves

    @property
    def lags(self) -> Mapping[Word, int]:
        """For each context, at how many positions before it uses the covariates that change."""

        def of(node: int) -> int:
            owner = self._owners.item(node)
            return 0 if owner < 0 else self._regressions[owner].memory.lags

        return WordMap(self.alphabet, self.plain.tree, ~self.plain.tree.internal, of)

    @property
    def n_contexts(self) -> int:
        """The number of `contexts`."""
        return self.plain.n_contexts

    @property
    def n_leaves(self) -> int:
        """The number of `leaves`."""
        return self.plain.n_leaves

    @property
    def depth(self) -> int:
        """The length of the longest context."""
        return self.plain.depth

    @property
    def dimension(self) -> int:
        """The number of free parameters: k − 1 for each context, and as many for each column of its regression."""
        columns = sum(regression.memory.width(self._terms) for regression in self._regressions.values())
        return self.plain.dimension + (len(self.alphabet) - 1) * columns

    @property
    def n_parameters(self) -> int:
        """How many were estimated: none for a symbol that never follows a context, or a column constant there."""
        slopes = sum((len(own.symbols) - 1) * (len(own.columns) - 1) for own in self._regressions.values())
        return self.plain.n_parameters + slopes

    @property
    def n(self) -> int:
        """The number of positions counted."""
        return self.plain.n

    @property
    def criterion(self) -> float | None:
        """The log-likelihood less its price, in nats. It compares with that of a plain model of the same symbols."""
        return self.plain.criterion

    @property
    def method(self) -> str:
        """The method that chose the tree, as it would be written in Python."""
        return self.plain.method

    @property
    def max_depth(self) -> int | None:
        """The depth limit that applied, or None."""
        return self.plain.max_depth

    def coefficients(self, baseline: Any = None) -> Table:
        """A row for each context, next symbol and term: its effect on the log-odds against a baseline symbol.

        Only symbols that were seen to follow a context have rows. With several sequences, a regression's errors are the
        larger of the model's own and the sandwich estimate that takes each sequence as a unit. It does not allow
        for the choice of the tree and the lags: to ask whether a covariate matters, use `covariate_test`.

        Args:
            baseline: A symbol, or "commonest" for each context's commonest. By default, and where the symbol
                never follows a context, it is the first symbol that does.

        Returns:
            The columns `context`, `symbol` and `baseline`; `term`, such as "(intercept)", "age" or "sex=male";
            `lag`, which is 0 for an intercept or a fixed covariate; `estimate` and `standard_error`, for one unit
            of a number as it was given; `odds_ratio`, which for an intercept is the odds; and `shrunken`, true
            where the likelihood has no single finite maximum, so that a prior keeps the estimate near 0.

        Raises:
            DataError: If the baseline is not in the alphabet.

        Examples:
            >>> data = ct.Sequences(["aab", "abb"] * 20, covariates={"sex": ["f", "m"] * 20})
            >>> print(ct.fit(data, max_depth=0, lags=0).coefficients().select("symbol", "term", "odds_ratio"))
            symbol  term         odds_ratio
            b       (intercept)         0.5
            b       sex=m                 4
        """
        return seam.views.coefficient_table(self, baseline)

    def explain(self, context: Any = (), data: Data | None = None) -> seam.analysis.Explanation:
        """Why a node was split or was not, with each side's best regressions.

        Args:
            context: The node, oldest symbol first. By default the root.
            data: Not needed, as the model keeps what each side cost.

        Raises:
            ModelError: If the node is below a leaf.

        Examples:
            >>> data = ct.Sequences(["aab" * 20] * 10, covariates={"sex": ["f", "m"] * 5})
            >>> ct.fit(data).explain("a").active
            True
        """
        return seam.analysis.explain_with_covariates(self, context)

    def smoothed(self) -> CovariateModel:
        """The model that predicts new data. No symbol is impossible in it, however extreme the covariates."""
        return self if self._is_smoothed else self._smoothed

    def score(self, x: Data, *, past: Data | None = None, unknown: Unknown = "error") -> Score:
        """As `Model.score`, for data that has its covariates.

        Examples:
            >>> data = ct.Sequences(["aaaa", "bbbb"] * 500, covariates={"sex": ["f", "m"] * 500})
            >>> ct.fit(data).score(data[:2]).accuracy
            1.0
        """
        data = self._to_score(x, unknown)
        laws, nodes, spell_contexts = self.smoothed()._locate(data, past, unknown)
        return ScoreByPosition(data, laws, nodes, spell_contexts, laws.logs_at(nodes, data.codes))

    def context(self, past: Data | None = None) -> Word:
        """The part of a past that decides which regression applies, oldest symbol first."""
        return self._base.context(self._as_data(past))

    def distribution(self, past: Data | None = None) -> np.ndarray:
        """The law of the next symbol, not smoothed: k probabilities in the order of the alphabet.

        Args:
            past: One sequence with its covariates, oldest symbol first.

        Raises:
            DataError: If the context has a regression, and the past lacks its covariates or has an unknown level.

        Examples:
            >>> data = ct.Sequences(["aaaa", "bbbb"] * 500, covariates={"sex": ["f", "m"] * 500})
            >>> ct.fit(data, max_depth=0).distribution(data[:1]).round(1)
            array([1., 0.])
        """
        past = self._as_data(past)
        codes = np.append(self._past(past), np.zeros(1, self.alphabet.dtype))
        position, plain = np.array([len(codes) - 1]), self._base.distribution(past)[None]
        node = self._owners[self.plain.laws.walker.locate(_frozen(codes), len(codes) - 1, len(codes))].item()
        if node >= 0:
            covariates = past.covariates if isinstance(past, Sequences) else {}
            design = Design.of(self._terms, covariates, np.array([0, len(codes)]), "error")
            self._bend(node, plain, design, position)
        return plain[0]

    def sample(
        self,
        n: int | None = None,
        *,
        past: Data | None = None,
        rng: Seed = None,
        given: Sequences | Columns | None = None,
        unknown: Unknown = "error",
    ) -> np.ndarray:
        """Draw symbols, given their covariates, as an array. The laws are not smoothed.

        With ends, a case goes on until it ends. If it outlasts the covariates given, they keep their last values.

        Args:
            n: How many, if each covariate is given as one value, or as a column of a wide frame. With ends it is
                only a limit, and need not be given.
            past: What came before, with its covariates.
            rng: A seed or a NumPy generator.
            given: For one sequence, a mapping from each covariate's name to a value, or to one for each position.
                Or sequences or a frame with covariates, whose symbols are ignored: their samples come end to end,
                and `sample_many` keeps them apart.
            unknown: What a level that training never saw is: an "error", or a "gap" that gets the mean.

        Raises:
            OptionError: If nothing is given, or nothing says how long the sample is.
            DataError: If a covariate is lacking, or has an unknown level.
            ModelError: If a case has not ended after a million symbols.

        Examples:
            >>> data = ct.Sequences(["aaaa", "bbbb"] * 500, covariates={"sex": ["f", "m"] * 500})
            >>> "".join(ct.fit(data).sample(3, given={"sex": "m"}, rng=0))
            'bbb'
        """
        drawn = self.sample_many(1, n, past=past, rng=rng, given=given, unknown=unknown)
        return drawn.alphabet.array[np.delete(drawn.codes, drawn.starts[:-1])]

    def sample_many(
        self,
        count: int = 1,
        n: int | None = None,
        *,
        past: Data | None = None,
        rng: Seed = None,
        given: Sequences | Columns | None = None,
        unknown: Unknown = "error",
    ) -> Sequences:
        """As `sample`, with `count` samples for each sequence that is given, and with their covariates.

        The samples of a sequence named x are named x-1, x-2 and so on, unless there is only one.

        Examples:
            >>> data = ct.Sequences(["aaaa", "bbbb"] * 500, covariates={"sex": ["f", "m"] * 500})
            >>> ct.fit(data).sample_many(2, given=data[:3], rng=0).lengths.tolist()
            [4, 4, 4, 4, 4, 4]
        """
        require_whole("count", count, 1)
        frame, generator = self._frame_for(given, n), as_generator(rng)
        checked_length(count * int(frame.lengths.sum()))
        names = frame.names
        if names is not None and count > 1:
            names = np.array([f"{name}-{copy + 1}" for name in names for copy in range(count)], object)
        frame = frame[np.arange(len(frame)).repeat(count)]
        if self.alphabet.has_end:  # go on until every lag sees the last values, after which no law changes
            frame = _lengthened(frame, max([1, *(own.memory.lags for own in self._regressions.values())]))
        before = self._past(self._as_data(past), unknown)
        design = self._design(frame, past, unknown)
        firsts = frame.starts[:-1] + len(before)
        codes, lengths = self._draw(
            design, before.tolist(), firsts.tolist(), frame.lengths.tolist(), n, generator
        )
        states = self.alphabet.with_end(False)
        drawn = Sequences(Tokens(codes, lengths, states.__getitem__), states, names=names)
        drawn.covariates = {name: own.held(drawn.starts) for name, own in frame.covariates.items()}
        drawn.origin = replace(self.origin, options=self.origin.options.without("ends"))
        return drawn

    def _frame_for(self, given: Sequences | Columns | None, n: int | None) -> Sequences:
        """Sequences of the right lengths, with the covariates."""
        if given is None:
            raise OptionError(
                f"this model draws given its covariates: give {', '.join(self.covariates)} as given "
                "(--given FILE)"
            )
        if self.alphabet.has_end and n is not None:
            checked_length(n)
            n = None
        is_table = isinstance(given, Frame) and self.origin.form == "table"
        if is_table and (n is None or self.origin.options.symbol):
            given = self._read_given(given)
        if isinstance(given, Sequences):
            if n is not None:
                raise OptionError("the sequences that are given say how long each sample is: give no n")
            return given.without_ends()
        if not isinstance(given, Mapping | Frame):
            raise OptionError(
                f"given must map each covariate's name to its values, not be a {type(given).__name__}"
            )
        named: Any = given
        names = given.keys() if isinstance(given, Mapping) else given.columns
        columns = {name: named[name] for name in names if name in self.covariates}
        if is_table and n is not None:  # a wide one, with a sequence on each row
            return Sequences(np.zeros((len(named), checked_length(n)), np.uint8), covariates=columns)
        if n is None:
            n = max((len(values) for values in columns.values() if is_many(values)), default=None)
        if n is None and self.alphabet.has_end:
            n = 1
        if n is None:
            raise OptionError("no covariate has a value for each position, so give the length n")
        return Sequences([np.zeros(checked_length(n), np.uint8)], covariates=columns)

    def _read_given(self, table: Any) -> Sequences:
        """A long table needs no symbols. In a wide one they say how long each sequence is."""
        return read(
            table, like=self, weight="", frequency="", symbol="" if self.origin.options.symbol else None
        )

    def _draw(
        self,
        design: Design,
        past: list[int],
        firsts: list[int],
        sizes: list[int],
        most: int | None,
        generator: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each position has one uniform number, so a context can draw for many positions before the walk meets them."""
        tree, end = self.plain.tree, self.alphabet.n_states
        children = dict(
            zip(zip(tree.parent.tolist(), tree.symbol.tolist(), strict=True), range(len(tree)), strict=True)
        )
        longest = _LONGEST_CASE if most is None else most
        uniforms = generator.random(max(map(len, design.values.values())) + _AHEAD)
        codes, lengths, low = list[int](), [], -_AHEAD
        drawn: dict[int, list[int]] = {}
        for first, size in zip(firsts, sizes, strict=True):
            history, settled = past.copy(), dict[int, np.ndarray]()
            for position in range(first, first + (longest if self.alphabet.has_end else size)):
                node = 0
                for symbol in reversed(history):
                    if (node, symbol) not in children:
                        break
                    node = children[node, symbol]
                if position >= first + size:  # the case outlasts its covariates
                    if node not in settled:
                        settled[node] = self._cumulative(node, design, np.array([first + size - 1]))[0]
                    code = int(settled[node].searchsorted(generator.random(), "right"))
                else:
                    if position >= low + _AHEAD:
                        low, drawn = position, {}
                    if node not in drawn:
                        sums = self._cumulative(node, design, np.arange(low, low + _AHEAD))
                        drawn[node] = (sums <= uniforms[low : low + _AHEAD, None]).sum(axis=1).tolist()
                    code = drawn[node][position - low]
                if code == end:
                    break
                history.append(code)
            if self.alphabet.has_end and most is None and len(history) - len(past) == longest:
                raise ModelError(
                    f"with these covariates a case has not ended after {longest:,} symbols: give n"
                )
            codes += history[len(past) :]
            lengths.append(len(history) - len(past))
        return np.array(codes, np.int64), np.array(lengths, np.int64)

    def _cumulative(self, node: int, design: Design, positions: np.ndarray) -> np.ndarray:
        """The running sums of a context's law at each position."""
        laws = self.plain.laws.dense(np.array([node])).repeat(len(positions), axis=0)
        if self._owners[node] >= 0:
            self._bend(self._owners.item(node), laws, design, positions)
        sums = laws.cumsum(axis=1)
        return sums / sums[:, -1:]

    def _chain(self, past: np.ndarray) -> Laws:
        raise ModelError(
            "a model with covariates can neither forecast nor impute: use its plain tree (model.plain), "
            "fit without covariates, or sample given them (sample --given FILE)"
        )

    @property
    def _base(self) -> Source:
        return self.plain.smoothed() if self._is_smoothed else self.plain

    @cached_property
    def _smoothed(self) -> CovariateModel:
        return CovariateModel(*self._arguments()[:-1], is_smoothed=True)  # type: ignore[misc]

    @cached_property
    def _owners(self) -> np.ndarray:
        """For each node, the nearest at or above it that has a regression, or −1."""
        tree = self.plain.tree
        owners = np.full(len(tree), -1)
        owners[list(self._regressions)] = list(self._regressions)
        for low, high in zip(tree.levels[1:-1], tree.levels[2:], strict=True):
            owners[low:high] = np.maximum(owners[low:high], owners[tree.parent[low:high]])
        return owners

    def _bend(self, node: int, laws: np.ndarray, design: Design, positions: np.ndarray) -> None:
        # In prediction the plain law keeps the share of one more observation, so that nothing rounds to 0.
        kept = 1 / (self.plain.nodes.totals[node] + 1) if self._is_smoothed else 0.0
        self._regressions[node].bend(laws, design, positions, kept)

    def _as_data(self, past: Data | None) -> Data | None:
        return self._encode(past, ends=False) if isinstance(past, Frame) else past

    def _design(self, data: Sequences, past: Data | None, unknown: Unknown) -> Design:
        """Laid out as the codes of the past and the data together."""
        design = Design.of(self._terms, data.covariates, data.starts, unknown)
        if past is None:
            return design
        if len(data) != 1:
            raise DataError(f"a past goes before one sequence, not {len(data):,}")
        past = self._as_data(past)
        size, known = len(self._past(past, unknown)), past.covariates if isinstance(past, Sequences) else {}
        values = {}
        for term in self._terms:
            own = design.values[term.name]
            before = (
                np.full(size, own[0])
                if term.is_fixed
                else term.values_in(known, np.array([0, size]), unknown)
            )
            values[term.name] = np.append(before, own[1:])
        return Design(self._terms, values)

    def _locate(self, data: Sequences, past: Data | None, unknown: Unknown) -> Located:
        """Every position has a law of its own: a root in a forest."""
        design, past, size = self._design(data, past, unknown), self._as_data(past), len(data.codes)
        check_size(4 * size, len(self.alphabet))
        base, (codes, first) = self._base._locate(data, past, unknown), self._continued(data, past, unknown)
        laws = base.laws.dense(base.nodes)
        contexts = self.plain.laws.walker.locate(codes, first - 1, len(codes))
        owners = self._owners[contexts]
        order = np.argsort(owners, kind="stable")
        for node in self._regressions:
            rows = order[slice(*owners.searchsorted([node, node + 1], sorter=order))]
            own = laws[rows]
            self._bend(node, own, design, rows + first - 1)
            laws[rows] = own
        forest = Tree(len(self.alphabet), np.full(size, -1), np.full(size, -1), np.zeros(size, bool))

        def spell_contexts(nodes: np.ndarray) -> list[str]:
            each, slots = np.unique(contexts[nodes], return_inverse=True)
            return np.array(spell(self.alphabet, self.plain.tree, each), object)[slots].tolist()

        each_own = Laws(forest, Rows.from_dense(laws), np.zeros(size))
        return Located(each_own, np.arange(size, dtype=np.int32), spell_contexts)

    def _arguments(self) -> tuple[Any, ...]:
        return (
            self.plain,
            self._terms,
            self._regressions,
            self.log_likelihood,
            self._ledger,
            self._is_smoothed,
        )

    def __repr__(self) -> str:
        size = f"{self.n_leaves:,} leaves, depth {self.depth}, over {self.alphabet.preview()}"
        return f"<CovariateModel: {size}, given {', '.join(self.covariates):.80}>"


def _lengthened(frame: Sequences, extra: int) -> Sequences:
    """Blank sequences that are so much longer, in which the covariates keep their last values."""
    lengths = frame.lengths + extra
    longer = Sequences(Tokens(np.zeros(lengths.sum(), np.uint8), lengths, int))
    longer.covariates = {name: own.held(longer.starts) for name, own in frame.covariates.items()}
    return longer


def _frozen(codes: np.ndarray) -> np.ndarray:
    codes.flags.writeable = False
    return codes
