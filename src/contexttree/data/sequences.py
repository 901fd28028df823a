"""Many sequences over one alphabet."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np

from contexttree.data.alphabet import Alphabet, Marker, Symbol
from contexttree.data.binning import as_numbers, cut
from contexttree.data.covariates import Columns, Covariate, as_covariates
from contexttree.data.packing import Unknown, pack, require_size, with_ends
from contexttree.data.stretches import stretches
from contexttree.data.summary import DataSummary, Origin
from contexttree.data.tokens import (
    ArrayLike,
    Frame,
    Tokens,
    look_like_sequences,
    materialize,
    tokenize,
    tokenize_any,
)
from contexttree.errors import DataError, OptionError, require_choice, require_whole
from contexttree.runtime.threads import slices

type Item = Symbol | Marker | float | np.generic | None
type Data = Iterable[Item] | Iterable[Iterable[Item]] | ArrayLike | Frame | Tokens
"""One sequence, as a string, list or array; or many, as a list of those, a 2-D array or `Sequences`."""

_MAKE_SEQUENCES = "use ct.Sequences(strings) to make each a sequence"
_NO_ENDS = "ends do not go with responses: a model of responses says nothing of when its stimuli stop"


class Sequences:
    """Any number of sequences over one alphabet. `None` and NaN are gaps.

    Args:
        sequences: Strings, lists or arrays, one for each sequence.
        alphabet: The symbols, in the order of every law. By default those that occur, sorted.
        unknown: What a symbol outside the alphabet is: an "error" or a "gap".
        vocabulary: Cap the alphabet at this size. The rarest symbols, and any new ones that a model meets
            later, become one symbol: "<unk>", or "�" among characters.
        ends: The sequences are whole cases: each is followed by one more symbol, `END`, which a model then
            predicts like any other. Gaps after a sequence's last symbol are dropped. An alphabet that holds `END`
            implies it, unless False says that these cases are still running.
        weights: How much each sequence counts, rescaled so that the sample size stays the same.
        frequencies: How many times each sequence was seen.
        labels: The group of each sequence.
        names: What to call each sequence in results and messages.
        responses: For each sequence, the response at each of its positions. The sequences are then stimuli: a
            model predicts each response from the stimuli before it. A trial that lacks either is not counted.
        covariates: A mapping from names, or a frame. Each has one value for each sequence, or a list for each
            sequence, or a value for each position of all the sequences in turn. Text makes a category.

    Attributes:
        alphabet: The symbols, in the order of every law.
        origin: How the data was read, if it came through `read`.

    Raises:
        DataError: If an item is no string or integer, or is outside the alphabet.
        OptionError: If both weights and frequencies are given, or both an alphabet and a vocabulary.

    Examples:
        >>> data = ct.Sequences(["abba", ["a", None, "b"]], labels=["x", "y"])
        >>> data
        <Sequences: 2 with 6 symbols from {'a', 'b'}>
        >>> data[1].tolist(), data.lengths.tolist()
        (['a', None, 'b'], [4, 3])
        >>> ct.Sequences(["ab"], ends=True)[0].tolist()
        ['a', 'b', END]
    """

    codes: np.ndarray
    """Every position's code, with a start marker before each sequence, so that every past has an end."""
    starts: np.ndarray
    """The index in `codes` of each sequence's marker, and then the length of `codes`."""
    responses: Sequences | None = None
    """Laid out as the sequences themselves are, over an alphabet of their own."""

    def __init__(
        self,
        sequences: Iterable[Any] | Tokens,
        alphabet: Iterable[Symbol] | None = None,
        *,
        unknown: Unknown = "error",
        vocabulary: int | None = None,
        ends: bool | None = None,
        weights: Iterable[float] | None = None,
        frequencies: Iterable[float] | None = None,
        labels: Iterable[Any] | None = None,
        names: Sequence[Any] | np.ndarray | None = None,
        responses: Iterable[Any] | Tokens | None = None,
        covariates: Columns | None = None,
    ) -> None:
        require_choice("unknown", unknown, get_args(Unknown))
        if isinstance(sequences, str | bytes):
            raise DataError("Sequences takes many sequences: put a single one in a list")
        tokens = sequences if isinstance(sequences, Tokens) else tokenize(materialize(sequences))
        count = len(tokens.lengths)
        self.names = _one_each("names", names, count, object)
        self.labels = _one_each("labels", labels, count, object)
        self.origin = Origin()
        declared = None if alphabet is None else Alphabet(alphabet)
        self.alphabet, self.codes, self.starts = self._pack(tokens, declared, unknown, ends)
        if weights is not None and frequencies is not None:
            raise OptionError("give weights or frequencies, not both")
        self.weights = self._amounts("weights", weights)
        self.frequencies = self._amounts("frequencies", frequencies)
        if vocabulary is not None:
            if declared is not None:
                raise OptionError("give an alphabet or a vocabulary size, not both")
            self._cap(vocabulary)
        if responses is not None:
            self.responses = self._aligned(responses)
        self.covariates: dict[str, Covariate] = (
            {} if covariates is None else as_covariates(covariates, tokens.lengths)
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: Any) -> Any:
        """One sequence as an array of symbols or, for a slice, a mask or many indices, a selection."""
        if not isinstance(index, int | np.integer):
            return self._select(np.arange(len(self))[index])
        index = range(len(self))[index]
        codes = self.codes[self.starts[index] + 1 : self.starts[index + 1]]
        if codes.max(initial=0) < len(self.alphabet):
            return self.alphabet.array[codes]
        return np.array([*self.alphabet, None, None], object)[codes]

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        symbols = self.summary.symbols - self.summary.ends
        return f"<Sequences: {len(self):,} with {symbols:,} symbols from {self.alphabet.preview()}>"

    @property
    def context_alphabet(self) -> Alphabet:
        """The same as `alphabet`, under the name that a model gives it."""
        return self.alphabet

    @property
    def outcomes(self) -> Sequences:
        """What a model predicts: the responses if there are any, and otherwise the sequences themselves."""
        if self.responses is None:
            return self
        return self._with(alphabet=self.responses.alphabet, codes=self.responses.codes, responses=None)

    def with_responses(self, responses: Iterable[Any] | Tokens | None) -> Self:
        """The same sequences with other responses, or with none."""
        return self._with(responses=None if responses is None else self._aligned(responses))

    def with_covariates(self, covariates: Columns | None) -> Self:
        """The same sequences with other covariates, or with none.

        Examples:
            >>> ct.Sequences(["ab", "bb"]).with_covariates({"age": [31, 45]}).covariates
            {'age': <Covariate: a number, fixed>}
        """
        if covariates is not None:
            return self._with(covariates=as_covariates(covariates, self.without_ends().lengths))
        options = self.origin.options.without("covariates", "categories", "elapsed")
        return self._with(covariates={}, origin=replace(self.origin, options=options))

    @property
    def lengths(self) -> np.ndarray:
        """The number of positions in each sequence, gaps and any `END` included."""
        return np.diff(self.starts) - 1

    @property
    def size(self) -> float:
        """The number of symbols, any `END` among them, each counted by its sequence's weight or frequency."""
        multiplicities = self.multiplicities()
        return self.summary.symbols if multiplicities is None else float(self.usable() @ multiplicities)

    def name(self, index: int) -> str:
        """What a message calls a sequence: by its name, or else by its number from 1."""
        return f"sequence {index + 1}" if self.names is None else f"sequence {self.names[index]!r:.60}"

    def groups(self) -> dict[Symbol, Self]:
        """The sequences of each label, all over the same alphabet, with the labels in sorted order.

        Raises:
            DataError: If any sequence has no label.

        Examples:
            >>> groups = ct.Sequences(["ab", "ba", "bb"], labels=["x", "y", "x"]).groups()
            >>> {label: len(members) for label, members in groups.items()}
            {'x': 2, 'y': 1}
        """
        if self.labels is None:
            raise DataError("the sequences have no labels: pass labels=, or read a table with label=")
        labels = Sequences([self.labels])
        codes = labels.codes[1:]
        if (missing := np.flatnonzero(codes >= len(labels.alphabet))).size:
            raise DataError(f"{self.name(missing[0])} has no label")
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        return dict(zip(labels.alphabet, map(self._select, members), strict=False))

    def over(self, alphabet: Iterable[Symbol], unknown: Unknown = "error") -> Self:
        """The same sequences over another alphabet. They gain or lose their `END` as it does.

        Args:
            alphabet: The new symbols, in order.
            unknown: What a symbol outside them is: an "error" or a "gap".

        Raises:
            DataError: If a symbol is outside the alphabet, and `unknown` is "error".

        Examples:
            >>> ct.Sequences(["abc"]).over("ac", unknown="gap")[0].tolist()
            ['a', None, 'c']
        """
        require_choice("unknown", unknown, get_args(Unknown))
        if (alphabet := Alphabet(alphabet)) == self.alphabet:
            return self
        tokens, gains_ends = self.as_tokens(), alphabet.has_end and not self.alphabet.has_end
        if self.alphabet.has_end and not alphabet.has_end:
            tokens = with_ends(tokens, False)
        if gains_ends and self.responses is not None:
            raise OptionError(_NO_ENDS)
        alphabet, codes, starts = self._pack(tokens, alphabet, unknown, gains_ends)
        return self._with(alphabet=alphabet, codes=codes, starts=starts)

    def without_ends(self) -> Self:
        """The same sequences with no `END`, in them or in their alphabet.

        Examples:
            >>> ct.Sequences(["ab"], ends=True).without_ends()
            <Sequences: 1 with 2 symbols from {'a', 'b'}>
        """
        return self.over(self.alphabet.with_end(False))

    def as_tokens(self) -> Tokens:
        """The symbols, ready to be packed again."""
        meanings = [*self.alphabet, None, None]
        return Tokens(np.delete(self.codes, self.starts[:-1]), self.lengths, meanings.__getitem__)

    def usable(self, skip: int = 0) -> np.ndarray:
        """How many symbols of each sequence directly follow at least `skip` others."""
        if not self._missing:
            return np.maximum(self.lengths - skip, 0)
        markers = np.flatnonzero(self.codes >= len(self.alphabet))
        stretches = np.diff(markers, append=len(self.codes)) - 1
        return np.add.reduceat(np.maximum(stretches - skip, 0), np.searchsorted(markers, self.starts[:-1]))

    def too_short(self, skip: int) -> int:
        """How many sequences have symbols, but none that directly follows `skip` others."""
        return int(np.count_nonzero(self.usable()) - np.count_nonzero(self.usable(skip))) if skip else 0

    def weighted_codes(self, skip: int = 0) -> tuple[np.ndarray, np.ndarray | None]:
        """The codes of the sequences that count, and a weight for each position unless all are 1."""
        if (multiplicities := self.multiplicities(skip)) is None:
            return self.codes, None
        if not multiplicities.any():
            raise DataError(f"the {self.summary.weighting} are all 0")
        counted = self if multiplicities.all() else self[multiplicities > 0]
        return counted.codes, np.repeat(multiplicities[multiplicities > 0], counted.lengths + 1)

    def followed_by(self, other: Sequences) -> Self:
        """These sequences and then the others, which have the same alphabet."""
        if any(data.responses is not None or data.covariates for data in (self, other)):
            raise DataError(
                "sequences with responses or covariates cannot be joined: read their tables together"
            )
        require_size(len(self.codes) + len(other.codes))
        codes = np.append(self.codes, other.codes)
        starts = np.append(self.starts[:-1], other.starts + len(self.codes))
        codes.flags.writeable = starts.flags.writeable = False
        columns: dict[str, Any] = {"names": None, "labels": None}
        for name in ("weights", "frequencies"):
            amounts = [(getattr(data, name), len(data)) for data in (self, other)]
            if any(given is not None for given, _ in amounts):
                columns[name] = np.concatenate(
                    [np.ones(n) if given is None else given for given, n in amounts]
                )
        return self._with(codes=codes, starts=starts, origin=self.origin.joined(other.origin), **columns)

    def multiplicities(self, skip: int = 0) -> np.ndarray | None:
        """What one position of each sequence adds to a count, or None if that is always 1."""
        if self.weights is None:
            return self.frequencies
        sizes = np.where(self.weights > 0, self.usable(skip), 0)
        if not sizes.any():
            return self.weights
        return on_grid(self.weights * (sizes.sum() / (sizes @ self.weights)), sizes.sum())

    @cached_property
    def summary(self) -> DataSummary:
        """The numbers of sequences, symbols and gaps, and how the data was read."""
        gaps = 0
        if self._missing:
            k, size = len(self.alphabet), len(self.codes)
            # By slices, as a mask of a whole genome would take more memory than all of its fit.
            changes = [a + np.flatnonzero(np.diff(self.codes[a : b + 1] > k)) for a, b in slices(0, size)]
            ends = np.concatenate([*changes, size - 1 + np.flatnonzero(self.codes[-1:] > k)])
            before, last = ends[::2], ends[1::2]  # of each run of gaps
            gaps = int((last - before)[~np.isin(last + 1, self.starts)].sum())
        symbols = len(self.codes) - len(self) - self._missing
        weighting = None
        if self.weights is not None:
            weighting = "weights"
        elif self.frequencies is not None:
            weighting = "frequencies"
        ended = 0
        if self.alphabet.has_end:
            ended = int(np.count_nonzero(self.codes[self.starts[1:] - 1] == self.alphabet.n_states))
        return DataSummary(len(self), symbols, gaps, self._missing - gaps, weighting, self.origin, ended)

    @cached_property
    def _missing(self) -> int:
        parts = (self.codes[low:high] for low, high in slices(0, len(self.codes)))
        return sum(int(np.count_nonzero(part >= len(self.alphabet))) for part in parts) - len(self)

    def _pack(
        self, tokens: Tokens, alphabet: Alphabet | None, unknown: Unknown, ends: bool | None
    ) -> tuple[Alphabet, np.ndarray, np.ndarray]:
        if alphabet is not None and alphabet.other is not None and unknown == "error":
            meaning, standing_for = tokens.meaning, alphabet.standing_for
            if meaning is chr and len(tokens.values) and not alphabet.is_characters:
                raise DataError(
                    "the symbols are words, and a string is read letter by letter: give a list of words"
                )
            tokens = tokens._replace(meaning=lambda value: standing_for(meaning(value)))
        if ends or (ends is None and alphabet is not None and alphabet.has_end):
            tokens = with_ends(tokens)
            alphabet = None if alphabet is None else alphabet.with_end()
        return pack(tokens, alphabet, unknown, self.name)

    def _aligned(self, responses: Iterable[Any] | Tokens) -> Sequences:
        """With a gap wherever the stimulus is missing."""
        own = responses if isinstance(responses, Sequences) else Sequences(responses)
        if self.alphabet.has_end or own.alphabet.has_end:
            raise OptionError(_NO_ENDS)
        if len(own) != len(self):
            raise DataError(f"there are {len(self):,} sequences but {len(own):,} of responses")
        if (wrong := np.flatnonzero(own.lengths != self.lengths)).size:
            sizes = f"{self.lengths[wrong[0]]:,} stimuli but {own.lengths[wrong[0]]:,} responses"
            raise DataError(f"{self.name(int(wrong[0]))} has {sizes}")
        codes, k = own.codes.copy(), len(own.alphabet)
        codes[(self.codes >= len(self.alphabet)) & (codes < k)] = k + 1
        codes.flags.writeable = False
        return own._with(codes=codes)

    def _cap(self, size: int) -> None:
        require_whole("vocabulary", size, 2)
        k, amounts = len(self.alphabet), self.multiplicities()
        counts = np.bincount(self.codes, None if amounts is None else amounts.repeat(self.lengths + 1), k)
        vocabulary = self.alphabet.commonest(counts[:k], size)
        self.alphabet, self.codes = vocabulary, self.over(vocabulary).codes

    def _amounts(self, kind: str, given: Any) -> np.ndarray | None:
        if (amounts := _one_each(kind, given, len(self), np.float64)) is None:
            return None
        is_good = (amounts >= 0) & (amounts < 2**53) & ((amounts == np.round(amounts)) | (kind == "weights"))
        if not is_good.all():
            index = int(is_good.argmin())
            numbers = "numbers" if kind == "weights" else "whole numbers"
            raise DataError(
                f"{kind} must be {numbers}, 0 or more, and {self.name(index)} has {amounts[index]}"
            )
        return amounts

    def _select(self, indices: np.ndarray) -> Self:
        sizes = np.diff(self.starts)[indices]
        starts = np.concatenate(([0], np.cumsum(sizes)))
        codes = stretches(self.codes, self.starts[indices], sizes)
        codes.flags.writeable = starts.flags.writeable = False
        columns = {name: getattr(self, name) for name in ("names", "labels", "weights", "frequencies")}
        chosen = {name: column[indices] for name, column in columns.items() if column is not None}
        if self.responses is not None:
            chosen["responses"] = self.responses._select(indices)
        chosen["covariates"] = {name: own.select(indices) for name, own in self.covariates.items()}
        return self._with(codes=codes, starts=starts, **chosen)

    def _with(self, **changes: Any) -> Self:
        other = copy.copy(self)
        for cached in ("summary", "_missing"):
            vars(other).pop(cached, None)
        vars(other).update(changes)
        return other


