"""How well a source foresees some data: in all, by sequence and by position."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from contexttree.data.records import count_records, record_names
from contexttree.data.sequences import Sequences
from contexttree.data.stretches import ranges
from contexttree.data.table import Table
from contexttree.data.words import spellings, symbol_code
from contexttree.errors import DataError, require_whole
from contexttree.models.laws import Laws
from contexttree.trees.rows import Rows, distinct, sum_by_key, whole

MAX_PROBABILITIES = 500_000_000
MAX_ROWS = 10_000_000


class Located(NamedTuple):
    """Which law each position of some data follows."""

    laws: Laws
    nodes: np.ndarray
    """For each of the data's codes."""
    spell: Callable[[np.ndarray], list[str]]
    """Gives the contexts of some nodes, as text."""


def check_size(positions: int, width: int) -> None:
    if (size := positions * width) > MAX_PROBABILITIES:
        raise DataError(
            f"that is {size:,} probabilities, and the limit is {MAX_PROBABILITIES:,}: ask for the top few"
        )


@dataclass(frozen=True, repr=False)
class Score:
    """How well a model's smoothed laws foresee some data. `score` returns one.

    Gaps count for nothing. The totals follow the sequences' weights or frequencies.

    Examples:
        >>> score = ct.fit("aab" * 100).score("aabaaa")
        >>> round(score.accuracy, 2), score.surprise.shape
        (0.83, (6,))
    """

    data: Sequences
    _laws: Laws
    _nodes: np.ndarray
    _spell: Callable[[np.ndarray], list[str]]
    _logs: np.ndarray
    """Like the nodes, it has an item for each of the data's codes."""

    @property
    def log_probability(self) -> float:
        """ln P(data) in nats, under the smoothed laws: it is `model.smoothed().log_probability(data)`."""
        return self._total(self._logs)

    @property
    def log_loss(self) -> float:
        """Bits a symbol; 0 if there is none."""
        return -self.log_probability / math.log(2) / self.data.size if self.log_probability else 0.0

    @property
    def perplexity(self) -> float:
        """2 to the power of `log_loss`: the size of an alphabet whose uniform law would cost as much."""
        return 2**self.log_loss

    @property
    def accuracy(self) -> float:
        """The share of symbols that were the likeliest."""
        return self._total(self._guesses == self.data.codes) / (self.data.size or 1)

    @property
    def surprise(self) -> np.ndarray:
        """The bits that each position cost, with the sequences end to end."""
        return 0.0 - np.delete(self._logs, self.data.starts[:-1]) / math.log(2)

    def by_sequence(self, worst: int | None = None) -> Table:
        """A row for each sequence, in order; or for the `worst` few, by falling log-loss.

        Examples:
            >>> score = ct.fit("aab" * 100).score("aabaaa")
            >>> score.by_sequence().columns
            ['sequence', 'symbols', 'log_loss', 'perplexity', 'accuracy']
        """
        sizes = self.data.usable()
        losses = 0.0 - self._each(self._logs) / math.log(2) / np.maximum(sizes, 1)
        rows = worst_rows(losses, worst)
        return Table.of(
            sequence=record_names(self.data)[rows],
            symbols=sizes[rows],
            log_loss=losses[rows],
            perplexity=2 ** losses[rows],
            accuracy=(self._each(self._guesses == self.data.codes) / np.maximum(sizes, 1))[rows],
        )

    def by_position(self, worst: int | None = None) -> Table:
        """A row for each symbol, counting positions from 1; or for the `worst` few, by falling surprise.

        Examples:
            >>> score = ct.fit("aab" * 100).score("aabaaa")
            >>> score.by_position(worst=1)["position"]
            [6]
        """
        data, alphabet = self.data, self.data.alphabet
        places = np.flatnonzero(data.codes < len(alphabet))
        places = places[worst_rows(-self._logs[places], worst)]
        sequences = data.starts.searchsorted(places) - 1
        nodes, slots = np.unique(self._nodes[places], return_inverse=True)
        contexts = np.array(self._spell(nodes), object)
        return Table.of(
            sequence=record_names(data)[sequences],
            position=places - data.starts[sequences],
            context=contexts[slots],
            symbol=alphabet.array[data.codes[places]],
            expected=alphabet.array[self._guesses[places]],
            bits=0.0 - self._logs[places] / math.log(2),
        )

    def by_window(self, window: int, worst: int | None = None) -> Table:
        """A row for each stretch of `window` positions, in each sequence's own coordinates.

        Windows do not overlap, and the last of a sequence may be shorter. One that holds only gaps has no row.
        Of DNA read with both strands, only the forward one has rows.

        Args:
            window: The number of positions in a window, gaps included.
            worst: Only so many rows, by falling log-loss.

        Returns:
            The columns `sequence`; `start` and `end`, such that the window is x[start:end], as in a bedGraph
            file; `symbols`, how many it holds; and `log_loss`, in bits a symbol.

        Raises:
            DataError: If there would be more than ten million rows.

        Examples:
            >>> genome = ct.read(ct.example())
            >>> ct.fit(genome).score(genome).by_window(20_000)["end"]
            [20000, 40000, 48502]
        """
        require_whole("window", window, 1)
        data, records = self.data, count_records(self.data)
        counts = -(-data.lengths[:records] // window)
        sequences, starts = np.arange(records).repeat(counts), ranges(np.zeros_like(counts), counts) * window
        # A window's sum may run on into the next sequence's marker, which counts for nothing.
        firsts, stop = data.starts[sequences] + 1 + starts, data.starts[records]
        sizes = np.add.reduceat(data.codes[:stop] < len(data.alphabet), firsts, dtype=np.int64)
        losses = 0.0 - np.add.reduceat(self._logs[:stop], firsts) / math.log(2) / np.maximum(sizes, 1)
        rows = np.flatnonzero(sizes)
        rows = rows[worst_rows(losses[rows], worst)]
        return Table.of(
            sequence=record_names(data)[sequences[rows]],
            start=starts[rows],
            end=np.minimum(starts + window, data.lengths[sequences])[rows],
            symbols=sizes[rows],
            log_loss=losses[rows],
        )

    def residuals(self, worst: int | None = None) -> Table:
        """For each context and symbol: its `observed` and `expected` counts, and Pearson's `residual`.

        Under the right law a residual is about standard normal, once the expected count is above 5 or so.
        Over more than 32 symbols, a context's rows are its 32 likeliest symbols and those that follow it.

        Args:
            worst: Only so many rows, by falling absolute residual.

        Examples:
            >>> score = ct.fit("aab" * 100).score("aabaaa")
            >>> score.residuals(worst=1)["context"]
            ['aa']
        """
        events, k, alphabet = self._events, self._laws.rows.k, self.data.alphabet
        reached = np.flatnonzero(events.sizes)
        likely = self._laws.likeliest(reached, 32)[0] + k * reached[:, None]
        nodes, symbols = np.divmod(distinct(events.keys, likely), k)
        chances = self._laws.at(nodes, symbols).clip(max=1)
        observed, expected = events.at(nodes, symbols), events.totals[nodes] * chances
        with np.errstate(divide="ignore", invalid="ignore"):  # a source may be certain, rightly or not
            residuals = (observed - expected) / np.sqrt(expected * (1 - chances))
        residuals[np.isclose(observed, expected, rtol=1e-12, atol=0)] = 0
        rows = worst_rows(abs(residuals), worst)
        each, slots = np.unique(nodes[rows], return_inverse=True)
        return Table.of(
            context=np.array(self._spell(each), object)[slots],
            symbol=alphabet.array[symbols[rows]],
            observed=whole(observed[rows]),
            expected=expected[rows],
            residual=residuals[rows],
        )

    def calibration(self, bins: int = 10, symbol: Any = None) -> Table:
        """Whether forecasts come true as often as they say: a row for each class of probability that has any.

        Args:
            bins: Into how many equal classes to cut the probabilities.
            symbol: Whose forecasts. By default, those of each position's likeliest symbol.

        Examples:
            >>> score = ct.fit("aab" * 100).score("aabaaa")
            >>> score.calibration().columns
            ['low', 'high', 'count', 'predicted', 'observed']
        """
        require_whole("bins", bins, 1)
        events = self._events
        nodes = np.flatnonzero(events.sizes)
        if symbol is None:
            symbols = self._guess_at[nodes].astype(np.int64)
        else:
            symbols = np.full(len(nodes), symbol_code(self.data.alphabet, symbol))
        chances, totals = self._laws.at(nodes, symbols), events.totals[nodes]
        classes, slots = np.unique(np.floor(chances * bins + 1e-9).clip(max=bins - 1), return_inverse=True)
        counts = np.bincount(slots, totals)
        return Table.of(
            low=classes / bins,
            high=(classes + 1) / bins,
            count=whole(counts),
            predicted=np.bincount(slots, totals * chances) / counts,
            observed=np.bincount(slots, events.at(nodes, symbols)) / counts,
        )

    def confusion(self, top: int = 12) -> Table:
        """How often each symbol came (a row) when each was the likeliest (a column).

        Args:
            top: Only the commonest symbols get their own row and column; the others share those of "…".

        Examples:
            >>> score = ct.fit("aab" * 100).score("aabaaa")
            >>> score.confusion()["predicted b"]
            [1, 1]
        """
        require_whole("top", top, 1)
        events, k, names = self._events, self._laws.rows.k, spellings(self.data.alphabet)
        kept = np.sort(np.argsort(-np.bincount(events.symbols, events.values, k), kind="stable")[:top])
        labels, places = [names[code] for code in kept], np.full(k, len(kept))
        if top < k:
            labels.append("…")
        if len(labels) ** 2 > MAX_ROWS:
            raise DataError(f"that is {len(labels) ** 2:,} counts, and the limit is {MAX_ROWS:,}: lower top")
        places[kept] = np.arange(len(kept))
        matrix = np.zeros((len(labels), len(labels)))
        np.add.at(matrix, (places[self._guess_at[events.owners]], places[events.symbols]), events.values)
        columns = {f"predicted {label}": column for label, column in zip(labels, whole(matrix), strict=True)}
        return Table.of(actual=labels, **columns)

    def __repr__(self) -> str:
        return f"<Score: {self.log_loss:.6g} bits a symbol, accuracy {self.accuracy:.4g}>"

    @cached_property
    def _guesses(self) -> np.ndarray:
        return self._guess_at[self._nodes]

    @cached_property
    def _events(self) -> Rows:
        """The data's counts, each at the node that predicted it."""
        data, k = self.data, self._laws.rows.k
        counted, weights = data.codes < k, data.multiplicities()
        if weights is not None:
            weights = np.repeat(weights, data.lengths + 1)
            weights = weights[counted := counted & (weights > 0)]
        if not counted.any():
            raise DataError("the data is empty: it holds no symbol")
        keys = self._nodes[counted].astype(np.int64) * k + data.codes[counted]
        return Rows.from_keys(k, len(self._laws.tree), *sum_by_key(keys, weights))

    @cached_property
    def _guess_at(self) -> np.ndarray:
        guesses = np.zeros(len(self._laws.tree), self.data.codes.dtype)
        reached = np.flatnonzero(np.bincount(self._nodes))
        guesses[reached] = self._laws.likeliest(reached, 1)[0][:, 0]
        return guesses

    def _each(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.data.starts[:-1], dtype=float)

    def _total(self, values: np.ndarray) -> float:
        if (multiplicities := self.data.multiplicities()) is None:
            return float(values.sum())
        return float(self._each(values)[multiplicities > 0] @ multiplicities[multiplicities > 0])


def worst_rows(losses: np.ndarray, worst: int | None) -> np.ndarray:
    if worst is not None:
        require_whole("worst", worst, 1)
    if (size := min(worst or len(losses), len(losses))) > MAX_ROWS:
        raise DataError(f"that is {size:,} rows, and the limit is {MAX_ROWS:,}: ask for the worst few")
    if worst is None or not size:
        return np.arange(size)
    rows = np.flatnonzero(losses >= np.partition(losses, -size)[-size])
    return rows[np.argsort(-losses[rows], kind="stable")[:size]]
