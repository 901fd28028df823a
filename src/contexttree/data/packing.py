"""Tokens, translated to the codes of an alphabet with a start marker before each sequence."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from contexttree.data.alphabet import END, Alphabet, as_symbol, code_type, is_missing
from contexttree.data.tokens import Tokens
from contexttree.errors import DataError
from contexttree.runtime import memory
from contexttree.runtime.interpreting import quickest
from contexttree.runtime.jit import kernel, unsigned
from contexttree.runtime.memory import IN_PIECES
from contexttree.runtime.threads import map_slices

Unknown = Literal["error", "gap"]

GAP_ADVICE = "; unknown='gap' (--unknown gap) treats such symbols as gaps"

MAX_POSITIONS = 2**32 - 1
"""Symbols plus sequences: the engine holds a position in 32 bits."""


def require_size(positions: int) -> None:
    if positions > MAX_POSITIONS:
        raise DataError(
            f"the data has {positions:,} symbols and sequences, and at most {MAX_POSITIONS:,} can be held: {IN_PIECES}"
        )
    memory.require(2 * positions, f"holding {positions:,} symbols", IN_PIECES)


def pack(
    tokens: Tokens, alphabet: Alphabet | None, unknown: Unknown, name: Callable[[int], str]
) -> tuple[Alphabet, np.ndarray, np.ndarray]:
    """The alphabet, the codes, and the index in them of each sequence's marker, then of their end."""
    bounds = np.concatenate(([0], np.cumsum(tokens.lengths)))
    require_size(size := int(bounds[-1]) + len(tokens.lengths))
    values, present, meanings = _distinct(tokens)

    def place(is_bad: list[bool]) -> tuple[Any, str]:
        index = int(np.isin(values, present[is_bad]).argmax())
        sequence = int(np.searchsorted(bounds, index, "right")) - 1
        meaning = meanings[np.searchsorted(present, values[index])]
        return meaning, f"{name(sequence)}, position {index - bounds[sequence] + 1:,}"

    symbols: list[Any] = []
    try:
        symbols.extend(map(as_symbol, meanings))
    except DataError as error:
        raise DataError(f"{place([i == len(symbols) for i in range(len(meanings))])[1]}: {error}") from None
    if any(symbol is END for symbol in symbols):
        is_early = values == present[symbols.index(END)]
        is_early[bounds[1:][tokens.lengths > 0] - 1] = False
        if is_early.any():
            sequence = int(np.searchsorted(bounds, is_early.argmax(), "right")) - 1
            raise DataError(f"{name(sequence)} goes on after its END")
    if alphabet is None:
        alphabet = Alphabet(set(symbols) - {None})
    k = len(alphabet)
    found = alphabet._code_each(symbols)
    if unknown == "error" and None in found:
        unknown_symbol, where = place([code is None for code in found])
        raise DataError(
            f"{where}: {as_symbol(unknown_symbol)!r} is not in the alphabet {alphabet.preview()}{GAP_ADVICE}"
        )
    table = np.zeros(present[-1] + 1 if len(present) else 0, alphabet.dtype)
    table[present] = [k + 1 if code is None else code for code in found]

    codes = np.empty(size, alphabet.dtype)
    starts = bounds + np.arange(len(bounds))
    codes[starts[:-1]] = k

    def translate(start: int, stop: int) -> None:
        job = quickest(_translate, 2 * (stop - start))
        job(values, start, stop, bounds, int(bounds.searchsorted(start, "right")), table, codes)

    map_slices("encoding", len(values), translate)
    if k + 1 in found or None in found:
        quickest(_open_after_padding, len(codes))(codes, starts, k)
    codes.flags.writeable = starts.flags.writeable = False
    return alphabet, codes, starts


def with_ends(tokens: Tokens, ends: bool = True) -> Tokens:
    """With END after the last symbol of each sequence, in place of any padding; or, for False, with no END."""
    values, present, meanings = _distinct(tokens)
    stops = np.cumsum(tokens.lengths)
    firsts = stops - tokens.lengths
    is_dropped = np.array([meaning is END or (ends and _is_gap(meaning)) for meaning in meanings], bool)
    ranks = np.zeros(present[-1] + 1 if len(present) else 0, code_type(len(present)))
    ranks[present] = np.arange(len(present))
    values, lengths = ranks[values], tokens.lengths
    if is_dropped.any():
        kept = np.append(-1, np.flatnonzero(~is_dropped[values]))
        lengths = np.maximum(kept[kept.searchsorted(stops) - 1] + 1 - firsts, 0)
        values = values[np.arange(len(values)) < np.repeat(firsts + lengths, tokens.lengths)]
    if not ends:
        return Tokens(values, lengths, meanings.__getitem__)
    values = np.insert(values, np.cumsum(lengths), len(meanings))
    return Tokens(values, lengths + 1, [*meanings, END].__getitem__)


def _distinct(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """The values as small indices, those that occur in ascending order, and the meaning of each."""
    values = tokens.values.view()
    values.flags.writeable = False
    for room in (1 << 8, 1 << 21) if values.dtype.kind != "f" else ():
        seen = np.zeros(room, np.bool_)
        mark = partial(_mark_slice, values, seen)
        if all(map_slices("encoding", len(values), mark)):
            present = np.flatnonzero(seen)
            return values, present, list(map(tokens.meaning, present.tolist()))
    distinct = np.unique(values)
    ranks = np.searchsorted(distinct, values)
    ranks.flags.writeable = False
    return ranks, np.arange(len(distinct)), list(map(tokens.meaning, distinct.tolist()))


def _is_gap(meaning: Any) -> bool:
    return is_missing(meaning) or meaning != meaning


def _mark_slice(values: np.ndarray, seen: np.ndarray, start: int, stop: int) -> bool:
    return quickest(_mark, 2 * (stop - start))(values[start:stop], seen)


@kernel
def _mark(values: np.ndarray, seen: np.ndarray) -> bool:
    """Note which values occur. False if one of them is no index of `seen`."""
    for i in range(len(values)):
        value = unsigned(values[i])
        if value >= unsigned(len(seen)):
            return False
        if not seen[value]:  # threads share `seen`, and writes would make them fight over it
            seen[value] = True
    return True


@kernel
def _translate(
    values: np.ndarray,
    start: int,
    stop: int,
    bounds: np.ndarray,
    markers: int,
    table: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Write the codes of values[start:stop], shifted by the number of markers before them."""
    while start < stop:
        end = min(stop, bounds[markers])
        source, target = values[start:end], codes[start + markers : end + markers]
        for i in range(len(source)):
            target[i] = table[unsigned(source[i])]
        start = end
        markers += 1


@kernel
def _open_after_padding(codes: np.ndarray, starts: np.ndarray, k: int) -> None:
    """Turn leading gaps into start markers: positions keep their place, and the opening stays one."""
    for sequence in range(len(starts) - 1):
        i = starts[sequence] + 1
        while i < starts[sequence + 1] and codes[i] > k:
            codes[i] = k
            i += 1
