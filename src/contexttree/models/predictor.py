"""What every kind of model does with data: give a law to each position, given what precedes it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from contexttree import seam
from contexttree.data.alphabet import Alphabet, Marker, Symbol, Word
from contexttree.data.binning import as_numbers, cut
from contexttree.data.packing import GAP_ADVICE, Unknown
from contexttree.data.pasts import as_open, continued
from contexttree.data.sequences import Data, Sequences, as_sequences
from contexttree.data.summary import Origin
from contexttree.data.table import Table
from contexttree.data.tokens import Frame, tokenize_any
from contexttree.errors import DataError, ModelError, OptionError, require_whole
from contexttree.models.inference.forecasting import MAX_PROBABILITIES, MAX_STEPS, Forecaster
from contexttree.models.inference.imputation import Gaps, fill
from contexttree.models.laws import Laws
from contexttree.models.process import Seed, as_generator
from contexttree.models.sampling import draw_at, sample_cases
from contexttree.models.score import Located, Score, check_size
from contexttree.reading.read import read
from contexttree.reading.words import parse_past
from contexttree.runtime import threads
from contexttree.runtime.console import fit_for_console


class Predictor(ABC):
    """The verbs that every kind of model shares: a `Source`, a `Model`, a `PeriodicModel` and so on.

    A kind has only to say which law each position follows.

    Attributes:
        alphabet: The symbols that it predicts, in the order of every law.
        stimuli: In a model of responses, the symbols that its contexts are made of. Otherwise None.
    """

    alphabet: Alphabet
    stimuli: Alphabet | None = None
    _origin = Origin()

    @property
    def context_alphabet(self) -> Alphabet:
        """The symbols of its pasts and contexts: its `stimuli` if it has any, and otherwise its `alphabet`."""
        return self.alphabet if self.stimuli is None else self.stimuli

    @property
    def origin(self) -> Origin:
        """How its data was read, so that new data can be read alike."""
        return self._origin

    @property
    @abstractmethod
    def parts(self) -> Mapping[str, Any]:
        """The plain sources that it is shown as, by name: its phases, say, or just itself under the name ""."""

    @abstractmethod
    def smoothed(self) -> Predictor:
        """The same kind of source, with the laws that predict new data."""

    @abstractmethod
    def context(self, past: Data | None = None) -> Word:
        """The part of a past that decides the next symbol's law, oldest symbol first."""

    @abstractmethod
    def distribution(self, past: Data | None = None) -> np.ndarray:
        """The law of the next symbol, in the order of the alphabet, not smoothed."""

    def table(self, **options: Any) -> Table:
        """The contexts, one on each row. The options, which filter and sort, are those of `ct.context_table`.

        Examples:
            >>> ct.fit("aab" * 100).table(sort="count", top=1).column("context")
            ['aa']
        """
        return seam.views.context_table(self, **options)

    def to_dot(self, *, limit: int = 60, context: Any = ()) -> str:
        """As a Graphviz graph of at most `limit` nodes, from the root or from the node of `context`.

        Examples:
            >>> ct.slides_source().to_dot().split()[0]
            'digraph'
        """
        return seam.views.to_dot(self, limit, context)

    def log_probability(self, x: Data, *, past: Data | None = None, unknown: Unknown = "error") -> float:
        """ln P(x | past), in nats, under laws that are not smoothed: what a model never saw gives −∞.

        For new data use `log_loss`, or `smoothed().log_probability`.

        Args:
            x: One sequence or many. Many are independent, and count by their weights or frequencies.
            past: What came before a single sequence.
            unknown: What a symbol outside the alphabet is: an "error" or a "gap".

        Raises:
            DataError: If a symbol is not in the alphabet, or a past is given with several sequences.

        Examples:
            >>> round(45 * float(np.exp(ct.slides_source().log_probability("00110", past="10"))), 6)
            2.0
        """
        data = self._encode(x, unknown)
        if (multiplicities := data.outcomes.multiplicities()) is None:
            return math.fsum(self._slices_of_logs(data, past, unknown, np.sum))
        counted = multiplicities > 0
        logs = self.log_probabilities(data, past=past, unknown=unknown)
        return float(logs[counted] @ multiplicities[counted])

    def log_probabilities(
        self, x: Data, *, past: Data | None = None, unknown: Unknown = "error"
    ) -> np.ndarray:
        """`log_probability` for each sequence apart: an array of nats, whatever the sequences' weights.

        Examples:
            >>> coin = ct.Source({"": [0.5, 0.5]}, "01")
            >>> np.exp(coin.log_probabilities(ct.Sequences(["0", "011"])))
            array([0.5  , 0.125])
        """
        data = self._encode(x, unknown)
        return np.add.reduceat(self._position_logs(data, past, unknown), data.starts[:-1])

    def likeliest(self, past: Data | None = None, top: int = 10) -> list[tuple[Symbol, float]]:
        """The `top` likeliest next symbols, each with its smoothed probability, falling.

        Examples:
            >>> ct.fit("aab" * 100).likeliest("aabaa", top=1)
            [('b', 0.9...)]
        """
        require_whole("top", top, 1)
        law = self.smoothed().distribution(past)
        codes = np.argsort(-law, kind="stable")[:top].tolist()
        return [(self.alphabet[code], law.item(code)) for code in codes]

    def predict(
        self, x: Data, *, past: Data | None = None, top: int | None = None, unknown: Unknown = "error"
    ) -> Any:
        """The smoothed law at each position, given what precedes it.

        Args:
            x: One sequence, or many, which are stacked in order.
            past: What came before a single sequence.
            top: Give only so many symbols for each position.
            unknown: What a symbol outside the alphabet is: an "error" or a "gap".

        Returns:
            An array of shape (positions, k). With `top`, two of shape (positions, top) instead: the likeliest
            symbols, falling, and their probabilities.

        Raises:
            DataError: If a symbol is not in the alphabet, or the result would be too large.

        Examples:
            >>> ct.fit("aab" * 100).predict("aab", past="aab").round(1)
            array([[1., 0.],
                   [1., 0.],
                   [0., 1.]])
        """
        if top is not None:
            require_whole("top", top, 1)
        data, k = self._encode(x, unknown, with_outcomes=False), len(self.alphabet)
        check_size(int(data.lengths.sum()), min(top or k, k))
        laws, nodes = self.smoothed()._laws_along(data, past, unknown)
        if top is None:
            return laws.dense(nodes)
        symbols, chances = laws.likeliest(nodes, top)
        return self.alphabet.array[symbols], chances

    def log_loss(self, x: Data, *, past: Data | None = None, unknown: Unknown = "error") -> float:
        """The mean cost of the data in bits a symbol, under the smoothed laws.

        Gaps do not count, and an empty sequence costs 0. The arguments and errors are those of `log_probability`.

        Examples:
            >>> ct.Source({"": [0.5, 0.5]}, "01").log_loss("0110")
            1.0
        """
        data = self._to_score(x, unknown)
        nats = self.smoothed().log_probability(data, past=past, unknown=unknown)
        return -nats / math.log(2) / data.outcomes.size if nats else 0.0

    def score(self, x: Data, *, past: Data | None = None, unknown: Unknown = "error") -> Score:
        """Log-loss, perplexity and accuracy under the smoothed laws: in all, by sequence and by position.

        The arguments and errors are those of `log_probability`.

        Examples:
            >>> ct.fit("aab" * 100).score("aaba", past="aab").accuracy
            1.0
        """
        data, source = self._to_score(x, unknown), self.smoothed()
        located, codes = source._locate(data, past, unknown), data.outcomes.codes
        logs = np.empty(len(codes))

        def look_up(low: int, high: int) -> None:
            logs[low:high] = located.laws.logs_at(located.nodes[low:high], codes[low:high], len(codes))

        threads.map_slices("scoring", len(codes), look_up)
        if np.isnan(logs).any():  # a past without a law is either impossible or an error
            logs = source._position_logs(data, past, unknown)
        return Score(data.outcomes, *located, logs)

    def sample_many(
        self, count: int, n: int | None = None, *, past: Data | None = None, rng: Seed = None
    ) -> Sequences:
        """Draw many sequences: whole cases if the model has ends, and otherwise n symbols each.

        As in `sample`, the laws are not smoothed.

        Args:
            count: How many sequences.
            n: How many symbols in each. With ends it is only a limit, and need not be given.
            past: What came before each one. By default each is the start of a sequence.
            rng: A seed or a NumPy generator.

        Returns:
            The sequences without the past, and without `END`.

        Raises:
            OptionError: If the model has no ends and n is not given.
            ModelError: If the model needs more than a sequence's own past, or the sample would exceed 10⁹ symbols.

        Examples:
            >>> model = ct.fit(ct.Sequences(["abc", "ac"] * 50, ends=True))
            >>> sorted({"".join(case) for case in model.sample_many(20, rng=0)})
            ['abc', 'ac']
        """
        before = self._past(past)
        cases = sample_cases(self._chain(before), self.alphabet, before, count, n, as_generator(rng))
        cases.origin = replace(self.origin, options=self.origin.options.without("ends", "both_strands"))
        return cases

    def forecast(self, past: Data | None, steps: int) -> np.ndarray:
        """The law of each of the next symbols after a past, under the smoothed laws.

        It is exact: a sum over all that can come in between, and no simulation.

        Args:
            past: The history. None is the start of a sequence.
            steps: How many symbols to look ahead, up to 100,000.

        Returns:
            An array of shape (steps, k), whose rows sum to 1. With ends, the last column is the probability
            that the sequence has ended by that step.

        Raises:
            ModelError: If the model needs more than a sequence's own past, or its words hold over 10⁸ symbols.

        Examples:
            >>> ct.Source.from_markov([[0.9, 0.1], [0.5, 0.5]], "ab").forecast("b", 2)
            array([[0.5, 0.5],
                   [0.7, 0.3]])
        """
        require_whole("steps", steps, 1, most=MAX_STEPS)
        if (size := steps * len(self.alphabet)) > MAX_PROBABILITIES:
            raise OptionError(f"that is {size:,} probabilities, and the limit is {MAX_PROBABILITIES:,}")
        before = self._past(past)
        return self._forecaster(before).laws(before, steps)

    def remaining_length(self, past: Data | None = None) -> float:
        """The expected number of symbols between a past and the end of its sequence, under the smoothed laws.

        Args:
            past: The history. By default none, which gives the expected length of a whole sequence.

        Raises:
            ModelError: If the model has no ends, or cannot `forecast`.

        Examples:
            >>> ct.Source({"": {"a": 0.75, ct.END: 0.25}}).remaining_length("aa")
            3.0
        """
        if not self.alphabet.has_end:
            raise ModelError("this model has no ends, so its sequences never stop: read its data with ends")
        before = self._past(past)
        return self._forecaster(before).remaining(before)

    def impute(self, x: Data, *, draw: bool = False, padding: bool = False, rng: Seed = None) -> Sequences:
        """Fill each gap with its likeliest symbol, given all that comes before and after it in its sequence.

        The laws are smoothed, and the probabilities are exact: see `gap_probabilities`.

        Args:
            x: One sequence or many, with None or NaN for each gap.
            draw: Draw all the gaps of a sequence together from their joint law instead. Repeated, this is
                multiple imputation. The likeliest symbols of neighbouring gaps need not be likely together.
            padding: Also fill what is missing before a sequence's first symbol and after its last. By default
                that is taken for padding, and left.
            rng: A seed or a NumPy generator, to draw with.

        Returns:
            The same sequences, with their names, labels and weights. They hold `END` only if they did before.

        Raises:
            DataError: If a symbol is not in the alphabet, or one run of gaps allows over 2·10⁷ pasts in all.
            ModelError: If the model needs more than a sequence's own past.

        Examples:
            >>> "".join(ct.fit("aab" * 100).impute(["a", None, None, "a", "a", "b"])[0])
            'aabaab'
        """
        if rng is not None and not draw:
            raise OptionError("the likeliest symbols need no rng: give draw=True (--draw) to draw them")
        data = self._encode(x, with_outcomes=False)
        gaps, codes, _ = self._fill(data, padding, as_generator(rng) if draw else None, with_laws=False)
        if self.alphabet.has_end and not (isinstance(x, Sequences) and x.alphabet.has_end):
            data = self._encode(x, ends=False).without_ends()
        return gaps.filled(data, codes)

    def gap_probabilities(self, x: Data, *, padding: bool = False) -> np.ndarray:
        """The law of each missing symbol, given all that comes before and after it in its sequence.

        The arguments and errors are those of `impute`.

        Returns:
            An array of shape (gaps, k), with the gaps of all the sequences in order.

        Examples:
            >>> ct.Source.from_markov([[0.9, 0.1], [0.1, 0.9]], "ab").gap_probabilities(["a", None, "b"])
            array([[0.5, 0.5]])
        """
        return self._fill(self._encode(x, with_outcomes=False), padding, None, with_laws=True)[2]

    def _fill(
        self, data: Sequences, padding: bool, generator: np.random.Generator | None, with_laws: bool
    ) -> tuple[Gaps, np.ndarray, np.ndarray]:
        if padding and self.alphabet.has_end:
            raise OptionError(
                "with ends, a sequence stops at its last symbol, so there is no padding to fill"
            )
        gaps, forecaster = Gaps.of(data, padding), self._forecaster(self._past(None))
        if with_laws and (size := len(gaps.positions) * len(self.alphabet)) > MAX_PROBABILITIES:
            raise DataError(f"that is {size:,} probabilities, and the limit is {MAX_PROBABILITIES:,}")
        uniforms = np.empty(0) if generator is None else generator.random(len(gaps.positions))
        return gaps, *fill(forecaster.source, forecaster.automaton, data, gaps, uniforms, with_laws)

    def _forecaster(self, past: np.ndarray) -> Forecaster:
        return Forecaster.of(self.smoothed()._chain(past), self.alphabet.n_states)

    def _chain(self, past: np.ndarray) -> Laws:
        """The laws of all that may follow a past, in a tree for each phase, if nothing else decides them."""
        raise ModelError(f"a {type(self).__name__} needs more than a sequence's own past to look ahead")

    def _require_no_stimuli(self) -> None:
        if self.stimuli is not None:
            raise ModelError("a model of responses says nothing of its stimuli, so it cannot look ahead")

    @abstractmethod
    def _locate(self, data: Sequences, past: Data | None, unknown: Unknown) -> Located:
        """The law that each of the data's codes follows."""

    @abstractmethod
    def _arguments(self) -> tuple[Any, ...]:
        """Those that make it again, for pickling and equality."""

    def _slices_of_logs(
        self, data: Sequences, past: Data | None, unknown: Unknown, reduce: Callable[[np.ndarray], Any]
    ) -> list[Any]:
        """The log-probabilities of the data's codes after the first, in slices that each went through `reduce`."""
        laws, nodes, _ = self._locate(data, past, unknown)
        return [reduce(laws.logs_at(nodes[1:], data.outcomes.codes[1:]))]

    def _position_logs(self, data: Sequences, past: Data | None, unknown: Unknown) -> np.ndarray:
        """Laid out as the data's codes are, with 0 for each marker."""
        return np.concatenate([[0.0], *self._slices_of_logs(data, past, unknown, np.asarray)])

    def _laws_along(self, data: Sequences, past: Data | None, unknown: Unknown) -> tuple[Laws, np.ndarray]:
        """The node of each position, without the markers between sequences."""
        laws, nodes, _ = self._locate(data, past, unknown)
        return laws, np.delete(nodes, data.starts[:-1])

    def _sample_given(self, given: Data | None, n: int | None, past: Data | None, rng: Seed) -> np.ndarray:
        if self.stimuli is None:
            raise OptionError(
                "given is for a model of responses: to continue a sequence, give it as the past"
            )
        if given is None or n is not None:
            raise OptionError(
                "this model draws a response to each stimulus: give the stimuli as given (--given FILE), and no n"
            )
        laws, nodes = self._laws_along(self._encode(given, with_outcomes=False), past, "error")
        return self.alphabet.array[draw_at(laws, nodes, as_generator(rng))]

    def _encode(
        self, x: Data, unknown: Unknown = "error", *, with_outcomes: bool = True, ends: bool = True
    ) -> Sequences:
        """New data over the model's alphabets. A frame is read, and numbers are cut, as the training data was.

        Without outcomes it is only the past of what is to be predicted, and needs no responses. Without `ends`
        it is left open, even if the model has ends.
        """
        options = self.origin.options
        if isinstance(x, Frame) and self.origin.form == "table" and (len(x.columns) > 1 or options.sequence):
            x = read(x, like=self, unknown=unknown, response=None if with_outcomes else "")
        elif isinstance(options.bins, list) and not isinstance(x, Sequences):
            x = tokenize_any(x)
            if (numbers := as_numbers(x)) is not None:
                x, _ = cut(numbers, x.lengths, options.bins)
        if ends or not self.alphabet.has_end:
            data = as_sequences(x, self.context_alphabet, unknown)
        else:
            data = as_open(x, self.alphabet, unknown)
        if not with_outcomes or (self.stimuli is None and data.responses is None):
            return data
        if self.stimuli is None:
            raise DataError("this data has responses, and the model was fitted without any")
        if data.responses is None:
            raise DataError(
                "this model predicts responses, and the data has none: read it with response=, "
                "or give ct.Sequences(stimuli, responses=...)"
            )
        return data.with_responses(data.responses.over(self.alphabet, unknown))

    def _to_score(self, x: Data, unknown: Unknown) -> Sequences:
        """Data of nothing but unknown symbols would get a perfect score."""
        data = self._encode(x, unknown)
        if unknown == "gap" and data.summary.padding and not data.summary.symbols:
            raise DataError(f"no symbol of the data is in the alphabet {self.alphabet.preview()}")
        return data

    def _past(self, past: Data | None, unknown: Unknown = "error") -> np.ndarray:
        """Its codes, from a marker on."""
        if past is None:
            return np.array([len(self.context_alphabet)], self.context_alphabet.dtype)
        if isinstance(past, str):
            past = parse_past(past, self)
        symbols: Any = past if isinstance(past, Sequences) else self.context_alphabet.split(past)
        is_marked = isinstance(symbols, tuple | list) and len(symbols) and isinstance(symbols[0], Marker)
        try:
            data = self._encode(
                symbols[1:] if is_marked else symbols, unknown, with_outcomes=False, ends=False
            )
        except DataError as error:
            raise DataError(f"in the past, {str(error).removesuffix(GAP_ADVICE)}") from None
        if len(data) != 1:
            raise DataError(f"a past is one sequence, not {len(data):,}")
        if data.summary.ends:
            raise DataError("the past holds END, and nothing follows that")
        codes = data.codes.copy()
        is_start = codes == len(
            self.context_alphabet
        )  # gaps at the start were read as padding, and became starts
        if is_start.sum() > 1 or (is_marked and symbols[0] is Marker.GAP):
            codes[is_start] += 1
        return codes

    def _continued(self, data: Sequences, past: Data | None, unknown: Unknown) -> tuple[np.ndarray, int]:
        """The codes of the past and the data together, and where the data begins in them."""
        if past is None:
            return data.codes, 1
        if len(data) != 1:
            raise DataError(f"a past goes before one sequence, not {len(data):,}")
        before = self._past(past, unknown)
        return continued(before, data), len(before)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return hash((type(self), self.alphabet))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments()

    def __str__(self) -> str:
        return fit_for_console(seam.views.describe(self))

    def _repr_html_(self) -> str:
        return seam.views.source_html(self)