def as_sequences(
    data: Data, alphabet: Iterable[Symbol] | None = None, unknown: Unknown = "error", ends: bool | None = None
) -> Sequences:
    """A string, a flat list or a 1-D array is one sequence; a list of lists or a 2-D array is many."""
    if isinstance(data, Sequences):
        return data if alphabet is None else data.over(alphabet, unknown)
    if alphabet is None and isinstance(data, str) and _names_a_file(data):
        raise DataError(
            f"{data!r} names a file, and a string is itself a sequence: read the file with ct.read"
        )
    tokens = data if isinstance(data, Tokens) else tokenize_any(data)
    known = alphabet if isinstance(alphabet, Alphabet) else None
    if known and known.is_characters and len(tokens.lengths) == 1 and len(tokens.values):
        first = map(tokens.meaning, tokens.values[:5].tolist())
        if all(isinstance(item, str) and len(item) > 1 for item in first):
            raise DataError(f"the symbols are characters, and this is a list of strings: {_MAKE_SEQUENCES}")
    if known and known.edges and (numbers := as_numbers(tokens)) is not None:
        tokens, _ = cut(numbers, tokens.lengths, known.edges)
    sequences = Sequences(tokens, alphabet, unknown=unknown, ends=ends)
    if (
        alphabet is None
        and len(sequences) == 1
        and look_like_sequences(sequences.alphabet, len(tokens.values))
    ):
        raise DataError(
            "this is a list of long strings, nearly all different, and each would be one symbol: "
            f"{_MAKE_SEQUENCES}, or declare an alphabet"
        )
    return sequences


def on_grid(weights: np.ndarray, total: float) -> np.ndarray:
    """Rounded so that every sum up to the total is exact, and no result depends on the order of counting."""
    grid = 2.0 ** (round(total).bit_length() - 52)
    return np.maximum(np.round(weights / grid), weights > 0) * grid


def _names_a_file(text: str) -> bool:
    with suppress(OSError):
        return len(text) < 1000 and "." in text and Path(text).is_file()
    return False


def _one_each(kind: str, given: Any, count: int, dtype: type) -> np.ndarray | None:
    if given is None:
        return None
    try:
        array: np.ndarray = np.array(materialize(given), dtype)
    except (TypeError, ValueError) as error:
        raise DataError(f"cannot use the {kind}: {error}") from None
    if array.shape != (count,):
        raise DataError(f"there are {count:,} sequences but {array.size:,} {kind}")
    return array
