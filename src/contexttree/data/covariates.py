"""Covariates: numbers or categories that travel with the symbols."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from contexttree.data.tokens import ArrayLike, Frame, factorize
from contexttree.errors import DataError

type Columns = Mapping[str, Any] | Frame
"""For each name: a value for each sequence, a list for each sequence, or a value for each position in turn."""


@dataclass(frozen=True, eq=False, repr=False)
class Covariate:
    """One column of values, with NaN for a missing one."""

    values: np.ndarray
    """Laid out as the codes of `Sequences` are. In a marker's place is the value that the sequence opens with."""
    starts: np.ndarray
    levels: tuple[str, ...] | None = None
    """Of a category, whose values are then indices among them."""

    @classmethod
    def at_positions(cls, values: np.ndarray, lengths: np.ndarray, levels: tuple[str, ...] | None) -> Self:
        firsts = np.cumsum(lengths) - lengths
        openings = np.where(lengths > 0, np.append(values, np.nan)[firsts], np.nan)
        return cls(np.insert(values, firsts, openings), np.append(0, np.cumsum(lengths + 1)), levels)

    @classmethod
    def of_sequences(cls, values: np.ndarray, lengths: np.ndarray, levels: tuple[str, ...] | None) -> Self:
        return cls(values.repeat(lengths + 1), np.append(0, np.cumsum(lengths + 1)), levels)

    @property
    def openings(self) -> np.ndarray:
        """The value that each sequence opens with."""
        return self.values[self.starts[:-1]]

    @cached_property
    def changes(self) -> np.ndarray:
        """For each sequence, whether it ever has another value than the one that it opens with."""
        differs = (self.values != self.openings.repeat(np.diff(self.starts))) & ~np.isnan(self.values)
        return np.logical_or.reduceat(differs, self.starts[:-1])

    def select(self, indices: np.ndarray) -> Self:
        """Of these sequences."""
        sizes = np.diff(self.starts)[indices]
        starts = np.append(0, np.cumsum(sizes))
        places = np.repeat(self.starts[indices] - starts[:-1], sizes) + np.arange(starts[-1])
        return replace(self, values=self.values[places], starts=starts)

    def laid_out(self, starts: np.ndarray) -> Self:
        """For the same sequences when each may have gained an end, or lost its last positions."""
        if np.array_equal(starts, self.starts):
            return self
        sizes = np.diff(starts)
        steps = np.arange(starts[-1]) - starts[:-1].repeat(sizes)
        places = np.where(
            steps < np.diff(self.starts).repeat(sizes), self.starts[:-1].repeat(sizes) + steps, -1
        )
        return replace(self, values=np.append(self.values, np.nan)[places], starts=starts)

    def held(self, starts: np.ndarray) -> Self:
        """For the same sequences at other lengths. Past its last position, each keeps its last value."""
        sizes = np.diff(starts)
        places = np.arange(starts[-1]) + (self.starts[:-1] - starts[:-1]).repeat(sizes)
        values = self.values[np.minimum(places, self.starts[1:].repeat(sizes) - 1)]
        return replace(self, values=values, starts=starts)

    def __repr__(self) -> str:
        kind = "a number" if self.levels is None else f"{len(self.levels):,} levels"
        return f"<Covariate: {kind}, {'changing' if self.changes.any() else 'fixed'}>"


def as_covariates(columns: Columns, lengths: np.ndarray) -> dict[str, Covariate]:
    """The covariates of sequences of these lengths. Numbers stay numbers, and text makes a category."""
    if not isinstance(columns, Mapping | Frame):
        raise DataError(
            f"covariates need names: give a mapping from names to values, or a frame, not a {type(columns).__name__}"
        )
    named: Any = columns
    names = columns.keys() if isinstance(columns, Mapping) else columns.columns
    return {str(name): _covariate(str(name), named[name], lengths) for name in names}


def spell_level(value: Any) -> str:
    """3, 3.0 and "3" are one level."""
    return str(value).removesuffix(".0") if isinstance(value, Real) else str(value)


