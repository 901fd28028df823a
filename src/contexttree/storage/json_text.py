"""JSON that is nearly all long lists of numbers.

msgspec is several times faster at those than the standard library, but refuses a name with a lone surrogate.
"""

import json
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from contexttree.runtime.threads import slices

_SLICE = 1 << 14  # numbers


def parse(text: bytes | bytearray) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(text)  # which also says on which line a fault is


def pieces(part: Any) -> Iterator[bytes]:
    """The text that `json.dumps` gives without spaces, a little at a time. An array is written as a list."""
    if isinstance(part, np.ndarray):
        yield b"["
        is_whole = part.dtype.kind != "f" or all(map(_is_whole, _slices(part)))
        for index, numbers in enumerate(_slices(part)):
            text = (
                msgspec.json.encode(numbers.astype(np.int64).tolist())
                if is_whole
                else _plain(numbers.tolist())
            )
            yield (b"," if index else b"") + text[1:-1]
        yield b"]"
    elif isinstance(part, dict):
        yield b"{"
        for index, (name, value) in enumerate(part.items()):
            yield (b"," if index else b"") + _plain({name: 0})[1:-2]
            yield from pieces(value)
        yield b"}"
    elif isinstance(part, list) and part and isinstance(part[0], dict):
        for index, value in enumerate(part):
            yield b"," if index else b"["
            yield from pieces(value)
        yield b"]"
    else:
        yield _plain(part)


def _slices(array: np.ndarray) -> Iterator[np.ndarray]:
    return (array[low:high] for low, high in slices(0, len(array), _SLICE))


def _is_whole(numbers: np.ndarray) -> bool:
    return bool(numbers.max() <= 2**53 and (np.floor(numbers) == numbers).all())


def _plain(part: Any) -> bytes:
    return json.dumps(part, separators=(",", ":"), allow_nan=False).encode()
