"""Python's containers, flattened to numbers without a Python loop over the symbols."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from itertools import chain, count
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from contexttree.errors import DataError


class Tokens(NamedTuple):
    """Sequences laid end to end as numbers, and what each number means."""

    values: np.ndarray
    lengths: np.ndarray
    meaning: Callable[[int], Any]


@runtime_checkable
class ArrayLike(Protocol):
    """An array, a Series, or whatever else NumPy can convert."""

    def __array__(self) -> np.ndarray: ...


@runtime_checkable
class Frame(Protocol):
    """A data frame of pandas, Polars or Arrow."""

    @property
    def columns(self) -> Any: ...


def is_frame(data: object) -> bool:
    return isinstance(data, Frame)


def tokenize_any(data: Any) -> Tokens:
    """A string, a flat list or a 1-D array is one sequence; a list of lists or a 2-D array is many."""
    data = materialize(data)
    if isinstance(data, np.ndarray) and data.shape[1:] == (1,):  # a column, as scikit-learn holds a series
        data = data[:, 0]
    first = next(iter(data), None)
    holds_many = isinstance(first, Iterable) and not isinstance(first, str)
    is_matrix = isinstance(data, np.ndarray) and data.ndim > 1
    return tokenize(data if holds_many or is_matrix else [data])


def materialize(data: Any) -> Any:
    """A string, bytes, list or array with the same items."""
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), None, data.data)  # type: ignore[call-overload]
    if isinstance(data, str | bytes | list | tuple):
        return data
    if isinstance(data, np.ndarray) and data.ndim:  # testing for a protocol takes a tenth of a small fit
        return _as_array(data)
    if isinstance(data, os.PathLike | io.IOBase):
        raise DataError(
            f"{getattr(data, 'name', data)} is a file, not a sequence: read it with ct.read, or give ct.Files(path)"
        )
    if isinstance(data, Frame):
        if len(data.columns) == 1:
            return _as_array(data)[:, 0]
        names = ", ".join(map(str, list(data.columns)[:12]))
        raise DataError(
            f"say which columns of this table ({names}) hold the sequences: "
            "ct.read(table, columns='FIRST:LAST') or ct.read(table, id=..., order=..., symbol=...)"
        )
    if not isinstance(data, Iterable) or isinstance(data, Mapping | Set) or getattr(data, "ndim", 1) == 0:
        raise DataError(f"expected a sequence of symbols, not {data!r:.40} ({type(data).__name__})")
    return _as_array(data) if isinstance(data, ArrayLike) else list(data)


def _as_array(data: Any) -> np.ndarray:
    array = np.asarray(data)
    if array.dtype == "S1":  # letters, and not each a sequence of bytes
        return array.view(np.uint8).astype(np.uint32).view("U1")
    is_column = not isinstance(data, np.ndarray) and (array.ndim == 1 or is_frame(data))
    # Integers with a missing value come as floats, in which large ones merge.
    if array.dtype.kind == "f" and is_column and (np.abs(array) >= 2**53).any():
        column = data if array.ndim == 1 else data[data.columns[0]]
        return np.array(list(column), object).reshape(array.shape)
    return array


def tokenize(sequences: Any) -> Tokens:
    """Flatten a 2-D array, or a list of sequences of any kind."""
    if isinstance(sequences, np.ndarray) and sequences.dtype.kind not in "OSUT" and sequences.ndim != 2:
        raise DataError(f"many sequences make an array of 2 dimensions, not {sequences.ndim}")
    if isinstance(sequences, np.ndarray) and sequences.ndim == 2:
        return _from_array(sequences.ravel(), np.full(len(sequences), sequences.shape[1]))
    kinds = set(map(type, sequences))
    if not kinds <= {str, np.str_, bytes, list, tuple, np.ndarray}:
        sequences = list(map(materialize, sequences))
        kinds = set(map(type, sequences))
    lengths = lengths_of(sequences)
    if kinds <= {str, np.str_}:
        return Tokens(code_points("".join(sequences)), lengths, chr)
    if kinds == {bytes}:
        return Tokens(np.frombuffer(b"".join(sequences), np.uint8), lengths, int)
    if kinds == {np.ndarray} and len({(array.dtype.kind, array.ndim) for array in sequences}) == 1:
        return _from_array(np.concatenate(sequences) if len(sequences) > 1 else sequences[0], lengths)
    return from_objects(list(chain.from_iterable(sequences)), lengths)


def look_like_sequences(symbols: Iterable[Any], count: int) -> bool:
    """Whether the distinct ones among so many symbols are long strings that hardly ever repeat."""
    sizes = [len(symbol) for symbol in symbols if isinstance(symbol, str)]
    return len(sizes) >= max(1, 0.8 * count) and sum(sizes) >= 20 * len(sizes)


def lengths_of(sequences: Any) -> np.ndarray:
    return np.fromiter(map(len, sequences), np.int64, len(sequences))


def code_points(text: str) -> np.ndarray:
    if text.isascii():
        return np.frombuffer(text.encode("ascii"), np.uint8)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def factorize(items: list[Any]) -> tuple[np.ndarray, list[Any]]:
    """A number for each item, and the distinct items in the order of those numbers."""
    numbers: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.uint32, len(items)), list(numbers)


def from_objects(items: list[Any], lengths: np.ndarray) -> Tokens:
    try:
        values, distinct = factorize(items)
    except TypeError as error:
        raise DataError(
            f"symbols must be strings or integers ({error}): the data is nested too deeply"
        ) from None
    return Tokens(values, lengths, distinct.__getitem__)


def _from_array(array: np.ndarray, lengths: np.ndarray) -> Tokens:
    if array.ndim != 1:
        raise DataError(f"a sequence is an array of 1 dimension, not {array.ndim}")
    array = np.ascontiguousarray(array, array.dtype.newbyteorder("=") if not array.dtype.isnative else None)
    if array.dtype == "U1":
        return Tokens(array.view(np.uint32), lengths, lambda point: chr(point) if point else "")
    if array.dtype.kind == "b":
        return Tokens(array.view(np.uint8), lengths, int)
    if array.dtype.kind in "iu":
        return Tokens(array, lengths, int)
    if array.dtype.kind in "mM":  # as a list, some would pass for integers
        raise DataError("symbols must be strings or integers, and these are dates or times")
    if array.dtype.kind == "f":
        return Tokens(array, lengths, float)
    return from_objects(array.astype(str).tolist() if array.dtype.kind == "S" else array.tolist(), lengths)