def is_many(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes)


def _covariate(name: str, given: Any, lengths: np.ndarray) -> Covariate:
    if isinstance(given, Covariate):
        if len(given.starts) != len(lengths) + 1:
            raise DataError(f"the covariate {name!r} belongs to other sequences")
        return given
    array = _as_array(given if is_many(given) else [given])
    if array.ndim == 1 and not (len(array) and is_many(array[0])):
        if len(array) == len(lengths):
            return Covariate.of_sequences(*_with_lengths(name, array, lengths))
        if len(array) != lengths.sum():
            raise DataError(
                f"the covariate {name!r} has {len(array):,} values: it needs one for each of the "
                f"{len(lengths):,} sequences, or for each of their {lengths.sum():,} positions"
            )
        return Covariate.at_positions(*_with_lengths(name, array, lengths))
    if len(array) != len(lengths):
        raise DataError(
            f"there are {len(lengths):,} sequences but {len(array):,} lists of the covariate {name!r}"
        )
    rows = [_as_array(row if is_many(row) else [row]) for row in array]
    for index, (row, length) in enumerate(zip(rows, lengths.tolist(), strict=True)):
        if row.shape != (length,):
            raise DataError(
                f"sequence {index + 1} has {length:,} positions but {row.size:,} values of the covariate {name!r}"
            )
    return Covariate.at_positions(*_with_lengths(name, np.concatenate(rows), lengths))


def _as_array(values: Any) -> np.ndarray:
    """Numbers as they are, and anything else as objects, so that no number turns into text."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), None, values.data)  # type: ignore[call-overload]
    if isinstance(values, list | tuple | range) or not isinstance(values, np.ndarray | ArrayLike):
        return np.fromiter(values, object)
    array = np.asarray(values)
    return array if array.dtype.kind in "biuf" else np.asarray(values, object)


def _with_lengths(
    name: str, array: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray, tuple[str, ...] | None]:
    levels = None
    if array.dtype == object:
        array, levels = _interpret(name, array.tolist())
    values = array.astype(float)
    if np.isinf(values).any():
        raise DataError(f"the covariate {name!r} holds an infinite number: make it finite, or missing")
    return values, lengths, levels


def _interpret(name: str, items: list[Any]) -> tuple[np.ndarray, tuple[str, ...] | None]:
    codes, distinct = factorize(items)
    present = [item for item in distinct if not _is_missing(item)]
    if all(isinstance(item, Real | np.bool_) for item in present):
        return np.array([np.nan if _is_missing(item) else float(item) for item in distinct])[codes], None
    if odd := [item for item in present if not isinstance(item, str)]:
        raise DataError(
            f"the covariate {name!r} must be all numbers or all text, and it holds {odd[0]!r:.40}"
        )
    levels = tuple(sorted(map(str, present)))
    _refuse_spelled_numbers(name, levels)
    numbers = {level: float(index) for index, level in enumerate(levels)}
    return np.array([np.nan if _is_missing(item) else numbers[item] for item in distinct])[codes], levels


def _refuse_spelled_numbers(name: str, levels: tuple[str, ...]) -> None:
    """One stray word turns a column of measurements into text, and each value would become a level."""
    words = [level for level in levels if not re.fullmatch(r"[-+]?\d*[.,]?\d+", level)]
    if words and len(words) < len(levels):
        problem = f"{words[0]!r:.40} among numbers"
    elif not words and len(levels) > 1 and re.search("[.,]", "".join(levels)):
        problem = "decimal numbers as text"
    else:
        return
    raise DataError(
        f"the covariate {name!r} holds {problem}: give numbers, with None for a missing one, "
        "or read a table with categories if the values are names"
    )


def _is_missing(item: Any) -> bool:
    """None, NaN, or the NA of pandas, whose comparisons give neither True nor False."""
    return item is None or not isinstance(same := item == item, bool | np.bool_) or not same
