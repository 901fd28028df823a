"""What is remembered of the past, and the contexts that it gives."""

from typing import Any, NamedTuple

import numpy as np

from contexttree.runtime.jit import helper, signed, unsigned

CONTEXTS = 7
MAX_TRUST = 63

_LF, _CR, _SPACE = b"\n\r "
_ODD = np.uint64(0x9E3779B97F4A7C15)
_STATE = np.dtype(
    [(name, np.uint64) for name in ("recent", "word", "phrase", "deep")]
    + [
        (name, np.int64)
        for name in ("last", "letters", "column", "width", "kept", "match", "trust", "misses")
    ]
)


class Past(NamedTuple):
    state: np.ndarray
    """One record. docs/compression.md defines its fields."""
    text: np.ndarray
    """The bytes so far, without the line breaks that only wrap a long sequence."""
    sightings: np.ndarray
    """By the hash of a context: where in `text` it last ended, above 8 bits of check."""
    keys: np.ndarray
    """The current contexts."""

    @classmethod
    def empty(cls, size: int) -> Past:
        sightings = np.zeros(1 << min(size.bit_length() + 1, 22), np.uint32)
        return cls(np.zeros(1, _STATE), np.empty(size, np.uint8), sightings, np.zeros(CONTEXTS, np.uint64))


@helper
def scramble(key: int, salt: int) -> int:
    key = (unsigned(key) * _ODD + unsigned(salt)) * _ODD
    return (key ^ key >> 32) * _ODD


@helper
def expected_byte(past: Past) -> int:
    """The byte that followed the deepest context found, or -1."""
    state: Any = past.state[0]
    return signed(past.text[state.match]) if state.match else -1


@helper
def remember(past: Past, byte: int) -> None:
    state: Any = past.state[0]
    is_break = byte in (_LF, _CR)
    is_wrap = is_break and 0 < state.column == state.width <= state.letters
    if not is_wrap:
        _extend(past, byte)
    state.last = byte
    if byte == _LF:
        state.width, state.column = state.column, 0
    elif not is_break:
        state.column += 1

    # Depths 1, 2, 3 and 5; back to the start of this word and of the one before; the place in the line.
    keys, gap = past.keys, 0 if state.letters else byte + 1
    keys[0] = byte
    keys[1] = state.recent & unsigned(0xFFFF)
    keys[2] = state.recent & unsigned(0xFFFFFF)
    keys[3] = state.recent & unsigned(0xFFFFFFFFFF)
    keys[4] = state.word + unsigned(gap << 8)
    keys[5] = state.phrase + unsigned(gap << 8)
    keys[6] = 4 * state.column + 2 * (state.column == state.width) + (state.letters > 0)


@helper
def _extend(past: Past, byte: int) -> None:
    state: Any = past.state[0]
    if state.match:  # a match outlives a miss, since repeats carry mutations
        is_hit = _unwrapped(past.text[state.match]) == _unwrapped(byte)
        state.trust = min(state.trust + 1, MAX_TRUST) if is_hit else 3 * state.trust >> 2
        state.misses = (2 * state.misses + (not is_hit)) & 7
        state.match += 1
    past.text[state.kept] = byte
    state.kept += 1

    state.recent = state.recent << 8 | unsigned(_unwrapped(byte))
    state.deep = _roll(state.deep, 4, _unwrapped(byte))
    _follow(past, state.deep, 16)
    _follow(past, state.recent & unsigned(0xFFFFFFFFFFFF), 6)

    if byte >= 128 or 97 <= byte | 32 <= 122:
        letter = byte if byte >= 128 else byte | 32
        state.word, state.phrase = _roll(state.word, 6, letter), _roll(state.phrase, 4, letter)
        state.letters += 1
    elif state.letters:
        state.word, state.phrase, state.letters = 0, scramble(state.word, 0) >> 8, 0


@helper
def _unwrapped(byte: int) -> int:
    return _SPACE if byte == _LF else signed(byte)


@helper
def _roll(key: int, shift: int, byte: int) -> int:
    """A hash of the last 64 / shift bytes: older ones are shifted out."""
    return ((key << shift) + unsigned(byte)) * _ODD


@helper
def _follow(past: Past, key: int, depth: int) -> None:
    """Note this context, and predict from its last sighting if that is worth more than the current match."""
    state: Any = past.state[0]
    hashed = signed(scramble(key, depth) >> 32)
    row, check = unsigned(hashed >> 8 & len(past.sightings) - 1), hashed & 255
    sighting = signed(past.sightings[row])
    if state.trust < depth and sighting & 255 == check and sighting >> 8:
        state.match, state.trust, state.misses = sighting >> 8, depth, 0
    past.sightings[row] = state.kept << 8 | check
